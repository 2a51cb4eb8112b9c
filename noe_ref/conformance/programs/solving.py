"""`definition.run` for thousands of small circuits: each operator is formed only once.

Every matrix still comes from the definition, and none from the engine that users may be checking.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from noe_ref import definition
from noe_ref.circuits.expressions import Expression, evaluate
from noe_ref.circuits.operations import For, Gate, If, Operation, While
from noe_ref.core.autodiff import Array

Tree = dict[tuple[int, ...], Array]  # for each value of the bits, the state as `definition` has it

_MOST_ROUNDS = 500
_MOST_KEPT = 2**13
_kept: dict[tuple[Any, ...], list[tuple[Array, dict[str, int]]]] = {}


def run(operations: Iterable[Operation], tree: Tree, n: int, bits: Sequence[str]) -> Tree:
    """The branches after the operations on n qubits, as `definition.run` gives them."""
    for op in operations:
        if isinstance(op, For):
            tree = run(op.body * op.times, tree, n, bits)
        elif isinstance(op, While):
            tree = _loop(op, tree, n, bits)
        elif isinstance(op, If):
            parts = zip(op.blocks, _split(tree, op.test, bits), strict=True)
            tree = _joined(*(run(block, part, n, bits).items() for block, part in parts))
        elif op.condition is None:
            tree = _step(op, tree, n, bits)
        else:
            acting, idle = _split(tree, op.condition, bits)
            tree = _joined(idle.items(), _step(op, acting, n, bits).items())
    return tree


def weight(state: Array) -> float:
    """The probability of a branch."""
    return float(np.vdot(state, state).real)


def commute(a: Operation, b: Operation, n: int) -> bool:
    """Whether two gates on n qubits do, but for their conditions."""
    first, second = (_effects(op, n)[0][0] for op in (a, b))
    return bool(abs(first @ second - second @ first).max() < 1e-9)


def _loop(op: While, tree: Tree, n: int, bits: Sequence[str]) -> Tree:
    negligible, ended = definition.ROUNDING * sum(map(weight, tree.values())), []
    for _ in range(_MOST_ROUNDS):
        tree, done = _split(tree, op.test, bits)
        ended.append(done.items())
        if sum(map(weight, tree.values())) <= negligible:
            return _joined(*ended)
        tree = run(op.body, tree, n, bits)
    raise ValueError(f"a while loop is still running after {_MOST_ROUNDS} rounds")


def _step(op: Operation, tree: Tree, n: int, bits: Sequence[str]) -> Tree:
    reads = op.name == "assign" or Expression in map(type, op.angles)
    effects = [] if reads else _effects(op, n)
    if len(effects) == 1 and not op.writes:
        return {values: effects[0][0] @ state for values, state in tree.items()}
    children = []
    for values, before in tree.items():
        memory = dict(zip(bits, values, strict=True))
        negligible = definition.ROUNDING * weight(before)
        for operator, written in _placed(op, memory, n) if reads else effects:
            if weight(after := operator @ before) > negligible:
                children.append((tuple((memory | written).values()), after))
    return _joined(children)


def _effects(op: Operation, n: int) -> list[tuple[Array, dict[str, int]]]:
    if op.name in ("unitary", "channel"):
        return _placed(op, {}, n)
    key: tuple[Any, ...] = n, op.name, op.qubits, op.angles, op.controls
    if not isinstance(op, Gate):
        key += tuple(x for field, x in vars(op).items() if field not in _NOT_IN_KEY)
    if key not in _kept:
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        _kept[key] = _placed(op, {}, n)
    return _kept[key]


_NOT_IN_KEY = ("condition", "operators", "weights")  # named noise is fixed by its rates


def _placed(op: Operation, memory: dict[str, int], n: int) -> list[tuple[Array, dict[str, int]]]:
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
