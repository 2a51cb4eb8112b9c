"""Family H: an operation goes wrong where a tool manages its time, its memory or its layout.

It models tools that schedule in layers, place qubits on a device, allocate and release them, keep
a Pauli frame, reuse what they have compiled and send answers to a controller. Each context is one
circumstance that selects such a path, and none is one of families A to E. The errors are state left
over from the operation before, slips in lowering, and the most ordinary of the other families'.
"""

import itertools
import math
from collections import Counter

import noe_ref as noe
from noe_ref.circuits.gates import WIDTHS
from noe_ref.circuits.operations import Assign, For, Gate, Measure, Reset, While, walk
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind import family_e
from tests.conformance.blind.contexts_b import (
    loops_around,
    measurements,
    on_its_qubits,
    writers_of_its_guard,
)
from tests.conformance.blind.contexts_c import (
    bits_read,
    guard_bits,
    is_wide_gate,
    last_reads,
    of_the_program,
)
from tests.conformance.blind.family_a import has_control
from tests.conformance.blind.family_b import lowered, with_angles
from tests.conformance.blind.family_c import compared, register_of
from tests.conformance.blind.family_e import own_qubits
from tests.conformance.blind.sites import Family, guarded_like, is_gate, kind_of, named

SLIPS = family_e.SLIPS | family_e.ERRORS


@of_the_program
def waits(program):
    """For each operation, the most layers that a used qubit idles before it, if all start early."""
    free, found = {}, []
    for s in program:
        qubits = own_qubits(s.op)
        ready = [free[x] for x in (*qubits, *guard_bits(s)) if x in free]
        start = max(ready, default=0)
        found.append(max((start - free[q] for q in qubits if q in free), default=0))
        free |= dict.fromkeys((*qubits, *s.op.writes), start + 1)
    return found


@of_the_program
def busiest_qubit(program):
    """The one with more operations than any other, if several are used. Otherwise None."""
    top = Counter(q for s in program for q in own_qubits(s.op)).most_common(2)
    return top[0][0] if len(top) == 2 and top[0][1] > top[1][1] else None


@of_the_program
def partners(program):
    """For each qubit, those with which it shares a gate."""
    found = {q: set() for q in range(program[0].n_qubits)}
    for s in program:
        for a, b in itertools.permutations(s.op.qubits if is_gate(s.op) else (), 2):
            found[a].add(b)
    return found


@of_the_program
def releases(program):
    """For each qubit that ends with a measurement outside any block, the position of that."""
    last = {q: s for s in program for q in own_qubits(s.op)}
    return {q: s.position for q, s in last.items() if named(s.op, "measure") and s.parent is None}


@of_the_program
def feeds_a_decision(program):
    """The positions in the past light cone of a measurement whose answer is read."""
    reads, cone, found = last_reads(program[0]), set(), set()
    for s in reversed(program):
        is_read = isinstance(s.op, Measure) and reads.get(s.op.bit, -1) > s.position
        if not cone.isdisjoint(s.op.qubits):
            found.add(s.position)
        if is_read or s.position in found:
            cone |= own_qubits(s.op)
    return found


@of_the_program
def resets_without_feedback(program):
    return any(named(s.op, "reset") for s in program) and not last_reads(program[0])


def above_a_released_qubit(s):
    """So its place in a state that has shrunk differs from its number."""
    highest = max(s.op.qubits, default=0)
    return any(q < highest and end < s.position for q, end in releases(s).items())


def on_a_fresh_and_a_used_qubit(s):
    used = {q for op in s.earlier for q in op.qubits}
    return 0 < len(used.intersection(s.op.qubits)) < len(s.op.qubits)


def under_a_pending_flip(s):
    """One of its qubits has had an odd number of X and Y gates since it was last reset."""
    flipped = set()
    for op in s.earlier:
        if kind_of(op) in ("x", "y"):
            flipped ^= set(op.qubits)
        elif named(op, "reset"):
            flipped -= set(op.qubits)
    return not flipped.isdisjoint(s.op.qubits)


def returns_to_a_pair(s):
    """Two of its qubits have shared a gate, and one of them has been used since."""
    past = on_its_qubits(s, s.earlier)
    shared = [is_gate(op) and len(own_qubits(s.op).intersection(op.qubits)) > 1 for op in past]
    return any(shared) and not shared[-1]


def before_a_gate_that_it_controls(s):
    other = s.on_wire(1)
    return has_control(other) and set(other.qubits) & set(s.op.qubits) == {other.qubits[0]}


def repeats_a_pair_of_kinds(s):
    """It and the operation before are of the same kinds as an earlier pair, as in a template."""
    kinds = [kind_of(op) for op in s.block[: s.index + 1]]
    return tuple(kinds[-2:]) in itertools.pairwise(kinds[:-2])


def read_out_of_order(s):
    """The measurement written last before it is of a higher qubit than all of its own."""
    before = measurements(s.earlier)
    return bool(before and s.op.qubits) and min(before[-1].qubits) > max(s.op.qubits)


def sources(s):
    """The qubits whose answers stand in the bits that steer it."""
    last = {name: op for op in writers_of_its_guard(s) for name in op.writes}
    return {q for name in guard_bits(s) if name in last for q in last[name].qubits}


def steered_from_afar(s):
    found = sources(s) if s.guard is not None and s.op.qubits else ()
    return bool(found) and all(abs(p - q) > 1 for p in found for q in s.op.qubits)


def another_case_of_a_switch(s):
    """The bits that steer it have been compared with another number before."""
    own = compared(s.guard)
    others = (compared(x.own_test) for x in s.program[: s.position]) if own else ()
    return any(other and other[0] == own[0] and other[1] != own[1] for other in others)


def steered_by_all_ones(s):
    bits, number = compared(s.guard) or ((), None)
    return len(bits) > 1 and number == 2 ** len(bits) - 1


def on_the_qubit_that_ends_its_loop(s):
    if s.branch != "while_":
        return False
    read = bits_read(s.parent.op)
    return any(op.bit in read for op in on_its_qubits(s, measurements(walk(s.block))))


def in_the_longer_branch(s):
    """So the other is padded to take as long."""
    other = s.parent.op.blocks[s.branch == "then"] if s.branch in ("then", "else") else ()
    return 0 < len(other) < len(s.block)


CONTEXTS = {
    "the first operation of the program": lambda s: s.position == 0,
    "on a qubit that has idled for two layers or more": lambda s: waits(s)[s.position] > 1,
    "on the busiest qubit": lambda s: busiest_qubit(s) in s.op.qubits,
    "on a qubit that shares gates with two others": lambda s: any(
        len(partners(s)[q]) > 1 for q in s.op.qubits
    ),
    "above a qubit that has been released": above_a_released_qubit,
    "on a fresh qubit and a used one": on_a_fresh_and_a_used_qubit,
    "on a qubit with a flip in its Pauli frame": under_a_pending_flip,
    "returns to a pair of qubits": returns_to_a_pair,
    "just before a gate that its qubit controls": before_a_gate_that_it_controls,
    "just before a Hadamard": lambda s: named(s.on_wire(1), "h"),
    "ends a pair of kinds that has been seen before": repeats_a_pair_of_kinds,
    "in the past of an answer that is read": lambda s: s.position in feeds_a_decision(s),
    "after a higher qubit was the last to be measured": read_out_of_order,
    "in a program with resets and no feedback": resets_without_feedback,
    "in a program of several qubits that no gate joins": lambda s: (
        s.n_qubits > 1 and not any(partners(s).values())
    ),
    "steered by the answers of several qubits": lambda s: (
        s.guard is not None and len(sources(s)) > 1
    ),
    "steered by the answer of a distant qubit": steered_from_afar,
    "steered by bits that were compared with another number": another_case_of_a_switch,
    "steered by a register of all ones": steered_by_all_ones,
    "on the qubit whose answer ends its loop": on_the_qubit_that_ends_its_loop,
    "in a loop that resets a qubit": lambda s: (
        loops_around(s) and any(named(op, "reset") for op in walk(s.block))
    ),
    "in the longer of two branches": in_the_longer_branch,
}


def keeps_the_control_before(s):
    """The mask of controls is not cleared after the gate before."""
    before = next(filter(is_gate, reversed(s.earlier)), None)
    if not (is_gate(s.op) and has_control(before)) or before.qubits[0] in s.op.qubits:
        return None
    return [s.op.replace(qubits=(before.qubits[0], *s.op.qubits), controls=(1, *s.op.controls))]


def keeps_the_target_before(s):
    before = next((op for op in reversed(s.earlier) if op.qubits), None)
    if before is None or not own_qubits(s.op) or before.qubits[-1] in s.op.qubits:
        return None
    return [s.op.replace(qubits=(*s.op.qubits[:-1], before.qubits[-1]))]


def keeps_the_matrix_before(s):
    """The buffer for matrices of its size still holds the last one."""
    if not is_gate(s.op) or s.op.name not in WIDTHS:
        return None
    width = WIDTHS[s.op.name]
    fitting = (op for op in reversed(s.earlier) if is_gate(op) and WIDTHS.get(op.name) == width)
    before = next(fitting, None)
    return before and [s.op.replace(name=before.name, angles=before.angles)]


def middle_step_inverted(s):
    steps = lowered(s) if is_gate(s.op) else ()
    if len(steps) < 3:
        return None
    k = len(steps) // 2
    return guarded_like(s.op, *steps[:k], *inverse(steps[k : k + 1]), *steps[k + 1 :])


def target_allocated_anew(s):
    return bool(own_qubits(s.op)) and [*guarded_like(s.op, Reset(s.op.qubits[-1:])), s.op]


def done_across_a_bridge(s):
    """Its first qubit is copied to the next towards its last, and the copy is not undone."""
    if not is_wide_gate(s.op):
        return None
    first, *rest = s.op.qubits
    between = first + (1 if rest[-1] > first else -1)
    steps = Gate("cx", (first, between)), s.op.replace(qubits=(between, *rest))
    return between not in rest and guarded_like(s.op, *steps)


def last_factor_lost(s):
    op = s.op
    fits = named(op, "measure_pauli") and len(op.qubits) > 1
    return fits and [op.replace(qubits=op.qubits[:-1], letters=op.letters[:-1])]


def answer_spills(s):
    """It is stored in the next bit of its register as well."""
    register = register_of(s, s.op.bit) if isinstance(s.op, Measure) else ()
    if not register or s.op.bit not in register[:-1]:
        return None
    above = register[register.index(s.op.bit) + 1]
    return [s.op, *guarded_like(s.op, Assign((above,), noe.bit(s.op.bit)))]


def any_bit_matches(s):
    """The comparisons of a register's bits are joined by OR."""
    bits, number = compared(s.own_test) or ((), None)
    if len(bits) < 2:
        return None
    matches = [noe.bit(name) == (number >> k & 1) for k, name in enumerate(bits)]
    return [s.with_test(noe.Expression("|", *matches))]


def last_round_cut_short(s):
    """The loop is left before the last statement of its last round."""
    op = s.op
    fits = isinstance(op, For) and op.times > 0 and op.body
    return fits and [op.replace(times=op.times - 1), *op.body[:-1]]


ORDINARY = (
    "dropped",
    "done twice",
    "inverted",
    "taken for a similar gate",
    "operands reversed",
    "on the next qubit",
    "angle halved",
    "control negated",
    "condition ignored",
    "condition negated",
    "answer inverted",
    "moved before its neighbour on the wire",
)

ERRORS = {name: SLIPS[name] for name in ORDINARY} | {
    "keeps the control of the gate before": keeps_the_control_before,
    "keeps the target of the operation before": keeps_the_target_before,
    "keeps the matrix of the last gate of its size": keeps_the_matrix_before,
    "angle recovered by an arcsine": with_angles(lambda x: 2 * math.asin(math.sin(x / 2))),
    "middle step of its decomposition inverted": middle_step_inverted,
    "its target is allocated anew": target_allocated_anew,
    "the bridge that routes it is not undone": done_across_a_bridge,
    "the Pauli's last factor is lost": last_factor_lost,
    "the answer spills into the next bit": answer_spills,
    "its test clears the bits that it reads": lambda s: (
        s.own_test is not None
        and not isinstance(s.op, While)
        and [s.op, Assign(s.own_test.bits, 0)]
    ),
    "one matching bit passes the comparison": any_bit_matches,
    "the last round is cut short": last_round_cut_short,
}

FAMILY = Family(CONTEXTS, ERRORS)
