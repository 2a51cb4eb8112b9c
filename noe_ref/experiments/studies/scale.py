"""Does it hold at scale, and how many training orders does each N need?

Up to N = 12 this is Fig. 4's experiment, on whole distributions. Up to N = 100 the paper's model is
fitted by likelihood to sampled respondents, and nothing has size 2^N or N!.
"""

import math

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.core.orders import random_orders
from noe_ref.data.artificial import d1
from noe_ref.data.tasks import Tasks
from noe_ref.experiments.recipes import controls, scores, split_orders
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Condition, Experiment, Purpose, Rows, Trials, Values
from noe_ref.experiments.studies.optimising import best_of, build, mean_loss
from noe_ref.experiments.verdicts import Finding, estimate, judged, positive
from noe_ref.learning.objective import objective
from noe_ref.learning.training import train
from noe_ref.models.base import Model

RESPONDENTS = 1000  # for training, and as many again, each with a new order, for testing
EXACT, HIDDEN, SAMPLED = "D1, exact", "hidden paper model", "D1, sampled"
ENOUGH = 0.9  # the share of the true model's gain that counts as having enough orders


def measure_exact(trials: Trials, data: str, n_questions: int, n_train: int) -> Values:
    model, truth = build("paper", n_questions), scores(trials, n_questions)
    orders = split_orders(trials, n_questions, n_train, _n_test(n_questions))
    tasks, test = (d1(truth, each) for each in orders)
    run = train(model, tasks, trials.draw(Purpose.START, model.init), epochs=trials.epochs)
    losses = {"train_loss": run.train_loss[:, -1], "test_loss": mean_loss(model, test, run.params)}
    return losses | controls(tasks, test)


def _n_test(n_questions: int) -> int:
    return min(math.factorial(n_questions) // 3, 10)


def d1_as_markov(scores: Array) -> Array:
    """The parameters of the `MarkovModel` that is D1, which can be sampled at any N."""
    yes = np.column_stack([scores, np.repeat((scores[:, None] + scores) / 2, 2, axis=1)])
    return 2 * np.arcsin(np.sqrt(yes))


def measure_sampled(
    trials: Trials, data: str, n_questions: int, n_train: int, restarts: int
) -> Values:
    """The held-out log-likelihood gain over coin flips, in nats an answer, of fit and truth."""
    model = build("paper", n_questions)
    if data == HIDDEN:
        source, truths = model, trials.draw(Purpose.DATA, model.init)
    else:
        source = build("Markov", n_questions)
        truths = np.array([d1_as_markov(each) for each in scores(trials, n_questions)])
    starts = trials.draw(Purpose.START, lambda rng: model.init(rng, restarts))
    each = zip(truths, starts, trials.generators(Purpose.ORDERS), strict=True)
    gains = [_gains(model, source, *trial, n_train, trials.epochs) for trial in each]
    return dict(zip(("gain", "true_gain"), np.transpose(gains), strict=True))


def _gains(
    model: Model,
    source: Model,
    truth: Array,
    starts: Array,
    rng: np.random.Generator,
    n_train: int,
    steps: int,
) -> list[float]:
    unseen, seen = np.split(random_orders(model.n_questions, 2 * RESPONDENTS, rng), 2)
    seen = seen[np.arange(RESPONDENTS) % n_train]
    held_out, answers = (source.sample(truth, x, RESPONDENTS, rng) for x in (unseen, seen))
    loss = objective(model, Tasks.from_answers(seen, answers), starts.shape[:1])
    fitted = best_of(loss, starts, steps)
    scored = [m.log_probability(p, unseen, held_out) for m, p in ((model, fitted), (source, truth))]
    return [each.mean() / model.n_questions + np.log(2) for each in scored]


def log_share(result: Result, quantity: str, n: int) -> Array:
    """The log of a loss over the uniform distribution's: shape (trials, numbers of orders)."""
    loss, uniform = (
        result.sweep(x, "n_train", data=EXACT, n_questions=n) for x in (quantity, "uniform")
    )
    return np.log(loss / uniform)


def gain_share(result: Result, data: str, n: int) -> Array:
    """The fit's gain over the true model's: shape (trials, numbers of orders)."""
    ours, true = (
        result.sweep(x, "n_train", data=data, n_questions=n) for x in ("gain", "true_gain")
    )
    return ours / true


def needed(result: Result, data: str, n: int) -> int | None:
    """The fewest training orders from which on the fit is good, or None if it never is.

    On whole distributions, good is clearly better than the uniform distribution. On respondents,
    it is 90% of the true model's gain.
    """
    if data == EXACT:
        enough = np.array([positive(-x) == "holds" for x in log_share(result, "test_loss", n).T])
    else:
        enough = gain_share(result, data, n).mean(axis=0) >= ENOUGH
    counts = result.levels("n_train", data=data, n_questions=n)
    return next((count for k, count in enumerate(counts) if enough[k:].all()), None)


def table(result: Result) -> Rows:
    counts = sorted(result.levels("n_train"))
    rows = [["Data", "N", "1 order", *map(str, counts[1:]), "Needs"]]
    for data in result.levels("data"):
        for n in result.levels("n_questions", data=data):
            if data == EXACT:
                shares = np.exp(log_share(result, "test_loss", n).mean(axis=0))
            else:
                shares = gain_share(result, data, n).mean(axis=0)
            cells = dict(
                zip(result.levels("n_train", data=data, n_questions=n), shares, strict=True)
            )
            numbers = [f"{cells[k]:.2f}" if k in cells else "" for k in counts]
            rows.append(
                [
                    f"{data}: {'loss' if data == EXACT else 'gain'}",
                    str(n),
                    *numbers,
                    str(needed(result, data, n) or "-"),
                ]
            )
    return rows


def findings(result: Result) -> list[Finding]:
    sizes = result.levels("n_questions", data=EXACT)
    ours, mean = (
        np.column_stack([log_share(result, x, n)[:, -1] for n in sizes])
        for x in ("test_loss", "mean_by_question")
    )
    high = result.levels("n_questions", data=HIDDEN)[-1]
    hidden, sampled = (gain_share(result, data, high) for data in (HIDDEN, SAMPLED))
    few = result.levels("n_train", data=HIDDEN, n_questions=high)[-2]

    def shares(logs: Array) -> str:
        return ", ".join(f"{x:.2f}" for x in np.exp(logs.mean(axis=0)))

    span = f"N = {sizes[0]} to {sizes[-1]}"
    return [
        judged(
            f"On D1 the model beats the uniform distribution at every size, {span}",
            f"with the most orders, its loss is this share of the uniform one's: {shares(ours)}",
            -ours,
        ),
        judged(
            f"On D1 it beats the mean training distribution, by question, at every size, {span}",
            f"that mean's shares are {shares(mean)}",
            mean - ours,
        ),
        judged(
            f"On D1 at N = {high}, it reaches {ENOUGH:.0%} of the true gain over coin flips",
            f"it reaches a share of {estimate(sampled[:, -1])}",
            sampled[:, -1] - ENOUGH,
        ),
        judged(
            f"On data from a hidden model of its own kind at N = {high}, {few} orders reach that",
            f"{estimate(hidden[:, -2])} of it, and {estimate(hidden[:, -1])} with an order each",
            hidden[:, -2] - ENOUGH,
        ),
    ]


def _conditions() -> list[Condition]:
    def labels(data: str, n: int, n_train: int) -> dict[str, object]:
        return {"data": data, "n_questions": n, "n_train": n_train}

    exact = [
        Condition(measure_exact, labels(EXACT, n, k), batch=min(max(2**17 // (k * 2**n), 1), 15))
        for n in range(3, 13)
        for k in (1, 2, 4, 8, 16, 32)
        if k + _n_test(n) <= math.factorial(n)
    ]
    sampled = [
        Condition(measure_sampled, labels(data, n, k) | {"restarts": restarts}, batch=5)
        for data, counts in ((HIDDEN, (4, 8, 16, 32, 64, RESPONDENTS)), (SAMPLED, (RESPONDENTS,)))
        for n, restarts in ((10, 4), (30, 2), (100, 1))
        for k in counts
    ]
    return exact + sampled


STUDY = Experiment(
    "scale",
    "Does it hold at scale?",
    _conditions(),
    table,
    findings,
    "A loss is a share of the uniform distribution's, and a gain is a share of the true model's. "
    '"Needs" is the number of orders from which on the loss is clearly below 1, or the gain is at '
    f"least {ENOUGH}. The paper stops at N = 5, and claims nothing about larger N.",
)
