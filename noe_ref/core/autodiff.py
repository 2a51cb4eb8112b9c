"""What the package needs to know about Autograd.

`anp` is `autograd.numpy`. Autograd ships no types, so type checkers see NumPy in its place.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from autograd import make_jvp, make_vjp
from autograd.extend import Box, defjvp, defvjp, primitive
from numpy.typing import NDArray

if TYPE_CHECKING:
    import numpy as anp
else:
    import autograd.numpy as anp

Array: TypeAlias = NDArray[Any]
#: An array, or lists of numbers or arrays nested to any depth.
Nested: TypeAlias = Array | Sequence[complex] | Sequence[list[Any] | tuple[Any, ...] | Array]
Rng: TypeAlias = "np.random.Generator | int | None"


def traced(x: object) -> bool:
    """Whether Autograd is differentiating through `x`."""
    return isinstance(x, Box)


def value(x: Any) -> Any:
    """`x` as a constant: what checks and branching decisions look at."""
    while isinstance(x, Box):
        x = x._value
    return x


def derivative_order(*xs: Any) -> int:
    """How many derivatives are being taken through them all: 1 for a gradient, 2 for a Hessian."""
    traces = set()
    for x in xs:
        while isinstance(x, Box):
            traces.add(x._trace)
            x = x._value
    return len(traces)


def without_value(x: Array, where: Any = True) -> Array:
    """`x` with its derivatives, and with the value zero at the entries that `where` marks."""
    return x - value(x) * where


def dagger(matrix: Array) -> Array:
    """The conjugate transpose over the last two axes."""
    return anp.conj(matrix.swapaxes(-1, -2))


def summed_to(g: Array, shape: tuple[int, ...]) -> Array:
    """The gradient by an array of `shape`, from that by what it was broadcast to."""
    padded = (1,) * (g.ndim - len(shape)) + shape
    axes = tuple(k for k, n in enumerate(g.shape) if n != padded[k])
    return (g.sum(axis=axes) if axes else g).reshape(shape)


@primitive
def squared_norm(kets: Array, axis: int = -1) -> Array:
    """Σ |z|² over the axis -1 or -2, in one pass. Unlike `abs(z)**2`, it has a Hessian at zero."""
    are_few = kets.size < 64 * kets.shape[-1] if axis == -1 else kets.shape[-1] <= 16
    if are_few:
        return np.vecdot(kets, kets, axis=axis).real  # type: ignore[call-overload]
    parts = np.ascontiguousarray(kets).view(float)  # on many short kets this is far faster
    if axis == -1:
        return np.einsum("...i,...i", parts, parts)
    squares = np.einsum("...ij,...ij->...j", parts, parts)
    return squares[..., ::2] + squares[..., 1::2] if np.iscomplexobj(kets) else squares


def take(rows: Array, index: Array) -> Array:
    """`rows[index]`, whose gradient avoids the slow `np.add.at` of Autograd's own indexing."""
    return _take(rows, index) if isinstance(rows, Box) else rows.take(index, axis=0)


@primitive
def _take(rows: Array, index: Array) -> Array:
    return rows.take(index, axis=0)


@primitive
def sum_by_index(rows: Array, index: Array, n: int) -> Array:
    """`out[i]` is the sum of the rows whose index is i, for i < n: the transpose of `take`."""
    flat, shape = index.ravel(), (n, *rows.shape[index.ndim :])
    reals = np.ascontiguousarray(rows).reshape(flat.size, -1).view(float)
    width = reals.shape[1]
    if width == 1 or reals.size < 2**14:
        cells = flat if width == 1 else (flat[:, None] * width + np.arange(width)).ravel()
        sums = np.bincount(cells, reals.ravel(), n * width)
    else:
        from scipy.sparse import csc_array

        sums = (
            csc_array((np.ones(flat.size), flat, np.arange(flat.size + 1)), (n, flat.size)) @ reals
        )
    return sums.view(rows.dtype).reshape(shape)


@primitive
def without_tape(x: Array, function: Callable[[Array], Array]) -> Array:
    """`function(x)`, run again in the backward pass so that its steps need not be kept."""
    return function(x)


defvjp(without_tape, lambda _, x, function: lambda g: make_vjp(function)(x)[0](g))
defjvp(without_tape, lambda g, _, x, function: make_jvp(function)(x)(g)[1])
defvjp(squared_norm, lambda _, z, axis=-1: lambda g: 2 * anp.expand_dims(g, axis) * anp.conj(z))
defjvp(squared_norm, lambda g, _, z, axis=-1: 2 * anp.real(g * anp.conj(z)).sum(axis=axis))
defvjp(_take, lambda _, rows, index: lambda g: sum_by_index(g, index, len(rows)))
defvjp(sum_by_index, lambda _, rows, index, n: lambda g: take(g, index))
defjvp(_take, "same")
defjvp(sum_by_index, "same")
