"""What a fit predicts, how sure that is, and whether the survey pins it down at all."""

from functools import partial
from typing import NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.tasks import CountedTasks
from noe_ref.learning.fitting import Fit
from noe_ref.models.base import Model
from noe_ref.models.chunking import ArrayFunction
from noe_ref.survey import measures, refitting
from noe_ref.survey.folds import MODERATE, effort
from noe_ref.survey.measures import Estimate

FEWEST_RESAMPLED = 30  # respondents, below which a bootstrap interval is far too narrow
_RESAMPLES = 200  # by default, where that is quick
_SAME_VALUE = 0.02  # of a rate, or of ζ on its scale from 0 to 1
_AGREEING = 4  # restarts
_FIELDS = {"r": "repetition_rate", "e": "careless_rate"}


class Predictions(NamedTuple):
    """These fields of a `Score`, which describes them."""

    flip_rate: Estimate | None = None
    repetition_rate: Estimate | None = None
    careless_rate: Estimate | None = None
    zeta: Estimate | None = None
    undetermined: tuple[str, ...] = ()


def predictions(
    best: Fit, tasks: CountedTasks, resamples: int | None, rng: np.random.Generator
) -> Predictions:
    """The flip rate, r, e and ζ, where the model has them."""
    model, rates = best.model, _rates(best.model, tasks)
    statistics = dict(rates)
    if model.is_quantum:
        statistics["zeta"] = partial(model.noncommutativity, scaled=True)
    if not statistics:
        return Predictions()
    flat = measures.undetermined(model, tasks, statistics) if model.can_flip else []
    tied = refitting.tied(best, tasks)
    # Only where the likelihood has a flat valley is there anywhere to push a fit to.
    equals = refitting.equally_good(best, tasks, rng) if flat else tied
    # The valley may shrink to a point at the edge of what a model can do. Restarts then agree.
    unchecked = flat if len(tied) < _AGREEING else []
    undetermined = tuple(
        name
        for name, f in statistics.items()
        if name in unchecked or np.ptp(f(equals)) > _SAME_VALUE
    )
    estimates = _estimated(rates, best, tasks, equals, resamples, rng)
    if model.is_quantum:
        zetas = model.noncommutativity(equals).round(9).tolist()
        ends = (min(zetas), max(zetas)) if len(zetas) > 1 else (None, None)
        estimates["zeta"] = Estimate(zetas[0], *ends)
    return Predictions(**estimates, undetermined=undetermined)


def _rates(model: Model, tasks: CountedTasks) -> dict[str, ArrayFunction]:
    if not model.predicts_new_orders or model.n_questions < 2:
        return {}
    own = {_FIELDS[name]: rate for name, rate in model.rates().items() if name in _FIELDS}
    return {"flip_rate": partial(measures.flip_rate, model, tasks=tasks), **own}


def _estimated(
    rates: dict[str, ArrayFunction],
    best: Fit,
    tasks: CountedTasks,
    equals: Array,
    resamples: int | None,
    rng: np.random.Generator,
) -> dict[str, Estimate]:
    """All the rates' intervals come from one bootstrap."""
    model = best.model
    if resamples is None and tasks.totals.sum() >= FEWEST_RESAMPLED:
        quick = not model.has_local_optima and effort(tasks) <= MODERATE and best.params.size <= 64
        resamples = _RESAMPLES if quick or refitting.is_small(model, tasks, _RESAMPLES) else 0
    if not (rates and resamples and model.can_flip):
        return {name: Estimate(float(f(best.params)), None, None) for name, f in rates.items()}

    def together(params: Array) -> Array:
        return np.stack([f(params) for f in rates.values()], axis=-1)

    starts = np.concatenate([equals, refitting.runners_up(best, tasks)])
    table = np.transpose(measures.bootstrap(best, tasks, together, resamples, rng, starts=starts))
    return {name: Estimate(*row) for name, row in zip(rates, table.tolist(), strict=True)}
