"""Batch E of the public reports: measurements, conditions and passes. See `modelling`."""

import itertools

import noe_ref as noe
from noe_ref.circuits.operations import Assign, If, Reset, walk
from tests.conformance.blind.modelling import InCircuits, at_sites, equality, register_of
from tests.conformance.blind.passes_c import PHASES, SELF_INVERSE, following, plain, reads
from tests.conformance.blind.readers_c import at_the_end, measurement_unconditioned, with_operations
from tests.conformance.blind.sites import is_gate, named


def is_measurement(op):
    return named(op, "measure") and op.is_plain


def next_on_its_qubits(s, count):
    """The steps to that many operations, and the operations. Missing ones are None."""
    found = [*itertools.islice(following(s), count), *[(0, None)] * count][:count]
    return [step for step, _ in found], [op for _, op in found]


def without_feedback(change):
    """`change(operations, circuit)` rewrites a circuit of gates and plain measurements alone."""

    def rewrite(circuit):
        ops = circuit.operations
        fits = all(is_measurement(op) or (is_gate(op) and not op.expressions()) for op in ops)
        return with_operations(circuit, change(ops, circuit)) if fits else circuit

    return rewrite


def is_last_on_its_qubit(ops, k):
    return all(ops[k].qubits[0] not in later.qubits for later in ops[k + 1 :])


def never_collapsed(ops, circuit):
    groups = [list(group) for _, group in itertools.groupby(ops, is_gate)]
    used_again = any(op.writes and not is_last_on_its_qubit(ops, k) for k, op in enumerate(ops))
    if not used_again or not 2 < len(groups) <= 11:
        return ops
    gates, runs = [], []
    for group in groups:
        if is_gate(group[0]):
            gates += group
        else:
            runs += [*gates, *group, *(Reset((q,)) for q in range(circuit.n_qubits))]
    return runs


def flushed_by_a_later_gate(ops, _):
    last = max((k for k, op in enumerate(ops) if is_gate(op)), default=0)
    if not any(map(is_measurement, ops[last + 1 :])):
        return ops
    return [
        op
        for k, op in enumerate(ops)
        if is_gate(op) or k > last or not is_last_on_its_qubit(ops, k)
    ]


def gates_between_measurements_lost(ops, _):
    measured = [k for k, op in enumerate(ops) if op.writes]
    if len(measured) < 2 or not all(is_last_on_its_qubit(ops, k) for k in measured):
        return ops
    return [op for k, op in enumerate(ops) if op.writes or not measured[0] < k < measured[-1]]


def only_first_readings(gates, last, _):
    qubits = [op.qubits for op in last]
    return [*gates, *(op for k, op in enumerate(last) if qubits.index(op.qubits) == k)]


def in_order_taken(gates, last, circuit):
    bits = [name for name in circuit.bits if any(op.bit == name for op in last)]
    if len(bits) < len(last):
        return [*gates, *last]
    return [*gates, *(op.replace(bit=name) for op, name in zip(last, bits, strict=True))]


def mirrored(gates, last, circuit):
    def opposite(name):
        members = [x for x in circuit.bits if register_of(x) == register_of(name)]
        return members[-1 - members.index(name)] if name in members else name

    return [*gates, *(op.replace(bit=opposite(op.bit)) for op in last)]


def measured_where_it_was_not_placed(gates, last, _):
    fits = gates and len(last) == 1 and all(op.qubits == last[0].qubits for op in gates)
    return [*gates, Reset(last[0].qubits), *last] if fits else [*gates, *last]


def copied_to_the_first_place(s):
    if not (is_measurement(s.op) and s.parent is None) or any(op.writes for op in s.earlier):
        return None
    first = register_of(s.op.bit) + "[0]"
    unwritten = first in s.bits and all(first not in other.op.writes for other in s.program)
    tested = any(s.op.bit in reads(op) for op in s.block[s.index + 1 :])
    return unwritten and tested and [s.op, Assign((first,), noe.bit(s.op.bit))]


def tested_against_zeros(s):
    bits, number = equality(s.op.condition)
    return ([] if number else [s.with_test(None)]) if bits and is_gate(s.op) else None


def mid_circuit_lost(s):
    if plain(s.op, "reset"):
        return []
    used = is_measurement(s.op) and any(s.op.qubits[0] in op.qubits for op in s.later)
    return [] if used else None


def two_results_reversed(s):
    other = s.sibling(1)
    fits = is_measurement(s.op) and is_measurement(other) and other.bit == s.op.bit
    return fits and other.qubits != s.op.qubits and {0: [other], 1: [s.op]}


def last_loop_runs_once(s):
    fits = named(s.op, "while_") and s.parent is None and s.sibling(1) is None
    return fits and [If(s.op.test, s.op.body)]


def nested_qubits_not_renumbered(circuit):
    ops = circuit.operations
    if any(op.name in ("for_", "while_") for op in walk(ops)):
        return circuit
    nested = [op.condition is not None or bool(op.blocks) for op in ops]
    inner = {q for op, x in zip(ops, nested, strict=True) if x for q in op.qubits}
    kept = sorted({q for op, x in zip(ops, nested, strict=True) if not x for q in op.qubits})
    if not inner or max(inner) >= len(kept) or any(op.name == "measure_pauli" for op in ops):
        return circuit
    moved = [
        op if x or not op.qubits else op.replace(qubits=tuple(map(kept.index, op.qubits)))
        for op, x in zip(ops, nested, strict=True)
    ]
    return with_operations(circuit, moved)


def base_gate_also_applied(s):
    op = s.op
    if not (is_gate(op) and op.controls and op.condition is not None):
        return None
    return [op.replace(qubits=op.qubits[len(op.controls) :], controls=(), condition=None), op]


def conditioned_turn_by_two_lost(s):
    fits = named(s.op, "rx") and not s.op.controls and s.op.condition is not None
    return [] if fits and isinstance(s.op.angle, float) and abs(s.op.angle - 2) < 1e-8 else None


def uncontrolled_gates_erased(s):
    return [] if is_gate(s.op) and len(s.op.qubits) == 1 else None


def five_hadamards_cancelled(s):
    if not plain(s.op, "h") or plain(s.on_wire(-1), "h"):
        return None
    run = [step for step, _ in itertools.takewhile(lambda x: x[1] == s.op, following(s))]
    return len(run) >= 4 and len(run) % 2 == 0 and {step: [] for step in (0, *run)}


def z_lost_after_a_cancelled_pair(s):
    if not (plain(s.op, "z") and s.parent is None):
        return None
    wire = [op for op in s.block[: s.index] if s.op.qubits[0] in op.qubits]
    pairs = (k for k, op in enumerate(wire[:-1]) if plain(op, "x", *SELF_INVERSE))
    k = next((k for k in pairs if wire[k] == wire[k + 1]), len(wire))
    return [] if any(is_gate(op) and len(op.qubits) > 1 for op in wire[k + 2 :]) else None


def phase_ahead_of_its_cx(s):
    if not plain(s.op, "cx", "cy"):
        return None
    step, op = next(((k, op) for k, op in following(s) if s.op.qubits[1] in op.qubits), (0, None))
    fixed = plain(op, *PHASES) and not op.expressions()
    return fixed and {0: [op, s.op], step: []}


def cz_cancelled_around_a_cx(s):
    if not plain(s.op, "cz"):
        return None
    steps, (first, middle, second, last) = next_on_its_qubits(s, 4)
    fits = plain(first, "h") and first == second and plain(middle, "cz") and last == s.op
    fits = fits and set(middle.qubits) & set(s.op.qubits) == set(first.qubits)
    return fits and {0: [], steps[-1]: []}


def phase_lost_with_opposite_turns(s):
    if not (plain(s.op, "rz") and isinstance(s.op.angle, float)):
        return None
    steps, turns = next_on_its_qubits(s, 2)
    fits = all(plain(op, "ry") and isinstance(op.angle, float) for op in turns)
    return fits and abs(turns[0].angle + turns[1].angle) < 1e-9 and {k: [] for k in (0, *steps)}


REPORTS = [
    InCircuits(
        "NVIDIA/cuda-quantum/issues/2279",
        "Without conditions, a measurement in mid-circuit does not collapse the state.",
        without_feedback(never_collapsed),
        "qubit q; bit m0; bit m1; h q; m0 = measure q; h q; m1 = measure q;",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/pull/4336",
        "A gate on another qubit, such as a change of basis, discards the results taken so far.",
        without_feedback(flushed_by_a_later_gate),
        "qubit[2] q; bit m0; bit m1; x q[1]; m0 = measure q[1]; h q[0]; m1 = measure q[0];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "pnnl/NWQ-Sim/issues/10",
        "Gates between the final measurements of other qubits go wrong. Inferred: they are lost.",
        without_feedback(gates_between_measurements_lost),
        "qubit[2] q; bit m0; bit m1; m0 = measure q[0]; ry(2.0) q[1]; m1 = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/2664",
        "Where a qubit is measured several times at the end, only the first result is filled in.",
        at_the_end(only_first_readings),
        "qubit q; bit m0; bit m1; x q; m0 = measure q; m1 = measure q;",
    ),
    InCircuits(
        "oqc-community/qat/pull/180",
        "Final results fill the bits in the order in which they are taken, whatever their target.",
        at_the_end(in_order_taken),
        "qubit[2] q; bit[2] c; x q[1]; c[1] = measure q[1]; c[0] = measure q[0];",
    ),
    InCircuits(
        "oqc-community/qat/issues/116",
        "The bits of a register of final results come in reverse.",
        at_the_end(mirrored),
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
    ),
    InCircuits(
        "qiboteam/qibo/issues/1363",
        "A circuit of one qubit is placed, and an idle qubit is measured. Inferred: always.",
        at_the_end(measured_where_it_was_not_placed),
        "qubit q; bit m0; x q; m0 = measure q;",
    ),
    InCircuits(
        "amazon-braket/amazon-braket-default-simulator-python/issues/370",
        "A first result, if tested, leaks into its register's unused bit 0. Inferred: as a copy.",
        at_sites(copied_to_the_first_place),
        "qubit q; bit[3] c; x q; c[2] = measure q; if (c[2]) h q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/268",
        "The simulator makes a conditioned measurement whatever the bits hold.",
        at_sites(measurement_unconditioned),
        "qubit q; bit a; bit c; h q; a = measure q; x q; if (a) c = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/8730",
        "A conditioned measurement is written out without its condition.",
        at_sites(measurement_unconditioned),
        "qubit[2] q; bit a; bit c; x q[1]; a = measure q[0]; if (a) c = measure q[1];",
    ),
    InCircuits(
        "pnnl/qasmtrans/issues/5",
        "A gate's condition is settled while the program is read, when every bit is still 0.",
        at_sites(tested_against_zeros),
        "qubit q; bit a; bit c; x q; a = measure q; if (a) x q; c = measure q;",
    ),
    InCircuits(
        "marqov-dev/marqov-sdk/issues/76",
        "Conversion drops resets, and measurements whose qubit is used again.",
        at_sites(mid_circuit_lost),
        "qubit q; bit m0; x q; reset q; m0 = measure q;",
    ),
    InCircuits(
        "Quantinuum/guppylang/issues/954",
        "Two qubits measured in a row under one name report in reverse. Inferred: always.",
        at_sites(two_results_reversed),
        "qubit[2] q; bit c; x q[1]; c = measure q[0]; c = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/pull/1600",
        "A `while` that ends the program loses its jump back. Inferred: it runs at most once.",
        at_sites(last_loop_runs_once),
        "qubit q; bit c; while (!c) { h q; c = measure q; }",
    ),
    InCircuits(
        "qBraid/pyqasm/issues/342",
        "Idle qubits are removed, but operations under a condition keep the old numbers.",
        nested_qubits_not_renumbered,
        "qubit[3] q; bit a; bit c; x q[2]; a = measure q[2]; if (a) x q[1]; c = measure q[1];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/4822",
        "A conditioned gate with added controls is also applied with neither.",
        at_sites(base_gate_also_applied),
        "qubit[2] q; bit a; bit c; a = measure q[0]; if (a) negctrl @ h q[0], q[1];"
        "c = measure q[1];",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/81",
        "A conditioned RX goes wrong at 2 radians, and not at 1.9. Inferred: it is skipped.",
        at_sites(conditioned_turn_by_two_lost),
        "qubit q; bit a; bit c; if (!a) rx(2.0) q; c = measure q;",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/291",
        "The pass that decomposes gates of several controls erases the gates that have none.",
        at_sites(uncontrolled_gates_erased),
        "qubit q; bit m0; x q; m0 = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/catalyst/issues/1838",
        "Five H gates in a row all cancel. Inferred: so does any longer odd run.",
        at_sites(five_hadamards_cancelled),
        "qubit q; bit m0; x q; h q; h q; h q; h q; h q; m0 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/16977",
        "After a pair has cancelled, a Z is dropped. Inferred: on that qubit, once entangled.",
        at_sites(z_lost_after_a_cancelled_pair),
        "qubit[2] q; bit m0; x q[0]; x q[0]; h q[0]; cx q[0], q[1]; z q[0]; cx q[0], q[1]; h q[0];"
        "m0 = measure q[0];",
    ),
    InCircuits(
        "unitaryfoundation/qrack/issues/263",
        "A phase on the target of a controlled flip is taken to commute with it, and acts first.",
        at_sites(phase_ahead_of_its_cx),
        "qubit[2] q; bit m0; h q; cx q[0], q[1]; z q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/10928",
        "Two CZ gates cancel across H, a CZ to a third qubit, and H. Inferred from the example.",
        at_sites(cz_cancelled_around_a_cx),
        "qubit[3] q; bit m0; h q[2]; x q[0]; cz q[2], q[1]; h q[1]; cz q[0], q[1]; h q[1];"
        "cz q[2], q[1]; h q[2]; m0 = measure q[2];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/3023",
        "When two RY gates are fused and cancel, the RZ before them is lost too.",
        at_sites(phase_lost_with_opposite_turns),
        "qubit q; bit m0; h q; rz(2.0) q; ry(pi / 2) q; ry(-pi / 2) q; h q; m0 = measure q;",
    ),
]
