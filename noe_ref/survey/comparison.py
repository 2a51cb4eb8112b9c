"""Quantum models beside their classical rivals: by G², AIC and BIC, and on data held out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Rng
from noe_ref.data.binning import binned
from noe_ref.data.tasks import CountedTasks
from noe_ref.extras import progress_bar
from noe_ref.learning.fitting import Fit
from noe_ref.models.base import Model
from noe_ref.models.registry import definition_of
from noe_ref.survey import entrants, full_table, measures, refitting
from noe_ref.survey.entrants import Models
from noe_ref.survey.folds import fit_and_validate, sample, splits
from noe_ref.survey.measures import Estimate
from noe_ref.survey.predictions import predictions
from noe_ref.survey.significance import counted
from noe_ref.survey.verdict import Contrast, Verdict, contrast, judge

_SAME_FIT = 0.01  # in G²


@dataclass(frozen=True, eq=False)
class Score:
    """How one model did. With weights, G² is first divided by the design effect, and so is n.

    Attributes
    ----------
    parameters, df
        The number k that can be identified, and how many more the saturated table has.
    pvalue
        Of G² against that table. None if it is sparse, `df` is 0, or people skipped a question.
    aic, bic
        G² + 2k, and G² + k log n for n respondents.
    held_out
        The mean of -log P over respondents whom the fit had not seen.
    flip_rate, repetition_rate, careless_rate
        See `noe.flip_rate`; r; and e. The ends are a bootstrap interval, or None.
    zeta
        ζ. The ends are its range over equally good fits.
    found_once
        Whether no other restart of a quantum fit came near its G², if that is not 0.
    definition
        What the model is, in a sentence.
    undetermined
        Which of the rates and `zeta` the survey leaves open: fits as good give other values. The
        `value` of such a one is that of the fit which the search happened to end at.

    >>> import noe_ref as noe
    >>> score = compare(noe.load("clinton-gore"), ["rotation"], resamples=0).scores["rotation"]
    >>> score.parameters, round(score.fit.deviance, 2)
    (4, 0.03)
    """

    fit: Fit
    parameters: int
    df: int
    pvalue: float | None
    aic: float
    bic: float
    held_out: float | None
    flip_rate: Estimate | None
    repetition_rate: Estimate | None
    zeta: Estimate | None
    found_once: bool
    careless_rate: Estimate | None
    definition: str
    undetermined: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` gives.

    Attributes
    ----------
    tasks
        The respondents that were fitted: all, or a random sample of a large survey.
    scores, skipped
        Each model's `Score`; and why a model has none.
    same_as
        For each default model that comes to the same fit as another, that other's name.
    hold_out
        How the held-out loss was measured, in words.
    contrasts, verdict
        Each quantum model against each classical one, and what follows from that.
    design_effect
        Kish's n Σw² / (Σw)², which is 1 without weights.

    >>> import noe_ref as noe
    >>> compare(noe.load("clinton-gore"), ["order-free", "markov"], resamples=0)
    <Comparison on 879 respondents: order-free G² 10.16, markov G² 0.00>
    """

    tasks: CountedTasks
    scores: dict[str, Score]
    skipped: dict[str, str]
    hold_out: str
    contrasts: list[Contrast]
    verdict: Verdict
    same_as: dict[str, str]
    design_effect: float

    @property
    def distinct(self) -> dict[str, Score]:
        """The scores without those in `same_as`: one for each row of a table."""
        return {name: score for name, score in self.scores.items() if name not in self.same_as}

    def __repr__(self) -> str:
        rows = ", ".join(f"{name} G² {s.fit.deviance:.2f}" for name, s in self.distinct.items())
        return f"<Comparison on {self.tasks.totals.sum():,} respondents: {rows or 'no models'}>"


def compare(
    tasks: CountedTasks,
    models: Models | None = None,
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

    Parameters
    ----------
    tasks
        Respondents' answers, of any kind. Their weights are used, and sliders are binned.
    models
        Names from `MODELS`, such as "markov" or "projective:8", and models; or a mapping of names
        to models. By default, those that suit the survey.
    hold_out
        "respondents" or "orders".
    folds, resamples
        Of cross-validation, and of the bootstrap; 0 for none.
    restarts
        For each fit, in place of the usual search.
    max_respondents
        A larger survey is sampled. These four default to what is quick.
    rng
        A seed or generator.
    progress
        Whether to show a progress bar.

    Returns
    -------
    Comparison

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
    tasks = sample(binned(counted(tasks)), max_respondents, generator)
    chosen, skipped = entrants.choose(tasks, models)
    for model in chosen.values():  # before any time is spent on it
        if model.is_quantum:
            limits.PARAMETERS.check(math.prod(model.shape), f"{model}", "use a smaller model")
            measures.RANKED.check(model.effective.sum(), f"{model}", "use a smaller model")
    tests, method = splits(tasks, hold_out, folds, generator)
    held, seed = full_table.weights_of(tests, tasks), generator.integers(2**63)
    scores: dict[str, Score] = {}
    losses: dict[str, Array] = {}

    def enter(name: str, model: Model) -> None:
        own = np.random.default_rng(seed)  # a score does not depend on the other models
        try:
            if reason := entrants.cannot_give(model, tasks):
                raise ValueError(reason)
            best, loss = fit_and_validate(model, tasks, tests, hold_out, restarts, own)
            held_out = None if loss is None else float(np.average(loss, weights=held))
            scores[name] = _score(best, tasks, held_out, resamples, own)
        except ValueError as error:  # too large, or unable to give the answers that were seen
            skipped[name] = str(error)
        else:
            if loss is not None:
                losses[name] = loss

    def judged_with(more: Mapping[str, Model]) -> tuple[list[Contrast], Verdict]:
        with progress_bar(len(more), "fitting", progress) as advance:
            for name, model in more.items():
                enter(name, model)
                advance(1)
        fits = {name: score.fit for name, score in scores.items()}
        contrasts = [
            contrast((q, c), losses[c] - losses[q], tasks, tests, hold_out)
            for q in losses
            for c in losses
            if fits[q].model.is_quantum and not fits[c].model.is_quantum
        ]
        scored = [fits[name].model for name in losses]
        absent = entrants.absent(tasks, scored, hold_out) if contrasts else []
        return contrasts, judge(contrasts, fits, absent)

    contrasts, verdict = judged_with(chosen)
    if verdict.winners:
        contrasts, verdict = judged_with(entrants.challengers(tasks, chosen))
    same_as, deff = _same_fits(scores) if models is None else {}, full_table.design_effect(tasks)
    return Comparison(tasks, scores, skipped, method, contrasts, verdict, same_as, deff)


def _same_fits(scores: Mapping[str, Score]) -> dict[str, str]:
    """Models with the size and G² of another. A quantum one counts only if that is saturated."""
    same: dict[str, str] = {}
    names = sorted(scores, key=lambda name: scores[name].fit.model.predicts_new_orders)
    for (a, first), (b, second) in combinations([(name, scores[name]) for name in names], 2):
        is_saturated = first.df == 0 or not first.fit.model.predicts_new_orders
        is_alike = first.parameters == second.parameters and abs(first.aic - second.aic) < _SAME_FIT
        if is_alike and (is_saturated or not second.fit.model.is_quantum):
            same.setdefault(b, same.get(a, a))
    return same


def _score(
    best: Fit,
    tasks: CountedTasks,
    held_out: float | None,
    resamples: int | None,
    rng: np.random.Generator,
) -> Score:
    from scipy.special import chdtrc

    model, deff = best.model, full_table.design_effect(tasks)
    deviance, k = (best.deviance or 0.0) / deff, measures.identifiable(model, tasks)
    df = max(full_table.free_numbers(tasks) - k, 0)
    is_tested = df and full_table.is_dense(tasks) and not full_table.has_skips(tasks)
    pvalue = float(chdtrc(df, deviance)) if is_tested else None
    aic, bic = deviance + 2 * k, deviance + k * math.log(full_table.effective_size(tasks))
    predicted = predictions(best, tasks, resamples, rng)
    is_lone = len(refitting.tied(best, tasks)) == 1 and deviance > refitting.EQUALLY_GOOD
    return Score(
        best,
        k,
        df,
        pvalue,
        aic,
        bic,
        held_out,
        found_once=model.is_quantum and is_lone,
        definition=definition_of(model),
        **predicted._asdict(),
    )
