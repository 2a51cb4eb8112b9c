"""Faults of qBraid's converters."""

import importlib
import re
from collections import Counter

from validation.releases import fault_of
from validation.releases.texts import bit_registers, qasm2, qasm3, qubits_of

NOTES = "https://github.com/qBraid/qBraid/blob/main/CHANGELOG.md"
SHOTS = 1000


def converted(text, *kinds):
    """Take one converter for each step of the path."""
    program, kind = text, "qasm2" if "OPENQASM 2" in text else "qasm3"
    for target in kinds:
        module = importlib.import_module(f"qbraid.transpiler.conversions.{kind}")
        program, kind = getattr(module, f"{kind}_to_{target}")(program), target
    return program


def in_cirq(text):
    """Each bit has a key of its own, whose last record counts."""
    import cirq

    circuit = converted(text, "cirq")
    records = cirq.Simulator().run(circuit, repetitions=SHOTS).records
    keys = [f"{name}_{i}" for name, size in bit_registers(text).items() for i in range(size)]
    return Counter(
        "".join(str(int(records[x][shot][-1][0])) if x in records else "0" for x in keys)
        for shot in range(SHOTS)
    )


def each_bit_once(text):
    """Cirq has no bits but those that are measured."""
    targets = re.findall(r"->\s*(\w+)\s*(?:\[(\d+)\])?", text)
    sizes = bit_registers(text)
    bits = [f"{name}[{j}]" for name, i in targets for j in ([i] if i else range(sizes[name]))]
    if sorted(bits) != sorted(qubits_of(sizes.items())) or list(sizes) != sorted(sizes):
        raise NotImplementedError("every bit measured once, and registers in alphabetical order")
    return text


def cirq_round_trip(text):
    return converted(each_bit_once(text), "cirq", "qasm2")


NEEDS = "qbraid=={} cirq-core==1.6.1 ply pyqasm==1.0.4 openqasm3==1.0.1"
FAULTS = [
    fault_of("qbraid", NEEDS, NOTES, compiles=False)(
        "block-to-cirq",
        "On the way to Cirq, only the first statement of a branch keeps its condition.",
        "0.12.2 0.13.0",
        in_cirq,
        qasm3(2, "c[0] = measure q[0]; if (c[0]) { x q[0]; x q[1]; }"),
        trigger=r"\bif\b[^{;]*\{[^{}]*;[^{}]*;",
    ),
    fault_of("qbraid", NEEDS, NOTES)(
        "bits-from-cirq",
        "Back from Cirq, the bits are declared in the order in which they come to be measured.",
        "0.12.2 0.13.0",
        cirq_round_trip,
        qasm2(2, "x q[0];"),
    ),
]
