"""The paper's circuit as a list of gates, and three simulators' ways to run it."""

import numpy as np
import pennylane as qml
import qulacs


def block(n):
    """V as (gate, qubits, index of its angle), in the order applied."""
    turns = [(gate, (q,), 3 * q + k) for q in range(n) for k, gate in enumerate(("RX", "RZ", "RX"))]
    return turns + [("IsingXX", (q, q + 1), 3 * n + q) for q in range(n - 1)]


def pennylane_circuit(device, n, length, damping=False, **options):
    """A function of the parameters as asked. Each answer is copied to an ancilla between V† and V.

    With `damping` the measured qubit is also dephased, which is the paper's own method.
    """

    @qml.qnode(qml.device(device, wires=n + length), **options)
    def circuit(rows):
        for k in range(length):
            for gate, qubits, index in reversed(block(n)):
                getattr(qml, gate)(-rows[k, index], wires=qubits)
            if damping:
                qml.PhaseDamping(1.0, wires=0)
            qml.CNOT([0, n + k])
            for gate, qubits, index in block(n):
                getattr(qml, gate)(rows[k, index], wires=qubits)
        return qml.probs(range(n, n + length))

    return circuit


def qulacs_circuit(rows):
    """The ancilla form. Qulacs is little-endian, so the first answer goes to the highest qubit."""
    length, n = len(rows), (len(rows[0]) + 1) // 4
    circuit, gates = qulacs.QuantumCircuit(n + length), block(n)

    def add(gate, qubits, angle):
        if gate == "RX":
            circuit.add_RotX_gate(qubits[0], angle)
        elif gate == "RZ":
            circuit.add_RotZ_gate(qubits[0], angle)
        else:
            circuit.add_multi_Pauli_rotation_gate(qubits, [1, 1], -angle)

    for k, row in enumerate(rows.tolist()):
        for gate, qubits, index in reversed(gates):
            add(gate, qubits, -row[index])
        circuit.add_CNOT_gate(0, n + length - 1 - k)
        for gate, qubits, index in gates:
            add(gate, qubits, row[index])
    return circuit


def qulacs_run(circuit, length):
    state = qulacs.QuantumState(circuit.get_qubit_count())
    circuit.update_quantum_state(state)
    return (np.abs(state.get_vector()) ** 2).reshape(2**length, -1).sum(axis=1)
