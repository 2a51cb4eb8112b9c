"""Qulacs: exact with a fresh qubit for each measurement, and sampled a shot at a time."""

import numpy as np
import qulacs
from qulacs import gate

import noe_ref as noe
from noe_ref.conformance import FEATURES, declare

GATES = {
    **{name: getattr(gate, name.upper()) for name in ["x", "y", "z", "h", "s", "t", "cz"]},
    **{f"r{axis}": getattr(gate, f"Rot{axis.upper()}") for axis in "xyz"},  # RX turns backwards
    "sdg": gate.Sdag,
    "tdg": gate.Tdag,
    "cx": gate.CNOT,
    "ccx": gate.TOFFOLI,
}
UNITARY = set(FEATURES) - {"cy", "reset", "when", "postselect"}


def translate(op):
    return GATES[op.name](*op.qubits, *([] if op.angle is None else [op.angle]))


@declare("circuits", operations=UNITARY)
def deferred(circuit):
    n, m = circuit.n_qubits, circuit.n_measurements
    state = qulacs.QuantumState(n + m)
    for op in circuit.decomposed().operations:  # the highest qubit is the most significant
        step = translate(op) if op.record is None else gate.CNOT(*op.qubits, n + m - 1 - op.record)
        step.update_quantum_state(state)
    return (abs(state.get_vector()) ** 2).reshape(2**m, -1).sum(axis=1)


@declare("paper")
def paper(params, order):
    return deferred(noe.PaperModel(len(params)).circuit(params, order))


@declare("circuits", operations=UNITARY | {"when"}, shots=1000)
def sampled(circuit, shots, seed):
    program = qulacs.QuantumCircuit(circuit.n_qubits)
    for op in circuit.decomposed().operations:
        step = translate(op) if op.record is None else gate.Measurement(*op.qubits, op.record)
        if op.when is not None:
            step = gate.Adaptive(step, lambda bits, when=op.when: bits[when[0]] == when[1])
        program.add_gate(step)
    state, rows = qulacs.QuantumState(circuit.n_qubits), []
    for shot_seed in np.random.default_rng(seed).integers(2**31, size=shots).tolist():
        state.set_zero_state()
        program.update_quantum_state(state, shot_seed)
        rows.append([state.get_classical_value(k) for k in range(circuit.n_measurements)])
    return rows
