"""A measurement: for each outcome, the operators that act on the state when it occurs."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from noe_ref.core import checks, limits, spectral
from noe_ref.core.autodiff import Array, Nested, anp, dagger, traced, value, without_value
from noe_ref.core.states import Ensemble

_PLUS_MINUS = np.array([1.0, -1.0])
_PLUS_MINUS.flags.writeable = False


class Measurement:
    """Operators K[x, j] with Σ K†K = I. Outcome x takes ρ to Σ_j K[x, j] ρ K[x, j]†.

    Build one with `from_observable`, `from_projectors` or `from_kraus`, which check their input.
    `eigenvalues` holds each outcome's value for an observable, and is None otherwise.

    Parameters
    ----------
    kraus
        Operators that are taken on trust, with shape (..., n_kraus, n_outcomes, dim, dim).

    Examples
    --------
    >>> Measurement.from_observable(np.diag([1, 0, -1]))
    <Measurement: 3 outcomes, dimension 3>
    """

    eigenvalues: Array | None = None
    #: False for `evolution`, whose one outcome is left out of lists of answers.
    answers: bool = True

    def __init__(self, kraus: Array) -> None:
        if getattr(kraus, "ndim", 0) < 4:
            raise TypeError("use Measurement.from_observable, .from_projectors or .from_kraus")
        self._array = kraus
        self.batch_shape: tuple[int, ...] = kraus.shape[:-4]
        self.n_kraus, self.n_outcomes, _, self.dim = kraus.shape[-4:]

    @classmethod
    def from_observable(cls, observable: Nested) -> "Measurement":
        """The Lüders measurement of a Hermitian matrix: an outcome for each distinct eigenvalue.

        Eigenvalues descend. A matrix whose square is I always has the two outcomes +1 and -1, with
        projectors (I ± Q)/2.

        Parameters
        ----------
        observable
            A Hermitian matrix.

        Returns
        -------
        Measurement

        Examples
        --------
        >>> Measurement.from_observable(np.diag([5, 7, 5])).eigenvalues.tolist()
        [7.0, 5.0]
        """
        q, precision = checks.hermitian(observable, "observable")
        measurement = _observable(q * 1, precision, "observable")
        if traced(q):  # each eigenvalue moves as the mean of Q over its eigenspace does
            ranks = value(measurement._traces(np.eye(q.shape[-1])))
            change = without_value(measurement._traces(q)) / np.maximum(ranks, 1)
            measurement.eigenvalues = measurement.eigenvalues + change
        return measurement

    @classmethod
    def from_projectors(cls, projectors: Nested) -> "Measurement":
        """An outcome for each of the given orthogonal projectors, which must sum to I.

        Parameters
        ----------
        projectors
            A matrix for each outcome, in the outcomes' order.

        Returns
        -------
        Measurement

        Examples
        --------
        >>> Measurement.from_projectors([np.diag([1, 0, 1]), np.diag([0, 1, 0])]).n_outcomes
        2
        """
        stack, precision = checks.square(projectors, "projectors", ndim=3)
        for x, p in enumerate(value(stack)):
            error = abs(dagger(p) @ p - p).max()  # P†P = P says both P† = P and P² = P
            if error > precision.tolerance:
                raise ValueError(
                    f"projectors[{x}] must be Hermitian and equal its own square, but is off by "
                    f"{error:.3g}; for other operators use Measurement.from_kraus"
                )
        return cls(_complete(stack[None] * 1.0, precision, "the sum of the projectors", ""))

    @classmethod
    def from_kraus(cls, operators: Iterable[Nested]) -> "Measurement":
        """An instrument. Each outcome has one Kraus operator, or a list of several.

        Parameters
        ----------
        operators
            An entry for each outcome. Together they must have Σ K†K = I.

        Returns
        -------
        Measurement

        Examples
        --------
        >>> reset = [[1, 0], [0, 0]], [[0, 1], [0, 0]]
        >>> Measurement.from_kraus(reset).n_outcomes, Measurement.from_kraus([reset]).n_outcomes
        (2, 1)
        """
        checked = [
            checks.square(k, f"operators[{x}]", ndim=None)
            for x, k in enumerate(_listed(operators, "operators"))
        ]
        dim = _common_dimension([k.shape[-1] for k, _ in checked], "operators")
        for x, (k, _) in enumerate(checked):
            if k.ndim > 3:
                raise ValueError(f"operators[{x}] must be a matrix or a list of them: {k.shape}")
        groups = [k.reshape(-1, dim, dim) + 0j for k, _ in checked]
        most = max(len(group) for group in groups)
        padded = [anp.concatenate([k, np.zeros((most - len(k), dim, dim))]) for k in groups]
        rows = anp.stack(padded, axis=1)
        advice = ", and for a POVM give the square roots of its effects"
        return cls(_complete(rows, max(p for _, p in checked), "the sum of K†K", advice))

    @property
    def operators(self) -> Array:
        """K[x, j], with shape (..., n_outcomes, n_kraus, dim, dim). Projectors have n_kraus = 1."""
        size = self.n_outcomes * self.n_kraus * self.dim**2
        limits.AMPLITUDES.check(size, "writing out every operator", "use a smaller system")
        return self._written_out().swapaxes(-4, -3)

    @property
    def traced(self) -> bool:
        """Whether Autograd is differentiating through the operators."""
        return traced(self._array)

    def apply(self, ensemble: Ensemble) -> Array:
        """K[x, j] on every ket: shape (..., n_kraus · rank, n_branches · n_outcomes, dim)."""
        *batch, rank, n_branches, dim = ensemble.kets.shape
        stacked = self._array.reshape((*self.batch_shape, self.n_kraus, -1, dim))
        kets = ensemble.kets.reshape((*batch, 1, rank * n_branches, dim))
        images = kets @ stacked.swapaxes(-1, -2)
        shape = (self.n_kraus * rank, n_branches * self.n_outcomes, -1)
        return images.reshape(images.shape[:-3] + shape)

    def amplitudes(self, ensemble: Ensemble) -> Array:
        """What `apply` gives, or something cheaper with the same norms."""
        return self.apply(ensemble)

    def _written_out(self) -> Array:
        return self._array * 1

    def _traces(self, matrix: Array) -> Array:
        """Tr(P matrix) for each outcome, if the operators are projectors P."""
        return anp.real(self._written_out()[0] * matrix.T).sum(axis=(-2, -1))

    def __repr__(self) -> str:
        return f"<Measurement: {self.n_outcomes} outcomes, dimension {self.dim}>"


def evolution(unitary: Nested) -> Measurement:
    """A step between measurements, ψ to Uψ. It takes a place in an order, and gives no answer.

    Parameters
    ----------
    unitary
        The matrix U.

    Returns
    -------
    Measurement
        With the one operator U. It adds no digit to a distribution, no column to a sample, and
        no entry to the `outcomes` of `probability` and `collapse`.

    Examples
    --------
    >>> import noe_ref as noe
    >>> Z, X = noe.pauli("Z"), noe.pauli("X")
    >>> noe.distribution([Z, evolution(X)], order=(0, 1, 0)).tolist()
    [0.0, 1.0, 0.0, 0.0]
    """
    u, precision = checks.square(unitary, "unitary")
    problem = "unitary must have U†U = I, but is off by {:.3g}"
    step = Measurement(checks.isometry(u * 1.0, precision, problem)[None, None])
    step.answers = False
    return step


class BinaryObservable(Measurement):
    """An observable with Q² = I. Its branches (ψ ± Qψ)/2 take one product, and not two."""

    eigenvalues = _PLUS_MINUS
    n_kraus, n_outcomes = 1, 2

    def __init__(self, q: Array) -> None:
        """From unchecked observables of shape (..., dim, dim)."""
        self._array, self.batch_shape, self.dim = q, q.shape[:-2], q.shape[-1]

    def apply(self, ensemble: Ensemble) -> Array:
        *batch, rank, _, dim = ensemble.kets.shape
        half = ensemble.kets.reshape((*batch, -1, dim)) * 0.5
        image = half @ self._array.swapaxes(-1, -2)
        both = anp.concatenate([half + image, half - image], axis=-1)
        return both.reshape((*both.shape[:-2], rank, -1, dim))

    def _written_out(self) -> Array:
        return binary_projectors(self._array)[..., None, :, :, :]


class _Eigenspaces(Measurement):
    """Projectors B B† held as their bases B: d² numbers for a non-degenerate matrix, and not d³."""

    def __init__(self, eigenvalues: Array, bases: Array) -> None:
        super().__init__(dagger(bases)[None])
        self.eigenvalues, self._bases = eigenvalues, bases

    def amplitudes(self, ensemble: Ensemble) -> Array:
        return super().apply(ensemble)

    def apply(self, ensemble: Ensemble) -> Array:
        coordinates = self.amplitudes(ensemble)
        by_outcome = coordinates.reshape(-1, self.n_outcomes, coordinates.shape[-1]).swapaxes(0, 1)
        kets = (by_outcome @ self._bases.swapaxes(-1, -2)).swapaxes(0, 1)
        return kets.reshape((*coordinates.shape[:-1], self.dim))

    def _written_out(self) -> Array:
        return self._bases @ self._array

    def _traces(self, matrix: Array) -> Array:
        return anp.real(anp.conj(self._bases) * (matrix @ self._bases)).sum(axis=(-2, -1))


def _observable(q: Array, precision: checks.Precision, name: str) -> Measurement:
    involution = spectral.as_involution(q, precision)
    if involution is not None:
        return BinaryObservable(involution)
    return _Eigenspaces(*spectral.eigenspaces(q, precision, name))


def binary_projectors(q: Array) -> Array:
    """(I + Q)/2 and (I - Q)/2: shape (..., d, d) to (..., 2, d, d)."""
    return q[..., None, :, :] * (_PLUS_MINUS[:, None, None] / 2) + np.eye(q.shape[-1]) / 2


def as_measurements(measurements: Any) -> list[Measurement]:
    """Matrices and Measurements as Measurements of one dimension.

    An array of shape (..., N, d, d) is a batch, and must hold ±1 observables.
    """
    items = _listed(measurements, "measurements")
    is_array = isinstance(value(measurements), np.ndarray)
    if is_array and measurements.ndim == 2:
        raise ValueError("measurements must be a list of matrices, got one matrix; write [it]")
    if is_array and measurements.ndim > 3:
        batch = _binary_measurements(*checks.hermitian(measurements, "measurements", ndim=None))
        if batch is None:
            raise ValueError(
                f"measurements has shape {measurements.shape}, so it is a batch, which must hold "
                "±1 observables; for projectors or Kraus operators, build a Measurement"
            )
        return batch
    result = [_as_measurement(item, f"measurements[{k}]") for k, item in enumerate(items)]
    _common_dimension([m.dim for m in result], "measurements")
    return result


def _as_measurement(item: Any, name: str) -> Measurement:
    if isinstance(item, Measurement):
        return item
    if isinstance(item, str):
        raise TypeError(f"{name} must be a matrix, got text; use noe.pauli({item[:12]!r})")
    advice = ", or for a gate between measurements write noe.evolution(U)"
    return _observable(*checks.hermitian(item, name, advice=advice), name)


def _binary_measurements(stack: Array, precision: checks.Precision) -> list[Measurement] | None:
    q = spectral.as_involution(stack, precision)
    return None if q is None else [BinaryObservable(q[..., k, :, :]) for k in range(q.shape[-3])]


def _listed(items: Any, name: str) -> list[Any]:
    if isinstance(items, str | dict | set) or not np.iterable(value(items)):
        raise TypeError(f"{name} must be a list, got {type(items).__name__}; for one, write [it]")
    listed = list(items)
    if not listed:
        raise ValueError(f"{name} must not be empty")
    return listed


def _common_dimension(dims: list[int], name: str) -> int:
    for k, dim in enumerate(dims):
        if dim != dims[0]:
            raise ValueError(
                f"{name} must share one dimension, but {name}[0] has {dims[0]} and {name}[{k}] "
                f"has {dim}; extend the smaller with a Kronecker product by I"
            )
    return dims[0]


def _complete(operators: Array, precision: checks.Precision, what: str, advice: str) -> Array:
    problem = f"{what} must be the identity, but is off by {{:.3g}}"
    problem += f"; an outcome may be missing or counted twice{advice}"
    stacked = operators.reshape(-1, operators.shape[-1])
    return checks.isometry(stacked, precision, problem).reshape(operators.shape)
