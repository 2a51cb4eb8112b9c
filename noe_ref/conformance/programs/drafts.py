"""A test as it is first written down, and the circuits that it becomes for one backend."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from noe_ref import definition
from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.expressions import Expression, register, register_names
from noe_ref.circuits.operations import Assign, Gate, If, Measure, Operation
from noe_ref.circuits.printing import registers
from noe_ref.conformance.programs import aiming, solving
from noe_ref.conformance.programs.contents import Contents
from noe_ref.conformance.programs.lowering import lowered
from noe_ref.conformance.programs.pieces import Pieces, has_value
from noe_ref.conformance.programs.vocabulary import Vocabulary

#: A register that is too wide for a table of outcomes. The backend sees it, but it is not judged.
WIDE = "wide"
_MOST_AIMED = 4  # branches


class Draft(NamedTuple):
    """Operations whose bits have working names, such as "a". One with an index is kept as it is."""

    name: str
    n_qubits: int
    operations: Sequence[Operation]
    #: Gates and measurements follow that show the state of this many qubits. None is all.
    shown: int | None = None
    #: The number that each qubit has in the circuit. Any further qubits stay idle.
    places: Sequence[int] | None = None
    #: Smaller tests that stand in for it, if it is refused.
    parts: Sequence["Draft"] = ()
    #: What comes between the aim and the final measurements. It keeps their answers certain.
    closing: Sequence[Operation] = ()
    #: Whether a sampled backend gets the gates of `aiming` before the final measurements.
    may_aim: bool = True
    #: The check that it belongs to, where its contents do not tell.
    check: str = ""

    def circuits(self, vocabulary: Vocabulary) -> Iterator[Circuit]:
        """The circuit, or for a sampled backend up to two that are aimed at different branches."""
        pieces, places = Pieces(vocabulary, self.name), self.places or range(self.n_qubits)
        for ending in self._endings(pieces):
            operations = [*self.operations, *ending]
            if vocabulary.usable != vocabulary.features:
                operations = lowered(operations, vocabulary.features)
            operations = _as_blocks(operations) if vocabulary.only_blocks else operations
            found = Contents.of(operations)
            if "registers" in vocabulary:
                names = _in_registers(pieces, found)
                declared = _declared(names.values())
                hidden = [name for name in declared if name.startswith(f"{WIDE}[")]
                shown = [name for name in declared if name not in hidden]
                yield Circuit(len(places), _Placing(places, names)(operations), shown, hidden)
            elif not found.inputs and found.names.isdisjoint(("assign", "while_")):
                yield Circuit(len(places), _Placing(places, None)(operations))

    def _endings(self, p: Pieces) -> Iterator[list[Operation]]:
        """Measurements of the qubits shown or, if there is no room, of the last few of them."""
        v, shown = p.vocabulary, range(self.n_qubits if self.shown is None else self.shown)
        if not shown:
            yield []
            return
        room = v.max_measurements - Contents.of(self.operations).n_measurements
        read = shown[-max(room, 1) :]
        if not (v.aims and self.may_aim):
            yield [*(p.stir(*shown) if read == shown else p.entangle(len(shown))), *p.read(read)]
            return
        # A backend that loses the whole program reads zeros, so those must not be the right answer.
        closing = self.closing or [Gate("x", (p.choice(read),))] * ("x" in v)
        for aim in _aims(v, self, len(shown), len(read)):
            yield [*aim, *closing, *p.read(read)]


def _as_blocks(operations: Iterable[Operation]) -> list[Operation]:
    """The operations with an `if` in place of each condition."""
    return [
        op.with_blocks(_as_blocks)
        if op.condition is None
        else If(op.condition, (op.replace(condition=None),))
        for op in operations
    ]


def _aims(v: Vocabulary, draft: Draft, shown: int, count: int) -> Iterator[Iterable[Operation]]:
    """Gates for `aiming` at the likeliest branches together or, failing that, at two in turn."""
    found, n = Contents.of([*draft.operations, *draft.closing]), draft.n_qubits
    bits = found.bits
    tree = solving.run(draft.operations, {(0,) * len(bits): definition.start(None, 2**n)}, n, bits)
    branches = sorted(tree, key=lambda values: -round(solving.weight(tree[values]), 9))

    def aim(values: tuple[int, ...]) -> list[Gate]:
        return aiming.to_zero(tree[values].reshape(2**shown, -1), count)

    if branches and found.read and {"when:ry", "when:rz"} <= v.usable:
        blank = dict.fromkeys(_declared(bits), 0)
        memories = [blank | dict(zip(bits, x, strict=True)) for x in branches[:_MOST_AIMED]]
        tests = list(_telling(bits, memories))
        table = np.array([[test.evaluate(memory) for test in tests] for memory in memories], int)
        rows, columns = aiming.independent(table)
        aims = {tuple(table[k, columns]): aim(branches[k]) for k in rows}
        yield aiming.steered(aims, [tests[k] for k in columns])
        return
    # The second differs in the bits that conditions read or, if there are none, in the first bit.
    telling = len(found.read) or 1
    others = [x for x in branches if x[:telling] != branches[0][:telling]]
    yield from map(aim, [branches[0], *others[:1]] if branches else [])


def _telling(bits: Sequence[str], memories: Sequence[dict[str, int]]) -> Iterator[Expression]:
    """Tests that tell branches apart: of each lone bit, and of each value that a register has."""
    yield from (has_value(name, 1) for name in bits if "[" not in name)
    for name, size in registers(x for x in _declared(bits) if "[" in x):
        whole = register(name, size or 1)
        yield from (whole == value for value in dict.fromkeys(map(whole.evaluate, memories)))


def _declared(bits: Iterable[str]) -> list[str]:
    """The bits in order, with the others of their registers."""
    sizes: dict[str, int] = {}
    for stem, _, index in (name.rstrip("]").partition("[") for name in bits):
        sizes[stem] = max(sizes.get(stem, 0), int(index or -1) + 1)
    return [
        x for stem, k in sorted(sizes.items()) for x in (register_names(stem, k) if k else [stem])
    ]


def _in_registers(p: Pieces, found: Contents) -> dict[str, str]:
    """The bits make up the register c in any order, or else each that is read is a register."""
    v = p.vocabulary
    apart = v.whole_registers or (p.choice(range(3)) == 0 and not v.one_register)
    names = {x: x for x in found.bits if "[" in x}
    names |= {x: f"{x}[0]" for x in found.read if apart and x not in names}
    others = [x for x in sorted(found.bits) if x not in names]
    return names | {x: f"c[{k}]" for k, x in enumerate(p.choice((others, p.shuffled(others))))}


class _Placing:
    """Puts operations on their final qubits and bits.

    Without `names`, each measurement makes a new record, and a bit stands for its latest one.
    """

    def __init__(self, places: Sequence[int], names: dict[str, str] | None) -> None:
        self._places, self._names = places, names or {}
        self._records = None if names is not None else 0
        self._tests: dict[int, Expression] = {}  # by identity, as many gates share each

    def __call__(self, operations: Iterable[Operation]) -> list[Operation]:
        return [self._placed(op) for op in operations]

    def _placed(self, op: Operation) -> Operation:
        if type(op) is Gate and op.condition is None:  # as most are
            qubits = tuple([self._places[q] for q in op.qubits])
            return op if qubits == op.qubits else op.replace(qubits=qubits)
        changes: dict[str, Any] = {}
        for field in ("condition",) if isinstance(op, Gate) else ("condition", "test", "value"):
            if isinstance(x := getattr(op, field), Expression):
                changes[field] = self._renamed(x)
        if op.blocks:
            return op.replace(**changes).with_blocks(self)
        if isinstance(op, Assign):
            return op.replace(bits=tuple(self._names[name] for name in op.bits), **changes)
        if isinstance(op, Measure):
            if self._records is not None:
                self._names[op.bit], self._records = f"m{self._records}", self._records + 1
                self._tests.clear()
            changes["bit"] = self._names[op.bit]
        if (qubits := tuple([self._places[q] for q in op.qubits])) != op.qubits:
            changes["qubits"] = qubits
        return op.replace(**changes) if changes else op

    def _renamed(self, x: Expression) -> Expression:
        if id(x) not in self._tests:
            same = all(self._names[name] == name for name in x.bits)
            self._tests[id(x)] = x if same else x.renamed(self._names)
        return self._tests[id(x)]
