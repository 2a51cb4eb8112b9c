"""Pauli matrices, rotations and Kronecker products. Qubit 0 is the leftmost factor."""

from functools import reduce
from typing import Any

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp


def _constant(rows: Any) -> Array:
    matrix = np.array(rows, complex)
    matrix.flags.writeable = False
    return matrix


I = _constant([[1, 0], [0, 1]])  # noqa: E741
X = _constant([[0, 1], [1, 0]])
Y = _constant([[0, -1j], [1j, 0]])
Z = _constant([[1, 0], [0, -1]])
PAULIS = {"I": I, "X": X, "Y": Y, "Z": Z}


def kron(*factors: Array) -> Array:
    """A ⊗ B ⊗ ..., over any leading batch axes.

    (A ⊗ B)[i k, j l] = A[i, j] B[k, l]. Autograd's own `kron` has a wrong gradient for batches.

    >>> kron(Z, I).diagonal().real.tolist()
    [1.0, 1.0, -1.0, -1.0]
    """

    def pair(a: Array, b: Array) -> Array:
        blocks = a[..., :, None, :, None] * b[..., None, :, None, :]
        return blocks.reshape((*blocks.shape[:-4], a.shape[-2] * b.shape[-2], -1))

    return reduce(pair, factors)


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

    >>> pauli("-ZZ").diagonal().real.tolist()
    [-1.0, 1.0, 1.0, -1.0]
    """
    sign, letters = parse_pauli(string)
    limits.DIMENSION.check(2 ** len(letters), f"a string of {len(letters)} Paulis", "use fewer")
    return kron(np.array([[sign]]), *(PAULIS[letter] for letter in letters))


def rotation(generator: Array, angle: Any) -> Array:
    """R_P(t) = cos(t/2) I - i sin(t/2) P, for P² = I. Angles of shape (...) give (..., d, d).

    >>> rotation(Y, np.pi).real.round().tolist()
    [[0.0, -1.0], [1.0, 0.0]]
    """
    half = anp.reshape(angle / 2, (*anp.shape(angle), 1, 1))
    return anp.cos(half) * np.eye(len(generator)) + anp.sin(half) * (-1j * generator)
