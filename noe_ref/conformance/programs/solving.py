"""`definition.run` for thousands of small circuits: each operator is formed only once.

Every matrix still comes from the definition, and none from the engine that users may be checking.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from noe_ref import definition
from noe_ref.circuits.expressions import Expression, evaluate
from noe_ref.circuits.operations import (
    Assign,
    For,
    Gate,
    If,
    Measure,
    Operation,
    Qubits,
    Reset,
    While,
)
from noe_ref.core.autodiff import Array

Tree = dict[tuple[int, ...], Array]  # for each value of the bits, the state as `definition` has it
Effects = list[tuple[Array, dict[str, int]]]  # as `definition.effects` gives, on all the qubits

#: Of a circuit, apart from idle ones. Each operator is formed on all of them.
MOST_QUBITS = 6
_MOST_ROUNDS = 500
_MOST_KEPT = 2**12


def run(operations: Iterable[Operation], tree: Tree, n: int, bits: Sequence[str]) -> Tree:
    """The branches after the operations on n qubits, as `definition.run` gives them."""
    for are_gates, stretch in itertools.groupby(operations, _is_fixed_gate):
        if are_gates:
            tree = _gates(stretch, tree, n, bits)
            continue
        for op in stretch:
            tree = _other(op, tree, n, bits) if tree else tree
    return tree


def weight(state: Array) -> float:
    """The probability of a branch."""
    return float(np.vdot(state, state).real)


def commute(a: Operation, b: Operation, n: int) -> bool:
    """Whether two gates on n qubits do, but for their conditions."""
    first, second = _matrix(a, n), _matrix(b, n)
    return bool(abs(first @ second - second @ first).max() < 1e-9)


def _is_fixed_gate(op: Operation) -> bool:
    return isinstance(op, Gate) and Expression not in map(type, op.angles)


def _gates(gates: Iterable[Operation], tree: Tree, n: int, bits: Sequence[str]) -> Tree:
    """Gates change no bit, so each branch goes through all of them on its own."""
    steps = [(_matrix(op, n), id(op.condition), op.condition) for op in gates]
    tests = {key: test for _, key, test in steps if test is not None}
    after = {}
    for values, state in tree.items():
        memory = dict(zip(bits, values, strict=True)) if tests else {}
        idle = {key for key, test in tests.items() if not test.evaluate(memory)}
        for matrix, key, _ in steps:
            if key not in idle:
                state = matrix.dot(state)
        after[values] = state
    return after


def _other(op: Operation, tree: Tree, n: int, bits: Sequence[str]) -> Tree:
    if isinstance(op, For):
        return run(op.body * op.times, tree, n, bits)
    if isinstance(op, While):
        return _loop(op, tree, n, bits)
    if isinstance(op, If):
        parts = zip(op.blocks, _split(tree, op.test, bits), strict=True)
        return _joined(*(run(block, part, n, bits).items() for block, part in parts))
    acting, idle = (tree, {}) if op.condition is None else _split(tree, op.condition, bits)
    return _joined(idle.items(), _children(op, acting, n, bits))


def _loop(op: While, tree: Tree, n: int, bits: Sequence[str]) -> Tree:
    negligible, ended = definition.ROUNDING * sum(map(weight, tree.values())), []
    for _ in range(_MOST_ROUNDS):
        tree, done = _split(tree, op.test, bits)
        ended.append(done.items())
        if sum(map(weight, tree.values())) <= negligible:
            return _joined(*ended)
        tree = run(op.body, tree, n, bits)
    raise ValueError(f"a while loop is still running after {_MOST_ROUNDS} rounds")


def _children(
    op: Operation, tree: Tree, n: int, bits: Sequence[str]
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """What becomes of each branch, but for outcomes that only rounding makes possible."""
    if isinstance(op, Assign | Gate):  # which depend on the bits, and split no branch
        for values, state in tree.items():
            ((matrix, written),) = _placed(op, memory := dict(zip(bits, values, strict=True)), n)
            yield tuple((memory | written).values()), matrix.dot(state)
        return
    effects, place = _effects(op, n), bits.index(op.bit) if isinstance(op, Measure) else None
    for values, before in tree.items():
        negligible = definition.ROUNDING * weight(before)
        for operator, written in effects:
            if weight(after := operator.dot(before)) <= negligible:
                continue
            if place is None:
                yield values, after
            else:
                yield (*values[:place], *written.values(), *values[place + 1 :]), after


def _matrix(gate: Operation, n: int) -> Array:
    if gate.name == "unitary":
        return _placed(gate, {}, n)[0][0]
    return _named_matrix(gate.name, gate.angles, gate.controls, gate.qubits, n)


@lru_cache(_MOST_KEPT)
def _named_matrix(name: str, angles: Any, controls: Qubits, qubits: Qubits, n: int) -> Array:
    return _entries(name, angles, controls)[_layout(qubits, n)]


@lru_cache(_MOST_KEPT)
def _entries(name: str, angles: Any, controls: Qubits) -> Array:
    ((matrix, _),) = definition.effects(Gate(name, (), angles, None, controls), {})
    return np.append(0j, matrix)


def _effects(op: Operation, n: int) -> Effects:
    if isinstance(op, Measure):
        return _readings(op.qubits, op.postselect, op.error, op.letters, op.sign, n)
    return _resets(op.qubits, n) if isinstance(op, Reset) else _placed(op, {}, n)


@lru_cache(_MOST_KEPT)
def _readings(
    qubits: Qubits, postselect: Any, error: Any, letters: str, sign: int, n: int
) -> Effects:
    return _placed(Measure(qubits, "", postselect, error, None, letters, sign), {}, n)


@lru_cache(256)
def _resets(qubits: Qubits, n: int) -> Effects:
    return _placed(Reset(qubits), {}, n)


def _placed(op: Operation, memory: dict[str, int], n: int) -> Effects:
    effects, layout = definition.effects(op, memory), _layout(op.qubits, n)
    return [(np.append(0j, k)[layout], written) for k, written in effects if k.any()]


@lru_cache(256)
def _layout(qubits: tuple[int, ...], n: int) -> Array:
    """Where `definition.on` puts an operator's entries, which count from 1. Elsewhere it is 0."""
    size = 2 ** len(qubits)
    numbered = np.arange(1, size**2 + 1).reshape(size, size)
    return definition.on(numbered, qubits, n).real.astype(int)


def _split(tree: Tree, test: Any, bits: Sequence[str]) -> tuple[Tree, Tree]:
    parts: tuple[Tree, Tree] = {}, {}
    for values, state in tree.items():
        parts[not evaluate(test, dict(zip(bits, values, strict=True)))][values] = state
    return parts


def _joined(*parts: Iterable[tuple[tuple[int, ...], Array]]) -> Tree:
    tree: Tree = {}
    for part in parts:
        for values, state in part:
            tree[values] = definition.mixture([tree[values], state]) if values in tree else state
    return tree
