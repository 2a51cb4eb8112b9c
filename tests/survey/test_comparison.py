"""`compare`: its scores, its folds, its default models and its verdict."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import noe_ref as noe
from noe_ref.survey import comparison, folds, full_table
from noe_ref.survey.full_table import is_dense
from tests.support import assert_close
from tests.survey.test_measures import POLL, simulated

RIVALS = ["order-free", "repetition", "latent", "latent-repetition", "markov", "hidden-markov"]
SIZED = [name + ":2" * ("latent" in name or "hidden" in name) for name in RIVALS]
QUICK = {"resamples": 0, "restarts": 4}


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


def test_one_saturated_model_has_one_row_and_every_model_a_definition():
    result = noe.compare(POLL, folds=0, resamples=0, restarts=8)
    assert [name for name, score in result.distinct.items() if score.df == 0] == ["saturated"]
    assert result.same_as == {
        **dict.fromkeys(["markov", "hidden-markov:2", "instrument:2"], "saturated"),
        **{"latent:2": "order-free", "latent-repetition:2": "repetition"},
    }
    assert min(result.scores, key=lambda name: result.scores[name].bic) == "rotation"
    definitions = {score.definition for score in result.scores.values()}
    assert len(definitions) == len(result.scores) == 12
    assert "one of 2 states" in result.scores["hidden-markov:2"].definition
    assert (result.verdict.obstacles, result.contrasts) == ((), [])


def test_models_that_are_asked_for_keep_their_rows_and_get_distinct_names():
    class Mine(noe.MarkovModel):
        """A chain of my own."""

    models = ["saturated", Mine(2), "markov", "markov", noe.PaperModel(2, 1), "paper"]
    scores = noe.compare(POLL, models, folds=0, **QUICK).distinct
    assert list(scores) == ["saturated", "Mine", "markov", "paper", "paper#2"]
    assert scores["Mine"].definition == "A chain of my own."


def test_a_quantum_source_wins_only_if_its_rivals_took_part():
    model = noe.PaperModel(4)
    tasks = simulated(model, model.init(0), 600)
    result = noe.compare(tasks, [*SIZED, "saturated", "paper"], folds=2, **QUICK)
    assert (result.verdict.winners, len(result.verdict.rivals)) == (("paper",), 7 + 4)
    gain = result.scores["order-free"].held_out - result.scores["paper"].held_out
    assert_close(result.contrasts[0].gain, gain, 1e-12)
    verdict = noe.compare(tasks, ["order-free", "paper"], folds=2, **QUICK).verdict
    assert (verdict.winners, verdict.leaders) == ((), ("paper",))
    assert verdict.obstacles == tuple(f"{x} was not fitted" for x in [*RIVALS[1:], "saturated"])


def test_a_classical_source_is_said_to_win():
    parity = [[40, 5, 5, 40, 5, 40, 40, 5]] * 6  # no chain of neighbours can give this
    tasks = noe.Tasks.from_counts(noe.all_orders(3), parity, "question")
    verdict = noe.compare(tasks, ["order-free", "paper"], **QUICK).verdict
    assert (verdict.leaders, verdict.classical_winners) == ((), ("order-free",))


def test_a_latent_attitude_is_no_win_for_the_instrument():
    rng = np.random.default_rng(0)
    orders = rng.permuted(np.tile(np.arange(10), (600, 1)), axis=1)
    yes = rng.random(orders.shape) < np.where(rng.random((600, 1)) < 0.5, 0.2, 0.8)
    models = [*SIZED[2:], "instrument"]
    result = noe.compare(noe.Tasks.from_answers(orders, yes), models, folds=2, **QUICK)
    assert [c.classical for c in result.contrasts if c.beats] == ["markov"]
    assert result.verdict.obstacles == ()  # the joint tables are too large to matter


def test_one_slip_is_no_win_and_has_a_rival_that_allows_it():
    counts = [[150, 1, 50, 0, 0, 30, 0, 70], [150, 0, 30, 0, 0, 50, 0, 70]]
    tasks = noe.Tasks.from_counts([[0, 1, 0], [1, 0, 1]], counts, "asked")
    result = noe.compare(tasks, folds=2, **QUICK)
    assert list(result.skipped) == ["order-free", "repetition"]
    assert "probability 0 to a change of mind" in result.skipped["order-free"]
    assert (result.verdict.leaders, result.verdict.obstacles) == ((), ())
    assert_close(result.scores["careless"].flip_rate.value, 1 / 601, 2e-4)
    assert_close(result.scores["careless"].careless_rate.value, 1 / 601, 2e-4)


@pytest.mark.parametrize("name", ["markov", "latent:8", "instrument:2"])
def test_a_sparse_table_holds_out_people_whom_no_start_has_seen(name):
    """No model predicts coins better than chance, however well it fits them."""
    coins = noe.OrderFreeModel(5)
    result = noe.compare(simulated(coins, np.ones(32), 60), [name], folds=2, **QUICK)
    score = result.scores[name]
    assert -score.fit.log_likelihood / 60 < 5 * np.log(2) - 0.1
    assert score.held_out > 5 * np.log(2) + 0.1
    assert score.pvalue is None


@pytest.mark.parametrize("people", [1, 20], ids=["sparse", "dense"])
def test_the_held_out_loss_of_weighted_ratings_with_dropout_by_counting(people):
    scales = [noe.Scale.rating([1, 2, 3]), noe.Scale.yes_no()]
    answers = [*np.ndindex(3, 2), (0, None)]
    counts, w = people * np.array([4, 3, 5, 4, 3, 6, 4]), np.arange(1.0, 8)
    tasks = noe.Tasks.from_answers([0, 1], answers, None, counts, scales=scales, weights=w)
    tests, _ = folds.splits(tasks, "respondents", 3, np.random.default_rng(0))
    (first, second), counts, total = tasks.responses.answers.T, tasks.responses.counts, 0
    assert (tests.sum(axis=0) == counts).all()
    for test in tests:
        kept, n = (counts - test) * tasks.weights / counts, (counts - test).sum()
        p = (np.bincount(first, kept) / kept.sum())[first]
        p *= np.where(second < 0, 1, kept / np.bincount(first, kept * (second >= 0))[first])
        p = (n * p + np.where(second < 0, 1 / 3, 1 / 6)) / (n + 1)
        total -= test * tasks.weights / counts @ np.log(p)
    score = noe.compare(tasks, ["markov"], folds=3, resamples=0).scores["markov"]
    assert full_table.is_dense(tasks) == (people == 20)
    assert_close(score.held_out, total / tasks.weights.sum(), 2e-4)


def test_ratings_have_the_degrees_of_freedom_of_their_table():
    counts = np.random.default_rng(0).integers(10, 60, (2, 12))
    scales = [noe.Scale.rating(range(4)), noe.Scale.categories("abc")]
    tasks = noe.Tasks.from_counts(noe.all_orders(2), counts, "question", scales=scales)
    score = noe.compare(tasks, ["order-free"], folds=0).scores["order-free"]
    expected = stats.chi2_contingency(counts, lambda_="log-likelihood")
    assert_close([score.fit.deviance, score.pvalue, score.df], expected[:3], 1e-6)


def test_weights_that_carry_nothing_only_shrink_the_sample():
    order, answers, counts = (np.repeat(x, 2, axis=0) for x in POLL.responses)
    tasks = noe.Tasks.from_answers(POLL.orders[order], answers, None, counts, weights=[1, 3] * 8)
    result = noe.compare(tasks, ["order-free"], folds=0)
    score, deviance = result.scores["order-free"], 2 * noe.order_effect_test(POLL).statistic / 1.25
    expected = [1.25, stats.chi2.sf(deviance, 3), deviance + 6, deviance + 3 * np.log(1758 / 1.25)]
    assert_close([result.design_effect, score.pvalue, score.aic, score.bic], expected, 1e-6)


BOTH_WAYS = [(order, x) for order in ((0, 1), (1, 0)) for x in np.ndindex(2, 2)]


@pytest.mark.parametrize(
    ("rows", "cut", "free"),
    [
        ([*BOTH_WAYS, ((0,), (0,)), ((0,), (1,))], 0, 7),
        ([*BOTH_WAYS, ((0,), (0,)), ((0,), (1,))], 2, 6),
        ([*BOTH_WAYS, ((0, 1), (0, None))], 0, 6),
        ([*BOTH_WAYS, ((0, 1), (None, 0)), ((0, 1), (None, 1))], 0, 7),
        ([((0, 1), (None, 0)), ((0, 1), (None, 1)), ((1,), (0,)), ((1,), (1,))], 0, 2),
    ],
    ids=["alone", "cut short", "dropout", "a gap", "a lead-in"],
)
def test_degrees_of_freedom_count_what_can_be_seen(rows, cut, free):
    is_cut = np.arange(len(rows)) >= len(rows) - cut
    tasks = noe.Tasks.from_answers(
        *zip(*rows, strict=True), None, 30 + np.arange(len(rows)), cut_short=is_cut
    )
    score = noe.compare(tasks, ["order-free"], resamples=0).scores["order-free"]
    assert score.parameters + score.df == free
    if full_table.has_skips(tasks):
        assert (score.pvalue, len(rows), free) == (None, 10, 7)
    else:
        assert_close(score.pvalue, stats.chi2.sf(score.fit.deviance, score.df), 1e-12)


@pytest.mark.parametrize(
    ("counts", "dense"),
    [
        ([[10] * 4, [5, 5, 5, 25]], True),
        ([[10] * 4, [5, 5, 5, 24]], False),
        ([[10] * 4, [4, 5, 5, 26]], True),
        ([[10] * 4, [4, 4, 5, 27]], False),
    ],
)
def test_a_table_is_dense_with_ten_people_a_cell_and_few_cells_under_five(counts, dense):
    assert full_table.is_dense(noe.Tasks.from_counts(noe.all_orders(2), counts, "asked")) == dense


def test_a_model_that_cannot_give_the_answers_is_skipped_with_its_reason():
    tasks = noe.Tasks.from_counts([[0, 1, 0], [1, 0, 1]], np.full((2, 8), 20), "asked")
    result = noe.compare(tasks, ["order-free", "markov"], resamples=0)
    assert list(result.scores) == ["markov"]
    assert "probability 0 to a change of mind" in result.skipped["order-free"]


@pytest.mark.parametrize(("people", "has_interval"), [(29, False), (30, True)])
def test_a_tiny_sample_gets_no_interval(people, has_interval):
    result = noe.compare(POLL, ["markov"], max_respondents=people, folds=0)
    assert result.tasks.totals.sum() == people
    assert (result.scores["markov"].flip_rate.low is not None) == has_interval


@pytest.mark.parametrize(("restarts", "once"), [(1, True), (32, False)])
def test_an_optimum_that_one_restart_found_is_marked(restarts, once):
    result = noe.compare(POLL, ["paper"], restarts=restarts, folds=0, resamples=0)
    assert result.scores["paper"].found_once == once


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


def test_models_share_a_row_if_they_have_one_size_and_fit_and_are_of_one_kind():
    score = noe.compare(POLL, ["markov"], folds=0, resamples=0).scores["markov"]

    def like(model, parameters, aic):
        best = replace(score.fit, model=model)
        return replace(score, fit=best, parameters=parameters, df=6 - parameters, aic=aic)

    chain, qubit = noe.MarkovModel(2), noe.QubitModel(2)
    scores = {"a": like(chain, 4, 9), "b": like(chain, 4, 9.005), "quantum": like(qubit, 4, 9)}
    scores |= {"worse": like(chain, 4, 9.02), "larger": like(chain, 5, 9)}
    scores |= {"full": like(chain, 6, 12), "any": like(qubit, 6, 12)}
    assert comparison._same_fits(scores) == {"b": "a", "any": "full"}


def test_models_may_be_given_names_of_ones_own():
    poll = noe.load("clinton-gore")
    found = noe.compare(poll, {"fixed": noe.OrderFreeModel(2)}, folds=0, resamples=0)
    assert repr(found) == "<Comparison on 879 respondents: fixed G² 10.16>"
    assert repr(noe.compare(poll, [])) == "<Comparison on 879 respondents: no models>"
    with pytest.raises(ValueError, match="tasks"):
        noe.compare(poll, {"small": noe.OrderFreeModel(1)})


def test_no_bar_is_shown_unless_asked_for(monkeypatch):
    shown = []
    bar = comparison.progress_bar
    monkeypatch.setattr(comparison, "progress_bar", lambda *x: shown.append(x[2]) or bar(*x))
    noe.compare(noe.load("clinton-gore"), [])
    assert shown == [False]


def test_orders_that_were_all_cut_short_form_no_dense_table():
    answers = noe.all_answers([2, 2])
    for cut_short in True, False:
        tasks = noe.Tasks.from_answers([0, 1], answers, counts=[50] * 4, cut_short=[cut_short] * 4)
        assert is_dense(tasks) != cut_short
