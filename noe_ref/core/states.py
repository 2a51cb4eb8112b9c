"""Pure and mixed states in one form: a stack of kets, ρ = Σ_j sign_j |k_j><k_j|.

Carrying kets and not ρ itself makes each probability a sum of squares, so small ones keep their
digits, and a pure state costs no more than a vector.
"""

from typing import Any, NamedTuple

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, anp, dagger, squared_norm, traced, value


class Ensemble(NamedTuple):
    """The unnormalised state of every branch so far."""

    kets: Array  # (..., rank, n_branches, dim)
    signs: Array | None = None  # (rank,); None when all are +1, as they are unless ρ is traced
    first: int = 0  # the flat outcome index of the first branch held here

    def probabilities(self) -> Array:
        """Tr ρ of each branch: shape (..., n_branches)."""
        squares = squared_norm(self.kets)
        if self.signs is not None:
            return self.signs @ squares
        *batch, rank, n_branches = squares.shape
        return squares.reshape((*batch, n_branches)) if rank == 1 else squares.sum(axis=-2)

    def density_matrices(self) -> Array:
        """ρ of each branch: shape (..., n_branches, dim, dim)."""
        rows = self.kets.swapaxes(-3, -2)
        columns = rows.swapaxes(-1, -2)
        return (columns if self.signs is None else columns * self.signs) @ anp.conj(rows)

    def halves(self) -> "tuple[Ensemble, Ensemble]":
        """The first half of the branches, and the second."""
        middle = self.kets.shape[-2] // 2
        return (
            Ensemble(self.kets[..., :middle, :], self.signs, self.first),
            Ensemble(self.kets[..., middle:, :], self.signs, self.first + middle),
        )

    def compressed(self) -> "Ensemble":
        """The same states from at most 2·dim kets, however many Kraus operators have acted."""
        if self.kets.shape[-3] <= 2 * self.kets.shape[-1]:
            return self
        if traced(self.kets):
            return _polarised(self.density_matrices())._replace(first=self.first)
        triangle = np.linalg.qr(self.kets.swapaxes(-3, -2), mode="r")
        return Ensemble(np.asarray(triangle).swapaxes(-3, -2), None, self.first)


def _polarised(rho: Array) -> Ensemble:
    """Kets for matrices (..., n_branches, d, d), by 4cρ = (cI + ρ)² - (cI - ρ)² with c = Tr ρ.

    The identity is a polynomial in ρ, so it has the derivatives that an eigenbasis lacks.
    """
    dim = rho.shape[-1]
    trace = np.trace(value(rho), axis1=-2, axis2=-1).real[..., None, None]
    c = np.where(trace > 0, trace, 1.0)
    columns = anp.concatenate([c * np.eye(dim) + rho, c * np.eye(dim) - rho], axis=-1)
    kets = (columns / np.sqrt(4 * c)).swapaxes(-1, -2).swapaxes(-3, -2)
    return Ensemble(kets, np.repeat([1.0, -1.0], dim))


def is_density_matrix(state: Any) -> bool:
    """Whether a valid `state` is a density matrix, and not a ket or the default."""
    shape = () if state is None else checks.numbers(state, "state")[0].shape
    return len(shape) == 2 and shape[1] > 1


def prepare(state: Any, dim: int) -> Ensemble:
    """A ket, a column ket or a density matrix as one branch. None is the first basis vector."""
    if state is None:
        ket = np.zeros((1, 1, dim))
        ket[..., 0] = 1
        return Ensemble(ket)
    array, precision = checks.numbers(state, "state")
    shape = array.shape
    if shape in ((dim,), (dim, 1)):
        plain = value(array)
        norm = float(np.vdot(plain, plain).real)
        if abs(norm - 1) > precision.tolerance:
            raise ValueError(
                f"state must be normalised, but its squared norm is {norm:.12g}; "
                "divide it by np.linalg.norm(state)"
            )
        ket = array / np.sqrt(norm) if precision is checks.SINGLE else array
        return Ensemble(ket.reshape(1, 1, dim))
    if shape == (dim, dim):
        return _mixed(*checks.hermitian(state, "state"))
    raise ValueError(
        f"state must have the measurements' dimension {dim}: a ket of shape ({dim},) or a "
        f"density matrix of shape ({dim}, {dim}); got shape {shape}"
    )


def _mixed(rho: Array, precision: checks.Precision) -> Ensemble:
    plain = value(rho)
    weights, vectors = np.linalg.eigh(plain)
    trace = plain.trace().real
    if abs(trace - 1) > precision.tolerance:
        raise ValueError(
            f"state must be normalised, but its trace is {trace:.12g}; divide it by its trace"
        )
    if weights[0] < -precision.tolerance:
        raise ValueError(
            f"state must be positive semidefinite, but has the eigenvalue {weights[0]:.3g}"
        )
    if traced(rho):
        return _polarised(rho[None])
    # An eigenvalue that one rounding of each entry of ρ could produce is zero. The bound is taken
    # for each eigenvector, so a weight of 1e-20 on the diagonal is kept.
    sensitivity = (abs(dagger(vectors)) @ abs(plain) * abs(vectors.T)).sum(axis=1)
    kept = weights > np.finfo(float).eps * sensitivity
    weights = weights[kept] / (weights[kept].sum() if precision is checks.SINGLE else 1)
    return Ensemble((vectors[:, kept] * np.sqrt(weights)).T[:, None, :])
