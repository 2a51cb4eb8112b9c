"""Batch N of the public reports: other tools' misread text. See `modelling` for the method."""

import copy
import re

from openqasm3 import ast, dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.readers_c_more import in_the_code
from tests.conformance.blind.texts_b import quantum_registers
from tests.conformance.blind.texts_f import INV, Calls, having, kinds, without_inverses

UNINVERTED = ("cp", "cphase", "sdg", "tdg")


@in_the_code
def only_the_first_qubit_measured(code):
    registers = {name for name, size in quantum_registers(code).items() if size > 1}

    def first_only(match):
        bits, qubits = match["bits"], match["qubits"]
        if qubits not in registers:
            return match[0]
        return re.sub(rf"\b({bits}|{qubits})\b", r"\1[0]", match[0])

    code = re.sub(r"\bmeasure (?P<qubits>\w+) ?-> ?(?P<bits>\w+) ?;", first_only, code)
    return re.sub(r"(?<!\] )\b(?P<bits>\w+) ?= ?measure (?P<qubits>\w+) ?;", first_only, code)


class PairCancelledAcrossAnAlias(QASMTransformer):
    def visit_Program(self, node):
        aliases = {x.target.name for x in node.statements if isinstance(x, ast.AliasStatement)}
        waiting, crossed, lost = {}, set(), set()
        for each in node.statements:
            if not isinstance(each, ast.QuantumGate):
                waiting.clear()
                continue
            operands = [dumps(q) for q in each.qubits]
            if all(q.partition("[")[0] in aliases for q in operands):
                crossed.update(map(id, waiting.values()))
                continue
            first = waiting.get(operands[0])
            touched = set(operands)
            waiting = {
                q: x for q, x in waiting.items() if {q, q.partition("[")[0]}.isdisjoint(touched)
            }
            if first is not None and id(first) in crossed and dumps(first) == dumps(each):
                lost |= {id(first), id(each)}
            elif each.name.name in ("x", "y", "z", "h") and not each.modifiers:
                waiting[operands[0]] = each
        node.statements = [x for x in node.statements if id(x) not in lost]
        return node


class PhasesLeftByAnInverse(Calls):
    """An inverted definition is called through a copy, whose phases are inverted beforehand."""

    def visit_Program(self, node):
        self.copies = {}
        node = super().visit_Program(node)
        for name, twin in self.copies.items():
            place = next(k for k, x in enumerate(node.statements) if x is self.defined[name])
            node.statements.insert(place + 1, twin)
        return node

    def is_phase(self, call):
        name = call.name.name if isinstance(call, ast.QuantumGate) else None
        return name in UNINVERTED and name not in self.defined

    def change(self, call, definition):
        if kinds(call).count(INV) != 1:
            return
        if self.is_phase(call):
            without_inverses(call)
        elif definition and any(map(self.is_phase, definition.body)):
            twin = self.copies[call.name.name] = copy.deepcopy(definition)
            twin.name.name = call.name.name = f"{call.name.name}_misread"
            for inner in filter(self.is_phase, twin.body):
                inner.modifiers.insert(0, ast.QuantumGateModifier(INV))


REPORTS = [
    InText(
        "eclipse-xacc/xacc/issues/421",
        "A measurement of several qubits at once measures the first alone.",
        only_the_first_qubit_measured,
        {
            "qasm2": "qreg q[2]; creg c[2]; x q[1]; measure q -> c;",
            "qasm3": "qubit[2] q; bit[2] c; x q[1]; c = measure q;",
        },
    ),
    InText(
        "qir-alliance/qcor/issues/186",
        "Two equal gates cancel across a gate that reaches their qubit through an alias.",
        having(r"\blet\b", PairCancelledAcrossAnAlias),
        {
            "qasm3": "qubit[2] q; bit m; let r = q[{1, 0}]; h q[1]; z r[0]; h q[1]; m = measure "
            "q[1];"
        },
    ),
    InText(
        "qir-alliance/qcor/pull/139",
        "Taking an adjoint mishandles the controlled phase and the inverses of S and T. Inferred: "
        "they stay as they are.",
        having(r"(?s)\A(?=.*\binv\s*@).*\b(cp|cphase|sdg|tdg)\b", PhasesLeftByAnInverse),
        {
            "qasm3": "gate g w { sdg w; } qubit q; bit m; h q; g q; inv @ g q; h q; m = measure q;",
        },
    ),
]
