"""Batch O of the public reports: other tools' passes and writers. See `modelling`."""

import math
from fractions import Fraction

from noe_ref.circuits.operations import Gate, If
from tests.conformance.blind.modelling import (
    InCircuits,
    at_sites,
    equality,
    is_fixed,
    register_of,
)
from tests.conformance.blind.other_tools_j import controlled_sx_as_a_turn
from tests.conformance.blind.passes_c import (
    is_multiple,
    is_plain_turn,
    next_two,
    plain,
    reads,
)
from tests.conformance.blind.passes_e import without_feedback
from tests.conformance.blind.sites import guarded_like, is_gate, named, share_a_qubit


def turn_scheduled_before_its_cz(s):
    after = s.sibling(1)
    fits = plain(s.op, "cz") and is_plain_turn(after) and share_a_qubit(s.op, after)
    return fits and {0: [after], 1: [s.op]}


def registers_tested(op):
    test = op.test if named(op, "if_") else op.condition
    return {register_of(bit) for bit in equality(test)[0]}


def outer_test_of_the_same_register_lost(s):
    if not named(s.op, "if_") or s.op.otherwise:
        return None
    nested = [bool(registers_tested(op) & registers_tested(s.op)) for op in s.op.then]
    pairs = zip(s.op.then, nested, strict=True)
    return any(nested) and [op if escapes else If(s.op.test, (op,), ()) for op, escapes in pairs]


def phase_of_u_run_as_sx(s):
    fits = is_fixed(s.op, "u") and not is_multiple(sum(s.op.angles[1:]), 2 * math.tau)
    return fits and [*guarded_like(s.op, Gate("sx", s.op.qubits)), s.op]


def crz_reversed_on_a_measured_target(s):
    if not (plain(s.op, "crz") or (named(s.op, "rz") and s.op.controls == (1,))):
        return None
    before = [op for op in s.block[: s.index] if s.op.qubits[1] in op.qubits]
    fits = bool(before) and plain(before[-1], "measure")
    return fits and [s.op.replace(qubits=s.op.qubits[::-1])]


def computed_output_lost(s):
    fits = named(s.op, "assign") and s.branch == "top" and bool(reads(s.op))
    rest = s.block[s.index + 1 :]
    return fits and all(reads(op).isdisjoint(s.op.writes) for op in rest) and []


def controlled_u_written_with_another_phase(s):
    op = s.op
    if not (named(op, "u") and op.controls and isinstance(op.angles[0], float)):
        return None
    return [op, Gate("gphase", op.qubits[:-1], (op.angles[0] / 2,), op.condition, op.controls)]


def measurements_behind_all_gates(ops, _):
    return sorted(ops, key=lambda op: not is_gate(op))


def angle_rounded_to_twelfths(s):
    if not is_fixed(s.op, "cp", "rzz"):
        return None
    angle = float(Fraction(s.op.angle / math.pi).limit_denominator(12)) * math.pi
    return abs(angle - s.op.angle) > 1e-9 and [s.op.replace(angles=(angle,))]


def conditioned_gate_removed_with_a_pair(s):
    if not is_gate(s.op) or s.guard is None:
        return None
    candidates = (x for x in s.program if plain(x.op, "h", "x", "y", "z", "cx"))
    return any(x.branch == "top" and x.on_wire(1) == x.op for x in candidates) and []


def sx_with_several_controls_as_a_turn(s):
    return len(s.op.controls) > 1 and controlled_sx_as_a_turn(s)


def open_controls_of_a_phase_closed(s):
    fits = named(s.op, "gphase") and len(s.op.controls) > 1
    return fits and [s.op.replace(controls=(1,) * len(s.op.controls))]


def cu_with_half_its_angle_on_the_control(s):
    if not is_fixed(s.op, "cu"):
        return None
    theta, phi, lam, gamma = s.op.angles
    return [s.op.replace(angles=(theta, phi, lam, gamma - theta / 2))]


def uncorrected_measurement_loses_its_angle(s):
    if not plain(s.op, "rz", "p") or (s.on_wire(-1) and reads(s.on_wire(-1))):
        return None
    (_, first), (_, second) = next_two(s)
    return plain(first, "h") and plain(second, "measure") and []


REPORTS = [
    InCircuits(
        "munich-quantum-toolkit/qmap/pull/1050",
        "A scheduler puts a gate on one qubit before the CZ that it follows. Found in review.",
        at_sites(turn_scheduled_before_its_cz),
        "qubit[2] q; bit m; h q[1]; cz q[0], q[1]; x q[0]; h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "qBraid/pyqasm/pull/338",
        "Of two nested tests of one register, only the inner is kept. Found in review.",
        at_sites(outer_test_of_the_same_register_lost),
        "qubit q; bit a; bit m; a = measure q; if (a == 1) { if (a == 0) x q; } m = measure q;",
    ),
    InCircuits(
        "tatopenn-cell/Dense-Evolution/pull/113",
        "The global phase in the decomposition of U is run as SX. Inferred: before the rest, and "
        "unless the phase is zero.",
        at_sites(phase_of_u_run_as_sx),
        "qubit q; bit m; U(0.4, 0.3, 0.2) q; m = measure q;",
    ),
    InCircuits(
        "munich-quantum-toolkit/core/pull/1108",
        "A controlled RZ whose target was just measured is taken to be symmetric in its qubits. "
        "Found in review.",
        at_sites(crz_reversed_on_a_measured_target),
        "qubit[2] q; bit a; bit m; h q[0]; a = measure q[1]; crz(2.5) q[0], q[1]; h q[0]; m = "
        "measure q[0];",
    ),
    InCircuits(
        "Jij-Inc/Qamomile/pull/546",
        "Outputs that are computed from measured bits are dropped. Inferred: an assignment that "
        "reads bits is lost unless something reads it later.",
        at_sites(computed_output_lost),
        "qubit[2] q; bit[2] c; bit m; x q[0]; c = measure q; m = c[0] ^ c[1];",
    ),
    InCircuits(
        "munich-quantum-toolkit/core/pull/2465",
        "A writer does not keep the phase of U, which counts under a control. Inferred: it is off "
        "by half the first angle, as the two definitions of U are.",
        at_sites(controlled_u_written_with_another_phase),
        "qubit[2] q; bit m; h q[0]; ctrl @ U(1.6, 0.3, 0.2) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "munich-quantum-toolkit/core/pull/2449",
        "Lowering a program without feedback moves its measurements behind all its gates.",
        without_feedback(measurements_behind_all_gates),
        "qubit q; bit m; m = measure q; x q;",
    ),
    InCircuits(
        "qBraid/qBraid/pull/1320",
        "A converter rounds the angle of CP or RZZ to a fraction of π whose denominator is at "
        "most 12.",
        at_sites(angle_rounded_to_twelfths),
        "qubit[2] q; bit m; x q[0]; h q[1]; cp(0.125) q[0], q[1]; sx q[1]; m = measure q[1];",
    ),
    InCircuits(
        "eclipse-xacc/xacc/issues/277",
        "When the optimiser clears away disabled instructions, it takes those under a condition "
        "too. Inferred: once it has cancelled a pair of gates.",
        at_sites(conditioned_gate_removed_with_a_pair),
        "qubit[2] q; bit a; bit m; h q[1]; h q[1]; x q[0]; a = measure q[0]; if (a) x q[1]; m = "
        "measure q[1];",
    ),
    InCircuits(
        "QunaSys/quri-sdk/pull/503",
        "With several controls, SX and its inverse are decomposed as rotations, without their "
        "phase.",
        at_sites(sx_with_several_controls_as_a_turn),
        "qubit[3] q; bit m; h q[0]; x q[1]; h q[2]; ctrl(2) @ sx q[0], q[1], q[2]; sx q[0]; m = "
        "measure q[0];",
    ),
    InCircuits(
        "QunaSys/quri-sdk/pull/537",
        "Under several controls, some of them open, a global phase lands on the wrong values. "
        "Inferred: on all ones.",
        at_sites(open_controls_of_a_phase_closed),
        "qubit[2] q; bit m; h q[0]; ctrl @ negctrl @ gphase(2.0) q[0], q[1]; h q[0]; m = measure "
        "q[0];",
    ),
    InCircuits(
        "openqasm/openqasm/issues/682",
        "The standard library's CU and the specification's differ by a phase of half the first "
        "angle on the control.",
        at_sites(cu_with_half_its_angle_on_the_control),
        "qubit[2] q; bit m; h q[0]; cu(1.6, 0.3, 0.2, 1.0) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "TeamGraphix/graphix/pull/404",
        "A writer leaves out the angle of a measurement in the XY plane that needs no correction. "
        "Inferred: the turn about Z before H and a measurement is lost.",
        at_sites(uncorrected_measurement_loses_its_angle),
        "qubit q; bit m; h q; rz(2.0) q; h q; m = measure q;",
    ),
]
