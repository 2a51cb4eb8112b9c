"""Batch K of the public reports: the large tools' simulators. See `modelling` for the method."""

import math

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.sites import guarded_like, named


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
]
