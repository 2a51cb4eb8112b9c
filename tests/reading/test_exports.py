import io
import json

import pandas as pd
import pyreadstat
import pytest

import noe_ref as noe
from noe_ref.survey.reading import read_long_survey
from tests.reading.helpers import labels, lines, tally

IDS = ",".join(['"{""ImportId"":""x""}"'] * 5)
QUALTRICS = lines(
    f"Status,Finished,DO,A,B / Response Type,Finished,Order,Do you?,Did you? / {IDS} / "
    "0,True,A|B,Yes,No / 2,True,A|B,No,No / Survey Test,True,A|B,No,No / 1,True,B|A,No,No / "
    "IP Address,False,B|A,,No"
)


@pytest.mark.parametrize("header", [0, [0, 1, 2], None])
def test_qualtrics_in_a_frame(header):
    survey = noe.read_survey(pd.read_csv(io.StringIO(QUALTRICS), header=header), order="DO")
    assert tally(survey) == {("AB", "10"): 1, ("BA", "0."): 1}
    assert survey.left_out == {"a preview of the survey": 1, "a generated test response": 2}


def test_finished_may_be_written_as_true(read):
    survey = read(QUALTRICS, order="DO", where={"Finished": 1})
    assert tally(survey) == {("AB", "10"): 1}
    assert ("Finished is not '1'", (1, 0), 1) in survey.left_out_by_order


def test_status_means_nothing_outside_qualtrics(read):
    assert read(lines("status,order,A,B / 1,A>B,1,0 / 2,A>B,1,0")).totals.tolist() == [2]
    survey = read(lines("DistributionChannel,order,A,B / test,A>B,1,0 / email,A>B,1,0"))
    assert survey.left_out == {"a generated test response": 1}


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig"])
def test_utf8_is_read_as_utf8(read, saved, encoding):
    survey = read(lines("order,A,B / A→B,1,0 / B→A,0,1").encode(saved), encoding=encoding)
    assert (tally(survey), survey.notes) == ({("AB", "10"): 1, ("BA", "10"): 1}, [])


def test_an_assumed_encoding_is_named(read):
    content = lines("order,Да,Нет / Да>Нет,1,0").encode("cp1251")
    assert "read as windows-1252" in read(content).notes[0]
    with pytest.raises(ValueError, match=r"read as windows-1252\) has no column"):
        read(content, questions=["Да", "Нет"])
    with pytest.raises(ValueError, match="cannot be read as 'utf-8'"):
        read(content, encoding="utf-8")
    assert read(content, encoding="cp1251").questions == ("Да", "Нет")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labels_and_missing_codes(tmp_path, suffix):
    path, (unsure, refused) = tmp_path / f"poll.{suffix}", (8, 9) if suffix == "sav" else "ab"
    frame = pd.DataFrame({"form": [1, 2, 2], "A": [1, 2, refused], "B": [3, unsure, 1]})
    meanings = {
        "form": {1: "A first", 2: "B first"},
        "A": {1: "No", 2: "Yes", refused: "Refused"},
        "B": {1: "Worse", 3: "Better", unsure: "Don't know"},
    }
    missing = {"A": [refused], "B": [unsure]}
    write = getattr(pyreadstat, f"write_{suffix}")
    option = "missing_ranges" if suffix == "sav" else "missing_user_values"
    write(frame, str(path), variable_value_labels=meanings, **{option: missing})
    design = {"order": "form", "forms": {"A first": "A>B", 2: "B>A"}}
    survey = noe.read_survey(path, **design)
    assert labels(survey) == [["no", "yes"], ["Worse", "Better", "Don't know"]]
    assert tally(survey) == {("AB", "01"): 1, ("BA", "21"): 1, ("BA", "0."): 1}
    rated = noe.read_survey(path, scale={"B": (1, 3)}, missing="don't know", **design)
    assert tally(rated) == {("AB", "02"): 1, ("BA", ".1"): 1, ("BA", "0."): 1}
    path.write_bytes(b"not really")
    with pytest.raises(ValueError, match="no whole SPSS or Stata file"):
        noe.read_survey(path, **design)


@pytest.mark.parametrize("scale", [(1, 3), (1, 2, 3)])
def test_a_scale_is_cut_at_a_value_label(tmp_path, scale):
    path, names = tmp_path / "poll.sav", {1: "Disagree", 2: "Agree", 3: "Strongly agree"}
    frame = pd.DataFrame({"order": "A>B", "A": [1, 2, 3], "B": [1, 2, 3]})
    meanings = {"A": names, "B": {1: "Strongly disagree", 2: "Disagree", 3: "Agree"}}
    pyreadstat.write_sav(frame, str(path), variable_value_labels=meanings)
    survey = noe.read_survey(path, scale=scale, cut={"A": "agree", "B": "Agree"})
    assert tally(survey) == {("AB", "00"): 1, ("AB", "10"): 1, ("AB", "11"): 1}
    assert noe.read_survey(path, "A", scale=scale, cut="Agree").counts.tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="several points have the label 'Agree'"):
        noe.read_survey(path, scale=scale, cut="Agree")


def trials(as_shown):
    for order in [2, 0, 1], [1, 2, 0], [0, 1, 2]:
        answers = {"ZYX"[k]: "Yes" if k == 0 else "No" for k in (order if as_shown else range(3))}
        yield {"trial_type": "instructions", "response": " "}
        yield {"trial_type": "survey", "response": answers, "question_order": order}
        yield {"trial_type": "survey", "response": {"age": "40"}, "question_order": [0]}


@pytest.mark.parametrize("as_shown", [False, True])
@pytest.mark.parametrize("questions", [None, list("ZYX")])
def test_jspsych(tmp_path, as_shown, questions):
    frame = pd.DataFrame(trials(as_shown))
    frame.map(lambda x: json.dumps(x) if isinstance(x, dict | list) else x).to_csv(
        tmp_path / "a.csv"
    )
    (tmp_path / "a.json").write_text(json.dumps(list(trials(as_shown))))
    for source in frame, tmp_path / "a.csv", tmp_path / "a.json":
        survey = noe.read_survey(source, questions, order="question_order")
        assert tally(survey) == {("XZY", "010"): 1, ("YXZ", "001"): 1, ("ZYX", "100"): 1}
        assert not survey.left_out


def test_jspsych_with_a_trial_for_each_question():
    answers = [{"Q0": word} for word in ("Yes", "No")]
    frame = pd.DataFrame({"id": 1, "item": [None, "B", "A"], "response": [0, *answers]})
    assert tally(read_long_survey(frame, answer="response", position=None)) == {("BA", "10"): 1}
