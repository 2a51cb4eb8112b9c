"""What `reproduce` and `study` share: their options, and writing a result with its figure."""

import argparse
import sys
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from noe_ref.cli import _pictures
from noe_ref.experiments import Result, report
from noe_ref.storage import refuse_existing, write_files

LEGEND = "x ± y is a mean over trials with its 95% interval, from which the verdict follows."


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default=Path("results"), metavar="DIR", help="the folder (%(default)s)")
    add("--trials", type=int, default=15, metavar="N", help="independent trials (%(default)s)")
    add("--epochs", type=int, default=150, metavar="N", help="steps of training (%(default)s)")
    add("--seed", type=int, default=0, metavar="N", help="seeds every trial (%(default)s)")
    add("--no-figures", action="store_true", help="write the JSON only")
    add("--overwrite", action="store_true", help="replace results that are already there")


def settings(args: argparse.Namespace) -> dict[str, Any]:
    return {"trials": args.trials, "epochs": args.epochs, "seed": args.seed}


class Output:
    """The files of the named experiments. Making one checks that they can be written."""

    def __init__(self, args: argparse.Namespace, names: Iterable[str]) -> None:
        self.folder, self.overwrite = args.out, args.overwrite
        self.paths = [self.folder / f"{x}.{end}" for x in names for end in ("json", "pdf", "png")]
        refuse_existing(self.paths, self.overwrite)
        nearest = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        # One attempt: on Windows, tempfile retries without end in a folder that it cannot write in.
        probe = nearest / f".{uuid.uuid4().hex}.part"
        try:
            probe.touch(exist_ok=False)
            probe.unlink()
        except OSError as error:
            raise OSError(
                f"cannot write in {nearest}: {error.strerror}; choose another --out"
            ) from None
        self.figures = not args.no_figures

    def write(self, results: list[Result]) -> None:
        """Write all the files or none, and then print the reports."""
        files = {self.folder / f"{result.name}.json": result.encode() for result in results}
        if self.figures:
            try:
                files |= self._figures(results)
            except ImportError as error:  # the numbers are worth keeping without them
                print(f"noe-ref: no figures: {error}", file=sys.stderr)
        write_files(files, self.overwrite)
        for path in set(self.paths) - set(files):  # a figure of the result that was just replaced
            if self.overwrite:
                path.unlink(missing_ok=True)
        written = ", ".join(sorted(path.name for path in files))
        print(*map(report, results), f"{LEGEND}\nWrote to {self.folder}: {written}", sep="\n\n")

    def _figures(self, results: list[Result]) -> dict[Path, bytes]:
        from noe_ref.plots.experiments import draw

        files = {}
        for result in results:
            figure = draw(result)
            for path in (self.folder / f"{result.name}.{end}" for end in ("png", "pdf")):
                files[path] = _pictures.content(figure, path)
                figure.set_layout_engine("none")  # the layout is found once
        return files
