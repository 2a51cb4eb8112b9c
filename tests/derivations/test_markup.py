"""The three written forms."""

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


@pytest.fixture(scope="module")
def explanations():
    model, t = noe.PaperModel(2, 3), sympy.Symbol("θ_1")
    reset = noe.Measurement.from_kraus([[[[1, 0], [0, 0]], [[0, 1], [0, 0]]]])
    return [
        noe.explain([X, Z], BOTH, [np.cos(1e-7), 1j * np.sin(1e-7)]),
        noe.explain([X, Y, Z], [(0, 1, 2), (2, 1, 0)]),
        noe.explain([reset, Y], BOTH, np.diag([0.2, 0.8])),
        noe.explain(model.observables(model.init(0)), BOTH),
        noe.explain([sympy.Matrix([[0, sympy.exp(-1j * t)], [sympy.exp(1j * t), 0]]), X], BOTH),
    ]


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")
def test_latex_compiles_and_fits_the_page(explanations, tmp_path):
    preamble = explanations[0].latex().partition(r"\begin{document}")[0]
    bodies = [re.split(r"\\\w+\{document\}", each.latex())[1] for each in explanations]
    source = preamble + r"\begin{document}" + r"\newpage".join(bodies) + r"\end{document}"
    (tmp_path / "steps.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "steps.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout


def test_markdown_leaves_nothing_for_a_renderer_to_misread(explanations):
    for explanation in explanations:
        page = explanation._repr_markdown_()
        assert page == explanation.markdown()
        for formula in re.findall(r"\$+([^$]+)\$+", page):
            assert not re.search(r"[|*<]|\\[\\,;!{}]", formula), formula
        for table in re.findall(r"(?:^\|.*\n?)+", page, re.MULTILINE):
            assert len({row.count("|") for row in table.splitlines()}) == 1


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
        (0.15625 + 1e-16, "0.1562", "$0.1562$"),
    ],
)
def test_numbers(number, text, latex):
    assert Arithmetic().spell(number) == (text, latex)
