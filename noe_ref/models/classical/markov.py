"""A Markov chain over questions and answers."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, Rng, anp, take
from noe_ref.models.base import Plan, Shape, question_rows
from noe_ref.models.classical.base import ClassicalModel, filled_cells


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
        orders, answers, weights = filled_cells(tasks)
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
