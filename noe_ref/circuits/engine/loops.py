"""The sum over every number of rounds of a `while` loop.

Rounds are run one by one while that is cheap. But a round is also a set of Kraus operators for
each memory. Those of n rounds, applied twice, are those of 2n rounds, so a million rounds take
twenty doublings. Unlike solving a linear system for the sum, this subtracts nothing: a loop that
rarely ends keeps its digits.
"""

import math
from dataclasses import dataclass

import numpy as np

from noe_ref.circuits.engine.branches import Branches, joined
from noe_ref.circuits.engine.kets import squared_norms
from noe_ref.circuits.engine.readers import Reader
from noe_ref.circuits.engine.steps import UNDERFLOW, Step, through
from noe_ref.circuits.operations import Qubits
from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, dagger, sum_by_index, value

ROUNDS = limits.Limit(2**15, "rounds")

_DOUBLINGS = 64  # what has not ended after 2^64 rounds is taken never to end
_MOST_MEMORIES = 2**9  # for doubling
_MOST_QUBITS = 8
#: Doubling is tried after these rounds, each time for more memories, qubits and operators.
_TRIES = (2, 8, 32, 128, 512)
_A_ROUND = 2**17  # amplitudes that a doubling may take for each round so far, but at the last try


@dataclass
class Loop(Step):
    """A `while` loop. A branch that never leaves it gets the bit `endless`, and goes on."""

    test: Reader
    body: list[Step]
    qubits: Qubits  # that the body acts on
    touched: int  # the bits that it reads or writes, with those of its qubits and the two below
    needed: int  # those of them on which a round depends
    endless: int
    rejected: int  # while rounds are tabulated, the bit of the branches that postselection rejects
    postselects: bool

    def apply(self, branches: Branches) -> Branches:
        going, ended = self._sorted_out(branches)
        done, entering, through_it = [ended], going.total(), np.zeros(())
        for rounds in range(ROUNDS.most + 1):
            if not len(going) or self._is_spent(going, through_it):
                return joined(done)
            if rounds in _TRIES:
                going, one_round = self._tabulated(going, budget=2 * rounds)
                most = _A_ROUND * rounds if rounds < _TRIES[-1] else math.inf
                whole = None if one_round is None else self._every_round(one_round, most)
                if whole is not None:
                    ended = self._after(going, whole)
                    kept = ended.memory & self.rejected & ~going.context.rejected == 0
                    return joined([*done, ended.where(kept)])
            going, ended = self._sorted_out(through(self.body, going))
            done.append(ended)
            through_it = through_it + ended.where(ended.memory & self.rejected == 0).total()
            if len(done) > 32:
                done = [joined(done).forgetting(self.forget).merged()]
        share = float(np.max(going.total() / entering))
        raise ValueError(
            f"a while loop may never end: after {ROUNDS.most:,} rounds, which is the limit, it is "
            f"still running with probability {share:.6g}. A longer one is summed only if it acts "
            f"on at most {_MOST_QUBITS} qubits, and its bits take at most {_MOST_MEMORIES} values"
        )

    def _goes_on(self, memory: Array) -> Array:
        return self.test.holds(memory) & (memory & (self.endless | self.rejected) == 0)

    def _sorted_out(self, branches: Branches) -> tuple[Branches, Branches]:
        """The branches that begin another round, and those that do not."""
        goes_on = self._goes_on(branches.memory)
        return branches.where(goes_on), branches.where(~goes_on)

    @staticmethod
    def _is_spent(going: Branches, ended: Array) -> bool:
        """Whether what is left is rounding error beside what has ended, for every derivative."""
        if going.context.derivatives > 1 or len(going.kets) == 2:
            return False
        return bool(np.all(going.total() <= going.context.tail * ended))

    def _tabulated(self, going: Branches, budget: int) -> tuple[Branches, Branches | None]:
        """`_round_as_operators`, keeping what postselection rejects so that Σ K†K = I."""
        context, outer = going.context, going.context.rejected
        context.rejected = self.rejected
        try:
            return self._round_as_operators(going, budget)
        except ValueError:  # it tries every state, and one that cannot occur may have no result
            return going, None
        finally:
            context.rejected = outer

    def _round_as_operators(self, going: Branches, budget: int) -> tuple[Branches, Branches | None]:
        """One round from each memory that can begin one, or None if that is beyond the budget.

        An operator is held as its action on half of an entangled state. The other half has
        negative numbers for qubits, and the memory that it starts from stands above the one that
        it leads to. `going` is returned too, with every qubit held that a round leaves held.
        """
        system, width = tuple(q for q in self.qubits if q in going.held), going.context.width
        if len(system) > _MOST_QUBITS or 4 ** len(system) > 1024 * budget:
            return going, None
        held, parts = (*system, *(~q for q in system)), []
        identity = np.eye(1 << len(system), dtype=complex).reshape(-1, 1)
        seen = fresh = set((going.memory & self.needed).tolist())
        while fresh:
            if len(seen) > min(budget, _MOST_MEMORIES):
                return going, None
            going.context.spend(identity.size * len(fresh))
            kets = identity + np.zeros((1, *going.kets.shape[1:-2], 1, len(fresh)))
            memory = np.array([start << width | start for start in sorted(fresh)], object)
            after = through(self.body, Branches(going.context, kets, memory, held))
            if not set(after.held).issubset(held):
                more = tuple(q for q in after.held if q not in held)
                return self._round_as_operators(going.holding(more), budget)
            parts.append(after := after.holding(system).ordered(held))
            fresh = set((after.memory[self._goes_on(after.memory)] & self.needed).tolist()) - seen
            seen = seen | fresh
        return going, joined(parts).merged(fully=True)

    def _every_round(self, rounds: Branches, most: float) -> Branches | None:
        """The operators of the whole loop, from those of one round.

        None if a doubling would take more than `most` amplitudes, as noise or resets can make it.
        """
        n_starts = len(np.unique(rounds.memory >> rounds.context.width))
        spare = rounds.context.derivatives.bit_length() + 1 if rounds.context.derivatives else 0
        spent = UNDERFLOW if self.postselects else rounds.context.tail  # what survives may be tiny
        for _ in range(_DOUBLINGS):
            goes_on = self._goes_on(rounds.memory)
            if np.all(rounds.where(goes_on).total() <= spent):
                if spare == 0 or not goes_on.any():
                    return rounds.where(~goes_on)
                spare -= 1  # a derivative takes a few times as many rounds to die away
            if goes_on.sum() * (rounds.kets.size // n_starts) > most:
                return None
            twice = joined([rounds.where(~goes_on), self._after(rounds.where(goes_on), rounds)])
            rounds = _trace_preserving(twice.ordered(rounds.held).merged(fully=True))
        memory = rounds.memory.copy()
        memory[self._goes_on(memory)] |= self.endless
        return rounds.with_memory(memory)

    def _after(self, going: Branches, rounds: Branches) -> Branches:
        """The branches, each after the operators that start from its memory."""
        system, operators = rounds.held[: len(rounds.held) // 2], _as_matrices(rounds)
        starts, labels = rounds.memory >> rounds.context.width, going.memory & self.needed
        parts = [going.where(np.zeros(len(going), bool))]
        for label in sorted(set(labels.tolist()).intersection(starts.tolist())):
            index, parents = (starts == label).nonzero()[0], going.where(labels == label)
            ends = (rounds.memory[index] & self.touched).astype(going.memory.dtype)
            memory = (ends[:, None] | parents.memory & ~self.touched).ravel()
            # Under postselection an operator may be tiny, and its images are judged on its scale.
            scales = squared_norms(rounds.kets)[-1][..., index] if self.postselects else None
            images = parents.transformed(system, operators[..., index, :, :], memory, scales=scales)
            parts.append(images.merged())
        return joined(parts)


def _as_matrices(rounds: Branches) -> Array:
    """Shape (sides, *batch, n, d, d)."""
    dim = 1 << len(rounds.held) // 2
    return anp.moveaxis(
        rounds.kets.reshape((*rounds.kets.shape[:-2], dim, dim, len(rounds))), -1, -3
    )


def _trace_preserving(rounds: Branches) -> Branches:
    """The operators with Σ K†K = I for each start, lest its rounding error double every time."""
    operators = _as_matrices(rounds)
    starts, index = np.unique(rounds.memory >> rounds.context.width, return_inverse=True)
    plain = np.moveaxis(value(operators)[0], -3, 0)
    totals = sum_by_index(dagger(plain) @ plain, index, len(starts))
    correction = np.moveaxis((1.5 * np.eye(plain.shape[-1]) - totals / 2)[index], 0, -3)
    kets = anp.moveaxis(operators @ correction, -3, -1).reshape(rounds.kets.shape)
    return rounds.changed(kets, rounds.held)
