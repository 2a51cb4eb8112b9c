import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import Tasks
from tests.support import assert_close

BOTH = [[0, 1], [1, 0]]
COUNTS = [[1, 2, 3, 4], [5, 0, 7, 8]]


def test_both_layouts_of_counts():
    by_question = np.arange(1, 9)
    tasks = Tasks.from_counts([[1, 2, 0]], [by_question], layout="question")
    assert tasks.counts.tolist() == [[1, 5, 2, 6, 3, 7, 4, 8]]
    assert_close(tasks.by_question(), [by_question / 36])
    assert_close(
        Tasks.from_counts(BOTH, COUNTS, "asked").distributions, COUNTS / np.array([[10], [20]])
    )
    with pytest.raises(TypeError, match="layout"):
        Tasks.from_counts(BOTH, COUNTS)


@given(
    st.lists(st.tuples(st.permutations(range(3)), st.integers(0, 7), st.integers(1, 3)), min_size=1)
)
def test_respondents_add_up_to_their_table(rows):
    orders, cells, counts = zip(*rows, strict=True)
    tasks = Tasks.from_answers(orders, noe.all_answers([2] * 3)[list(cells)], counts=counts)
    table = {}
    for order, cell, count in rows:
        table.setdefault(tuple(order), [0] * 8)[cell] += count
    assert list(map(tuple, tasks.orders)) == list(table)
    assert tasks.counts.tolist() == list(table.values())
    assert tasks.totals.tolist() == [sum(row) for row in table.values()]
    counted = Tasks.from_counts(tasks.orders, tasks.counts, "asked")
    as_rows = [sorted(np.column_stack(t.responses).tolist()) for t in (tasks, counted)]
    assert as_rows[0] == as_rows[1]
    backwards = range(len(tasks))[::-2]
    for each in (tasks, counted):
        assert each.select(backwards).counts.tolist() == tasks.counts[::-2].tolist()
        assert each.select(backwards).orders.tolist() == tasks.orders[::-2].tolist()


def test_a_hundred_questions_are_never_a_table():
    orders = noe.random_orders(100, 300, rng=0)
    tasks = Tasks.from_answers(orders, orders % 2)
    assert repr(tasks) == "<Tasks: 100 questions, 300 orders, 300 respondents>"
    order, answers, _ = tasks.split(10, rng=0)[1].responses
    assert (tasks.split(10, rng=0)[1].orders[order] % 2 == answers).all()
    with pytest.raises(ValueError, match=r"tasks\.responses"):
        _ = tasks.distributions


def test_one_shared_order_and_rows_that_stand_for_nobody():
    assert Tasks.from_answers([1, 0], [[1, 0], [True, False]]).counts.tolist() == [[0, 0, 2, 0]]
    assert Tasks.from_answers(BOTH, BOTH, counts=[0, 5]).orders.tolist() == [[1, 0]]


def test_a_split_holds_orders_out():
    tasks = noe.d1([[0.1, 0.5, 0.9], [0.2, 0.3, 0.4]])
    train, test = tasks.split(2, rng=0)
    assert sorted([*train.orders.tolist(), *test.orders.tolist()]) == tasks.orders.tolist()
    assert len(tasks.split(2, 3)[1]) == 3
    assert (tasks.split(2, rng=0)[0].orders == train.orders).all()
    assert_close(test.distributions[1], noe.d1([0.2, 0.3, 0.4], test.orders).distributions)
    assert repr(test) == "<Tasks: 3 questions, 4 orders, exact, batch (2,)>"
    assert test.counts is None


def test_drawn_targets_approach_the_exact_ones():
    exact = noe.d1([[0.1, 0.5], [0.0, 1.0]])
    drawn = exact.draw(10**6, rng=0)
    assert (drawn.totals == 10**6).all()
    assert (drawn.counts == exact.draw(10**6, rng=0).counts).all()
    assert_close(drawn.distributions, exact.distributions, atol=3e-3)


def test_tasks_do_not_share_their_arrays():
    counts = np.array(COUNTS)
    tasks = Tasks.from_counts(BOTH, counts, "asked", ["A", "B", "unasked"])
    counts[:] = 1
    assert (tasks.counts.tolist(), tasks.n_questions) == (COUNTS, 3)
    with pytest.raises(ValueError, match="read-only"):
        tasks.counts[0, 0] = 9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tasks(BOTH, COUNTS), "must sum to 1"),
        (lambda: Tasks([[0]], [[1.5, -0.5]]), "must not be negative"),
        (lambda: Tasks(BOTH, [[1, 0, 0, 0]]), "a row for each of the 2 orders"),
        (lambda: Tasks([[10**9]], [[1, 0]]), "number the questions from 0"),
        (lambda: Tasks.from_counts(BOTH, COUNTS, "rows"), "layout must be"),
        (lambda: Tasks.from_counts(BOTH, np.array(COUNTS) / 2, "asked"), "whole numbers.*0.5"),
        (lambda: Tasks.from_counts(BOTH, [[1] * 4, [0] * 4], "asked"), "nobody answered"),
        (lambda: Tasks.from_counts(BOTH, COUNTS, "asked", ["A"]), "orders holds 1"),
        (lambda: Tasks.from_counts(BOTH, COUNTS, "asked", ["A", "A"]), "distinct names"),
        (lambda: Tasks.from_answers(BOTH, [[1, 2], [1, 1]]), "0 for no and 1 for yes"),
        (lambda: Tasks.from_answers(BOTH, [[1, np.inf], [1, 1]]), "finite"),
        (lambda: Tasks.from_answers(BOTH, [[1, 0]]), "a row for each respondent"),
        (lambda: Tasks.from_answers(BOTH, BOTH, counts=[1, -1]), "negative"),
        (lambda: Tasks.from_answers(BOTH, BOTH, counts=[0, 0]), "at least one respondent"),
        (lambda: noe.d1([0.1, 0.2]).split(2), "2 training and 1 test orders from 2"),
        (lambda: noe.d1([0.1, 0.2]).select([0, 0]), "distinct row numbers"),
        (lambda: noe.d1([0.1, 0.2]).draw(0), "shots must be at least 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
