"""Faults of Qibo."""

from validation.releases import fault_of
from validation.releases.states import from_qubits, shares
from validation.releases.texts import qasm2

SOURCE = "https://github.com/qiboteam/qibo"
SHOTS = 1000


def read(text):
    import qibo
    from qibo.models import Circuit

    qibo.set_backend("numpy")
    return Circuit.from_qasm(text)


def state(text, change):
    """The outcomes by the state vector, after a change that should keep it."""
    return from_qubits(text, lambda gates: shares(change(read(gates))().state()))


def unrolled(text):
    from qibo.transpiler.unroller import NativeGates, Unroller

    return state(text, Unroller(NativeGates.default()))


def clifford(text):
    from qibo import gates
    from qibo.backends import CliffordBackend

    def function(text):
        circuit = read(text)
        if not all(gate.clifford for gate in circuit.queue):
            raise NotImplementedError("only Clifford gates")
        circuit.add(gates.M(*range(circuit.nqubits)))
        return CliffordBackend("numpy").execute_circuit(circuit, nshots=SHOTS).frequencies()

    return {bits: int(count) for bits, count in from_qubits(text, function).items()}


fault = fault_of("qibo", "qibo=={} openqasm3[parser]==1.0.1", SOURCE, compiles=False)
FAULTS = [
    fault(
        "clifford-measurement",
        "The Clifford simulator multiplies rows of its packed tableau wrongly when it measures.",
        "0.2.21 0.2.22",
        clifford,
        qasm2(2, "cx q[0],q[1]; h q[0]; cx q[0],q[1];"),
    ),
    fault(
        "unrolled-control",
        "The unroller translates a controlled swap as if it were a plain one.",
        "0.3.5 0.3.6",
        unrolled,
        qasm2(3, "x q[0]; x q[1]; cswap q[0],q[1],q[2];"),
    ),
]
