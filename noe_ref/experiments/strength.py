"""Fig. 2: does the model learn more non-commutativity from a stronger order effect?"""

from collections.abc import Callable

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.artificial import d1, d2, order_effect
from noe_ref.data.tasks import Tasks
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Condition, Experiment, Purpose, Table, Trials, Values
from noe_ref.experiments.verdicts import Finding, estimate, fact, no_trend, positive, slope
from noe_ref.learning.training import train
from noe_ref.models.paper import PaperModel

MODEL = PaperModel(2)
NUDGE = 1e-12  # radians: the standard deviation of the control's noise on the starting angles
ZERO = 1e-6  # ζ below this counts as none; its greatest value here is 8

#: A level is D1's second score, or D2's boost. D2's bases give strengths up to 0.03.
DATA = {
    "D1": {"base": [0.1], "levels": [k / 10 for k in range(1, 10)]},
    "D2": {"base": [0.15, 0.1], "levels": [k / 10 for k in range(10)]},
}


def targets(data: str, base: list[float], levels: list[float]) -> Tasks:
    """Both orders at each level: a batch of shape (levels,)."""
    return d1([[*base, level] for level in levels]) if data == "D1" else d2(base, levels)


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


def measure(
    trials: Trials, data: str, nudge: float, base: list[float], levels: list[float]
) -> Values:
    return learn(trials, targets(data, base, levels), nudge)


def _final(result: Result, quantity: str, data: str, nudge: float = 0) -> Array:
    return result.get(quantity, data=data, nudge=nudge)[..., -1]


def table(result: Result) -> Table:
    rows = [["Data", "Score or boost", "Strength", "Loss", "ζ", "Loss, nudged", "ζ, nudged"]]
    for data in DATA:
        strength = result.get("strength", data=data, nudge=0)[0]
        ends = [_final(result, x, data, nudge) for nudge in (0, NUDGE) for x in ("loss", "zeta")]
        for k, level in enumerate(result.levels("levels", data=data)[0]):
            numbers = [f"{end[:, k].mean():.{n}f}" for end, n in zip(ends, (4, 2) * 2, strict=True)]
            rows.append([data, f"{level:g}", f"{strength[k]:.4f}", *numbers])
    return rows


def findings(result: Result) -> list[Finding]:
    zeta = {data: _final(result, "zeta", data) for data in DATA}
    trend = {
        data: slope(result.get("strength", data=data, nudge=0)[0, 1:], zeta[data][:, 1:])
        for data in DATA
    }
    with_effect = np.hstack([z[:, 1:] for z in zeta.values()])
    without = np.array([z[:, 0] for z in zeta.values()])
    nudged = [_final(result, "zeta", data, NUDGE)[:, 0] for data in DATA]
    loss = _final(result, "loss", "D1")
    before, after = loss[:, 0].mean(), _final(result, "loss", "D1", NUDGE)[:, 0].mean()

    def course(data: str) -> str:
        first, last = zeta[data].mean(axis=0)[[1, -1]]
        return (
            f"final ζ {first:.2f} at the weakest effect and {last:.2f} at the strongest; "
            f"slope {estimate(trend[data])}"
        )

    return [
        Finding("On D1, a stronger order effect gives more ζ", course("D1"), positive(trend["D1"])),
        Finding("On D2 there is no such trend", course("D2"), no_trend(trend["D2"])),
        Finding(
            "With any order effect, ζ grows from 0",
            f"the lowest mean final ζ is {with_effect.mean(axis=0).min():.2f}",
            positive(with_effect - ZERO),
        ),
        Finding(
            "With no order effect, ζ stays 0",
            f"the highest final ζ of any trial is {without.max():.2g}",
            fact(without.max() < ZERO),
        ),
        Finding(
            "On D1, the strongest effect is harder to fit than the weakest",
            f"final loss {estimate(loss[:, -1])} against {estimate(loss[:, 1])}",
            positive(loss[:, -1] - loss[:, 1]),
        ),
        Finding(
            f"Control: with no order effect, ζ stays 0 from a start nudged by {NUDGE:g}",
            f"final ζ {estimate(nudged[0])} on D1 and {estimate(nudged[1])} on D2; "
            f"D1's loss is {after:.4f}, against {before:.4f} without the nudge",
            fact(np.max(nudged) < ZERO),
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
)
