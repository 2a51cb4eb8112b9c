"""What the classical models share: a row's probability is a product of simple factors."""

import operator
from abc import abstractmethod
from functools import reduce
from typing import Any

import numpy as np

from noe_ref.core import outcomes
from noe_ref.core.autodiff import Array, anp, value
from noe_ref.models.base import Model, Plan, Shape, question_rows


class ClassicalModel(Model):
    """A model in which the probability of a row of answers is a product of simple factors."""

    @abstractmethod
    def n_identifiable(self, orders: Array) -> int:
        """How many numbers the distributions of these distinct orders pin down."""

    @abstractmethod
    def _plan_factors(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        """The map from encoded parameters to factors (n_factors, ..., n_respondents)."""

    def footprint(self) -> tuple[int, int]:
        return 2 * self.n_questions, 4

    def _plan_distributions(self, orders: Array, batch: Shape) -> Plan:
        every = outcomes.all_answers([2] * orders.shape[-1]).astype(np.uint8)
        rows = np.repeat(orders, len(every), axis=-2)
        answers = np.broadcast_to(np.tile(every, (orders.shape[-2], 1)), rows.shape)
        factors = self._plan_factors(rows, answers, batch)

        def distributions(encoded: Array) -> Array:
            p = reduce(operator.mul, factors(encoded))
            return p.reshape((*p.shape[:-1], -1, len(every)))

        return distributions

    def _plan_log_probability(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        factors = self._plan_factors(orders, answers, batch)

        def log_probability(encoded: Array) -> Array:
            p = factors(encoded)
            zero = value(p) == 0
            return anp.log(p + zero).sum(axis=0) + np.where(zero.any(axis=0), -np.inf, 0)

        return log_probability


def shares(amplitudes: Array) -> Array:
    """θ² / Σθ² along the last axis."""
    squares = amplitudes * amplitudes
    total = squares.sum(axis=-1, keepdims=True)
    if not value(total).all():
        raise ValueError("params must not be all zero for a table; model.init(rng) makes a set")
    return squares / total


def trial_rows(rows: Array, batch: Shape, per_trial: int) -> Array:
    """Where each respondent's row stands in a table that has `per_trial` rows for each trial."""
    return question_rows(rows[..., None], batch, per_trial)[..., 0]


def filled_cells(tasks: Any) -> tuple[Array, Array, Array]:
    """The order, the answers and the weight of each cell that is not empty."""
    if hasattr(tasks, "responses"):
        row, answers, weights = tasks.responses
        return tasks.orders[row], answers, weights
    row, cell = np.nonzero(tasks.distributions)
    answers = outcomes.digits(cell, [2] * tasks.orders.shape[-1])
    return tasks.orders[row], answers, tasks.distributions[row, cell]
