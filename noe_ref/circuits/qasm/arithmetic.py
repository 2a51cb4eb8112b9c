"""Arithmetic on numbers and expressions alike, which works out whatever is already known."""

import math
from functools import reduce
from typing import Any

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operators import ASSOCIATIVE, COMPARISONS, DIGITS, apply
from noe_ref.core.autodiff import traced

_NEUTRAL = {"+": 0, "-": 0, "*": 1, "//": 1, "|": 0, "^": 0, "<<": 0, ">>": 0}

#: The least and the greatest value of an integer.
Bounds = tuple[int, int]


def is_known(x: Any) -> bool:
    """Whether `x` is a number, and so does not depend on measurements."""
    return type(x) is not Expression


def is_traced(x: Any) -> bool:
    """Whether Autograd follows `x`, or a number in it."""
    return traced(x) if is_known(x) else x.is_traced


def calculate(kind: str, *operands: Any) -> Any:
    """An operator or function of `Expression`: a number if the operands are."""
    if Expression not in map(type, operands):
        result = apply(kind, operands)
        if type(result) is int:
            DIGITS.check(result.bit_length(), "this number", "use a smaller one")
        return int(result) if kind in COMPARISONS else result
    first, *rest = operands
    if len(rest) == 1 and type(rest[0]) is int and rest[0] == _NEUTRAL.get(kind):
        return first
    if len(rest) == 1 and not is_known(first):
        return first.followed_by(kind, rest[0])
    return Expression(kind, *operands)


def where(test: Any, then: Any, otherwise: Any) -> Any:
    """`then` where `test` is not zero. The other is not evaluated."""
    if is_known(test):
        return then if test else otherwise
    return Expression("where", test, then, otherwise)


def truth(x: Any) -> Any:
    """1 where `x` is not zero, and 0 elsewhere."""
    return x if not is_known(x) and x.is_boolean else calculate("!=", x, 0)


def negation(x: Any) -> Any:
    """1 where `x` is zero, and 0 elsewhere."""
    return calculate("==", x, 0)


def both(a: Any, b: Any) -> Any:
    """The conjunction of two truths. `b` need have a value only where `a` holds."""
    if is_known(a) or is_known(b):
        return where(a, b, 0) if is_known(a) else where(b, a, 0)
    return calculate("&", a, b) if is_total(b) else where(a, b, 0)


def either(a: Any, b: Any) -> Any:
    """The disjunction of two truths. `b` need have a value only where `a` fails."""
    if is_known(a) or is_known(b):
        return where(a, 1, b) if is_known(a) else where(b, 1, a)
    return calculate("|", a, b) if is_total(b) else where(a, 1, b)


def is_total(x: Any) -> bool:
    """Whether the form of `x` gives it a value, whatever the bits."""
    if is_known(x) or x.kind == "bits":
        return True
    if x.kind in ("/", "//", "%", "<<", ">>"):
        safe = all(is_known(y) and y > 0 for y in x.operands[1:])
    else:
        safe = x.kind in (*COMPARISONS, *ASSOCIATIVE, "-", "where", "abs", "floor", "popcount")
    return safe and all(map(is_total, x.operands))


def bounds(x: Any) -> Bounds | None:
    """Bounds on `x`, or None if it may not be an integer or has none that its form shows."""
    if is_known(x):
        return (x, x) if isinstance(x, int) else None
    if x.kind == "bits":
        return 0, (1 << len(x.bits)) - 1
    if x.kind in (*COMPARISONS, "invalid"):
        return 0, 1
    parts: list[Any] = [bounds(y) for y in x.operands[x.kind == "where" :]]
    if None in parts:
        return None
    low, high = min(part[0] for part in parts), max(part[1] for part in parts)
    if x.kind in ("where", "floor"):
        return low, high
    if x.kind == "natural":
        return 0, max(high, 0)
    if x.kind in ("abs", "popcount"):
        return 0, max(-low, high) if x.kind == "abs" else max(-low, high).bit_length()
    if len(parts) == 1:
        return None
    return reduce(lambda a, b: a and _joined(x.kind, a, b), parts)


def _joined(kind: str, a: Bounds, b: Bounds) -> Bounds | None:
    largest = max(map(abs, (*a, *b)))
    if kind in ("&", "|", "^"):
        top = 1 << largest.bit_length()
        if kind == "&" and max(a[0], b[0]) >= 0:
            return 0, min(high for low, high in (a, b) if low >= 0)
        return (0 if min(a[0], b[0]) >= 0 else -top), top - 1
    if kind == "%":
        return min(b[0] + 1, 0), max(b[1] - 1, 0)
    if kind == "//" and b[0] <= 0:
        return (0, a[1]) if min(a[0], b[0]) >= 0 else (-largest, largest)
    growth = {"<<": 1, "**": largest.bit_length()}.get(kind, 0) * b[1]
    if kind == "/" or (kind in ("<<", ">>", "**") and b[0] < 0) or growth > DIGITS.most // 2:
        return None
    if kind == "**":
        top = max(-a[0], a[1], 1) ** b[1]
        return (0 if a[0] >= 0 else -top), top
    corners = [apply(kind, (x, y)) for x in a for y in b]
    return min(corners), max(corners)


def lies_in(x: Any, low: float, high: float = math.inf) -> bool:
    """Whether the form of `x` shows it to be an integer from `low` to `high`."""
    found = bounds(x)
    return found is not None and low <= found[0] and found[1] <= high


def wrapped(x: Any, width: int, signed: bool = False) -> Any:
    """The number that the lowest `width` bits of the integer `x` spell, in two's complement."""
    size = 1 << width
    half = size // 2 * signed
    if lies_in(x, -half, size - half - 1):
        return x
    return calculate("-", calculate("%", calculate("+", x, half), size), half)


def towards_zero(x: Any) -> Any:
    """A real number without its fraction."""
    return _signed(calculate("floor", calculate("abs", x)), calculate("<", x, 0))


def quotient(a: Any, b: Any) -> Any:
    """a / b for integers, rounded towards zero as in C."""
    if lies_in(a, 0) and lies_in(b, 0):
        return calculate("//", a, b)
    size = calculate("//", calculate("abs", a), calculate("abs", b))
    return _signed(size, calculate("!=", calculate("<", a, 0), calculate("<", b, 0)))


def remainder(a: Any, b: Any) -> Any:
    """a % b with the sign of `a`, as in C."""
    if lies_in(a, 0) and lies_in(b, 0):
        return calculate("%", a, b)
    return _signed(calculate("%", calculate("abs", a), calculate("abs", b)), calculate("<", a, 0))


def nearest(x: Any, unit: Any) -> Any:
    """The integer nearest to x / unit, and the even one in a tie. It is exact for integers."""
    twice, step = calculate("+", calculate("*", x, 2), unit), 2 * unit
    above = calculate("floor", calculate("//", twice, step))
    tie = calculate("==", calculate("%", twice, 2 * step), step)  # and `above` is odd
    return calculate("-", above, tie)


def _signed(size: Any, negative: Any) -> Any:
    return calculate("*", size, where(negative, -1, 1))


def weight(x: Any) -> int:
    """About how many steps it takes to go through a number or an expression once."""
    if is_known(x):
        return x.bit_length() >> 8 if isinstance(x, int) else 0
    return x._size + (len(x.bits) >> 3)
