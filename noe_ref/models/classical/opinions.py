"""People who hold their opinions before they are asked, and may repeat their last answer."""

import math
import operator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from noe_ref.core import checks, limits, outcomes
from noe_ref.core.autodiff import Array, Rng, anp, take
from noe_ref.core.orders import distinct_rows
from noe_ref.models.base import Plan, Shape
from noe_ref.models.classical.base import ClassicalModel, filled_cells, shares, trial_rows

OPINIONS = limits.Limit(20, "questions in one joint table")

# The chance of an answer given the opinion (no, yes) is _SINCERE + r · _REPEATED. The rows: not
# asked; then a no and a yes that come first, that differ from the last answer, that equal it.
_SINCERE = np.array([[1.0, 1], [1, 0], [0, 1], [1, 0], [0, 1], [1, 0], [0, 1]])
_REPEATED = np.array([[0.0, 0], [0, 0], [0, 0], [-1, 0], [0, -1], [0, 1], [1, 0]])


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
        orders, answers, weights = filled_cells(tasks)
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
        pi = shares(params.reshape(-1, params.shape[-1]))
        return anp.concatenate([pi, np.zeros((len(pi), 1))], axis=1)

    def _plan_factors(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        if not asks_each_once(orders, self.n_questions):
            return self._plan_sum_over_opinions(orders, answers, batch)
        cell = (answers << (self.n_questions - 1 - orders)).sum(axis=-1)
        index = trial_rows(cell, batch, 2**self.n_questions + 1)[None]
        return lambda encoded: take(encoded.ravel(), index)

    def _plan_sum_over_opinions(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        """Σ_y π(y) Π_k P(x_k | y, x_{k-1}), as u·π·v with u and v over half the questions each."""
        n, half = self.n_questions, self.n_questions // 2
        kinds = _kinds_by_question(orders, answers, n)
        sides = []
        for part in (kinds[:, :half], kinds[:, half:]):
            padded = np.concatenate([np.zeros_like(kinds[:, :1]), part], axis=1)  # never empty
            distinct, row = distinct_rows(padded.reshape(len(padded), -1))
            index = trial_rows(row.reshape(orders.shape[:-1]), batch, len(distinct))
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
        return anp.concatenate([shares(rows[:, :-1]), anp.sin(rows[:, -1:] / 2) ** 2], axis=1)

    def _plan_factors(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        return self._plan_sum_over_opinions(orders, answers, batch)


def asks_each_once(orders: Array, n: int) -> bool:
    """Whether every order is a permutation of the n questions."""
    return orders.shape[-1] == n and bool((np.sort(orders) == np.arange(n)).all())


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
