"""Many sequences of operators as few matrix products.

Sequences that start alike share their work. At each step, the states that meet the same operator
are gathered into blocks of one size, and a block takes one matrix product.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noe_ref.core.autodiff import Array, take
from noe_ref.core.orders import distinct_integers

#: Fetching an operator for a block, and adding up its gradient, costs about as much as this many
#: rows of the product.
_ROWS_A_FETCH = 8


class Gather:
    """`rows[index]` out of n rows, and its transpose, for an index that is used many times."""

    def __init__(self, index: Array, n: int) -> None:
        self.index, self.n = index, n
        self._is_all = index.size == n and bool((index.ravel() == np.arange(n)).all())

    def __call__(self, rows: Array) -> Array:
        """Shape (n, ...) to (index.size, ...)."""
        return rows if self._is_all else take(rows, self.index.ravel())

    def transposed(self, rows: Array) -> Array:
        """Shape (n, rows.size / index.size): for each source, the sum of the rows taken from it."""
        rows = np.ascontiguousarray(rows).reshape(self.index.size, -1)
        return rows if self._is_all else (self._sums @ rows.view(float)).view(rows.dtype)

    @cached_property
    def _sums(self) -> Any:
        size = self.index.size
        if size * self.n <= 1024:
            return 1.0 * (self.index.ravel() == np.arange(self.n)[:, None])
        from scipy.sparse import csc_array

        return csc_array((np.ones(size), self.index.ravel(), np.arange(size + 1)), (self.n, size))


#: From the gradient by a step's states to those by the states before it, and by its maps.
StepBack: TypeAlias = Callable[[Array], tuple[Array, Array]]


class Stage(NamedTuple):
    """One step. Its states stand in slots, numbered block by block; spare slots fill a block up."""

    operators: Gather  # (n_blocks,): the operator of each block
    parents: Gather  # (n_blocks, block size): the slot that each state had at the step before

    def advance(self, states: Array, maps: Array) -> tuple[Array, StepBack]:
        """The states (n_slots, n_branches, D) after this step, and the step's pull-back.

        `maps` has shape (n_operators, D, n · D), and splits each branch into n.
        """
        (n_blocks, block), (_, size, width) = self.parents.index.shape, maps.shape
        before = self.parents(states).reshape(n_blocks, -1, size)

        def back(g: Array) -> tuple[Array, Array]:
            g = g.reshape(n_blocks, -1, width)
            by_states = self.parents.transposed(g @ self.operators(maps).mT)
            return by_states, self.operators.transposed(before.mT @ g).reshape(maps.shape)

        return (before @ self.operators(maps)).reshape(n_blocks * block, -1, size), back


def schedule(
    sequences: Array, n_operators: int, sizes: Sequence[int] = (), starts: Gather | None = None
) -> tuple[list[Stage], Gather]:
    """The stages for rows of operator numbers (..., length), and each row's last slot (...).

    Before step k, a state has split into `sizes[0] · ... · sizes[k]` branches. `starts` gives each
    row's slot before the first step. By default all rows share one slot, with one branch.

    >>> stages, slots = schedule(np.array([[1, 0], [1, 1], [0, 1]]), 2)
    >>> [stage.parents.index.tolist() for stage in stages], slots.index.tolist()
    ([[[0], [0]], [[1, 0], [0, 1]]], [0, 3, 2])
    """
    *shape, length = sequences.shape
    stages, slots = [], starts or Gather(np.zeros(math.prod(shape), np.intp), 1)
    for k in range(length):
        operators = Gather(sequences[..., k].ravel(), n_operators)
        stage, slots = next_stage(operators, slots, math.prod(sizes[: k + 1]))
        stages.append(stage)
    return stages, Gather(slots.index.reshape(shape), slots.n)


def next_stage(operators: Gather, slots: Gather, branches: int = 1) -> tuple[Stage, Gather]:
    """The stage at which each sequence, now in its slot, meets its operator; and the new slots."""
    states, state = distinct_integers(
        operators.index * slots.n + slots.index, operators.n * slots.n
    )
    operator, parent = np.divmod(states, slots.n)
    counts = np.bincount(operator, minlength=operators.n)
    size, blocks = _blocks(counts, branches)
    spare = blocks * size - counts
    slot = np.arange(len(states)) + (spare.cumsum() - spare)[operator]
    parents = np.zeros(blocks.sum() * size, np.intp)
    parents[slot] = parent
    stage = Stage(
        Gather(np.arange(operators.n).repeat(blocks), operators.n),
        Gather(parents.reshape(-1, size), slots.n),
    )
    return stage, Gather(slot[state], parents.size)


def _blocks(counts: Array, branches: int) -> tuple[int, Array]:
    """The cheapest size of a block, and how many blocks each operator then gets.

    With one block each, no operator need be fetched. But more of the slots may then be spare.
    """
    most = int(counts.max())
    whole = len(counts) * (most * branches + _ROWS_A_FETCH / 4)
    if whole <= counts.sum() * branches + np.count_nonzero(counts) * _ROWS_A_FETCH:
        return most, np.ones_like(counts)
    sizes = -(-most // np.array([1, 2, 3, 4, 8, 16, 64, 256, most]))
    blocks = -(-counts // sizes[:, None])
    costs = blocks.sum(axis=1) * (sizes * branches + _ROWS_A_FETCH)
    best = costs.argmin()
    return (
        (most, np.ones_like(counts)) if whole <= costs[best] else (int(sizes[best]), blocks[best])
    )
