"""Quantum models beside their classical rivals: by G², AIC and BIC, and on data held out."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Rng
from noe_ref.data.tasks import CountedTasks
from noe_ref.extras import progress_bar
from noe_ref.learning.fitting import Fit
from noe_ref.learning.training import check_tasks
from noe_ref.models.base import Model
from noe_ref.models.classical import MarkovModel, OrderFreeModel, RepetitionModel, SaturatedModel
from noe_ref.models.general import InstrumentModel, ProjectiveModel
from noe_ref.models.paper import PaperModel
from noe_ref.models.quantum import QuantumModel
from noe_ref.survey import measures
from noe_ref.survey.folds import (
    MODERATE,
    effort,
    fit_and_validate,
    is_dense,
    mean_and_ends,
    sample,
    splits,
)
from noe_ref.survey.measures import Estimate
from noe_ref.survey.significance import counted

#: A model by name, from the tasks and a dimension or None. A new model is one more line.
MODELS: dict[str, Callable[[CountedTasks, int | None], Model]] = {
    "order-free": lambda tasks, _: OrderFreeModel(tasks.n_questions),
    "repetition": lambda tasks, _: RepetitionModel(tasks.n_questions),
    "markov": lambda tasks, _: MarkovModel(tasks.n_questions),
    "saturated": lambda tasks, _: SaturatedModel(tasks.orders),
    "paper": lambda tasks, _: PaperModel(tasks.n_questions),
    "projective": lambda t, dim: ProjectiveModel(
        t.n_questions, dim or 4 + 4 * (t.n_questions == 3)
    ),
    "instrument": lambda tasks, dim: InstrumentModel(tasks.n_questions, dim or 2),
}
_SIZED = ("projective", "instrument")
_MOST_BY_DEFAULT = 512  # parameters of a quantum model
FEWEST_RESAMPLED = 30  # respondents, below which a bootstrap interval is far too narrow


@dataclass(frozen=True, eq=False)
class Score:
    """How one model did. AIC and BIC leave out a constant that all models share."""

    fit: Fit
    parameters: int  # identifiable
    df: int  # the saturated table's parameters, less those
    pvalue: float | None  # of G² against the saturated table; None if it is sparse, or df is 0
    aic: float  # G² + 2 · parameters
    bic: float  # G² + log(respondents) · parameters
    held_out: float | None  # the mean of -log P over respondents whom the fit had not seen
    flip_rate: Estimate | None  # A-B-A; the ends are a bootstrap interval, or None
    repetition_rate: Estimate | None  # r, likewise
    zeta: Estimate | None  # the ends are its range over equally good fits
    found_once: bool  # whether no other restart of a quantum fit came near its G², if that is not 0


class Contrast(NamedTuple):
    """By how much a quantum model's held-out loss is below a classical model's, with 95% ends."""

    quantum: str
    classical: str
    gain: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """`tasks` are the respondents that were fitted: all, or a random sample of a large survey."""

    tasks: CountedTasks
    scores: dict[str, Score]
    skipped: dict[str, str]  # why a model has no score
    hold_out: str  # how the held-out loss was measured, in words
    contrasts: list[Contrast]


def compare(
    tasks: Any,
    models: Iterable[str] | Mapping[str, Model] | None = None,
    *,
    hold_out: str = "respondents",
    folds: int | None = None,
    resamples: int | None = None,
    restarts: int | None = None,
    max_respondents: int | None = None,
    rng: Rng = 0,
    progress: bool = False,
) -> Comparison:
    """Fit each model by maximum likelihood, and score it.

    `models` are names from `MODELS`, such as "markov" or "projective:8", or a mapping of names to
    models. `hold_out` is "respondents" or "orders". `folds` of cross-validation, bootstrap
    `resamples` (0 for none of either), `restarts` and `max_respondents` default to what is quick.

    >>> import noe_ref as noe
    >>> scores = compare(noe.load("clinton-gore"), ["order-free", "repetition"]).scores
    >>> {name: (score.parameters, round(score.aic, 2)) for name, score in scores.items()}
    {'order-free': (3, 16.16), 'repetition': (4, 10.94)}
    """
    if hold_out not in ("respondents", "orders"):
        raise ValueError(f"hold_out must be 'respondents' or 'orders', got {hold_out!r}")
    if resamples is not None and checks.count(resamples, "resamples", least=0):
        measures.check_resamples(resamples)
    restarts = None if restarts is None else checks.count(restarts, "restarts")
    generator = np.random.default_rng(rng)
    tasks = sample(counted(tasks), max_respondents, generator)
    chosen, skipped = _choose(tasks, models)
    for model in chosen.values():  # before any time is spent on it
        if isinstance(model, QuantumModel):
            limits.PARAMETERS.check(math.prod(model.shape), f"{model}", "use a smaller model")
            measures.RANKED.check(model.effective.sum(), f"{model}", "use a smaller model")
    tests, method = splits(tasks, hold_out, folds, generator)
    scores, losses, seed = {}, {}, generator.integers(2**63)
    with progress_bar(len(chosen), "fitting", progress) as advance:
        for name, model in chosen.items():
            own = np.random.default_rng(seed)  # a score does not depend on the other models
            try:
                _check_possible(model, tasks)
                best, loss = fit_and_validate(model, tasks, tests, hold_out, restarts, own)
                held_out = None if loss is None else float(loss.sum() / np.sum(tests))
                scores[name] = _score(best, tasks, held_out, resamples, own)
            except ValueError as error:  # too large, or unable to give the answers that were seen
                skipped[name] = str(error)
            else:
                losses[name] = loss
            advance(1)
    known = {name: loss for name, loss in losses.items() if loss is not None}
    contrasts = [
        Contrast(q, c, *mean_and_ends(known[c] - known[q], tasks, tests, hold_out))
        for q in known
        for c in known
        if isinstance(chosen[q], QuantumModel) and not isinstance(chosen[c], QuantumModel)
    ]
    return Comparison(tasks, scores, skipped, method, contrasts)


def _choose(tasks: CountedTasks, models: Any) -> tuple[dict[str, Model], dict[str, str]]:
    """The models by name, and why any of the usual ones is left out."""
    if isinstance(models, Mapping):
        for each in models.values():
            check_tasks(each, tasks, "tasks")
        return dict(models), {}
    chosen, skipped = {}, {}
    for name in MODELS if models is None else [models] if isinstance(models, str) else models:
        kind, colon, dim = str(name).partition(":")
        if kind not in MODELS or (colon and not (kind in _SIZED and dim.isdecimal() and int(dim))):
            raise ValueError(
                f"models must be among {', '.join(MODELS)}, the last two with a dimension if you "
                f"like, as in projective:8; got {name!r}"
            )
        if models is None and (reason := _unsuited(kind, tasks)):
            skipped[kind] = reason
        else:
            model: Any = MODELS[kind](tasks, int(dim) if colon else None)
            chosen[f"{kind}:{model.dim}" if kind in _SIZED else kind] = model
    return chosen, skipped


def _unsuited(kind: str, tasks: CountedTasks) -> str:
    """Why a model is not fitted to this survey unless it is asked for, if there is a reason."""
    n = int(tasks.totals.sum())
    crowded = f"it has more parameters than the {n:,} respondents can pin down"
    try:
        model = MODELS[kind](tasks, None)
    except ValueError:  # a table past its size limit
        return crowded
    if isinstance(model, QuantumModel):
        is_slow = model.effective.sum() > _MOST_BY_DEFAULT
        return "it would take minutes; --models asks for it" if is_slow else ""
    is_table = not isinstance(model, MarkovModel)
    return crowded if is_table and measures.identifiable(model, tasks.orders) > max(n, 64) else ""


def _check_possible(model: Model, tasks: CountedTasks) -> None:
    """Fixed opinions cannot give every answer to a question that is asked twice."""
    if isinstance(model, OrderFreeModel | RepetitionModel):
        order, answers, _ = tasks.responses
        if np.isneginf(model.log_probability(model.init(0), tasks.orders[order], answers)).any():
            raise ValueError("it gives probability 0 to a change of mind that some people made")


def _score(
    best: Fit,
    tasks: CountedTasks,
    held_out: float | None,
    resamples: int | None,
    rng: np.random.Generator,
) -> Score:
    from scipy.special import chdtrc

    model, deviance = best.model, best.deviance or 0.0
    k = measures.identifiable(model, tasks.orders)
    df = len(tasks) * (2 ** tasks.orders.shape[1] - 1) - k
    pvalue = float(chdtrc(df, deviance)) if df > 0 and is_dense(tasks) else None
    aic, bic = deviance + 2 * k, deviance + k * math.log(tasks.totals.sum())
    equals, zeta, once = measures.equally_good(best, tasks, rng), None, False
    if isinstance(model, QuantumModel):
        zetas = model.noncommutativity(equals).round(9).tolist()
        ends = (min(zetas), max(zetas)) if len(zetas) > 1 else (None, None)
        zeta = Estimate(zetas[0], *ends)
        once = len(measures.tied(best, tasks)) == 1 and deviance > measures.EQUALLY_GOOD
    rates = _rates(best, tasks, equals, resamples, rng)
    flip, r = rates.get("flip"), rates.get("r")
    return Score(best, k, df, pvalue, aic, bic, held_out, flip, r, zeta, once)


def _rates(
    best: Fit, tasks: CountedTasks, equals: Array, resamples: int | None, rng: np.random.Generator
) -> dict[str, Estimate]:
    """The flip rate and r, where the model has them, from one bootstrap."""
    model = best.model
    if isinstance(model, SaturatedModel) or model.n_questions < 2:
        return {}
    statistics: dict[str, Callable[[Array], Array]] = {"flip": partial(measures.flip_rate, model)}
    if isinstance(model, RepetitionModel):
        statistics["r"] = model.rate
    if resamples is None and tasks.totals.sum() >= FEWEST_RESAMPLED:
        quick = (
            not isinstance(model, QuantumModel)
            and effort(tasks) <= MODERATE
            and model.n_questions <= 5
        )
        resamples = 200 * (quick or measures.is_small(model, tasks, 200))
    if not resamples or type(model) is OrderFreeModel:  # which never flips
        return {name: Estimate(float(f(best.params)), None, None) for name, f in statistics.items()}

    def both(params: Array) -> Array:
        return np.stack([f(params) for f in statistics.values()], axis=-1)

    table = np.transpose(measures.bootstrap(best, tasks, both, resamples, rng, starts=equals))
    return {name: Estimate(*row) for name, row in zip(statistics, table.tolist(), strict=True)}
