import base64
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import noe_ref as noe
from noe_ref.cli import main
from noe_ref.survey.analysis import FORMAT

QUICK = ["--models", "order-free", "repetition", "--bootstrap", "0"]
NAME = "<b>$x^$"


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Clinton-Gore as a split ballot, with a hostile name and a column of addresses."""
    monkeypatch.chdir(tmp_path)
    poll, rows = noe.load("clinton-gore"), [f"IPAddress,form,{NAME},Gore", "192.0.2.1,1,,1"]
    for order, said, n in zip(*poll.responses, strict=True):
        first, second = 2 - said[poll.orders[order]]
        rows += [f"192.0.2.1,{order + 1},{first},{second}"] * n
    Path("poll.csv").write_text("\n".join(rows))
    forms = ["--order", "form", "--form", f"1={NAME},Gore", f"2=Gore,{NAME}"]
    return ["fit", "poll.csv", *forms, "--yes", "1", "--no", "2", "--complete", *QUICK]


def test_a_plain_install_fits_a_built_in_table():
    absent = ["pandas", "matplotlib", "tqdm", "openpyxl", "bs4"]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); from noe_ref.cli import main; "
        "sys.exit(main(['fit', 'clinton-gore', '--models', 'paper', '--bootstrap', '0']))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert re.search(rb"paper +5 +4\.67", printed)
    assert re.search(rb"yes yes +219 +204\.8", printed)


def test_every_output_of_an_export(export, capsys):
    assert main([*export, "--json", "--report", "r.html", "--save", "fits"]) == 0
    printed, page = capsys.readouterr().out, Path("r.html").read_text(encoding="utf-8")
    result = json.loads(printed)
    assert (result["respondents"], sum(result["left_out"].values())) == (879, 1)
    assert round(result["models"]["repetition"]["deviance"], 2) == 2.94
    assert noe.load_fit("fits/repetition.json").questions == (NAME, "Gore")
    figures = [base64.b64decode(x).decode() for x in re.findall(r'base64,([^"]*)', page)]
    assert len(figures) == 4
    assert "&lt;b&gt;$x^$" in page
    assert not re.search("<b>|<script|https?:", page)
    assert not re.search(r"192\.0\.2\.1|IPAddress", printed + page + "".join(figures))


def test_the_recorded_command_repeats_the_analysis(export, capsys):
    main([*export, "--seed", "7", "--json"])
    first = json.loads(capsys.readouterr().out)
    main([*shlex.split(first["command"])[1:], "--json"])
    assert json.loads(capsys.readouterr().out) == first
    assert (first["seed"], first["noe_ref_version"]) == (7, noe.__version__)
    assert first["coding"]["yes"] == ["1"]
    assert [round(effect["difference"], 3) for effect in first["effects"]] == [0.053, -0.095]


def test_overwriting_removes_earlier_fits_and_nothing_else(tmp_path):
    def save(survey, *words):
        options = ["--bootstrap", "0", "--folds", "0", "--save", str(tmp_path)]
        return main(["fit", survey, *options, "--models", *words])

    assert save("clinton-gore", "order-free", "markov") == 0
    fit = (tmp_path / "markov.json").read_bytes()
    others = {"paper.json": b"{}", "markov-2024.json": fit, "mine.json": fit, "notes.txt": b""}
    for name, content in others.items():
        (tmp_path / name).write_bytes(content)
    assert save("rose-jackson", "repetition") == 2
    assert save("rose-jackson", "paper", "--restarts", "1", "--overwrite") == 2
    assert (tmp_path / "markov.json").read_bytes() == fit
    assert save("rose-jackson", "order-free", "--overwrite") == 0
    assert noe.load_fit(tmp_path / "order-free.json").questions == ("Rose", "Jackson")
    (tmp_path / "order-free.json").unlink()
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == others


@pytest.mark.parametrize("models", [[], ["order-free"]], ids=["none", "all skipped"])
def test_with_nothing_to_save_the_earlier_fits_stay(tmp_path, monkeypatch, capsys, models):
    assert main(["fit", "clinton-gore", *QUICK, "--save", str(tmp_path)]) == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    changed_minds = noe.Tasks.from_counts([[0, 1, 0], [1, 0, 1]], [[5] * 8] * 2, "asked")
    monkeypatch.setattr("noe_ref.cli.fit.read_tasks", lambda _: changed_minds)
    output = ["--save", str(tmp_path), "--report", str(tmp_path / "r.html"), "--overwrite"]
    assert main(["fit", "clinton-gore", *output, "--models", *models]) == 2
    assert "nothing to save" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_stored_result_has_the_fields_of_a_new_one(capsys):
    main(["fit", "clinton-gore", *QUICK, "--json"])
    new = json.loads(capsys.readouterr().out)
    with FORMAT.open(Path(__file__).parent.parent / "stored" / "survey-1.json") as old:
        assert old.keys() <= new.keys()
        whole = {key: new["order_effect"][key] for key in old["order_effect"]}
        assert whole == pytest.approx(old["order_effect"], rel=0, abs=1e-9)
        assert old["models"]["repetition"].keys() <= new["models"]["repetition"].keys()
        assert old["table"]["counts"]["observed"] == new["table"]["counts"]["observed"]


def test_a_failed_qq_test_rules_out_projectors(capsys):
    assert main(["fit", "rose-jackson", "--models"]) == 0
    assert "no projective model of any dimension" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--report", "poll.csv"], "already exists"),
        (["--report", "poll.csv", "--overwrite"], "the survey itself"),
        (["--save", "poll.csv"], "needs a folder"),
        (["--where", "form"], "NAME=VALUE"),
        (["--order", "ballot"], "no column 'ballot'"),
        (["--seed", "-1"], "negative"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(export, capsys, words, message):
    before = Path("poll.csv").read_bytes()
    assert main([*export, *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


@pytest.mark.parametrize(
    ("words", "message"),
    [(["missing.csv"], "is no file"), (["clinton-gore", "--yes", "1"], "not a built-in table")],
)
def test_a_name_is_a_file_or_a_built_in_table(capsys, words, message):
    assert main(["fit", *words]) == 2
    assert message in capsys.readouterr().err
