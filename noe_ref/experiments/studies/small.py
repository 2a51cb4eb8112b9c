"""Does the bias work when the order effect is small?

ζ after training mostly reflects the start. This study looks for the least ζ that fits the data.
`ProjectiveModel(2, 4)` can fit any order-free table while commuting, and the data obey the QQ
equality, so that an exact fit can exist.
"""

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.artificial import d1, d2, order_effect
from noe_ref.data.tasks import Tasks
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Condition, Experiment, Rows, Trials, Values
from noe_ref.experiments.studies.optimising import chosen, mean_loss, path, starts
from noe_ref.experiments.verdicts import Finding, estimate, fact, judged, slope
from noe_ref.learning.training import train
from noe_ref.models.general import ProjectiveModel

MODEL = ProjectiveModel(2, 4)
FIT = 1e-7  # the LMS loss per order that counts as a fit
WEIGHTS = [0, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5]  # of ζ beside Eq. 9, in turn
RESTARTS = 4


def targets(data: str, shift: float) -> Tasks:
    """Data with q = 0, in which coming second moves a question's share of yes by `shift`."""
    return d1([0.5 - shift, 0.5 + shift]) if data == "D1" else d2([0.3, 0.5], boost=shift / 0.3)


def measure(trials: Trials, data: str, shift: float) -> Values:
    tasks = targets(data, shift)
    start = starts(trials, MODEL, tasks, RESTARTS)
    ends = path(MODEL, tasks, start, trials.epochs, WEIGHTS, MODEL.noncommutativity)
    loss, zeta = mean_loss(MODEL, tasks, ends), MODEL.noncommutativity(ends)
    rank = np.where(loss <= FIT, zeta, 2 * MODEL.dim + loss)  # failing a fit, the closest one
    trained = train(MODEL, tasks, start[0], epochs=trials.epochs).params
    return {
        "strength": np.full(len(trained), order_effect(tasks)),
        "least_zeta": chosen(zeta, by=rank),
        "loss": chosen(loss, by=rank),
        "trained_zeta": MODEL.noncommutativity(trained),
    }


def bound(shift: Array) -> Array:
    """ζ ≥ 8 · shift for any exact fit.

    Asking A first moves B's share by |<ABA - B>| / 4, which is at most a quarter of the largest
    singular value of [A, B]. That value occurs twice in the trace norm.
    """
    return 8 * shift


def least_zeta(result: Result, data: str) -> Array:
    """The least ζ of each trial at each shift, or NaN where the trial did not fit."""
    least, loss = (result.sweep(x, "shift", data=data) for x in ("least_zeta", "loss"))
    return np.where(loss <= FIT, least, np.nan)


def table(result: Result) -> Rows:
    rows = [["Data", "Shift", "Strength", "Trials that fit", "Least ζ", "Bound", "ζ after Adam"]]
    for labels, values in result.cells:
        shift, fits = labels["shift"], values["loss"] <= FIT
        rows.append(
            [
                labels["data"],
                f"{shift:g}",
                f"{values['strength'][0]:.2g}",
                str(fits.sum()),
                f"{values['least_zeta'][fits].mean():.3f}" if fits.any() else "-",
                f"{bound(shift):.3f}",
                estimate(values["trained_zeta"]),
            ]
        )
    return rows


def findings(result: Result) -> list[Finding]:
    loss = np.array([values["loss"] for _, values in result.cells])
    fitted = f"{(loss <= FIT).sum()} of {loss.size} reach a loss of {FIT:g} per order"
    found = [fact("Every trial fits its data", fitted, loss.max() <= FIT)]
    for data in result.levels("data"):
        strength, trained = (
            result.sweep(x, "shift", data=data) for x in ("strength", "trained_zeta")
        )
        least = least_zeta(result, data)
        weakest = f"at strength {strength[0, 1]:.1g}"
        found += [
            judged(
                f"On {data}, even the weakest effect needs more ζ than no effect",
                f"least ζ {_mean(least[:, 1])} {weakest}, and {_mean(least[:, 0])} at 0",
                _known(least[:, 1] - least[:, 0]),
            ),
            judged(
                f"On {data}, the least ζ grows at every step in strength",
                _growth(strength[0, 1:], least[:, 1:]),
                *map(_known, np.diff(least).T),
            ),
            judged(
                f"On {data}, plain training ends below twice the ζ that the weakest effect needs",
                f"ζ {estimate(trained[:, 1])} {weakest}, and {estimate(trained[:, 0])} at 0",
                _known(2 * least[:, 1] - trained[:, 1]),
            ),
        ]
    return found


def _mean(least: Array) -> str:
    return "unknown" if np.isnan(least).all() else f"{np.nanmean(least):.4f}"


def _known(differences: Array) -> Array:
    """Those of the trials that fit. If none did, a lone 0, which decides nothing."""
    known = differences[~np.isnan(differences)]
    return known if known.size else np.zeros(1)


def _growth(strength: Array, least: Array) -> str:
    """The power law through the table's means."""
    fits = ~np.isnan(least).all(axis=0)
    if fits.sum() < 2:
        return "too few trials fit to tell"
    power = slope(np.log(strength[fits]), np.log(np.nanmean(least[:, fits], axis=0) + FIT))
    return f"as strength to the power {power:.2f}"


STUDY = Experiment(
    "small",
    "Does the bias work when the order effect is small?",
    [
        Condition(measure, {"data": data, "shift": shift})
        for data in ("D1", "D2")
        for shift in (0, 0.003, 0.01, 0.03, 0.1, 0.25)
    ],
    table,
    findings,
)
