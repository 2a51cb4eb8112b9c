"""The state of a running circuit: kets, each with the classical memory that goes with it.

Kets are never normalised. The state of one memory is the mixture Σ |ket><ket| of the kets that
have it, and its trace is that memory's probability. So branches merge just by coming to agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from noe_ref.circuits.engine.kets import columns, reordered, squared_norms, to_front
from noe_ref.circuits.engine.matrices import Matrices
from noe_ref.circuits.operations import Qubits
from noe_ref.core import limits, mixtures
from noe_ref.core.autodiff import Array, anp, squared_norm, traced, value, without_value
from noe_ref.core.outcomes import NEGLIGIBLE

FIX = "use fewer qubits at once, ask for fewer bits, or use sample"

_MANY = 1024  # kets
_WORTH_MERGING = 1024  # amplitudes: fewer take no longer to carry than one


@dataclass
class Context:
    """What all the branches of one run share."""

    matrices: Matrices
    #: The bit of the memory that holds each qubit's value while the qubit is in no ket.
    qubit_masks: dict[int, int]
    #: How many bits the memory has.
    width: int
    #: How many derivatives are being taken. A ket of value zero matters from the second on.
    derivatives: int
    #: Whether each memory's ket is wanted with its phase, so that kets may not be mixed.
    pure: bool = False
    rng: Any = None
    #: A `while` loop is followed until no more than this share is still in it.
    tail: float = NEGLIGIBLE
    n_gates: int = 0
    #: If not 0, the bit that marks the branches which postselection rejects; they are then kept.
    rejected: int = 0
    #: How many more kets may be dropped for having a probability below NEGLIGIBLE outright.
    faint_allowance: int = 0
    _work: float = field(default=0, init=False)
    _kept: float = field(default=0, init=False)

    @property
    def xp(self) -> Any:
        """NumPy, or its slower twin in Autograd if there is a derivative to take."""
        return anp if self.derivatives else np

    @property
    def negligible(self) -> float:
        """The share of its parent's probability that rounding error can give a branch."""
        return NEGLIGIBLE * max(1, self.n_gates / 100)

    def spend(self, size: float, passes: int = 1) -> None:
        """Count `passes` over `size` amplitudes against the limits, before they are made."""
        self._work += size * passes
        if self._work > limits.BLOCK:
            limits.AMPLITUDES.check(size, "this circuit", FIX)
            limits.WORK.check(self._work, "this circuit", FIX)
            if self.derivatives:
                self._kept += size * (passes if self.derivatives > 1 else 1)
                limits.TRACED.check(self._kept, "this circuit", FIX)


@dataclass(slots=True)
class Branches:
    """Kets with their memories. No method changes its arrays."""

    context: Context
    #: Shape (sides, *batch, 2^len(held), n). `core.mixtures` says when there are two sides.
    kets: Array
    #: An integer for each ket, whose binary digits are the bits.
    memory: Array
    #: The qubits in the kets. Any other is |0> or |1>, as the memory says.
    held: Qubits
    #: When sampling, how many shots follow each ket. The kets are then normalised.
    shots: Array | None = None
    #: The most kets that one memory had after the last merge.
    rank: int = 1

    def __len__(self) -> int:
        return len(self.memory)

    def changed(self, kets: Array, held: Qubits, memory: Array | None = None) -> "Branches":
        """The same branches, with other kets."""
        memory = self.memory if memory is None else memory
        return Branches(self.context, kets, memory, held, self.shots, self.rank)

    def with_memory(self, memory: Array) -> "Branches":
        """The same kets, with other memories."""
        return Branches(self.context, self.kets, memory, self.held, self.shots, self.rank)

    def where(self, chosen: Array) -> "Branches":
        """The branches at which `chosen` is true."""
        index = chosen.nonzero()[0]
        if len(index) == len(chosen):
            return self
        kets, shots = columns(self.kets, index), None if self.shots is None else self.shots[index]
        return Branches(self.context, kets, self.memory[index], self.held, shots, self.rank)

    def probabilities(self) -> Array:
        """What each ket adds to its memory's probability: shape (*batch, n)."""
        if len(self.kets) == 2:
            return anp.real(self.kets[0] * anp.conj(self.kets[1])).sum(axis=-2)
        return squared_norm(self.kets[0], -2)

    def total(self) -> Array:
        """The probability of them all, as a constant; or their shots. Shape (*batch)."""
        return (squared_norms(value(self.kets)[0]) if self.shots is None else self.shots).sum(-1)

    def holding(self, qubits: Qubits) -> "Branches":
        """The same states with the qubits in the kets."""
        new = [q for q in qubits if q not in self.held]
        if not new:
            return self
        self.context.spend(self.kets.size << len(new))
        masks = [self.context.qubit_masks[q] for q in new]
        if not np.count_nonzero(self.memory & sum(masks)):
            *lead, dim, n = self.kets.shape
            zeros = np.zeros((*lead, (dim << len(new)) - dim, n), complex)
            kets = self.context.xp.concatenate([self.kets, zeros], -2)
            return self.changed(kets, (*new, *self.held))
        values = self.memory & masks[0] != 0
        for mask in masks[1:]:
            values = 2 * values + (self.memory & mask != 0)
        basis = np.arange(1 << len(new))[:, None, None] == values
        kets = self.kets[..., None, :, :] * basis
        kets = kets.reshape((*kets.shape[:-3], len(basis) * kets.shape[-2], len(values)))
        return self.changed(kets, (*new, *self.held), self.memory & ~sum(masks))

    def ordered(self, order: Qubits) -> "Branches":
        """The same states, with the qubits that are held in another order."""
        if order == self.held:
            return self
        return self.changed(reordered(self.kets, tuple(map(self.held.index, order))), order)

    def leading(self, qubits: Qubits) -> "Branches":
        """The same states with the qubits at the front of the kets."""
        if self.held[: len(qubits)] == qubits:
            return self
        whole = self.holding(qubits)
        return whole.ordered(to_front(whole.held, qubits)[0])

    def forgetting(self, mask: int) -> "Branches":
        """Without some bits of the memory."""
        return self.with_memory(self.memory & ~mask) if mask else self

    def read_out(self, qubits: Qubits, masks: Array) -> "Branches":
        """Split by <0| and <1| on each qubit in turn, which leaves the kets.

        Where the qubits spell j, the memory gains the bits `masks[j]`.
        """
        rest = tuple([q for q in self.held if q not in qubits])
        kets = self.ordered((*rest, *qubits)).kets
        memory = (masks[:, None] | self.memory).ravel()
        kets = kets.reshape((*kets.shape[:-2], -1, len(memory)))
        return self.split(kets, rest, memory, turns=len(qubits))

    def transformed(
        self,
        qubits: Qubits,
        operators: Array,
        memory: Array,
        weights: Array | None = None,
        scales: Array | None = None,
    ) -> "Branches":
        """Split by operators (..., k, d, d) on the qubits. The rest is as for `split`."""
        parents = self.leading(qubits)
        *lead, dim, n = parents.kets.shape
        k, width = operators.shape[-3:-1]
        self.context.spend(k * parents.kets.size, max(width // 8, 1))
        stacked = operators.reshape((*operators.shape[:-3], k * width, width))
        images = stacked @ parents.kets.reshape((*lead, width, -1))
        images = anp.moveaxis(images.reshape((*images.shape[:-2], k, dim, n)), -3, -2)
        images = images.reshape((*images.shape[:-2], k * n))
        weights = None if weights is None else weights[..., np.arange(k).repeat(n)]
        sizes = squared_norms(parents.kets)[-1]
        return parents.split(images, parents.held, memory, weights, sizes, scales)

    def split(
        self,
        kets: Array,
        held: Qubits,
        memory: Array,
        weights: Array | None = None,
        parents: Array | None = None,
        scales: Array | None = None,
        turns: int = 1,
    ) -> "Branches":
        """The children of the branches. Column j·n + i of `kets` is the j-th child of branch i.

        A child's state is multiplied by its weight. Those that are zero up to rounding, beside
        their parent's probability (by default the sum of its children's), are then dropped.
        `scales` (..., k) multiplies that probability for the j-th children. With more `turns` than
        one, the children come from that many splits in two, and each split is judged so.
        """
        context, n = self.context, len(self)
        context.spend(kets.size)
        if weights is not None:
            kets, memory = _weighted(kets, memory, weights, context.derivatives)
        squares = squared_norms(value(kets)[-1])
        squares = squares.reshape((*squares.shape[:-1], -1, n))
        parents = np.add.reduce(squares, -2) if parents is None else parents
        floor = context.negligible * parents[..., None, :]
        possible = squares > (floor if scales is None else floor * scales[..., None])
        if turns > 1 and not possible.all():
            possible = _possible_in_turn(squares, context.negligible)
        if context.faint_allowance > 0 and len(memory) > _MANY:
            faint = possible & (squares < NEGLIGIBLE)
            context.faint_allowance -= int(faint.sum())
            possible &= ~faint
        children = Branches(context, kets, memory, held, None, self.rank)
        if self.shots is not None:
            return children._followed(self.shots, squares * possible / parents)
        if np.count_nonzero(possible) == possible.size:
            return children
        possible = possible.reshape((*possible.shape[:-2], 1, -1))
        if context.derivatives > 1 or possible.ndim > 2:
            children.kets = without_value(kets, ~possible)
        if context.derivatives > 1:
            return children
        return children.where(np.logical_or.reduce(possible.reshape(-1, len(memory))))

    def _followed(self, shots: Array, chances: Array) -> "Branches":
        """Share out each parent's shots by its children's chances (k, n). The rest are lost."""
        lost = 1 - chances.sum(axis=0)
        table = np.vstack([np.where(lost > 1e-9, lost, 0), chances])
        # NumPy gives the last child whatever is left, so that must be one which can occur.
        order = table.argsort(axis=0)
        rising = np.take_along_axis(table / table.sum(axis=0), order, axis=0)
        drawn = np.empty(table.shape, np.int64)
        np.put_along_axis(drawn, order, self.context.rng.multinomial(shots, rising.T).T, axis=0)
        self.shots = drawn[1:].ravel()
        followed = self.where(self.shots > 0)
        return followed.changed(followed.kets / np.sqrt(squared_norms(followed.kets)), self.held)

    def merged(self, *, fully: bool = False) -> "Branches":
        """The same states from fewer kets, once a memory has over twice as many as it last had."""
        if (self.kets.size < _WORTH_MERGING and not fully) or self.shots is not None:
            return self
        dim, sides = self.kets.shape[-2], len(self.kets)
        most = 1 if fully else 2 * min(self.rank, dim)
        if sides == 2 or (self.context.derivatives > 1 and not self.context.pure):
            most = 2 * dim if fully else 4 * dim  # a merge leaves up to 2·dim
        if len(self) <= most:
            return self
        ordered = np.sort(self.memory)
        if not (ordered[most:] == ordered[:-most]).any():
            return self
        if self.context.pure:
            raise ValueError(
                "a mixed start, noise, an overwritten bit, or the reset of a qubit that was not "
                "just measured leaves states that need not be kets; call density_matrices"
            )
        labels = ordered[:: ordered.searchsorted(ordered[0], "right")]
        if len(self) % len(labels) == 0 and _all_alike(ordered.reshape(len(labels), -1)):
            rows = columns(self.kets, self.memory.argsort(kind="stable")).swapaxes(-1, -2)
            return self._shortened(labels, rows.reshape((*rows.shape[:-2], len(labels), -1, dim)))
        _, place, counts = np.unique(self.memory, return_inverse=True, return_counts=True)
        # Mixtures of about one size are padded to the same, and shortened together.
        size = (np.frexp(counts - 1)[1] * (counts > max(most // 2, 1)))[place]
        alike = [self.where(size == each) for each in np.unique(size[size > 0])]
        parts = [self._shortened(*part.by_memory()) for part in alike]
        result = joined([*parts, self.where(size == 0)])
        result.rank = max(part.rank for part in parts)
        return result

    def by_memory(self) -> tuple[Array, Array]:
        """The distinct memories, and each one's kets as a list of `core.mixtures`, zero-padded."""
        labels, index, present = mixtures.grouped(self.memory)
        self.context.spend(self.kets.size // len(self) * index.size)
        return labels, self.kets.swapaxes(-1, -2)[..., index, :] * present[..., None]

    def _shortened(self, labels: Array, rows: Array) -> "Branches":
        context, (*lead, dim, _) = self.context, self.kets.shape
        context.spend(rows.size, 1 + min(rows.shape[-2:]) // 16)
        rows = mixtures.shortened(rows, context.derivatives, context.negligible)
        kets = rows.reshape((len(rows), *lead[1:], -1, dim)).swapaxes(-1, -2)
        used = squared_norms(value(kets)[-1]).reshape(-1, *rows.shape[-3:-1]).any(axis=0)
        used |= context.derivatives > 1
        short = Branches(context, kets, labels.repeat(rows.shape[-2]), self.held)
        short.rank = max(int(used.sum(axis=1).max()), 1)
        return short.where(used.ravel())


def joined(parts: Sequence[Branches]) -> Branches:
    """All the branches of the parts."""
    full = [part for part in parts if len(part)]
    if len(full) <= 1:
        return full[0] if full else parts[0]
    first = full[0].holding(tuple({q: None for part in full for q in part.held}))
    full = [first, *[part.holding(first.held).ordered(first.held) for part in full[1:]]]
    kets = [part.kets for part in full]
    first.context.spend(sum([x.size for x in kets]))
    if max(map(len, kets)) == 2:
        kets = [x if len(x) == 2 else anp.concatenate([x, x]) for x in kets]
    return Branches(
        first.context,
        first.context.xp.concatenate(kets, axis=-1),
        np.concatenate([part.memory for part in full]),
        first.held,
        None if first.shots is None else np.concatenate([part.shots for part in full]),  # type: ignore[misc]
        max([part.rank for part in full]),
    )


def _possible_in_turn(squares: Array, negligible: float) -> Array:
    """Which leaves (..., 2^k, n) of a binary tree have no ancestor that is rounding error."""
    *batch, leaves, n = squares.shape
    if leaves == 1:
        return np.ones(squares.shape, bool)
    pairs = squares.reshape((*batch, -1, 2, n))
    parents = pairs.sum(axis=-2)
    floor = np.where(_possible_in_turn(parents, negligible), negligible * parents, np.inf)
    return (pairs > floor[..., None, :]).reshape(squares.shape)


def _all_alike(rows: Array) -> bool:
    """Whether each sorted row holds one memory, and no other row holds it."""
    return bool((rows[:, 0] == rows[:, -1]).all() and (rows[1:, 0] != rows[:-1, 0]).all())


def _weighted(kets: Array, memory: Array, weights: Array, derivatives: int) -> tuple[Array, Array]:
    """Each state times its weight. Where a square root would spoil a derivative, the weight's
    change travels as a term of its own, whose value is zero."""
    weights, plain = weights[..., None, :], value(weights)[..., None, :]
    if not traced(weights) or (derivatives == 1 and plain.all()):
        return kets * anp.sqrt(weights), memory
    sides = anp.stack([kets[0], kets[-1]])
    change = anp.stack([kets[0] * without_value(weights), kets[-1]])
    if derivatives == 1:  # the change of a term whose value is zero is of second order
        change = change * value(kets)[0].any(axis=-2, keepdims=True)
    return anp.concatenate([sides * np.sqrt(plain), change], axis=-1), np.tile(memory, 2)
