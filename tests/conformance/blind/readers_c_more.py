"""The reports of `readers_c` that misread text."""

import copy
import functools
import re

from openqasm3 import ast
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import (
    InText,
    in_the_tree,
)
from tests.conformance.blind.texts_b import in_guarded_statements


def in_the_code(change):
    """A misreading, from a change to a text on one line, without comments or pragmas."""

    @functools.wraps(change)
    def misread(text):
        remarks = r"//.*|(?s:/\*.*?\*/)|^[ \t]*(?:#?pragma\b|@\w).*"
        code = " ".join(re.sub(remarks, " ", text, flags=re.MULTILINE).split())
        changed = change(code)
        return text if changed == code else changed

    return misread


def in_version(version, misread):
    return lambda text: (
        misread(text) if bool(re.search(r"OPENQASM\s+2", text)) == (version == 2) else text
    )


def declared_qubits(code):
    """The qubits of each register, as a program names them, in the order declared."""
    pattern = r"\bqreg\s+(\w+)\s*\[\s*(\d+)\s*\]\s*;|\bqubit\b\s*(?:\[\s*(\d+)\s*\])?\s*(\w+)\s*;"
    found = ((a or b, m or n) for a, m, n, b in re.findall(pattern, code))
    return {x: [f"{x}[{k}]" for k in range(int(n))] if n else [x] for x, n in found}


def outside_definitions(code, change):
    """The code after `change` has seen each statement that no `gate` or `def` holds."""
    pieces, depth = [], 0
    for piece in re.findall(r"[^;{}]*[;{}]|[^;{}]+", code):
        if depth or re.match(r"\s*(gate|def)\b", piece):
            depth += piece.count("{") - piece.count("}")
            pieces.append(piece)
        else:
            pieces.append(change(piece))
    return "".join(pieces)


def offsets_lost(is_meant):
    """In the statements meant, the qubits of every register are counted from the first qubit."""

    @in_the_code
    def misread(code):
        registers = declared_qubits(code)
        if len(registers) < 2:
            return code
        first, *others = registers
        qubits = [q for members in registers.values() for q in members]

        def moved(m):
            members = registers[m[1]]
            if m[2] or members == [m[1]]:
                return qubits[int(m[2] or 0)] if int(m[2] or 0) < len(members) else m[0]
            return first if len(members) == len(registers[first]) else m[0]

        reference = rf"\b({'|'.join(others)})\b(?:\s*\[\s*(\d+)\s*\]|(?!\s*\[))"
        return outside_definitions(
            code, lambda x: re.sub(reference, moved, x) if is_meant(x) else x
        )

    return misread


def is_a_gate_call(statement):
    """What ends in a parenthesis calls a subroutine, or is the head of a block."""
    return not re.search(r"\b(qreg|qubit|let|measure|reset|include)\b|\)\s*[;{]", statement)


@in_the_code
def broadcast_unconditioned(code):
    registers = [x for x, members in declared_qubits(code).items() if members != [x]]

    def unguarded(_, statement):
        whole = any(x in registers for x in re.findall(r"\b\w+(?=\s*[,;])", statement))
        return whole and not re.search(r"\b(measure|reset|barrier)\b", statement) and statement

    return in_guarded_statements(code, unguarded)


@in_the_code
def only_c_is_measured_into(code):
    return re.sub(r"(?:\bif\s*\([^;()]*\)\s*)?\bmeasure\b[^;]*->\s*(?!c\b)\w[^;]*;", "", code)


def only_where(pattern, misread):
    """The misreading, spared the texts that lack the pattern."""
    return lambda text: misread(text) if re.search(pattern, text) else text


class LoneIfsLostInSubroutines(QASMTransformer):
    def visit_SubroutineDefinition(self, node, inside=False):
        return self.generic_visit(node, True)

    def visit_BranchingStatement(self, node, inside=False):
        return None if inside and not node.else_block else self.generic_visit(node, inside)


class CountersAdvanceTwice(QASMTransformer):
    """In a `for` with gates, a number's updates are made twice in all, whatever the range."""

    def __init__(self):
        self.numbers = set()

    def visit_ClassicalDeclaration(self, node):
        if isinstance(node.type, ast.IntType | ast.UintType | ast.FloatType):
            self.numbers.add(node.identifier.name)
        return node

    def visit_ForInLoop(self, node):
        outer = set(self.numbers)
        updates = [
            x
            for x in node.block
            if isinstance(x, ast.ClassicalAssignment)
            and isinstance(x.lvalue, ast.Identifier)
            and x.lvalue.name in outer
        ]
        if not updates or not any(isinstance(x, ast.QuantumGate) for x in node.block):
            return self.generic_visit(node)
        node.block = [x for x in node.block if not any(x is update for update in updates)]
        return [node, *updates, *copy.deepcopy(updates)]


REPORTS = [
    InText(
        "qBraid/qBraid/issues/770",
        "Gates count the qubits of every register from the first qubit of the program.",
        offsets_lost(is_a_gate_call),
        {
            "qasm2": "qreg a[1]; qreg b[1]; creg c[1]; x b[0]; measure b[0] -> c[0];",
            "qasm3": "qubit a; qubit b; bit c; x b; c = measure b;",
        },
    ),
    InText(
        "BQSKit/bqskit/issues/304",
        "Measurements count the qubits of every register from the first qubit of the program.",
        offsets_lost(lambda statement: re.search(r"\bmeasure\b", statement)),
        {
            "qasm2": "qreg a[1]; qreg b[1]; creg c[1]; x b[0]; measure b[0] -> c[0];",
            "qasm3": "qubit a; qubit b; bit c; x b; c = measure b;",
        },
    ),
    InText(
        "softwareQinc/staq/issues/15",
        "A gate on a whole register loses its condition.",
        broadcast_unconditioned,
        {
            "qasm2": "qreg q[2]; creg c[2]; if(c==3) x q; measure q -> c;",
            "qasm3": "qubit[2] q; bit[2] c; if (c == 3) x q; c = measure q;",
        },
    ),
    InText(
        "qilimanjaro-tech/qilisdk/issues/455",
        "A measurement is dropped unless its register is named c.",
        in_version(2, only_c_is_measured_into),
        {"qasm2": "qreg q[1]; creg out[1]; x q[0]; measure q[0] -> out[0];"},
    ),
    InText(
        "openqasm/oqpy/pull/53",
        "In a subroutine, an `if` that has no `else` is dropped.",
        in_the_tree(LoneIfsLostInSubroutines, "def", "if"),
        {
            "qasm3": "def f(qubit a) { bit b = measure a; if (!b) x a; } qubit q; bit c; f(q);"
            "c = measure q;"
        },
    ),
    InText(
        "amazon-braket/qiskit-braket-provider/pull/307",
        "A number that a loop with gates counts up has advanced only twice after it.",
        only_where(
            r"(?s)\b(?:u?int|float)\b(?:\s*\[[^\]]*\])?\s*(\w+)\s*[=;].*\bfor\b.*\b\1\s*[-+*/]?=(?!=)",
            in_the_tree(CountersAdvanceTwice, "for"),
        ),
        {
            "qasm3": "qubit q; bit c; int n = 0; for int i in [1:5] { n += 1; z q; } ry(0.5 * n) q;"
            "c = measure q;"
        },
    ),
]
