"""Gates from simpler gates, for what a version of OpenQASM has no word for."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from noe_ref.circuits import rewriting
from noe_ref.circuits.gates import WIDTHS
from noe_ref.circuits.operations import Gate, Qubits
from noe_ref.core.autodiff import Array

#: The gates that the original qelib1.inc has, and their names there. Its cu3 is left out, as
#: readers disagree on that gate's phase.
_SAME_NAMES = "id x y z h s sdg t tdg rx ry rz cx cy cz ch ccx crz"
QELIB1 = {x: x for x in _SAME_NAMES.split()} | {"p": "u1", "cp": "cu1", "u": "u3"}

_PHASES = {
    "z": 1,
    "s": 1 / 2,
    "sdg": -1 / 2,
    "t": 1 / 4,
    "tdg": -1 / 4,
    "sx": 1 / 2,
    "sxdg": -1 / 2,
}
_PHASES |= {"x": 1, "y": 1, "h": 1}  # each is V† P(kπ) V, for the V in `_to_z`


def in_qelib1(gate: Gate) -> Iterator[Gate]:
    """A named gate on one target in the gates of `QELIB1`, up to a global phase."""
    name = gate.name.lstrip("c")
    n = len(gate.qubits) - WIDTHS[name]
    controls, targets = gate.qubits[:n], gate.qubits[n:]
    flips = [Gate("x", (q,)) for q, x in zip(controls, gate.controls, strict=False) if not x]
    yield from (*flips, *_controlled(name, gate.angles, controls, targets), *flips)


def _controlled(
    name: str, angles: tuple[Any, ...], controls: Qubits, targets: Qubits
) -> list[Gate]:
    qubits = (*controls, *targets)
    if (own := "c" * len(controls) + name) in QELIB1 and len(angles) < 4:
        return [Gate(own, qubits, angles)]
    if name in ("id", "gphase"):
        return _phase(angles[0], controls) if angles else []
    if name == "swap":
        outer = Gate("cx", targets[::-1])
        return [outer, *_controlled("x", (), qubits[:-1], qubits[-1:]), outer]
    if name == "u":
        turns = ("p", angles[2]), ("ry", angles[0]), ("p", angles[1])
        gates = [x for turn, angle in turns for x in _controlled(turn, (angle,), controls, targets)]
        return gates + (_phase(angles[3], controls) if angles[3:] and angles[3] else [])
    before = _to_z(name, targets)
    middle = _phase(angles[0] if angles else math.pi * _PHASES[name], qubits)
    if name.startswith("r"):
        middle += _phase(-angles[0] / 2, controls)
    return [*before, *middle, *rewriting.inverse(before)]  # type: ignore[list-item]


def _to_z(name: str, target: Qubits) -> list[Gate]:
    """Gates that turn a one-qubit gate's axis into Z."""
    if name == "h":
        return [Gate("ry", target, (-math.pi / 4,))]
    return [Gate(x, target) for x in (["sdg", "h"] if "y" in name else ["h"] * ("x" in name))]


def _phase(angle: float, qubits: Qubits) -> list[Gate]:
    """exp(i angle) where all the qubits are 1, by Barenco et al. (1995), lemma 7.5."""
    if len(qubits) <= 2:
        return [Gate("c" * (len(qubits) - 1) + "p", qubits, (angle,))] if qubits else []
    flip = _controlled("x", (), qubits[:-2], qubits[-2:-1])
    return [
        *(*_phase(angle / 2, qubits[-2:]), *flip, *_phase(-angle / 2, qubits[-2:]), *flip),
        *_phase(angle / 2, qubits[:-2] + qubits[-1:]),
    ]


def from_matrix(gate: Gate, matrix: Array) -> Iterator[Gate]:
    """A unitary as controlled one-qubit gates, global phase included.

    Givens rotations make it diagonal. In the order of a Gray code, each acts on two states that
    differ in one qubit.
    """
    n = len(gate.controls)
    outer, qubits = gate.qubits[:n], gate.qubits[n:]
    gray = [k ^ k >> 1 for k in range(len(matrix))]
    rest, steps = matrix[np.ix_(gray, gray)].astype(complex), []
    for column, row in itertools.combinations(range(len(rest)), 2):
        row = len(rest) + column - row  # from the bottom up
        a, b = rest[row - 1 : row + 1, column]
        if column == len(rest) - 2:
            turn = rest[-2:, -2:].copy()
        elif b == 0 and (row > column + 1 or a == 1):
            continue
        else:
            turn = np.array([[a, -b.conjugate()], [b, a.conjugate()]]) / math.hypot(abs(a), abs(b))
        rest[row - 1 : row + 1] = turn.conj().T @ rest[row - 1 : row + 1]
        steps.append((gray[row - 1], gray[row], turn))
    for first, second, turn in reversed(steps):
        target = len(qubits) - (first ^ second).bit_length()
        digits = [int(x) for x in f"{first:0{len(qubits)}b}"]
        *angles, phase = _euler(turn[::-1, ::-1] if digits.pop(target) else turn)
        controls, values = (
            (*outer, *qubits[:target], *qubits[target + 1 :]),
            (*gate.controls, *digits),
        )
        yield Gate("u", (*controls, qubits[target]), tuple(angles), controls=values)
        if phase:
            yield Gate("gphase", controls, (phase,), controls=values)


def _euler(u: Array) -> tuple[float, float, float, float]:
    """θ, φ, λ and γ with u = exp(iγ) P(φ) RY(θ) P(λ)."""
    half = float(np.angle(np.linalg.det(u))) / 2
    a, b = u[:, 0] * np.exp(-1j * half)
    alpha, beta = float(np.angle(a)), float(np.angle(b))
    return 2 * math.atan2(abs(b), abs(a)), beta - alpha, -beta - alpha, half + alpha
