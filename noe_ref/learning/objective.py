"""What `fit` minimises: G² per respondent for counts, and Eq. 9 for exact distributions."""

import numpy as np

from noe_ref.core.autodiff import Array, anp, summed_to, value
from noe_ref.core.outcomes import NEGLIGIBLE
from noe_ref.data import tables
from noe_ref.data.padding import table_width
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.learning.training import total_loss
from noe_ref.models.adjoints import WithPullBack, by_hand
from noe_ref.models.base import Model, Shape
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.gaps import has_gaps


def objective(model: Model, tasks: Tasks, batch: Shape = ()) -> ArrayFunction:
    """The loss as a function of parameters with leading axes `batch`: one number for each trial.

    G² = 2 Σ n (log P_saturated - log P), over the cells that are not empty. With survey weights, n
    is the cell's share of all the weight, times the number of respondents.
    """
    if not isinstance(tasks, CountedTasks):
        return total_loss(model, tasks, batch)
    saturated = tasks.saturated_log_probability
    shares = 2 * tasks.weights / tasks.weights.sum(axis=-1, keepdims=True)
    if not _by_table(tasks):
        order, answers, _ = tasks.responses
        score = model.scorer(tasks.orders[order], answers, batch)
        return lambda params: ((saturated - score(params)) * shares).sum(axis=-1)
    saturated, shares = (
        tables.table(tasks.orders, tasks.levels, tasks.responses._replace(counts=numbers))
        for numbers in (saturated, shares)
    )
    predict, empty = model.predictor(tasks.orders, batch), 1.0 * (shares == 0)

    @by_hand
    def deviance(p: Array) -> WithPullBack:
        possible = value(p) > NEGLIGIBLE
        seen = p * possible + empty
        total = ((saturated - anp.log(seen)) * shares).sum(axis=(-2, -1))
        return total, lambda g: summed_to(-np.asarray(g)[..., None, None] * shares / seen, p.shape)

    return lambda params: deviance(predict(params))


def residuals(model: Model, tasks: Tasks, batch: Shape) -> ArrayFunction | None:
    """√P less √target for each cell, weighted so that the squares add up to about a share of G².

    None if such a table would say little: if it has fewer cells than the model has parameters, or
    fewer than two people to a cell.
    """
    predict: ArrayFunction
    if isinstance(tasks, CountedTasks) and not _by_table(tasks):
        order, answers, counts = tasks.responses
        if counts.mean() < 2:
            return None
        score = model.scorer(tasks.orders[order], answers, batch)
        predict, target = lambda x: anp.exp(score(x)), np.exp(tasks.saturated_log_probability)
        weights = tasks.weights / target
    else:
        predict, target = model.predictor(tasks.orders, batch), tasks.distributions
        weights = tasks.totals[:, None] if isinstance(tasks, CountedTasks) else np.ones(1)
    if target.size < np.count_nonzero(model.effective):
        return None
    floor, scale = 0.3 * target.mean(), np.sqrt(weights / weights.mean())  # √P is steep near 0
    wanted = np.sqrt(target + floor)

    @by_hand
    def differences(p: Array) -> WithPullBack:
        roots = anp.sqrt(p + floor)
        result = (scale * (roots - wanted)).reshape((*batch, -1))
        return result, lambda g: scale / 2 * g.reshape(p.shape) / roots

    return lambda params: differences(predict(params))


def cost(model: Model, tasks: Tasks) -> int:
    """About how many numbers one evaluation of the objective handles."""
    length = tasks.orders.shape[-1]
    if isinstance(tasks, CountedTasks) and not _by_table(tasks):
        each, gaps = model.footprint(), has_gaps(tasks.responses.answers)
        return length * int(np.where(gaps, each.per_answer_with_gaps, each.per_answer).sum())
    return len(tasks) * model.order_footprint(length, table_width(tasks.orders, tasks.levels))


def saturated_log_likelihood(tasks: CountedTasks) -> float:
    """Σ n log P_saturated: the most that any model can reach."""
    mean = np.average(tasks.saturated_log_probability, weights=tasks.weights)
    return float(mean * tasks.totals.sum())


def _by_table(tasks: CountedTasks) -> bool:
    """Whether whole distributions are less work than the cells that are not empty, one by one."""
    if not tasks.is_complete:
        return False
    cells = len(tasks) * table_width(tasks.orders, tasks.levels)
    return bool(tasks.batch_shape) or cells <= min(tasks.responses.answers.size, 2**22)
