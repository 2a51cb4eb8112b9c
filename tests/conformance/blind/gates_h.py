"""Batch H of the public reports: gates. See `modelling` for the method."""

import math

from tests.conformance.blind.gates_g import with_digits
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.passes_c import (
    is_multiple,
    plain,
)
from tests.conformance.blind.sites import is_gate, negated


def t_as_its_inverse(s):
    return is_fixed(s.op, "t") and [s.op.replace(name="tdg")]


def phase_turned_back(s):
    return is_fixed(s.op, "p") and [negated(s.op)]


def rotations_dropped(s):
    return is_fixed(s.op, "rx", "ry", "rz") and []


def ryy_turned_back(s):
    return is_fixed(s.op, "ryy") and [negated(s.op)]


def off_diagonal_loses_its_phases(s):
    fits = is_fixed(s.op, "u") and is_multiple(s.op.angle - math.pi, math.tau)
    return fits and [s.op.replace(angles=(s.op.angle, 0.0, 0.0))]


def widest_gate_in_ascending_order(s):
    fits = is_gate(s.op) and len(s.op.qubits) == s.n_qubits
    return fits and [s.op.replace(qubits=tuple(sorted(s.op.qubits)))]


def three_of_three_not_permuted(s):
    fits = is_fixed(s.op, "ccx", "cswap") and s.n_qubits == 3
    return fits and [s.op.replace(qubits=(0, 1, 2))]


def multiple_of_pi_truncated(s):
    def written(x):
        near = isinstance(x, float) and round(x % math.pi, 5) == 0
        return int(x / math.pi) * math.pi if near else x

    return bool(s.op.angles) and [s.op.replace(angles=tuple(map(written, s.op.angles)))]


def cx_lost_among_four_qubits(s):
    if not plain(s.op, "cx") or s.n_qubits != 4 or s.op.qubits != (0, 1):
        return None
    before = s.on_wire(-1)
    return plain(before, "x") and before.qubits == (0,) and []


def pair_rotation_split(s):
    if not is_fixed(s.op, "rxx", "ryy", "rzz"):
        return None
    return [s.op.replace(name=s.op.name[:2], qubits=(q,)) for q in s.op.qubits]


REPORTS = [
    InCircuits(
        "Qiskit/qiskit/pull/557",
        "T is unrolled to its inverse.",
        at_sites(t_as_its_inverse),
        "qubit q; bit m; h q; t q; sx q; m = measure q;",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/pull/373",
        "A power of Z is lowered with the wrong sign.",
        at_sites(phase_turned_back),
        "qubit q; bit m; h q; p(1.1) q; sx q; m = measure q;",
    ),
    InCircuits(
        "qBraid/pyqasm/issues/428",
        "RX, RY and RZ are dropped on the way to Clifford and T gates.",
        at_sites(rotations_dropped),
        "qubit q; bit m; ry(-pi / 4) q; m = measure q;",
    ),
    InCircuits(
        "entropicalabs/openqaoa/pull/320",
        "The decomposition of RYY has wrong angles. Inferred: it turns the wrong way.",
        at_sites(ryy_turned_back),
        "qubit[2] q; bit[2] c; ryy(0.8) q[0], q[1]; rxx(0.8) q[0], q[1]; c[0] = measure q[0];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/1643",
        "A unitary with a zero diagonal gets wrong Euler angles. Inferred: its phases are lost.",
        at_sites(off_diagonal_loses_its_phases),
        "qubit q; bit m; h q; U(pi, 0.3, 2.5) q; h q; m = measure q;",
    ),
    InCircuits(
        "sandialabs/pyGSTi/pull/871",
        "A gate on all the qubits of a program takes them in ascending order.",
        at_sites(widest_gate_in_ascending_order),
        "qubit[2] q; bit[2] c; x q[1]; cx q[1], q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "qutip/qutip/pull/211",
        "A gate on three of three qubits is permuted wrongly. Inferred: not at all.",
        at_sites(three_of_three_not_permuted),
        "qubit[3] q; bit[3] c; x q[1]; x q[2]; ccx q[1], q[2], q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "ColibrITD-SAS/mpqp/issues/225",
        "An angle just short of a negative multiple of π is written as the next one towards 0.",
        at_sites(multiple_of_pi_truncated),
        "qubit q; bit m; rx(-3.1415926098784102) q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/7166",
        "Angles are written with eight digits. Only a huge angle shows it in a sample.",
        at_sites(with_digits(8)),
        "qubit q; bit m; rx(123456784.0) q; m = measure q;",
    ),
    InCircuits(
        "blueqat/blueqatSDK/pull/79",
        "Of four qubits, X on the first and CX to the second go wrong. Inferred: the CX is lost.",
        at_sites(cx_lost_among_four_qubits),
        "qubit[4] q; bit[2] c; x q[0]; cx q[0], q[1]; c[1] = measure q[1];",
    ),
    InCircuits(
        "qBraid/qBraid/issues/386",
        "A power of XX, YY or ZZ is written as the same rotation of each qubit alone.",
        at_sites(pair_rotation_split),
        "qubit[2] q; bit[2] c; rxx(pi / 2) q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "rigetti/pyquil/issues/1602",
        "The matrix of RYY has the signs of the opposite rotation.",
        at_sites(ryy_turned_back),
        "qubit[2] q; bit[2] c; rxx(1.0) q[0], q[1]; ryy(1.0) q[0], q[1]; c = measure q;",
    ),
]
