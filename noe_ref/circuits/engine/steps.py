"""What each kind of operation does to the branches. A mask marks some bits of the memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from noe_ref.circuits.engine.branches import Branches, joined
from noe_ref.circuits.engine.folding import Movable
from noe_ref.circuits.engine.kets import columns, through_gates, to_front
from noe_ref.circuits.engine.readers import Reader, spread
from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Channel, Gate, Measure, Qubits
from noe_ref.core import checks, outcomes
from noe_ref.core.autodiff import Array, anp, traced, value
from noe_ref.core.gates import PAULIS, kron

Unitary: TypeAlias = tuple[Qubits, Array]

#: A probability below this is about to lose its digits.
UNDERFLOW = 1e-280

_SMALL = 2**13  # amplitudes: up to here a gate is applied sooner than it is put in a block
_WIDEST = 4  # qubits in a block: up to here a product costs little more than a pass over the kets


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
class Gates(Step):
    """Unitaries in turn. On large kets they are first multiplied together in blocks."""

    gates: list[Movable]
    mixes = False

    def apply(self, branches: Branches) -> Branches:
        context = branches.context
        gates = [(gate.qubits, context.matrices.of(gate)) for gate in self.gates]
        context.n_gates += len(gates)
        for k, gate in enumerate(gates):
            if (flipped := _in_memory(*gate, branches)) is None:
                gates = gates[k:]
                break
            branches = flipped
        else:
            return branches
        new = {q for qubits, _ in gates for q in qubits}.difference(branches.held)
        size = branches.kets.size << len(new)
        if size > _SMALL:
            batch = branches.kets.shape[1:-2]
            gates = [_multiplied(block, batch, context.derivatives) for block in _blocks(gates)]
        context.spend(size, len(gates))
        if not new:
            return _applied(gates, branches)
        ones = int(np.bitwise_or.reduce(branches.memory))
        waiting = {q for q in new if context.qubit_masks[q] & ones}  # not |0> in every branch
        first = 0
        for k, (qubits, _) in enumerate(gates if waiting else ()):
            if needed := waiting.intersection(qubits):  # on large kets, as late as it can be
                joining = tuple(needed if size > _SMALL else waiting)
                branches, first = _applied(gates[first:k], branches).holding(joining), k
                waiting.difference_update(joining)
        return _applied(gates[first:], branches)


def _in_memory(qubits: Qubits, matrix: Array, branches: Branches) -> Branches | None:
    """After X on a qubit that is in no ket, which flips its bit. None for any other gate."""
    if len(qubits) > 1 or qubits[0] in branches.held or traced(matrix):
        return None
    if matrix.tolist() != [[0, 1], [1, 0]]:
        return None
    return branches.with_memory(branches.memory ^ branches.context.qubit_masks[qubits[0]])


def _applied(gates: Sequence[Unitary], branches: Branches) -> Branches:
    if not gates:
        return branches
    return branches.changed(
        *_through(gates, branches.kets, branches.held, branches.context.derivatives)
    )


def _through(
    gates: Sequence[Unitary], kets: Array, held: Qubits, derivatives: int
) -> tuple[Array, Qubits]:
    """The kets after the gates, and their qubits. A qubit that is not held starts in |0>."""
    moves, matrices = [], []
    for qubits, matrix in gates:
        held, places, inputs = to_front(held, qubits)
        moves.append(places)
        matrices.append(matrix if inputs is None else columns(matrix, inputs))
    return through_gates(kets, moves, matrices, derivatives), held


def _blocks(gates: Sequence[Unitary]) -> Iterator[list[Unitary]]:
    """The gates in groups on a few qubits each, in an order that does the same."""
    growing: dict[int, tuple[set[int], list[Unitary]]] = {}
    for gate in gates:
        met = list({id(growing[q]): growing[q] for q in gate[0] if q in growing}.values())
        if len(met) == 1 and met[0][0].issuperset(gate[0]):
            met[0][1].append(gate)
            continue
        met.sort(key=lambda block: len(block[0]))
        while len(qubits := set(gate[0]).union(*[block[0] for block in met])) > _WIDEST and met:
            finished, members = met.pop()
            yield members
            for q in finished:
                del growing[q]
        block = qubits, [*(member for _, members in met for member in members), gate]
        growing |= dict.fromkeys(qubits, block)
    yield from {id(members): members for _, members in growing.values()}.values()


def _multiplied(block: list[Unitary], batch: tuple[int, ...], derivatives: int) -> Unitary:
    """One unitary for a group of gates: the gates applied to the columns of the identity."""
    if len(block) == 1:
        return block[0]
    last = block[-1][0]
    qubits = to_front(tuple({q for each, _ in block for q in each}), last)[0]  # as they will end
    identity = np.eye(1 << len(qubits), dtype=complex) + np.zeros((*batch, 1, 1))
    return qubits, _through(block, identity, qubits, derivatives)[0]


@dataclass
class LoneGate(Step):
    """A gate whose angles depend on the memory, or that has too many controls to write out."""

    gate: Gate
    place: int  # of its first angle
    readers: list[Reader]  # for the angles that depend on the memory

    def apply(self, branches: Branches) -> Branches:
        gate, controls = self.gate, self.gate.controls
        branches = branches.leading(gate.qubits)
        branches.context.spend(branches.kets.size)
        branches.context.n_gates += 1
        *lead, _, n = shape = branches.kets.shape
        width = 1 << (len(gate.qubits) - len(controls))
        kets = branches.kets.reshape((*lead, 1 << len(controls), width, -1, n))
        k = int(outcomes.flat_index(controls, [2] * len(controls)))
        chosen = kets[..., k, :, :, :]
        angles, readers = branches.context.matrices.angles(gate, self.place), iter(self.readers)
        if self.readers:
            angles = tuple(
                checks.as_array(next(readers)(branches.memory, lambda x: x * 1.0))
                if isinstance(angle, Expression)
                else checks.as_array(angle)[..., None]
                for angle in angles
            )
            matrices = anp.moveaxis(gate.replace(angles=angles).target_matrix, -3, -1)
            image = (matrices[..., None, :] * chosen[..., None, :, :, :]).sum(axis=-3)
        else:
            matrix = gate.replace(angles=angles).target_matrix
            image = (matrix @ chosen.reshape((*lead, width, -1))).reshape(chosen.shape)
        parts = [kets[..., :k, :, :, :], image[..., None, :, :, :], kets[..., k + 1 :, :, :, :]]
        return branches.changed(anp.concatenate(parts, axis=-4).reshape(shape), branches.held)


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
        if np.any(((total := kept.total()) > 0) & (total < UNDERFLOW)):
            raise ValueError(
                f"postselection leaves a probability below {UNDERFLOW:g} inside an if, a while or "
                "a batch, where it cannot be rescaled; postselect less often there"
            )
        return kept

    def _pauli(self, branches: Branches) -> Branches:
        """The projectors (I ± P)/2. P has one entry in each row, so it permutes and adds phases."""
        placed = dict(zip(self.op.qubits, self.op.letters, strict=True))
        letters, kets = [placed.get(q, "I") for q in branches.held], branches.kets
        branches.context.spend(2 * kets.size)
        flips = int(outcomes.flat_index([x in "XY" for x in letters], [2] * len(letters)))
        rows = (PAULIS[letter].sum(axis=1, keepdims=True) for letter in letters)
        phases = kron(np.array([[self.op.sign / 2]]), *rows)
        half, image = kets / 2, kets[..., np.arange(len(phases)) ^ flips, :] * phases
        memory = np.concatenate([branches.memory, branches.memory | self.mask])
        return branches.split(
            anp.concatenate([half + image, half - image], -1), branches.held, memory
        )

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
    """Each Kraus operator gives a ket of its own, with the same memory."""

    op: Channel

    def apply(self, branches: Branches) -> Branches:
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
