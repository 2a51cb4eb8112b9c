"""Links of gates side by side, which an optimiser may wrongly merge, cancel or exchange."""

import itertools
import math
from collections.abc import Iterator, Sequence

from noe_ref.circuits.operations import Operation, Qubits
from noe_ref.conformance.programs import enclosures, solving
from noe_ref.conformance.programs.packing import Link
from noe_ref.conformance.programs.vocabulary import (
    ON_REGISTER,
    Pieces,
    batches,
    has_value,
    is_common,
    moved,
    placements,
    when,
)

_ARMS = 12  # of one star
_WIDEST = 3  # qubits, of two gates together


def _overlaps(hub: Operation, other: Operation, n: int) -> list[Qubits]:
    """Each way for the other gate to share qubits with the hub, which is on the first of n."""
    found, width = [], len(hub.qubits)
    for qubits in placements(other, n):
        own = [q for q in qubits if q >= width]
        if len(own) < len(qubits) and own == list(range(width, width + len(own))):
            found.append(qubits)
    return found


def _stars(
    p: Pieces, hub: Operation, arms: Sequence[Operation], undoing: bool = False
) -> Iterator[tuple[int, list[Operation]]]:
    """A B A C A D A ... on arbitrary qubits, for the hub A and the arms B, C and D.

    That has each arm before the hub, after it, and between two of it. Across an arm that it does
    not commute with, a rotation becomes its inverse, as does any hub if `undoing`.
    """

    def size(arm: Operation) -> int:
        return max(*hub.qubits, *arm.qubits) + 1

    for least, alike in itertools.groupby(sorted(p.shuffled(arms), key=size), size):
        for batch in batches(alike, _ARMS):
            n = min(p.room_for(least), max(least, _WIDEST))
            place = p.shuffled(range(n))
            star = [centre := moved(hub, place)]
            twin = p.undone(centre)
            for arm in batch:
                if (undoing or hub.angles) and not solving.commute(hub, arm, least):
                    centre, twin = twin, centre
                star += [moved(arm, place), centre]
            yield n, star


def _arms(p: Pieces, hub: Operation, kinds: Sequence[Operation]) -> list[Operation]:
    """Each kind in each overlap with the hub. Where either has `controls`, in only one."""
    arms = []
    for g in kinds:
        overlaps = _overlaps(hub, g, min(_WIDEST, p.vocabulary.max_qubits))
        every = g.name == hub.name or not (g.controls or hub.controls)
        arms += [p.on(g, *qubits) for qubits in (overlaps if every else [p.choice(overlaps)])]
    return arms


def _halved(p: Pieces, hub: Operation, kinds: Sequence[Operation]) -> list[Operation]:
    """Arms for the kinds from the hub's on, as the earlier have had it for an arm.

    Two common gates meet in each overlap, and others in one.
    """
    n, arms = min(_WIDEST, p.vocabulary.max_qubits), []
    for g in itertools.dropwhile(lambda g: g is not hub, kinds):
        overlaps = _overlaps(hub, g, n)
        every = is_common(g) and is_common(hub)
        arms += [p.on(g, *qubits) for qubits in (overlaps if every else [p.choice(overlaps)])]
    return arms


def in_pairs(p: Pieces) -> Iterator[Link]:
    """Each two gates that share qubits in each way, also with a condition on one of them."""
    v = p.vocabulary
    conditioned = list(filter(v.conditions, v.gates))
    for g in v.gates:
        hub, common = p.on(g), list(filter(is_common, v.gates))
        stars = [*_stars(p, hub, _arms(p, hub, v.gates))]
        stars += _stars(p, hub, [when(x) for x in _arms(p, hub, conditioned)])
        if p.undone(g).name != g.name:
            stars += _stars(p, hub, _arms(p, hub, common), undoing=True)
        if is_common(g):
            on_zero = _arms(p, hub, list(filter(is_common, conditioned)))
            stars += _stars(p, hub, [when(x, "a", 0) for x in on_zero])
        beyond = [x for x in common if len(g.qubits) + len(x.qubits) <= min(_WIDEST, v.max_qubits)]
        apart = [p.on(x, *(q + len(g.qubits) for q in x.qubits)) for x in beyond]
        yield from itertools.starmap(Link, [*stars, *_stars(p, hub, apart)])


def conditioned_pairs(p: Pieces) -> Iterator[Link]:
    """Each two gates under the same condition, and common ones under different conditions."""
    kinds = list(filter(p.vocabulary.conditions, p.vocabulary.gates))
    for g in kinds:
        value = p.choice((1, 1, 0))
        hub, arms = when(p.on(g), "a", value), _halved(p, g, kinds)
        stars = [*_stars(p, hub, [when(x, "a", value) for x in arms])]
        stars += _stars(p, hub, [when(x, "b") for x in arms if is_common(x) and is_common(g)])
        yield from itertools.starmap(Link, stars)


def enclosed_pairs(p: Pieces) -> Iterator[Link]:
    """Each two gates in one of the main blocks, and common ones in each block, loop and call."""
    v, main = p.vocabulary, ("if", "else", "for-twice")
    for name in (*main, "while", "gate_definitions", "subroutines"):
        kinds = [g for g in v.gates if is_common(g) and enclosures.can_hold(p, [name], g)]
        for g in kinds:
            for n, star in _stars(p, p.on(g), _halved(p, g, kinds)):
                if n + (name == "while") <= v.max_qubits:
                    yield enclosures.enclosed(p, [name], n, star)
    kinds = [g for g in v.gates if enclosures.innermost(p, g)]
    for g in kinds:
        rare = [x for x in _halved(p, g, kinds) if not (is_common(g) and is_common(x))]
        for n, star in _stars(p, p.on(g), rare):
            if names := [x for x in main if all(enclosures.can_hold(p, [x], op) for op in star)]:
                yield enclosures.enclosed(p, [p.deal(g.name, names)], n, star)


def in_triples(p: Pieces) -> Iterator[Link]:
    """Each three common gates in a row, on one qubit and its links to a second."""
    kinds = [g for g in p.vocabulary.gates if is_common(g)]
    kinds += [g.replace(qubits=(1, 0)) for g in kinds if g.name == "cx"]
    # Always taking the last letter that makes a new triple gives each once: a de Bruijn sequence.
    word, seen = [0, 0, 0], {(0, 0, 0)}
    while new := [k for k in range(len(kinds)) if (*word[-2:], k) not in seen]:
        word.append(new[-1])
        seen.add((word[-3], word[-2], word[-1]))
    for start in range(0, len(word) - 2, 2 * _ARMS) if kinds else ():
        n = p.room_for(1)
        place = p.shuffled(range(n))
        run = (kinds[k] for k in word[start : start + 2 * _ARMS + 2])
        yield Link(n, [moved(p.on(g), place) for g in run])


def repeated(p: Pieces) -> Iterator[Link]:
    """A gate and its inverse, which cancel only under the same condition; and runs of a gate."""
    one, zero = has_value("a", 1), has_value("a", 0)
    pairs = [(one, x) for x in (one, zero, has_value("b", 1), None)] + [(None, one), (zero, zero)]
    pairs += [(ON_REGISTER, ON_REGISTER)] * ("registers" in p.vocabulary)
    for g in p.vocabulary.gates:
        n = p.room_for(len(g.qubits))
        op = p.anywhere(g, n)
        runs = [[op, p.undone(op)], *([op] * k for k in (2, 3, 4, 5))]
        if len(op.angles) == 1:  # a whole turn is not nothing under a control
            runs += [[op, op.replace(angles=(k * math.pi - op.angle,))] for k in (1, 2)]
        for tests, second in itertools.product(pairs * p.vocabulary.conditions(g), p.twins(op)):
            runs.append([op.replace(condition=tests[0]), second.replace(condition=tests[1])])
        turn = p.stir(op.qubits[0])[:1]
        runs += [[*turn, x, *turn] for x in p.guarded(op)[2:]]
        # Between two such runs, an error that is its own inverse must not cancel.
        yield from (Link(n, [*run, *p.stir(op.qubits[-1])[:1]]) for run in runs)


def in_parallel(p: Pieces) -> Iterator[Link]:
    """Each gate beside its like on other qubits, and then again, with each kind of condition."""
    for g in p.vocabulary.gates:
        width = len(g.qubits)
        for kind in p.guarded(g) if 2 * width <= p.vocabulary.max_qubits else ():
            n = max(p.room_for(width), 2 * width)
            order = p.shuffled(range(n))
            places = order[:width], order[width : 2 * width], order[:width]
            first, *others = (p.on(g, *x).replace(condition=kind.condition) for x in places)
            turns = [op for q in order[: 2 * width : width] for op in p.stir(q)[:1]]
            yield Link(n, [first, others[0], *turns, others[1], p.on(g, *places[1]), *turns])
            yield Link(n, [p.on(g, *places[0]), p.on(g, *places[1]), first, *turns])


FAMILIES = (in_pairs, in_parallel, conditioned_pairs, enclosed_pairs, in_triples, repeated)
