"""Batch H of the public reports: measurements and conditions. See `modelling` for the method."""

from noe_ref.circuits.operations import Gate, Reset
from tests.conformance.blind.modelling import InCircuits, at_sites, equality, is_fixed
from tests.conformance.blind.passes_c import (
    following,
    is_plain_turn,
    plain,
    reads,
    writes,
)
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.sites import is_gate, named, share_a_qubit


def state_restored_in_order_of_use(s):
    if s.parent or not plain(s.op, "measure") or not any(map(is_gate, s.later)):
        return None
    if any(named(op, "measure") for op in s.earlier):
        return None
    order = list(dict.fromkeys(q for op in s.block for q in op.qubits))
    moves, swaps = dict(zip(sorted(order), order, strict=True)), []
    for q in sorted(moves):
        while (place := moves[q]) != q:
            swaps.append(Gate("swap", (q, place)))
            moves[q], moves[place] = moves[place], place
    step = int(plain(s.sibling(1), "reset") and s.sibling(1).qubits == s.op.qubits)
    return {step: [s.sibling(step), *swaps]}


def tested_qubit_not_collapsed(s):
    if s.parent or not plain(s.op, "measure"):
        return None
    before = [op for op in s.block[: s.index] if share_a_qubit(op, s.op)]
    tested = any(s.op.bit in reads(op) for op in s.block[s.index + 1 :])
    return tested and all(map(is_plain_turn, before)) and [s.op, Reset(s.op.qubits), *before]


def correction_lost_outside_the_block(s):
    fits = is_fixed(s.op, "x", "z") and s.op.qubits[0] > 1 and equality(s.op.condition)[1] == 1
    return fits and sum(named(op, "measure") for op in s.earlier) > 1 and []


def result_in_a_loop_forgotten(s):
    if not named(s.op, "for_"):
        return None
    restored = []
    for bit in dict.fromkeys(op.bit for op in s.op.body if plain(op, "measure")):
        last = next((op for op in s.block[: s.index][::-1] if bit in writes(op)), None)
        if plain(last, "assign") and last.bits == (bit,) and not last.expressions():
            restored.append(last)
    return [s.op, *restored]


def later_flip_comes_first(s):
    if not (plain(s.op, "measure") and s.op.is_plain and s.parent is None):
        return None
    rest = list(following(s))
    if len(rest) != 1 or not plain(rest[0][1], "x"):
        return None
    step, flip = rest[0]
    return {0: [flip, s.op], step: []}


def condition_of_a_gate_ignored(s):
    return is_gate(s.op) and bool(equality(s.op.condition)[0]) and [s.op.replace(condition=None)]


def conditioned_gate_skipped(s):
    return is_gate(s.op) and bool(equality(s.op.condition)[0]) and []


def bits_in_the_order_measured(gates, last, circuit):
    bits = sorted((op.bit for op in last), key=circuit.bits.index)
    return [*gates, *(op.replace(bit=bit) for op, bit in zip(last, bits, strict=True))]


def second_idle_result_is_one(gates, last, _):
    if gates or len(last) != 2 or last[0].qubits == last[1].qubits:
        return [*gates, *last]
    return [last[0], Gate("x", last[1].qubits), last[1]]


REPORTS = [
    InCircuits(
        "PennyLaneAI/pennylane/issues/7990",
        "After a measurement in mid-circuit, the state is laid on the qubits in order of "
        "first use.",
        at_sites(state_restored_in_order_of_use),
        "qubit[3] q; bit[3] c; h q[0]; cx q[0], q[2]; c[0] = measure q[0]; reset q[0]; cx "
        "q[0], q[1]; c[2] = measure q[2];",
    ),
    InCircuits(
        "quantastica/quantum-circuit/issues/5",
        "A measurement that a condition reads leaves the state as it was (modelled on lone "
        "qubits).",
        at_sites(tested_qubit_not_collapsed),
        "qubit[2] q; bit m; bit[2] c; h q[0]; m = measure q[0]; if (m) x q[1]; c[0] = measure"
        " q[0];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/1193",
        "Teleportation fails with blocks of two qubits. Inferred: a correction past them is lost.",
        at_sites(correction_lost_outside_the_block),
        "qubit[3] q; bit a; bit b; bit m; h q[1]; cx q[1], q[2]; a = measure q[0]; b = "
        "measure q[1]; if (b) x q[2]; m = measure q[2];",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/1777",
        "A bit that is set, and then measured into in a `for` loop, has its old value after it.",
        at_sites(result_in_a_loop_forgotten),
        "qubit q; bit m; m = 1; for int i in [0:1] { m = measure q; }",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/3289",
        "An X that follows the last measurement of a qubit is applied before it.",
        at_sites(later_flip_comes_first),
        "qubit q; bit m; x q; m = measure q; x q;",
    ),
    InCircuits(
        "Qiskit/qiskit-addon-cutting/issues/180",
        "The exact simulator ignores the condition of a gate on a bit or a register.",
        at_sites(condition_of_a_gate_ignored),
        "qubit[2] q; bit a; bit m; a = measure q[0]; if (a) x q[1]; m = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/pull/767",
        "With density matrices, the check of a gate's condition fails. Inferred: it never holds.",
        at_sites(conditioned_gate_skipped),
        "qubit[2] q; bit a; bit m; x q[0]; a = measure q[0]; if (a) x q[1]; m = measure q[1];",
    ),
    InCircuits(
        "qBraid/qBraid/pull/1312",
        "Final measurements are merged in the order written, whatever their bits. Found in review.",
        at_the_end(bits_in_the_order_measured),
        "qubit[3] q; bit[3] c; x q[0]; x q[1]; c[2] = measure q[0]; c[1] = measure q[1]; c[0]"
        " = measure q[2];",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/3806",
        "Two untouched qubits are measured into an array, and the second reads one.",
        at_the_end(second_idle_result_is_one),
        "qubit[2] q; bit[2] c; c[0] = measure q[0]; c[1] = measure q[1];",
    ),
]
