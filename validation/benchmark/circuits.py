"""Exact distributions of circuits beside Aer and PennyLane, each given a circuit already built.

The peers get each measurement as a CX onto a spare qubit, their quickest exact route, and resets
as a channel on a density matrix or as a swap with a spare qubit, whichever is the quicker.
"""

import numpy as np
import pennylane as qml
from autograd import grad
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

import noe_ref as noe
from validation.adapters.with_pennylane import GATES
from validation.benchmark import Job


def layered(n, depth, measurements, resets=0, feedback=False):
    """Rotations and a brick wall of CX in each layer, with the rest spread evenly among them."""
    rng, circuit = np.random.default_rng(depth), noe.Circuit(n)
    for layer in range(depth):
        for q in range(n):
            circuit = circuit.ry(rng.uniform(-3, 3), q).rz(rng.uniform(-3, 3), q)
        for q in range(layer % 2, n - 1, 2):
            circuit = circuit.cx(q, q + 1)
        if (layer + 1) * resets // depth > layer * resets // depth:
            circuit = circuit.reset(rng.integers(n))
        while (k := circuit.n_measurements) < (layer + 1) * measurements // depth:
            circuit = circuit.measure(k % n)
            circuit = circuit.x((k + 1) % n, when=(k, 1)) if feedback else circuit
    return circuit


def deferred(circuit, swap_resets):
    """Gates as (name, angles, qubits), the number of qubits, and those that hold the records."""
    gates, n, records = [], circuit.n_qubits, []
    for k, op in enumerate(operations := circuit.operations):
        if op.record is not None and all(o.record is not None for o in operations[k:]):
            records += op.qubits
        elif op.record is not None:
            gates, records, n = [*gates, ("cx", [], [*op.qubits, n])], [*records, n], n + 1
        elif op.name == "reset" and swap_resets:
            gates, n = [*gates, ("swap", [], [*op.qubits, n])], n + 1
        elif op.when is not None:
            gates.append(("cx", [], [records[op.when[0]], *op.qubits]))
        else:
            gates.append((op.name, [] if op.angle is None else [op.angle], list(op.qubits)))
    return gates, n, records


def aer(gates, n, records, method):
    program, simulator = QuantumCircuit(n), AerSimulator(method=method)
    for name, angles, qubits in gates:
        getattr(program, name)(*angles, *qubits)
    program.save_probabilities(records[::-1])
    return lambda: simulator.run(program, shots=1).result().data()["probabilities"]


def lightning(gates, n, records):
    """The device alone on a recorded tape, which leaves out the cost of a QNode."""
    known, device = GATES | {"swap": qml.SWAP}, qml.device("lightning.qubit", wires=n)
    operations = [known[name](*angles, wires=qubits) for name, angles, qubits in gates]
    tape = qml.tape.QuantumScript(operations, [qml.probs(wires=records)])
    return lambda: device.execute(tape)


def qnode(gates, n, records):
    @qml.qnode(qml.device("lightning.qubit", wires=n), diff_method=None)
    def probabilities():
        for name, angles, qubits in gates:
            GATES[name](*angles, wires=qubits)
        return qml.probs(wires=records)

    return probabilities


def peers(circuit):
    found, pure, mixed = {}, deferred(circuit, True), deferred(circuit, False)
    if pure[1] <= 22:
        found = {"Aer": aer(*pure, "statevector"), "Lightning device": lightning(*pure)}
    if "reset" in circuit.features:
        found["Aer density matrix"] = aer(*mixed, "density_matrix")
    return found


def adjoint_gradient(circuit):
    gates, n, records = deferred(circuit, True)

    @qml.qnode(qml.device("lightning.qubit", wires=n), diff_method="adjoint")
    def mean(angles):
        turns = iter(angles)
        for name, given, qubits in gates:
            GATES[name](*[next(turns) for _ in given], wires=qubits)
        return qml.expval(qml.Z(records[-1]))

    return lambda: qml.grad(mean)(qml.numpy.array(circuit.angles))


def gradient(circuit):
    signs = np.resize([1.0, -1.0], 2**circuit.n_measurements)
    return lambda: grad(lambda t: circuit.with_angles(t).distribution() @ signs)(circuit.angles)


def jobs():
    for n, depth, m, resets, feedback in [
        (2, 2, 2, 0, False),
        (4, 10, 4, 0, False),
        (8, 10, 4, 0, False),
        (8, 100, 1, 0, False),
        (8, 100, 6, 0, False),
        (3, 1000, 3, 0, False),
        (6, 24, 12, 0, True),
        (8, 10, 2, 3, False),
        (4, 100, 2, 100, False),
        (6, 100, 2, 100, False),
        (8, 30, 2, 30, False),
        (8, 100, 1, 100, False),
    ]:
        circuit = layered(n, depth, m, resets, feedback)
        name = f"{n} qubits, {depth} layers, {m} measured"
        name += f", {resets} resets" * bool(resets) + ", feedback" * feedback
        yield Job(f"distribution: {name}", circuit.distribution, peers(circuit))
    for n, depth, m in [(2, 2, 2), (4, 10, 4), (8, 30, 4)]:
        circuit, name = layered(n, depth, m), f"{n} qubits, {depth} layers, {m} measured"
        pure = deferred(circuit, True)
        usual = {"Aer": aer(*pure, "statevector"), "Lightning QNode": qnode(*pure)}
        yield Job(f"distribution, by the usual calls: {name}", circuit.distribution, usual)
        adjoint = {"Lightning adjoint": adjoint_gradient(circuit)}
        yield Job(f"gradient: {name}", gradient(circuit), adjoint)
    circuit, model = layered(8, 100, 6), noe.PaperModel(5)
    yield Job("build 2,000 operations", lambda: layered(8, 100, 6), seconds=0.1)
    yield Job("qasm of 2,000 operations", circuit.qasm, seconds=0.1)
    yield Job("final kets: 8 qubits, 100 layers, 6 measurements", circuit.branches, seconds=0.1)
    yield Job("sample 100,000 shots of them", lambda: circuit.sample(10**5, rng=0), seconds=0.1)
    yield Job("the paper's circuit, N = 5", lambda: model.circuit(model.init(0)), seconds=0.1)
