import argparse
import shlex

import pytest

from noe_ref.cli._survey_options import add_reading_options, read_tasks
from tests.reading.helpers import lines, tally

BOTH = {("AB", "10"): 1, ("BA", "10"): 1}


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parser = argparse.ArgumentParser()
    add_reading_options(parser)

    def command(content, words=""):
        (tmp_path / "poll.csv").write_text(lines(content))
        return read_tasks(parser.parse_args(["poll.csv", *shlex.split(words)]))

    return command


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("order,A,B / A>B,2,1 / B>A,1,2", "--scale 1 2"),
        ("order,A,B / A>B,0,-1 / B>A,-1,0", "--scale -1 0"),
        ("order,A,B / A>B,6,x / B>A,1,z", "--scale A=1,7 --cut A=4 --answers B=x,z"),
        ("order,A,B / A>B,1,0 / B>A,0,1 / B>A,98,99", "--missing 98,99"),
        ("order,A,B / A>B,z,x / B>A,x,z", "--answers"),
        ('order,A,B / A>B,"Yes, a lot",x / B>A,x,"Yes, a lot"', "--yes 'Yes, a lot'"),
        ("f,p,q / 1,1,0 / 2,1,0", "--order f --form 1=A,B 2=B,A --questions p q --layout asked"),
        ("A,B,p,q,r / 1,0,1,2, / 0,1,,1,2", "--positions A=p,r B=q"),
        ("g,order,A,B / a,A>B,1,0 / b,B>A,0,1 / c,B>A,0,1", "--where g=a g=b"),
        ("g,order,A,B / a,A>B,1,0 / b,B>A,0,1 / c,B>A,0,1", "--exclude g=c"),
        ("order,A,B / A>B,1,0 / B>A,0,1 / B>A,,1 / A,1,", "--complete --keep-orders A,B B,A"),
        ("p,item,value / 1,A,1 / 1,B,0 / 2,B,1 / 2,A,0", "--respondent p --position none"),
    ],
)
def test_options(command, content, words):
    assert tally(command(content, words)) == BOTH


@pytest.mark.parametrize(
    ("content", "replaced"),
    [
        ("A,B,sequence / 1,0,A|B / 0,1,B|A", []),
        ("A,B,FL_1_DO_A,FL_1_DO_B,A_DO_1,A_DO_2 / 1,0,1,2,1,2 / 0,1,2,1,1,2", []),
        ("subject,item,order,answer / 1,A,1,1 / 1,B,2,0 / 2,B,1,1 / 2,A,2,0", []),
        ("version,A,B / x,1,0 / y,0,1", [("x=FIRST,SECOND", "x=A,B"), ("FIRST,SECOND", "B,A")]),
    ],
)
def test_the_command_that_an_error_suggests_works(command, content, replaced):
    with pytest.raises(ValueError, match="The columns are") as error:
        command(content)
    words = str(error.value).split("noe-ref fit poll.csv")[1].removesuffix("  or: ")
    for capitals, names in replaced:
        words = words.replace(capitals, names)
    assert tally(command(content, words)) == BOTH


def test_options_of_two_layouts_are_refused(command):
    with pytest.raises(ValueError, match="--order is not for a file with a row for each answer"):
        command("id,item,value", "--respondent id --order o")


def test_a_lead_in_with_no_column(command):
    survey = command("order,T / Intro>T,0 / T,1", "--questions Intro= T")
    assert tally(survey) == {("IntroT", ".0"): 1, ("T", "1"): 1}
    assert survey.scales[0].kind == "lead-in"
