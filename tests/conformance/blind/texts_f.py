"""Batch F of the public reports: misread text. See `modelling` for how they are modelled."""

import re

from openqasm3 import ast
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText, in_the_tree

OLD = r"OPENQASM\s+2"
INV, CTRL, NEGCTRL = (ast.GateModifierName[name] for name in ("inv", "ctrl", "negctrl"))


def kinds(node):
    return [each.modifier for each in node.modifiers]


def without_inverses(node):
    node.modifiers = [each for each in node.modifiers if each.modifier != INV]


class Calls(QASMTransformer):
    """`change(call, definition)` sees each call. The definition is None for a standard gate."""

    def visit_Program(self, node):
        defined = (x for x in node.statements if isinstance(x, ast.QuantumGateDefinition))
        self.defined = {each.name.name: each for each in defined}
        return self.generic_visit(node)

    def visit_QuantumGate(self, node):
        return self.change(node, self.defined.get(node.name.name)) or node


class RotationsNotInverted(Calls):
    def change(self, call, definition):
        if definition and kinds(call) == [INV]:
            names = [x.name.name if isinstance(x, ast.QuantumGate) else "" for x in definition.body]
            if set(names) <= {"rx", "ry", "rz"}:
                without_inverses(call)


class DecompositionNotInverted(Calls):
    def change(self, call, definition):
        if definition and definition.arguments and kinds(call) == [INV]:
            without_inverses(call)


class PhaseLostUnderControl(Calls):
    def change(self, call, definition):
        if definition and CTRL in kinds(call):
            body = definition.body
            definition.body = [
                x for x in body if not isinstance(x, ast.QuantumPhase) or x.modifiers
            ]


class InverseClosesControls(Calls):
    def change(self, call, _):
        if INV in kinds(call):
            for each in call.modifiers[kinds(call).index(INV) :]:
                each.modifier = CTRL if each.modifier == NEGCTRL else each.modifier


class LoneOperationTakesTheQubitsInOrder(QASMTransformer):
    def visit_QuantumGateDefinition(self, node):
        only = node.body[0] if len(node.body) == 1 else None
        if isinstance(only, ast.QuantumGate) and len(only.qubits) == len(node.qubits):
            only.qubits = list(node.qubits)
        return node


class InverseKeepsTheOrderOfAngles(Calls):
    def change(self, call, _):
        if call.name.name in ("U", "u3") and kinds(call) == [INV] and len(call.arguments) == 3:
            call.arguments[1:] = call.arguments[:0:-1]


class PhasesTheirOwnInverses(Calls):
    def change(self, call, definition):
        if not definition and call.name.name in ("s", "t") and kinds(call) == [INV]:
            without_inverses(call)


class FirstOfASet(Calls):
    def change(self, call, _):
        if len(call.qubits) == 1:
            for index in getattr(call.qubits[0], "indices", ()):
                if isinstance(index, ast.DiscreteSet):
                    index.values = index.values[:1]


def having(pattern, visitor):
    """`in_the_tree`, for the OpenQASM 3 that has the pattern."""
    misread = in_the_tree(visitor)
    return lambda text: (
        misread(text) if re.search(pattern, text) and not re.search(OLD, text) else text
    )


REPORTS = [
    InText(
        "PennyLaneAI/pennylane/issues/1242",
        "The inverse of a defined gate that holds only rotations is the gate itself.",
        having(r"(?s)\bgate\s+(\w+)\b.*\binv\s*@\s*\1\b", RotationsNotInverted),
        {"qasm3": "gate g a { rx(1.0) a; } qubit q; bit m; rx(1.0) q; inv @ g q; m = measure q;"},
    ),
    InText(
        "PennyLaneAI/pennylane/issues/533",
        "A gate with parameters loses its inverse when it is decomposed.",
        having(r"(?s)\bgate\s+(\w+)\b.*\binv\s*@\s*\1\b", DecompositionNotInverted),
        {
            "qasm3": "gate g(w) a { h a; p(w) a; h a; } "
            "qubit q; bit m; g(1.0) q; inv @ g(1.0) q; m = measure "
            "q;"
        },
    ),
    InText(
        "Quantinuum/guppylang/issues/2001",
        "The global phase in a definition is lost when the gate is controlled.",
        having(r"(?s)\bgate\b[^}]*gphase.*\bctrl\b", PhaseLostUnderControl),
        {
            "qasm3": "gate g a { z a; gphase(pi); } "
            "qubit[2] q; bit[2] c; h q[0]; ctrl @ g q[0], q[1]; h q[0];"
            " c[0] = measure q[0]; "
        },
    ),
    InText(
        "QuTech-Delft/libqasm/issues/51",
        "A gate on a set of indices acts on the first alone.",
        having(r"\[\s*\{", FirstOfASet),
        {"qasm3": "qubit[2] q; bit[2] c; x q[{0, 1}]; c[1] = measure q[1]; "},
    ),
    InText(
        "Qiskit/qiskit/pull/4976",
        "Inverting a gate closes its open controls.",
        having(r"\binv\s*@[^;]*negctrl", InverseClosesControls),
        {"qasm3": "qubit[2] q; bit[2] c; inv @ negctrl @ x q[0], q[1]; c[1] = measure q[1]; "},
    ),
    InText(
        "Qiskit/qiskit/pull/5002",
        "A gate defined by one operation passes its qubits on in the order declared.",
        having(r"\bgate\b[^{]*,[^{]*\{[^;}]*;\s*\}", LoneOperationTakesTheQubitsInOrder),
        {
            "qasm3": "gate g a, b { cx b, a; } "
            "qubit[2] q; bit[2] c; x q[0]; g q[0], q[1]; c[1] = measure "
            "q[1]; "
        },
    ),
    InText(
        "PennyLaneAI/pennylane-lightning/pull/1004",
        "The inverse of a general rotation negates its angles but keeps their order.",
        having(r"\binv\s*@\s*(U|u3)\b", InverseKeepsTheOrderOfAngles),
        {"qasm3": "qubit q; bit m; U(1.5, 0.2, 2.0) q; inv @ U(1.5, 0.2, 2.0) q; m = measure q;"},
    ),
    InText(
        "sandbox-quantum/Tangelo/issues/287",
        "S and T are taken as their own inverses.",
        having(r"\binv\s*@\s*[st]\b", PhasesTheirOwnInverses),
        {"qasm3": "qubit q; bit m; h q; s q; inv @ s q; h q; m = measure q;"},
    ),
]
