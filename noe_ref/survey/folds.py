"""Fitting to some respondents and scoring on the rest, with effort that suits the survey's size."""

import numpy as np

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array
from noe_ref.data.padding import step_sizes
from noe_ref.data.tasks import CountedTasks
from noe_ref.learning.fitting import Fit, fit, usual_rounds
from noe_ref.learning.objective import cost
from noe_ref.models.base import Model
from noe_ref.models.general import ProjectiveModel
from noe_ref.survey.full_table import is_dense, weights_of
from noe_ref.survey.refitting import refit, work

FOLDS = limits.Limit(100, "folds")

# Values of `effort` past which the defaults do less.
_FIVE_FOLDS = 500  # past it there are three
MODERATE = 2_500  # one part is held out, and no bootstrap is taken for granted
_SEARCHED = 8_000  # at twice this, the restarts are tried on a sample of this size
_ALL_RESPONDENTS = 60_000  # the models are fitted to a sample
_ROUNDS = 3  # the most rounds of annealing on a sparse table, where each takes up to a second
_FOLD_RESTARTS = 2, 12  # the fewest and the most


def effort(tasks: CountedTasks) -> int:
    """The work of one likelihood, as a number of answers scored one by one."""
    typical = ProjectiveModel(tasks.n_questions, 4)
    return cost(typical, tasks) // typical.footprint().per_answer


def sample(tasks: CountedTasks, most: int | None, rng: np.random.Generator) -> CountedTasks:
    """At most so many respondents, drawn at random. By default, as many as fit in seconds."""
    counts = tasks.responses.counts
    if most is None:
        if effort(tasks) <= _ALL_RESPONDENTS:
            return tasks
        most = max(_ALL_RESPONDENTS // tasks.orders.shape[1], 100)
    if checks.count(most, "max_respondents", least=10) >= counts.sum():
        return tasks
    drawn = np.searchsorted(counts.cumsum(), rng.choice(counts.sum(), most, False), side="right")
    return tasks.recounted(np.bincount(drawn, minlength=len(counts)))


def splits(
    tasks: CountedTasks, hold_out: str, folds: int | None, rng: np.random.Generator
) -> tuple[Array, str]:
    """For each fold, how many people of each cell are held out; and that in words."""
    order, _, counts = tasks.responses
    units, size = len(tasks) if hold_out == "orders" else int(counts.sum()), effort(tasks)
    just_one = folds is None and size > MODERATE
    if units < 2 and hold_out == "orders" and folds != 0:
        raise ValueError(
            "orders cannot be held out, as everyone had the same; hold out respondents"
        )
    if folds is None:
        usual = 3 if _FIVE_FOLDS < size <= MODERATE else 5
        folds = min(usual, units) if units > 1 else 0
    FOLDS.check(checks.count(folds, "folds", least=0), "cross-validation", "use fewer")
    if folds == 0:
        return np.empty((0, len(counts)), int), ""
    if not 2 <= folds <= units:
        raise ValueError(f"folds must be 0, or from 2 to the {units:,} {hold_out}; got {folds}")
    if hold_out == "orders":
        fold = rng.permutation(len(tasks))[order] % folds
        tests = counts * (fold == np.arange(folds)[:, None])
    else:
        tests = rng.multinomial(counts, np.full(folds, 1 / folds)).T
    tests = tests[tests.any(axis=1) & (tests < counts).any(axis=1)]
    if just_one:
        return tests[:1], f"one part in {folds} of the {hold_out}"
    return tests, f"{hold_out}, in {folds} folds"


def fit_and_validate(
    model: Model,
    tasks: CountedTasks,
    tests: Array,
    hold_out: str,
    restarts: int | None,
    rng: np.random.Generator,
) -> tuple[Fit, Array | None]:
    """The fit to everyone; and -log P of each cell, by the fit to the rest of each fold."""
    if not len(tests) or (hold_out == "orders" and not model.predicts_new_orders):
        return _fit(model, tasks, rng, restarts), None
    order, answers, counts = tasks.responses
    if hold_out == "respondents" and is_dense(tasks):
        # A start that has seen the held-out people is harmless only where each cell has many.
        best = _fit(model, tasks, rng, restarts)
        params = refit(model, tasks, weights_of(counts - tests, tasks), best.params[None], rng)[0]
    else:
        best, params = _from_scratch(model, tasks, tests, restarts, rng)
    # One imaginary respondent who answers at random keeps an unseen cell from costing infinity.
    orders, n = tasks.orders[order], (counts - tests).sum(axis=1, keepdims=True)
    at_random = -(np.log(step_sizes(orders, tasks.levels)) * (answers >= 0)).sum(axis=1)
    log_p = model.log_probability(params, orders, answers)
    return best, np.log(n + 1) - np.logaddexp(log_p + np.log(n), at_random)


def _from_scratch(
    model: Model, tasks: CountedTasks, tests: Array, restarts: int | None, rng: np.random.Generator
) -> tuple[Fit, Array]:
    """The fit to everyone, and for each fold parameters that know nothing of those held out."""
    kept = tasks.responses.counts - tests
    trainings = [tasks.recounted(counts) for counts in kept]
    if not model.has_local_optima:
        return fit(model, tasks), np.array([fit(model, each).params for each in trainings])
    # The models with hidden states start from EM, and annealing gains nothing on that.
    rounds = min(usual_rounds(model, tasks), _ROUNDS) if model.is_quantum and not restarts else 0
    if len(tests) == 1:
        part = _fit(model, trainings[0], rng, restarts)
        return fit(model, tasks, rng, start=part.optima[:2], anneal_rounds=rounds), part.params[
            None
        ]
    # The restarts of all folds descend together, and then the best of each fold.
    affordable = 4 * limits.BLOCK // (len(tests) * work(model, tasks))
    n, weights = restarts or int(np.clip(affordable, *_FOLD_RESTARTS)), weights_of(kept, tasks)
    starts = np.array([model.starts(each, rng, n) for each in trainings])
    ends, losses = refit(model, tasks, weights.repeat(starts.shape[1], axis=0), starts, rng, [80])
    chosen = losses.reshape(len(tests), -1).argmin(axis=1)
    ends = ends.reshape(starts.shape)[np.arange(len(tests)), chosen]
    params, _ = refit(model, tasks, weights, ends, rng)
    # A fold's optimum is one more start for the whole.
    restarts = restarts or 3 * n
    return fit(model, tasks, rng, restarts=restarts, start=params, anneal_rounds=rounds), params


def _fit(model: Model, tasks: CountedTasks, rng: np.random.Generator, restarts: int | None) -> Fit:
    """`fit`, whose restarts on a large survey are tried on a sample first."""
    if not model.has_local_optima or effort(tasks) <= 2 * _SEARCHED:
        return fit(model, tasks, rng, restarts=restarts)
    few = sample(tasks, max(_SEARCHED // tasks.orders.shape[1], 100), rng)
    return fit(model, tasks, start=fit(model, few, rng, restarts=restarts).params)
