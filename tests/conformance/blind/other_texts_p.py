"""Batch P of the public reports: other tools' misread text. See `modelling` for the method."""

import re

from tests.conformance.blind.modelling import InText
from tests.conformance.blind.texts_b import quantum_registers
from tests.conformance.blind.texts_f import OLD


def whole_registers_not_relabelled(text):
    for swap in re.finditer(r"(?<=;)\s*swap\s+(\w+)\s*,\s*(\w+)\s*;", text):
        before, after = text[: swap.end()], text[swap.end() :]
        a, b = swap.groups()
        if {a, b} <= quantum_registers(text).keys() and before.count("{") == before.count("}"):
            parts = re.split(rf"\b({a}|{b})\b(?!\s*\[)", after)
            parts[1::2] = (b if name == a else a for name in parts[1::2])
            return before + "".join(parts)
    return text


def later_register_starts_afresh(text):
    if text.count("qreg") < 2 or not re.search(OLD, text):
        return text
    others = quantum_registers(text).keys() - {"q"}
    if any(len(re.findall(rf"\b{name}\b", text)) > 1 for name in others):
        return text  # only operands in a register named q can be read at all
    before, word, after = text.rpartition("qreg")
    return re.sub(r"(?<=;)(?!\s*qreg\b)[^;{}]*\bq\b[^;{}]*;", "", before) + word + after


REPORTS = [
    InText(
        "PECOS-packages/PECOS/issues/95",
        "Two registers are exchanged by relabelling their qubits, but later operations on a "
        "whole register keep the old name. Inferred: the exchange is written as a swap.",
        whole_registers_not_relabelled,
        {
            "qasm2": "qreg a[1]; qreg b[1]; creg c[1]; swap a, b; x a; measure a[0] -> c[0];",
            "qasm3": "qubit[1] a; qubit[1] b; bit m; swap a, b; x a; m = measure a[0];",
        },
    ),
    InText(
        "qilimanjaro-tech/qilisdk/issues/409",
        "In OpenQASM 2, declaring a second quantum register starts a new circuit, so the "
        "operations before it are lost.",
        later_register_starts_afresh,
        {"qasm2": "qreg q[1]; creg c[1]; x q[0]; qreg r[1]; measure q[0] -> c[0];"},
    ),
]
