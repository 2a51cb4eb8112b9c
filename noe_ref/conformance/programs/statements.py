"""Links of what is not a gate: in each block, and between each two kinds of neighbour.

A measurement, a reset, an assignment, a block and a loop can each be wrong for where it stands.
"""

from collections.abc import Callable, Iterator, Sequence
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

Neighbours = tuple[Sequence[Operation], ...]  # those before, and those after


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
    p: Pieces, path: enclosures.Path, around: Callable[[int, int], Neighbours]
) -> Iterator[Link]:
    """Each subject in that place, with the operations `around(n, qubit)` before and after it."""
    n = min(enclosures.width(p, path, 1), 2 if p.vocabulary.sampled or "while" in path else 3)
    qubit, loops = p.choice(range(n)), path.count("while")
    for op, before, after in _subjects(p, n + loops, qubit, "b" if path else "a"):
        left, right = around(n, qubit)
        if all(enclosures.can_hold(p, path, x) for x in (*left, op, *right)):
            link = linked(p, n, [*left, op, *right], path)
            yield Link(
                n,
                [*before, *link.operations, *after],
                "assign" * isinstance(op, Assign),
                link.mixes,
                loops + isinstance(op, While),
            )


def in_blocks(p: Pieces) -> Iterator[Link]:
    """Each kind alone in each place of one level, beside a gate there, and in those of two."""
    for path in (*enclosures.paths(p, 1), *enclosures.paths(p, 2)):
        deep = len(path) > 1
        if path[0] in ("if-with-else", "for-twice") or (deep and not {*path} <= {*enclosures.MAIN}):
            continue

        def gates(_: int, qubit: int, path: enclosures.Path = path) -> Neighbours:
            sides = p.deal(("sides", path), ((1, 0), (0, 1), (1, 1)))
            return tuple(enclosures.turn(p, path, qubit) * k for k in sides)

        yield from () if deep else _each(p, path, lambda *_: ((), ()))
        yield from (x for x in _each(p, path, gates) if not deep or p.choice((True, False)))


def _neighbours(p: Pieces, n: int, qubit: int) -> Iterator[Operation]:
    """A collapse, a gate on two qubits, a conditioned gate and each block, all on the qubit."""
    v = p.vocabulary
    yield from collapses(p, qubit)
    if n > 1 and (wide := [g for g in v.gates if len(g.qubits) == 2]):
        partner = p.choice([q for q in range(n) if q != qubit])
        yield p.on(p.deal("wide", wide), *p.shuffled((qubit, partner)))
    turns = enclosures.turn(p, (), qubit)
    yield from (when(op) for op in turns if v.conditions(op))
    if turns := enclosures.turn(p, ["if"], qubit):
        yield If(has_value("a", 1), tuple(turns), tuple(turns) * 2)
    if turns := enclosures.turn(p, ["for"], qubit):
        yield For(2, tuple(turns))


def between_neighbours(p: Pieces) -> Iterator[Link]:
    """Each kind just after, and just before, each kind of neighbour."""
    for k, _ in enumerate(_neighbours(p, min(2, p.vocabulary.max_qubits), 0)):

        def one(n: int, qubit: int, k: int = k) -> list[Operation]:
            return [list(_neighbours(p, n, qubit))[k]]

        if k < len(collapses(p, 0)):  # two of those would hide what stands between them
            yield from _each(p, (), lambda n, q: (one(n, q), ()))
            yield from _each(p, (), lambda n, q: ((), one(n, q)))
        else:
            yield from _each(p, (), lambda n, q: (one(n, q), one(n, q)))


FAMILIES = (in_blocks, between_neighbours)
