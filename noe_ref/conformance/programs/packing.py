"""Many small tests of gates in one circuit.

A fault in one gate of a long chain changes the final state, whatever gates follow. So one circuit
holds dozens of links, and shrinking finds the one that fails. Links of all families are shuffled
together, so each also stands after an arbitrary past and beside arbitrary neighbours.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from noe_ref.circuits.operations import Operation
from noe_ref.conformance.programs.contents import Contents
from noe_ref.conformance.programs.drafts import Draft
from noe_ref.conformance.programs.pieces import Pieces
from noe_ref.conformance.programs.spelling import Layout, Phrase

#: The working names of bits that are tossed before anything reads them.
COINS = ("a", "b", "d", "r[0]", "r[1]", "r[2]")

_LENGTH = 120  # operations in one circuit
_IN_PART = ("controls", "expressions")  # many backends have only some of these


class Link(NamedTuple):
    """Gates that must stay together. They act on n qubits that are in a generic state."""

    n: int
    operations: Sequence[Operation]
    #: Links share a circuit only if they agree in this, which names what a backend may refuse.
    apart: str = ""
    #: How its circuit is written. They must agree in this too.
    layout: Layout | None = None


def packed(p: Pieces, links: Iterable[Link]) -> Iterator[Draft]:
    """Drafts that hold each link once, beside others of the same check that read the same bits."""
    v = p.vocabulary
    pools: dict[tuple[object, ...], list[list[Link]]] = {}
    lengths: dict[tuple[object, ...], int] = {}
    for link in p.shuffled(links):
        found = Contents.of(link.operations)
        if len(set(COINS) & set(found.read)) + (1 if v.gathers else link.n) > v.max_measurements:
            continue
        check = "syntax" if link.layout else found.check
        key = check, link.apart, link.layout, link.n, frozenset(found.read)
        if lengths.get(key, _LENGTH) >= _LENGTH:
            pools.setdefault(key, []).append([])
            lengths[key] = 0
        pools[key][-1].append(link)
        lengths[key] += found.length
    chains = ((key[0], chain) for key, pool in pools.items() for chain in pool)
    for k, (name, chain) in enumerate(chains):
        draft = _draft(p, f"{name}-{k}", chain)
        # A backend may refuse one phrase, control or test, and get the next one wrong.
        alone = [x for x in chain if isinstance(x.operations[0], Phrase) or x.apart in _IN_PART]
        parts = [_draft(p, f"{draft.name}-{j}", [x]) for j, x in enumerate(alone)]
        yield draft._replace(parts=parts if len(parts) > 1 else ())


def coins(p: Pieces, operations: Iterable[Operation], qubits: int = 1) -> list[Operation]:
    """A toss for each of COINS that the operations read, on any of the first so many qubits."""
    read = Contents.of(operations).read
    return [op for name in COINS if name in read for op in p.coin(name, p.choice(range(qubits)))]


def _draft(p: Pieces, name: str, links: Sequence[Link]) -> Draft:
    n, body = links[0].n, [op for link in links for op in link.operations]
    layout = [links[0].layout] if links[0].layout else []
    return Draft(name, n, [*layout, *coins(p, body, n), *p.entangle(n), *body])
