"""When one model beats another, and when a quantum model wins."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import noe_ref as noe
from noe_ref.survey.verdict import Contrast, contrast, judge
from tests.support import assert_close

ORDERS = [[0, 1], [1, 0], [0, 0], [1, 1]]
COUNTS = np.arange(1, 17)
TASKS = noe.Tasks.from_counts(ORDERS, COUNTS.reshape(4, 4), "asked")
TESTS = np.array([COUNTS // 2, COUNTS - COUNTS // 2])
NOISE = np.random.default_rng(0).normal(size=TESTS.shape)
NOISE -= np.average(NOISE, weights=TESTS)


def between(gains, tasks=TASKS, tests=TESTS, hold_out="respondents"):
    return contrast(("q", "c"), gains, tasks, tests, hold_out)


def test_the_interval_is_that_of_the_paired_t_test():
    found, people = between(NOISE + 0.1), np.repeat(NOISE + 0.1, TESTS.ravel())
    assert_close(found[2:5], [0.1, *stats.ttest_1samp(people, 0).confidence_interval()], 1e-12)


def test_held_out_orders_are_the_units():
    tasks = noe.Tasks.from_counts(ORDERS, np.full((4, 4), 5), "asked")
    tests = 5 * (np.arange(16) // 8 == [[0], [1]])
    means = NOISE[tests > 0].reshape(4, 4).mean(axis=1)
    found = between(NOISE, tasks, tests, "orders")
    assert_close([found.low, found.high], stats.ttest_1samp(means, 0).confidence_interval(), 1e-12)


def test_weights_enter_the_mean_and_widen_the_interval():
    answers, w = np.array([0, 0, 0, 1, 1]), np.array([1.0, 1, 7, 2, 4])
    tasks = noe.Tasks.from_answers([0], answers[:, None], weights=w)
    found = between(np.array([[0.0, 1]]), tasks, np.array([[3, 2]]))
    error = np.sqrt(5 / 4 * ((w * (answers - 0.4)) ** 2).sum()) / 15  # of a ratio, by linearisation
    assert_close(found[2:5], [0.4, *stats.t.interval(0.95, 4, 0.4, error)], 1e-12)


@pytest.mark.parametrize(("sign", "clear"), [(1, (True, False)), (-1, (False, True))])
def test_a_difference_is_clear_from_the_very_end_of_the_interval(sign, clear):
    half = stats.ttest_1samp(np.repeat(NOISE, TESTS.ravel()), 0).confidence_interval().high
    assert between(NOISE + sign * half * 1.001)[5:] == clear
    assert between(NOISE + sign * half * 0.999)[5:] == (False, False)


@pytest.mark.parametrize("weight", [1, 100])
def test_a_sure_but_slight_lead_does_not_count(weight):
    order, answers, counts = TASKS.responses
    tasks = noe.Tasks.from_answers(
        TASKS.orders[order], answers, None, counts, weights=[weight] * 16
    )
    tests = np.array([tasks.responses.counts])
    assert not between(np.full((1, 16), 3.99 / 136), tasks, tests).beats
    assert between(np.full((1, 16), 4.01 / 136), tasks, tests).beats


def test_one_order_held_out_decides_nothing():
    assert not between(np.ones((1, 16)), TASKS, COUNTS * (np.arange(16) < [[4]]), "orders").beats


def judged(results, dim=2, stuck="", absent=()):
    """`results` spells, for q and p against the two rivals, whether each beats (+) or loses (-)."""
    models = {
        "q": noe.InstrumentModel(2, dim),
        "p": noe.PaperModel(2),
        "hidden": noe.HiddenMarkovModel(2, 2),
        "markov": noe.MarkovModel(2),
    }
    pairs = [(q, c) for q in "qp" for c in ("hidden", "markov")]
    found = [Contrast(*x, 0, 0, 0, r == "+", r == "-") for x, r in zip(pairs, results, strict=True)]
    fits = {name: SimpleNamespace(model=m, converged=name != stuck) for name, m in models.items()}
    return judge(found, fits, absent)


@pytest.mark.parametrize(
    ("results", "winners", "classical"),
    [
        ("++++", ("q", "p"), ()),
        ("+0++", ("p",), ()),
        ("+--+", (), ()),
        ("-0-0", (), ("hidden",)),
        ("0-0-", (), ("markov",)),
    ],
)
def test_a_winner_beats_every_model_of_the_other_kind(results, winners, classical):
    verdict = judged(results)
    assert (verdict.winners, verdict.leaders) == (winners, winners)
    assert (verdict.classical_winners, verdict.rivals) == (classical, ("hidden", "markov"))


@pytest.mark.parametrize(
    ("trouble", "obstacle", "rivals"),
    [
        ({"stuck": "markov"}, "markov did not converge", ("hidden",)),
        ({"absent": ["latent"]}, "latent was not fitted", ("hidden", "markov")),
        ({"dim": 3}, "hidden-markov:3, which is as large as", ("hidden", "markov")),
    ],
)
def test_no_win_is_claimed_while_a_rival_might_have_won(trouble, obstacle, rivals):
    verdict = judged("++00", **trouble)
    assert (verdict.winners, verdict.leaders, verdict.rivals) == ((), ("q",), rivals)
    assert [x[: len(obstacle)] for x in verdict.obstacles] == [obstacle]


def test_an_instrument_that_does_not_lead_needs_no_larger_rival():
    assert judged("00++", dim=3).winners == ("p",)


def contrasting(seed):
    """Classical people with one attitude, in whom each answer pushes the next the other way."""
    rng = np.random.default_rng(seed)
    level, attitude = rng.normal(0, 0.6, 4), rng.normal(0, 1, 3000)
    orders, answers = np.array([rng.permutation(4) for _ in attitude]), []
    for asked in orders.T:
        push = 1 - 2 * answers[-1] if answers else 0
        answers.append(rng.random(3000) < 1 / (1 + np.exp(-level[asked] - attitude - push)))
    return noe.Tasks.from_answers(orders, np.transpose(answers))


@pytest.mark.parametrize("seed", range(3))
def test_the_number_of_states_grows_while_aic_falls(seed):
    tasks = contrasting(seed)
    two, three = noe.compare(
        tasks, ["hidden-markov:2", "hidden-markov:3"], folds=0, resamples=0
    ).scores.values()
    assert three.aic < two.aic - 20
    assert noe.HiddenMarkovModel.for_tasks(tasks).states >= 3


def test_a_contrast_effect_is_no_win_for_the_instrument():
    result = noe.compare(contrasting(102), resamples=0)
    assert [x.beats for x in result.contrasts if x.classical == "hidden-markov:4"].count(True) == 1
    assert not result.verdict.winners
    assert abs(result.scores["carry-over:3"].fit.params[-1] + 1) < 0.1  # the story's push


def test_nor_is_it_if_the_models_are_named():
    tasks = contrasting(102)
    names = [name for name, entry in noe.MODELS.items() if entry.by_default(tasks)]
    result = noe.compare(tasks, names, resamples=0)
    assert "carry-over:3" in result.scores
    assert not result.verdict.winners
