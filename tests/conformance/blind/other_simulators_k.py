"""Batch K of the public reports: other tools' simulators. See `modelling` for the method."""

import math

from noe_ref import Circuit
from noe_ref.circuits.operations import Gate, Reset
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed
from tests.conformance.blind.passes_c import (
    InPauliMeasurements,
    following,
    is_multiple,
    is_plain_turn,
    next_two,
    plain,
    reads,
)
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.sites import guarded_like, is_gate, named, negated, share_a_qubit


def is_non_clifford_rz(op):
    return plain(op, "rz") and is_fixed(op, "rz") and not is_multiple(op.angle, math.pi / 2)


def has_feedback(s):
    return any(reads(other.op) for other in s.program)


def controls_of_two_targets_dropped(s):
    if not is_gate(s.op):
        return None
    added = len(s.op.controls)
    if s.op.name == "cswap":
        return [s.op.replace(name="swap", qubits=s.op.qubits[-2:], controls=())]
    fits = added and named(s.op, "swap", "rxx", "ryy", "rzz")
    return fits and [s.op.replace(qubits=s.op.qubits[added:], controls=())]


def gate_between_measurements_unseen(s):
    fits = is_plain_turn(s.op) and plain(s.on_wire(-1), "measure")
    return fits and plain(s.on_wire(1), "measure") and not has_feedback(s) and []


def results_before_an_x_measurement_lost(s):
    if not plain(s.op, "measure") or has_feedback(s):
        return None
    rest = s.block[s.index + 1 :]
    turn = next((k for k, op in enumerate(rest) if not plain(op, "measure")), len(rest))
    pair = rest[turn : turn + 2]
    if len(pair) < 2 or not (plain(pair[0], "h") and plain(pair[1], "measure")):
        return None
    return pair[0].qubits == pair[1].qubits and not any(following(s)) and []


def early_results_not_returned(circuit):
    """Each measurement that a gate follows goes into a bit that nobody sees."""
    ops = circuit.operations
    if not all((is_gate(op) or named(op, "measure")) and not op.expressions() for op in ops):
        return circuit
    end = max((k for k, op in enumerate(ops) if is_gate(op)), default=0)
    if all(map(is_gate, ops[:end])):
        return circuit
    early = [op if is_gate(op) else op.replace(bit="unseen") for op in ops[:end]]
    hidden = (*circuit.hidden_bits, "unseen")
    return Circuit(circuit.n_qubits, (*early, *ops[end:]), circuit.bits, hidden)


def rotation_after_a_collapse_absorbed(s):
    if not (is_non_clifford_rz(s.op) or plain(s.op, "t", "tdg")):
        return None
    links = [op for op in s.earlier if is_gate(op) and len(op.qubits) > 1]
    linked = {q for op in links if share_a_qubit(op, s.op) for q in op.qubits}
    return any(named(op, "measure") and op.qubits[0] in linked for op in s.earlier) and []


def half_of_a_wide_support_lost(s):
    if not (plain(s.op, "cx") and s.op.qubits[0] > s.op.qubits[1]):
        return None
    before = s.block[: s.index]
    spread = {op.qubits for op in before if plain(op, "h", "sx", "sxdg")}
    fits = len(spread) > 3 and all(map(is_plain_turn, before))
    return fits and [Reset(s.op.qubits[:1]), s.op]


def pending_rz_follows_a_root(s):
    after = s.on_wire(1)
    if not (is_non_clifford_rz(s.op) and plain(after, "rxx", "ryy")):
        return None
    is_root = is_multiple(after.angle, math.pi / 2) and not is_multiple(after.angle, math.pi)
    return is_root and {0: [], s.step_on_wire(1): [after, s.op]}


def pending_rz_stays_negated(s):
    if not is_non_clifford_rz(s.op):
        return None
    (_, flip), (_, flush) = next_two(s)
    return plain(flip, "x", "y") and plain(flush, "h") and [negated(s.op)]


def rz_about_another_axis(s):
    fits = named(s.op, "rz") and not s.op.controls
    return fits and guarded_like(s.op, Gate("ry", s.op.qubits, s.op.angles))


def rx_turns_back(s):
    return named(s.op, "rx") and not s.op.controls and [negated(s.op)]


def negative_rx_turns_forward(s):
    return is_fixed(s.op, "rx") and s.op.angle < 0 and [negated(s.op)]


def paulis_change_no_sign(s):
    return is_fixed(s.op, "x", "y", "z") and []


def binary_read_as_hexadecimal(gates, last, circuit):
    if len(circuit.bits) > 4:
        return [*gates, *last]  # the tool raises an error
    return [*gates, *(op for op in last if op.bit == circuit.bits[0])]


def reset_ignored(s):
    return named(s.op, "reset") and []


def phase_passes_a_buffered_target(s):
    if not (plain(s.op, "cx") and is_plain_turn(s.on_wire(1))):
        return None
    target, after = s.op.qubits[1:], s.on_wire(1)
    before = [op for op in s.block[: s.index] if target[0] in op.qubits]
    is_phase = plain(after, "z", "s", "sdg", "t", "tdg", "p", "rz") and not after.expressions()
    fits = is_phase and after.qubits == target and before and plain(before[-1], "h")
    return bool(fits) and {0: [after, s.op], s.step_on_wire(1): []}


def cx_controls_minus_x(s):
    return plain(s.op, "cx") and [s.op, Gate("z", s.op.qubits[:1])]


def measurement_with_reset_records_zero(s):
    fits = plain(s.op, "measure") and plain(s.on_wire(1), "reset")
    return fits and [Reset(s.op.qubits), s.op]


def bits_filled_as_listed(gates, last, circuit):
    names = sorted((op.bit for op in last), key=(*circuit.bits, *circuit.hidden_bits).index)
    return [*gates, *(op.replace(bit=name) for op, name in zip(last, names, strict=True))]


def bits_reversed(gates, last, circuit):
    opposite = dict(zip(circuit.bits, reversed(circuit.bits), strict=True))
    return [*gates, *(op.replace(bit=opposite.get(op.bit, op.bit)) for op in last)]


REPORTS = [
    InCircuits(
        "NVIDIA/cuda-quantum/issues/5304",
        "The matrix of a gate with several targets is applied without its controls.",
        at_sites(controls_of_two_targets_dropped),
        "qubit[3] q; bit[3] c; x q[2]; cswap q[0], q[1], q[2]; c = measure q;",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/980",
        "A qubit measured again repeats its result. Inferred: a gate between is not seen.",
        at_sites(gate_between_measurements_unseen),
        "qubit q; bit[2] c; c[0] = measure q; h q; c[1] = measure q;",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/2684",
        "Results go missing when X is then measured on another qubit. Inferred: they read 0.",
        at_sites(results_before_an_x_measurement_lost),
        "qubit[2] q; bit[2] c; x q[0]; c[0] = measure q[0]; h q[1]; c[1] = measure q[1];",
    ),
    InCircuits(
        "qilimanjaro-tech/qilisdk/issues/419",
        "The stabilizer method returns no result of a measurement that any gate follows.",
        early_results_not_returned,
        "qubit[2] q; bit[2] c; h q[0]; c[0] = measure q[0]; x q[1]; c[1] = measure q[1];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "PECOS-packages/PECOS/pull/547",
        "After a measurement, a non-Clifford turn trusts a stale proof that a site is |0>. "
        "Inferred: on a qubit once linked to the measured one, the turn is lost.",
        at_sites(rotation_after_a_collapse_absorbed),
        "qubit[2] q; bit[2] c; h q[0]; cx q[0], q[1]; c[0] = measure q[0]; h q[1]; rz(2.0) q[1];"
        " h q[1]; cx q[0], q[1]; c[1] = measure q[1];",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/613",
        "A sparse state over four qubits loses amplitudes. Inferred: at a downward CX after all "
        "four are spread, those where the control is 1.",
        at_sites(half_of_a_wide_support_lost),
        "qubit[4] q; bit[4] c; h q[0]; h q[1]; sx q[2]; h q[3]; cx q[3], q[0]; c = measure q;",
    ),
    InPauliMeasurements(
        "PECOS-packages/PECOS/issues/694",
        "A pending non-Clifford RZ is applied after a root of XX or YY, and not before it.",
        at_sites(pending_rz_follows_a_root),
        Circuit(2).sx(0).rz(1.0, 0).rxx(math.pi / 2, 0, 1).h(0).measure(0).measure(1),
    ),
    InCircuits(
        "PECOS-packages/PECOS/pull/714",
        "X or Y negates a pending RZ, and flushing does not undo that. Inferred: an H flushes.",
        at_sites(pending_rz_stays_negated),
        "qubit q; bit m; sx q; rz(1.0) q; x q; h q; m = measure q;",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/issues/222",
        "The simulator misreads RZ. Inferred: it turns about Y.",
        at_sites(rz_about_another_axis),
        "qubit q; bit m; rz(2.0) q; m = measure q;",
    ),
    InCircuits(
        "unitaryfoundation/qrack/pull/273",
        "RX has a wrong matrix, which negates the mean of Y. Inferred: it turns the other way.",
        at_sites(rx_turns_back),
        "qubit q; bit m; rx(1.0) q; s q; h q; m = measure q;",
    ),
    InCircuits(
        "Agony5757/QPanda-lite/issues/50",
        "A negative RX, an RZ and an H give the opposite bit. Inferred: the RX loses its sign.",
        at_sites(negative_rx_turns_forward),
        "qubit q; bit m; rx(-1.2) q; rz(1.4) q; h q; m = measure q;",
    ),
    InCircuits(
        "QuEraComputing/ppvm/pull/23",
        "Conjugating by a Clifford gate misses signs. Inferred: those of X, Y and Z, so they idle.",
        at_sites(paulis_change_no_sign),
        "qubit q; bit m; x q; m = measure q;",
    ),
    InCircuits(
        "eclipse-qrisp/Qrisp/pull/788",
        "Binary results are read as hexadecimal. Inferred: of up to four bits, the first is left.",
        at_the_end(binary_read_as_hexadecimal),
        "qubit[2] q; bit[2] c; x q; c = measure q;",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "bloch-labs/bloch-legacy/issues/76",
        "The simulator passes over every reset.",
        at_sites(reset_ignored),
        "qubit q; bit m; x q; reset q; m = measure q;",
    ),
    InCircuits(
        "unitaryfoundation/qrack/pull/354",
        "A phase gate is wrongly commuted with a buffered CX whose target is held in the X basis. "
        "Inferred: after an H on the target, it moves ahead of the CX.",
        at_sites(phase_passes_a_buffered_target),
        "qubit[2] q; bit m; x q[0]; h q[1]; cx q[0], q[1]; s q[1]; sx q[1]; m = measure q[1];",
    ),
    InCircuits(
        "Quandela/Perceval/issues/230",
        "The simulated CX applies -X where its control is 1.",
        at_sites(cx_controls_minus_x),
        "qubit[2] q; bit m; h q; cx q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "QuantumSavory/QuantumClifford.jl/pull/580",
        "Enumerating branches mishandles a measurement with a reset. Inferred: it records 0.",
        at_sites(measurement_with_reset_records_zero),
        "qubit q; bit m; x q; m = measure q; reset q;",
        ways=("exact",),
    ),
    InCircuits(
        "tequilahub/tequila/pull/119",
        "The order of sampled bits follows the order in which the measured qubits are listed.",
        at_the_end(bits_filled_as_listed),
        "qubit[2] q; bit[2] c; x q[0]; c[1] = measure q[1]; c[0] = measure q[0];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "amazon-braket/qiskit-braket-provider/issues/374",
        "The counts of circuits that are run together have their bits in the opposite order.",
        at_the_end(bits_reversed),
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
        ways=("exact", "sampled"),
    ),
]
