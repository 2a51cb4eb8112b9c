"""Fig. 2: does the model learn more non-commutativity from a stronger order effect?"""

from collections.abc import Callable, Sequence

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.artificial import d1, d2, order_effect
from noe_ref.data.tasks import Tasks
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Condition, Experiment, Purpose, Rows, Trials, Values
from noe_ref.experiments.verdicts import Finding, estimate, fact, judged, slope
from noe_ref.learning.training import train
from noe_ref.models.paper import PaperModel

MODEL = PaperModel(2)
NUDGE = 1e-12  # radians: the standard deviation of the control's noise on the starting angles
ZERO = 1e-6  # ζ below this counts as none; its greatest value here is 8

#: A level is D1's second score, or D2's boost. Each trial draws D2's two bases from `base_range`,
#: in which no strength can pass the paper's 0.03: it is at most 2 · (boost · base)².
DATA: dict[str, dict[str, list[float]]] = {
    "D1": {"base": [0.1], "levels": [k / 10 for k in range(1, 10)]},
    "D2": {"base_range": [0, 0.135], "levels": [k / 10 for k in range(10)]},
}


def bases(trials: Trials, base_range: Sequence[float]) -> Array:
    """D2's two base probabilities, uniform in the range and shared by a trial's levels."""
    low, high = base_range
    return trials.draw(Purpose.DATA, lambda rng: rng.uniform(low, high, (1, 2)))


def targets(
    trials: Trials,
    data: str,
    levels: Sequence[float],
    base: Sequence[float] = (),
    base_range: Sequence[float] = (),
) -> Tasks:
    """Both orders at each level: a batch of shape (levels,) for D1, and (trials, levels) for D2."""
    if data == "D1":
        return d1([[*base, level] for level in levels])
    return d2(bases(trials, base_range), levels)


def learn(
    trials: Trials,
    tasks: Tasks,
    nudge: float,
    zeta: Callable[[Array], Array] = MODEL.noncommutativity,
) -> Values:
    """Loss and ζ by epoch, (trials, levels, epochs + 1), from two identical observables."""
    identical = trials.draw(Purpose.START, MODEL.init)[:, [0, 0]]
    start = identical + nudge * trials.draw(Purpose.NOISE, lambda rng: rng.normal(size=MODEL.shape))
    history: list[Array] = []
    run = train(
        MODEL,
        tasks,
        start[:, None],
        epochs=trials.epochs,
        callback=lambda _, params: history.append(zeta(params)),
    )
    strength = np.broadcast_to(order_effect(tasks), history[0].shape)
    return {"strength": strength, "loss": run.train_loss, "zeta": np.stack(history, axis=-1)}


def measure(trials: Trials, data: str, nudge: float, **settings: list[float]) -> Values:
    return learn(trials, targets(trials, data, **settings), nudge)


def strengths(result: Result, data: str) -> Array:
    """The strength of the order effect at each level, as a mean over trials."""
    return result.get("strength", data=data, nudge=0).mean(axis=0)


def _final(result: Result, quantity: str, data: str, nudge: float = 0) -> Array:
    return result.get(quantity, data=data, nudge=nudge)[..., -1]


def table(result: Result) -> Rows:
    rows = [["Data", "Score or boost", "Strength", "Loss", "ζ", "Loss, nudged", "ζ, nudged"]]
    for data in DATA:
        strength = strengths(result, data)
        ends = [_final(result, x, data, nudge) for nudge in (0, NUDGE) for x in ("loss", "zeta")]
        for k, level in enumerate(result.levels("levels", data=data)[0]):
            numbers = [f"{end[:, k].mean():.{n}f}" for end, n in zip(ends, (4, 2) * 2, strict=True)]
            rows.append([data, f"{level:g}", f"{strength[k]:.4f}", *numbers])
    return rows


def _name(result: Result, data: str) -> str:
    """A stored result may have one pair of bases for all of D2, and then speaks of those alone."""
    fixed = result.levels("base", data=data) if data == "D2" else []
    return f"D2 with the fixed bases {tuple(fixed[0])}" if fixed else data


def _spread(samples: Array) -> Array:
    """The standard deviation s between trials, pooled over columns, as a number for each trial.

    A trial with the squared deviation v gives (s + v / s) / 2. These have the mean s, and their
    interval is that of s, by the delta method.
    """
    n = len(samples)
    squares = ((samples - samples.mean(axis=0)) ** 2).mean(axis=1) * n / max(n - 1, 1)
    deviation = max(np.sqrt(squares.mean()), ZERO)
    return (deviation + squares / deviation) / 2


def _trends(result: Result) -> list[Finding]:
    """A rise is that of the least-squares line, from the weakest effect to the strongest."""
    rise, course = {}, {}
    for data in DATA:
        x, zeta = strengths(result, data)[1:], _final(result, "zeta", data)[:, 1:]
        rise[data] = slope(x, zeta) * np.ptp(x)
        course[data] = (
            f"final ζ {zeta[:, 0].mean():.2f} at the weakest effect and {zeta[:, -1].mean():.2f} "
            f"at the strongest; a fitted line rises by {estimate(rise[data])}, and points up in "
            f"{(rise[data] > 0).sum()} of {result.trials} trials"
        )
    # With enough trials any slope is significant. The paper's evidence is its figure, where a
    # trend shows only if it stands out from the bands of one standard deviation.
    band = _spread(_final(result, "zeta", "D2")[:, 1:])
    return [
        judged("On D1, a stronger order effect gives more ζ", course["D1"], rise["D1"]),
        judged(
            f"On {_name(result, 'D2')} no such trend stands out from the spread between trials",
            f"{course['D2']}; ζ's standard deviation between trials is {band.mean():.2f}",
            band - rise["D2"],
        ),
    ]


def _hardest(result: Result, data: str) -> Finding:
    loss = _final(result, "loss", data)
    return judged(
        f"On {_name(result, data)}, the strongest effect is harder to fit than the weakest",
        f"final loss {loss[:, -1].mean():.4f} against {loss[:, 1].mean():.4f}; "
        f"difference {estimate(loss[:, -1] - loss[:, 1])}",
        loss[:, -1] - loss[:, 1],
    )


def findings(result: Result) -> list[Finding]:
    zeta = [_final(result, "zeta", data) for data in DATA]
    with_effect, without = np.hstack([z[:, 1:] for z in zeta]), np.array([z[:, 0] for z in zeta])
    nudged = [_final(result, "zeta", data, NUDGE)[:, 0] for data in DATA]
    before, after = (_final(result, "loss", "D1", nudge)[:, 0].mean() for nudge in (0, NUDGE))
    return [
        *_trends(result),
        judged(
            "With any order effect, ζ grows from 0",
            f"the lowest mean final ζ is {with_effect.mean(axis=0).min():.2f}",
            with_effect - ZERO,
        ),
        fact(
            "With no order effect, ζ stays 0",
            f"the highest final ζ of any trial is {without.max():.2g}",
            without.max() < ZERO,
        ),
        *(_hardest(result, data) for data in DATA),
        fact(
            f"Control: with no order effect, ζ stays 0 from a start nudged by {NUDGE:g}",
            f"final ζ {estimate(nudged[0])} on D1 and {estimate(nudged[1])} on D2; "
            f"D1's loss is {after:.4f}, against {before:.4f} without the nudge",
            np.max(nudged) < ZERO,
        ),
    ]


FIG2 = Experiment(
    "fig2",
    "Fig. 2: non-commutativity against the strength of the order effect, N = 2",
    [
        Condition(measure, {"data": data, "nudge": nudge, **settings}, batch=150)
        for data, settings in DATA.items()
        for nudge in (0, NUDGE)
    ],
    table,
    findings,
    "The paper's result that D1's strongest effect is harder to fit does hold if the data's "
    "probabilities are listed as in the authors' scripts: see departure 2 in docs/paper.md. The "
    "control is our question, and not a claim of the paper.",
)
