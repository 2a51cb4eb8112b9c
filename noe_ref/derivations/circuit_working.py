"""The numbers of a circuit's derivation: a list of branches, each with its bits and its state.

Noise, a reset and a misreading split a branch as a measurement does, though no bit tells the parts
apart. So a ket stays a ket, and the parts are added up only in the distribution of the bits.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.expressions import Expression, evaluate
from noe_ref.circuits.operations import (
    Block,
    Channel,
    For,
    If,
    Measure,
    Operation,
    Reset,
    While,
)
from noe_ref.core.autodiff import Array, traced
from noe_ref.core.gates import PAULIS, pauli
from noe_ref.core.limits import Limit
from noe_ref.definition import effects, on
from noe_ref.derivations.arithmetic import NO_GRADIENT, Arithmetic
from noe_ref.derivations.working import Branch, branch_of

OPERATIONS = Limit(100, "operations, counting each round of a loop")
BRANCHES = Limit(64, "branches")
TOO_LARGE = "that is too large to read, so call circuit.outcomes or noe-ref run instead"
# Once some branches have left a loop, it is shown for up to _ROUNDS rounds while _FEW remain in it.
_ROUNDS, _FEW = 3, 2


class Condition(NamedTuple):
    """What decides whether a block acts on a branch. It is tested when the block begins."""

    test: Any  # an expression of the bits, or a number
    holds: bool = True  # False for an `else` block
    round: int = 0  # in a `while` loop, counting from 1


Conditions = tuple[Condition, ...]


class Event(NamedTuple):
    """One way in which an operation can go."""

    operator: Array  # on the whole register
    written: dict[str, int]  # the bits that it sets
    note: str  # what happened, where no bit says


@dataclass(frozen=True, eq=False)
class History:
    """One branch, and all that has happened on it."""

    memory: dict[str, int]
    held: Array  # normalised
    branch: Branch
    events: dict[int, Event]  # by step, where that could go more than one way
    acted: bool = False  # whether the latest step acted on it
    tests: tuple[bool, ...] = ()  # whether it passed that of each `if` or loop that it is in


class Stage(NamedTuple):
    """An operation, and the branches after it. A While stands for leaving those still in it."""

    op: Operation
    conditions: Conditions  # those of the blocks that it is in
    histories: list[History]


class CircuitWorking:
    """Runs a circuit an operation at a time, and keeps every stage."""

    def __init__(self, circuit: Circuit, state: Array, arithmetic: Arithmetic) -> None:
        self.stages: list[Stage] = []
        self._n_qubits, self._arithmetic = circuit.n_qubits, arithmetic
        self._blocks_run = itertools.count(1)  # which bounds a loop with nothing in it
        held, memory = arithmetic.hold(state), dict.fromkeys(circuit.bits + circuit.hidden_bits, 0)
        #: The branches that reach the end.
        self.histories = [History(memory, held, branch_of(arithmetic, (), held, 1), {})]
        self._run(circuit.operations, ())

    @property
    def is_cut_short(self) -> bool:
        """Whether some branches were left in a loop, and not followed to the end."""
        return any(isinstance(stage.op, While) for stage in self.stages)

    def _run(self, block: Block, conditions: Conditions) -> None:
        OPERATIONS.check(next(self._blocks_run) / 4, "explaining this circuit", TOO_LARGE)
        for op in block:
            if op.condition is not None:
                self._branch_on(
                    Condition(op.condition), (op.replace(condition=None),), (), conditions
                )
            elif isinstance(op, If):
                self._branch_on(Condition(op.test), op.then, op.otherwise, conditions)
            elif isinstance(op, For):
                for _ in range(op.times):
                    self._run(op.body, conditions)
            elif isinstance(op, While):
                self._loop(op, conditions)
            else:
                self._step(op, conditions)

    def _branch_on(
        self, new: Condition, then: Block, otherwise: Block, conditions: Conditions
    ) -> None:
        self._set_tests(lambda h: (*h.tests, _passes(h, new.test)))
        self._run(then, (*conditions, new))
        if otherwise:
            self._set_tests(lambda h: (*h.tests[:-1], not h.tests[-1]))
            self._run(otherwise, (*conditions, new._replace(holds=False)))
        self._set_tests(lambda h: h.tests[:-1])

    def _loop(self, op: While, conditions: Conditions) -> None:
        for done in itertools.count():
            inside = [_passes(history, op.test) for history in self.histories if all(history.tests)]
            if not any(inside):
                return
            if not all(inside) and done >= (_ROUNDS if sum(inside) <= _FEW else 1):
                marked = [replace(h, acted=_passes(h, op.test)) for h in self.histories]
                self.stages.append(Stage(op, conditions, marked))
                self.histories = [history for history in marked if not history.acted]
                return
            self._branch_on(Condition(op.test, round=done + 1), op.body, (), conditions)

    def _set_tests(self, tests: Callable[[History], tuple[bool, ...]]) -> None:
        self.histories = [replace(history, tests=tests(history)) for history in self.histories]

    def _step(self, op: Operation, conditions: Conditions) -> None:
        OPERATIONS.check(len(self.stages) + 1, "explaining this circuit", TOO_LARGE)
        after = [child for history in self.histories for child in self._children(op, history)]
        BRANCHES.check(len(after), "explaining this circuit", TOO_LARGE)
        self.stages.append(Stage(op, conditions, after))
        self.histories = [history for history in after if not is_discarded(op, history)]

    def _children(self, op: Operation, before: History) -> Iterator[History]:
        arithmetic, memory = self._arithmetic, before.memory
        if not all(before.tests):
            yield replace(before, branch=before.branch._replace(conditional=1), acted=False)
            return
        children, total = [], before.branch.probability
        for event in _events(op, memory, self._n_qubits):
            image = arithmetic.apply(arithmetic.converted(event.operator)[None], before.held)
            read = (event.written[op.bit],) if isinstance(op, Measure) else ()
            one = branch_of(arithmetic, before.branch.outcomes + read, image, 1)
            if one.state is not None:
                p = arithmetic.simplified(total * one.probability)
                amplitude = one.state * (p if image.ndim == 2 else arithmetic.root(p))
                branch = one._replace(amplitude=amplitude, probability=p)
                children.append((event, arithmetic.normalised(image, one.probability), branch))
        is_split = isinstance(op, Measure) or len(children) > 1
        for event, held, branch in children:
            events = before.events | ({len(self.stages): event} if is_split else {})
            yield History(memory | event.written, held, branch, events, True, before.tests)


def _passes(history: History, test: Any) -> bool:
    return all(history.tests) and bool(evaluate(test, history.memory))


def is_discarded(op: Operation, history: History) -> bool:
    """Whether postselection at this operation ends the branch."""
    if op.postselect is None or not history.acted:
        return False
    return history.memory[op.writes[0]] != op.postselect


def resolved(op: Operation, memory: dict[str, int]) -> Operation:
    """The operation with the angles that it has where the bits are `memory`."""
    if not any(isinstance(angle, Expression) for angle in op.angles):
        return op
    return op.replace(angles=tuple(evaluate(angle, memory) * 1.0 for angle in op.angles))


def _events(op: Operation, memory: dict[str, int], n: int) -> list[Event]:
    """The ways in which an operation on some of `n` qubits can go, by the definition."""
    _check_plain(resolved(op, memory))
    notes = [""]
    if isinstance(op, Measure):
        op, notes = op.replace(postselect=None), ["", "misread", "misread", ""]
    elif isinstance(op, Reset):
        notes = ["0", "1"]
    elif isinstance(op, Channel):
        notes = [_kraus_name(k, j) for j, k in enumerate(op.operators)]
    return [
        Event(on(k, op.qubits, n), written, note)
        for (k, written), note in zip(effects(op, memory), notes, strict=True)
    ]


def _check_plain(op: Operation) -> None:
    axes = [(x, 0) for x in (*op.angles, *(getattr(op, "error", None) or ()))]
    axes += [(getattr(op, "unitary", None), 2), (getattr(op, "kraus", None), 3)]
    if any(traced(x) for x, _ in axes):
        raise TypeError(NO_GRADIENT)
    if any(np.ndim(x) > most for x, most in axes):
        raise ValueError("explain takes one circuit, not a batch of angles or rates; pick one")


def _kraus_name(operator: Array, j: int) -> str:
    """The Pauli string that an operator is a multiple of, or else its number."""
    n = len(operator).bit_length() - 1
    for letters in itertools.product(PAULIS, repeat=n) if n in (1, 2) else ():
        p = pauli("".join(letters))
        if abs(operator - p * np.vdot(p, operator) / len(p)).max() < 1e-14:
            return "".join(letters)
    return f"K{j}"
