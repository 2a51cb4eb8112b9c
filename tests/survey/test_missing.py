"""Answers that are missing. The counts are exact expectations, so any effect found is false."""

import itertools

import numpy as np
import pytest
from scipy import stats

import noe_ref as noe
from noe_ref.data.responses import Doubts
from noe_ref.survey.effects import shifts
from noe_ref.survey.weighting import weightings
from tests.support import assert_close


def survey(n_questions, chance_blank, stops, known=True):
    """Fixed, correlated opinions in every order. `chance_blank(said, opinion)` is the chance of no
    answer, given the answers so far. If `stops`, a blank ends the survey."""
    rows = []
    for order, opinions in itertools.product(
        noe.all_orders(n_questions).tolist(), noe.all_answers([2] * n_questions).tolist()
    ):
        paths = {(): 10**4 * (4 if len(set(opinions)) == 1 else 1) * (1 + opinions[0])}
        for question in order:
            paths, before = {}, paths
            for said, n in before.items():
                blank = 1 if stops and None in said else chance_blank(said, opinions[question])
                paths |= {(*said, None): n * blank, (*said, opinions[question]): n * (1 - blank)}
        for said, n in paths.items():
            kept = n_questions if known else n_questions - said.count(None)
            rows += [(order[:kept], said[:kept], round(n), kept < n_questions)] * (round(n) > 0)
    orders, answers, counts, cut_short = zip(*rows, strict=True)
    return noe.Tasks.from_answers(orders, answers, counts=counts, cut_short=cut_short)


def after_no(said, _):
    return 0.4 * (said[-1:] == (0,))


def after_no_then_yes(said, _):
    return 0.5 * (said[-2:] == (0, 1))


@pytest.mark.parametrize(
    "tasks",
    [
        survey(2, after_no, stops=True),
        survey(2, after_no, stops=True, known=False),
        survey(3, after_no, stops=True),
        survey(3, after_no, stops=True, known=False),
        survey(3, after_no, stops=False),
        survey(4, after_no_then_yes, stops=True),
        survey(3, lambda _, opinion: 0.3 * (opinion == 0), stops=False),
    ],
)
def test_missing_answers_invent_no_effect(tasks):
    found = noe.analyse(tasks, [])
    assert_close([x.difference for x in found.effects], np.zeros(tasks.n_questions), 1e-9)
    assert_close(found.order_effect.statistic, 0, 1e-6)
    assert_close([x.statistic for x in found.by_question], np.zeros(tasks.n_questions), 1e-6)
    assert min(found.order_pvalue, found.qq.pvalue) > 0.9
    assert "Order matters" not in str(found)
    assert "QQ equality fails" not in str(found)


def test_stopping_that_varies_within_a_range_of_a_slider_invents_no_effect():
    """The two answers are mostly close. Half of those who say 1 stop, and no others."""
    rows = [
        (order, [x, said], n if abs(x - y) <= 1 else n // 10)
        for order, x, y in itertools.product(([0, 1], [1, 0]), range(6), range(6))
        for said, n in ([(y, 500), (None, 500)] if x == 1 else [(y, 1000)])
    ]
    orders, answers, counts = zip(*rows, strict=True)
    scales = [noe.Scale.slider(range(6))] * 2
    tasks = noe.Tasks.from_answers(orders, answers, counts=counts, scales=scales)
    found = noe.analyse(tasks, [])
    tests = [found.order_effect, noe.order_effect_test(tasks)]
    tests += [*found.by_question, *noe.question_tests(tasks)]
    assert_close([test.statistic for test in tests], np.zeros(6), 1e-6)
    said = " ".join(noe.analyse(tasks, ["order-free"], folds=0, resamples=0).conclusion())
    assert "The small p of order-free is not enough to go by" in said
    assert "reject" not in said


def test_a_finding_must_hold_with_and_without_the_weights_for_blanks():
    """About a fifth skip each place, but at the second hardly anyone does after a yes."""
    tasks = survey(2, lambda said, _: {(): 0.2, (0,): 0.52, (None,): 0.2}.get(said, 0), stops=False)
    tasks = tasks.recounted((tasks.responses.counts / 100).round())
    plain, adjusted = weightings(tasks)
    assert max(effect.pvalue for effect in shifts([plain])) < 0.01
    assert noe.effect_sizes(tasks) == shifts([adjusted])
    assert noe.analyse(tasks, []).order_pvalue > 0.9


def test_a_place_that_few_reached_does_not_outweigh_the_others():
    """Later, A is second for 1,000 people who all say yes, and third for 10 of 1,000 who say no."""
    orders = np.repeat([[0, 1, 2], [1, 0, 2], [1, 2, 0]], 2, axis=0)
    answers = [[0, second, last] for second in (0, 1, 0) for last in (0, None)]
    tasks = noe.Tasks.from_answers(orders, answers, counts=[10, 990] * 3)
    assert_close(noe.effect_sizes(tasks)[0].values[1], 1000 / 1010, 1e-12)


def test_the_finishers_alone_would_show_an_effect():
    tasks = survey(2, after_no, stops=True)
    finishers = tasks.recounted(tasks.responses.counts * (tasks.responses.answers[:, 1] >= 0))
    assert noe.order_effect_test(finishers).pvalue < 1e-20
    assert noe.qq_tests(finishers)[0].pvalue < 1e-20
    assert_close(noe.qq_tests(tasks)[0].q, 0, 1e-12)


def test_those_who_stop_keep_their_answers_and_a_real_effect_its_size():
    """A gets 50% yes first. Later it gets 90% after a yes and 50% after a no, which is 70%."""
    orders = [[0, 1]] * 2 + [[1, 0]] * 5
    answers = [[0, 0], [1, 1], [1, 1], [1, 0], [0, 1], [0, 0], [0, None]]
    counts = [500, 500, 450, 50, 100, 100, 300]
    found = noe.analyse(noe.Tasks.from_answers(orders, answers, "AB", counts), [])
    a, b = found.effects
    assert (a.n, b.n) == ((1000, 700), (1000, 1000))
    assert_close([*a.values, b.difference], [0.5, 0.7, 0], 1e-12)
    assert found.conclusion()[0].startswith("Order matters")
    assert "0% in A>B, 30% in B>A" in found.conclusion()[0]


def test_nothing_is_concluded_if_everyone_who_says_no_stops():
    found = noe.analyse(survey(2, lambda said, _: said == (0,), stops=True), [])
    assert (found.effects, len(found.qq)) == ([], 0)
    assert found.conclusion()[0].startswith("Whether order matters cannot be told")
    assert "190,000 later answers were not compared" in found.conclusion()[0]


def test_a_few_longer_orders_do_not_make_everyone_else_a_dropout():
    poll = noe.load("clinton-gore")
    order, answers, counts = poll.responses
    tasks = noe.Tasks.from_answers(
        [*poll.orders[order], [0, 1, 0]],
        [*answers, [1, 1, 1]],
        counts=[*counts[:3], counts[3] - 2, *counts[4:], 2],
        cut_short=[1] * 8 + [0],
    )
    found = noe.analyse(tasks, [])
    assert round(found.order_pvalue, 3) == 0.017
    assert found.nonresponse.partial == (0, 0)


def test_those_left_out_are_counted_by_order_and_tested():
    left_out = [
        noe.LeftOut("dk", (0, 1), 5),
        noe.LeftOut("dk", (1, 0), 300),
        noe.LeftOut("x", None, 9),
    ]
    orders, answers = np.repeat([[0, 1], [1, 0]], 4, axis=0), [*noe.all_answers([2, 2])] * 2
    tasks = noe.Tasks.from_answers(orders, answers, "AB", [100] * 8, left_out=left_out)
    found = noe.analyse(tasks, [])
    expected = stats.chi2_contingency([[400, 5], [400, 300]], False, "log-likelihood")
    assert found.nonresponse.left_out == (5, 300)
    assert_close(found.nonresponse.test.statistic, expected.statistic, 1e-9)
    assert "No order effect" not in found.conclusion()[0]
    assert "depends on the order (1% in A>B, 43% in B>A" in found.conclusion()[0]


def test_keeping_only_the_finishers_supports_no_claim():
    tasks = noe.load("rose-jackson")
    tasks.doubts = Doubts(dropouts=198)
    order, qq, _ = noe.analyse(tasks, []).conclusion()
    assert "dropout alone could cause" in order
    assert "does not rule out a projective model" in qq
    assert "reciprocity" not in qq


@pytest.mark.parametrize(("n_orders", "n_groups"), [(24, 24), (25, 2)])
def test_many_orders_are_compared_by_their_first_question(n_orders, n_groups):
    orders = sorted(noe.all_orders(5).tolist())[:n_orders]
    tasks = noe.Tasks.from_answers(orders, np.zeros((n_orders, 5), int))
    assert len(noe.nonresponse(tasks).orders) == n_groups
