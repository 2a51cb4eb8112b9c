"""The experiments and their commands. No peer runs them, so most stand beside their bare work."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from autograd import grad

import noe_ref as noe
from noe_ref.experiments import STUDIES, Result, report, run
from noe_ref.experiments.studies.qq import qq_floor
from noe_ref.learning.training import total_loss
from noe_ref.models.commuting import CommutingModel
from noe_ref.plots.experiments import draw
from noe_ref.plots.style import render
from validation.benchmark import Job


def command(line: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        words = [sys.executable, "-m", "noe_ref", *line.split(), "--out", folder]
        subprocess.run(words, check=True, capture_output=True)


def gradients_of_fig3(trials: int) -> None:
    """The 5 × 150 gradients alone: no data, test losses, Adam or controls."""
    model = noe.PaperModel(3)
    params = model.init(0, trials)
    for n_train in range(1, 6):
        loss = total_loss(model, noe.d1([0.2, 0.5, 0.9]).select(range(n_train)), (trials,))
        for _ in range(150):
            grad(lambda p, loss=loss: loss(p).sum())(params)


def jobs() -> Iterator[Job]:
    for line, seconds in (
        ("reproduce --trials 2 --epochs 5", None),
        ("reproduce --no-figures", None),
        ("reproduce", 10),
        *((f"study {name}", 300) for name in STUDIES),
    ):
        yield Job(f"`noe-ref {line}`", partial(command, line), seconds=seconds, warm_up=False)
    for trials in (2, 15, 150):
        job, floor = partial(run, "fig3", trials=trials), partial(gradients_of_fig3, trials)
        yield Job(f"Fig. 3, {trials} trials", job, floor=floor, warm_up=False)
    result = run("fig2")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fig2.json")
        result.save(path)
        plain = json.loads(path.read_bytes())
        yield Job("encode Fig. 2", result.encode, floor=lambda: json.dumps(plain))
        yield Job(
            "load Fig. 2", lambda: Result.load(path), floor=lambda: json.loads(path.read_bytes())
        )
    yield Job("report Fig. 2", lambda: report(result))
    yield Job("draw Fig. 2 as PNG", lambda: render(draw(result), "png"), warm_up=False)
    for n in (2, 4, 5):
        table = noe.d1(np.linspace(0.1, 0.7, n)).distributions
        yield Job(f"the QQ floor, N = {n}", partial(qq_floor, table))
        model = CommutingModel(n)
        gradient = grad(total_loss(model, noe.d1(np.linspace(0.1, 0.7, n))))
        yield Job(f"CommutingModel gradient, N = {n}", partial(gradient, model.init(0)))
