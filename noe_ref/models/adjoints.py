"""Steps whose gradient is written by hand, which Autograd then treats as one primitive.

On small arrays Autograd's bookkeeping costs far more than the arithmetic. So a hot step returns its
result together with a *pull-back*: the function from the gradient by that result to the gradient by
its input. Only plain gradients use the pull-back. For forward mode and higher derivatives Autograd
traces the step itself, so the step must be written with operations that it can trace.
"""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeAlias

import numpy as np
from autograd import make_jvp, make_vjp
from autograd.extend import defjvp, defvjp, primitive

from noe_ref.core.autodiff import Array, anp, derivative_order, traced, value
from noe_ref.models.chunking import ArrayFunction

Constants = ParamSpec("Constants")
#: A result and its pull-back. As in Autograd, the gradient by x + iy is ∂/∂x - i ∂/∂y.
WithPullBack: TypeAlias = tuple[Array, ArrayFunction]


def by_hand(
    step: Callable[Concatenate[Array, Constants], WithPullBack],
) -> Callable[Concatenate[Array, Constants], Array]:
    """The step as a function that returns its result alone, differentiable in its first argument.

    >>> from autograd import grad
    >>> cube = by_hand(lambda x: (x**3, lambda g: 3 * x**2 * g))
    >>> float(grad(cube)(2.0)), float(grad(grad(cube))(2.0))
    (12.0, 12.0)
    """

    @wraps(step)
    def function(x: Array, /, *args: Constants.args, **kwargs: Constants.kwargs) -> Array:
        def plain(x: Array) -> Array:
            return step(x, *args, **kwargs)[0]

        if derivative_order(x) != 1:
            return plain(x)
        return _known(x, *step(value(x), *args, **kwargs), plain)

    return function


def real_pairs(z: Array) -> Array:
    """The real and imaginary part of each entry, side by side along the last axis."""
    if traced(z):
        return anp.stack([anp.real(z), anp.imag(z)], axis=-1).reshape((*z.shape[:-1], -1))
    return np.ascontiguousarray(z).view(float)


def complex_numbers(pairs: Array) -> Array:
    """The inverse of `real_pairs`."""
    if traced(pairs):
        return pairs[..., ::2] + 1j * pairs[..., 1::2]
    return np.ascontiguousarray(pairs).view(complex)


@primitive
def _known(x: Array, result: Array, pull_back: ArrayFunction, plain: ArrayFunction) -> Array:
    return result


def _reverse(
    _: Array, x: Array, result: Array, pull_back: ArrayFunction, plain: ArrayFunction
) -> ArrayFunction:
    return lambda g: make_vjp(plain)(x)[0](g) if traced(g) else pull_back(g)


defvjp(_known, _reverse)
defjvp(_known, lambda g, _, x, result, pull_back, plain: make_jvp(plain)(x)(g)[1])
