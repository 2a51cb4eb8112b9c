"""Strategies for states, unitaries and measurements."""

import numpy as np
from hypothesis import strategies as st

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, dagger
from noe_ref.core.measurement import Measurement
from noe_ref.strategies.catalogues import bases, dimension, spectra
from noe_ref.strategies.drawing import length, noted
from noe_ref.strategies.scalars import orders, scales


@st.composite
def unitaries(draw: st.DrawFn, dim: int = 2) -> Array:
    """Matrices with U†U = I: Clifford, Haar-random, or turned by special and tiny angles.

    Parameters
    ----------
    dim
        The dimension: 2^n for n qubits.

    Returns
    -------
    SearchStrategy
        Of arrays (dim, dim), which shrink to I.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(unitaries(2), lambda _: True).real.tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    return noted("unitary", draw(bases(dim)))


@st.composite
def states(draw: st.DrawFn, dim: int = 2) -> Array:
    """Kets with <ψ|ψ> = 1: the columns of `unitaries`.

    Parameters
    ----------
    dim
        The dimension: 2^n for n qubits.

    Returns
    -------
    SearchStrategy
        Of arrays (dim,), which shrink to eigenstates of Pauli strings, and then to basis states.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(states(2), lambda ket: abs(ket[1]) > 0.9).real.tolist()
    [0.0, 1.0]
    """
    return noted("state", _ket(draw, draw(bases(dim))))


@st.composite
def density_matrices(draw: st.DrawFn, dim: int = 2) -> Array:
    """States ρ = Σ w_j |ψ_j><ψ_j|, often pure, or with equal or tiny weights.

    Parameters
    ----------
    dim
        The dimension: 2^n for n qubits.

    Returns
    -------
    SearchStrategy
        Of arrays (dim, dim), which shrink to pure states.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(density_matrices(2), lambda _: True).real.tolist()
    [[1.0, 0.0], [0.0, 0.0]]
    """
    return noted("rho", _mixture(draw, draw(bases(dim))))


@st.composite
def observables(draw: st.DrawFn, dim: int = 2, *, binary: bool = True) -> Array:
    """Hermitian matrices with Q² = I: signed Pauli strings, and any ranks in any basis.

    Parameters
    ----------
    dim
        The dimension: 2^n for n qubits.
    binary
        If false, eigenvalues may be other than ±1, are often repeated, and have any of `scales`.

    Returns
    -------
    SearchStrategy
        Of arrays (dim, dim), which shrink to Pauli strings.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(observables(2), lambda _: True).real.tolist()
    [[1.0, 0.0], [0.0, -1.0]]
    """
    return noted("observable", _observable(draw, draw(bases(dim)), binary))


@st.composite
def commuting_families(
    draw: st.DrawFn, dim: int = 2, size: int = 2, *, binary: bool = True
) -> list[Array]:
    """Lists of `observables` with AB = BA, being diagonal in one shared basis.

    Parameters
    ----------
    dim
        The dimension: 2^n for n qubits.
    size
        How many are in a list.
    binary
        If false, eigenvalues may be other than ±1, are often repeated, and have any of `scales`.

    Returns
    -------
    SearchStrategy
        Of lists of arrays (dim, dim).

    Examples
    --------
    >>> from hypothesis import find
    >>> find(commuting_families(4, size=3), lambda _: True)[2].shape
    (4, 4)
    """
    _check_entries(length(size, "size"), dim)
    basis = draw(bases(dim))
    return noted("family", [_observable(draw, basis, binary) for _ in range(size)])


@st.composite
def noncommuting_pairs(
    draw: st.DrawFn, dim: int = 2, *, binary: bool = True
) -> tuple[Array, Array]:
    """Pairs of `observables` with |AB - BA| > 0.05 |A| |B|, in the operator norm.

    Parameters
    ----------
    dim
        The dimension, at least 2.
    binary
        If false, eigenvalues may be other than ±1, are often repeated, and have any of `scales`.

    Returns
    -------
    SearchStrategy
        Of pairs of arrays (dim, dim), which shrink to Pauli strings.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(noncommuting_pairs(2), lambda _: True)[1].real.tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """
    return noted("a, b", draw(_pairs(dimension(dim, least=2), binary).filter(_far_from_commuting)))


@st.composite
def instruments(
    draw: st.DrawFn, dim: int = 2, *, max_outcomes: int = 3, max_kraus: int = 2
) -> Measurement:
    """Measurements whose Kraus operators, with Σ K†K = I, are blocks of `unitaries`.

    Parameters
    ----------
    dim
        The dimension: 2^n for n qubits.
    max_outcomes, max_kraus
        The most outcomes, and the most operators for each. Some may be zero.

    Returns
    -------
    SearchStrategy
        Of Measurements.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(instruments(2), lambda _: True).n_outcomes
    2
    """
    n_outcomes = draw(st.integers(2, checks.count(max_outcomes, "max_outcomes", least=2)))
    n_kraus = draw(st.integers(1, checks.count(max_kraus, "max_kraus")))
    isometry = draw(bases(n_outcomes * n_kraus * dimension(dim)))[:, :dim]
    kraus = isometry.reshape(n_outcomes, n_kraus, dim, dim)
    return noted("instrument", Measurement.from_kraus(kraus))


@st.composite
def sequences(
    draw: st.DrawFn,
    *,
    max_qubits: int = 2,
    min_length: int = 1,
    max_length: int = 4,
    binary: bool = True,
    mixed: bool = False,
) -> tuple[list[Array], tuple[int, ...], Array]:
    """Whole cases (observables, order, state), the arguments of `noe.distribution` and most laws.

    Some observables nearly commute with the state, which gives probabilities down to 1e-12.

    Parameters
    ----------
    max_qubits
        The most qubits.
    min_length, max_length
        The fewest and the most measurements in the order.
    binary
        If false, eigenvalues may be other than ±1, are often repeated, and have any of `scales`.
    mixed
        Whether the state is a density matrix.

    Returns
    -------
    SearchStrategy
        Of triples, which shrink to the fewest qubits and measurements.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(sequences(min_length=2), lambda _: True)[1]
    (0, 0)
    """
    limits.DIMENSION.check(2 ** length(max_qubits, "max_qubits"), "max_qubits", "use fewer")
    _check_entries(length(max_length, "max_length"), 2**max_qubits)
    dim = 2 ** draw(st.integers(1, max_qubits))
    basis = draw(bases(dim))
    state = _mixture(draw, basis) if mixed else _ket(draw, basis)
    listed = draw(st.lists(_any_observable(dim, binary, basis), min_size=1, max_size=max_length))
    order = draw(orders(len(listed), min_length=min_length, max_length=max_length))
    asked = sorted(set(order))
    case = [listed[k] for k in asked], tuple(map(asked.index, order)), state
    return noted("observables, order, state", case)


def _check_entries(n_matrices: int, dim: int) -> None:
    limits.AMPLITUDES.check(n_matrices * dimension(dim) ** 2, "the list", "use a smaller system")


def _ket(draw: st.DrawFn, basis: Array) -> Array:
    return basis[:, draw(st.integers(0, len(basis) - 1))].copy()


def _mixture(draw: st.DrawFn, basis: Array) -> Array:
    """A few kets that need not be orthogonal, or any spectrum in one basis."""
    shares, dim = st.sampled_from((0, 1, 2, 3, 1e-6)), len(basis)
    kets = basis[:, np.roll(np.arange(dim), draw(st.integers(0, dim - 1)))]
    weights = [1.0] + [draw(shares) for _ in range(dim - 1)] * draw(st.booleans())
    kets = kets[:, : len(weights)]
    for other, weight in draw(st.lists(st.tuples(bases(dim), shares), max_size=1)):
        kets, weights = np.hstack([kets, other[:, :1]]), [*weights, weight]
    return _hermitian(kets, np.array(weights) / sum(weights))


def _observable(draw: st.DrawFn, basis: Array, binary: bool) -> Array:
    q = _hermitian(basis, draw(spectra(len(basis), binary)))
    return q if binary else q * draw(scales())


@st.composite
def _any_observable(draw: st.DrawFn, dim: int, binary: bool, near: Array | None = None) -> Array:
    return _observable(draw, draw(bases(dim, near)), binary)


def _pairs(dim: int, binary: bool) -> st.SearchStrategy[tuple[Array, Array]]:
    return st.tuples(_any_observable(dim, binary), _any_observable(dim, binary))


def _far_from_commuting(pair: tuple[Array, Array]) -> bool:
    a, b = pair
    commutator, *sizes = (np.linalg.norm(x, 2) for x in (a @ b - b @ a, a, b))
    return bool(commutator > 0.05 * sizes[0] * sizes[1])


def _hermitian(vectors: Array, weights: Array) -> Array:
    """Σ_j weight_j |v_j><v_j|, Hermitian to the last bit, and exact if it is a Pauli string."""
    matrix = vectors * weights @ dagger(vectors)
    exact = np.round(matrix * 2**12) / 2**12 + 0.0
    return exact if abs(matrix - exact).max() < 2e-15 else (matrix + dagger(matrix)) / 2
