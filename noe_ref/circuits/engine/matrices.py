"""The matrices of a folded circuit. Those of its small gates are built all at once."""

import itertools
import math
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from noe_ref.circuits.engine.folding import PAIRS, SINGLES, Folded, Movable
from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.gates import FIXED, WAVES, Wave, controlled, matrix
from noe_ref.circuits.operations import Gate
from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, anp, take, traced, value
from noe_ref.core.gates import kron_pair


def _by_code(names: dict[str, int]) -> Wave:
    """The gates as one Wave with a leading axis. A fixed gate ignores its angle."""
    waves = [WAVES.get(x) or Wave(FIXED[x], 0 * FIXED[x], 0 * FIXED[x], 0.0) for x in names]
    return Wave(*map(np.array, zip(*waves, strict=True)))


_SINGLES, _PAIRS = _by_code(SINGLES), _by_code(PAIRS)


class Matrices:
    """Each item's unitary, the `batch` shape, and the numbers that are `traced`.

    `new_angles`, from `Circuit.with_angles`, take the place of those that were folded.
    """

    def __init__(self, folded: Folded, new_angles: Array | None) -> None:
        angles = [(x, 0) for x in folded.arrays] if new_angles is None else [(new_angles, 1)]
        given = angles + folded.others
        self.batch = _batch_shape(given) if given else ()
        self.traced = [x for x, _ in given if traced(x)]
        #: Whether they are those of one circuit, with no derivative.
        self.are_plain = not self.batch and not self.traced
        copies, size = math.prod(self.batch), folded.singles.shape[1] + folded.pairs.shape[1]
        what = f"{size - 1} gates on a batch of {copies}"
        limits.AMPLITUDES.check(64 * copies * size, what, "use a smaller batch")
        self._angles = self._angle_table(folded.angles, new_angles)
        self._others: dict[int, Array] = {}

        singles = self._gates(_SINGLES, *folded.singles)
        self._runs = reduce(_followed_by, [take(singles, turn) for turn in folded.runs])
        if folded.pairs.size:
            codes, places, first, second = folded.pairs
            before = kron_pair(take(self._runs, first), take(self._runs, second))
            self._pairs = self._gates(_PAIRS, codes, places) @ before

    def of(self, item: Movable) -> Array:
        """The unitary of an item, on its qubits."""
        if item.gate is None:
            return (self._runs if len(item.qubits) == 1 else self._pairs)[item.place]
        gate = item.gate
        if self.are_plain:
            if gate.unitary is not None:
                return controlled(gate.unitary, gate.controls)
            return _named(gate.name, gate.angles and self.angles(gate, item.place), gate.controls)
        if id(item) not in self._others:  # a loop asks again in each round
            gate = gate.replace(angles=self.angles(gate, item.place)) if gate.angles else gate
            self._others[id(item)] = gate.matrix
        return self._others[id(item)]

    def angles(self, gate: Gate, place: int) -> tuple[Any, ...]:
        """The angles of a gate, whose first is at `place`."""
        places = itertools.count(place)
        return tuple(
            [x if type(x) is Expression else self._angles[next(places)] for x in gate.angles]
        )

    def _angle_table(self, angles: list[Any], new_angles: Array | None) -> Array:
        """Shape (n_angles, *batch), with at least one row."""
        zeros = np.zeros(self.batch)
        if not angles:
            return zeros[None]
        if new_angles is not None:
            return anp.moveaxis(new_angles + zeros[..., None], -1, 0) if self.batch else new_angles
        assemble = anp.array if self.traced else np.array  # which is far quicker
        return assemble([x + zeros for x in angles] if self.batch else angles)

    def _gates(self, family: Wave, codes: Array, places: Array) -> Array:
        """Shape (len(codes), *batch, d, d)."""
        index = codes.reshape(-1, *[1] * len(self.batch)) if self.batch else codes
        frequency = family.frequency.take(index)
        if not np.count_nonzero(frequency):
            return family.constant.take(index, 0)
        constant, cosine, sine = [part.take(index, 0) for part in family[:3]]
        return Wave(constant, cosine, sine, frequency).at(take(self._angles, places))


def _batch_shape(given: list[tuple[Any, int]]) -> tuple[int, ...]:
    shapes = sorted({np.shape(value(x))[: -axes or None] for x, axes in given})
    batch = checks.batch_shape(**{f"angle {k}": shape for k, shape in enumerate(shapes)})
    if 0 in batch:
        raise ValueError(f"a batch needs at least one circuit, but has the shape {batch}")
    return batch


@lru_cache(maxsize=1024)
def _named(name: str, angles: tuple[float, ...], controls: tuple[int, ...]) -> Array:
    """Circuits share these. As -0.0 and 0.0 are one key, both are taken as 0.0."""
    return controlled(matrix(name, [x + 0.0 for x in angles]), controls)


def _followed_by(first: Array, then: Array) -> Array:
    """then @ first for many 2 by 2 matrices. Written out, it takes no call of BLAS for each."""
    if first.size < 1024:
        return then @ first
    return then[..., :1] * first[..., :1, :] + then[..., 1:] * first[..., 1:, :]
