"""The classical models start from tables worked out from the data."""

import numpy as np
import pytest

import noe_ref as noe
from tests.support import assert_close

BOTH = [[0, 1], [1, 0]]
COUNTS = np.array([[1, 2, 3, 4], [4, 0, 5, 1]])
POOLED = np.array([5, 7, 3, 5]) / 20  # by question
each_kind = pytest.mark.parametrize(
    "tasks",
    [noe.Tasks.from_counts(BOTH, COUNTS, "asked"), noe.Tasks(BOTH, COUNTS / 10)],
    ids=["counts", "exact"],
)


def start(model, tasks):
    (params,) = model.starts(tasks, None, 1)
    return params


@each_kind
def test_order_free_starts_at_the_pooled_table_with_a_mean_square_of_one(tasks):
    assert_close(start(noe.OrderFreeModel(2), tasks) ** 2, 4 * POOLED)


def test_no_opinion_is_ruled_out_when_questions_are_left_out():
    tasks = noe.Tasks([[0, 2]], [[0, 0, 1, 0]])
    assert_close(start(noe.OrderFreeModel(3), tasks) ** 2, [1, 1, 1, 1, 9, 1, 1, 1])


@each_kind
def test_repetition_starts_near_the_pooled_table_with_a_low_and_a_high_rate(tasks):
    model = noe.RepetitionModel(2)
    starts = model.starts(tasks, None, 5)
    assert_close(starts[:, :-1] ** 2, [4 * POOLED + 0.05] * 2)
    assert_close(model.rate(starts), [0.06, 0.46], 0.005)


@each_kind
def test_markov_starts_at_the_share_of_yes_in_each_context(tasks):
    yes = np.sin(start(noe.MarkovModel(3), tasks) / 2) ** 2
    # A context that never occurs has the question's overall share, and a question never asked 1/2.
    assert_close(yes[0], [0.7, 0.4, 0.4, 0, 1 / 6, 0.4, 0.4])
    assert_close(yes[1], [0.6, 2 / 3, 4 / 7, 0.6, 0.6, 0.6, 0.6])
    assert_close(yes[2], [0.5] * 7)


@each_kind
def test_saturated_starts_at_the_observed_table(tasks):
    params = start(noe.SaturatedModel([[1, 0], [1, 1], [0, 1]]), tasks)
    assert_close(params**2 / 4, [COUNTS[1] / 10, [0.25] * 4, COUNTS[0] / 10])


def test_saturated_has_a_table_for_each_distinct_order():
    model = noe.SaturatedModel([[[0, 1, 4], [4, 1, 0]], [[0, 1, 4], [2, 1, 0]]])
    assert (model.n_questions, model.orders) == (5, ((0, 1, 4), (4, 1, 0), (2, 1, 0)))
    assert model.n_identifiable(np.array(model.orders[:2])) == 2 * 7
