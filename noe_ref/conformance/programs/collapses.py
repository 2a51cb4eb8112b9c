"""Links of a measurement, a reset or noise: with each gate on either side, and in each block."""

import itertools
from collections.abc import Iterator, Sequence

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Assign, Channel, For, Gate, If, Measure, Operation, Reset
from noe_ref.conformance.programs import enclosures
from noe_ref.conformance.programs.packing import Link
from noe_ref.conformance.programs.spelling import spelled
from noe_ref.conformance.programs.vocabulary import (
    ON_REGISTER,
    Pieces,
    has_value,
    is_common,
    moved,
    when,
)


def collapses(p: Pieces, qubit: int) -> list[Operation]:
    """A measurement into a new bit, and a reset if there is one."""
    return [p.measure(qubit, p.new_bit()), *[Reset((qubit,))] * ("reset" in p.vocabulary)]


def prepared(p: Pieces, n: int, *operations: Operation) -> list[Operation]:
    """Gates that entangle the operations' qubits, and at least two of the n, and turn the rest.

    A collapse then neither meets a qubit that the last one has left in a basis state, nor erases
    the trace of an earlier fault.
    """
    qubits = list(dict.fromkeys(q for op in operations for q in op.qubits if q < n))
    qubits += p.shuffled(q for q in range(n) if q not in qubits)[: max(2 - len(qubits), 0)]
    qubits = list(range(n)) if p.vocabulary.sampled else p.shuffled(qubits)
    others = [op for q in range(n) if q not in qubits for op in p.tilt(q, 1.1)]
    return [*others, *(moved(op, qubits) for op in p.entangle(len(qubits)))]


def linked(p: Pieces, n: int, body: Sequence[Operation], path: enclosures.Path = ()) -> Link:
    """The operations on a generic input, in that place."""
    start, first = prepared(p, n, *body), body[0]
    resets = any(isinstance(op, Reset) for op in body)
    if resets and p.vocabulary.aims:
        # The reset meets an unentangled qubit, so that the right state is pure and can be aimed.
        start = p.stir(*range(n))
        body = [p.undone(first), *body] if isinstance(first, Gate) else body
    link = enclosures.enclosed(p, path, n, body) if path else Link(n, body)
    repeats = any(name.startswith(("for", "while")) for name in path)
    mixes = resets or any(_mixes(op, repeats) for op in body)
    return link._replace(operations=[*start, *link.operations], mixes=mixes)


def _mixes(op: Operation, repeats: bool) -> bool:
    if isinstance(op, Measure):
        return repeats or op.error is not None or op.postselect is not None
    return isinstance(op, Channel)


def _beside(p: Pieces, g: Operation, role: int) -> tuple[int, Operation, int]:
    """A number of qubits, the gate on them, and its qubit in that role: past the last, another."""
    n = p.room_for(max(len(g.qubits), role + 1))
    op = p.anywhere(g, n).replace(condition=g.condition)
    return n, op, (*op.qubits, *p.shuffled(q for q in range(n) if q not in op.qubits))[role]


def _roles(p: Pieces) -> list[tuple[Operation, int]]:
    return [(g, role) for g in p.vocabulary.gates for role in range(len(g.qubits))]


def around(p: Pieces) -> Iterator[Link]:
    """Each gate before and after a measurement or a reset of each of its qubits, or of another.

    The gate has no condition, one on each value of a bit, one on a register, or one on the answer
    that was just given.
    """
    v = p.vocabulary
    elsewhere = [(g, len(g.qubits)) for g in v.gates if len(g.qubits) < v.max_qubits]
    for g, role in _roles(p) + elsewhere:
        own, last = role < len(g.qubits), role == len(g.qubits) - 1
        tests: list[Expression | None] = [None]
        if v.conditions(g):
            tests += [has_value("a", x) for x in ((0, 1) if own else (p.choice((0, 1)),))]
            tests += [ON_REGISTER] * (last and "registers" in v)
            n, op, qubit = _beside(p, g, role)
            look = p.measure(qubit, p.new_bit())
            yield linked(p, n, [op, look, when(p.undone(op), look.bit, p.deal(g.name, (0, 1)))])
        for test in tests:
            n, op, qubit = _beside(p, g.replace(condition=test), role)
            for again in p.twins(op) if test is None and own else [p.undone(op)]:
                yield from (linked(p, n, [op, x, again]) for x in collapses(p, qubit))


def between(p: Pieces) -> Iterator[Link]:
    """Each gate between two measurements or resets of each of its qubits."""
    for g, role in _roles(p):
        n, op, qubit = _beside(p, g, role)
        for k, j in itertools.product(range(len(collapses(p, qubit))), repeat=2):
            if k == j or role == p.deal((g.name, k), range(len(g.qubits))):
                yield linked(p, n, [collapses(p, qubit)[k], op, collapses(p, qubit)[j]])


def _rarer(p: Pieces, n: int, qubit: int) -> Iterator[list[Operation]]:
    """What else two gates on the qubit must not pass, or cancel across."""
    v = p.vocabulary
    yield from ([when(x, "a", p.choice((1, 1, 0)))] for x in collapses(p, qubit) if v.conditions(x))
    for letter in "XYZ" * ("measure_pauli" in v):
        qubits = tuple(q for q in range(n) if q == qubit or p.choice((True, False)))
        letters = "".join(letter if q == qubit else p.choice("XYZ") for q in qubits)
        sign = p.choice((1, -1))
        yield [Measure(qubits, p.new_bit(), letters=letters, sign=sign, name="measure_pauli")]
    if "readout_error" in v:
        yield [p.measure(qubit, p.new_bit()).replace(error=(0.3, 0.6))]
    if noises := [op for op in v.kinds if isinstance(op, Channel) and len(op.qubits) == 1]:
        yield [p.on(p.deal("noise", noises), qubit)]


def around_rarer(p: Pieces) -> Iterator[Link]:
    """Each gate, with each kind of condition, around each of the rarer collapses."""
    v = p.vocabulary
    guarded = [x for g in v.gates for x in p.guarded(g, "b")[1:]]
    for g, role in _roles(p) + [
        (g, p.deal(("role", g.name), range(len(g.qubits)))) for g in guarded
    ]:
        n, op, qubit = _beside(p, g, role)
        yield from (linked(p, n, [op, *x, p.undone(op)]) for x in _rarer(p, n, qubit))
        if "barrier" in v and (g.condition is not None or not role):
            yield Link(n, [op, spelled("barrier"), p.undone(op)])
        if "postselect" in v:  # each alone, or too few runs would be kept
            chosen = p.measure(qubit, p.new_bit()).replace(postselect=p.choice((0, 1)))
            yield linked(p, n, [op, chosen, p.undone(op)])._replace(apart=chosen.bit)


def around_a_change(p: Pieces) -> Iterator[Link]:
    """Each gate under a condition whose bit changes: between two tests, or two rounds of a loop.

    And in a block that changes the bit of its own test, which is read only once.
    """
    v = p.vocabulary
    for g in filter(v.conditions, v.gates if "registers" in v else ()):
        n, op, qubit = _beside(p, g, p.choice(range(len(g.qubits))))
        test = has_value("a", p.choice((0, 1)))
        guarded = op.replace(condition=test)
        changes = [p.measure(qubit, "a"), *[Assign(("a",), has_value("a", 0))] * ("assign" in v)]
        bodies = [[guarded, change, p.undone(guarded)] for change in changes]
        for far in [q for q in range(n) if q not in op.qubits][:1]:  # only the bit orders them
            turns = (x.replace(condition=test) for x in enclosures.turn(p, (), qubit))
            bodies.append([guarded, p.measure(far, "a"), *filter(v.conditions, turns)])
        change = p.deal("change", changes)
        if "if_" in v and v.conditions(change):
            bodies.append([If(test, (op, change, p.undone(op)))])
        if "for_" in v:
            bodies.append([For(2, (guarded, change))])
        yield from (linked(p, n, body)._replace(apart="change", mixes=True) for body in bodies)


def in_blocks(p: Pieces) -> Iterator[Link]:
    """Each gate around a measurement and a reset, inside one of the main blocks."""
    for g in p.vocabulary.gates:
        n, op, qubit = _beside(p, g, p.choice(range(len(g.qubits))))
        for x in collapses(p, qubit):
            names = [k for k in enclosures.innermost(p, op) if k in enclosures.innermost(p, x)]
            for name in names if is_common(g) else p.shuffled(names)[:1]:
                again = x.replace(bit=p.new_bit()) if x.writes else x
                yield linked(p, n, [op, again, p.undone(op)], [name])


FAMILIES = (around, between, around_rarer, around_a_change, in_blocks)
