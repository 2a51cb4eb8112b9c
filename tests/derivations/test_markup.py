"""The three written forms."""

import html
import re
import shutil
import subprocess

import numpy as np
import pytest
import sympy

import noe_ref as noe
from noe_ref.core.gates import X, Y, Z
from noe_ref.derivations.arithmetic import Arithmetic
from noe_ref.derivations.markup import WIDTH

BOTH = [(0, 1), (1, 0)]
HOSTILE = [r"\input{/x} $5", "a|b & 100% #1", "<b>*hi*</b>", "[x](y) `z`", "_a_^~", "{} {0} }"]


@pytest.fixture(scope="module")
def explanations():
    model, t = noe.PaperModel(2, 3), sympy.Symbol("θ_1")
    reset = noe.Measurement.from_kraus([[[[1, 0], [0, 0]], [[0, 1], [0, 0]]]])
    return [
        noe.explain([X, Z], BOTH, [np.cos(1e-7), 1j * np.sin(1e-7)]),
        noe.explain([X, Z], BOTH, names=HOSTILE[:2], answers=HOSTILE[2:4], basis=HOSTILE[4:]),
        noe.explain(
            [[Y], Z], [0, 1] * 9, path=[1, 0] * 4 + [1], names=["Sz"], answers=["↑", "θ é"]
        ),
        noe.explain([[sympy.rot_axis3(t)], np.diag([1, 0, -1])], [0, 1] * 9, path=0),
        noe.explain([X, Y, Z], [(0, 1, 2), (2, 1, 0)]),
        noe.explain(noe.Circuit(1).for_(6, lambda c: c.h(0).measure(0, "a"))),  # 64 rows
        noe.explain([reset, Y], BOTH, np.diag([0.2, 0.8])),
        noe.explain(model.observables(model.init(0)), BOTH),
        noe.explain([sympy.Matrix([[0, sympy.exp(-1j * t)], [sympy.exp(1j * t), 0]]), X], BOTH),
    ]


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")
def test_latex_compiles_and_fits_the_page(explanations, tmp_path):
    preamble = explanations[0].latex().partition(r"\begin{document}")[0]
    bodies = [re.split(r"\\\w+\{document\}", each.latex())[1] for each in explanations]
    source = preamble + r"\begin{document}" + r"\newpage".join(bodies) + r"\end{document}"
    (tmp_path / "steps.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "steps.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout


def test_names_stay_text():
    steps = noe.explain([X, Z], BOTH, names=HOSTILE[:2], answers=HOSTILE[2:4], basis=HOSTILE[4:])
    assert all(name in str(steps) for name in HOSTILE)
    latex, markdown = steps.latex(), steps.markdown()
    assert r"\input" not in latex + markdown
    assert r"\textbackslash{}input\{/x\} \$5 then a\textbar{}b \& 100\% \#1" in latex
    assert not re.search(r"<b>|\*|`|\]\(", markdown)
    words = html.unescape(re.sub("</?span>", "", markdown))
    assert all(name in words for name in HOSTILE[:4])


def test_names_that_read_as_mathematics_are_set_so():
    latex = noe.explain([Z, X], names=["Sz", "bank teller"], answers=["up", "-1/2"]).latex()
    assert r"\Pi_{S_{z}}(\text{up})" in latex
    assert r"\Pi_{\text{bank teller}}(-1/2)" in latex


def test_markdown_leaves_nothing_for_a_renderer_to_misread(explanations):
    for explanation in explanations:
        page = explanation._repr_markdown_()
        assert page == explanation.markdown()
        for formula in re.findall(r"\$+([^$]+)\$+", page):
            assert not re.search(r"[|*<]| _|\\[\\,;!{}]", formula), formula
        for table in re.findall(r"(?:^\|.*\n?)+", page, re.MULTILINE):
            assert len({row.count("|") for row in table.splitlines()}) == 1


@pytest.mark.parametrize(
    ("ket", "text"),
    [
        ([0, -1], "-|1⟩"),
        ([3, -4j], "0.6 |0⟩ - 0.8i |1⟩"),
        ([1, -1], "|-⟩"),
        ([1, 1j, 0, 0], "|0r⟩"),
        ([0, 1, -1, 0], "0.7071 |01⟩ - 0.7071 |10⟩"),
        ([3, 4, -3j, -4j], "0.6 |l0⟩ + 0.8 |l1⟩"),
        ([-1 + 1j, 0, 2**0.5], "(-0.5+0.5i) |0⟩ + 0.7071 |2⟩"),
        ([1, -1e-7], "|0⟩ - 1e-07 |1⟩"),
    ],
)
def test_kets(ket, text):
    steps = noe.explain([np.eye(len(ket))], state=np.array(ket) / np.linalg.norm(ket))
    assert f"ψ = {text}\n" in str(steps)


def test_signs_in_kets_are_defined_only_where_they_are_used():
    assert "In kets" not in str(noe.explain([Z]))
    assert "|r⟩ = (|0⟩ + i|1⟩)/√2" in str(noe.explain([Y]))
    assert "0.7071 |H⟩ + 0.7071 |V⟩" in str(noe.explain([X], basis=["H", "V"]))


def test_tables_too_wide_for_a_terminal_are_taken_a_row_at_a_time():
    model = noe.PaperModel(2)
    text = str(noe.explain(model.observables(model.init(0))))
    assert "A = +1, B = -1:" in text
    assert max(map(len, text.splitlines())) <= WIDTH


@pytest.mark.parametrize(
    ("number", "text", "latex"),
    [
        (-0.0, "0", "$0$"),
        (-1j, "-i", "$-i$"),
        (0.5 - 0.25j, "0.5-0.25i", "$0.5-0.25i$"),
        (1 + 2e-7j, "1+2e-07i", r"$1+2 \times 10^{-7}i$"),
        (1 - 1.234e-6, "0.9999988", "$0.9999988$"),
        (1 - 1e-15, "1", "$1$"),
        (0.15625 + 1e-16, "0.1562", "$0.1562$"),
    ],
)
def test_numbers(number, text, latex):
    assert Arithmetic().spell(number) == (text, latex)
