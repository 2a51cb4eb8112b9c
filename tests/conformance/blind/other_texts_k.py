"""Batch K of the public reports: text that other tools misread. See `modelling` for the method."""

import re

import openqasm3
from openqasm3 import ast, dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.texts_f import CTRL, INV, Calls, having, kinds, without_inverses


def statement(text):
    return openqasm3.parse(text).statements[0]


def expression(text):
    return statement(f"value = {text};").rvalue


def mentions(node, name):
    return re.search(rf"\b{re.escape(name)}\b", dumps(node)) is not None


def is_operator(node, *symbols):
    return isinstance(node, ast.BinaryExpression) and node.op.name in symbols


def updates(node, name):
    """Whether it is an assignment to the variable."""
    return isinstance(node, ast.ClassicalAssignment) and dumps(node.lvalue) == name


def substituted(node, name, value):
    """The statement with an expression for the variable, unless it sets or declares that."""
    text = dumps(node)
    if not mentions(node, name) or re.search(rf"\b{name}\s*(?:[-+*/%]?=(?!=)|in\b)", text):
        return node
    text = re.sub(rf"\b{name}\b", f"({dumps(value)})", text)
    return statement(f"while (true) {{ {text} }}").block[0]  # a `break` parses only in a loop


def written_range(loop):
    """(start, step, end), if the loop's range gives all three as numbers."""
    span = loop.set_declaration
    if not isinstance(span, ast.RangeDefinition) or span.step is None:
        return None
    parts = [dumps(x) for x in (span.start, span.step, span.end)]
    return tuple(map(int, parts)) if all(re.fullmatch(r"-?\d+", x) for x in parts) else None


class RoundOfABreakDiscarded(QASMTransformer):
    """What acts on qubits before a `break` happens only in the rounds that do not break."""

    def visit_WhileLoop(self, node):
        self.generic_visit(node)
        for k, each in enumerate(node.block):
            is_branch = isinstance(each, ast.BranchingStatement)
            inner = each.if_block if is_branch else [each]
            if any(isinstance(x, ast.BreakStatement) for x in inner):
                held = [x for x in node.block[:k] if isinstance(x, ast.QuantumStatement)]
                rest = [x for x in node.block[:k] if not isinstance(x, ast.QuantumStatement)]
                if not is_branch:
                    node.block = [*rest, each]
                elif not any("measure" in dumps(x) for x in node.block):
                    each.if_block = [x for x in inner if not isinstance(x, ast.QuantumStatement)]
                    node.block = [*rest, each, *held, *node.block[k + 1 :]]
                break
        return node


class UpdateInALoopLost(QASMTransformer):
    def visit_ForInLoop(self, node):
        self.generic_visit(node)
        node.block = [x for x in node.block if not self.is_update(x)]
        return node

    @staticmethod
    def is_update(node):
        if not (isinstance(node, ast.ClassicalAssignment) and node.op.name == "="):
            return False
        return isinstance(node.lvalue, ast.Identifier) and mentions(node.rvalue, node.lvalue.name)


class CountedWhileMislowered(QASMTransformer):
    def visit_WhileLoop(self, node):
        self.generic_visit(node)
        test = node.while_condition
        if not (is_operator(test, "<", "<=", ">", ">=") and isinstance(test.lhs, ast.Identifier)):
            return node
        name = test.lhs.name
        if not any(updates(x, name) for x in node.block):
            return node
        if is_operator(test, ">="):
            test.op = ast.BinaryOperator[">"]
        save, restore = statement(f"int at_first = {name};"), statement(f"{name} = at_first;")
        return ast.BranchingStatement(ast.BooleanLiteral(True), [save, node, restore], [])


class InnerLoopStartsAtZero(QASMTransformer):
    def visit_ForInLoop(self, node):
        self.generic_visit(node)
        for inner in node.block:
            span = inner.set_declaration if isinstance(inner, ast.ForInLoop) else None
            counts_up = isinstance(span, ast.RangeDefinition) and span.step is None
            if counts_up and dumps(span.start) != "0":
                span.end = expression(f"({dumps(span.end)}) - ({dumps(span.start)})")
                span.start = ast.IntegerLiteral(0)
        return node


class BodySeesTheTestedExpression(QASMTransformer):
    def visit_WhileLoop(self, node):
        self.generic_visit(node)
        test = node.while_condition
        if not (is_operator(test, "<", "<=", ">", ">=", "!=") and is_operator(test.lhs, *"+-*")):
            return node
        sides = (test.lhs.lhs, test.lhs.rhs)
        for name in (x.name for x in sides if isinstance(x, ast.Identifier)):
            if any(updates(x, name) for x in node.block):
                node.block = [substituted(x, name, test.lhs) for x in node.block]
                break
        return node


class ControlOfADefinitionIgnored(Calls):
    def change(self, call, definition):
        if definition and set(kinds(call)) == {CTRL}:
            call.modifiers, call.qubits = [], call.qubits[-len(definition.qubits) :]


class DaggerIgnored(Calls):
    def change(self, call, definition):
        if not definition and INV in kinds(call):
            without_inverses(call)


class DivisorLosesItsParentheses(QASMTransformer):
    def visit_BinaryExpression(self, node):
        self.generic_visit(node)
        if not (is_operator(node, "/") and is_operator(node.rhs, "*", "/")):
            return node
        divisor = dumps(node.rhs)
        is_constant = not re.search(r"[A-Za-z_]", re.sub(r"\bpi\b", "", dumps(node.lhs)))
        if is_constant or not re.fullmatch(r"(-?\d+ \* )?(pi|π)( / \d+)?", divisor):
            return node
        return expression(f"({dumps(node.lhs)}) / {divisor}")


class CastBySignAndMagnitude(QASMTransformer):
    def visit_Program(self, node):
        declared = (x for x in node.statements if isinstance(x, ast.ClassicalDeclaration))
        self.registers = {x.identifier.name for x in declared if isinstance(x.type, ast.BitType)}
        return self.generic_visit(node)

    def visit_Cast(self, node):
        self.generic_visit(node)
        size = node.type.size if isinstance(node.type, ast.IntType) else None
        if not (isinstance(size, ast.IntegerLiteral) and dumps(node.argument) in self.registers):
            return node
        right = f"int({dumps(node)})"
        return expression(f"{right} - int({right} < 0) * (2 * {right} + {2 ** (size.value - 1)})")


class ComputedResultReadAsTheFirst(QASMTransformer):
    def visit_Program(self, node):
        self.measured = set(re.findall(r"(\w+)(?:\[[^\]]*\])? = measure\b", dumps(node)))
        return self.generic_visit(node)

    def visit_IndexExpression(self, node):
        self.generic_visit(node)
        is_result = dumps(node.collection) in self.measured and isinstance(node.index, list)
        if is_result and isinstance(node.index[0], ast.Identifier | ast.BinaryExpression):
            node.index = [ast.IntegerLiteral(0)]
        return node


class EmptyRangeRunsOnce(QASMTransformer):
    def visit_ForInLoop(self, node):
        self.generic_visit(node)
        span = written_range(node)
        if span and 0 < span[0] - span[2] < span[1]:
            node.set_declaration.end = node.set_declaration.start
        return node


class DescendingRangeScalesItsValues(QASMTransformer):
    def visit_ForInLoop(self, node):
        self.generic_visit(node)
        start, step, end = written_range(node) or (0, 1, 0)
        if step < 0 and start >= end:
            values = [expression(str(start + k * step)) for k in range(start, end - 1, step)]
            node.set_declaration = ast.DiscreteSet(values)
        return node


class InverseOfAPhaseLost(Calls):
    def change(self, call, definition):
        if not definition and call.name.name in ("p", "phase", "u1") and set(kinds(call)) == {INV}:
            without_inverses(call)


REPORTS = [
    InText(
        "qBraid/pyqasm/issues/386",
        "Unrolling a `while` loop discards the gates of the round in which it breaks.",
        having(r"(?s)\bwhile\b.*\bbreak\b", RoundOfABreakDiscarded),
        {
            "qasm3": "qubit q; bit m; int i = 0; while (i < 5) { x q; i += 1; if (i == 3) { "
            "break; } } m = measure q;"
        },
    ),
    InText(
        "amazon-braket/amazon-braket-sdk-python/issues/929",
        "In a `for` loop, assigning to a variable from its own value is left out.",
        having(r"\bfor\b", UpdateInALoopLost),
        {
            "qasm3": "qubit q; bit m; float t = 0.5; for int i in [0:2] { t = t + 0.5; rx(t) q; "
            "} m = measure q;"
        },
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/4401",
        "A counted `while` loop takes >= for >, and leaves its counter as it was at the start.",
        having(r"\bwhile\s*\(\s*\w+\s*[<>]", CountedWhileMislowered),
        {"qasm3": "qubit q; bit m; int i = 2; while (i >= 0) { x q; i -= 1; } m = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/1799",
        "An inner loop that does not start at 0 is miscompiled. Inferred: it counts from 0.",
        having(r"(?s)\bfor\b.*\bfor\b", InnerLoopStartsAtZero),
        {
            "qasm3": "qubit[3] q; bit[3] c; for int i in [0:2] { for int j in [1:2] { x q[j]; } "
            "} c = measure q;"
        },
    ),
    InText(
        "NVIDIA/cuda-quantum/pull/807",
        "Where a loop tests a linear expression of its counter, the body sees that expression.",
        having(r"\bwhile\b", BodySeesTheTestedExpression),
        {
            "qasm3": "qubit[3] q; bit[3] c; int i = 0; while (i + 1 < 3) { x q[i]; i += 1; } "
            "c = measure q;"
        },
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/3762",
        "Simulation bypasses what adds controls to a defined gate. Inferred: it always acts.",
        having(r"(?s)\bgate\s+(\w+)\b.*\bctrl\b[^;]*@\s*\1\b", ControlOfADefinitionIgnored),
        {"qasm3": "gate g a { x a; } qubit[2] q; bit m; ctrl @ g q[0], q[1]; m = measure q[1];"},
    ),
    InText(
        "rigetti/pyquil/issues/932",
        "An inverted gate is given a wrong matrix. Inferred: that of the gate itself.",
        having(r"\binv\s*@", DaggerIgnored),
        {"qasm3": "qubit q; bit m; h q; s q; inv @ s q; h q; m = measure q;"},
    ),
    InText(
        "rigetti/pyquil/issues/943",
        "A variable divided by a multiple of π is written without the divisor's parentheses.",
        having(r"/\s*\([^()]*(pi|π)", DivisorLosesItsParentheses),
        {"qasm3": "gate g(t) a { rx(t / (2 * pi)) a; } qubit q; bit m; g(2.0) q; m = measure q;"},
    ),
    InText(
        "amazon-braket/amazon-braket-default-simulator-python/pull/261",
        "Bits are cast to a signed integer as a sign and a magnitude, not as two's complement.",
        having(r"\bint\s*\[\s*\d+\s*\]\s*\(", CastBySignAndMagnitude),
        {
            "qasm3": 'qubit q; bit[3] b = "111"; bit m; if (int[3](b) == -1) x q; m = measure q;',
        },
    ),
    InText(
        "microsoft/qdk/pull/3663",
        "A result whose index is computed as the program runs is misread. Inferred: as the first.",
        having(r"\w\[\s*[A-Za-z_]", ComputedResultReadAsTheFirst),
        {
            "qasm3": "qubit[3] q; bit[2] c; bit m; x q[1]; c[0] = measure q[0]; c[1] = measure "
            "q[1]; for int i in [0:1] { if (c[i]) x q[2]; } m = measure q[2];"
        },
    ),
    InText(
        "microsoft/QuantumKatas/pull/39",
        "A loop over an empty range with a step of 2 runs. Inferred: once, if the end is less "
        "than a step below the start. Found in review.",
        having(r"\bfor\b", EmptyRangeRunsOnce),
        {"qasm3": "qubit q; bit m; for int i in [1:2:0] { x q; } m = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/pull/1228",
        "A descending range multiplies its step by the loop's value, and not by a count of rounds.",
        having(r"\bfor\b", DescendingRangeScalesItsValues),
        {"qasm3": "qubit q; bit m; for int i in [2:-1:1] { rx(i) q; } m = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/pull/471",
        "Rewriting an uncontrolled phase gate as RZ loses its inverse. Found in review.",
        having(r"\binv\s*@", InverseOfAPhaseLost),
        {"qasm3": "qubit q; bit m; h q; p(1.0) q; inv @ p(1.0) q; h q; m = measure q;"},
    ),
]
