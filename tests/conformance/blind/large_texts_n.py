"""Batch N of the public reports: text in the large tools. See `modelling` for the method."""

import copy
import math

from openqasm3 import ast, dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.other_texts_k import expression, written_range
from tests.conformance.blind.readers_c_more import only_where
from tests.conformance.blind.texts_d import in_angles, minus_covers_the_sum
from tests.conformance.blind.texts_f import (
    CTRL,
    INV,
    NEGCTRL,
    Calls,
    PhaseLostUnderControl,
    having,
    kinds,
    without_inverses,
)

POW = ast.GateModifierName.pow
INVERTED_DEFINITION = r"(?s)\bgate\b.*\binv\s*@"
CONTROLLED_DEFINITION = r"(?s)\bgate\b.*ctrl\b"


def plain_names(definition):
    """The names that it calls, with None for any statement but a call without modifiers."""
    return {
        x.name.name if isinstance(x, ast.QuantumGate) and not x.modifiers else None
        for x in definition.body
    }


class InverseOfAnotherBody(Calls):
    """An inverted call takes a copy of the definition, after `alter(body)` has changed that."""

    def visit_Program(self, node):
        self.copies = {}
        statements = []
        for each in super().visit_Program(node).statements:
            statements.append(each)
            if isinstance(each, ast.QuantumGateDefinition) and each.name.name in self.copies:
                statements.append(self.copies[each.name.name])
        node.statements = statements
        return node

    def change(self, call, definition):
        if not (definition and kinds(call).count(INV) % 2):
            return
        twin = copy.deepcopy(definition)
        self.alter(twin.body)
        if dumps(twin) != dumps(definition):
            call.name = twin.name = ast.Identifier(f"{definition.name.name}_altered")
            self.copies[definition.name.name] = twin


def drop_controls(call):
    counts = [x.argument or ast.IntegerLiteral(1) for x in call.modifiers if x.modifier == CTRL]
    if NEGCTRL not in kinds(call) and all(isinstance(x, ast.IntegerLiteral) for x in counts):
        call.qubits = call.qubits[sum(x.value for x in counts) :]
        call.modifiers = [x for x in call.modifiers if x.modifier != CTRL]


class InverseDropsControls(InverseOfAnotherBody):
    def change(self, call, definition):
        super().change(call, definition)
        if kinds(call)[:1] == [INV]:
            drop_controls(call)

    def alter(self, body):
        for each in body:
            if isinstance(each, ast.QuantumGate):
                drop_controls(each)


def undoes(a, b):
    if not all(isinstance(x, ast.QuantumGate) for x in (a, b)):
        return False
    if list(map(dumps, a.qubits)) != list(map(dumps, b.qubits)):
        return False
    first, second = ([x.name.name, *map(dumps, x.arguments)] for x in (a, b))
    if a.modifiers or b.modifiers:
        return kinds(a) + kinds(b) == [INV] and first == second
    if len(first) == len(second) == 2 and first[0] == second[0]:
        return first[1] == f"-{second[1]}" or second[1] == f"-{first[1]}"
    return {first[0], second[0]} in ({"s", "sdg"}, {"t", "tdg"})


class ConjugationInvertedInPlace(InverseOfAnotherBody):
    def alter(self, body):
        if len(body) > 2 and undoes(body[0], body[-1]):
            body[0], body[-1] = body[-1], body[0]


class PermutationInverted(QASMTransformer):
    def visit_QuantumGateDefinition(self, node):
        if len(node.qubits) > 2 and plain_names(node) <= {"x", "cx", "ccx", "swap", "cswap"}:
            node.body.reverse()
        return node


class InverseFourierTransformLost(Calls):
    def change(self, call, definition):
        fits = definition and plain_names(definition) - {"swap"} == {"h", "cp"}
        if fits and kinds(call) == [INV]:
            call.modifiers = [ast.QuantumGateModifier(POW, ast.IntegerLiteral(0))]


class InverseOfADefinitionNotWritten(Calls):
    def change(self, call, definition):
        if definition and set(kinds(call)) == {INV}:
            without_inverses(call)


class InverseOfRxxForgetsItsAngle(Calls):
    def change(self, call, _):
        if call.name.name == "rxx" and kinds(call) == [INV]:
            call.arguments = [ast.FloatLiteral(math.pi / 2)]


def range_in_numbers(loop):
    """As `written_range`, with 1 for a step that is left out and one round for any other loop."""
    loop = copy.copy(loop)
    span = loop.set_declaration
    if isinstance(span, ast.RangeDefinition) and span.step is None:
        loop.set_declaration = ast.RangeDefinition(span.start, span.end, ast.IntegerLiteral(1))
    return written_range(loop) or (0, 1, 0)


class NegativeCountRunsOnce(QASMTransformer):
    def visit_ForInLoop(self, node):
        self.generic_visit(node)
        start, step, end = range_in_numbers(node)
        if step == 1 and end < start - 1:
            node.set_declaration.end = node.set_declaration.start
        return node


class NoRoundsRunOnce(QASMTransformer):
    def visit_ForInLoop(self, node):
        self.generic_visit(node)
        start, step, end = range_in_numbers(node)
        if step == 1 and end == start - 1:
            node.set_declaration.end = node.set_declaration.start
        return node


class NoRepetitionsRunOnce(NoRoundsRunOnce, Calls):
    def change(self, call, definition):
        if definition and kinds(call) == [POW] and dumps(call.modifiers[0].argument) == "0":
            call.modifiers = []


class NegativePowerOfAnIntegerIsZero(QASMTransformer):
    def visit_BinaryExpression(self, node):
        self.generic_visit(node)
        if node.op.name != "**" or not isinstance(node.lhs, ast.IntegerLiteral):
            return node
        power = dumps(node.rhs)
        is_negative = power[0] == "-" and power[1:].isdigit() and int(power) < 0
        return ast.FloatLiteral(0.0) if is_negative and node.lhs.value > 1 else node


class TrueCastToMinusOne(QASMTransformer):
    def visit_Cast(self, node):
        self.generic_visit(node)
        if isinstance(node.type, ast.IntType | ast.UintType) and dumps(node.argument) == "true":
            node.argument = expression("-1")
        return node


class PhasesGainedUnderControl(Calls):
    """`phases(definition)` gives the global phases that a controlled definition gains, as text."""

    def change(self, call, definition):
        if not (definition and {CTRL, NEGCTRL} & set(kinds(call))) or hasattr(definition, "seen"):
            return
        definition.seen = True
        gained = [ast.QuantumPhase([], expression(x), []) for x in self.phases(definition)]
        definition.body += gained

    @staticmethod
    def calls(definition, *names):
        found = (x for x in definition.body if isinstance(x, ast.QuantumGate))
        return [x for x in found if x.name.name in names and not x.modifiers]


class UAndCrxLoweredBeforeControl(PhasesGainedUnderControl):
    def phases(self, definition):
        for call in self.calls(definition, "U", "u", "u3"):
            _, phi, lam = map(dumps, call.arguments)
            yield f"-(({phi}) + ({lam})) / 2.0"
        yield from ("pi / 4" for _ in self.calls(definition, "crx"))


class HadamardLoweredBeforeControl(PhasesGainedUnderControl):
    def phases(self, definition):
        return ["-pi / 2" for _ in self.calls(definition, "h")]


class DiagonalGainsASign(PhasesGainedUnderControl):
    def phases(self, definition):
        return ["pi"] * (plain_names(definition) == {"rz", "cx"})


def under_a_control(body):
    return {
        "qasm3": f"gate g a, b {{ {body} }} qubit[3] q; bit m; h q[0]; ctrl @ g q[0], q[1], q[2]; "
        "h q[0]; m = measure q[0];"
    }


REPORTS = [
    InText(
        "rigetti/pyquil/pull/914",
        "Inverting strips gates of their added controls.",
        having(r"(?s)\A(?=.*\binv\s*@).*\bctrl\b", InverseDropsControls),
        {"qasm3": "qubit[2] q; bit[2] c; inv @ ctrl @ rx(2.0) q[0], q[1]; c = measure q;"},
    ),
    InText(
        "microsoft/qsharp-compiler/issues/146",
        "The inverse of a conjugation inverts its three parts, but leaves them in their order.",
        having(INVERTED_DEFINITION, ConjugationInvertedInPlace),
        {
            "qasm3": "gate g a { s a; rx(1.0) a; inv @ s a; } qubit q; bit m; h q; inv @ g q; m = "
            "measure q;"
        },
    ),
    InText(
        "rigetti/pyquil/issues/246",
        "A leading minus covers the whole of a sum.",
        only_where(r"[(,]\s*-", in_angles(minus_covers_the_sum)),
        {
            "qasm2": "qreg q[1]; creg c[1]; rx(-0.9+0.8) q[0]; measure q -> c;",
            "qasm3": "qubit q; bit m; rx(-0.9 + 0.8) q; m = measure q;",
        },
    ),
    InText(
        "quil-lang/quilc/issues/805",
        "A gate that permutes the basis states of three qubits is compiled wrongly, though one "
        "swap is right. Inferred: as its inverse.",
        having(r"\bgate\s+\w+\s+\w+\s*,\s*\w+\s*,", PermutationInverted),
        {
            "qasm3": "gate g a, b, d { swap b, d; swap a, d; } qubit[3] q; bit[3] c; x q[0]; g "
            "q[0], q[1], q[2]; c = measure q;"
        },
    ),
    InText(
        "PennyLaneAI/pennylane/issues/1448",
        "The inverse of a Fourier transform (here a defined gate of H, CP and swaps) is left out.",
        having(INVERTED_DEFINITION, InverseFourierTransformLost),
        {
            "qasm3": "gate g a, b { h a; cp(pi / 2) b, a; h b; swap a, b; } qubit[2] q; bit[2] c; "
            "x q[1]; inv @ g q[0], q[1]; g q[0], q[1]; c = measure q;"
        },
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/2465",
        "The inverse of a defined gate is written out as the gate itself.",
        having(INVERTED_DEFINITION, InverseOfADefinitionNotWritten),
        {"qasm3": "gate g a { s a; } qubit q; bit m; h q; inv @ g q; sx q; m = measure q;"},
    ),
    InText(
        "quantumlib/Cirq/issues/7432",
        "The inverse of a partial joint turn about X forgets its angle, and undoes a quarter turn.",
        having(r"\binv\s*@\s*rxx\b", InverseOfRxxForgetsItsAngle),
        {"qasm3": "qubit[2] q; bit[2] c; inv @ rxx(0.4) q[0], q[1]; c = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/pull/2571",
        "A range with a negative number of elements has one.",
        having(r"\bfor\b", NegativeCountRunsOnce),
        {"qasm3": "qubit q; bit m; for int i in [0:-2] { x q; } m = measure q;"},
    ),
    InText(
        "quantumlib/Cirq/issues/5035",
        "A subcircuit that is to be repeated no times runs once.",
        having(r"\bfor\b|\bpow\s*\(\s*0\s*\)", NoRepetitionsRunOnce),
        {"qasm3": "qubit q; bit m; for int i in [0:-1] { x q; } m = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/5167",
        "An integer to the power of a negative integer is 0.",
        having(r"\*\*[\s(]*-", NegativePowerOfAnIntegerIsZero),
        {"qasm3": "qubit q; bit m; rx(pi * 2 ** -1) q; m = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/2804",
        "True is cast to the integer -1.",
        having(r"\(\s*true\s*\)", TrueCastToMinusOne),
        {"qasm3": "qubit q; bit m; uint[8] k = uint[8](true); if (k == 1) x q; m = measure q;"},
    ),
    InText(
        "Quantinuum/tket/pull/127",
        "A controlled subcircuit is decomposed with a wrong phase. Inferred: without its own.",
        having(r"(?s)\bgphase\b.*\bctrl\b", PhaseLostUnderControl),
        under_a_control("cx a, b; gphase(1.8);"),
    ),
    InText(
        "NVIDIA/cuda-quantum/pull/5062",
        "U and CRX in a definition are lowered up to a phase, before the definition is controlled.",
        having(CONTROLLED_DEFINITION, UAndCrxLoweredBeforeControl),
        under_a_control("U(0.4, 1.1, 1.5) a;"),
    ),
    InText(
        "NVIDIA/cuda-quantum/pull/5081",
        "Gates in a definition are lowered to phased turns up to a phase, before the definition "
        "is controlled. Inferred: H, which gains a factor of -i.",
        having(CONTROLLED_DEFINITION, HadamardLoweredBeforeControl),
        under_a_control("h a;"),
    ),
    InText(
        "Qiskit/qiskit/issues/5453",
        "A diagonal gate in a subcircuit goes wrong under a control, even the identity. Inferred: "
        "a definition of RZ and CX gates gains a sign.",
        having(CONTROLLED_DEFINITION, DiagonalGainsASign),
        under_a_control("rz(0) a; cx b, a; rz(0) a; cx b, a; rz(0) b;"),
    ),
]
