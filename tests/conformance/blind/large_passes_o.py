"""Batch O of the public reports: simplifying expressions. See `modelling` for the method.

The unknowns of a symbolic angle are here the variables of the text, such as a gate's parameters.
"""

import re

from openqasm3 import dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.other_texts_k import expression, is_operator
from tests.conformance.blind.texts_f import having


def is_unknown(node):
    return bool(re.search(r"\b(?!(?:pi|tau|euler)\b)[A-Za-z_]\w*\b(?![(\[])", dumps(node)))


def is_number_and_unknown(node, *symbols):
    return is_operator(node, *symbols) and not is_unknown(node.lhs) and is_unknown(node.rhs)


def filled(form, *nodes):
    return expression(form.format(*(f"({dumps(node)})" for node in nodes)))


def simplified_by(rule):
    """A transformer of the angles of gates, from a rule that gives an operation's replacement."""

    class Operations(QASMTransformer):
        def visit_BinaryExpression(self, node):
            self.generic_visit(node)
            return rule(node) or node

    class Angles(QASMTransformer):
        def visit_QuantumGate(self, node):
            node.arguments = [Operations().visit(angle) for angle in node.arguments]
            return node

    return Angles


def quotient_collected_as_a_product(node):
    if not is_operator(node, "+", "-"):
        return None
    for side, other in (("lhs", node.rhs), ("rhs", node.lhs)):
        term = getattr(node, side)
        if is_number_and_unknown(term, "/") and dumps(term.rhs) == dumps(other):
            setattr(node, side, filled("{} * {}", term.lhs, term.rhs))
    return node


def quotient_of_quotients(node):
    sides = node.lhs, node.rhs
    if not (is_operator(node, "/") and all(is_number_and_unknown(x, "*", "/") for x in sides)):
        return None
    form = {
        "*/": "({0} / {2}) * ({3} / {1})",
        "/*": "({0} / {2}) / ({3} / {1})",
        "//": "({0} / {2}) / ({1} * {3})",
    }.get(node.lhs.op.name + node.rhs.op.name)
    return form and filled(form, node.lhs.lhs, node.lhs.rhs, node.rhs.lhs, node.rhs.rhs)


def power_taken_out_of_a_sum(node):
    sides = left, right = node.lhs, node.rhs
    fits = is_operator(node, "+", "-") and all(is_operator(x, "**") for x in sides)
    fits = fits and all(is_unknown(x.lhs) for x in sides) and dumps(left.rhs) == dumps(right.rhs)
    return fits and filled(f"({{}} {node.op.name} {{}}) ** {{}}", left.lhs, right.lhs, left.rhs)


def second_subtraction_negates(node):
    inner = node.lhs
    fits = is_operator(node, "-") and is_operator(inner, "-") and is_operator(inner.lhs, "+")
    fits = fits and is_unknown(inner.lhs.lhs) and is_unknown(inner.lhs.rhs)
    fits = fits and not is_unknown(inner.rhs) and not is_unknown(node.rhs)
    return fits and filled("({} + {}) - {}", inner.rhs, node.rhs, inner.lhs)


def base_and_exponent_exchanged(node):
    return is_number_and_unknown(node, "**") and filled("{} ** {}", node.rhs, node.lhs)


def turned_by(angle):
    call = "qubit q; bit m; g(1.4, 0.6) q; m = measure q;"
    return {"qasm3": f"gate g(v, w) a {{ rx({angle}) a; }} {call}"}


REPORTS = [
    InText(
        "Qiskit/qiskit/issues/16263",
        "A number over an unknown, added to or subtracted from that unknown, is collected as if "
        "it were a product.",
        having(r"/\s*\(*[A-Za-z_]", simplified_by(quotient_collected_as_a_product)),
        turned_by("2.0 / w + w"),
    ),
    InText(
        "Qiskit/qiskit/issues/16262",
        "In a quotient of two scaled unknowns of which one or both are reciprocals, the unknowns "
        "end up on the wrong sides.",
        having(r"/\s*\([^;]*[*/]", simplified_by(quotient_of_quotients)),
        turned_by("(3.0 / v) / (2.0 / w)"),
    ),
    InText(
        "Qiskit/qiskit/issues/16259",
        "A sum or difference of equal powers of unknowns becomes that power of their sum or "
        "difference.",
        having(r"\*\*[^;]*\*\*", simplified_by(power_taken_out_of_a_sum)),
        turned_by("v ** 2 - w ** 2"),
    ),
    InText(
        "Qiskit/qiskit/pull/16949",
        "Subtracting two numbers in turn from a sum of unknowns gives the negative of the result.",
        having(r"\+[^;,]*-[^;,]*-", simplified_by(second_subtraction_negates)),
        {
            "qasm3": "gate g(v, w) a { rx(v + w - 1 - 2) a; } qubit q; bit m; sx q; g(1.4, 0.6) q; "
            "m = measure q;"
        },
    ),
    InText(
        "Qiskit/qiskit/pull/15642",
        "When an angle is converted for another library, a number raised to an unknown has its "
        "base and exponent exchanged.",
        having(r"\*\*\s*[-(A-Za-z_]", simplified_by(base_and_exponent_exchanged)),
        turned_by("3.0 ** w"),
    ),
]
