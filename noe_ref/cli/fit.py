"""`noe-ref fit`: from a survey's export, or a built-in table, to a conclusion."""

import argparse
import importlib
import re
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from noe_ref.cli._survey_options import add_reading_options, read_tasks, split_names
from noe_ref.models.registry import MODELS, name_of, spell_names
from noe_ref.storage import refuse_existing, write_files
from noe_ref.survey import saved
from noe_ref.survey.analysis import analyse


def configure(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser)
    add = parser.add_argument_group("fitting").add_argument
    names = f"{spell_names()}, as in projective:8; no name for the tests alone"
    add("--models", nargs="*", metavar="NAME", help=names)
    add("--hold-out", choices=["respondents", "orders"], help="(default: respondents)")
    add("--folds", type=int, metavar="K", help="of cross-validation; 0 for none")
    add("--bootstrap", type=int, metavar="N", help="resamples for every model; 0 for none")
    add("--restarts", type=int, metavar="N", help="of each fit, in place of the usual search")
    add("--max-respondents", type=int, metavar="N", help="fit the models to a random sample")
    add("--seed", type=int, default=0, help="(default: 0, so that a run repeats)")
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON in place of the tables")
    add("--report", type=Path, metavar="FILE", help="write a self-contained HTML report")
    add("--save", type=Path, metavar="DIR", help="write each fit there, for noe_ref.load_fit")
    add("--overwrite", action="store_true", help="replace the report, and any earlier fits")


def run(args: argparse.Namespace) -> int:
    if args.seed < 0:
        raise ValueError(f"--seed must not be negative, got {args.seed}")
    if args.report:
        plots = importlib.import_module("noe_ref.plots.survey")
        refuse_existing([args.report], args.overwrite)
        if args.report.resolve() == Path(args.survey).resolve():
            raise ValueError("--report names the survey itself; choose another file")
    earlier = _earlier_fits(args.save, args.overwrite) if args.save else []
    analysis = analyse(
        read_tasks(args),
        None if args.models is None else split_names(args.models),
        rng=args.seed,
        hold_out=args.hold_out or "respondents",
        folds=args.folds,
        resamples=args.bootstrap,
        restarts=args.restarts,
        max_respondents=args.max_respondents,
        progress=True,
    )
    if args.save and not analysis.comparison.scores:
        reasons = "".join(f" ({name}: {why})" for name, why in analysis.comparison.skipped.items())
        raise ValueError(
            f"--save has nothing to save, as no model was fitted{reasons}; "
            "name a model in --models, or leave out --save"
        )
    analysis, files = replace(analysis, command=_command(args)), {}
    if args.report:
        title = f"Question-order effects in {Path(args.survey).name}"
        files[args.report] = plots.html_report(analysis, title).encode(errors="replace")
    for name, score in analysis.comparison.scores.items() if args.save else ():
        path = args.save / _file_name(name)
        if path.exists() and path not in earlier:
            raise FileExistsError(f"{path} is not a fit of {name}; move it, or --save elsewhere")
        files[path] = saved.encode(score.fit, analysis.binned)
    output = analysis.to_json().rstrip() if args.json else str(analysis)
    write_files(files, args.overwrite)
    for path in earlier:
        if path not in files:
            path.unlink()
    print(output)
    return 0


def _file_name(model_name: str) -> str:
    return f"{model_name.replace(':', '-')}.json"


def _earlier_fits(folder: Path, overwrite: bool) -> list[Path]:
    """The files that an earlier --save left: each holds a fit, under the name of its model."""
    if folder.is_file():
        raise NotADirectoryError(f"--save needs a folder, and {folder} is a file")
    pattern, fits = re.compile(rf"({'|'.join(MODELS)})(-\d+)*\.json"), []
    for path in sorted(x for x in folder.glob("*.json") if pattern.fullmatch(x.name)):
        with suppress(ValueError, OSError):  # somebody else's file
            if _file_name(name_of(saved.load_fit(path).model)) == path.name:
                fits.append(path)
    refuse_existing(fits, overwrite)
    return fits


def _command(args: argparse.Namespace) -> str:
    """A command that repeats the analysis. It leaves out where the output went."""
    words = ["noe-ref", "fit", args.survey]
    for name, given in vars(args).items():
        if given is None or name in ("command", "survey", "json", "report", "save", "overwrite"):
            continue
        values = given if isinstance(given, list) else [] if given is True else [str(given)]
        words += [f"--{name.replace('_', '-')}", *values]
    return shlex.join(words)
