"""Batch K of the public reports: the large tools' simulators. See `modelling` for the method."""

import math

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.passes_c import plain
from tests.conformance.blind.readers_c import at_the_end, read_in_ascending_order
from tests.conformance.blind.sites import guarded_like, named

TURNS = {  # each gate as rotations, with their angles in units of π
    "x": [("rx", 1)],
    "y": [("ry", 1)],
    "z": [("rz", 1)],
    "s": [("rz", 0.5)],
    "sdg": [("rz", -0.5)],
    "t": [("rz", 0.25)],
    "tdg": [("rz", -0.25)],
    "h": [("rz", 0.5), ("rx", 0.5), ("rz", 0.5)],
}


def cu_applied_as_a_phase(s):
    fits = is_fixed(s.op, "cu") and s.op.angles[3] == 0
    return fits and [s.op.replace(name="cp", angles=s.op.angles[:1])]


def cz_without_effect(s):
    return is_fixed(s.op, "cz") and []


def sx_as_an_eighth_turn_back(s):
    return is_fixed(s.op, "sx") and guarded_like(s.op, Gate("rx", s.op.qubits, (-math.pi / 4,)))


def state_read_in_reverse(gates, last, circuit):
    return [*gates, *(op.replace(qubits=(circuit.n_qubits - 1 - op.qubits[0],)) for op in last)]


def measured_whatever_the_condition(s):
    if named(s.op, "measure") and s.op.condition is not None:
        return [s.op.replace(condition=None)]
    if not (named(s.op, "if_") and any(named(op, "measure") for op in s.op.then)):
        return None
    rest = tuple(op for op in s.op.then if not named(op, "measure"))
    return [s.op.replace(then=rest), *(op for op in s.op.then if named(op, "measure"))]


def read_by_the_inverse_permutation(gates, last, _):
    asked = [op.qubits for op in last]
    ascending = sorted(asked)
    if len(set(asked)) == len(asked):
        last = [
            op.replace(qubits=ascending[asked.index(q)])
            for op, q in zip(last, ascending, strict=True)
        ]
    return [*gates, *last]


def read_with_the_busy_qubits_first(gates, last, _):
    busy = list(dict.fromkeys(q for op in gates for q in op.qubits))
    if sorted(busy) == list(range(len(busy))):
        return [*gates, *last]
    order = [*busy, *(op.qubits[0] for op in last)]
    qubits = sorted((op.qubits for op in last), key=lambda q: order.index(q[0]))
    return [*gates, *(op.replace(qubits=q) for op, q in zip(last, qubits, strict=True))]


def pauli_rotations_halved(s):
    if is_fixed(s.op, "rx", "ry", "rz"):
        return [s.op.replace(angles=(s.op.angle / 2,))]
    if is_fixed(s.op, "cx"):
        return [s.op.replace(name="sx", controls=(1,))]
    turns = TURNS[s.op.name] if is_fixed(s.op, *TURNS) else ()
    halves = [Gate(name, s.op.qubits, (part * math.pi / 2,)) for name, part in turns]
    return bool(halves) and guarded_like(s.op, *halves)


def sign_of_a_measurement_lost(s):
    return plain(s.op, "x", "y") and plain(s.on_wire(1), "measure") and []


REPORTS = [
    InCircuits(
        "Qiskit/qiskit-aer/pull/483",
        "The simulator of unitaries applies CU3 as a controlled phase. Inferred: by its first "
        "angle.",
        at_sites(cu_applied_as_a_phase),
        "qubit[2] q; bit[2] c; x q[0]; cu(2.0, 0.3, 0.5, 0) q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/pull/760",
        "With density matrices on a GPU, the matrix of CZ is wrong. Inferred: it has no effect.",
        at_sites(cz_without_effect),
        "qubit[2] q; bit[2] c; x q[0]; h q[1]; cz q[0], q[1]; h q[1]; c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/1925",
        "The interface for C applies SX as an RX by -π/4.",
        at_sites(sx_as_an_eighth_turn_back),
        "qubit q; bit m; sx q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/2235",
        "A matrix product state gives its probabilities with the qubits out of order. "
        "Inferred: reversed.",
        at_the_end(state_read_in_reverse),
        "qubit[3] q; bit[3] c; x q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/7027",
        "A measurement under a condition gives wrong results. Inferred: it is always made.",
        at_sites(measured_whatever_the_condition),
        "qubit[2] q; bit a; bit m; x q[1]; a = measure q[0]; if (a) m = measure q[1];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/481",
        "Marginal probabilities come by ascending qubit, whatever order was asked for.",
        at_the_end(read_in_ascending_order),
        "qubit[2] q; bit[2] c; x q[0]; c[0] = measure q[1]; c[1] = measure q[0];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/3741",
        "Probabilities are put in the order asked for by indexing, not by transposing. "
        "Inferred: that gives the inverse permutation.",
        at_the_end(read_by_the_inverse_permutation),
        "qubit[3] q; bit[3] c; x q[0]; c[0] = measure q[1]; c[1] = measure q[2]; "
        "c[2] = measure q[0];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane-lightning/pull/705",
        "Qubits with gates are renumbered to be the lowest, and results come in the new order.",
        at_the_end(read_with_the_busy_qubits_first),
        "qubit[3] q; bit[3] c; x q[2]; c = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/catalyst/pull/2414",
        "Gates that have become Pauli rotations are run with half their angles.",
        at_sites(pauli_rotations_halved),
        "qubit q; bit m; rx(2.5) q; m = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/catalyst/pull/2422",
        "A measurement of a negated Pauli is lowered wrongly. Inferred: the sign that it took "
        "from an X or Y before it is lost.",
        at_sites(sign_of_a_measurement_lost),
        "qubit q; bit m; x q; m = measure q;",
    ),
]
