"""Batch H of the public reports: misread text. See `modelling` for the method."""

import itertools
import re

from openqasm3 import ast, dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.texts_f import (
    CTRL,
    INV,
    NEGCTRL,
    Calls,
    having,
    kinds,
    without_inverses,
)


class ControlledGatesNotInverted(Calls):
    def change(self, call, definition):
        controlled = call.name.name in ("cp", "crx", "cry", "crz", "cu")
        if not definition and (controlled or {CTRL, NEGCTRL} & set(kinds(call))):
            without_inverses(call)


class PhaseLostInAControlledPower(Calls):
    def change(self, call, definition):
        if definition and kinds(call) == [CTRL, ast.GateModifierName.pow]:
            body = definition.body
            definition.body = [
                x for x in body if not isinstance(x, ast.QuantumPhase) or x.modifiers
            ]


class InverseMovedInsideAPower(Calls):
    def change(self, call, _):
        if kinds(call) == [INV, ast.GateModifierName.pow]:
            call.modifiers.reverse()


def sets_an_element(node):
    is_store = isinstance(node, ast.ClassicalAssignment)
    return is_store and isinstance(node.lvalue, ast.IndexedIdentifier)


class StaticStoreOnlyRemembered(QASMTransformer):
    """The store is left out, but a later branch that updates the element starts from it."""

    def visit_Program(self, node):
        branches = [x for x in node.statements if isinstance(x, ast.BranchingStatement)]
        for first, second in itertools.pairwise(branches):
            is_static = not re.search(r"[A-Za-z_]", dumps(first.condition).replace("true", ""))
            updated = [dumps(x.lvalue) for x in second.if_block if sets_an_element(x)]
            stores = first.if_block
            if is_static and all(sets_an_element(x) and dumps(x.lvalue) in updated for x in stores):
                second.if_block.insert(0, ast.BranchingStatement(first.condition, stores, []))
                first.if_block = []
        return node


class SecondInverseOfSxLost(Calls):
    def change(self, call, definition):
        if not definition and call.name.name == "sx" and kinds(call) == [INV, INV]:
            del call.modifiers[0]


class PhaseGateLoweredBeforeControl(Calls):
    def change(self, call, definition):
        for inner in definition.body if definition and CTRL in kinds(call) else ():
            is_call = isinstance(inner, ast.QuantumGate)
            if is_call and inner.name.name in ("p", "phase", "u1") and not inner.modifiers:
                inner.name = ast.Identifier("rz")


REPORTS = [
    InText(
        "quantumlib/qsim/pull/272",
        "The inverse of a controlled gate is applied with the gate's own matrix.",
        having(r"\binv\s*@", ControlledGatesNotInverted),
        {
            "qasm3": "qubit[2] q; bit[2] c; x q[0]; cry(1.0) q[0], q[1]; inv @ cry(1.0) "
            "q[0], q[1]; c[1] = measure q[1];"
        },
    ),
    InText(
        "Qiskit/qiskit/issues/5587",
        "A controlled power of a gate mishandles its global phase. Inferred: the phase is lost.",
        having(r"(?s)gphase.*\bctrl\s*@\s*pow\b", PhaseLostInAControlledPower),
        {
            "qasm3": "gate g a { U(0.6, 0.8, 4.0) a; gphase(-2.4); } qubit[2] q; bit[2] c; h"
            " q[0]; ctrl @ pow(2) @ g q[0], q[1]; h q[0]; c[0] = measure q[0];"
        },
    ),
    InText(
        "PennyLaneAI/pennylane/issues/5812",
        "The inverse of a fractional power is taken as the power of the inverse.",
        having(r"\binv\s*@\s*pow\b", InverseMovedInsideAPower),
        {"qasm3": "qubit q; bit m; pow(0.5) @ h q; inv @ pow(0.5) @ h q; m = measure q;"},
    ),
    InText(
        "microsoft/qdk/pull/3706",
        "A store into an array under a constant `if` is lost, unless a later branch updates it.",
        having(r"(?s)\barray\b.*\bif\b", StaticStoreOnlyRemembered),
        {
            "qasm3": "qubit[2] q; bit[2] c; array[int[8], 1] v = {0}; if (2 < 3) { v[0] = 2;"
            " } h q[0]; c[0] = measure q[0]; if (c[0]) { v[0] += 1; } if (v[0] == "
            "2) x q[1]; c[1] = measure q[1];"
        },
    ),
    InText(
        "PennyLaneAI/pennylane/issues/1119",
        "The inverse of an inverted SX is wrong. Inferred: it stays inverted.",
        having(r"\binv\s*@\s*inv\b", SecondInverseOfSxLost),
        {"qasm3": "qubit q; bit m; sx q; inv @ inv @ sx q; m = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/pull/5044",
        "A phase gate in a definition becomes RZ before the definition is controlled.",
        having(r"(?s)\bgate\s+(\w+)\b.*\bctrl\b[^;]*@\s*\1\b", PhaseGateLoweredBeforeControl),
        {
            "qasm3": "gate g a { p(3.0) a; } qubit[2] q; bit m; h q[0]; ctrl @ g q[0], q[1];"
            " h q[0]; m = measure q[0];"
        },
    ),
]
