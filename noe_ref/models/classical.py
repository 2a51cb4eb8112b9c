"""The classical rivals: order-free, repetition, a Markov chain, and the saturated table.

Probabilities are squares of the parameters, or of their sines. So a best fit that gives some
answers probability 0 or 1 has finite parameters, where logits would run off to infinity.
"""

import itertools
import math
import operator
from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np

from noe_ref.core import checks, limits, outcomes
from noe_ref.core.autodiff import Array, Rng, anp, take, value
from noe_ref.core.orders import as_orders, distinct_rows
from noe_ref.models.base import Model, Plan, Shape, question_rows

OPINIONS = limits.Limit(20, "questions in one joint table")

# The chance of an answer given the opinion (no, yes) is _SINCERE + r · _REPEATED. The rows: not
# asked; then a no and a yes that come first, that differ from the last answer, that equal it.
_SINCERE = np.array([[1.0, 1], [1, 0], [0, 1], [1, 0], [0, 1], [1, 0], [0, 1]])
_REPEATED = np.array([[0.0, 0], [0, 0], [0, 0], [-1, 0], [0, -1], [0, 1], [1, 0]])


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


@dataclass(frozen=True)
class OrderFreeModel(ClassicalModel):
    """Respondents hold an opinion on every question, drawn from one joint table π, and report it.

    Parameters θ have shape (2^N,), and π = θ² / Σθ², by question.

    >>> OrderFreeModel(2).distribution([1, 1, 2, 2], order=(1, 0)).tolist()
    [0.1, 0.4, 0.1, 0.4]
    """

    n_questions: int

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1)
        OPINIONS.check(self.n_questions, f"{self}", "MarkovModel has no such limit")

    @property
    def shape(self) -> Shape:
        return (2**self.n_questions,)

    def starts(self, tasks: Any, rng: Rng, n: int) -> Array:
        """The pooled table, which is the optimum when every order asks each question once."""
        orders, answers, weights = _cells(tasks)
        opinions = np.zeros((len(orders), self.n_questions), np.uint8)
        np.put_along_axis(opinions, orders, answers, axis=1)
        cell = outcomes.flat_index(opinions, [2] * self.n_questions)
        pooled = np.bincount(cell, weights * 2**self.n_questions / weights.sum(), self.shape[0])
        return np.sqrt(pooled + (not asks_each_once(tasks.orders, self.n_questions)))[None]

    def n_identifiable(self, orders: Array) -> int:
        """One number for each set of questions that some order asks together."""
        together = np.zeros(2**self.n_questions, bool)  # a bit for each question
        together[np.bitwise_or.reduce(1 << orders, axis=-1)] = True
        for bit in range(self.n_questions):  # and every subset
            pairs = together.reshape(-1, 2, 2**bit)
            pairs[:, 0] |= pairs[:, 1]
        return int(together.sum()) - 1

    def footprint(self) -> tuple[int, int]:
        per_row = 3 * 2 ** math.ceil(self.n_questions / 2)
        return per_row, per_row // self.n_questions + 2

    def _encode(self, params: Array) -> Array:
        """A row for each trial: π, and then r."""
        pi = _shares(params.reshape(-1, params.shape[-1]))
        return anp.concatenate([pi, np.zeros((len(pi), 1))], axis=1)

    def _plan_factors(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        if not asks_each_once(orders, self.n_questions):
            return self._plan_sum_over_opinions(orders, answers, batch)
        cell = (answers << (self.n_questions - 1 - orders)).sum(axis=-1)
        index = _trial_rows(cell, batch, 2**self.n_questions + 1)[None]
        return lambda encoded: take(encoded.ravel(), index)

    def _plan_sum_over_opinions(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        """Σ_y π(y) Π_k P(x_k | y, x_{k-1}), as u·π·v with u and v over half the questions each."""
        n, half = self.n_questions, self.n_questions // 2
        kinds = _kinds_by_question(orders, answers, n)
        sides = []
        for part in (kinds[:, :half], kinds[:, half:]):
            padded = np.concatenate([np.zeros_like(kinds[:, :1]), part], axis=1)  # never empty
            distinct, row = distinct_rows(padded.reshape(len(padded), -1))
            index = _trial_rows(row.reshape(orders.shape[:-1]), batch, len(distinct))
            distinct = distinct.reshape(-1, *padded.shape[1:]).astype(np.intp)
            sides.append((distinct.transpose(1, 2, 0), index))

        def weights(chance: Array, distinct: Array) -> Array:
            each = [reduce(operator.mul, [take(chance, k) for k in asked]) for asked in distinct]
            return outcomes.independent([each[0][..., :1], *each[1:]]).swapaxes(0, 1)

        def factors(encoded: Array) -> Array:
            chance = _SINCERE[:, None] + encoded[:, -1:] * _REPEATED[:, None]
            u, v = (weights(chance, distinct) for distinct, _ in sides)
            u = u @ encoded[:, :-1].reshape(-1, 2**half, 2 ** (n - half))
            left, right = (w.reshape(-1, 2 ** (n - half)) for w in (u, v))
            return (take(left, sides[0][1]) * take(right, sides[1][1])).sum(axis=-1)[None]

        return factors

    def _draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        pi, r = encoded[0, :-1], encoded[0, -1]
        answers = rng.choice(len(pi), (shots, 1), p=pi) >> (self.n_questions - 1 - orders) & 1
        sincere = np.arange(orders.shape[-1]) * (rng.random(answers.shape) >= r)
        return np.take_along_axis(answers, np.maximum.accumulate(sincere, axis=1), axis=1)


@dataclass(frozen=True)
class RepetitionModel(OrderFreeModel):
    """Order-free opinions, but each answer after the first repeats the last with probability r.

    For two questions P(a, b) = (1 - r) π(a, b) + r π_A(a) [a = b], which obeys the QQ equality. In
    a longer order that holds for the first two questions only. Parameters have shape (2^N + 1,):
    those of `OrderFreeModel`, and then t, with r = sin²(t/2).

    >>> RepetitionModel(2).distribution([1, 1, 1, 1, np.pi / 2]).round(12).tolist()
    [0.375, 0.125, 0.125, 0.375]
    """

    @property
    def shape(self) -> Shape:
        return (2**self.n_questions + 1,)

    def rate(self, params: Any) -> Array:
        """r, the probability of repeating the last answer: shape (...)."""
        return anp.sin(self.check(params)[0][..., -1] / 2) ** 2

    def starts(self, tasks: Any, rng: Rng, n: int) -> Array:
        """The pooled table, lifted off zero, with a low and a high r."""
        table = np.sqrt(OrderFreeModel(self.n_questions).starts(tasks, rng, 1)[0] ** 2 + 0.05)
        return np.array([np.append(table, t) for t in (0.5, 1.5)])[:n]

    def n_identifiable(self, orders: Array) -> int:
        """Those of π; and r, if some question is asked in two contexts, which sets it apart."""
        previous = np.pad(orders[:, :-1] + 1, ((0, 0), (1, 0)))
        contexts = np.unique(previous * self.n_questions + orders)
        return super().n_identifiable(orders) + (len(contexts) > len(np.unique(orders)))

    def _encode(self, params: Array) -> Array:
        rows = params.reshape(-1, params.shape[-1])
        return anp.concatenate([_shares(rows[:, :-1]), anp.sin(rows[:, -1:] / 2) ** 2], axis=1)

    def _plan_factors(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        return self._plan_sum_over_opinions(orders, answers, batch)


@dataclass(frozen=True)
class MarkovModel(ClassicalModel):
    """An answer depends on its question, and on the previous question and answer.

    Parameters have shape (N, 2N + 1). Question q is answered yes with probability sin²(θ[q, c]/2),
    where c is 0 if it comes first, and 1 + 2p + x after the answer x to question p.

    >>> params = np.zeros((2, 5))
    >>> params[0, 0], params[1, 2] = np.pi / 2, np.pi
    >>> MarkovModel(2).distribution(params).round(12).tolist()
    [0.5, 0.0, 0.0, 0.5]
    """

    n_questions: int

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1)

    @property
    def shape(self) -> Shape:
        return self.n_questions, 2 * self.n_questions + 1

    def starts(self, tasks: Any, rng: Rng, n: int) -> Array:
        """The share of yes in each context, which is the optimum for counts.

        A context that never occurs gets the question's overall share.
        """
        orders, answers, weights = _cells(tasks)
        cell = (2 * self._contexts(orders, answers) + answers).ravel()
        seen = np.bincount(cell, np.repeat(weights, orders.shape[1]), 2 * math.prod(self.shape))
        seen = seen.reshape(*self.shape, 2)
        seen = np.where(seen.any(axis=2, keepdims=True), seen, seen.sum(axis=1, keepdims=True))
        seen = np.where(seen.any(axis=2, keepdims=True), seen, 1)
        return 2 * np.arctan2(np.sqrt(seen[..., 1]), np.sqrt(seen[..., 0]))[None]

    def n_identifiable(self, orders: Array) -> int:
        """One number for each first question, and two for each pair of neighbours."""
        pairs = np.unique(orders[:, :-1] * self.n_questions + orders[:, 1:])
        return len(np.unique(orders[:, 0])) + 2 * len(pairs)

    def _contexts(self, orders: Array, answers: Array) -> Array:
        context = orders * self.shape[1]
        context[..., 1:] += 1 + 2 * orders[..., :-1] + answers[..., :-1]
        return context

    def _encode(self, params: Array) -> Array:
        half = params.reshape(-1, 1) / 2
        return anp.concatenate([anp.cos(half), anp.sin(half)], axis=1).ravel() ** 2

    def _plan_factors(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        rows = question_rows(self._contexts(orders, answers), batch, math.prod(self.shape))
        index = np.moveaxis(2 * rows + answers, -1, 0).copy()
        return lambda chances: take(chances, index)

    def _draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        yes, answers = encoded[1::2].reshape(self.shape), np.empty((orders.shape[1], shots), int)
        context = np.zeros(shots, int)
        for k, asked in enumerate(orders.T):
            answers[k] = rng.random(shots) < yes[asked, context]
            context = 1 + 2 * asked + answers[k]
        return answers.T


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
        orders, answers, weights = _cells(tasks)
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
        return _shares(params).ravel()

    def _plan_factors(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        index = _trial_rows(self._cell(orders, answers), batch, math.prod(self.shape))[None]
        return lambda table: take(table, index)

    def _draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        rows, cells = np.broadcast_to(self._rows(orders), shots), np.empty(shots, int)
        for row in np.unique(rows):
            p, chosen = encoded.reshape(self.shape)[row], rows == row
            cells[chosen] = rng.choice(len(p), chosen.sum(), p=p)
        return outcomes.digits(cells, [2] * orders.shape[-1])


def asks_each_once(orders: Array, n: int) -> bool:
    """Whether every order is a permutation of the n questions."""
    return orders.shape[-1] == n and bool((np.sort(orders) == np.arange(n)).all())


def _shares(amplitudes: Array) -> Array:
    squares = amplitudes * amplitudes
    total = squares.sum(axis=-1, keepdims=True)
    if not value(total).all():
        raise ValueError("params must not be all zero for a table; model.init(rng) makes a set")
    return squares / total


def _trial_rows(rows: Array, batch: Shape, per_trial: int) -> Array:
    """Where each respondent's row stands in a table that has `per_trial` rows for each trial."""
    return question_rows(rows[..., None], batch, per_trial)[..., 0]


def _kinds_by_question(orders: Array, answers: Array, n_questions: int) -> Array:
    """The rows of `_SINCERE` for each respondent, question and time that it is asked."""
    orders, answers = (x.reshape(-1, x.shape[-1]) for x in (orders, answers))
    kind = 1 + answers.astype(np.uint8)
    kind[:, 1:] += np.where(answers[:, 1:] == answers[:, :-1], 4, 2).astype(np.uint8)
    who, asked = np.arange(len(orders)), np.zeros((len(orders), n_questions), np.intp)
    time = np.empty(orders.shape, np.intp)
    for k, question in enumerate(orders.T):
        time[:, k] = asked[who, question]
        asked[who, question] += 1
    kinds = np.zeros((len(orders), n_questions, asked.max()), np.uint8)
    kinds[who[:, None], orders, time] = kind
    return kinds


def _cells(tasks: Any) -> tuple[Array, Array, Array]:
    """The order, the answers and the weight of each cell that is not empty."""
    if hasattr(tasks, "responses"):
        row, answers, weights = tasks.responses
        return tasks.orders[row], answers, weights
    row, cell = np.nonzero(tasks.distributions)
    answers = outcomes.digits(cell, [2] * tasks.orders.shape[-1])
    return tasks.orders[row], answers, tasks.distributions[row, cell]
