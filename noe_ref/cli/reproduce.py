"""`noe-ref reproduce`: Figs. 2 to 4 of the paper, and our controls."""

import argparse

from noe_ref.cli._experiments import Output, add_options, settings
from noe_ref.experiments import FIGURES


def configure(parser: argparse.ArgumentParser) -> None:
    numbers = [name.removeprefix("fig") for name in FIGURES]
    parser.add_argument(
        "--figure", nargs="+", action="extend", choices=numbers, help="the figures to run (all)"
    )
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    names = [f"fig{number}" for number in sorted(set(args.figure))] if args.figure else FIGURES
    output = Output(args, names)
    output.write([FIGURES[name].run(**settings(args), progress=True) for name in names])
    return 0
