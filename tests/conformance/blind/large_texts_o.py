"""Batch O of the public reports: text in the large tools. See `modelling` for the method."""

import re

from openqasm3 import ast, dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.large_texts_n import (
    InverseOfAnotherBody,
    NoRoundsRunOnce,
)
from tests.conformance.blind.modelling import InText
from tests.conformance.blind.other_texts_k import expression, is_operator
from tests.conformance.blind.texts_d import in_angles, joined
from tests.conformance.blind.texts_f import INV, Calls, having, kinds

ARITHMETIC = ("+", "-", "*", "/")


def product_takes_all_after_it(terms, operators):
    ranks = "".join("s" if x in "+-" else "p" for x in operators)
    if "**" in operators or not (found := re.search("psp", ranks)):
        return None
    k = found.start()
    rest = f"({joined(terms[k + 1 :], operators[k + 1 :])})"
    return joined([*terms[: k + 1], rest], operators[: k + 1])


def without_parentheses(node):
    if not is_operator(node, *ARITHMETIC):
        return f"({dumps(node)})"
    return f"{without_parentheses(node.lhs)} {node.op.name} {without_parentheses(node.rhs)}"


class InnerParenthesesLost(Calls):
    def change(self, call, definition):
        for angle in call.arguments:
            if is_operator(angle, *ARITHMETIC):
                angle.lhs = expression(without_parentheses(angle.lhs))
                angle.rhs = expression(without_parentheses(angle.rhs))


class SecondFactorOfADivisorMultiplies(QASMTransformer):
    def visit_BinaryExpression(self, node):
        self.generic_visit(node)
        if not (is_operator(node, "/") and is_operator(node.rhs, "*")):
            return node
        if not re.search(r"\b(?!pi\b)[A-Za-z_]", dumps(node.rhs)):  # numbers are folded first
            return node
        a, b, c = map(dumps, (node.lhs, node.rhs.lhs, node.rhs.rhs))
        return expression(f"({a}) / ({b}) * ({c})")


class RemainderOfUnsignedWords(QASMTransformer):
    """Not by a power of two, where the tool's result is the one that its language asks for."""

    def visit_BinaryExpression(self, node):
        self.generic_visit(node)
        if not is_operator(node, "%") or re.search(r"\.|\bpi\b|π|float", dumps(node)):
            return node
        if isinstance(node.rhs, ast.IntegerLiteral) and node.rhs.value.bit_count() == 1:
            return node
        a, b = (f"(({x}) + {2**64} * int(({x}) < 0))" for x in map(dumps, (node.lhs, node.rhs)))
        return expression(f"{a} % {b}")


class ConditionIgnoresTheOrderOfItsBits(QASMTransformer):
    def visit_Program(self, node):
        self.sorted = {}
        return self.generic_visit(node)

    def visit_AliasStatement(self, node):
        chosen = getattr(node.value, "index", None)
        if isinstance(chosen, ast.DiscreteSet):
            indices = [dumps(x) for x in chosen.values]
            if all(map(str.isdigit, indices)) and indices != sorted(indices, key=int):
                listed = ", ".join(sorted(indices, key=int))
                self.sorted[node.target.name] = f"{dumps(node.value.collection)}[{{{listed}}}]"
        return node

    def visit_BranchingStatement(self, node):
        self.generic_visit(node)
        test = node.condition
        if is_operator(test, "==") and dumps(test.lhs) in self.sorted:
            test.lhs = expression(self.sorted[dumps(test.lhs)])
        return node


class InnerFourierTransformStaysInverted(InverseOfAnotherBody):
    def alter(self, body):
        for call in body:
            inner = isinstance(call, ast.QuantumGate) and self.defined.get(call.name.name)
            if inner and kinds(call) == [INV]:
                names = {x.name.name for x in inner.body if isinstance(x, ast.QuantumGate)}
                if {"h", "cp"} <= names <= {"h", "cp", "swap"}:
                    call.modifiers = []


REPORTS = [
    InText(
        "rigetti/quil-rs/issues/206",
        "In a sum of two products, the last operator of the first takes all that follows it.",
        in_angles(product_takes_all_after_it),
        {
            "qasm2": "qreg q[1]; creg c[1]; rx(pi / 2 + 2 * 0.4) q[0]; measure q -> c;",
            "qasm3": "qubit q; bit m; rx(pi / 2 + 2 * 0.4) q; m = measure q;",
        },
    ),
    InText(
        "rigetti/quil-rs/issues/261",
        "An angle is written out with parentheses around its two operands, but none inside them.",
        having(r"\w\s*\([^;(){}]*\(|\w\s*\(\([^;]*\)\s*[*/]", InnerParenthesesLost),
        {"qasm3": "qubit q; bit m; rx(-1 * (0.5 + 0.7) + 0.2) q; m = measure q;"},
    ),
    InText(
        "rigetti/quil-rs/pull/442",
        "Dividing by a product with a variable is simplified to dividing by its first factor and "
        "multiplying by its second.",
        having(r"/\s*\([^;]*\*", SecondFactorOfADivisorMultiplies),
        {"qasm3": "gate g(w) a { rx(4.0 / (2 * w)) a; } qubit q; bit m; g(3.0) q; m = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/5159",
        "The remainder of signed integers is taken as if they were unsigned words of 64 bits.",
        having(r"%", RemainderOfUnsignedWords),
        {"qasm3": "qubit q; bit m; int a = -5; h q; ry(a % 3) q; m = measure q;"},
    ),
    InText(
        "Qiskit/qiskit/issues/4615",
        "A subcircuit is placed on permuted bits (here by an alias), which its measurements follow"
        " and its conditions do not.",
        having(r"\blet\b[^;]*\{", ConditionIgnoresTheOrderOfItsBits),
        {
            "qasm3": "qubit[2] q; bit[2] c; bit m; let d = c[{1, 0}]; x q[0]; d[0] = measure q[0]; "
            "if (d == 1) x q[1]; m = measure q[1];"
        },
    ),
    InText(
        "PennyLaneAI/pennylane/issues/1940",
        "When phase estimation is inverted, its inverse Fourier transform (here a defined gate of "
        "H, CP and swaps) stays inverted.",
        having(r"(?s)\bcp\b.*\binv\b.*\binv\b", InnerFourierTransformStaysInverted),
        {
            "qasm3": "gate f a, b { h a; cp(pi / 2) b, a; h b; swap a, b; } gate g a, b { h a; h b;"
            " z a; s b; inv @ f a, b; } qubit[2] q; bit[2] c; g q[0], q[1]; inv @ g q[0], q[1]; "
            "c = measure q;"
        },
    ),
    InText(
        "rigetti/quil-rs/pull/504",
        "A loop that is to make no rounds makes one.",
        having(r"\bfor\b", NoRoundsRunOnce),
        {"qasm3": "qubit q; bit m; for int i in [1:0] { x q; } m = measure q;"},
    ),
]
