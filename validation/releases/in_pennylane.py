"""Faults of PennyLane. Its old releases read OpenQASM only by a plugin, so pytket reads here."""

import math

from validation.releases import Fault
from validation.releases.in_pytket import rebase
from validation.releases.texts import on_gates, qasm2

SAME = {name: name for name in ["S", "T", "SX", "CY", "CZ", "SWAP"]}
NAMES = SAME | {"X": "PauliX", "Y": "PauliY", "Z": "PauliZ", "H": "Hadamard", "CX": "CNOT"}
NAMES |= {"Rx": "RX", "Ry": "RY", "Rz": "RZ"}


def transformed(text, transform):
    import pennylane as qml
    from pytket import passes
    from pytket.qasm import circuit_from_qasm_str

    circuit = circuit_from_qasm_str(text)
    passes.DecomposeBoxes().apply(circuit)
    passes.RemoveBarriers().apply(circuit)
    rebase(*NAMES).apply(circuit)

    def gates():
        for command in circuit:
            angles = [math.pi * math.remainder(x, 4) for x in command.op.params]
            wires = [circuit.qubits.index(x) for x in command.qubits]
            getattr(qml, NAMES[command.op.type.name])(*angles, wires=wires)

    with qml.tape.QuantumTape() as tape:
        transform(gates)()
    wires = qml.wires.Wires(range(circuit.n_qubits))
    lines = tape.to_openqasm(wires=wires).split("\n")
    body = [x for x in lines[2:] if not x.startswith(("qreg", "creg", "measure"))]
    return "\n".join([*lines[:2], f"qreg q[{len(wires)}];", *body])


def single_qubit_fusion(text):
    from pennylane import transforms

    return on_gates(text, lambda gates: transformed(gates, transforms.single_qubit_fusion()))


OTHERS = "numpy<1.24 scipy<1.11 autoray==0.3.1 pytket==1.24.0 types-pkg-resources==0.1.3"
OTHERS += " setuptools<80"
FAULTS = [
    Fault(
        "pennylane-fusion",
        "Fusing rotations whose Y angles cancel loses a Z angle.",
        "https://github.com/PennyLaneAI/pennylane/issues/3023",
        f"pennylane==0.25.1 {OTHERS}",
        f"pennylane==0.26.0 {OTHERS}",
        single_qubit_fusion,
        qasm2(2, "h q[0]; cz q[0],q[1]; h q[0]; ry(-pi/2) q[0]; cz q[0],q[1]; h q[0];"),
    ),
]
