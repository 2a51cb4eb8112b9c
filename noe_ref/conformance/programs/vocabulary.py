"""The operations that one backend can be sent."""

import dataclasses
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from noe_ref import definition
from noe_ref.circuits import noise
from noe_ref.circuits.features import GATES, NOISE
from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import Channel, Gate, Operation
from noe_ref.conformance.programs import aiming, lowering
from noe_ref.core.autodiff import Array

#: The gates that are Clifford gates, if their angles are quarter turns.
_CLIFFORD = {"id", "x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cy", "cz", "swap"}
_CLIFFORD |= {"rx", "ry", "rz", "p", "u", "rxx", "ryy", "rzz"}
_REAL = {"id", "x", "z", "h", "ry", "cx", "cz", "ch", "cry", "swap", "ccx", "cswap"}
#: The gates that make a test's input and readout. Those that a backend lacks are built from others.
_TOOLS = frozenset({"x", "h", "rx", "ry", "rz", "cx"})
_LINKS = ("cx", "cy", "ch", "crx", "cry", "cu")
_RATES = {"pauli_noise": (0.1, 0.2, 0.45), "depolarize": (0.8,), "phase_damp": (0.9,)}
_CONTROLLED = (("z", (1, 1)), ("x", (0,)), ("ry", (1,)), ("s", (1,)), ("h", (0, 1)))
#: The gates that optimisers have the most rules for.
_COMMON = frozenset({"x", "y", "z", "h", "s", "t", "rx", "ry", "rz", "cx", "cz", "swap"})


def lopsided(n: int) -> Array:
    """A matrix with no symmetry: not its own transpose or inverse, and no two qubits alike."""
    first, second = definition.gate("u", 1.1, 0.4, -2.0), definition.gate("u", 2.1, -0.9, 0.6)
    if n == 1:
        return first
    link = np.kron(np.eye(2 ** (n - 2)), definition.gate("cu", 1.3, 0.5, 2.2, 0.7))
    return np.kron(lopsided(n - 1), second) @ link


def _kinds() -> Iterator[Operation]:
    for name in GATES[:-1]:
        yield Gate(name, tuple(range(WIDTHS[name])), (1.0,) * N_ANGLES[name])
    for name, controls in _CONTROLLED:
        qubits = tuple(range(len(controls) + 1))
        yield Gate(name, qubits, (1.0,) * N_ANGLES[name], controls=controls)
    yield from (Gate("unitary", tuple(range(n)), unitary=lopsided(n)) for n in (1, 2))
    yield from (noise.named(name, _RATES.get(name, (0.7,)), (0,)) for name in NOISE[:-1])
    yield noise.named("depolarize", (0.8,), (0, 1))
    decay = noise.named("amplitude_damp", (0.7,), (0,)).kraus
    mild = noise.named("depolarize", (0.2,), (0,)).kraus
    pair = np.array([np.kron(a, b) for a in decay for b in mild])
    for n, kraus in ((1, decay), (2, pair)):  # no K†K is diagonal
        turned = lopsided(n) @ kraus @ lopsided(n).T
        yield Channel("channel", tuple(range(n)), turned, np.ones(len(kraus)))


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
    #: By `kind_name`, gates that it may refuse in some forms, and would spoil other tests.
    doubtful: frozenset[str] = frozenset()
    only_blocks: bool = False  # an operation with a condition must become an `if`
    widest: int = 0  # the most qubits in the check of width
    one_register: bool = False  # it refuses a second register of bits

    def __contains__(self, feature: str) -> bool:
        return feature in self.usable

    @cached_property
    def usable(self) -> frozenset[str]:
        """The features that a draft may have: its own, and the tools that its gates can build."""
        own = self.features.intersection(GATES)
        tools = _TOOLS.intersection(lowering.forms_from(own))
        conditioned = all(f"when:{name}" in self.features for name in own)
        return self.features | tools | {f"when:{name}" for name in tools if conditioned}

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
        names = self.features - self.doubtful
        named = (op for op in KINDS if op.name in names and len(op.qubits) <= self.max_qubits)
        return [op for op in named if not op.controls or self._has_controlled(op)]

    def _has_controlled(self, kind: Operation) -> bool:
        return "controlled" in self and kind_name(kind) not in self.doubtful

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
        own = [g for g in self.gates if g.name in _LINKS and not g.controls]
        return own or [Gate("cx", (0, 1))] * ("cx" in self)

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
        return self.sampled and self.usable >= aiming.GATES and not self.is_clifford

    @cached_property
    def generic(self) -> bool:
        """Whether a qubit can be stirred into a state that is special in no way."""
        return "rx" in self and "ry" in self and not self.is_clifford

    @property
    def gathers(self) -> bool:
        """Whether, after `Pieces.entangle`, the last qubit shows a change to any of the others."""
        return self.generic and "cx" in self and self.aims == self.sampled

    def named(self, names: str) -> list[Operation]:
        """Those of `gates` that have one of the names, and no added control."""
        return [g for g in self.gates if g.name in names.split() and not g.controls]

    def controls(self, op: Operation) -> bool:
        """Whether it may get a control. The editions of OpenQASM 3 differ on the phase of u."""
        return (
            "controlled" in self and isinstance(op, Gate) and not (self.version and op.name == "u")
        )

    def conditions(self, op: Operation) -> bool:
        """Whether the operation may have a condition."""
        return f"when:{op.name}" in self


def kind_name(kind: Operation) -> str:
    """The name of one of KINDS, such as "h" or "2-controlled h"."""
    return f"{len(kind.controls)}-controlled {kind.name}" if kind.controls else kind.name


def is_clifford(op: Operation) -> bool:
    """Whether it is a Clifford gate whatever its angles."""
    return op.name in _CLIFFORD and not (op.angles or op.controls)


def is_common(op: Operation) -> bool:
    """Whether it is one of the gates that optimisers have the most rules for."""
    return op.name in _COMMON and not op.controls
