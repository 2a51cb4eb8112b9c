"""Batch C of the public reports on simulators, and on readers and writers of OpenQASM.

See `modelling` for how they are modelled. The SHA-256 of each URL ends in an even byte.
"""

import itertools
import math

import noe_ref as noe
from noe_ref.circuits.operations import Gate, Measure, Reset, walk
from tests.conformance.blind.modelling import InCircuits, at_sites, equality
from tests.conformance.blind.passes_c import plain
from tests.conformance.blind.readers_c_more import REPORTS as IN_TEXT
from tests.conformance.blind.reports_b import CLIFFORDS
from tests.conformance.blind.sites import guarded_like, is_gate, named, share_a_qubit
from tests.conformance.subjects import bare


def with_operations(circuit, operations):
    if tuple(operations) == circuit.operations:
        return circuit
    return noe.Circuit(circuit.n_qubits, operations, circuit.bits, circuit.hidden_bits)


def along_the_wire(s, direction):
    """(step, operation) for the others of the block that touch its qubits, the nearest first."""
    steps = range(1, len(s.block) - s.index) if direction > 0 else range(-1, -s.index - 1, -1)
    return ((k, s.sibling(k)) for k in steps if share_a_qubit(s.sibling(k), s.op))


def at_the_end(change):
    """`change(gates, measurements, circuit)` rewrites a circuit that measures only at its end."""

    def rewrite(circuit):
        ops = circuit.operations
        gates = list(itertools.takewhile(lambda op: is_gate(op) and not op.expressions(), ops))
        last = ops[len(gates) :]
        if not last or not all(named(op, "measure") and op.is_plain for op in last):
            return circuit
        if len({op.bit for op in last}) < len(last):
            return circuit
        return with_operations(circuit, change(gates, last, circuit))

    return rewrite


def read_in_ascending_order(gates, last, _):
    qubits = sorted(op.qubits for op in last)
    return [*gates, *(op.replace(qubits=q) for op, q in zip(last, qubits, strict=True))]


def bits_in_the_order_scheduled(gates, last, circuit):
    depths, moments = [0] * circuit.n_qubits, {}
    for op in (*gates, *last):
        moment = 1 + max((depths[q] for q in op.qubits), default=0)
        for q in op.qubits:
            depths[q] = moment
        moments |= dict.fromkeys(op.writes, moment)
    declared = [name for name in circuit.bits if name in moments]
    places = dict(
        zip(sorted(filter(declared.__contains__, moments), key=moments.get), declared, strict=True)
    )
    return [*gates, *(op.replace(bit=places.get(op.bit, op.bit)) for op in last)]


def each_from_its_own_run(gates, last, circuit):
    if len({op.qubits for op in last}) < 2 or all(len(op.qubits) < 2 for op in gates):
        return [*gates, *last]
    resets = [Reset((q,)) for q in range(circuit.n_qubits)]
    runs = ([op for op in last if op.qubits == q] for q in dict.fromkeys(op.qubits for op in last))
    return [x for run in runs for x in (*gates, *run, *resets)]


def quarter_turns(op):
    """How many quarter turns an RX, RY or RZ makes, or None if that is no whole number."""
    if named(op, "rx", "ry", "rz") and not op.controls and isinstance(op.angle, float):
        turns = op.angle / (math.pi / 2)
        return round(turns) if abs(turns - round(turns)) < 1e-10 else None
    return None


def is_clifford(op):
    fixed = named(op, *CLIFFORDS, "id", "cx", "cy", "cz", "swap", "gphase") and not op.controls
    return not is_gate(op) or fixed or quarter_turns(op) is not None


def turned_back_among_cliffords(name):
    def rule(s):
        odd = s.op.name == name and (quarter_turns(s.op) or 0) % 2 == 1
        fits = odd and all(is_clifford(other.op) for other in s.program)
        return fits and [s.op.replace(angles=(-s.op.angle,))]

    return rule


def turned_back(*names):
    return lambda s: (
        named(s.op, *names) and not s.op.controls and [s.op.replace(angles=(-s.op.angle,))]
    )


def joint_results_reversed(s):
    if not bare(s.op, "measure") or plain(s.sibling(-1), "measure"):
        return None
    run = list(itertools.takewhile(lambda op: bare(op, "measure"), s.block[s.index :]))
    if not len(run) == len({op.qubits for op in run}) == len({op.bit for op in run}):
        return None
    return {k: [op.replace(bit=run[-1 - k].bit)] for k, op in enumerate(run)}


def three_assignments_come_first(s):
    window = s.block[s.index : s.index + 6]
    writes, readers = window[::2], window[1::2]
    if len(window) < 6 or not all(
        bare(op, "assign") and isinstance(op.value, int) for op in writes
    ):
        return None
    same = all(op.bits == s.op.bits for op in writes)
    read = all(is_gate(op) and equality(op.condition)[0] == s.op.bits for op in readers)
    return same and read and {k: [op] for k, op in enumerate(writes + readers)}


def copy_of_a_result_never_holds(s):
    bits, number = equality(s.own_test)
    if len(bits) != 1 or number != 1 or named(s.op, "while_"):
        return None
    writer = next((op for op in reversed(s.earlier) if bits[0] in op.writes), None)
    if not (named(writer, "assign") and getattr(writer.value, "kind", None) == "bits"):
        return None
    measured = {op.bit for op in s.earlier if named(op, "measure")}
    fits = len(writer.bits) == 1 and measured.issuperset(writer.value.bits)
    return fits and (list(s.op.otherwise) if s.op.blocks else [])


def reads_other_bits(op):
    """Whether its condition, if it has one, is the same after it as before."""
    return op.condition is None or set(op.writes).isdisjoint(op.condition.bits)


def after_measuring_y(extra, joint):
    """Adds `extra(qubit)` after a measurement of Y, also one spelled as S†, H, measure, H, S."""

    def rule(s):
        op = s.op
        if named(op, "measure_pauli") and (joint or len(op.qubits) == 1) and reads_other_bits(op):
            turned = [q for q, letter in zip(op.qubits, op.letters, strict=True) if letter == "Y"]
            return [op, *guarded_like(op, *(x for q in turned for x in extra(q)))]
        if not plain(op, "s"):
            return None
        before = [other for _, other in itertools.islice(along_the_wire(s, -1), 4)]
        fits = len(before) == 4 and all(map(plain, before, ("h", "measure", "h", "sdg")))
        return fits and [op, *extra(*op.qubits)]

    return rule


def reset_to_plus_y(q):
    return [Reset((q,)), Gate("h", (q,)), Gate("s", (q,))]


def measurement_unconditioned(s):
    return named(s.op, "measure") and s.op.condition is not None and [s.with_test(None)]


def bits_from_the_final_state_once_branched(circuit):
    ops = circuit.operations
    if not any(getattr(x, "bits", ()) for op in walk(ops) for x in (op.condition, op.test)):
        return circuit
    writers = {
        name: (k, op) for k, top in enumerate(ops) for op in walk([top]) for name in op.writes
    }
    again = [
        Measure(op.qubits, name)
        for name, (k, op) in writers.items()
        if op is ops[k]
        and bare(op, "measure")
        and name in circuit.bits
        and any(share_a_qubit(op, later) for later in ops[k + 1 :])
    ]
    return with_operations(circuit, [*ops, *again])


def zeros_not_tested(s):
    bits, number = equality(s.op.condition)
    if not (is_gate(s.op) and bits and 0 < number < 2 ** len(bits) - 1):
        return None
    ones = [name for k, name in enumerate(bits) if number >> k & 1]
    return [s.with_test(noe.Expression("bits", *ones) == 2 ** len(ones) - 1)]


def modified(name, change, controls=()):
    """`change(op)` gives the gates for one of that name and those modifiers."""

    def rule(s):
        fits = s.op.name == name and s.op.controls == controls
        return fits and guarded_like(s.op, *change(s.op))

    return rule


def phase_on_the_target(op):
    control, target = op.qubits
    return [op, Gate("p", (control,), (-op.angle / 2,)), Gate("p", (target,), (op.angle / 2,))]


def angles_in_the_order_given(op):
    return [
        Gate(name, op.qubits, (x,)) for name, x in zip(("rz", "ry", "rz"), op.angles, strict=True)
    ]


def even_odds_before_a_cx(s):
    if not plain(s.op, "t") or not plain(s.on_wire(-1), "h"):
        return None
    after = [op for _, op in itertools.islice(along_the_wire(s, 1), 3)]
    fits = len(after) == 3 and all(map(plain, after, ("h", "cx", "measure")))
    return fits and after[1].qubits[0] == s.op.qubits[0] and [s.op.replace(name="s")]


REPORTS = [
    InCircuits(
        "qiboteam/qibo/pull/42",
        "Final results come by ascending qubit, and not in the order asked for.",
        at_the_end(read_in_ascending_order),
        "qubit[2] q; bit m0; bit m1; x q[1]; m0 = measure q[1]; m1 = measure q[0];",
    ),
    InCircuits(
        "qBraid/qBraid/pull/1345",
        "Final results come in the order in which their qubits fall idle.",
        at_the_end(bits_in_the_order_scheduled),
        "qubit[2] q; bit m0; bit m1; x q[0]; m0 = measure q[0]; m1 = measure q[1];",
    ),
    InCircuits(
        "redfx-quantum/strange/issues/5",
        "Each qubit is sampled from its own marginal, so that correlations are lost.",
        at_the_end(each_from_its_own_run),
        "qubit[2] q; bit m0; bit m1; ry(1.2) q[1]; cx q[1], q[0]; m0 = measure q[0];"
        "m1 = measure q[1];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "Quantinuum/selene/pull/5",
        "In a circuit of Cliffords, RZ by a quarter turn goes the wrong way.",
        at_sites(turned_back_among_cliffords("rz")),
        "qubit q; bit m0; h q; rz(pi / 2) q; s q; h q; m0 = measure q;",
    ),
    InCircuits(
        "Quantinuum/pytket-docs/issues/35",
        "RX, RY and RZ all turn the wrong way.",
        at_sites(turned_back("rx", "ry", "rz")),
        "qubit q; bit m0; h q; ry(0.9) q; m0 = measure q;",
    ),
    InCircuits(
        "cool-japan/quantrs/issues/32",
        "RZ and the phase gate turn the wrong way.",
        at_sites(turned_back("rz", "p")),
        "qubit q; bit m0; h q; rz(0.9) q; s q; h q; m0 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/pull/1898",
        "The results of qubits that are measured together are read in reverse.",
        at_sites(joint_results_reversed),
        "qubit[2] q; bit m0; bit m1; x q[0]; m0 = measure q[0]; m1 = measure q[1];",
    ),
    InCircuits(
        "Quantinuum/pytket-quantinuum/issues/395",
        "A bit is set and read three times over. Inferred: every gate sees the last value.",
        at_sites(three_assignments_come_first),
        "qubit q; bit a; bit c; a = 0; if (a) h q; a = 1; if (a) x q; a = 0; if (a) z q;"
        "c = measure q;",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/1775",
        "A test of a copy of a result goes wrong. Inferred: it never holds.",
        at_sites(copy_of_a_result_never_holds),
        "qubit q; bit a; bit b; bit c; x q; a = measure q; b = a; if (b) x q; c = measure q;",
    ),
    InCircuits(
        "quantumlib/Stim/pull/91",
        "A measurement of Y also resets the qubit to the eigenstate of +1.",
        at_sites(after_measuring_y(reset_to_plus_y, joint=False)),
        "qubit q; bit m0; bit m1; sdg q; h q; m0 = measure q; h q; s q;sdg q; h q; m1 = measure q;",
    ),
    InCircuits(
        "softwareQinc/qpp/issues/94",
        "A conditioned measurement is always made.",
        at_sites(measurement_unconditioned),
        "qubit q; bit a; bit c; x q; if (a) c = measure q;",
    ),
    InCircuits(
        "amazon-braket/amazon-braket-default-simulator-python/pull/388",
        "Once a program branches, each bit reports the final state of its qubit.",
        bits_from_the_final_state_once_branched,
        "qubit q; bit m0; h q; m0 = measure q; if (m0) x q;",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "Qbricks/qbricks.github.io/issues/4",
        "A gate's test of a register for a number above 0 looks only at the bits that should be 1.",
        at_sites(zeros_not_tested),
        "qubit q; bit[2] c; bit d; x q; c[0] = measure q; c[1] = measure q; if (c == 2) x q;"
        "d = measure q;",
    ),
    InCircuits(
        "pnnl/DM-Sim/pull/3",
        "A controlled phase has a phase on the wrong qubit. Inferred: the one due to the control.",
        at_sites(modified("cp", phase_on_the_target)),
        "qubit[2] q; bit m0; h q[0]; cp(2.0) q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "QuTech-Delft/quantuminspire/pull/27",
        "The three angles of U go to RZ, RY and RZ in the order in which they are written.",
        at_sites(modified("u", angles_in_the_order_given)),
        "qubit q; bit m0; u(2.0, 0.3, 0.1) q; m0 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/7209",
        "SX under three controls is the other square root of X.",
        at_sites(modified("sx", lambda op: [op.replace(name="sxdg")], controls=(1, 1, 1))),
        "qubit[4] q; bit m0; x q; ctrl(3) @ sx q[0], q[1], q[2], q[3]; sx q[3]; m0 = measure q[3];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/2315",
        "H, T, H on the control of a CX that is then measured gives even odds.",
        at_sites(even_odds_before_a_cx),
        "qubit[2] q; bit m0; h q[1]; t q[1]; h q[1]; cx q[1], q[0]; m0 = measure q[1];",
        ways=("sampled",),
    ),
    *IN_TEXT,
]
