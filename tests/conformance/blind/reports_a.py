"""Batch A of the public reports. See `modelling` for how they are modelled."""

import copy
import re

from openqasm3 import ast
from openqasm3.visitor import QASMTransformer

import noe_ref as noe
from noe_ref.circuits.operations import walk
from tests.conformance.blind.modelling import (
    InCircuits,
    InText,
    at_sites,
    equality,
    in_the_tree,
    measures_only_at_the_end,
    register_of,
)
from tests.conformance.blind.sites import is_gate, named, share_a_qubit
from tests.conformance.subjects import bare


def read_after_the_reset(s):
    step = s.step_on_wire(1)
    fits = bare(s.op, "measure") and (reset := s.sibling(step)) and bare(reset, "reset")
    return fits and {0: [], step: [reset, s.op]}


def wide_register_never_matches(s):
    return len(equality(s.own_test)[0]) > 64 and list(getattr(s.op, "otherwise", ()))


def open_control_taken_as_closed(s):
    zeros = [q for q, value in zip(s.op.qubits, s.op.controls, strict=False) if value == 0]
    touched = {q for op in s.earlier for q in op.qubits}
    inner = s
    while inner.parent is not None:  # in a loop, what is written later has also come before
        if inner.branch in ("for_", "while_"):
            others = (op for op in walk(inner.block) if not op.blocks and op is not s.op)
            touched.update(q for op in others for q in op.qubits)
        inner = inner.parent
    return not touched.issuperset(zeros) and []


def measurement_moved_out_of_a_block(s):
    cx, turn = s.sibling(1), s.sibling(2)
    if not (bare(s.op, "measure") and turn and bare(cx, "cx") and cx.qubits[:1] == s.op.qubits):
        return None
    begun = any(is_gate(op) and cx.qubits[1] in op.qubits for op in s.earlier)
    fits = begun and is_gate(turn) and turn.condition is None and turn.qubits == s.op.qubits
    return fits and {0: [], 2: [turn, s.op]}


def value_lost_among_registers(s):
    bits, number = equality(s.op.condition)
    several = len(set(map(register_of, s.bits))) > 1
    fits = s.op.name == "cx" and len(bits) == 1 and number == 1 and several
    alone = fits and sum(register_of(name) == register_of(bits[0]) for name in s.bits) == 1
    return alone and [s.with_test(noe.bit(bits[0]) == 0)]


def dropped_with_its_successors(s):
    op = s.op
    if not (is_gate(op) and len(op.qubits) == 1 and op.condition is not None):
        return None
    written = {name for other in s.earlier for name in other.writes}
    if not is_gate(s.on_wire(-1)) or written.intersection(op.condition.bits):
        return None
    wires, edits = {*op.qubits, *op.condition.bits}, {}
    for step, other in enumerate(s.block[s.index :]):
        own = {*other.qubits, *other.writes, *(b for x in other.expressions() for b in x.bits)}
        if wires & own:
            wires |= own
            edits[step] = []
    return edits


def inner_condition_overwritten(s):
    return s.branch == "then" and s.op.condition is not None and [s.with_test(None)]


def bits_in_the_order_measured(s):
    if not (named(s.op, "measure") and measures_only_at_the_end(s)):
        return None
    writers = [other.op for other in s.program if other.op.writes]
    if not all(named(op, "measure") and op.bit in s.bits for op in writers):
        return None
    written = {op.bit for op in writers}
    place = sum(bool(op.writes) for op in s.earlier)
    return [s.op.replace(bit=[name for name in s.bits if name in written][place])]


def register_offset_forgotten(s):
    index = re.search(r"\[(\d+)\]", s.op.bit) if named(s.op, "measure") else None
    return index and s.op.bit in s.bits and [s.op.replace(bit=s.bits[int(index[1])])]


def aligned_past_its_reader(s):
    reader = s.sibling(1)
    if not (bare(s.op, "measure") and is_gate(reader) and reader.condition is not None):
        return None

    def depth_after(op):
        return sum(share_a_qubit(op, other) for other in s.later[1:])

    reads = s.op.bit in reader.condition.bits and not share_a_qubit(s.op, reader)
    return reads and depth_after(reader) > depth_after(s.op) and {0: [], 1: [reader, s.op]}


class InnerLoopsUnrolled(QASMTransformer):
    """Unrolls a `for` within a loop if it has a switch, and overlooks any break in the switch."""

    def visit_ForInLoop(self, node, depth=0):
        self.generic_visit(node, (depth or 0) + 1)
        values = node.set_declaration
        if not depth or not any(isinstance(x, ast.SwitchStatement) for x in node.block):
            return node
        if isinstance(values, ast.RangeDefinition):
            ends = values.start, values.end
            if values.step or not all(isinstance(x, ast.IntegerLiteral) for x in ends):
                return node
            rounds = map(ast.IntegerLiteral, range(ends[0].value, ends[1].value + 1))
        else:
            rounds = values.values
        counters = (ast.ClassicalDeclaration(node.type, node.identifier, x) for x in rounds)
        always = ast.BooleanLiteral(True)
        return [
            ast.BranchingStatement(always, [x, *copy.deepcopy(node.block)], []) for x in counters
        ]

    def visit_WhileLoop(self, node, depth=0):
        return self.generic_visit(node, (depth or 0) + 1)


def slices_exclusive(text):
    return re.sub(r"(?<=\w\[)(\d+) *: *(\d+)\]", lambda m: f"{m[1]}:{int(m[2]) - 1}]", text)


def inverted_before_the_power(text):
    return re.sub(
        r"pow\( *- *(\d*\.\d+|1\.0? */ *\d+) *\) *@|inv *@ *pow\( *(\d*\.\d+) *\) *@",
        lambda m: f"pow({m[1] or m[2]}) @ inv @",
        text,
    )


REPORTS = [
    InCircuits(
        "NVIDIA/cuda-quantum/issues/2274",
        "A measurement that a reset follows reports a wrong value. Inferred: that after the reset.",
        at_sites(read_after_the_reset),
        "qubit q; bit m0; h q; m0 = measure q; reset q; h q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/1077",
        "A condition on a register of more than 64 bits does not fire.",
        at_sites(wide_register_never_matches),
        "qubit q; bit[72] c; bit d; if (c == 0) x q; d = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/16867",
        "A gate with a control on 0 is removed where that qubit is known to be 0.",
        at_sites(open_control_taken_as_closed),
        "qubit[2] q; bit m0; negctrl @ x q[0], q[1]; m0 = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/2737",
        "Collecting a block of two qubits moves a measurement behind a CX and the next gate.",
        at_sites(measurement_moved_out_of_a_block),
        "qubit[2] q; bit m0; z q[0]; m0 = measure q[1]; cx q[1], q[0]; h q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/4964",
        "With several registers, routing turns a CX's test of a one-bit register for 1 into 0.",
        at_sites(value_lost_among_registers),
        "qubit[3] q; bit m0; bit m1; m0 = measure q[2]; h q[0]; if (m0) cx q[0], q[1]; h q[0];"
        "m1 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/8040",
        "Routing drops a gate that follows another and reads an unwritten bit, and all after it.",
        at_sites(dropped_with_its_successors),
        "qubit q; bit c; z q; if (!c) x q; c = measure q;",
    ),
    InCircuits(
        "Quantinuum/pytket-qiskit/issues/442",
        "A condition inside a conditioned block is converted wrongly. Inferred: it is lost.",
        at_sites(inner_condition_overwritten),
        "qubit[2] q; bit[3] c; if (!c[0]) { h q[0]; c[1] = measure q[0]; if (c[1]) x q[1]; }"
        "c[2] = measure q[1];",
    ),
    InCircuits(
        "amazon-braket/qiskit-braket-provider/pull/190",
        "The order of the bits is lost in conversion. Inferred: they come in the order measured.",
        at_sites(bits_in_the_order_measured),
        "qubit[2] q; bit[2] c; x q[0]; c[1] = measure q[0]; c[0] = measure q[1];",
    ),
    InCircuits(
        "amazon-braket/qiskit-braket-provider/pull/358",
        "A measurement into a later register goes to that index of the first.",
        at_sites(register_offset_forgotten),
        "qubit[2] q; bit[2] a; bit[2] b; x q[1]; b[1] = measure q[1];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/7622",
        "Aligning to the right moves a measurement behind the gate that reads its bit.",
        at_sites(aligned_past_its_reader),
        "qubit[2] q; bit m0; bit m1; x q[0]; m0 = measure q[0]; if (m0) h q[1]; m1 = measure q[1];",
    ),
    InText(
        "Qiskit/qiskit/issues/16863",
        "An inner loop is unrolled though a switch in it breaks, so the break ends the outer loop.",
        in_the_tree(InnerLoopsUnrolled, "for", "switch", "break"),
        {
            "qasm3": "qubit q; bit c; for int i in [0:1] { x q;"
            "for int j in [0:1] { switch (j) { case 0 { break; } } } } c = measure q;"
        },
    ),
    InText(
        "Qiskit/qiskit/pull/16438",
        "A negative fractional power is taken as the power of the inverse, which differs at -1.",
        inverted_before_the_power,
        {"qasm3": "qubit q; bit c; h q; pow(-0.5) @ z q; s q; h q; c = measure q;"},
    ),
    InText(
        "qBraid/pyqasm/issues/432",
        "A slice of a register leaves out its last member.",
        slices_exclusive,
        {"qasm3": "qubit[3] q; bit[3] c; x q[0:1]; c = measure q;"},
    ),
]
