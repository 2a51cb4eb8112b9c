"""Groups that differ for another reason than the order are not said to show an order effect."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import noe_ref as noe


def branching(counts):
    return noe.Tasks.from_counts([[0, 1], [0, 2]], counts, "asked", "ABC")


def test_routing_is_no_order_effect():
    found = noe.analyse(branching([[0, 0, 60, 40], [50, 50, 0, 0]]), [])
    (said,) = found.conclusion()
    assert said.startswith("Whether order matters cannot be told: which question came next")


def test_the_routing_test_is_of_the_first_answer_against_the_next_question():
    found = noe.analyse(branching([[2000, 3000, 2500, 2500], [2550, 2550, 2900, 2000]]), [])
    pearson = chi2_contingency([[5000, 5000], [5100, 4900]], correction=False)
    assert found.routing_pvalue == pytest.approx(pearson.pvalue, abs=1e-3)


def test_a_true_effect_is_not_taken_for_routing():
    orders = noe.all_orders(4)
    table = noe.RepetitionModel(4).distributions(np.linspace(-1, 1, 17), orders)
    counts = np.rint(1e5 * table).astype(int)
    found = noe.analyse(noe.Tasks.from_counts(orders, counts, "asked"), [])
    assert found.routing_pvalue > 0.999
    assert found.conclusion()[0].startswith("Order matters")


def test_one_person_with_nearly_all_the_weight_is_no_order_effect():
    answers = [[0, 0], [0, 1], [1, 0], [1, 1]] * 100
    orders, weights = [[0, 1]] * 200 + [[1, 0]] * 200, [1e4] + [1] * 399
    found = noe.analyse(noe.Tasks.from_answers(orders, answers, weights=weights), [])
    assert found.order_effect.method == "none"
    assert found.order_pvalue > 0.05


def test_one_respondent_gives_no_conclusion():
    alone = noe.Tasks.from_answers([[0, 1]], [[1, 0]])
    found = noe.analyse(alone, ["order-free"])
    assert found.comparison.scores["order-free"].held_out is None
    assert found.conclusion()[0].startswith("Whether order matters cannot be told")
    with pytest.raises(ValueError, match="orders cannot be held out, as everyone had the same"):
        noe.compare(alone, ["order-free"], hold_out="orders")


def test_routing_is_seen_after_an_introduction():
    scales = [noe.Scale.lead_in(), *[noe.Scale.yes_no()] * 3]
    orders, answers = [[0, 1, 2], [0, 1, 3]], [[None, 1, 1], [None, 0, 1]]
    tasks = noe.Tasks.from_answers(orders, answers, counts=[50, 50], scales=scales)
    assert noe.analyse(tasks, []).is_routed


@pytest.mark.parametrize("is_cut", [True, False])
def test_an_order_that_ends_after_a_no_is_routing_unless_its_people_stopped(is_cut):
    orders, answers = [[0], [0, 1], [0, 1]], [[0], [0, 1], [1, 1]]
    tasks = noe.Tasks.from_answers(orders, answers, counts=[50] * 3, cut_short=[is_cut, 0, 0])
    assert noe.analyse(tasks, []).is_routed != is_cut
