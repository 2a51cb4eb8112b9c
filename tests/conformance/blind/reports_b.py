"""Batch B of the public reports. See `modelling` for how they are modelled."""

import itertools

import noe_ref as noe
from noe_ref.circuits.operations import Assign, If, Measure, walk
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind.modelling import (
    InCircuits,
    at_sites,
    equality,
    measures_only_at_the_end,
    register_of,
)
from tests.conformance.blind.sites import is_gate, named, rewritten, share_a_qubit
from tests.conformance.subjects import bare

CLIFFORDS = ("h", "s", "sdg", "sx", "sxdg", "x", "y", "z")


def is_conditioned_gate(op, width):
    return is_gate(op) and len(op.qubits) == width and op.condition is not None


def is_branch(op):
    return op.name == "if_" or op.condition is not None


def lost_after_a_gap(s):
    if not (named(s.op, "measure") and measures_only_at_the_end(s) and s.op.bit in s.bits):
        return None
    written = {name for other in s.program for name in other.op.writes}
    return not written.issuperset(s.bits[: s.bits.index(s.op.bit)]) and []


def second_nested_if_skipped(s):
    def is_nested(op):
        return named(op, "if_") and any(map(is_branch, op.then))

    return is_nested(s.op) and is_nested(s.sibling(-1)) and [s.op.replace(then=())]


def lone_gate_unconditioned(s):
    alone = not is_gate(s.on_wire(-1)) and not is_gate(s.on_wire(1))
    return named(s.op, "h") and is_conditioned_gate(s.op, 1) and alone and [s.with_test(None)]


def unconditioned_after_a_block(s):
    before = s.on_wire(-1)
    fits = is_gate(before) and len(before.qubits) == 2 and before.condition is None
    return fits and is_conditioned_gate(s.op, 1) and [s.with_test(None)]


def tests_all_the_bits(s):
    bits, number = equality(s.op.condition)
    if len(bits) != 1 or bits[0] not in s.bits:
        return None
    alone = sum(register_of(name) == register_of(bits[0]) for name in s.bits) == 1
    merged = noe.Expression("bits", *s.bits)
    return alone and len(s.bits) > 1 and [s.with_test(merged == number << s.bits.index(bits[0]))]


def reset_by_postselection(circuit):
    if not any(op.name == "reset" for op in walk(circuit.operations)):
        return circuit

    def forced(s):
        return named(s.op, "reset") and [Measure(s.op.qubits, "forced", 0, None, s.op.condition)]

    return rewritten(circuit.declare("forced", hidden=True), forced)


def else_if_dropped(s):
    chained = isinstance(s.op, If) and len(s.op.otherwise) == 1 and is_branch(s.op.otherwise[0])
    return chained and [s.op.replace(otherwise=())]


def assigned_before_its_reader(is_meant):
    def rule(s):
        reader = s.sibling(-1)
        if not (bare(s.op, "assign") and is_meant(s.op.value) and is_gate(reader)):
            return None
        reads = reader.condition is not None and set(reader.condition.bits) & set(s.op.bits)
        return reads and {-1: [s.op, reader], 0: []}

    return rule


def only_the_first_bit_guarded(s):
    op = s.op
    if not (named(op, "assign") and isinstance(op.value, int) and op.condition is not None):
        return None
    rest = [Assign(op.bits[1:], op.value >> 1)] if op.bits[1:] else []
    return bool(rest) and [op.replace(bits=op.bits[:1]), *rest]


def reset_conjugated_backwards(s):
    """After Cliffords C comes C†, reset, C, C, where C, reset is due."""

    def is_clifford(op):
        return op.name in CLIFFORDS and op.condition is None and not op.controls

    if not bare(s.op, "reset"):
        return None
    wire = (op for op in reversed(s.block[: s.index]) if share_a_qubit(op, s.op))
    run = list(itertools.takewhile(is_clifford, wire))[::-1]
    return bool(run) and [*inverse(run + run), s.op, *run, *run]


def part_taken_for_the_register(s):
    bits, number = equality(s.op.condition)
    whole = [name for name in s.bits if bits and register_of(name) == register_of(bits[0])]
    fits = len(bits) > 1 and set(bits) <= set(whole)
    return fits and [s.with_test(noe.Expression("bits", *whole) == number)]


def only_the_first_statement_guarded(s):
    op = s.op
    fits = isinstance(op, If) and len(op.then) > 1 and not op.otherwise
    return fits and [op.replace(then=op.then[:1]), *op.then[1:]]


def writes_exchanged(is_meant):
    """A measurement falls behind the next into its bit, which is on another qubit."""

    def rule(s):
        if not bare(s.op, "measure"):
            return None
        for step in range(1, s.step_on_wire(1)):
            other = s.sibling(step)
            if bare(other, "measure") and other.bit == s.op.bit:
                return is_meant(s, other) and {0: [], step: [other, s.op]}
            if any(s.op.bit in x.bits for op in walk([other]) for x in op.expressions()):
                break  # to pass a reader of its bit would be another fault
        return None

    return rule


def waits_for_routing(s, _):
    return is_gate(before := s.on_wire(-1)) and len(before.qubits) > 1


def measurement_lost_between_readers(s):
    a, b = s.sibling(-1), s.sibling(1)
    if not (bare(s.op, "measure") and is_conditioned_gate(a, 2) and is_conditioned_gate(b, 1)):
        return None
    read = all(s.op.bit in op.condition.bits and not share_a_qubit(op, s.op) for op in (a, b))
    return read and []


def tested_for_ones(s):
    bits, _ = equality(s.op.condition)
    ones = 2 ** len(bits) - 1
    return is_gate(s.op) and bits and [s.with_test(noe.Expression("bits", *bits) == ones)]


def unconditioned_after_a_swap(s):
    before = s.on_wire(-1)
    fits = named(s.op, "cx") and before and bare(before, "swap")
    return fits and set(before.qubits) == set(s.op.qubits) and [s.with_test(None)]


REPORTS = [
    InCircuits(
        "NVIDIA/cuQuantum/issues/142",
        "A final measurement is lost if an earlier bit is never written.",
        at_sites(lost_after_a_gap),
        "qubit[2] q; bit[3] c; x q; c[0] = measure q[0]; c[2] = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/1665",
        "Of two nested ifs in a row, the second does not act.",
        at_sites(second_nested_if_skipped),
        "qubit[2] q; bit[3] c; x q[0]; c[1] = measure q[0]; if (c[0]) { if (!c[1]) x q[1]; }"
        "if (!c[0]) { if (c[1]) x q[1]; } c[2] = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/2752",
        "An H with no gate beside it loses its condition when blocks are consolidated.",
        at_sites(lone_gate_unconditioned),
        "qubit q; bit m0; bit m1; m0 = measure q; if (m0) h q; m1 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/3215",
        "A gate of one qubit joins the block of two before it, and loses its condition.",
        at_sites(unconditioned_after_a_block),
        "qubit[2] q; bit m0; bit m1; m0 = measure q[1]; cz q[1], q[0]; if (m0) h q[0];"
        "m1 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/6583",
        "Registers are merged, and the test of a one-bit register then needs all others to be 0.",
        at_sites(tests_all_the_bits),
        "qubit q; bit m0; bit m1; bit m2; x q; m0 = measure q; m1 = measure q; if (m1) x q;"
        "m2 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/7950",
        "A measurement that waits for a routed gate falls behind a later one into the same bit.",
        at_sites(writes_exchanged(waits_for_routing)),
        "qubit[3] q; bit c; ccx q[2], q[1], q[0]; c = measure q[1]; h q[2]; c = measure q[2];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/8675",
        "Routing drops a measurement between two gates, on other qubits, that read its bit.",
        at_sites(measurement_lost_between_readers),
        "qubit[3] q; bit c; x q[1]; if (!c) cx q[0], q[2]; c = measure q[1]; if (!c) h q[2];",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/issues/229",
        "A reset postselects on 0.",
        reset_by_postselection,
        "qubit[2] q; bit m0; h q[0]; cx q[0], q[1]; reset q[0]; m0 = measure q[1];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/issues/286",
        "Of a chain of else-ifs, only the first branch is kept.",
        at_sites(else_if_dropped),
        "qubit q; bit[2] c; if (c[0]) z q; else if (!c[1]) x q; c[0] = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket/issues/1013",
        "A constant is assigned to a register before the gate that should read its old value.",
        at_sites(assigned_before_its_reader(lambda value: isinstance(value, int))),
        "qubit q; bit c; bit d; c = measure q; if (c) x q; c = 1; d = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket/issues/1028",
        "An XOR into a bit is moved before the gate that should read its old value.",
        at_sites(assigned_before_its_reader(lambda value: getattr(value, "kind", "") == "^")),
        "qubit[2] q; bit a; bit c; bit d; x q[1]; a = measure q[1]; c = measure q[1];"
        "if (c) x q[0]; c = c ^ a; d = measure q[0];",
    ),
    InCircuits(
        "Quantinuum/tket/issues/1491",
        "Several bits are set under a condition, and only the first is guarded.",
        at_sites(only_the_first_bit_guarded),
        'qubit q; bit a; bit[2] c; a = measure q; if (a) c = "11";',
    ),
    InCircuits(
        "Quantinuum/tket/issues/2109",
        "A reset is moved through the Cliffords before it with C and its inverse exchanged.",
        at_sites(reset_conjugated_backwards),
        "qubit q; bit m0; h q; sdg q; reset q; m0 = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket/pull/690",
        "A test of some bits of a register, or of all in another order, tests the register.",
        at_sites(part_taken_for_the_register),
        "qubit q; bit[3] c; h q; c[0] = measure q; c[1] = measure q; x q; c[2] = measure q;"
        "if (c[1:2] == 1) x q; c[0] = measure q;",
    ),
    InCircuits(
        "qBraid/qBraid/pull/1411",
        "Only the first statement of an if block stays conditioned.",
        at_sites(only_the_first_statement_guarded),
        "qubit[2] q; bit[2] c; c[0] = measure q[0]; if (c[0]) { x q[0]; x q[1]; }"
        "c[1] = measure q[1];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/7619",
        "Sorting by qubit exchanges two measurements into one bit.",
        at_sites(writes_exchanged(lambda s, other: other.qubits < s.op.qubits)),
        "qubit[2] q; bit c; h q[0]; c = measure q[1]; c = measure q[0];",
    ),
    InCircuits(
        "qutip/qutip-qip/pull/158",
        "A condition's value does not reach the simulator. Inferred: every bit is tested for 1.",
        at_sites(tested_for_ones),
        "qubit q; bit m0; bit m1; m0 = measure q; if (!m0) x q; m1 = measure q;",
    ),
    InCircuits(
        "softwareQinc/staq/issues/67",
        "A CX that follows a swap of its qubits loses its condition.",
        at_sites(unconditioned_after_a_swap),
        "qubit[2] q; bit m0; bit m1; m0 = measure q[0]; x q[0]; swap q[0], q[1];"
        "if (m0) cx q[1], q[0]; m1 = measure q[0];",
    ),
]
