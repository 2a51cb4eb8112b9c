"""Batch J of the public reports: the large tools. See `modelling` for the method."""

import cmath
import math

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.modelling import (
    InCircuits,
    at_sites,
    equality,
    is_fixed,
)
from tests.conformance.blind.other_passes_k import open_controls_closed
from tests.conformance.blind.passes_c import (
    PHASES,
    cu3_without_its_phase,
    following,
    is_multiple,
    next_two,
    plain,
    reads,
    writes,
)
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.sites import guarded_like, is_gate, named, negated


def stale_axis_in_a_phased_turn(s):
    if not (plain(s.op, "u") and is_fixed(s.op, "u")):
        return None
    theta, phi, lam = s.op.angles
    fits = is_multiple(theta, math.pi / 2) != is_multiple(phi, math.pi / 2)
    return fits and is_multiple(phi + lam, math.tau) and [Gate("rx", s.op.qubits, (theta,))]


def flip_folded_into_the_result(s):
    if not (plain(s.op, "measure") and plain(s.on_wire(-1), "x", "y")):
        return None
    return s.on_wire(1) is not None and [s.op, Gate("x", s.op.qubits)]


def axis_not_mirrored(s):
    if not (plain(s.op, "rx", "ry") and is_fixed(s.op, "rx", "ry")):
        return None
    crossed = plain(s.on_wire(-1), "y" if s.op.name == "rx" else "x")
    return crossed and not is_multiple(s.op.angle, math.pi) and [negated(s.op)]


def cx_overtakes_a_folded_block(s):
    if not plain(s.op, "cx"):
        return None
    target = s.op.qubits[1]
    wire = [(step, op) for step, op in following(s) if target in op.qubits][:4]
    if len(wire) < 4:
        return None
    (_, first), (_, again), (step, second), (last_step, last) = wire
    fits = again == s.op and plain(first, "u", "p", "rz") and plain(second, "u", "p", "rz")
    fits = fits and plain(last, "cx") and last != s.op and last.qubits[1] == target
    return fits and {step: [], last_step: [last, second]}


def wide_matrix_replaces_the_past(s):
    def is_wide(op):
        return plain(op, "unitary") and len(op.qubits) > 2

    return any(map(is_wide, s.block[s.index + 1 :])) and []


def qubits_of_cu_exchanged(s):
    return is_fixed(s.op, "cu") and [s.op.replace(qubits=s.op.qubits[::-1])]


def cp_with_cx_on_the_first_pair(s):
    if not is_fixed(s.op, "cp") or s.op.qubits == (0, 1):
        return None
    (control, target), half, cx = s.op.qubits, s.op.angle / 2, Gate("cx", (0, 1))
    there, back = (Gate("p", (target,), (x,)) for x in (half, -half))
    return guarded_like(s.op, Gate("p", (control,), (half,)), cx, back, cx, there)


def cx_with_half_its_rxx(s):
    if not is_fixed(s.op, "cx"):
        return None
    control, target, quarter = s.op.qubits[:1], s.op.qubits[1:], math.pi / 2
    parts = [("ry", control, quarter), ("rxx", s.op.qubits, quarter / 2)]
    parts += [("rx", control, -quarter), ("rx", target, -quarter), ("ry", control, -quarter)]
    return guarded_like(s.op, *(Gate(name, qubits, (x,)) for name, qubits, x in parts))


def controlled_with_determinant_one(s):
    op, n = s.op, len(s.op.controls)
    if not n or len(op.qubits) != n + 1 or named(op, "x", "y", "z"):
        return None
    if not all(isinstance(angle, float) for angle in op.angles):
        return None
    (a, b), (c, d) = op.target_matrix
    phase = cmath.phase(a * d - b * c) / 2
    undone = Gate("gphase", op.qubits[:n], (-phase,), op.condition, op.controls)
    return abs(phase) > 1e-9 and [op, undone]


def inner_open_control_closed(s):
    if not (named(s.op, "unitary") and s.op.controls[:1] == (0,)):
        return None
    return [s.op.replace(controls=(0, *(1 for _ in s.op.controls[1:])))]


def flips_around_a_phase_lost(s):
    before = s.on_wire(-1)
    if not (plain(s.op, "x") and plain(before, "cx") and before.qubits[1:] == s.op.qubits):
        return None
    (_, middle), (step, last) = next_two(s)
    return plain(middle, *PHASES) and last == s.op and {0: [], step: []}


def permutation_mirrored(gates, last, circuit):
    asked = sorted(last, key=lambda op: circuit.bits.index(op.bit))
    qubits = sorted({op.qubits for op in asked})
    if len(qubits) < len(asked):
        return [*gates, *last]
    mirrored = [qubits[-1 - qubits.index(op.qubits)] for op in reversed(asked)]
    source = {op.bit: q for op, q in zip(asked, mirrored, strict=True)}
    return [*gates, *(op.replace(qubits=source[op.bit]) for op in last)]


def inverse_of_t_as_t(s):
    return plain(s.op, "tdg") and [s.op.replace(name="t")]


def lone_qubits_of_a_hard_layer_dropped(s):
    if s.parent or len(s.op.qubits) != 1 or s.op.blocks:
        return None
    depths, layers = {}, []
    for op in s.block:
        wires = {*op.qubits, *reads(op), *writes(op)}
        layers.append(1 + max((depths.get(wire, 0) for wire in wires), default=0))
        depths |= dict.fromkeys(wires, layers[-1])
    beside = (op for op, k in zip(s.block, layers, strict=True) if k == layers[s.index])
    pairs = [op.qubits for op in beside if is_gate(op) and len(op.qubits) == 2]

    def is_placed_by_swapping(k):
        moved = {k: k + 1, k + 1: k}
        return all(abs(moved.get(a, a) - moved.get(b, b)) == 1 for a, b in pairs)

    is_placed = all(abs(a - b) == 1 for a, b in pairs)
    return not (is_placed or any(map(is_placed_by_swapping, range(s.n_qubits - 1)))) and []


def routed_without_the_results(gates, last, circuit):
    held = list(range(circuit.n_qubits))  # the qubit at each place
    if [op.qubits[0] for op in last] != held or any(len(op.qubits) > 2 for op in gates):
        return [*gates, *last]
    routed = []
    for op in gates:
        while len(op.qubits) == 2:
            fixed, moving = map(held.index, op.qubits)
            if abs(fixed - moving) == 1:
                break
            nearer = moving + (1 if fixed > moving else -1)
            routed.append(Gate("swap", (moving, nearer)))
            held[moving], held[nearer] = held[nearer], held[moving]
        routed.append(op.replace(qubits=tuple(map(held.index, op.qubits))))
    return [*routed, *last]


def odd_pulse_undone_too_late(gates, last, _):
    depths = {}
    for op in gates:
        depths |= dict.fromkeys(
            op.qubits, 1 + max((depths.get(q, 0) for q in op.qubits), default=0)
        )
    end = max(depths.values(), default=0)
    waiting = sorted({op.qubits[0] for op in last} & depths.keys())
    return [*gates, *(Gate("x", (q,)) for q in waiting if (end - depths[q]) % 2), *last]


def controlled_u_without_its_phase(s):
    op = s.op
    if not (named(op, "u") and op.controls and all(isinstance(x, float) for x in op.angles)):
        return cu3_without_its_phase(s)
    phase = -(op.angles[1] + op.angles[2]) / 2
    return [op, Gate("gphase", op.qubits[:-1], (phase,), op.condition, op.controls)]


def condition_on_a_last_result_ignored(s):
    if s.parent or not (is_gate(s.op) and equality(s.op.condition)[0]):
        return None
    measured = set()
    for op in s.block:
        if op.blocks or (not named(op, "measure") and measured & set(op.qubits)):
            return None
        measured |= set(op.qubits) if named(op, "measure") else set()
    return [s.op.replace(condition=None)]


REPORTS = [
    InCircuits(
        "Quantinuum/tket/issues/1244",
        "A turn about an axis on the equator is made about X, if just one of its two angles is a "
        "Clifford one.",
        at_sites(stale_axis_in_a_phased_turn),
        "qubit q; bit m; U(pi / 2, 0.3, -0.3) q; h q; m = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/6507",
        "An X or Y before a measurement only inverts the result, though the qubit is used again.",
        at_sites(flip_folded_into_the_result),
        "qubit q; bit[2] c; y q; c[0] = measure q; c[1] = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/684",
        "A half turn is pushed past a partial one with a wrong sign. Inferred: X past RY, or Y "
        "past RX, leaves it as it was.",
        at_sites(axis_not_mirrored),
        "qubit q; bit m; h q; x q; ry(0.9) q; m = measure q;",
    ),
    InCircuits(
        "BQSKit/bqskit/issues/26",
        "Folding a block changes its matrix. Inferred: after CX, a turn, CX and a turn on one "
        "target, a CX from a third qubit overtakes the last turn.",
        at_sites(cx_overtakes_a_folded_block),
        "qubit[3] q; bit m; x q[1]; h q[2]; cx q[0], q[2]; p(0.7) q[2]; cx q[0], q[2]; p(0.9) "
        "q[2]; cx q[1], q[2]; h q[2]; m = measure q[2];",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/13591",
        "The synthesis of a matrix on three or more qubits replaces all that came before it.",
        at_sites(wide_matrix_replaces_the_past),
        "gate g a, b, d { ccx a, b, d; } qubit[3] q; bit[3] c; x q[0]; pow(0.5) @ g q[0], q[1], "
        "q[2]; c = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/6942",
        "CU is read with its two qubits in the other order.",
        at_sites(qubits_of_cu_exchanged),
        "qubit[2] q; bit[2] c; x q[0]; cu(2.0, 0.3, 0.4, 0.5) q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/1338",
        "The two CX gates of a decomposed CP are always on qubits 0 and 1.",
        at_sites(cp_with_cx_on_the_first_pair),
        "qubit[3] q; bit m; x q[1]; h q[2]; cp(2.5) q[1], q[2]; h q[2]; m = measure q[2];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane-aqt/issues/24",
        "The RXX in a decomposed CX turns by half the right angle.",
        at_sites(cx_with_half_its_rxx),
        "qubit[2] q; bit[2] c; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/4065",
        "A gate of one qubit, other than a Pauli, is controlled by its Euler angles, without its "
        "phase.",
        at_sites(controlled_with_determinant_one),
        "qubit[2] q; bit m; h q[0]; ctrl @ h q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/3118",
        "A matrix with a control on 0 goes wrong under another. Inferred: the inner control is "
        "closed.",
        at_sites(inner_open_control_closed),
        "qubit[3] q; bit m; negctrl @ negctrl @ pow(0.5) @ y q[0], q[1], q[2]; m = measure q[2];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/2245",
        "Fusion spoils X, a phase and X after a CX on their qubit. Inferred: the X gates are lost.",
        at_sites(flips_around_a_phase_lost),
        "qubit[2] q; bit m; sx q[1]; cx q[0], q[1]; x q[1]; s q[1]; x q[1]; h q[1]; m = measure "
        "q[1];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane-lightning/issues/375",
        "Final results are transposed wrongly into the order asked. Inferred: the permutation is "
        "mirrored.",
        at_the_end(permutation_mirrored),
        "qubit[3] q; bit[3] c; x q[0]; c[0] = measure q[1]; c[1] = measure q[0]; c[2] = measure "
        "q[2];",
    ),
    InCircuits(
        "Quantinuum/tket/pull/689",
        "Some gates enter a Pauli graph wrongly. Inferred: as in the source of that time, the "
        "inverse of T becomes T.",
        at_sites(inverse_of_t_as_t),
        "qubit q; bit m; sx q; tdg q; h q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/3197",
        "Where one swap cannot place a layer (modelled on a line), its operations on one qubit are"
        " dropped.",
        at_sites(lone_qubits_of_a_hard_layer_dropped),
        "qubit[4] q; bit m; cx q[0], q[3]; x q[1]; m = measure q[1];",
        ways=("compiler",),
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/4793",
        "Routing (modelled on a line) leaves a final measurement of all qubits where it was.",
        at_the_end(routed_without_the_results),
        "qubit[3] q; bit[3] c; x q[0]; cx q[0], q[2]; c = measure q;",
        ways=("compiler",),
    ),
    InCircuits(
        "quantumlib/Cirq/pull/6675",
        "In review, a decoupling pulse was undone only after the final measurement. Inferred: on a"
        " qubit that waits an odd number of layers for it.",
        at_the_end(odd_pulse_undone_too_late),
        "qubit[2] q; bit[2] c; cz q[0], q[1]; h q[0]; c = measure q;",
        ways=("compiler",),
    ),
    InCircuits(
        "quantumlib/Cirq/issues/5959",
        "U is built from RZ, RY and RZ without its phase, which shows under a control.",
        at_sites(controlled_u_without_its_phase),
        "qubit[2] q; bit m; h q[0]; cu(0.4, 1.0, 2.0, 0) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/8571",
        "Saving and loading repeats the X gates around controls on 0, which closes them.",
        at_sites(open_controls_closed),
        "qubit[2] q; bit m; negctrl @ h q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/12281",
        "A sampler takes a measurement for a final one though a gate reads it, and always applies "
        "the gate.",
        at_sites(condition_on_a_last_result_ignored),
        "qubit[2] q; bit a; bit m; ry(1.0) q[0]; a = measure q[0]; if (a) y q[1]; m = measure "
        "q[1];",
    ),
]
