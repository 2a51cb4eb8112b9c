"""The matrices of the named gates. A gate's first qubit is the leftmost factor."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from autograd.extend import defjvp, defvjp, primitive

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, anp, traced
from noe_ref.core.gates import I, X, Y, Z, kron, kron_pair, pauli


def controlled(gate: Array, controls: Sequence[int] = (1,)) -> Array:
    """The gate where the qubits before it have the values `controls`, and I elsewhere."""
    if not controls:
        return gate
    dim, place = gate.shape[-1], sum(x << k for k, x in enumerate(reversed(controls)))
    block = slice(place * dim, (place + 1) * dim)
    whole = np.eye(dim << len(controls), dtype=complex)
    if gate.ndim == 2 and not traced(gate):
        whole[block, block] = gate
        return whole
    on, whole[block] = np.diag(np.arange(1 << len(controls)) == place), 0
    return kron_pair(on, gate) + whole


class Wave(NamedTuple):
    """A gate of one angle t, whose matrix is `constant + cos(ft) cosine + sin(ft) sine`."""

    constant: Array
    cosine: Array
    sine: Array
    frequency: Any

    def at(self, angle: Array | float) -> Array:
        """The matrices (..., d, d) for angles (...)."""
        return _wave_at(angle, self) if traced(angle) else _at(angle, self)

    def slope(self) -> "Wave":
        """The derivative by the angle, which has the same form."""
        f = np.asarray(self.frequency)[..., None, None]
        return Wave(np.zeros(()), f * self.sine, -f * self.cosine, self.frequency)

    def controlled(self) -> "Wave":
        """The same gate with a control before it."""
        on = np.diag([0, 1])
        cosine, sine = kron(on, self.cosine), kron(on, self.sine)
        return Wave(controlled(self.constant), cosine, sine, self.frequency)


def _at(angle: Any, wave: Wave) -> Array:
    turn = angle * wave.frequency
    turn = turn[..., None, None] if isinstance(turn, np.ndarray) else turn
    return wave.constant + np.cos(turn) * wave.cosine + np.sin(turn) * wave.sine


_wave_at = primitive(_at)
defvjp(_wave_at, lambda _, t, wave: lambda g: anp.real(g * wave.slope().at(t)).sum(axis=(-2, -1)))
defjvp(_wave_at, lambda g, _, t, wave: anp.reshape(g, (*t.shape, 1, 1)) * wave.slope().at(t))


def _rotation(generator: Array) -> Wave:
    return Wave(0 * generator, np.eye(len(generator)), -1j * generator, 0.5)


def _phase(projector: Array) -> Wave:
    return Wave(np.eye(len(projector)) - projector, projector, 1j * projector, 1.0)


#: Gates without an angle.
FIXED = {
    "id": I,
    "x": X,
    "h": (X + Z) / np.sqrt(2),
    "y": Y,
    "z": Z,
    "s": np.diag([1, 1j]),
    "sdg": np.diag([1, -1j]),
    "t": np.diag([1, np.exp(0.25j * np.pi)]),
    "tdg": np.diag([1, np.exp(-0.25j * np.pi)]),
    "sx": ((1 + 1j) * I + (1 - 1j) * X) / 2,
    "sxdg": ((1 - 1j) * I + (1 + 1j) * X) / 2,
    "swap": np.eye(4, dtype=complex)[[0, 2, 1, 3]],
}
FIXED |= {"c" + name: controlled(FIXED[name]) for name in ("x", "y", "z", "h", "swap")}
FIXED["ccx"] = controlled(FIXED["cx"])

#: Gates with one angle.
WAVES = {name: _rotation(pauli(name[1:])) for name in ("ry", "rx", "rz", "rxx", "ryy", "rzz")}
WAVES |= {"p": _phase(np.diag([0.0, 1.0])), "gphase": _phase(np.eye(1))}
WAVES |= {"c" + name: WAVES[name].controlled() for name in ("rx", "ry", "rz", "p")}

#: How many angles each named gate takes.
N_ANGLES = dict.fromkeys(FIXED, 0) | dict.fromkeys(WAVES, 1) | {"u": 3, "cu": 4}
#: How many qubits each acts on.
WIDTHS = {name: len(matrix).bit_length() - 1 for name, matrix in FIXED.items()}
WIDTHS |= {name: len(wave.sine).bit_length() - 1 for name, wave in WAVES.items()}
WIDTHS |= {"u": 1, "cu": 2}


def matrix(name: str, angles: Sequence[Any]) -> Array:
    """A named gate's unitary. Angles that are arrays broadcast to leading axes."""
    if name in FIXED:
        return FIXED[name].copy()
    if name in WAVES:
        return WAVES[name].at(x if isinstance(x := angles[0], float) else checks.as_array(x))
    theta, phi, lam = angles[:3]
    u = matrix("p", [phi]) @ matrix("ry", [theta]) @ matrix("p", [lam])
    return u if name == "u" else controlled(matrix("gphase", angles[3:]) * u)
