"""Batch J of the public reports: other tools' misread text. See `modelling` for the method."""

import re

from openqasm3 import ast, dumps
from openqasm3.visitor import QASMTransformer

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.texts_d import in_angles, minus_covers_the_sum
from tests.conformance.blind.texts_f import Calls, PhasesTheirOwnInverses, having, without_inverses


class TurnsTheirOwnInverses(Calls):
    def change(self, call, definition):
        if not definition and call.name.name in ("rx", "ry", "rz", "U", "u3"):
            without_inverses(call)


class TurnsOfPhysicalQubitsDropped(QASMTransformer):
    def visit_Program(self, node):
        calls = [x for x in node.statements if isinstance(x, ast.QuantumGate)]
        physical = [x for x in calls if any(dumps(q).startswith("$") for q in x.qubits)]
        if all(len(x.qubits) == 1 for x in physical):
            node.statements = [x for x in node.statements if x not in physical]
        return node


def u2_without_its_turn(text):
    return re.sub(r"(?<!gate )\bu2\s*\(", "u3(0, ", text)


REPORTS = [
    InText(
        "QuEraComputing/tsim/pull/47",
        "The inverses of RX, RY, RZ and U are wrong. Inferred: the gates stay as they are.",
        having(r"\binv\s*@", TurnsTheirOwnInverses),
        {"qasm3": "qubit q; bit m; rx(0.9) q; inv @ rx(0.9) q; m = measure q;"},
    ),
    InText(
        "qBraid/qBraid/pull/1389",
        "A one-qubit gate on a physical qubit is dropped. With a wider gate, conversion fails "
        "instead.",
        having(r"\$\d", TurnsOfPhysicalQubitsDropped),
        {"qasm3": "bit m; x $0; m = measure $0;"},
    ),
    InText(
        "qBraid/qBraid/pull/857",
        "The adjoints of S and T are written out as S and T. Found in review.",
        having(r"\binv\s*@", PhasesTheirOwnInverses),
        {"qasm3": "qubit q; bit m; h q; s q; inv @ s q; h q; m = measure q;"},
    ),
    InText(
        "quantastica/quantum-circuit/issues/13",
        "The matrix of u2 is not unitary. Inferred: as the nearest gate, it keeps its phases and "
        "does not turn.",
        u2_without_its_turn,
        {
            "qasm2": "qreg q[1]; creg c[1]; h q[0]; u2(0, 0) q[0]; measure q -> c;",
            "qasm3": "qubit q; bit m; h q; u2(0, 0) q; m = measure q;",
        },
    ),
    InText(
        "softwareQinc/staq/issues/20",
        "A gate whose definition has an angle such as `-a + b` compiles wrongly. Inferred: the "
        "minus covers the sum.",
        in_angles(minus_covers_the_sum),
        {
            "qasm2": "gate g(a) w { ry(-a+0.9) w; } qreg q[1]; creg c[1]; g(0.9) q[0]; measure q "
            "-> c;",
            "qasm3": "gate g(a) w { ry(-a + 0.9) w; } qubit q; bit m; g(0.9) q; m = measure q;",
        },
    ),
]
