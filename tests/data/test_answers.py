"""Surveys as they are run: levels, short orders, gaps, weights and people left out."""

import pickle

import numpy as np
import pandas as pd
import pytest

import noe_ref as noe
from noe_ref.data import UNANSWERED, LeftOut, Scale, Tasks
from tests.support import assert_close

U = UNANSWERED
MIXED = [Scale.yes_no(), Scale.rating([1, 2, 3])]
ROWS = [  # respondent, position, question, answer, weight
    (10, 1, 0, 1, 2.0),
    (10, 5, 1, 2, 2.0),
    (11, 1, 0, 1, 3.0),
    (11, 2, 1, 2, 3.0),
    (12, 1, 1, 0, 1.0),
    (13, 1, 1, -1, 1.0),
    (13, 2, 0, 0, 1.0),
    (13, 3, 1, 1, 1.0),
    (14, 1, 0, -1, 1.0),
    (15, 1, 1, 1, 0.0),
]


def tidy(rows, **options):
    *columns, weight = zip(*rows, strict=True)
    return Tasks.from_tidy(*columns, questions="AB", scales=MIXED, weight=weight, **options)


def test_tidy_rows_in_any_order_become_cells():
    shuffled = [ROWS[k] for k in np.random.default_rng(0).permutation(len(ROWS))]
    tasks = tidy(shuffled, left_out=[LeftOut("no answers", None, 4)], coding={"scale": [1, 3]})
    assert tasks.orders.tolist() == [[0, 1, -1], [1, -1, -1], [1, 0, 1]]
    assert tasks.responses.answers.tolist() == [[1, 2, U], [0, U, U], [U, 0, 1]]
    assert tasks.responses.counts.tolist() == tasks.totals.tolist() == [2, 1, 1]
    assert (tasks.weights.tolist(), tasks.squared_weights.tolist()) == ([5, 1, 1], [13, 1, 1])
    assert tasks.left_out == {"no answers": 5, "a weight of 0": 1}
    assert tasks.left_out_by_order[1:] == (("no answers", (0,), 1), ("a weight of 0", (1,), 1))
    assert repr(tasks) == "<Tasks: 2 questions, 3 orders, 4 respondents, weighted>"
    assert pickle.loads(pickle.dumps(tasks)).levels == (2, 3)
    with pytest.raises(ValueError, match="form no table"):
        _ = tasks.distributions
    assert tasks.select([1, 0]).counts.tolist() == [[1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 2]]
    assert tasks.recounted([4, 0, 1]).weights.tolist() == [10, 1]
    assert tasks.select([0]).coding == {"scale": [1, 3]}


def test_both_layouts_with_unequal_levels_and_lengths():
    table = [[1, 2, 3, 4, 5, 6], [7, 8, 9, 0, 0, 0]]
    tasks = Tasks.from_counts([[1, 0], [1]], table, "question", scales=MIXED)
    assert tasks.counts.tolist() == [[1, 4, 2, 5, 3, 6], table[1]]
    assert_close(tasks.by_question() * [[21], [24]], table)
    exact = Tasks(tasks.orders, tasks.distributions, scales=MIXED)
    assert_close(exact.select([1]).distributions, [[7 / 24, 8 / 24, 9 / 24]])
    assert exact.draw(1000, rng=0).totals.tolist() == [1000, 1000]


def test_trials_with_orders_of_their_own_keep_their_counts():
    counts = np.array([[[1, 0, 2, 3]], [[0, 0, 5, 1]]])
    tasks = Tasks.from_counts([[[0, 1]], [[1, 0]]], counts, "asked")
    assert (tasks.counts.tolist(), tasks.batch_shape) == (counts.tolist(), (2,))


@pytest.mark.parametrize("order_is_known", [True, False])
def test_those_who_stop_count_towards_the_first_answer_only(order_is_known):
    orders = [[0, 1]] * 3 + [[0, 1] if order_is_known else [0]]
    answers, cut = [[0, 0], [0, 1], [1, 1], [0, None]], [0, 0, 0, not order_is_known]
    tasks = Tasks.from_answers(orders, answers, counts=[1, 2, 5, 2], cut_short=cut)
    assert tasks.cut_short.tolist() == [False, True][: len(tasks)]
    assert_close(np.exp(tasks.saturated_log_probability), [1 / 6, 1 / 3, 1 / 2, 1 / 2])


def test_a_slider_keeps_its_raw_values():
    raw = np.random.default_rng(0).random(300)
    values, answers = np.unique(raw, return_inverse=True)
    tasks = Tasks.from_answers([0], answers[:, None], scales=[Scale.slider(values)])
    assert np.array(tasks.scales[0].values)[tasks.responses.answers[:, 0]].tolist() == raw.tolist()
    assert Scale.rating([1, np.nan], "ab") == Scale.rating([1, float("nan")], "ab")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tidy([*ROWS, ROWS[0]]), "10 has 1 twice"),
        (lambda: tidy([*ROWS, (11, 9, 0, 0, 4.0)]), "11 has 3 and 4"),
        (lambda: tidy([(0, 0, 1, 3, 1)]), "levels from 0 to 2, got 3"),
        (lambda: tidy([(0, 0, 2, 0, 1)]), "question holds 2"),
        (lambda: tidy([(0, 0, 0, 0, -1)]), "weights must be 1 numbers, none of them negative"),
        (lambda: tidy(ROWS, count=[1]), "count must have 10 entries"),
        (lambda: Tasks.from_answers([0, 1], [[1, -1]]), "0 for no and 1 for yes, got -1"),
        (lambda: Tasks.from_answers([[0, 1], [0]], [[1, 1]] * 2), "not asked"),
        (lambda: Tasks.from_answers([0], [[0]], scales=[Scale.lead_in()]), "lead-in"),
        (lambda: Tasks.from_answers([0, -1, 1], [[0, None, 1]]), "only pad the end"),
        (lambda: Tasks([[0, 1], [0]], [[0.25] * 4] * 2), "zeros past column 1"),
        (lambda: Tasks([[0, 1]], [[0.25] * 4], scales=MIXED[:1]), "each of the 2 questions"),
        (lambda: noe.Scale.categories(["a", "a"]), "distinct names"),
        (lambda: Scale.rating([1, 2], ["a"]), "each of the 2 values"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


MASKED = np.ma.masked_array([[0, 1], [1, 1]], [[0, 1], [0, 0]])
GAP = MASKED[0]


@pytest.mark.parametrize(
    "answers",
    [
        *(MASKED.astype(kind) for kind in (int, bool, np.uint8, float, object)),
        list(MASKED),
        [list(row) for row in MASKED],
        np.array([[0, np.nan], [1, 1]]),
        [[0, pd.NA], [1, 1]],
        pd.DataFrame([[0, None], [1, 1]], dtype="Int64"),
        pd.Series([[0, None], [1, 1]], index=[7, 3]),
        pd.Series([[0], [1, 1]]),
        pd.Series(list(MASKED)),
    ],
)
def test_every_kind_of_gap_is_no_answer(answers):
    tasks = Tasks.from_answers(pd.Series([[0, 1], [1, 0]]), answers)
    assert tasks.orders.tolist() == [[0, 1], [1, 0]]
    assert tasks.responses.answers.tolist() == [[0, U], [1, 1]]


@pytest.mark.parametrize("answer", [GAP, [0, None], [0, np.nan], pd.array([0, None], "Int64")])
def test_a_gap_in_a_tidy_column_is_no_answer(answer):
    tasks = Tasks.from_tidy([5, 5], [1, 2], [0, 1], answer, questions="AB")
    assert tasks.responses.answers.tolist() == [[0, U]]


def test_a_mask_pads_an_order_only_at_its_end():
    orders = np.ma.masked_array([[0, 1], [1, 0]], MASKED.mask)
    assert Tasks.from_answers(orders, MASKED).orders.tolist() == [[0, -1], [1, 0]]
    with pytest.raises(ValueError, match="not asked"):
        Tasks.from_answers(orders, MASKED.data)
    with pytest.raises(ValueError, match="only pad the end"):
        Tasks.from_answers(orders[:, ::-1], MASKED[:, ::-1])


@pytest.mark.parametrize(
    "name", ["respondent", "position", "question", "weight", "count", "cut_short"]
)
def test_another_masked_tidy_column_is_refused(name):
    columns = dict.fromkeys(["respondent", "position", "question", "answer"], (0, 1))
    with pytest.raises(ValueError, match=f"{name} has masked entries"):
        Tasks.from_tidy(**columns | {name: GAP}, questions="AB")


@pytest.mark.parametrize(
    "call",
    [
        lambda: Tasks.from_answers([0], [[0], [1]], counts=GAP),
        lambda: Tasks.from_answers([0], [[0], [1]], weights=GAP),
        lambda: Tasks.from_answers([0], [[0], [1]], cut_short=GAP),
        lambda: Tasks.from_answers([0], [[0], [1]]).recounted(GAP),
        lambda: Tasks.from_counts([[0], [1]], MASKED, "asked"),
        lambda: Tasks([[0]], [GAP]),
    ],
)
def test_masked_numbers_of_people_are_refused(call):
    with pytest.raises(ValueError, match="has masked entries"):
        call()
