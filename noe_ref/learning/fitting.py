"""The best parameters that restarts can find: by likelihood for counts, and otherwise by LMS."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from autograd import make_vjp

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Rng
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.learning.descent import Evaluate, descend
from noe_ref.learning.objective import cost, objective, saturated_log_likelihood
from noe_ref.learning.training import check_tasks
from noe_ref.models.base import Model, Plan


@dataclass(frozen=True, eq=False)
class Fit:
    """A model's best parameters for some tasks."""

    model: Model
    params: Array
    loss: float  # G² per respondent for counts, and otherwise Eq. 9; without any penalty
    deviance: float | None  # G² against the saturated table; None for exact distributions
    log_likelihood: float | None  # of the respondents' answers; None for exact distributions
    converged: bool  # whether SciPy could lower the loss no further within its iterations
    optima: Array  # where the best restarts ended, best first: shape (n, *model.shape)
    optima_losses: Array  # their losses, with any penalty

    def __repr__(self) -> str:
        score = f"LMS {self.loss:.4g}" if self.deviance is None else f"G² {self.deviance:.2f}"
        return f"<Fit of {self.model}: {score}, {'' if self.converged else 'not '}converged>"


def fit(
    model: Model,
    tasks: Tasks,
    rng: Rng = None,
    *,
    restarts: int | None = None,
    start: Any = None,
    penalty: Plan | None = None,
) -> Fit:
    """The best of many restarts: maximum likelihood for counts, and least Eq. 9 for exact tasks.

    All restarts descend together, the better ones go on, and SciPy's L-BFGS-B takes the best to
    convergence. There are 64 by default, and fewer for large problems. `start` holds one or more
    sets of parameters to try in place of those, or as well if `restarts` is given.
    `penalty(params)`, one number for each set of a batch, is added to the loss.

    >>> import noe_ref as noe
    >>> fit(noe.PaperModel(2), noe.load("clinton-gore"), rng=0)
    <Fit of PaperModel(n_questions=2, n_qubits=2): G² 4.67, converged>
    """
    check_tasks(model, tasks, "tasks")
    if tasks.batch_shape:
        raise ValueError(f"fit takes one set of tasks, not a batch {tasks.batch_shape}; use refit")
    optima = _starts(model, tasks, rng, restarts, start)
    tolerance = _tolerance(tasks)
    for share, steps in ((1, 60), (4, 300)):
        if len(optima) > 1:
            kept = optima[: max(len(optima) // share, 2)]
            optima, losses = _descend(model, tasks, kept, penalty, steps, 100 * tolerance)
            ranking = np.argsort(losses)
            optima, losses = optima[ranking], losses[ranking]
        else:
            losses = np.zeros(1)
    optima[0], losses[0], converged = _polish(model, tasks, optima[:1], penalty, tolerance)
    loss = max(float(objective(model, tasks)(optima[0])), 0.0)
    deviance = log_likelihood = None
    if isinstance(tasks, CountedTasks):
        deviance = loss * int(tasks.totals.sum())
        log_likelihood = saturated_log_likelihood(tasks) - deviance / 2
    return Fit(model, optima[0].copy(), loss, deviance, log_likelihood, converged, optima, losses)


def refit(
    model: Model, tasks: Tasks, start: Any, penalty: Plan | None = None, steps: int = 500
) -> Array:
    """The optimum nearest `start` for each of a batch of tasks, such as bootstrap replicates.

    `tasks` has one batch axis, and `start` is one set of parameters, or one for each replicate.
    """
    check_tasks(model, tasks, "tasks")
    start, batch = model.check(start)
    if len(tasks.batch_shape) != 1 or batch not in ((), tasks.batch_shape):
        raise ValueError(
            "refit needs tasks with one batch axis, and one start or one for each; "
            f"got batch shapes {tasks.batch_shape} and {batch}"
        )
    starts = np.broadcast_to(start, tasks.batch_shape + model.shape)
    return _descend(model, tasks, starts, penalty, steps, 100 * _tolerance(tasks))[0]


def _starts(model: Model, tasks: Tasks, rng: Rng, restarts: int | None, start: Any) -> Array:
    starts = [] if start is None else [model.check(start)[0].reshape(-1, *model.shape)]
    if restarts is None and start is None:
        size = max(cost(model, tasks), math.prod(model.shape))
        restarts = min(max(16 * limits.BLOCK // size, 4), 64)
    if restarts is not None:
        n = checks.count(restarts, "restarts")
        starts.append(model.starts(tasks, np.random.default_rng(rng), n))
    return np.concatenate(starts)


def _tolerance(tasks: Tasks) -> float:
    """A fall in the loss too small to matter: 1e-7 in G², or 1e-14 in Eq. 9."""
    return 1e-7 / tasks.totals.sum(axis=-1).max() if isinstance(tasks, CountedTasks) else 1e-14


def _evaluator(model: Model, tasks: Tasks, params: Array, penalty: Plan | None) -> Evaluate:
    """The loss and its gradient, as a function of the parameters that can change it."""
    loss, free, full = (
        objective(model, tasks, params.shape[:1]),
        _free(model, penalty),
        params.copy(),
    )

    def evaluate(x: Array) -> tuple[Array, Array]:
        full[:, free] = x
        with np.errstate(all="ignore"):  # a trial step may land where the loss is infinite
            pull_back, f = make_vjp(loss if penalty is None else lambda p: loss(p) + penalty(p))(
                full
            )
            return np.where(np.isnan(f), np.inf, f), pull_back(np.ones(len(x)))[:, free]

    return evaluate


def _free(model: Model, penalty: Plan | None) -> Array:
    return model.effective | (penalty is not None)


def _descend(
    model: Model, tasks: Tasks, starts: Array, penalty: Plan | None, steps: int, tolerance: float
) -> tuple[Array, Array]:
    free, ends = _free(model, penalty), starts.copy()
    evaluate = _evaluator(model, tasks, starts, penalty)
    ends[:, free], losses = descend(evaluate, starts[:, free], steps, tolerance)
    return ends, losses


def _polish(
    model: Model, tasks: Tasks, start: Array, penalty: Plan | None, tolerance: float
) -> tuple[Array, float, bool]:
    from scipy.optimize import minimize

    free, end = _free(model, penalty), start[0].copy()
    evaluate = _evaluator(model, tasks, start, penalty)

    def single(x: Array) -> tuple[float, Array]:
        f, g = evaluate(x[None])
        return f[0], g[0]

    options = {"ftol": tolerance, "gtol": 1e-9, "maxiter": 2000, "maxcor": 30}
    result = minimize(single, end[free], jac=True, method="L-BFGS-B", options=options)
    if not np.isfinite(result.fun):
        raise ValueError(
            f"{model} gives probability 0 to answers that occur, such as two different answers to "
            "a question asked twice running; try InstrumentModel, or another start"
        )
    end[free] = result.x
    return end, result.fun, bool(result.status != 1 and abs(result.jac).max() < 1e-3)
