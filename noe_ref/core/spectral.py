"""The eigenspaces of a Hermitian matrix, with derivatives that survive degeneracy.

Differentiating `eigh` divides by zero at a repeated eigenvalue. So the eigenspaces are found for
the constant value, and then refined by steps that Autograd follows. The steps leave the value
alone, and make each derivative that is being taken exact.
"""

import functools

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, dagger, derivative_order, value
from noe_ref.core.checks import Precision

_ROUNDING = 1e-14
_SMALL = 16


def as_involution(q: Array, precision: Precision) -> Array | None:
    """Hermitian matrices (..., d, d) with Q² = I to rounding, or None if any is not one."""
    plain = value(q)
    probe = _probe(q.shape[-1])
    with np.errstate(over="ignore", invalid="ignore"):
        image = plain @ (plain if q.shape[-1] <= _SMALL else plain @ probe)
        error = float(abs(image - probe).max())
    if not error <= 2 * precision.same:
        return None
    # Newton-Schulz steps towards sign(Q): each doubles the digits, and the derivatives, right.
    steps = derivative_order(q).bit_length() + 2 * (error > _ROUNDING)
    for _ in range(steps):
        q = q @ (1.5 * np.eye(q.shape[-1]) - q @ q / 2)
    return q


@functools.lru_cache(maxsize=16)
def _probe(dim: int) -> Array:
    """Columns on which to test Q² = I: all when that is cheap, else generic ones, in O(d²)."""
    if dim <= _SMALL:
        return np.eye(dim)
    return np.random.default_rng(0).uniform(-1, 1, (dim, 4))


def eigenspaces(q: Array, precision: Precision, name: str) -> tuple[Array, Array]:
    """The distinct eigenvalues, descending, and an orthonormal basis for each.

    The bases have shape (n_outcomes, dim, largest multiplicity), padded with zero columns.
    """
    ascending, vectors = np.linalg.eigh(value(q))
    spectrum, vectors = ascending[::-1], vectors[:, ::-1]
    outcome = _group(spectrum, precision, name)
    if outcome[-1] == len(q) - 1:  # no eigenvalue is repeated
        return spectrum, _follow(vectors, q, spectrum).T[:, :, None]
    ranks = np.bincount(outcome)
    eigenvalues = np.bincount(outcome, spectrum / ranks[outcome])
    limits.AMPLITUDES.check(
        len(ranks) * len(q) * int(ranks.max()), f"the eigenspaces of {name}", "use a smaller system"
    )
    vectors = _follow(vectors, q, eigenvalues[outcome])
    within = np.arange(ranks.max())
    present = within < ranks[:, None]
    column = np.where(present, (ranks.cumsum() - ranks)[:, None] + within, 0)
    return eigenvalues, (vectors[:, column] * present).swapaxes(0, 1)


def _group(spectrum: Array, precision: Precision, name: str) -> Array:
    """The outcome of each of the descending eigenvalues."""
    scaled = spectrum / (max(spectrum[0], -spectrum[-1]) or 1.0)
    gaps = scaled[:-1] - scaled[1:]
    apart = gaps > precision.same
    for k in (apart & (gaps < precision.distinct)).nonzero()[0]:
        raise ValueError(
            f"{name} has the eigenvalues {spectrum[k]:.17g} and {spectrum[k + 1]:.17g}, whose gap "
            "is too small to call one outcome or two; pass the projectors that you mean, with "
            "Measurement.from_projectors"
        )
    return np.concatenate([[0], apart.cumsum()])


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
