"""The faults of docs/simulators.md, each in its simulator's own terms and without noe_ref.

`python -m validation.reproductions` prints what is right, worked by hand, beside what comes.
"""

import logging
import warnings

import cirq
import numpy as np
import pennylane as qml
import qutip
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator
from qutip.measurement import measurement_statistics


def cirq_counts(*operations):
    run = cirq.DensityMatrixSimulator(seed=0).run(cirq.Circuit(operations), repetitions=100)
    return dict(run.histogram(key="last"))


def on(device, wires, **options):
    return qml.qnode(qml.device(device, wires=wires), **options)


def fault_1():
    """Cirq: ZZ and then Z on a Bell pair. Right: about 50 of each."""
    a, b = cirq.LineQubit.range(2)
    parity = cirq.measure_single_paulistring(cirq.Z(a) * cirq.Z(b), key="parity")
    return cirq_counts(cirq.H(a), cirq.CX(a, b), parity, cirq.measure(a, key="last"))


def fault_1_own_answer():
    """Cirq: XZ on |00>, with no other operation. Right: about 50 of each."""
    a, b = cirq.LineQubit.range(2)
    return cirq_counts(cirq.measure_single_paulistring(cirq.X(a) * cirq.Z(b), key="last"))


def fault_1_error():
    """Cirq: XX on |00>. Right: about 50 of each."""
    a, b = cirq.LineQubit.range(2)
    return cirq_counts(cirq.measure_single_paulistring(cirq.X(a) * cirq.X(b), key="last"))


def fault_2():
    """Tree traversal: the first answer, given that a later one is 0. Right: [0.75, 0.25]."""

    @on("default.qubit", 1, mcm_method="tree-traversal")
    def circuit():
        qml.Hadamard(0)
        first = qml.measure(0)
        qml.RY(np.pi / 3, 0)
        qml.measure(0, postselect=0)
        return qml.probs(op=first)

    return circuit()


def fault_3():
    """Lightning, tree traversal: RX(π) and a measurement. Right: [0, 1]."""

    @on("lightning.qubit", 1, mcm_method="tree-traversal")
    def circuit():
        qml.RX(np.pi, 0)
        return qml.probs(op=qml.measure(0))

    return circuit()


def fault_4():
    """default.mixed: the Jacobian of RX(t) and a measurement, at t = 0. Right: [0, 0]."""

    @on("default.mixed", 2)
    def circuit(t):
        qml.RX(t, 0)
        return qml.probs(op=qml.measure(0))

    return qml.jacobian(circuit)(qml.numpy.array(0.0))


def fault_5():
    """QuTiP: 1e4 A⊗A on |01>, with A = 0.6 X + 0.8 Z. Right: [0.82, 0.18]."""
    a = 0.6 * qutip.sigmax() + 0.8 * qutip.sigmaz()
    return measurement_statistics(qutip.basis([2, 2], [0, 1]), 1e4 * qutip.tensor(a, a))[2]


def fault_5_merged():
    """QuTiP: 1e-13 Z on 0.6|0> + 0.8|1>. Right: [0.64, 0.36]."""
    return measurement_statistics(qutip.Qobj([[0.6], [0.8]]), 1e-13 * qutip.sigmaz())[2]


def fault_6():
    """Parameter shift: the slope of <Z> given a postselection on its partner. Right: -0.866."""

    @on("default.qubit", 3, diff_method="parameter-shift")
    def circuit(t):
        qml.Hadamard(0)
        qml.CNOT([0, 1])
        qml.RY(t, 1)
        qml.measure(1, postselect=0)
        return qml.expval(qml.Z(0))

    return qml.grad(circuit)(qml.numpy.array(np.pi / 3))


def fault_7():
    """Aer: of 999 shots under seed 2, those that equal the next under seed 1. Right: about 250."""
    circuit = QuantumCircuit(1, 2)
    for k in range(2):
        circuit.h(0)
        circuit.measure(0, k)
    runs = (AerSimulator().run(circuit, shots=1000, seed_simulator=s, memory=True) for s in (1, 2))
    one, two = (np.array(run.result().get_memory()) for run in runs)
    return (one[1:] == two[:-1]).sum()


def fault_8():
    """One-shot: 300 times RY(0.1), and a measurement of an idle qubit. Right: [0, 0]."""

    @qml.set_shots(2)
    @on("default.qubit", 2, mcm_method="one-shot")
    def circuit():
        for _ in range(300):
            qml.RY(0.1, 1)
        return qml.sample(qml.measure(0))

    return circuit()


def fault_9():
    """Aer: a conditioned X on a qubit that is never measured. Right: {'10': 10}."""
    circuit = QuantumCircuit(2, 2)
    circuit.measure(1, 0)
    with circuit.if_test((circuit.clbits[0], 1)):
        circuit.x(0)
    circuit.x(1)
    circuit.measure(1, 1)
    result = AerSimulator().run(circuit, shots=10).result()
    return result.get_counts() if result.success else result.status


def fault_10():
    """Tree traversal: H, a measurement, and a second postselected on 0. Right: [1, 0]."""

    @on("default.qubit", 1, mcm_method="tree-traversal")
    def circuit():
        qml.Hadamard(0)
        first = qml.measure(0)
        qml.measure(0, postselect=0)
        return qml.probs(op=first)

    return circuit()


def fault_11():
    """Parameter shift: two records' Jacobian by an angle on another qubit. Right: [0, 0, 0, 0]."""

    @on("default.qubit", 4, diff_method="parameter-shift")
    def circuit(t):
        first = qml.measure(0)
        qml.RY(t, 1)
        return qml.probs(op=[first, qml.measure(0)])

    return qml.jacobian(circuit)(qml.numpy.array(0.3))


def main():
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for name, reproduce in globals().items():
        if name.startswith("fault_"):
            try:
                got = reproduce()
            except Exception as error:
                got = f"{type(error).__name__}: {str(error)[-80:]}"
            print(f"{name}: {reproduce.__doc__}\n    got {got}")


if __name__ == "__main__":
    main()
