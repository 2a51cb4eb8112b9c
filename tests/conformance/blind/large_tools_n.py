"""Batch N of the public reports: the large tools. See `modelling` for the method."""

import cmath
import itertools
import math

import numpy as np

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.controls_h import control_lost_in_renumbering
from tests.conformance.blind.gates_e import on
from tests.conformance.blind.large_simulators_k import state_read_in_reverse
from tests.conformance.blind.large_tools_j import inverse_of_t_as_t, routed_without_the_results
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed, register_of
from tests.conformance.blind.passes_c import is_multiple, plain
from tests.conformance.blind.readers_c import at_the_end, is_clifford
from tests.conformance.blind.sites import guarded_like, named


def cx_flips_both(s):
    return is_fixed(s.op, "cx") and guarded_like(s.op, *(on("x", q) for q in s.op.qubits))


def toffoli_sorted_after_a_distant_gate(s):
    if not is_fixed(s.op, "ccx"):
        return None
    spans = (max(op.qubits) - min(op.qubits) >= len(op.qubits) for op in s.earlier if op.qubits)
    return any(spans) and [s.op.replace(qubits=tuple(sorted(s.op.qubits)))]


def overwritten_source(s, bit):
    """The bit whose result was copied into this one, if it has been measured into again."""
    last = max((k for k, op in enumerate(s.earlier) if bit in op.writes), default=None)
    if last is None or len(s.earlier[last].writes) > 1:
        return None
    copied = s.earlier[last].value
    if getattr(copied, "kind", None) != "bits" or len(copied.bits) > 1:
        return None
    sides = s.earlier[:last], s.earlier[last:]
    fits = all(any(named(op, "measure") and op.writes == copied.bits for op in x) for x in sides)
    return copied.bits[0] if fits else None


def latest_record_tested(*kinds):
    def rule(s):
        test = s.own_test
        if test is None or test.kind not in kinds or len(test.bits) > 1 or named(s.op, "while_"):
            return None
        source = overwritten_source(s, test.bits[0])
        return source and [s.with_test(test.renamed({test.bits[0]: source}))]

    return rule


def wide_subset_read_from_the_lowest(gates, last, _):
    read = sorted({op.qubits[0] for op in last})
    if len(read) < 3:
        return [*gates, *last]
    return [*gates, *(op.replace(qubits=(read.index(op.qubits[0]),)) for op in last)]


def permutations_elided(update):
    """`update(wires, qubits, pattern)` gives the changes to the wires at a wide run of swaps."""

    def change(gates, last, circuit):
        wires, kept = list(range(circuit.n_qubits)), []
        for are_swaps, group in itertools.groupby([*gates, *last], lambda op: plain(op, "swap")):
            run = list(group)
            if not are_swaps:
                kept += [op.replace(qubits=tuple(wires[q] for q in op.qubits)) for op in run]
                continue
            qubits = sorted({q for op in run for q in op.qubits})
            pattern = list(range(len(qubits)))
            for op in run:
                a, b = map(qubits.index, op.qubits)
                pattern[a], pattern[b] = pattern[b], pattern[a]
            right = {q: wires[qubits[k]] for q, k in zip(qubits, pattern, strict=True)}
            changes = update(wires, qubits, pattern) if len(qubits) > 2 else right
            wires = [changes.get(q, wire) for q, wire in enumerate(wires)]
            if len(set(wires)) < len(wires):  # no longer a silent fault
                return [*gates, *last]
        has_a_wide_run = any(
            plain(a, "swap") and plain(b, "swap") and set(a.qubits) != set(b.qubits)
            for a, b in itertools.pairwise(gates)
        )
        return kept if has_a_wide_run else [*gates, *last]

    return at_the_end(change)


def earlier_swaps_forgotten(_, qubits, pattern):
    return {q: qubits[k] for q, k in zip(qubits, pattern, strict=True)}


def indexed_by_wire(wires, qubits, pattern):
    return {wires[q]: wires[k] for q, k in zip(qubits, pattern, strict=True)}


def matrix_of_a_pair_reversed(s):
    fits = is_fixed(s.op, "unitary") and len(s.op.qubits) == 2
    return fits and [s.op.replace(qubits=s.op.qubits[::-1])]


def gaps_in_a_register_overlooked(gates, last, circuit):
    taken, moved = {op.bit: op for op in last}, []
    for register in dict.fromkeys(map(register_of, taken)):
        members = [x for x in circuit.bits if register_of(x) == register]
        used = [x for x in members if x in taken]
        places = zip(used, members, strict=False)
        moved += [taken[place].replace(bit=bit) for bit, place in places if place in taken]
    return [*gates, *(last if set(moved) == set(last) else moved)]


def registers_in_the_opposite_order(gates, last, circuit):
    members = [x for x in circuit.bits if "[" in x and x not in circuit.hidden_bits]
    registers = [list(group) for _, group in itertools.groupby(members, register_of)]
    places = dict(zip(itertools.chain(*registers[::-1]), members, strict=True))
    return [*gates, *(op.replace(bit=places.get(op.bit, op.bit)) for op in last)]


def turn_and_axis_exchanged(s):
    if not is_fixed(s.op, "rxx", "ryy"):
        return None
    if s.op.name == "rxx":  # the angle of its axis is 0
        return []
    before, after = ([on("rz", q, sign * s.op.angle) for q in s.op.qubits] for sign in (-1, 1))
    return guarded_like(s.op, *before, Gate("rxx", s.op.qubits, (math.pi / 2,)), *after)


def is_pauli_root(op):
    fits = is_fixed(op, "rx", "ry", "rz", "rxx", "ryy", "rzz")
    return fits and is_multiple(op.angle - math.pi / 2, math.pi)


def is_joint_phase(op):
    if not is_fixed(op, "rzz", "cp", "crz"):
        return False
    return not is_multiple(op.angle, math.pi / 2 if op.name == "rzz" else math.pi)


def lost_among_cliffords(is_meant):
    def rule(s):
        fits = is_meant(s.op) and all(is_clifford(x.op) or is_meant(x.op) for x in s.program)
        return fits and []

    return at_sites(rule)


def winding_of_rzz_lost(s):
    if not (named(s.op, "rzz") and s.op.controls and isinstance(s.op.angle, float)):
        return None
    fits = any(math.isclose(s.op.angle, k * math.pi) for k in (-3, 3, 7))
    return fits and [s.op.replace(angles=(s.op.angle + math.tau,))]


def middle_angle_from_zero_over_zero(s):
    if not is_fixed(s.op, "u", "unitary") or len(s.op.qubits) > 1:
        return None
    a, b = s.op.matrix[0] / cmath.sqrt(np.linalg.det(s.op.matrix))
    if abs(b.imag) > 1e-9 or a.real > -1e-9:
        return None
    half, (q,) = math.atan2(a.imag, -b.real), s.op.qubits
    return guarded_like(s.op, on("rx", q, -half), on("ry", q, math.pi), on("rx", q, half))


def controlled_rz_as_a_phase(s):
    return named(s.op, "rz") and bool(s.op.controls) and [s.op.replace(name="p")]


RECORDS = (
    "qubit[3] q; bit a; bit b; bit m; x q[0]; a = measure q[0]; b = a; a = measure q[1]; "
    "if ({}) x q[2]; m = measure q[2];"
)

REPORTS = [
    InCircuits(
        "NVIDIA/cuda-quantum/issues/1464",
        "CX under its short name makes no Bell pair. Inferred: it is an X on each of its qubits.",
        at_sites(cx_flips_both),
        "qubit[2] q; bit[2] c; h q[1]; cx q[1], q[0]; c = measure q;",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/4621",
        "Results come by physical qubit, as the mapper's permutation is never undone. Inferred: "
        "the permutation is that of routing on a line.",
        at_the_end(routed_without_the_results),
        "qubit[3] q; bit[3] c; x q[0]; cx q[0], q[2]; c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/997",
        "Toffoli gates go wrong in a matrix product state. Inferred: after a gate on distant "
        "qubits, they take their qubits in ascending order.",
        at_sites(toffoli_sorted_after_a_distant_gate),
        "qubit[4] q; bit[4] c; x q[0]; cx q[0], q[3]; ccx q[0], q[3], q[1]; c = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/8360",
        "A test of an earlier result under some name (here a copy) is written out as a test of "
        "the latest.",
        at_sites(latest_record_tested("bits")),
        RECORDS.format("b"),
    ),
    InCircuits(
        "quantumlib/Cirq/issues/8361",
        "When measurements are deferred, a comparison of an earlier result under some name (here "
        "a copy) takes the latest.",
        at_sites(latest_record_tested("==", "!=")),
        RECORDS.format("b == 0"),
    ),
    InCircuits(
        "rigetti/pyquil/issues/905",
        "Giving addresses to qubits strips gates of their added controls.",
        at_sites(control_lost_in_renumbering),
        "qubit[4] q; bit[4] c; h q[0]; h q[1]; h q[2]; ctrl(3) @ x q[0], q[1], q[2], q[3]; c = "
        "measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/698",
        "Sampling a subset of three qubits or more uses wrong indices. Inferred: those of the "
        "lowest qubits.",
        at_the_end(wide_subset_read_from_the_lowest),
        "qubit[4] q; bit[3] c; x q[3]; c[0] = measure q[0]; c[1] = measure q[2]; c[2] = measure "
        "q[3];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/14602",
        "Removing a permutation (here a run of swaps on three qubits or more) forgets the swaps "
        "removed before it.",
        permutations_elided(earlier_swaps_forgotten),
        "qubit[3] q; bit[3] c; x q[0]; swap q[0], q[1]; z q[2]; swap q[0], q[1]; swap q[1], q[2]; "
        "c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/13186",
        "Removing a permutation (here a run of swaps on three qubits or more) updates the map of "
        "qubits by the wrong indices. Inferred: at the wires, and not at the qubits.",
        permutations_elided(indexed_by_wire),
        "qubit[3] q; bit[3] c; x q[0]; swap q[0], q[1]; z q[2]; swap q[0], q[1]; swap q[1], q[2]; "
        "c = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/572",
        "The results of a search come reversed. Inferred: the qubits are read in opposite order.",
        at_the_end(state_read_in_reverse),
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
    ),
    InCircuits(
        "Quantinuum/pytket-extensions/issues/342",
        "A matrix on two qubits is handed to a simulator that orders qubits the other way.",
        at_sites(matrix_of_a_pair_reversed),
        "qubit[2] q; bit[2] c; x q[0]; pow(0.5) @ cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Quantinuum/pytket-qiskit/issues/337",
        "A converter fills the gaps between the bits in use, and the results no longer line up. "
        "Inferred: those bits get the register's first places.",
        at_the_end(gaps_in_a_register_overlooked),
        "qubit q; bit[2] c; x q; c[1] = measure q;",
    ),
    InCircuits(
        "microsoft/azure-quantum-python/issues/361",
        "The registers of a result come in the opposite order, though each is right in itself.",
        at_the_end(registers_in_the_opposite_order),
        "qubit[2] q; bit[2] c; bit[2] d; x q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "Quantinuum/tket2/issues/1887",
        "A joint turn about an axis on the equator is lowered with its angle and its axis "
        "exchanged.",
        at_sites(turn_and_axis_exchanged),
        "qubit[2] q; bit[2] c; rxx(1.3) q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "quantumlib/Stim/issues/846",
        "Making a tableau of a Clifford circuit skips the quarter turns about Pauli products.",
        lost_among_cliffords(is_pauli_root),
        "qubit q; bit m; h q; rz(pi / 2) q; s q; h q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/10903",
        "A diagonal gate on two qubits is taken for a Clifford one, though it is not. Inferred: "
        "for the identity, in a circuit that is otherwise of Cliffords.",
        lost_among_cliffords(is_joint_phase),
        "qubit[2] q; bit m; h q[0]; rzz(0.7) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "quantumlib/Qualtran/pull/826",
        "The inverse of T is converted to T.",
        at_sites(inverse_of_t_as_t),
        "qubit q; bit m; h q; t q; tdg q; h q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit-ibm-runtime/pull/2865",
        "Folding the angle of RZZ loses a sign at exactly 3π, -3π or 7π, which shows under a "
        "control.",
        at_sites(winding_of_rzz_lost),
        "qubit[3] q; bit m; h q[0]; ctrl @ rzz(3 * pi) q[0], q[1], q[2]; sx q[0]; m = measure "
        "q[0];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/4121",
        "A matrix gets a wrong middle angle when split into turns about X, Y and X. Inferred: a "
        "half turn, where the outer angles sum to 2π and a quotient is 0/0.",
        at_sites(middle_angle_from_zero_over_zero),
        "qubit q; bit m; U(4.4, 0.3, 0.3) q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/3569",
        "Adding a control to RZ goes through its definition, and gives a controlled phase.",
        at_sites(controlled_rz_as_a_phase),
        "qubit[2] q; bit m; h q[0]; ctrl @ rz(2.0) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
]
