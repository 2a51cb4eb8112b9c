"""Batch O of the public reports: the large tools. See `modelling` for the method."""

import math

from noe_ref.circuits.operations import Assign, Gate, Measure
from tests.conformance.blind.gates_g import with_digits
from tests.conformance.blind.modelling import InCircuits, at_sites, register_of
from tests.conformance.blind.other_passes_k import gates_close_up_over_idle_qubits
from tests.conformance.blind.other_tools_j import each_bit_from_its_own_qubit
from tests.conformance.blind.passes_c import cancelled_around, following, plain
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.sites import guarded_like, is_gate, named


def unconditioned_in_a_run(belongs):
    def rule(s):
        fits = belongs(s.op) and s.op.condition is not None
        fits = fits and any(belongs(s.on_wire(direction)) for direction in (-1, 1))
        return fits and [s.op.replace(condition=None)]

    return rule


def is_turn(op):
    return is_gate(op) and len(op.qubits) == 1


def is_linear(op):
    return named(op, "cx", "swap") and not op.controls


def is_cry_on_the_pair(cx, op):
    return plain(op, "cry") and op.qubits == cx.qubits


def parity_with_the_qubit_of_its_bit(gates, last, circuit):
    found = list(gates)
    for op in last:
        other = circuit.bits.index(op.bit)
        is_joint = other < circuit.n_qubits and other not in op.qubits
        around = [Gate("cx", (other, *op.qubits))] * is_joint
        found += [*around, op, *around]
    return found


def inverts_a_result(s):
    """Whether it negates the bit that the last operation to write that bit has measured into."""
    op = s.op
    if not (plain(op, "assign") and getattr(op.value, "bits", ()) == op.bits and len(op.bits) == 1):
        return False
    writers = [other for other in s.block[: s.index] if op.bits[0] in other.writes]
    if not (writers and plain(writers[-1], "measure")):
        return False
    try:
        return [op.value.evaluate({op.bits[0]: x}) % 2 for x in (0, 1)] == [1, 0]
    except (ArithmeticError, ValueError):
        return False


def inversion_ignored(s):
    return inverts_a_result(s) and []


def final_inversion_ignored(s):
    if not inverts_a_result(s):
        return None
    measured = set()
    for other in s.program:
        op = other.op
        if op.blocks or op.condition is not None or measured.intersection(op.qubits):
            return None
        measured.update(op.qubits if op.writes else ())
    return []


def matrix_with_closed_controls(s):
    fits = named(s.op, "u", "unitary") and 0 in s.op.controls
    return fits and [s.op.replace(controls=(1,) * len(s.op.controls))]


def condition_tested_for_each_bit(s):
    op = s.op
    if not (named(op, "assign") and isinstance(op.value, int) and op.condition is not None):
        return None
    if set(op.bits[:-1]).isdisjoint(op.condition.bits):
        return None
    return [Assign((bit,), op.value >> k & 1, op.condition) for k, bit in enumerate(op.bits)]


def is_plain_pair(op):
    return is_gate(op) and len(op.qubits) == 2 and op.condition is None


def fused_in_ascending_order(s):
    fits = is_plain_pair(s.op) and s.op.qubits[0] > s.op.qubits[1]
    fits = fits and any(is_plain_pair(s.on_wire(direction)) for direction in (-1, 1))
    return fits and [s.op.replace(qubits=s.op.qubits[::-1])]


def commuting_writes_exchanged(s):
    pair = s.op, s.sibling(1)
    if not all(isinstance(op, Measure) and op.condition is None for op in pair):
        return None
    first, second = (dict(zip(op.qubits, op.letters, strict=True)) for op in pair)
    clashes = sum(second.get(q, letter) != letter for q, letter in first.items())
    return pair[0].bit == pair[1].bit and clashes % 2 == 0 and {0: [pair[1]], 1: [pair[0]]}


def written_at_the_index_of_its_qubit(s):
    if not plain(s.op, "measure"):
        return None
    bit = f"{register_of(s.op.bit)}[{s.op.qubits[0]}]"
    return bit in s.bits and [s.op.replace(bit=bit)]


def controls_closed_before_a_swap(s):
    fits = 0 in s.op.controls and any(plain(op, "swap") for _, op in following(s))
    return fits and [s.op.replace(controls=(1,) * len(s.op.controls))]


def unknown_rz_squashed_wrongly(s):
    if not (plain(s.op, "rz") and s.op.expressions()):
        return None
    beside = (s.on_wire(direction) for direction in (-1, 1))
    fits = any(plain(op, "cx") and op.qubits[1:] == s.op.qubits for op in beside)
    return fits and [s.op, *guarded_like(s.op, Gate("rx", s.op.qubits, (math.pi / 2,)))]


REPORTS = [
    InCircuits(
        "Qiskit/qiskit/pull/1944",
        "Conditioned gates are collected into the runs on one qubit that are merged. Inferred: "
        "they lose their conditions.",
        at_sites(unconditioned_in_a_run(is_turn)),
        "qubit[2] q; bit a; bit m; a = measure q[0]; h q[1]; if (a) h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/7715",
        "A conditioned CX or swap joins a block of such gates as if it had no condition. Found in "
        "review.",
        at_sites(unconditioned_in_a_run(is_linear)),
        "qubit[3] q; bit a; bit m; a = measure q[2]; x q[0]; cx q[0], q[1]; if (a) cx q[0], q[1]; "
        "m = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/16337",
        "A table says that CX commutes with a CRY on the same control and target, so two cancel "
        "across it. Found in review.",
        at_sites(cancelled_around(("cx",), is_cry_on_the_pair)),
        "qubit[2] q; bit m; x q[0]; h q[1]; cx q[0], q[1]; cry(1.0) q[0], q[1]; cx q[0], q[1]; "
        "m = measure q[1];",
    ),
    InCircuits(
        "amazon-braket/qiskit-braket-provider/pull/135",
        "The number of a measurement's bit is taken for a second qubit, and their parity is read.",
        at_the_end(parity_with_the_qubit_of_its_bit),
        "qubit[2] q; bit[1] c; x q[0]; c[0] = measure q[1];",
    ),
    InCircuits(
        "Quantinuum/pytket-qiskit/issues/367",
        "A converter keeps fifteen digits of an angle. Only a huge angle shows it in a sample.",
        at_sites(with_digits(15)),
        "qubit q; bit m; rx(1234567890123454.0) q; m = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/1943",
        "Where all measurements are final, a result that is to be inverted is not.",
        at_sites(final_inversion_ignored),
        "qubit q; bit m; m = measure q; m = !m;",
    ),
    InCircuits(
        "quantumlib/Cirq/pull/140",
        "An early simulator never inverts a result that is to be inverted.",
        at_sites(inversion_ignored),
        "qubit q; bit m; m = measure q; m = !m; x q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/4549",
        "A gate that is given by its matrix (here also U) has all its added controls on 1.",
        at_sites(matrix_with_closed_controls),
        "qubit[2] q; bit m; negctrl @ U(2.0, 0.3, 0.5) q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "Quantinuum/pytket-extensions/pull/380",
        "A backend ignores the measurements, and reports every qubit. Inferred: so each bit shows "
        "the qubit of its own number.",
        at_the_end(each_bit_from_its_own_qubit),
        "qubit[3] q; bit[2] c; x q[2]; c[0] = measure q[0]; c[1] = measure q[2];",
    ),
    InCircuits(
        "amazon-braket/amazon-braket-default-simulator-python/pull/267",
        "Qubits are renumbered to close the gaps between them. Inferred: for the gates, and not "
        "for the measurements.",
        at_the_end(gates_close_up_over_idle_qubits),
        "qubit[3] q; bit[2] c; x q[0]; cx q[0], q[2]; c[0] = measure q[0]; c[1] = measure q[2];",
    ),
    InCircuits(
        "Quantinuum/tket/pull/1510",
        "Several bits are set under a condition that is tested anew for each, though they include "
        "its own. Found in review.",
        at_sites(condition_tested_for_each_bit),
        "qubit q; bit[2] c; x q; c[0] = measure q; if (c[0]) c = 2;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/pull/238",
        "Fusion expands the matrices of gates on two qubits wrongly. Inferred: one that meets "
        "another takes its qubits in ascending order.",
        at_sites(fused_in_ascending_order),
        "qubit[2] q; bit[2] c; x q[0]; cx q[0], q[1]; cx q[1], q[0]; c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/16023",
        "Measurements of commuting Paulis are thought to commute though they write one bit. "
        "Inferred: two in a row change places.",
        at_sites(commuting_writes_exchanged),
        "qubit[2] q; bit m; x q[0]; m = measure q[0]; m = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/2",
        "A result goes to the index of its qubit, whichever was asked for.",
        at_sites(written_at_the_index_of_its_qubit),
        "qubit[2] q; bit[2] c; x q[0]; c[1] = measure q[0];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/5081",
        "Removing a swap rebuilds the gates before it from their angles and qubits alone. "
        "Inferred: their controls on 0 become controls on 1.",
        at_sites(controls_closed_before_a_swap),
        "qubit[2] q; bit[2] c; negctrl @ x q[0], q[1]; swap q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket/issues/2152",
        "An RZ by an unknown angle (here one that reads bits) on the target of a CX is squashed "
        "wrongly. Inferred: a quarter turn about X is left over.",
        at_sites(unknown_rz_squashed_wrongly),
        "qubit[3] q; bit[2] a; bit m; a[0] = measure q[2]; cx q[0], q[1]; rz(0.5 * uint[2](a)) "
        "q[1]; cx q[0], q[1]; m = measure q[1];",
    ),
]
