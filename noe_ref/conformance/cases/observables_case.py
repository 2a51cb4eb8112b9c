"""A case for `backend(observables, order, state)`: its answers, its code, and simpler ones."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from noe_ref import definition
from noe_ref.conformance.cases.base import (
    LOOKALIKES,
    BaseCase,
    Lookalike,
    parts,
    shorter,
)
from noe_ref.conformance.programs.pieces import generic
from noe_ref.core import outcomes, sequences
from noe_ref.core.autodiff import Array, dagger
from noe_ref.core.gates import pauli
from noe_ref.core.measurement import Measurement, as_measurements


def _wires_reversed(case: "ObservablesCase") -> Array | None:
    if len(case.state) != 1 << case.n_qubits:
        return None
    index = np.arange(len(case.state)).reshape((2,) * case.n_qubits).T.ravel()
    state = case.state[np.ix_(*[index] * case.state.ndim)]
    return sequences.distribution(case.measurements, case.order, state)


def _inverse_order(case: "ObservablesCase") -> Array | None:
    if len(case.order) > len(case.observables):
        return None
    inverse = np.argsort(case.order, kind="stable")
    return sequences.distribution(case.measurements, inverse, case.state)


#: Faults of any backend that is given an order.
ORDER_LOOKALIKES = (
    *LOOKALIKES,
    Lookalike(
        "laid out by question",
        "digits must stand in the order asked, but question 0 is the most significant",
        lambda case: outcomes.by_question(case.distribution, case.order, case.sizes),
    ),
    Lookalike(
        "order reversed",
        "the measurements are made from the end of the order to its start",
        lambda case: sequences.distribution(case.measurements, case.order[::-1], case.state),
    ),
    Lookalike(
        "order ignored",
        "the measurements are made in the order of their indices",
        lambda case: sequences.distribution(case.measurements, sorted(case.order), case.state),
    ),
    Lookalike(
        "order inverted",
        "order[k] must be the question asked k-th, but is read as when question k is asked",
        _inverse_order,
    ),
)


class ObservablesCase(BaseCase):
    """Hermitian matrices, an order, and a ket or a density matrix."""

    lookalikes: tuple[Lookalike, ...] = (
        *ORDER_LOOKALIKES,
        Lookalike(
            "sign or conjugation",
            "the observables are transposed, or the state is conjugated: Y acts as -Y",
            lambda case: sequences.distribution(case.measurements, case.order, case.state.conj()),
        ),
        Lookalike(
            "wires reversed",
            "the state and the observables disagree on which qubit is the leftmost factor",
            _wires_reversed,
        ),
        Lookalike(
            "state ignored",
            "the measurements start from the first basis vector, whatever state is given",
            lambda case: sequences.distribution(case.measurements, case.order),
        ),
    )

    def __init__(self, observables: Sequence[Any], order: Any = None, state: Any = None) -> None:
        self.observables = [np.array(q, complex) + 0.0 for q in observables]
        self.order = tuple(range(len(observables)) if order is None else order)
        dim = len(self.observables[0])
        self.state = np.array(np.eye(dim)[0] if state is None else state, complex) + 0.0
        self.measurements = as_measurements(self.observables)
        self.sizes = tuple(self.measurements[k].n_outcomes for k in self.order)
        self.n_qubits, self.length = (dim - 1).bit_length(), 4 * len(self.order)
        self.n_measurements = len(self.order)

    def arguments(self, takes: str) -> tuple[Any, ...]:
        return [q.copy() for q in self.observables], self.order, self.state.copy()

    @cached_property
    def code(self) -> str:
        listed = ", ".join(map(_observable_code, self.observables))
        return f"observables = [{listed}]\norder = {self.order}\nstate = {_code(self.state)}"

    @cached_property
    def distribution(self) -> Array:
        return definition.distribution(self.observables, self.order, self.state)

    def states(self) -> Array:
        branches = definition.branches(self.observables, self.order, self.state)
        return np.array([f @ dagger(f) for f in branches.values()])

    @property
    def is_sequential(self) -> bool:
        pairs = itertools.combinations((self.observables[k] for k in set(self.order)), 2)
        return any(abs(a @ b - b @ a).max() > 1e-3 for a, b in pairs)

    def stored(self, takes: str) -> dict[str, Any]:
        listed = [parts(q) for q in self.observables]
        return {"observables": listed, "order": self.order, "state": parts(self.state)}

    def complexity(self) -> tuple[float, ...]:
        return len(self.state), len(self.order), len(self.observables), len(self.code)

    def smaller(self) -> Iterator[BaseCase]:
        for changed in self._changes():
            try:
                yield ObservablesCase(*changed)
            except ValueError:  # a block of an observable may have a gap too small to call
                continue

    def _changes(self) -> Iterator[tuple[Sequence[Array], Sequence[int], Array]]:
        listed, order, state, dim = self.observables, self.order, self.state, len(self.state)
        used = sorted(set(order))
        yield [listed[k] for k in used], [used.index(k) for k in order], state
        yield from ((listed, [order[k] for k in kept], state) for kept in shorter(len(order)))
        for kept in _half_spaces(dim):
            part = state[np.ix_(*[kept] * state.ndim)]
            norm = np.linalg.norm(part) if state.ndim == 1 else part.trace().real
            if norm > 1e-3:
                blocks = [
                    _block(q, m, kept) for q, m in zip(listed, self.measurements, strict=True)
                ]
                yield blocks, order, part / norm
        for ket in _plain_kets(dim):
            yield listed, order, ket if state.ndim == 1 else np.outer(ket, ket.conj())
        for k, plain in itertools.product(range(len(listed)), _plain_observables(dim)):
            yield [*listed[:k], plain, *listed[k + 1 :]], order, state

    def alone(self, k: int) -> BaseCase:
        return ObservablesCase(self.observables, self.order[k : k + 1], self.state)

    def all_possible(self) -> BaseCase:
        other = generic_case(len(self.state), range(len(self.order)))
        return ObservablesCase(other.observables, other.order, self.state)

    def without_repeats(self) -> BaseCase | None:
        if len(set(self.order)) == len(self.order):
            return None
        return ObservablesCase([self.observables[k] for k in self.order], None, self.state)

    def repeated(self) -> BaseCase:
        """The first measurement of the case, made twice."""
        return ObservablesCase(self.observables, self.order[:1] * 2, self.state)

    @property
    def binary(self) -> bool:
        """Whether every observable has the eigenvalues ±1."""
        return all(map(_is_binary, self.measurements))

    def rescaled(self) -> BaseCase | None:
        """The case with each observable's norm brought near 1, or None if each is near already."""
        norms = [np.linalg.norm(q, 2) or 1.0 for q in self.observables]
        if all(0.1 < norms[k] < 10 for k in self.order):
            return None
        scaled = [q * (1.5 / norm) for q, norm in zip(self.observables, norms, strict=True)]
        return ObservablesCase(scaled, self.order, self.state)


def _is_binary(measurement: Measurement) -> bool:
    return np.array_equal(np.asarray(measurement.eigenvalues), [1, -1])


def _half_spaces(dim: int) -> Iterator[Array]:
    """For each qubit and each of its values, the basis vectors that have it."""
    for bit, x in itertools.product(range(dim.bit_length() - 1), (0, 1)):
        kept = np.flatnonzero(np.arange(dim) >> bit & 1 == x)
        if len(kept) > 1:
            yield kept


def _block(q: Array, measurement: Measurement, kept: Array) -> Array:
    """A diagonal block of Q, with each eigenvalue moved to the nearest of Q's own."""
    block, allowed = q[np.ix_(kept, kept)], np.asarray(measurement.eigenvalues)
    values, vectors = np.linalg.eigh(block)
    nearest = allowed[abs(values[:, None] - allowed).argmin(axis=1)]
    if abs(nearest - values).max() <= 1e-15 * abs(allowed).max():
        return block
    return _from_spectrum(vectors, nearest)


def _from_spectrum(vectors: Array, values: Any) -> Array:
    q = vectors * values @ dagger(vectors)
    return (q + dagger(q)) / 2


def _plain_kets(dim: int) -> list[Array]:
    eye = np.eye(dim)
    pairs = [(eye[0] + phase * eye[k]) * math.sqrt(0.5) for k in (1, -1) for phase in (1, 1j)]
    return [*eye[:4], *pairs, 0.6 * eye[0] + 0.8 * eye[1]]


def _plain_observables(dim: int) -> list[Array]:
    strings = _pauli_strings(dim)
    return [q for name, q in strings.items() if len(name) < 3 or name.count("I") == len(name) - 1]


@cache
def _pauli_strings(dim: int) -> dict[str, Array]:
    n = dim.bit_length() - 1
    names = map("".join, itertools.product("ZXYI", repeat=n)) if dim == 1 << n <= 16 else ()
    return {name: pauli(name) + 0.0 for name in names}


@cache
def _pauli_names(dim: int) -> dict[bytes, str]:
    strings = _pauli_strings(dim).items()
    return {(s * q + 0.0).tobytes(): "-" * (s < 0) + name for name, q in strings for s in (1, -1)}


def _observable_code(q: Array) -> str:
    scale = float(abs(q).max()) or 1.0
    name = _pauli_names(len(q)).get((q / scale + 0.0).tobytes())
    if name is None:
        return _code(q)
    return f'noe.pauli("{name}")' if scale == 1 else f'{scale!r} * noe.pauli("{name}")'


def _code(x: Array) -> str:
    return f"np.array({x.tolist()})" if x.imag.any() else f"np.array({x.real.tolist()}, complex)"


def generic_case(
    dim: int, order: Sequence[int], spectrum: Sequence[float] = (1, -1), mixed: bool = False
) -> ObservablesCase:
    """Observables in unrelated bases, with `spectrum` repeated to fill the dimension."""
    draws = generic(f"{dim} {list(order)}", max(order) + 2, dim, dim, 2) @ [1, 1j]
    listed = [_from_spectrum(np.linalg.qr(m).Q, np.resize(spectrum, dim)) for m in draws[1:]]
    rho, ket = _from_spectrum(draws[0], 1), draws[0, 0]
    return ObservablesCase(listed, order, rho / rho.trace() if mixed else ket / np.linalg.norm(ket))
