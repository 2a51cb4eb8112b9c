"""The input of `explain`, checked, and refused if the result would be too large to read."""

import math
import string
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, traced, value
from noe_ref.core.limits import Limit
from noe_ref.core.measurement import Measurement, as_measurements
from noe_ref.core.states import Ensemble, prepare
from noe_ref.derivations.arithmetic import Arithmetic
from noe_ref.derivations.markup import Phrase

#: The questions' names.
LETTERS = string.ascii_uppercase

QUESTIONS = Limit(len(LETTERS), "questions")
DIMENSION = Limit(8, "dimensions")
STEPS = Limit(5, "steps")
BRANCHES = Limit(32, "branches")
SYMBOLS = Limit(16, "symbols times steps")

TOO_LARGE = "that is too large to read, so call noe.distribution or noe.branches instead"


@dataclass(frozen=True, eq=False)
class Case:
    """Measurements, one or two orders, and a start, all in one kind of arithmetic."""

    measurements: list[Measurement]
    orders: list[tuple[int, ...]]
    start: Ensemble
    state: Array  # a ket if every branch has one, and otherwise a density matrix
    arithmetic: Arithmetic

    @property
    def mixed(self) -> bool:
        return self.state.ndim == 2

    @property
    def asked(self) -> list[int]:
        """The questions that are asked, each once."""
        return sorted(set(self.orders[0]))

    def sizes(self, order: Any) -> list[int]:
        """The number of outcomes of each question of an order."""
        return [self.measurements[q].n_outcomes for q in order]

    def observable(self, question: int) -> Array | None:
        """Σ λ Π(λ), or None if the measurement did not come from an observable."""
        m = self.measurements[question]
        if m.eigenvalues is None:
            return None
        total = (m.eigenvalues[:, None, None] * m.operators[:, 0]).sum(axis=0)
        return self.arithmetic.clean(self.arithmetic.simplified(total), abs(m.eigenvalues).sum())

    def is_projective(self, question: int) -> bool:
        if self.measurements[question].eigenvalues is not None:
            return True
        k = self.measurements[question].operators
        error = abs(np.conj(k).swapaxes(-1, -2) @ k - k).max()
        return k.shape[1] == 1 and error <= checks.SINGLE.tolerance

    def labels(self, question: int) -> list[Phrase]:
        """What the outcomes are called: their eigenvalues, or else their numbers."""
        m = self.measurements[question]
        if m.eigenvalues is None:
            return [Phrase(f"{x}", f"${x}$") for x in range(m.n_outcomes)]
        if m.eigenvalues.tolist() == [1, -1]:
            return [Phrase(x, f"${x}$") for x in ("+1", "-1")]
        values = self.arithmetic.clean(m.eigenvalues, abs(m.eigenvalues).sum())
        spelled = ([self.arithmetic.spell(x, digits) for x in values] for digits in (4, 10, 17))
        return next(labels for labels in spelled if len(set(labels)) == len(labels))


def order_name(order: Sequence[int]) -> str:
    """An order in words.

    >>> order_name((1, 0))
    'B then A'
    """
    return " then ".join(LETTERS[q] for q in order)


def set_up(measurements: Any, order: Any, state: Any) -> Case:
    """The case, in exact arithmetic if any of the input is from SymPy."""
    plain = value(measurements)
    if not isinstance(plain, list | tuple | np.ndarray) or not np.iterable(plain):
        found = type(measurements).__name__
        raise TypeError(f"measurements must be a list, got {found}; for one, write [it]")
    QUESTIONS.check(len(measurements), "explain", TOO_LARGE)
    inputs = {f"measurements[{k}]": m for k, m in enumerate(measurements)}
    inputs |= {} if state is None else {"state": state}
    for name, x in inputs.items():
        DIMENSION.check(_width(x), f"explaining {name}", TOO_LARGE)
    listed, start, state, arithmetic = _exact(inputs) or _rounded(measurements, state)
    orders = _orders(order, len(listed))
    steps = [listed[q] for q in orders[0]]
    SYMBOLS.check(len(arithmetic.symbols) * len(steps), "this case", "give some symbols a value")
    paths = math.prod(step.n_outcomes * step.n_kraus for step in steps)
    BRANCHES.check(paths, "explaining this order", TOO_LARGE)
    mixed = np.size(state) > listed[0].dim or any(step.n_kraus > 1 for step in steps)
    shown = start.density_matrices()[0] if mixed else start.kets[0, 0]
    return Case(listed, orders, start, arithmetic.clean(arithmetic.simplified(shown)), arithmetic)


_Parts = tuple[list[Measurement], Ensemble, Any, Arithmetic]


def _rounded(measurements: Any, state: Any) -> _Parts:
    listed = as_measurements(measurements)
    start = prepare(state, listed[0].dim)
    if traced(start.kets) or any(m.traced for m in listed):
        raise TypeError("explain has no gradient; differentiate noe.distribution instead")
    if any(m.batch_shape for m in listed):
        raise ValueError("explain takes one set of measurements, not a batch; pick one from it")
    return listed, start, state, Arithmetic()


def _exact(inputs: dict[str, Any]) -> _Parts | None:
    if not any(map(_is_from_sympy, inputs.values())):
        return None
    from noe_ref.derivations import exact

    arrays = {name: exact.as_expressions(x, name) for name, x in inputs.items()}
    symbols = exact.symbols_in(list(arrays.values()))
    rounded = [name for name, array in arrays.items() if exact.is_rounded(array)]
    if rounded and symbols:
        raise ValueError(
            f"{rounded[0]} holds rounded numbers, which cannot be worked exactly with symbols; "
            "write it as a SymPy matrix, with sympy.sqrt(2) for 1.41421..."
        )
    if rounded:
        plain = {
            name: x if isinstance(x, Measurement) else arrays[name].astype(complex)
            for name, x in inputs.items()
        }
        state = plain.pop("state", None)
        return _rounded(list(plain.values()), state)
    SYMBOLS.check(len(symbols), "this case", "give some symbols a value")
    arithmetic, state = exact.Exact(symbols), arrays.pop("state", None)
    listed = as_measurements([exact.measurement(q, name) for name, q in arrays.items()])
    return listed, exact.start(state, listed[0].dim), state, arithmetic


def _is_from_sympy(x: Any, depth: int = 2) -> bool:
    sympy = sys.modules.get("sympy")  # if it is not loaded, nothing can come from it
    if sympy is None:
        return False
    if isinstance(x, list | tuple) or (isinstance(x, np.ndarray) and x.dtype == object and x.ndim):
        return depth > 0 and any(_is_from_sympy(part, depth - 1) for part in x)
    return isinstance(x, sympy.Basic | sympy.MatrixBase)


def _width(x: Any) -> int:
    """The dimension of a measurement or state, found without converting it."""
    if isinstance(x, Measurement):
        return x.dim
    return len(x) if isinstance(x, list | tuple) else max(getattr(x, "shape", ())[-2:], default=0)


def _orders(order: Any, n_questions: int) -> list[tuple[int, ...]]:
    rows = checks.integers(range(n_questions) if order is None else order, "order", n_questions)
    if rows.size == 0 or rows.ndim == 0 or rows.shape[:-1] not in ((), (1,), (2,)):
        raise ValueError(
            "order must be one order such as (0, 1), or two such as [(0, 1), (1, 0)]; "
            f"got shape {rows.shape}"
        )
    STEPS.check(rows.shape[-1], "explaining this order", TOO_LARGE)
    orders = [tuple(row) for row in np.atleast_2d(rows).tolist()]
    if len(set(orders)) < len(orders) or sorted(orders[0]) != sorted(orders[-1]):
        raise ValueError(
            "two orders must ask the same questions in different sequences, but got "
            f"{' and '.join(map(order_name, orders))}; explain them one at a time"
        )
    return orders
