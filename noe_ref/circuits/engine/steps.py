"""What operations other than gates do to the branches. A mask marks some bits of the memory."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from noe_ref.circuits.engine.branches import Branches, joined
from noe_ref.circuits.engine.readers import Reader, spread
from noe_ref.circuits.operations import Channel, Measure, Qubits
from noe_ref.core import checks
from noe_ref.core.autodiff import Array, anp, traced, value

#: A probability below this is about to lose its digits.
UNDERFLOW = 1e-280


class Step:
    """Branches in, branches out."""

    #: The bits that nothing will read after it.
    forget = 0
    #: The bits of the result that neither it nor anything later writes.
    settled = 0
    #: Whether it can add to the kets that one memory has.
    mixes = True

    def apply(self, branches: Branches) -> Branches:
        """The branches after the step, before anything is forgotten."""
        raise NotImplementedError

    def __call__(self, branches: Branches) -> Branches:
        if not len(branches.memory):
            return branches
        after = self.apply(branches)
        after = after.forgetting(self.forget) if self.forget else after
        return after.merged() if self.mixes else after


def through(steps: Iterable[Step], branches: Branches) -> Branches:
    """The branches after each step in turn."""
    for step in steps:
        branches = step(branches)
    return branches


@dataclass
class Measurement(Step):
    """A measured qubit is |0> or |1> in each branch, so it leaves the kets for the memory."""

    op: Measure
    mask: int  # of the bit that is written
    exempt: int = 0  # branches with one of these bits pass any postselection

    def apply(self, branches: Branches) -> Branches:
        op, mask = self.op, self.mask
        branches = branches.with_memory(branches.memory & ~mask)
        if op.name == "measure_pauli":
            branches = self._pauli(branches.holding(op.qubits))
        elif op.qubits[0] in branches.held:
            own = branches.context.qubit_masks[op.qubits[0]]
            branches = branches.read_out(
                op.qubits, np.array([0, mask | own], branches.memory.dtype)
            )
        else:
            one = branches.memory & branches.context.qubit_masks[op.qubits[0]] != 0
            branches.memory[one] |= mask
        if op.error is not None:
            branches = self._misread(branches, *map(checks.as_array, op.error))
        return branches if op.postselect is None else self._postselected(branches)

    def _postselected(self, branches: Branches) -> Branches:
        memory, rejected = branches.memory, branches.context.rejected
        passes = ((memory & self.mask != 0) == self.op.postselect) | (memory & self.exempt != 0)
        if rejected:
            return branches.with_memory(np.where(passes, memory, memory | rejected))
        kept = branches.where(passes)
        if np.count_nonzero(((total := kept.total()) > 0) & (total < UNDERFLOW)):
            raise ValueError(
                f"postselection leaves a probability below {UNDERFLOW:g} inside an if, a while or "
                "a batch, where it cannot be rescaled; postselect less often there"
            )
        return kept

    def _pauli(self, branches: Branches) -> Branches:
        """The projectors (I ± P)/2. P has one entry in each row, so it permutes and adds phases."""
        op, kets, flips, signs = self.op, branches.kets, 0, 0
        branches.context.spend(2 * kets.size)
        for qubit, letter in zip(op.qubits, op.letters, strict=True):
            digit = 1 << branches.held[::-1].index(qubit)
            flips, signs = flips | digit * (letter != "Z"), signs | digit * (letter != "X")
        source = np.arange(kets.shape[-2]) ^ flips
        factor = op.sign * 1j ** (op.letters.count("Y") % 4) / 2  # Y = iXZ
        phases = np.where(np.bitwise_count(source & signs) & 1, -factor, factor)
        half, image = kets / 2, kets[..., source, :] * phases[:, None]
        memory = np.concatenate([branches.memory, branches.memory | self.mask])
        children = branches.context.xp.concatenate([half + image, half - image], -1)
        return branches.split(children, branches.held, memory)

    def _misread(self, branches: Branches, zero: Array, one: Array) -> Branches:
        read_one = branches.memory & self.mask != 0
        wrong = zero[..., None] * ~read_one + one[..., None] * read_one
        memory = np.concatenate([branches.memory, branches.memory ^ self.mask])
        kets = anp.concatenate([branches.kets, branches.kets], axis=-1)
        return branches.split(kets, branches.held, memory, anp.concatenate([1 - wrong, wrong], -1))


@dataclass
class ReadOut(Step):
    """The measurements that were deferred. The qubits' values are the bits of the result."""

    qubits: Qubits
    mixes = False

    def apply(self, branches: Branches) -> Branches:
        branches = branches.holding(self.qubits)
        branches = branches.with_memory(np.zeros(len(branches), np.int64))
        return branches.read_out(self.qubits, np.arange(1 << len(self.qubits)))


@dataclass
class Discard(Step):
    """A reset: the qubit leaves the kets, and its value is forgotten."""

    qubit: int

    def apply(self, branches: Branches) -> Branches:
        if self.qubit in branches.held:
            return branches.read_out((self.qubit,), np.zeros(2, np.int64))
        return branches.with_memory(branches.memory & ~branches.context.qubit_masks[self.qubit])


@dataclass
class Noise(Step):
    """Each Kraus operator gives a ket of its own, with the same memory.

    First the qubits that are `finished` are traced out, if that leaves about as few rows as the
    mixture has kets. Otherwise it would be harder to merge than it is to carry.
    """

    op: Channel
    finished: Qubits

    def apply(self, branches: Branches) -> Branches:
        spent = [q for q in self.finished if q in branches.held]
        if spent and 1 << len(branches.held) - len(spent) <= 4 * branches.rank:
            branches = through(map(Discard, spent), branches)
        op, branches = self.op, branches.holding(self.op.qubits)
        memory = np.tile(branches.memory, op.weights.shape[-1])
        return branches.transformed(op.qubits, op.operators, memory, op.weights)


@dataclass
class Assignment(Step):
    """Writes the binary digits of a value at the masks, the least significant first."""

    masks: list[int]
    value: Reader

    def apply(self, branches: Branches) -> Branches:
        digits = np.array(self.value(branches.memory, self._digits), branches.memory.dtype)
        return branches.with_memory(branches.memory & ~sum(self.masks) | digits)

    def _digits(self, number: float) -> int:
        if traced(number) or number != int(number):
            raise ValueError(f"assign needs a whole number, got {value(number)}; divide with //")
        return spread(int(number), self.masks)


@dataclass
class Choice(Step):
    """An `if`: each block acts on the branches that the test selects."""

    test: Reader
    then: list[Step]
    otherwise: list[Step]

    def apply(self, branches: Branches) -> Branches:
        holds = self.test.holds(branches.memory)
        if (chosen := np.count_nonzero(holds)) in (0, len(holds)):
            return through(self.then if chosen else self.otherwise, branches)
        yes, no = branches.where(holds), branches.where(~holds)
        return joined([through(self.then, yes), through(self.otherwise, no)])


@dataclass
class Repeat(Step):
    """A `for` loop."""

    times: int
    body: list[Step]

    def apply(self, branches: Branches) -> Branches:
        for _ in range(self.times):
            branches = through(self.body, branches)
        return branches
