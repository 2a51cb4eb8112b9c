import numpy as np
import pytest
from scipy import stats

import noe_ref as noe
from noe_ref.data.binning import binned
from tests.support import assert_close

BOTH = np.array([[0, 1], [1, 0]])


def two_questions(b_first, a, b, scale=None, **options):
    """A survey from each person's order, and their answers by question."""
    orders = BOTH[b_first]
    answers = np.take_along_axis(np.column_stack([a, b]), orders, axis=1)
    return noe.Tasks.from_answers(orders, answers, "AB", scales=scale and [scale] * 2, **options)


def ratings(n, seed=0):
    rng = np.random.default_rng(seed)
    b_first, a = np.arange(n) % 2, rng.integers(5, size=n)
    return b_first, a, np.where(rng.random(n) < 0.3 + 0.3 * b_first, a, rng.integers(5, size=n))


def test_a_share_gets_newcombes_interval_and_the_pooled_test():
    clinton, gore = noe.effect_sizes(noe.load("clinton-gore"))
    first, later = 329 / 432, 298 / 447
    a, b = (stats.binomtest(*x).proportion_ci(method="wilson") for x in ((329, 432), (298, 447)))
    low, high = np.hypot(later - b.low, a.high - first), np.hypot(b.high - later, first - a.low)
    assert (gore.question, gore.contrast, gore.n) == ("Gore", "later - first", (432, 447))
    assert_close([*gore.values, gore.difference], [first, later, later - first])
    assert_close(gore.interval, [later - first - low, later - first + high], 1e-12)
    p = stats.chi2_contingency([[329, 103], [298, 149]], correction=False).pvalue
    assert_close([gore.pvalue, gore.adjusted_pvalue], [p, 2 * p], 1e-12)
    assert clinton.adjusted_pvalue == clinton.pvalue


def test_a_mean_gets_welchs_interval_from_the_values_of_the_levels():
    (b_first, a, b), values = ratings(200), np.array([0, 1, 2, 5, 10])
    effect = noe.effect_sizes(two_questions(b_first, a, b, noe.Scale.rating(values)))[0]
    welch = stats.ttest_ind(values[a[b_first == 1]], values[a[b_first == 0]], equal_var=False)
    assert effect.measure == "mean"
    assert_close(
        [*effect.interval, effect.pvalue], [*welch.confidence_interval(), welch.pvalue], 1e-12
    )


def test_two_people_who_happen_to_agree_prove_nothing():
    a = np.append([3, 3], np.arange(300) % 5)
    tasks = two_questions(1 * (np.arange(302) > 1), a, a, noe.Scale.rating(range(5)))
    assert noe.effect_sizes(tasks)[0].pvalue > 0.3


def test_an_answer_off_the_scale_gets_a_share_and_stays_out_of_the_mean():
    scale = noe.Scale.rating([1, 2, np.nan], ["1", "2", "dk"])
    counts = [[10, 30, 0], [10, 10, 20]]
    a = np.repeat(np.tile(range(3), 2), np.ravel(counts))
    mean, dk, *_ = noe.effect_sizes(two_questions(np.repeat([0, 1], 40), a, a, scale))
    assert (mean.n, mean.values) == ((40, 20), (1.75, 1.5))
    assert (dk.measure, dk.n, dk.values) == ("share of dk", (40, 40), (0, 0.5))


def test_each_p_tests_the_shares_beside_it():
    """Q2 gets 80% after Q0 and 20% after Q1: its context matters, but first and later are equal."""
    orders = noe.all_orders(3)
    before = np.where(orders[:, 0] == 2, -1, orders[range(6), (orders == 2).argmax(axis=1) - 1])
    yes = np.array([0.8, 0.2, 0.5])[before]
    counts = np.tile(np.column_stack([1 - yes, yes]) * 100, 4).round()
    tasks = noe.Tasks.from_counts(orders, counts, "question")
    assert_close([(x.difference, x.pvalue) for x in noe.effect_sizes(tasks)], [(0, 1)] * 3)
    assert noe.question_tests(tasks)[2].pvalue < 1e-50


@pytest.mark.parametrize(
    ("orders", "contrasts"),
    [
        ([[2], [0, 2]], ["later - first"]),
        ([[0, 2], [1, 2]], ["after L2 - after L1"]),
        ([[0, 3, 2], [1, 3, 2]], ["after L2 - after L1"]),
        ([[2], [0, 2], [1, 2]], ["after L1 - first", "after L2 - first"]),
        ([[3, 2, 0], [3, 0, 2]], ["later - first"]),
        ([[0, 1, 2, 3], [1, 0, 3, 2]], ["later - earliest"]),
    ],
)
def test_designs_with_lead_ins(orders, contrasts):
    """T gets 20% yes in the first order, and 80% in the others."""
    answers = [[said * (q == 2) for q in order] for order in orders for said in (0, 1)]
    counts = [80, 20] + [20, 80] * (len(orders) - 1)
    twice = [order for order in orders for _ in range(2)]
    tasks = noe.Tasks.from_answers(twice, answers, ["L1", "L2", "T", "X"], counts)
    effects = [x for x in noe.effect_sizes(tasks) if x.question == "T"]
    assert [x.contrast for x in effects] == contrasts
    assert_close([x.difference for x in effects], [0.6] * len(effects))
    whole = stats.chi2_contingency(np.reshape(counts, (-1, 2)), False, "log-likelihood")
    assert_close(noe.order_effect_test(tasks).statistic, whole.statistic, 1e-9)


def test_a_lead_in_needs_no_answer():
    scales = [noe.Scale.lead_in(), noe.Scale.yes_no()]
    orders, answers = [[1], [1], [0, 1], [0, 1]], [[0], [1], [None, 0], [None, 1]]
    tasks = noe.Tasks.from_answers(orders, answers, "LT", [80, 20, 20, 80], scales=scales)
    found = noe.analyse(tasks, [])
    assert_close([x.difference for x in found.effects], [0.6])
    assert (found.order_effect.method, found.nonresponse.partial) == ("chi-squared", (0, 0))


def test_the_change_in_correlation():
    b_first, a, b = ratings(1200)
    (change,) = noe.correlation_changes(two_questions(b_first, a, b, noe.Scale.rating(range(5))))
    groups = [np.stack([a, b])[:, b_first == k] for k in (0, 1)]
    r = [np.corrcoef(group)[0, 1] for group in groups]
    assert_close([*change.values, change.difference], [*r, r[1] - r[0]], 1e-12)
    gap = np.diff(np.arctanh(r))[0]
    assert_close(stats.norm.isf(change.normal_pvalue / 2), gap / np.sqrt(2 / 597), 1e-9)
    without_one = [[np.corrcoef(np.delete(x, k, 1))[0, 1] for k in range(600)] for x in groups]
    errors = np.sqrt(599 * np.var([np.arctanh(without_one), without_one], axis=2).sum(axis=1))
    assert_close(stats.norm.isf(change.pvalue / 2) * errors[0] / gap, 1, 0.005)  # the jackknife
    assert_close(np.diff(change.interval)[0] / (2 * 1.96 * errors[1]), 1, 0.005)


def test_a_change_in_the_correlation_of_skewed_ratings_holds_its_level():
    rng, b_first, alarms = np.random.default_rng(0), 1 * (np.arange(300) >= 30), 0
    for _ in range(300):
        felt = 0.6**0.5 * rng.normal(size=300) + 0.4**0.5 * rng.normal(size=(2, 300))
        a, b = np.digitize(felt, stats.norm.ppf([0.02, 0.04, 0.08, 0.2]))
        changes = noe.correlation_changes(two_questions(b_first, a, b, noe.Scale.rating(range(5))))
        alarms += any(change.pvalue <= 0.05 for change in changes)
    assert alarms <= stats.binom.isf(0.001, 300, 0.05)


def test_weights_agree_with_r():
    """The values are from svyttest and svychisq, in version 4.1.1 of R's survey package.

    R scales a variance by n / (n - 1) for the whole sample, and Welch for each group.
    """
    k = np.arange(600)
    a, b = (k * k // 7 + (k % 6 == 1)) % 3, k // 5 % 2
    weights = 1 + k % 7 * (1 + a) / 2
    rated = two_questions(k % 2, a, b, noe.Scale.rating(range(3)), weights=weights)
    mean = noe.effect_sizes(rated)[0]
    assert_close(mean.difference, -0.076567454, 1e-9)
    assert_close([*mean.interval, mean.pvalue], [-0.218928, 0.065793, 0.291264], 1e-3)
    share = noe.effect_sizes(two_questions(k % 2, a == 2, b, weights=weights))[0]
    assert_close([*share.interval, share.pvalue], [-0.231701, -0.049213, 0.002608], 3e-3)
    tests = noe.order_effect_test(rated), noe.question_tests(rated)[0]
    assert_close(*stats.norm.isf([[x.pvalue for x in tests], [1.0855e-8, 1.9718e-7]]), 0.2)


def test_a_small_weighted_group_is_no_more_precise_than_kish_says():
    k = np.arange(200)
    weights = np.where(k % 10 < 4, 1.0, 10)  # those who say yes are light, which looks precise
    effect = noe.effect_sizes(two_questions(k % 2, k % 10 < 4, k < 0, weights=weights))[0]
    kish, p, z = 640**2 / 6040, 40 / 640, stats.norm.isf(0.025)
    kish *= (stats.t.isf(0.025, 99) / stats.t.isf(0.025, kish**2 / 100 - 1)) ** 2
    half = z * np.sqrt(kish * p * (1 - p) + z**2 / 4) / (kish + z**2)
    centre = (kish * p + z**2 / 2) / (kish + z**2)
    assert_close(effect.interval[1], np.hypot(centre + half - p, p - centre + half), 1e-12)


def test_weights_that_are_all_alike_change_nothing():
    columns, scale = ratings(300), noe.Scale.rating(range(5))
    plain, heavy = (two_questions(*columns, scale, weights=w) for w in (None, np.full(300, 7e3)))
    assert_close(*(noe.effect_sizes(x)[0].interval for x in (plain, heavy)), 1e-12)
    assert_close(*(noe.order_effect_test(x).pvalue for x in (plain, heavy)), 1e-12)


def test_a_slider_is_raw_for_the_effects_and_binned_for_the_rest():
    k = np.arange(180)
    a, scale = k // 2, noe.Scale.slider(np.arange(90) ** 2)
    tasks = two_questions(k % 2, a, a[::-1], scale, weights=1 + k % 2)
    coarse, found = binned(tasks), noe.analyse(tasks, ["order-free"], resamples=0)
    assert coarse.scales[0].labels == ("0 to 841", "900 to 3481", "3600 to 7921")
    assert coarse.counts.tolist() == [[0, 0, 30, 0, 30, 0, 30, 0, 0]] * 2
    assert sorted(set(coarse.squared_weights)) == [30, 120]
    assert_close(found.effects[0].values, [np.mean(np.arange(90) ** 2)] * 2, 1e-9)
    assert "(0 to 841; 900 to 3481; 3600 to 7921)" in " ".join(str(found).split())


def test_an_effect_prints_in_one_line():
    effect = noe.Effect("A", "mean", ("x", "y"), (1, 3), (1000, 20), 2, (1.5, 2.5), 0.012, 0.5)
    assert (
        str(effect) == "A, mean, y - x: +2.000 (95%: +1.500 to +2.500), n = 1,000 and 20, p = 0.012"
    )


@pytest.mark.parametrize("moving", range(3))
def test_a_question_that_moves_is_no_lead_in(moving):
    a, b = {0, 1, 2} - {moving}
    orders = [[3], [a, 3], [moving, 3], [b, moving]]
    tasks = noe.Tasks.from_answers(orders, [[0] * len(order) for order in orders], "KLMT")
    assert [x.contrast for x in noe.effect_sizes(tasks) if x.question == "T"] == ["later - first"]


@pytest.mark.parametrize(("n", "is_floored"), [(200, True), (208, False)])
def test_few_people_have_a_correlation_no_surer_than_fishers(n, is_floored):
    """Answers on a cross are never both extreme, which makes r look very precise."""
    a, b = np.resize([[0, 2], [4, 2], [2, 0], [2, 4], [1, 1], [3, 3], [2, 2], [2, 2]], (n, 2)).T
    tasks = two_questions(np.repeat([0, 1], n), [*a, *a], [*b, *4 - b], noe.Scale.rating(range(5)))
    (change,) = noe.correlation_changes(tasks)
    assert (change.n, change.pvalue == change.normal_pvalue) == ((n, n), is_floored)


@pytest.mark.parametrize(
    ("scale", "measures"),
    [
        (noe.Scale.categories("xy"), ["share of y"]),
        (noe.Scale.categories("xyz"), ["share of x", "share of y", "share of z"]),
        (noe.Scale.rating([1, 2, np.nan, np.nan], "12xy"), ["mean", "share of x", "share of y"]),
    ],
)
def test_every_answer_that_is_on_no_scale_gets_a_share_unless_it_is_one_of_two(scale, measures):
    a = np.arange(48) // 2 % scale.n_levels
    effects = noe.effect_sizes(two_questions(np.arange(48) % 2, a, a, scale))
    assert [x.measure for x in effects if x.question == "A"] == measures


def test_a_lead_in_whose_answers_cannot_be_used_hides_no_other():
    """After L2, everybody who said no stopped."""
    orders = np.repeat([[0, 3], [1, 3], [2, 3]], 2, axis=0)
    answers = [[1, 1], [0, 0], [1, 1], [0, None], [1, 1], [0, 1]]
    tasks = noe.Tasks.from_answers(orders, answers, ["L1", "L2", "L3", "T"], [20] * 6)
    assert [(x.contrast, x.difference) for x in noe.effect_sizes(tasks)] == [
        ("after L3 - after L1", 0.5)
    ]


@pytest.mark.parametrize("values", [[-3, -2, -1], [1, 2, 3]])
def test_a_rating_that_never_varies_has_no_test_of_its_mean(values):
    scales = [noe.Scale.rating(values)] * 2
    tasks = noe.Tasks.from_answers([[0, 1], [1, 0]], [[1, 1]] * 2, counts=[9, 9], scales=scales)
    assert noe.effect_sizes(tasks) == []
