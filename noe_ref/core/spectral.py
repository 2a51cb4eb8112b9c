"""The eigenspaces of a Hermitian matrix, with derivatives that survive degeneracy.

Differentiating `eigh` divides by zero at a repeated eigenvalue. So the eigenspaces are found for
the constant value, and then refined by steps that Autograd follows. The steps leave the value
alone, and make each derivative that is being taken exact.
"""

import zlib

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, dagger, derivative_order, value
from noe_ref.core.checks import Precision
from noe_ref.core.grouping import outcome_of_each
from noe_ref.core.mixtures import grouped

_ROUNDING = 1e-14
_SMALL = 64


def as_involution(q: Array, precision: Precision) -> Array | None:
    """Hermitian matrices (..., d, d) with Q² = I to rounding, or None if any is not one."""
    plain = value(q)
    with np.errstate(over="ignore", invalid="ignore"):
        error = float(abs(_square_less_identity(plain)).max())
    if not error <= 2 * precision.same:
        return None
    # Newton-Schulz steps towards sign(Q): each doubles the digits, and the derivatives, right.
    steps = derivative_order(q).bit_length() + 2 * (error > _ROUNDING)
    for _ in range(steps):
        q = q @ (1.5 * np.eye(q.shape[-1]) - q @ q / 2)
    return q


def _square_less_identity(q: Array) -> Array:
    """Q² - I. For a large Q, its action on a few random vectors, which takes O(d²).

    The vectors are seeded by Q itself, so that no matrix can be built to hide from them.
    """
    if q.shape[-1] <= _SMALL:
        return q @ q - np.eye(q.shape[-1])
    seed = zlib.crc32(np.ascontiguousarray(q))  # type: ignore[arg-type]
    probes = np.random.default_rng(seed).uniform(-1, 1, (q.shape[-1], 4))
    return q @ (q @ probes) - probes


def eigenspaces(q: Array, precision: Precision, name: str) -> tuple[Array, Array]:
    """The distinct eigenvalues, descending, and an orthonormal basis for each.

    The bases have shape (n_outcomes, dim, largest multiplicity), padded with zero columns.
    """
    ascending, vectors = np.linalg.eigh(value(q))
    spectrum, vectors = ascending[::-1], vectors[:, ::-1]
    outcome = outcome_of_each(spectrum, value(q), precision, name)
    if outcome[-1] == len(q) - 1:  # no eigenvalue is repeated
        return spectrum, _follow(vectors, q, spectrum).T[:, :, None]
    ranks = np.bincount(outcome)
    eigenvalues = np.bincount(outcome, spectrum / ranks[outcome])
    limits.AMPLITUDES.check(
        len(ranks) * len(q) * int(ranks.max()), f"the eigenspaces of {name}", "use a smaller system"
    )
    vectors = _follow(vectors, q, eigenvalues[outcome])
    _, column, present = grouped(outcome)
    return eigenvalues, (vectors[:, column] * present).swapaxes(0, 1)


def _follow(vectors: Array, q: Array, spectrum: Array) -> Array:
    """Eigenvectors that move with a traced Q, by perturbation theory: an order a pass.

    V becomes V exp(A), with A[a, b] = <a|Q|b> / (λ_b - λ_a) between eigenspaces and 0 within one.
    """
    order = derivative_order(q)
    if order == 0:
        return vectors
    gaps = spectrum - spectrum[:, None]
    inverse_gaps = np.divide(1, gaps, out=np.zeros_like(gaps), where=gaps != 0)
    for _ in range(order):
        generator = dagger(vectors) @ q @ vectors * inverse_gaps
        term = vectors
        for power in range(1, order + 1):
            term = anp.matmul(term, generator) / power
            vectors = vectors + term
    return vectors
