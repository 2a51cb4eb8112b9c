"""A test as it is first written down, and the circuits that it becomes for one backend."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from noe_ref import definition
from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Assign, Gate, Measure, Operation
from noe_ref.conformance.programs import aiming, solving
from noe_ref.conformance.programs.contents import Contents
from noe_ref.conformance.programs.vocabulary import Pieces, Vocabulary, has_value, moved

#: A register that is too wide for a table of outcomes. The backend sees it, but it is not judged.
WIDE = "wide"


class Draft(NamedTuple):
    """Operations whose bits have working names, such as "a". One with an index is kept as it is."""

    name: str
    n_qubits: int
    operations: Sequence[Operation]
    #: Gates and measurements follow that show the state of this many qubits. None is all.
    shown: int | None = None
    #: Where a further qubit goes among the others, which nothing touches.
    idle: int | None = None
    #: Smaller tests that stand in for it, if it is refused.
    parts: Sequence["Draft"] = ()

    def circuits(self, vocabulary: Vocabulary) -> Iterator[Circuit]:
        """The circuit, or for a sampled backend up to two that are aimed at different branches."""
        pieces, n = Pieces(vocabulary, self.name), self.n_qubits + (self.idle is not None)
        for ending in self._endings(pieces):
            operations = [*self.operations, *ending]
            if self.idle is not None:
                place = [q for q in range(n) if q != self.idle]
                operations = [moved(op, place) for op in operations]
            if "registers" in vocabulary:
                yield _in_registers(pieces, n, operations)
            elif (recorded := _in_records(operations)) is not None:
                yield Circuit(n, recorded)

    def _endings(self, p: Pieces) -> Iterator[list[Operation]]:
        """Measurements of the qubits shown or, if there is no room, of the last few of them."""
        v, shown = p.vocabulary, range(self.n_qubits if self.shown is None else self.shown)
        if not shown:
            yield []
            return
        room = v.max_measurements - Contents.of(self.operations).n_measurements
        read = shown[-max(room, 1) :] if v.gathers else shown
        gathering = p.entangle(len(shown)) if read != shown else []
        if not v.aims:
            yield [*(gathering or p.stir(*shown)), *p.read(read)]
            return
        for aim in _aims(v, self.n_qubits, [*self.operations, *gathering], len(shown), len(read)):
            yield [*gathering, *aim, *p.read(read)]


def _aims(
    v: Vocabulary, n: int, operations: Sequence[Operation], shown: int, count: int
) -> Iterator[Iterable[Operation]]:
    """Gates for `aiming` at the likeliest branches, and then at the likeliest that differ.

    Branches differ in the bits that conditions read or, if there are none, in the first bit.
    """
    found = Contents.of(operations)
    bits, telling = found.bits, len(found.read) or 1
    tree = solving.run(operations, {(0,) * len(bits): definition.start(None, 2**n)}, n, bits)
    steers = found.read and {"when:ry", "when:rz"} <= v.features
    steers = steers and not (v.whole_registers and any("[" in name for name in bits))
    waiting = sorted(tree, key=lambda values: -round(solving.weight(tree[values]), 9))
    for _ in range(2):
        if chosen := aiming.independent(waiting) if steers else waiting[:1]:
            aims = {x: aiming.to_zero(tree[x].reshape(2**shown, -1), count) for x in chosen}
            yield aiming.steered(aims, [has_value(name, 1) for name in bits])
        waiting = [x for x in waiting if all(x[:telling] != y[:telling] for y in chosen)]


def _in_registers(p: Pieces, n: int, operations: Sequence[Operation]) -> Circuit:
    """The bits make up the register c in any order, or else each that is read is a register."""
    found = Contents.of(operations)
    apart = p.vocabulary.whole_registers or p.choice(range(3)) == 0
    names = {x: x for x in found.bits if "[" in x}
    names |= {x: f"{x}[0]" for x in found.read if apart and x not in names}
    others = [x for x in sorted(found.bits) if x not in names]
    names |= {x: f"c[{k}]" for k, x in enumerate(p.choice((others, p.shuffled(others))))}
    declared = sorted(names.values(), key=lambda name: (name.partition("[")[0], len(name), name))
    hidden = [name for name in declared if name.startswith(f"{WIDE}[")]
    shown = [name for name in declared if name not in hidden]
    return Circuit(n, _renamed(operations, names), shown, hidden)


def _renamed(
    operations: Iterable[Operation], names: dict[str, str], records: Iterator[str] | None = None
) -> Iterator[Operation]:
    """The operations on other bits. Given `records`, each measurement takes the next as its name.

    Unlike `rewriting.renamed`, this renames a condition once for all the gates that have it.
    """
    conditions: dict[int, Expression] = {}
    for op in operations:
        if isinstance(op, Gate):
            if (test := op.condition) is not None:
                if id(test) not in conditions:
                    conditions[id(test)] = test.renamed({x: names[x] for x in test.bits})
                op = op.replace(condition=conditions[id(test)])
            yield op
            continue
        changes: dict[str, Any] = {
            field: x.renamed({name: names[name] for name in x.bits})
            for field in ("condition", "test", "value")
            if isinstance(x := getattr(op, field), Expression)
        }
        if isinstance(op, Measure):
            if records:
                names[op.bit] = next(records)
            changes["bit"] = names[op.bit]
        if isinstance(op, Assign):
            changes["bits"] = tuple(names[name] for name in op.bits)
        conditions.clear()
        yield op.replace(**changes).with_blocks(lambda block: _renamed(block, names, records))


def _in_records(operations: Sequence[Operation]) -> list[Operation] | None:
    """Each measurement makes a new record, and a bit is its latest one. None if it has none."""
    try:
        return list(_renamed(operations, {}, (f"m{k}" for k in itertools.count())))
    except KeyError:
        return None
