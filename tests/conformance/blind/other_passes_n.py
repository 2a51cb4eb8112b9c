"""Batch N of the public reports: other tools' passes and results. See `modelling`."""

import itertools

from noe_ref.circuits.operations import Assign, Measure, walk
from tests.conformance.blind.gates_e import spelled_out
from tests.conformance.blind.measurements_g import gates_numbered_by_first_use
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed, register_of
from tests.conformance.blind.other_passes_k import without_idle_qubits
from tests.conformance.blind.other_simulators_k import bits_reversed
from tests.conformance.blind.other_tools_j import is_fixed_turn
from tests.conformance.blind.passes_c import following, plain, reads
from tests.conformance.blind.readers_c import at_the_end, is_clifford, with_operations
from tests.conformance.blind.sites import is_gate, named, negated


def conversion_cached_with_its_qubit(s):
    if not is_fixed(s.op, "x", "y", "z", "sx", "sxdg", "sdg"):
        return None
    first = next((op for op in s.earlier if is_fixed(op, s.op.name)), s.op)
    return [s.op.replace(qubits=first.qubits)]


def phase_overtaken_by_a_flip(s):
    if not plain(s.op, "cz", "cp") or s.op.expressions():
        return None
    step, flip = next(following(s), (0, None))
    fits = plain(flip, "cx") and flip.qubits[1] in s.op.qubits and flip.qubits[0] not in s.op.qubits
    return fits and {0: [], step: [flip, s.op]}


def cx_reversed_in_a_stale_basis(s):
    if not plain(s.op, "cx"):
        return None
    pasts = [[op for op in s.block[: s.index] if q in op.qubits] for q in s.op.qubits]
    fits = all(past and plain(past[-1], "h") for past in pasts)
    fits = fits and any(len(past) > 1 and plain(past[-2], "cx", "cz", "cp") for past in pasts)
    return fits and [s.op.replace(qubits=s.op.qubits[::-1])]


def cancelled_with_its_controlled_twin(s):
    if not plain(s.op, "x", "y", "z", "h"):
        return None
    step, twin = next(following(s), (0, None))
    fits = named(twin, s.op.name) and twin.controls == (1,) and twin.condition is None
    return fits and twin.qubits[1:] == s.op.qubits and {0: [], step: []}


def is_fixed_clifford_turn(op):
    return is_fixed_turn(op) and is_clifford(op)


def last_cliffords_inverted(s):
    if not is_fixed_clifford_turn(s.op) or is_fixed_clifford_turn(s.on_wire(-1)):
        return None
    rest = list(following(s))
    run = {0: s.op, **dict(itertools.takewhile(lambda x: is_fixed_clifford_turn(x[1]), rest))}
    if any(is_gate(op) for step, op in rest if step not in run):
        return None
    if all(is_clifford(op) for op in s.earlier if s.op.qubits[0] in op.qubits):
        return None
    inverses = {"s": "sdg", "sdg": "s", "sx": "sxdg", "sxdg": "sx"}
    undone = [
        negated(op) if op.angles else op.replace(name=inverses.get(op.name, op.name))
        for op in run.values()
    ]
    return {step: [] for step in run} | {0: undone[::-1]}


def second_s_after_a_cx_turns_back(s):
    if not (plain(s.op, "s") and plain(s.on_wire(-1), "s")):
        return None
    fits = any(plain(op, "cx") and s.op.qubits[0] in op.qubits for op in s.earlier)
    return fits and [s.op.replace(name="sdg")]


def fourier_phase_turned_back(s):
    if not is_fixed(s.op, "cp"):
        return None
    return plain(s.on_wire(-1), "h") and [negated(s.op)]


def idle_qubits_closed_up(gates, last, circuit):
    order = list(dict.fromkeys([*without_idle_qubits(gates), *range(circuit.n_qubits)]))
    return [*gates, *(op.replace(qubits=(order[op.qubits[0]],)) for op in last)]


def one_register_reported_in_reverse(gates, last, circuit):
    name = min(map(register_of, circuit.bits), default="")
    kept = [bit for bit in circuit.bits if register_of(bit) == name]
    opposite = dict(zip(kept, reversed(kept), strict=True))
    return [*gates, *(op.replace(bit=opposite[op.bit]) for op in last if op.bit in opposite)]


def unwritten_bits_closed_up(gates, last, circuit):
    written = [bit for bit in circuit.bits if any(op.bit == bit for op in last)]
    places = dict(zip(written, circuit.bits, strict=False))
    return [*gates, *(op.replace(bit=places.get(op.bit, op.bit)) for op in last)]


def is_controlled_by(op, qubits):
    if not is_gate(op) or op.condition is not None:
        return False
    return qubits[0] in op.qubits[: len(spelled_out(op).controls)]


def collapsed_once_for_all_shots(s):
    """An even chance that is drawn in mid-circuit comes out as 0 in every shot."""
    if s.parent is not None or not plain(s.op, "h") or s.on_wire(-1) is not None:
        return None
    rest = (op for _, op in following(s))
    rest = list(itertools.dropwhile(lambda op: is_controlled_by(op, s.op.qubits), rest))
    if not (rest and isinstance(rest[0], Measure) and rest[0].is_plain):
        return None
    later = itertools.dropwhile(lambda op: op is not rest[0], s.block[s.index :])
    return any(is_gate(op) for op in later) and []


def state_kept_from_the_last_shot(circuit):
    """One earlier shot stands for all."""
    ops = circuit.operations
    if any(op.name == "while_" or op.postselect is not None for op in walk(ops)):
        return circuit
    if not any(reads(op) for op in walk(ops)):
        return circuit
    cleared = [Assign((name,), 0) for name in (*circuit.bits, *circuit.hidden_bits)]
    return with_operations(circuit, [*ops, *cleared, *ops])


REPORTS = [
    InCircuits(
        "QunaSys/quri-sdk/pull/368",
        "The conversion of a one-qubit Clifford is cached with its qubit, so later gates of that "
        "name land there. Inferred: all but H and S are converted.",
        at_sites(conversion_cached_with_its_qubit),
        "qubit[2] q; bit[2] c; x q[0]; x q[1]; c = measure q;",
    ),
    InCircuits(
        "unitaryfoundation/qrack/pull/339",
        "A buffered controlled phase is not applied before a controlled flip that comes after it. "
        "Inferred: where a third qubit flips one of its two.",
        at_sites(phase_overtaken_by_a_flip),
        "qubit[3] q; bit m; h q[0]; x q[2]; cz q[0], q[1]; cx q[2], q[1]; h q[0]; m = measure "
        "q[0];",
    ),
    InCircuits(
        "unitaryfoundation/qrack/pull/473",
        "Flushing buffered gates changes the basis under a shortcut for CX on two qubits held in "
        "the X basis. Inferred: after a joint gate and an H on both, the CX is reversed.",
        at_sites(cx_reversed_in_a_stale_basis),
        "qubit[3] q; bit[3] c; x q[0]; cz q[0], q[2]; h q[0]; h q[1]; cx q[0], q[1]; h q[0]; "
        "h q[1]; c = measure q;",
    ),
    InCircuits(
        "qir-alliance/qcor/issues/223",
        "A gate that is its own inverse cancels against the same gate under `ctrl @`.",
        at_sites(cancelled_with_its_controlled_twin),
        "qubit[2] q; bit m; h q[1]; z q[1]; ctrl @ z q[0], q[1]; h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "TeamGraphix/graphix/issues/54",
        "The Clifford left on an output of a measurement pattern is conjugated once too often. "
        "Inferred: a qubit's last run of Cliffords is inverted, if it has had other gates.",
        at_sites(last_cliffords_inverted),
        "qubit q; bit m; h q; t q; sx q; m = measure q;",
    ),
    InCircuits(
        "TeamGraphix/graphix/issues/62",
        "Some circuits of Cliffords and T go wrong, as S toggles a graph state wrongly. Inferred: "
        "after a CX, the second S in a row undoes the first.",
        at_sites(second_s_after_a_cx_turns_back),
        "qubit[2] q; bit m; h q[0]; cx q[1], q[0]; s q[0]; s q[0]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "TeamGraphix/graphix/issues/9",
        "A Fourier transform goes wrong as a pattern, perhaps by the order of its corrections. "
        "Inferred: a controlled phase just after an H turns the other way.",
        at_sites(fourier_phase_turned_back),
        "qubit[2] q; bit m; x q[1]; h q[0]; cp(pi / 2) q[1], q[0]; sx q[0]; m = measure q[0];",
    ),
    InCircuits(
        "qBraid/qBraid/issues/16",
        "A conversion permutes the qubits, differently from run to run. Inferred: gates number "
        "them by first use.",
        at_the_end(gates_numbered_by_first_use),
        "qubit[2] q; bit[2] c; x q[1]; h q[0]; c = measure q;",
    ),
    InCircuits(
        "marqov-dev/marqov-sdk/issues/154",
        "Qubits that no gate touches are left out, so the results of the others move down.",
        at_the_end(idle_qubits_closed_up),
        "qubit[3] q; bit[3] c; x q[2]; c = measure q;",
    ),
    InCircuits(
        "marqov-dev/marqov-sdk/pull/114",
        "Only the register whose name sorts first is reported, with its bits in reverse.",
        at_the_end(one_register_reported_in_reverse),
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
    ),
    InCircuits(
        "SupertechLabs/qiskit-superstaq/issues/174",
        "The bits of the counts come in reverse.",
        at_the_end(bits_reversed),
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
    ),
    InCircuits(
        "Infleqtion/client-superstaq/issues/405",
        "The counts leave out the bits that nothing is measured into, so the others move down.",
        at_the_end(unwritten_bits_closed_up),
        "qubit[2] q; bit[2] c; x q[1]; c[1] = measure q[1];",
    ),
    InCircuits(
        "quantastica/quantum-circuit/issues/98",
        "Measuring a GHZ state before its last gates changes the counts. Inferred: it collapses "
        "once for all shots (modelled on a qubit that has had an H and then only controls).",
        at_sites(collapsed_once_for_all_shots),
        "qubit[3] q; bit[3] c; h q[0]; cx q[0], q[1]; c[0] = measure q[0]; cx q[1], q[2]; c[1] = "
        "measure q[1]; c[2] = measure q[2];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "CESGA-Quantum-Spain/cunqa/pull/463",
        "The simulator of programs with feedback starts each shot in the state that the last left.",
        state_kept_from_the_last_shot,
        "qubit[2] q; bit a; bit m; x q[0]; a = measure q[0]; if (a) x q[1]; m = measure q[1];",
        ways=("sampled",),
    ),
]
