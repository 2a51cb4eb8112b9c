"""Working exactly: SymPy input becomes object arrays, which the core's matrix products accept."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import I, Mul
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from noe_ref.core import checks
from noe_ref.core.autodiff import Array
from noe_ref.core.limits import Limit
from noe_ref.core.measurement import Measurement
from noe_ref.core.states import Ensemble, prepare
from noe_ref.derivations.arithmetic import Arithmetic
from noe_ref.derivations.markup import Phrase
from noe_ref.derivations.parsing import GREEK
from noe_ref.derivations.trigonometry import factored, simplify, whole_angles

ENTRY = Limit(100, "operations and powers")

_FUNCTIONS = (sympy.sin, sympy.cos, sympy.tan, sympy.exp, sympy.asin, sympy.acos, sympy.atan)
_ALLOWED = (sympy.Add, Mul, sympy.Pow, sympy.Symbol, sympy.Rational, sympy.Float, *_FUNCTIONS)
_NAME = re.compile(r"\\?([A-Za-z]{1,20}(?:[0-9]{1,3}|_[A-Za-z0-9]{1,10})?)")
_SUPERSCRIPTS = str.maketrans("23456789", "²³⁴⁵⁶⁷⁸⁹")
_simplified = np.frompyfunc(simplify, 1, 1)


class Exact(Arithmetic):
    """Arithmetic on SymPy expressions in real symbols."""

    keeps_phase = False

    def __init__(self, symbols: set[Any]) -> None:
        self._names = {symbol: _latex_name(symbol) for symbol in sympy.ordered(symbols)}
        self.symbols = tuple(map(self.spell, self._names))

    def simplified(self, x: Any) -> Any:
        return _simplified(x)

    def real(self, x: Array) -> Array:
        return _simplified((x + np.conj(x)) / 2)

    def clean(self, x: Any, scale: Any = 1) -> Any:
        return x

    def clean_squares(self, x: Any, probability: Any) -> Any:
        return x

    def normalised(self, ket: Array, probability: Any, operator: Array) -> Array:
        """Up to a phase. A projector onto a line leaves that line, whatever came before it."""
        if not all(map(_is_surd, ket)) and simplify(operator.trace()) == 1:
            line, square = _direction(next(column for column in operator.T if column.any()))
            if square.is_number:  # so that no value of a symbol makes the column vanish
                return _divided_by_root(line, square)
        return _divided_by_root(*_direction(ket))

    def spell(self, x: Any, digits: int = 4) -> Phrase:
        x = sympy.factor_terms(x, clear=True)
        text = re.sub(r"\*\*([2-9])\b", lambda m: m[1].translate(_SUPERSCRIPTS), _write(x))
        text = re.sub(r"√\((\w+)\)", r"√\1", text.replace("sqrt(", "√("))
        text = re.sub(r"\bI\b", "i", re.sub(r"\bpi\b", "π", text))
        latex = _Latex({"symbol_names": self._names, "fold_func_brackets": True}).doprint(x)
        return Phrase(text.replace("**", "^").replace("*", "·"), f"${latex}$")


class _AsByHand:
    """Makes a SymPy printer write 1 - cos t, a - b and 1 + i, in that order."""

    def _print_Add(self, total: Any, order: Any = None) -> str:
        def rank(term: Any) -> tuple[bool, ...]:
            return term.has(I), term.could_extract_minus_sign(), not term.is_Rational

        ranked = sympy.Add(*sorted(total.as_ordered_terms(), key=rank), evaluate=False)
        return super()._print_Add(ranked, order="none")  # type: ignore[misc]


class _Text(_AsByHand, StrPrinter): ...


class _Latex(_AsByHand, LatexPrinter): ...


_write = _Text().doprint


def _is_surd(x: Any) -> bool:
    return x.is_number and not x.has(*_FUNCTIONS)


def _direction(ket: Array) -> tuple[Array, Any]:
    """A multiple of the ket, less the factors that all its entries share; and its squared norm."""
    entries = [_powers(x) for x in ket if x != 0]
    shared = {b: min(powers[b] for powers in entries) for b in entries[0] if not _is_surd(b)}
    if not all(map(_is_surd, ket)):  # the first entry's phase goes too
        shared |= {b: n for b, n in entries[0].items() if b in (-1, I, sympy.E)}
    direction = ket.copy()
    direction[ket != 0] = [
        factored(Mul(*(b ** (powers[b] - shared.get(b, 0)) for b in {*powers, *shared})))
        for powers in entries
    ]
    return direction, factored(sum(x * x.conjugate() for x in direction))


def _powers(x: Any) -> defaultdict[Any, Any]:
    """The exponent of each factor of x, with b - a written as -1 times a - b."""
    powers: defaultdict[Any, Any] = defaultdict(int)
    for base, n in sympy.factor_terms(factored(x)).as_powers_dict().items():
        flipped = base.is_Add and base.free_symbols and base.could_extract_minus_sign()
        for part in (-base, sympy.S.NegativeOne) if flipped and n.is_integer else (base,):
            powers[part] += n
    return powers


@partial(np.frompyfunc, nin=2, nout=1)
def _divided_by_root(x: Any, square: Any) -> Any:
    """x / √square. A surd goes under the root, which keeps roots out of the denominator."""
    if not (_is_surd(x) and _is_surd(square)):
        return whole_angles(x) / sympy.sqrt(whole_angles(square))
    real, imag = (sympy.sign(y) * sympy.sqrt(simplify(y * y / square)) for y in x.as_real_imag())
    return real + I * imag


def as_expressions(x: Any, name: str) -> Array:
    """An array of SymPy expressions. A float is read as written if it is short: 0.6 is 3/5."""
    if isinstance(x, Measurement):  # whose operators are rounded
        return np.array([sympy.Float(1)], object)
    return np.frompyfunc(lambda entry: _expression(entry, name), 1, 1)(np.array(x, object, ndmin=1))


def _expression(entry: Any, name: str) -> Any:
    if not isinstance(entry, sympy.Expr):
        if np.ndim(entry):
            raise ValueError(f"{name} must be rectangular, but its rows differ in length")
        number = complex(checks.numbers(entry, name)[0])
        entry = sympy.Float(number.real) + I * sympy.Float(number.imag)
    for part in sympy.preorder_traversal(entry):
        root = part.is_Pow and not part.exp.is_integer
        if (not isinstance(part, _ALLOWED) and part not in (I, sympy.pi, sympy.E)) or (
            root and (part.base.has(I) or part.base.is_negative or not part.exp.is_number)
        ):
            raise ValueError(
                f"{name} holds {part}, but exact entries are built from numbers, real symbols, "
                "real roots, exp, and sin, cos, tan and their inverses"
            )
    size = entry.count_ops() + sum(10 * int(abs(p.exp) - 1) for p in entry.atoms(sympy.Pow))
    ENTRY.check(size, f"an entry of {name}", "simplify it, or use NumPy arrays")
    decimals = {x: f"{float(x):.10g}" for x in entry.atoms(sympy.Float)}
    short = {x: sympy.Rational(text) for x, text in decimals.items() if float(text) == float(x)}
    return entry.xreplace(short)


def symbols_in(arrays: Sequence[Array]) -> set[Any]:
    """The symbols in arrays of expressions."""
    return {symbol for array in arrays for entry in array.flat for symbol in entry.free_symbols}


def is_rounded(array: Array) -> bool:
    """Whether an array from `as_expressions` holds a number that has lost digits."""
    return any(entry.has(sympy.Float) for entry in array.flat)


def measurement(q: Array, name: str) -> Measurement:
    """The exact counterpart of `Measurement.from_observable`."""
    checks.square(np.zeros(q.shape), name)
    _check_hermitian(q, name)
    identity = np.array(sympy.eye(len(q)))
    is_binary = not _simplified(q @ q - identity).any()
    values = [sympy.S.One, -sympy.S.One] if is_binary else _eigenvalues(q, name)
    projectors = []
    for value in values:  # Lagrange's polynomial, which is 1 at this eigenvalue and 0 at the rest
        projector = identity
        for other in (x for x in values if x != value):
            projector = _simplified(projector @ (q - other * identity) / (value - other))
        projectors.append(projector)
    result = Measurement(np.array([projectors]))
    result.eigenvalues = np.array(values)
    return result


def _eigenvalues(q: Array, name: str) -> list[Any]:
    """The distinct eigenvalues, descending."""
    polynomial = sympy.Matrix(_simplified(q)).charpoly(sympy.Dummy(), simplify=simplify)
    factors = [factor for factor, _ in polynomial.factor_list()[1]]
    if all(factor.degree() <= 2 for factor in factors):
        values = list({simplify(root) for factor in factors for root in sympy.roots(factor)})
        real = {s: sympy.Dummy(real=True) for s in symbols_in([q]) if s.is_real is None}
        above = [[simplify(y - x).xreplace(real).is_positive for y in values] for x in values]
        ranks = [row.count(True) for row in above]
        if len(set(ranks)) == len(values):
            return [values[ranks.index(k)] for k in range(len(values))]
    raise ValueError(
        f"{name} must have eigenvalues that square roots can express, in an order that holds for "
        "every value of its symbols; scale it so that its square is I, or use NumPy arrays"
    )


def start(state: Array | None, dim: int) -> Ensemble:
    """The exact counterpart of `states.prepare`."""
    identity = np.array(sympy.eye(dim))
    state = identity[0] if state is None else state
    if state.shape not in ((dim,), (dim, 1), (dim, dim)):
        prepare(np.zeros(state.shape), dim)  # raises
    elif not symbols_in([state]):
        prepare(state.astype(complex), dim)
    if state.size == dim:
        ensemble = Ensemble(state.reshape(1, 1, dim))
    else:  # 4ρ = (I + ρ)² - (I - ρ)², which needs no eigenvectors
        _check_hermitian(state, "state")
        kets = np.concatenate([identity + state.T, identity - state.T]) / 2
        ensemble = Ensemble(kets[:, None], np.repeat([1, -1], dim))
    total = simplify(ensemble.density_matrices()[0].trace())
    if total != 1:
        raise ValueError(f"state must be normalised, but its total probability is {_write(total)}")
    return ensemble


def _check_hermitian(matrix: Array, name: str) -> None:
    skew = _simplified(matrix - np.conj(matrix.T))
    if skew.any():
        raise ValueError(
            f"{name} must be Hermitian, but differs from its conjugate transpose by "
            f"{_write(skew[skew != 0][0])}; every symbol is taken to be real"
        )


def _latex_name(symbol: Any) -> str:
    """A symbol's name in LaTeX. Names are users' text, so only plain ones are let through."""
    if symbol.is_complex and not symbol.is_real:
        raise ValueError(f"the symbol {symbol} must be real; write a complex number as x + I*y")
    match = _NAME.fullmatch(GREEK.get(symbol.name[:1], symbol.name[:1]) + symbol.name[1:])
    if match is None:
        raise ValueError(
            "a symbol's name must be letters and an optional index, such as t, theta or a_1; "
            f"got {symbol.name!r}"
        )
    return sympy.latex(sympy.Symbol(match[1]))
