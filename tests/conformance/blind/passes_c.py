"""Batch C of the public reports: compilers' passes. See `modelling` for how they are modelled.

The last byte of the SHA-256 of each report's URL is even.
"""

import itertools
import math
import re

from noe_ref import Circuit
from noe_ref.circuits.operations import Gate, walk
from tests.conformance.blind.modelling import InCircuits, InText, at_sites
from tests.conformance.blind.sites import guarded_like, is_gate, named, rewritten, share_a_qubit
from tests.conformance.subjects import parsed

SELF_INVERSE = ("h", "y", "cx", "cy", "cz")
PHASES = ("z", "s", "sdg", "t", "tdg", "rz", "p")


class InPauliMeasurements(InCircuits):
    """A fault in an operation that OpenQASM lacks. Its witness is a circuit."""

    def forms(self):
        return [("circuits", way) for way in self.ways if self.shows_in(self.witness)]


def plain(op, *names):
    """Whether it has one of the names, and no condition or added control."""
    return named(op, *names) and op.condition is None and not op.controls


def is_plain_turn(op):
    return is_gate(op) and len(op.qubits) == 1 and op.condition is None


def following(s):
    """(step, operation) for what comes later in the block on the site's qubits."""
    rest = enumerate(s.block[s.index + 1 :], 1)
    return ((step, op) for step, op in rest if share_a_qubit(op, s.op))


def next_two(s):
    """The first two of `following`. A missing one is (0, None)."""
    return [*itertools.islice(following(s), 2), (0, None), (0, None)][:2]


def reads(op):
    return {name for inner in walk([op]) for x in inner.expressions() for name in x.bits}


def writes(op):
    return {name for inner in walk([op]) for name in inner.writes}


def is_multiple(angle, unit):
    return isinstance(angle, float) and abs(math.remainder(angle, unit)) < 1e-9


def cancelled_around(names, seems_to_commute):
    """Two equal gates cancel, across the one gate between them."""

    def rule(s):
        if not plain(s.op, *names):
            return None
        (_, middle), (step, last) = next_two(s)
        fits = last == s.op and is_gate(middle) and middle.condition is None
        return fits and seems_to_commute(s.op, middle) and {0: [], step: []}

    return rule


def is_surely_one(s, qubit):
    """Whether an odd number of X gates, and nothing but phases, came before on the qubit."""
    before = [op for op in s.block[: s.index] if qubit in op.qubits]
    known = s.parent is None and all(plain(op, "x", *PHASES) for op in before)
    return known and sum(op.name == "x" for op in before) % 2 == 1


def cx_lost_with_its_control(s):
    if not (plain(s.op, "cx") and is_surely_one(s, s.op.qubits[0])):
        return None
    on_target = (op for _, op in following(s) if s.op.qubits[1] in op.qubits)
    return plain(next(on_target, None), "x") and []


def cz_lost_on_a_known_target(s):
    return plain(s.op, "cz") and is_surely_one(s, s.op.qubits[1]) and []


def open_controlled_phases_cancelled(s):
    if not (named(s.op, "s", "sdg") and s.op.controls == (0,) and s.op.condition is None):
        return None
    (_, middle), (step, last) = next_two(s)
    undone = last == s.op.replace(name="s" if s.op.name == "sdg" else "sdg")
    fits = undone and middle == s.op.replace(name="rx", angles=middle.angles)
    return fits and {0: [], step: []}


def measured_after_the_block(s):
    if not plain(s.op, "measure"):
        return None
    (_, turn), (step, cx) = next_two(s)
    if not (is_plain_turn(turn) and plain(cx, "cx")):
        return None
    (other,) = set(cx.qubits) - set(s.op.qubits)
    begun = any(other in op.qubits for op in s.block[: s.index + step])
    passed = s.block[s.index + 1 : s.index + step]
    used = any(s.op.bit in reads(op) | writes(op) for op in passed)
    return not (begun or used) and {0: [], step: [cx, s.op]}


def last_on_its_qubit_taken_as_final(circuit):
    ops = circuit.operations
    moved, touched, read = set(), set(), set()
    for k, op in reversed(list(enumerate(ops))):
        if plain(op, "measure") and op.qubits[0] not in touched and op.bit in read:
            moved.add(k)
        touched.update(op.qubits)
        read = (read - writes(op)) | reads(op)
    if not moved:
        return circuit
    order = sorted(range(len(ops)), key=moved.__contains__)
    return Circuit(circuit.n_qubits, [ops[k] for k in order], circuit.bits, circuit.hidden_bits)


def cu3_without_its_phase(s):
    op = s.op
    if not (named(op, "cu") and all(isinstance(x, float) for x in op.angles)):
        return None
    theta, phi, lam, gamma = op.angles
    return gamma == 0 and [op.replace(angles=(theta, phi, lam, -(phi + lam) / 2))]


def opposite_cx_cancelled(s):
    if not plain(s.op, "cx"):
        return None
    step, other = next_two(s)[0]
    return other == s.op.replace(qubits=s.op.qubits[::-1]) and {0: [], step: []}


def is_half_turn(_, op):
    turns = plain(op, "rx", "ry", "rz", "p", "rxx", "ryy", "rzz", "crx", "cry", "crz", "cp")
    return turns and is_multiple(op.angle, math.pi) and not is_multiple(op.angle, 2 * math.pi)


def overlap_in_one_target(a, b):
    apart = a.qubits[0] not in b.qubits[1:] and b.qubits[0] not in a.qubits[1:]
    return plain(b, "cswap") and apart and len(set(a.qubits[1:]) & set(b.qubits[1:])) == 1


def unequal_to_false_always_holds(s):
    test = s.own_test
    if test is None or test.kind != "!=" or named(s.op, "while_"):
        return None
    left, right = test.operands[:2]
    if not (getattr(left, "kind", "") == "bits" and len(left.bits) == 1 and type(right) is int):
        return None
    measured = right == 0 and any(named(op, "measure") and op.bit in left.bits for op in s.earlier)
    return measured and (list(s.op.then) if s.op.blocks else [s.with_test(None)])


def merged_phases_keep_the_name(s):
    if not plain(s.op, "t") or plain(s.on_wire(-1), *PHASES):
        return None
    run = itertools.takewhile(lambda x: plain(x[1], *PHASES), following(s))
    return {step: [] for step, _ in run}


def adjoints_overlooked_in_pairs(s):
    for pair, double in ((("t", "tdg"), "s"), (("s", "sdg"), "z")):
        if plain(s.op, *pair) and plain(s.on_wire(1), *pair):
            return {0: [Gate(double, s.op.qubits)], s.step_on_wire(1): []}
    return None


def swap_without_its_control(s):
    controlled = named(s.op, "swap", "cswap") and len(s.op.qubits) > 2
    return controlled and guarded_like(s.op, Gate("swap", s.op.qubits[-2:]))


def euler_angles_added(s):
    if not (plain(s.op, "u") and plain(other := s.on_wire(1), "u")):
        return None
    if not all(isinstance(x, float) for x in s.op.angles + other.angles):
        return None
    angles = tuple(a + b for a, b in zip(s.op.angles, other.angles, strict=True))
    return {0: [s.op.replace(angles=angles)], s.step_on_wire(1): []}


def toffoli_with_a_phase(s):
    op = s.op
    fits = (op.name, op.controls) in (("ccx", ()), ("cx", (1,)), ("x", (1, 1)))
    return fits and [op, *guarded_like(op, Gate("cp", op.qubits[:2], (-math.pi / 2,)))]


def declared_qubits(text):
    """The text that names each qubit, in the order declared."""
    found = re.findall(r"\bqreg +(\w+) *\[(\d+)\]|\bqubit *(?:\[(\d+)\])? +(\w+) *;", text)
    sizes = [(old or new, old_size or new_size) for old, old_size, new_size, new in found]
    return [f"{x}[{k}]" if n else x for x, n in sizes for k in range(int(n or 1))]


def retargeted_past_loose_qubits(text):
    qubits = declared_qubits(text) if "swap" in text else []
    in_registers = [k for k, name in enumerate(qubits) if "[" in name]
    if in_registers == list(range(len(in_registers))):
        return text

    def rule(s):
        if not (plain(s.op, "swap") and s.parent is None and set(s.op.qubits) <= {*in_registers}):
            return None
        after = dict(following(s))
        other = dict(zip(s.op.qubits, s.op.qubits[::-1], strict=True))
        distinct = len({op.qubits for op in after.values()}) == len(after)
        if not (after and distinct and all(plain(op, "measure") for op in after.values())):
            return None
        landing = {(q,): (in_registers.index(other[q]),) for q in other}
        return {0: []} | {k: [op.replace(qubits=landing[op.qubits])] for k, op in after.items()}

    circuit = parsed(text)
    changed = rewritten(circuit, rule)
    return text if changed is circuit else changed.qasm(3)


REPORTS = [
    InCircuits(
        "NVIDIA/cuda-quantum/issues/5192",
        "A controlled swap is lowered without its control.",
        at_sites(swap_without_its_control),
        "qubit[3] q; bit m0; x q[2]; cswap q[0], q[1], q[2]; m0 = measure q[1];",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/pull/4829",
        "Two T gates become S, and two S gates Z, even where one or both are adjoints.",
        at_sites(adjoints_overlooked_in_pairs),
        "qubit q; bit m0; h q; t q; tdg q; h q; m0 = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/catalyst/pull/1206",
        "Two general rotations are merged by adding their Euler angles.",
        at_sites(euler_angles_added),
        "qubit q; bit m0; u3(1, 2, 0.5) q; u3(1.2, 0.3, 1) q; m0 = measure q;",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/10173",
        "Two controlled swaps cancel across a third that shares just one of their targets.",
        at_sites(cancelled_around(["cswap"], overlap_in_one_target)),
        "qubit[4] q; bit m0; x q[0]; x q[2]; cswap q[0], q[1], q[2]; cswap q[0], q[1], q[3];"
        "cswap q[0], q[1], q[2]; m0 = measure q[3];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/11201",
        "A CX whose control is known to be 1 is lost if an X follows on its target.",
        at_sites(cx_lost_with_its_control),
        "qubit[2] q; bit m0; x q[1]; cx q[1], q[0]; x q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/1289",
        "Mapping moves a qubit's last measurement to the end, behind the gates that read its bit.",
        last_on_its_qubit_taken_as_final,
        "qubit[2] q; bit m0; bit m1; x q[0]; m0 = measure q[0]; if (m0) x q[1]; m1 = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/14974",
        "An S and its inverse cancel across an RX, when all three have a control on 0.",
        at_sites(open_controlled_phases_cancelled),
        "qubit[2] q; bit m0; h q[1]; negctrl @ s q[0], q[1]; negctrl @ rx(1) q[0], q[1];"
        "negctrl @ sdg q[0], q[1]; m0 = measure q[1];",
    ),
    InPauliMeasurements(
        "Qiskit/qiskit/issues/16869",
        "The measurement of a Pauli string loses its minus sign.",
        at_sites(lambda s: getattr(s.op, "sign", 1) < 0 and [s.op.replace(sign=1)]),
        Circuit(2).x(0).measure_pauli("-ZZ"),
    ),
    InCircuits(
        "Qiskit/qiskit/issues/2572",
        "A measurement falls behind the next gate and a CX to a qubit that is still unused.",
        at_sites(measured_after_the_block),
        "qubit[2] q; bit m0; m0 = measure q[0]; h q[0]; cx q[0], q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/4981",
        "A CZ is removed where its second qubit is known to be 1.",
        at_sites(cz_lost_on_a_known_target),
        "qubit[2] q; bit m0; x q[0]; h q[1]; cz q[1], q[0]; h q[1]; m0 = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/546",
        "The decomposition of a controlled U3 leaves out a phase on the control.",
        at_sites(cu3_without_its_phase),
        "qubit[2] q; bit m0; h q[0]; cu(0.5, 1, 2, 0) q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/13399",
        "A rotation by an odd multiple of π is thought to commute with all, so gates cancel.",
        at_sites(cancelled_around(SELF_INVERSE, is_half_turn)),
        "qubit q; bit m0; h q; rz(pi) q; h q; m0 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/8165",
        "Two CX gates cancel though they point in opposite directions.",
        at_sites(opposite_cx_cancelled),
        "qubit[2] q; bit m0; x q[0]; cx q[0], q[1]; cx q[1], q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Quantinuum/tket2/issues/1831",
        "The test that a measured bit differs from false always holds.",
        at_sites(unequal_to_false_always_holds),
        "qubit q; bit m0; bit m1; m0 = measure q; if (m0 != false) x q; m1 = measure q;",
    ),
    InCircuits(
        "qilimanjaro-tech/qilisdk/issues/339",
        "A decomposed Toffoli gate has an extra factor of -i where both controls are 1.",
        at_sites(toffoli_with_a_phase),
        "qubit[3] q; bit m0; h q[0]; x q[1]; h q[2]; ccx q[0], q[1], q[2]; h q[0];"
        "m0 = measure q[0];",
    ),
    InCircuits(
        "zxcalc/pyzx/issues/134",
        "Phases are merged into a T, which is then written out as a plain T.",
        at_sites(merged_phases_keep_the_name),
        "qubit q; bit m0; h q; t q; t q; t q; h q; m0 = measure q;",
    ),
    InText(
        "Qiskit/qiskit/issues/16874",
        "A last swap is folded into the wrong measurement if a lone qubit precedes the register.",
        retargeted_past_loose_qubits,
        {"qasm3": "qubit a; qubit[2] q; bit c; x q[1]; swap q[0], q[1]; c = measure q[0];"},
    ),
]
