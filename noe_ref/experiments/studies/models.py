"""Can other models lower the error on unseen orders? D1 with N = 5, as in Fig. 4.

Each trial has 10 validation orders, apart from its training and its 10 test orders. They alone
choose among a family's sizes, depths and penalties.
"""

import numpy as np

from noe_ref.core.autodiff import Array, anp
from noe_ref.data.artificial import d1
from noe_ref.experiments.recipes import controls, scores, split_orders
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Condition, Experiment, Rows, Trials, Values
from noe_ref.experiments.studies.optimising import build, chosen, mean_loss, path, starts
from noe_ref.experiments.studies.qq import qq_floor
from noe_ref.experiments.verdicts import Finding, estimate, judged, lower
from noe_ref.models.quantum import QuantumModel

N = 5
TRAINING_ORDERS = (20, 60)
SHARING = [0.3, 0.03, 0.003]  # the weights of `spread`, in turn

LAYERED = [f"layered, {n} qubits, {layers} layers" for n in (2, 3) for layers in (2, 4)]
PROJECTIVE = [f"projective, d = {dim}" for dim in (2, 4, 8)]
INSTRUMENTS = [f"instrument, d = {dim}" for dim in (2, 3, 4)]
CLASSICAL = ["order-free", "repetition", "Markov"]


def spread(model: QuantumModel, params: Array) -> Array:
    """Σ_q |K_q - mean K|²: a penalty that draws the questions' operators towards each other."""
    k = anp.stack([each.operators for each in model.measurements(params)])
    apart = k - k.mean(axis=0)
    return anp.real(apart * anp.conj(apart)).sum(axis=(0, -4, -3, -2, -1))


def measure(trials: Trials, model: str, n_train: int, sharing: list[float]) -> Values:
    learner, truth = build(model, N), scores(trials, N)
    train, test, validation = (d1(truth, x) for x in split_orders(trials, N, n_train, 10, 10))
    start = starts(trials, learner, train)
    ends = path(learner, train, start, trials.epochs, sharing, lambda p: spread(learner, p))
    parts = {"train": train, "validation": validation, "test": test, "all_orders": d1(truth)}
    losses = {f"{name}_loss": mean_loss(learner, tasks, ends) for name, tasks in parts.items()}
    return {name: chosen(loss, by=losses["validation_loss"]) for name, loss in losses.items()}


def measure_without_model(trials: Trials, model: None, n_train: int) -> Values:
    truth = scores(trials, N)
    train, test = (d1(truth, x) for x in split_orders(trials, N, n_train, 10))
    floor = np.array([qq_floor(table) for table in d1(truth).distributions])
    return {"qq_floor": floor, **controls(train, test)}


def best(result: Result, quantity: str, models: list[str], n_train: int) -> Array:
    """Each trial's quantity for the one of these models, shared or not, that validates best."""
    cells = [
        values
        for labels, values in result.cells
        if labels["model"] in models and labels["n_train"] == n_train
    ]
    values, by = (np.array([cell[x] for cell in cells]) for x in (quantity, "validation_loss"))
    return chosen(values, by)


def rows(result: Result, quantity: str, n_train: int) -> dict[str, Array]:
    """The quantity for each model, under the name that tables and figures give it."""
    return {
        labels["model"] + (", shared" if any(labels["sharing"]) else ""): values[quantity]
        for labels, values in result.cells
        if labels["model"] and labels["n_train"] == n_train
    }


def table(result: Result) -> Rows:
    columns = {
        f"{name}, {k} orders": rows(result, f"{part}_loss", k)
        for k in TRAINING_ORDERS
        for name, part in (("Training", "train"), ("Test", "test"))
    }
    return [["Model", *columns]] + [
        [model, *(f"{column[model].mean():.5f}" for column in columns.values())]
        for model in rows(result, "test_loss", 60)
    ]


def findings(result: Result) -> list[Finding]:
    found = []
    for k in TRAINING_ORDERS:
        paper, layered, projective, instrument, markov = (
            best(result, "test_loss", models, k)
            for models in (["paper"], LAYERED, PROJECTIVE, INSTRUMENTS, ["Markov"])
        )
        plain, shared = (
            result.get("test_loss", model=INSTRUMENTS[-1], n_train=k, sharing=weights)
            for weights in ([0], SHARING)
        )
        at = f"With {k} orders,"
        found += [
            lower(f"{at} an instrument beats the paper's model", instrument, paper),
            lower(f"{at} a projective model beats it", projective, paper),
            lower(f"{at} more layers beat the paper's one", layered, paper),
            lower(f"{at} sharing helps the largest instrument", shared, plain),
            lower(f"{at} the Markov chain beats the instrument", markov, instrument),
        ]
        loss = rows(result, "test_loss", k)
        if "reversed" in loss:  # a stored result may lack it
            found += [
                lower(f"{at} the reversed model beats {name}", loss["reversed"], loss[rival])
                for rival, name in (("paper", "the paper's"), ("order-free", "the order-free one"))
            ]
    floor = result.get("qq_floor", model=None, n_train=60)
    paper, least = (
        best(result, "all_orders_loss", x, 60) for x in (["paper"], LAYERED + PROJECTIVE)
    )
    found.append(
        judged(
            "The QQ equality forces most of the best projective model's loss over all 120 orders",
            f"it forces {estimate(floor)}: {floor.mean() / least.mean():.0%} of that model's "
            f"{least.mean():.4f}, and {floor.mean() / paper.mean():.0%} of the paper's "
            f"{paper.mean():.4f}",
            floor - least / 2,
        )
    )
    return found


def _conditions(n_train: int) -> list[Condition]:
    plain = ["paper", "reversed", *LAYERED, *PROJECTIVE, *INSTRUMENTS, *CLASSICAL]
    return [
        Condition(measure, {"model": model, "n_train": n_train, "sharing": sharing})
        for model in plain
        for sharing in ([[0], SHARING] if model in PROJECTIVE[1:] + INSTRUMENTS else [[0]])
    ] + [Condition(measure_without_model, {"model": None, "n_train": n_train})]


STUDY = Experiment(
    "models",
    "Can the error on unseen orders be lowered?",
    [condition for n_train in TRAINING_ORDERS for condition in _conditions(n_train)],
    table,
    findings,
)
