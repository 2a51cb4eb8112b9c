"""The contexts of family B."""

import math

from noe_ref.circuits.operations import Measure
from tests.conformance.blind.family_a import numbers
from tests.conformance.blind.sites import (
    is_gate,
    kind_of,
    named,
    share_a_qubit,
)


def measurements(ops):
    return [op for op in ops if isinstance(op, Measure)]


def on_its_qubits(s, ops):
    return [op for op in ops if share_a_qubit(op, s.op)]


def its_like(s, ops):
    return [op for op in ops if kind_of(op) == kind_of(s.op)]


def writers_of_its_guard(s):
    read = () if s.guard is None else s.guard.bits
    return [op for op in s.earlier if not set(op.writes).isdisjoint(read)]


def reused(s):
    """One of its qubits has been measured, and has had a gate since."""
    pasts = ([op for op in s.earlier if q in op.qubits] for q in s.op.qubits)
    return any(measurements(past) and is_gate(past[-1]) for past in pasts)


def leaves_a_gap(op):
    """Whether a qubit that it does not act on lies between two that it does."""
    return not op.blocks and bool(op.qubits) and max(op.qubits) - min(op.qubits) >= len(op.qubits)


def loops_around(s):
    return sum(branch in ("for_", "while_") for branch in s.branches)


def after_a_loop(s):
    begun = sum(named(other.op, "for_", "while_") for other in s.program[: s.position])
    return begun > loops_around(s)


def steered_by_an_older_answer(s):
    writers = measurements(writers_of_its_guard(s))
    return bool(writers) and writers[-1] is not measurements(s.earlier)[-1]


def bit_written_twice(s):
    """The bit that it reads or writes."""
    names = {*s.op.writes, *(() if s.guard is None else s.guard.bits)}
    written = [name for op in (*s.earlier, s.op) for name in op.writes if name in names]
    return len(written) > len(set(written))


def shares_its_condition(s):
    other = s.sibling(-1)
    tests = s.op.condition, other and other.condition
    return all(test is not None for test in tests) and tests[0].bits == tests[1].bits


def in_a_layer(s):
    others = [op for op in (s.sibling(-1), s.sibling(1)) if op is not None]
    return s.op.qubits and any(not share_a_qubit(op, s.op) for op in its_like(s, others))


def sandwiched(s):
    a, b = s.on_wire(-1), s.on_wire(1)
    return is_gate(a) and is_gate(b) and (a.name, a.qubits) == (b.name, b.qubits)


def touches_an_unread_qubit(s):
    read = {q for op in measurements([s.op, *s.later]) for q in op.qubits}
    return not read.issuperset(s.op.qubits)


def is_clifford_angle(x):
    return abs(math.remainder(x, math.pi / 2)) < 1e-9


CONTEXTS = {
    "on a qubit that is in use again after a measurement": reused,
    "on a qubit that was reset at some time": lambda s: any(
        named(op, "reset") for op in on_its_qubits(s, s.earlier)
    ),
    "on a qubit that had a conditioned operation": lambda s: any(
        op.condition is not None for op in on_its_qubits(s, s.earlier)
    ),
    "on a qubit that is not measured later": touches_an_unread_qubit,
    "on a qubit that is measured twice later": lambda s: any(
        sum(q in op.qubits for op in measurements(s.later)) > 1 for q in s.op.qubits
    ),
    "after two or more measurements": lambda s: len(measurements(s.earlier)) > 1,
    "before any measurement, in a program with conditions": lambda s: (
        not measurements(s.earlier) and any(other.own_test is not None for other in s.program)
    ),
    "not the first of its kind": lambda s: its_like(s, (x.op for x in s.program[: s.position])),
    "beside its like on other qubits": in_a_layer,
    "between two gates of one kind": sandwiched,
    "on qubits that are not neighbours": lambda s: leaves_a_gap(s.op),
    "in a program with an idle qubit": lambda s: (
        len({q for other in s.program for q in other.op.qubits}) < s.n_qubits
    ),
    "in a program of over three qubits": lambda s: s.n_qubits > 3,
    "steered by its own qubit's answer": lambda s: on_its_qubits(s, writers_of_its_guard(s)),
    "steered by an answer that is not the latest": steered_by_an_older_answer,
    "steered by the same bits as the operation before": shares_its_condition,
    "with a bit that has been overwritten": bit_written_twice,
    "in a block within a block": lambda s: len(s.branches) > 1,
    "first of several in a block": lambda s: s.parent and s.index == 0 and s.sibling(1),
    "somewhere after a loop": after_a_loop,
    "with an angle beyond π": lambda s: any(abs(x) > math.pi + 1e-9 for x in numbers(s.op)),
    "with a multiple of π/2": lambda s: any(x and is_clifford_angle(x) for x in numbers(s.op)),
}
