"""What a fit says beyond its G²: its true number of parameters, its predictions, their spread."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from autograd import grad
from numpy.typing import ArrayLike

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Rng, anp
from noe_ref.data import padding
from noe_ref.data.padding import UNANSWERED, Rows
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.learning.fitting import Fit
from noe_ref.models.base import Model
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.gaps import completions
from noe_ref.survey.contexts import there_and_back
from noe_ref.survey.full_table import is_answered
from noe_ref.survey.refitting import equally_good, refit
from noe_ref.survey.significance import counted

RANKED = limits.Limit(2**11, "parameters to tell apart")
RESAMPLES = limits.Limit(2**14, "resamples")

#: Of each end of a 95% interval. With 2.5%, simulated fits of quantum models covered only 93%.
_TAIL = 0.02
_LARGE_TABLE = 130  # parameters
_SAMPLED_SETS = 8
_MOST_RUNS = 64  # distinct runs A, B, A that a flip rate takes in


class Estimate(NamedTuple):
    """A value at the best fit, between the ends of its interval or range.

    >>> Estimate(0.3, 0.1, 0.5).high
    0.5
    """

    value: Any
    low: Any
    high: Any


def identifiable(model: Model, orders: Rows | Tasks) -> int:
    """How many numbers the distributions of `orders` pin down: the rank of their Jacobian.

    Most of a quantum model's parameters only turn its basis, and AIC must not charge for those.

    Parameters
    ----------
    model
        Any model.
    orders
        They may differ in length. Or tasks, whose lead-ins then count as asked and never seen.

    Returns
    -------
    int

    >>> import noe_ref as noe
    >>> model = noe.ProjectiveModel(2, dim=4)
    >>> model.init(0).size, identifiable(model, noe.all_orders(2))
    (32, 5)
    """
    orders, is_seen = _design(model, orders)
    known = model.n_identifiable(orders)  # an upper bound if some answers are never seen
    is_large = model.effective.sum() > RANKED.most
    if known is not None and (is_seen[orders[orders >= 0]].all() or is_large):
        return known
    return _rank(_jacobian(model, orders, is_seen)[1])


def undetermined(model: Model, tasks: Tasks, statistics: Mapping[str, ArrayFunction]) -> list[str]:
    """The statistics that can change while the distributions of the tasks' orders stay the same.

    The gradient of such a one adds to the rank of their Jacobian. A large model with a formula
    for that rank keeps a table of shares, which are all seen, and is not examined.
    """
    orders, is_seen = _design(model, tasks)
    if model.effective.sum() > _LARGE_TABLE and model.n_identifiable(orders) is not None:
        return []
    params, jacobian = _jacobian(model, orders, is_seen)
    jacobian = np.asarray(np.linalg.qr(jacobian, mode="r"))  # the same span, in fewer rows
    rank = _rank(jacobian)
    return [
        name
        for name, statistic in statistics.items()
        if rank < jacobian.shape[1]
        if _rank(np.vstack([jacobian, grad(statistic)(params)[model.effective]])) > rank
    ]


def _design(model: Model, orders: Rows | Tasks) -> tuple[Array, Array]:
    """The distinct orders, padded; and for each question, whether its answers are seen."""
    is_seen = np.arange(model.n_questions + 1) < model.n_questions
    if isinstance(orders, CountedTasks):
        is_seen = is_answered(orders)
    rows = orders.orders if isinstance(orders, Tasks) else orders
    orders = padding.padded_orders(rows, model.n_questions)
    return padding.distinct_padded(orders.reshape(-1, orders.shape[-1]))[0], is_seen


def _rank(jacobian: Array) -> int:
    return int(np.linalg.matrix_rank(jacobian, rtol=1e-10))


def _jacobian(model: Model, orders: Array, is_seen: Array) -> tuple[Array, Array]:
    """Random parameters, and the gradients there of the log-probabilities of answers."""
    free, length, levels = model.effective, orders.shape[1], model.question_levels
    RANKED.check(free.sum(), f"{model}", "use a smaller model")
    rng, enough = np.random.default_rng(0), 2 * int(free.sum()) + 200
    params = model.init(rng)  # the rank is the same almost everywhere
    # A small design gives a row for each possible outcome, and a large one for a sample of them.
    if len(orders) * padding.table_width(orders, levels) <= 4 * enough:
        row, column = completions(orders, np.full(orders.shape, UNANSWERED), levels)
        orders, answers = orders[row], padding.table_answers(orders[row], levels, column)
        possible = model.log_probability(params, orders, answers) > math.log(1e-20)
        orders, answers = orders[possible], answers[possible]
    else:
        orders = np.resize(rng.permutation(orders), (enough, length))
        # Any one set of parameters makes some answer so rare that a sample would miss it.
        parts = np.array_split(orders, _SAMPLED_SETS)
        answers = np.vstack([model.sample(model.init(rng), x, len(x), rng) for x in parts])
    answers = np.where(is_seen[orders], answers, UNANSWERED)

    def slopes(rows: slice) -> Array:
        """One backward pass gives every row's gradient, as each has its own copy of the params."""
        asked, given = orders[rows, None], answers[rows, None]
        copies = np.broadcast_to(params, (len(asked), *model.shape))
        return grad(lambda p: model.log_probability(p, asked, given).sum())(copies)[:, free]

    step = max(16 * limits.BLOCK // max(params.size, length * model.footprint().per_answer), 1)
    return params, np.vstack([slopes(slice(k, k + step)) for k in range(0, len(orders), step)])


def flip_rate(model: Model, params: ArrayLike, tasks: Tasks | None = None) -> Array:
    """P(the two answers to A differ) when the questions run A, B, A.

    People who are asked again nearly always repeat themselves, which makes this a sharp test.

    Parameters
    ----------
    model, params
        A model, and one set of its parameters or a batch.
    tasks
        If their orders have such runs, the mean is over those, each after the questions that came
        before it and weighted by its respondents (at most the 64 commonest). Otherwise it is over
        all pairs A and B, asked on their own.

    Returns
    -------
    Array
        Shape (...), that of the batch.

    >>> import noe_ref as noe
    >>> round(float(flip_rate(noe.RepetitionModel(2), [0, 1, 0, 0, np.pi / 2])), 12)
    0.25
    """
    if model.n_questions < 2:
        raise ValueError(f"an A-B-A flip needs two questions, and {model} has one")
    runs, weights = _runs(model.n_questions, tasks)
    levels, ends = model.question_levels, (runs >= 0).sum(axis=1, keepdims=True) - [3, 2, 1]
    triples = np.take_along_axis(runs, ends, axis=1)
    run, column = completions(triples, np.full(triples.shape, UNANSWERED), levels)
    said = padding.table_answers(triples[run], levels, column)
    run, said = (x[said[:, 0] != said[:, 2]] for x in (run, said))
    answers = np.full((len(run), runs.shape[1]), UNANSWERED)
    np.put_along_axis(answers, ends[run], said, axis=1)
    flips = anp.exp(model.log_probability(params, runs[run], answers))
    return flips @ (weights[run] / weights.sum())


def _runs(n_questions: int, tasks: Tasks | None) -> tuple[Array, Array]:
    """Orders that end in A, B, A, and their weights."""
    pairs = ~np.eye(n_questions, dtype=bool)
    if tasks is not None:
        order, answers, weights = tasks.cells()
        cell, start = there_and_back(tasks.orders[order], answers)
        if cell.size:
            starts, run = padding.distinct_padded(np.column_stack([order[cell], start]))
            weights = np.bincount(run, weights[cell])
            kept = np.argsort(-weights, kind="stable")[:_MOST_RUNS]
            is_within = np.arange(answers.shape[1]) < starts[kept, 1:] + 3
            return np.where(is_within, tasks.orders[starts[kept, 0]], -1), weights[kept]
        if isinstance(tasks, CountedTasks):
            pairs &= is_answered(tasks)[:-1, None]
    a, b = np.nonzero(pairs)
    return np.stack([a, b, a], axis=1), np.ones(len(a))


def bootstrap(
    best: Fit,
    tasks: CountedTasks,
    statistic: Callable[[Array], ArrayLike],
    resamples: int = 200,
    rng: Rng = 0,
    *,
    starts: ArrayLike | None = None,
) -> Estimate:
    """A 95% interval for `statistic(params)`, from refits to resampled respondents.

    Each refit gives every respondent a random weight (the Bayesian bootstrap). The ends are the
    2% and 98% points of the statistic, which allows for models that are far from linear. One end
    moves further out if the refits lie mostly to one side of the estimate.

    Parameters
    ----------
    best, tasks
        A fit, and the respondents that it was fitted to. Their weights are used.
    statistic
        A function of a batch of parameters.
    resamples
        At least 40.
    rng
        A seed or generator.
    starts
        The refits begin from these in turn. By default they are the `equally_good` fits, so that
        the interval also shows what the data leave undetermined.

    Returns
    -------
    Estimate

    >>> import noe_ref as noe
    >>> poll, model = noe.load("clinton-gore"), noe.RepetitionModel(2)
    >>> r = bootstrap(noe.fit(model, poll), poll, model.rate)
    >>> round(float(r.value), 2), bool(0 < r.low < r.value < r.high < 0.6)
    (0.33, True)
    """
    model, generator = best.model, np.random.default_rng(rng)
    check_resamples(resamples)
    size = resamples * max(best.params.size, len(counted(tasks).weights) // 16)
    limits.PARAMETERS.check(size, "the bootstrap", "ask for fewer")
    starts = equally_good(best, tasks, generator) if starts is None else model.check(starts)[0]
    # The sum over a cell's people of weight times an exponential number has this mean and variance.
    spread = tasks.squared_weights / tasks.weights
    weights = generator.gamma(tasks.weights / spread, spread, (resamples, len(spread)))
    params, _ = refit(model, tasks, weights, starts, generator, rounds=(20, 20, 40, 70))
    values = np.asarray(statistic(params))
    return _interval(np.asarray(statistic(best.params[None]))[0], values)


def _interval(value: Array, values: Array) -> Estimate:
    """Each end is the wider of the plain percentile and Efron's bias-corrected one."""
    from scipy.special import ndtr, ndtri

    n, ranked = len(values), np.sort(values, axis=0)
    share_below = ((values < value).sum(axis=0) + (values <= value).sum(axis=0) + 1) / (2 * n + 2)
    shift = 2 * ndtri(share_below)
    tails = ndtr(ndtri(_TAIL) + np.minimum([shift, -shift], 0))
    below, above = np.maximum((tails * (n + 1)).astype(int), 1)
    low, high = np.take_along_axis(ranked, np.array([below - 1, n - above]), axis=0)
    return Estimate(value, np.minimum(low, value), np.maximum(high, value))


def check_resamples(resamples: int) -> None:
    """Fewer than 40 have no tail to speak of."""
    RESAMPLES.check(checks.count(resamples, "resamples", 40), "the bootstrap", "ask for fewer")
