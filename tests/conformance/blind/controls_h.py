"""Batch H of the public reports: controlled gates. See `modelling` for the method."""

import cmath

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.sites import guarded_like, named


def uncontrolled(op):
    return op.replace(controls=(), qubits=op.qubits[len(op.controls) :])


def crz_as_controlled_phase(s):
    if not is_fixed(s.op, "crz"):
        return None
    return guarded_like(s.op, s.op, Gate("p", s.op.qubits[:1], (s.op.angle / 2,)))


def descending_cx_ascends(s):
    fits = is_fixed(s.op, "cx") and s.op.qubits[0] > s.op.qubits[1]
    return fits and [s.op.replace(qubits=s.op.qubits[::-1])]


def controlled_u_of_determinant_one(s):
    if not is_fixed(s.op, "cu"):
        return None
    phase = -(s.op.angles[1] + s.op.angles[2]) / 2
    return guarded_like(s.op, s.op, Gate("p", s.op.qubits[:1], (phase,)))


def control_lost_in_renumbering(s):
    return bool(s.op.controls) and [uncontrolled(s.op)]


def closed_controls_removed(s):
    return set(s.op.controls) == {1} and [uncontrolled(s.op)]


def two_controls_exchanged(s):
    fits = named(s.op, "cx") and s.op.controls == (1,)
    return fits and guarded_like(s.op, s.op, Gate("swap", s.op.qubits[:2]))


def exponential_ignores_its_control(s):
    return named(s.op, "rx") and s.op.controls == (1,) and [uncontrolled(s.op)]


def controlled_without_its_phase(s):
    if not named(s.op, "s", "sdg", "t", "tdg", "sx", "sxdg", "u") or s.op.controls != (1,):
        return None
    if not all(isinstance(angle, float) for angle in s.op.angles):
        return None
    (a, b), (c, d) = s.op.target_matrix
    phase = Gate("p", s.op.qubits[:1], (-cmath.phase(a * d - b * c) / 2,))
    return guarded_like(s.op, s.op, phase)


def open_controls_left_flipped(s):
    flips = [Gate("x", (q,)) for q, x in zip(s.op.qubits, s.op.controls, strict=False) if not x]
    return bool(flips) and guarded_like(s.op, s.op, *flips)


REPORTS = [
    InCircuits(
        "zxcalc/pyzx/issues/103",
        "CRZ is decomposed by another convention. Inferred: as the controlled phase.",
        at_sites(crz_as_controlled_phase),
        "qubit[2] q; bit m; h q[0]; crz(2.0) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "QuantumSavory/QuantumSavory.jl/issues/39",
        "A CX from a later qubit to an earlier one acts the other way round.",
        at_sites(descending_cx_ascends),
        "qubit[2] q; bit[2] c; x q[1]; cx q[1], q[0]; c = measure q;",
    ),
    InCircuits(
        "blueqat/blueqatSDK/issues/109",
        "CU3 controls the matrix of determinant 1, so it differs from the controlled phase.",
        at_sites(controlled_u_of_determinant_one),
        "qubit[2] q; bit[2] c; h q[0]; cu(0, 0, 2.0, 0) q[0], q[1]; h q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "qBraid/qBraid/issues/364",
        "A gate loses its added controls when the qubits are renumbered.",
        at_sites(control_lost_in_renumbering),
        "qubit[2] q; bit[2] c; ctrl @ y q[1], q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "rigetti/forest-benchmarking/issues/171",
        "A simple compiler removes every modifier that adds a control on 1.",
        at_sites(closed_controls_removed),
        "qubit[2] q; bit[2] c; ctrl @ h q[0], q[1]; c[1] = measure q[1];",
    ),
    InCircuits(
        "quantumlib/Qualtran/issues/1065",
        "When a control is added to CX, the wires of the two controls change places.",
        at_sites(two_controls_exchanged),
        "qubit[3] q; bit[3] c; x q[0]; ctrl @ cx q[0], q[1], q[2]; c[0] = measure q[0];",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/1894",
        "An exponential of X under an added control acts whatever the control holds.",
        at_sites(exponential_ignores_its_control),
        "qubit[2] q; bit[2] c; h q[0]; ctrl @ rx(pi) q[0], q[1]; c[1] = measure q[1];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/pull/5735",
        "A controlled gate with no rule of its own is decomposed without its global phase.",
        at_sites(controlled_without_its_phase),
        "qubit[2] q; bit[2] c; h q[0]; ctrl @ s q[0], q[1]; h q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "quantumlib/unitary/pull/8",
        "The X before a control on 0 is not undone after the gate.",
        at_sites(open_controls_left_flipped),
        "qubit[2] q; bit[2] c; negctrl @ x q[0], q[1]; c[0] = measure q[0];",
    ),
]
