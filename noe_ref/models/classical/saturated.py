"""The saturated model: a table of its own for each order."""

import itertools
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from noe_ref.core import limits, outcomes
from noe_ref.core.autodiff import Array, Rng, take
from noe_ref.core.orders import as_orders, distinct_rows
from noe_ref.models.base import Plan, Shape
from noe_ref.models.classical.base import ClassicalModel, filled_cells, shares, trial_rows


@dataclass(frozen=True, init=False)
class SaturatedModel(ClassicalModel):
    """A table for each of the given orders. It fits any data, and predicts no other order.

    Parameters θ have shape (n_orders, 2^L), and each row's distribution is θ² / Σθ², as asked.

    >>> SaturatedModel([[0, 1], [1, 0]]).distribution([[1, 1, 1, 1], [1, 1, 2, 2]], (1, 0)).tolist()
    [0.1, 0.1, 0.4, 0.4]
    """

    orders: tuple[tuple[int, ...], ...]
    n_questions: int = field(init=False)

    def __init__(self, orders: Any) -> None:
        rows = as_orders(orders, None)
        rows = distinct_rows(rows.reshape(-1, rows.shape[-1]))[0]
        size, what = len(rows) * 2 ** rows.shape[1], "the saturated table"
        limits.PROBABILITIES.check(size, what, "use a model with fewer parameters")
        object.__setattr__(self, "orders", tuple(map(tuple, rows.tolist())))
        object.__setattr__(self, "n_questions", int(rows.max()) + 1)

    def __repr__(self) -> str:
        return f"SaturatedModel({len(self.orders)} orders)"

    @property
    def shape(self) -> Shape:
        return len(self.orders), 2 ** len(self.orders[0])

    def starts(self, tasks: Any, rng: Rng, n: int) -> Array:
        """The observed table, which is the optimum. An order with no data is uniform."""
        orders, answers, weights = filled_cells(tasks)
        seen = np.bincount(self._cell(orders, answers), weights, math.prod(self.shape))
        seen = seen.reshape(self.shape)
        seen = np.where(seen.any(axis=1, keepdims=True), seen, 1)
        return np.sqrt(seen / seen.mean(axis=1, keepdims=True))[None]

    def n_identifiable(self, orders: Array) -> int:
        return len(orders) * (self.shape[1] - 1)

    @cached_property
    def _row_of(self) -> dict[tuple[int, ...], int]:
        return dict(zip(self.orders, itertools.count()))

    def _rows(self, orders: Array) -> Array:
        distinct, place = distinct_rows(orders.reshape(-1, orders.shape[-1]))
        try:
            rows = np.array([self._row_of[tuple(order)] for order in distinct.tolist()])
        except KeyError as error:
            raise ValueError(
                f"{self} has no table for the order {error}; another model can predict it"
            ) from None
        return rows[place].reshape(orders.shape[:-1])

    def _cell(self, orders: Array, answers: Array) -> Array:
        rows = self._rows(orders)
        return rows * self.shape[1] + outcomes.flat_index(answers, [2] * orders.shape[-1])

    def _encode(self, params: Array) -> Array:
        return shares(params).ravel()

    def _plan_factors(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        index = trial_rows(self._cell(orders, answers), batch, math.prod(self.shape))[None]
        return lambda table: take(table, index)

    def _draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        rows, cells = np.broadcast_to(self._rows(orders), shots), np.empty(shots, int)
        for row in np.unique(rows):
            p, chosen = encoded.reshape(self.shape)[row], rows == row
            cells[chosen] = rng.choice(len(p), chosen.sum(), p=p)
        return outcomes.digits(cells, [2] * orders.shape[-1])
