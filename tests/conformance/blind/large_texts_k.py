"""Batch K of the public reports: text in the large tools. See `modelling` for the method."""

import re

from openqasm3 import ast, dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.texts_f import (
    CTRL,
    INV,
    NEGCTRL,
    Calls,
    PhasesTheirOwnInverses,
    having,
    kinds,
    without_inverses,
)

CANCELLED = ("x", "y", "z", "h", "cx", "cy", "cz", "swap", "ccx")
MERGED = ("rx", "ry", "rz", "p", "crx", "cry", "crz", "cp")
COMPUTED_INDEX = r"\w\[[^\]:]*[A-Za-z_][^\]:]*\]\s*[,;]"


class Blocks(QASMTransformer):
    """`change(statements)` gives the statements that replace each list of them."""

    def generic_visit(self, node, context=None):
        node = super().generic_visit(node)
        for field in ("statements", "block", "if_block", "else_block"):
            if isinstance(getattr(node, field, None), list):
                setattr(node, field, self.change(getattr(node, field)))
        return node


def has_a_computed_index(call):
    return any(re.search(r"\[.*[A-Za-z_]", dumps(qubit)) for qubit in call.qubits)


class PairMeetsAfterAComputedIndex(Blocks):
    order = (1, 0, 2)

    def change(self, statements):
        statements = list(statements)
        for k in range(len(statements) - 2):
            three = first, middle, last = statements[k : k + 3]
            if not all(isinstance(x, ast.QuantumGate) and not x.modifiers for x in three):
                continue
            fits = first.name.name == last.name.name and first.name.name in CANCELLED + MERGED
            fits = fits and [*map(dumps, first.qubits)] == [*map(dumps, last.qubits)]
            if fits and has_a_computed_index(middle) and not has_a_computed_index(first):
                statements[k : k + 3] = [three[place] for place in self.order]
        return statements


class PairMeetsBeforeAComputedIndex(PairMeetsAfterAComputedIndex):
    order = (0, 2, 1)


class UItsOwnInverse(Calls):
    def change(self, call, definition):
        if not definition and call.name.name in ("U", "u3") and kinds(call) == [INV]:
            without_inverses(call)


class PowerClosesControls(Calls):
    def change(self, call, definition):
        is_matrix = definition or call.name.name in ("U", "u3")
        if is_matrix and ast.GateModifierName.pow in kinds(call):
            for each in call.modifiers[kinds(call).index(ast.GateModifierName.pow) :]:
                each.modifier = CTRL if each.modifier == NEGCTRL else each.modifier


class InverseLosesItsCondition(QASMTransformer):
    def visit_BranchingStatement(self, node):
        only = node.if_block[0] if len(node.if_block) == 1 and not node.else_block else None
        if isinstance(only, ast.QuantumGate) and kinds(only)[:1] == [INV]:
            return only
        return self.generic_visit(node)


class EachGateCountsParametersAnew(QASMTransformer):
    def visit_QuantumGateDefinition(self, node):
        names = {each.name for each in node.arguments}
        for call in (x for x in node.body if isinstance(x, ast.QuantumGate)):
            if all(isinstance(x, ast.Identifier) and x.name in names for x in call.arguments):
                first = node.arguments[: len(call.arguments)]
                call.arguments = [*first, *call.arguments[len(first) :]]
        return node


class ConstantsLostAfterAFixedBranch(Blocks):
    def change(self, statements):
        kept, passed = [], False
        for each in statements:
            is_store = isinstance(each, ast.ClassicalAssignment)
            if not (passed and is_store and type(each.rvalue).__name__.endswith("Literal")):
                kept.append(each)
            if isinstance(each, ast.BranchingStatement):
                passed = passed or isinstance(each.condition, ast.BooleanLiteral)
        return kept


class RegistersReadInReverse(QASMTransformer):
    """Only where single qubits are measured, and after the last gate."""

    def visit_Program(self, node):
        registers = []
        for each in (x for x in node.statements if isinstance(x, ast.QubitDeclaration)):
            if each.size is None:
                registers.append([each.qubit])
            elif isinstance(each.size, ast.IntegerLiteral):
                places = map(ast.IntegerLiteral, range(each.size.value))
                registers.append([ast.IndexedIdentifier(each.qubit, [[k]]) for k in places])
        right = [dumps(qubit) for register in registers for qubit in register]
        wrong = [qubit for register in registers[::-1] for qubit in register]
        last = [x for x in node.statements if isinstance(x, ast.QuantumMeasurementStatement)]
        is_final = node.statements[len(node.statements) - len(last) :] == last
        if is_final and all(dumps(x.measure.qubit) in right for x in last):
            for each in last:
                each.measure.qubit = wrong[right.index(dumps(each.measure.qubit))]
        return node


class SubroutineMeasuresIntoTheFirstBits(QASMTransformer):
    def visit_Program(self, node):
        defined = (x for x in node.statements if isinstance(x, ast.SubroutineDefinition))
        self.measuring = {x.name.name: x.return_type for x in defined if "measure" in dumps(x)}
        declared = (x for x in node.statements if isinstance(x, ast.ClassicalDeclaration))
        self.first = next((x for x in declared if isinstance(x.type, ast.BitType)), None)
        return self.generic_visit(node) if self.first else node

    def visit_SubroutineDefinition(self, node):
        return node

    def visit_ClassicalAssignment(self, node):
        is_call = isinstance(node.rvalue, ast.FunctionCall)
        result = self.measuring.get(node.rvalue.name.name) if is_call else None
        if not isinstance(result, ast.BitType):
            return node
        place = zero = ast.IntegerLiteral(0)
        if isinstance(result.size, ast.IntegerLiteral):
            place = ast.RangeDefinition(zero, ast.IntegerLiteral(result.size.value - 1), None)
        name = self.first.identifier
        node.lvalue = ast.IndexedIdentifier(name, [[place]]) if self.first.type.size else name
        return node


class NestedControlsReversed(Calls):
    def change(self, call, _):
        controls = [each for each in call.modifiers if each.modifier in (CTRL, NEGCTRL)]
        call.modifiers = [
            controls.pop() if each.modifier in (CTRL, NEGCTRL) else each for each in call.modifiers
        ]


class InversePhaseClosesItsControls(Calls):
    def change(self, call, definition):
        if definition or call.name.name not in ("p", "u1", "cp") or INV not in kinds(call):
            return
        inner = call.modifiers[kinds(call).index(INV) :]
        controls = [each for each in inner if each.modifier in (CTRL, NEGCTRL)]
        count = sum(getattr(each.argument, "value", 1) for each in controls)
        if count + (call.name.name == "cp") > 1:
            for each in controls:
                each.modifier = CTRL


class SxItsOwnInverse(Calls):
    def change(self, call, definition):
        if not definition and call.name.name == "sx" and kinds(call) == [INV]:
            without_inverses(call)


class SubroutineMeasuresAnotherWire(QASMTransformer):
    """The wire that has the parameter's name is a new one, so it gives 0."""

    def visit_SubroutineDefinition(self, node, _=None):
        return self.generic_visit(node, True)

    def visit_QuantumReset(self, node, inside=False):
        return None if inside else node

    def visit_QuantumMeasurement(self, node, inside=False):
        return ast.IntegerLiteral(0) if inside else node

    def visit_QuantumMeasurementStatement(self, node, inside=False):
        if not inside:
            return node
        zero, store = ast.IntegerLiteral(0), ast.AssignmentOperator["="]
        return node.target and ast.ClassicalAssignment(node.target, store, zero)


REPORTS = [
    InText(
        "PennyLaneAI/pennylane/issues/7349",
        "A captured gate is held back to cancel or merge, across one with a computed index.",
        having(COMPUTED_INDEX, PairMeetsAfterAComputedIndex),
        {
            "qasm3": "qubit[2] q; bit m; for int i in [0:0] { h q[0]; z q[i]; h q[0]; } m = "
            "measure q[0];"
        },
    ),
    InText(
        "PennyLaneAI/pennylane/issues/7803",
        "On a tape, a gate cancels or merges into an earlier one, across one with a computed "
        "index.",
        having(COMPUTED_INDEX, PairMeetsBeforeAComputedIndex),
        {
            "qasm3": "qubit[2] q; bit m; for int i in [0:0] { ry(1.5) q[0]; cx q[i], q[1]; "
            "ry(1.5) q[0]; } m = measure q[0];"
        },
    ),
    InText(
        "zxcalc/pyzx/issues/519",
        "The inverse of a U3 gate is the gate itself.",
        having(r"\binv\s*@\s*(U|u3)\b", UItsOwnInverse),
        {"qasm3": "qubit q; bit m; u3(1.2, 0.3, 0.1) q; inv @ u3(1.2, 0.3, 0.1) q; m = measure q;"},
    ),
    InText(
        "PennyLaneAI/pennylane/issues/3190",
        "A power of a controlled matrix has all its controls on 1.",
        having(r"\bpow\b[^;]*\bnegctrl\b", PowerClosesControls),
        {
            "qasm3": "qubit[2] q; bit m; pow(2) @ negctrl @ U(1.2, 0, 0) q[0], q[1]; m = "
            "measure q[1];"
        },
    ),
    InText(
        "Qiskit/qiskit/issues/6810",
        "A conditioned gate loses its condition when it is inverted.",
        having(r"(?s)\bif\b.*\binv\s*@", InverseLosesItsCondition),
        {
            "qasm3": "qubit[2] q; bit a; bit m; a = measure q[0]; if (a) inv @ x q[1]; m = "
            "measure q[1];"
        },
    ),
    InText(
        "BQSKit/bqskit/issues/275",
        "In a definition, every gate takes its angles from the start of the list of parameters.",
        having(r"\bgate\s+\w+\s*\([^)]*,", EachGateCountsParametersAnew),
        {
            "qasm3": "gate g(a, b) r { rz(a) r; rx(b) r; } qubit q; bit m; g(0.2, 2.5) q; m = "
            "measure q;"
        },
    ),
    InText(
        "Quantinuum/tket2/issues/1779",
        "Removing an `if` on a constant drops the edges that order effects. Inferred: later "
        "outputs of constants are lost.",
        having(r"\bif\s*\(\s*(true|false)\s*\)", ConstantsLostAfterAFixedBranch),
        {"qasm3": "qubit q; bit a; bit m; m = measure q; if (true) { } a = 1;"},
    ),
    InText(
        "Quantinuum/pytket-qiskit/issues/54",
        "With several registers of qubits, the final state is out of order. Inferred: the "
        "registers are reversed.",
        having(r"(?s)\bqubit\b.*\bqubit\b", RegistersReadInReverse),
        {
            "qasm3": "qubit[1] a; qubit[1] b; bit[2] c; x a[0]; c[0] = measure a[0]; c[1] = "
            "measure b[0];"
        },
    ),
    InText(
        "Qiskit/qiskit/pull/14597",
        "A subcircuit's bits keep their own indices, so it measures into the program's first.",
        having(r"(?s)\bdef\b.*\bmeasure\b", SubroutineMeasuresIntoTheFirstBits),
        {
            "qasm3": "def f(qubit a) -> bit { bit b = measure a; return b; } qubit q; bit[2] c; "
            "x q; c[1] = f(q);"
        },
    ),
    InText(
        "Qiskit/qiskit/issues/16410",
        "Nested control modifiers are combined with their values in reverse.",
        having(r"\bctrl\b[^;]*\bnegctrl\b|\bnegctrl\b[^;]*\bctrl\b", NestedControlsReversed),
        {
            "qasm3": "qubit[3] q; bit m; x q[0]; ctrl @ negctrl @ x q[0], q[1], q[2]; m = "
            "measure q[2];"
        },
    ),
    InText(
        "Qiskit/qiskit/pull/15181",
        "The inverse of a phase with several controls has them all on 1.",
        having(r"\binv\s*@[^;]*\bnegctrl\b", InversePhaseClosesItsControls),
        {
            "qasm3": "qubit[3] q; bit m; h q[2]; inv @ negctrl(2) @ p(2.5) q[0], q[1], q[2]; "
            "h q[2]; m = measure q[2];"
        },
    ),
    InText(
        "Qiskit/qiskit/pull/5020",
        "An inverse is a changed copy that keeps the gate's matrix. Inferred: that of SX acts "
        "as SX.",
        having(r"\binv\s*@\s*sx\b", SxItsOwnInverse),
        {"qasm3": "qubit q; bit m; sx q; inv @ sx q; m = measure q;"},
    ),
    InText(
        "PennyLaneAI/pennylane/issues/955",
        "An inverted S or T is expanded without its inverse.",
        having(r"\binv\s*@\s*[st]\b", PhasesTheirOwnInverses),
        {"qasm3": "qubit q; bit m; h q; t q; inv @ t q; h q; m = measure q;"},
    ),
    InText(
        "PennyLaneAI/pennylane/pull/7776",
        "In a subroutine, measurement and reset act on a wire with the parameter's name, and "
        "not on the qubit passed.",
        having(r"(?s)\bdef\b.*\b(measure|reset)\b", SubroutineMeasuresAnotherWire),
        {"qasm3": "def f(qubit a) { reset a; } qubit q; bit m; x q; f(q); m = measure q;"},
    ),
]
