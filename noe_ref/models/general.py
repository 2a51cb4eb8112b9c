"""Quantum models with no circuit behind them: any half-rank projectors, and any instrument."""

from dataclasses import dataclass

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, anp, dagger, derivative_order, value
from noe_ref.models.base import Shape
from noe_ref.models.quantum import QuantumModel


@dataclass(frozen=True)
class ProjectiveModel(QuantumModel):
    """Any projectors: "no" projects onto the span of dim // 2 free complex vectors.

    Parameters have shape (N, 2 · dim · (dim // 2)): the real and imaginary part of each entry of
    the matrix whose columns are those vectors, row by row.

    >>> ProjectiveModel(1, dim=2).distribution([[3, 0, 0, 4]]).round(12).tolist()
    [0.36, 0.64]
    """

    n_questions: int
    dim: int

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1, dim=2)

    @property
    def shape(self) -> Shape:
        return self.n_questions, 2 * self.dim * (self.dim // 2)

    def _operators(self, params: Array) -> Array:
        w = isometry(params, self.dim)
        no = (w @ dagger(w)).reshape((*params.shape[:-1], 1, self.dim, self.dim))
        return anp.concatenate([no, np.eye(self.dim) - no], axis=-3)


@dataclass(frozen=True)
class InstrumentModel(QuantumModel):
    """Any two Kraus operators for each question. Unlike projectors, they may break the QQ equality.

    Parameters have shape (N, 4 · dim²): the real and imaginary part of each entry of a 2·dim × dim
    matrix, row by row. With its columns made orthonormal, it is K_no above K_yes.

    >>> InstrumentModel(1, dim=1).distribution([[3, 0, 0, 4]]).round(12).tolist()
    [0.36, 0.64]
    """

    n_questions: int
    dim: int

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1, dim=1)

    @property
    def shape(self) -> Shape:
        return self.n_questions, 4 * self.dim**2

    def _operators(self, params: Array) -> Array:
        return isometry(params, 2 * self.dim).reshape((*params.shape[:-1], 2, self.dim, self.dim))


def isometry(params: Array, rows: int) -> Array:
    """The Gram-Schmidt basis W of the complex matrix A that `params` spell out, so W†W = I.

    Autograd cannot differentiate QR. So R comes from the constant value of A, and Newton steps on
    W = A R⁻¹, each of which doubles the number of exact derivatives, supply its dependence on A.
    """
    a = params.reshape((*params.shape[:-1], rows, -1, 2)) @ np.array([1, 1j])
    r = np.asarray(np.linalg.qr(value(a), mode="r"))
    pivots = np.diagonal(r, axis1=-2, axis2=-1)
    if (abs(pivots) <= 1e-10 * abs(r).max(axis=-2)).any():
        raise ValueError(
            "params must spell out linearly independent columns for each question, which zeros or "
            "equal values do not; model.init(rng) makes a set"
        )
    w = a @ np.linalg.inv(r * np.sign(pivots.real)[..., None])
    identity = np.eye(r.shape[-1])
    upper = np.triu(np.ones_like(identity)) - identity / 2
    for _ in range(max(derivative_order(params).bit_length(), 1)):
        w = w - w @ (upper * (dagger(w) @ w - identity))
    return w
