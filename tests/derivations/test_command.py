"""`noe-ref explain`."""

import shlex
import sys

import pytest

import noe_ref as noe
from noe_ref.cli import main
from noe_ref.core.gates import X, Z


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(["explain", *shlex.split(line)]), *capsys.readouterr())


def test_prints_what_the_function_gives(run):
    expected = noe.explain([-Z, X], [(1, 0), (0, 1)], [0.6, -0.8])
    assert run("-Z pi/2 --order BA --both --state 3,-4") == (0, f"{expected}\n", "")
    assert run("-Z X --order 1,0 --order ab --state 3,-4 --format latex")[1].strip() == (
        expected.latex()
    )


def test_values_may_begin_with_a_minus(run):
    assert "ψ = |-+⟩" in run("-XZ --state -+ --exact")[1]
    assert "-√3/2" in run("-pi/3 --exact")[1]


def test_the_papers_questions(run):
    # With only a and φ, the axes m(±1) have z = cos(a ± φ): here 0 and cos(π/6).
    assert f"+1  {(1 + 3**0.5 / 4) / 2:.4g}\n" in run("pi/3,0,0,pi/6")[1]


def test_spin_one(run):
    # Wigner's matrix gives the chances of going from m = 0 to 1, 0 and -1 in a turn by t.
    page = " ".join(run("RJy:t Jz --state m=0")[1].split())
    assert "+1 sin(t)²/2 0 cos(t)² -1 sin(t)²/2" in page
    assert "1 (certain)" in run("J:1,2 --state angle=1,2")[1]
    assert "Measuring Jz then Jx then Jz" in run("Jz Jx --order Jz,Jx,Jz")[1]


def test_spin_one_beside_spin_one_half(run):
    # |0, up> has j = 3/2 and 1/2, where J·S is 1/2 and -1, with the Clebsch-Gordan weights.
    for state in ("2", "'|2>'", "[0,1,0]@[1,0]"):
        page = " ".join(run(f"Jx@Sx+Jy@Sy+Jz@Sz --exact --state {state}")[1].split())
        assert "+1/2 2/3 -1 1/3" in page
    assert "1 (certain)" in run("Jz@I")[1]
    assert "a factor for both spins" in run("Jz@I Sx")[2]
    assert run("Jz@I 'diag(1,1,1)@Sx' --state 0")[0] == 0


def test_advice_on_a_symbol_of_unknown_sign_can_be_followed(run):
    assert "but has -w/2, w/2; give a symbol a value, or leave out a factor" in run("w*Sz")[2]
    assert "give a symbol a value" in run("a*Z+b*X")[2]
    assert run("Z+b*X")[0] == 0


def test_names(run):
    expected = noe.explain(
        [Z, X], [(1, 0), (0, 1)], names=["A b", "Gore"], answers=[["no", "yes"], ["u", "d"]]
    )
    for order in ("BA", "'gore, A b'", "1,0"):
        line = f"Z X --names 'A b, Gore' --answers no,yes --answers u,d --order {order} --both"
        assert run(line)[1] == f"{expected}\n"


def test_one_path(run):
    assert run("Rx:pi/500 Z --repeat 500 --path +1")[1].endswith("path = 0.9951\n")
    assert "path = ((1 + cos(t))/2)^500" in run("'Ry(t)' Z --repeat 500 --path 1")[1]
    assert "path = 0.25" in run("Sx Sz --path -1/2,+1/2")[1]


def test_an_openqasm_file(run, tmp_path):
    circuit = noe.Circuit(2).h(0).measure(0).x(1, when=(0, 1))
    (tmp_path / "c.QASM").write_text(circuit.qasm())
    status, printed, _ = run("c.QASM --state 3,4 --names coin --tree t.svg --circuit c.svg")
    expected = noe.explain(noe.read_qasm("c.QASM"), state=[0.6, 0, 0.8, 0], names=["coin"])
    assert (status, printed) == (0, f"{expected}\n")
    assert len(list(tmp_path.iterdir())) == 3
    assert "(1 + sin(t))/2" in run("c.QASM --state angle=t")[1]


def test_steps_and_outcomes_may_be_named_as_they_were_typed(run):
    assert run("Z X --order ZXZ --path +,-,+") == run("Z X --order ABA --path +1,-1,+1")


def test_a_matrix_with_three_commas_is_not_the_papers_question(run):
    assert run("[[0,1],[1,0]] Z") == run("X Z")


def test_symbols_in_a_state_are_normalised(run):
    assert "α²/(α² + β²)" in run("Z --state alpha,beta")[1]


def test_a_circuits_inputs_and_a_mixed_first_qubit(run, tmp_path):
    (tmp_path / "c.qasm").write_text(
        'OPENQASM 3; include "stdgates.inc"; input angle t; qubit[2] q; bit c;'
        "ry(t) q[0]; c = measure q[0];"
    )
    printed = run("c.qasm --input t=pi/3 --state '(I + 0.6Z)/2' --exact")[1]
    assert printed.split()[-4:] == ["0", "13/20", "1", "7/20"]  # (1 ± 0.6 cos(π/3))/2
    assert "--input t=VALUE" in run("c.qasm")[2]


def test_files_are_written_once(run, tmp_path):
    assert run("X Z --out steps.md") == (0, "Wrote steps.md\n", "")
    status, _, error = run("Z X --tree tree.svg --out steps.md")
    assert (status, "already exists" in error) == (2, True)
    assert (tmp_path / "steps.md").read_text("utf-8") == noe.explain([X, Z]).markdown() + "\n"
    assert run("Z X --out steps.md --overwrite --format text")[0] == 0
    assert [path.name for path in tmp_path.iterdir()] == ["steps.md"]
    assert (tmp_path / "steps.md").read_text("utf-8") == f"{noe.explain([Z, X])}\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Z XX", "Z has dimension 2, but XX has 4"),
        ("Z X --order ABA --both", "A then B then A is its own reverse"),
        ("Z X --order AB --order AA", "got A then B and A then A"),
        ("Z --out steps.pdf", "run pdflatex"),
        ("Z --out steps.html", "Markdown (.md)"),
        ("Z --input t=1", "for an OpenQASM file"),
        ("U:Sx", "U†U = I"),
        ("Z --state 00+11", "'|00> + |11>'"),
        ("Z --state up", "a state is one of"),
        ("1,0,0,0 --ancillas", "add --circuit"),
        ("Jz --state 1", "--state m=0"),
        ("Jz Z", "spin 1 is written as"),
        ("Rx:1,2", "one angle"),
        ("Z X --names a", "--names must have an entry for each of the 2"),
        ("Z X --names a,a", "both called 'a'"),
        ("Jz --answers up,down", "must be 3 names"),
        ("Z X --path up", "one of the names '+1', '-1'"),
        ("Z X --repeat 3", "follow one path"),
        ("Z X --repeat 0", "at least 1"),
        ("Z X --repeat 99999999999 --path 1", "lower --repeat"),
        ("missing.qasm", "missing.qasm"),
        ("c.qasm Z", "one OpenQASM file"),
        ("c.qasm --both", "--both is for observables"),
        ("Z Q", "Pauli strings such as"),
        ("ZZZZ", "too large to read"),
        ("Z X --order AC", "by their names (A, B)"),
        ("Z X --order AB --order BA --both", "two orders at most"),
        ("Z --state 0,0", "not all 0"),
        ("Z --state 01", "--state 01 has 4"),
        ("t,0,0,0", "worked in decimals"),
        ("1,0,0,0 ZZ", "on their own"),
        ("Z --tree tree.jpg", "must end in"),
        ("Z --tree a.svg --bloch ./a.svg", "same file name"),
        ("Z X --tree tree.svg --bars bars.svg", "needs two orders"),
        ("Z Y --projection plane.svg", "real plane"),
        ("t Z --projection plane.svg", "give each symbol a value"),
        ("ZZ --bloch sphere.svg", "on a qubit"),
        ("I --bloch sphere.svg", "has no axis"),
        ("Z --circuit circuit.svg", "the paper's questions"),
    ],
)
def test_bad_input_gives_one_line_and_no_file(run, tmp_path, line, message):
    status, printed, error = run(line)
    assert (status, printed, error.count("\n")) == (2, "", 1)
    assert message in error
    assert list(tmp_path.iterdir()) == []


def test_only_exact_work_needs_sympy(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "sympy", None)
    assert run("pi/3 Z")[0] == 0
    assert "pip install" in run("t Z")[2]


def test_a_name_in_the_basis_is_a_state_but_leaves_the_default_alone(run, tmp_path):
    (tmp_path / "z.qasm").write_text("qubit q; bit c; c = measure q;")
    assert "ψ = |1⟩" in run("z.qasm --basis 1,0")[1]
    assert "ψ = |0⟩" in run("z.qasm --basis 1,0 --state 0")[1]
