"""Batch G of the public reports: gates. See `modelling` for the method."""

import math

from noe_ref.circuits.operations import Gate, Reset
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.passes_c import (
    is_multiple,
    plain,
)
from tests.conformance.blind.sites import guarded_like, is_gate, named, negated


def with_digits(digits):
    def rule(s):
        if not (is_gate(s.op) and s.op.angles) or not all(type(x) is float for x in s.op.angles):
            return None
        kept = (
            x if is_multiple(x, math.pi / 16) else float(f"{x:.{digits}g}") for x in s.op.angles
        )
        return [s.op.replace(angles=tuple(kept))]

    return rule


def rebased_wrongly(s):
    if is_fixed(s.op, "u"):
        theta, phi, lam = s.op.angles
        return [s.op.replace(angles=(-theta, lam, phi))]
    if is_fixed(s.op, "ry"):
        return [negated(s.op)]
    return is_fixed(s.op, "cx") and guarded_like(s.op, s.op, Gate("z", s.op.qubits[:1]))


def half_turn_on_the_control_too(s):
    if not is_fixed(s.op, "crz", "crx"):
        return None
    return guarded_like(s.op, s.op, Gate("rz", s.op.qubits[:1], (s.op.angle / 2,)))


def rz_keeps_only_one(s):
    fits = is_fixed(s.op, "rz")
    return fits and guarded_like(s.op, Reset(s.op.qubits), Gate("x", s.op.qubits))


def joint_rotation_in_another_convention(s):
    return is_fixed(s.op, "rxx", "ryy", "rzz") and [s.op.replace(angles=(-s.op.angle / 4,))]


def root_of_x_to_the_power_zero(s):
    return named(s.op, "sx") and []


def halves_of_h_exchanged(s):
    if not is_fixed(s.op, "h"):
        return None
    qubits = s.op.qubits
    return guarded_like(s.op, Gate("rx", qubits, (math.pi,)), Gate("ry", qubits, (math.pi / 2,)))


def odd_power_of_zz_as_xx(s):
    fits = is_fixed(s.op, "rzz") and is_multiple(s.op.angle - math.pi, math.tau)
    return fits and guarded_like(s.op, *(Gate("x", (q,)) for q in s.op.qubits))


def added_control_and_target_exchanged(s):
    fits = named(s.op, "x") and s.op.controls == (1,)
    return fits and [s.op.replace(qubits=s.op.qubits[::-1])]


def distant_cx_on_other_indices(s):
    fits = plain(s.op, "cx") and s.op.qubits[1] - s.op.qubits[0] == 2
    fits = fits and plain(s.on_wire(-1), "ry") and plain(s.on_wire(1), "ry")
    return fits and [s.op.replace(qubits=s.op.qubits[::-1])]


REPORTS = [
    InCircuits(
        "Quantinuum/pytket-extensions/issues/57",
        "CX becomes a controlled -X, and the turns about Z, X and Z of a gate come in reverse.",
        at_sites(rebased_wrongly),
        "qubit[2] q; bit[2] c; h q[0]; h q[1]; cx q[0], q[1]; h q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/635",
        "CRZ and CRX also turn their control about Z by half the angle.",
        at_sites(half_turn_on_the_control_too),
        "qubit[2] q; bit[2] c; h q[0]; crz(2.0) q[0], q[1]; h q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "softwareQinc/qpp/issues/77",
        "RZ wipes out the amplitude of 0. Inferred: the qubit is then found in 1.",
        at_sites(rz_keeps_only_one),
        "qubit q; bit m; ry(pi / 2) q; rz(pi / 2) q; m = measure q;",
    ),
    InCircuits(
        "microsoft/qsharp-runtime/issues/967",
        "A rotation of two qubits turns a quarter as far, and the other way.",
        at_sites(joint_rotation_in_another_convention),
        "qubit[2] q; bit[2] c; rxx(2.0) q[0], q[1]; c[0] = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/8778",
        "Angles are written with five digits. Only a large angle shows it in a sample.",
        at_sites(with_digits(5)),
        "qubit q; bit m; rx(12345.4) q; m = measure q;",
    ),
    InCircuits(
        "openqasm/openqasm/issues/528",
        "The library defines SX as X to the power 1/2 in integers, which is the identity.",
        at_sites(root_of_x_to_the_power_zero),
        "qubit q; bit m; sx q; m = measure q;",
    ),
    InCircuits(
        "qutip/qutip/pull/1056",
        "H is resolved wrongly. By the code of that time, its turns about Y and X come in reverse.",
        at_sites(halves_of_h_exchanged),
        "qubit q; bit m; h q; h q; h q; ry(pi / 2) q; m = measure q;",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/pull/757",
        "An odd power of ZZ is lowered to X on both qubits.",
        at_sites(odd_power_of_zz_as_xx),
        "qubit[2] q; bit[2] c; rzz(pi) q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/1137",
        "X with one added control is written with its control and target exchanged. CX is right.",
        at_sites(added_control_and_target_exchanged),
        "qubit[2] q; bit[2] c; x q[0]; ctrl @ x q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/2622",
        "RY and CX on three qubits give right entries in wrong places. Inferred: a far CX is "
        "turned round.",
        at_sites(distant_cx_on_other_indices),
        "qubit[3] q; bit[3] c; ry(2.5) q[2]; cx q[0], q[2]; ry(0.1) q[2]; c = measure q;",
    ),
]
