"""Measurements and a state, checked, in floating point or, if any is from SymPy, exactly."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array, value
from noe_ref.core.limits import Limit
from noe_ref.core.measurement import Measurement, as_measurements, evolution
from noe_ref.derivations.arithmetic import NO_GRADIENT, Arithmetic, checked_state
from noe_ref.derivations.questions import Operators

DIMENSION = Limit(8, "dimensions")
SYMBOLS = Limit(16, "symbols times steps")
TOO_LARGE = "that is too large to read, so call noe.distribution or noe.branches instead"


class Inputs(NamedTuple):
    measurements: list[Operators]
    state: Array  # a ket or a density matrix
    arithmetic: Arithmetic


def read(measurements: Sequence[Any], state: Any) -> Inputs:
    """The input of `explain`. A list of matrices in place of an observable is Kraus operators."""
    for k, m in enumerate(measurements):
        DIMENSION.check(_width(m), f"explaining measurements[{k}]", TOO_LARGE)
    DIMENSION.check(_width(state), "explaining state", TOO_LARGE)
    if _is_from_sympy([state, *measurements]):
        return _exact(measurements, state)
    return _rounded(measurements, state)


def read_state(state: Any, dim: int) -> tuple[Array, Arithmetic]:
    """A state alone, and the arithmetic that it calls for."""
    if not _is_from_sympy(state):
        return checked_state(state, dim), Arithmetic()
    _, state, arithmetic = _exact([np.eye(dim)], state)
    return state, arithmetic


def _is_from_sympy(x: Any, depth: int = 5) -> bool:
    """Whether SymPy made this, or any part of it."""
    sympy = sys.modules.get("sympy")  # if it is not loaded, nothing can come from it
    if sympy is None:
        return False
    if isinstance(x, list | tuple) or (isinstance(x, np.ndarray) and x.dtype == object and x.ndim):
        return depth > 0 and any(_is_from_sympy(part, depth - 1) for part in x)
    return isinstance(x, sympy.Basic | sympy.MatrixBase)


def _rounded(measurements: Any, state: Any) -> Inputs:
    lists = [_is_kraus(m) and not isinstance(value(measurements), np.ndarray) for m in measurements]
    if any(lists):
        pairs = zip(measurements, lists, strict=True)
        measurements = [_from_operators(m) if is_list else m for m, is_list in pairs]
    listed = as_measurements(measurements)
    if any(m.traced for m in listed):
        raise TypeError(NO_GRADIENT)
    if any(m.batch_shape for m in listed):
        raise ValueError("explain takes one set of measurements, not a batch; pick one from it")
    arithmetic = Arithmetic()
    values = [m.eigenvalues for m in listed]
    values = [x if x is None else arithmetic.clean(x, abs(x).sum()) for x in values]
    operators = [
        Operators(m.operators, x, m.n_outcomes > 1 if is_list else m.answers)
        for m, x, is_list in zip(listed, values, lists, strict=True)
    ]
    return Inputs(operators, checked_state(state, listed[0].dim), arithmetic)


def _from_operators(operators: Any) -> Measurement:
    is_unitary = len(operators) == 1 and len(_shape(operators)) == 3
    return evolution(operators[0]) if is_unitary else Measurement.from_kraus(operators)


def _exact(measurements: Sequence[Any], state: Any) -> Inputs:
    import noe_ref.derivations.exact as exact

    given = {f"measurements[{k}]": m for k, m in enumerate(measurements)}
    given |= {} if state is None else {"state": state}
    kraus = {name for name, x in given.items() if name != "state" and _is_kraus(x)}
    parts = {
        name: [exact.as_expressions(part, name) for part in (x if name in kraus else [x])]
        for name, x in given.items()
    }
    symbols = exact.symbols_in([array for arrays in parts.values() for array in arrays])
    rounded = [name for name, arrays in parts.items() if any(map(exact.is_rounded, arrays))]
    if rounded and symbols:
        raise ValueError(
            f"{rounded[0]} holds rounded numbers, which cannot be worked exactly with symbols; "
            "write it as a SymPy matrix, with sympy.sqrt(2) for 1.41421..., and write Kraus "
            "operators as a plain list [K0, K1], and an evolution as [U]"
        )
    if rounded:
        for name, arrays in parts.items():
            if not isinstance(given[name], Measurement):
                plain = [array.astype(complex) for array in arrays]
                given[name] = plain if name in kraus else plain[0]
        state = given.pop("state", None)
        return _rounded(list(given.values()), state)
    SYMBOLS.check(len(symbols), "this case", "give some symbols a value")
    arithmetic, (state,) = exact.Exact(symbols), parts.pop("state", [None])
    listed = [
        Operators(exact.kraus(arrays, name), None, len(arrays) > 1)
        if name in kraus
        else Operators(*exact.observable(arrays[0], name), True)
        for name, arrays in parts.items()
    ]
    dims = [each.kraus.shape[-1] for each in listed]
    as_measurements([np.eye(dim) for dim in dims])  # refuses none, or different dimensions
    return Inputs(listed, exact.start(state, dims[0]), arithmetic)


def _shape(x: Any, depth: int = 5) -> tuple[int, ...]:
    """The shape that the first entries show, found without converting anything."""
    if isinstance(x, list | tuple):
        return (len(x), *(_shape(x[0], depth - 1) if x and depth else ()))
    return tuple(getattr(x, "shape", ()))


def _is_kraus(x: Any) -> bool:
    return len(_shape(x)) > 2


def _width(x: Any) -> int:
    return x.dim if isinstance(x, Measurement) else max(_shape(x)[-2:], default=0)
