"""Faults of TensorCircuit."""

import re

from validation.releases import fault_of
from validation.releases.states import from_qubits, shares
from validation.releases.texts import bit_registers, qasm2

NOTES = "https://github.com/tensorcircuit/tensorcircuit-ng/blob/master/CHANGELOG.md"


def read(text, **options):
    import tensorcircuit

    tensorcircuit.set_dtype("complex128")
    return tensorcircuit.Circuit.from_openqasm(text, **options)


def state(text, change):
    """The outcomes by the state vector, after a change that should keep it."""
    return from_qubits(text, lambda gates: shares(change(read(gates)).state()))


def round_trip(text, **options):
    """TensorCircuit has no conditions, and writes one bit for each qubit."""
    circuit = read(text, **options)
    if re.search(r"\bif\b", text) or sum(bit_registers(text).values()) != circuit._nqubits:
        raise NotImplementedError("no conditions, and as many bits as qubits")
    return circuit.to_openqasm()


def ordered_round_trip(text):
    return round_trip(text, keep_measure_order=True)


def there_and_back(text):
    """The circuit, its inverse, and the circuit again."""

    def change(circuit):
        whole = type(circuit)(circuit._nqubits)
        for part in (circuit, circuit.inverse(), circuit):
            whole.append(part)
        return whole

    return state(text, change)


def merged(text):
    from tensorcircuit.compiler.simple_compiler import merge

    return state(text, merge)


NEEDS = "tensorcircuit-ng=={} qiskit==1.2.4"
in_state = fault_of("tensorcircuit", NEEDS, NOTES, compiles=False)
in_text = fault_of("tensorcircuit", NEEDS, NOTES)
FAULTS = [
    in_state(
        "inverse-of-s-and-t",
        "The inverse of a circuit takes S and T to be their own inverses.",
        "1.8.0 1.9.0",
        there_and_back,
        qasm2(1, "h q[0]; t q[0]; h q[0];"),
        trigger=r"\b[st] ",
    ),
    in_state(
        "merged-ry",
        "Two rotations about Y are merged into one about X.",
        "1.8.0 1.9.0",
        merged,
        qasm2(1, "ry(0.5) q[0]; ry(0.7) q[0]; h q[0];"),
        trigger=r"\bry\(",
    ),
    in_text(
        "measured-bits",
        "Measurements are written into the bits in turn, whichever bits they named.",
        "1.10.0 1.11.0",
        round_trip,
        qasm2(2, "x q[0]; measure q[0] -> c[1]; measure q[1] -> c[0];", measure=False),
    ),
    in_text(
        "early-measurement",
        "The reader that keeps the order of measurements moves them all to the end.",
        "1.10.0 1.11.0",
        ordered_round_trip,
        qasm2(2, "x q[0]; measure q[0] -> c[0]; x q[0]; measure q[0] -> c[1];", measure=False),
        trigger=r"measure [^;]*; (?!measure|barrier)\w",
    ),
]
