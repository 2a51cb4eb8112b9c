"""Batch P of the public reports: text in the large tools. See `modelling` for the method."""

import functools

import numpy as np
from openqasm3 import ast, dumps

from tests.conformance.blind.large_tools_p import on_the_pair
from tests.conformance.blind.modelling import HEADERS, InText
from tests.conformance.blind.texts_f import Calls, having
from tests.conformance.subjects import parsed

ISWAP = np.array([[1, 0, 0, 0], [0, 0, 1j, 0], [0, 1j, 0, 0], [0, 0, 0, 1]])
ROOT_OF_ISWAP = np.diag([1, 0, 0, 1]) + np.diag([0, 1, 1, 0]) @ (np.eye(4) + ISWAP) / np.sqrt(2)


@functools.cache
def supposed_period(definitions, name):
    """2 for iSWAP, 4 for its root, and None for any other gate of two qubits."""
    try:
        circuit = parsed(f"{HEADERS['qasm3']}{definitions} qubit[2] pair; {name} pair[0], pair[1];")
    except ValueError:
        return None
    product = np.eye(4)
    for op in circuit.operations:
        product = on_the_pair(op, (0, 1)) @ product
    periods = ((2, ISWAP), (4, ROOT_OF_ISWAP))
    return next((n for n, each in periods if abs(np.vdot(each, product)) > 4 - 1e-9), None)


class PeriodOfIswapHalved(Calls):
    def change(self, call, definition):
        if not definition or definition.arguments or len(definition.qubits) != 2:
            return
        if not call.modifiers or call.modifiers[-1].modifier.name != "pow":
            return
        try:
            power = float(dumps(call.modifiers[-1].argument))
        except ValueError:
            return
        period = supposed_period("".join(map(dumps, self.defined.values())), call.name.name)
        if period and not 0 <= power < period:
            call.modifiers[-1].argument = ast.FloatLiteral(power % period)


REPORTS = [
    InText(
        "PennyLaneAI/pennylane/issues/7359",
        "The exponent of iSWAP is taken modulo 2, and that of its root modulo 4: half their "
        "periods.",
        having(r"(?s)\bgate\s+(\w+)\s+\w+\s*,.*\bpow\s*\([^@]*@\s*\1\b", PeriodOfIswapHalved),
        {
            "qasm3": "gate g a, b { cz a, b; swap a, b; s a; s b; } qubit[2] q; bit m; h q[0]; "
            "pow(2) @ g q[0], q[1]; h q[0]; m = measure q[0];"
        },
    ),
]
