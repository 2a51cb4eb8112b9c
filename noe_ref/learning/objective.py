"""What `fit` minimises: G² per respondent for counts, and Eq. 9 for exact distributions."""

import numpy as np

from noe_ref.core.autodiff import Array, anp, value
from noe_ref.core.outcomes import NEGLIGIBLE
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.learning.training import total_loss
from noe_ref.models.base import Model, Plan, Shape


def objective(model: Model, tasks: Tasks, batch: Shape = ()) -> Plan:
    """The loss as a function of parameters with leading axes `batch`: one number for each trial.

    G² = 2 Σ n log(n / expected), over the cells that are not empty.
    """
    if not isinstance(tasks, CountedTasks):
        return total_loss(model, tasks, batch)
    if not _by_table(tasks):
        order, answers, counts = tasks.responses
        score = model.scorer(tasks.orders[order], answers, batch)
        saturated, weights = np.log(counts / tasks.totals[order]), 2 * counts / counts.sum()
        return lambda params: (saturated - score(params)) @ weights
    predict, empty = model.predictor(tasks.orders, batch), tasks.counts == 0
    shares = 2 * tasks.counts / tasks.totals.sum(axis=-1)[..., None, None]
    saturated = np.log(tasks.distributions + empty)

    def deviance(params: Array) -> Array:
        p = predict(params)
        possible = value(p) > NEGLIGIBLE
        return ((saturated - anp.log(p * possible + empty)) * shares).sum((-2, -1))

    return deviance


def cost(model: Model, tasks: Tasks) -> int:
    """About how many numbers one evaluation of the objective handles."""
    if isinstance(tasks, CountedTasks) and not _by_table(tasks):
        return tasks.responses.answers.size * model.footprint()[1]
    return len(tasks) * model.order_footprint(tasks.orders.shape[-1])


def saturated_log_likelihood(tasks: CountedTasks) -> float:
    """Σ n log(n / respondents of that order): the most that any model can reach."""
    order, _, counts = tasks.responses
    return float(counts @ np.log(counts / tasks.totals[order]))


def _by_table(tasks: CountedTasks) -> bool:
    """Whether whole distributions are less work than the cells that are not empty, one by one."""
    if tasks.batch_shape:
        return True
    cells = len(tasks) * 2 ** tasks.orders.shape[-1]
    return cells <= min(tasks.responses.answers.size, 2**22)
