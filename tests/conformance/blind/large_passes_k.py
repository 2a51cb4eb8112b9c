"""Batch K of the public reports: the large tools' passes. See `modelling` for the method."""

import itertools
import math

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.modelling import InCircuits, at_sites, equality
from tests.conformance.blind.passes_c import (
    following,
    is_multiple,
    is_plain_turn,
    next_two,
    plain,
    reads,
    writes,
)
from tests.conformance.blind.readers_c import along_the_wire, at_the_end
from tests.conformance.blind.sites import guarded_like, is_gate, named, share_a_qubit


def last_of_a_run_unchecked(s):
    if not plain(s.op, "rx", "ry", "rz", "p"):
        return None
    is_own_inverse = is_multiple(s.op.angle, math.pi if s.op.name == "p" else 2 * math.pi)
    (step, second), (_, third) = next_two(s)
    fits = is_own_inverse and plain(second, s.op.name) and not plain(third, s.op.name)
    return fits and {0: [], step: []}


def z_thought_to_act_on_zero(s):
    if s.parent or not plain(s.op, "z") or s.op.qubits != (0,):
        return None
    before = [op for _, op in along_the_wire(s, -1)]
    return len(before) == 1 and plain(before[0], "h") and []


def first_layer_left_out(s):
    if s.parent or not is_plain_turn(s.op) or s.on_wire(-1) is not None:
        return None
    top = (x for x in s.program if x.parent is None)
    joint = [x for x in top if is_gate(x.op) and len(x.op.qubits) > 1]
    return bool(joint) and all(x.on_wire(-1) is not None for x in joint) and []


def without_swaps(gates):
    """The gates after each swap has become a renaming of the wires."""
    wires, kept = {}, []
    for op in gates:
        qubits = tuple(wires.get(q, q) for q in op.qubits)
        if plain(op, "swap"):
            wires |= zip(op.qubits, qubits[::-1], strict=True)
        else:
            kept.append(op.replace(qubits=qubits))
    return kept


def permutation_forgotten(gates, last, _):
    return [*without_swaps(gates), *last]


def permutation_of_a_box_forgotten(gates, last, _):
    runs = itertools.groupby(gates, lambda op: plain(op, "cx", "rz", "swap"))
    return [*(op for boxed, run in runs for op in (without_swaps(run) if boxed else run)), *last]


def h_before_a_measurement(s):
    return plain(s.op, "measure") and [Gate("h", s.op.qubits), s.op]


def result_lost_with_a_reset(s):
    if not plain(s.op, "measure"):
        return None
    (_, second), (_, third) = next_two(s)
    return s.parent is None and plain(second, "reset") and third is not None and []


def held_gates_follow_the_measurement(s):
    if not plain(s.op, "measure"):
        return None
    if not any(share_a_qubit(op, s.op) or s.op.bit in reads(op) for op in s.later):
        return None
    held = list(itertools.takewhile(lambda x: is_plain_turn(x[1]), along_the_wire(s, -1)))
    return {step: [] for step, _ in held} | {0: [s.op, *(op for _, op in held[::-1])]}


def last_measurement_passes_its_readers(s):
    if s.parent or not plain(s.op, "measure") or any(following(s)):
        return None
    rest = s.block[s.index + 1 :]
    if any(s.op.bit in writes(op) for op in rest):
        return None
    return any(s.op.bit in reads(op) for op in rest) and {0: [], len(rest): [rest[-1], s.op]}


def measurement_slides_ahead_of_a_reader(s):
    if not plain(s.op, "measure"):
        return None
    rows, own, readers = {}, 0, []
    for index, op in enumerate(s.block[: s.index]):
        needed = [*op.qubits, *reads(op)]
        row = 1 + max((rows.get(x, 0) for x in needed), default=0)
        rows |= dict.fromkeys([*op.qubits, *writes(op)], row)
        if share_a_qubit(op, s.op) or s.op.bit in writes(op):
            own, readers = max(own, row), []
        elif is_gate(op) and s.op.bit in reads(op):
            readers.append((index, row))
    passed = [index for index, row in readers if row > own + 1]
    return bool(passed) and {passed[0] - s.index: [s.op, s.block[passed[0]]], 0: []}


def sorted_ahead_of_its_measurement(s):
    before = s.sibling(-1)
    if not (plain(before, "measure") and s.own_test is not None and s.op.qubits):
        return None
    fits = s.op.name != "while_" and before.bit in s.own_test.bits
    fits = fits and not share_a_qubit(before, s.op) and min(s.op.qubits) < before.qubits[0]
    return fits and {-1: [s.op], 0: [before]}


def controlled_sx_without_its_phase(s):
    fits = named(s.op, "sx") and s.op.controls == (1,)
    return fits and guarded_like(s.op, Gate("crx", s.op.qubits, (math.pi / 2,)))


def outside_the_cone_of_final_measurements(s):
    if s.parent or s.index:
        return None
    cone, busy, needed, dropped = set(), set(), set(), {}
    for index, op in reversed(list(enumerate(s.block))):
        is_final = plain(op, "measure") and busy.isdisjoint(op.qubits)
        if is_final or not op.qubits or cone & set(op.qubits) or needed & writes(op):
            cone.update(op.qubits)
            needed |= reads(op)
        else:
            dropped[index] = []
        busy.update(() if is_final else op.qubits)
    return any(writes(s.block[index]) for index in dropped) and dropped


def swaps_named_by_the_current_layout(gates, last, circuit):
    line, routed = list(range(circuit.n_qubits)), []
    for op in (*gates, *last):
        while len(op.qubits) == 2:
            low, high = sorted(map(line.index, op.qubits))
            if high - low < 2:
                break
            routed.append(Gate("swap", (line[low], line[low + 1])))
            line[low], line[low + 1] = line[low + 1], line[low]
        routed.append(op.replace(qubits=tuple(map(line.index, op.qubits))))
    return routed


def later_commuting_block_dropped(s):
    names = ("rxx", "ryy", "rzz")
    if not plain(s.op, *names):
        return None
    earlier = itertools.dropwhile(lambda op: plain(op, s.op.name), s.block[: s.index][::-1])
    pairs = [sorted(op.qubits) for op in earlier if plain(op, *names)]
    return any(b - a > 1 and [a, b] != sorted(s.op.qubits) for a, b in pairs) and []


def gate_passes_a_wide_measurement(s):
    if not is_gate(s.op) or s.own_test is not None:
        return None
    run = list(itertools.takewhile(lambda op: plain(op, "measure"), s.block[: s.index][::-1]))
    fits = len({op.qubits for op in run}) > 2 and any(share_a_qubit(op, s.op) for op in run)
    return fits and not reads(s.op) and {-len(run): [s.op, run[-1]], 0: []}


def basis_gate_with_closed_controls(s):
    one = named(s.op, "x", "y", "z", "h", "p", "rx", "ry", "rz", "swap", "cx")
    fits = (one and s.op.controls == (0,)) or (named(s.op, "x") and len(s.op.controls) == 2)
    return fits and [s.op.replace(controls=(1,) * len(s.op.controls))]


def negation_changes_earlier_tests(s):
    bits, number = equality(s.own_test)
    if len(bits) != 1 or number != 1 or s.op.name == "while_" or bits[0] in writes(s.op):
        return None
    rest = itertools.takewhile(lambda op: bits[0] not in writes(op), s.block[s.index + 1 :])
    tests = (op.test if op.name == "if_" else op.condition for op in rest)
    return (bits, 0) in map(equality, tests) and [s.with_test(s.own_test == 0)]


REPORTS = [
    InCircuits(
        "Qiskit/qiskit/issues/11815",
        "A rotation that is its own inverse cancels the last of its run, whatever that angle is.",
        at_sites(last_of_a_run_unchecked),
        "qubit q; bit m; h q; rz(0) q; rz(2.5) q; h q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/4999",
        "A pass keeps what it knew of an earlier circuit. Inferred: on the first qubit, a Z "
        "after the opening H is dropped.",
        at_sites(z_thought_to_act_on_zero),
        "qubit[2] q; bit m; h q[0]; z q[0]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/81",
        "Routing leaves out the first layer of gates if none of them joins two qubits.",
        at_sites(first_layer_left_out),
        "qubit[2] q; bit[2] c; x q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket/issues/2071",
        "Swaps have become a permutation of the outputs, which resynthesis forgets.",
        at_the_end(permutation_forgotten),
        "qubit[2] q; bit[2] c; x q[0]; swap q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket/issues/126",
        "A run of CX, RZ and swaps is boxed without the permutation that its swaps had become.",
        at_the_end(permutation_of_a_box_forgotten),
        "qubit[2] q; bit[2] c; x q[0]; swap q[0], q[1]; h q[0]; c = measure q;",
    ),
    InCircuits(
        "zxcalc/pyzx/issues/520",
        "After the spiders change colour, a measurement is extracted with an H before it.",
        at_sites(h_before_a_measurement),
        "qubit q; bit m; x q; m = measure q;",
    ),
    InCircuits(
        "zxcalc/pyzx/pull/430",
        "Reduction loses the result of a measurement whose qubit is reset and used again. "
        "Inferred: its bit is not written.",
        at_sites(result_lost_with_a_reset),
        "qubit q; bit[2] c; x q; c[0] = measure q; reset q; c[1] = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/7020",
        "One-qubit gates that are held for fusion come out after a measurement in mid-circuit.",
        at_sites(held_gates_follow_the_measurement),
        "qubit q; bit[2] c; x q; c[0] = measure q; h q; c[1] = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/4870",
        "The last measurement of a qubit is moved to the end, past the gates that read its bit.",
        at_sites(last_measurement_passes_its_readers),
        "qubit[2] q; bit a; bit m; x q[0]; a = measure q[0]; if (a) x q[1]; m = measure q[1];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/4882",
        "Appending keeps only readers behind writers. Inferred: a measurement goes to the "
        "earliest free layer, ahead of a gate that reads its bit.",
        at_sites(measurement_slides_ahead_of_a_reader),
        "qubit[2] q; bit a; bit m; x q[0]; h q[1]; h q[1]; if (a) x q[1]; a = measure q[0]; "
        "m = measure q[1];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/7472",
        "Sorting loses the order of a measurement and a block that reads it. Inferred: a "
        "block on lower qubits comes first.",
        at_sites(sorted_ahead_of_its_measurement),
        "qubit[2] q; bit a; bit m; x q[1]; a = measure q[1]; if (a) x q[0]; m = measure q[0];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/9510",
        "A controlled SX is decomposed wrongly. Inferred: without the phase on its control.",
        at_sites(controlled_sx_without_its_phase),
        "qubit[2] q; bit m; h q[1]; s q[1]; ctrl @ sx q[1], q[0]; h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/15937",
        "The light cone starts from final measurements only, so others outside it are dropped.",
        at_sites(outside_the_cone_of_final_measurements),
        "qubit q; bit m; x q; m = measure q; h q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/1573",
        "Routing names the qubits of a swap by the current layout, not the first. Inferred: "
        "on a line, the lower qubit moves up.",
        at_the_end(swaps_named_by_the_current_layout),
        "qubit[4] q; bit[4] c; x q[0]; cx q[0], q[3]; c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/16855",
        "A block of commuting rotations is lost once an earlier one has changed the layout. "
        "Inferred: after one on distant qubits, on any other pair.",
        at_sites(later_commuting_block_dropped),
        "qubit[3] q; bit m; rzz(0.4) q[0], q[2]; h q[1]; rzz(2.5) q[1], q[2]; h q[1]; "
        "m = measure q[1];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/6293",
        "Routing moves gates round a measurement of three qubits in mid-circuit. Inferred: the "
        "next gate comes before it.",
        at_sites(gate_passes_a_wide_measurement),
        "qubit[3] q; bit[3] c; bit m; c = measure q; x q[0]; m = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/4437",
        "A gate with open controls is not unrolled if its closed form is in the basis, and "
        "runs as that. Inferred: the basis is the standard gates.",
        at_sites(basis_gate_with_closed_controls),
        "qubit[2] q; bit m; negctrl @ x q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/2294",
        "A measured value is negated in place, so earlier conditions on it are negated too.",
        at_sites(negation_changes_earlier_tests),
        "qubit[2] q; bit a; bit m; x q[0]; a = measure q[0]; if (a) x q[1]; if (!a) h q[1]; "
        "m = measure q[1];",
    ),
]
