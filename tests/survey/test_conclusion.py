import dataclasses

import numpy as np
import pytest

import noe_ref as noe
from noe_ref.survey.verdict import Verdict
from tests.support import assert_close

BOTH, POLL = [[0, 1], [1, 0]], noe.load("clinton-gore")


def simulated(model, params, n):
    rng = np.random.default_rng(0)
    orders = rng.permuted(np.tile(np.arange(model.n_questions), (n, 1)), axis=1)
    return noe.Tasks.from_answers(orders, model.sample(params, orders, n, rng))


def words(analysis):
    return " ".join(str(analysis).split())


@pytest.fixture(scope="module")
def fitted():
    return noe.analyse(POLL, ["order-free", "repetition", "qubit"], resamples=0)


def test_the_conclusion_on_clinton_and_gore(fitted):
    order, qq, models, _ = fitted.conclusion()
    assert order == "Order matters (p = 0.017). It is clearest in the answers to Gore."
    assert "not rejected (p = 0.91; q is known to ±0.055)" in qq
    assert "Grand reciprocity fails" in qq
    assert models.startswith("AIC and BIC prefer repetition. The data reject order-free and qubit")
    assert "Gore yes 76.2% 66.7% -9.5 -15.4 to -3.5 432 + 447 0.0037" in words(fitted)
    assert "order-free (classical): " in words(fitted)


def test_the_verdict_turns_at_five_percent():
    counts = np.array([[56, 23, 26, 41], [45, 42, 15, 52]])  # Q0 gets 46% yes and then 61%
    below = counts + np.array([[3, 0, 0, 0], [0] * 4])
    no, yes = (noe.analyse(noe.Tasks.from_counts(BOTH, x, "asked"), []) for x in (counts, below))
    assert no.conclusion()[0].startswith("No order effect was detected (p = 0.051)")
    assert "Taken alone, the shift in Q0" in no.conclusion()[0]
    assert 0.025 < yes.order_pvalue < 0.05
    assert yes.conclusion()[0].startswith("Order matters")


@pytest.mark.parametrize(
    ("verdict", "sentence"),
    [
        (Verdict(("q",), ("q",), ("a", "b"), (), ()), "q beats the classical a and b."),
        (Verdict((), ("q",), ("a",), ("b was not fitted",), ()), "is claimed: b was not fitted."),
        (Verdict((), (), ("a",), (), ("a",)), "is beaten by the classical a."),
        (Verdict((), (), ("a",), (), ()), "clearly better than the classical rivals."),
    ],
)
def test_a_win_is_claimed_only_as_the_comparison_allows(fitted, verdict, sentence):
    comparison = dataclasses.replace(fitted.comparison, verdict=verdict)
    assert dataclasses.replace(fitted, comparison=comparison).conclusion()[2].endswith(sentence)


def test_qq_rules_out_projectors_only_for_two_true_answers():
    """A projective model in three dimensions breaks QQ once two of its outcomes are merged."""
    model = noe.ProjectiveModel(2, 3, levels=3)
    table = (model.distributions(model.init(0), BOTH) * 1e6).round().reshape(2, 3, 3)
    merged = np.add.reduceat(np.add.reduceat(table, [0, 1], 1), [0, 1], 2).reshape(2, 4)
    for counts, scale, is_ruled_out in [
        (merged, noe.Scale.yes_no(), True),
        (merged, dataclasses.replace(noe.Scale.yes_no(), merged=True), False),
        (table.reshape(2, 9), noe.Scale.categories("xyz"), False),
    ]:
        found = noe.analyse(noe.Tasks.from_counts(BOTH, counts, "asked", scales=[scale] * 2), [])
        assert ("no projective model of any dimension" in words(found)) == is_ruled_out
        assert bool(found.reciprocity.df) == is_ruled_out


def test_single_questions_find_an_effect_when_no_order_is_shared():
    model = noe.MarkovModel(12)
    found = noe.analyse(simulated(model, model.init(0), 200), [])
    assert found.order_effect.pvalue == 1
    assert len(found.tests_of_order) == 3
    assert found.order_pvalue == 3 * min(found.question_pvalues.min(), found.carry_over.pvalue)
    assert found.conclusion()[0].startswith("Order matters")


def test_repeating_is_found_though_it_moves_no_share():
    model = noe.RepetitionModel(8)
    found = noe.analyse(simulated(model, np.ones(model.shape), 400), [])
    assert found.carry_over.z > 5
    assert found.conclusion()[0].startswith("Order matters")
    assert found.conclusion()[0].endswith("agree more when they are neighbours.")


def test_a_question_that_only_some_orders_ask_joins_the_verdict():
    counts = [[90, 10, 90, 10], [10, 90, 10, 90], [50] * 4]
    found = noe.analyse(noe.Tasks.from_counts([[0, 2], [1, 2], [0, 3]], counts, "asked"), [])
    assert found.order_effect.method == "none"
    assert found.conclusion()[0].endswith("in the answers to Q2.")


def test_a_change_in_correlation_alone_is_named():
    counts, scale = [[60, 20, 20, 60], [40] * 4], noe.Scale.rating([1, 2])
    found = noe.analyse(noe.Tasks.from_counts(BOTH, counts, "asked", "AB", scales=[scale] * 2), [])
    assert [*found.tests_of_order] == ["the whole table", "the shifts", "the correlations"]
    assert found.conclusion()[0].endswith("It shows in the correlation of A and B.")


def test_a_repeat_counts_as_a_flip_and_not_as_a_later_answer():
    orders, answers = [[0, 1, 0], [0, 1, 0], [1, 0, 0]], [[1, 1, 0], [1, 0, 1], [0, 0, 1]]
    found = noe.analyse(noe.Tasks.from_answers(orders, answers, counts=[3, 9, 5]), [])
    assert (found.flips.flips, found.flips.runs, found.effects[0].n) == (3, 12, (12, 5))


def test_one_order_gives_the_flips_beside_each_models():
    answers = [[1, 1, 0], [1, 1, 1], [0, 0, 0], [0, 1, 0]]
    tasks = noe.Tasks.from_answers([0, 1, 0], answers, counts=[10, 30, 30, 30])
    found = noe.analyse(tasks, ["careless"], resamples=0)
    assert_close(found.flips.interval, [0.0552, 0.1744], 1e-4)  # Wilson's, for 10 of 100
    assert "(observed) 10.0% (5.5% to 17.4%) careless " in words(found)
    assert found.conclusion()[0].endswith("everyone had the same order.")


def test_a_tiny_sample_gets_no_confident_ranking():
    tasks = noe.Tasks.from_counts(BOTH, [[0, 1, 0, 0], [1, 1, 0, 1]], "asked")
    assert "AIC and BIC are unreliable" in words(noe.analyse(tasks, ["order-free", "markov"]))


def test_a_sample_is_fitted_and_everyone_is_tested():
    found = noe.analyse(POLL, ["markov"], max_respondents=100, resamples=0)
    assert round(found.order_effect.statistic, 2) == 10.16
    assert "a random 100 of the respondents" in words(found)


def test_a_doubtful_fit_is_reported(fitted):
    score = fitted.comparison.scores["qubit"]
    stuck = dataclasses.replace(score.fit, converged=False)
    scores = {"qubit": dataclasses.replace(score, fit=stuck, found_once=True)}
    found = dataclasses.replace(
        fitted, comparison=dataclasses.replace(fitted.comparison, scores=scores)
    )
    assert "qubit (not converged)" in words(found)
    assert found.conclusion()[-2].startswith("Not converged")
    assert "Only one restart reached the best G² of qubit" in found.conclusion()[-2]


def test_the_effects_say_where_order_matters_before_the_tests_of_neighbours_do():
    """Both shifts are clear, and A's is the larger. Only B's follows a question that differs."""
    found = noe.analyse(
        noe.Tasks.from_counts(BOTH, [[400, 0, 0, 100], [150, 50, 150, 150]], "question", "AB"), []
    )
    assert found.conclusion()[0].endswith("It is clearest in the answers to A and B.")
    muted = [dataclasses.replace(x, pvalue=1.0) for x in found.by_question]
    assert dataclasses.replace(found, by_question=muted).conclusion() == found.conclusion()


@pytest.mark.parametrize(("people", "is_doubted"), [(29, True), (30, False)])
def test_the_criteria_need_ten_people_for_each_parameter(fitted, people, is_doubted):
    free = fitted.comparison.scores["order-free"]
    scores = {
        "a": free,
        "b": dataclasses.replace(free, aic=free.aic + 1.9, bic=free.bic - 1, parameters=2),
        "c": dataclasses.replace(free, aic=free.aic + 2.1, pvalue=None, parameters=9),
    }
    tasks = POLL.recounted([people, 0, 0, 0, 0, 0, 0, 0])
    comparison = dataclasses.replace(fitted.comparison, scores=scores, tasks=tasks, contrasts=[])
    doubt = f"With {people} respondents for 3 parameters, AIC and BIC are unreliable. " * is_doubted
    assert dataclasses.replace(fitted, comparison=comparison).conclusion()[2] == (
        "AIC prefers a, and BIC b. The lead in AIC over b is under 2, which is slight. "
        f"{doubt}The data reject a and b as a full account."
    )


def test_a_win_with_no_order_effect_says_so(fitted):
    verdict = Verdict(("p", "q"), ("p", "q"), ("a",), (), ())
    comparison = dataclasses.replace(fitted.comparison, verdict=verdict)
    flat = dataclasses.replace(fitted.order_effect, pvalue=0.5)
    said = dataclasses.replace(fitted, comparison=comparison, order_effect=flat).conclusion()
    assert said[2].endswith(
        "p and q beat the classical a, though there may be no order effect to explain."
    )
    assert said[-1].startswith("A good fit describes the answers.")


def test_several_swaps_are_counted():
    counts = np.full((6, 8), 50)
    assert "(least corrected p = 1.0; q is known to ±0.069 at best)" in words(
        noe.analyse(noe.Tasks.from_counts(noe.all_orders(3), counts, "asked"), [])
    )
    counts[0] = [100, 0, 0, 100] * 2  # the last two answers of A, B, C agree
    found = noe.analyse(noe.Tasks.from_counts(noe.all_orders(3), counts, "asked"), [])
    assert found.conclusion()[1].startswith(
        "The QQ equality fails at 1 of 6 swaps (least corrected"
    )
    (worst,) = found.qq.strongest(1)
    assert (worst.prefix, worst.pair, worst.q) == ((0,), (1, 2), -0.5)
    assert found.qq.pairs.tolist() == [[*test.pair] for test in found.qq.strongest(6)]


@pytest.mark.parametrize(
    ("orders", "scale", "start"),
    [
        ([[0, 1]], noe.Scale.yes_no(), "The QQ equality cannot be tested"),
        (BOTH, noe.Scale("yes/no", ("n", "y"), merged=True), "The QQ equality does not apply"),
    ],
)
def test_why_qq_is_not_tested(orders, scale, start):
    tasks = noe.Tasks.from_counts(
        orders, [[9] * 4] * len(orders), "asked", scales=[scale, noe.Scale.yes_no()]
    )
    found = noe.analyse(tasks, [])
    assert found.conclusion()[1].startswith(start)
    assert dataclasses.astuple(found.flips) == (0, 0, None, None)


@pytest.mark.parametrize(("unordered", "is_said"), [(10, False), (11, True)])
def test_over_a_twentieth_left_out_is_mentioned(unordered, is_said):
    tasks = noe.Tasks.from_counts(BOTH, [[50] * 4] * 2, "asked")
    tasks.left_out_by_order = (
        *(noe.LeftOut("x", (k, 1 - k), 5) for k in (0, 1)),
        noe.LeftOut("no order recorded", None, unordered),
    )
    assert ("This assumes that the people" in noe.analyse(tasks, []).conclusion()[0]) == is_said


def test_the_fitted_table_is_weighted_to_as_many_people():
    tasks = noe.Tasks.from_answers([[0], [0], [1], [1]], [[0], [1], [0], [1]], weights=[2, 6, 4, 4])
    found = noe.analyse(tasks, ["markov", "saturated"], folds=0)
    assert [*found.fitted_counts(4)] == ["observed", "markov"]
    assert_close([*found.fitted_counts(4).values()], [[[0.5, 1.5], [1, 1]]] * 2, 1e-6)
    assert found.fitted_counts(3) == {}


def test_a_persons_runs_count_as_one_in_the_interval_of_the_flips():
    tasks = noe.Tasks.from_answers([0, 1, 0, 1], [[0, 0, 1, 1], [0] * 4], counts=[10, 90])
    flips = noe.analyse(tasks, []).flips
    assert (flips.flips, flips.runs, flips.rate) == (20, 200, 0.1)
    assert_close(flips.interval, [0.0552, 0.1744], 1e-4)  # Wilson's, for 10 of 100


def test_two_swaps_are_corrected_for():
    tasks = noe.Tasks.from_counts([*BOTH, [0, 2], [2, 0]], [[9] * 4] * 4, "asked")
    assert "least corrected" in noe.analyse(tasks, []).conclusion()[1]


@pytest.mark.parametrize(("deviance", "is_rejected"), [(12.5, False), (12.7, True)])
def test_hidden_states_are_rejected_only_on_all_the_degrees_of_freedom(deviance, is_rejected):
    """The table has 6, whose 5% point is 12.59."""
    found = noe.analyse(noe.load("clinton-gore"), ["latent:2"], folds=0, resamples=0)
    score = found.comparison.scores["latent:2"]
    found.comparison.scores["latent:2"] = dataclasses.replace(score, aic=deviance + 6)
    said = found.conclusion()[2]
    assert said.startswith("The data reject latent:2" if is_rejected else "The small p of latent:2")
