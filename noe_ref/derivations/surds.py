"""Sums of nested roots, such as the sines and cosines of π/24, in their shortest form.

A *plain* number is built from fractions and roots of integers, and has one form when multiplied
out. A product of roots of such numbers is known by its sign and its square, which is plain.
Two products are joined whenever the square of their sum is plain too.
"""

import cmath
import functools
import math
from collections import defaultdict
from fractions import Fraction
from typing import Any

import sympy
from sympy import Add, I, Mul

_ROUNDING = 1e-14


def is_sum_of_roots(x: Any) -> bool:
    """Whether x is built from fractions, i and roots of integers by sums and products alone.

    Multiplied out, such a number has only one form.
    """
    if x.is_Pow:
        is_root = x.base.is_Integer and x.exp == sympy.S.Half
        return is_root or (x.exp.is_Integer and x.exp.is_positive and is_sum_of_roots(x.base))
    return (
        x.is_Rational or x is I or (isinstance(x, Add | Mul) and all(map(is_sum_of_roots, x.args)))
    )


def reduced(x: Any) -> Any:
    """The expression multiplied out, with as few nested roots as can be.

    >>> low, high = sympy.sqrt(2 - sympy.sqrt(2)), sympy.sqrt(2 + sympy.sqrt(2))
    >>> reduced(low * high), reduced(low + high - sympy.sqrt(2) * high)
    (sqrt(2), 0)
    """
    x = sympy.expand(x)
    if not any(map(_is_nested, x.atoms(sympy.Pow))):
        return x
    terms, coefficients = [], defaultdict[Any, list[Any]](list)
    for term in Add.make_args(x):
        factors = Mul.make_args(term)
        if not any(map(_is_nested, factors)):
            terms.append(term)
            continue
        surd = Mul(*(f for f in factors if _is_nested(f) or (f is not I and is_sum_of_roots(f))))
        _join(coefficients[term / surd], surd)
    terms += [rest * surd for rest, surds in coefficients.items() for surd in surds]
    return sympy.expand(Add(*terms))


def sign(x: Any) -> Any:
    """The sign of a real number. SymPy's own gives up where a few digits cancel."""
    return sympy.sign(x.evalf(5, maxn=1000))


def _is_nested(x: Any) -> bool:
    is_root = x.is_Pow and x.exp == sympy.S.Half and x.base.is_Add
    return is_root and is_sum_of_roots(x.base) and not x.base.has(I) and sign(x.base) == 1


def _join(surds: list[Any], new: Any) -> None:
    """Add a product of roots to a sum of them."""
    square = sympy.expand(new**2)
    for k, old in enumerate(surds):
        other = sympy.expand(old**2)
        if is_sum_of_roots(cross := _root(sympy.expand(square * other))):
            square = sympy.expand(square + other + 2 * sign(new) * sign(old) * cross)
            new += surds.pop(k)
            break
    if square != 0:
        surds.append(sign(new) * _root(square))


def _root(square: Any) -> Any:
    content, rest = square.as_content_primitive()
    if is_sum_of_roots(root := _denested(rest)):
        return sympy.expand(sympy.sqrt(content) * root)
    outside, inside = sympy.sqrt(content).as_coeff_Mul()
    return outside * sympy.sqrt(sympy.expand(inside**2 * rest))


@functools.lru_cache(maxsize=4096)
def _denested(square: Any) -> Any:
    return sympy.expand(sympy.sqrtdenest(sympy.sqrt(square)))


@functools.lru_cache(maxsize=256)
def recognised(z: complex) -> Any:
    """What an entry of a circuit's operator was before rounding, by its parts or by its phase."""
    real, imag = _recognised_real(z.real), _recognised_real(z.imag)
    if real is not None and imag is not None:
        return real + I * imag
    k = round(cmath.phase(z) * 24 / math.pi)
    size = _recognised_real(abs(z))
    if size is not None and abs(cmath.rect(abs(z), k * math.pi / 24) - z) < _ROUNDING:
        return reduced(size * (sympy.cos(k * sympy.pi / 24) + I * sympy.sin(k * sympy.pi / 24)))
    raise ValueError(
        f"an operation of this circuit holds {z if z.imag else z.real:.6g}, which has no short "
        "exact form; use angles that are multiples of pi/12 and rates of noise with two decimals "
        "at most, or work in decimals"
    )


def _recognised_real(x: float) -> Any:
    """The root of a simple fraction, or the cosine of kπ/24; or None."""
    square = Fraction(x * x).limit_denominator(10_000)
    if abs(math.sqrt(square) - abs(x)) < _ROUNDING:
        return sympy.sqrt(sympy.Rational(square)) * (-1 if x < 0 else 1)
    k = round(math.acos(max(min(x, 1), -1)) * 24 / math.pi)
    return sympy.cos(k * sympy.pi / 24) if abs(math.cos(k * math.pi / 24) - x) < _ROUNDING else None
