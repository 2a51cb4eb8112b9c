"""Who is held out, and how much work the defaults spend on a survey of each size."""

import numpy as np
import pytest

import noe_ref as noe
from noe_ref.survey import folds, predictions, refitting
from tests.support import assert_close
from tests.survey.test_measures import POLL, simulated

RNG = np.random.default_rng
COINS = simulated(noe.OrderFreeModel(4), np.ones(16), 150)


def pretend(monkeypatch, effort):
    """Let every survey seem this large."""
    for module in folds, predictions:
        monkeypatch.setattr(module, "effort", lambda tasks: effort)


def test_effort_counts_the_answers_in_distinct_cells():
    tasks = simulated(noe.OrderFreeModel(8), np.ones(256), 100)
    assert folds.effort(tasks) == 800


@pytest.mark.parametrize(
    ("effort", "n_tests", "words"),
    [
        (500, 5, "respondents, in 5 folds"),
        (501, 3, "respondents, in 3 folds"),
        (2500, 3, "respondents, in 3 folds"),
        (2501, 1, "one part in 5 of the respondents"),
    ],
)
def test_a_larger_survey_has_fewer_folds(monkeypatch, effort, n_tests, words):
    pretend(monkeypatch, effort)
    tests, said = folds.splits(POLL, "respondents", None, RNG(0))
    assert (len(tests), said) == (n_tests, words)
    assert_close(tests.sum(axis=1) / 879, np.full(n_tests, 1 / (3 if n_tests == 3 else 5)), 0.05)
    assert len(folds.splits(POLL, "respondents", 4, RNG(0))[0]) == 4


def test_each_order_is_held_out_whole_and_once():
    tests, _ = folds.splits(COINS, "orders", 3, RNG(0))
    by_order = np.array([np.bincount(COINS.responses.order, test) for test in tests])
    assert (by_order.max(axis=0) == COINS.totals).all()
    assert ((by_order > 0).sum(axis=1) == len(COINS) / 3).all()


def test_no_fold_holds_out_nobody_or_everybody():
    pair = noe.Tasks.from_answers([0], [[0], [1]])
    found = [
        folds.splits(pair, "respondents", None, RNG(k))[0].sum(axis=1).tolist() for k in range(9)
    ]
    assert {*map(tuple, found)} == {(), (1, 1)}
    assert folds.splits(POLL.select([0]), "orders", 0, RNG(0))[0].shape == (0, 4)
    with pytest.raises(ValueError, match="folds must be 0, or from 2"):
        folds.splits(POLL, "respondents", 1, RNG(0))


def test_a_sample_takes_each_person_at_most_once(monkeypatch):
    fewer = folds.sample(POLL, 878, RNG(0))
    assert sorted(POLL.responses.counts - fewer.responses.counts) == [0] * 7 + [1]
    assert folds.sample(POLL, 879, RNG(0)) is POLL
    large = POLL.recounted(POLL.responses.counts * 40)
    for effort, people in (60_000, 35_160), (60_001, 30_000):
        pretend(monkeypatch, effort)
        assert folds.sample(large, None, RNG(0)).totals.sum() == people


@pytest.fixture
def fits(monkeypatch):
    """For each call of `fit`: its people, restarts, number of starts, and rounds of annealing."""
    calls = []

    def fit(model, tasks, rng=0, restarts=None, start=None, anneal_rounds=None):
        n_starts = 0 if start is None else np.size(start) // model.init(0).size
        calls.append((tasks.totals.sum(), restarts, n_starts, anneal_rounds))
        return noe.fit(model, tasks, 0, restarts=2)

    monkeypatch.setattr(folds, "fit", fit)
    return calls


@pytest.mark.parametrize(
    ("model", "restarts", "last"),
    [
        (noe.QubitModel(4), None, (150, 36, 2, 3)),
        (noe.QubitModel(4), 2, (150, 2, 2, 0)),
        (noe.LatentClassModel(4, 1), None, (150, 36, 2, 0)),
    ],
)
def test_a_sparse_fit_starts_from_its_folds_too_and_anneals_if_quantum(fits, model, restarts, last):
    tests, _ = folds.splits(COINS, "respondents", 2, RNG(0))
    folds.fit_and_validate(model, COINS, tests, "respondents", restarts, RNG(0))
    assert fits == [last]


def test_one_held_out_part_is_unseen_by_the_first_fit(fits):
    tests = folds.splits(COINS, "respondents", 2, RNG(0))[0][:1]
    folds.fit_and_validate(noe.QubitModel(4), COINS, tests, "respondents", None, RNG(0))
    assert fits == [(150 - tests.sum(), None, 0, None), (150, None, 2, 3)]


@pytest.mark.parametrize(("effort", "people"), [(16_000, [8790]), (16_001, [4000, 8790])])
def test_a_large_survey_is_searched_on_a_sample(fits, monkeypatch, effort, people):
    pretend(monkeypatch, effort)
    noe.compare(POLL.recounted(POLL.responses.counts * 10), ["qubit"], folds=0, resamples=0)
    assert [call[0] for call in fits] == people


@pytest.mark.parametrize(
    ("name", "effort", "is_small", "has_interval"),
    [
        ("markov", 2500, False, True),
        ("markov", 2501, False, False),
        ("qubit", 2500, False, False),
        ("qubit", 2501, True, True),
    ],
)
def test_the_bootstrap_is_a_default_only_if_quick(
    monkeypatch, name, effort, is_small, has_interval
):
    pretend(monkeypatch, effort)
    monkeypatch.setattr(refitting, "is_small", lambda *_: is_small)
    score = noe.compare(POLL, [name], folds=0, restarts=2).scores[name]
    assert (score.flip_rate.low is not None) == has_interval


@pytest.mark.parametrize("tasks", [POLL, COINS], ids=["dense", "sparse"])
def test_each_refit_reaches_the_optimum_of_its_own_weights(tasks):
    model, counts = noe.OrderFreeModel(tasks.n_questions), tasks.responses.counts
    weights = RNG(0).integers(3, size=(2, len(counts))) * counts
    _, losses = refitting.refit(model, tasks, weights, np.ones((1, *model.shape)), 0, (3, 99))
    assert_close(
        losses, [-2 * noe.fit(model, tasks.recounted(x)).log_likelihood for x in weights], 0.05
    )
