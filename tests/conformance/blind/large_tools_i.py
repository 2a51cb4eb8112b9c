"""Batch I of the public reports: the large tools. See `modelling` for the method."""

from openqasm3 import ast

from noe_ref import bit
from noe_ref.circuits.operations import Assign, Reset, walk
from tests.conformance.blind.modelling import InCircuits, InText, at_sites, is_fixed, register_of
from tests.conformance.blind.passes_c import is_surely_one, plain, reads
from tests.conformance.blind.readers_c import at_the_end, with_operations
from tests.conformance.blind.sites import is_gate, named, rewritten
from tests.conformance.blind.texts_f import INV, Calls, having


def phases_of_cu_exchanged(s):
    if not is_fixed(s.op, "cu"):
        return None
    theta, phi, lam, gamma = s.op.angles
    return [s.op.replace(angles=(theta, lam, phi, gamma))]


def cx_lost_after_an_x(s):
    if not (plain(s.op, "cx") and is_surely_one(s, s.op.qubits[0])):
        return None
    on_target = (op for op in s.block[: s.index][::-1] if s.op.qubits[1] in op.qubits)
    return plain(next(on_target, None), "x") and []


def wide_gate_taken_for_the_identity(s):
    if not is_gate(s.op) or len(s.op.qubits) < 3 or s.op.expressions():
        return None
    diagonal = s.op.matrix.diagonal()
    trace = diagonal[0] + diagonal[len(diagonal) // 2]  # its first qubit is the lowest there
    return bool(abs(trace) > 2 - 1e-9) and []


def pair_rotation_read_by_its_prefix(s):
    fits = is_fixed(s.op, "rxx", "rzz")
    return fits and [s.op.replace(name=s.op.name[:2], qubits=s.op.qubits[:1])]


def high_qubits_of_a_subset_read_zero(gates, last, _):
    measured = {op.qubits for op in last}
    return [*gates, *(Reset(q) for q in sorted(measured) if q[0] >= len(measured)), *last]


class NegativePowerOfTheInverse(Calls):
    def change(self, call, _):
        changed = []
        for each in call.modifiers:
            changed.append(each)
            power = each.argument if each.modifier == ast.GateModifierName.pow else None
            is_quotient = isinstance(power, ast.BinaryExpression) and power.op.name == "/"
            leading = power.lhs if is_quotient else power
            if isinstance(leading, ast.UnaryExpression) and leading.op.name == "-":
                each.argument = ast.BinaryExpression(
                    ast.BinaryOperator["-"], ast.IntegerLiteral(0), power
                )
                changed.append(ast.QuantumGateModifier(INV, None))
        call.modifiers = changed


def registers_reported_in_reverse(circuit):
    shown = [name for name in circuit.bits if name not in circuit.hidden_bits]
    swaps = []
    for register in dict.fromkeys(map(register_of, shown)):
        names = [name for name in shown if register_of(name) == register]
        for a, b in zip(names[: len(names) // 2], reversed(names), strict=False):
            swaps += [Assign((each,), bit(a) ^ bit(b)) for each in (a, b, a)]
    ops = circuit.operations
    if not swaps or any(reads(op) for op in ops) or any(named(op, "assign") for op in walk(ops)):
        return with_operations(circuit, [*ops, *swaps])
    mirror = {op.bits[0]: x for op in swaps for x in reads(op) - set(op.bits)}

    def rule(s):
        return bool(s.op.writes) and [s.op.replace(bit=mirror.get(s.op.bit, s.op.bit))]

    return rewritten(circuit, rule)


REPORTS = [
    InCircuits(
        "Qiskit/qiskit/issues/13118",
        "The matrix of CU has its second and third angles exchanged.",
        at_sites(phases_of_cu_exchanged),
        "qubit[2] q; bit m; x q[0]; h q[1]; cu(1.5, 0.2, 2.6, 0) q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/13079",
        "A CX is wrongly removed. Inferred: its control is known to be 1, and an X precedes it on "
        "its target.",
        at_sites(cx_lost_after_an_x),
        "qubit[2] q; bit[2] c; x q[0]; x q[1]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/16852",
        "A gate of over two qubits is removed if the first two entries of its diagonal are those "
        "of the identity.",
        at_sites(wide_gate_taken_for_the_identity),
        "qubit[3] q; bit m; x q[0]; x q[1]; ccx q[0], q[1], q[2]; m = measure q[2];",
    ),
    InCircuits(
        "zxcalc/pyzx/issues/158",
        "RXX and RZZ are read as RX and RZ, by their first letters. Inferred: on the first qubit.",
        at_sites(pair_rotation_read_by_its_prefix),
        "qubit[2] q; bit[2] c; rxx(2.0) q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/1583",
        "Sampling fails if only some qubits are measured. Inferred: those past their count read "
        "zero.",
        at_the_end(high_qubits_of_a_subset_read_zero),
        "qubit[3] q; bit[2] c; x q[2]; c[0] = measure q[1]; c[1] = measure q[2];",
    ),
    InText(
        "munich-quantum-toolkit/core/pull/1603",
        "A negative power becomes a power of the inverse, though it is fractional. Found in "
        "review.",
        having(r"\bpow\s*\(\s*-", NegativePowerOfTheInverse),
        {"qasm3": "qubit q; bit m; sx q; pow(-0.5) @ x q; m = measure q;"},
    ),
    InCircuits(
        "Qiskit/qiskit-ibm-runtime/issues/2904",
        "The bits of each register are reported in reverse.",
        registers_reported_in_reverse,
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
        ways=("exact", "sampled"),
    ),
]
