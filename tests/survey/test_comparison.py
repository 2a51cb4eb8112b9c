import numpy as np
import pytest

import noe_ref as noe
from noe_ref.survey.measures import equally_good
from tests.support import assert_close, finite_differences

POLL = noe.load("clinton-gore")


def simulated(model, params, n, rng=0):
    """Each respondent has a random order of their own."""
    rng = np.random.default_rng(rng)
    orders = rng.permuted(np.tile(np.arange(model.n_questions), (n, 1)), axis=1)
    return noe.Tasks.from_answers(orders, model.sample(params, orders, n, rng))


@pytest.mark.parametrize(
    ("model", "orders"),
    [
        (noe.PaperModel(3), noe.all_orders(3)),
        (noe.ProjectiveModel(3, 4), noe.all_orders(3)),
        (noe.ProjectiveModel(2, 4), [[0, 0, 1], [1, 1, 0]]),
        (noe.InstrumentModel(2, 2), noe.all_orders(2)),
        (noe.InstrumentModel(5, 2), noe.all_orders(5)),  # large enough to be sampled
    ],
    ids=lambda x: str(x)[:12],
)
def test_identifiable_parameters_are_the_rank_by_finite_differences(model, orders):
    slopes = finite_differences(lambda x: model.distributions(x, orders), model.init(1))
    rank = np.linalg.matrix_rank(slopes.reshape(-1, np.prod(model.shape)), tol=1e-7)
    assert noe.identifiable(model, orders) == rank


def test_the_flip_rate_of_a_qubit():
    """A flips if exactly one of the two steps between axes at angle t does: sin²(t) / 2."""
    params = [[0, 0, 0], [0.7, 0, 0]]
    assert_close(noe.flip_rate(noe.PaperModel(2, 1), params), np.sin(0.7) ** 2 / 2)


def test_zeta_is_not_determined_by_two_orders():
    model = noe.ProjectiveModel(2, 4)
    best = noe.fit(model, POLL, rng=0, restarts=8)
    equals = equally_good(best, POLL)
    expected = model.distributions(equals, POLL.orders) * POLL.totals[:, None]
    deviances = 2 * (POLL.counts * np.log(POLL.counts / expected)).sum(axis=(1, 2))
    assert deviances.max() <= best.deviance + 0.2
    assert np.ptp(model.noncommutativity(equals)) > 1


@pytest.mark.parametrize("n_questions", [2, 5], ids=["dense", "sparse"])
def test_the_bootstrap_of_a_share_is_the_binomial_interval(n_questions):
    model = noe.OrderFreeModel(n_questions)
    tasks = simulated(model, np.ones(model.shape), 300)
    share = noe.bootstrap(
        noe.fit(model, tasks), tasks, lambda p: model.distribution(p, [0])[..., 1], 600
    )
    half = 1.96 * np.sqrt(share.value * (1 - share.value) / 300)
    assert_close([share.low, share.high], [share.value - half, share.value + half], 0.012)


def test_an_interval_leaves_an_optimum_on_the_edge():
    tasks = noe.Tasks.from_counts([[0, 1], [1, 0]], [[60, 20, 10, 90]] * 2, "question")
    model = noe.RepetitionModel(2)
    r = noe.bootstrap(noe.fit(model, tasks), tasks, model.rate)
    assert r.value < 0.01
    assert r.high > 0.2


def test_scores_follow_their_definitions():
    scores = noe.compare(POLL, ["order-free", "saturated"], resamples=0).scores
    free, full = scores["order-free"], scores["saturated"]
    assert (free.parameters, free.df, full.parameters, full.pvalue) == (3, 3, 6, None)
    assert_close(free.pvalue, noe.order_effect_test(POLL).pvalue, 1e-8)
    assert_close([full.aic, full.bic], [12, 6 * np.log(879)], 1e-6)
    assert 0 < full.held_out + full.fit.log_likelihood / 879 < 0.03


def test_a_held_out_order_is_predicted_from_the_other():
    result = noe.compare(POLL, ["order-free", "saturated"], hold_out="orders")
    table, n = POLL.by_question(), POLL.totals[:, None]
    other = ((table * n + 1 / 4) / (n + 1))[::-1]
    assert_close(
        result.scores["order-free"].held_out, -(table * n * np.log(other)).sum() / 879, 1e-7
    )
    assert result.scores["saturated"].held_out is None


def test_a_quantum_source_beats_its_classical_rivals():
    model = noe.PaperModel(4)
    tasks = simulated(model, model.init(0), 500)
    analysis = noe.analyse(tasks, ["order-free", "paper"], resamples=0)
    (contrast,), scores = analysis.comparison.contrasts, analysis.comparison.scores
    assert_close(contrast.gain, scores["order-free"].held_out - scores["paper"].held_out, 1e-12)
    assert "paper beats every classical rival tried." in analysis.conclusion()[2]


def test_a_classical_source_is_said_to_win():
    parity = [[40, 5, 5, 40, 5, 40, 40, 5]] * 6  # no chain of neighbours can give this
    tasks = noe.Tasks.from_counts(noe.all_orders(3), parity, "question")
    order, qq, models, _ = noe.analyse(tasks, ["order-free", "paper"], resamples=0).conclusion()
    assert order.startswith("No order effect was detected")
    assert "not rejected" in qq
    assert "every quantum model tried is beaten by the classical order-free" in models


def test_single_questions_find_an_effect_when_no_order_is_shared():
    model = noe.MarkovModel(12)
    analysis = noe.analyse(simulated(model, model.init(0), 400), [])
    assert analysis.order_effect.pvalue == 1
    assert analysis.conclusion()[0].startswith("Order matters")


def test_repeating_is_found_though_it_moves_no_share():
    model = noe.RepetitionModel(8)
    analysis = noe.analyse(simulated(model, np.ones(model.shape), 400), [])
    assert analysis.carry_over.z > 5
    assert analysis.conclusion()[0].startswith("Order matters")


def test_a_model_that_cannot_give_the_answers_is_skipped_with_its_reason():
    tasks = noe.Tasks.from_counts([[0, 1, 0], [1, 0, 1]], np.full((2, 8), 20), "asked")
    result = noe.compare(tasks, ["order-free", "markov"], resamples=0)
    assert list(result.scores) == ["markov"]
    assert "probability 0 to a change of mind" in result.skipped["order-free"]


def test_a_repeat_counts_as_a_flip_and_not_as_a_later_answer():
    orders, answers = [[0, 1, 0], [0, 1, 0], [1, 0, 0]], [[1, 1, 0], [1, 0, 1], [0, 0, 1]]
    analysis = noe.analyse(noe.Tasks.from_answers(orders, answers, counts=[3, 9, 5]), ["markov"])
    yes, asked = analysis.yes_by_position()
    assert (yes.tolist(), asked.tolist()) == ([[12, 0, 0], [0, 3, 0]], [[12, 5, 0], [5, 12, 0]])
    assert "Observed: 25.0% flips in 12 runs" in str(analysis)


def test_the_conclusion_names_a_question_that_moves():
    assert noe.analyse(POLL, []).conclusion()[0].endswith("in the answers to Gore.")
    counts = [[56, 23, 26, 41], [45, 42, 15, 52]]  # Q0 gets 46% yes and then 61%
    order = noe.analyse(noe.Tasks.from_counts([[0, 1], [1, 0]], counts, "asked"), []).conclusion()[
        0
    ]
    assert order.startswith("No order effect was detected (p = 0.051)")
    assert "the answers to Q0 do shift" in order


def test_a_tiny_sample_gets_no_interval_and_no_confident_ranking():
    tasks = noe.Tasks.from_counts([[0, 1], [1, 0]], [[0, 1, 0, 0], [1, 1, 0, 1]], "asked")
    analysis = noe.analyse(tasks, ["order-free", "markov"])
    assert analysis.comparison.scores["markov"].flip_rate.low is None
    assert "4 respondents for 6 parameters, AIC and BIC are unreliable" in analysis.conclusion()[2]


@pytest.mark.parametrize(("restarts", "once"), [(1, True), (32, False)])
def test_an_optimum_that_one_restart_found_is_reported(restarts, once):
    analysis = noe.analyse(POLL, ["paper"], restarts=restarts, folds=0, resamples=0)
    assert ("Only one restart reached the best G² of paper" in str(analysis)) == once


def test_a_sample_is_fitted_and_everyone_is_tested():
    analysis = noe.analyse(POLL, ["markov"], max_respondents=100, resamples=0)
    assert analysis.comparison.tasks.totals.sum() == 100
    assert round(analysis.order_effect.statistic, 2) == 10.16
    assert "a random 100 of the respondents" in str(analysis)


def test_a_fit_that_has_not_converged_is_reported():
    analysis = noe.analyse(POLL, ["markov"], resamples=0)
    object.__setattr__(analysis.comparison.scores["markov"].fit, "converged", False)
    assert "markov (not converged)" in str(analysis)
    assert "Not converged" in analysis.conclusion()[-2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["paper:3"]}, "models must be among"),
        ({"models": ["projective:1"]}, "dim must be at least 2"),
        ({"models": ["projective:100"]}, "limit is 2,048"),
        ({"restarts": 0}, "restarts must be at least 1"),
        ({"hold_out": "people"}, "hold_out must be"),
        ({"hold_out": "orders", "folds": 3}, "from 2 to the 2 orders"),
        ({"resamples": 5}, "at least 40"),
        ({"resamples": 10**9}, "limit"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        noe.compare(POLL, **options)
