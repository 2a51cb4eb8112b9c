"""Batch H of the public reports: compilers' passes. See `modelling` for the method."""

import math

from noe_ref.circuits.operations import Gate
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.passes_c import (
    is_multiple,
    is_plain_turn,
    next_two,
    plain,
    reads,
    writes,
)
from tests.conformance.blind.sites import is_gate, named, share_a_qubit


def phases_forced_to_eighths(s):
    if not is_fixed(s.op, "rz", "rx") or is_multiple(s.op.angle, math.pi / 4):
        return None
    return [s.op.replace(angles=(int(s.op.angle / (math.pi / 4)) * math.pi / 4,))]


def equal_cliffords_interleaved(s):
    if not (plain(s.op, "u") and s.on_wire(1) == s.op):
        return None
    if not all(is_multiple(angle, math.pi / 2) for angle in s.op.angles):
        return None
    doubled = s.op.replace(angles=tuple(2 * angle for angle in s.op.angles))
    return {0: [doubled], s.step_on_wire(1): []}


def merged_clifford_jumps_the_rest(s):
    after = s.on_wire(1)
    if not (plain(s.op, "rz") and plain(after, "u")) or s.op.expressions() or after.expressions():
        return None
    theta, phi, lam = after.angles
    merged = s.op.angle + lam
    if is_multiple(s.op.angle, math.pi / 2) or not is_multiple(merged, math.pi / 2):
        return None
    return {0: [], s.step_on_wire(1): [after.replace(angles=(theta, phi + merged, 0.0))]}


def merged_ahead_of_its_measurement(s):
    before, step = s.on_wire(-1), s.step_on_wire(-1)
    if not (is_gate(s.op) and s.op.condition is not None and is_gate(before)):
        return None
    passed = s.block[s.index + step + 1 : s.index]
    fits = any(named(op, "measure") and op.bit in s.op.condition.bits for op in passed)
    return fits and before.qubits == s.op.qubits and {step: [before, s.op], 0: []}


def sign_of_y_s_x_lost(s):
    if not (named(s.op, "y") and s.op.controls and s.op.condition is None):
        return None
    (middle_step, middle), (last_step, last) = next_two(s)
    fits = middle == s.op.replace(name="s") and last == s.op.replace(name="x")
    return fits and {0: [], middle_step: [middle], last_step: []}


def phase_left_by_two_toffolis(s):
    if not (plain(s.op, "ccx") and s.on_wire(1) == s.op):
        return None
    crossed = (op for op in s.block[: s.index] if plain(op, "ccx") and op != s.op)
    fits = any(set(op.qubits) == set(s.op.qubits) for op in crossed)
    return fits and [s.op, Gate("s", s.op.qubits[:1])]


def permutation_undone_the_wrong_way(s):
    after = s.on_wire(1)
    fits = s.parent is None and plain(s.op, "swap") and plain(after, "swap")
    if not fits or len({*s.op.qubits, *after.qubits}) != 3:
        return None
    return {0: [after], s.step_on_wire(1): [s.op]}


def attached_turns_reordered(s):
    if not (is_plain_turn(s.op) and not s.op.expressions()):
        return None
    (step, second), (_, third) = next_two(s)
    fits = is_plain_turn(second) and not second.expressions()
    fits = fits and is_gate(third) and len(third.qubits) > 1
    return fits and {0: [second], step: [s.op]}


def compressed_ahead_of_its_measurement(s):
    if not (is_gate(s.op) and len(s.op.qubits) == 1 and s.op.condition is not None):
        return None
    rows, last = {}, None
    for index, op in enumerate(s.block[: s.index]):
        row = 1 + max((rows.get(q, 0) for q in op.qubits), default=0)
        rows |= dict.fromkeys(op.qubits, row)
        if writes(op) & reads(s.op):
            last = index, op, row
        elif last and share_a_qubit(op, s.op):
            last = None
    if last is None or not plain(last[1], "measure") or rows.get(s.op.qubits[0], 0) >= last[2]:
        return None
    return {last[0] - s.index: [s.op, last[1]], 0: []}


REPORTS = [
    InCircuits(
        "zxcalc/pyzx/issues/9",
        "A pass mishandles RZ and RX by other than multiples of π/4. Inferred: it truncates them.",
        at_sites(phases_forced_to_eighths),
        "qubit q; bit m; rx(1.4) q; m = measure q;",
    ),
    InCircuits(
        "QuEraComputing/tsim/pull/242",
        "The parts of two equal Clifford U gates in a row are reordered. Inferred: interleaved.",
        at_sites(equal_cliffords_interleaved),
        "qubit q; bit m; U(pi / 2, 0, pi) q; U(pi / 2, 0, pi) q; m = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket/issues/1982",
        "An RZ and the first turn of a U merge into a Clifford gate, which jumps the other turns.",
        at_sites(merged_clifford_jumps_the_rest),
        "qubit q; bit m; h q; rz(0.4) q; U(pi / 2, 0, pi - 0.4) q; m = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/4977",
        "A conditioned gate is merged into the gate before it, ahead of the measurement it reads.",
        at_sites(merged_ahead_of_its_measurement),
        "qubit[2] q; bit[2] c; x q[0]; z q[1]; c[0] = measure q[0]; if (c[0]) x q[1]; c[1] = "
        "measure q[1];",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/pull/5058",
        "Y, S and X under the same controls become S alone, without the sign.",
        at_sites(sign_of_y_s_x_lost),
        "qubit[2] q; bit m; h q[0]; ctrl @ y q[0], q[1]; ctrl @ s q[0], q[1]; ctrl @ x q[0], "
        "q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "zxcalc/pyzx/issues/31",
        "Two equal Toffolis after another on the same qubits reduce wrongly. Inferred: an S "
        "is left.",
        at_sites(phase_left_by_two_toffolis),
        "qubit[3] q; bit m; h q[0]; ccx q[2], q[1], q[0]; ccx q[0], q[2], q[1]; ccx q[0], "
        "q[2], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "Quantinuum/pytket-qiskit/issues/35",
        "Two swaps that rotate three qubits become implicit, and the state is permuted the "
        "other way.",
        at_sites(permutation_undone_the_wrong_way),
        "qubit[3] q; bit[3] c; x q[0]; swap q[0], q[1]; swap q[0], q[2]; c = measure q;",
    ),
    InCircuits(
        "quantum-compiler/quartz/pull/142",
        "One-qubit gates lose their order when attached to a larger gate. Inferred: the two "
        "before it.",
        at_sites(attached_turns_reordered),
        "qubit[2] q; bit[2] c; h q[0]; s q[0]; h q[0]; sx q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "zxcalc/pyzx/issues/521",
        "Rows are packed by qubits alone, so a conditioned gate comes before the measurement "
        "it reads.",
        at_sites(compressed_ahead_of_its_measurement),
        "qubit[2] q; bit a; bit m; x q[0]; h q[1]; a = measure q[0]; if (a) z q[1]; h q[1]; m"
        " = measure q[1];",
    ),
]
