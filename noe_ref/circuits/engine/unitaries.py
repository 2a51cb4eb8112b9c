"""The steps that apply gates. They change the kets, and split no branch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from noe_ref.circuits.engine.branches import Branches
from noe_ref.circuits.engine.folding import Movable
from noe_ref.circuits.engine.kets import columns, product, through_gates, to_front
from noe_ref.circuits.engine.readers import Reader
from noe_ref.circuits.engine.steps import Step
from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Gate, Qubits
from noe_ref.circuits.operators import apply
from noe_ref.core import checks, outcomes
from noe_ref.core.autodiff import Array, anp, traced

Unitary: TypeAlias = tuple[Qubits, Array]

_SMALL = 2**13  # amplitudes: up to here a gate is applied sooner than it is put in a block
_WIDEST = 4  # qubits in a block: up to here a product costs little more than a pass over the kets


@dataclass
class Gates(Step):
    """Unitaries in turn. On large kets they are first multiplied together in blocks."""

    gates: list[Movable]
    mixes = False

    def apply(self, branches: Branches) -> Branches:
        context = branches.context
        context.n_gates += len(self.gates)
        gates: list[Unitary] = []
        new: set[int] = set()
        for gate in self.gates:
            qubits, matrix = gate.qubits, context.matrices.of(gate)
            if not gates and (flip := _flipped_bit(qubits, matrix, branches)):
                branches = branches.with_memory(branches.memory ^ flip)
            else:
                gates.append((qubits, matrix))
                new.update(qubits)
        new.difference_update(branches.held)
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


@dataclass
class GateIf(Step):
    """A gate under a condition. Each ket takes its image or stays, so none changes its place."""

    gate: Movable
    test: Reader
    mixes: bool

    def apply(self, branches: Branches) -> Branches:
        context, memory, qubits = branches.context, branches.memory, self.gate.qubits
        if not np.count_nonzero(holds := self.test.holds(memory)):
            return branches
        context.n_gates += 1
        if flip := _flipped_bit(qubits, matrix := context.matrices.of(self.gate), branches):
            return branches.with_memory(np.where(holds, memory ^ flip, memory))
        branches = branches.leading(qubits)
        context.spend(branches.kets.size, 2)
        kets = context.xp.where(holds, product(matrix, branches.kets), branches.kets)
        return branches.changed(kets, branches.held)


def _flipped_bit(qubits: Qubits, matrix: Array, branches: Branches) -> int:
    """X on a qubit that is in no ket just flips this bit of the memory. 0 for any other gate."""
    if len(qubits) > 1 or qubits[0] in branches.held or traced(matrix):
        return 0
    return branches.context.qubit_masks[qubits[0]] if matrix.tolist() == [[0, 1], [1, 0]] else 0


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


def _real(angle: Any) -> Any:
    return apply("*", (angle, 1.0))  # which refuses an integer that no float can hold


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
                checks.as_array(next(readers)(branches.memory, _real))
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
