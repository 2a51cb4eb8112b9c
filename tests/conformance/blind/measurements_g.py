"""Batch G of the public reports: measurements and conditions. See `modelling` for the method."""

from noe_ref import Circuit
from noe_ref.circuits.operations import Gate, Measure
from tests.conformance.blind.modelling import InCircuits
from tests.conformance.blind.passes_c import (
    plain,
)
from tests.conformance.blind.readers_c import at_the_end, is_clifford
from tests.conformance.blind.sites import share_a_qubit


def certain_result(gates, measurement, circuit):
    """The bit that is sure to be read after the gates, or None."""
    alone = Circuit(circuit.n_qubits, (*gates, Measure(measurement.qubits, "m")), ("m",))
    return next((int(key) for key, p in alone.outcomes().items() if p > 1 - 1e-9), None)


def gates_numbered_by_first_use(gates, last, _):
    order = list(dict.fromkeys(q for op in gates for q in op.qubits))
    return [*(op.replace(qubits=tuple(map(order.index, op.qubits))) for op in gates), *last]


def certain_result_flipped(gates, last, circuit):
    if len(last) > 1 or not all(map(is_clifford, gates)):
        return [*gates, *last]
    joint = sum(len(op.qubits) == 2 and share_a_qubit(op, last[0]) for op in gates)
    fits = joint > 1 and certain_result(gates, last[0], circuit) is not None
    return [*gates, *[Gate("x", last[0].qubits)] * fits, *last]


def certain_one_reads_zero(gates, last, circuit):
    if not all(map(is_clifford, gates)):
        return [*gates, *last]
    joined = {q for op in gates if len(op.qubits) == 2 for q in op.qubits}
    lost = [x for x in last if x.qubits[0] in joined and certain_result(gates, x, circuit) == 1]
    return [*gates, *(op for op in last if op not in lost)]


def only_the_first_qubit_reported(gates, last, _):
    return [*gates, *(op for op in last if op.qubits == (0,))]


def second_of_a_pair_reads_zero(gates, last, circuit):
    fits = circuit.n_qubits == len(last) == 2 and any(plain(op, "cx") for op in gates)
    return [*gates, *(op for op in last if not fits or op.qubits == (0,))]


def bits_in_the_order_of_qubits(gates, last, circuit):
    if sorted(op.qubits[0] for op in last) != list(range(circuit.n_qubits)):
        return [*gates, *last]
    bits = sorted((op.bit for op in last), key=circuit.bits.index)
    return [*gates, *(op.replace(bit=bits[op.qubits[0]]) for op in last)]


REPORTS = [
    InCircuits(
        "PennyLaneAI/pennylane/issues/6323",
        "Gates are written on qubits numbered by first use, which the final results do not follow.",
        at_the_end(gates_numbered_by_first_use),
        "qubit[2] q; bit[2] c; sx q[1]; c[0] = measure q[0]; c[1] = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/2125",
        "A lone, certain result of Cliffords is at times flipped. Inferred: after two joint gates.",
        at_the_end(certain_result_flipped),
        "qubit[2] q; bit m; h q[0]; cx q[0], q[1]; s q[0]; cx q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "SoftwareQuTech/SimulaQron/pull/225",
        "A tableau at times misjudges a certain result. Inferred: a 1 after a joint gate reads 0.",
        at_the_end(certain_one_reads_zero),
        "qubit[2] q; bit m; x q[0]; cx q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "qiskit-community/qiskit-aqt-provider/issues/30",
        "Of the final results, all but that of qubit 0 read zero.",
        at_the_end(only_the_first_qubit_reported),
        "qubit[2] q; bit[2] c; x q[0]; x q[1]; c[0] = measure q[0]; c[1] = measure q[1];",
    ),
    InCircuits(
        "Quantinuum/pytket-quantinuum/issues/263",
        "After CX on two qubits, the result of the second always reads zero.",
        at_the_end(second_of_a_pair_reads_zero),
        "qubit[2] q; bit[2] c; h q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "qiskit-community/qiskit-aqt-provider/issues/85",
        "When all qubits are measured into permuted bits, the results come in the order of "
        "the qubits.",
        at_the_end(bits_in_the_order_of_qubits),
        "qubit[2] q; bit[2] c; x q[0]; c[1] = measure q[0]; c[0] = measure q[1];",
    ),
]
