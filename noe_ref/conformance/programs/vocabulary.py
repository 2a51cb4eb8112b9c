"""The operations that one backend can be sent, and the pieces of a test that are made of them."""

import dataclasses
import itertools
import math
import random
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import TypeVar

import numpy as np

from noe_ref import definition
from noe_ref.circuits import noise
from noe_ref.circuits.expressions import Expression, bit, register
from noe_ref.circuits.features import GATES, NOISE
from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import Channel, Gate, Measure, Operation, Qubits
from noe_ref.circuits.rewriting import inverse
from noe_ref.conformance.programs import aiming
from noe_ref.core.autodiff import Array

T = TypeVar("T")

#: Far from every multiple of π/2, and few, so that their matrices are formed once.
_TURNS = (0.93, 1.19, 1.94, 2.27, -1.03, -1.26, -2.02, -2.18)
#: The same for a gate under test: of each sign, below and beyond π and 2π, and with many digits.
_ANGLES = (
    0.934567891,
    1.945678912,
    4.156789123,
    8.467891234,
    -1.256789123,
    -2.167891234,
    -4.378912345,
    -7.434567891,
)
_ANGLE_ROWS = [tuple(_ANGLES[(k + 3 * j) % len(_ANGLES)] for j in range(4)) for k in range(8)]
QUARTER_TURNS = tuple(k * math.pi / 2 for k in (1, -1, 2, 3))
#: The gates that are Clifford gates, if their angles are quarter turns.
_CLIFFORD = {"id", "x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cy", "cz", "swap"}
_CLIFFORD |= {"rx", "ry", "rz", "p", "u", "rxx", "ryy", "rzz"}
_REAL = {"id", "x", "z", "h", "ry", "cx", "cz", "ch", "cry", "swap", "ccx", "cswap"}
_LINKS = ("cx", "cy", "ch", "crx", "cry", "cu")
_RATES = {"pauli_noise": (0.1, 0.2, 0.45), "depolarize": (0.8,), "phase_damp": (0.9,)}
_CONTROLLED = (("z", (1, 1)), ("x", (0,)), ("ry", (1,)), ("s", (1,)), ("h", (0, 1)))
#: The gates that optimisers have the most rules for.
_COMMON = frozenset({"x", "y", "z", "h", "s", "t", "rx", "ry", "rz", "cx", "cz", "swap"})
#: A test that goes wrong if either bit of the register is overlooked, or the two are exchanged.
ON_REGISTER = register("r", 2) == 1
_STIRRING = ("h", "s", "sx", "t", "ry", "rx", "u", "x")


def _unitary(n: int) -> Array:
    """A matrix with no symmetry: not its own transpose or inverse, and no two qubits alike."""
    first, second = definition.gate("u", 1.1, 0.4, -2.0), definition.gate("u", 2.1, -0.9, 0.6)
    return first if n == 1 else np.kron(first, second) @ definition.gate("cu", 1.3, 0.5, 2.2, 0.7)


def _kinds() -> Iterator[Operation]:
    for name in GATES[:-1]:
        yield Gate(name, tuple(range(WIDTHS[name])), (1.0,) * N_ANGLES[name])
    for name, controls in _CONTROLLED:
        qubits = tuple(range(len(controls) + 1))
        yield Gate(name, qubits, (1.0,) * N_ANGLES[name], controls=controls)
    yield from (Gate("unitary", tuple(range(n)), unitary=_unitary(n)) for n in (1, 2))
    yield from (noise.named(name, _RATES.get(name, (0.7,)), (0,)) for name in NOISE[:-1])
    yield noise.named("depolarize", (0.8,), (0, 1))
    decay = noise.named("amplitude_damp", (0.7,), (0,)).kraus
    for n, kraus in ((1, decay), (2, np.kron(decay, np.eye(2)))):
        yield Channel("channel", tuple(range(n)), _unitary(n) @ kraus, np.ones(2))


#: One of each kind of gate and of noise, on the first qubits.
KINDS = tuple(_kinds())


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """What may be used, in the names of `features.with_implied`, and how large a case may be."""

    features: frozenset[str]
    max_qubits: int
    max_measurements: int
    sampled: bool = False
    version: int = 0  # of OpenQASM, for a backend of text
    wraps: bool = False  # it takes a gate's angle modulo 2π, as OpenQASM 3 allows
    is_clifford: bool = False  # its angles are quarter turns

    def __contains__(self, feature: str) -> bool:
        return feature in self.features

    def within(self, features: Iterable[str]) -> "Vocabulary":
        """The part of it that is among the features."""
        return dataclasses.replace(self, features=self.features.intersection(features))

    @cached_property
    def cliffords(self) -> "Vocabulary":
        """The part of it whose gates are Clifford gates."""
        others = {*GATES, *NOISE, "controlled"} - _CLIFFORD
        return dataclasses.replace(self, features=self.features - others, is_clifford=True)

    @cached_property
    def reals(self) -> "Vocabulary":
        """The part of it whose gates have real matrices."""
        return self.within(self.features - ({*GATES, *NOISE, "controlled"} - _REAL))

    @cached_property
    def kinds(self) -> list[Operation]:
        """Those of KINDS that may be used."""
        named = (op for op in KINDS if op.name in self and len(op.qubits) <= self.max_qubits)
        return [op for op in named if not op.controls or "controlled" in self]

    @cached_property
    def gates(self) -> list[Operation]:
        """The kinds that are gates on at least one qubit."""
        return [op for op in self.kinds if isinstance(op, Gate) and op.qubits]

    @cached_property
    def letters(self) -> list[Operation]:
        """The common gates on qubit 0 or on qubits 0 and 1, with CX in both directions."""
        kinds = list(filter(is_common, self.gates))
        return kinds + [g.replace(qubits=(1, 0)) for g in kinds if g.name == "cx"]

    @cached_property
    def links(self) -> list[Operation]:
        """The gates that show on their second qubit what the first is, whatever its state."""
        return [g for g in self.gates if g.name in _LINKS and not g.controls]

    @cached_property
    def operands(self) -> list[tuple[Operation, int]]:
        """Each of `gates` with the number of each of its qubits."""
        return [(g, k) for g in self.gates for k in range(len(g.qubits))]

    @property
    def whole_registers(self) -> bool:
        """Whether a condition must read all of a register."""
        return self.version == 2

    @property
    def aims(self) -> bool:
        """Whether tests end in the gates of `aiming`."""
        return self.sampled and self.features >= aiming.GATES and not self.is_clifford

    @cached_property
    def generic(self) -> bool:
        """Whether a qubit can be stirred into a state that is special in no way."""
        return len(self.features & {"rx", "ry", "rz"}) > 1 and not self.is_clifford

    @property
    def gathers(self) -> bool:
        """Whether, after `Pieces.entangle`, the last qubit shows a change to any of the others."""
        return self.generic and "cx" in self and self.aims == self.sampled

    def named(self, names: str) -> list[Operation]:
        """Those of `gates` that have one of the names, and no added control."""
        return [g for g in self.gates if g.name in names.split() and not g.controls]

    def conditions(self, op: Operation) -> bool:
        """Whether the operation may have a condition."""
        return f"when:{op.name}" in self


class Pieces:
    """Makes operations from a vocabulary. Its choices depend on `seed` alone."""

    def __init__(self, vocabulary: Vocabulary, seed: str | int) -> None:
        self.vocabulary, self._stream = vocabulary, random.Random(seed)
        self._decks: dict[Hashable, list[int]] = {}
        self._bits = itertools.count()

    @contextmanager
    def keeping_to(self, part: Vocabulary) -> Iterator[None]:
        """Meanwhile, only that part of the vocabulary is used."""
        whole, self.vocabulary = self.vocabulary, part
        try:
            yield
        finally:
            self.vocabulary = whole

    def choice(self, options: Sequence[T]) -> T:
        """One of the options. Only `random()` gives the same numbers in every release of Python."""
        return options[int(self._stream.random() * len(options))]

    def chance(self, probability: float) -> bool:
        """True with that probability."""
        return self._stream.random() < probability

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """The items in an arbitrary order."""
        return sorted(items, key=lambda _: self._stream.random())

    def deal(self, deck: Hashable, options: Sequence[T]) -> T:
        """One of the options. Each comes once from a deck, before any comes from it again."""
        left = self._decks.setdefault((deck, len(options)), [])
        if not left:
            left += self.shuffled(range(len(options)))
        return options[left.pop()]

    def deal_fitting(
        self, deck: Hashable, options: Sequence[T], fits: Callable[[T], bool]
    ) -> T | None:
        """`deal` among the options that fit, if any does. The others stay on top of the deck."""
        left = self._decks.setdefault((deck, len(options)), [])
        for _ in range(2):
            for k in reversed(range(len(left))):
                if fits(options[left[k]]):
                    return options[left.pop(k)]
            left[:0] = self.shuffled(k for k in range(len(options)) if k not in left)
        return None

    def new_bit(self) -> str:
        """A working name that these pieces have not used."""
        return f"k{next(self._bits)}"

    def room_for(self, width: int) -> int:
        """How many qubits to test so wide an operation on.

        A further qubit shows an operation that strays onto it, but few shots show more without.
        """
        sizes = (max(width, 2), width + 1) if self.vocabulary.sampled else (width + 1, 4)
        return min(self.choice(range(sizes[0], sizes[1] + 1) or sizes), self.vocabulary.max_qubits)

    def on(self, kind: Operation, *qubits: int) -> Operation:
        """An operation of that kind, with generic angles, on the qubits or else on its own."""
        if not kind.angles:
            return kind.replace(qubits=qubits) if qubits else kind
        if self.vocabulary.is_clifford:
            angles = tuple([self.choice(QUARTER_TURNS) for _ in kind.angles])
        else:
            angles = self.choice(_ANGLE_ROWS)[: len(kind.angles)]
        return Gate(kind.name, qubits or kind.qubits, angles, None, kind.controls)

    def anywhere(self, kind: Operation, n: int) -> Operation:
        """`on` any of n qubits."""
        return self.on(kind, *self.choice(placements(kind, n)))

    def undone(self, op: Operation) -> Operation:
        """A gate's inverse, under the same condition; or the gate, if the backend lacks that."""
        v, other = self.vocabulary, next(inverse([op]))
        return other if other.name in v and v.conditions(other) >= v.conditions(op) else op

    def twins(self, op: Operation) -> list[Operation]:
        """What an optimiser may pair a gate with: its inverse, and itself if the names differ."""
        return list({x.name: x for x in (op, self.undone(op))}.values())

    def measure(self, qubit: int, into: str) -> Measure:
        """A measurement of Z, by whichever operation the backend has."""
        name = "measure" if "measure" in self.vocabulary else "measure_pauli"
        return Measure((qubit,), into, name=name)

    def read(self, qubits: Iterable[int]) -> list[Operation]:
        """A measurement of each qubit into a bit of its own."""
        return [self.measure(q, f"out{q}") for q in qubits]

    def stir(self, *qubits: int) -> list[Operation]:
        """Gates that turn each qubit to a generic axis, or failing that to an arbitrary one."""
        names = [name for name in ("ry", "rx", "rz") if name in self.vocabulary][:2]
        if self.vocabulary.generic:
            return [_turn(name, q, self.choice(_TURNS)) for q in qubits for name in names]
        kinds = [op for op in self.vocabulary.gates if op.name in _STIRRING and not op.controls]
        return [self.on(self.choice(kinds), q) for q in qubits for _ in range(4 * bool(kinds))]

    def tilt(self, qubit: int, angle: float) -> list[Operation]:
        """One gate that gives 1 the chance sin²(angle/2), or the nearest that there is."""
        for name in ("ry", "rx", "h", "x"):
            if name in self.vocabulary:
                return [Gate(name, (qubit,), (angle,) * N_ANGLES[name])]
        return []

    def coin(self, into: str, qubit: int = 0) -> list[Operation]:
        """A bit that is as often 0 as 1, or nearly."""
        return [*self.tilt(qubit, 1.6), self.measure(qubit, into)]

    def entangle(self, n: int) -> list[Operation]:
        """Gates that take any state of n qubits to a generic, entangled one."""
        link = next((name for name in ("cx", "cy", "cz") if name in self.vocabulary), None)
        tilts = [op for q in range(n) for op in self.tilt(q, 0.5 if q else 1.3)]
        links = [Gate(link, (q - 1, q)) for q in range(1, n) if link]
        turns = self.stir(*range(n))
        if not links:
            return turns
        return [*tilts, *links, *(turns[1::2] if self.vocabulary.generic else turns)]


@cache
def _turn(name: str, qubit: int, angle: float) -> Gate:
    return Gate(name, (qubit,), (angle,))


def generic(name: str, *shape: int) -> Array:
    """Numbers of two decimals from -3 to 3, the same for a name in every release of Python."""
    stream = random.Random(name)
    return np.reshape([round(6 * stream.random() - 3, 2) for _ in range(math.prod(shape))], shape)


def placements(kind: Operation, n: int) -> list[Qubits]:
    """Every way to put the operation on some of n qubits."""
    return _placements(len(kind.qubits), n)


@cache
def _placements(width: int, n: int) -> list[Qubits]:
    return list(itertools.permutations(range(n), width))


def is_clifford(op: Operation) -> bool:
    """Whether it is a Clifford gate whatever its angles."""
    return op.name in _CLIFFORD and not (op.angles or op.controls)


def is_common(op: Operation) -> bool:
    """Whether it is one of the gates that optimisers have the most rules for."""
    return op.name in _COMMON and not op.controls


def within_a_turn(op: Operation) -> Operation:
    """The operation with its angle modulo 2π, if a control would show that the sign changes."""
    shows = op.angles and (op.controls or op.name.startswith("c"))
    if not shows or not isinstance(op.angle, float) or 0 <= op.angle < math.tau:
        return op
    return op.replace(angles=(op.angle % math.tau, *op.angles[1:]))


def moved(op: Operation, place: Sequence[int]) -> Operation:
    """The operation with each qubit q at place[q]."""
    if op.blocks or not op.qubits:
        return op.with_blocks(lambda block: (moved(x, place) for x in block))
    return op.replace(qubits=tuple([place[q] for q in op.qubits]))


def when(op: Operation, name: str = "a", value: int = 1) -> Operation:
    """The operation, acting only where the bit has the value."""
    return op.replace(condition=has_value(name, value))


@cache
def has_value(name: str, value: int) -> Expression:
    """The condition that the bit has the value."""
    return bit(name) == value


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """The items, `size` at a time."""
    remaining = iter(items)
    while batch := list(itertools.islice(remaining, size)):
        yield batch
