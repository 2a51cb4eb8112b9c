"""Steps, states and orders as typed on the command line. `formulas` reads the formulas in them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.derivations.formulas import SIGNS, Formula, Numbers, check_unit, quoted
from noe_ref.derivations.inputs import DIMENSION

_PAULI = re.compile(r"[-+−]?[IXYZixyz]+")
_NAMED_SPIN = re.compile(r"([SJ])_?([xyz])")
_ROTATION = re.compile(r"[Rr]([SJ][xyz]|[IXYZixyz]+)(?::(.*)|\((.*)\))", re.DOTALL)
_SPIN_STATES = {"1": [1, 0, 0], "0": [0, 1, 0], "-1": [0, 0, 1], "1/2": [1, 0], "-1/2": [0, 1]}

#: The basis of spin 1, by the eigenvalues of Jz.
SPIN_ONE = ("+1", "0", "-1")


class Reader:
    """Turns text into arrays: of floats, or if `exact`, of SymPy expressions.

    `basis` names the basis vectors in kets. By default a ket has a sign for each qubit.
    """

    def __init__(self, exact: bool, basis: Sequence[str] = ()) -> None:
        self._numbers, self._basis = Numbers(exact), basis
        self._math = self._numbers.math

    def step(self, text: str) -> Array:
        """An observable; a list of Kraus operators, or of one unitary; or the paper's four angles.

        >>> Reader(exact=False).step("60deg").real.round(3).tolist()
        [[0.5, 0.866], [0.866, -0.5]]
        >>> Reader(exact=False).step("Ry:180deg").real.round(3).tolist()
        [[[0.0, -1.0], [1.0, 0.0]]]
        """
        text = text.strip()
        kind, rest = text[:2], text[2:]
        if _PAULI.fullmatch(text):
            return self._numbers.pauli(text)
        if text == "H":
            raise ValueError("write U:H to apply the Hadamard gate, or 45deg to measure H")
        if rotation := _ROTATION.fullmatch(text):
            return self._rotation(rotation[1], rotation[2] or rotation[3] or "")[None]
        if kind in ("U:", "K:"):
            return self._operators(rest.split(";") if kind == "K:" else [rest])
        if kind in ("S:", "J:"):
            return self._along(rest, kind[0])
        first, *more = Formula(text, self._numbers, self._basis).values
        if np.ndim(first) == 2 and not more:
            return first
        return np.array(self.angles(text)) if len(more) == 3 else self._along(text)

    def state(self, text: str, dim: int) -> Array:
        """A basis name; a sign for each qubit; a formula; amplitudes; angle=t,f; m=0; or mixed.

        A ket is normalised. `dim` is the dimension of the steps.

        >>> Reader(exact=False).state("3,4i", dim=2).round(12).tolist()
        [(0.6+0j), 0.8j]
        """
        text, numbers = text.strip().replace("−", "-"), self._numbers
        most = DIMENSION._replace(most=max(DIMENSION.most, dim))
        is_qubits = dim & (dim - 1) == 0
        basis = self._basis or ([] if is_qubits else [f"{k}" for k in range(dim)])
        if text in basis:
            return numbers.array(np.eye(len(basis))[basis.index(text)])
        if text == "mixed":
            return numbers.array(np.eye(dim)) / dim
        if text.startswith("m=") and (m := text[2:].removeprefix("+")) in _SPIN_STATES:
            return numbers.array(_SPIN_STATES[m])
        if text.startswith("angle="):
            t, f = self._direction(text.removeprefix("angle="))
            up, down = self._math.cos(t / 2), self._math.exp(numbers.i * f) * self._math.sin(t / 2)
            spin_one = [up * up, self._math.sqrt(2) * up * down, down * down]
            return np.array(spin_one if dim == 3 else [up, down])
        if text and set(text) <= set(SIGNS):
            fix = "each sign is a qubit, and a sum of kets is written in quotes, as '|00> + |11>'"
            most.check(2.0 ** min(len(text), 1000), f"the state {quoted(text)}", fix)
            return numbers.qubits(text)
        values = Formula(text, numbers, basis, most).values if not text.isalpha() else []
        if len(values) > 1 and not any(map(np.ndim, values)):  # amplitudes
            values = [np.array(values)]
        if len(values) != 1 or not np.ndim(state := values[0]) or not state.any():
            raise ValueError(
                "a state is one of the signs 0 1 + - r l for each qubit; kets, such as "
                "'|00> + |11>'; amplitudes, such as 3,4i, not all 0; angle=t; m=1 for a spin; or "
                f"mixed; got {quoted(text)}"
            )
        return state if state.ndim == 2 else self._normalised(state)

    def angles(self, text: str) -> list[Any]:
        """Angles with commas between them."""
        angles = Formula(text, self._numbers, self._basis).values
        if not all(map(self._numbers.is_real, angles)):
            raise ValueError(
                "expected an observable such as ZX or Sx, or real angles such as pi/3, with spaces "
                f"between steps and commas between angles; got {quoted(text)}"
            )
        for part in text.split(","):
            check_unit(part.strip())
        return angles if self._numbers.exact else [angle.real for angle in angles]

    def _direction(self, text: str) -> list[Any]:
        angles = self.angles(text)
        if len(angles) > 2:
            raise ValueError(f"a direction has one angle or two; got {quoted(text)}")
        return [*angles, 0][:2]

    def _along(self, text: str, kind: str = "") -> Array:
        """The component of a spin, or of (X, Y, Z), along the polar angles t or t,f."""
        (t, f), (x, y, z) = self._direction(text), self._numbers.components(kind)
        sin, cos = self._math.sin, self._math.cos
        return x * (sin(t) * cos(f)) + y * (sin(t) * sin(f)) + z * cos(t)

    def _rotation(self, axis: str, text: str) -> Array:
        t, *more = self.angles(text)
        if more:
            raise ValueError(f"a rotation has one angle; got {quoted(text)}")
        g, t = (self.step(axis), t) if axis[0] == "J" else (self.step(axis.lstrip("S")), t / 2)
        # As G³ = G, the series of exp(-itG) sums to this.
        turn = g @ g * (self._math.cos(t) - 1) - g * (self._numbers.i * self._math.sin(t))
        return self._numbers.array(np.eye(len(g))) + turn

    def _operators(self, texts: Sequence[str]) -> Array:
        found = [x for text in texts for x in Formula(text, self._numbers, self._basis).values]
        if len(found) > len(texts) or any(np.shape(x) != np.shape(found[0])[:1] * 2 for x in found):
            found = []
        if np.ndim(found) != 3:
            raise ValueError(
                "U: takes one matrix, and K: matrices of one size with ; between them; got "
                + quoted(";".join(texts))
            )
        return np.array(found)

    def _normalised(self, ket: Array) -> Array:
        if not self._numbers.exact:
            ket = ket / abs(ket).max()
            return ket / np.linalg.norm(ket)
        from noe_ref.derivations.trigonometry import simplify

        square = simplify((np.conj(ket) * ket).sum())
        return ket / self._math.sqrt(square) if square != 0 else ket


def own_name(text: str) -> str | None:
    """The text, if it is a name already, as Jz is.

    >>> own_name("J_z"), own_name("J:t"), own_name("Z")
    ('Jz', None, None)
    """
    spin = _NAMED_SPIN.fullmatch(text.strip())
    return spin[1] + spin[2] if spin else None


def order(text: str, *spellings: Sequence[str]) -> list[int]:
    """An order, given by the numbers of its steps or by any of their lists of names.

    Where a name is in two lists, the earlier one decides.

    >>> order("BAB", "AB"), order("1,0", "AB"), order("gore,A", ["Clinton", "Gore"], "AB")
    ([1, 0, 1], [1, 0], [1, 0])
    """
    names, places = spellings[0], dict[str, int]()
    lowered = [[name.lower() for name in each] for each in spellings]
    for each in (*spellings, *lowered):
        places = {name: k for k, name in reversed([*enumerate(each)])} | places
    places = {f"{k}": k for k in range(len(names))} | places
    text = text.strip()
    parts = [part.strip() for part in (text.split(",") if "," in text or text in places else text)]
    found = [places.get(part, places.get(part.lower(), -1)) for part in parts]
    if not found or -1 in found:
        raise ValueError(
            f"an order lists questions by their names ({', '.join(names[:26])}) or their numbers "
            f"from 0, with commas unless each is one letter; got {quoted(text)}"
        )
    return found
