"""Is non-commutativity the cause? N = 4 in 16 dimensions, with ζ taken away by degrees.

A projective model is trained on loss per order + weight · scaled ζ. Beside it stands a model of
the same dimension that commutes by construction, and as a control, data with no order effect.
"""

import math

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.artificial import d1, d2
from noe_ref.data.tasks import Tasks
from noe_ref.experiments.recipes import scores, split_orders
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Condition, Experiment, Rows, Trials, Values
from noe_ref.experiments.studies.optimising import build, chosen, mean_loss, path, starts
from noe_ref.experiments.verdicts import Finding, estimate, judged, lower
from noe_ref.learning.training import train
from noe_ref.models.quantum import QuantumModel

N = 4
WEIGHTS = [0, 0.003, 0.01, 0.03, 0.1, 0.3, 1]
FREE = "projective, d = 16"
NAMES = {FREE: "free projectors", "paper": "the paper's model", "reversed": "the reversed model"}
_ACTIVE_ANGLES = {"paper": 4, "reversed": 6}  # of a question; the circuit's others cancel


def measure(trials: Trials, data: str, model: str, weights: list[float]) -> Values:
    """Losses and scaled ζ at each weight: shape (trials, weights). Weights rise from 0, in turn."""
    learner, truth = build(model, N), scores(trials, N)
    orders = split_orders(trials, N, 12, 8, 4)
    tasks, test, validation = (d1(truth, x) if data == "D1" else d2(truth, 0, x) for x in orders)
    ends = list(path(learner, tasks, starts(trials, learner, tasks)[0], trials.epochs))
    for weight in weights[1:]:
        ends.append(_penalised(learner, tasks, ends[-1], weight, trials.epochs))
    params, parts = np.array(ends), {"train": tasks, "validation": validation, "test": test}
    losses = {f"{name}_loss": mean_loss(learner, each, params).T for name, each in parts.items()}
    return {**losses, "scaled_zeta": learner.noncommutativity(params, scaled=True).T}


def _penalised(
    model: QuantumModel, tasks: Tasks, params: Array, weight: float, epochs: int
) -> Array:
    """Adam with a falling step. L-BFGS stalls at ζ's corners, wherever part of a pair commutes."""

    def penalty(params: Array) -> Array:
        return weight * len(tasks) * model.noncommutativity(params, scaled=True)

    for step_size in (0.3, 0.03, 0.003):
        params = train(model, tasks, params, None, epochs // 2, step_size, penalty=penalty).params
    return params


def n_parameters(model: str) -> int:
    """The parameters that act on a model's predictions."""
    if model in _ACTIVE_ANGLES:
        return _ACTIVE_ANGLES[model] * N
    return math.prod(build(model, N).shape)


def table(result: Result) -> Rows:
    rows = [["Data", "Model", "Parameters", "Weight", "Scaled ζ", "Training", "Test"]]
    for labels, values in result.cells:
        zeta, seen, unseen = (
            values[x].mean(axis=0) for x in ("scaled_zeta", "train_loss", "test_loss")
        )
        model = labels["model"], str(n_parameters(labels["model"]))
        for k, weight in enumerate(labels["weights"]):
            numbers = f"{weight:g}", f"{zeta[k]:.3f}", f"{seen[k]:.5f}", f"{unseen[k]:.5f}"
            rows.append([labels["data"], *model, *numbers])
    return rows


def findings(result: Result) -> list[Finding]:
    def beats_commuting(claim: str, model: str) -> Finding:
        test, by = (
            result.get(x, data="D1", model=model).T for x in ("test_loss", "validation_loss")
        )
        commuting = result.get("test_loss", data="D1", model="commuting")[:, 0]
        sizes = f"{n_parameters(model):,} parameters against {n_parameters('commuting'):,}"
        return lower(f"{claim} ({sizes})", chosen(test, by), commuting)

    def needs_zeta(claim: str, data: str, model: str) -> Finding:
        test, zeta = (result.get(x, data=data, model=model) for x in ("test_loss", "scaled_zeta"))
        rise = test[:, -1] - test[:, 0]
        ends = f"from {zeta[:, 0].mean():.3f} to {zeta[:, -1].mean():.3f}"
        measured = f"as scaled ζ goes {ends}, the test loss rises by {estimate(rise)}"
        return judged(claim, measured, rise, zeta[:, 0] - zeta[:, -1])

    def control(name: str, model: str) -> Finding:
        claim = f"Control: with no order effect, {name} worse without ζ"
        return needs_zeta(claim, "order-free", model)

    found = [
        beats_commuting("On D1, free projectors beat commuting ones of equal dimension", FREE),
        beats_commuting("On D1, the paper's model beats them", "paper"),
        needs_zeta("On D1, free projectors predict worse without ζ", "D1", FREE),
        control("they predict", FREE),
        control("the paper's model predicts", "paper"),
    ]
    if "reversed" in result.levels("model"):  # a stored result may lack it
        found += [
            control("the reversed model predicts", "reversed"),
            beats_commuting("On D1, the reversed model beats commuting projectors", "reversed"),
        ]
    return found


STUDY = Experiment(
    "cause",
    "Is non-commutativity the cause?",
    [
        Condition(
            measure, {"data": data, "model": model, "weights": WEIGHTS if model in NAMES else [0]}
        )
        for data in ("D1", "order-free")
        for model in (*NAMES, "commuting")
    ],
    table,
    findings,
    "The models differ in size as well as in ζ, so a lead of one over another cannot be put down "
    "to ζ alone. The penalty is the fairer test, as it takes ζ away within one model.",
)
