"""Expectation and maximisation (EM) for the models with a hidden state, from many starts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array

_TINY = 1e-100
_SETTLED = 0.005  # a step's gain in log-likelihood
_GROWTH, _LONGEST = 1.4, 50  # of a stride, in plain steps
_MOST_STRETCH = 2  # what a stride may add to the logarithm of a probability


class Chances(NamedTuple):
    """The probabilities of some models with S states. M is S if the state moves, or else 1."""

    prior: Array  # (trials, S)
    table: Array  # (trials, N, K, S, M): P(answer, next state | question, state)
    r: Array  # (trials,): of repeating the last answer

    def of(self, trials: Array) -> "Chances":
        """Those of some trials."""
        return Chances(*(x[trials] for x in self))

    def where(self, wanted: Array, other: "Chances") -> "Chances":
        """Its own for the trials that are wanted, and otherwise the other's."""
        return Chances(*(np.where(wanted, a.T, b.T).T for a, b in zip(self, other, strict=True)))


def random_chances(exists: Array, repeats: bool, rng: np.random.Generator, n: int) -> Chances:
    """Starts for a table whose entries are those that `exists` marks.

    They are of three kinds in turn, each with its own r. A state that moves at random soon says
    nothing, and EM then finds no slope. So in the first kind the state tends to last, and in the
    second it tends to record the answer.
    """
    _, k, s, m = exists.shape
    table = rng.exponential(size=(n, *exists.shape)) + 0.01
    if m > 1:
        table[::3] *= np.eye(s) + 0.02
        table[1::3] *= (np.arange(k)[:, None, None] % s == np.arange(s) % k) + 0.02
    r = np.resize([0.005, 0.15, 0.4], n) * repeats
    return Chances(np.full((n, s), 1 / s), _normalised(table, exists), r)


def best_of_each_kind(scores: Array) -> Array:
    """The places of the best of each kind of `random_chances`. They often lead to other optima."""
    return np.array([k + 3 * scores[k::3].argmax() for k in range(3)])


def ascend(
    scored: Callable[[Chances], tuple[Array, Array]], chances: Chances, exists: Array, steps: int
) -> tuple[Array, Chances]:
    """Up to so many steps of EM: the log-likelihoods reached, and where.

    `scored` gives the log-likelihoods, and their slopes for `_maximised`. Plain steps crawl across
    plateaus. So each trial lengthens its stride while it gains, and goes back to the plain step if
    it overshoots (Salakhutdinov and Roweis, 2003).
    """
    scores, stride, plain = np.full(len(chances.r), -np.inf), np.ones(len(chances.r)), chances
    for _ in range(steps):
        new, slopes = scored(chances)
        kept = (new >= scores) | (stride == 1)
        is_settled = (kept & (new < scores + _SETTLED)).all()
        scores = np.where(kept, new, scores)
        plain = _maximised(chances, slopes, exists).where(kept, plain)
        if is_settled:
            break
        stride = np.where(kept, np.minimum(stride * _GROWTH, _LONGEST), 1)
        step = np.log((plain.table + _TINY) / (chances.table + _TINY))
        stretch = ((stride - 1) * step.T).T.clip(-_MOST_STRETCH, _MOST_STRETCH)
        chances = plain._replace(table=_normalised(plain.table * np.exp(stretch), exists))
    return scores, plain


def _normalised(table: Array, exists: Array) -> Array:
    table = (table + _TINY) * exists
    return np.asarray(table / table.sum(axis=(2, 4), keepdims=True))


def _maximised(chances: Chances, slopes: Array, exists: Array) -> Chances:
    """One plain step, from the slopes of the log-likelihood by `HiddenStateModel._factors`.

    A probability times its slope is the number of answers that are expected to come through it.
    The new probabilities are the shares of those numbers.
    """
    (prior, table, r), trials = chances, len(chances.r)
    slopes = slopes.transpose(2, 0, 1).reshape(trials, -1, *table.shape[3:])
    first = slopes[:, 0]
    people = prior * (first.diagonal(0, 1, 2) if first.shape[-1] > 1 else first[..., 0])
    cases = slopes[:, 2:].reshape(trials, -1, *table.shape[1:])
    uses = table * cases[:, 0]
    if cases.shape[1] > 1:  # answers may be repeated
        sincere = (1 - r).reshape(-1, 1, 1, 1, 1) * table * (cases[:, 1] + cases[:, 2])
        repeated = r * cases[:, 2].reshape(trials, -1).sum(axis=1)
        r = repeated / (repeated + sincere.reshape(trials, -1).sum(axis=1) + _TINY)
        uses = uses + sincere
    return Chances(people / people.sum(axis=1, keepdims=True), _normalised(uses, exists), r)
