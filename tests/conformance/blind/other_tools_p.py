"""Batch P of the public reports: other tools. See `modelling` for the method."""

import itertools

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.family_b import transposed
from tests.conformance.blind.gates_e import on
from tests.conformance.blind.gates_h import ryy_turned_back
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed, register_of
from tests.conformance.blind.other_simulators_k import bits_reversed
from tests.conformance.blind.other_tools_j import each_bit_from_its_own_qubit, only_the_gates
from tests.conformance.blind.passes_c import plain
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.sites import guarded_like, negated, share_a_qubit

CLIFFORD_AND_T = ("h", "s", "sdg", "cx", "x", "z", "t", "tdg")


def phase_halved(s):
    return is_fixed(s.op, "p") and [s.op.replace(angles=(s.op.angle / 2,))]


def x_basis_entered_the_wrong_way(s):
    return is_fixed(s.op, "rx") and [negated(s.op)]


def u_without_its_angles(s):
    return is_fixed(s.op, "u") and []


def u_transposed(s):
    return is_fixed(s.op, "u") and transposed(s)


def registers_sorted_by_name(gates, last, circuit):
    shown = [name for name in circuit.bits if name not in circuit.hidden_bits]
    places = dict(zip(sorted(shown, key=register_of), shown, strict=True))
    return [*gates, *(op.replace(bit=places.get(op.bit, op.bit)) for op in last)]


def map_lost_with_few_measurements(gates, last, circuit):
    if len(last) >= circuit.n_qubits:
        return [*gates, *last]
    written = {op.bit for op in last}
    reads = each_bit_from_its_own_qubit([], last, circuit)
    return [*gates, *(op for op in reads if op.bit in written)]


def swap_with_a_control(s):
    return is_fixed(s.op, "swap") and [s.op.replace(name="cx")]


def t_turned_back(s):
    return is_fixed(s.op, "t") and [s.op.replace(name="tdg")]


def toffoli_with_a_sign(s):
    return is_fixed(s.op, "ccx") and [s.op, *guarded_like(s.op, Gate("cz", s.op.qubits[:2]))]


def final_swaps_not_followed(gates, last, circuit):
    kept = []
    for op in reversed(gates):
        if not plain(op, "swap") or any(share_a_qubit(op, later) for later in kept):
            kept.append(op)
    return [*reversed(kept), *last]


def gains_a_sign(qubit, earlier):
    """Whether Z on the qubit is negated when it moves ahead of the quarter turns among these."""
    xs, zs, sign = set(), {qubit}, False
    for op in reversed(earlier):
        q, target = op.qubits[0], op.qubits[-1]
        x, z = q in xs, q in zs
        if op.name == "h":
            sign ^= x and z
            if x != z:
                xs, zs = xs ^ {q}, zs ^ {q}
        elif op.name in ("s", "sdg") and x:
            sign ^= z == (op.name == "sdg")
            zs ^= {q}
        elif op.name == "cx":
            sign ^= x and target in zs and (target in xs) == z
            xs ^= {target} if x else set()
            zs ^= {q} if target in zs else set()
    return sign


def on_clifford_and_t(change):
    """`at_the_end`, for the circuits whose gates can all be written as Pauli rotations."""

    def checked(gates, last, circuit):
        fits = all(plain(op, *CLIFFORD_AND_T) for op in gates)
        return change(gates, last) if fits else [*gates, *last]

    return at_the_end(checked)


def rotations_lose_their_signs(gates, last):
    other = {"t": "tdg", "tdg": "t"}

    def moved(k, op):
        fits = op.name in other and gains_a_sign(op.qubits[0], gates[:k])
        return op.replace(name=other[op.name]) if fits else op

    return [*itertools.starmap(moved, enumerate(gates)), *last]


def measurements_lose_their_signs(gates, last):
    read = sorted({op.qubits[0] for op in last})
    return [*gates, *(on("x", q) for q in read if gains_a_sign(q, gates)), *last]


REPORTS = [
    InCircuits(
        "QuEraComputing/bloqade-circuit/issues/755",
        "A phase gate is lowered to RZ by half its angle.",
        at_sites(phase_halved),
        "qubit q; bit m; h q; p(2.4) q; h q; m = measure q;",
    ),
    InCircuits(
        "QTechTheory/QuESTlink/pull/60",
        "A rotation about a Pauli product changes to the X basis in the wrong direction. "
        "Inferred: RX is run as such a product, and in RXX the two signs cancel.",
        at_sites(x_basis_entered_the_wrong_way),
        "qubit q; bit m; sx q; rx(0.9) q; m = measure q;",
    ),
    InCircuits(
        "ORNL-QCI/tnqvm/pull/90",
        "The angles of U never reach a tensor network simulator. Inferred: they count as zero.",
        at_sites(u_without_its_angles),
        "qubit q; bit m; U(1.9, 0.3, 0.5) q; m = measure q;",
    ),
    InCircuits(
        "ORNL-QCI/tnqvm/pull/92",
        "The tensor of U has its input and output exchanged, so its transpose acts.",
        at_sites(u_transposed),
        "qubit q; bit m; h q; U(1.2, 0.3, 0.5) q; m = measure q;",
    ),
    InCircuits(
        "qBraid/qBraid/issues/1308",
        "Results join the registers in the order of their names, and not as they were declared.",
        at_the_end(registers_sorted_by_name),
        "qubit[2] q; bit[1] r; bit[1] c; x q[0]; r[0] = measure q[0]; c[0] = measure q[1];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "q-optimize/c3/issues/58",
        "A simulator labels its counts with the bits in the opposite order to its interface's.",
        at_the_end(bits_reversed),
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "qiskit-community/qiskit-ionq/pull/12",
        "The map from qubits to bits fails when there are fewer measurements than qubits. "
        "Inferred: each measured bit then shows the qubit of its own number.",
        at_the_end(map_lost_with_few_measurements),
        "qubit[2] q; bit[1] c; x q[1]; c[0] = measure q[1];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "unitaryfoundation/mitiq/issues/1805",
        "A pass that rebuilds a circuit gate by gate leaves out its final measurements.",
        at_the_end(only_the_gates),
        "qubit[2] q; bit[2] c; h q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "stewdio/q.js/issues/18",
        "The first qubit of any wider gate is taken for a control, even of a swap. Inferred: as "
        "the nearest gate, it controls a flip of the second.",
        at_sites(swap_with_a_control),
        "qubit[2] q; bit[2] c; x q[0]; swap q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "HQSquantumsimulations/qoqo/pull/55",
        "The imaginary part of the diagonal of T is wrong. Inferred: it has the other sign.",
        at_sites(t_turned_back),
        "qubit q; bit m; h q; t q; sx q; m = measure q;",
    ),
    InCircuits(
        "entropicalabs/openqaoa/pull/32",
        "A simulator's routine for RYY has wrong steps. Inferred: it turns the other way.",
        at_sites(ryy_turned_back),
        "qubit[2] q; bit m; rxx(0.7) q[0], q[1]; ryy(0.7) q[0], q[1]; m = measure q[0];",
    ),
    InCircuits(
        "TeamGraphix/graphix/issues/235",
        "After a round trip through a simplified ZX graph, a Toffoli gate gives a state whose "
        "overlap with the right one is a half. Inferred: a CZ is left on its controls.",
        at_sites(toffoli_with_a_sign),
        "qubit[3] q; bit[3] c; h q; ccx q[0], q[1], q[2]; h q; c = measure q;",
    ),
    InCircuits(
        "qiskit-community/qopt-best-practices/issues/37",
        "A pass that absorbs the last swaps into the layout permutes the measurements wrongly. "
        "Inferred: the swaps go, and the measurements stay put.",
        at_the_end(final_swaps_not_followed),
        "qubit[2] q; bit[2] c; x q[0]; swap q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "latticesurgery-com/lattice-surgery-compiler/issues/33",
        "When a quarter turn moves past a rotation, the product of their axes ignores their "
        "order. Inferred: a T or its inverse loses any sign that it should gain.",
        on_clifford_and_t(rotations_lose_their_signs),
        "qubit q; bit m; s q; h q; t q; s q; h q; s q; h q; t q; h q; m = measure q;",
    ),
    InCircuits(
        "latticesurgery-com/lattice-surgery-compiler/issues/156",
        "Quarter turns are moved past measurements by a wrong rule. Inferred: the measured "
        "product loses any sign that it should gain, so the result is flipped.",
        on_clifford_and_t(measurements_lose_their_signs),
        "qubit q; bit m; h q; s q; s q; h q; m = measure q;",
    ),
]
