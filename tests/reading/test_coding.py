import json

import numpy as np
import pandas as pd
import pytest

import noe_ref as noe
from tests.reading.helpers import labels, lines, merged, tally

CODES = lines("order,A,B / A>B,1,2 / A>B,3,1 / B>A,2,9 / B>A,2,-99")


def test_a_rating_has_all_its_points(read):
    survey = read(CODES, scale=(1, 4), missing=9)
    assert [scale.values for scale in survey.scales] == [(1, 2, 3, 4)] * 2
    assert tally(survey) == {("AB", "01"): 1, ("AB", "20"): 1, ("BA", ".1"): 2}
    assert merged(survey) == [False, True]  # -99 was no answer to begin with


def test_an_answer_off_the_scale_has_no_value(read):
    for survey in (
        read(CODES, scale=(1, 3), answers=9),
        read(CODES.replace(",9", ",DK"), scale=(1, 3)),
    ):
        np.testing.assert_array_equal(survey.scales[1].values, [1, 2, 3, np.nan])
        assert (survey.levels[0], tally(survey)["BA", "31"]) == (3, 1)


def test_a_scale_of_words_is_ranked_as_listed(read):
    survey = read(lines("order,A,B / A>B,high,LOW / B>A,none,low"), scale=["None", "Low", "High"])
    assert tally(survey) == {("AB", "21"): 1, ("BA", "10"): 1}
    assert survey.scales[0].values == (1, 2, 3)


def test_a_slider_keeps_its_values(read):
    survey = read(lines("order;A;B / A>B;12,5;-99 / B>A;100;0 / B>A;12.50;7"), scale=(-100, 100))
    assert [(s.kind, s.values) for s in survey.scales] == [
        ("slider", (12.5, 100)),
        ("slider", (-99, 0, 7)),
    ]


def test_each_question_may_have_its_own_answers(read):
    content = lines(
        "order,A,B,C / A>B>C,Don't know,2,yes / C>B>A,Up,3,no / C>B>A,down,3,no / C>B>A,UP,3,no"
    )
    survey = read(content, answers={"a": True}, scale={"B": (1, 3)})
    assert labels(survey) == [["down", "Up", "Don't know"], ["1", "2", "3"], ["no", "yes"]]
    assert labels(read(content, answers=True))[1:] == [["2", "3"], ["no", "yes"]]
    listed = read(content, answers={"A": ["Up", "Level", "Down"]}, yes={"B": 2})
    assert labels(listed)[0] == ["Up", "Level", "Down", "Don't know"]
    assert tally(listed) == {("ABC", "311"): 1, ("CBA", "000"): 2, ("CBA", "002"): 1}


@pytest.mark.parametrize("options", [{}, {"yes": "yes"}, {"yes": "yes", "no": "no"}])
def test_dont_know_is_an_answer(read, options):
    survey = read(lines("order,A,B,count / A>B,yes,no,5 / B>A,no,dk,300 / B>A,no,yes,1"), **options)
    assert labels(survey) == [["no", "yes"], ["no", "yes", "dk"]]
    assert (tally(survey)["BA", "20"], survey.left_out, merged(survey)) == (300, {}, [False] * 2)


def test_cutting_and_merging_are_recorded(read):
    cut, named = read(CODES, scale=(1, 9), cut=2), read(CODES, yes=[2, 3, 9], no=1)
    assert (
        tally(cut)
        == tally(named)
        == {("AB", "01"): 1, ("AB", "10"): 1, ("BA", "11"): 1, ("BA", ".1"): 1}
    )
    assert merged(cut) == merged(named) == [True, True]
    assert merged(read(CODES, yes=1, no=2)) == [False, False]
    assert merged(read(CODES, yes=1, no=2, exclude={"A": 3})) == [True, False]
    assert merged(read(lines("order,A,B / A>B,y,no / B>A,Yes,0"))) == [False, False]


def test_the_options_are_kept(read):
    survey = read(CODES, scale=range(1, 4), missing={"B": np.int64(9)})
    expected = {"order": "order", "scale": [1, 2, 3], "missing": {"B": 9}}
    assert json.loads(json.dumps(survey.coding)) == expected


def test_minus_99_is_never_no(read):
    survey = read(lines("order,A,B / A>B,1,-99 / B>A,1,1"), yes=1)
    assert tally(survey) == {("AB", "1."): 1, ("BA", "11"): 1}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CODES, {}, "row 3, column 'A': '3' could be yes, no or neither.*scale="),
        (CODES, {"scale": (1, 7)}, "row 4, column 'B': '9' is not among the answers"),
        (CODES, {"answers": [1, 2]}, "'3' is not among"),
        (CODES, {"scale": (7, 1)}, "its two ends"),
        (CODES, {"scale": 7}, "its two ends"),
        (CODES, {"scale": {"C": (1, 9)}}, "given for 'c'"),
        (CODES, {"scale": (1, 9), "yes": 1}, "add cut="),
        (CODES, {"cut": 2}, "needs scale="),
        (CODES, {"scale": (1, 9), "cut": "x"}, "no rating has the label 'x'"),
        (CODES, {"scale": (1, 9), "cut": [2, 3]}, "one number"),
        ("order,A,B / A>B,1,-9", {"yes": 1}, "'-9' could be yes, no or neither"),
        ("order,A,B / A>B,1,99", {"yes": 1}, "'99' could be yes, no or neither"),
        ("order,A,B" + "".join(f" / A>B,1,x{k}" for k in range(101)), {"answers": True}, "limit"),
    ],
)
def test_nothing_is_guessed(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(lines(content), **options)


def test_the_ends_of_a_scale_may_have_words(read):
    survey = read(lines("order,A,B / A>B,1 - Not at all,3 (very) / B>A,2,3=Very"), scale=(1, 3))
    assert tally(survey) == {("AB", "02"): 1, ("BA", "21"): 1}


def test_a_listed_code_is_off_the_scale_even_between_its_ends(read):
    survey = read(lines("order,A,B / A>B,98,1 / B>A,97,2"), scale=(0, 100), answers=98)
    np.testing.assert_array_equal(survey.scales[0].values, [97, np.nan])


WORDS = ["Disagree", "Agree", "Strongly agree"]
IN_WORDS = pd.DataFrame({"order": "A", "A": [*WORDS, "Don’t know"]})


def test_a_curled_apostrophe_makes_no_other_answer():
    survey = noe.read_survey(IN_WORDS, answers=[*WORDS, "Don't know"])
    assert survey.scales[0].labels == (*WORDS, "Don't know")


def test_a_scale_in_words_is_cut_at_a_word():
    assert noe.read_survey(IN_WORDS, scale=WORDS, cut="agree").counts.tolist() == [[1, 2, 1]]


@pytest.mark.parametrize("cut", [1, 4, "Agre"])
def test_a_cut_must_divide_the_scale(cut):
    with pytest.raises(ValueError, match="lowest that counts as yes: above 1 and at most 3"):
        noe.read_survey(IN_WORDS, scale=WORDS, cut=cut)


def test_a_misspelt_value_of_yes_is_refused():
    with pytest.raises(ValueError, match=r"no answer is 'strongly agre'.*write 'strongly agree'"):
        noe.read_survey(IN_WORDS, yes=["Agree", "Strongly agre"], no="Disagree")


def test_weights_are_named_and_not_given():
    with pytest.raises(TypeError, match="weights must be the name of a column"):
        noe.read_survey(IN_WORDS, answers=True, weights=pd.Series([1, 2, 1, 2]))
