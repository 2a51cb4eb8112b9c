"""Formulas as typed on a command line: 2pi/3, (X + Z)/sqrt(2), |00> + |11> or [[0, 1], [1, 0]].

    list    = sum, sum, ...
    sum     = product ± product ± ...
    product = powers with *, /, ⊗ or nothing between them
    power   = atom, atom^2, atom^3 or atom^4
    atom    = number, name, ket, |a><b|, function(sum), diag(list), (sum) or [list]

The text is read by this grammar alone. Neither Python nor SymPy evaluates it.
"""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from noe_ref.core import gates
from noe_ref.core.autodiff import Array
from noe_ref.core.limits import Limit
from noe_ref.derivations.inputs import DIMENSION, TOO_LARGE
from noe_ref.derivations.phrases import GREEK
from noe_ref.derivations.problem import index_of
from noe_ref.extras import require

LENGTH = Limit(500, "characters")
BRACKETS = Limit(10, "levels of brackets")
# These two bound the work of simplifying an exact formula.
TERMS = Limit(64, "terms")
DIGITS = Limit(100, "digits")

#: The amplitudes, up to a factor, that each sign stands for in a ket of qubits.
SIGNS = dict(
    zip("01+-rl", np.array([[1, 0], [0, 1], [1, 1], [1, -1], [1, 1j], [1, -1j]]), strict=True)
)

_TOKEN = re.compile(
    r"\|[^|<>]+>(?:\s*<[^|<>]+\|)?"
    r"|(?:[0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})(?:e[+-]?[0-9]{1,2})?"
    r"|e\^|sqrt|[ij](?=[A-Z])|[A-Za-z]+(?:_?[0-9]|_[xyz])?|\S"
)
_GREEK = re.compile(f"([{''.join(GREEK)}])(_?[0-9]|_[xyz])?")
_SPELLED_OUT = str.maketrans(
    {"π": " pi ", "°": " deg ", "√": " sqrt ", "²": "^2"}
    | dict(zip("·−⟩⟨{}", "*-><()", strict=True))
)
# Not x, y, z or i, which are Paulis, nor e, which could be an exponent, nor j, which is i.
_SYMBOL = re.compile(f"({'|'.join(GREEK.values())}|[a-df-hk-w])_?([0-9]?)")
_COMPONENT = re.compile(r"(S|J|sigma)_?([xyz])")
_FUNCTIONS = {"sqrt": "sqrt", "sin": "sin", "cos": "cos", "exp": "exp", "e^": "exp"}
_ENDS = ("", "+", "-", ",", ")", "]")  # of a product


class HoldsSymbolError(ValueError):
    """A formula with a symbol was read in floating point."""


class Numbers:
    """What formulas are built from: floats, or if `exact`, SymPy expressions."""

    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self.math = require("sympy", "symbolic", "working exactly") if exact else np
        self.i = self.math.I if exact else 1j

    def number(self, x: str | float) -> Any:
        return self.math.Rational(Fraction(x)) if self.exact else np.float64(x)

    def array(self, whole: Any) -> Array:
        """An array of whole numbers and multiples of i, in this kind of number."""
        entries = [
            self.number(z.real) + self.i * self.number(z.imag) for z in np.ravel(whole) * 1.0
        ]
        return np.array(entries).reshape(np.shape(whole))

    def is_real(self, x: Any) -> bool:
        """Whether x is one number, with no imaginary part. Symbols count as real."""
        if np.ndim(x):
            return False
        return not self.math.factor_terms(x).has(self.i) if self.exact else x.imag == 0

    def is_negative(self, x: Any) -> bool:
        """Whether a real number is below 0, whatever the values of its symbols."""
        return bool(x.is_negative if self.exact else x.real < 0)

    def function(self, name: str, x: Any) -> Any:
        """sqrt, sin, cos or exp. In floats too, sin(pi) is 0, and not the rounding error of pi."""
        y = getattr(self.math, name)(x)
        if self.exact or name == "sqrt":
            return y
        noise = 1e-15 * min(abs(x), 100)
        return y.real * (abs(y.real) > noise) + 1j * y.imag * (abs(y.imag) > noise)

    def check_size(self, x: Any) -> None:
        """Refuses an exact number or array that would take long to simplify."""
        for entry in np.ravel(x) if self.exact else ():
            for number in entry.atoms(self.math.Rational):
                digits = math.log10(max(abs(number.p), number.q))
                DIGITS.check(math.ceil(digits), "a number in this formula", "use shorter ones")
            terms = max(map(_n_terms, entry.as_numer_denom()))
            TERMS.check(terms, "this formula, multiplied out,", "give some symbols a value")

    def components(self, kind: str) -> list[Array]:
        """The three components of spin 1 for J, of spin 1/2 for S, and otherwise X, Y and Z."""
        if kind != "J":
            return [
                self.array(gates.PAULIS[letter]) / (2 if kind == "S" else 1) for letter in "XYZ"
            ]
        up = np.eye(3, k=1)
        x, y = (self.array(m) / self.math.sqrt(2) for m in (up + up.T, 1j * (up.T - up)))
        return [x, y, self.array(np.diag([1, 0, -1]))]

    def pauli(self, text: str) -> Array:
        DIMENSION.check(2.0 ** min(len(gates.parse_pauli(text)[1]), 1000), "explain", TOO_LARGE)
        return self.array(gates.pauli(text))

    def qubits(self, signs: str) -> Array:
        """The ket with one of `SIGNS` for each qubit."""
        kets = [self.array(SIGNS[s]) / self.math.sqrt(np.count_nonzero(SIGNS[s])) for s in signs]
        return reduce(np.kron, kets)


class Formula:
    """The values of the formulas in a text, which has commas between them.

    `basis` names the basis vectors in kets, if they are not qubits, and `most` bounds a dimension.

    >>> Formula("2pi/3, 60deg", Numbers(exact=True)).values
    [2*pi/3, pi/3]
    >>> Formula("3|0> - 4i|1>", Numbers(exact=False)).values[0].tolist()
    [(3+0j), -4j]
    """

    def __init__(
        self, text: str, numbers: Numbers, basis: Sequence[str] = (), most: Limit = DIMENSION
    ) -> None:
        LENGTH.check(len(text), "this formula", "call noe.explain in Python")
        depths = itertools.accumulate((sign in "([{") - (sign in ")]}") for sign in text)
        BRACKETS.check(max(depths, default=0), "this formula", "call noe.explain in Python")
        self._text, self._numbers, self._most = text, numbers, most
        self._basis = [_spelled_out(name).strip() for name in basis]
        self._tokens = ["", *reversed(_TOKEN.findall(_spelled_out(text)))]  # the next one is last
        self._n_powers = 0
        with np.errstate(all="ignore"):
            self.values = self._list("")
        if not numbers.exact and not all(np.isfinite(x).all() for x in self.values):
            raise self._error("a number in it is too large")

    def _error(self, problem: str) -> ValueError:
        return ValueError(f"cannot read {quoted(self._text)}: {problem}")

    def _take(self, *tokens: str) -> str:
        """The next token if it is one of these, and otherwise nothing."""
        return self._tokens.pop() if self._tokens[-1] in tokens else ""

    def _list(self, end: str) -> list[Any]:
        values = [self._sum()]
        while self._take(","):
            values.append(self._sum())
        if self._tokens.pop() != end:
            raise self._error("its brackets do not match")
        return values

    def _sum(self) -> Any:
        terms, sign = list[Any](), self._take("+", "-")
        while sign or not terms:
            terms.append(-self._product() if sign == "-" else self._product())
            sign = self._take("+", "-")
        if len({np.shape(term) for term in terms}) > 1:
            raise self._error("its terms differ in size; write I for 1, as in I + Z or ZI + IZ")
        self._numbers.check_size(total := sum(terms[1:], terms[0]))
        return total

    def _product(self) -> Any:
        x, before = self._power(), ""
        while self._tokens[-1] not in _ENDS:
            sign = self._take("*", "/", "⊗", "@")
            if not sign and self._tokens[-1][0] in "0123456789.":
                raise self._error("a number needs a sign before it, such as * or a comma")
            y = self._power()
            if (before, sign) == ("/", "") and not np.ndim(y):
                raise self._error("a/b c may mean a/(b c) or (a/b) c; add brackets")
            x, before = self._combined(x, sign, y), sign
        return x

    def _combined(self, x: Any, sign: str, y: Any) -> Any:
        if sign == "/":
            if np.ndim(y) or y == 0:
                raise self._error("only a number other than 0 can divide")
            return x / y
        if sign in ("⊗", "@") or np.ndim(x) == np.ndim(y) == 1:
            if not 0 < np.ndim(x) == np.ndim(y):
                raise self._error(f"{sign} goes between two matrices, or two kets")
            self._most.check(len(x) * len(y), "explain", TOO_LARGE)
            return np.kron(x, y)
        if np.ndim(x) and np.ndim(y):
            raise self._error(
                "a matrix can be multiplied by numbers only; write ZX or Z@X for two qubits, and "
                "Z X, without quotes, to measure one after the other"
            )
        return y * x if np.ndim(y) else x * y

    def _power(self) -> Any:
        earlier, x = self._n_powers, self._atom()
        if not self._take("^"):
            return x
        n = self._take("2", "3", "4")
        if not n or self._n_powers > earlier or np.ndim(x) == 1:  # which also bounds the work
            raise self._error(
                "a power is ^2, ^3 or ^4, of a number or a matrix with no power in it"
            )
        self._n_powers += 1
        return reduce(np.matmul, [x] * int(n)) if np.ndim(x) else x ** int(n)

    def _atom(self) -> Any:
        token, numbers = self._tokens.pop(), self._numbers
        if token == "(":
            x, *more = self._list(")")
            if more:
                raise self._error("round brackets hold one formula; a list has square ones")
            return x
        if token == "[":
            return self._array(self._list("]"))
        if token == "diag" and self._take("("):
            return self._array(self._list(")"), np.diag)
        if token in _FUNCTIONS:
            if self._tokens[-1] != "(" and not (token == "sqrt" and self._tokens[-1].isdigit()):
                raise self._error(f"{token} needs brackets, as in {token}(...)")
            if token in ("sin", "cos"):  # what stands between the brackets, if it is one number
                check_unit("".join(reversed(self._tokens[:-1])).partition(")")[0])
            return self._function(_FUNCTIONS[token], self._atom())
        if token[:1] == "|" and token[1:]:
            ket, *bra = map(self._ket, re.findall("[|<]([^|<>]+)", token))
            return np.outer(ket, np.conj(bra[0])) if bra else ket
        if re.match(r"\.?[0-9]", token):
            return numbers.number(token)
        return self._name(token)

    def _array(self, entries: list[Any], arranged: Callable[[Array], Array] = np.array) -> Array:
        """A ket from numbers, or a matrix from its rows or its diagonal."""
        self._most.check(len(entries), "explain", TOO_LARGE)
        if {np.shape(x) for x in entries} not in ({()}, {(len(entries),)}):
            raise self._error("a matrix must be square, as in [[0,1],[1,0]] or diag(1,0,-1)")
        return arranged(np.array(entries)) * self._numbers.number(1)

    def _function(self, name: str, x: Any) -> Any:
        numbers = self._numbers
        if name == "exp":
            if not numbers.is_real(x * numbers.i):
                raise self._error("exp takes i times an angle, as in exp(i*pi/4)")
        elif not numbers.is_real(x) or (name == "sqrt" and numbers.is_negative(x)):
            raise self._error(f"{name} takes a real number{', not below 0' * (name == 'sqrt')}")
        return numbers.function(name, x)

    def _ket(self, label: str) -> Array:
        label = label.strip()
        if self._basis:
            place = index_of(label, self._basis, f"a ket of {quoted(self._text)}")
            return self._numbers.array(np.eye(len(self._basis))[place])
        if not label or set(label) - set(SIGNS):
            raise self._error(
                "a ket has one of the signs 0 1 + - r l for each qubit, or a name from --basis"
            )
        self._most.check(2.0 ** len(label), "explain", TOO_LARGE)
        return self._numbers.qubits(label)

    def _name(self, name: str) -> Any:
        numbers = self._numbers
        pi, one = numbers.math.pi * numbers.number(1), numbers.number(1)
        constants = {"pi": pi, "deg": pi / 180, "rad": one}
        constants |= dict.fromkeys("ij", numbers.i * one)
        if name in constants:
            return constants[name]
        if name == "H":
            return numbers.array([[1, 1], [1, -1]]) / numbers.math.sqrt(2)
        if re.fullmatch("[IXYZ]+", name):
            return numbers.pauli(name)
        if component := _COMPONENT.fullmatch(name):
            return numbers.components(component[1])["xyz".index(component[2])]
        if symbol := _SYMBOL.fullmatch(name):
            if not numbers.exact:
                raise HoldsSymbolError(f"{quoted(self._text)} holds the symbol {name}")
            return numbers.math.Symbol(symbol[1] + symbol[2], real=True)
        raise self._error(
            (f"{name!r} is not known" if name else "it ends too soon")
            + "; a formula is built from numbers, pi, deg, i, symbols such as t or theta, Pauli "
            "strings such as ZX, spins such as Sx or Jz, kets such as |0>, sqrt, sin, cos and exp"
        )


def check_unit(angle: str) -> None:
    """Refuses a bare number past a full turn, which was surely meant as degrees."""
    if re.fullmatch(r"[-+−]?[0-9]+(\.[0-9]*)?", angle) and float(angle.lstrip("-+−")) > 6.3:
        raise ValueError(f"the angle {angle} needs a unit: write {angle}deg, or {angle}rad")


def _n_terms(x: Any) -> int:
    """At most how many terms an expression has when multiplied out. A sine or a cosine has two."""
    if x.is_Add or x.is_Mul:
        return (sum if x.is_Add else math.prod)(map(_n_terms, x.args))
    if x.is_Pow and x.exp.is_Integer:
        return math.comb(_n_terms(x.base) + abs(x.exp) - 1, abs(x.exp))
    return 2 if type(x).__name__ in ("sin", "cos") else 1


def _spelled_out(text: str) -> str:
    text = _GREEK.sub(lambda found: f" {GREEK[found[1]]}{found[2] or ''} ", text)
    return text.replace("**", "^").translate(_SPELLED_OUT)


def quoted(text: str) -> str:
    """The start of a text, for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
