"""From a circuit's operations to steps that keep the kets small and the branches few.

The circuit is read backwards, keeping the set of *live* wires: the qubits and bits on which the
result still depends. A gate on none of them is left out, any other is put off until the first step
that needs it, and a bit is forgotten after its last use. None of this depends on the values of the
angles, so a circuit keeps its schedule from one call to the next.
"""

import heapq
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from noe_ref.circuits.engine import steps
from noe_ref.circuits.engine.deferring import deferred
from noe_ref.circuits.engine.folding import Fixed, Folded, Item, Movable
from noe_ref.circuits.engine.loops import Loop
from noe_ref.circuits.engine.matrices import Matrices
from noe_ref.circuits.engine.readers import Reader
from noe_ref.circuits.engine.unitaries import GateIf, Gates, LoneGate
from noe_ref.circuits.expressions import Expression, Operand
from noe_ref.circuits.operations import (
    Assign,
    Block,
    For,
    Gate,
    Measure,
    Operation,
    Qubits,
    Reset,
    While,
    walk,
)
from noe_ref.core.autodiff import Array

#: Qubits by their numbers, and bits by their names.
Wires: TypeAlias = set[int | str]

_WIDEST_IF = 4  # qubits: for a wider gate it pays to pick out the kets at which its test holds


class Schedule:
    """The `steps` for a result that consists of some bits, and the states of some qubits.

    Each live bit, and each qubit, has a binary digit of the memory. The bits of the result come
    last and in their order, so that a final memory is its outcome's index. Given `first_spare`, the
    number of a qubit that the circuit does not have, its measurements may be `deferred`.
    """

    def __init__(
        self, operations: Block, bits: Sequence[str], qubits: Qubits, first_spare: int | None
    ) -> None:
        at_the_end = None if first_spare is None else deferred(operations, bits, first_spare)
        operations, holders = at_the_end or (operations, ())
        self._folded, self._keeps_phase = Folded(operations), bool(qubits)
        self._kept: Matrices | None = None
        self.masks: dict[int | str, int] = {name: 1 << k for k, name in enumerate(reversed(bits))}
        self.width = len(bits)
        #: The bit that marks the branches which never leave a loop, or 0 if there is no loop.
        self.endless = self._rejected = 0
        self._asked, self._unwritten = set(bits), (1 << len(bits)) - 1
        self._free: list[int] = []  # masks of bits that are dead, for other bits to use
        self._measurements: list[steps.Measurement] = []
        self._mask((*qubits, *holders))
        self.steps = self._block(self._folded.items, {*bits, *qubits, *holders}, outermost=True)
        self._folded.items.clear()  # the steps hold all that is needed of them
        self.steps += [steps.ReadOut(holders)] if holders else []
        self.postselects = any(step.op.postselect is not None for step in self._measurements)
        for step in self._measurements:
            step.exempt = self.endless | self._rejected

    def matrices(self, new_angles: Array | None) -> Matrices:
        """The matrices that the steps point into. Those of the circuit as written are kept."""
        if new_angles is not None:
            return Matrices(self._folded, new_angles)
        matrices = self._kept or Matrices(self._folded, None)
        self._kept = matrices if matrices.are_plain else None
        return matrices

    def _mask(self, wires: Iterable[int | str]) -> int:
        total = 0
        for wire in wires:
            if wire not in self.masks:
                reuse = self._free and isinstance(wire, str)
                self.masks[wire] = heapq.heappop(self._free) if reuse else self._new_mask()
            total |= self.masks[wire]
        return total

    def _new_mask(self) -> int:
        self.width += 1
        return 1 << (self.width - 1)

    def _block(self, items: list[Item], live: Wires, outermost: bool = False) -> list[steps.Step]:
        """The steps of a block. `live` holds the wires that are live after it, and then before."""
        others: list[steps.Step] = []  # the last first
        gates: list[list[Movable]] = [[]]  # gates[k] come just after others[k]
        settled = [self._unwritten]  # for each of `gates`
        deadline: dict[int, int] = {}  # for each qubit, the gates that its next use waits for
        for item in reversed(items):
            if isinstance(item, Movable):
                if not live.isdisjoint(qubits := item.qubits):
                    if not live.issuperset(qubits):
                        item.finishes = tuple(q for q in qubits if q not in live)
                        live.update(qubits)
                    turn = deadline.get(qubits[0], 0)
                    if deadline and len(qubits) > 1:
                        turn = max([deadline.get(q, 0) for q in qubits])
                        for q in qubits:
                            deadline[q] = turn
                    gates[turn].append(item)
                continue
            wires: Wires = {*item.qubits, *item.bits}
            dead = wires - live
            step = self._step(item, wires, live)
            last = outermost and not others and not gates[0] and not self._keeps_phase
            if step is not None and not (last and isinstance(step, steps.Discard)):
                for wire in dead:
                    step.forget += self.masks.get(wire, 0)
                # In a loop, a bit may still hold the last round's value.
                step.mixes |= not outermost
                step.settled = self._unwritten
                others.append(step)
                gates.append([])
                settled.append(self._unwritten)
                for q in item.qubits:
                    deadline[q] = len(others)
            for name in item.bits if outermost else ():
                if name not in live and name not in self._asked and name in self.masks:
                    heapq.heappush(self._free, self.masks.pop(name))
        self._mask({q for each in gates for gate in each for q in gate.qubits})
        found: list[steps.Step] = []
        while gates:
            waiting, unwritten = gates.pop(), settled.pop()
            found += _in_turn(reversed(waiting), unwritten) if waiting else ()
            if others:
                found.append(others.pop())
        return found

    def _step(self, item: Fixed, wires: Wires, live: Wires) -> steps.Step | None:
        """The step of an operation, or None if nothing depends on it. Updates `live`."""
        op = item.op
        self._mask(item.qubits)
        for name in item.writes:
            if name in self._asked:
                self._unwritten &= ~self.masks[name]
        if (gate := _only_gate(item)) is not None:
            if live.isdisjoint(gate.qubits):
                return None
            is_last_use = not live.issuperset(wires)
            live.update(gate.qubits)
            return GateIf(gate, self._reader(_test(op), live), mixes=is_last_use)
        if item.blocks:
            inner = live & wires
            step = self._flow(item, wires, inner)
            live -= wires
            live |= inner
            return step
        if isinstance(op, Measure):
            return self._measurement(op, live)
        if isinstance(op, Reset):
            live -= wires
            return steps.Discard(op.qubits[0])
        if isinstance(op, Assign):
            masks = [self._mask([name]) if name in live else 0 for name in op.bits]
            live.difference_update(op.bits)
            return steps.Assignment(masks, self._reader(op.value, live)) if any(masks) else None
        if live.isdisjoint(op.qubits) and (op.qubits or not self._keeps_phase):
            return None
        assert isinstance(op, Gate)
        live.update(op.qubits)
        return LoneGate(op, item.place, [self._reader(x, live) for x in op.expressions()])

    def _measurement(self, op: Measure, live: Wires) -> steps.Step | None:
        read = op.bit in live or op.postselect is not None
        if not read and live.isdisjoint(op.qubits):
            return steps.Discard(op.qubits[0]) if op.name == "measure" else None
        step = steps.Measurement(
            op if read else op.replace(error=None), self._mask([op.bit] * read)
        )
        step.mixes = op.bit not in live or op.error is not None
        live.discard(op.bit)
        live.update(op.qubits)
        self._measurements.append(step)
        return step

    def _flow(self, item: Fixed, wires: Wires, live: Wires) -> steps.Step | None:
        op = item.op
        if not isinstance(op, (For, While)):
            elsewhere = set(live)
            then = self._block(item.blocks[0], live)
            otherwise = self._block(item.blocks[1], elsewhere) if item.blocks[1] else []
            live |= elsewhere
            if not then and not otherwise:
                return None
            return steps.Choice(self._reader(_test(op), live), then, otherwise)
        if isinstance(op, For):
            if op.times == 0:
                return None
            live |= _needed(op.body) - _idle(op, live)
            return steps.Repeat(op.times, self._block(item.blocks[0], live))
        if not self.endless:
            self.endless, self._rejected = self._new_mask(), self._new_mask()
        live |= _needed(op.body) - _idle(op, live)
        test, before = self._reader(op.test, live), set(live)
        body = self._block(item.blocks[0], before)
        touched = self._mask(wires) | self.endless | self._rejected
        postselects = any(each.postselect is not None for each in walk(op.body))
        masks = touched, self._mask(before), self.endless, self._rejected
        return Loop(test, body, op.qubits, *masks, postselects)

    def _reader(self, expression: Any, live: Wires) -> Reader:
        bits = expression.bits if isinstance(expression, Expression) else ()
        live.update(bits)
        return Reader(expression, {name: self._mask([name]) for name in bits})


def _test(op: Operation) -> Operand:
    return op.test if op.condition is None else op.condition


def _only_gate(item: Fixed) -> Movable | None:
    """The gate, if all that the item does is to apply a small one where a test holds."""
    match item.blocks:
        case [[gate], []] if isinstance(gate, Movable) and gate.noise is None:
            return gate if len(gate.qubits) <= _WIDEST_IF else None
    return None


def _in_turn(items: Iterable[Movable], settled: int) -> list[steps.Step]:
    """A step for each channel, and for each stretch of gates between them."""
    found: list[steps.Step] = []
    stretch = None
    finished: Qubits = ()
    for item in items:
        if item.noise is not None:
            found.append(steps.Noise(item.noise, finished))
            stretch = None
        elif stretch is None:
            found.append(stretch := Gates([item]))
        else:
            stretch.gates.append(item)
        found[-1].settled = settled
        finished += item.finishes
    return found


def _reads(op: Operation) -> list[str]:
    return [name for expression in op.expressions() for name in expression.bits]


def _needed(block: Block) -> Wires:
    """The wires whose state at the start of a block may matter to it."""
    needed: Wires = set()
    for op in reversed(block):
        if op.condition is None:
            needed.difference_update(op.qubits if isinstance(op, Reset) else op.writes)
        needed.update(_reads(op), *map(_needed, op.blocks))
        if not op.blocks and not isinstance(op, Reset):
            needed.update(op.qubits)
    return needed


def _idle(loop: Operation, live: Wires) -> Wires:
    """A loop's bits that feed nothing but one another, such as a count that nobody reads."""
    operations, used = list(walk([loop])), set(live)
    used.update(name for op in operations if not isinstance(op, Assign) for name in _reads(op))
    used.update(name for op in operations if op.condition is not None for name in op.condition.bits)
    waiting = [op for op in operations if isinstance(op, Assign)]
    while feeding := [op for op in waiting if not used.isdisjoint(op.bits)]:
        waiting = [op for op in waiting if used.isdisjoint(op.bits)]
        used.update(name for op in feeding for name in _reads(op))
    return {name for op in waiting for name in _reads(op) if name not in used}
