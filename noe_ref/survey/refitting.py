"""Many descents at once from a known optimum: to other weights, or to other fits as good."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, Rng, anp
from noe_ref.data import tables
from noe_ref.data.tasks import CountedTasks
from noe_ref.learning.descent import minimise
from noe_ref.learning.fitting import Fit
from noe_ref.learning.objective import cost, objective
from noe_ref.models.base import Model
from noe_ref.models.chunking import ArrayFunction
from noe_ref.survey.full_table import effective_size, is_dense

#: Fits whose G² is within this of the best are equally good. AIC charges 2 for a parameter.
EQUALLY_GOOD = 0.2
_RULED_OUT = 3.84  # in G²: the 95% point of χ² on one degree of freedom
_SETTLED = 1e-3  # a fall in G² that no interval would show
_FORCES = (30.0, -30, 3, -3, 100, -100, 10, -10)  # in G², for the whole range of the scaled ζ


def refit(
    model: Model,
    tasks: CountedTasks,
    weights: Array,
    starts: Array,
    rng: Rng,
    rounds: Sequence[int] = (150,),
) -> tuple[Array, Array]:
    """The best parameters near `starts`, taken in turn, for each row of weights of the cells.

    All descend together, in `rounds` of so many steps. One that gains little in a round stops.
    Also gives each one's -2 log-likelihood.
    """
    copies, weights = len(weights), weights * effective_size(tasks) / tasks.weights.sum()
    params = _nudged(np.resize(starts, (copies, *model.shape)), rng)
    losses, moving = np.full(copies, np.inf), np.arange(copies)
    most = max(16 * limits.BLOCK // work(model, tasks), 1)
    for steps in rounds:
        before = losses.copy()
        for rows in (moving[k : k + most] for k in range(0, len(moving), most)):
            loss = _misfit(model, tasks, weights[rows])
            ends = minimise(loss, params[rows], rows.shape, steps, _SETTLED, model.effective)
            params[rows], losses[rows] = ends
        moving = np.flatnonzero(losses < before - EQUALLY_GOOD)
    return params, losses


def _misfit(model: Model, tasks: CountedTasks, weights: Array) -> ArrayFunction:
    """-2 log-likelihood, of a set of parameters for each row of weights."""
    if tasks.is_complete and is_dense(tasks):  # whole distributions are then less work
        table = tables.table(tasks.orders, tasks.levels, tasks.responses._replace(counts=weights))
        predict, empty = model.predictor(tasks.orders, weights.shape[:1]), table == 0
        return lambda x: (anp.log(predict(x) + empty) * (-2 * table)).sum(axis=(-2, -1))
    order, answers, _ = tasks.responses
    score = model.scorer(tasks.orders[order], answers, weights.shape[:1])
    return lambda x: -2 * (anp.where(weights > 0, score(x), 0) * weights).sum(axis=-1)


def tied(best: Fit, tasks: CountedTasks) -> Array:
    """The restarts that ended as well as the best one, which comes first."""
    return best.optima[_shortfalls(best, tasks) <= EQUALLY_GOOD]


def runners_up(best: Fit, tasks: CountedTasks) -> Array:
    """The restarts that ended worse, but not so much worse that the survey rules them out."""
    shortfalls = _shortfalls(best, tasks)
    return best.optima[(shortfalls > EQUALLY_GOOD) & (shortfalls < _RULED_OUT)]


def _shortfalls(best: Fit, tasks: CountedTasks) -> Array:
    return (best.optima_losses - best.loss) * effective_size(tasks)


def equally_good(best: Fit, tasks: CountedTasks, rng: Rng) -> Array:
    """Sets of parameters that fit as well as `best`, which comes first: (n, *model.shape).

    They are the restarts that tied with it and, unless the survey is large, the same pushed toward
    the least and the greatest ζ. Others may exist, so a range over these may be too narrow.
    """
    model, n = best.model, effective_size(tasks)
    found = tied(best, tasks)
    if not model.is_quantum or cost(model, tasks) > 2 * limits.BLOCK:
        return found
    # A hard push travels far along a flat valley. A soft one then costs at most its force.
    first = np.array(_FORCES if is_small(model, tasks, len(_FORCES)) else _FORCES[:2])
    pushed = _nudged(np.resize(found.repeat(2, axis=0), (len(first), *model.shape)), rng)
    loss = objective(model, tasks, first.shape)

    def pushed_deviance(force: Array, params: Array) -> Array:
        return n * loss(params) + force * model.noncommutativity(params, scaled=True)

    for force, steps in (first, 40), (np.sign(first) * EQUALLY_GOOD, 25):
        settled = _SETTLED * max(abs(force).max(), 1)
        pushed, _ = minimise(partial(pushed_deviance, force), pushed, force.shape, steps, settled)
    return np.concatenate([found, pushed[(loss(pushed) - best.loss) * n <= EQUALLY_GOOD]])


def is_small(model: Model, tasks: CountedTasks, copies: int) -> bool:
    """Whether so many copies of the table are quick to refit."""
    return copies * work(model, tasks) <= 4 * limits.BLOCK


def work(model: Model, tasks: CountedTasks) -> int:
    """About how many numbers a gradient handles, with those that turn parameters into operators."""
    return cost(model, tasks) + math.prod(model.shape) * model.most_levels


def _nudged(params: Array, rng: Rng) -> Array:
    """An optimum on the edge, such as r = 0, has no slope, and a refit would never leave it."""
    return params + np.random.default_rng(rng).normal(0, 0.03, params.shape)
