"""Cirq's two simulators: sampled, and exact through `defer_measurements`."""

from functools import partial

import cirq
import numpy as np
import sympy

from noe_ref.conformance import FEATURES, Backend
from validation.adapters.conditions import table

SAME_NAME = ("x", "y", "z", "h", "s", "t", "cx", "cz", "swap", "ccx")
GATES = {
    **{name: getattr(cirq, name.upper()) for name in SAME_NAME},
    "sdg": cirq.S**-1,
    "tdg": cirq.T**-1,
    "cy": cirq.Y.controlled(),
    "reset": cirq.ResetChannel(),
}
ROTATIONS = {
    "rx": cirq.X,
    "ry": cirq.Y,
    "rz": cirq.Z,
    "rxx": cirq.XX,
    "ryy": cirq.YY,
    "rzz": cirq.ZZ,
}

NOISE = {
    "bit_flip": lambda op: cirq.bit_flip(*op.rates),
    "phase_flip": lambda op: cirq.phase_flip(*op.rates),
    "pauli_noise": lambda op: cirq.asymmetric_depolarize(*op.rates),
    "depolarize": lambda op: cirq.depolarize(
        op.rates[0] * (1 - 0.25 ** len(op.qubits)), len(op.qubits)
    ),
    "amplitude_damp": lambda op: cirq.amplitude_damp(*op.rates),
    "phase_damp": lambda op: cirq.phase_damp(*op.rates),
    "channel": lambda op: cirq.KrausChannel(list(op.kraus)),
}


def translate(circuit):
    """Each bit is a key. A condition reads the last measurement that has it."""
    return cirq.Circuit(steps(circuit.operations, measured=set()))


def steps(operations, measured):
    for op in operations:
        qubits = [cirq.LineQubit(q) for q in op.qubits]
        if op.name == "for_":
            body = cirq.FrozenCircuit(steps(op.body, measured))
            step = cirq.CircuitOperation(body, repetitions=op.times, use_repetition_ids=False)
        elif op.name == "measure":
            up, down = op.error or (0, 0)
            confusion = {(0,): np.array([[1 - up, up], [down, 1 - down]])} if op.error else None
            step = cirq.measure(*qubits, key=op.bit, confusion_map=confusion)
        elif op.name in NOISE:
            step = NOISE[op.name](op).on(*qubits)
        elif op.name == "measure_pauli":
            string = cirq.DensePauliString(op.letters, coefficient=op.sign)
            step = cirq.PauliMeasurementGate(string, key=op.bit).on(*qubits)
        elif op.angle is None:
            step = GATES[op.name].on(*qubits)
        else:
            step = (ROTATIONS[op.name] ** (op.angle / np.pi)).on(*qubits)
        if op.condition is not None:
            step = step.with_classical_controls(*controls(op.condition, measured))
        measured.update(op.writes)
        yield step


def controls(condition, measured):
    rows = table(condition.bits, condition.evaluate)
    if len(rows) != 1 or not measured.issuperset(condition.bits):
        raise NotImplementedError("a condition that is not one value of measured bits")
    for name, value in rows[0].items():
        yield cirq.MeasurementKey(name) if value else sympy.Eq(sympy.Symbol(name), 0)


def samples(circuit, simulator, shots, seed):
    result = simulator(seed=seed).run(translate(circuit), repetitions=shots)
    return np.hstack([result.measurements[f"m{k}"] for k in range(circuit.n_measurements)])


def probabilities(circuit, simulator):
    program = cirq.defer_measurements(translate(circuit.decomposed()))
    readings = [op for op in program.all_operations() if cirq.is_measurement(op)]
    read = [op.qubits[0] for op in sorted(readings, key=cirq.measurement_key_name)]
    rest = sorted(program.all_qubits() - set(read))
    gates = cirq.Circuit(op for op in program.all_operations() if not cirq.is_measurement(op))
    result = simulator().simulate(gates, qubit_order=read + rest)
    if simulator is cirq.Simulator:
        p = abs(result.final_state_vector) ** 2
    else:
        p = result.final_density_matrix.diagonal().real
    return p.reshape(2 ** len(read), -1).sum(axis=1)


def backend(function, simulator, *unsupported, **declared):
    operations = set(FEATURES) - {"postselect", *unsupported}
    run = partial(function, simulator=simulator)
    return Backend(run, "circuits", precision="single", operations=operations, **declared)


state_vector = backend(samples, cirq.Simulator, shots=60)
density_matrix = backend(samples, cirq.DensityMatrixSimulator, shots=60)
state_vector_deferred = backend(probabilities, cirq.Simulator, "reset")  # which would sample
density_matrix_deferred = backend(probabilities, cirq.DensityMatrixSimulator)
noisy = Backend(
    partial(samples, simulator=cirq.Simulator),
    "circuits",
    shots=60,
    precision="single",
    operations={*state_vector.operations, *NOISE, "readout_error"} - {"measure_pauli"},
)
