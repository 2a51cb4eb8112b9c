"""Faults of Cirq."""

import cirq
from cirq.contrib.qasm_import import circuit_from_qasm

from validation.reproductions import QASM2


def counts(*operations):
    run = cirq.DensityMatrixSimulator(seed=0).run(cirq.Circuit(operations), repetitions=100)
    return dict(run.histogram(key="last"))


def fault_1():
    """Cirq: ZZ and then Z on a Bell pair. Right: about 50 of each."""
    a, b = cirq.LineQubit.range(2)
    parity = cirq.measure_single_paulistring(cirq.Z(a) * cirq.Z(b), key="parity")
    return counts(cirq.H(a), cirq.CX(a, b), parity, cirq.measure(a, key="last"))


def fault_1_own_answer():
    """Cirq: XZ on |00>, with no other operation. Right: about 50 of each."""
    a, b = cirq.LineQubit.range(2)
    return counts(cirq.measure_single_paulistring(cirq.X(a) * cirq.Z(b), key="last"))


def fault_1_error():
    """Cirq: XX on |00>. Right: about 50 of each."""
    a, b = cirq.LineQubit.range(2)
    return counts(cirq.measure_single_paulistring(cirq.X(a) * cirq.X(b), key="last"))


def records(circuit):
    return cirq.Simulator().run(circuit).records["c"].ravel().tolist()


def fault_21():
    """Cirq: two records of one key, before and after defer_measurements. Right: [0, 1] twice."""
    a, b = cirq.LineQubit.range(2)
    circuit = cirq.Circuit(cirq.X(b), cirq.measure(a, key="c"), cirq.measure(b, key="c"), cirq.X(a))
    return records(circuit), records(cirq.defer_measurements(circuit))


def fault_21_error():
    """Cirq: defer_measurements on M, X if it read 1, and M under the same key. Right: [0, 0]."""
    a = cirq.LineQubit(0)
    measure = cirq.measure(a, key="c")
    circuit = cirq.Circuit(measure, cirq.X(a).with_classical_controls("c"), measure)
    return records(cirq.defer_measurements(circuit))


def fault_22():
    """Cirq: one key's records, around synchronize_terminal_measurements. Right: [1, 0] twice."""
    a, b = cirq.LineQubit.range(2)
    circuit = cirq.Circuit(cirq.X(a), cirq.measure(a, key="c"), cirq.measure(b, key="c"))
    return records(circuit), records(cirq.synchronize_terminal_measurements(circuit))


def fault_29():
    """Cirq's reader: the angle 12.0e-1. Right: one gate."""
    return circuit_from_qasm(f"{QASM2} qreg q[1]; ry(12.0e-1) q[0];")


def fault_30():
    """Cirq: add_dynamical_decoupling on a subcircuit of one X. Right: a circuit."""
    inner = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.X(cirq.LineQubit(0))))
    return cirq.add_dynamical_decoupling(cirq.Circuit(inner))


def fault_36():
    """Cirq's reader: how many gates a conditioned X on a register of two gives. Right: 2."""
    circuit = circuit_from_qasm(f"{QASM2} qreg q[2]; creg c[1]; if(c==0) x q;")
    return len(list(circuit.all_operations()))


def fault_37():
    """Cirq's reader: M, X if two bits equal 4, and M. Right: 0."""
    text = "qreg q[2]; creg c[2]; creg d[1]; measure q -> c; if(c==4) x q[0]; measure q[0] -> d[0];"
    return cirq.Simulator().run(circuit_from_qasm(QASM2 + text)).measurements["d_0"].item()


def fault_38():
    """Cirq: H, Z and a subcircuit of H and M, around drop_diagonal. Right: [1] twice."""
    a = cirq.LineQubit(0)
    inner = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.H(a), cirq.measure(a, key="c")))
    circuit = cirq.Circuit(cirq.H(a), cirq.Z(a), inner)
    return records(circuit), records(cirq.drop_diagonal_before_measurement(circuit))


def fault_44():
    """Cirq's writer: a root of YY under a condition. Right: a program."""
    a, b = cirq.LineQubit.range(2)
    gate = (cirq.YY(a, b) ** 0.5).with_classical_controls("c")
    return cirq.Circuit(cirq.measure(a, key="c"), gate).to_qasm()


def fault_45():
    """Cirq's writer: M in a subcircuit. Right: a program."""
    inner = cirq.FrozenCircuit(cirq.measure(cirq.LineQubit(0), key="c"))
    return cirq.Circuit(cirq.CircuitOperation(inner)).to_qasm()


def fault_54():
    """Cirq: stratified_circuit on M, two X that it steers, and two more. Right: [0]."""
    a, b = cirq.LineQubit.range(2)
    steered = [cirq.X(q).with_classical_controls("c") for q in (b, a)]
    circuit = cirq.Circuit(cirq.measure(b, key="c"), steered, cirq.X(a), cirq.X(a))
    return records(cirq.stratified_circuit(circuit))


def fault_59():
    """Cirq's reader: lines that end as on Windows. Right: one gate."""
    return circuit_from_qasm(f"{QASM2} qreg q[1];\r\nx q[0];\r\n")


def fault_75():
    """Cirq's reader: H, cu3(1,0,0), cu3(-1,0,0), H and M on the control. Right: 0."""
    text = "qreg q[2]; creg c[1]; h q[0]; cu3(1,0,0) q[0],q[1]; cu3(-1,0,0) q[0],q[1]; h q[0];"
    circuit = circuit_from_qasm(QASM2 + text + "measure q[0] -> c[0];")
    return cirq.Simulator().run(circuit).measurements["c_0"].item()
