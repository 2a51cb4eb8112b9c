"""Links of what is not a gate: in each block, and between each two kinds of neighbour.

A measurement, a reset, an assignment, a block and a loop can each be wrong for where it stands.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from noe_ref.circuits.expressions import bit
from noe_ref.circuits.operations import (
    Assign,
    Channel,
    For,
    Gate,
    If,
    Measure,
    Operation,
    Reset,
    While,
)
from noe_ref.conformance.programs import enclosures
from noe_ref.conformance.programs.collapses import collapses, linked
from noe_ref.conformance.programs.packing import Link
from noe_ref.conformance.programs.vocabulary import ON_REGISTER, Pieces, has_value, when

Neighbour = Callable[[int, int], list[Operation]]  # given a number of qubits, and one of them
Sides = tuple[int, int]


class _Subject(NamedTuple):
    """An operation, and what must come before and after the place where it stands."""

    op: Operation
    before: Sequence[Operation] = ()
    after: Sequence[Operation] = ()


def _subjects(p: Pieces, n: int, qubit: int, coin: str) -> Iterator[_Subject]:
    """Each kind on the qubit, with each kind of condition. A while loop counts on qubit n."""
    v = p.vocabulary
    simple = collapses(p, qubit)
    if "measure_pauli" in v:
        letter = p.choice("XY")
        simple.append(Measure((qubit,), p.new_bit(), letters=letter, sign=-1, name="measure_pauli"))
    noises = [op for op in v.kinds if isinstance(op, Channel) and len(op.qubits) == 1]
    simple += [p.on(p.deal("noises", noises), qubit)] if noises else []
    if {"assign", "registers"} <= v.features:
        name = p.new_bit()
        simple += [Assign((f"{name}[0]", f"{name}[1]"), 1), Assign((p.new_bit(),), bit("d"))]
    yield from (_Subject(op) for x in simple for op in p.guarded(x, coin))
    one, other = (tuple(enclosures.turn(p, ["if"], qubit)) for _ in range(2))
    if one:
        tests = [has_value(coin, p.choice((0, 1))), *[ON_REGISTER] * ("registers" in v)]
        yield from (_Subject(If(test, one + other, other)) for test in tests)
    if body := enclosures.turn(p, ["for"], qubit):
        yield _Subject(For(2, tuple(body)))
    if (
        (body := enclosures.turn(p, ["while"], qubit))
        and {"when:x", "reset"} <= v.features
        and n < v.max_qubits
    ):
        # It runs twice where the coin is 1, and never where it is 0.
        name, flip = p.new_bit(), Gate("x", (n,))
        look = p.measure(n, name)
        loop = While(has_value(name, 1), (look, *body, flip))
        yield _Subject(loop, [when(flip, coin), look], [Reset((n,))])


def _each(
    p: Pieces, path: enclosures.Path, neighbour: Neighbour, sides: Sides | None
) -> Iterator[Link]:
    """Each subject in that place, with so many neighbours before and after it; or with some."""
    n = min(enclosures.width(p, path, 1), 2 if p.vocabulary.sampled or "while" in path else 3)
    if n < 1:
        return
    qubit, loops = p.choice(range(n)), path.count("while")
    for op, before, after in _subjects(p, n + loops, qubit, "b" if path else "a"):
        counts = sides or p.deal(op.name, ((1, 0), (0, 1), (1, 1)))
        left, right = (neighbour(n, qubit) * k for k in counts)
        if all(enclosures.can_hold(p, path, x) for x in (*left, op, *right)):
            link = linked(p, n, [*left, op, *right], path)
            yield link._replace(
                operations=[*before, *link.operations, *after],
                apart="assign" * isinstance(op, Assign),
                spares=loops + isinstance(op, While),
            )


def in_blocks(p: Pieces) -> Iterator[Link]:
    """Each kind alone and beside a gate in each place, and in some places of two levels."""
    for path in (*enclosures.paths(1), *itertools.product(enclosures.MAIN, repeat=2)):

        def turn(_: int, qubit: int, path: enclosures.Path = path) -> list[Operation]:
            return enclosures.turn(p, path, qubit)

        if len(path) > 1:
            yield from (x for x in _each(p, path, turn, None) if p.choice((True, False)))
        elif path[0] not in ("if-with-else", "for-twice"):
            yield from (*_each(p, path, turn, (0, 0)), *_each(p, path, turn, None))


def _neighbour(p: Pieces, kind: str, n: int, qubit: int) -> list[Operation]:
    """An operation of that kind on the qubit, if the backend has one."""
    v = p.vocabulary
    if kind in ("measure", "reset"):
        return collapses(p, qubit)[kind == "reset" :][:1]
    if kind == "wide":
        wide = [g for g in v.gates if len(g.qubits) == 2]
        pair = [qubit, *p.shuffled(q for q in range(n) if q != qubit)][:2]
        return [p.on(p.deal(kind, wide), *p.shuffled(pair))] if wide and n > 1 else []
    if kind == "conditioned":
        return [when(op) for op in enclosures.turn(p, (), qubit) if v.conditions(op)]
    body = tuple(enclosures.turn(p, [kind], qubit))
    return [If(has_value("a", 1), body, body * 2) if kind == "if" else For(2, body)] * bool(body)


def between_neighbours(p: Pieces) -> Iterator[Link]:
    """Each kind just after, and just before, each kind of neighbour."""
    # Two collapses would hide what stands between them, so each side has links of its own.
    sides: dict[str, Sequence[Sides]] = dict.fromkeys(("measure", "reset"), ((1, 0), (0, 1)))
    sides |= dict.fromkeys(("wide", "conditioned", "if", "for"), ((1, 1),))
    for kind, wanted in ((kind, x) for kind, each in sides.items() for x in each):
        if _neighbour(p, kind, 2, 0):
            yield from _each(p, (), partial(_neighbour, p, kind), wanted)


FAMILIES = (in_blocks, between_neighbours)
