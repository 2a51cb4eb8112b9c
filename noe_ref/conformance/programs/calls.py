"""Phrases that define a gate and call it, where the body is one that a tool may recognise.

A tool that inverts, controls or synthesises a defined gate often looks at the body as a whole: that
it is a known gate, a conjugation, a permutation, or diagonal.
"""

import math
from collections.abc import Iterator, Sequence

from noe_ref.circuits.operations import Operation
from noe_ref.circuits.rewriting import inverse
from noe_ref.conformance.programs import identities, manners, textbook
from noe_ref.conformance.programs.modifiers import modified
from noe_ref.conformance.programs.packing import Link
from noe_ref.conformance.programs.phrases import N, gate, operands, said
from noe_ref.conformance.programs.pieces import Pieces, moved

#: Gates that keep a body in one class.
_CLASSES = (
    "x cx swap",
    "cx ccx cswap swap",
    "z s t p rz cz cp crz",
    "cx rz t",
    "h s cx cz",
    "ry cx cry",
    "h t rx ry rz",
)
#: Chains of modifiers. Each body comes under the first two, and under one of the others.
_CHAINS = ("inv", "ctrl", "", "", "pow(2)", "pow(-3)", "negctrl", "inv ctrl", "ctrl inv", "inv inv")
_FORMAL = "abd"


def _bodies(p: Pieces) -> Iterator[Sequence[Operation]]:
    yield from (run for _, run in identities.runs(p))
    yield from (block.operations for block in textbook.blocks())
    for names in _CLASSES:
        for n in (2, N):
            if kinds := [g for g in p.vocabulary.named(names) if len(g.qubits) <= n]:
                run = [p.anywhere(p.deal(names, kinds), n) for _ in range(4)]
                yield run
                yield [*run[: n - 1], p.anywhere(p.choice(kinds), n), *inverse(run[: n - 1])]


def _width(body: Sequence[Operation]) -> int:
    return 1 + max(q for op in body for q in op.qubits)


def _definition(p: Pieces, body: Sequence[Operation], width: int) -> tuple[str, str]:
    """The definition of g#, and the start of a call. The first angle may be its parameter."""
    version = p.vocabulary.version
    manner = p.deal("body", ("", "names" if version == 2 else "inverses"))
    statements, argument, takes_one = [], "", p.chance(0.5)
    for op in body:
        name, angles = manners.call(op, version, manner)
        if angles and takes_one and not argument:
            argument, angles[0] = f"({angles[0]})", "t"
        listed = f"({', '.join(angles)})" * bool(angles)
        statements.append(f"{name}{listed} {', '.join(_FORMAL[q] for q in op.qubits)};")
    head = f"gate g#{'(t)' * bool(argument)} {', '.join(_FORMAL[:width])}"
    return f"{head} {{ {' '.join(statements)} }}", f"g#{argument}"


def of_known_bodies(p: Pieces) -> Iterator[Link]:
    """Each body, called as it is or, in version 3, under modifiers."""
    v = p.vocabulary
    for body in _bodies(p):
        if v.wraps:  # a control may be added, and would show the change
            body = [op.replace(angles=tuple(x % math.tau for x in op.angles)) for op in body]
        width = _width(body)
        # The phase of u, which a control would show, differs between the editions of OpenQASM 3.
        has_room = width < N and all(op.name != "u" for op in body)
        others = [x for x in _CHAINS[2:] if has_room or "ctrl" not in x]
        chains = [*_CHAINS[: 1 + has_room], p.deal("chain", others)] if v.version == 3 else [""]
        definition, call = _definition(p, body, width)
        for chain in map(str.split, chains):
            order = p.shuffled(range(N))
            free, meaning = order[:-width], [moved(op, order[-width:]) for op in body]
            for modifier in reversed(chain):
                meaning = modified(meaning, modifier, free)
            text = f"{definition} ||| {' @ '.join((*chain, call))} {operands(order[len(free) :])};"
            topic = " ".join(["bodies", *sorted({x[:3] for x in chain} - {"inv"})])
            yield from said(p, topic, text, *meaning)


def within_each_other(p: Pieces) -> Iterator[Link]:
    """A gate that calls the inverse of a well-known part, called as it is and inverted."""
    for body in (block.operations for block in textbook.blocks() if p.vocabulary.version == 3):
        width, order = _width(body), p.shuffled(range(N))
        inner, call = (x.replace("g#", "f#") for x in _definition(p, body, width))
        formal = ", ".join(_FORMAL[:width])
        outer = f"gate g# {formal} {{ s a; inv @ {call} {formal}; h b; }}"
        meaning = [moved(op, order) for op in (gate("s", 0), *inverse(body), gate("h", 1))]
        for words, gates in {"": meaning, "inv @ ": [*inverse(meaning)]}.items():
            text = f"{inner} {outer} ||| {words}g# {operands(order[:width])};"
            yield from said(p, "bodies", text, *gates)


FAMILIES = (of_known_bodies, within_each_other)
