"""Nothing in the course goes unchecked. `test_2_3` checks formula (2.3), and `test_answer_2_3`
the answer to exercise 3 of lesson 2."""

import json
import re
from pathlib import Path

from noe_ref import definition

HERE = Path(__file__).parent
COURSE = HERE.parents[1] / "docs" / "course"


def test_each_formula_and_answer_has_its_test_and_each_figure_its_command():
    wanted, made = set(), set()
    for page in COURSE.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        for formula in re.findall(r"```math\n(.*?)\n```", text, re.DOTALL):
            wanted.add("test_" + "_".join(re.search(r"\((\d)\.(\d+)\)$", formula).groups()))
        answers = re.findall(r"^(\d)\. ", text.partition("## Answers")[2], re.MULTILINE)
        wanted |= {f"test_answer_{page.name[0]}_{k}" for k in answers}
        made |= set(re.findall(r"--\w+ figures/(\S+)", text))
    code = "".join(path.read_text(encoding="utf-8") for path in HERE.glob("test_lessons_*.py"))
    assert wanted == set(re.findall(r"def (test_(?:answer_)?\d_\d+)\(", code))
    assert made == {path.name for path in (COURSE / "figures").iterdir()}


def test_lesson_7_quotes_every_line_of_the_definition_in_turn():
    page = (COURSE / "7-definition.md").read_text(encoding="utf-8")
    quoted = "".join(re.findall(r"^```py\n(.*?)^```$", page, re.MULTILINE | re.DOTALL))
    source = Path(definition.__file__).read_text(encoding="utf-8")
    assert [*filter(None, quoted.splitlines())] == [*filter(None, source.splitlines())]


def test_the_notebook_is_small_and_shows_its_results_without_being_run():
    stored = (COURSE.parent / "tour.ipynb").read_bytes()
    cells = [cell for cell in json.loads(stored)["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert all(cell["outputs"] for cell in cells[1:])  # the first only imports
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert not any("ename" in output or output.get("name") == "stderr" for output in outputs)
    assert len(stored) < 400_000
