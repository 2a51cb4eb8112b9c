"""The contexts of family C."""

import functools

from noe_ref.circuits.operations import Measure
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind.contexts_b import is_clifford_angle, measurements
from tests.conformance.blind.family_a import MEASUREMENTS, has_control, numbers
from tests.conformance.blind.sites import (
    is_gate,
    named,
    share_a_qubit,
)

CLIFFORD = ("id", "gphase", "x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cy", "cz", "swap")
ROTATIONS = ("rx", "ry", "rz", "p", "u", "rxx", "ryy", "rzz")


def of_the_program(fact):
    """A function of all the sites, as a function of any one. It is worked out once."""
    cached = functools.lru_cache(maxsize=16)(lambda first: fact(first.program))
    return lambda s: cached(s.program[0])


def bits_read(op):
    return {name for x in op.expressions() for name in x.bits}


def guard_bits(s):
    return () if s.guard is None else s.guard.bits


def is_wide_gate(op):
    return is_gate(op) and len(op.qubits) > 1


def is_beyond_clifford(op):
    if not is_gate(op) or (op.name in CLIFFORD and not op.controls):
        return False
    turns = op.name in ROTATIONS and not op.controls and numbers(op)
    return not (turns and all(map(is_clifford_angle, turns)))


@of_the_program
def first_beyond_clifford(program):
    return next((s for s in program if is_beyond_clifford(s.op)), None)


@of_the_program
def last_reads(program):
    """For each bit that is read, the position of its last reader."""
    return {name: s.position for s in program for name in bits_read(s.op)}


@of_the_program
def last_writes(program):
    """For each bit that is written, the position of its last writer."""
    return {name: s.position for s in program for name in s.op.writes}


@of_the_program
def measures_only_at_the_end(program):
    """So one state can be sampled for all shots."""
    measured = set()
    for s in program:
        if s.op.blocks or named(s.op, "reset") or bits_read(s.op):
            return False
        if not measured.isdisjoint(s.op.qubits):
            return False
        measured.update(s.op.qubits if isinstance(s.op, Measure) else ())
    return True


@of_the_program
def more_answers_than_qubits(program):
    return sum(isinstance(s.op, Measure) for s in program) > program[0].n_qubits


def in_a_run(s):
    """Three gates of one qubit follow each other on the wire, and it is the middle one."""
    run = s.op, s.on_wire(-1), s.on_wire(1)
    return all(is_gate(op) and len(op.qubits) == 1 for op in run)


def before_its_inverse(s):
    other = s.on_wire(1)
    return is_gate(s.op) and is_gate(other) and other == next(inverse([s.op]))


def on_the_control_before(s):
    """It meets the controlled gate before it at the control alone, and so may commute with it."""
    other = s.on_wire(-1)
    return has_control(other) and set(other.qubits) & set(s.op.qubits) == {other.qubits[0]}


def next_after_elsewhere(*names):
    return lambda s: named(other := s.sibling(-1), *names) and not share_a_qubit(other, s.op)


def while_an_answer_waits(s):
    """A bit has been measured, which a later operation reads and this one does not."""
    reads = last_reads(s)
    waiting = (op.bit for op in measurements(s.earlier) if reads.get(op.bit, -1) > s.position)
    return any(name not in guard_bits(s) for name in waiting)


def steered_at_once(s):
    holder = s if s.own_test is not None else s.parent
    before = s.guard is not None and holder.sibling(-1)
    return before and not set(before.writes).isdisjoint(s.guard.bits)


def steered_by_an_unwritten_bit(s):
    return s.guard is not None and not set(s.guard.bits) <= {
        name for op in s.earlier for name in op.writes
    }


def first_to_entangle(s):
    """It joins qubits, of which none has met another so far."""
    wide = (op for op in s.earlier if len(op.qubits) > 1)
    joins = len(s.op.qubits) > 1 and not s.op.blocks
    return joins and not any(share_a_qubit(op, s.op) for op in wide)


def partner_was_measured(s):
    partners = set()
    for op in s.earlier:
        if is_wide_gate(op) and share_a_qubit(op, s.op):
            partners |= set(op.qubits) - set(s.op.qubits)
        elif isinstance(op, Measure) and not partners.isdisjoint(op.qubits):
            return True
    return False


CONTEXTS = {
    "within a run of one-qubit gates": in_a_run,
    "just before its inverse": before_its_inverse,
    "on the control of the gate before": on_the_control_before,
    "in a program of Clifford gates alone": lambda s: first_beyond_clifford(s) is None,
    "in a program that measures only at the end": measures_only_at_the_end,
    "in a program with more measurements than qubits": more_answers_than_qubits,
    "in a program of one qubit": lambda s: s.n_qubits == 1,
    "last on its qubits": lambda s: (
        s.op.qubits and not any(share_a_qubit(op, s.op) for op in s.later)
    ),
    "after twelve or more operations": lambda s: s.position >= 12,
    "after a postselection": lambda s: any(op.postselect is not None for op in s.earlier),
    "next after a measurement of other qubits": next_after_elsewhere(*MEASUREMENTS),
    "next after a reset of another qubit": next_after_elsewhere("reset"),
    "between a measurement and what it steers": while_an_answer_waits,
    "writes a bit that is written again later": lambda s: any(
        last_writes(s)[name] > s.position for name in s.op.writes
    ),
    "steered by the operation just before": steered_at_once,
    "steered by a bit that is not yet written": steered_by_an_unwritten_bit,
    "steered by a bit that is written again later": lambda s: any(
        last_writes(s).get(name, -1) > s.position and any(name in op.writes for op in s.earlier)
        for name in guard_bits(s)
    ),
    "alone in a block": lambda s: s.parent and len(s.block) == 1,
    "in an if that has an else": lambda s: s.branch == "then" and s.parent.op.otherwise,
    "in a loop of one round": lambda s: s.branch == "for_" and s.parent.op.times == 1,
    "next before a loop": lambda s: named(s.sibling(1), "for_", "while_"),
    "the first to entangle its qubits": first_to_entangle,
    "on a qubit whose partner was measured": partner_was_measured,
    "on the first of several qubits": lambda s: s.n_qubits > 1 and 0 in s.op.qubits,
}
