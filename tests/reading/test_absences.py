"""However a file records those who skip or stop, fixed opinions show no order effect."""

import itertools

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import noe_ref as noe


def people(questions="AB", each=40):
    """Fixed opinions, mostly alike, in every order. Half of each kind are `shy`."""
    rows = [
        {"order": ">".join(order), "shy": k % 2 == 1}
        | dict(zip(questions, said, strict=True))
        | {f"p{q}": order.index(q) + 1 for q in questions}
        for order in itertools.permutations(questions)
        for said in itertools.product((0, 1), repeat=len(questions))
        for k in range(each * (8 if len(set(said)) == 1 else 1))
    ]
    return pd.DataFrame(rows).rename_axis("id").reset_index()


def long(wide, questions="AB"):
    parts = [wide.assign(item=q, value=wide[q], trial=wide[f"p{q}"]) for q in questions]
    return pd.concat(parts, ignore_index=True)[["id", "item", "value", "trial", "shy"]]


def differences(survey):
    return [effect.difference for effect in noe.effect_sizes(survey)]


@pytest.mark.parametrize("questions", ["AB", "ABC"])
@pytest.mark.parametrize("way", ["no row", "excluded", "no position"])
def test_a_skipped_question_keeps_its_place(way, questions):
    wide = people(questions)
    rows = long(wide, questions)
    skipped = (rows.item == "A") & (rows.value == 0) & rows.shy
    if way == "no row":
        survey = noe.read_long_survey(rows[~skipped])
    elif way == "excluded":
        survey = noe.read_long_survey(rows.assign(slow=skipped), exclude={"slow": True})
    else:
        wide.loc[(wide.A == 0) & wide.shy, ["A", "pA"]] = None
        survey = noe.read_survey(wide, positions={q: f"p{q}" for q in questions})
    assert differences(survey) == pytest.approx([0] * len(questions), abs=1e-12)
    assert set(survey.totals) == {len(wide) / len(survey)}
    assert not survey.cut_short.any()
    assert f"skipped questions: {skipped.sum():,}" in survey.notes[-1]


def test_a_skipped_question_keeps_its_place_among_others_that_are_not_read():
    rows = long(people("ABC"), "ABC")
    skipped = (rows.item == "A") & (rows.value == 0) & rows.shy
    survey = noe.read_long_survey(rows[~skipped], questions=["A", "B"])
    assert differences(survey) == pytest.approx([0, 0], abs=1e-12)


def test_a_lead_in_that_was_not_asked_is_not_taken_for_skipped():
    rows = long(people().query("order == 'A>B'"))
    survey = noe.read_long_survey(rows[~((rows.item == "A") & rows.shy)])
    assert sorted(survey.orders.tolist()) == [[0, 1], [1, -1]]


def with_dropout():
    """The shy stop if they first say no."""
    wide = people()
    stops = wide.shy & (wide.A.where(wide.pA == 1, wide.B) == 0)
    for q in "AB":
        wide[q] = wide[q].mask(stops & (wide[f"p{q}"] == 2))
    return wide.assign(done=~stops)


def test_an_order_column_may_end_where_somebody_stopped():
    wide = with_dropout()
    survey = noe.read_survey(wide.assign(order=wide.order.where(wide.done, wide.order.str[0])))
    assert differences(survey) == pytest.approx([0, 0], abs=1e-12)
    found = noe.analyse(survey, [])
    assert found.order_pvalue == pytest.approx(1)
    assert found.nonresponse.shorter == (180, 180)
    assert "shorter order" in str(found)


def without_order(wide):
    """The order is recorded only for those who finished."""
    return wide.assign(**{name: wide[name].where(wide.done) for name in ("order", "pA", "pB")})


def ways_to_lose(wide):
    """Each is a file, and the options under which those who stopped are left out of it."""
    unordered, short = without_order(wide), wide.order.where(wide.done, wide.order.str[0])
    return {
        "a filter": (wide, {"where": {"done": True}}),
        "a filter that takes others too": (
            wide.eval("ok = done & id % 8 < 6"),
            {"where": {"ok": 1}},
        ),
        "a filter on trials": (
            long(wide).merge(wide[["id", "done"]]),
            {"position": "trial", "where": {"done": True}},
        ),
        "weights": (wide.assign(w=wide.done * 1.5), {"weights": "w"}),
        "complete": (wide, {"complete": True}),
        "orders that are kept": (wide.assign(order=short), {"keep_orders": ["A>B", "B>A"]}),
        "no order": (unordered, {}),
        "no order, and a filter": (unordered, {"where": {"done": True}}),
        "no order, and a code": (unordered.fillna({"A": 99, "B": 99}), {"yes": 1, "no": 0}),
        "no form": (unordered, {"forms": {"A>B": "A>B", "B>A": "B>A"}}),
        "no positions": (unordered, {"positions": {"A": "pA", "B": "pB"}}),
        "no trials": (long(unordered), {"position": "trial"}),
    }


def with_effect():
    """A fifth of each kind stop. After A, a quarter of those who would say no twice say yes."""
    wide = people()
    wide.loc[(wide.order == "A>B") & (wide.A + wide.B == 0) & (wide.id // 40 % 4 == 0), "B"] = 1
    done = wide.id % 40 >= 8
    return wide.assign(done=done, **{q: wide[q].where(done | (wide[f"p{q}"] == 1)) for q in "AB"})


def analysed(frame, options):
    read = noe.read_long_survey if "position" in options else noe.read_survey
    return noe.analyse(read(frame, **options), [])


STOPPED = with_dropout()
FINISHERS, MOVED = ways_to_lose(STOPPED), ways_to_lose(with_effect())


@pytest.mark.parametrize("way", FINISHERS)
def test_no_effect_is_claimed_if_those_who_stopped_are_lost(way):
    found = analysed(*FINISHERS[way])
    assert (found.order_pvalue < 0.05, found.order_matters, found.dropouts) == (True, False, 360)
    said = found.conclusion()[0]
    assert said.startswith("Among the people who are counted, there is a difference by order")
    assert "360 people stopped partway and are left out" in said
    assert "This assumes" not in said


@pytest.mark.parametrize("way", MOVED)
def test_an_effect_stands_if_those_who_are_lost_had_answered_like_the_rest(way):
    """Trials with no positions share one column, so there the worst must be assumed."""
    found = analysed(*MOVED[way])
    assert (found.order_matters, found.dropouts) == (way != "no trials", 288)
    said = "The 288 who stopped partway are left out, and their loss does not account for it."
    assert (said in found.conclusion()[0]) == found.order_matters
    assert (found.tasks.doubts.sway is None) == (way == "no trials")


@pytest.mark.parametrize("points", [1, 6])
def test_the_sway_is_the_z_that_dropout_makes_at_worst(points):
    """B is the opposite of A, and 400 of the 1,000 who first say no stop: z = 0.25 √3,200.

    With 6 points to each side it is a slider, whose ranges blur the two sides.
    """
    order, a, k = np.indices((2, 2, 1000)).reshape(3, -1)
    stops = (a == order) & (k < 400)
    wide = pd.DataFrame({"order": np.array(["A>B", "B>A"])[order], "A": a, "B": 1 - a})
    wide[["A", "B"]] = points * wide[["A", "B"]] + (k % points)[:, None]
    wide = wide.assign(A=wide.A.mask(stops & (order == 1)), B=wide.B.mask(stops & (order == 0)))
    survey = noe.read_survey(wide, scale=(0, 2 * points - 1), complete=True)
    least = 0.99 if points == 1 else 0.8
    assert least < survey.doubts.sway / (0.25 * 3200**0.5) < 1
    assert not noe.analyse(survey, []).order_matters


def test_dropout_after_just_one_question_is_no_order_effect():
    wide = people()
    stops = (wide.pA == 1) & (wide.A == 0) & (wide.id % 5 > 0)
    found = analysed(wide.assign(B=wide.B.mask(stops)), {"complete": True})
    assert (found.order_pvalue < 1e-20, found.order_matters) == (True, False)


def test_a_filter_that_keeps_those_who_stopped_loses_none():
    survey = noe.read_survey(STOPPED.eval("half = id % 4 < 2"), where={"half": True})
    assert survey.doubts.dropouts == 0


def test_people_who_answered_everything_or_nothing_are_no_dropouts():
    wide = people().assign(done=lambda x: ~x.shy)
    wide.loc[wide.id % 4 == 1, ["A", "B"]] = None
    survey = noe.read_survey(without_order(wide))
    assert (survey.left_out, survey.doubts.dropouts) == ({"no order recorded": 720}, 0)


@pytest.mark.parametrize(
    ("no", "yes", "code", "options"),
    [
        (2, 1, 99, {"yes": 1, "no": 2}),
        (2, 1, "gone", {"yes": 1, "no": 2}),
        ("left", "right", -9, {"answers": True}),
        ("left", "right", "Break-off", {"answers": True}),
        ("left", "right", "keskeytti", {"answers": True}),
        (1, 2, 0, {"answers": True}),
        (10, 60, 99, {"scale": (0, 100)}),
        (10, 60, -99, {"scale": (-100, 100)}),
    ],
)
def test_an_unexplained_code_for_a_break_off_is_no_order_effect(no, yes, code, options):
    wide = STOPPED.assign(**{q: STOPPED[q].map({0: no, 1: yes}).astype(object) for q in "AB"})
    wide = wide.fillna(code)
    found = noe.analyse(noe.read_survey(wide, **options), [])
    assert (found.order_matters, found.shifting_codes) == (False, {str(code): 360})
    assert f"so does the share of {code}, which may mark" in found.conclusion()[0]
    listed = noe.analyse(noe.read_survey(wide, missing=code, **options), [])
    assert listed.conclusion()[0].startswith("No order effect")


@pytest.mark.parametrize(
    ("code", "options"),
    [
        (99, {"yes": 1, "no": 0, "answers": 99}),
        ("dk", {"yes": 1, "no": 0}),
        (3, {"answers": [0, 1, 3]}),
        (99, {"scale": (0, 100), "missing": -1}),
    ],
)
def test_an_answer_that_is_explained_may_shift(code, options):
    wide = STOPPED.astype({"A": object, "B": object}).fillna(code)
    assert noe.analyse(noe.read_survey(wide, **options), []).order_matters


@pytest.mark.parametrize(("code", "name"), [(-1, "Not displayed"), (0, "Unanswered"), (3, "Ei")])
def test_a_labelled_code_for_a_break_off_is_no_order_effect(tmp_path, code, name):
    wide = STOPPED[["order"]].join((2 - STOPPED[["A", "B"]].astype(float)).fillna(code))
    labels = {q: {1: "Yes", 2: "No", code: name} for q in "AB"}
    pyreadstat.write_sav(wide, str(tmp_path / "a.sav"), variable_value_labels=labels)
    found = noe.analyse(noe.read_survey(tmp_path / "a.sav"), [])
    assert (found.order_matters, found.shifting_codes) == (False, {name: 360})


@pytest.mark.parametrize(
    ("order", "said", "count", "is_doubted"),
    [
        ("A>B", "zz", 1, True),
        ("A>B", "zx", 0, True),
        ("A>B", "zx", 1, False),
        ("B", " z", 1, False),
    ],
)
def test_an_answer_is_no_break_off_if_somebody_went_on_from_it(order, said, count, is_doubted):
    rows = [(o, a, b, 5) for o in ("A>B", "B>A") for a in "xy" for b in "xy"]
    rows += [("A>B", "x", "z", 9), (order, *said, count)]
    survey = noe.read_survey(pd.DataFrame(rows, columns=["order", *"AB", "count"]), answers=True)
    assert (("B", "z") in survey.doubts.codes) == is_doubted


def test_the_answers_to_a_question_that_is_always_last_are_no_break_offs():
    frame = pd.DataFrame({"order": "L>T", "L": list("xyx"), "T": list("abc")})
    assert noe.read_survey(frame, answers=True).doubts.codes == ()


@pytest.mark.parametrize("options", [{"scale": (1, 4), "cut": 3}, {"yes": [3, 4], "no": [1, 2]}])
def test_stopping_that_varies_among_merged_answers_is_no_order_effect(options):
    """The two answers are equal, or one apart. Half of those who say 1 stop, and no others."""
    rows = [
        {"order": f"{first}>{second}", first: x, second: said, "count": n}
        for (first, second), x, y in itertools.product(("AB", "BA"), range(1, 5), range(1, 5))
        for said, n in ([(y, 500), (None, 500)] if x == 1 else [(y, 1000)])
        if abs(x - y) <= 1
    ]
    survey = noe.read_survey(pd.DataFrame(rows), **options)
    found = [*differences(survey), noe.order_effect_test(survey).statistic]
    np.testing.assert_allclose(found, 0, rtol=0, atol=1e-6)


def test_the_end_of_a_run_of_categories_is_no_code():
    frame = pd.DataFrame({"order": "A>B", "A": [7, 8, 9], "B": [9, 1, 8]})
    assert noe.read_survey(frame, answers=True).doubts.codes == (("B", "8"), ("B", "9"))


def test_a_slip_in_the_name_of_a_question_is_mended_or_pointed_out():
    rows = long(people())
    rows.loc[3, "item"] = "A."
    survey = noe.read_long_survey(rows)
    assert (list(survey.questions), survey.totals.tolist()) == (["A", "B"], [720, 720])
    assert survey.notes == ["stray punctuation was passed over in 'A.'"]
    assert len(noe.read_long_survey(rows, questions=["A", "A.", "B"]).questions) == 3
    rows.loc[3, "item"] = "AA"
    assert "hardly anybody was asked 'AA'; check the spelling" in noe.read_long_survey(rows).notes


def test_a_code_is_named_alike_in_a_column_with_blanks():
    frame = pd.DataFrame({"order": "A>B", "A": [1, 2, 9, None], "B": [1, 2, 9, 1]})
    assert {x.labels for x in noe.read_survey(frame, yes=1, no=2).scales} == {("no", "yes", "9")}


def test_lead_ins_with_no_column_are_pointed_out():
    frame = pd.DataFrame({"order": ["L>T", "M>T"], "T": [1, 0]})
    assert noe.read_survey(frame).notes[-1].endswith("--questions l= m= T")
    assert len(noe.read_survey(frame, {"l": [], "m": [], "T": "T"})) == 2


def test_reused_ids_are_named_as_the_cause():
    rows = long(people())
    with pytest.raises(ValueError, match="all respondents have two rows at one position"):
        noe.read_long_survey(rows.assign(id=rows.id // 2))
    survey = noe.read_long_survey(rows.assign(id=rows.id.clip(1)))
    assert survey.left_out == {"no order recorded": 1}
    assert survey.notes[0].startswith("1 of the respondents have two rows")


def test_those_who_never_began_are_not_counted_among_those_who_stopped():
    never = STOPPED.head(50).assign(A=None, B=None, done=False).astype(STOPPED.dtypes)
    survey = noe.read_survey(pd.concat([STOPPED, never], ignore_index=True), where={"done": True})
    assert survey.doubts.dropouts == 360
