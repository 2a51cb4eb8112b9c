"""A search for deeper optima than restarts find: heat the best optima so far, and let them cool.

Some losses have thousands of local optima, and a best one whose basin a random start almost never
hits. But good optima share parts with it. So each round shakes copies of the best ones by Langevin
dynamics, which is gradient descent with momentum and noise, and then descends from where they are.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.learning.descent import differentiated, minimise
from noe_ref.models.base import Model
from noe_ref.models.chunking import ArrayFunction

#: The search ends once the best optimum has been reached this many times from different places,
#: and as many again for each round that it took to find: a rugged loss needs more evidence.
_ENOUGH = 3
#: It also ends after this many rounds without a better optimum. Fewer do while the best is still
#: one that two restarts found.
_PATIENCE, _SHORT_PATIENCE = 8, 2
_COPIES, _HOT_STEPS, _COOL_STEPS = 24, 120, 80
_MOMENTUM = 0.97
#: How far above an optimum the noise lifts each copy, as a share of a random start's height.
_HEAT = np.geomspace(0.1, 0.3, _COPIES)
_STEP = 1.4  # over the greatest curvature; the dynamics are stable up to 4


class Optima(NamedTuple):
    """Where descents ended, best first."""

    params: Array
    losses: Array

    @classmethod
    def ranked(cls, params: Array, losses: Array) -> "Optima":
        """From any order."""
        order = np.argsort(losses)
        return cls(params[order], losses[order])

    def times_found(self, margin: float) -> int:
        """How many are within `margin` of the best."""
        return int(np.count_nonzero(self.losses <= self.losses[0] + margin))


def anneal(
    model: Model,
    loss_of_batch: Callable[[int], ArrayFunction],
    optima: Optima,
    free: Array,
    height: float,
    margin: float,
    rounds: int,
    rng: np.random.Generator,
) -> Optima:
    """The optima given, and those found in up to `rounds` rounds.

    `height` is the loss of a typical start above the best optimum. Losses within `margin` of each
    other count as one optimum.
    """
    loss, found_in = loss_of_batch(_COPIES), 0  # the round that found the best optimum
    was_confirmed = optima.times_found(margin) > 1
    temperature = 2 * _HEAT * height / np.count_nonzero(free)
    for done in range(rounds):
        patience = _SHORT_PATIENCE if was_confirmed and not found_in else _PATIENCE
        if optima.times_found(margin) >= _ENOUGH * (1 + found_in) or done - found_in == patience:
            break
        finite = optima.losses[np.isfinite(optima.losses)]
        distinct = np.flatnonzero(np.diff(finite, prepend=-np.inf) > margin)[: _COPIES // 2]
        parents = distinct[rng.permutation(_COPIES) % len(distinct)]
        copies = model.normalised(optima.params[parents])
        shaken = _heated(model, loss, copies, free, temperature, rng)
        ends, losses = minimise(loss, shaken, (_COPIES,), _COOL_STEPS, margin / 1000, free)
        if losses.min() < optima.losses[0] - margin:
            found_in = done + 1
        new = abs(losses - optima.losses[parents]) > margin  # falling back confirms nothing
        optima = Optima.ranked(
            np.concatenate([optima.params, ends[new]]), np.append(optima.losses, losses[new])
        )
    return optima


def _heated(
    model: Model,
    loss: ArrayFunction,
    params: Array,
    free: Array,
    temperature: Array,
    rng: np.random.Generator,
) -> Array:
    """Where Langevin dynamics take each copy. They tend to the density exp(-loss / temperature)."""
    mask = free.ravel()

    def slopes(x: Array) -> Array:
        g = differentiated(loss, x)[1].reshape(len(x), -1)
        return np.where(mask & np.isfinite(g), g, 0)

    step = _STEP / _greatest_curvature(slopes, params, rng)
    spread = np.sqrt(step * temperature)[:, None] * mask
    most = 0.7 * np.linalg.norm(spread, axis=1, keepdims=True)  # log p is steep near p = 0
    velocity = spread * rng.standard_normal(spread.shape)
    for k in range(_HOT_STEPS):
        push = step * slopes(params)
        push *= most / np.maximum(np.linalg.norm(push, axis=1, keepdims=True), most)
        noise = np.sqrt(1 - _MOMENTUM**2) * spread * rng.standard_normal(spread.shape)
        velocity = _MOMENTUM * velocity + noise - push
        params = params + velocity.reshape(params.shape)
        if k % 3 == 2:
            params = model.normalised(params)
    return params


def _greatest_curvature(slopes: ArrayFunction, params: Array, rng: np.random.Generator) -> float:
    """The Hessian's largest eigenvalue at the median copy, by the power method."""
    here = slopes(params)
    change = rng.standard_normal(here.shape)
    for _ in range(6):
        unit = change / np.maximum(np.linalg.norm(change, axis=1, keepdims=True), 1e-100)
        change = (slopes(params + 1e-4 * unit.reshape(params.shape)) - here) / 1e-4
    return max(float(np.median(np.linalg.norm(change, axis=1))), 1e-6)
