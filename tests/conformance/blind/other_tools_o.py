"""Batch O of the public reports: other tools. See `modelling` for the method."""

import itertools
import math

import numpy as np

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.family_b import dephases, transposed
from tests.conformance.blind.gates_e import on
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.other_simulators_k import bits_reversed
from tests.conformance.blind.other_tools_j import (
    controlled_sx_as_a_turn,
    each_bit_from_its_own_qubit,
)
from tests.conformance.blind.other_tools_n import fourth_angle_of_cu_lost
from tests.conformance.blind.passes_c import plain
from tests.conformance.blind.passes_e import never_collapsed, without_feedback
from tests.conformance.blind.readers_c import at_the_end, quarter_turns, with_operations
from tests.conformance.blind.sites import guarded_like, is_gate, named

WIDEST = 6  # qubits, for the models that work out a state


def all_zeros(n):
    return np.eye(1, 2**n, dtype=complex).reshape((2,) * n)


def after(state, gate):
    k = len(gate.qubits)
    matrix = np.reshape(gate.matrix, (2,) * 2 * k)
    moved = np.tensordot(matrix, state, (range(k, 2 * k), gate.qubits))
    return np.moveaxis(moved, range(k), gate.qubits)


def preparing(state):
    """A gate on all qubits that makes the state from zeros, up to its norm and phase."""
    columns = np.column_stack([state.ravel(), np.eye(state.size)]).astype(complex)
    return Gate("unitary", tuple(range(state.ndim)), unitary=np.linalg.qr(columns)[0])


def probabilities_squared(gates, last, circuit):
    if circuit.n_qubits > WIDEST:
        return [*gates, *last]
    state = all_zeros(circuit.n_qubits)
    for op in gates:
        state = after(state, op)
    weights = np.abs(state) ** 2
    if np.ptp(weights[weights > 1e-9]) < 1e-9:
        return [*gates, *last]
    return [preparing(weights), *last]


def only_one_branch(circuit):
    """The measurements before the first test take their likelier result, every time."""
    ops = circuit.operations
    start = list(itertools.takewhile(lambda op: not (op.blocks or op.expressions()), ops))
    rest = ops[len(start) :]
    fits = rest and (rest[0].condition is not None or named(rest[0], "if_"))
    fits = fits and all(is_gate(op) or (named(op, "measure") and op.is_plain) for op in start)
    if not fits or not 0 < circuit.n_qubits <= WIDEST:
        return circuit
    state, records, is_random = all_zeros(circuit.n_qubits), [], False
    for op in start:
        if is_gate(op):
            state = after(state, op)
            continue
        halves = np.moveaxis(state, op.qubits[0], 0)
        zero, one = map(np.linalg.norm, halves)
        result = int(one > zero + 1e-9)
        is_random |= min(zero, one) > 1e-6
        halves[1 - result] = 0
        state /= max(zero, one)
        flips = [Gate("x", op.qubits)] * result
        records += [*flips, op, *flips]
    return with_operations(circuit, [*records, preparing(state), *rest]) if is_random else circuit


def ch_skipped(s):
    return is_fixed(s.op, "ch") and []


def quarter_turns_without_their_phase(s):
    if named(s.op, "s", "sdg") and s.op.controls:
        return [s.op.replace(name="rz", angles=(math.pi / (2 if s.op.name == "s" else -2),))]
    return controlled_sx_as_a_turn(s)


def one_entry_of_u_mixes_its_angles(s):
    if not is_fixed(s.op, "u"):
        return None
    theta, phi, lam = s.op.angles
    matrix = np.array(s.op.matrix)
    matrix[1, 0] = math.sin(theta / 2) * complex(math.cos(phi), math.sin(lam))
    if np.allclose(matrix, s.op.matrix):
        return None
    left, _, right = np.linalg.svd(matrix)
    return guarded_like(s.op, Gate("unitary", s.op.qubits, unitary=left @ right))


def measurement_put_off_past_a_controlled_swap(s):
    if not plain(s.op, "cswap"):
        return None
    steps = range(-1, -s.index - 1, -1)
    latest = [next((k for k in steps if q in s.sibling(k).qubits), 0) for q in s.op.qubits]
    control, first, second = (plain(s.sibling(k), "measure") for k in latest)
    if not control or first == second:
        return None
    step = latest[1 if first else 2]
    return {step: [], 0: [s.op, s.sibling(step)]}


def even_odds_leaning_to_one(gates, last, circuit):
    read = {op.qubits[0] for op in last}

    def leans(op):
        is_quarter = plain(op, "sx", "sxdg") or (named(op, "rx") and quarter_turns(op) in (1, -1))
        is_alone = is_quarter and sum(op.qubits[0] in other.qubits for other in gates) == 1
        return is_alone and len(read) == circuit.n_qubits > 1

    angle = 2 * math.asin(math.sqrt(5 / 8))
    return [*(on("ry", op.qubits[0], angle) if leans(op) else op for op in gates), *last]


def is_long_range(op):
    return is_gate(op) and len(op.qubits) == 2 and abs(op.qubits[0] - op.qubits[1]) > 1


def distant_cx_spreads_its_target(s):
    fits = plain(s.op, "cx") and is_long_range(s.op)
    return fits and [s.op, on("h", s.op.qubits[1])]


def later_distant_gate_dephases(s):
    fits = is_long_range(s.op) and any(is_gate(op) and len(op.qubits) == 2 for op in s.earlier)
    return fits and dephases(s)


def rxx_and_ryy_exchanged(s):
    fits = named(s.op, "rxx", "ryy") and not s.op.controls
    return fits and [s.op.replace(name="ryy" if s.op.name == "rxx" else "rxx")]


def controlled_phase_needs_a_target(s):
    if not (named(s.op, "gphase") and s.op.controls):
        return None
    free = [q for q in range(s.n_qubits) if q not in s.op.qubits]
    return bool(free) and [s.op.replace(name="p", qubits=(*s.op.qubits, free[0]))]


def sxdg_as_sx(s):
    return is_fixed(s.op, "sxdg") and [s.op.replace(name="sx")]


def flip_lost_before_measuring_and_resetting(s):
    fits = plain(s.op, "x") and plain(s.sibling(1), "measure") and plain(s.sibling(2), "reset")
    return fits and s.op.qubits == s.sibling(1).qubits == s.sibling(2).qubits and []


REPORTS = [
    InCircuits(
        "bsc-quantic/Tenet.jl/pull/212",
        "Each gate of a converted circuit has its inputs and outputs exchanged, so its transpose "
        "acts.",
        at_sites(transposed),
        "qubit q; bit m; h q; ry(0.8) q; m = measure q;",
    ),
    InCircuits(
        "tatopenn-cell/Dense-Evolution/issues/4",
        "A gate that the simulator has no case for is skipped without a word, as CH is.",
        at_sites(ch_skipped),
        "qubit[2] q; bit m; x q[0]; ch q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "QuTech-Delft/qx-simulator/pull/204",
        "The square roots of X and Z are defined as rotations, whose phase differs under a "
        "control.",
        at_sites(quarter_turns_without_their_phase),
        "qubit[2] q; bit m; h q[0]; ctrl @ s q[0], q[1]; sx q[0]; m = measure q[0];",
    ),
    InCircuits(
        "QuState/spinoza/pull/6",
        "The imaginary part of the lower left entry of U takes the third angle for the second. "
        "Inferred: the nearest unitary acts.",
        at_sites(one_entry_of_u_mixes_its_angles),
        "qubit q; bit m; U(1.5, 1.2, -1.0) q; sx q; m = measure q;",
    ),
    InCircuits(
        "davidawad/Quantum-Simulator/issues/12",
        "A measurement leaves the state as it was.",
        without_feedback(never_collapsed),
        "qubit q; bit[2] c; h q; c[0] = measure q; h q; c[1] = measure q;",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "Strilanc/Quirk/issues/387",
        "A swap of a measured qubit with a coherent one, under a measured control, is run though "
        "measurements are deferred. Inferred: that qubit is measured after the swap.",
        at_sites(measurement_put_off_past_a_controlled_swap),
        "qubit[3] q; bit[3] c; x q[0]; h q[1]; c[0] = measure q[0]; c[1] = measure q[1]; cswap "
        "q[0], q[1], q[2]; h q[2]; c[2] = measure q[2];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "QuTech-Delft/qx-simulator/issues/40",
        "Measuring all qubits after a quarter turn about X gives 1 five times in eight. Inferred: "
        "on a qubit with no other gate, in a program of several.",
        at_the_end(even_odds_leaning_to_one),
        "qubit[2] q; bit[2] c; rx(pi / 2) q[0]; c = measure q;",
        ways=("sampled",),
    ),
    InCircuits(
        "munich-quantum-toolkit/yaqs/issues/22",
        "CX between qubits that are no neighbours gives all four results in place of two. "
        "Inferred: H follows on its target.",
        at_sites(distant_cx_spreads_its_target),
        "qubit[3] q; bit[3] c; h q[0]; cx q[0], q[2]; c = measure q;",
    ),
    InCircuits(
        "munich-quantum-toolkit/yaqs/issues/565",
        "After any gate on two qubits, one between distant qubits halves the fidelity. Inferred: "
        "it dephases its target.",
        at_sites(later_distant_gate_dephases),
        "qubit[3] q; bit m; cx q[0], q[1]; h q[2]; cx q[0], q[2]; h q[2]; m = measure q[2];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "ScQ-Cloud/pyquafu/issues/175",
        "The probabilities of a teleportation are wrong, though its counts are right. Inferred: "
        "they are of one branch of the measurements before the first test.",
        only_one_branch,
        "qubit[2] q; bit a; bit m; h q[0]; a = measure q[0]; if (a) x q[1]; m = measure q[1];",
        ways=("exact",),
    ),
    InCircuits(
        "qulacs/qulacs/pull/204",
        "Sampling a density matrix confuses the size of an entry with its square. Inferred: shots "
        "follow the squares of the probabilities.",
        at_the_end(probabilities_squared),
        "qubit q; bit m; ry(1.0) q; m = measure q;",
        ways=("sampled",),
    ),
    InCircuits(
        "pasqal-io/pyqtorch/pull/303",
        "Sampling turns amplitudes into probabilities twice. Inferred: shots follow the squares "
        "of the probabilities.",
        at_the_end(probabilities_squared),
        "qubit[2] q; bit[2] c; rx(1.0) q[0]; cx q[0], q[1]; c = measure q;",
        ways=("sampled",),
    ),
    InCircuits(
        "PECOS-packages/PECOS/pull/290",
        "RXX and RYY are wrong on the states whose two bits agree. Inferred: the sign between "
        "those is the other, so each acts as the other.",
        at_sites(rxx_and_ryy_exchanged),
        "qubit[2] q; bit m; rxx(1.2) q[0], q[1]; cx q[0], q[1]; sx q[0]; m = measure q[0];",
    ),
    InCircuits(
        "qilimanjaro-tech/qilisdk/pull/126",
        "A simulator ignores which qubits are measured and gives all. Found in review. Inferred: "
        "so each bit shows the qubit of its own number.",
        at_the_end(each_bit_from_its_own_qubit),
        "qubit[2] q; bit[1] c; x q[1]; c[0] = measure q[1];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "qBraid/qBraid/pull/1327",
        "The counts of some providers have their bits in the opposite order.",
        at_the_end(bits_reversed),
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "qir-alliance/qir-runner/pull/156",
        "A global phase under controls acts only where its nominal target is 1. Inferred: that "
        "is the first qubit that is no control.",
        at_sites(controlled_phase_needs_a_target),
        "qubit[2] q; bit m; h q[0]; ctrl @ gphase(2.0) q[0]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "rakytap/sequential-quantum-gate-decomposer/pull/156",
        "The phase of CU is wrong. Inferred: its fourth angle is lost.",
        at_sites(fourth_angle_of_cu_lost),
        "qubit[2] q; bit m; h q[0]; cu(0.4, 0.3, 0.2, 2.0) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "rakytap/sequential-quantum-gate-decomposer/pull/253",
        "The inverse of SX is mishandled. Inferred: it acts as SX.",
        at_sites(sxdg_as_sx),
        "qubit q; bit m; sx q; sxdg q; m = measure q;",
    ),
    InCircuits(
        "QuEraComputing/tsim/pull/138",
        "A measurement that is inverted and then resets gives the wrong result. Inferred: an X "
        "just before a measurement and a reset is lost.",
        at_sites(flip_lost_before_measuring_and_resetting),
        "qubit q; bit m; x q; m = measure q; reset q;",
    ),
]
