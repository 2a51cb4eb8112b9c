"""Pauli matrices, rotations and Kronecker products. Qubit 0 is the leftmost factor."""

import math
from functools import reduce
from typing import Any

import numpy as np

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Nested, anp, value


def _constant(rows: Any) -> Array:
    matrix = np.array(rows, complex)
    matrix.flags.writeable = False
    return matrix


I = _constant([[1, 0], [0, 1]])  # noqa: E741
X = _constant([[0, 1], [1, 0]])
Y = _constant([[0, -1j], [1j, 0]])
Z = _constant([[1, 0], [0, -1]])
PAULIS = {"I": I, "X": X, "Y": Y, "Z": Z}


def kron(*factors: Nested) -> Array:
    """A ⊗ B ⊗ ..., over any leading batch axes.

    (A ⊗ B)[i k, j l] = A[i, j] B[k, l]. Autograd's own `kron` has a wrong gradient for batches.

    Parameters
    ----------
    *factors
        Matrices, the first being the most significant.

    Returns
    -------
    ndarray
        Their product, after any batch axes.

    Examples
    --------
    >>> kron(Z, I).diagonal().real.tolist()
    [1.0, 1.0, -1.0, -1.0]
    """
    matrices, size = [checks.as_array(factor) for factor in factors], 1.0
    for matrix in matrices:
        if matrix.ndim < 2:
            raise ValueError(f"the factors of kron must be matrices, got shape {matrix.shape}")
        size *= matrix.shape[-2] * matrix.shape[-1]
    batch = checks.batch_shape(**{f"factor {k}": m.shape[:-2] for k, m in enumerate(matrices)})
    limits.AMPLITUDES.check(size * math.prod(batch), "this Kronecker product", "use fewer factors")
    return reduce(kron_pair, matrices)


def kron_pair(a: Array, b: Array) -> Array:
    """`kron` of two arrays, unchecked."""
    (*lead_a, i, j), (*lead_b, k, m) = a.shape, b.shape
    blocks = a.reshape((*lead_a, i, 1, j, 1)) * b.reshape((*lead_b, 1, k, 1, m))
    return blocks.reshape((*blocks.shape[:-4], i * k, j * m))


def parse_pauli(string: str) -> tuple[int, str]:
    """The sign and the upper-case letters of a Pauli string such as "-ZY"."""
    if not isinstance(string, str):
        raise TypeError(f"a Pauli string must be text such as '-ZY', got {type(string).__name__}")
    text = string.strip().replace("−", "-")
    letters = (text[1:] if text[:1] in "+-" else text).lstrip()
    if not letters or not set(letters) <= set("IXYZixyz"):
        raise ValueError(
            f"a Pauli string is an optional sign and then the letters I, X, Y, Z; got {string!r}"
        )
    return -1 if text[0] == "-" else 1, letters.upper()


def pauli(string: str) -> Array:
    """The matrix of a signed Pauli string, a letter a qubit.

    Parameters
    ----------
    string
        An optional sign and then I, X, Y or Z for each qubit, qubit 0 first.

    Returns
    -------
    ndarray
        Shape (2^n, 2^n) for n letters.

    Examples
    --------
    >>> pauli("-ZZ").diagonal().real.tolist()
    [-1.0, 1.0, 1.0, -1.0]
    """
    sign, letters = parse_pauli(string)
    limits.DIMENSION.check(2 ** len(letters), f"a string of {len(letters)} Paulis", "use fewer")
    return kron(np.array([[sign]]), *(PAULIS[letter] for letter in letters))


def rotation(generator: Nested, angle: float | Nested) -> Array:
    """R_P(t) = cos(t/2) I - i sin(t/2) P, for P² = I.

    Parameters
    ----------
    generator
        The matrix P.
    angle
        t in radians, or an array (...) of them.

    Returns
    -------
    ndarray
        Shape (..., d, d).

    Examples
    --------
    >>> rotation(Y, np.pi).real.round().tolist()
    [[0.0, -1.0], [1.0, 0.0]]
    """
    p, precision = checks.square(generator, "generator", ndim=None)
    identity, t = np.eye(p.shape[-1]), checks.reals(angle, "angle")
    if abs(value(p @ p) - identity).max() > precision.tolerance:
        raise ValueError("generator must square to the identity, as a Pauli string does")
    half = t.reshape((*t.shape, 1, 1)) / 2
    return anp.cos(half) * identity + anp.sin(half) * (-1j * p)
