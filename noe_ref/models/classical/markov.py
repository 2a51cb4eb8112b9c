"""A Markov chain over questions and answers."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, Rng, anp, take
from noe_ref.data.tasks import Tasks
from noe_ref.models.base import Footprint, Levels, Model, Shape, check_levels
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.classical.common import neighbours, previous
from noe_ref.models.defaults import question_rows
from noe_ref.models.gaps import compatible, forward, log_or_minus_infinity


@dataclass(frozen=True, repr=False)
class MarkovModel(Model):
    """An answer depends on its question, and on its *context*: the previous question and answer.

    For yes/no the parameters have shape (N, 2N + 1). Question q is answered yes with probability
    sin²(θ[q, c]/2), where c is 0 if it comes first, and 1 + 2p + x after answer x to question p.

    In general there is a column for each level of each question, after column 0. A question with K
    levels has K - 1 rows, and in its row j, sin²(θ/2) is P(answer > j | answer ≥ j).

    Parameters
    ----------
    n_questions
        N.
    levels
        K for every question, or for each.

    >>> params = np.zeros((2, 5))
    >>> params[0, 0], params[1, 2] = np.pi / 2, np.pi
    >>> MarkovModel(2).distribution(params).round(12).tolist()
    [0.5, 0.0, 0.0, 0.5]
    """

    n_questions: int
    levels: Levels = field(default=2, kw_only=True)
    has_local_optima: ClassVar[bool] = False

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1)
        check_levels(self)

    @property
    def shape(self) -> Shape:
        total = sum(self.question_levels)
        return total - self.n_questions, total + 1

    def starts(self, tasks: Tasks, rng: Rng, n: int) -> Array:
        """The share of each answer in each context, which is the optimum if there are no gaps.

        A context that never occurs gets the question's overall shares.
        """
        order, answers, weights = tasks.cells()
        orders, shape = tasks.orders[order], (self.n_questions, self.shape[1], self.most_levels)
        known = (answers >= 0) & ((previous(answers) >= 0) | (previous(orders) < 0))
        cell = self.most_levels * self._contexts(orders, previous(orders), previous(answers))
        weights = np.broadcast_to(weights[:, None], known.shape)
        seen = np.bincount((cell + answers)[known], weights[known], math.prod(shape)).reshape(shape)
        exists = np.arange(self.most_levels) < np.array(self.question_levels)[:, None, None]
        if (known != (answers >= 0)).any():  # an answer after a gap may need any context
            seen = seen + exists * weights.min() / 2
        seen = np.where(seen.any(axis=2, keepdims=True), seen, seen.sum(axis=1, keepdims=True))
        seen = np.where(seen.any(axis=2, keepdims=True), seen, exists)
        angles = 2 * np.arctan2(np.sqrt(_above(seen)), np.sqrt(seen[..., :-1]))
        return angles.swapaxes(1, 2)[exists[:, 0, 1:]][None]

    def n_identifiable(self, orders: Array) -> int:
        """K - 1 numbers for each question in each of its contexts."""
        before, asked = neighbours(orders, self.n_questions)
        levels = np.array([*self.question_levels, 1])
        return int(levels[before] @ (levels[asked] - 1))

    def footprint(self) -> Footprint:
        return Footprint(4, 4, 4 * self.most_levels**2)

    @property
    def _columns(self) -> Array:
        """The context after level 0 of each question; and last, that of coming first."""
        return np.append(1 + np.cumsum([0, *self.question_levels[:-1]]), 0)

    def _contexts(self, asked: Array, before: Array, said: Array) -> Array:
        """The row of `encode` for a question asked after `before` (or -1) got the answer `said`."""
        sizes = np.array([*self.question_levels, 1])
        column = self._columns[before] + np.clip(said, 0, sizes[before] - 1)
        return np.maximum(asked, 0) * self.shape[1] + column

    def encode(self, params: Array) -> Array:
        """P(answer) for each trial, question and context: shape (rows, most levels)."""
        half = params.reshape((-1, *self.shape)).swapaxes(0, 1) / 2
        half = anp.concatenate([half, np.zeros((1, *half.shape[1:]))])  # for levels that q lacks
        steps = np.array(self.question_levels) - 1
        chances, rest = [], np.ones(())
        for j in range(self.most_levels - 1):
            angle = take(half, np.where(j < steps, steps.cumsum() - steps + j, len(half) - 1))
            chances.append(rest * anp.cos(angle) ** 2)
            rest = rest * anp.sin(angle) ** 2
        return anp.stack([*chances, rest], axis=3).swapaxes(0, 1).reshape(-1, self.most_levels)

    def _transitions(self, orders: Array, batch: Shape) -> list[Array]:
        """For each place, the rows of `encode` by the previous answer: (..., n_orders, levels)."""
        before, said = previous(orders)[..., None], np.arange(self.most_levels)
        contexts = np.moveaxis(self._contexts(orders[..., None], before, said), -2, 0)
        return [question_rows(c, batch, self.n_questions * self.shape[1]) for c in contexts]

    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        sizes = [1, *self.sizes(orders)]
        steps = [rows[..., : sizes[k]] for k, rows in enumerate(self._transitions(orders, batch))]

        def distributions(chances: Array) -> Array:
            shape = steps[0].shape[:-1]
            p = np.ones(shape)
            for rows, size in zip(steps, sizes[1:], strict=True):
                step = take(chances[:, :size], rows[..., None, :])
                p = p.reshape((*shape, -1, rows.shape[-1], 1)) * step
            return p.reshape((*shape, -1))

        return distributions

    def prepare_log_probability(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        contexts = orders * self.shape[1]
        contexts[..., 1:] += (self._columns.take(orders) + answers)[..., :-1]
        rows = question_rows(contexts, batch, self.n_questions * self.shape[1])
        cells = np.moveaxis((1 + self.most_levels * rows + answers) * (answers >= 0), -1, 0).copy()

        def log_probability(chances: Array) -> Array:
            logs = log_or_minus_infinity(anp.concatenate([np.ones(1), chances.ravel()]))
            return take(logs, cells).sum(axis=0)

        return log_probability

    def prepare_with_gaps(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        steps, agrees = self._transitions(orders, batch), compatible(answers, self.most_levels)

        def log_probability(chances: Array) -> Array:
            def step(last: Array, k: int) -> Array:
                return (last @ take(chances, steps[k])) * agrees[..., k, None, :]

            return forward(np.eye(1, self.most_levels), step, len(steps))

        return log_probability

    def draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        above, answers = _above(encoded).T.copy(), np.zeros((orders.shape[1], shots), np.intp)
        columns, column, width = self._columns, 0, self.shape[1]
        for asked, said in zip(orders.T.copy(), answers, strict=True):
            contexts, chance = asked * width + column, rng.random(shots)
            for level in above:
                said += chance < level.take(contexts)
            column = columns.take(asked) + said
        return answers.T


def _above(shares: Array) -> Array:
    """For each level but the last, the total of the higher ones."""
    return shares[..., :0:-1].cumsum(axis=-1)[..., ::-1]
