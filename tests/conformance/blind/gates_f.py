"""Batch F of the public reports: gates. See `modelling` for how they are modelled."""

import math

from noe_ref.circuits.operations import Gate, Reset
from tests.conformance.blind.modelling import InCircuits, at_sites
from tests.conformance.blind.passes_c import following, is_multiple, next_two, plain
from tests.conformance.blind.readers_c import at_the_end, is_clifford, quarter_turns
from tests.conformance.blind.sites import guarded_like, is_gate, named, negated, share_a_qubit

FIXED = ("x", "y", "z", "h", "s", "sdg", "t", "tdg", "sx", "sxdg")


def turns_by(op, name, angle):
    return plain(op, name) and isinstance(op.angle, float) and abs(op.angle - angle) < 1e-9


def is_generic(op, *names):
    fits = plain(op, *names) and isinstance(op.angle, float)
    return fits and not is_multiple(op.angle, math.pi / 2)


def before_on_its_qubits(s):
    return [op for op in s.block[: s.index] if share_a_qubit(op, s.op)]


def all_clifford(s):
    return all(is_clifford(other.op) for other in s.program)


def roots_of_y_exchanged(s):
    return named(s.op, "ry") and quarter_turns(s.op) in (1, -1) and [negated(s.op)]


def controlled_quarter_turn_as_phase(s):
    return turns_by(s.op, "crz", math.pi / 2) and [Gate("cp", s.op.qubits, s.op.angles)]


def turned_back(name):
    return lambda s: named(s.op, name) and isinstance(s.op.angle, float) and [negated(s.op)]


def merged_across_a_rotation(s):
    (_, middle), (step, last) = next_two(s)
    fits = plain(s.op, *FIXED) and plain(middle, "rx", "ry", "rz") and plain(last, *FIXED)
    return fits and {0: [], step: [s.op, last]}


def inner_controls_closed(s):
    values = s.op.controls
    return 0 in values[1:] and [s.op.replace(controls=(values[0], *[1] * (len(values) - 1)))]


def open_rotation_closed(s):
    return named(s.op, "ry") and s.op.controls == (0,) and [s.op.replace(controls=(1,))]


def control_lost_in_decomposing(s):
    fits = named(s.op, "swap", "rxx", "ryy", "rzz") and bool(s.op.controls)
    return fits and [s.op.replace(controls=(), qubits=s.op.qubits[:2])]


def y_flips_its_eigenstate(s):
    if not plain(s.op, "y") or s.parent or not all_clifford(s):
        return None
    names = [op.name if plain(op, *FIXED) else None for op in before_on_its_qubits(s)]
    names = [name for name in names if name not in ("x", "y", "z")]
    fits = names in (["h", "s"], ["h", "sdg"], ["sx"], ["sxdg"])
    return fits and [Gate("z", s.op.qubits)]


def cx_reversed_in_a_tableau(s):
    if not plain(s.op, "cx") or not all_clifford(s):
        return None
    unitary = all(is_gate(op) and op.condition is None for op in s.earlier)
    return unitary and [s.op.replace(qubits=s.op.qubits[::-1])]


def dagger_lost(s):
    fits = named(s.op, "sdg", "tdg") and not s.op.controls
    return fits and guarded_like(s.op, Gate(s.op.name[0], s.op.qubits))


def grouped_past_a_neighbour(s):
    if not plain(s.op, "u", "cz") or s.op.expressions():
        return None
    crossed = False
    for step, op in enumerate(s.block[s.index + 1 :], 1):
        if not is_gate(op) or op.expressions():
            return None
        if plain(op, s.op.name) and op.angles == s.op.angles and not share_a_qubit(op, s.op):
            return crossed and {0: [], step: [s.op, op]}
        crossed |= share_a_qubit(op, s.op)
    return None


def controlled_half_turn_loses_its_branch(s):
    return turns_by(s.op, "cry", math.pi) and [Reset(s.op.qubits[:1])]


def four_quarter_turns(s):
    if not turns_by(s.op, "rx", -math.pi / 2):
        return None
    after = list(following(s))[:4]
    if len(after) < 4 or not plain(after[3][1], "measure"):
        return None
    wanted = zip(after, (("rz", -1), ("ry", 1), ("rz", 1)), strict=False)
    fits = all(turns_by(op, name, k * math.pi / 2) for (_, op), (name, k) in wanted)
    return fits and {after[2][0]: [after[2][1], Gate("x", s.op.qubits)]}


def applied_in_reverse(gates, last, _):
    fits = all(plain(op, "u", "cx", "gphase") for op in gates)
    fits = fits and {"u", "cx"} <= {op.name for op in gates}
    return [*(gates[::-1] if fits else gates), *last]


def on_one_wire(s, *names):
    """The steps to the gates after the site's, if from it on its qubit has just these."""
    if not plain(s.op, names[0]):
        return None
    after = list(following(s))[: len(names) - 1]
    fits = all(plain(op, name) for (_, op), name in zip(after, names[1:], strict=False))
    return [step for step, _ in after] if fits and len(after) == len(names) - 1 else None


def t_after_s_between_hadamards(s):
    steps = on_one_wire(s, "h", "s", "t", "h")
    return steps is not None and {steps[1]: [Gate("tdg", s.op.qubits)]}


def generic_turn_reads_zero(s):
    fits = is_generic(s.op, "rx", "ry") and not s.parent and not before_on_its_qubits(s)
    return fits and plain(s.on_wire(1), "measure") and []


def pending_turn_negated(s):
    if not (is_generic(s.op, "rz") or plain(s.op, "t", "tdg")):
        return None
    (_, middle), (_, last) = next_two(s)
    if not (plain(middle, "x", "y") and plain(last, "cx", "cy", "cz")):
        return None
    inverse = (
        negated(s.op) if s.op.angles else Gate("tdg" if s.op.name == "t" else "t", s.op.qubits)
    )
    return last.qubits[1:] == s.op.qubits and [inverse]


def eighth_turn_about_y(s):
    for t, inverse in (("t", "tdg"), ("tdg", "t")):
        for start in (("sx",), ("sxdg",), ("s", "h"), ("sdg", "h")):
            if steps := on_one_wire(s, *start, t):
                return {steps[-1]: [Gate(inverse, s.op.qubits)]}
    return None


REPORTS = [
    InCircuits(
        "QuEraComputing/bloqade-circuit/pull/751",
        "The square root of Y and its inverse are exchanged.",
        at_sites(roots_of_y_exchanged),
        "qubit q; bit m; ry(pi / 2) q; h q; m = measure q;",
    ),
    InCircuits(
        "SnowflurrySDK/Snowflurry.jl/issues/358",
        "Inferred: a controlled quarter turn about Z becomes a controlled phase.",
        at_sites(controlled_quarter_turn_as_phase),
        "qubit[2] q; bit[2] c; h q[0]; crz(pi / 2) q[0], q[1]; sx q[0]; c[0] = measure q[0]; ",
    ),
    InCircuits(
        "cda-tum/dd_package/pull/25",
        "Inferred: the matrix of RZ turns the wrong way, while that of P is right.",
        at_sites(turned_back("rz")),
        "qubit q; bit m; h q; rz(1.1) q; sx q; m = measure q;",
    ),
    InCircuits(
        "QunaSys/quri-sdk/pull/562",
        "Inferred: RY is encoded as its transpose.",
        at_sites(turned_back("ry")),
        "qubit q; bit m; ry(1.1) q; h q; m = measure q;",
    ),
    InCircuits(
        "qulacs/qulacs/pull/720",
        "Two fixed gates are merged across a rotation between them.",
        at_sites(merged_across_a_rotation),
        "qubit q; bit m; h q; rz(2.0) q; h q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/6309",
        "Adding a control closes the open controls that a gate had.",
        at_sites(inner_controls_closed),
        "qubit[3] q; bit[3] c; x q[0]; ctrl @ negctrl @ x q[0], q[2], q[1]; c[1] = measure q[1]; ",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/5443",
        "An RY with an open control is written with a closed one.",
        at_sites(open_rotation_closed),
        "qubit[2] q; bit[2] c; negctrl @ ry(2.0) q[0], q[1]; c[1] = measure q[1]; ",
    ),
    InCircuits(
        "qiboteam/qibo/issues/1585",
        "A controlled gate on two qubits is decomposed on its first two, with no control.",
        at_sites(control_lost_in_decomposing),
        "qubit[3] q; bit[3] c; x q[1]; ctrl @ swap q[0], q[1], q[2]; c[0] = measure q[0]; ",
    ),
    InCircuits(
        "quantumlib/Cirq/pull/2960",
        "Among Clifford gates, Y flips its own eigenstates.",
        at_sites(y_flips_its_eigenstate),
        "qubit q; bit m; h q; s q; y q; sx q; m = measure q;",
    ),
    InCircuits(
        "munich-quantum-toolkit/qmap/pull/262",
        "A Clifford tableau exchanges the control and the target of CX.",
        at_sites(cx_reversed_in_a_tableau),
        "qubit[2] q; bit[2] c; x q[0]; cx q[0], q[1]; c[1] = measure q[1]; ",
    ),
    InCircuits(
        "discopy/discopy/pull/72",
        "The inverses of S and T are converted to S and T.",
        at_sites(dagger_lost),
        "qubit q; bit m; h q; sdg q; sx q; m = measure q;",
    ),
    InCircuits(
        "QuEraComputing/bloqade/pull/190",
        "Equal gates are grouped at the place of the later one, past a gate in the way.",
        at_sites(grouped_past_a_neighbour),
        "qubit[2] q; bit[2] c; U(1.5, 0, 0) q[0]; h q[0]; U(1.5, 0, 0) q[1]; c[0] = measure q[0]; ",
    ),
    InCircuits(
        "qir-alliance/qir-runner/pull/204",
        "Inferred: a controlled half turn about Y loses the branch where its control is 1.",
        at_sites(controlled_half_turn_loses_its_branch),
        "qubit[2] q; bit[2] c; h q[0]; cry(pi) q[0], q[1]; c[0] = measure q[0]; c[1] = measure "
        "q[1]; ",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/245",
        "Inferred: four quarter turns about X, Z, Y and Z read the opposite result.",
        at_sites(four_quarter_turns),
        "qubit q; bit m; rx(-pi / 2) q; rz(-pi / 2) q; ry(pi / 2) q; rz(pi / 2) q; m = measure q;",
    ),
    InCircuits(
        "rakytap/sequential-quantum-gate-decomposer/issues/111",
        "A circuit of U and CX gates is applied in reverse order.",
        at_the_end(applied_in_reverse),
        "qubit[2] q; bit[2] c; U(2.0, 0, 0) q[0]; cx q[0], q[1]; c[1] = measure q[1]; ",
    ),
    InCircuits(
        "unitaryfoundation/clifft/issues/380",
        "Inferred: between Hadamards, a T after an S turns the wrong way.",
        at_sites(t_after_s_between_hadamards),
        "qubit q; bit m; h q; s q; t q; h q; m = measure q;",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/497",
        "A fresh qubit turned by an angle that is not Clifford always reads zero.",
        at_sites(generic_turn_reads_zero),
        "qubit q; bit m; rx(2.0) q; m = measure q;",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/720",
        "A pending turn about Z is negated when X or Y and a gate on two qubits follow.",
        at_sites(pending_turn_negated),
        "qubit[2] q; bit[2] c; h q[1]; t q[1]; x q[1]; cx q[0], q[1]; sx q[1]; c[1] = measure "
        "q[1]; ",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/16729",
        "In a run of Clifford and T gates, an eighth turn about Y goes the wrong way.",
        at_sites(eighth_turn_about_y),
        "qubit q; bit m; h q; sx q; t q; sxdg q; m = measure q;",
    ),
]
