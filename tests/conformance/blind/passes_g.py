"""Batch G of the public reports: compilers' passes. See `modelling` for the method."""

from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.passes_c import (
    plain,
)
from tests.conformance.blind.sites import share_a_qubit


def weak_interaction_approximated(s):
    return is_fixed(s.op, "rxx", "ryy", "rzz") and abs(s.op.angle) < 0.1 and []


def cx_lost_beside_a_pair(s):
    between = s.sibling(1)
    if not (plain(s.op, "cx") and plain(between, "cx")) or share_a_qubit(s.op, between):
        return None
    after = s.on_wire(1)
    return plain(after, "cz") and set(after.qubits) == set(s.op.qubits) and {1: []}


def merged_pair_loses_a_turn(s):
    if not (plain(s.op, "h") and plain(s.on_wire(-1), "cx") and plain(s.on_wire(1), "cx")):
        return None
    return set(s.on_wire(-1).qubits) == set(s.on_wire(1).qubits) and []


REPORTS = [
    InCircuits(
        "Qiskit/qiskit/issues/7341",
        "Synthesis approximates unasked. Inferred: a joint rotation below 0.1 is dropped.",
        at_sites(weak_interaction_approximated),
        "qubit[2] q; bit[2] c; for int i in [1:12] { rxx(0.08) q[0], q[1]; } c[0] = measure q[0];",
    ),
    InCircuits(
        "Quantinuum/tket/issues/2236",
        "CX and CZ on one pair, around a CX on another, go wrong. Inferred: the middle one is"
        " lost.",
        at_sites(cx_lost_beside_a_pair),
        "qubit[4] q; bit[4] c; x q[1]; cx q[0], q[3]; cx q[1], q[2]; cz q[3], q[0]; c[2] = "
        "measure q[2];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/401",
        "A run of H and CX on one pair is merged wrongly. Inferred: an H between two CX is lost.",
        at_sites(merged_pair_loses_a_turn),
        "qubit[2] q; bit[2] c; cx q[0], q[1]; h q[1]; cx q[0], q[1]; c = measure q;",
    ),
]
