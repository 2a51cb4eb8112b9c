"""Batch F of the public reports: conditions. See `modelling` for the method."""

import itertools

from noe_ref.circuits.operations import Gate, If
from tests.conformance.blind.modelling import InCircuits, at_sites, equality
from tests.conformance.blind.passes_c import (
    plain,
    reads,
    writes,
)
from tests.conformance.blind.sites import is_gate, named, share_a_qubit


def bare(op):
    return plain(op, "measure") and op.is_plain


def measured_before(s):
    return [op for op in s.earlier if op.name.startswith("measure")]


def teleportation_reads_zero(s):
    if not bare(s.op):
        return None
    fixes = [x.op for x in s.program if named(x.op, "x", "z") and equality(x.guard)[0]]
    both = any(a.name != b.name and a.qubits == b.qubits for a, b in itertools.pairwise(fixes))
    return both and sum(map(bare, (x.op for x in s.program))) >= 3 and []


def zero_never_matches(s):
    bits, number = equality(s.op.condition)
    return is_gate(s.op) and bool(bits) and number == 0 and []


def stale_comparison(s):
    if s.parent or not plain(s.op, "assign") or len(s.op.writes) != 1:
        return None
    if getattr(s.op.value, "kind", None) not in ("==", "!=", "<", "<=", ">", ">="):
        return None
    (bit,), overwritten = s.op.writes, False
    if bit in s.op.value.bits:
        return None
    for step, op in enumerate(s.block[s.index + 1 :], 1):
        if overwritten and is_gate(op) and equality(op.condition) == ((bit,), 1):
            return {step: [op.replace(condition=s.op.value)]}
        if writes(op) & set(s.op.value.bits):
            return None
        overwritten |= bit in writes(op)
    return None


def layout_changed_by_a_branch_not_taken(s):
    if not isinstance(s.op, If) or s.op.otherwise or s.parent:
        return None
    pairs = [sorted(op.qubits) for op in s.op.then if is_gate(op) and len(op.qubits) == 2]
    far = [low for low, high in pairs if high - low > 1]
    return bool(far) and [If(s.op.test, s.op.then, (Gate("swap", (far[0], far[0] + 1)),))]


def feeding_measurement_removed(s):
    if s.parent or not bare(s.op) or s.on_wire(1) is not None:
        return None
    return any(s.op.bit in reads(op) for op in s.block[s.index + 1 :]) and []


def results_exchanged_around_feedback(s):
    middle, last = s.sibling(1), s.sibling(2)
    if not (bare(s.op) and named(middle, "x", "y", "z") and bare(last)) or middle.controls:
        return None
    if equality(middle.condition) != ((s.op.bit,), 1) or last.bit == s.op.bit:
        return None
    if share_a_qubit(s.op, middle) or share_a_qubit(s.op, last):
        return None
    return {2: [s.op.replace(bit=last.bit), last.replace(bit=s.op.bit)]}


def own_result_not_seen(s):
    before = s.on_wire(-1)
    fits = named(s.op, "x") and not s.op.controls and bare(before)
    return fits and equality(s.op.condition) == ((before.bit,), 1) and []


def else_dropped(s):
    if not isinstance(s.op, If) or not s.op.otherwise:
        return None
    bits, _ = equality(s.own_test)
    fits = len(bits) == 1 and any(op.bit == bits[0] for op in measured_before(s))
    return fits and [If(s.op.test, s.op.then, ())]


def condition_reads_the_qubit_of_its_number(s):
    bits, number = equality(s.op.condition)
    if not is_gate(s.op) or len(bits) != 1:
        return None
    results = {op.qubits[0]: op.bit for op in s.earlier if bare(op)}
    if bits[0] not in results.values():
        return None
    source = results.get(s.bits.index(bits[0]))
    if source is None:
        return [] if number else [s.op.replace(condition=None)]
    test = type(s.op.condition)("bits", source) == number
    return source != bits[0] and [s.op.replace(condition=test)]


REPORTS = [
    InCircuits(
        "pnnl/NWQ-Sim/issues/12",
        "Inferred: a program with the two corrections of teleportation reads all zeros.",
        at_sites(teleportation_reads_zero),
        "qubit[3] q; bit[3] c; h q[0]; c[0] = measure q[0]; c[1] = measure q[1]; if (c[1]) x "
        "q[2]; if (c[0]) z q[2]; c[2] = measure q[2];",
    ),
    InCircuits(
        "PECOS-packages/PECOS/pull/15",
        "Inferred: a gate's condition whose right side is zero never holds.",
        at_sites(zero_never_matches),
        "qubit[2] q; bit[2] c; c[0] = measure q[0]; if (c == 0) x q[1]; c[1] = measure q[1]; ",
    ),
    InCircuits(
        "Quantinuum/tket/issues/1530",
        "A condition on a bit uses the comparison once stored there, though it was overwritten.",
        at_sites(stale_comparison),
        "qubit[2] q; bit[2] c; bit m; m = c <= 1; m = measure q[0]; if (m) x q[1]; c[1] = measure"
        " q[1]; ",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/8891",
        "The swap that routes a gate in an `if` changes the layout even if it is not taken.",
        at_sites(layout_changed_by_a_branch_not_taken),
        "qubit[3] q; bit[3] c; x q[0]; c[2] = measure q[2]; if (c[2]) { h q[0]; cx q[0], q[2]; } "
        "c[0] = measure q[0]; ",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/15959",
        "The last measurement of a qubit is removed although a condition reads its bit.",
        at_sites(feeding_measurement_removed),
        "qubit[2] q; bit[2] c; x q[0]; c[0] = measure q[0]; if (c[0]) x q[1]; c[1] = measure "
        "q[1]; ",
    ),
    InCircuits(
        "quantumlib/Stim/issues/730",
        "The results before and after a Pauli that feeds back are exchanged.",
        at_sites(results_exchanged_around_feedback),
        "qubit[2] q; bit[2] c; x q[1]; c[0] = measure q[0]; if (c[0]) x q[1]; c[1] = measure "
        "q[1]; ",
    ),
    InCircuits(
        "Qiskit/qiskit-metapackage/issues/1117",
        "An X conditioned on the result just taken from its own qubit sees zero.",
        at_sites(own_result_not_seen),
        "qubit[2] q; bit[2] c; x q[0]; c[0] = measure q[0]; if (c[0]) x q[0]; c[1] = measure q[0];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/7777",
        "The `else` of a test on a measured bit is dropped.",
        at_sites(else_dropped),
        "qubit[2] q; bit[2] c; c[0] = measure q[0]; if (c[0]) { z q[1]; } else { x q[1]; } c[1] ="
        " measure q[1]; ",
    ),
    InCircuits(
        "QuTech-Delft/quantuminspire/issues/134",
        "A condition on bit k reads the result of qubit k.",
        at_sites(condition_reads_the_qubit_of_its_number),
        "qubit[2] q; bit[2] c; x q[1]; c[0] = measure q[1]; if (c[0]) x q[0]; c[1] = measure q[0];",
    ),
]
