"""The checks that an operation passes as it joins a circuit."""

import math
from typing import Any

import numpy as np

from noe_ref.circuits.expressions import Expression, Operand, as_operand, bit, bit_name
from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import Assign, Channel, For, Gate, Measure, Operation, Reset
from noe_ref.core import checks
from noe_ref.core.autodiff import Array, traced


def as_condition(when: Any, name: str = "when") -> Expression | None:
    """An expression, a bit's name, or (bit, value), where an integer for the bit is a record."""
    if when is None or isinstance(when, Expression):
        return when
    if isinstance(when, str):
        return bit(when)
    if not isinstance(when, tuple | list) or len(when) != 2:
        raise TypeError(
            f"{name} must be (record, bit) such as (0, 1), or an expression such as "
            f"noe.bit('flag') == 1; got {when!r:.60}"
        )
    return bit(when[0]) == index(when[1], f"the bit of {name}", 2)


def as_test(test: Any) -> Operand:
    """The condition of an `if` or a loop, which may also be True or False."""
    if test is None:
        raise TypeError("test must be an expression such as noe.bit('flag') == 1, got None")
    return int(test) if isinstance(test, int) else as_condition(test, "test")  # type: ignore[return-value]


def index(x: Any, name: str, below: int) -> int:
    """`x` as an int from 0 to `below` - 1."""
    found = x if type(x) is int else checks.count(x, name, least=0)
    if not 0 <= found < below:
        raise ValueError(f"{name} is {found}, which is out of range: expected 0 to {below - 1}")
    return found


def checked(op: Operation, n_qubits: int) -> Operation:
    """`op` with plain numbers and copies of its arrays. Blocks and bits are the builder's job."""
    if type(op) is Gate and _is_plain(op, n_qubits):
        return op
    if not isinstance(op, Operation):
        raise TypeError(f"expected an Operation of a circuit, got {type(op).__name__}")
    if isinstance(op, Assign):
        names = tuple(map(bit_name, op.bits))
        if len(set(names)) < max(len(names), 1):
            raise ValueError(f"assign needs one or more different bits, got {names}")
        return op.replace(bits=names, value=as_operand(op.value, "the value to assign"))
    if isinstance(op, For):
        return op.replace(times=checks.count(op.times, "times", least=0))
    if op.blocks:
        return op
    if not _are_indices(op.qubits, n_qubits):
        what = f"the qubit of {op.name}"
        op = op.replace(qubits=tuple(index(q, what, n_qubits) for q in op.qubits))
    if len(op.qubits) > 1 and len(set(op.qubits)) < len(op.qubits):
        raise ValueError(f"{op.name} needs different qubits, got {op.qubits}")
    if isinstance(op, Gate):
        return _gate(op)
    if isinstance(op, Measure):
        return _measurement(op)
    _require_width(op, len(op.qubits) == 1 or not isinstance(op, Reset))
    if isinstance(op, Channel):
        _require_size(op.operators, len(op.qubits), "kraus")
    return op


def _are_indices(given: Any, below: int) -> bool:
    for x in given:
        if type(x) is not int or not 0 <= x < below:
            return False
    return type(given) is tuple


def _is_plain(op: Gate, n_qubits: int) -> bool:
    """Whether a gate is right as it stands, as nearly all are."""
    qubits, angles, controls = op.qubits, op.angles, op.controls
    for angle in angles:
        if type(angle) is not float or not math.isfinite(angle):
            return False
    return (
        type(angles) is tuple
        and _are_indices(qubits, n_qubits)
        and _are_indices(controls, 2)
        and WIDTHS.get(op.name) == len(qubits) - len(controls)
        and N_ANGLES[op.name] == len(angles)
        and (len(qubits) < 2 or len(set(qubits)) == len(qubits))
    )


def _require_width(op: Operation, fits: bool) -> None:
    if not fits:
        raise ValueError(f"there is no operation {op.name!r} on {len(op.qubits)} qubit(s)")


def _require_size(matrices: Array, n_qubits: int, name: str) -> None:
    if n_qubits == 0 or matrices.shape[-1] != 1 << n_qubits:
        raise ValueError(
            f"{name} has shape {matrices.shape}, but {n_qubits} qubit(s) were given; "
            "an operator on k qubits is 2^k by 2^k"
        )


def _gate(op: Gate) -> Gate:
    op = op.replace(controls=tuple([index(x, "the value of a control", 2) for x in op.controls]))
    width = len(op.qubits) - len(op.controls)
    if op.name == "unitary":
        matrix, precision = checks.square(op.unitary, "matrix", ndim=None)
        _require_size(matrix, width, "matrix")
        problem = "matrix must be unitary, but U†U is off the identity by {:.3g}"
        return op.replace(unitary=checks.isometry(matrix + 0j, precision, problem))
    _require_width(op, WIDTHS.get(op.name) == width)
    if len(op.angles) != N_ANGLES[op.name]:
        raise ValueError(f"{op.name} takes {N_ANGLES[op.name]} angle(s), got {len(op.angles)}")
    return op.replace(angles=tuple(_angle(x, f"the angle of {op.name}") for x in op.angles))


def _angle(angle: Any, name: str) -> Any:
    return angle if isinstance(angle, Expression) else _own(checks.reals(angle, name))


def _own(array: Array) -> Any:
    """A float, or an array that the caller cannot change."""
    return array if traced(array) else array.copy() if array.ndim else float(array)


def _measurement(op: Measure) -> Measure:
    _require_width(op, len(op.qubits) == len(op.letters))
    if op.postselect is not None:
        op = op.replace(postselect=index(op.postselect, "postselect", 2))
    if op.error is None:
        return op
    both: Any = op.error
    if not isinstance(both, tuple | list) and np.shape(both) == ():
        both = both, both
    if len(both) != 2:
        raise ValueError(f"error must be the two chances of misreading 0 and 1, got {both!r:.60}")
    return op.replace(error=tuple(_own(checks.probabilities(x, "error")) for x in both))
