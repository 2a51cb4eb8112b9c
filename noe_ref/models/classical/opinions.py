"""People who hold their opinions before they are asked, and may repeat their last answer.

An *opinion* is one answer to every question, numbered as the outcomes of the order 0, 1, 2, ...
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks, limits, outcomes
from noe_ref.core.autodiff import Array, Rng, anp, sum_by_index, take
from noe_ref.core.orders import distinct_rows
from noe_ref.data.padding import NOT_ASKED, UNANSWERED, earlier_askings, step_sizes, table_answers
from noe_ref.data.tasks import Tasks
from noe_ref.models.base import Footprint, Levels, Shape, check_levels
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.classical.common import (
    TableModel,
    may_repeat,
    neighbours,
    rate_of,
    repeat_cases,
    shares,
    with_repeats,
)
from noe_ref.models.defaults import trial_rows
from noe_ref.models.gaps import compatible, completions, forward, is_gap, log_or_minus_infinity

OPINIONS = limits.Limit(20, "questions in one joint table")
_CELLS = limits.Limit(2**20, "cells in one joint table")


@dataclass(frozen=True, repr=False)
class OrderFreeModel(TableModel):
    """Respondents hold an opinion on every question, drawn from one joint table π, and report it.

    The parameters θ have an entry for each cell of π, so shape (2^N,) for yes/no questions, and
    π = θ² / Σθ², by question.

    Parameters
    ----------
    n_questions
        N.
    levels
        The number of outcomes of every question, or of each.

    >>> OrderFreeModel(2).distribution([1, 1, 2, 2], order=(1, 0)).tolist()
    [0.1, 0.4, 0.1, 0.4]
    """

    n_questions: int
    levels: Levels = field(default=2, kw_only=True)
    can_flip: ClassVar[bool] = False

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1)
        check_levels(self)
        OPINIONS.check(self.n_questions, f"{self}", "MarkovModel has no such limit")
        _CELLS.check(self._n_opinions, f"{self}", "MarkovModel has no such limit")

    @property
    def _n_opinions(self) -> int:
        return math.prod(self.question_levels)

    @property
    def _place_values(self) -> Array:
        return self._n_opinions // np.cumprod(self.question_levels)

    def _held(self, opinions: Array, questions: Array) -> Array:
        """What each opinion says on each question."""
        return opinions // self._place_values[questions] % np.array(self.question_levels)[questions]

    @property
    def shape(self) -> Shape:
        return (self._n_opinions,)

    def starts(self, tasks: Tasks, rng: Rng, n: int) -> Array:
        """The pooled table, which is the optimum when everybody answers each question once."""
        order, answers, weights = tasks.cells()
        said = np.zeros((len(order), self.n_questions + 1), answers.dtype)  # the last is padding
        np.put_along_axis(said, tasks.orders[order], np.maximum(answers, 0), axis=1)
        weights = weights * self._n_opinions / weights.sum()
        pooled = np.bincount(said[:, :-1] @ self._place_values, weights, self._n_opinions)
        is_exact = tasks.is_complete and _asks_each_once(tasks.orders, self.n_questions)
        return np.sqrt(pooled + (not is_exact))[None]

    def n_identifiable(self, orders: Array) -> int:
        """Π (levels - 1) numbers for each set of questions that some order asks together."""
        together = np.zeros(2**self.n_questions, bool)  # a bit for each question
        together[np.bitwise_or.reduce(1 << (orders + 1), axis=-1) >> 1] = True
        for bit in range(self.n_questions):  # and every subset
            pairs = together.reshape(-1, 2, 2**bit)
            pairs[:, 0] |= pairs[:, 1]
        numbers = outcomes.independent([np.array([1, k - 1]) for k in self.question_levels[::-1]])
        return int(numbers @ together) - 1

    def footprint(self) -> Footprint:
        per_row = 3 * math.prod(self.question_levels[self.n_questions // 2 :])
        per_answer = per_row // self.n_questions + 2
        return Footprint(2, per_answer, per_answer, 3 * self._n_opinions)

    def encode(self, params: Array) -> Array:
        """A row for each trial: π, and then the chances of a careless and of a repeated answer."""
        pi = shares(params.reshape(-1, params.shape[-1]))
        return anp.concatenate([pi, np.zeros((len(pi), 2))], axis=1)

    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        shape = (*checks.batch_shape(params=batch, orders=orders.shape[:-2]), orders.shape[-2])
        sizes, opinions = self.sizes(orders), np.arange(self._n_opinions)
        cell = np.arange(math.prod(shape)).reshape(*shape, 1)  # where each opinion's answers stand
        for k, size in enumerate(sizes):
            cell = cell * size + self._held(opinions, orders[..., k, None])

        def distributions(encoded: Array) -> Array:
            pi = encoded[:, :-2].reshape((*batch, 1, -1)) * np.ones((*shape, 1))
            return sum_by_index(pi, cell, math.prod([*shape, *sizes])).reshape((*shape, -1))

        return distributions

    def prepare_log_probability(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        if self.can_flip or answers.min() < 0 or not _asks_each_once(orders, self.n_questions):
            return self._prepare_sum_over_opinions(orders, answers, batch)
        opinion = (answers * self._place_values[orders]).sum(axis=-1)
        index = trial_rows(opinion, batch, self._n_opinions + 2)
        return lambda encoded: log_or_minus_infinity(take(encoded.ravel(), index))

    def prepare_with_gaps(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        return self._prepare_sum_over_opinions(orders, answers, batch)

    def _blurred(self, e: Array, chances: Array, at_random: Array) -> Array:
        """The chances of the answers if a share e of them is careless. Here none is."""
        return chances

    def _prepare_sum_over_opinions(
        self, orders: Array, answers: Array, batch: Shape
    ) -> ArrayFunction:
        """Σ_y π(y) Π_k P(x_k | y, x_{k-1}), as u·π·v with u and v over half the questions each."""
        levels, half = self.question_levels, self.n_questions // 2
        kinds, sincere, repeated = _kinds(answers, may_repeat(orders, levels), self.most_levels)
        kinds, sides, ways = _by_question(kinds, orders, self.n_questions), [], []
        # For each half of the questions: the distinct ways to answer it, and each row's way.
        for part in (slice(half), slice(half, None)):
            padded = np.concatenate([np.zeros_like(kinds[:, :1]), kinds[:, part]], axis=1)
            distinct, row = distinct_rows(padded.reshape(len(padded), -1))
            distinct = distinct.reshape(-1, *padded.shape[1:]).astype(np.intp)
            sides.append((distinct.transpose(1, 2, 0), (1, *levels[part])))
            ways.append((row.reshape(orders.shape[:-1]), len(distinct)))
        paired = _pairing(ways[0], ways[1], math.prod(levels[half:]), batch)

        def weights(chances: dict[int, Array], distinct: Array, sizes: Shape) -> Array:
            """The chance of each way to answer a half, given each opinion on that half."""
            each = [
                reduce(operator.mul, [take(chances[size], k) for k in asked])
                for asked, size in zip(distinct, sizes, strict=True)
            ]
            return outcomes.independent(each).swapaxes(0, 1)

        def log_probability(encoded: Array) -> Array:
            e, r = encoded[:, -2, None, None], encoded[:, -1, None, None]
            chance, chances = sincere + r * repeated, {}
            for size in {1, *levels}:
                own = chance[..., :size]
                at_random = own.mean(axis=-1, keepdims=True)
                chances[size] = self._blurred(e, own, at_random).swapaxes(0, 1)
            u, v = (weights(chances, *side) for side in sides)
            pi = encoded[:, :-2].reshape(len(encoded), u.shape[-1], -1)
            return log_or_minus_infinity(paired(u @ pi, v))

        return log_probability

    def draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        pi, (e, r), levels = encoded[0, :-2], encoded[0, -2:], self.question_levels
        answers = self._held(rng.choice(len(pi), (shots, 1), p=pi), orders)
        if e:
            guesses = rng.integers(step_sizes(orders, levels), size=answers.shape)
            answers = np.where(rng.random(answers.shape) < e, guesses, answers)
        return with_repeats(answers, r * may_repeat(orders, levels), rng)


@dataclass(frozen=True, repr=False)
class RepetitionModel(OrderFreeModel):
    """Order-free opinions, but each answer after the first repeats the last with probability r.

    For two questions P(a, b) = (1 - r) π(a, b) + r π_A(a) [a = b], which obeys the QQ equality. In
    a longer order that holds for the first two questions only. An answer can be repeated only if
    the two questions have the same number of levels.

    The parameters are those of `OrderFreeModel`, and then t, with r = sin²(t/2).

    Parameters
    ----------
    n_questions, levels
        As in `OrderFreeModel`.

    >>> RepetitionModel(2).distribution([1, 1, 1, 1, np.pi / 2]).round(12).tolist()
    [0.375, 0.125, 0.125, 0.375]
    """

    can_flip: ClassVar[bool] = True

    @property
    def shape(self) -> Shape:
        return (self._n_opinions + 1,)

    def rate(self, params: ArrayLike) -> Array:
        """r, the probability of repeating the last answer: shape (...)."""
        return rate_of(self.check(params)[0][..., -1])

    def rates(self) -> dict[str, ArrayFunction]:
        return {"r": self.rate}

    def starts(self, tasks: Tasks, rng: Rng, n: int) -> Array:
        """The pooled table, lifted off zero, with a low and a high r."""
        table = np.sqrt(super().starts(tasks, rng, 1)[0] ** 2 + 0.05)
        return np.array([np.append(table, t) for t in (0.5, 1.5)])[:n]

    def n_identifiable(self, orders: Array) -> int:
        """Those of π; and r, if some question is asked in two contexts, which sets it apart."""
        before, asked = neighbours(orders, self.n_questions)
        levels = np.array([*self.question_levels, 0])
        sources = np.where(levels[before] == levels[asked], before, -1)
        contexts = np.unique((sources + 1) * self.n_questions + asked)
        return super().n_identifiable(orders) + (len(contexts) > len(np.unique(asked)))

    def footprint(self) -> Footprint:
        each, with_gaps = super().footprint(), 3 * self._n_opinions * self.most_levels
        return each._replace(per_outcome=2 * self.n_questions, per_answer_with_gaps=with_gaps)

    def encode(self, params: Array) -> Array:
        rows = params.reshape(-1, params.shape[-1])
        pi, rates = shares(rows[:, : self._n_opinions]), rate_of(rows[:, self._n_opinions :])
        return anp.concatenate([pi, np.zeros((len(rows), 2 - rates.shape[1])), rates], axis=1)

    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        sincere, sizes = super().prepare_distributions(orders, batch), self.sizes(orders)

        def distributions(encoded: Array) -> Array:
            p, r = sincere(encoded), encoded[:, -1].reshape((*batch, 1, 1, 1, 1, 1))
            shape, e = p.shape[:-1], encoded[:, -2].reshape((*batch, 1, 1, 1, 1))
            for k, size in enumerate(sizes):
                # Digit k turns from an opinion into an answer.
                p = p.reshape((*shape, math.prod(sizes[:k]), size, -1))
                p = self._blurred(e, p, p.mean(axis=-2, keepdims=True))
                if k and size == sizes[k - 1]:
                    p = p.reshape((*shape, math.prod(sizes[: k - 1]), size, size, -1))
                    copied = r * p.sum(axis=-2, keepdims=True) * np.eye(size)[..., None]
                    p = (1 - r) * p + copied
            return p.reshape((*shape, -1))

        return distributions

    def prepare_with_gaps(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        """A hidden answer may recur. So sum over the ways to fill the gaps, if they are few."""
        gaps = np.where(is_gap(answers), orders, NOT_ASKED)
        ways = step_sizes(gaps, self.question_levels).prod(axis=-1, dtype=float)
        if orders.ndim > 2 or ways.mean() ** 2 > self._n_opinions:
            return self._prepare_forward(orders, answers, batch)
        row, column = completions(gaps, np.full(gaps.shape, UNANSWERED), self.question_levels)
        filled = np.maximum(answers[row], table_answers(gaps[row], self.question_levels, column))
        score = self._prepare_sum_over_opinions(orders[row], filled, batch)

        def log_probability(encoded: Array) -> Array:
            p = sum_by_index(anp.exp(score(encoded)).reshape(-1, len(row)).T, row, len(orders))
            return log_or_minus_infinity(p.T.reshape((*batch, -1)))

        return log_probability

    def _prepare_forward(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        """The forward algorithm, whose state is the chance of each last answer and opinion."""
        opinions, n = np.arange(self._n_opinions), self.most_levels
        held = self._held(opinions, orders[..., None])[..., None, :] == np.arange(n)[:, None]
        can_repeat, agrees = may_repeat(orders, self.question_levels), compatible(answers, n)
        sizes = step_sizes(orders, self.question_levels)[..., None, None]
        evenly = (np.arange(n)[:, None] < sizes) / sizes

        def log_probability(encoded: Array) -> Array:
            e = encoded[:, -2].reshape((*batch, 1, 1, 1))

            def step(state: Array, k: int) -> Array:
                r = encoded[:, -1].reshape((*batch, 1, 1, 1)) * can_repeat[..., k, None, None]
                total = state.sum(axis=-2, keepdims=True)
                own = self._blurred(e, total * held[..., k, :, :], total * evenly[..., k, :, :])
                return ((1 - r) * own + r * state) * agrees[..., k, :, None]

            return forward(encoded[:, :-2].reshape((*batch, 1, 1, -1)), step, orders.shape[-1])

        return log_probability


def _asks_each_once(orders: Array, n: int) -> bool:
    """Whether every order is a permutation of the n questions."""
    return orders.shape[-1] == n and bool((np.sort(orders) == np.arange(n)).all())


def _pairing(
    first: tuple[Array, int], second: tuple[Array, int], width: int, batch: Shape
) -> Callable[[Array, Array], Array]:
    """The map from u and v, each (trials, n, width), to u[i]·v[j] for each respondent.

    `first` holds the i and the n of u, and `second` those of v. If the pairs are few, one matrix
    product gives them all.
    """
    (i, n_first), (j, n_second) = first, second
    if n_first * n_second <= 2 * i.size * width:
        pair = trial_rows(i * n_second + j, batch, n_first * n_second)
        return lambda u, v: take((u @ v.swapaxes(1, 2)).ravel(), pair)
    i, j = trial_rows(i, batch, n_first), trial_rows(j, batch, n_second)
    return lambda u, v: (take(u.reshape(-1, width), i) * take(v.reshape(-1, width), j)).sum(axis=-1)


def _kinds(answers: Array, can_repeat: Array, n_levels: int) -> tuple[Array, Array, Array]:
    """The kind of each answer, and two tables such that P(it | opinion) = sincere + r · repeated.

    Kind 0 is no answer. Then come the levels three times: where the last answer cannot be
    repeated, where this one differs from it, and where it equals it.
    """
    kinds = np.where(answers < 0, 0, 1 + n_levels * repeat_cases(answers, can_repeat) + answers)
    same, ones = np.eye(n_levels), np.ones((1, n_levels))
    sincere = np.vstack([ones, same, same, same])
    return kinds, sincere, np.vstack([0 * ones, 0 * same, -same, 1 - same])


def _by_question(kinds: Array, orders: Array, n_questions: int) -> Array:
    """The kinds for each respondent, question and time that it is asked; and 0 where it is not."""
    orders, kinds = (x.reshape(-1, x.shape[-1]) for x in (orders, kinds))
    given = kinds > 0
    time = earlier_askings(np.where(given, orders, NOT_ASKED))
    table = np.zeros((len(orders), n_questions, time.max() + 1), np.min_scalar_type(kinds.max()))
    table[given.nonzero()[0], orders[given], time[given]] = kinds[given]
    return table
