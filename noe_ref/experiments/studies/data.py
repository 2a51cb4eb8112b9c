"""Does the model suit other data? N = 4, with 12 training orders and 12 test orders."""

from noe_ref.core.autodiff import Array
from noe_ref.data.artificial import d1, d2
from noe_ref.data.tasks import Tasks
from noe_ref.experiments.recipes import controls, scores, split_orders
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Condition, Experiment, Purpose, Rows, Trials, Values
from noe_ref.experiments.studies.optimising import build, chosen, mean_loss, path, starts
from noe_ref.experiments.verdicts import Finding, lower

N, RESTARTS = 4, 6
HIDDEN = "projective, d = 4"
DATA = ["D1", "D2", "hidden projective"]
QUANTUM = ["paper", "reversed", HIDDEN, "instrument, d = 2"]
CLASSICAL = ["order-free", "repetition", "Markov"]


def targets(trials: Trials, data: str, orders: Array) -> Tasks:
    """D2's bases are uniform in [0, 0.5), so that its boost of 0.9 never meets the cap."""
    n = orders.shape[-1]
    if data == "D1":
        return d1(scores(trials, n), orders)
    if data == "D2":
        return d2(scores(trials, n) / 2, 0.9, orders)
    hidden = build(HIDDEN, n)
    return Tasks(orders, hidden.distributions(trials.draw(Purpose.DATA, hidden.init), orders))


def measure(trials: Trials, data: str, model: str | None) -> Values:
    """The losses of the restart that fits the training orders best; with no model, the controls."""
    train, test = (targets(trials, data, x) for x in split_orders(trials, N, 12, 12))
    if model is None:
        return controls(train, test)
    learner = build(model, N)
    ends = path(learner, train, starts(trials, learner, train, RESTARTS), 2 * trials.epochs)
    seen, unseen = (mean_loss(learner, tasks, ends) for tasks in (train, test))
    return {"train_loss": chosen(seen, by=seen), "test_loss": chosen(unseen, by=seen)}


def rows(result: Result, data: str) -> dict[str, Array]:
    """The test loss of each model, and of the uniform distribution."""
    models = filter(None, result.levels("model"))
    losses = {x: result.get("test_loss", data=data, model=x) for x in models}
    return losses | {"uniform": result.get("uniform", data=data, model=None)}


def table(result: Result) -> Rows:
    columns = [rows(result, data) for data in DATA]
    return [["Test loss", *DATA]] + [
        [model, *(f"{column[model].mean():.5f}" for column in columns)] for model in columns[0]
    ]


def findings(result: Result) -> list[Finding]:
    found = []
    for data in DATA:
        loss = rows(result, data)
        _, rival = min((loss[name].mean(), name) for name in CLASSICAL)
        classical = f"beats the best classical model, {rival}"
        found += [
            lower(
                f"On {data} data, the paper's model beats the uniform distribution",
                loss["paper"],
                loss["uniform"],
            ),
            lower(f"On {data} data, the paper's model {classical}", loss["paper"], loss[rival]),
            lower(f"On {data} data, the projective model {classical}", loss[HIDDEN], loss[rival]),
        ]
        if "reversed" in loss:  # a stored result may lack it
            claim = f"On {data} data, the reversed model beats the paper's"
            found.append(lower(claim, loss["reversed"], loss["paper"]))
    return found


STUDY = Experiment(
    "data",
    "Does the model suit other data?",
    [
        Condition(measure, {"data": data, "model": model})
        for data in DATA
        for model in (*QUANTUM, *CLASSICAL, None)
    ],
    table,
    findings,
    "These are our questions: the paper makes no claim to beat classical models.",
)
