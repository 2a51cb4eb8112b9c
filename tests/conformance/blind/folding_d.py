"""Batch D of the public reports: passes on text. See `modelling` for the method."""

import re

from tests.conformance.blind.modelling import InText

#: The start of a statement, a list of angles, and one qubit or register.
START, ANGLES, TARGET = r"(?<=[;{}])(\s*)", r"\([^;{}]*?\)", r"\w+(?:\[\w+\])?"


def inverse_spread_to_the_first(text):
    pair = rf"{START}((r[xyz]|p){ANGLES} *({TARGET}) *;\s*inv *@ *\3{ANGLES} *\4 *;)"
    return re.sub(pair, r"\1inv @ \2", text)


def inverse_lost_in_folding(text):
    turn = rf"(?:inv *@ *)?rz{ANGLES} *"
    pair = rf"{START}{turn}({TARGET}) *;\s*{turn}\2 *;"
    return re.sub(pair, lambda m: re.sub(r"inv *@ *", "", m[0]), text)


def cancelled_across_a_computed_index(text):
    between = rf"\s*(?!(?:measure|reset|barrier)\b)\w+(?:{ANGLES})? +\4\[[A-Za-z_][^\];]*\] *;"
    return re.sub(rf"{START}(([xyzh]) +(\w+)\[\d+\] *;)({between})\s*\2", r"\1\5", text)


def u2_of_zeros_removed(text):
    return re.sub(r"\bu2 *\( *0\.?0* *, *0\.?0* *\)", "id ", text)


REPORTS = [
    InText(
        "NVIDIA/cuda-quantum/pull/5237",
        "An inverted RZ is folded into its neighbour as if it were not inverted.",
        inverse_lost_in_folding,
        {"qasm3": "qubit q; bit c; h q; inv @ rz(1) q; rz(1) q; h q; c = measure q;"},
    ),
    InText(
        "PennyLaneAI/catalyst/issues/1301",
        "A gate that is inverted twice is inverted once.",
        lambda text: re.sub(r"\binv *@ *inv *@", "inv @", text),
        {"qasm3": "qubit q; bit c; h q; inv @ inv @ s q; s q; h q; c = measure q;"},
    ),
    InText(
        "PennyLaneAI/catalyst/issues/1841",
        "Two gates cancel across one whose qubit has a computed index.",
        cancelled_across_a_computed_index,
        {
            "qasm3": "qubit[2] q; bit c; for int i in [0:0] { h q[0]; z q[i]; h q[0]; }"
            "c = measure q[0];"
        },
    ),
    InText(
        "PennyLaneAI/pennylane/issues/8428",
        "A rotation and an inverted one are merged into the inverse of their sum.",
        inverse_spread_to_the_first,
        {"qasm3": "qubit q; bit c; rx(0.7) q; inv @ rx(0.7) q; c = measure q;"},
    ),
    InText(
        "quantum-compiler/quartz/issues/88",
        "A U2 whose angles are zero is taken for the identity.",
        u2_of_zeros_removed,
        {
            "qasm2": "qreg q[1]; creg c[1]; u2(0,0) q[0]; measure q -> c;",
            "qasm3": "qubit q; bit c; u2(0, 0) q; c = measure q;",
        },
    ),
]
