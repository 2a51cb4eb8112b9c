"""The `noe-ref` command. Each subcommand is the module of that name here.

A subcommand's module has `configure(parser)` and `run(args) -> exit status`, and is imported only
when it is the one called.
"""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from noe_ref import __version__

COMMANDS = {
    "reproduce": "rerun the paper's experiments, and set its claims beside the results",
    "study": "run a study that goes beyond the paper",
    "fit": "test a survey for order effects, and fit models to it",
    "check": "check another backend against the reference",
    "vectors": "write test cases for backends in other languages",
    "explain": "work a small case step by step",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand. Bad input gives one line on standard error, and exit status 2."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack ζ
    parser = _Parser(prog="noe-ref", description="Exact sequential quantum measurement.")
    parser.add_argument("--version", action="version", version=f"noe-ref {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    try:
        for name, summary in COMMANDS.items():
            subparser = subparsers.add_parser(name, help=summary, description=summary)
            if words[:1] == [name]:
                command = importlib.import_module(f"noe_ref.cli.{name}")
                command.configure(subparser)
        args = parser.parse_args(words)
        return int(command.run(args))
    except BrokenPipeError:  # as in `noe-ref ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, ImportError) as error:
        print(f"noe-ref: error: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("noe-ref: interrupted", file=sys.stderr)
        return 130
