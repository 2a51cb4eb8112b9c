import itertools
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import noe_ref as noe
from noe_ref.survey.estimates import holm
from tests.support import assert_close

BOTH = [[0, 1], [1, 0]]


def g_test(table):
    return stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")


@pytest.mark.parametrize(
    ("name", "q", "z", "g"),
    [
        ("clinton-gore", -0.0031, -0.109, 10.16),
        ("gingrich-dole", -0.0031, -0.090, 4.44),
        ("white-black", -0.0189, -0.742, 73.00),
        ("rose-jackson", 0.1514, 5.303, 67.22),
        ("racial-hostility", 0.0757, 1.216, 28.73),
        ("affirmative-action", 0.0430, 0.831, 1.67),
    ],
)
def test_published_tables(name, q, z, g):
    (swap,), whole = noe.qq_tests(noe.load(name)), noe.order_effect_test(noe.load(name))
    assert (round(swap.q, 4), round(swap.z, 3), round(whole.statistic, 2)) == (q, z, g)
    assert whole.df == 3
    assert_close(swap.pvalue, 2 * stats.norm.sf(abs(swap.z)))


def test_a_dense_table_agrees_with_scipy():
    tasks = noe.d1([0.4, 0.5, 0.55]).draw(500, rng=0)
    ours, theirs = noe.order_effect_test(tasks), g_test(tasks.by_question() * 500)
    assert (ours.df, ours.resamples) == (35, 0)
    assert_close([ours.statistic, ours.pvalue], [theirs.statistic, theirs.pvalue], 1e-9)


def test_each_question_is_set_against_the_one_before():
    clinton, gore = noe.question_tests(noe.load("clinton-gore"))
    assert_close(clinton.pvalue, g_test([[239, 208], [254, 178]]).pvalue, 1e-12)
    assert_close(gore.pvalue, g_test([[298, 149], [329, 103]]).pvalue, 1e-12)


def test_only_orders_of_the_same_questions_are_compared():
    counts = np.array([[9, 20, 30, 40], [20, 20, 30, 30], [50, 9, 9, 9], [9, 9, 9, 50], [9] * 4])
    tasks = noe.Tasks.from_counts([*BOTH, [0, 2], [2, 0], [1, 2]], counts, "question")
    test = noe.order_effect_test(tasks)
    assert test.df == 6
    assert_close(test.statistic, g_test(counts[:2]).statistic + g_test(counts[2:4]).statistic, 1e-9)


def test_a_repeat_that_not_every_order_has_is_summed_out():
    counts = np.arange(16).reshape(2, 8) + 5
    repeats = noe.Tasks.from_counts([[0, 1, 0], [1, 0, 1]], counts, "asked")
    pairs = noe.Tasks.from_counts(BOTH, counts.reshape(2, 4, 2).sum(axis=2), "asked")
    assert_close(*(noe.order_effect_test(tasks).statistic for tasks in (repeats, pairs)), 1e-12)
    assert noe.qq_tests(repeats) == noe.qq_tests(pairs)


@pytest.mark.parametrize("counts", [[[3, 1, 0, 0], [0, 1, 2, 1]], [[40, 0, 0, 0], [37, 0, 2, 1]]])
def test_a_sparse_table_gets_the_p_value_of_every_shuffle(counts):
    counts = np.array(counts)
    columns = counts.sum(axis=0)
    counts, columns = counts[:, columns > 0], columns[columns > 0]
    exact = sum(
        stats.multivariate_hypergeom.pmf(row, columns, sum(row))
        for row in itertools.product(*(range(n + 1) for n in columns))
        if sum(row) == counts[0].sum()
        and g_test([row, columns - row]).statistic >= g_test(counts).statistic - 1e-9
    )
    padded = np.pad(counts, ((0, 0), (0, 4 - len(columns))))
    test = noe.order_effect_test(noe.Tasks.from_counts(BOTH, padded, "question"))
    assert test.resamples >= 999
    assert_close(test.pvalue, exact, 3 * np.sqrt(exact * (1 - exact) / test.resamples))


def test_shuffling_holds_the_level_where_chi_squared_does_not():
    rng, orders = np.random.default_rng(0), noe.all_orders(4)
    surveys = [noe.Tasks(orders, np.full((24, 16), 1 / 16)).draw(24, rng) for _ in range(60)]
    shuffled, asymptotic = (
        sum(noe.order_effect_test(s, resamples=n, rng=rng).pvalue <= 0.05 for s in surveys)
        for n in (99, 0)
    )
    assert shuffled <= 8 < 25 <= asymptotic


def test_people_alone_in_their_order_still_count_in_the_shuffle():
    orders = np.concatenate([noe.all_orders(4)[:10], noe.all_orders(4)[:1]])
    answers = np.repeat([[1]] + [[0]] * 8 + [[1]] * 2, 4, axis=1)
    test = noe.order_effect_test(noe.Tasks.from_answers(orders, answers), resamples=9999)
    assert_close(test.pvalue, (3 * 2 + 8 * 7) / (11 * 10), 0.015)  # the one pair agrees


def test_carry_over_is_the_excess_over_every_pairing_of_orders_with_opinions():
    rng = np.random.default_rng(0)
    orders, opinions = noe.all_orders(4)[rng.integers(9, size=30)], rng.integers(2, size=(30, 4))
    said = opinions[:, orders]  # person, somebody's order, position
    agree = (said[..., 1:] == said[..., :-1]).mean(axis=-1)
    t = agree.diagonal() - agree.mean(axis=0) - agree.mean(axis=1) + agree.mean()
    test = noe.carry_over_test(noe.Tasks.from_answers(orders, said[range(30), range(30)]))
    assert_close([test.excess, test.z], [t.mean(), t.sum() / np.linalg.norm(t)], 1e-12)
    assert noe.carry_over_test(noe.load("clinton-gore")) is None


def test_carry_over_needs_no_table_of_all_pairs():
    rng, n = np.random.default_rng(0), 5_000
    orders = rng.permuted(np.tile(np.arange(n), (6, 1)), axis=1)
    tasks = noe.Tasks.from_answers(orders, rng.integers(2, size=(6, n // 2)).repeat(2, axis=1))
    tracemalloc.start()
    test, peak = noe.carry_over_test(tasks), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    # Half of the neighbours agree for sure. A sixth of each mean is the person's own part in it.
    assert_close(test.excess, 0.25 * (1 - 1 / 6), 0.005)


def test_weights_count_like_people_in_the_estimates():
    rng = np.random.default_rng(0)
    orders, answers = noe.all_orders(3)[rng.integers(6, size=90)], rng.integers(2, size=(90, 3))
    many, weighted = (
        noe.Tasks.from_answers(orders, answers, **{name: 1 + answers[:, 0] * 4})
        for name in ("counts", "weights")
    )
    assert_close(*(noe.carry_over_test(x).excess for x in (many, weighted)), 1e-12)
    assert_close(*([test.q for test in noe.qq_tests(x)] for x in (many, weighted)), 1e-12)
    assert abs(noe.carry_over_test(weighted).z) < abs(noe.carry_over_test(many).z) / 1.5


def test_a_weighted_table_pools_its_rare_answers():
    rng, scales = np.random.default_rng(0), [noe.Scale.categories(range(40))] * 2
    orders, pvalues = np.repeat(BOTH, 100, axis=0), []
    for _ in range(100):
        answers, weights = rng.integers(40, size=(200, 2)), rng.lognormal(0, 0.6, 200)
        tasks = noe.Tasks.from_answers(orders, answers, scales=scales, weights=weights)
        pvalues.append(noe.order_effect_test(tasks).pvalue)
    assert stats.kstest(pvalues, "uniform").pvalue > 0.001


def test_grand_reciprocity():
    same_and_not = [[129, 79], [219, 20], [92, 11], [243, 86]]
    test = noe.reciprocity_test(noe.load("clinton-gore"))
    assert_close(test.statistic, g_test(same_and_not).statistic, 1e-9)
    qubit, orders = noe.ProjectiveModel(3, 2), noe.all_orders(3)
    counts = (qubit.distributions(qubit.init(0), orders) * 1e9).round()
    test = noe.reciprocity_test(noe.Tasks.from_counts(orders, counts, "asked"))
    assert (test.df, round(test.statistic, 3)) == (9, 0)
    assert noe.reciprocity_test(noe.load("clinton-gore").select([0])).method == "none"


def test_swaps_pool_what_follows_them():
    tasks = noe.d1([0.1, 0.3, 0.6, 0.8]).draw(200, rng=0)
    tests = noe.qq_tests(tasks)
    assert [sum(len(test.prefix) == k for test in tests) for k in range(3)] == [6, 12, 12]
    said = noe.all_answers([2] * 4)
    for test in tests:
        k, rates = len(test.prefix), []
        for pair in (test.pair, test.pair[::-1]):
            table = tasks.counts[(tasks.orders[:, : k + 2] == test.prefix + pair).all(axis=1)]
            rates.append(table[:, said[:, k] != said[:, k + 1]].sum() / table.sum())
        assert_close(test.q, rates[0] - rates[1])
    assert_close([t.adjusted_pvalue for t in tests], holm([t.pvalue for t in tests]))


def test_a_projective_model_has_no_q_at_any_swap():
    model, orders = noe.ProjectiveModel(4, 4), noe.all_orders(4)
    counts = (model.distributions(model.init(0), orders) * 1e9).round()
    tests = noe.qq_tests(noe.Tasks.from_counts(orders, counts, "asked"))
    assert_close([test.q for test in tests], np.zeros(30), 1e-8)


def test_few_people_get_fishers_p_value():
    (test,) = noe.qq_tests(noe.Tasks.from_counts(BOTH, [[1, 4, 3, 0], [5, 1, 1, 1]], "asked"))
    assert test.exact
    assert_close(test.pvalue, stats.fisher_exact([[7, 1], [2, 6]]).pvalue, 1e-12)


def test_the_interval_joins_two_wilson_intervals():
    (test,) = noe.qq_tests(noe.Tasks.from_counts(BOTH, [[14, 56, 0, 0], [32, 48, 0, 0]], "asked"))
    a, b = (stats.binomtest(*x).proportion_ci(method="wilson") for x in ((56, 70), (48, 80)))
    ends = 0.2 - np.hypot(0.8 - a.low, b.high - 0.6), 0.2 + np.hypot(a.high - 0.8, 0.6 - b.low)
    assert_close(test.interval, ends, 1e-12)


def test_holm():
    assert_close(holm([0.03, 0.01, 0.04, 0.9]), [0.09, 0.04, 0.09, 0.9])


def test_unanimous_answers_reject_nothing():
    tasks = noe.Tasks.from_counts(BOTH, [[50, 0, 0, 0]] * 2, "asked")
    assert noe.order_effect_test(tasks).pvalue == noe.qq_tests(tasks)[0].pvalue == 1


@pytest.mark.parametrize("test", [noe.order_effect_test, noe.qq_tests, noe.question_tests])
def test_tests_need_respondents(test):
    with pytest.raises(TypeError, match="must hold respondents"):
        test(noe.d1([0.1, 0.5]))


@pytest.mark.parametrize(
    "test", [noe.order_effect_test, noe.question_tests, noe.reciprocity_test, noe.nonresponse]
)
def test_shuffles_have_the_seed_0_unless_another_is_given(test):
    orders, answers = np.repeat(BOTH, 5, axis=0), [*np.ndindex(2, 2), (0, None)] * 2
    tasks = noe.Tasks.from_answers(orders, answers, counts=[3, 1, 2, 6, 1, 1, 4, 2, 2, 3])
    assert test(tasks) == test(tasks, rng=0) != test(tasks, rng=1)


def test_a_repeat_that_every_order_has_is_compared_and_one_more_is_not():
    counts = np.arange(16).reshape(2, 8) ** 2 + 50
    shared = noe.Tasks.from_counts([[0, 1, 0], [1, 0, 0]], counts, "question")
    assert_close(noe.order_effect_test(shared).statistic, g_test(counts).statistic, 1e-9)
    order, answers, people = shared.responses
    orders = [[[0, 1, 0], [1, 0, 0, 1]][k] for k in order]
    answers = [[*said, 1][: 3 + k] for k, said in zip(order, answers, strict=True)]
    longer = noe.order_effect_test(noe.Tasks.from_answers(orders, answers, counts=people))
    assert (longer.df, round(longer.statistic, 6)) == (7, round(g_test(counts).statistic, 6))


def test_carry_over_needs_somebody_who_answered_everything():
    assert noe.carry_over_test(noe.Tasks.from_answers([0, 1, 2], [[1, 1, None]])) is None


@pytest.mark.parametrize("orders", [[[0, 1, 2], [0, 1, 0]], [[0, 1, 2], [1, 1, 2]]])
def test_carry_over_needs_every_order_to_ask_each_question_once(orders):
    counts = [range(1, 9)] * 2
    assert noe.carry_over_test(noe.Tasks.from_counts(orders, counts, "asked")) is None


def test_carry_over_scores_each_scale_from_minus_one_to_one():
    """Answers at the ends of unlike scales are then as good as yes and no."""
    rng = np.random.default_rng(0)
    orders, answers = noe.all_orders(3)[rng.integers(6, size=90)], rng.integers(2, size=(90, 3))
    scales = [noe.Scale.rating(x) for x in ([1, 2, 3], [2, 3, 4, 5, 6], [0, 10])]
    rated = noe.Tasks.from_answers(orders, answers * np.array([2, 4, 1])[orders], scales=scales)
    plain, test = map(noe.carry_over_test, (noe.Tasks.from_answers(orders, answers), rated))
    expected = [plain.excess, plain.z, 2 * stats.norm.sf(abs(plain.z))]
    assert_close([test.excess, test.z, test.pvalue], expected, 1e-12)
