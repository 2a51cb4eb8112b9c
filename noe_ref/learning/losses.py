"""Losses between distributions. Each takes two arrays (..., n_outcomes) and gives shape (...)."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, anp, value
from noe_ref.core.gates import kron
from noe_ref.data.padding import alike
from noe_ref.data.tasks import Tasks

Loss: TypeAlias = Callable[[Array, Array], Array]


def lms(p: ArrayLike, target: ArrayLike) -> Array:
    """Least mean squares (Eq. 8): Σ_x (p(x) - target(x))².

    Parameters
    ----------
    p, target
        Distributions, with shape (..., n_outcomes).

    Returns
    -------
    ndarray
        Shape (...).

    >>> float(lms([1, 0], [0.5, 0.5]))
    0.5
    """
    p, target = _pair(p, target)
    difference = p - target
    return (difference * difference) @ np.ones(p.shape[-1])


def nll(p: ArrayLike, target: ArrayLike) -> Array:
    """Negative log-likelihood: -Σ_x target(x) log p(x), where 0 log 0 is 0.

    Parameters
    ----------
    p, target
        Distributions, with shape (..., n_outcomes).

    Returns
    -------
    ndarray
        Shape (...).

    >>> float(nll([0.5, 0.5, 0], [1, 0, 0]) / np.log(2))
    1.0
    """
    p, target = _pair(p, target)
    if value(p).min() < 0:
        raise ValueError(f"p must not be negative, got {value(p).min():g}")
    with np.errstate(divide="ignore"):
        return -(target * anp.log(p + ((value(target) == 0) & (value(p) == 0)))).sum(axis=-1)


def mmd(p: ArrayLike, target: ArrayLike, bandwidths: Sequence[float] = (0.5, 1.0, 2.0)) -> Array:
    """Squared maximum mean discrepancy: Σ_xy d(x) K(x, y) d(y), where d = p - target.

    K is exp(-h / 2σ²), averaged over the bandwidths σ, and h counts the yes/no answers in which x
    and y differ. That is a Kronecker product over the answers, so no 2^N × 2^N matrix is built.

    Parameters
    ----------
    p, target
        Distributions, with shape (..., n_outcomes).
    bandwidths
        The values of σ.

    Returns
    -------
    ndarray
        Shape (...).

    >>> float(mmd([1, 0], [0, 1], bandwidths=[1]) / (1 - np.exp(-0.5)))
    2.0
    """
    p, target = _pair(p, target)
    length, sigmas = p.shape[-1].bit_length() - 1, checks.reals(bandwidths, "bandwidths").ravel()
    if p.shape[-1] != 2**length:
        raise ValueError(f"mmd needs yes/no answers, so 2^N outcomes; got {p.shape[-1]}")
    if not sigmas.size or sigmas.min() <= 0:
        raise ValueError(f"bandwidths must be one or more positive numbers, got {bandwidths}")
    difference, total = p - target, np.zeros(())
    for sigma in sigmas:
        one = np.exp((np.eye(2) - 1) / (2 * sigma**2))
        smoothed = difference
        for done in range(0, length, 5):  # five answers at a time, moving them to the far end
            kernel = kron(*[one] * min(5, length - done))
            blocks = smoothed.reshape((*difference.shape[:-1], len(kernel), -1))
            smoothed = (blocks.swapaxes(-1, -2) @ kernel).reshape(difference.shape)
        total = total + (difference * smoothed).sum(axis=-1)
    return total / len(sigmas)


LOSSES: dict[str, Loss] = {"lms": lms, "nll": nll, "mmd": mmd}


def as_loss(loss: str | Loss, tasks: Tasks | None = None) -> Loss:
    """A loss by name, or a function of one distribution and its target, made to take batches.

    Such a function does not see the zeros that end the rows of the shorter orders of `tasks`.
    """
    if callable(loss):
        return loss if loss in LOSSES.values() else _unpadded(loss, tasks)
    if not isinstance(loss, str) or loss not in LOSSES:
        raise ValueError(f"loss must be a function or one of {', '.join(LOSSES)}; got {loss!r}")
    return LOSSES[loss]


def penalties(penalty: Callable[[Array], Array], params: Array, batch: tuple[int, ...]) -> Array:
    """A user's penalty for each set of a batch. If it adds up the whole batch, each set goes alone.

    >>> penalties(lambda p: (p * p).sum(), np.array([[1, 2], [0, 3]]), (2,)).tolist()
    [5, 9]
    """
    result = penalty(params)
    if (shape := np.shape(value(result))) == batch:
        return result
    if shape:
        raise ValueError(
            f"penalty must give one number for each set of parameters, so shape {batch} for "
            f"parameters {params.shape}; got shape {shape}. Sum over the parameters' own axes"
        )
    sets = params.reshape((-1, *[1] * len(batch), *params.shape[len(batch) :]))
    return anp.array([penalty(one) for one in sets]).reshape(batch)


def _unpadded(loss: Loss, tasks: Tasks | None) -> Loss:
    if tasks is None or len(groups := alike(tasks.orders, tasks.levels)) == 1:
        return _Batched(loss)
    parts = [(_Batched(loss), np.s_[..., rows, : math.prod(sizes)]) for rows, sizes in groups]
    back = np.argsort(np.concatenate([rows for rows, _ in groups]))
    return lambda p, target: anp.concatenate([f(p[k], target[k]) for f, k in parts], -1)[..., back]


class _Batched:
    """A user's loss on arrays (..., n_orders, n_outcomes), giving shape (..., n_orders).

    It is tried on the first arrays that it meets. If it gives the same numbers for a whole batch
    as row by row, and a NaN in one row reaches no other, it is handed whole batches from then on.
    """

    def __init__(self, loss: Loss) -> None:
        self._loss = loss
        self._way: Loss | None = None

    def __call__(self, p: Array, target: Array) -> Array:
        target = np.broadcast_to(target, p.shape)
        self._way = self._way or self._quickest(value(p), target)
        return self._way(p, target)

    def _row_by_row(self, p: Array, target: Array) -> Array:
        rows = zip(p.reshape(-1, p.shape[-1]), target.reshape(-1, p.shape[-1]), strict=True)
        each = [self._loss(*pair) for pair in rows]
        if shape := np.shape(value(each[0])):
            raise ValueError(f"loss must give one number for one distribution, got shape {shape}")
        return anp.array(each).reshape(p.shape[:-1])

    def _quickest(self, p: Array, target: Array) -> Loss:
        trial = np.random.default_rng(0).dirichlet(np.ones(p.shape[-1]), (2, 2, 3))
        trial[:, 0, 0] = trial[:, 0, 0] / 1000 + 0.999 * (np.arange(p.shape[-1]) == 0)  # a peak
        whole = _tried(self._loss, p, target)
        if whole is None:
            return self._row_by_row
        each, together = _tried(self._row_by_row, *trial), _tried(self._loss, *trial)
        if each is None:  # it is written for whole tables, and may weight the orders
            return self._loss
        agrees = together is not None and np.allclose(together, each, rtol=1e-9, atol=1e-14)
        trial[:, 0, 0] = np.nan
        spoiled = _tried(self._loss, *trial)
        leaks = spoiled is not None and np.isnan(spoiled).ravel()[1:].any()
        return self._loss if agrees and not leaks else self._row_by_row


def _tried(loss: Loss, p: Array, target: Array) -> Array | None:
    """A number for each row, or None if the function is not meant for this shape."""
    with np.errstate(all="ignore"), suppress(Exception):
        if np.shape(result := loss(p, target)) == p.shape[:-1]:
            return result
    return None


def _pair(p: ArrayLike, target: ArrayLike) -> tuple[Array, Array]:
    p, target = checks.reals(p, "p"), checks.reals(target, "target")
    if p.ndim == 0 or p.size == 0 or p.shape[-1:] != target.shape[-1:]:
        raise ValueError(
            f"p and target must list the same outcomes, got shapes {p.shape} and {target.shape}"
        )
    checks.batch_shape(p=p.shape[:-1], target=target.shape[:-1])
    return p, target
