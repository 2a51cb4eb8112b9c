"""Batch N of the public reports: other tools' gates. See `modelling` for the method."""

import math

from noe_ref import Circuit
from noe_ref.circuits.operations import Gate
from tests.conformance.blind.gates_e import (
    InCircuitsAlone,
    control_below,
    lowered,
    on,
    with_one_control,
)
from tests.conformance.blind.gates_f import all_clifford
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.passes_c import cu3_without_its_phase, is_multiple
from tests.conformance.blind.readers_c import is_clifford
from tests.conformance.blind.sites import guarded_like, named, negated


def fourth_angle_of_cu_lost(s):
    return is_fixed(s.op, "cu") and [s.op.replace(angles=(*s.op.angles[:3], 0.0))]


def cz_as_a_quarter_turn_back(s):
    return is_fixed(s.op, "cz") and [s.op.replace(name="cp", angles=(-math.pi / 2,))]


def toffoli_without_the_phase_of_its_controls(s):
    if not is_fixed(s.op, "ccx"):
        return None
    return guarded_like(s.op, s.op, Gate("cp", s.op.qubits[:2], (-math.pi / 2,)))


def nearest_to_u_without_its_minus(s):
    if not is_fixed(s.op, "u"):
        return None
    (q,), (theta, phi, lam) = s.op.qubits, s.op.angles
    flips = [on("x", q)] if math.cos(theta) < 0 else []
    return guarded_like(s.op, on("p", q, lam), *flips, on("p", q, phi))


def passes_for_a_clifford(op):
    if not is_fixed(op, "rx", "ry", "rz"):
        return False
    return op.angle % (math.pi / 2) == 1


def one_radian_as_a_clifford(s):
    if not passes_for_a_clifford(s.op):
        return None
    fits = all(is_clifford(x.op) or passes_for_a_clifford(x.op) for x in s.program)
    return fits and [s.op.replace(angles=(-math.pi / 2,))]


def controlled_gate_conjugated(s):
    if is_fixed(s.op, "cy"):
        return guarded_like(s.op, s.op, on("z", s.op.qubits[0]))
    return is_fixed(s.op, "crx", "crz") and [negated(s.op)]


def descending_cx_lost(s):
    return is_fixed(s.op, "cx") and s.op.qubits[0] > s.op.qubits[1] and []


def y_as_z(s):
    return is_fixed(s.op, "y") and [s.op.replace(name="z")]


def quarter_turn_of_zz_turned_back(s):
    fits = is_fixed(s.op, "rzz") and is_multiple(s.op.angle - math.pi / 2, math.tau)
    return fits and [negated(s.op)]


def three_qubits_in_reverse(s):
    return is_fixed(s.op, "ccx", "cswap") and [s.op.replace(qubits=s.op.qubits[::-1])]


def angle_times_pi(s):
    fits = is_fixed(s.op, "rx", "ry", "rz")
    return fits and [s.op.replace(angles=(s.op.angle * math.pi,))]


def controlled_turn_doubled(op):
    return [op.replace(angles=(2 * op.angle,))] if isinstance(op.angle, float) else None


def root_of_x_negates_the_idle(s):
    if not (named(s.op, "sx", "sxdg") and not s.op.controls and all_clifford(s)):
        return None
    busy = {q for op in [*s.earlier, s.op] for q in op.qubits}
    return guarded_like(s.op, s.op, *(on("x", q) for q in range(s.n_qubits) if q not in busy))


REPORTS = [
    InCircuits(
        "tencent-quantum-lab/tensorcircuit/issues/199",
        "Some random circuits of standard gates are converted to another state. Inferred: CU loses "
        "its fourth angle.",
        at_sites(fourth_angle_of_cu_lost),
        "qubit[2] q; bit m; h q[0]; cu(0.4, 0.3, 0.2, 2.0) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "qutip/qutip/pull/1501",
        "CZ is defined wrongly. By the code of that time, its last entry is -i.",
        at_sites(cz_as_a_quarter_turn_back),
        "qubit[2] q; bit m; x q[0]; h q[1]; cz q[0], q[1]; h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "qutip/qutip/pull/212",
        "A Toffoli gate is wrongly expanded into CX and one-qubit gates. Inferred: the controlled "
        "S between its controls is missing.",
        at_sites(toffoli_without_the_phase_of_its_controls),
        "qubit[3] q; bit m; h q[0]; x q[1]; h q[2]; ccx q[0], q[1], q[2]; h q[0]; m = measure "
        "q[0];",
    ),
    InCircuits(
        "quantum-compiler/quartz/pull/87",
        "The matrix of U lacks the minus at its upper right. Inferred: the nearest unitary acts, "
        "which keeps the phases and either flips the qubit or leaves it.",
        at_sites(nearest_to_u_without_its_minus),
        "qubit q; bit m; U(1.2, 0.3, 0.5) q; m = measure q;",
    ),
    InCircuits(
        "pasqal-io/pyqtorch/issues/210",
        "A controlled gate has the same matrix whichever of its qubits is the control, that of "
        "the ascending order.",
        with_one_control(control_below, "x", "y", "z", "p", "rx", "ry", "rz"),
        "qubit[2] q; bit[2] c; x q[1]; cx q[1], q[0]; c = measure q;",
    ),
    InCircuits(
        "qiboteam/qibo/issues/1848",
        "A turn by exactly one radian passes for a Clifford gate. Inferred: so does one that is "
        "whole quarter turns more, and among Cliffords it runs as a quarter turn back.",
        at_sites(one_radian_as_a_clifford),
        "qubit q; bit m; h q; rz(1.0) q; h q; m = measure q;",
    ),
    InCircuits(
        "Agony5757/QPanda-lite/issues/145",
        "CRX, CRZ and CY go wrong on a density matrix. Inferred: their conjugates act.",
        at_sites(controlled_gate_conjugated),
        "qubit[2] q; bit m; x q[0]; crx(1.2) q[0], q[1]; sx q[1]; m = measure q[1];",
    ),
    InCircuits(
        "nunezco2/quAPL/pull/24",
        "A CX from a later qubit to the first does nothing. Inferred: nor does any that descends. "
        "Found in review.",
        at_sites(descending_cx_lost),
        "qubit[3] q; bit[3] c; x q[2]; cx q[2], q[0]; c = measure q;",
    ),
    InCircuits(
        "SparqleSim/PauliPropagation.jl/pull/80",
        "Conjugating by Y keeps the sign of Z. Inferred: as the nearest gate, Z acts.",
        at_sites(y_as_z),
        "qubit q; bit m; y q; m = measure q;",
    ),
    InCircuitsAlone(
        "SparqleSim/PauliPropagation.jl/issues/175",
        "The quarter turn about ZZ goes the other way.",
        at_sites(quarter_turn_of_zz_turned_back),
        Circuit(2, [on("h", 1), Gate("rzz", (0, 1), (math.pi / 2,)), on("sx", 1)]).measure(1),
    ),
    InCircuits(
        "softwareQinc/staq/issues/34",
        "Two libraries define CU3 differently, so inlining it loses the phase on its control.",
        at_sites(cu3_without_its_phase),
        "qubit[2] q; bit m; h q[0]; cu(0.4, 1.3, 1.2, 0) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "blueqat/blueqatSDK/pull/176",
        "The Toffoli and controlled swap gates have the wrong endianness. Inferred: each takes "
        "its qubits in reverse. Found in review.",
        at_sites(three_qubits_in_reverse),
        "qubit[3] q; bit[3] c; x q[0]; x q[1]; ccx q[0], q[1], q[2]; c = measure q;",
    ),
    InCircuits(
        "qBraid/qbraid-qir/pull/38",
        "The angle of a rotation is multiplied by π, though it is in radians already.",
        at_sites(angle_times_pi),
        "qubit q; bit m; rx(0.8) q; m = measure q;",
    ),
    InCircuits(
        "discopy/discopy/pull/263",
        "CRZ and CRX are converted to the wrong diagrams. Inferred: their angles are not halved, "
        "so they turn twice as far.",
        lowered(controlled_turn_doubled, "rx", "rz", controls=(1,)),
        "qubit[2] q; bit m; x q[0]; crx(1.0) q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "QuantumSavory/QuantumClifford.jl/pull/521",
        "Some one-qubit Cliffords negate the stabilizers that leave their qubit alone. Inferred: "
        "the roots of X do (modelled on qubits not yet used, which flip).",
        at_sites(root_of_x_negates_the_idle),
        "qubit[2] q; bit[2] c; sx q[0]; c = measure q;",
    ),
]
