"""What `run`, `diff` and `explain` share: reading a program and its inputs, and naming bits."""

import argparse
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from noe_ref.circuits.circuit import Circuit, read_qasm
from noe_ref.circuits.printing import registers


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    """--input and --json."""
    add_input_option(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_input_option(parser: argparse.ArgumentParser) -> None:
    """--input, whose values `read_programs` takes."""
    parser.add_argument(
        "--input",
        metavar="NAME=VALUE",
        type=_assignment,
        action="append",
        default=[],
        help="the value of an OpenQASM 3 input, such as n=3 or theta=pi/4; repeat it for each",
    )


def read_programs(paths: Sequence[str], inputs: Sequence[tuple[str, Any]]) -> list[Circuit]:
    """Each program, with the values of --input that it declares. One of them must declare each."""
    names = [name for name, _ in inputs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"--input gives {twice[0]} twice; give each input once")
    found = [_read(path, dict(inputs)) for path in paths]
    if unused := [name for name in names if not any(name in used for _, used in found)]:
        raise ValueError(f"--input gives {unused[0]}, which is no input of {' or '.join(paths)}")
    return [circuit for circuit, _ in found]


def _read(path: str, inputs: dict[str, Any]) -> tuple[Circuit, dict[str, Any]]:
    """The circuit and the inputs that it takes. The reader's errors tell which those are."""
    try:
        return read_qasm(path, inputs), inputs
    except ValueError as error:
        message = str(error)
    if "no such input" not in message:
        raise ValueError(re.sub(r"inputs=\{'(\w+)': \.\.\.\}", r"--input \1=VALUE", message))
    declared = {name: value for name, value in inputs.items() if repr(name) not in message}
    return read_qasm(path, declared), declared


def words(text: str) -> list[str]:
    """The entries of an option's list, which commas or spaces separate."""
    return text.replace(",", " ").split()


def spelled(bits: Sequence[str]) -> str:
    """The names in their order, with the middle of a long register left out."""
    parts = []
    for name, size in registers(bits):
        each = [name] if size is None else [f"{name}[{k}]" for k in range(size)]
        parts += each if len(each) <= 4 else [each[0], "...", each[-1]]
    return " ".join(parts)


def _assignment(text: str) -> tuple[str, Any]:
    """A name and its value: a number, true or false as in JSON, or an angle such as pi/4."""
    name, _, value = text.partition("=")
    with suppress(ValueError, RecursionError):
        return name.strip(), json.loads(value.lower())
    from noe_ref.derivations.parsing import Reader

    with suppress(ValueError):
        (angle,) = Reader(exact=False).angles(value)
        return name.strip(), float(angle)
    raise argparse.ArgumentTypeError(
        "expected a name and a number, true or false, as in theta=0.25 or theta=pi/4; "
        f"got {text!r:.60}"
    )
