"""The forward pass over a hidden state gives a likelihood, and the backward pass its gradient."""

import math
from collections.abc import Callable

import numpy as np

from noe_ref.core.autodiff import Array, anp, sum_by_index, summed_to, take, traced, value
from noe_ref.models.adjoints import WithPullBack
from noe_ref.models.base import Shape


def forward_and_back(factors: Array, steps: Array) -> WithPullBack:
    """log of the sum of the entries of F_1 F_2 ... F_L for each row, and its pull-back.

    `factors` has shape (S, S, n_factors), or (S, 1, n_factors) for diagonal matrices. `steps` has
    shape (L, n_rows), and says which factor each row has at each place. The rows stand on the last
    axis, since NumPy is slow on many short axes.

    >>> log_p, pull_back = forward_and_back(np.full((2, 1, 1), 0.5), np.zeros((3, 1), int))
    >>> np.exp(log_p).round(12).tolist(), pull_back(np.ones(1)).ravel().tolist()
    ([0.25], [3.0, 3.0])
    """
    s, m, n_factors = factors.shape
    state, log_scale, tape = np.ones((s, steps.shape[1])), np.zeros(steps.shape[1]), []
    for step in steps:
        factor = factors[..., step] if traced(factors) else factors.take(step, axis=-1)
        after = anp.einsum("sn,stn->tn", state, factor) if m > 1 else state * factor[:, 0]
        total = value(after).sum(axis=0)
        impossible = total <= 0
        total += impossible  # a constant scale prevents underflow, and changes no derivative
        tape.append((state, factor, total))
        state, log_scale = after / total, log_scale + np.log(total)

    def pull_back(g: Array) -> Array:
        rest, slopes = np.tile(g * ~impossible, (s, 1)), np.empty((s, m, *steps.shape))
        for k, (before, factor, total) in reversed(list(enumerate(tape))):
            rest = rest / total
            np.multiply(before[:, None], rest if m > 1 else rest[:, None], out=slopes[:, :, k])
            rest = np.einsum("stn,tn->sn", factor, rest) if m > 1 else rest * factor[:, 0]
        sums = [np.bincount(steps.ravel(), x, n_factors) for x in slopes.reshape(s * m, -1)]
        return np.reshape(sums, factors.shape)

    log_scale[impossible] = -np.inf
    return anp.log(state.sum(axis=0) + impossible) + log_scale, pull_back


def every_outcome(
    prior: Array, matrices: Array, r: Array | None, asked: Array, sizes: Shape
) -> tuple[Array, Callable[[Array], tuple[Array, Array, Array]]]:
    """The whole distribution of each order, and its pull-back to the first three arguments.

    `prior` has shape (..., 1, 1, S). `matrices` lead from a state to an answer and a state, with
    shape (n, S, K · S), and `asked` says which one each order has at each place. `r` has shape
    (..., 1, 1, 1), and is the chance of repeating the last answer, if the model has one.

    >>> coin = np.array([[[0.25, 0.75]]])
    >>> every_outcome(np.ones((1, 1, 1)), coin, None, np.zeros((1, 2), int), (2, 2))[0].tolist()
    [[0.0625, 0.1875, 0.1875, 0.5625]]
    """
    s, shape = prior.shape[-1], asked.shape[:-1]
    p, tape = prior, []  # by the answers so far, and the state
    for k, size in enumerate(sizes):
        matrix, repeat = take(matrices[..., : size * s], asked[..., k]), None
        before, p = p, p @ matrix
        if r is not None and k and size == sizes[k - 1]:
            same = np.tile(np.eye(size), (math.prod(sizes[: k - 1]), 1))[..., None]
            change = (before[..., None, :] * same).reshape(p.shape) - p
            p, repeat = p + r * change, (r, same, change)
        tape.append((before, matrix, repeat))
        p = p.reshape((*shape, -1, s))

    def pull_back(g: Array) -> tuple[Array, Array, Array]:
        g, by_matrices = g.repeat(s, axis=-1), np.zeros(matrices.shape)
        by_r = np.zeros((*prior.shape[:-1], 1))
        for k, (before, matrix, repeat) in reversed(list(enumerate(tape))):
            g, kept = g.reshape((*shape, -1, matrix.shape[-1])), 0.0
            if repeat:
                rate, same, change = repeat
                by_r += summed_to(g * change, by_r.shape)
                kept = rate * (g.reshape((*g.shape[:-1], -1, s)) * same).sum(axis=-2)
                g = (1 - rate) * g
            slopes = sum_by_index(before.mT @ g, asked[..., k], len(matrices))
            by_matrices[..., : g.shape[-1]] += slopes
            g = g @ matrix.mT + kept
        return summed_to(g, prior.shape), by_matrices, by_r

    return p @ np.ones(s), pull_back
