"""Faults of PyZX."""

import pyzx

from validation.reproductions import QASM2


def fault_17():
    """PyZX: the angle 1.0e-05. Right: one gate."""
    return pyzx.Circuit.from_qasm(f"{QASM2}qreg q[1]; rz(1.0e-05) q[0];").gates


def fault_27():
    """PyZX: a register that only a conditioned measurement writes. Right: d is declared."""
    text = f"{QASM2}qreg q[1]; creg c[1]; creg d[1]; if(c==0) measure q[0] -> d[0];"
    return " ".join(pyzx.Circuit.from_qasm(text).to_qasm().splitlines()[2:])


def fault_40():
    """PyZX: ry(1.0-t) in a gate, at t = 1.0. Right: a phase of 0."""
    text = f"{QASM2}gate g(t) a {{ ry(1.0-t) a; }} qreg q[1]; g(1.0) q[0];"
    return pyzx.Circuit.from_qasm(text).gates


def fault_40_plain():
    """PyZX: ry(pi-0.5). Right: a phase of 0.84 pi."""
    return pyzx.Circuit.from_qasm(f"{QASM2}qreg q[1]; ry(pi-0.5) q[0];").gates
