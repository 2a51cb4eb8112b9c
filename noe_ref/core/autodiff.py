"""What the package needs to know about Autograd.

`anp` is `autograd.numpy`. Autograd ships no types, so type checkers see NumPy in its place.
"""

import math
from collections.abc import Callable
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
Rng: TypeAlias = "np.random.Generator | int | None"


def traced(x: object) -> bool:
    """Whether Autograd is differentiating through `x`."""
    return isinstance(x, Box)


def value(x: Any) -> Any:
    """`x` as a constant: what checks and branching decisions look at."""
    while isinstance(x, Box):
        x = x._value
    return x


def derivative_order(x: Any) -> int:
    """How many derivatives are being taken through `x`: 1 for a gradient, 2 for a Hessian."""
    return 1 + derivative_order(x._value) if isinstance(x, Box) else 0


def numpy_for(x: object) -> Any:
    """`anp` if `x` is traced, and otherwise NumPy itself, whose calls cost half as much."""
    return anp if isinstance(x, Box) else np


def dagger(matrix: Array) -> Array:
    """The conjugate transpose over the last two axes."""
    return numpy_for(matrix).conj(matrix.swapaxes(-1, -2))


@primitive
def take(rows: Array, index: Array) -> Array:
    """`rows[index]`, whose gradient avoids the slow `np.add.at` of Autograd's own indexing."""
    return rows.take(index, axis=0)


@primitive
def sum_by_index(rows: Array, index: Array, n: int) -> Array:
    """`out[i]` is the sum of the rows whose index is i, for i < n: the transpose of `take`."""
    flat, tail = index.ravel(), rows.shape[index.ndim :]
    width = math.prod(tail)
    if rows.dtype.kind == "f" and (width == 1 or rows.size < 2**15):
        cells = flat if width == 1 else (flat[:, None] * width + np.arange(width)).ravel()
        return np.bincount(cells, rows.ravel(), n * width).reshape(n, *tail)
    from scipy.sparse import csc_array

    incidence = csc_array((np.ones(flat.size), flat, np.arange(flat.size + 1)), (n, flat.size))
    return (incidence @ rows.reshape(flat.size, width)).reshape(n, *tail)


@primitive
def without_tape(x: Array, function: Callable[[Array], Array]) -> Array:
    """`function(x)`, run again in the backward pass so that its steps need not be kept."""
    return function(x)


defvjp(without_tape, lambda _, x, function: lambda g: make_vjp(function)(x)[0](g))
defjvp(without_tape, lambda g, _, x, function: make_jvp(function)(x)(g)[1])
defvjp(take, lambda _, rows, index: lambda g: sum_by_index(g, index, len(rows)))
defvjp(sum_by_index, lambda _, rows, index, n: lambda g: take(g, index))
defjvp(take, "same")
defjvp(sum_by_index, "same")
