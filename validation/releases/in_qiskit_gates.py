"""Faults in how Qiskit imports, builds and exports gates and loops."""

from validation.releases import Fault
from validation.releases import qiskit_passes as run
from validation.releases.qiskit_text import IMPORTER, ISSUE, NOTES, PULL, releases
from validation.releases.texts import qasm2, qasm3

FAULTS = [
    Fault(
        "copy-loses-condition",
        "A defined gate lost its condition when the circuit was copied.",
        NOTES.format("0.45"),
        *releases("0.45.0", "0.45.1"),
        run.copied,
        qasm2(1, "gate g a { x a; } if (c==1) g q[0];"),
    ),
    Fault(
        "power-branch",
        "Rounding could put a fractional power of a gate with eigenvalue -1 on the other branch.",
        ISSUE.format(13305),
        *releases("1.2.4", "1.3.0", IMPORTER),
        run.translation,
        qasm3(1, "h q[0]; pow(0.5) @ U(0,0,-pi) q[0]; s q[0]; h q[0];"),
        trigger="pow",
    ),
    Fault(
        "sum-to-zero",
        "A sum of two terms in one parameter became zero if their constants cancelled.",
        "https://quantum.cloud.ibm.com/docs/en/api/qiskit/release-notes/2.5.md",
        *releases("2.5.1", "2.5.2", IMPORTER),
        run.translation,
        qasm3(1, "gate g(t) a { rx((1.0 + t) + (-1.0 + t)) a; } g(1.0) q[0];"),
        trigger=r"\bgate ",
    ),
    Fault(
        "power-of-open-phase",
        "Raising a phase gate with an open control to a power closed the control.",
        "https://github.com/Qiskit/qiskit/releases/tag/2.6.1",
        *releases("2.6.0", "2.6.1", IMPORTER),
        run.translation,
        qasm3(2, "h q[1]; pow(2) @ negctrl @ p(1.0) q[0],q[1]; h q[1];"),
        trigger="pow",
    ),
    Fault(
        "export-falling-range",
        "A loop that counts down was exported with the wrong end.",
        PULL.format(17498),
        *releases("2.6.2", "2.6.3", IMPORTER),
        run.round_trip,
        qasm3(1, "for int i in [2:-1:0] { rx(0.5) q[0]; }"),
        trigger=r"\bfor ",
    ),
]
