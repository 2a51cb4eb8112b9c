"""Batch O of the public reports: other tools' misread text. See `modelling` for the method."""

import copy
import functools

from openqasm3 import ast

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.other_texts_n import PhasesLeftByAnInverse
from tests.conformance.blind.texts_f import (
    CTRL,
    INV,
    NEGCTRL,
    Calls,
    having,
    kinds,
    without_inverses,
)

POW = ast.GateModifierName.pow


def is_controlled(call):
    return CTRL in kinds(call) or NEGCTRL in kinds(call)


class ControlledWrapperLost(Calls):
    def is_defined(self, call):
        return isinstance(call, ast.QuantumGate) and call.name.name in self.defined

    def change(self, call, definition):
        is_wrapper = definition and definition.body and all(map(self.is_defined, definition.body))
        if is_wrapper and is_controlled(call):
            call.modifiers.append(ast.QuantumGateModifier(POW, ast.IntegerLiteral(0)))


class PhaseOfAPowerNegated(Calls):
    def change(self, call, _):
        if not (call.name.name == "U" and POW in kinds(call) and is_controlled(call)):
            return None
        twin = copy.deepcopy(call)
        add = functools.partial(ast.BinaryExpression, ast.BinaryOperator["+"])
        angle = ast.UnaryExpression(ast.UnaryOperator["-"], functools.reduce(add, twin.arguments))
        return [call, ast.QuantumPhase(twin.modifiers, angle, twin.qubits[:-1])]


class DcxReversed(Calls):
    def change(self, call, _):
        if call.name.name == "dcx":
            call.qubits[-2:] = call.qubits[-2:][::-1]


class GlobalPhaseLeftByAnInverse(PhasesLeftByAnInverse):
    def is_phase(self, call):
        return isinstance(call, ast.QuantumPhase)


class NestedInversesAsOne(PhasesLeftByAnInverse):
    """What the copy inverts beforehand is the standard gates that are inverted already."""

    def is_phase(self, call):
        is_standard = isinstance(call, ast.QuantumGate) and call.name.name not in self.defined
        return is_standard and INV in kinds(call)

    def change(self, call, definition):
        if kinds(call).count(INV) > 1:
            without_inverses(call)
            call.modifiers.append(ast.QuantumGateModifier(INV))
        if definition:
            super().change(call, definition)


REPORTS = [
    InText(
        "Jij-Inc/Qamomile/pull/470",
        "Under a control, a defined gate that only calls other defined gates does nothing.",
        having(r"(?s)\bgate\b.*\bgate\b.*ctrl\b", ControlledWrapperLost),
        {
            "qasm3": "gate inner a { x a; } gate outer a { inner a; } qubit[2] q; bit m; x q[0]; "
            "ctrl @ outer q[0], q[1]; m = measure q[1];"
        },
    ),
    InText(
        "munich-quantum-toolkit/core/pull/2041",
        "Folding a power of U gives its global phase the wrong sign, which counts under a control."
        " Found in review. Inferred: the phase is what sets U apart from a rotation.",
        having(r"\bpow\b[^;]*\bU\b", PhaseOfAPowerNegated),
        {
            "qasm3": "qubit[2] q; bit m; h q[0]; ctrl @ pow(2) @ U(0.4, 0.3, 0.2) q[0], q[1]; "
            "sx q[0]; m = measure q[0];"
        },
    ),
    InText(
        "munich-quantum-toolkit/qcec/issues/489",
        "A gate called dcx is taken for the built-in one, whose matrix is wrong. Inferred: its "
        "qubits are exchanged.",
        having(r"\bdcx\b", DcxReversed),
        {
            "qasm3": "gate dcx a, b { cx a, b; cx b, a; } qubit[2] q; bit[2] c; x q[0]; "
            "dcx q[0], q[1]; c = measure q;"
        },
    ),
    InText(
        "QunaSys/quri-sdk/pull/446",
        "The inverse of a defined gate keeps its global phase as it was, which counts under a "
        "control.",
        having(r"(?s)\bgphase\b.*\binv\b", GlobalPhaseLeftByAnInverse),
        {
            "qasm3": "gate g a { gphase(1.0); z a; } qubit[2] q; bit m; h q[0]; "
            "ctrl @ inv @ g q[0], q[1]; sx q[0]; m = measure q[0];"
        },
    ),
    InText(
        "Agony5757/QPanda-lite/issues/28",
        "An inverse within an inverse comes out wrong. Inferred: the two act as one.",
        having(r"(?s)\binv\b.*\binv\b", NestedInversesAsOne),
        {"qasm3": "qubit q; bit m; sx q; inv @ inv @ sx q; m = measure q;"},
    ),
]
