"""The paper's experiments, and the studies that go beyond it.

>>> result = run("fig3", trials=2, epochs=5)
>>> result.get("test_loss", n_train=4).shape
(2, 6)
>>> findings(result)[0].claim
'Training lowers the test loss'
"""

import textwrap
from typing import Any

from noe_ref.experiments.generalization import FIG3, FIG4
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Experiment, Table
from noe_ref.experiments.strength import FIG2
from noe_ref.experiments.studies import cause, data, models, scale, small
from noe_ref.experiments.verdicts import Finding

__all__ = [
    "FIGURES",
    "STUDIES",
    "Experiment",
    "Finding",
    "Result",
    "findings",
    "markdown",
    "report",
    "run",
]

FIGURES = {each.name: each for each in (FIG2, FIG3, FIG4)}
STUDIES = {each.STUDY.name: each.STUDY for each in (scale, models, small, cause, data)}


def run(name: str, **settings: Any) -> Result:
    """Run the figure or study of that name. The settings are those of `Experiment.run`."""
    return _named(name).run(**settings)


def findings(result: Result) -> list[Finding]:
    """The experiment's claims, each with what was measured and a verdict computed from `result`."""
    return _named(result.name).findings(result)


def report(result: Result) -> str:
    """What the command prints: the table of means, and the findings."""
    experiment = _named(result.name)
    settings = f"{result.trials} trial(s), {result.epochs} epoch(s), seed {result.seeds[0][0]}"
    lines = [experiment.title, settings, "", markdown(experiment.table(result)), ""]
    for claim, measured, verdict in experiment.findings(result):
        for margin, text in ((verdict, claim), ("", measured)):
            lines += textwrap.wrap(
                text, 100, initial_indent=f"{margin:9}", subsequent_indent=" " * 9
            )
    return "\n".join(lines)


def markdown(table: Table) -> str:
    """A table with aligned columns, which reads well both in a terminal and as Markdown."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    rows = [table[0], ["-" * width for width in widths], *table[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _named(name: str) -> Experiment:
    known = FIGURES | STUDIES
    if name not in known:
        raise ValueError(f"name must be one of {', '.join(known)}; got {name!r}")
    return known[name]
