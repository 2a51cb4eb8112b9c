"""Strategies for states, unitaries and measurements of a given dimension."""

import numpy as np
from hypothesis import strategies as st

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, dagger
from noe_ref.core.gates import X, Y, Z, pauli, rotation
from noe_ref.core.measurement import Measurement
from noe_ref.strategies.scalars import SEEDS, angles, length, scales


def _dimension(dim: int) -> int:
    limits.DIMENSION.check(checks.count(dim, "dim"), "dim", "use a smaller system")
    return dim


@st.composite
def unitaries(draw: st.DrawFn, dim: int = 2) -> Array:
    """A few rotations of two basis vectors each, or a Haar-random unitary. Shrinks to I."""
    u = np.eye(_dimension(dim), dtype=complex)
    if dim == 1 or draw(st.integers(0, 2)) == 2:
        gaussian = np.random.default_rng(draw(SEEDS)).normal(size=(dim, dim, 2)) @ [1, 1j]
        q, r = np.linalg.qr(gaussian)
        return q * np.sign(r.diagonal().real)
    planes = st.lists(st.integers(0, dim - 1), min_size=2, max_size=2, unique=True)
    turns = st.tuples(planes, st.sampled_from((Y, X, Z)), angles())
    for plane, axis, angle in draw(st.lists(turns, max_size=6)):
        u[plane] = rotation(axis, angle) @ u[plane]
    return u


@st.composite
def states(draw: st.DrawFn, dim: int = 2) -> Array:
    """Kets: a basis vector, equal amplitudes with phases ±1 and ±i, or a column of `unitaries`."""
    ket = np.zeros(_dimension(dim), complex)
    kind, index = draw(st.integers(0, 3)), st.integers(0, dim - 1)
    if kind >= 2:
        return draw(unitaries(dim))[:, draw(index)]
    phases = st.sampled_from((1, -1, 1j, -1j))
    amplitudes = draw(st.dictionaries(index, phases, min_size=1, max_size=dim if kind else 1))
    ket[list(amplitudes)] = list(amplitudes.values())
    return ket / np.linalg.norm(ket)


@st.composite
def density_matrices(draw: st.DrawFn, dim: int = 2) -> Array:
    """Mixtures of `states`, pure ones among them, or any spectrum in a basis of `unitaries`."""
    if draw(st.booleans()):
        kets = draw(unitaries(dim))
    else:
        kets = np.array(draw(st.lists(states(dim), min_size=1, max_size=3))).T
    others = st.sampled_from((0, 1, 2, 3, 1e-6))
    weights = np.array([1, *(draw(others) for _ in range(kets.shape[1] - 1))])
    return _hermitian(kets, weights / weights.sum())


@st.composite
def observables(draw: st.DrawFn, dim: int = 2, *, binary: bool = True) -> Array:
    """Observables with eigenvalues ±1: signed Pauli strings, and any ranks in any basis.

    With `binary=False` they may also have other eigenvalues, often repeated, at any of `scales`.
    """
    n_qubits = _dimension(dim).bit_length() - 1
    if dim == 2**n_qubits > 1 and not draw(st.booleans()):
        letters = "".join(draw(st.sampled_from("ZXYI")) for _ in range(n_qubits))
        q = pauli(draw(st.sampled_from("+-")) + letters) + 0.0
        return q if binary else q * draw(scales())
    return _hermitian(draw(unitaries(dim)), draw(_spectra(dim, binary)))


@st.composite
def commuting_families(
    draw: st.DrawFn, dim: int = 2, size: int = 2, *, binary: bool = True
) -> list[Array]:
    """`size` observables that are diagonal in one shared basis of `unitaries`, often degenerate."""
    entries = length(size, "size") * _dimension(dim) ** 2
    limits.AMPLITUDES.check(entries, "the family", "use a smaller system")
    basis = draw(unitaries(dim))
    spectra = [draw(_spectra(dim, binary)) for _ in range(size)]
    return [_hermitian(basis, spectrum) for spectrum in spectra]


@st.composite
def instruments(
    draw: st.DrawFn, dim: int = 2, *, max_outcomes: int = 3, max_kraus: int = 2
) -> Measurement:
    """Instruments whose Kraus operators are the blocks of an isometry. Some may be zero."""
    n_outcomes = draw(st.integers(2, checks.count(max_outcomes, "max_outcomes", least=2)))
    n_kraus = draw(st.integers(1, checks.count(max_kraus, "max_kraus")))
    isometry = draw(unitaries(n_outcomes * n_kraus * _dimension(dim)))[:, :dim]
    return Measurement.from_kraus(isometry.reshape(n_outcomes, n_kraus, dim, dim))


@st.composite
def _spectra(draw: st.DrawFn, dim: int, binary: bool) -> Array:
    # Offsets from an alternating pattern, so that the simplest spectrum is Z's and not I's.
    values = np.array([1, -1] if binary else [1, -1, 0, 2, 3])
    offsets = draw(st.lists(st.integers(0, len(values) - 1), min_size=dim, max_size=dim))
    spectrum = values[(np.arange(dim) % 2 + offsets) % len(values)]
    return spectrum if binary else spectrum * draw(scales())


def _hermitian(vectors: Array, weights: Array) -> Array:
    """Σ_j weight_j |v_j><v_j|, Hermitian to the last bit."""
    matrix = vectors * weights @ dagger(vectors)
    return (matrix + dagger(matrix)) / 2
