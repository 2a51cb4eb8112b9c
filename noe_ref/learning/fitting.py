"""The best parameters that restarts can find: by likelihood for counts, and otherwise by LMS."""

from dataclasses import dataclass

import numpy as np
from autograd import grad, value_and_grad
from autograd.misc.optimizers import adam

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, Rng, anp
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.learning.training import check_tasks, total_loss
from noe_ref.models.base import Model, Plan, Shape


@dataclass(frozen=True, eq=False)
class Fit:
    """A model's best parameters. `deviance` is G² against the saturated table, or None."""

    model: Model
    params: Array
    loss: float
    deviance: float | None
    converged: bool


def fit(model: Model, tasks: Tasks, rng: Rng = None, *, restarts: int = 32) -> Fit:
    """Screen `restarts` random starts together by Adam, and take the best few to convergence.

    >>> import noe_ref as noe
    >>> round(fit(noe.PaperModel(2), noe.load("clinton-gore"), rng=0).deviance, 2)
    4.67
    """
    from scipy.optimize import minimize

    check_tasks(model, tasks, "tasks")
    if tasks.batch_shape:
        raise ValueError(f"fit takes one set of tasks, not a batch {tasks.batch_shape} of them")
    starts = model.init(rng, checks.count(restarts, "restarts"))
    many, one = objective(model, tasks, (restarts,)), objective(model, tasks, ())
    screened = adam(grad(lambda p, _: many(p).sum()), starts, num_iters=200, step_size=0.1)
    results = [
        minimize(
            value_and_grad(lambda x: one(x.reshape(model.shape))),
            start.ravel(),
            jac=True,
            method="L-BFGS-B",
            options={"ftol": 1e-14, "gtol": 1e-9, "maxiter": 2000},
        )
        for start in screened[np.argsort(many(screened))[:4]]
    ]
    best = min(results, key=lambda result: result.fun)
    deviance = float(best.fun * tasks.totals.sum()) if isinstance(tasks, CountedTasks) else None
    converged = bool(abs(best.jac).max() < 1e-5)
    return Fit(model, best.x.reshape(model.shape), float(best.fun), deviance, converged)


def objective(model: Model, tasks: Tasks, batch: Shape) -> Plan:
    """G² per respondent for counts, and otherwise Eq. 9, as a function of the parameters."""
    if not isinstance(tasks, CountedTasks):
        return total_loss(model, tasks, batch)
    order, answers, counts = tasks.responses
    score = model.scorer(tasks.orders[order], answers, batch)
    saturated, weights = np.log(counts / tasks.totals[order]), 2 * counts / counts.sum()
    return lambda params: anp.dot(saturated - score(params), weights)
