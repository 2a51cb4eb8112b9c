"""No prediction is printed that the survey leaves open."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import noe_ref as noe
from noe_ref.survey.measures import undetermined
from noe_ref.survey.predictions import predictions
from tests.survey.test_measures import POLL


def test_a_value_that_the_search_picks_is_not_printed():
    """Two orders say nothing of P_A P_B P_A P_B P_A. `paper` ends at its edge, which fixes it."""
    found = noe.analyse(POLL, ["projective:4", "paper", "repetition"], folds=0, resamples=0)
    models = json.loads(found.to_json())["models"]
    assert [x["undetermined"] for x in models.values()] == [["flip_rate", "zeta"], [], []]
    lines = str(found).partition("Predictions")[2].splitlines()
    assert [line.split()[1] for line in lines[2:5]] == ["open", "27.2%", "7.3%"]
    zeta = found.comparison.scores["projective:4"].zeta
    assert lines[2].endswith(f"open ({zeta.low:.2f} to {zeta.high:.2f})")
    assert "Open: these orders do not pin it down" in str(found)


@pytest.mark.parametrize(
    ("model", "orders", "is_open"),
    [
        (noe.ProjectiveModel(2, 4), [[0, 1], [1, 0]], True),
        (noe.ProjectiveModel(2, 4), [[0, 1, 0], [1, 0, 1]], False),
        (noe.QubitModel(2), [[0, 1]], False),
        (noe.MarkovModel(2), [[0, 1]], True),
        (noe.MarkovModel(2), [[0, 1], [1, 0]], False),
        (noe.RepetitionModel(2), [[0, 1]], True),
        (noe.RepetitionModel(2), [[0, 1], [1, 0]], False),
    ],
)
def test_the_flip_rate_is_open_unless_the_orders_fix_it(model, orders, is_open):
    tasks = noe.Tasks.from_counts(orders, [[9] * 2 ** len(order) for order in orders], "asked")
    assert undetermined(model, tasks, {"flip": partial(noe.flip_rate, model)}) == ["flip"] * is_open


def test_a_fit_that_has_no_equals_to_show_it_is_still_open():
    score = noe.compare(POLL, ["hidden-markov:2"], folds=0, resamples=0).scores["hidden-markov:2"]
    assert score.undetermined == ("flip_rate",)


@pytest.mark.parametrize(("questions", "expected"), [(7, ["flip"]), (8, [])])
def test_a_large_table_is_not_examined(questions, expected):
    """One order cannot tell r from the opinions. Eight questions make 257 parameters."""
    tasks = noe.Tasks.from_counts([range(questions)], [[1] * 2**questions], "asked")
    model = noe.RepetitionModel(questions)
    assert undetermined(model, tasks, {"flip": model.rate}) == expected


def test_one_question_predicts_no_flip():
    tasks = noe.Tasks.from_counts([[0]], [[40, 60]], "asked")
    assert noe.compare(tasks, ["markov"], folds=0).scores["markov"].flip_rate is None
    with pytest.raises(ValueError, match="needs two questions"):
        noe.flip_rate(noe.MarkovModel(1), noe.MarkovModel(1).init(0))


@pytest.mark.parametrize(("shortfall", "is_covered"), [(2, True), (6, False)])
def test_an_interval_covers_another_optimum_unless_it_is_ruled_out(shortfall, is_covered):
    """Two classes that say yes or no throughout look just like people who repeat themselves."""
    model = noe.LatentRepetitionModel(2, 2)
    tasks = noe.Tasks.from_counts([[0, 1], [1, 0]], [[3000, 1000, 1000, 3000]] * 2, "asked")
    by_habit = [1, 1, *[1] * 8, np.pi / 2]  # r = 1/2
    most = np.sqrt(0.5 + np.sqrt(1 / 8) * np.array([1, -1, -1, 1] * 2))
    best = noe.fit(model, tasks, start=[1, 1, *most, 0])  # r = 0
    losses = best.loss + np.array([0, shortfall]) / tasks.totals.sum()
    both = replace(best, optima=np.array([best.params, by_habit]), optima_losses=losses)
    rate = predictions(both, tasks, 40, np.random.default_rng(0)).repetition_rate
    assert (rate.high > 0.4) == is_covered
