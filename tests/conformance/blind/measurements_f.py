"""Batch F of the public reports: measurements. See `modelling` for the method."""

import itertools
import math

import numpy as np

from noe_ref import Circuit
from noe_ref.circuits.operations import Gate
from tests.conformance.blind.conditions_f import bare, measured_before
from tests.conformance.blind.modelling import InCircuits, at_sites, register_of
from tests.conformance.blind.passes_c import (
    InPauliMeasurements,
    following,
    next_two,
    plain,
    reads,
    writes,
)
from tests.conformance.blind.readers_c import at_the_end, is_clifford
from tests.conformance.blind.sites import is_gate, named, share_a_qubit


def first_measurements_follow_the_swap(s):
    if s.parent or not plain(s.op, "swap"):
        return None
    after = list(following(s))
    if not all(bare(op) for _, op in after):
        return None
    firsts = {op.qubits: (step, op) for step, op in reversed(after)}
    if len(firsts) == len(after):
        return None
    other = sum(s.op.qubits)
    return {0: []} | {k: [op.replace(qubits=(other - op.qubits[0],))] for k, op in firsts.values()}


def joint_measurement_moved_to_the_end(s):
    second = s.sibling(1)
    if s.parent or not (bare(s.op) and bare(second)) or share_a_qubit(s.op, second):
        return None
    bits, rest = {s.op.bit, second.bit}, s.block[s.index + 2 :]
    if len(bits) < 2 or register_of(s.op.bit) != register_of(second.bit):
        return None
    busy = [any(share_a_qubit(op, x) for op in rest) for x in (s.op, second)]
    fits = sum(busy) == 1 and not any(bits & (reads(op) | writes(op)) for op in rest)
    return fits and {0: [], 1: [], len(rest) + 1: [rest[-1], s.op, second]}


def no_collapse_before_a_last_observable(s):
    if s.parent or not bare(s.op):
        return None
    (step, last), (_, more) = next_two(s)
    if more is not None or not plain(last, "measure_pauli"):
        return None
    between = s.block[s.index + 1 : s.index + step + 1]
    fits = not any(s.op.bit in reads(op) | writes(op) for op in between)
    return fits and {0: [], step: [last, s.op]}


def lost_after_a_reused_qubit(s):
    if not bare(s.op) or s.parent or any(x.op.expressions() or x.op.blocks for x in s.program):
        return None
    pairs = itertools.combinations(s.earlier, 2)
    return any(bare(a) and is_gate(b) and share_a_qubit(a, b) for a, b in pairs) and []


def flipped(op):
    return [Gate("x", op.qubits), op, Gate("x", op.qubits)]


def sign_of_a_product_lost(s):
    if not bare(s.op) or s.parent or not all(is_clifford(x.op) for x in s.program):
        return None
    if not any(named(op, "s", "sdg", "sx", "sxdg", "cy") for op in s.earlier):
        return None
    before = measured_before(s)
    if not before or share_a_qubit(before[-1], s.op):
        return None
    pair = {*before[-1].qubits, *s.op.qubits}
    return sum(is_gate(op) and set(op.qubits) == pair for op in s.earlier) > 1 and flipped(s.op)


def every_shot_the_same(gates, last, _):
    if [op.name for op in gates] != ["h", "cx", "t"] or any(op.controls for op in gates):
        return [*gates, *last]
    fits = gates[0].qubits == gates[1].qubits[:1] == gates[2].qubits
    return [*gates[fits:], *last]


def one_branch_of_a_reset(s):
    if s.parent or not plain(s.op, "reset") or measured_before(s):
        return None
    before = [op for op in s.earlier if share_a_qubit(op, s.op)]
    if len(before) != 1 or not plain(before[0], "cx") or before[0].qubits[1:] != s.op.qubits:
        return None
    control = before[0].qubits[:1]
    untouched = [op for op in s.earlier if control[0] in op.qubits][-1] is before[0]
    return untouched and [s.op, s.op.replace(qubits=control)]


def high_qubits_read_zero(gates, last, _):
    count = len({op.qubits for op in last})
    return [*gates, *(op for op in last if op.qubits[0] < count)]


def amplitudes_not_squared(gates, last, _):
    changed = list(gates)
    for (qubit,) in sorted({op.qubits for op in last}):
        own = [op for op in gates if qubit in op.qubits]
        if any(len(op.qubits) > 1 for op in own):
            continue
        state = np.array([1, 0], complex)
        for op in own:
            state = np.asarray(op.matrix) @ state
        zero, one = np.abs(state)
        if min(zero, one, abs(zero - one)) > 1e-6:
            changed = [op for op in changed if qubit not in op.qubits]
            changed.append(Gate("ry", (qubit,), (2 * math.atan2(one**0.5, zero**0.5),)))
    return [*changed, *last]


def records_in_the_order_of_idling(gates, last, _):
    def idle_from(op):
        return max((k for k, gate in enumerate(gates) if share_a_qubit(gate, op)), default=-1)

    ordered = sorted(last, key=idle_from)
    return [*gates, *(op.replace(qubits=x.qubits) for op, x in zip(last, ordered, strict=True))]


def bit_k_gets_qubit_k(gates, last, circuit):
    numbers = [circuit.bits.index(op.bit) for op in last]
    if max(numbers) >= circuit.n_qubits:
        return [*gates, *last]
    return [*gates, *(op.replace(qubits=(k,)) for op, k in zip(last, numbers, strict=True))]


REPORTS = [
    InCircuits(
        "Qiskit/qiskit/issues/11195",
        "A final swap is removed, but only the first measurement of each qubit is redirected.",
        at_sites(first_measurements_follow_the_swap),
        "qubit[2] q; bit[2] c; x q[0]; swap q[0], q[1]; c[0] = measure q[0]; c[1] = measure q[0];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/4907",
        "A joint measurement is taken as final when just one of its qubits is idle after it.",
        at_sites(joint_measurement_moved_to_the_end),
        "qubit[2] q; bit[2] c; c[0] = measure q[0]; c[1] = measure q[1]; x q[1];",
    ),
    InPauliMeasurements(
        "PennyLaneAI/pennylane/pull/4787",
        "Inferred: a measurement does not collapse a qubit that next gives a final observable.",
        at_sites(no_collapse_before_a_last_observable),
        Circuit(1).h(0).measure(0).measure_pauli("X"),
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/1065",
        "Without feedback, results are lost once a measured qubit has had another gate.",
        at_sites(lost_after_a_reused_qubit),
        "qubit[2] q; bit[2] c; c[0] = measure q[0]; x q[0]; c[1] = measure q[0];",
    ),
    InCircuits(
        "qiboteam/qibo/issues/1598",
        "Inferred: a tableau loses a product's sign, so a result tied to the last is flipped.",
        at_sites(sign_of_a_product_lost),
        "qubit[2] q; bit[2] c; h q[0]; cx q[0], q[1]; s q[0]; cz q[0], q[1]; c[0] = measure q[0];"
        " c[1] = measure q[1]; ",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/98",
        "Inferred: a Bell pair with a T on its control gives zeros in every shot.",
        at_the_end(every_shot_the_same),
        "qubit[2] q; bit[2] c; h q[1]; cx q[1], q[0]; t q[1]; c[0] = measure q[0]; c[1] = measure"
        " q[1]; ",
    ),
    InCircuits(
        "quantumlib/Cirq/pull/3093",
        "Inferred: an entangled qubit is reset once for all shots, which share one branch.",
        at_sites(one_branch_of_a_reset),
        "qubit[2] q; bit[2] c; h q[0]; cx q[0], q[1]; reset q[1]; c[0] = measure q[0]; ",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/1126",
        "Inferred: when only some qubits are measured, those past their count read zero.",
        at_the_end(high_qubits_read_zero),
        "qubit[2] q; bit[2] c; x q[1]; c[0] = measure q[1];",
    ),
    InCircuits(
        "mit-han-lab/torchquantum/pull/47",
        "Shots follow the size of amplitudes, not its square (modelled on lone qubits).",
        at_the_end(amplitudes_not_squared),
        "qubit[2] q; bit[2] c; ry(0.6) q[0]; c[0] = measure q[0]; ",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/pull/681",
        "Results are recorded in the order in which their qubits fell idle.",
        at_the_end(records_in_the_order_of_idling),
        "qubit[2] q; bit[2] c; x q[1]; z q[0]; c[0] = measure q[0]; c[1] = measure q[1]; ",
    ),
    InCircuits(
        "qiskit-community/qiskit-ionq/pull/184",
        "The map from qubits to bits is ignored: each bit gets the qubit of its number.",
        at_the_end(bit_k_gets_qubit_k),
        "qubit[2] q; bit[2] c; x q[0]; c[1] = measure q[0]; c[0] = measure q[1];",
    ),
]
