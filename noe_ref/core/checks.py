"""Users' input in, finite double-precision arrays out, or an error that names the cause."""

import operator
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, dagger, traced, value


class Precision(NamedTuple):
    """How far input of one floating-point type is trusted, relative to its own scale."""

    tolerance: float  # a norm, a trace or an identity may be off by this much
    same: float  # eigenvalues this close are one outcome
    distinct: float  # eigenvalues this far apart are two; a gap between the two is an error
    epsilon: float  # the rounding error of one entry


DOUBLE = Precision(tolerance=1e-10, same=2e-13, distinct=1e-8, epsilon=2.0**-52)
SINGLE = Precision(tolerance=1e-5, same=3e-6, distinct=1e-4, epsilon=2.0**-23)


def numbers(x: Any, name: str) -> tuple[Array, Precision]:
    """`x` as a finite float64 or complex128 array, and the precision in which it came."""
    try:
        array = as_array(x)
    except ValueError:
        raise ValueError(f"{name} must be rectangular, but its rows differ in length") from None
    plain = value(array)
    kind = plain.dtype.kind
    if kind not in "biufc":
        symbolic = any(type(item).__module__.startswith("sympy") for item in plain.flat[:64])
        hint = "; for symbols, give noe.explain a list of matrices or of Kraus operators" * symbolic
        raise TypeError(f"{name} must be an array of numbers, got {_describe(x)}{hint}")
    if kind in "biu" and traced(array):
        raise TypeError(f"{name} holds integers, which have no gradient; use astype(float)")
    if np.count_nonzero(np.isfinite(plain)) < plain.size:
        raise ValueError(f"{name} must be finite, but holds NaN or infinity")
    if plain.dtype.char in "dD":
        return array, DOUBLE
    large = plain[(plain > 2**53) | (plain < -(2**53))].tolist() if kind in "iu" else []
    if any(float(x) != x for x in large):
        raise ValueError(f"{name} holds an integer that double precision cannot hold exactly")
    double = np.complex128 if kind == "c" else np.float64
    array = array * double(1) if traced(array) else array.astype(double)
    return array, SINGLE if plain.dtype.char in "efF" else DOUBLE


def as_array(x: Any) -> Array:
    """Nested lists as one array, keeping the derivatives of any traced entries."""
    if type(x) is np.ndarray:
        return x
    if isinstance(value(x), list | tuple) and _holds_traced(x):
        parts = [as_array(part) for part in x]
        # Autograd would hand a complex gradient to a real part of a complex stack.
        unit = 1 + 0j if any(np.iscomplexobj(value(part)) for part in parts) else 1
        return anp.stack([part * unit for part in parts])
    if not traced(x):
        return np.asarray(x)
    # A traced number, or the change that forward mode carries with it, may be a bare Python float.
    return x if np.ndim(value(x)) else x * np.int64(1)


def _holds_traced(x: Any) -> bool:
    return any(map(_holds_traced, x)) if isinstance(x, list | tuple) else traced(x)


def _describe(x: object) -> str:
    text = " ".join(repr(x).split())
    return f"{type(x).__name__} {text if len(text) < 40 else text[:37] + '...'}"


def reals(x: Any, name: str) -> Array:
    """`x` as a finite float64 array."""
    array, _ = numbers(x, name)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} must be real, got complex numbers")
    return array


def integers(x: Any, name: str, below: int | None = None) -> Array:
    """`x` as an array of indices, each at least 0 and less than `below`."""
    try:
        array = np.asarray(x)
    except ValueError:
        raise ValueError(f"{name} must be rectangular, but its rows differ in length") from None
    if array.size == 0:
        return array.astype(np.intp)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, got {_describe(x)}")
    ends = array.ravel().tolist() if array.size < 32 else [array.min(), array.max()]
    low, high = min(ends), max(ends)
    if low < 0:
        raise ValueError(f"{name} holds the negative index {low}; indices count up from 0")
    if below is not None and high >= below:
        raise ValueError(f"{name} holds {high}, which is out of range: expected 0 to {below - 1}")
    return array.astype(np.intp, copy=False)


def bits(x: Any, name: str) -> Array:
    """`x` as yes/no answers: 1 or True for yes, 0 or False for no."""
    array = x if isinstance(x, np.ndarray) and x.dtype.kind in "biu" else reals(x, name)
    wrong = array[(array != 0) & (array != 1)]
    if wrong.size:
        raise ValueError(f"{name} must be 0 for no and 1 for yes, got {wrong[0]:g}")
    return array.astype(np.uint8)


def count(n: Any, name: str, least: int = 1) -> int:
    """`n` as an int of at least `least`."""
    if isinstance(n, bool) or not hasattr(n, "__index__"):
        raise TypeError(f"{name} must be an integer, got {_describe(n)}")
    if n < least:
        raise ValueError(f"{name} must be at least {least}, got {n}")
    return operator.index(n)


def count_fields(instance: object, **least: int) -> None:
    """Apply `count` to the named fields of a frozen dataclass, storing plain ints."""
    for name, bound in least.items():
        object.__setattr__(instance, name, count(getattr(instance, name), name, bound))


def square(x: Any, name: str, ndim: int | None = 2) -> tuple[Array, Precision]:
    """`x` as square matrices on its last two axes. `ndim=None` allows any leading axes."""
    array, precision = numbers(x, name)
    shape = array.shape
    if len(shape) < 2 or ndim not in (None, len(shape)) or shape[-1] != shape[-2] or 0 in shape:
        wanted = "a square matrix" if ndim == 2 else "a list of square matrices"
        raise ValueError(f"{name} must be {wanted}, got shape {shape}")
    limits.DIMENSION.check(shape[-1], name, "use a smaller system")
    return array, precision


def hermitian(x: Any, name: str, ndim: int | None = 2, advice: str = "") -> tuple[Array, Precision]:
    """`x` as Hermitian matrices, each judged against its own largest entry."""
    array, precision = square(x, name, ndim)
    plain = value(array)
    mirror = plain.swapaxes(-1, -2).conj()
    if np.count_nonzero(plain != mirror):
        error, scale = (abs(m).max(axis=(-1, -2)) for m in (plain - mirror, plain))
        if (error > precision.tolerance * scale).any():
            raise ValueError(
                f"{name} must be Hermitian, but differs from its conjugate transpose by "
                f"{error.max():.3g}; check the signs of the imaginary parts{advice}"
            )
    elif not traced(array):
        return array, precision
    return (array + (dagger(array) if traced(array) else mirror)) * 0.5, precision


def isometry(matrices: Array, precision: Precision, problem: str) -> Array:
    """Matrices (..., m, n) with V†V = I to double precision. `problem` formats a larger error.

    What the input's own precision excuses is taken out, so that it cannot build up.
    """
    plain, identity = value(matrices), np.eye(matrices.shape[-1])
    excess = dagger(plain) @ plain - identity
    error = abs(excess).max()
    if error > precision.tolerance:
        raise ValueError(problem.format(error))
    if error < 1e-14:
        return matrices
    return matrices @ (identity - excess / 2 + 3 / 8 * excess @ excess)


def probabilities(x: Any, name: str) -> Array:
    """`x` as real numbers from 0 to 1."""
    array = reals(x, name)
    plain = np.asarray(value(array))
    outside = plain[(plain < 0) | (plain > 1)]
    if outside.size:
        raise ValueError(f"{name} must lie between 0 and 1, got {outside[0]:g}")
    return array


def batch_shape(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The shape to which the named batch shapes broadcast."""
    distinct = set(shapes.values()) - {()}
    if len(distinct) <= 1:
        return distinct.pop() if distinct else ()
    try:
        return np.broadcast_shapes(*distinct)
    except ValueError:
        found = " and ".join(f"{shape} for {name}" for name, shape in shapes.items())
        raise ValueError(f"the leading batch axes must broadcast, got {found}") from None
