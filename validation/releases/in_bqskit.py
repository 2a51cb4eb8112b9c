"""Faults of BQSKit."""

from validation.releases import fault_of
from validation.releases.texts import qasm2

SOURCE = "https://github.com/BQSKit/bqskit"


def read(text):
    from bqskit.ir.lang.qasm2 import OPENQASM2Language

    return OPENQASM2Language().decode(text)


def written(circuit):
    """Some releases declare the bits again for each measurement. The repeats are left out."""
    lines = circuit.to("qasm").splitlines()
    kept = (x for i, x in enumerate(lines) if not (x.startswith("creg") and x in lines[:i]))
    return "\n".join(kept) + "\n"


def round_trip(text):
    return written(read(text))


fault = fault_of("bqskit", "bqskit=={} numpy<2", SOURCE)
FAULTS = [
    fault(
        "defined-gate-angles",
        "Each step of a defined gate is written with the first of the gate's angles.",
        "1.1.2 1.2.0",
        round_trip,
        qasm2(2, "gate g r,s { rx(0.4) r; ry(2.0) s; } g q[0],q[1];"),
        trigger=r"\bgate\b",
    ),
    fault(
        "qubit-measured-twice",
        "A qubit that is measured into two bits keeps only the later measurement.",
        "1.1.2 1.2.0",
        round_trip,
        qasm2(2, "x q[0]; measure q[0] -> c[0]; measure q[0] -> c[1];", measure=False),
        trigger=r"measure (\w+).*measure \1\b",
    ),
]
