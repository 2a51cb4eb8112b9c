"""Faults in how Cirq reads programs, orders their operations and defers measurements."""

from validation.releases import Fault, fault_of
from validation.releases.in_cirq import CIRQ, after, counts
from validation.releases.texts import qasm2

RELEASE = CIRQ + "/releases/tag/v{}"
fault = fault_of("cirq", "cirq-core=={} ply", RELEASE.format("1.7.0"), compiles=False)

FAULTS = [
    fault(
        "controlled-u-phase",
        "The reader's U gate lacked a global phase, which showed once cu1 or cu3 controlled it.",
        "1.6.1 1.7.0",
        counts,
        qasm2(2, "h q[0]; cu1(pi) q[0],q[1]; h q[0];"),
        trigger=r"\bcu[13]?\(",
    ),
    fault(
        "measurement-before-condition",
        "A measurement was placed after only the last-written test of its bit, and so could "
        "overtake an earlier one.",
        "1.6.1 1.7.0",
        counts,
        qasm2(
            3,
            "creg d[1]; x q[0]; measure q[0] -> d[0]; x q[1]; x q[1]; x q[1]; x q[1]; x q[1]; "
            "x q[1]; if (d==1) x q[1]; if (d==1) x q[2]; x q[0]; measure q[0] -> d[0];",
        ),
        trigger=r"\bif\b.*\bif\b.*\bmeasure\b",
    ),
    Fault(
        "cirq-defer-twice",
        "Deferring copied each measurement of a qubit into one bit to the same spare qubit, so "
        "the copies added up.",
        RELEASE.format("1.1.0"),
        "cirq-core==1.0.0 ply numpy<1.24",
        "cirq-core==1.1.0 ply",
        after("defer_measurements"),
        qasm2(1, "x q[0]; measure q[0] -> c[0]; measure q[0] -> c[0]; x q[0];", measure=False),
        compiles=False,
        trigger=r"-> (\S+);.*-> \1;",
    ),
]
