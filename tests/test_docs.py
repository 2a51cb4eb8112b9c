"""Runs the examples of the README and of every page under docs/, each page in an empty folder.

In the order in which they stand:
- a block marked `file=NAME` after its language is saved under that name;
- a `pycon` block is a doctest, and a `python` block is run; a page's blocks share their variables;
- in a `console` block each `$ noe-ref ...` is run, and must print what follows it, where `...`
  matches anything. It must exit with 0, or with N if the line ends in `# exit N`.
`sh` blocks hold commands that install or take minutes, and are not run.
"""

import doctest
import importlib
import re
import shlex
from pathlib import Path

import pytest

from noe_ref.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_console(text, capsys):
    for entry in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        line, _, expected = entry.partition("\n")
        program, *arguments = shlex.split(line, comments=True)
        assert program == "noe-ref", line
        capsys.readouterr()
        status = main(arguments)
        printed = "".join(capsys.readouterr())
        assert status == int(line.partition("# exit ")[2] or 0), f"{line}\n{printed}"
        matches = doctest.OutputChecker().check_output(expected or "...", printed, FLAGS)
        assert matches, f"{line} printed:\n{printed}"


@each_page
def test_examples_run_as_shown(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    variables = {"__name__": "example"}
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(text, variables)
        elif language == "console":
            run_console(text, capsys)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, variables, page.name, str(page), 0)
            report = []
            runner = doctest.DocTestRunner(optionflags=FLAGS, verbose=False)
            assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(
                report
            )
            variables = test.globs


@each_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+|[\w./-]+/)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("module", ["noe_ref", "noe_ref.conformance", "noe_ref.experiments"])
def test_the_reference_lists_every_public_name(module):
    listed = re.findall(r"`(\w+)", (ROOT / "docs" / "api.md").read_text(encoding="utf-8"))
    assert set(importlib.import_module(module).__all__) - set(listed) == set()
