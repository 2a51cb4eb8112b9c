"""Faults of Microsoft's Quantum Development Kit."""

from collections import Counter

from validation.releases import fault_of
from validation.releases.texts import qasm3

SOURCE = "https://github.com/microsoft/qdk"
SHOTS = 1000


def bits(value):
    """A shot gives every global variable. Only bits are kept."""
    if isinstance(value, list | tuple):
        return "".join(map(bits, value))
    return {"Zero": "0", "One": "1"}.get(str(value), "")


def simulate(text):
    from qsharp.openqasm import run

    return Counter(map(bits, run(text, shots=SHOTS)))


fault = fault_of("qdk", "qsharp=={}", SOURCE, compiles=False)
FAULTS = [
    fault(
        "xor-of-bits",
        "The exclusive or of two bits comes out negated.",
        "1.18.0 1.19.0",
        simulate,
        qasm3(2, "x q[0]; c[0] = measure q[0]; if (c[0] ^ c[1]) { x q[1]; }"),
        trigger=r"\^",
    ),
    fault(
        "cu-operands",
        "The gate cu takes its target for its control.",
        "1.21.0 1.22.0",
        simulate,
        qasm3(2, "x q[0]; cu(pi, 0, 0, 0) q[0], q[1];"),
        trigger=r"\bcu\(",
    ),
]
