"""The reserved words, and the gates of the standard include files."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import Gate, Qubits
from noe_ref.circuits.qasm.arithmetic import calculate

_BOTH = "OPENQASM include qreg creg gate measure reset barrier if"
_NEW = """defcalgrammar def cal defcal extern box let break continue else end return for while in
switch case default nop input output const readonly mutable qubit bool bit int uint float angle
complex array void duration stretch gphase inv pow ctrl negctrl durationof delay im true false"""
KEYWORDS = {2: frozenset(_BOTH.split()), 3: frozenset(f"{_BOTH} {_NEW}".split())}


class LibraryGate(NamedTuple):
    """A gate that needs no definition. `gates(qubits, *angles)` is what it does."""

    n_angles: int
    width: int
    gates: Callable[..., list[Gate]]


def _own(name: str, controls: int = 0) -> LibraryGate:
    def gates(qubits: Qubits, *angles: Any) -> list[Gate]:
        return [Gate(name, qubits, angles, None, (1,) * controls)]

    return LibraryGate(N_ANGLES[name], WIDTHS[name] + controls, gates)


def _phased(gate: LibraryGate, *weights: float, constant: float = 0.0) -> LibraryGate:
    """The gate times exp(i (constant + Σ weights[k] angles[k]))."""

    def gates(qubits: Qubits, *angles: Any) -> list[Gate]:
        terms = [calculate("*", w, x) for w, x in zip(weights, angles, strict=True) if w]
        phase = calculate("+", constant, *terms)
        trivial = type(phase) is float and phase == 0
        return gate.gates(qubits, *angles) + ([] if trivial else [Gate("gphase", (), (phase,))])

    return gate._replace(gates=gates)


def _turn(name: str, angle: float) -> LibraryGate:
    return LibraryGate(0, WIDTHS[name], lambda q: [Gate(name, q, (angle,))])


def _nothing(n_angles: int, width: int) -> LibraryGate:
    return LibraryGate(n_angles, width, lambda *_: [])


def _rccx(q: Qubits) -> list[Gate]:
    return [Gate("z", q, controls=(1, 0)), Gate("y", q, controls=(1, 1))]


def _rc3x(q: Qubits) -> list[Gate]:
    return [Gate(x, q, (-math.pi,), controls=(1, 1, k)) for k, x in enumerate(["rz", "ry"])]


def _u1q(q: Qubits, theta: Any, phi: Any) -> list[Gate]:
    """A rotation by θ about the axis cos φ X + sin φ Y."""
    turns = ("rz", calculate("-", 0.0, phi)), ("rx", theta), ("rz", phi)
    return [Gate(name, q, (angle,)) for name, angle in turns]


def _rxxyyzz(q: Qubits, *angles: Any) -> list[Gate]:
    return [Gate(name, q, (x,)) for name, x in zip(["rxx", "ryy", "rzz"], angles, strict=True)]


# Exporters write more gates than the files have, so each library here has them all.
_USUAL = {name: _own(name) for name in WIDTHS if name != "gphase"} | {
    "CX": _own("cx"),
    "phase": _own("p"),
    "cphase": _own("cp"),
    "u0": _nothing(1, 1),
    "u1": _own("p"),
    "u2": LibraryGate(2, 1, lambda q, *angles: [Gate("u", q, (math.pi / 2, *angles))]),
    "u3": _own("u"),
    "cu1": _own("cp"),
    "cu3": LibraryGate(3, 2, lambda q, *angles: [Gate("cu", q, (*angles, 0.0))]),
    "cs": _own("s", 1),
    "csdg": _own("sdg", 1),
    "csx": _own("sx", 1),
    "c3x": _own("x", 3),
    "c4x": _own("x", 4),
    "c3sqrtx": _own("sx", 3),
    "rccx": LibraryGate(0, 3, _rccx),
    "rc3x": LibraryGate(0, 4, _rc3x),
}
STDGATES = _USUAL | {
    "u2": _phased(_USUAL["u2"], -0.5, -0.5),
    "u3": _phased(_USUAL["u3"], 0, -0.5, -0.5),
}
_QELIB_WITH_PHASES = _USUAL | {
    "rz": _own("p"),
    "sx": _turn("rx", math.pi / 2),
    "sxdg": _turn("rx", -math.pi / 2),
    "ch": _phased(_USUAL["ch"], constant=math.pi / 4),
    "rxx": _phased(_USUAL["rxx"], -0.5),
    "rzz": _phased(_USUAL["rzz"], 0.5),
}
_HQSLIB = _USUAL | {
    "Rz": _own("rz"),
    "RZZ": _own("rzz"),
    "ZZ": _turn("rzz", math.pi / 2),
    "U1q": LibraryGate(2, 1, _u1q),
    "Rxxyyzz": LibraryGate(3, 2, _rxxyyzz),
}
_HQSLIB_TIMING = {f"{name}{n}": _nothing(0, n) for name in ("order", "group") for n in range(2, 21)}
#: Qiskit declares its delay as an opaque gate.
DELAY = _nothing(1, 1)
_FILES = {
    "stdgates.inc": STDGATES,
    "qelib1.inc": _QELIB_WITH_PHASES,
    "hqslib1.inc": _HQSLIB,
    "hqslib1_dev.inc": _HQSLIB | _HQSLIB_TIMING | {"sleep": DELAY},
}

#: The gates that a program has before any include, by version.
BUILT_IN = {2: {"U": _own("u"), "CX": _own("cx")}, 3: {"U": _phased(_own("u"), 0.5, 0, 0)}}

#: Gates that stdgates.inc lacks, as the writer defines them. The reader knows them again.
#: Parameters are in alphabetical order, as Qiskit's reader binds them in that order.
DEFINITIONS = {
    "sxdg": "gate sxdg a { h a; sdg a; h a; }",
    "u": "gate u(alpha, beta, gamma) a { p(gamma) a; ry(alpha) a; p(beta) a; }",
    "rxx": "gate rxx(theta) a, b { cx a, b; rx(theta) a; cx a, b; }",
    "ryy": "gate ryy(theta) a, b { cy a, b; ry(theta) a; cy a, b; }",
    "rzz": "gate rzz(theta) a, b { cx a, b; rz(theta) b; cx a, b; }",
}


def library(file: str, version: int) -> dict[str, LibraryGate] | None:
    """The gates of a standard include file. Only version 3 can make a global phase visible."""
    return _USUAL if file == "qelib1.inc" and version == 2 else _FILES.get(file)
