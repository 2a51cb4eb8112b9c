"""A circuit with each run of one-qubit gates folded into the two-qubit gate that follows it."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import Block, Channel, For, Gate, Measure, Operation, Qubits
from noe_ref.core import limits
from noe_ref.core.autodiff import traced

STEPS = limits.Limit(2**23, "operations, with its loops written out")

_LONGEST = 4  # gates in a run: every run is padded to the longest
_WRITTEN_OUT = 5  # qubits: a wider gate's controls are not written into its matrix


def _codes(width: int) -> dict[str, int]:
    names = [name for name in WIDTHS if WIDTHS[name] == width and N_ANGLES[name] <= 1]
    return {name: code for code, name in enumerate(names)}


#: A number for each gate that can be folded: on one qubit, and on two.
SINGLES, PAIRS = _codes(1), _codes(2)


@dataclass(slots=True)
class Movable:
    """What can be put off: a run or a pair at its place in their table, one gate, or noise."""

    qubits: Qubits
    place: int  # for one gate, that of its first angle
    gate: Gate | None = None
    noise: Channel | None = None
    #: Those of its qubits on which nothing depends after it. The schedule finds them.
    finishes: Qubits = ()


@dataclass(slots=True)
class Fixed:
    """An operation that keeps its turn, with its folded blocks or the place of its first angle.

    One with a condition has the two blocks of an `if`: itself without the condition, and nothing.
    """

    op: Operation
    qubits: Qubits
    #: The bits that it or its blocks read or write, and those that they write.
    bits: Collection[str]
    writes: Collection[str]
    blocks: Sequence[list["Item"]] = ()
    place: int = 0


Item: TypeAlias = Movable | Fixed


class Folded:
    """A circuit's `items`, and the tables that they point into."""

    def __init__(self, operations: Block) -> None:
        self.angles: list[Any] = []
        #: Its other numbers, each with how many of its axes are not the batch's.
        self.others: list[tuple[Any, int]] = []
        self._codes, self._places = [SINGLES["id"]], [0]
        self._runs: list[list[int]] = [[0]]
        self._pairs: list[tuple[int, int, int, int]] = []
        self.items, n_steps = self._fold(operations)
        STEPS.check(n_steps, "this circuit", "use fewer rounds")
        #: The angles that are not plain numbers, and so may be traced or batched.
        self.arrays = [x for x in self.angles if type(x) is not float]
        #: Each one-qubit gate's code and the place of its angle, or 0. The first is the identity.
        self.singles = np.array([self._codes, self._places])
        #: A column for each run, with its places in `singles`. The first run is empty.
        self.runs = np.array(list(itertools.zip_longest(*self._runs, fillvalue=0)))
        #: Each two-qubit gate's code, the place of its angle, and the run before each qubit.
        self.pairs = np.array(self._pairs, np.intp).reshape(-1, 4).T
        del self._runs, self._pairs  # a circuit keeps its tables, but need not keep these lists

    def _fold(self, operations: Block) -> tuple[list[Item], int]:
        """The items of a block, and how many operations it takes to run."""
        angles, codes, places, runs = self.angles, self._codes, self._places, self._runs
        singles, pairs, n_steps = SINGLES, PAIRS, len(operations)
        items: list[Item] = []
        growing: dict[int, int] = {}  # each qubit's run, until something else needs the qubit
        for op in operations:
            name, qubits, turns, place = op.name, op.qubits, op.angles, len(angles)
            plain = (
                op.condition is None
                and not op.controls
                and not (turns and type(turns[0]) is Expression)
            )
            if plain and name in singles:
                qubit = qubits[0]
                if qubit in growing and len(run := runs[growing[qubit]]) < _LONGEST:
                    run.append(len(codes))
                else:
                    if qubit in growing:
                        items.append(Movable(qubits, growing[qubit]))
                    growing[qubit] = len(runs)
                    runs.append([len(codes)])
                codes.append(singles[name])
                places.append(place if turns else 0)
                angles += turns
            elif plain and name in pairs:
                items.append(Movable(qubits, len(self._pairs)))
                before = growing.pop(qubits[0], 0), growing.pop(qubits[1], 0)
                self._pairs.append((pairs[name], place if turns else 0, *before))
                angles += turns
            else:
                for q in qubits:
                    if q in growing:
                        items.append(Movable((q,), growing.pop(q)))
                item, inner = self._item(op)
                items.append(item)
                n_steps += inner
        for q, place in growing.items():
            items.append(Movable((q,), place))
        return items, n_steps

    def _item(self, op: Operation) -> tuple[Item, int]:
        qubits, place = op.qubits, len(self.angles)
        expressions, writes = op.expressions(), op.writes
        bits = writes
        for expression in expressions:
            bits += expression.bits
            if expression.is_traced:
                self.others += [(x, 0) for x in expression.constants() if traced(x)]
        if op.condition is not None:
            return self._flow(op, bits, [(op.replace(condition=None),), ()])
        if op.blocks:
            return self._flow(op, bits, op.blocks)
        if isinstance(op, Gate):
            self.angles += [x for x in op.angles if type(x) is not Expression]
            self.others += [(op.unitary, 2)] * (op.unitary is not None)
            wide = op.controls and len(qubits) > _WRITTEN_OUT
            if qubits and not wide and not expressions:
                return Movable(qubits, place, op), 0
        elif isinstance(op, Channel):
            self.others += [(op.operators, 3), (op.weights, 1)]
            return Movable(qubits, place, noise=op), 0
        elif isinstance(op, Measure) and op.error:
            self.others += [(chance, 0) for chance in op.error]
        return Fixed(op, qubits, bits, writes, (), place), 0

    def _flow(
        self, op: Operation, bits: Iterable[str], blocks: Iterable[Block]
    ) -> tuple[Fixed, int]:
        folded, n_steps, bits, writes = [], 1, set(bits), set[str]()
        for block in blocks:
            items, size = self._fold(block) if block else ([], 0)
            folded.append(items)
            n_steps += size
            for item in items:
                if isinstance(item, Fixed):
                    bits.update(item.bits)
                    writes.update(item.writes)
        times = op.times if isinstance(op, For) else 1
        return Fixed(op, op.qubits, bits, writes, folded), n_steps * times
