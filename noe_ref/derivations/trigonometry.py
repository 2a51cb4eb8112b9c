"""Short exact forms of expressions in sines and cosines, such as (1 + cos t)²/4.

With z = exp(it), an expression in sin t and cos t is a ratio of polynomials in z. These factor in
only one way, with sin² + cos² = 1 built in, and each factor turns back into sines and cosines.
That finds forms that SymPy's `simplify` misses, in a small part of its time.

Every symbol, and every root of an expression in symbols, is taken to be real.
"""

import functools
from typing import Any

import sympy
from sympy import Add, I, Mul, cos, exp, sin

from noe_ref.core.limits import Limit
from noe_ref.derivations.surds import is_sum_of_roots, reduced

TERMS = Limit(300, "terms")
LENGTH = Limit(100, "operations")
_FIX = "that is too long to read, so give some symbols a value, or work in decimals"
_MOST_FACTORED = 24  # a polynomial of higher degree is slow to factor, and reads no better


@functools.lru_cache(maxsize=4096)
def simplify(expression: Any) -> Any:
    """`factored`, in whole angles where that can be.

    >>> t = sympy.Symbol("t")
    >>> simplify(cos(t / 2) ** 4), simplify(1 - cos(t) ** 2)
    ((cos(t) + 1)**2/4, sin(t)**2)
    """
    return whole_angles(factored(expression))


@functools.lru_cache(maxsize=4096)
def factored(expression: Any) -> Any:
    """The expression as a product of powers of short factors. One that vanishes gives 0."""
    expression = sympy.S(expression).replace(sympy.conjugate, lambda x: x)
    expression = expression.replace(sympy.tan, lambda x: sin(x) / cos(x))
    if is_sum_of_roots(expression):
        return sympy.expand(expression)
    parts = _plain_factors(expression)
    if sum(not base.is_number for base, _ in parts) > 1:  # small polynomials factor far sooner
        product = Mul(*(factored(base) ** n for base, n in parts))
    else:
        product = _factored_whole(expression)
    if product.count_ops() > LENGTH.most:  # then what came in may be shorter
        product = min(product, expression, key=sympy.count_ops)
    LENGTH.check(product.count_ops(), "an exact formula", _FIX)
    return product


def _plain_factors(expression: Any) -> list[tuple[Any, Any]]:
    """The factors and powers that show without multiplying out, where that is worth it.

    Complex factors and roots are left together, as a pair of them may have a shorter product.
    """
    roots = any(not x.exp.is_Integer and x.free_symbols for x in expression.atoms(sympy.Pow))
    if len(expression.free_symbols) < 3 or roots or expression.has(I, exp):
        return []
    return [part.as_base_exp() for part in Mul.make_args(sympy.factor_terms(expression))]


def _factored_whole(expression: Any) -> Any:
    ratio, units = _in_powers(expression)
    top, bottom = map(reduced, ratio.as_numer_denom())
    size = max(len(Add.make_args(part)) for part in (top, bottom))
    TERMS.check(size, "an exact formula, multiplied out,", _FIX)
    if top == 0 or _vanishes(expression):
        return sympy.S.Zero
    if not (top / bottom).is_number:
        return _product(top, bottom, units)
    rationalised = reduced(top * sympy.radsimp(1 / bottom))
    return min(rationalised, top / bottom, key=sympy.count_ops)


def whole_angles(product: Any) -> Any:
    """A product with its half angles doubled: 2 sin u cos u = sin 2u, 2 cos² u = 1 + cos 2u."""
    powers = product.as_powers_dict()
    for u in sympy.ordered({base.args[0] for base in powers if isinstance(base, sin | cos)}):
        if all(c.is_integer for c in u.as_coefficients_dict().values()):
            continue
        m, n = (sympy.S(powers.get(f(u), 0)) for f in (sin, cos))
        if not (m.is_integer and n.is_integer) or (m - n) % 2:
            continue
        both = max(min(m, n), 0) + min(max(m, n), 0)
        doubled = sin(2 * u) ** both * (1 - cos(2 * u)) ** ((m - both) / 2)
        doubled *= (1 + cos(2 * u)) ** ((n - both) / 2)
        rest = product / (sin(u) ** m * cos(u) ** n)
        return whole_angles(Mul(rest, doubled, 2 ** (-(m + n) / 2)))
    return product


def _in_powers(expression: Any) -> tuple[Any, dict[Any, Any]]:
    """The expression in powers of variables z, and for each z the angle u in z = exp(iu)."""
    angles = {
        wave: sympy.expand(wave.args[0] / (I if isinstance(wave, exp) else 1))
        for wave in expression.atoms(sin, cos, exp)
    }
    parts = {w: angle.as_coefficients_dict() for w, angle in angles.items() if not angle.has(I)}
    bases = list(sympy.ordered({base for part in parts.values() for base in part}))
    steps = [sympy.gcd([part.get(base, 0) for part in parts.values()] * 2) for base in bases]
    variables = [sympy.Symbol(f"z{k}!") for k in range(len(bases))]
    rules = {root: root for root in expression.atoms(sympy.Pow) if not root.exp.is_integer}
    for wave, part in parts.items():
        z = Mul(*(v ** (part.get(bases[k], 0) / steps[k]) for k, v in enumerate(variables)))
        rules[wave] = {exp: z, cos: (z + 1 / z) / 2, sin: (z - 1 / z) / (2 * I)}[type(wave)]
    return expression.xreplace(rules), dict(zip(variables, map(Mul, bases, steps), strict=True))


def _vanishes(expression: Any) -> bool:
    """Whether relations that expanding does not know, as among roots, make the expression 0."""
    symbols = sympy.ordered(expression.free_symbols)
    point = {symbol: sympy.Float(0.37 + 0.11 * k, 30) for k, symbol in enumerate(symbols)}
    size = abs(complex(expression.xreplace(point).evalf(5, maxn=30)))
    return size < 1e-20 and bool(expression.equals(0))


def _product(top: Any, bottom: Any, units: dict[Any, Any]) -> Any:
    """A ratio of polynomials in the z, factored, in sines and cosines."""
    constant, phase, factors = sympy.S.One, sympy.S.Zero, list[Any]()
    for polynomial, side in ((top, 1), (bottom, -1)):
        for base, power in _split(polynomial, units):
            if base.is_number:
                constant *= base ** (side * power)
            elif not base.has(*units):
                if (
                    side < 0 and power.is_Integer and Mul(*factors).has(-base)
                ):  # so that they cancel
                    constant, base = constant * (-1) ** power, -base
                factors.append(base ** (side * power))
            else:
                scale, angle, wave = _as_wave(base, units)
                constant *= scale ** (side * power)
                phase += side * power * angle
                factors.append(wave ** (side * power))
    return Mul(reduced(sympy.radsimp(constant)), exp(I * sympy.expand(phase)), *factors)


def _split(polynomial: Any, units: dict[Any, Any]) -> list[tuple[Any, Any]]:
    """A polynomial's factors and their powers. Complex ones stay together if their product is real.

    So a probability does not come out as (cos t + 2i sin t)(cos t - 2i sin t).
    """
    i = sympy.Symbol("i!")  # as a variable, since factoring over the complex numbers is slow
    is_low = all(power.exp <= _MOST_FACTORED for power in polynomial.atoms(sympy.Pow))
    product = sympy.factor(polynomial.xreplace({I: i})) if is_low else polynomial
    parts = [factor.as_base_exp() for factor in Mul.make_args(product)]
    parts = [(base.xreplace({i: I}), power) for base, power in parts]
    sums = [(base, n) for base, n in parts if base.is_Add and base.has(*units)]
    complex_ = [(base, n) for base, n in sums if sums[1:] and _as_wave(base, units)[2].has(I)]
    if len(complex_) > 1:
        joined = sympy.expand(Mul(*(base**n for base, n in complex_)))
        if not _as_wave(joined, units)[2].has(I):
            return [*(part for part in parts if part not in complex_), (joined, sympy.S.One)]
    return parts


def _as_wave(polynomial: Any, units: dict[Any, Any]) -> tuple[Any, Any, Any]:
    """A number c, an angle u and a short sum w of sines and cosines, with product c exp(iu) w."""
    terms = [term.as_independent(*units, as_Add=False) for term in Add.make_args(polynomial)]
    powers = {v: [sympy.S(z.as_powers_dict()[v]) for _, z in terms] for v in units}

    def written(together: bool, kept: Any = None) -> tuple[Any, Any]:
        """With cos(a - b) or with cos a cos b; the variable `kept` stays an exponential."""
        shift = {v: min(p) if v == kept else (min(p) + max(p)) / 2 for v, p in powers.items()}
        wave = []
        for k, (c, _) in enumerate(terms):
            angles = {v: (powers[v][k] - shift[v]) * units[v] for v in units}
            c *= exp(I * angles.pop(kept, 0))
            parts = [Add(*angles.values())] if together else angles.values()
            wave.append(Mul(c, *(cos(u) + I * sin(u) for u in parts)))
        return Add(*(shift[v] * units[v] for v in units)), sympy.expand(Add(*wave))

    forms = [written(together=True)]
    present = [v for v in units if any(powers[v])]
    if len(present) > 1:
        forms.append(written(together=False))
        if len({term.has(I) for term in Add.make_args(forms[0][1])}) > 1:
            forms += [written(False, kept=v) for v in present]
    angle, wave = min(forms, key=lambda form: len(Add.make_args(form[1])))
    # Make the simplest term real and positive: 1 - cos t, and not i cos t - i.
    first = next(sympy.ordered(Add.make_args(wave)))
    turn = sympy.sign(first.as_coeff_Mul()[0]) * (I if I in Mul.make_args(first) else 1)
    scale, wave = sympy.expand(wave / turn).as_content_primitive()
    return turn * scale, angle, wave
