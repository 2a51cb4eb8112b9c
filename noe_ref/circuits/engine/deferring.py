"""The principle of deferred measurement, for small circuits without feedback.

Measuring a qubit is the same as copying it onto a spare qubit with a CX, and measuring that one at
the end. On small kets a gate costs a tenth of what a split into branches does.
"""

from collections.abc import Sequence

import numpy as np

from noe_ref.circuits.operations import Block, Gate, Measure, Operation, Qubits
from noe_ref.core.autodiff import value

#: With the spare ones. Beyond this it pays to drop the impossible branches on the way.
MOST_QUBITS = 11


def deferred(operations: Block, bits: Sequence[str], n_qubits: int) -> tuple[Block, Qubits] | None:
    """Gates alone, and the qubit that holds each of the bits after them.

    None if the circuit is too large, or has anything but plain gates and measurements.
    """
    if n_qubits > MOST_QUBITS or not bits:
        return None
    if not all(
        _is_plain_gate(op) or (isinstance(op, Measure) and op.is_plain) for op in operations
    ):
        return None
    last_use = {q: k for k, op in enumerate(operations) for q in op.qubits}
    gates: list[Operation] = []
    holders: dict[str, int] = {}
    for k, op in enumerate(operations):
        if not isinstance(op, Measure):
            gates.append(op)
            continue
        holders[op.bit] = qubit = op.qubits[0]
        if last_use[qubit] > k:
            gates.append(Gate("cx", (qubit, n_qubits)))
            holders[op.bit], n_qubits = n_qubits, n_qubits + 1
    if n_qubits > MOST_QUBITS or not holders.keys() >= set(bits):
        return None
    return tuple(gates), tuple(holders[name] for name in bits)


def _is_plain_gate(op: Operation) -> bool:
    """Whether it is a gate that reads no bit, and is not a batch."""
    if type(op) is not Gate or op.condition is not None:
        return False
    for angle in op.angles:
        if type(angle) is not float and not isinstance(value(angle), float):
            return False
    return op.unitary is None or np.ndim(value(op.unitary)) == 2
