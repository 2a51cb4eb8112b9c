import itertools
from functools import reduce

import numpy as np
import pytest
from autograd import grad
from hypothesis import given
from hypothesis import strategies as st

import noe_ref as noe
from tests.support import assert_close

CHANCE = st.floats(0, 1)


def coins(*chances):
    return reduce(np.kron, [[1 - p, p] for p in chances])


def test_d1_uses_the_previous_original_score():
    tasks = noe.d1([0.1, 0.5, 0.9], [[2, 0, 1], [0, 1, 0]])
    assert_close(tasks.distributions, [coins(0.9, 0.5, 0.3), coins(0.1, 0.3, 0.3)])


def test_d2_boosts_only_after_a_more_specific_question_and_caps_at_one():
    tasks = noe.d2([0.2, 0.8, 0.4], 0.5, [[0, 1, 2], [2, 1, 0], [2, 0, 1], [1, 1, 2]])
    expected = [(0.2, 0.8, 0.4), (0.4, 1, 0.3), (0.4, 0.3, 0.8), (0.8, 0.8, 0.4)]
    assert_close(tasks.distributions, [coins(*row) for row in expected])


def test_each_trial_may_have_its_own_scores_orders_and_boost():
    assert_close(
        noe.d1([[0.1, 0.5], [0.2, 0.4]], [[[0, 1]], [[1, 0]]]).distributions,
        [[coins(0.1, 0.3)], [coins(0.4, 0.3)]],
    )
    assert_close(noe.d2([0.2, 0.5], [0, 1]).distributions[:, 1], [coins(0.5, 0.2), coins(0.5, 0.4)])


@given(CHANCE, CHANCE)
def test_d1_breaks_qq_by_the_known_amount(a, b):
    differ = noe.d1([a, b]).distributions @ [0, 1, 1, 0]
    assert_close(differ[0] - differ[1], (a - b) * (1 - a - b))


def test_order_effect_strength():
    strengths = noe.order_effect(noe.d1([[0.1, 0.1], [0.1, 0.5], [0.1, 0.9]]))
    assert_close(strengths, [0, 0.1056, 0.32])
    assert noe.order_effect(noe.d2([0.2, 0.3], 0)) == 0
    assert_close(grad(lambda s: noe.order_effect(noe.d1(s)))(np.array([0.4, 0.4])), [0, 0])


def test_order_effect_is_the_mean_over_pairs_of_orders():
    tasks = noe.d1([0.1, 0.7, 0.4])
    tables = map(noe.by_question, tasks.distributions, tasks.orders)
    pairs = [((p - q) ** 2).sum() for p, q in itertools.combinations(tables, 2)]
    assert_close(noe.order_effect(tasks), np.mean(pairs))


@pytest.mark.parametrize(
    ("name", "q"),
    list(zip(noe.PUBLISHED, [-0.0031, -0.0031, -0.0189, 0.1514, 0.0757, 0.0430], strict=True)),
)
def test_published_tables_give_their_published_q(name, q):
    differ = noe.load(name).distributions @ [0, 1, 1, 0]
    assert_close(differ[0] - differ[1], q, atol=5e-5)


def test_gore_draws_more_yeses_than_clinton_when_asked_first():
    tasks = noe.load(" Clinton_Gore")
    assert tasks.questions == ("Clinton", "Gore")
    assert_close(noe.marginal(tasks.distributions, 0)[:, 1], [239 / 447, 329 / 432])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: noe.d1([0.1, 1.5]), "scores must lie between 0 and 1, got 1.5"),
        (lambda: noe.d1([-0.1, 1]), "got -0.1"),
        (lambda: noe.d1(0.5), "an entry for each question"),
        (lambda: noe.d1([0.5] * 20), r"20!"),
        (lambda: noe.d1([0.5] * 10), "3628800 orders of 10 questions"),
        (lambda: noe.d1([0.5] * 60, [range(60)]), r"2\^60"),
        (lambda: noe.d1([0.5] * 2, [[0, 2]]), "orders holds 2"),
        (lambda: noe.d2([0.5] * 2, -2), "boost must be at least -1"),
        (lambda: noe.order_effect(noe.d1([0.5])), "two or more orders"),
        (lambda: noe.order_effect(noe.d1([0.5] * 2, [[0], [1]])), "the same questions"),
        (lambda: noe.load("clinton"), "choose clinton-gore, "),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
