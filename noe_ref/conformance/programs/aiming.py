"""Gates that take a known state to |0...0>.

After them a right backend can give only one answer, so a few shots expose a small error in the
state. Generic rotations would only shift some frequencies a little.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Gate
from noe_ref.core.autodiff import Array

GATES = frozenset({"ry", "rz", "cx"})

Values = tuple[int, ...]  # of some tests, in one branch


def to_zero(state: Array, count: int) -> list[Gate]:
    """Gates that clear the last `count` qubits of the likeliest ket of a state (dim, rank).

    By the method of Möttönen et al.: from the last qubit on, each is turned to |0> by an RZ and an
    RY whose angles depend on the qubits before it. Only the angles depend on the state.
    """
    ket, gates = np.linalg.svd(state, full_matrices=False)[0][:, 0], []
    for target in range(len(ket).bit_length() - 1)[::-1][:count]:
        zero, one = ket[0::2], ket[1::2]
        phases = _by_controls("rz", np.angle(zero) - np.angle(one), target)
        turns = _by_controls("ry", -2 * np.arctan2(abs(one), abs(zero)), target)
        gates += [*phases, *turns[::-1]]  # mirrored, so that their two closing CX gates cancel
        ket = np.hypot(abs(zero), abs(one)) * np.exp(0.5j * (np.angle(zero) + np.angle(one)))
    return gates


def independent(table: Array) -> tuple[list[int], list[int]]:
    """Rows that `steered` can serve together, the earlier first, and columns that it needs for it.

    The table has the value of each test in each branch. There is one column fewer than rows.
    """
    changes = table - table[0]
    return [0, *_spanning(changes)], _spanning(changes.T)


def _spanning(vectors: Array) -> list[int]:
    """The numbers of those that are no combination of the earlier ones."""
    left, chosen = vectors.astype(float), []
    for k, vector in enumerate(left):
        if (square := vector @ vector) > 1e-9:
            chosen.append(k)
            left[k + 1 :] -= np.outer(left[k + 1 :] @ vector / square, vector)
    return chosen


def steered(aims: Mapping[Values, Sequence[Gate]], tests: Sequence[Expression]) -> Iterator[Gate]:
    """Gates that act as each of the aims, where the tests have the values that are its key.

    Rotations about one axis add up. So each becomes one that always acts, and one under each test.
    """
    solve = np.linalg.inv([(1, *values) for values in aims])
    for alike in zip(*aims.values(), strict=True):
        first = alike[0]
        if not first.angles:
            yield first
            continue
        angles = (solve @ [gate.angle for gate in alike]).round(5)
        for angle, condition in zip(angles.tolist(), (None, *tests), strict=True):
            if angle:
                yield Gate(first.name, first.qubits, (angle,), condition)


def _by_controls(name: str, angles: Array, target: int, first: int = 0) -> list[Gate]:
    """A rotation by angles[k] where the qubits from `first` spell k, but for a closing CX."""
    if len(angles) == 1:
        return [Gate(name, (target,), (float(angles[0]),))]
    low, high = angles.reshape(2, -1)
    common = _by_controls(name, (low + high) / 2, target, first + 1)
    differing = _by_controls(name, (low - high) / 2, target, first + 1)
    return [*common, Gate("cx", (first, target)), *differing[::-1]]
