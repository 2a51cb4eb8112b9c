"""Bases and spectra by number. The first give basis states and Pauli strings."""

import math

import numpy as np
from hypothesis import strategies as st

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array
from noe_ref.core.gates import X, Y, Z, kron, rotation
from noe_ref.strategies.drawing import below
from noe_ref.strategies.scalars import SPECIAL_ANGLES, TINY_ANGLES

_EIGENBASES = (
    np.array([[[2**0.5, 0], [0, 2**0.5]], [[1, 1], [1, -1]], [[1, 1], [1j, -1j]]]) / 2**0.5
)
_TURNS = (*SPECIAL_ANGLES[1:], *TINY_ANGLES)
_GENERIC = 2**11  # how many values of a random kind there are, at least


def dimension(dim: int, least: int = 1) -> int:
    """A checked dimension."""
    dim = checks.count(dim, "dim", least)
    limits.DIMENSION.check(dim, "dim", "use a smaller system")
    return dim


def bases(dim: int, near: Array | None = None) -> st.SearchStrategy[Array]:
    """Unitaries: Clifford ones, then Haar-random ones, then Clifford ones turned by odd angles.

    If `near` is given, every other one after the Cliffords is 1e-6 to 0.1 away from it.
    """
    n = dimension(dim).bit_length() - 1
    cliffords = 2 * 3**n if dim > 2 else 3**n
    turned = max(_GENERIC, 4 * cliffords)  # so that half of a later number is a Haar-random basis

    def basis(k: int) -> Array:
        if k < cliffords:
            return _clifford(dim, k)
        rng = np.random.default_rng(k)
        if near is not None and k % 2:
            distance = 10 ** (5 * rng.random() ** 2 - 6)  # mostly small, to pass under any cut-off
            return _orthonormal(near + distance * (rng.normal(size=(dim, dim, 2)) @ [1, 1j]))
        if k < turned or dim == 1:
            return _orthonormal(rng.normal(size=(dim, dim, 2)) @ [1, 1j])
        u = _clifford(dim, int(rng.integers(cliffords) * rng.integers(2)))
        for _ in range(rng.integers(1, 4)):
            plane = rng.choice(dim, 2, replace=False)
            u[plane] = rotation((X, Y, Z)[rng.integers(3)], rng.choice(_TURNS)) @ u[plane]
        return u

    return below(cliffords, 2 * turned, 2 * turned + 1).map(basis)


def _orthonormal(columns: Array) -> Array:
    q, r = np.linalg.qr(columns)
    return q * np.sign(r.diagonal().real)


def _clifford(dim: int, k: int) -> Array:
    """The eigenbasis of Z, X or Y on each qubit that fits in `dim`, and then the same entangled."""
    n, u = dim.bit_length() - 1, np.eye(dim, dtype=complex)
    u[: 2**n, : 2**n] = kron(np.eye(1), *(_EIGENBASES[k // 3**q % 3] for q in range(n)))
    if k < 3**n:
        return u
    rows = np.arange(dim)
    return u[rows ^ rows >> 1] if dim == 2**n else np.roll(u, 1, axis=0)  # a ladder of CXs


def spectra(dim: int, binary: bool) -> st.SearchStrategy[Array]:
    """Eigenvalues: those of signed strings of Z and I, then any that repeat often."""
    masks = max(2 ** math.ceil(math.log2(dim)) - 1, 1)

    def spectrum(k: int) -> Array:
        if k < 2 * masks:
            negative, mask = divmod(k, masks)
            return (-1.0) ** (np.bitwise_count(np.arange(dim) & masks - mask) + negative)
        return np.random.default_rng(k).choice([1.0, -1] if binary else [1.0, -1, 0, 2, 3], dim)

    return below(2 * masks, 2 * masks + _GENERIC).map(spectrum)
