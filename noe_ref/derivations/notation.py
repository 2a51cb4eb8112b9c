"""Numbers, kets and matrices as a lecturer writes them: 0.6|0⟩ + 0.8|1⟩, |+⟩, |01⟩."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.derivations.arithmetic import Arithmetic
from noe_ref.derivations.markup import WIDTH
from noe_ref.derivations.phrases import Phrase, bare, listed, matrix, named, say

BLANK = Phrase("", "")

_MEANINGS = {
    "+-": "$|±⟩ = (|0⟩ ± |1⟩)/√2$",
    "rl": "$|r⟩ = (|0⟩ + i|1⟩)/√2$ and $|l⟩ = (|0⟩ - i|1⟩)/√2$",
}


@dataclass(frozen=True)
class Notation:
    """How one derivation writes its values. `basis` holds the user's names for basis vectors."""

    arithmetic: Arithmetic
    dim: int
    basis: tuple[Phrase, ...] | None = None
    _signs: set[str] = field(default_factory=set)  # those written so far

    @property
    def n_qubits(self) -> int:
        """How many qubits a ket's signs stand for, or 0 if its signs are not qubits'."""
        n = self.dim.bit_length() - 1
        return n if self.basis is None and self.dim == 2**n else 0

    def spell(self, x: Any) -> Phrase:
        """A number, a ket or a matrix; or nothing, for None."""
        if x is None:
            return BLANK
        if np.ndim(x) == 2:
            return matrix([[self.arithmetic.spell(entry) for entry in row] for row in x])
        return self._ket(x) if np.ndim(x) else self.arithmetic.spell(x)

    def footnotes(self) -> Iterator[Phrase]:
        """What the signs mean in the kets that have been spelled."""
        meanings = [say(text) for signs, text in _MEANINGS.items() if self._signs & set(signs)]
        if meanings:
            yield say("In kets, {}.", listed(meanings))

    def legend(self) -> Iterator[Phrase]:
        """What the basis is, unless that is plain."""
        if not self.n_qubits:
            kets = listed([say("$|{}⟩$", label) for label in self._labels()])
            yield say("Matrices are in the basis {}.", kets)
        elif self.n_qubits > 1:
            yield say("A ket has a sign for each qubit, with qubit 0 on the left.")

    def _labels(self) -> tuple[Phrase, ...]:
        return self.basis or tuple(named(f"{k}") for k in range(self.dim))

    def _ket(self, ket: Array) -> Phrase:
        if not ket.any():
            return self.arithmetic.spell(ket[0])
        labels, coefficients = self._on_qubits(ket) if self.n_qubits else (self._labels(), ket)
        terms = [
            _term(self.arithmetic.spell(c), label)
            for c, label in zip(coefficients, labels, strict=True)
            if c != 0
        ]
        latex = " + ".join(term.latex for term in terms).replace(" + -", " - ")
        lines = [terms[0].text]
        for text in (term.text for term in terms[1:]):
            signed = f"- {text[1:]}" if text[0] == "-" else f"+ {text}"
            if len(lines[-1]) + len(signed) < WIDTH - 20:
                lines[-1] += f" {signed}"
            else:
                lines.append(signed)
        return Phrase("\n".join(lines), f"${latex}$")

    def _on_qubits(self, ket: Array) -> tuple[tuple[Phrase, ...], Array]:
        """Labels and coefficients. A qubit in |+⟩, |-⟩, |r⟩ or |l⟩ is named so."""
        arithmetic, signs = self.arithmetic, []
        size = 1 if arithmetic.is_exact else abs(ket).max()
        ratios = {"+": 1, "-": -1, "r": arithmetic.i, "l": -arithmetic.i}
        for k in range(self.n_qubits):
            zero, one = ket.reshape(-1, 2, 2 ** (self.n_qubits - 1 - k)).swapaxes(0, 1)
            found = (s for s, r in ratios.items() if arithmetic.same(r * zero / size, one / size))
            is_paired = np.array_equal(zero.astype(bool), one.astype(bool))
            signs.append(next(found, "01") if is_paired else "01")
            if signs[-1] != "01":
                ket = arithmetic.simplified(arithmetic.root(2) * zero.ravel())
        self._signs.update(signs)
        words = itertools.product(*signs)
        return tuple(Phrase("".join(w), "${" + "}{".join(w) + "}$") for w in words), ket


def _term(coefficient: Phrase, label: Phrase) -> Phrase:
    """A coefficient and its ket. The LaTeX has no dollars."""
    ket = say("$|{}⟩$", label)
    text, latex = coefficient.text, bare(coefficient)
    if text in ("1", "-1"):
        return Phrase(text[:-1] + ket.text, text[:-1] + bare(ket))
    if _is_sum(text):
        text, latex = f"({text})", rf"\left({latex}\right)"
    return Phrase(f"{text} {ket.text}", f"{latex} {bare(ket)}")


def _is_sum(text: str) -> bool:
    """Whether a sign stands outside all brackets, other than in front or in a power of ten."""
    depths = itertools.accumulate((sign == "(") - (sign == ")") for sign in text)
    outside = "".join(sign for sign, depth in zip(text, depths, strict=True) if depth == 0)
    return re.search(r"(?<=.)(?<![0-9]e)[+-]", outside) is not None
