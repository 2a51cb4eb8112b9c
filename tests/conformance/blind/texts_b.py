"""Batch B of the public reports: text that is misread. See `modelling` for the method."""

import re

from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import (
    InText,
    in_the_tree,
)

#: An `if` with no else that guards one statement. The groups are the `if`, and the statement.
GUARDED = r"(\bif *\([^;{}]*?\) *)(?:\{\s*([^;{}]+;)\s*\}|(\b[^;{}]+;))(?!\s*else)"


def in_guarded_statements(text, change):
    """`change(head, statement)` gives what replaces an `if`, or None."""
    return re.sub(GUARDED, lambda m: change(m[1], m[2] or m[3]) or m[0], text)


def quantum_registers(text):
    sizes = {name: int(n) for name, n in re.findall(r"qreg +(\w+) *\[(\d+)\]", text)}
    return sizes | {name: int(n) for n, name in re.findall(r"qubit *\[(\d+)\] +(\w+) *;", text)}


def defined_gate_unconditioned(text):
    defined = re.findall(r"\bgate +(\w+)", text)
    return in_guarded_statements(text, lambda _, x: re.match(r"\w*", x)[0] in defined and x)


def broadcast_cut_short(text):
    registers = quantum_registers(text)

    def first_only(head, statement):
        if re.search(r"\b(measure|reset|barrier)\b", statement):
            return None
        cut = re.sub(r"\b\w+(?= *[,;])", lambda m: m[0] + "[0]" * (m[0] in registers), statement)
        return cut != statement and head + cut

    return in_guarded_statements(text, first_only)


def register_as_joint_controls(text):
    registers = quantum_registers(text)

    def joined(m):
        size = registers.get(m[2], 1)
        controls = ", ".join(f"{m[2]}[{k}]" for k in range(size))
        return f"ctrl({size}) @ {m[1]} {controls}," if size > 1 else m[0]

    return re.sub(r"\bctrl *@ *(\w+(?:\([^;]*\))?) +(\w+) *,", joined, text)


def only_the_first_bit_negated(text):
    return re.sub(r"\b(\w+) *= *~ *\1 *;", r"\1[0] = !\1[0];", text)


class ConditionsLostInSubroutines(QASMTransformer):
    def visit_SubroutineDefinition(self, node, inside=False):
        return self.generic_visit(node, True)

    def visit_BranchingStatement(self, node, inside=False):
        self.generic_visit(node, inside)
        return node.if_block if inside and not node.else_block else node


REPORTS = [
    InText(
        "Qiskit/qiskit/issues/11174",
        "A call of a gate that the program defines loses its condition.",
        defined_gate_unconditioned,
        {
            "qasm2": "gate g a { x a; } qreg q[1]; creg c[1]; if(c==1) g q[0]; measure q -> c;",
            "qasm3": "gate g a { x a; } qubit q; bit c; if (c) { g q; } c = measure q;",
        },
    ),
    InText(
        "Qiskit/qiskit/issues/4044",
        "Conditions inside a subcircuit are lost when it is unrolled.",
        in_the_tree(ConditionsLostInSubroutines, "def ", "if"),
        {
            "qasm3": "def f(qubit a) { bit b = measure a; if (b) x a; } qubit q; bit c; f(q);"
            "c = measure q;"
        },
    ),
    InText(
        "QuTech-Delft/qx-simulator/pull/71",
        "Negating several bits negates only the first.",
        only_the_first_bit_negated,
        {"qasm3": "qubit[2] q; bit[2] c; c = measure q; c = ~c;"},
    ),
    InText(
        "itsubaki/qasm/issues/5",
        "A register under `ctrl @` acts as joint controls, and not one qubit at a time.",
        register_as_joint_controls,
        {"qasm3": "qubit[2] q; qubit[2] r; bit[2] c; x q[0]; ctrl @ x q, r; c = measure r;"},
    ),
    InText(
        "quantumlib/Cirq/issues/8359",
        "A conditioned gate on a whole register acts on its first qubit alone.",
        broadcast_cut_short,
        {
            "qasm2": "qreg q[2]; creg c[2]; if(c==0) x q; measure q -> c;",
            "qasm3": "qubit[2] q; bit[2] c; if (c == 0) x q; c = measure q;",
        },
    ),
]
