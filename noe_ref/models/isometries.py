"""Orthonormal columns from free parameters, and projectors from those."""

import math
from functools import lru_cache

import numpy as np

from noe_ref.core.autodiff import Array, dagger, derivative_order, value
from noe_ref.models.adjoints import WithPullBack, by_hand, complex_numbers, real_pairs


@by_hand
def isometry(params: Array, *rows: int) -> WithPullBack:
    """The Gram-Schmidt basis W of the complex matrix A that `params` spell out, so W†W = I.

    A has `rows` rows. With several numbers it has their product, and W has an axis for each.

    A = W R for a triangular R. Autograd cannot trace that, so R comes from the constant value of A.
    Newton steps on W = A R⁻¹, each of which doubles the number of exact derivatives, supply the
    rest of its dependence on A. They also remove the rounding error of R and of the product.

    >>> isometry(np.array([3.0, 0, 0, 4]), 2).round(12).tolist()
    [[(0.6+0j)], [0.8j]]
    """
    a = complex_numbers(params).reshape((*params.shape[:-1], math.prod(rows), -1))
    identity, upper = _identity_and_upper(a.shape[-1])
    with np.errstate(all="ignore"):
        for triangle in (_r_by_cholesky, _r_by_reflections):
            inverse = np.linalg.inv(triangle(value(a)))
            w = a @ inverse
            excess = dagger(w) @ w - identity
            if is_close := np.vdot(value(excess), value(excess)).real < 1e-20:
                break
    w = w - w @ (upper * excess)
    for _ in range(max(derivative_order(params).bit_length() - 1, 0) + (not is_close)):
        w = w - w @ (upper * (dagger(w) @ w - identity))

    def pull_back(g: Array) -> Array:
        g = g.reshape(w.shape)
        overlaps = upper * (w.mT @ g)
        by_a = (g.conj() - w @ (overlaps.conj() + overlaps.mT)) @ inverse.conj().mT
        return real_pairs(by_a).reshape(params.shape)

    return w.reshape((*params.shape[:-1], *rows, -1)), pull_back


@by_hand
def spans(w: Array, members: Array) -> WithPullBack:
    """Σ_j members[..., x, j] |w_j><w_j| for each x, where w_j are the columns of (..., dim, n).

    The result has shape (..., number of x, dim, dim).
    """
    *batch, dim, n = w.shape
    chosen = (w[..., None, :, :] * members[..., None, :]).reshape((*batch, -1, n))

    def pull_back(g: Array) -> Array:
        both = g.conj()
        both += g.mT
        return both.reshape(*batch, -1, dim).mT @ chosen.conj()

    return (chosen @ dagger(w)).reshape((*batch, -1, dim, dim)), pull_back


@lru_cache(maxsize=8)
def _identity_and_upper(n: int) -> tuple[Array, Array]:
    """I, and the mask that keeps what is above the diagonal and half of what is on it."""
    identity = np.eye(n, dtype=complex)
    return identity, identity.cumsum(axis=1) - identity / 2


def _r_by_cholesky(a: Array) -> Array:
    """Quick, but where columns are nearly dependent it loses twice the digits of reflections."""
    try:
        return np.linalg.cholesky(a.conj().mT @ a, upper=True)
    except np.linalg.LinAlgError:
        return _r_by_reflections(a)


def _r_by_reflections(a: Array) -> Array:
    r = np.asarray(np.linalg.qr(a, mode="r"))
    pivots = np.diagonal(r, axis1=-2, axis2=-1).real
    if (1e10 * abs(pivots[..., None, :]) <= abs(r)).any():
        raise ValueError(
            "params must spell out linearly independent columns for each question, which zeros or "
            "equal values do not; model.init(rng) makes a set"
        )
    return r * np.sign(pivots)[..., None]
