"""How an experiment is described, and how its trials are run, kept and resumed.

The unit of work is one condition's batch of trials. Batches are cut by the experiment alone, and
every random number comes from (seed, trial, purpose). So no number depends on where, when or
in what order a batch runs.
"""

import hashlib
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from enum import IntEnum
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noe_ref import __version__
from noe_ref.core import checks
from noe_ref.core.autodiff import Array
from noe_ref.core.limits import Limit
from noe_ref.experiments.results import Cell, Result
from noe_ref.experiments.verdicts import Finding
from noe_ref.extras import progress_bar
from noe_ref.storage import StrPath

Values: TypeAlias = dict[str, Array]
Rows: TypeAlias = list[list[str]]

#: Every epoch of every trial is stored, and Fig. 2's file must stay within storage.FILE_SIZE.
HISTORY = Limit(2**16, "points a curve, over all trials")


class Purpose(IntEnum):
    """A trial's independent random streams. Conditions share them, so trials compare in pairs."""

    DATA = 0
    ORDERS = 1
    START = 2
    NOISE = 3


@dataclass(frozen=True)
class Trials:
    """The trials of one batch."""

    seed: int
    numbers: range
    epochs: int

    def generators(self, purpose: Purpose) -> list[np.random.Generator]:
        return [np.random.default_rng([self.seed, k, purpose]) for k in self.numbers]

    def draw(self, purpose: Purpose, function: Callable[[np.random.Generator], Array]) -> Array:
        """What `function` draws for each trial, stacked along a first axis."""
        return np.stack([function(rng) for rng in self.generators(purpose)])


class Condition(NamedTuple):
    """`measure(trials, **labels)` gives arrays (trials, ...), for up to `batch` trials at once."""

    measure: Callable[..., Values]
    labels: dict[str, Any]
    batch: int = 15


@dataclass(frozen=True)
class Experiment:
    """A figure of the paper or a study: conditions to run, and how to read their result.

    Attributes
    ----------
    name, title : str
        The name of its files, and the heading of its report.
    conditions : sequence of Condition
        What to measure, and under which settings.
    table : callable
        Gives a result's means as rows of text, the headings first.
    findings : callable
        Gives a result's claims, with their verdicts.
    note : str
        What a reader should know beside the verdicts, such as the paper's own caveats.

    Examples
    --------
    >>> from noe_ref.experiments import FIGURES
    >>> FIGURES["fig3"].run(trials=2, epochs=1)
    <Result: fig3, 5 conditions, 2 trials>
    """

    name: str
    title: str
    conditions: Sequence[Condition]
    table: Callable[[Result], Rows]
    findings: Callable[[Result], list[Finding]]
    note: str = ""

    def run(
        self,
        *,
        trials: int = 15,
        epochs: int = 150,
        seed: int = 0,
        executor: Executor | None = None,
        keep: StrPath | None = None,
        progress: bool = False,
    ) -> Result:
        """Measure every condition, here or on `executor`, with the same numbers either way.

        Parameters
        ----------
        trials : int
            The number of independent trials.
        epochs : int
            Steps of training. In a study it scales every stage of optimisation.
        seed : int
            Trial k draws its random numbers from the pair (seed, k).
        executor : concurrent.futures.Executor, optional
            Runs the batches of trials. By default they run here, in turn.
        keep : path, optional
            A folder in which each batch is stored as it finishes. One that is already there is
            not run again.
        progress : bool
            Whether to show a bar on a terminal.

        Returns
        -------
        Result
        """
        if not isinstance(executor, Executor | None):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, got {type(executor).__name__}; "
                "for Dask pass client.get_executor()"
            )
        jobs = self._jobs(trials, epochs, seed)
        flat = [job for batches in jobs for job in batches]
        paths = {job: job.path(keep) for job in flat if keep is not None}
        done = {job: Result.load(path) for job, path in paths.items() if path.exists()}
        with (
            progress_bar(trials * len(jobs), self.name, progress) as advance,
            closing(_as_finished([job for job in flat if job not in done], executor)) as finished,
        ):
            advance(sum(part.trials for part in done.values()))
            for job, part in finished:
                done[job] = part
                if job in paths:
                    part.save(paths[job], overwrite=True)
                advance(part.trials)
        cells = [_joined([done[job].cells[0] for job in batches]) for batches in jobs]
        seeds = [pair for job in jobs[0] for pair in done[job].seeds]
        return Result(self.name, flat[0].trials.epochs, seeds, cells, flat[0].made_by)

    def kept_files(self, keep: StrPath, *, trials: int, epochs: int, seed: int) -> list[Path]:
        """The files in which `run` keeps the batches of these settings.

        Parameters
        ----------
        keep, trials, epochs, seed
            As in `run`.

        Returns
        -------
        list of Path
            One for each batch, whether or not it exists yet.
        """
        return [job.path(keep) for jobs in self._jobs(trials, epochs, seed) for job in jobs]

    def _jobs(self, trials: int, epochs: int, seed: int) -> "list[list[_Job]]":
        trials, epochs = checks.count(trials, "trials"), checks.count(epochs, "epochs")
        seed = checks.count(seed, "seed", least=0)
        what = f"{trials} trials of {epochs} epochs"
        HISTORY.check(trials * (epochs + 1), what, "use fewer, and other seeds for more trials")
        numbers = range(trials)
        made_by = f"noe_ref {__version__}, numpy {np.__version__}, autograd {version('autograd')}"
        return [
            [
                _Job(self.name, each, Trials(seed, numbers[k : k + each.batch], epochs), made_by)
                for k in numbers[:: each.batch]
            ]
            for each in self.conditions
        ]


@dataclass(frozen=True, eq=False)
class _Job:
    name: str
    condition: Condition
    trials: Trials
    made_by: str

    def run(self) -> Result:
        measure, labels, _ = self.condition
        seeds = [[self.trials.seed, k] for k in self.trials.numbers]
        values = {k: np.asarray(x, float) for k, x in measure(self.trials, **labels).items()}
        return Result(self.name, self.trials.epochs, seeds, [Cell(labels, values)], self.made_by)

    def path(self, folder: StrPath) -> Path:
        """Named after all that the numbers depend on, so that different runs never mix."""
        settings = repr((self.condition.labels, self.trials, self.made_by)).encode()
        return Path(folder, f"{self.name}-{hashlib.sha256(settings).hexdigest()[:24]}.json")


def _as_finished(
    jobs: list[_Job], executor: Executor | None
) -> Generator[tuple[_Job, Result], None, None]:
    if executor is None:
        yield from ((job, job.run()) for job in jobs)
        return
    futures = {}
    try:
        for job in jobs:
            futures[executor.submit(job.run)] = job
        yield from ((futures[future], future.result()) for future in as_completed(futures))
    finally:
        for future in futures:
            future.cancel()


def _joined(parts: list[Cell]) -> Cell:
    labels, values = parts[0]
    columns = {name: np.concatenate([part.values[name] for part in parts]) for name in values}
    return Cell(deepcopy(labels), columns)
