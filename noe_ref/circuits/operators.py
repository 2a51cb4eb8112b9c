"""The operators and functions of an expression, on numbers."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from noe_ref.core import limits
from noe_ref.core.autodiff import anp, traced, value

DIGITS = limits.Limit(2**16, "bits")


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and abs(base) > 1:
        DIGITS.check(exponent * (abs(base).bit_length() - 1), "this power", "use a smaller one")
    return base**exponent


def _shift(number: int, places: int) -> int:
    DIGITS.check(places, "this shift", "use a smaller one")
    return number << places


def _real(name: str) -> Callable[[Any], Any]:
    """A function of `math`, which raises outside its domain, with Autograd's derivative."""
    plain = getattr(math, name.replace("arc", "a"))

    def function(x: Any) -> Any:
        try:
            result = plain(value(x))
        except ValueError:
            raise ValueError(f"{value(x):g} is outside the domain of {name}") from None
        return getattr(anp, name)(x) if traced(x) else result

    return function


def _float_to_bits(x: Any) -> int:
    if traced(x):
        raise ValueError("bits cannot hold a number that is being differentiated")
    return int.from_bytes(struct.pack("<d", x), "little")


def _natural(exponent: int) -> int:
    if exponent < 0:
        raise ValueError("an integer's exponent is negative; make the base a float, such as 2.0")
    return exponent


def _invalid(line: int) -> None:
    raise ValueError(f"on line {line}, an index is out of range or a qubit is used twice")


def _unreturned(line: int) -> None:
    raise ValueError(f"on line {line}, a subroutine may end without returning its value")


#: Python's own operators, on Python's unbounded integers. Several operands fold from the left.
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": _shift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "abs": abs,
    "floor": lambda x: math.floor(value(x)),
    "popcount": lambda x: int(x).bit_count(),
    **{f: _real(f) for f in ("sin", "cos", "tan", "arcsin", "arccos", "arctan")},
    **{f: _real(f) for f in ("exp", "log", "sqrt")},
    # For OpenQASM: a float variable as its 64 bits of IEEE 754, and faults at run time.
    "float_to_bits": _float_to_bits,
    "bits_to_float": lambda x: struct.unpack("<d", x.to_bytes(8, "little"))[0],
    "natural": _natural,
    "invalid": _invalid,
    "unreturned": _unreturned,
}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
ASSOCIATIVE = ("+", "*", "&", "|", "^")


def apply(kind: str, operands: Sequence[Any]) -> Any:
    """An operator or a function of numbers. A ValueError says why there is no value."""
    try:
        if kind in FUNCTIONS:
            return FUNCTIONS[kind](*operands)
        result = reduce(OPERATORS[kind], operands)
    except (ArithmeticError, TypeError) as error:
        raise ValueError(str(error)) from None
    plain = value(result)
    if isinstance(plain, int) or (not isinstance(plain, complex) and math.isfinite(plain)):
        return result
    raise ValueError("it is not a finite real number")
