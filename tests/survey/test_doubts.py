"""A finding counts only if the people whose answers we lack could not account for it."""

import numpy as np
import pytest
from scipy import stats

import noe_ref as noe
from noe_ref.data.responses import Doubts
from noe_ref.survey.doubts import are_negligible, shifting_codes

BOTH = [[0, 1], [1, 0]]


def analysed(tasks, dropouts):
    tasks.doubts = Doubts(dropouts)
    return noe.analyse(tasks, [])


@pytest.mark.parametrize("scale", [noe.Scale.yes_no(), noe.Scale.rating([10, 15])])
def test_an_effect_stands_until_the_dropouts_could_close_it(scale):
    """A is yes for 50% of 1,000 first and 70% of 2,000 later, and each dropout closes 0.1 point."""
    counts = [[250] * 4, [300, 300, 700, 700]]
    tasks = noe.Tasks.from_counts(BOTH, counts, "question", scales=[scale] * 2)
    most = 1000 * (0.2 - stats.norm.isf(0.05 / 4) * np.sqrt(0.25 / 1000 + 0.21 / 2000))
    assert analysed(tasks, int(most) - 1).order_matters
    assert not analysed(tasks, int(most) + 2).order_matters


def test_the_sway_adds_to_what_unseen_people_could_do():
    tasks = noe.Tasks.from_counts(BOTH, [[250] * 4, [300, 300, 700, 700]], "question")
    tasks.left_out_by_order = (noe.LeftOut("no answers", (0, 1), 100),)
    most = 0.1 / np.sqrt(0.25 / 1000 + 0.21 / 2000) - stats.norm.isf(0.05 / 4)
    for sway in most - 0.05, most + 0.05:
        tasks.doubts = Doubts(200, sway=sway)
        assert noe.analyse(tasks, []).order_matters == (sway < most)


def test_a_handful_of_dropouts_is_passed_over():
    tasks = noe.Tasks.from_counts(BOTH, [[60, 20, 20, 60], [40] * 4], "asked")  # no share moves
    assert [analysed(tasks, n).order_matters for n in (4, 5)] == [True, False]
    large = tasks.recounted(tasks.responses.counts * 125)
    assert are_negligible(np.array([19, 20]), large).tolist() == [True, False]


@pytest.mark.parametrize(
    ("quit_at_once", "beyond", "matters"),
    [
        ((40, 40), 0, True),
        ((40, 55), 0, True),  # p = 0.098
        ((0, 80), 80, False),
        ((149, 224), 60, False),  # a quarter of 656 is 164
    ],
)
def test_those_who_quit_at_once_count_beyond_an_even_rate(quit_at_once, beyond, matters):
    poll = noe.load("clinton-gore")
    poll.left_out_by_order = tuple(map(noe.LeftOut, ["no answers"] * 2, BOTH, quit_at_once))
    found = noe.analyse(poll, [])
    assert (found.dropouts, found.order_matters) == (beyond, matters)
    said = found.conclusion()[0]
    assert (f"before any answer ({beyond} more)" in said) != matters
    assert "read it again" not in said


@pytest.mark.parametrize(("sway", "matters"), [(5.70, True), (5.72, False)])
def test_a_difference_stands_until_the_sway_could_have_made_it(sway, matters):
    """The least p is 1.7e-14, whose z is 7.67."""
    poll = noe.load("rose-jackson")
    poll.doubts = Doubts(200, sway=sway)
    found = noe.analyse(poll, [])
    assert found.order_matters == matters
    assert ("their answers so far differ" in found.conclusion()[0]) != matters


@pytest.mark.parametrize(
    ("first", "later", "moved"),
    [
        ((50, 50), (55, 55), {}),
        ((50, 50), (80, 50), {"9": 30}),
        ((80, 50), (50, 50), {"9": 30}),
        ((50, 50), (68, 68), {"9": 36}),  # neither shift would count alone
        ((68, 68), (50, 50), {}),
    ],
)
def test_a_code_is_doubted_if_its_share_moves(first, later, moved):
    def order(a, b):
        return [1000 - a - b, b, a, 0]

    counts = [order(first[0], later[1]), order(later[0], first[1])]
    scales = [noe.Scale.categories("19")] * 2
    tasks = noe.Tasks.from_counts(BOTH, counts, "question", "AB", scales=scales)
    tasks.doubts = Doubts(codes=(("A", "9"), ("B", "9")))
    assert shifting_codes(tasks.select([0, 1])) == moved


@pytest.mark.parametrize(("skips", "is_ruled_out"), [(40, True), (52, False)])
def test_qq_fails_only_if_the_missing_answers_could_not_mend_it(skips, is_ruled_out):
    """q = 0.151 with a standard error of 0.028, and 462 people had the rarer order."""
    poll = noe.load("rose-jackson")
    order, answers, counts = poll.responses
    orders, answers = [*poll.orders[order], *BOTH], [*answers, [None, 1], [None, 1]]
    tasks = noe.Tasks.from_answers(orders, answers, counts=[*counts, skips // 2, skips // 2])
    said = noe.analyse(tasks, []).conclusion()[1]
    assert ("no projective model of any dimension" in said) == is_ruled_out
    assert "reciprocity" not in said
