"""The Lüders rule on arrays of branches. `noe_ref.definition` has it in plain form.

Branches are never normalised. The squared norm of a branch is then its joint probability, and an
impossible branch is a zero vector, whose derivatives exist like any other's.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, traced
from noe_ref.core.measurement import Measurement
from noe_ref.core.states import Ensemble


def branch(ensemble: Ensemble, step: Measurement, *, last: bool = False) -> Ensemble:
    """Measure every branch. Branch b with outcome x becomes branch b · n_outcomes + x.

    After the `last` step only probabilities may be read, not states.
    """
    kets = step.amplitudes(ensemble) if last else step.apply(ensemble)
    after = Ensemble(kets, ensemble.two_sided)
    return after if last or step.n_kraus == 1 else after.shortened()


def evolve(ensemble: Ensemble, steps: Sequence[Measurement]) -> Ensemble:
    """Every branch, after all the steps."""
    pieces = list(_in_pieces(ensemble, steps, keep_states=True))
    rank = max(piece.kets.shape[-3] for piece in pieces)
    return pieces[0]._replace(kets=_joined([_padded(x.kets, rank) for x in pieces], axis=-2))


def _padded(kets: Array, rank: int) -> Array:
    missing = (*kets.shape[:-3], rank - kets.shape[-3], *kets.shape[-2:])
    return np.concatenate([kets, np.zeros(missing)], axis=-3) if missing[-3] else kets


def probabilities(ensemble: Ensemble, steps: Sequence[Measurement]) -> Array:
    """The probability of every branch after all the steps, as asked: shape (..., n_outcomes)."""
    pieces = _in_pieces(ensemble, steps, keep_states=False)
    return _joined([piece.probabilities() for piece in pieces], axis=-1)


def _in_pieces(
    ensemble: Ensemble, steps: Sequence[Measurement], keep_states: bool
) -> Iterator[Ensemble]:
    """The final branches, in turn. Once they outgrow the cache, each half is finished alone.

    So a distribution needs the memory of the answer, and not of all the states behind it.
    """
    for k, step in enumerate(steps):
        if ensemble.kets.size * step.n_outcomes > limits.BLOCK and _worth_halving(ensemble.kets):
            middle = ensemble.kets.shape[-2] // 2
            for half in (slice(middle), slice(middle, None)):
                yield from _in_pieces(ensemble.part(half), steps[k:], keep_states)
            return
        ensemble = branch(ensemble, step, last=not keep_states and k == len(steps) - 1)
    yield ensemble


def _joined(pieces: list[Array], axis: int) -> Array:
    return pieces[0] if len(pieces) == 1 else anp.concatenate(pieces, axis=axis)


def _worth_halving(kets: Array) -> bool:
    """Not if a derivative keeps every branch anyway, or too few kets would fill a fast product."""
    return not traced(kets) and kets.shape[-2] > 1 and kets.shape[-3] * kets.shape[-2] >= 256


def check_size(
    ensemble: Ensemble, steps: Sequence[Measurement], limit: limits.Limit, copies: int
) -> None:
    """Refuse `copies` runs of the steps if their branches have more amplitudes than `limit`."""
    rank, _, dim = ensemble.kets.shape[-3:]
    outcomes, final_rank = float(copies), rank
    for step in steps:
        outcomes, final_rank = outcomes * step.n_outcomes, min(final_rank * step.n_kraus, 2 * dim)
    what, fix = f"every outcome of {len(steps)} steps", "ask fewer questions, or use sample"
    limits.PROBABILITIES.check(outcomes, what, fix)
    limit.check(outcomes * final_rank * dim, what, fix)
