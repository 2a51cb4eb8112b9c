"""The models as dense branch vectors in JAX, in double precision."""

from functools import reduce

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import minimize

jax.config.update("jax_enable_x64", True)

X, Z = np.array([[0, 1], [1, 0]], complex), np.diag([1, -1]).astype(complex)


def turn(generator, angle):
    return jnp.cos(angle / 2) * np.eye(len(generator)) - 1j * jnp.sin(angle / 2) * generator


def split(projector):
    return jnp.stack([projector, jnp.eye(len(projector)) - projector])


def block(row):
    n = (len(row) + 1) // 4
    triples = row[: 3 * n].reshape(n, 3)
    v = reduce(jnp.kron, [turn(X, c) @ turn(Z, b) @ turn(X, a) for a, b, c in triples])
    for q in range(n - 1):
        v = (
            turn(reduce(np.kron, [np.eye(2**q), X, X, np.eye(2 ** (n - q - 2))]), row[3 * n + q])
            @ v
        )
    return v


def paper_operators(row, layers=1):
    v = reduce(jnp.matmul, [block(part) for part in jnp.split(row, layers)][::-1])
    half = v[:, : len(v) // 2]
    return split(half @ half.conj().T)


def isometry(row, n_rows):
    w, r = jnp.linalg.qr(row.reshape(n_rows, -1, 2) @ np.array([1, 1j]))
    return w * jnp.sign(jnp.diagonal(r).real)


def projective_operators(dim):
    def operators(row):
        w = isometry(row, dim)
        return split(w @ w.conj().T)

    return operators


def instrument_operators(dim):
    return lambda row: isometry(row, 2 * dim).reshape(2, dim, dim)


def distributions(operators, params, orders):
    k = jax.vmap(operators)(params)

    def one(order):
        kets = jnp.eye(1, k.shape[-1], dtype=complex)
        for question in order:
            kets = jnp.einsum("xij,bj->bxi", k[question], kets).reshape(-1, k.shape[-1])
        return (kets.real**2 + kets.imag**2).sum(axis=1)

    return jax.vmap(one)(orders)


def lms_gradient(operators):
    """The compiled gradient of Eq. 9, over a batch of (params, orders, targets)."""

    def loss(params, orders, targets):
        return ((distributions(operators, params, orders) - targets) ** 2).sum()

    return jax.jit(jax.vmap(jax.grad(loss)))


def train(operators, params, orders, targets):
    """150 steps of Adam on a freshly compiled gradient."""
    gradient, mean, square = lms_gradient(operators), 0, 0
    for t in range(1, 151):
        g = np.asarray(gradient(params, orders, targets))
        mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g * g
        params = params - 0.1 * mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
    return params


def fit(operators, starts, orders, counts):
    """The least G² that SciPy's L-BFGS-B finds from the starts, on a freshly compiled gradient."""
    expected = counts / counts.sum(axis=1, keepdims=True)

    @jax.jit
    @jax.value_and_grad
    def deviance(x):
        p = distributions(operators, x.reshape(starts.shape[1:]), orders)
        return 2 * (counts * jnp.log(expected / p)).sum()

    return min(minimize(deviance, x.ravel(), jac=True, method="L-BFGS-B").fun for x in starts)
