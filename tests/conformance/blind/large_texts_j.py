"""Batch J of the public reports: text in the large tools. See `modelling` for the method."""

import itertools
import math

from openqasm3 import ast, dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import (
    InText,
)
from tests.conformance.blind.texts_f import CTRL, Calls, PhaseLostUnderControl, having, kinds


class TurnLostAfterAWideCall(QASMTransformer):
    def visit_Program(self, node):
        defined = {x.name.name for x in node.statements if isinstance(x, ast.QuantumGateDefinition)}
        kept, behind = [], set()
        for each in node.statements:
            if isinstance(each, ast.QuantumGate):
                qubits = {dumps(q) for q in each.qubits}
                is_defined = each.name.name in defined
                if len(qubits) == 1 and not is_defined and qubits <= behind:
                    behind -= qubits
                    continue
                behind = behind | qubits if is_defined and len(qubits) > 1 else behind - qubits
            elif not isinstance(each, ast.ClassicalDeclaration):
                behind = set()
            kept.append(each)
        node.statements = kept
        return node


class MatrixOnSortedQubits(Calls):
    def change(self, call, definition):
        if not definition or len(call.modifiers) != 1:
            return
        power = call.modifiers[0]
        if power.modifier.name == "pow" and any(x in dumps(power.argument) for x in "./"):
            call.qubits.sort(key=dumps)


class PhasesOfUnfusedGatesAdded(Calls):
    EIGHTHS = (("h", 4), ("x", 4), ("y", 4), ("z", 4), ("s", 2), ("sx", 2), ("t", 1))  # of π

    def change(self, call, definition):
        if not (definition and CTRL in kinds(call)) or hasattr(definition, "was_fused"):
            return
        definition.was_fused = True
        calls = [x for x in definition.body if isinstance(x, ast.QuantumGate)]
        eighths = 0
        for qubit in definition.qubits:
            wire = [x for x in calls if qubit.name in map(dumps, x.qubits)]
            for is_turn, run in itertools.groupby(wire, lambda x: len(x.qubits) == 1):
                first, *rest = run
                if is_turn and not rest and not first.modifiers:
                    eighths += dict(self.EIGHTHS).get(first.name.name, 0)
        if eighths:
            phase = ast.FloatLiteral(eighths * math.pi / 8)
            definition.body.append(ast.QuantumPhase([], phase, []))


class PhaseOfAToffoliOnItsTarget(Calls):
    def change(self, call, definition):
        body = definition.body if definition and CTRL in kinds(call) else []
        phases = [x for x in body if isinstance(x, ast.QuantumPhase) and not x.modifiers]
        calls = [x for x in body if isinstance(x, ast.QuantumGate)]
        if len(calls) == 1 and calls[0].name.name == "ccx" and not calls[0].modifiers:
            for phase in phases:
                phase.modifiers = [ast.QuantumGateModifier(CTRL, ast.IntegerLiteral(2))]
                phase.qubits = calls[0].qubits[:2]


class FirstCallDefinesTheGate(QASMTransformer):
    def visit_Program(self, node):
        defined = {x.name.name for x in node.statements if isinstance(x, ast.QuantumGateDefinition)}
        first = {}
        for each in node.statements:
            if isinstance(each, ast.QuantumGate) and each.name.name in defined:
                each.arguments = first.setdefault(each.name.name, each.arguments)
        return node


REPORTS = [
    InText(
        "Quantinuum/tket/issues/1554",
        "A gate of one qubit goes wrong after a defined gate of several. Inferred: it is lost.",
        having(r"\bgate\b", TurnLostAfterAWideCall),
        {
            "qasm3": "gate g a, b { s b; } qubit[2] q; bit[2] c; g q[0], q[1]; y q[1]; c = measure"
            " q;"
        },
    ),
    InText(
        "Qiskit/qiskit-aer/issues/1256",
        "A gate that is given by its matrix (here a root of a defined gate) takes its qubits in "
        "ascending order.",
        having(r"(?s)\bgate\b.*\bpow\b", MatrixOnSortedQubits),
        {
            "qasm3": "gate g a, b, d { ccx a, b, d; } qubit[3] q; bit[3] c; x q[2]; x q[0]; "
            "pow(0.5) @ g q[2], q[0], q[1]; c = measure q;"
        },
    ),
    InText(
        "PennyLaneAI/pennylane/issues/10172",
        "Gates that fusion leaves alone still add their phases, which show under a control.",
        having(r"(?s)\bgate\b.*\bctrl\b", PhasesOfUnfusedGatesAdded),
        {
            "qasm3": "gate g a, b { z a; z b; } qubit[3] q; bit m; h q[0]; ctrl @ g q[0], q[1], "
            "q[2]; h q[0]; m = measure q[0];"
        },
    ),
    InText(
        "quantumlib/Cirq/issues/4275",
        "A gate is decomposed without its global phase, also under a control.",
        having(r"(?s)\bgphase\b.*\bctrl\b", PhaseLostUnderControl),
        {
            "qasm3": "gate g a { z a; gphase(2.0); } qubit[2] q; bit m; h q[0]; ctrl @ g q[0], "
            "q[1]; h q[0]; m = measure q[0];"
        },
    ),
    InText(
        "quantumlib/Cirq/issues/6235",
        "When a Toffoli with a global phase is controlled, the phase needs the Toffoli's controls "
        "too.",
        having(r"(?s)\bgphase\b.*\bctrl\b", PhaseOfAToffoliOnItsTarget),
        {
            "qasm3": "gate g a, b, d { ccx a, b, d; gphase(2.0); } qubit[4] q; bit m; h q[0]; ctrl"
            " @ g q[0], q[1], q[2], q[3]; h q[0]; m = measure q[0];"
        },
    ),
    InText(
        "Qiskit/qiskit/issues/8941",
        "Once a circuit is saved and loaded, every call of a defined gate has the first one's "
        "angles.",
        having(r"\bgate\s+\w+\s*\(", FirstCallDefinesTheGate),
        {"qasm3": "gate g(w) a { ry(w) a; } qubit q; bit m; g(0.3) q; g(2.0) q; m = measure q;"},
    ),
]
