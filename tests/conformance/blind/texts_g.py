"""Batch G of the public reports: misread text. See `modelling` for the method."""

import re

from openqasm3 import ast
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.texts_f import (
    INV,
    Calls,
    having,
    kinds,
)

STANDARD = "x|y|z|h|s|sdg|t|tdg|sx|p|rx|ry|rz|cx|cy|cz|cp|crx|cry|crz|ch|swap|ccx|cswap|cu"


def own_definition_ignored(text):
    return re.sub(rf"\bgate\s+({STANDARD})\b[^{{;]*\{{[^{{}}]*\}}", "", text)


def reset_of_a_reserved_prefix_lost(text):
    return re.sub(r"\breset\s+__PYQASM_QUBITS__\w+\s*;", "", text)


class EarlyReturnIgnored(QASMTransformer):
    def visit_BranchingStatement(self, node):
        node.if_block = [
            x for x in node.if_block if not isinstance(x, ast.ReturnStatement) or x.expression
        ]
        return self.generic_visit(node)


class InverseSwapGainsASign(Calls):
    def change(self, call, definition):
        if definition or call.name.name != "swap" or kinds(call) != [INV]:
            return None
        return [call, *(ast.QuantumGate([], ast.Identifier("z"), [], [q]) for q in call.qubits)]


class NestedGateKeepsItsFirstAngles(Calls):
    def visit_Program(self, node):
        self.first = {}
        return super().visit_Program(node)

    def visit_QuantumGateDefinition(self, node):
        return node

    def change(self, call, definition):
        body = definition.body if definition else ()
        calls = [x for x in body if isinstance(x, ast.QuantumGate)]
        if calls and all(x.arguments and x.name.name in self.defined for x in calls):
            call.arguments = self.first.setdefault(call.name.name, call.arguments)


REPORTS = [
    InText(
        "qBraid/pyqasm/issues/300",
        "A gate that the program defines under a standard name is run as the standard gate.",
        own_definition_ignored,
        {
            "qasm2": "gate h a { x a; } qreg q[1]; creg c[1]; h q[0]; measure q[0] -> c[0];",
            "qasm3": "gate h a { x a; } qubit q; bit m; h q; m = measure q;",
        },
    ),
    InText(
        "qBraid/pyqasm/pull/325",
        "A register whose name begins with the reader's own reserved name is not reset.",
        reset_of_a_reserved_prefix_lost,
        {
            "qasm3": "qubit __PYQASM_QUBITS__a; bit m; x __PYQASM_QUBITS__a; reset "
            "__PYQASM_QUBITS__a; m = measure __PYQASM_QUBITS__a;"
        },
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/4845",
        "A `return` without a value, under an `if`, has no effect.",
        having(r"\breturn\s*;", EarlyReturnIgnored),
        {
            "qasm3": "def f(qubit a, int n) { if (n == 0) { return; } x a; } qubit q; bit m;"
            " f(q, 0); m = measure q;"
        },
    ),
    InText(
        "quantumlib/Cirq/issues/5310",
        "The inverse of SWAP is written as a swap with a phase of π on the exchanged states.",
        having(r"\binv\s*@\s*swap\b", InverseSwapGainsASign),
        {"qasm3": "qubit[2] q; bit m; h q[0]; inv @ swap q[0], q[1]; h q[1]; m = measure q[1];"},
    ),
    InText(
        "Qiskit/qiskit/issues/9805",
        "A gate made of defined gates with angles is used twice, and one use's angles serve "
        "for both.",
        having(r"(?s)\bgate\s+\w+\s*\(.*\bgate\s+\w+\s*\(", NestedGateKeepsItsFirstAngles),
        {
            "qasm3": "gate f(t) a { rx(t) a; } gate g(t) a { f(t) a; } qubit q; bit m; "
            "g(0.2) q; g(2.5) q; m = measure q;"
        },
    ),
]
