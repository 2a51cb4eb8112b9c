"""Links of a measurement, a reset or noise: with each gate on either side, and in each block."""

import itertools
from collections.abc import Iterator, Sequence

from noe_ref.circuits.operations import Assign, Channel, Gate, Measure, Operation, Reset
from noe_ref.conformance.programs import enclosures
from noe_ref.conformance.programs.packing import Link
from noe_ref.conformance.programs.spelling import spelled
from noe_ref.conformance.programs.vocabulary import Pieces, is_common, moved, twins, undone, when


def collapses(p: Pieces, qubit: int) -> list[Operation]:
    """A measurement into a new bit, and a reset if there is one."""
    return [p.measure(qubit, p.new_bit()), *[Reset((qubit,))] * ("reset" in p.vocabulary)]


def prepared(p: Pieces, n: int, *operations: Operation) -> list[Operation]:
    """Gates that entangle the qubits of the operations, and at least two of the n.

    A collapse then neither meets a qubit that the last one has left in a basis state, nor erases
    the trace of an earlier fault.
    """
    qubits = list(dict.fromkeys(q for op in operations for q in op.qubits))
    qubits += p.shuffled(q for q in range(n) if q not in qubits)[: len(qubits) < 2]
    qubits = list(range(n)) if p.vocabulary.sampled else p.shuffled(qubits)
    return [moved(op, qubits) for op in p.entangle(len(qubits))]


def _link(p: Pieces, n: int, body: Sequence[Operation], path: enclosures.Path = ()) -> Link:
    """The operations on a generic input, in that place."""
    start, first = prepared(p, n, *body), body[0]
    resets = any(isinstance(op, Reset) for op in body)
    if resets and p.vocabulary.aims:
        # The reset meets an unentangled qubit, so that the right state is pure and can be aimed.
        start = p.stir(*range(n))
        body = [undone(first), *body] if isinstance(first, Gate) else body
    link = enclosures.enclosed(p, path, n, body) if path else Link(n, body)
    repeats = any(name.startswith(("for", "while")) for name in path)
    mixes = resets or repeats or any(map(_mixes, body))
    return link._replace(operations=[*start, *link.operations], mixes=mixes)


def _mixes(op: Operation) -> bool:
    if isinstance(op, Measure):
        return op.bit == "a" or op.error is not None or op.postselect is not None
    return isinstance(op, Channel | Assign)


def _beside(p: Pieces, g: Operation, role: int) -> tuple[int, Operation, int]:
    """A number of qubits, the gate on them, and its qubit in that role: past the last, another."""
    n = p.room_for(max(len(g.qubits), role + 1))
    op = p.anywhere(g, n)
    return n, op, (*op.qubits, *p.shuffled(q for q in range(n) if q not in op.qubits))[role]


def _roles(p: Pieces) -> list[tuple[Operation, int]]:
    return [(g, role) for g in p.vocabulary.gates for role in range(len(g.qubits))]


def around(p: Pieces) -> Iterator[Link]:
    """Each gate before and after a measurement or a reset of each of its qubits, or of another.

    The gate has no condition, or one of each value, or one on the answer that was just given.
    """
    v = p.vocabulary
    elsewhere = [(g, len(g.qubits)) for g in v.gates if len(g.qubits) < v.max_qubits]
    for (g, role), value in itertools.product(_roles(p) + elsewhere, (None, 0, 1)):
        n, op, qubit = _beside(p, g, role)
        if value is None:
            for again in twins(op):
                yield from (_link(p, n, [op, x, again]) for x in collapses(p, qubit))
        elif v.conditions(g):
            look = p.measure(qubit, p.new_bit())
            yield _link(p, n, [op, look, when(undone(op), look.bit, value)])
            guarded = when(op, "a", value)
            if role < len(g.qubits) or value:
                yield from (_link(p, n, [guarded, x, undone(guarded)]) for x in collapses(p, qubit))


def between(p: Pieces) -> Iterator[Link]:
    """Each gate between two measurements or resets of each of its qubits."""
    for g, role in _roles(p):
        n, op, qubit = _beside(p, g, role)
        for k, j in itertools.product(range(len(collapses(p, qubit))), repeat=2):
            if k == j or role == p.deal((g.name, k), range(len(g.qubits))):
                yield _link(p, n, [collapses(p, qubit)[k], op, collapses(p, qubit)[j]])


def _rarer(p: Pieces, n: int, qubit: int) -> Iterator[list[Operation]]:
    """What else can stand between two gates on the qubit, that they must not pass or cancel across."""
    v = p.vocabulary
    yield from ([when(x, "a", p.choice((1, 1, 0)))] for x in collapses(p, qubit) if v.conditions(x))
    if "reset" in v:
        yield collapses(p, qubit)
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
    """Each gate around a conditioned collapse, a Pauli measurement, noise, a barrier and the like."""
    v = p.vocabulary
    for g, role in _roles(p):
        n, op, qubit = _beside(p, g, role)
        yield from (_link(p, n, [op, *x, undone(op)]) for x in _rarer(p, n, qubit))
        if "postselect" in v:  # each alone, or too few runs would be kept
            chosen = p.measure(qubit, p.new_bit()).replace(postselect=p.choice((0, 1)))
            yield _link(p, n, [op, chosen, undone(op)])._replace(apart=chosen.bit)
        guarded = when(op, "a", p.choice((0, 1)))
        for x in [op, *[guarded] * v.conditions(g)] if "barrier" in v and not role else ():
            yield Link(n, [x, spelled("barrier"), undone(x)])
        if v.conditions(g) and "registers" in v and not role:  # the bit changes between its tests
            changes = [
                p.measure(qubit, "a"),
                *[Assign(("a",), guarded.condition == 0)] * ("assign" in v),
            ]
            for change in changes:
                yield _link(p, n, [guarded, change, undone(guarded)])._replace(apart="overwriting")


def in_blocks(p: Pieces) -> Iterator[Link]:
    """A collapse in each place of each block, and each gate around one in the main blocks."""
    v = p.vocabulary
    noises = [op for op in v.kinds if isinstance(op, Channel) and len(op.qubits) == 1]
    for path in (*enclosures.paths(p, 1), *enclosures.paths(p, 2)):
        gates = [g for g in v.gates if enclosures.can_hold(p, path, g)]
        shapes = [(g, "around") for g in gates if path[0] in enclosures.MAIN and len(path) == 1]
        common = [g for g in gates if is_common(g)] or gates
        places = ("alone", "first", "last", "conditioned") if len(path) == 1 else ("first", "last")
        shapes += [(p.choice(common), place) for place in places if common]
        for g, place in shapes:
            n = enclosures.width(p, path, len(g.qubits))
            op = p.anywhere(g, n)
            qubit = p.choice(op.qubits)
            others = [p.on(x, qubit) for x in noises if place == "first" and len(path) == 1]
            for x in (*collapses(p, qubit), *others):
                bodies = {"around": [op, x, undone(op)], "alone": [x], "first": [x, op]}
                bodies |= {"last": [op, x], "conditioned": [when(x, "b"), op]}
                if enclosures.can_hold(p, path, x) and (place != "conditioned" or v.conditions(x)):
                    yield _link(p, n, bodies[place], path)


FAMILIES = (around, between, around_rarer, in_blocks)
