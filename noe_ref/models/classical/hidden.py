"""What the models with a hidden state share. Their size grows as N, and not as 2^N."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from noe_ref.core.autodiff import Array, Rng, anp, take
from noe_ref.core.orders import distinct_rows
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.models.adjoints import WithPullBack, by_hand
from noe_ref.models.base import Footprint, Model, Shape
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.classical.common import (
    may_repeat,
    previous,
    rate_of,
    repeat_cases,
    shares_and_back,
    with_repeats,
)
from noe_ref.models.classical.em import Chances, ascend, best_of_each_kind, random_chances
from noe_ref.models.classical.passes import every_outcome, forward_and_back
from noe_ref.models.defaults import question_rows, trial_rows
from noe_ref.models.gaps import compatible, forward

_MOST_CLIMBED = 2**16  # answers, past which EM works on a sample
_MOST_CHOSEN = 1024  # parameters of a model whose size the data choose
_FEWEST_STARTS = 9
_FIRST_STEPS, _MORE_STEPS = 30, 70  # of EM: for all the starts, and for the three that go on
_log_sums = by_hand(forward_and_back)


@by_hand
def _encoded(rows: Array, exists: Array, repeats: bool) -> WithPullBack:
    """`HiddenStateModel.encode`. `exists` has the shape of one table."""
    n, s, end = len(rows), exists.shape[2], exists.shape[2] + exists.size
    prior, by_prior = shares_and_back(rows[:, :s])
    table, by_table = shares_and_back(rows[:, s:end].reshape((n, *exists.shape)) * exists, (2, 4))
    r = rate_of(rows[:, end:]) if repeats else np.zeros((n, 1))

    def pull_back(g: Array) -> Array:
        slopes = by_table(g[:, s:end].reshape(table.shape)).reshape(n, -1)
        return np.hstack([by_prior(g[:, :s]), slopes, g[:, end:] * np.sin(rows[:, end:]) / 2])

    return anp.concatenate([prior, table.reshape(n, -1), r], axis=1), pull_back


class HiddenStateModel(Model):
    """Each respondent is in one of S states, and the state sets the chances of each answer.

    The parameters are flat: S amplitudes for the prior, then those of `Chances.table`, and last, if
    answers may be repeated, t with r = sin²(t/2). A probability is an amplitude's square, divided
    by the sum over its alternatives.
    """

    moves: ClassVar[bool] = False  # whether a question can change the state
    repeats: ClassVar[bool] = False  # whether an answer may repeat the last one
    sizes_tried: ClassVar[range]  # the numbers of states among which the data choose

    @property
    @abstractmethod
    def n_states(self) -> int:
        """S."""

    @cached_property
    def _table_shape(self) -> Shape:
        return self.n_questions, self.most_levels, self.n_states, self.n_states if self.moves else 1

    @property
    def shape(self) -> Shape:
        return (self.n_states + math.prod(self._table_shape) + self.repeats,)

    @cached_property
    def _exists(self) -> Array:
        """Which entries of the table belong to a level that their question has."""
        exists = np.arange(self.most_levels) < np.array(self.question_levels)[:, None]
        return np.broadcast_to(exists[..., None, None], self._table_shape)

    @property
    def effective(self) -> Array:
        prior, rate = np.ones(self.n_states, bool), np.ones(int(self.repeats), bool)
        return np.concatenate([prior, self._exists.ravel(), rate])

    def footprint(self) -> Footprint:
        per_answer = 2 * math.prod(self._table_shape[2:]) + 2 * self.n_states
        return Footprint(2 * per_answer, per_answer, per_answer * self.most_levels)

    # The probabilities.

    def encode(self, params: Array) -> Array:
        """A row for each trial: the fields of `Chances`, flat."""
        return _encoded(params.reshape(-1, self.shape[0]), self._exists, self.repeats)

    def _chances(self, encoded: Array) -> Chances:
        table = encoded[:, self.n_states : -1].reshape((-1, *self._table_shape))
        return Chances(encoded[:, : self.n_states], table, encoded[:, -1])

    def _factors(self, chances: Chances) -> Array:
        """The matrices that a likelihood is a product of: shape (S, M, trials · factors).

        Each trial has one for the prior, one for no answer, and one for each of `repeat_cases`,
        question and level.
        """
        (prior, table, r), (s, m) = chances, self._table_shape[2:]
        table, r = table.reshape(len(table), -1, s, m), r.reshape(-1, 1, 1, 1)
        nothing = np.ones((len(table), 1, 1, 1)) * (np.eye(s) if self.moves else np.ones((s, 1)))
        first = prior.reshape(-1, 1, s, 1) * nothing
        cases = [table, (1 - r) * table, (1 - r) * table + r] if self.repeats else [table]
        factors = anp.concatenate([first, nothing, *cases], axis=1)
        return factors.reshape(-1, s * m).T.reshape(s, m, -1)

    def _steps(self, orders: Array, answers: Array, batch: Shape) -> tuple[Array, Array]:
        """The distinct products of `_factors`, (1 + L, n), and which is each row's: (..., n_rows).

        If the state never moves, the factors commute, and many rows have the same product.
        """
        n, k, row = self.n_questions, self.most_levels, orders
        if self.repeats:
            can_repeat = may_repeat(orders, self.question_levels) & (previous(answers) >= 0)
            row = orders + n * repeat_cases(answers, can_repeat)
        own = np.insert(np.where(answers < 0, 1, 2 + row * k + answers), 0, 0, axis=-1)
        n_factors = 2 + (3 if self.repeats else 1) * n * k
        if own.ndim > 2:  # each trial has rows of its own, and must not get those of the others
            steps = question_rows(own, batch, n_factors)
            place = np.arange(math.prod(steps.shape[:-1])).reshape(steps.shape[:-1])
        else:
            distinct, place = distinct_rows(own if self.moves else np.sort(own, axis=1))
            steps = question_rows(distinct, batch, n_factors)
            place = trial_rows(place, batch, len(distinct))
        return steps.reshape(-1, own.shape[-1]).T.copy(), place

    def prepare_log_probability(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        steps, place = self._steps(orders, answers, batch)
        return lambda encoded: take(_log_sums(self._factors(self._chances(encoded)), steps), place)

    def prepare_with_gaps(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        """The forward algorithm on the last answer and the state: a hidden answer may recur."""
        asked = question_rows(np.maximum(orders, 0), batch, self.n_questions)
        can_repeat = may_repeat(orders, self.question_levels)
        agrees = compatible(answers, self.most_levels)

        def log_probability(encoded: Array) -> Array:
            prior, table, r = self._chances(encoded)
            table, r = table.reshape((-1, *table.shape[2:])), r.reshape((*batch, 1, 1, 1))

            def step(state: Array, k: int) -> Array:
                before, factor = state.sum(axis=-2, keepdims=True), take(table, asked[..., k])
                after = before[..., None] * factor
                after = after.sum(axis=-2) if self.moves else after.reshape(after.shape[:-1])
                if self.repeats:
                    rate = r * can_repeat[..., k, None, None]
                    after = (1 - rate) * after + rate * state
                return after * agrees[..., k, :, None]

            return forward(prior.reshape((*batch, 1, 1, -1)), step, orders.shape[-1])

        return log_probability

    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        asked, sizes = question_rows(orders, batch, self.n_questions), self.sizes(orders)
        s, k = self.n_states, self.most_levels

        @by_hand
        def distributions(encoded: Array) -> WithPullBack:
            prior, table, r = self._chances(encoded)
            table = table if self.moves else table * np.eye(s)
            matrices = table.swapaxes(2, 3).reshape(-1, s, k * s)
            rate = r.reshape((*batch, 1, 1, 1)) if self.repeats else None
            p, back = every_outcome(prior.reshape((*batch, 1, 1, s)), matrices, rate, asked, sizes)

            def pull_back(g: Array) -> Array:
                by_prior, by_matrices, by_r = back(g)
                by_table = by_matrices.reshape(-1, s, k, s).swapaxes(1, 2)
                by_table = by_table if self.moves else by_table.diagonal(0, 2, 3)
                return np.hstack([x.reshape(len(r), -1) for x in (by_prior, by_table, by_r)])

            return p, pull_back

        return distributions

    def draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        (prior,), (table,), (r,) = self._chances(encoded)
        n, _, s, m = self._table_shape
        bounds = table.swapaxes(1, 2).reshape(n * s, -1).cumsum(axis=1)
        bounds = (bounds / bounds[:, -1:]).T.copy()
        state, answers = rng.choice(s, shots, p=prior), np.empty((shots, orders.shape[1]), np.intp)
        for k, asked in enumerate(orders.T):
            drawn = (rng.random(shots) >= bounds.take(asked * s + state, axis=1)).sum(axis=0)
            answers[:, k], state = drawn // m, drawn % m if self.moves else state
        if not self.repeats:
            return answers
        return with_repeats(answers, r * may_repeat(orders, self.question_levels), rng)

    # Fitting, by expectation and maximisation (EM).

    @classmethod
    def for_tasks(cls, tasks: Tasks, *numbers: int) -> Model:
        """Unless it is given, the number of states grows for as long as AIC falls."""
        if numbers or not isinstance(tasks, CountedTasks) or tasks.batch_shape:
            return super().for_tasks(tasks, *(numbers or [2]))
        best = super().for_tasks(tasks, cls.sizes_tried[0])
        least, worth = math.inf, tasks.weights.sum() / tasks.squared_weights.sum()
        for size in cls.sizes_tried:
            model: Any = super().for_tasks(tasks, size)
            if model.effective.sum() > _MOST_CHOSEN:
                break
            # Each row of chances sums to 1, and states that move can be mixed without effect.
            free = model.effective.sum() - size * (model.n_questions + (size - 1) * cls.moves)
            aic = free - model.climb(tasks, tasks.weights * worth, 0, _FEWEST_STARTS)[0]
            if aic >= least:
                break
            best, least = model, aic
        return best

    def starts(self, tasks: Tasks, rng: Rng, n: int) -> Array:
        """Three points that EM reaches from `n` / 4 random starts, and at least nine."""
        weights = tasks.cells()[2]
        people = tasks.totals.sum() if isinstance(tasks, CountedTasks) else 1e4
        weights = weights * people / weights.sum()
        prior, table, r = self.climb(tasks, weights, rng, max(n // 4, _FEWEST_STARTS))[1]
        # A probability of 0 has no slope, so that a descent could never leave it.
        amplitudes = np.sqrt(np.hstack([prior, table.reshape(len(r), -1)]) + 1e-5)
        angles = 2 * np.arcsin(np.sqrt(r + 1e-5).clip(0, 1))
        return np.column_stack([amplitudes, angles]) if self.repeats else amplitudes

    def climb(self, tasks: Tasks, weights: Array, rng: Rng, n: int) -> tuple[float, Chances]:
        """The greatest log-likelihood that EM finds from `n` starts, and its best ends in turn.

        EM takes a question with no answer as not asked. That is exact unless a later answer
        depends on it, and `fit` goes on from here with the exact likelihood.
        """
        (order, answers, _), generator = tasks.cells(), np.random.default_rng(rng)
        if answers.size > _MOST_CLIMBED:
            people = max(_MOST_CLIMBED // answers.shape[1], 100)
            weights = generator.multinomial(people, weights / weights.sum())
            order, answers, weights = (x[weights > 0] for x in (order, answers, weights))

        def ascended(chances: Chances, most: int) -> tuple[Array, Chances]:
            trials = len(chances.r)
            steps, place = self._steps(tasks.orders[order], answers, (trials,))
            people = np.bincount(place.ravel(), np.tile(weights, trials))

            def scored(chances: Chances) -> tuple[Array, Array]:
                log_p, pull_back = forward_and_back(self._factors(chances), steps)
                return (log_p * people).reshape(trials, -1).sum(axis=1), pull_back(people)

            return ascend(scored, chances, self._exists, most)

        starts = random_chances(self._exists, self.repeats, generator, n)
        scores, chances = ascended(starts, _FIRST_STEPS)
        scores, chances = ascended(chances.of(best_of_each_kind(scores)), _MORE_STEPS)
        return float(scores.max()), chances.of(np.argsort(-scores))
