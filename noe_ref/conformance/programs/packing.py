"""Many small tests in one circuit.

A fault in one gate of a long chain changes the final state, whatever gates follow. So one circuit
holds dozens of links, and shrinking finds the one that fails. Links of all families are shuffled
together, so each also stands after an arbitrary past and beside arbitrary neighbours.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from noe_ref.circuits.operations import Operation
from noe_ref.conformance.programs.contents import Contents
from noe_ref.conformance.programs.drafts import Draft
from noe_ref.conformance.programs.spelling import Phrase
from noe_ref.conformance.programs.vocabulary import Pieces

#: The working names of bits that are tossed before anything reads them.
COINS = ("a", "b", "d", "r[0]", "r[1]", "r[2]")

_LENGTH = 120  # operations in one circuit
_MOST_BITS = 8  # in one circuit, apart from its readout
_MOST_MIXING = 4  # links in one circuit that each hide a part of what came before


class Link(NamedTuple):
    """Operations that must stay together. They act on n qubits that are in a generic state."""

    n: int
    operations: Sequence[Operation]
    #: Links share a circuit only if they agree in this, which names what a backend may refuse.
    apart: str = ""
    #: It resets, or overwrites a bit, or the like. Few shots show it only if it stands alone.
    mixes: bool = False
    #: It also uses so many qubits after those, which it finds and leaves in |0>.
    spares: int = 0


@dataclass(eq=False)
class _Chain:
    """The links of one circuit so far."""

    links: list[Link] = field(default_factory=list)
    coins: frozenset[str] = frozenset()
    n_measurements: int = 0  # apart from the coins
    bits: frozenset[str] = frozenset()
    length: int = 0
    mixing: int = 0


def packed(p: Pieces, links: Iterable[Link]) -> Iterator[Draft]:
    """Drafts that hold each link once, beside others of the same check."""
    v = p.vocabulary
    pools: dict[tuple[object, ...], list[tuple[Link, Contents]]] = {}
    for link in p.shuffled(links):
        found = Contents.of(link.operations)
        # With few shots, each further branch and each collapse costs a link some of its power.
        alike = (_coins_of(found), link.mixes, bool(found.n_measurements)) if v.sampled else ()
        key = found.check, link.apart, link.n, link.spares, *alike
        pools.setdefault(key, []).append((link, found))
    chains = ((key, chain) for key, pool in pools.items() for chain in _chains(p, pool))
    for k, ((check, *_), chain) in enumerate(chains):
        draft = _draft(p, f"{check}-{k}", chain.links, chain.coins)
        room = draft.n_qubits < v.max_qubits and check != "syntax"  # which names whole registers
        if room and p.deal(check, (True, False, False)):
            draft = draft._replace(idle=p.choice(range(draft.n_qubits + 1)))
        # A backend may refuse one phrase and misread the next.
        alone = [x for x in chain.links if isinstance(x.operations[0], Phrase)]
        parts = [_draft(p, f"{draft.name}-{j}", [x], chain.coins) for j, x in enumerate(alone)]
        yield draft._replace(parts=parts if len(parts) > 1 else ())


def _draft(p: Pieces, name: str, links: Sequence[Link], tossed: Iterable[str]) -> Draft:
    first, body = links[0], [op for link in p.shuffled(links) for op in link.operations]
    tosses = [op for x in p.shuffled(sorted(tossed)) for op in p.coin(x, p.choice(range(first.n)))]
    start = [] if first.mixes and p.vocabulary.sampled else p.entangle(first.n)
    return Draft(name, first.n + first.spares, [*tosses, *start, *body], first.n)


def coins(p: Pieces, operations: Iterable[Operation], qubit: int = 0) -> list[Operation]:
    """A toss for each of COINS that the operations read."""
    read = Contents.of(operations).read
    return [op for name in COINS if name in read for op in p.coin(name, qubit)]


def _coins_of(found: Contents) -> frozenset[str]:
    return frozenset(found.inputs).intersection(COINS)


def _chains(p: Pieces, pool: list[tuple[Link, Contents]]) -> list[_Chain]:
    """Each link goes into the first chain that has room, those that measure most going first."""
    v, n = p.vocabulary, pool[0][0].n
    least_read = 1 if v.gathers else n
    room = v.max_measurements - (n if v.sampled else least_read)
    most_mixing = 1 if v.sampled or not v.generic else _MOST_MIXING
    full: list[_Chain] = []
    filling: list[_Chain] = []
    for link, found in sorted(pool, key=lambda pair: -pair[1].n_measurements):
        tossed, measured, bits = _coins_of(found), found.n_measurements, found.bits
        if len(tossed) + measured + least_read > v.max_measurements:
            continue
        for chain in filling:
            before = chain.n_measurements + len(chain.coins)
            after = chain.n_measurements + len(chain.coins | tossed) + measured
            fits = after <= max(room, before) and chain.mixing + link.mixes <= most_mixing
            if fits and len(chain.bits.union(bits)) <= _MOST_BITS:
                break
        else:
            filling.append(chain := _Chain())
        chain.links.append(link)
        chain.coins |= tossed
        chain.bits = chain.bits.union(bits)
        chain.n_measurements += measured
        chain.length += found.length
        chain.mixing += link.mixes
        if chain.length >= _LENGTH:
            filling.remove(chain)
            full.append(chain)
    return full + filling
