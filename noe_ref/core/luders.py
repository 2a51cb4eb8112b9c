"""The Lüders rule: P(x_1..x_N) = |Π_N(x_N) ... Π_1(x_1) ψ|², or Tr(K ρ K†) for a mixed state.

Branches are never normalised. The squared norm of a branch is then its joint probability, and an
impossible branch is a zero vector, whose derivatives exist like any other's.
"""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, traced
from noe_ref.core.states import Ensemble


class Step(Protocol):
    """Anything that splits each branch into one for each of its outcomes. A gate has one."""

    @property
    def n_outcomes(self) -> int: ...

    @property
    def n_kraus(self) -> int: ...

    def apply(self, ensemble: Ensemble) -> Array:
        """K[x, j] on every ket: shape (..., n_kraus · rank, n_branches · n_outcomes, dim)."""

    def amplitudes(self, ensemble: Ensemble) -> Array:
        """What `apply` gives, or something cheaper with the same norms."""


def branch(ensemble: Ensemble, step: Step, *, last: bool = False) -> Ensemble:
    """The one branching routine. Branch b with outcome x becomes branch b · n_outcomes + x.

    After the `last` step only probabilities may be read, not states.
    """
    kets = step.amplitudes(ensemble) if last else step.apply(ensemble)
    signs = None if ensemble.signs is None else np.tile(ensemble.signs, step.n_kraus)
    after = Ensemble(kets, signs, ensemble.first * step.n_outcomes)
    return after if last or step.n_kraus == 1 else after.compressed()


def evolve(ensemble: Ensemble, steps: Sequence[Step]) -> Ensemble:
    """Every branch, after all the steps."""
    pieces = list(_in_pieces(ensemble, steps, keep_states=True))
    return pieces[0]._replace(kets=_joined([piece.kets for piece in pieces], axis=-2))


def probabilities(ensemble: Ensemble, steps: Sequence[Step]) -> Array:
    """The probability of every branch after all the steps, as asked: shape (..., n_outcomes)."""
    pieces = _in_pieces(ensemble, steps, keep_states=False)
    return _joined([piece.probabilities() for piece in pieces], axis=-1)


def _in_pieces(ensemble: Ensemble, steps: Sequence[Step], keep_states: bool) -> Iterator[Ensemble]:
    """The final branches, in turn. Once they outgrow the cache, each half is finished alone.

    So a distribution needs the memory of the answer, and not of all the states behind it.
    """
    for k, step in enumerate(steps):
        if ensemble.kets.size * step.n_outcomes > limits.BLOCK and _worth_halving(ensemble.kets):
            for half in ensemble.halves():
                yield from _in_pieces(half, steps[k:], keep_states)
            return
        ensemble = branch(ensemble, step, last=not keep_states and k == len(steps) - 1)
    yield ensemble


def _joined(pieces: list[Array], axis: int) -> Array:
    return pieces[0] if len(pieces) == 1 else anp.concatenate(pieces, axis=axis)


def _worth_halving(kets: Array) -> bool:
    """Not if a derivative keeps every branch anyway, or too few kets would fill a fast product."""
    return not traced(kets) and kets.shape[-2] > 1 and kets.shape[-3] * kets.shape[-2] >= 256


def check_size(ensemble: Ensemble, steps: Sequence[Step], limit: limits.Limit, copies: int) -> None:
    """Refuse `copies` runs of the steps if their branches have more amplitudes than `limit`."""
    rank, _, dim = ensemble.kets.shape[-3:]
    outcomes, final_rank = float(copies), rank
    for step in steps:
        outcomes, final_rank = outcomes * step.n_outcomes, min(final_rank * step.n_kraus, 2 * dim)
    what, fix = f"every outcome of {len(steps)} steps", "ask fewer questions, or use sample"
    limits.PROBABILITIES.check(outcomes, what, fix)
    limit.check(outcomes * final_rank * dim, what, fix)
