"""Running a circuit from its start to a result: probabilities, final states or shots."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from noe_ref.circuits.builder import Builder
from noe_ref.circuits.engine.branches import FIX, Branches, Context
from noe_ref.circuits.engine.schedule import Schedule
from noe_ref.circuits.engine.steps import UNDERFLOW, Discard, Repeat, Step, through
from noe_ref.circuits.operations import Qubits
from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, derivative_order, traced, value
from noe_ref.core.outcomes import NEGLIGIBLE, ImpossibleOutcomeError
from noe_ref.core.states import prepare

_PIECE = 2 * limits.BLOCK  # amplitudes: beyond this, branches that cannot merge are finished apart
_NEVER = 1e-20  # a smaller chance that a loop never ends is rounding error
_RARE = 1e-12  # postselection with a smaller chance may magnify what a loop has left out
_TINY = 2.0**-300  # postselection scales up a total below this, before it can underflow
_MOST_FAINT = 2**21  # kets, which together have a probability below 1e-21
_LISTING = "listing what can occur in this circuit"
_MOST_SHOTS = 2**60
_KETS_A_SHOT = 4  # listing this many costs about as much as following a shot
_QUICKLY_MIXED = 6  # qubits: on more, merging the kets of a mixture costs more than the shots do


class EndlessLoopError(ValueError):
    """A `while` loop may never end. `probability` is the chance that it does not.

    Examples
    --------
    >>> from noe_ref import Circuit
    >>> Circuit(1).h(0).measure(0).while_((0, 1), Circuit(1)).outcomes()
    Traceback (most recent call last):
    noe_ref.circuits.engine.runs.EndlessLoopError: a while loop never ends, with probability 0.5...
    """

    probability: float


class Execution:
    """A circuit, a start, and the bits and qubits that are wanted at the end."""

    def __init__(
        self, circuit: Builder, bits: Sequence[str], state: Any = None, qubits: Qubits = ()
    ) -> None:
        one_ket = state is None and (circuit.new_angles is None or circuit.new_angles.ndim < 2)
        first_spare = circuit.n_qubits if one_ket and not qubits else None
        self._schedule = circuit.derived(Schedule, tuple(bits), qubits, first_spare)
        self._matrices = matrices = self._schedule.matrices(circuit.new_angles)
        self._held: Qubits = () if state is None else tuple(range(circuit.n_qubits))
        limits.AMPLITUDES.check(1 << len(self._held), f"a state of {circuit.n_qubits} qubits", FIX)
        self._kets = prepare(state, 1 << len(self._held)).sides()[..., 0, :].swapaxes(-1, -2)
        self._traced = matrices.traced + [self._kets] * traced(self._kets)
        self._n_bits, self._qubits, self.batch = len(bits), qubits, matrices.batch
        self._tail = NEGLIGIBLE

    def probabilities(self, most: limits.Limit = limits.AMPLITUDES) -> tuple[Array, Array]:
        """Outcomes' indices (n,), which may repeat, and what each adds (*batch, n) to its own."""
        memories, parts, scales, count = [], [], [], 0
        start = self._start()
        # Among many bits, an angle that is off by 1e-12 opens more outcomes than can be listed,
        # nearly all of them fainter than rounding error.
        sparse = self._n_bits > 25 and not self._schedule.postselects
        if sparse and start.context.derivatives < 2:
            start.context.faint_allowance = _MOST_FAINT
        for piece, scale in self._pieces(start, most=most if sparse else None):
            memory, p = piece.memory, piece.probabilities()
            count += len(memory) if count + len(memory) <= most.most else len(np.unique(memory))
            most.check(count, _LISTING, FIX)
            memories.append(memory)
            parts.append(p)
            scales.append(scale)
        top = max((x for x, m in zip(scales, memories, strict=True) if len(m)), default=0)
        parts = [p * 4.0 ** (x - top) if x < top else p for p, x in zip(parts, scales, strict=True)]
        memory, p = np.concatenate(memories), anp.concatenate(parts, -1) if parts[1:] else parts[0]
        if self._follows_loops_further(p, top):
            return self.probabilities(most)
        if self._schedule.endless:
            ended = self._ended(memory, p)
            memory, p = memory[ended], p[..., ended]
        return memory, self._traced_like(p / self._chance(p) if self._schedule.postselects else p)

    def states(self, *, pure: bool = False) -> Branches:
        """The final branches, holding just the qubits that are wanted, in their order.

        With `pure`, each memory has one ket, with its phase and the derivatives of its amplitudes.
        """
        branches, power = next(self._pieces(self._start(pure=pure), whole=True))
        if self._follows_loops_further(p := branches.probabilities(), power):
            return self.states(pure=pure)
        ended = self._ended(branches.memory, p)
        branches = branches.where(ended)
        chance = self._chance(p[..., ended]) if self._schedule.postselects else 1.0
        branches = through([Discard(q) for q in branches.held if q not in self._qubits], branches)
        branches = branches.holding(self._qubits).ordered(self._qubits).merged(fully=pure)
        scale = 1 / anp.sqrt(chance)[..., None]
        return branches.changed(self._traced_like(branches.kets * scale), branches.held)

    def matrix(self) -> Array:
        """For a circuit of gates alone, its unitary on the qubits: shape (*batch, dim, dim)."""
        self._kets, self._held = np.eye(1 << len(self._qubits))[None], self._qubits
        start = self._start()
        start.memory = np.arange(len(start)).astype(object) << self._schedule.width  # kept apart
        return self._traced_like(through(self._schedule.steps, start).ordered(self._qubits).kets[0])

    def shots(self, shots: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Outcomes' indices, and for each shot in turn its place among them."""
        if self.batch:
            raise ValueError("sample takes one circuit, not a batch of angles; loop over the batch")
        if self._traced:
            raise ValueError("shots have no derivative; differentiate distribution or outcomes")
        tries, follows = shots, not self._is_sooner_listed(shots)
        # Postselection rejects shots, so more are tried. Many can follow one ket.
        while follows and tries <= _MOST_SHOTS:
            start = self._start(rng=rng)
            squares = start.probabilities()
            start.shots = rng.multinomial(tries, squares / squares.sum())
            start = start.changed(start.kets / np.sqrt(squares), start.held).where(start.shots > 0)
            found = [(piece.memory, piece.shots) for piece, _ in self._pieces(start)]
            memory, counts = map(np.concatenate, zip(*found, strict=True))
            if (memory & self._schedule.endless != 0).any():
                break
            if (kept := int(counts.sum())) >= shots:
                chosen = rng.choice(kept, shots, replace=False)
                return memory, np.searchsorted(counts.cumsum(), chosen, side="right")
            tries = math.ceil(tries * (1.1 * shots + 16) / (kept + 0.1))
        memory, p = self.probabilities()  # which also says why no shot ends, if none can
        return memory, rng.choice(len(p), shots, p=p / p.sum())

    def _is_sooner_listed(self, shots: int) -> bool:
        """Whether it is less work to find every probability than to follow the shots."""
        schedule = self._schedule
        n_qubits = sum(isinstance(wire, int) for wire in schedule.masks)
        mixes = self._kets.shape[-1] > 1 or any(step.mixes for step in schedule.steps)
        if schedule.endless or (mixes and max(n_qubits, len(self._held)) > _QUICKLY_MIXED):
            return False
        return 1 << schedule.width <= _KETS_A_SHOT * shots

    def _start(self, pure: bool = False, rng: np.random.Generator | None = None) -> Branches:
        schedule, derivatives = self._schedule, derivative_order(*self._traced)
        masks = {q: mask for q, mask in schedule.masks.items() if isinstance(q, int)}
        derivatives += pure and derivatives > 0  # a ket's slope matters where its square's does not
        context = Context(self._matrices, masks, schedule.width, derivatives, pure, rng, self._tail)
        sides, dim, rank = self._kets.shape
        context.spend(self._kets.size * math.prod(self.batch))
        kets = self._kets.reshape((sides, *[1] * len(self.batch), dim, rank))
        memory = np.zeros(rank, np.int64 if schedule.width < 63 else object)
        return Branches(
            context, kets + np.zeros((*self.batch, 1, 1), complex), memory, self._held, None, rank
        )

    def _pieces(
        self, start: Branches, whole: bool = False, most: limits.Limit | None = None
    ) -> Iterator[tuple[Branches, int]]:
        """The final branches in pieces, each with the power of two that its kets are short of.

        So a distribution needs the memory of the answer, and not of all the states behind it.
        `most` limits the outcomes that the waiting pieces are sure to add, for a quick refusal.
        """
        waiting = [(start, _unrolled(self._schedule.steps), 0, 0)]
        while waiting:
            branches, remaining, scale, _ = waiting.pop()
            for step in remaining:
                if not whole and (half := _half(branches, step.settled)) is not None:
                    ours, theirs = itertools.tee(itertools.chain([step], remaining))
                    later, sure = branches.where(half), 0
                    if most is not None:
                        sure = len(set((later.memory & step.settled).tolist()))
                        most.check(sure + sum(entry[-1] for entry in waiting), _LISTING, FIX)
                    waiting += [
                        (later, theirs, scale, sure),
                        (branches.where(~half), ours, scale, 0),
                    ]
                    break
                branches = step(branches)
                if self._schedule.postselects and 0 < (total := branches.total().max()) < _TINY:
                    power = int(np.frexp(total)[1]) // 2
                    branches = branches.changed(branches.kets * 2.0**-power, branches.held)
                    scale += power
            else:
                yield branches, scale

    def _follows_loops_further(self, p: Array, scale: int) -> bool:
        """Whether to run again and leave less in each loop, as postselection has kept so little."""
        if not (self._schedule.endless and self._schedule.postselects) or self._tail == UNDERFLOW:
            return False
        chance = float(value(p).sum(axis=-1).min()) * 4.0**scale
        if chance >= _RARE * self._tail / NEGLIGIBLE:
            return False
        self._tail = max(NEGLIGIBLE * chance, UNDERFLOW)
        return True

    def _ended(self, memory: Array, p: Array) -> Array:
        """Which branches left every loop. Raises unless the others are rounding error."""
        endless = memory & self._schedule.endless != 0
        if endless.any():
            total = value(p).sum(axis=-1)
            chance = float(np.max(value(p)[..., endless].sum(axis=-1) / (total + (total == 0))))
            if not chance <= _NEVER:
                error = EndlessLoopError(
                    f"a while loop never ends, with probability {chance:.6g}; give it a way out "
                    "that it takes within 2^64 rounds"
                )
                error.probability = chance
                raise error
            if derivative_order(p) > 1 or (traced(p) and not value(p)[..., endless].all()):
                raise ValueError(
                    "this derivative may not exist: a change could lead to a state from which a "
                    "while loop never ends"
                )
        return ~endless

    @staticmethod
    def _chance(p: Array) -> Array:
        chance = p.sum(axis=-1, keepdims=True)
        if not value(chance).all():
            raise ImpossibleOutcomeError(
                "the postselected outcomes have probability zero; postselect on others, or on none"
            )
        return chance

    def _traced_like(self, result: Array) -> Array:
        """`result`, with the zero derivative of gates that nothing sees."""
        if not self._traced or derivative_order(result) == derivative_order(*self._traced):
            return result
        return result + 0 * sum(anp.real(anp.sum(x)) for x in self._traced)


def _unrolled(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Repeat):
            for _ in range(step.times):
                yield from _unrolled(step.body)
            forgetting = Repeat(0, [])
            forgetting.forget = step.forget
            yield forgetting
        else:
            yield step


def _half(branches: Branches, settled: int) -> Array | None:
    """Which branches to finish apart from the others, if they are many and will never merge."""
    n = len(branches)
    if branches.kets.size <= _PIECE or n < 2 or traced(branches.kets):
        return None
    if branches.shots is not None:
        return np.arange(n) >= n // 2
    differing = int(np.bitwise_or.reduce(branches.memory ^ branches.memory[0])) & settled
    return branches.memory & 1 << differing.bit_length() - 1 != 0 if differing else None
