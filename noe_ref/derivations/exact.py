"""Working exactly: SymPy input becomes object arrays, which NumPy's matrix products accept."""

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
from noe_ref.derivations.arithmetic import Arithmetic, checked_state
from noe_ref.derivations.phrases import GREEK, Phrase
from noe_ref.derivations.surds import recognised, reduced, sign
from noe_ref.derivations.trigonometry import factored, simplify, whole_angles

ENTRY = Limit(100, "operations and powers")

_FUNCTIONS = (sympy.sin, sympy.cos, sympy.tan, sympy.exp, sympy.asin, sympy.acos, sympy.atan)
_ALLOWED = (sympy.Add, Mul, sympy.Pow, sympy.Symbol, sympy.Rational, sympy.Float, *_FUNCTIONS)
_NAME = re.compile(r"\\?([A-Za-z]{1,20}(?:[0-9]{1,3}|_[A-Za-z0-9]{1,10})?)")
_LETTERS = {name: letter for letter, name in GREEK.items()} | {"hbar": "ħ"}
_SUPERSCRIPTS = str.maketrans("23456789", "²³⁴⁵⁶⁷⁸⁹")
_simplified = np.frompyfunc(simplify, 1, 1)


class Exact(Arithmetic):
    """Arithmetic on SymPy expressions in real symbols."""

    is_exact = True
    i = I

    def __init__(self, symbols: set[Any]) -> None:
        self._names = {symbol: _latex_name(symbol) for symbol in sympy.ordered(symbols)}
        self._spelled: dict[Any, Phrase] = {}
        self.symbols = tuple(map(self.spell, self._names))

    def simplified(self, x: Any) -> Any:
        return _simplified(x)

    def root(self, x: Any) -> Any:
        return sympy.sqrt(x)

    def converted(self, operator: Array) -> Array:
        exact, entries = np.full(operator.shape, sympy.S.Zero), operator != 0
        exact[entries] = [recognised(complex(z)) for z in operator[entries]]
        return exact

    def hold(self, state: Array) -> Array:
        return state

    def apply(self, operators: Array, held: Array) -> Array:
        if held.ndim == 1:
            return _simplified(_times(operators[0], held))
        return _simplified(sum(_times(np.conj(k), _times(k, held).T).T for k in operators))

    def amplitude(self, held: Array) -> Array:
        return held

    def probability(self, held: Array) -> Any:
        return _simplified(held.trace() if held.ndim == 2 else np.conj(held) @ held)

    def same(self, x: Array, y: Array) -> bool:
        return all(sympy.expand(entry) == 0 for entry in (x - y).flat)

    def clean(self, x: Any, scale: Any = 1) -> Any:
        return x

    def clean_squares(self, x: Any, probability: Any) -> Any:
        return x

    def normalised(self, held: Array, probability: Any, projector: Array | None = None) -> Array:
        """Up to a phase. A projector onto a line leaves that line, whatever came before it."""
        if held.ndim == 2:
            return _simplified(held / probability)
        if projector is None and probability.is_Rational:
            return _simplified(held / sympy.sqrt(probability))
        if projector is not None and not all(map(_is_surd, held)):
            line, square = _direction(next(column for column in projector.T if column.any()))
            # A square that is a number shows that no value of a symbol makes the column vanish.
            if square.is_number and simplify(projector.trace()) == 1:
                return _divided_by_root(line, square)
        return _divided_by_root(*_direction(held))

    def spell(self, x: Any, digits: int = 4) -> Phrase:
        if x not in self._spelled:
            self._spelled[x] = self._spell(sympy.factor_terms(x, clear=True))
        return self._spelled[x]

    def _spell(self, x: Any) -> Phrase:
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


class _Text(_AsByHand, StrPrinter):
    def _print_Symbol(self, symbol: Any) -> str:
        """θ for theta, and θ1 for theta1."""
        return re.sub(
            "^[a-z]+", lambda word: _LETTERS.get(word[0], word[0]), symbol.name.lstrip("\\")
        )


class _Latex(_AsByHand, LatexPrinter): ...


_write = _Text().doprint


def _times(operator: Array, x: Array) -> Array:
    """operator @ x. A gate is mostly zeros, and SymPy is slow to multiply by them."""
    image = np.full(x.shape, sympy.S.Zero)
    for row, column in np.argwhere(operator):
        image[row] += x[column] * operator[row, column]
    return image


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
    real, imag = (sign(y) * sympy.sqrt(simplify(y * y / square)) for y in x.as_real_imag())
    return reduced(real + I * imag)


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
    ENTRY.check(size, f"an entry of {name}", "simplify it, or work in decimals")
    decimals = {x: f"{float(x):.10g}" for x in entry.atoms(sympy.Float)}
    short = {x: sympy.Rational(text) for x, text in decimals.items() if float(text) == float(x)}
    return entry.xreplace(short)


def symbols_in(arrays: Sequence[Array]) -> set[Any]:
    """The symbols in arrays of expressions."""
    return {symbol for array in arrays for entry in array.flat for symbol in entry.free_symbols}


def is_rounded(array: Array) -> bool:
    """Whether an array from `as_expressions` holds a number that has lost digits."""
    return any(entry.has(sympy.Float) for entry in array.flat)


def kraus(outcomes: Sequence[Array], name: str) -> Array:
    """K[x, j] from each outcome's operator or operators: the exact `Measurement.from_kraus`."""
    for x, k in enumerate(outcomes):
        checks.square(np.zeros(k.shape), f"{name}[{x}]", ndim=min(max(k.ndim, 2), 3))
    dim = outcomes[0].shape[-1]
    if any(k.shape[-1] != dim for k in outcomes):
        raise ValueError(f"the operators of {name} must share one dimension, but do not")
    groups = [k.reshape(-1, dim, dim) for k in outcomes]
    operators = np.full((len(groups), max(map(len, groups)), dim, dim), sympy.S.Zero)
    for x, group in enumerate(groups):
        operators[x, : len(group)] = group
    stacked = operators.reshape(-1, dim)
    excess = _simplified(np.conj(stacked.T) @ stacked - np.array(sympy.eye(dim)))
    if excess.any():
        raise ValueError(
            f"the sum of K†K over {name} must be the identity, but is off by "
            f"{_write(excess[excess != 0][0])}; an outcome may be missing, or a factor wrong. "
            "For the effects E of a POVM, give their square roots"
        )
    return operators


def observable(q: Array, name: str) -> tuple[Array, Array]:
    """Projectors K[x, 0] and eigenvalues: the exact `Measurement.from_observable`."""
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
    return np.array(projectors)[:, None], np.array(values)


def _eigenvalues(q: Array, name: str) -> list[Any]:
    """The distinct eigenvalues, descending."""
    polynomial = sympy.Matrix(_simplified(q)).charpoly(sympy.Dummy(), simplify=simplify)
    factors = [factor for factor, _ in polynomial.factor_list()[1]]
    if any(factor.degree() > 2 for factor in factors):
        raise ValueError(
            f"{name} must have eigenvalues that square roots can express; work in decimals, with "
            "a value for each symbol"
        )
    values = list({simplify(root) for factor in factors for root in sympy.roots(factor)})
    real = {s: sympy.Dummy(real=True) for s in symbols_in([q]) if s.is_real is None}
    above = [[simplify(y - x).xreplace(real).is_positive for y in values] for x in values]
    ranks = [row.count(True) for row in above]
    if len(set(ranks)) < len(values):
        raise ValueError(
            f"{name} must have eigenvalues in an order that holds for every value of its symbols, "
            f"but has {', '.join(sorted(map(_write, values)))}; give a symbol a value, or leave "
            "out a factor of the whole matrix. In Python, a Symbol can also be positive=True"
        )
    return [values[ranks.index(k)] for k in range(len(values))]


def start(state: Array | None, dim: int) -> Array:
    """A ket or density matrix, checked. None is the first basis vector."""
    if state is None:
        return np.array(sympy.eye(dim))[0]
    if state.shape not in ((dim,), (dim, 1), (dim, dim)):
        checked_state(np.zeros(state.shape), dim)  # raises
    elif not symbols_in([state]):
        checked_state(state.astype(complex), dim)
    if state.size == dim:
        state = state.reshape(dim)
    else:
        _check_hermitian(state, "state")
    total = Exact(set()).probability(state)
    if total != 1:
        raise ValueError(
            f"state must be normalised, but its total probability is {_write(total)}; write "
            "unknown amplitudes so that this is 1, as in [cos(t), exp(I*f)*sin(t)]"
        )
    return _simplified(state)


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
