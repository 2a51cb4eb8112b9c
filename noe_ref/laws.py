"""Laws of sequential measurement, to assert of any implementation.

A law takes `backend(measurements, order, state)`, a function like `noe.distribution`, and the case
on which to try it. It raises AssertionError if the backend breaks the law by more than `atol`, and
ValueError if the law does not apply to the case. The backend gets copies, so it may work in place.
`noe_ref.strategies` supplies cases.

>>> import noe_ref as noe
>>> qq_equality(noe.distribution, [noe.pauli("Z"), noe.pauli("X")], (0, 1), [0.6, 0.8])
>>> normalisation(lambda *_: [0.5, 0.4], [noe.pauli("Z")], (0,), [1, 0])
Traceback (most recent call last):
AssertionError: probabilities must sum to 1: off by 0.1...
"""

import copy
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, dagger
from noe_ref.core.measurement import as_measurements
from noe_ref.core.orders import as_order
from noe_ref.core.outcomes import by_question, marginal
from noe_ref.core.sequences import distribution
from noe_ref.core.states import prepare
from noe_ref.models.quantum import QuantumModel

Backend: TypeAlias = Callable[[Any, tuple[int, ...], Any], Any]
Order: TypeAlias = Sequence[int]

ATOL = 1e-12


def normalisation(
    backend: Backend, measurements: Any, order: Order, state: Any, atol: float = ATOL
) -> None:
    """Probabilities are not negative, and sum to 1."""
    p, _ = _run(backend, measurements, order, state)
    _require("probabilities must not be negative", np.minimum(p, 0), np.zeros_like(p), atol)
    _require("probabilities must sum to 1", p.sum(), 1.0, atol)


def order_invariance(
    backend: Backend, observables: Any, order: Order, state: Any, atol: float = ATOL
) -> None:
    """Commuting observables give one distribution by question, in `order` or in sorted order."""
    for first, second in itertools.combinations(_projectors(observables), 2):
        if any(abs(p @ second - second @ p).max() > max(atol, ATOL) for p in first):
            raise ValueError("order_invariance holds of commuting observables, and these are not")
    p, sizes = _run(backend, observables, order, state)
    in_turn, _ = _run(backend, observables, sorted(order), state)
    law = "commuting observables must show no order effect"
    _require(law, by_question(p, order, sizes), in_turn, atol)


def order_effect_witness(a: Any, b: Any) -> tuple[Array, float]:
    """The ket on which a pair of answers depends most on the order, and the size of that change.

    With projectors P of A and R of B, the change is <ψ|PRP - RPR|ψ>, so the ket is an eigenvector
    of that operator. Every such operator is zero only if A and B commute.

    >>> from noe_ref import pauli
    >>> round(order_effect_witness(pauli("Z"), pauli("X"))[1] ** 2, 12)
    0.125
    """
    first, second = _projectors([a, b])
    spectra = (np.linalg.eigh(p @ r @ p - r @ p @ r) for p in first for r in second)
    changes, kets = max(spectra, key=lambda spectrum: abs(spectrum[0]).max())
    return kets[:, abs(changes).argmax()], float(abs(changes).max())


def order_dependence(backend: Backend, a: Any, b: Any, atol: float = ATOL) -> None:
    """A pair that does not commute shows an order effect, on the ket of `order_effect_witness`."""
    ket, change = order_effect_witness(a, b)
    if change <= atol:
        raise ValueError("order_dependence holds of a pair that does not commute, and this does")
    forward, _ = _run(backend, [a, b], (0, 1), ket)
    backward, sizes = _run(backend, [a, b], (1, 0), ket)
    shown = abs(forward - by_question(backward, (1, 0), sizes)).max()
    _require("a pair that does not commute must show its order effect", shown, change, atol)


def repeatability(
    backend: Backend, observables: Any, order: Order, state: Any, atol: float = ATOL
) -> None:
    """Making the last measurement of `order` again at once repeats its answer."""
    _projectors(observables)
    once, sizes = _run(backend, observables, order, state)
    twice, _ = _run(backend, observables, (*order, order[-1]), state)
    expected = once.reshape(-1, sizes[-1], 1) * np.eye(sizes[-1])
    _require("a repeated measurement must repeat its answer", twice, expected.ravel(), atol)


def causality(
    backend: Backend, measurements: Any, order: Order, state: Any, atol: float = ATOL
) -> None:
    """Later questions leave earlier answers alone: summing them out gives the shorter order's."""
    if len(order) < 2:
        raise ValueError(f"causality needs an order of two or more questions, got {order}")
    p, sizes = _run(backend, measurements, order, state)
    for k in range(1, len(order)):
        alone, _ = _run(backend, measurements, order[:k], state)
        law = f"later questions must leave the first {k} answer(s) alone"
        _require(law, marginal(p, range(k), sizes), alone, atol)


def qq_equality(
    backend: Backend, observables: Any, order: Order, state: Any, atol: float = ATOL
) -> None:
    """After any earlier answers, the last two yes/no answers differ as often when swapped."""
    if len(order) < 2:
        raise ValueError(f"qq_equality needs an order of two or more questions, got {order}")
    _projectors(observables)
    differ = []
    for asked in (order, (*order[:-2], order[-1], order[-2])):
        p, sizes = _run(backend, observables, asked, state)
        if sizes[-2:] != [2, 2]:
            raise ValueError(f"qq_equality needs two outcomes for the last two, got {sizes[-2:]}")
        differ.append(p.reshape(-1, 4) @ [0, 1, 1, 0])
    _require("the QQ equality must hold", differ[1], differ[0], atol)


def unitary_covariance(
    backend: Backend, observables: Any, order: Order, state: Any, unitary: Any, atol: float = ATOL
) -> None:
    """Changing the basis of the state and of every observable changes no probability."""
    u = checks.square(unitary, "unitary")[0]
    start = np.eye(len(u))[0] if state is None else np.asarray(state)
    matrices = checks.square(observables, "observables", ndim=3)[0]
    if u.shape != matrices.shape[1:]:
        raise ValueError(f"unitary must have shape {matrices.shape[1:]}, got {u.shape}")
    if abs(dagger(u) @ u - np.eye(len(u))).max() > max(atol, ATOL):
        raise ValueError("unitary must satisfy U†U = I")
    p, _ = _run(backend, observables, order, state)
    turned = u @ start @ dagger(u) if start.shape == u.shape else u @ start
    q, _ = _run(backend, list(u @ matrices @ dagger(u)), order, turned)
    _require("a change of basis must change no probability", q, p, atol)


def linearity(
    backend: Backend,
    measurements: Any,
    order: Order,
    rho: Any,
    sigma: Any,
    weight: float = 0.25,
    atol: float = ATOL,
) -> None:
    """The mixture w ρ + (1 - w) σ of density matrices gives that mixture of their distributions."""
    w = checks.probabilities(weight, "weight")
    ends = [checks.hermitian(rho, "rho")[0], checks.hermitian(sigma, "sigma")[0]]
    p, q, mixed = (
        _run(backend, measurements, order, state)[0]
        for state in (*ends, w * ends[0] + (1 - w) * ends[1])
    )
    _require("probabilities must be linear in the state", mixed, w * p + (1 - w) * q, atol)


def model_definition(
    backend: Callable[[Any, tuple[int, ...]], Any],
    model: QuantumModel,
    params: Any,
    order: Order,
    atol: float = ATOL,
) -> None:
    """`backend(params, order)` equals the Lüders rule on the model's explicit matrices."""
    expected = distribution(model.measurements(params), order)
    got = backend(copy.deepcopy(params), tuple(order))
    _require(f"{model} must equal its definition", got, expected, atol)


def finite_differences(function: Callable[[Array], Any], x: Any, step: float = 1e-3) -> Array:
    """The Jacobian by a five-point stencil, shape f(x).shape + x.shape. Its error is near 1e-11.

    >>> finite_differences(np.sin, 0.0).round(9).tolist()
    1.0
    """
    x = checks.reals(x, "x")
    columns = []
    for index in np.ndindex(x.shape):
        h = np.zeros(x.shape)
        h[index] = step
        f = [np.array(function(x + k * h)) for k in (-2, -1, 1, 2)]
        columns.append((8 * (f[2] - f[1]) - (f[3] - f[0])) / (12 * step))
    return np.stack(columns, axis=-1).reshape(columns[0].shape + x.shape)


def gradient_consistency(
    function: Callable[[Array], Any], jacobian: Callable[[Array], Any], x: Any, atol: float = 1e-8
) -> None:
    """`jacobian(x)` equals the `finite_differences` of a smooth `function`."""
    x = checks.reals(x, "x")
    law = "derivatives must equal finite differences"
    _require(law, jacobian(x.copy()), finite_differences(function, x), atol)


def _run(backend: Backend, measurements: Any, order: Order, state: Any) -> tuple[Array, list[int]]:
    """The backend's distribution, and how many outcomes each measurement made has."""
    listed = as_measurements(measurements)
    asked = tuple(as_order(order, len(listed)).tolist())
    sizes = [listed[k].n_outcomes for k in asked]
    prepare(state, listed[0].dim)  # a bad state is not the backend's fault
    p = np.array(backend(*copy.deepcopy((measurements, asked, state))))
    if p.shape != (math.prod(sizes),) or p.dtype.kind not in "iuf" or not np.isfinite(p).all():
        raise AssertionError(f"the result must be {math.prod(sizes)} finite real numbers, got {p}")
    return p, sizes


def _projectors(measurements: Any) -> list[Array]:
    """Each measurement's projectors. A law that needs them does not apply to other instruments."""
    stacks = [measurement.operators for measurement in as_measurements(measurements)]
    for k, ops in enumerate(stacks):
        if ops.shape[1] > 1 or abs(dagger(ops) @ ops - ops).max() > 1e-5:
            raise ValueError(
                f"this law holds of projectors, and measurement {k} is not made of them"
            )
    return [ops[:, 0] for ops in stacks]


def _require(law: str, got: Any, expected: Any, atol: float) -> None:
    got, expected = np.asarray(got), np.asarray(expected)
    if got.shape != expected.shape:
        raise AssertionError(f"{law}: expected shape {expected.shape}, got {got.shape}")
    error = abs(got - expected).max()
    if not error <= atol:
        raise AssertionError(f"{law}: off by {error:.3g}\nexpected {expected}\ngot      {got}")
