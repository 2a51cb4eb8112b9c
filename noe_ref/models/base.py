"""What every model offers, and the checking and batching that all of them share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from noe_ref.core import checks, limits, sampling
from noe_ref.core.autodiff import Array, Rng, anp, traced, value, without_tape
from noe_ref.core.orders import as_order, as_orders

Shape: TypeAlias = tuple[int, ...]
Plan: TypeAlias = Callable[[Array], Array]

_PIECE = 16 * limits.BLOCK


class Model(ABC):
    """A model of the answers to `n_questions` yes/no questions (bit 1 is yes), asked in any order.

    Parameters have shape (..., *model.shape), and their leading axes are a batch. Orders may have
    leading axes too, which broadcast against those. Results are differentiable by Autograd.

    A subclass is a frozen dataclass that gives `shape` and the four abstract methods. Their input
    is already checked, and cut into pieces that fit in memory. Work that depends only on the orders
    goes in the body of a `_plan_` method, so that training does it once and not at every step.
    """

    n_questions: int

    @property
    @abstractmethod
    def shape(self) -> Shape:
        """The shape of one set of parameters."""

    @abstractmethod
    def _encode(self, params: Array) -> Array:
        """What the plans work from, computed once for all orders: operators, for example."""

    @abstractmethod
    def _plan_distributions(self, orders: Array, batch: Shape) -> Plan:
        """The map from encoded parameters with leading axes `batch` to (..., n_orders, 2^L)."""

    @abstractmethod
    def _plan_log_probability(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        """The map from encoded parameters with leading axes `batch` to (..., n_respondents)."""

    @abstractmethod
    def _draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        """Answers (shots, L) from one set of parameters. `orders` has one row, or one a shot."""

    def footprint(self) -> tuple[int, int]:
        """About how many numbers the plans hold for one outcome, and for one answer."""
        return 2, 8

    def order_footprint(self, length: int) -> int:
        """About how many numbers the plans hold for the distribution of one order."""
        per_outcome, per_answer = self.footprint()
        return 2**length * per_outcome + length * per_answer

    def init(self, rng: Rng = None, trials: int | None = None) -> Array:
        """Parameters uniform in [-π, π): one set, or `trials` of them along a leading axis."""
        shape = self.shape if trials is None else (checks.count(trials, "trials"), *self.shape)
        limits.PARAMETERS.check(math.prod(shape), f"{self}", "use a smaller model or batch")
        return np.random.default_rng(rng).uniform(-np.pi, np.pi, shape)

    def starts(self, tasks: Any, rng: np.random.Generator, n: int) -> Array:
        """Up to `n` sets of parameters from which `fit` descends. A model may use the tasks."""
        return self.init(rng, n)

    @property
    def effective(self) -> Array:
        """Which parameters can change a distribution: booleans of the parameters' shape."""
        return np.ones(self.shape, bool)

    def distribution(self, params: Any, order: Any = None) -> Array:
        """The joint distribution of the answers to one order, as asked: shape (..., 2^L)."""
        params, batch = self.check(params)
        orders = as_order(order, self.n_questions)[None]
        if orders.size == 0:
            raise ValueError("order must ask at least one question")
        return self.predictor(orders, batch)(params)[..., 0, :]

    def distributions(self, params: Any, orders: Any) -> Array:
        """`distribution` for each of the orders (..., n_orders, L): shape (..., n_orders, 2^L)."""
        params, batch = self.check(params)
        return self.predictor(as_orders(orders, self.n_questions), batch)(params)

    def log_probability(self, params: Any, orders: Any, answers: Any) -> Array:
        """log P of each respondent's answers, shape (..., n_respondents), with nothing 2^L wide.

        `answers` has a row of bits for each respondent, as asked. `orders` has a row for each too,
        or is one order that all share. Impossible answers give -inf.
        """
        params, batch = self.check(params)
        answers = checks.bits(answers, "answers")
        orders = checks.integers(orders, "orders", self.n_questions)
        if min(orders.ndim, answers.ndim) == 0 or orders.shape[-1] != answers.shape[-1]:
            raise ValueError(
                "orders and answers must have rows of one length, "
                f"got shapes {orders.shape} and {answers.shape}"
            )
        rows = checks.batch_shape(orders=orders.shape[:-1], answers=answers.shape[:-1])
        shape = (*(rows or (1,)), orders.shape[-1])
        orders, answers = np.broadcast_to(orders, shape), np.broadcast_to(answers, shape)
        result = self.scorer(as_orders(orders, None), answers, batch)(params)
        return result if rows else result[..., 0]

    def sample(self, params: Any, order: Any, shots: int, rng: Rng = None) -> Array:
        """Answers as asked, shape (..., shots, L). `order` is one order, or one for each shot."""
        params, batch = self.check(params)
        orders = checks.integers(order, "order", self.n_questions)
        shots = sampling.as_shots(shots, math.prod(batch + orders.shape[-1:]))
        if orders.size == 0 or orders.ndim == 0 or orders.shape[:-1] not in ((), (shots,)):
            raise ValueError(
                f"order must be one order, or one for each of the {shots} shots; "
                f"got shape {orders.shape}"
            )
        generator, length = np.random.default_rng(rng), orders.shape[-1]
        answers = np.empty((*batch, shots, length), np.intp)
        piece = max(_PIECE // (length * (self.footprint()[1] if orders.ndim == 2 else 1)), 256)
        for trial in np.ndindex(batch):
            encoded = self._encode(value(params)[trial])
            for rows in (slice(begin, begin + piece) for begin in range(0, shots, piece)):
                asked, out = (
                    orders[rows] if orders.ndim == 2 else orders[None],
                    answers[trial][rows],
                )
                out[...] = self._draw(encoded, asked, len(out), generator)
        return answers

    def check(self, params: Any) -> tuple[Array, Shape]:
        """`params` as a finite float64 array of this model's shape, and its batch shape."""
        params, shape = checks.reals(params, "params"), self.shape
        found = params.shape
        if found[-len(shape) :] != shape or 0 in found:
            raise ValueError(
                f"params must have shape (..., {', '.join(map(str, shape))}) for {self}, "
                f"got {found}; model.init(rng) makes a set"
            )
        return params, found[: -len(shape)]

    def predictor(self, orders: Array, batch: Shape = ()) -> Plan:
        """`distributions` of checked orders, as a function of checked parameters, for loops."""
        n_orders, length = orders.shape[-2:]
        copies = math.prod(checks.batch_shape(params=batch, orders=orders.shape[:-2]))
        what = f"{copies * n_orders} distribution(s) of {length} answers"
        fix = "use sample or log_probability, which never list the outcomes"
        limits.PROBABILITIES.check(copies * n_orders * 2**length, what, fix)
        size = copies * self.order_footprint(length)
        limits.WORK.check(n_orders * size, what, fix)
        return self._in_pieces(
            lambda rows: self._plan_distributions(orders[..., rows, :], batch), n_orders, size, -2
        )

    def scorer(self, orders: Array, answers: Array, batch: Shape = ()) -> Plan:
        """`log_probability` of checked rows, as a function of checked parameters, for loops."""
        n_rows, length = orders.shape[-2:]
        copies = math.prod(checks.batch_shape(params=batch, orders=orders.shape[:-2]))
        limits.ANSWERS.check(copies * n_rows * length, "log_probability", "score fewer at a time")

        def plan(rows: slice) -> Plan:
            return self._plan_log_probability(orders[..., rows, :], answers[..., rows, :], batch)

        return self._in_pieces(plan, n_rows, copies * length * self.footprint()[1], -1)

    def _in_pieces(self, plan: Callable[[slice], Plan], n_rows: int, size: int, axis: int) -> Plan:
        """One plan for each run of rows, where a row holds `size` numbers, joined along `axis`."""
        step = max(4 * _PIECE // size, 1)
        plans = [plan(slice(begin, begin + step)) for begin in range(0, n_rows, step)]

        def run(params: Array) -> Array:
            if traced(params):
                limits.TRACED.check(size, f"one order of {self}", "use a smaller model or batch")
            encoded = self._encode(params)
            if len(plans) == 1:
                return plans[0](encoded)
            if n_rows * size > limits.TRACED.most:
                return anp.concatenate([without_tape(encoded, each) for each in plans], axis=axis)
            return anp.concatenate([each(encoded) for each in plans], axis=axis)

        return run


def question_rows(orders: Array, batch: Shape, n_questions: int) -> Array:
    """Where each question asked stands in a table with a row for each trial's every question."""
    if not batch:
        return orders
    return orders + n_questions * np.arange(math.prod(batch)).reshape(*batch, 1, 1)
