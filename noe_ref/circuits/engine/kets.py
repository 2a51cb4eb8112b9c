"""Gates on kets. The kets are the columns of an array (..., 2^n, n_kets).

`held` lists the n qubits in the order of a row's digits, the most significant first. To act on
some qubits, they are moved to the front and left there, so a gate is one matrix product.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from autograd.extend import defjvp, defjvp_argnums, defvjp, defvjp_argnums, primitive

from noe_ref.circuits.operations import Qubits
from noe_ref.core.autodiff import Array, anp, squared_norm, summed_to, traced, value

#: Where each qubit of a new order stood in the old one.
Places: TypeAlias = tuple[int, ...]

_INDEXED = 10  # qubits: up to here a stored index reorders the rows sooner than a transpose


@functools.lru_cache(maxsize=8192)
def to_front(held: Qubits, qubits: Qubits) -> tuple[Qubits, Places, Array | None]:
    """The order that begins with `qubits` and has the rest sorted, and the way to it.

    If some of `qubits` are not held, the third result lists the columns of a gate on `qubits` in
    which those are |0>. Such a part of the gate makes the kets longer.
    """
    moved = (*qubits, *sorted(set(held).difference(qubits)))
    absent = sum(1 << k for k, q in enumerate(reversed(qubits)) if q not in held)
    inputs = np.flatnonzero(np.arange(1 << len(qubits)) & absent == 0) if absent else None
    return moved, tuple(held.index(q) for q in moved if q in held), inputs


@functools.lru_cache(maxsize=4096)
def _row_index(places: Places) -> Array:
    return np.arange(1 << len(places)).reshape((2,) * len(places)).transpose(places).ravel()


@functools.lru_cache(maxsize=4096)
def _undoing(places: Places) -> Places:
    return tuple(np.argsort(places).tolist())


def _reordered(kets: Array, places: Places) -> Array:
    if len(places) <= _INDEXED:
        return kets.take(_row_index(places), -2)
    digits = kets.reshape((-1, *(2,) * len(places), kets.shape[-1]))
    return digits.transpose(0, *(k + 1 for k in places), -1).reshape(kets.shape)


def reordered(kets: Array, places: Places) -> Array:
    """The kets with their k-th qubit taken from `places[k]`."""
    return (_traced_reordered if traced(kets) else _reordered)(kets, places)


_traced_reordered = primitive(_reordered)
defvjp(_traced_reordered, lambda _, kets, places: lambda g: reordered(g, _undoing(places)))
defjvp(_traced_reordered, "same")


def product(matrix: Array, kets: Array) -> Array:
    """A matrix on the leading qubits."""
    lead, n = kets.shape[:-2], kets.shape[-1]
    return (matrix @ kets.reshape(*lead, matrix.shape[-1], -1)).reshape(*lead, -1, n)


def through_gates(
    kets: Array, moves: Sequence[Places], matrices: Sequence[Array], derivatives: int
) -> Array:
    """The kets after each move and the isometry that follows it, in turn."""
    if derivatives <= 1:
        return (_chain if derivatives else _in_turn)(kets, moves, *matrices)
    for places, matrix in zip(moves, matrices, strict=True):
        kets = product(matrix, reordered(kets, places))
    return kets


def _in_turn(kets: Array, moves: Sequence[Places], *matrices: Array) -> Array:
    for places, matrix in zip(moves, matrices, strict=True):
        kets = product(matrix, _reordered(kets, places))
    return kets


#: `through_gates` with a first derivative that keeps no state on the way.
_chain = primitive(_in_turn)


def _backwards(argnums: Sequence[int], after: Array, args: Any, _: Any) -> Callable[[Array], Any]:
    """The adjoint method: undo each gate, on the kets and on their gradient at once."""
    moves, matrices, wanted = args[1], args[2:], set(argnums)

    def gradients(g: Array) -> tuple[Array, ...]:
        xp = anp if traced(g) else np
        both, found = xp.stack([after, xp.conj(g)]), {}
        *lead, _, n = both.shape
        for k in reversed(range(len(moves))):
            matrix = matrices[k]
            rows = both.reshape((*lead, matrix.shape[-2], -1))
            undone = matrix.conj().swapaxes(-1, -2) @ rows
            if k + 2 in wanted:
                slope = xp.conj(rows[1]) @ undone[0].swapaxes(-1, -2)
                found[k + 2] = summed_to(slope, matrix.shape)
            both = reordered(undone.reshape((*lead, -1, n)), _undoing(moves[k]))
        found[0] = xp.conj(both[1])
        return tuple(found[k] for k in argnums)

    return gradients


def _forwards(argnums: Sequence[int], changes: Any, _: Array, args: Any, __: Any) -> Array:
    """The product rule, gate by gate."""
    kets, moves, *matrices = args
    change_of = dict(zip(argnums, changes, strict=True))
    change = change_of.get(0, np.zeros(kets.shape, complex))
    for k, (places, matrix) in enumerate(zip(moves, matrices, strict=True)):
        kets, change = _reordered(kets, places), product(matrix, reordered(change, places))
        if k + 2 in change_of:
            change = change + product(change_of[k + 2], kets)
        kets = product(matrix, kets)
    return change


defvjp_argnums(_chain, _backwards)
defjvp_argnums(_chain, _forwards)


def squared_norms(kets: Array) -> Array:
    """|ket|² for each column of the constant value: shape (..., n_kets)."""
    return squared_norm.fun(value(kets), -2)


@primitive
def columns(kets: Array, index: Array) -> Array:
    """The kets at `index`, which names none twice."""
    return kets.take(index, axis=-1)


@primitive
def _among_zeros(kets: Array, index: Array, n: int) -> Array:
    spread = np.zeros((*kets.shape[:-1], n), kets.dtype)
    spread[..., index] = kets
    return spread


defvjp(columns, lambda _, kets, index: lambda g: _among_zeros(g, index, kets.shape[-1]))
defvjp(_among_zeros, lambda _, kets, index, n: lambda g: columns(g, index))
defjvp(columns, "same")
defjvp(_among_zeros, "same")
