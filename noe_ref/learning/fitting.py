"""The best parameters that a search can find: by likelihood for counts, and otherwise by LMS."""

import math
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Rng
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.learning.annealing import Annealing
from noe_ref.learning.landscape import Landscape
from noe_ref.learning.losses import Loss
from noe_ref.learning.objective import cost, objective, saturated_log_likelihood
from noe_ref.learning.training import check_tasks
from noe_ref.models.base import Model
from noe_ref.models.chunking import ArrayFunction

M = TypeVar("M", bound=Model)

_RESTARTS, _ROUNDS = 64, 60
#: The most steps of the best quarter of the restarts, and of the best descent of all.
_MORE_STEPS, _LAST_STEPS = 300, 2000
_SMALL_DEVIANCE = 5  # G² is never negative, so annealing could gain no more than this
_FLAT = 1e-3  # the steepest slope at a point that counts as an optimum


@dataclass(frozen=True, eq=False)
class Fit(Generic[M]):
    """A model's best parameters for some tasks.

    Attributes
    ----------
    model, params
        The model, and the best parameters found.
    loss
        What was minimised, without any penalty. By default G² per respondent for counts, and
        otherwise Eq. 9.
    deviance, log_likelihood
        G² against the saturated table, and log P of the respondents' answers. Both are None for
        exact distributions.
    converged
        Whether `params` is a local optimum: the descent came to rest, and no slope exceeds 0.001.
        A loss of your own that stays below 1 is judged on its own scale. It does not say that there
        is no better optimum elsewhere.
    optima, optima_losses
        Where the best descents ended, best first, and their losses with any penalty.
    times_found
        How many descents reached the best loss: to within 0.5 in G², or 1% of another loss. If
        only one of many did, a better optimum may well exist.

    >>> import noe_ref as noe
    >>> best = fit(noe.PaperModel(2), noe.load("clinton-gore"), rng=0)
    >>> best.model.observables(best.params).shape, best.times_found > 3
    ((2, 4, 4), True)
    """

    model: M
    params: Array
    loss: float
    deviance: float | None
    log_likelihood: float | None
    converged: bool
    optima: Array
    optima_losses: Array
    times_found: int = 1

    def __repr__(self) -> str:
        score = f"loss {self.loss:.4g}" if self.deviance is None else f"G² {self.deviance:.2f}"
        status = "converged" if self.converged else "not converged"
        if self.converged and self.times_found == 1 < len(self.optima):
            status = "at a local optimum that was found only once"
        return f"<Fit of {self.model}: {score}, {status}>"


def fit(
    model: M,
    tasks: Tasks,
    rng: Rng = None,
    *,
    restarts: int | None = None,
    start: ArrayLike | None = None,
    penalty: ArrayFunction | None = None,
    loss: str | Loss | None = None,
    anneal_rounds: int | None = None,
) -> Fit[M]:
    """The best of many descents: maximum likelihood for counts, and least Eq. 9 for exact tasks.

    All restarts descend together by L-BFGS, and the better ones go on. If too few agree on the best
    optimum, the best ones are shaken and descend again, which is called annealing. The best of all
    is then taken to convergence. The likelihood sums over missing answers, and uses any survey
    weights, scaled to a mean of 1.

    Parameters
    ----------
    model, tasks
        One set of tasks, not a batch.
    rng
        A seed or generator for the starts and the noise.
    restarts
        By default 64, and fewer for large problems.
    start
        One or more sets of parameters to try in place of those, or as well if `restarts` is given.
    penalty
        A function of a batch of parameters, one number for each set, that is added to the loss.
    loss
        Minimise this, summed over the orders, as `train` does: "lms", "nll", "mmd", or a function
        from one distribution and its target to a number.
    anneal_rounds
        The most rounds of annealing, each about as much work as the 64 restarts. By default 60,
        fewer for large problems, and none if `restarts` or `start` is given.

    Returns
    -------
    Fit

    >>> import noe_ref as noe
    >>> fit(noe.PaperModel(2), noe.load("clinton-gore"), rng=0)
    <Fit of PaperModel(n_questions=2, n_qubits=2): G² 4.67, converged>
    """
    check_tasks(model, tasks, "tasks")
    if tasks.batch_shape:
        raise ValueError(f"fit takes one set of tasks, not a batch {tasks.batch_shape}; use train")
    generator, landscape = np.random.default_rng(rng), Landscape(model, tasks, loss, penalty)
    people, tolerance = landscape.people, landscape.tolerance
    starts, rounds = _plan(model, tasks, generator, restarts, start, anneal_rounds)
    descent = landscape.descent(starts)
    at_first = float(np.median(descent.losses))
    optima, _ = landscape.settle(descent, _MORE_STEPS, 100 * tolerance)
    if not np.isfinite(least := float(optima.losses[0])):
        raise ValueError(
            f"{model} gives probability 0 to answers that occur, such as two different answers to "
            "a question asked twice running; try InstrumentModel, or another start"
        )

    small = 1e-9 * landscape.unit + 0.01 * min(abs(least), at_first - least)
    margin = 0.5 / people if people else small
    is_near_perfect = people and landscape.is_usual and least * people < _SMALL_DEVIANCE
    if not is_near_perfect and least < at_first < np.inf:
        optima = Annealing(landscape, optima, at_first - least, margin, generator).run(rounds)
    if optima.losses[0] < least:
        descent = landscape.descent(optima.params[:1])

    descent.keep_best(1, landscape.loss(1))
    at_rest = descent.run(_LAST_STEPS, tolerance)
    descent.run(1, 0)  # the step that promised little still gives the parameters more digits
    converged = at_rest and bool(abs(descent.slopes).max() < _FLAT * landscape.unit)
    best, times_found = descent.params, optima.times_found(margin)
    optima.params[:1], optima.losses[:1] = best, descent.losses
    least = float(landscape.misfit(1)(best)[0])
    deviance, log_likelihood = _likelihood(model, tasks, best[0], least if people else None)
    least = max(least, 0.0) if loss is None else least
    return Fit(model, best[0], least, deviance, log_likelihood, converged, *optima, times_found)


def usual_rounds(model: Model, tasks: Tasks) -> int:
    """The `anneal_rounds` of a `fit` that is given neither `restarts` nor `start`."""
    affordable = _affordable(model, tasks)
    if not model.has_local_optima or affordable < _RESTARTS // 2:
        return 0
    return min(affordable // 6, _ROUNDS)


def _affordable(model: Model, tasks: Tasks) -> int:
    """How many sets of parameters can descend together in about a second."""
    return 16 * limits.BLOCK // max(cost(model, tasks), math.prod(model.shape))


def _plan(
    model: Model,
    tasks: Tasks,
    rng: np.random.Generator,
    restarts: int | None,
    start: ArrayLike | None,
    rounds: int | None,
) -> tuple[Array, int]:
    """The starts, and the most rounds of annealing."""
    starts = [] if start is None else [model.check(start)[0].reshape(-1, *model.shape)]
    if restarts is None and start is None:
        restarts = min(max(_affordable(model, tasks), 4), _RESTARTS)
        rounds = usual_rounds(model, tasks) if rounds is None else rounds
    if restarts is not None:
        starts.append(model.starts(tasks, rng, checks.count(restarts, "restarts")))
    rounds = 0 if rounds is None else checks.count(rounds, "anneal_rounds", least=0)
    return np.concatenate(starts), rounds


def _likelihood(
    model: Model, tasks: Tasks, params: Array, per_person: float | None
) -> tuple[float | None, float | None]:
    """G² and the log-likelihood. `per_person` is G² for each respondent, if that is known."""
    if not isinstance(tasks, CountedTasks):
        return None, None
    if per_person is None:
        with np.errstate(divide="ignore"):
            per_person = float(objective(model, tasks)(params))
    deviance = max(per_person, 0.0) * int(tasks.totals.sum())
    return deviance, saturated_log_likelihood(tasks) - deviance / 2
