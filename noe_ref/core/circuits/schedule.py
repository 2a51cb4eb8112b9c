"""From a circuit's operations to as few steps, on as small kets, as they allow.

Gates wait in blocks of a few qubits, multiplied together, until something needs their result. A
qubit is in the ket only from its first gate to its next measurement or reset.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core import checks, limits, luders
from noe_ref.core.autodiff import Array, anp, traced, value
from noe_ref.core.circuits import steps
from noe_ref.core.circuits.operations import FIXED, GENERATORS, Operation
from noe_ref.core.gates import kron, rotation
from noe_ref.core.states import Ensemble, prepare

_WIDEST = 4  # qubits in a block: up to here a product costs little more than a pass over the ket
_TRANSPOSED = {name: matrix.T.copy() for name, matrix in FIXED.items()}
_IDENTITY = np.eye(2, dtype=complex)
_FIX = "use fewer qubits, measurements or resets"


class _Block(NamedTuple):
    """Gates multiplied together. Row i is the image of basis state i."""

    inputs: tuple[int, ...]  # the qubits in the order of the rows' digits
    outputs: tuple[int, ...]  # and of the columns'
    rows: Array


class Schedule:
    """The `start` and the `steps` of a circuit. With `keep_states` all qubits end in place."""

    def __init__(
        self, n_qubits: int, operations: Sequence[Operation], state: object, keep_states: bool
    ) -> None:
        self.steps: list[luders.Step] = []
        self._held: tuple[int, ...] = ()  # the qubits in the ket, the most significant first
        self._read: dict[int, int] = {}  # the record that holds a measured qubit's value
        self._waiting: dict[int, _Block] = {}
        self._n_records, self._work, self._keep_states = 0, 0, keep_states
        if state is not None:
            limits.AMPLITUDES.check(1 << n_qubits, f"a state of {n_qubits} qubits", _FIX)
            self._held = tuple(range(n_qubits))
        start = prepare(state, 1 << len(self._held))
        self.start = Ensemble(start.kets + 0j, start.signs)
        self._rank = len(start.kets)

        batch = _batch_shape(operations)
        given = [op.angle for op in operations if op.angle is not None]
        given += [op.unitary for op in operations if op.unitary is not None]
        watched: Any = next(filter(traced, [start.kets, *given]), None)
        self._traced = watched is not None
        self._copies = math.prod(batch)
        what = f"{len(operations)} operations on a batch of {self._copies}"
        limits.AMPLITUDES.check(64 * self._copies * len(operations), what, "use a smaller batch")
        outcomes = self._copies << sum(op.record is not None for op in operations)
        limits.PROBABILITIES.check(outcomes, "every outcome of this circuit", "measure less often")
        #: A zero that has the batch axes and the derivatives of gates that no measurement sees.
        self.zero = np.zeros((*batch, 1)) + (0 * anp.real(anp.sum(watched)) if self._traced else 0)

        for op, transposed in zip(operations, _transposes(operations, batch), strict=True):
            if transposed is None:
                self._observe(op)
            elif op.when is None:
                self._wait(op.qubits, transposed)
            else:
                self._bring(op.qubits)
                when = self._n_records - 1 - op.when[0], op.when[1]
                self._apply(_Block(op.qubits, op.qubits, transposed), when)
        if keep_states:
            self._bring(range(n_qubits))
            places = tuple(map(self._held.index, range(n_qubits)))
            self._add(steps.Gate(places, _IDENTITY))

    def _wait(self, qubits: tuple[int, ...], transposed: Array) -> None:
        """Multiply a gate into the blocks on its qubits, applying those that it cannot join."""
        block = self._waiting.get(qubits[0])
        if block is None or not set(qubits).issubset(block.inputs):
            block = self._joined(qubits)
        if block is None:
            block = _Block(qubits, qubits, transposed)
        else:
            outputs, places = _moved_last(block.outputs, qubits)
            rows = steps.act(steps.reorder(block.rows, places), transposed)
            block = _Block(block.inputs, outputs, rows)
        for q in block.inputs:
            self._waiting[q] = block

    def _joined(self, qubits: tuple[int, ...]) -> _Block | None:
        """One block that covers the qubits, or None if no gate waits on any of them."""
        while found := {b.inputs: b for q in qubits if (b := self._waiting.get(q))}:
            idle = [_Block((q,), (q,), _IDENTITY) for q in qubits if q not in self._waiting]
            inputs, outputs, rows = zip(*found.values(), *idle, strict=True)
            if sum(map(len, inputs)) <= _WIDEST:
                return _Block(sum(inputs, ()), sum(outputs, ()), kron(*rows))
            self._release(max(found, key=len)[0])
        return None

    def _release(self, qubit: int) -> None:
        """Apply the gates that wait on a qubit."""
        if block := self._waiting.get(qubit):
            for q in block.inputs:
                del self._waiting[q]
            self._bring(block.inputs)
            self._apply(block)

    def _bring(self, qubits: Sequence[int]) -> None:
        """Put the qubits in the ket, with no gate waiting on them."""
        for q in qubits:
            self._release(q)
            if q not in self._held:
                record = self._read.pop(q, None)
                self._held = (q, *self._held)
                self._add(steps.Prepare(None if record is None else self._n_records - 1 - record))

    def _apply(self, block: _Block, when: tuple[int, int] | None = None) -> None:
        held, places = _moved_last(self._held, block.inputs)
        self._held = held[: -len(block.inputs)] + block.outputs
        self._add(steps.Gate(places, block.rows, when))

    def _observe(self, op: Operation) -> None:
        """A measurement or a reset."""
        if op.name == "measure_pauli":
            self._bring(op.qubits)
            placed = dict(zip(op.qubits, op.letters, strict=True))
            self._add(steps.MeasurePauli("".join(placed.get(q, "I") for q in self._held), op.sign))
            return
        (qubit,) = op.qubits
        if op.record is None and qubit not in self._held and qubit not in self._waiting:
            self._read.pop(qubit, None)  # its value is known in every branch, so nothing mixes
            return
        self._bring(op.qubits)
        rest = tuple(q for q in self._held if q != qubit)
        places, self._held = tuple(map(self._held.index, (qubit, *rest))), rest
        if op.record is None:
            self._add(steps.Discard(places))
        else:
            self._read[qubit] = op.record
            self._add(steps.Measure(places))

    def _add(self, step: luders.Step) -> None:
        """Append a step, unless it takes the run past a limit."""
        self.steps.append(step)
        dim = 1 << len(self._held)
        self._n_records += step.n_outcomes - 1
        self._rank *= step.n_kraus
        n_kets = self._rank << self._n_records
        size = self._copies * n_kets * dim
        self._work += size
        if step.n_kraus > 1 and self._rank > 2 * dim:  # as in Ensemble.compressed
            self._rank = 2 * dim if self._traced else dim
            self._work += size * dim // 16
        if self._work <= limits.BLOCK:
            return
        (limits.TRACED if self._traced else limits.WORK).check(self._work, "this circuit", _FIX)
        piece = max(256, self._rank)  # luders.probabilities holds this many kets for each halving
        if not self._keep_states and n_kets > piece:
            size = size // n_kets * piece * (n_kets // piece).bit_length()
        limits.AMPLITUDES.check(size, "this circuit", _FIX)


def _moved_last(
    layout: tuple[int, ...], qubits: tuple[int, ...]
) -> tuple[tuple[int, ...], steps.Places]:
    """The layout with `qubits` at its end, and where each of its qubits was before."""
    moved = (*[q for q in layout if q not in qubits], *qubits)
    return moved, tuple(map(layout.index, moved))


def _batch_shape(operations: Sequence[Operation]) -> tuple[int, ...]:
    angles = (op.angle for op in operations if op.angle is not None)
    shapes = {np.shape(value(angle)) for angle in angles if type(angle) is not float}
    return checks.batch_shape(**{f"angle {k}": shape for k, shape in enumerate(sorted(shapes))})


def _transposes(operations: Sequence[Operation], batch: tuple[int, ...]) -> Iterator[Array | None]:
    """Each gate's transposed matrix, and None for the rest. Like rotations are built together."""
    angles: dict[str, list[Array]] = {}
    for op in operations:
        if op.angle is not None:
            angles.setdefault(op.name, []).append(op.angle + np.zeros(batch) if batch else op.angle)
    rotations = {
        name: iter(rotation(GENERATORS[name].T, anp.array(listed)))
        for name, listed in angles.items()
    }
    for op in operations:
        if op.angle is not None:
            yield next(rotations[op.name])
        elif op.unitary is not None:
            yield anp.transpose(op.unitary)
        else:
            yield _TRANSPOSED.get(op.name)
