"""The public functions of a sequence of measurements: distribution, states left behind, samples.

In each, `measurements` holds Hermitian matrices or Measurements, `order[k]` is the index of the one
made k-th (by default each once, in turn), and `state` is a ket or a density matrix (by default the
first basis vector).
"""

import math
from typing import Any

import numpy as np

from noe_ref.core import checks, limits, luders, sampling
from noe_ref.core.autodiff import Array, Rng, anp, traced, value
from noe_ref.core.measurement import Measurement, as_measurements
from noe_ref.core.orders import as_order
from noe_ref.core.outcomes import NEGLIGIBLE, ImpossibleOutcomeError
from noe_ref.core.states import Ensemble, is_density_matrix, prepare


def distribution(measurements: Any, order: Any = None, state: Any = None) -> Array:
    """The exact joint distribution, P(x_1..x_N) = |Π_N(x_N) ... Π_1(x_1) ψ|².

    The result is flat and as asked: the first measurement made is the most significant digit, and
    outcome 0 is the largest eigenvalue. An array (..., N, d, d) of ±1 observables is a batch, and
    gives (..., 2^len(order)).

    >>> from noe_ref.core.gates import X, Z
    >>> distribution([Z, X]).tolist(), distribution([Z, X], order=(1, 0)).tolist()
    ([0.5, 0.5, 0.0, 0.0], [0.25, 0.25, 0.25, 0.25])
    """
    start, steps = set_up(measurements, order, state)
    _check_size(start, steps, limits.WORK)
    return luders.probabilities(start, steps)


def branches(measurements: Any, order: Any = None, state: Any = None) -> Array:
    """The unnormalised state that each sequence of outcomes leaves behind, as asked.

    A ket gives the kets Kψ, shape (n_outcomes, d), and a density matrix gives KρK†, shape
    (n_outcomes, d, d). A branch's squared norm, or trace, is its probability, so an impossible
    branch is zero. `collapse` gives one branch, normalised.

    >>> from noe_ref.core.gates import X
    >>> branches([X]).real.tolist()
    [[0.5, 0.5], [0.5, -0.5]]
    """
    start, steps = set_up(measurements, order, state)
    mixed = _leaves_density_matrices(steps, state)
    _check_size(start, steps, limits.AMPLITUDES)
    if mixed:
        dim = start.kets.shape[-1]
        _check_size(Ensemble(np.broadcast_to(0.0, (dim, 1, dim))), steps, limits.AMPLITUDES)
    return _states(luders.evolve(start, steps), mixed)


def collapse(measurements: Any, outcomes: Any, order: Any = None, state: Any = None) -> Array:
    """The normalised state after the given outcomes: Kψ / |Kψ|, or KρK† / Tr(KρK†).

    Only that one branch is followed. Outcomes that cannot occur raise ImpossibleOutcomeError.

    >>> from noe_ref.core.gates import X, Z
    >>> collapse([X, Z], outcomes=(0, 1)).real.round(12).tolist()
    [0.0, 1.0]
    """
    ensemble, steps = set_up(measurements, order, state)
    mixed = _leaves_density_matrices(steps, state)
    answers = as_order(outcomes, None, "outcomes").tolist()
    if len(answers) != len(steps):
        raise ValueError(f"outcomes must have {len(steps)} entries, one a measurement: {answers}")
    for k, (step, x) in enumerate(zip(steps, answers, strict=True)):
        checks.integers(x, f"outcomes[{k}]", step.n_outcomes)
        after = luders.branch(ensemble, step)
        chosen = Ensemble(after.kets[..., x : x + 1, :], after.signs)
        p = chosen.probabilities()[..., None, None]
        if (value(p) <= NEGLIGIBLE).any():
            raise ImpossibleOutcomeError(f"the outcomes {answers[: k + 1]} have probability zero")
        ensemble = chosen._replace(kets=chosen.kets / anp.sqrt(p))
    states = _states(ensemble, mixed)
    return states[..., 0, :, :] if mixed else states[..., 0, :]


def sample(measurements: Any, order: Any, shots: int, state: Any = None, rng: Rng = None) -> Array:
    """Outcome indices drawn from `distribution`, shape (shots, len(order)), in time linear in both.

    >>> from noe_ref.core.gates import X, Z
    >>> first, again, _ = sample([X, Z], (0, 0, 1), shots=100, rng=0).T
    >>> bool((first == again).all())
    True
    """
    start, steps = set_up(measurements, order, state)
    if any(step.batch_shape for step in steps):
        raise ValueError("sample takes one set of measurements, not a batch; loop over the batch")
    return sampling.draw(start, steps, sampling.as_shots(shots, len(steps)), rng)


def set_up(measurements: Any, order: Any, state: Any) -> tuple[Ensemble, list[Measurement]]:
    """The checked start, and the measurements in the order in which they are made."""
    listed = as_measurements(measurements)
    steps = [listed[k] for k in as_order(order, len(listed)).tolist()]
    return prepare(state, listed[0].dim), steps


def _check_size(start: Ensemble, steps: list[Measurement], limit: limits.Limit) -> None:
    copies, is_traced = 1, traced(start.kets)
    for step in steps:
        copies, is_traced = max(copies, math.prod(step.batch_shape)), is_traced or step.traced
    luders.check_size(start, steps, limits.TRACED if is_traced else limit, copies)


def _leaves_density_matrices(steps: list[Measurement], state: Any) -> bool:
    mixed = is_density_matrix(state)
    if not mixed and any(step.n_kraus > 1 for step in steps):
        raise ValueError(
            "an outcome with several Kraus operators leaves a mixed state, so state must be a "
            "density matrix; pass np.outer(ket, np.conj(ket))"
        )
    return mixed


def _states(ensemble: Ensemble, mixed: bool) -> Array:
    states = ensemble.density_matrices() if mixed else ensemble.kets[..., 0, :, :]
    # One branch may be the caller's own state, so it is copied. More are new, and may be large.
    return states if ensemble.kets.shape[-2] > 1 and states.dtype == complex else states + 0j
