"""Links of gates inside blocks, loops and calls, and inside two or three of those."""

import itertools
from collections.abc import Hashable, Iterator, Sequence

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import For, Gate, If, Operation, While, walk
from noe_ref.conformance.programs.packing import Link
from noe_ref.conformance.programs.spelling import spelled
from noe_ref.conformance.programs.vocabulary import (
    ON_REGISTER,
    Pieces,
    has_value,
    placements,
)

#: Each way to enclose operations, and the features that it needs.
_NEEDS = {
    "if": {"if_"},
    "if-with-else": {"if_"},
    "if-on-register": {"if_", "registers"},
    "else": {"if_"},
    "for": {"for_"},
    "for-once": {"for_"},
    "for-twice": {"for_"},
    "while": {"while_", "registers", "x"},
    "gate_definitions": {"gate_definitions"},
    "subroutines": {"subroutines"},
}
_BRANCHES = ("if", "if-with-else", "if-on-register", "else")
_ROUNDS = {"for": 3, "for-once": 1, "for-twice": 2}
#: The ways that differ most.
MAIN = ("if", "else", "for")

Path = Sequence[str]  # of those ways, the outermost first
Body = tuple[int, list[Operation]]  # a number of qubits, and gates on them


def can_hold(p: Pieces, path: Path, op: Operation) -> bool:
    """Whether the backend takes the operation in such a place."""
    v = p.vocabulary
    if not all(_NEEDS[name] <= v.features for name in path):
        return False
    if len(op.qubits) + path.count("while") > v.max_qubits:
        return False
    parts = [x for x in walk([op]) if not x.blocks]
    if "subroutines" in path:  # which has no way to write an outer bit
        counts = "while" in path[path.index("subroutines") :]
        if counts or any(x.writes for x in parts):
            return False
    if "gate_definitions" in path[:-1] or ("gate_definitions" in path and not isinstance(op, Gate)):
        return False
    parts += [Gate("x", (0,)), p.measure(0, "")] * ("while" in path)
    return set(path).isdisjoint(_BRANCHES) or all(map(v.conditions, parts))


def innermost(p: Pieces, op: Operation) -> list[str]:
    """Those of the main ways that can hold the operation."""
    return [name for name in MAIN if can_hold(p, [name], op)]


def paths(depth: int) -> list[Path]:
    """The ways to enclose so many times over. The deeper they go, the fewer are told apart."""
    names = (list(_NEEDS), [*MAIN, "while", "gate_definitions", "subroutines"], MAIN)[depth - 1]
    return list(itertools.product(names, repeat=depth))


def width(p: Pieces, path: Path, least: int) -> int:
    """How many qubits a link in that place acts on. A while loop needs one more, to count on."""
    return min(p.room_for(least), p.vocabulary.max_qubits - path.count("while"))


def enclosed(p: Pieces, path: Path, n: int, body: Sequence[Operation]) -> Link:
    """The operations on n qubits, in that place. Each `if` on the way tests another coin."""
    qubit = next((op.qubits[-1] for op in body if op.qubits), 0)
    for depth, name in reversed(list(enumerate(path))):
        coin = "abd"[sum(outer in _BRANCHES for outer in path[:depth])]
        if name in ("while", "for-twice") and len(body) > 1:
            body = [body[0], *(x for q in range(n) for x in turn(p, path, q)), *body[1:]]
        if name in _BRANCHES:
            test = ON_REGISTER if name == "if-on-register" else has_value(coin, p.choice((0, 1)))
            other = _other(p, path, n, body[0]) if "else" in name else []
            blocks = (other, body) if name == "else" else (body, other)
            body = [If(test, *map(tuple, blocks))]
        elif name in _ROUNDS:
            inner = any(x in _ROUNDS for x in path[depth + 1 :])
            body = [For(2 if inner else _ROUNDS[name], tuple(body))]
        elif name == "while":
            body = [_twice(p, n + path[:depth].count("while"), body)]
        else:
            body = [spelled(name, *body)]
        if depth:  # a block may be alone in the one around it, or first, or last
            looped = path[depth - 1] in _ROUNDS
            other = turn(p, path, qubit) if looped else _other(p, path, n, body[0])
            body = p.choice([[*body, *other], [*other, *body], *[body] * (not looped)])
    return Link(n, body, spares=path.count("while"))


def _other(p: Pieces, path: Path, n: int, unlike: Operation) -> list[Operation]:
    """A gate of any other kind that the place can hold, if there is one."""
    for _ in p.vocabulary.gates:
        g = p.deal(tuple(path), p.vocabulary.gates)
        if g.name != unlike.name and len(g.qubits) <= n and can_hold(p, path, g):
            return [p.anywhere(g, n)]
    return []


def turn(p: Pieces, path: Path, qubit: int) -> list[Operation]:
    """A gate that commutes with few others, so that the errors of two rounds do not cancel."""
    names = {g.name: g for g in p.vocabulary.gates if not g.controls}
    liked = (names[x] for x in (*p.shuffled(("ry", "rx")), "h", "x") if x in names)
    return [p.on(g, qubit) for g in liked if can_hold(p, path, g)][:1]


def _twice(p: Pieces, spare: int, body: Sequence[Operation]) -> While:
    """A while loop that runs twice, as each round measures a spare qubit and then flips it."""
    name, at = p.new_bit(), 1 if len(body) > 1 else p.choice((0, 1))
    count = p.measure(spare, name), Gate("x", (spare,))
    return While(has_value(name, 0), (*body[:at], *count, *body[at:]))


def _overlapping(p: Pieces, kinds: Sequence[Operation], n: int) -> list[Operation]:
    """A gate of each kind, each sharing a qubit with the one before it."""
    gates = [p.anywhere(kinds[0], n)]
    for kind in kinds[1:]:
        places = [x for x in placements(kind, n) if not set(x).isdisjoint(gates[-1].qubits)]
        gates.append(p.on(kind, *p.choice(places)))
    return gates


def _dealt(p: Pieces, path: Path, size: int, every_place: bool = False) -> Iterator[Body]:
    """Bodies of that size, which have each kind of gate once, or once in each of their places."""
    kinds = [g for g in p.vocabulary.gates if can_hold(p, path, g)]
    deck = object()
    for _ in range(0, len(kinds), 1 if every_place else size):
        body = [p.deal((deck, k * every_place), kinds) for k in range(size)]
        n = width(p, path, max(len(g.qubits) for g in body))
        yield n, _overlapping(p, body, n)


def in_one(p: Pieces) -> Iterator[Link]:
    """Each gate alone, first, in the middle and last in each place.

    Just outside stand the inverses of the first and the last, which must not cancel them.
    """
    for path in paths(1):
        for n, body in _dealt(p, path, 1) if "while" not in path else ():
            yield enclosed(p, path, n, body)
        for n, body in _dealt(p, path, 3, every_place=not path[0].startswith(("for-once", "if-"))):
            link = enclosed(p, path, n, body)
            yield link._replace(
                operations=[p.undone(body[0]), *link.operations, p.undone(body[-1])]
            )


def conditioned_in_one(p: Pieces) -> Iterator[Link]:
    """Each gate with each kind of condition of its own in each place, and just outside it."""
    v = p.vocabulary
    for path, on_register in itertools.product(paths(1), {False, "registers" in v}):
        if on_register and path == ("if-on-register",):
            continue
        coin, main = "ab"[path[0] in _BRANCHES], path[0] in MAIN
        size = 6 if "while" in path else 3
        for n, body in _dealt(p, path, size, main and (path[0] == "else" or not on_register)):
            tests = [
                ON_REGISTER if on_register else has_value(coin, p.choice((0, 1))) for _ in body
            ]
            tests = tests[:1] * size if "gate_definitions" in path else tests  # one call, one test
            pairs = zip(body, tests, strict=True)
            if inside := [op.replace(condition=x) for op, x in pairs if v.conditions(op)]:
                link = enclosed(p, path, n, inside)
                before, after = (_outside(p, n, tests[0], (path, k)) * main for k in range(2))
                yield link._replace(operations=[*before, *link.operations, *after])


def _outside(p: Pieces, n: int, test: Expression, deck: Hashable) -> list[Operation]:
    """A gate of the next kind under the test, if it fits."""
    g = p.deal(deck, p.vocabulary.gates)
    fits = p.vocabulary.conditions(g) and len(g.qubits) <= n
    return [p.anywhere(g, n).replace(condition=test)] if fits else []


def nested(p: Pieces) -> Iterator[Link]:
    """Each gate in each place of two levels, and in some of three."""
    for path in paths(2):
        size = 9 if "while" in path else 3
        yield from (enclosed(p, path, n, body) for n, body in _dealt(p, path, size))
    for path in paths(3):
        for n, body in itertools.islice(_dealt(p, path, 3), 2):
            yield enclosed(p, path, n, body)


FAMILIES = (in_one, conditioned_in_one, nested)
