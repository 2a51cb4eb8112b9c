"""Qiskit Aer: sampled through OpenQASM, and exact with a fresh qubit for each measurement."""

from contextlib import nullcontext
from functools import partial

import numpy as np
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit_aer import AerSimulator, noise

from noe_ref.conformance import FEATURES, Backend, declare
from validation.adapters.with_qiskit import OPERATIONS, load

TARGET = AerSimulator(method="statevector").target


def samples(circuit, shots, seed, **options):
    program, simulator = qasm2.loads(circuit.qasm()), AerSimulator(**options)
    result = simulator.run(program, shots=shots, seed_simulator=seed, memory=True).result()
    if not result.success:
        raise RuntimeError(result.status)
    return [[int(bit) for bit in shot.split()[::-1]] for shot in result.get_memory()]


def counts(circuit, shots, seed, **options):
    """With shot branching the shots come branch by branch, so only their counts are random."""
    m = circuit.n_measurements
    index = np.array(samples(circuit, shots, seed, **options)) @ 2 ** np.arange(m)[::-1]
    return np.bincount(index, minlength=2**m)


def sampled(function, **options):
    operations = set(FEATURES) - {"postselect"}
    return Backend(partial(function, **options), "circuits", shots=1000, operations=operations)


statevector = sampled(samples, method="statevector")
density_matrix = sampled(samples, method="density_matrix")
matrix_product_state = sampled(samples, method="matrix_product_state")
shot_branching = sampled(counts, method="statevector", shot_branching_enable=True)


@declare("qasm3", operations=OPERATIONS, shots=200)
def control_flow(text, shots, seed):
    """Truncation is off, as its fault would hide others."""
    program = load(text)
    if "box" in program.count_ops():
        raise NotImplementedError("box is not among its instructions")
    plain = transpile(program, target=TARGET, optimization_level=0)
    simulator = AerSimulator(method="statevector", enable_truncation=False, seed_simulator=seed)
    found = simulator.run(plain, shots=shots).result().data().get("counts", {"0x0": shots})
    return {f"{int(x, 16):0{program.num_clbits}b}"[::-1]: n for x, n in found.items()}


@declare("circuits", operations=set(FEATURES) - {"reset", "when", "postselect"})
def deferred(circuit):
    n, m = circuit.n_qubits, circuit.n_measurements
    program = QuantumCircuit(n + m)
    for op in circuit.decomposed().operations:
        if op.name == "measure":
            program.cx(op.qubits[0], n + op.record)
        else:
            getattr(program, op.name)(*([] if op.angle is None else [op.angle]), *op.qubits)
    program.save_probabilities(range(n, n + m)[::-1])  # the first listed is least significant
    return AerSimulator(method="statevector").run(program).result().data()["probabilities"]


ERRORS = {
    "bit_flip": lambda op, p: noise.pauli_error([("X", p), ("I", 1 - p)]),
    "phase_flip": lambda op, p: noise.pauli_error([("Z", p), ("I", 1 - p)]),
    "pauli_noise": lambda op, *p: noise.pauli_error(
        [*zip("XYZ", p, strict=True), ("I", max(1 - sum(p), 0))]
    ),
    "depolarize": lambda op, p: noise.depolarizing_error(p, len(op.qubits)),
    "amplitude_damp": lambda op, gamma: noise.amplitude_damping_error(gamma),
    "phase_damp": lambda op, gamma: noise.phase_damping_error(gamma),
    "channel": lambda op: noise.kraus_error(list(op.kraus)),
}
NOISY = {*ERRORS, "x", "h", "s", "rx", "ry", "rz", "cx", "cz", "swap", "measure", "reset", "when"}


def noisy_counts(circuit, shots, seed, **options):
    """Each error stands in the circuit. Qiskit's first qubit is the least significant."""
    program = QuantumCircuit(circuit.n_qubits, circuit.n_measurements)
    for op in circuit.operations:
        with program.if_test(op.when) if op.when else nullcontext():
            if op.name in ERRORS:
                program.append(ERRORS[op.name](op, *op.rates), op.qubits[::-1])
            elif op.name == "measure":
                program.measure(op.qubits[0], op.record)
            else:
                getattr(program, op.name)(*op.angles, *op.qubits)
    simulator = AerSimulator(enable_truncation=False, seed_simulator=seed, **options)
    found = simulator.run(program, shots=shots).result().get_counts()
    return {bits[::-1]: n for bits, n in found.items()}


def noisy(**options):
    return Backend(partial(noisy_counts, **options), "circuits", shots=1000, operations=NOISY)


noisy_statevector = noisy(method="statevector")
noisy_density_matrix = noisy(method="density_matrix")
