"""Batch D of the public reports: text that is misread. See `modelling` for the method."""

import functools
import itertools
import re

from tests.conformance.blind.modelling import (
    InText,
)
from tests.conformance.blind.readers_c_more import in_the_code, in_version
from tests.conformance.blind.texts_b import in_guarded_statements

BALANCED = functools.reduce(lambda inner, _: rf"(?:[^();]|\({inner}\))*", range(6), r"[^();]*")


CALL = re.compile(rf"\b(?!(?:if|while|return)\b)(\w+\s*\()({BALANCED})(?=\)\s*[\w$][^;{{}}()]*;)")


TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|\*\*|\S")


def regrouped(arguments, regroup):
    """`regroup(terms, operators)` gives another reading of each sum or product in them, or None."""
    changed = False

    def read(tokens):
        nonlocal changed
        lists = [([""], [])]
        for token in tokens:
            terms, operators = lists[-1]
            if token in (")", "]"):
                break
            if token == ",":
                lists.append(([""], []))
            elif token in ("+", "-", "*", "/", "**") and terms[-1][-1:] not in ("", "-", "+"):
                operators.append(token)
                terms.append("")
            else:
                closer = {"(": ")", "[": "]"}.get(token)
                terms[-1] += token + (read(tokens) + closer if closer else "")
        others = [regroup(*each) for each in lists]
        changed |= any(others)
        return ", ".join(x or joined(*each) for x, each in zip(others, lists, strict=True))

    result = read(iter(TOKEN.findall(arguments)))
    return result if changed else arguments


def joined(terms, operators):
    return terms[0] + "".join(f" {x} {term}" for x, term in zip(operators, terms[1:], strict=True))


def in_angles(regroup):
    return in_the_code(lambda code: CALL.sub(lambda m: m[1] + regrouped(m[2], regroup), code))


def sums_before_products(terms, operators):
    if not ({"+", "-"} & set(operators) and {"*", "/"} & set(operators)):
        return None
    return "(" + joined(terms, [f") {x} (" if x in ("*", "/") else x for x in operators]) + ")"


def from_left_to_right(terms, operators):
    ranks = [{"+": 0, "-": 0, "*": 1, "/": 1, "**": 2}[x] for x in operators]
    if ranks == sorted(ranks, reverse=True):
        return None
    return "(" * len(operators) + joined(terms, [f") {x}" for x in operators])


def minus_covers_the_sum(terms, operators):
    fits = terms[0].startswith("-") and {"+", "-"} & set(operators)
    return f"-({joined(terms, operators)[1:]})" if fits else None


def integers_divided_exactly(terms, operators):
    terms, around, changed = list(terms), ["+", *operators, "+"], False
    for k, (a, b) in enumerate(itertools.pairwise(list(terms))):
        starts = around[k] in ("+", "-") and around[k + 1] == "/" and around[k + 2] != "**"
        if (
            starts
            and re.fullmatch(r"-?[0-9]+", a)
            and re.fullmatch(r"[1-9][0-9]*", b)
            and int(a) % int(b)
        ):
            terms[k], changed = a + ".0", True
    return joined(terms, operators) if changed else None


@in_the_code
def unequal_bit_taken_as_equal(code):
    return re.sub(r"(\bif\s*\(\s*\w+\s*\[\s*\d+\s*\]\s*)!=(?=\s*[01]\s*\))", r"\1==", code)


DEFINITION = re.compile(r"\bgate\s+(\w+)\s*(?:\(([^()]*)\))?([^{};()]*)\{([^{}]*)\}")


@in_the_code
def first_angles_built_in(code):
    def fixed(m):
        names = re.findall(r"\w+", m[2] or "")
        later = DEFINITION.sub("", code[m.end() :])
        calls = [call[2] for call in CALL.finditer(later) if re.match(rf"{m[1]}\b", call[1])]
        if not names or len(set(calls)) < 2:
            return m[0]
        values = dict(zip(names, re.split(r",(?![^()]*\))", calls[0]), strict=False))
        body = re.sub(
            r"\b\w+\b", lambda x: f"(1.0 * ({values[x[0]]}))" if x[0] in values else x[0], m[4]
        )
        return m[0][: m.start(4) - m.start()] + body + "}"

    return DEFINITION.sub(fixed, code)


@in_the_code
def only_the_first_of_a_definition_guarded(code):
    result = code
    for m in DEFINITION.finditer(code):
        first, _, rest = m[4].partition(";")

        def split(head, statement, name=m[1]):
            if re.match(r"\w*", statement)[0] != name:
                return None
            return (
                f"{head}{name}_first_{statement[len(name) :]} {name}_rest_{statement[len(name) :]}"
            )

        if ";" in rest and (changed := in_guarded_statements(result, split)) != result:
            head = code[m.end(1) : m.start(4)]
            parts = f" gate {m[1]}_first_{head}{first}; }} gate {m[1]}_rest_{head}{rest}}}"
            result = changed.replace(m[0], m[0] + parts, 1)
    return result


@in_the_code
def inner_inverse_not_undone(code):
    """An inverted call takes a copy of the definition whose own `inv @` are struck out."""
    result = code
    for m in DEFINITION.finditer(code):
        body = re.sub(r"\binv\s*@", "", m[4])
        changed = re.sub(rf"(\binv\s*@\s*{m[1]})\b", r"\1_plain_", result)
        if body != m[4] and changed != result:
            twin = f" gate {m[1]}_plain_{code[m.end(1) : m.start(4)]}{body}}}"
            result = changed.replace(m[0], m[0] + twin, 1)
    return result


REPORTS = [
    InText(
        "Qiskit/qiskit/issues/190",
        "In an angle, sums bind more tightly than products.",
        in_angles(sums_before_products),
        {
            "qasm2": "qreg q[1]; creg c[1]; ry(2*0.3+0.7) q[0]; measure q -> c;",
            "qasm3": "qubit q; bit c; ry(2 * 0.3 + 0.7) q; c = measure q;",
        },
    ),
    InText(
        "openqasm/qe-compiler/issues/270",
        "Arithmetic goes from left to right, with no precedence.",
        in_version(3, in_angles(from_left_to_right)),
        {"qasm3": "qubit q; bit c; ry(0.7 + 0.3 * 2) q; c = measure q;"},
    ),
    InText(
        "softwareQinc/qpp/issues/81",
        "An angle that is a sum with a leading minus is misread. Inferred: it covers the sum.",
        in_angles(minus_covers_the_sum),
        {
            "qasm2": "qreg q[1]; creg c[1]; ry(-1.1+0.7) q[0]; measure q -> c;",
            "qasm3": "qubit q; bit c; ry(-1.1 + 0.7) q; c = measure q;",
        },
    ),
    InText(
        "amazon-braket/amazon-braket-default-simulator-python/issues/242",
        "In an angle, two integer literals are divided as floats.",
        in_version(3, in_angles(integers_divided_exactly)),
        {"qasm3": "qubit q; bit c; ry(7 / 4) q; c = measure q;"},
    ),
    InText(
        "Quantinuum/tket/issues/1833",
        "In a test of one bit of a register against a constant, != is read as ==.",
        unequal_bit_taken_as_equal,
        {"qasm3": "qubit q; bit[2] c; if (c[1] != 1) x q; c[0] = measure q;"},
    ),
    InText(
        "Qiskit/qiskit/issues/7335",
        "A defined gate keeps the angles of its first call in every call.",
        first_angles_built_in,
        {
            "qasm2": "gate g(t) a { ry(t) a; } qreg q[1]; creg c[1]; g(0.1) q[0]; g(2.0) q[0];"
            "measure q -> c;",
            "qasm3": "gate g(t) a { ry(t) a; } qubit q; bit c; g(0.1) q; g(2.0) q; c = measure q;",
        },
    ),
    InText(
        "Quantinuum/tket/issues/1299",
        "A condition on a defined gate guards only the first gate of the definition.",
        only_the_first_of_a_definition_guarded,
        {
            "qasm2": "gate g a { z a; x a; } qreg q[1]; creg c[1]; if(c==1) g q[0];measure q -> c;",
            "qasm3": "gate g a { z a; x a; } qubit q; bit c; if (c) { g q; } c = measure q;",
        },
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/1215",
        "When a definition is inverted, the inverses in it stay inverses.",
        inner_inverse_not_undone,
        {"qasm3": "gate g a { inv @ ry(0.9) a; } qubit q; bit c; h q; inv @ g q; c = measure q;"},
    ),
]
