"""Faults of MQT DDSIM, and of the reader in MQT Core."""

from mqt.core.ir import QuantumComputation
from mqt.ddsim import CircuitSimulator

from validation.reproductions import QASM2


def counts(text):
    circuit = QuantumComputation.from_qasm_str(f"{QASM2} qreg q[1]; creg c[2]; {text}")
    return CircuitSimulator(circuit).simulate(10)


def fault_14():
    """DDSIM: X, and a measurement into each of two bits. Right: {'11': 10}."""
    return counts("x q[0]; measure q[0] -> c[0]; measure q[0] -> c[1];")


def fault_25():
    """DDSIM: the only qubit is measured into the second bit. Right: {'00': 10}."""
    return counts("measure q[0] -> c[1];")


def fault_26():
    """MQT Core: the angle 2.0-2.0. Right: {'00': 10}."""
    return counts("ry(2.0-2.0) q[0]; measure q[0] -> c[0];")


def fault_57():
    """MQT Core: the program's own h, which is X, with no library included. Right: {'1': 100}."""
    text = "OPENQASM 2.0; gate h a { U(pi,0,pi) a; } qreg q[1]; creg c[1]; h q; measure q -> c;"
    return CircuitSimulator(QuantumComputation.from_qasm_str(text)).simulate(100)
