"""Two ways to shake a batch of parameters out of their local optima.

Both are gradient descent with momentum, and with something added that keeps it from coming to rest.
"""

import numpy as np
from autograd import make_vjp

from noe_ref.core.autodiff import Array
from noe_ref.learning.descent import Differentiated, finite
from noe_ref.models.base import Model
from noe_ref.models.chunking import ArrayFunction

_STEPS_TO_A_RESCALING = 6


@np.errstate(all="ignore")  # a step may land where a probability is 0
def pressed(
    model: Model, residuals: ArrayFunction, params: Array, steps: int, rng: np.random.Generator
) -> Array:
    """Where each set of parameters goes when the cells that fit badly press harder and harder.

    A cell pulls with its residual r plus a *pressure*, which creeps toward a few times r. This is
    the method of multipliers, with a leak. At a false optimum the residuals are large, and the
    pressure builds until the parameters give way. Where the residuals are only sampling noise it
    stays too low for that, so the best optimum holds what falls into it.
    """
    momentum, foresight, creep = 0.93, 0.3, 0.07
    gain = rng.permutation(np.geomspace(1.5, 3.5, len(params)))[:, None]
    record = make_vjp(residuals)

    def slopes(x: Array) -> Array:
        pull_back, r = record(x)
        return finite(pull_back(r))

    step, r = 2.2 / _greatest_curvature(slopes, params, rng), residuals(params)
    pressure = gain * r * rng.standard_normal(r.shape)
    velocity = last_slope = np.zeros(params.shape)
    for k in range(steps):
        pull_back, r = record(params)
        pressure += creep * (r - pressure / gain)
        slope = finite(pull_back(r + pressure))
        velocity = momentum * velocity - step * (slope + foresight * (slope - last_slope))
        params, last_slope = _moved(model, params, velocity, k), slope
    return params


def heated(
    model: Model,
    loss: ArrayFunction,
    params: Array,
    steps: int,
    rng: np.random.Generator,
    free: Array,
    height: float,
) -> Array:
    """Where Langevin dynamics take each set. They tend to the density exp(-loss / temperature).

    The noise moves the `free` parameters, and lifts the loss by a tenth to a third of `height`.
    """
    momentum, shape, differentiated = 0.97, params.shape, Differentiated(loss)
    temperature = 2 * np.geomspace(0.1, 0.3, len(params)) * height / np.count_nonzero(free)

    def slopes(x: Array) -> Array:
        return (finite(differentiated(x)[1]) * free).reshape(len(x), -1)

    step = 1.4 / _greatest_curvature(slopes, params, rng)
    spread = np.sqrt(step * temperature)[:, None] * free.ravel()
    most = 0.7 * np.linalg.norm(spread, axis=1, keepdims=True)  # log p is steep near p = 0
    velocity = spread * rng.standard_normal(spread.shape)
    for k in range(steps):
        push = step * slopes(params)
        push *= most / np.maximum(np.linalg.norm(push, axis=1, keepdims=True), most)
        noise = np.sqrt(1 - momentum**2) * spread * rng.standard_normal(spread.shape)
        velocity = momentum * velocity + noise - push
        params = _moved(model, params, velocity.reshape(shape), k)
    return params


def _moved(model: Model, params: Array, velocity: Array, k: int) -> Array:
    """Where the parameters' scale does not matter it would grow, and the steps would shrink."""
    moved = params + velocity
    return moved if (k + 1) % _STEPS_TO_A_RESCALING else model.normalised(moved)


def _greatest_curvature(slopes: ArrayFunction, params: Array, rng: np.random.Generator) -> float:
    """The Hessian's largest eigenvalue at the median set, by the power method."""
    here = slopes(params)
    change = rng.standard_normal((len(params), params[0].size))
    for _ in range(6):
        unit = change / np.maximum(np.linalg.norm(change, axis=1, keepdims=True), 1e-100)
        nearby = slopes(params + 1e-4 * unit.reshape(params.shape))
        change = (nearby - here).reshape(unit.shape) / 1e-4
    return max(float(np.median(np.linalg.norm(change, axis=1))), 1e-6)
