"""Faults in how Qiskit translates, merges and synthesises gates."""

from validation.releases import Fault
from validation.releases import qiskit_passes as run
from validation.releases.qiskit_text import NOTES, load, lower, releases
from validation.releases.texts import qasm2


def translation_to_qasm3(text):
    """The preset pipeline at level 0. Qiskit 2.0 writes conditions only as OpenQASM 3."""
    from qiskit.qasm3 import dumps

    return dumps(lower(load(text)))


FAULTS = [
    Fault(
        "translation-loses-condition",
        "A gate with an angle lost its OpenQASM 2 condition on the way to other basis gates.",
        NOTES.format("2.0"),
        *releases("1.4.6", "2.0.0"),
        translation_to_qasm3,
        qasm2(1, "if (c==1) ry(3) q[0];"),
        trigger=r"\bif\b",
    ),
    Fault(
        "merge-into-full-turn",
        "A rotation that merged with a later full turn took its place, past gates that it does "
        "not commute with.",
        NOTES.format("2.5"),
        *releases("2.4.2", "2.5.0"),
        run.alone("CommutativeOptimization"),
        qasm2(1, "sxdg q[0]; u2(pi/2,pi/4) q[0]; rx(2*pi) q[0];"),
    ),
    Fault(
        "three-qubit-synthesis",
        "Some three-qubit matrices were synthesised as other matrices.",
        NOTES.format("2.5"),
        *releases("2.4.2", "2.5.0"),
        run.resynthesis(3),
        qasm2(
            3,
            "rx(2) q[0]; x q[1]; h q[0]; h q[0]; cx q[1],q[2]; h q[1]; h q[1]; cx q[1],q[0]; "
            "h q[1];",
        ),
    ),
]
