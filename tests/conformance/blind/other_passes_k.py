"""Batch K of the public reports: other tools' passes. See `modelling` for the method."""

import itertools

from noe_ref.circuits.expressions import bit
from noe_ref.circuits.operations import Gate, If, walk
from tests.conformance.blind.modelling import InCircuits, at_sites, equality
from tests.conformance.blind.passes_c import following, is_plain_turn, plain, reads
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.sites import is_gate, named


def moved(op, places):
    return op.replace(qubits=tuple(places[q] for q in op.qubits))


def without_idle_qubits(operations):
    """The new place of each qubit that is used."""
    used = sorted({q for op in operations for q in op.qubits})
    return {q: k for k, q in enumerate(used)}


def swaps_elided_and_forgotten(gates, last, circuit):
    places, kept = list(range(circuit.n_qubits)), []
    for op in gates:
        if plain(op, "swap"):
            a, b = op.qubits
            places[a], places[b] = places[b], places[a]
        else:
            kept.append(moved(op, places))
    return [*kept, *last]


def shared_operands_remapped_twice(s):
    if not plain(s.op, "crz"):
        return None
    places = without_idle_qubits(other.op for other in s.program)
    if not all(places[q] in places for q in s.op.qubits):
        return None  # the tool raises an error
    used = list(places)
    return [moved(s.op, {q: used[places[places[q]]] for q in s.op.qubits})]


def gates_merged_across_a_reset(s):
    if not (plain(s.op, "reset") and is_gate(s.sibling(-1))):
        return None
    rest = s.block[s.index + 1 :]
    run = list(itertools.takewhile(lambda op: is_gate(op) and op.condition is None, rest))
    return {0: [*run, s.op]} | {step: [] for step in range(1, len(run) + 1)}


def merged_in_reverse(s):
    if not is_plain_turn(s.op) or s.op.expressions():
        return None
    run = list(
        itertools.takewhile(lambda x: is_plain_turn(x[1]) and not x[1].expressions(), following(s))
    )
    return {0: [*(op for _, op in reversed(run)), s.op]} | {step: [] for step, _ in run}


def routing_swaps_not_followed(s):
    if not (is_gate(s.op) and len(s.op.qubits) == 2):
        return None
    start, end = s.op.qubits
    step = 1 if end > start else -1
    swaps = [Gate("swap", (q, q + step)) for q in range(start, end, step)]
    return len(swaps) > 1 and [*swaps, s.op]


def target_not_remapped(s):
    controlled = named(s.op, "cx", "cy", "cz", "ch", "cp", "crx", "cry", "crz") or s.op.controls
    if not (controlled and len(s.op.qubits) == 2):
        return None
    control, target = s.op.qubits[0], s.n_qubits - 1 - s.op.qubits[1]
    return control != target and [s.op.replace(qubits=(control, target))]


def gates_close_up_over_idle_qubits(gates, last, _):
    places = without_idle_qubits([*gates, *last])
    return [*(moved(op, places) for op in gates), *last]


def fold_straddles_a_cx(s):
    if not (plain(s.op, "ry") and plain(s.on_wire(1), "cx")) or s.op.expressions():
        return None
    return {0: [], s.step_on_wire(1): [s.on_wire(1), s.op]}


def loop_with_feedback_removed(s):
    if not named(s.op, "for_"):
        return None
    branches = (op for op in walk(s.op.body) if named(op, "if_") or op.condition is not None)
    return any(map(reads, branches)) and []


def open_controls_closed(s):
    return 0 in s.op.controls and [s.op.replace(controls=(1,) * len(s.op.controls))]


def register_tested_by_its_first_bit(s):
    bits, number = equality(s.own_test)
    fits = len(bits) > 1 and not named(s.op, "while_")
    return fits and [s.with_test(bit(bits[0]) == number)]


def measurement_of_an_elif_hoisted(s):
    if not named(s.op, "if_"):
        return None
    then, otherwise = s.op.blocks
    if len(otherwise) != 2 or not plain(otherwise[0], "measure"):
        return None
    first, branch = otherwise
    is_elif = (named(branch, "if_") or branch.condition is not None) and first.bit in reads(branch)
    return is_elif and [first, If(s.op.test, then, (branch,))]


def comparison_taken_to_be_with_zero(s):
    bits, number = equality(s.own_test)
    fits = named(s.op, "if_") and all(s.op.blocks) and len(bits) == 1 and number == 1
    return fits and [s.with_test(bit(bits[0]) == 0)]


def swap_keeps_the_phases_of_iswap(s):
    if not plain(s.op, "swap"):
        return None
    return [*(Gate("s", (q,)) for q in s.op.qubits), Gate("cz", s.op.qubits), s.op]


REPORTS = [
    InCircuits(
        "qBraid/qBraid/pull/1211",
        "Converting the gates turns swaps into a relabelling, which is then lost. Found in review.",
        at_the_end(swaps_elided_and_forgotten),
        "qubit[2] q; bit[2] c; x q[0]; swap q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "qBraid/pyqasm/pull/332",
        "Removing idle qubits renumbers the shared operands of CRZ repeatedly. Inferred: twice.",
        at_sites(shared_operands_remapped_twice),
        "qubit[4] q; bit m; z q[2]; x q[3]; h q[0]; crz(3.0) q[3], q[0]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "openqasm/qe-compiler/pull/244",
        "Runs of gates are merged across a lowered reset. Inferred: the later run moves ahead.",
        at_sites(gates_merged_across_a_reset),
        "qubit q; bit m; h q; reset q; x q; m = measure q;",
    ),
    InCircuits(
        "QuTech-Delft/OpenSquirrel/pull/425",
        "One-qubit gates in a row are merged in the opposite order.",
        at_sites(merged_in_reverse),
        "qubit q; bit m; ry(1.0) q; h q; m = measure q;",
    ),
    InCircuits(
        "QuTech-Delft/OpenSquirrel/pull/557",
        "A router inserts swaps, and no operation follows its qubits (modelled on a line).",
        at_sites(routing_swaps_not_followed),
        "qubit[3] q; bit[3] c; x q[0]; cx q[0], q[2]; c = measure q;",
    ),
    InCircuits(
        "QuTech-Delft/OpenSquirrel/pull/620",
        "A mapping mishandles controlled gates. Inferred: it reverses all qubits but the target.",
        at_sites(target_not_remapped),
        "qubit[3] q; bit[3] c; x q[1]; cx q[1], q[2]; c = measure q;",
    ),
    InCircuits(
        "unitaryfoundation/mitiq/issues/1180",
        "Gates move down into the places of idle qubits. Inferred: measurements stay put.",
        at_the_end(gates_close_up_over_idle_qubits),
        "qubit[3] q; bit[2] c; x q[0]; cx q[0], q[2]; c[0] = measure q[0]; c[1] = measure q[2];",
    ),
    InCircuits(
        "unitaryfoundation/mitiq/issues/209",
        "The last part of a folded RY lands after the next CX. Inferred: whenever a CX is next.",
        at_sites(fold_straddles_a_cx),
        "qubit[2] q; bit[2] c; ry(2.0) q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/issues/284",
        "A `for` loop that cannot be folded, as it branches on measured bits, is removed.",
        at_sites(loop_with_feedback_removed),
        "qubit[2] q; bit a; bit m; x q[0]; a = measure q[0]; for int i in [0:2] { if (a) x q[1];"
        " } m = measure q[1];",
    ),
    InCircuits(
        "amazon-braket/qiskit-braket-provider/pull/141",
        "Converted controlled gates lose the values that their controls need. Found in review.",
        at_sites(open_controls_closed),
        "qubit[2] q; bit m; negctrl @ x q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "amazon-braket/qiskit-braket-provider/pull/294",
        "An `if` compares only a register's first bit with the number. Found in review.",
        at_sites(register_tested_by_its_first_bit),
        "qubit[3] q; bit[2] c; bit m; x q[1]; c[0] = measure q[0]; c[1] = measure q[1]; "
        "if (c == 2) x q[2]; m = measure q[2];",
    ),
    InCircuits(
        "microsoft/qsharp-compiler/issues/475",
        "The measurement that an `else if` tests is made even when the first branch is taken.",
        at_sites(measurement_of_an_elif_hoisted),
        "qubit[2] q; bit a; bit b; bit m; h q[1]; a = measure q[0]; if (!a) { x q[0]; } else { "
        "b = measure q[1]; if (b) z q[0]; } h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "microsoft/qsharp-compiler/pull/288",
        "Lowering an `if` with an `else` assumes that its result is compared with zero.",
        at_sites(comparison_taken_to_be_with_zero),
        "qubit[2] q; bit a; bit m; a = measure q[0]; if (a) { x q[1]; } else { z q[1]; } "
        "m = measure q[1];",
    ),
    InCircuits(
        "qutip/qutip/pull/151",
        "SWAP is wrongly resolved into iSWAP gates. Inferred: the phases of an iSWAP remain.",
        at_sites(swap_keeps_the_phases_of_iswap),
        "qubit[2] q; bit m; h q[0]; swap q[0], q[1]; h q[1]; m = measure q[1];",
    ),
]
