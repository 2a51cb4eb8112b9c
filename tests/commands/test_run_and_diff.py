"""`noe-ref run` and `noe-ref diff`, as a user calls them."""

import json
import shlex
from pathlib import Path

import pytest

from noe_ref.cli import main

STORED = Path(__file__).parent.parent / "stored"
START = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'
# c[0] is 1, c[1] is 0, and f is a coin.
PLAIN = "qubit[3] q; bit[2] c; bit f; x q[0]; h q[2]; c = measure q[0:1]; f = measure q[2];"
PROGRAMS = {
    "plain": PLAIN,
    "phased": PLAIN + "x q[1];",
    "biased": PLAIN.replace("h q", "ry(pi / 3) q"),
    "moved": "qubit[4] q; bit[2] d; bit g; x q[3]; h q[0]; d[0] = measure q[3]; "
    "d[1] = measure q[1]; g = measure q[0]; swap q[0], q[2];",
    "turn": "input float t; qubit q; bit b; ry(t) q; b = measure q;",
    "half": "qubit q; bit b; h q; b = measure q;",
    "silent": "qubit q; x q;",
}


@pytest.fixture
def noe_ref(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in PROGRAMS.items():
        Path(f"{name}.qasm").write_text(START + text)

    def call(line, counts=None):
        if counts is not None:
            Path("k.json").write_text(counts if isinstance(counts, str) else json.dumps(counts))
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return status, "".join(capsys.readouterr())

    return call


def test_the_exact_distribution(noe_ref):
    header = "Bits, from left to right:"
    assert noe_ref("run plain.qasm") == (0, f"{header} c[0] c[1] f\n100  0.5\n101  0.5\n")
    assert noe_ref("run biased.qasm --bits f,c[0]")[1] == f"{header} f c[0]\n01  0.75\n11  0.25\n"
    assert "100  0.75\nThe other 1 have probability 0.25" in noe_ref("run biased.qasm --top 1")[1]
    assert "1  0.229848847066\n" in noe_ref("run turn.qasm --input t=1")[1]  # sin²(1/2)


def test_samples_repeat_and_are_counts_to_test(noe_ref):
    _, text = noe_ref("run biased.qasm --shots 2000 --seed 1 --json --bits f,c")
    assert text == noe_ref("run biased.qasm --shots 2000 --seed 1 --json --bits f,c")[1]
    assert sum(json.loads(text)["counts"].values()) == 2000
    assert noe_ref("run biased.qasm --counts k.json", text)[0] == 0
    assert noe_ref("run plain.qasm --counts k.json", text)[0] == 1


@pytest.mark.parametrize(
    ("keys", "options", "status", "words"),
    [
        (("0 01", "1 01"), "", 0, "f c[1] c[0]"),
        (("001", "101"), "", 0, "on the right"),
        (("0x1", "0X5"), "", 0, "fit"),
        (("0b001", " 101 "), "", 0, "fit"),
        (("10 0", "10 1"), "", 0, "c[0] c[1] f"),  # only that order has such spaces
        (("100", "101"), "", 2, "add --bit-order declared"),
        (("100", "101"), "--bit-order declared", 0, "on the left"),
        (("100", "101"), "--bit-order qiskit", 1, "reversed"),
        (("001", "101"), "--bit-order declared", 1, "reversed"),
        (("0x4", "0x5"), "", 1, "reversed"),
        (("01 0", "01 1"), "", 2, "add --bit-order numbers"),
        (("01 0", "01 1"), "--bit-order numbers", 0, "fit"),
        (("0 01", "1 11"), "", 1, "cannot occur, such as c[0]=1, c[1]=1, f=1"),
        (("0 01", "1 11"), "--bits f", 0, "fit"),
        (("0", "1"), "--bits f", 0, "fit"),
        (("010", "110"), "--bits f,c --bit-order declared", 0, "prints it: f c[0] c[1]"),
    ],
)
def test_counts_in_each_spelling_and_order(noe_ref, keys, options, status, words):
    counts = dict(zip(keys, (490, 510.0), strict=True))
    found, text = noe_ref(f"run plain.qasm --counts k.json {options}", counts)
    assert (found, words in text) == (status, True), text


def test_the_level_and_the_tolerance(noe_ref):
    counts, line = {"counts": {"0": 440, "1": 560}}, "run half.qasm --counts k.json"
    assert noe_ref(line, counts)[0] == 0
    assert noe_ref(f"{line} --level 0.01")[0] == 1
    assert noe_ref(f"{line} --level 0.01 --tolerance 0.05")[0] == 0
    assert "So few shots" in noe_ref(line, {"0": 5})[1]


def test_a_picture_replaces_nothing_unasked(noe_ref):
    assert noe_ref("run plain.qasm --draw c.SVG") == (0, "Wrote c.SVG\n")
    assert "→c[1]" in Path("c.SVG").read_text("utf-8")
    assert noe_ref("run half.qasm --draw c.SVG")[0] == 2
    assert noe_ref("run half.qasm --draw c.SVG --overwrite")[0] == 0


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("plain.qasm phased.qasm", 0, "Bits compared: c[0] c[1] f"),
        ("plain.qasm phased.qasm --states", 1, "qubit 1 in Z"),
        ("plain.qasm biased.qasm", 1, "0.25 apart"),
        ("plain.qasm biased.qasm --tolerance 0.3", 0, "0.25 apart"),
        ("plain.qasm biased.qasm --bits c", 0, "Equivalent"),
        ("plain.qasm moved.qasm", 0, "by position"),
        ("plain.qasm moved.qasm --bits c[0]=d[1]", 1, "1 apart"),
        ("plain.qasm moved.qasm --states --qubits 3,1,0 --final-qubits 0=3,1=1,2=2", 0, "Equiv"),
        ("plain.qasm moved.qasm --states --qubits 3,1,0", 1, "Not equivalent"),
        ("turn.qasm half.qasm --input t=1.5707963267948966", 0, "Equivalent"),
    ],
)
def test_diff(noe_ref, line, status, words):
    found, text = noe_ref(f"diff {line}")
    assert (found, words in text) == (status, True), text


@pytest.mark.parametrize(
    ("line", "counts", "words"),
    [
        ("run missing.qasm", None, "missing.qasm"),
        ("run silent.qasm", None, "no bits"),
        ("run turn.qasm", None, "--input t=VALUE"),
        ("diff turn.qasm half.qasm --input t=1 --input s=2", None, "s, which is no input"),
        ("run turn.qasm --input t", None, "theta=0.25"),
        ("run turn.qasm --input t=1 --input t=2", None, "twice"),
        ("run plain.qasm --bits z", None, "c[0], c[1], f"),
        ("run plain.qasm --seed 1", None, "without --shots"),
        ("run plain.qasm --shots 0", None, "--shots"),
        ("run plain.qasm --draw c.gif", None, ".png"),
        ("run half.qasm --counts k.json --level 5", {"0": 1}, "between 0 and 1"),
        ("run half.qasm --counts k.json", "{'0': 1}", "not JSON"),
        ("run half.qasm --counts k.json", '{"0": 1, "0": 2}', "twice"),
        ("run half.qasm --counts k.json", [1], "expected counts"),
        ("run half.qasm --counts k.json", {"0": 0.5, "1": 0.5}, "whole number"),
        ("run half.qasm --counts k.json", {"0": -1}, "whole number"),
        ("run half.qasm --counts k.json", '{"0": Infinity}', "whole number"),
        ("run half.qasm --counts k.json", {"0": 0}, "no shots"),
        ("run half.qasm --counts k.json", {"0": 10**30}, "limit"),
        ("run half.qasm --counts k.json", {"00": 1}, "1 bit(s)"),
        ("run half.qasm --counts k.json", {"0x2": 1}, "1 bit(s)"),
        ("diff plain.qasm half.qasm", None, "--bits"),
        ("diff plain.qasm moved.qasm --qubits 0,1=2", None, "as 2,0"),
        ("diff plain.qasm moved.qasm --qubits 0,0,1", None, "once"),
    ],
)
def test_bad_input_gets_one_line(noe_ref, line, counts, words):
    status, text = noe_ref(line, counts)
    assert (status, text.count("\n"), words in text) == (2, 1, True), text


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("run-1", "run biased.qasm"),
        ("counts-test-1", "run plain.qasm --counts k.json"),
        ("diff-1", "diff plain.qasm biased.qasm --states"),
    ],
)
def test_json_is_as_stored(noe_ref, name, line):
    _, text = noe_ref(f"{line} --json", {"0 01": 400, "1 01": 600})
    now, stored = (
        json.loads(each, parse_float=lambda x: round(float(x), 11))
        for each in (text, (STORED / f"{name}.json").read_text())
    )
    assert now == stored


def test_a_stored_sample_is_read(noe_ref):
    assert noe_ref(f"run biased.qasm --counts '{STORED / 'run-shots-1.json'}'")[0] == 0
