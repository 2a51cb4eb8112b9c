"""Batch D of the public reports: compilers' passes. See `modelling` for the method."""

import itertools
import math

from noe_ref import Circuit, Expression
from noe_ref.circuits.operations import Assign, Gate, If
from tests.conformance.blind.modelling import InCircuits, at_sites, measures_only_at_the_end
from tests.conformance.blind.passes_c import (
    PHASES,
    SELF_INVERSE,
    cancelled_around,
    following,
    is_multiple,
    is_plain_turn,
    next_two,
    plain,
)
from tests.conformance.blind.reports_b import writes_exchanged
from tests.conformance.blind.sites import is_gate, named, share_a_qubit


def cancelled_despite_a_condition(name):
    def rule(s):
        if not named(s.op, name) or s.op.controls:
            return None
        step, other = next_two(s)[0]
        same = is_gate(other) and other.replace(condition=s.op.condition) == s.op
        return same and (other.condition is None) != (s.op.condition is None) and {0: [], step: []}

    return rule


def is_full_controlled_turn(_, op):
    whole = plain(op, "crx", "cry", "crz") and is_multiple(op.angle, 2 * math.pi)
    return whole and not is_multiple(op.angle, 4 * math.pi)


def is_crz_on_the_pair(swap, op):
    return plain(op, "crz") and set(op.qubits) == set(swap.qubits)


def negative_sum_of_roots_lost(s):
    if not plain(s.op, "sx", "sxdg") or plain(s.on_wire(-1), "sx", "sxdg"):
        return None
    run = {0: s.op} | dict(itertools.takewhile(lambda x: plain(x[1], "sx", "sxdg"), following(s)))
    total = sum(1 if op.name == "sx" else -1 for op in run.values())
    return -len(run) < total < 0 and {step: [] for step in run}


def waits_for_distant_qubits(s, other):
    gate = s.on_wire(-1)
    if not (is_gate(gate) and len(gate.qubits) == 2):
        return False
    return abs(gate.qubits[0] - gate.qubits[1]) > 1 and not share_a_qubit(gate, other)


def commuted_through_identities(s):
    def is_identity(op):
        zero = plain(op, "rx", "ry", "rz", "p") and is_multiple(op.angle, 2 * math.pi)
        return zero or plain(op, "id")

    if not plain(s.op, "x", "y", "z", "h"):
        return None
    run = list(itertools.islice(following(s), 4))
    if len(run) < 4:
        return None
    (_, a), (_, middle), (_, b), (step, last) = run
    fits = is_identity(a) and is_plain_turn(middle) and is_identity(b) and last == s.op
    return fits and {0: [], step: []}


def is_bits(x):
    return getattr(x, "kind", "") == "bits"


def target_used_as_scratch(s):
    op = s.op
    if not (plain(op, "assign") and getattr(op.value, "kind", "") in ("^", "&", "|")):
        return None
    kind, (*firsts, right) = op.value.kind, op.value.operands
    left = Expression(kind, *firsts) if firsts[1:] else firsts[0]
    for own, inner in ((left, right), (right, left)):
        if is_bits(own) and own.bits == op.bits and getattr(inner, "kind", "") in ("^", "&", "|"):
            return [op.replace(value=inner), op.replace(value=Expression(kind, own, own))]
    return None


def at_inequalities(change):
    """`change(site, kind, bits, number)` gives what replaces a test of bits against a number."""

    def rule(s):
        for field in () if named(s.op, "while_") else ("condition", "test", "value"):
            x = getattr(s.op, field)
            if getattr(x, "kind", "") in ("<", "<=", ">", ">=") and len(x.operands) == 2:
                left, number = x.operands
                fits = is_bits(left) and len(left.bits) > 1 and type(number) is int
                if fits and (new := change(s, x.kind, left.bits, number)) is not None:
                    return [s.op.replace(**{field: new})]
        return None

    return at_sites(rule)


def never(bits):
    return Expression("bits", *bits) < 0


def wide_range_is_empty(_, kind, bits, number):
    return None if (kind, number) in (("<", 1), ("<=", 0), ("<", 0)) else never(bits)


def conditioned_block_moved_ahead(s):
    first, second = s.sibling(1), s.sibling(2)
    if not (is_plain_turn(s.op) and is_gate(first) and is_gate(second)):
        return None
    same = first.condition is not None and repr(first.condition) == repr(second.condition)
    fits = same and not share_a_qubit(first, s.op) and share_a_qubit(second, s.op)
    return fits and {0: [], 2: [second, s.op]}


def open_controls_closed(s):
    fits = named(s.op, "x", "cx", "ccx") and len(s.op.qubits) > 2 and 0 in s.op.controls
    return fits and [s.op.replace(controls=(1,) * len(s.op.controls))]


def controlled_z_as_a_rotation(s):
    op = s.op
    if not (named(op, "z", "cz") and len(op.qubits) > 2):
        return None
    return [op.replace(name=op.name.replace("z", "rz"), angles=(math.pi,))]


def negated(op):
    return isinstance(op.angle, float) and [op.replace(angles=(-op.angle,))]


def negated_after_a_flip(s):
    return plain(s.op, "rx", "ry") and plain(s.on_wire(-1), "x") and negated(s.op)


def first_hadamard_doubled(s):
    if not (plain(s.op, "h") and s.parent is None and s.on_wire(-1) is None):
        return None
    alone = sum(is_gate(op) and share_a_qubit(op, s.op) for op in s.later) == 1
    return plain(s.on_wire(1), *PHASES) and alone and [s.op, s.op]


def cx_and_unsorted_swap(s):
    if not plain(s.op, "cx"):
        return None
    step, swap = next_two(s)[0]
    fits = swap == Gate("swap", tuple(sorted(s.op.qubits, reverse=True)))
    return fits and {step: [s.op.replace(qubits=s.op.qubits[::-1])]}


def bits_in_the_order_of_depth(s):
    if not named(s.op, "measure") or named(s.sibling(-1), "measure"):
        return None
    if not measures_only_at_the_end(s):
        return None
    depths, last = {}, s.block[s.index :]
    for op in s.block[: s.index]:
        depths |= dict.fromkeys(op.qubits, 1 + max([0, *(depths.get(q, 0) for q in op.qubits)]))
    if len({op.qubits for op in last}) < len(last):
        return None
    order = sorted(last, key=lambda op: depths.get(op.qubits[0], 0))
    return {k: [op.replace(bit=last[k].bit)] for k, op in enumerate(order)}


def multiplexed_bits_aliased(s):
    def copies(block):
        found = (op for op in block if plain(op, "assign") and is_bits(op.value))
        return {op.bits: op.value.bits for op in found if len(op.bits) == len(op.value.bits) == 1}

    if not isinstance(s.op, If):
        return None
    then, otherwise = map(copies, s.op.blocks)
    for target in sorted(then.keys() & otherwise.keys()):
        sources = {*then[target], *otherwise[target]}
        measured = [op.bit for op in s.earlier if named(op, "measure") and op.bit in sources]
        if len(set(measured)) == 2:
            (older,) = sources - {measured[-1]}
            return [Assign((older,), Expression("bits", measured[-1])), s.op]
    return None


def deferred_before_resets_are_replaced(circuit):
    ops = circuit.operations
    if not all(op.condition is None and (is_gate(op) or op.name in LATE) for op in ops):
        return circuit
    reset, reused = set(), False
    for op in ops:
        reused |= is_gate(op) and not reset.isdisjoint(op.qubits)
        reset.update(op.qubits if op.name == "reset" else ())
    if not reused:
        return circuit
    order = sorted(ops, key=lambda op: op.name in LATE)
    return Circuit(circuit.n_qubits, order, circuit.bits, circuit.hidden_bits)


LATE = ("measure", "reset")


REPORTS = [
    InCircuits(
        "Jij-Inc/Qamomile/issues/577",
        "Where an if chooses between two measured bits, both hold the later measurement.",
        at_sites(multiplexed_bits_aliased),
        "qubit[2] q; bit a; bit b; bit r; x q[1]; a = measure q[0]; b = measure q[1];"
        "if (b) { r = a; } else { r = b; }",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/11200",
        "Two H gates cancel though just one has a condition.",
        at_sites(cancelled_despite_a_condition("h")),
        "qubit q; bit m0; bit m1; m0 = measure q; h q; if (m0) h q; m1 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/16164",
        "Two swaps cancel across a CRZ on the same pair.",
        at_sites(cancelled_around(["swap"], is_crz_on_the_pair)),
        "qubit[2] q; bit m0; h q[0]; swap q[0], q[1]; crz(2) q[0], q[1]; swap q[0], q[1]; h q[0];"
        "m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/16594",
        "A run that mixes SX with its inverse is lost if the inverses are more.",
        at_sites(negative_sum_of_roots_lost),
        "qubit q; bit m0; inv @ sx q; sx q; inv @ sx q; m0 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/16870",
        "On a line, a measurement behind a gate on distant qubits is overtaken on its bit.",
        at_sites(writes_exchanged(waits_for_distant_qubits)),
        "qubit[3] q; bit c; x q[0]; cx q[0], q[2]; c = measure q[2]; c = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/2363",
        "Two CX gates cancel across an X on their control.",
        at_sites(cancelled_around(["cx"], lambda cx, op: op == Gate("x", cx.qubits[:1]))),
        "qubit[2] q; bit m0; cx q[1], q[0]; x q[1]; cx q[1], q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/2668",
        "Two CX gates cancel though just one has a condition.",
        at_sites(cancelled_despite_a_condition("cx")),
        "qubit[2] q; bit m0; bit m1; m0 = measure q[0]; x q[0]; cx q[0], q[1];"
        "if (m0) cx q[0], q[1]; m1 = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/13670",
        "A controlled rotation by 2π is thought to commute with all, so gates cancel across it.",
        at_sites(cancelled_around(SELF_INVERSE, is_full_controlled_turn)),
        "qubit[2] q; bit m0; h q[0]; crz(2 * pi) q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit/pull/8056",
        "Commutation is taken as transitive, so gates cancel across one between two identities.",
        at_sites(commuted_through_identities),
        "qubit q; bit m0; h q; rz(0) q; z q; rz(0) q; h q; m0 = measure q;",
    ),
    InCircuits(
        "Quantinuum/pytket-qir/issues/264",
        "A test that a register lies in a range of several values never holds.",
        at_inequalities(wide_range_is_empty),
        "qubit[2] q; bit[2] c; c = measure q; if (c < 2) x q[0]; c[0] = measure q[0];",
    ),
    InCircuits(
        "Quantinuum/pytket-qiskit/issues/117",
        "An X with several controls is converted as if all were on 1.",
        at_sites(open_controls_closed),
        "qubit[3] q; bit m0; negctrl(2) @ x q[0], q[1], q[2]; m0 = measure q[2];",
    ),
    InCircuits(
        "Quantinuum/tket/issues/1582",
        "A nested expression that reads its own target uses the target for the inner part.",
        at_sites(target_used_as_scratch),
        "qubit q; bit[3] c; x q; c[0] = measure q; c[0] = c[0] ^ (c[1] ^ c[2]);",
    ),
    InCircuits(
        "Quantinuum/tket/pull/2014",
        "Two gates under one condition move ahead of a gate that only the first commutes with.",
        at_sites(conditioned_block_moved_ahead),
        "qubit[2] q; bit m0; bit m1; m0 = measure q[0]; h q[0]; if (!m0) x q[1];"
        "if (!m0) cz q[1], q[0]; h q[0]; m1 = measure q[0];",
    ),
    InCircuits(
        "Quantinuum/tket2/issues/1944",
        "A Z with several controls is lowered to a controlled RZ(π).",
        at_sites(controlled_z_as_a_rotation),
        "qubit[3] q; bit m0; h q[0]; x q[1]; ctrl(2) @ z q[0], q[1], q[2]; h q[0];"
        "m0 = measure q[0];",
    ),
    InCircuits(
        "munich-quantum-toolkit/core/pull/134",
        "A CX and a swap with unsorted qubits become two CX. Inferred: in the wrong order.",
        at_sites(cx_and_unsorted_swap),
        "qubit[2] q; bit m0; x q[0]; cx q[0], q[1]; swap q[1], q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "qir-alliance/qat/pull/162",
        "Measurements and resets move to the end before a reused qubit is given a fresh one.",
        deferred_before_resets_are_replaced,
        "qubit q; bit m0; bit m1; m0 = measure q; reset q; x q; m1 = measure q;",
    ),
    InCircuits(
        "unitaryfoundation/mitiq/issues/551",
        "Final measurements fill the bits in the order in which their qubits fall idle.",
        at_sites(bits_in_the_order_of_depth),
        "qubit[2] q; bit[2] c; x q[0]; c = measure q;",
    ),
    InCircuits(
        "zxcalc/pyzx/issues/300",
        "On a qubit whose gates are an H and a phase, the H is extracted twice.",
        at_sites(first_hadamard_doubled),
        "qubit q; bit m0; h q; rz(0.5) q; m0 = measure q;",
    ),
    InCircuits(
        "zxcalc/pyzx/issues/514",
        "An RX or RY just after an X turns the wrong way.",
        at_sites(negated_after_a_flip),
        "qubit q; bit m0; x q; ry(1) q; h q; m0 = measure q;",
    ),
    InCircuits(
        "zxcalc/pyzx/issues/90",
        "An RY is converted to the opposite rotation.",
        at_sites(lambda s: plain(s.op, "ry") and negated(s.op)),
        "qubit q; bit m0; ry(1) q; h q; m0 = measure q;",
    ),
]
