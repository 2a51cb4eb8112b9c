"""Batch E of the public reports: misread text. See `modelling` for how they are modelled."""

import math
import re

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.readers_c_more import (
    in_the_code,
    in_version,
    only_where,
    outside_definitions,
)

NESTED = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))"  # a character, or a whole (...)


def arguments(text):
    """The parts between the commas that no bracket holds."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def lines_that_close_a_comment_lost(text):
    def kept(m):
        if m["comment"] is None:
            return m[0]
        begins_line = not text[: m.start()].rpartition("\n")[2].strip()
        lost = (begins_line or "\n" in m["comment"]) and re.sub(r"//.*", "", m["rest"]).strip()
        return m["comment"] if lost else m[0]

    return re.sub(r"//.*|(?P<comment>(?s:/\*.*?\*/))(?P<rest>.*)", kept, text)


@in_the_code
def exponent_after_a_bare_point(code):
    literal = r"(?<![\w.])(\d+)\.e([-+])(\d+)\b"
    return re.sub(literal, lambda m: f"{m[1]}.0*{math.e}{m[2]}{int(m[3])}.0", code)


@in_the_code
def inverses_ignored(code):
    return re.sub(r"\binv\s*@\s*", "", code)


@in_the_code
def inverse_only_negates(code):
    def exchanged(m):
        angles = arguments(m[2])
        return f"{m[1]}({angles[0]},{angles[2]},{angles[1]})" if len(angles) == 3 else m[0]

    controls = r"(?:(?:neg)?ctrl\s*(?:\([^()]*\)\s*)?@\s*)*"
    return re.sub(rf"(\binv\s*@\s*{controls}(?:U|u3?)\s*)\(({NESTED}*)\)", exchanged, code)


@in_the_code
def sums_reduced_under_a_control(code):
    def reduced(m):
        outermost = re.sub(rf"\({NESTED}*\)", "x", m[2])
        is_sum = re.search(r"[\w.\]]\s*\+", re.sub(r"[\d.][eE]\+", "0", outermost))
        turn = f"{math.tau}"
        return f"{m[1]}(({m[2]}) - {turn} * floor(({m[2]}) / {turn}))" if is_sum else m[0]

    return re.sub(rf"(\bcrz|\bctrl\s*@\s*rz)\s*\(({NESTED}*)\)", reduced, code)


@in_the_code
def comparison_takes_all_before_it(code):
    def regrouped(m):
        found = re.fullmatch(rf"({NESTED}*(?:&&|\|\|)[^()&|=!<>]+)((?:==|!=)[^()&|=!<>]+)", m[2])
        return f"{m[1]}(({found[1]}) {found[2]})" if found else m[0]

    return re.sub(rf"(\b(?:if|while)\s*)\(({NESTED}*)\)", regrouped, code)


@in_the_code
def literals_indexed_from_the_top(code):
    declaration = r"\b(?:bit|u?int)\s*\[\s*(\d+)\s*\]\s*(\w+)\s*=\s*(?:\"[01_]+\"|\d\w*)\s*;"
    for width, name in re.findall(declaration, code):
        index = rf"\b{name}\s*\[([^\[\]:{{}},]+)\]"
        written = rf"->\s*{name}\b|\b{name}\s*\[[^\[\]]*\]\s*[-+*/&|^]?=(?!=)"
        if not re.search(written, code):
            code = re.sub(index, rf"{name}[{int(width) - 1} - (\1)]", code)
    return code


def defined_gates(code):
    """The number of qubits of each gate that the program defines without parameters."""
    found = re.findall(r"\bgate\s+(\w+)(?:\s*\(\s*\)\s*|\s+)([\w\s,]+)\{", code)
    return {name: operands.count(",") + 1 for name, operands in found}


@in_the_code
def defined_gate_read_as_swap(code):
    widths, order = defined_gates(code), []
    if "swap" in widths:
        return code

    def misread(statement):
        m = re.fullmatch(r"(\s*(?:if\s*\([^()]*\)\s*)?)(\w+)(\s[^()]*;)", statement)
        if m is None or not (m[2] == "swap" or m[2] in widths):
            return statement
        if m[2] not in order:
            order.append(m[2])
        fits = order[:2] == ["swap", m[2]] and widths[m[2]] == 2
        return f"{m[1]}swap{m[3]}" if fits else statement

    return outside_definitions(code, misread)


@in_the_code
def unlike_subcircuits_cancelled(code):
    widths = defined_gates(code)
    if len(widths) < 2:
        return code
    call = rf"({'|'.join(widths)})\s+([^;{{}}()]+);"

    def cancelled(m):
        same_qubits = "".join(m[2].split()) == "".join(m[4].split())
        return "" if same_qubits and m[1] != m[3] else m[0]

    return re.sub(rf"(?<=[;{{}}])\s*{call}\s*{call}", cancelled, code)


REPORTS = [
    InText(
        "jcmgray/quimb/pull/394",
        "Code is dropped where it follows a block comment that began its line, or an earlier one.",
        only_where(r"/\*", lines_that_close_a_comment_lost),
        {"qasm3": "qubit q; bit c;\n/* flip */ x q;\nc = measure q;"},
    ),
    InText(
        "Quantinuum/tket/issues/2137",
        "In a number with no digit between its point and its exponent, e is Euler's number.",
        exponent_after_a_bare_point,
        {
            "qasm2": "qreg q[1]; creg c[1]; ry(1.e-5) q[0]; measure q[0] -> c[0];",
            "qasm3": "qubit q; bit c; ry(1.e-5) q; c = measure q;",
        },
    ),
    InText(
        "PennyLaneAI/pennylane-qiskit/issues/396",
        "An inverted gate is applied as if it were not inverted.",
        inverses_ignored,
        {"qasm3": "qubit q; bit c; ry(0.9) q; inv @ ry(0.9) q; c = measure q;"},
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/2863",
        "U is inverted by negating its angles, without exchanging the last two.",
        inverse_only_negates,
        {"qasm3": "qubit q; bit c; U(1.5, 0.2, 2.0) q; inv @ U(1.5, 0.2, 2.0) q; c = measure q;"},
    ),
    InText(
        "PECOS-packages/PECOS/pull/692",
        "A sum of angles is reduced modulo 2π before CRZ halves it, though a lone angle is not.",
        in_version(3, sums_reduced_under_a_control),
        {"qasm3": "qubit[2] q; bit c; h q[0]; crz(3.0 + 4.0) q[0], q[1]; h q[0];c = measure q[0];"},
    ),
    InText(
        "openqasm/openqasm/issues/155",
        "A comparison after && or || has all that stands before it as its left side.",
        only_where(r"&&|\|\|", comparison_takes_all_before_it),
        {
            "qasm3": "qubit q; bit a; bit b; bit c; a = measure q; b = measure q;"
            "if (a == 1 && b == 0) x q; c = measure q;"
        },
    ),
    InText(
        "microsoft/qdk/pull/2600",
        "Classical values are indexed from the wrong end. Inferred: those set from a literal.",
        literals_indexed_from_the_top,
        {"qasm3": 'qubit q; bit[2] a = "01"; bit c; if (a[0]) x q; c = measure q;'},
    ),
    InText(
        "Qiskit/qiskit/issues/13339",
        "A defined gate of two qubits is read as a swap. Inferred: the first one called after it.",
        in_version(2, only_where(r"\bswap\b", defined_gate_read_as_swap)),
        {
            "qasm2": "gate g a, b { x a; } qreg q[2]; creg c[2]; swap q[0], q[1]; g q[0], q[1];"
            "measure q -> c;"
        },
    ),
    InText(
        "Qiskit/qiskit/issues/14356",
        "Two different subcircuits in a row on the same qubits are taken for inverses, and cancel.",
        unlike_subcircuits_cancelled,
        {
            "qasm2": "gate f a { x a; } gate g a { z a; } qreg q[1]; creg c[1]; f q[0]; g q[0];"
            "measure q -> c;",
            "qasm3": "gate f a { x a; } gate g a { z a; } qubit q; bit c; f q; g q; c = measure q;",
        },
    ),
]
