"""Links of gates inside blocks, loops and calls, and inside two or three of those."""

import itertools
from collections.abc import Iterator, Sequence

from noe_ref.circuits.operations import For, Gate, If, Operation, While
from noe_ref.conformance.programs.packing import Link
from noe_ref.conformance.programs.spelling import spelled
from noe_ref.conformance.programs.vocabulary import Pieces, has_value, placements, undone, when

#: Each way to enclose operations, and the features that it needs.
_NEEDS = {
    "if": {"if_"},
    "if-with-else": {"if_"},
    "else": {"if_"},
    "for": {"for_"},
    "for-once": {"for_"},
    "for-twice": {"for_"},
    "while": {"while_", "registers", "x"},
    "gate_definitions": {"gate_definitions"},
    "subroutines": {"subroutines"},
}
_BRANCHES = ("if", "if-with-else", "else")
_ROUNDS = {"for": 3, "for-once": 1, "for-twice": 2}
#: The ways that differ most.
MAIN = ("if", "else", "for")

Path = Sequence[str]  # of those ways, the outermost first


def can_hold(p: Pieces, path: Path, op: Operation) -> bool:
    """Whether the backend takes the operation in such a place."""
    v = p.vocabulary
    if not all(_NEEDS[name] <= v.features for name in path):
        return False
    if len(op.qubits) + path.count("while") > v.max_qubits:
        return False
    if "subroutines" in path and (op.writes or "while" in path[path.index("subroutines") :]):
        return False  # the text has no way to write an outer bit
    if "gate_definitions" in path and not (
        isinstance(op, Gate) and len(path) - 1 == path.index("gate_definitions")
    ):
        return False
    inside = [op, *[Gate("x", (0,)), p.measure(0, "")] * ("while" in path)]
    return set(path).isdisjoint(_BRANCHES) or all(map(v.conditions, inside))


def innermost(p: Pieces, op: Operation) -> list[str]:
    """Those of the main ways that can hold the operation."""
    return [name for name in MAIN if can_hold(p, [name], op)]


def paths(p: Pieces, depth: int) -> list[Path]:
    """The ways to enclose so many times over. The deeper they go, the fewer are told apart."""
    names = (list(_NEEDS), [*MAIN, "while", "gate_definitions", "subroutines"], MAIN)[depth - 1]
    return list(itertools.product(names, repeat=depth))


def width(p: Pieces, path: Path, least: int) -> int:
    """How many qubits a link in that place acts on. A while loop needs one more, to count on."""
    return min(p.room_for(least), p.vocabulary.max_qubits - path.count("while"))


def enclosed(p: Pieces, path: Path, n: int, body: Sequence[Operation]) -> Link:
    """The operations on n qubits, in that place. Each `if` on the way tests another coin."""
    qubit = body[0].qubits[-1]
    for depth, name in reversed(list(enumerate(path))):
        coin = "abd"[sum(outer in _BRANCHES for outer in path[:depth])]
        if name in _BRANCHES:
            test, other = has_value(coin, p.choice((0, 1))), _other(p, path, n, body[0])
            blocks = {"if": (body, ()), "if-with-else": (body, other), "else": (other, body)}
            body = [If(test, *map(tuple, blocks[name]))]
        elif name in _ROUNDS:
            inner = any(x in _ROUNDS for x in path[depth + 1 :])
            body = [For(2 if inner else _ROUNDS[name], tuple(body))]
        elif name == "while":
            body = _while(p, n + path[:depth].count("while"), body)
        else:
            body = [spelled(name, *body)]
        if depth:  # a block may be alone in the one around it, or first, or last
            looped = path[depth - 1] in _ROUNDS
            other = _turn(p, path, qubit) if looped else _other(p, path, n, body[0])
            body = p.choice([[*body, *other], [*other, *body], *[body] * (not looped)])
    return Link(n, body, spares=path.count("while"))


def _other(p: Pieces, path: Path, n: int, unlike: Operation) -> list[Operation]:
    """A gate of any other kind that the place can hold, if there is one."""
    for _ in p.vocabulary.gates:
        g = p.deal(tuple(path), p.vocabulary.gates)
        if g.name != unlike.name and len(g.qubits) <= n and can_hold(p, path, g):
            return [p.anywhere(g, n)]
    return []


def _turn(p: Pieces, path: Path, qubit: int) -> list[Operation]:
    """A gate that commutes with few others, so that the errors of two rounds do not cancel."""
    names = {g.name: g for g in p.vocabulary.gates if not g.controls}
    liked = (names[x] for x in (*p.shuffled(("ry", "rx")), "h", "x") if x in names)
    return [p.on(g, qubit) for g in liked if can_hold(p, path, g)][:1]


def _while(p: Pieces, spare: int, body: Sequence[Operation]) -> list[Operation]:
    """A loop that runs twice, as it measures and flips a spare qubit; or else just once."""
    name, flip = p.new_bit(), Gate("x", (spare,))
    look = p.measure(spare, name)
    if p.choice(range(4)):
        return [While(has_value(name, 0), (body[0], look, flip, *body[1:]))]
    return [flip, look, While(has_value(name, 1), (body[0], flip, look, *body[1:]))]


def overlapping(p: Pieces, kinds: Sequence[Operation], n: int) -> list[Operation]:
    """A gate of each kind, each sharing a qubit with the one before it."""
    gates = [p.anywhere(kinds[0], n)]
    for kind in kinds[1:]:
        places = [x for x in placements(kind, n) if not set(x).isdisjoint(gates[-1].qubits)]
        gates.append(p.on(kind, *p.choice(places)))
    return gates


def _dealt(
    p: Pieces, path: Path, size: int, every_place: bool
) -> Iterator[tuple[int, list[Operation]]]:
    """Bodies of that size, which have each kind of gate once, or once in each of their places."""
    kinds = [g for g in p.vocabulary.gates if can_hold(p, path, g)]
    for _ in range(0, len(kinds), 1 if every_place else size):
        body = [p.deal((path, size, k * every_place), kinds) for k in range(size)]
        n = width(p, path, max(len(g.qubits) for g in body))
        yield n, overlapping(p, body, n)


def in_one(p: Pieces) -> Iterator[Link]:
    """Each gate alone, first, in the middle and last in each place, and with a condition there.

    Just outside stand the inverses of the first and the last, which must not cancel them.
    """
    for path in paths(p, 1):
        for n, body in _dealt(p, path, 1, True) if "while" not in path else ():
            yield enclosed(p, path, n, body)
        for n, body in _dealt(p, path, 3, True):
            link = enclosed(p, path, n, body)
            yield link._replace(operations=[undone(body[0]), *link.operations, undone(body[-1])])
        coin, whole = "ab"[path[0] in _BRANCHES], path == ("gate_definitions",)
        for n, body in _dealt(p, path, 3, path[0] in MAIN):
            values = [p.choice((0, 1))] * 3 if whole else [p.choice((0, 1)) for _ in body]
            pairs = zip(body, values, strict=True)
            if guarded := [when(op, coin, x) for op, x in pairs if p.vocabulary.conditions(op)]:
                link = enclosed(p, path, n, guarded)
                before, after = (_conditioned(p, n, coin) for _ in range(2))
                yield link._replace(operations=[*before, *link.operations, *after])


def _conditioned(p: Pieces, n: int, coin: str) -> list[Operation]:
    """A gate of any kind under a condition, if the kind can have one."""
    g = p.deal("conditioned", p.vocabulary.gates)
    fits = p.vocabulary.conditions(g) and len(g.qubits) <= n
    return [when(p.anywhere(g, n), coin, p.choice((0, 1)))] if fits else []


def nested(p: Pieces) -> Iterator[Link]:
    """Each gate in each place of two levels, and in some of three."""
    for path in paths(p, 2):
        size, main = 6 if "while" in path else 3, set(path) <= set(MAIN)
        yield from (enclosed(p, path, n, body) for n, body in _dealt(p, path, size, main))
    for path in paths(p, 3):
        for n, body in itertools.islice(_dealt(p, path, 3, False), 2):
            yield enclosed(p, path, n, body)


FAMILIES = (in_one, nested)
