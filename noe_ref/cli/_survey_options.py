"""The options of `noe-ref fit` that say how to read a survey, and the `Tasks` that they give."""

import argparse
import re
from pathlib import Path
from typing import Any

from noe_ref.data.published import PUBLISHED, load
from noe_ref.data.tasks import CountedTasks
from noe_ref.survey.reading import read_long_survey, read_survey

#: Each group's flags, with what each takes, how many (0 for a switch), and its help.
_GROUPS: dict[str, dict[str, tuple[str, str | int, str]]] = {
    "where the order is": {
        "--questions": ("COLUMN", "+", "the answer columns; NAME=COLUMN,COLUMN if one has several"),
        "--order": ("COLUMN", 1, "the column of orders such as A>B, or of forms (default: order)"),
        "--positions": ("COLUMN", "+", "each answer column's position; or ANSWER=POSITION,..."),
        "--form": ("ORDER", "+", "a split ballot: 1=A,B 2=B,A; or A1,B1 B2,A2 with no form column"),
        "--layout": ("WHICH", 1, "asked, if the answers stand by position; or else question"),
        "--count": ("COLUMN", 1, "how many people a row stands for, or none (default: count)"),
    },
    "a row for each answer": {
        "--respondent": ("COLUMN", 1, "who answered (default: id)"),
        "--question": ("COLUMN", 1, "which question it was (default: item)"),
        "--answer": ("COLUMN", 1, "what they said (default: value)"),
        "--position": ("COLUMN", 1, "when it came; none if as the rows stand (default: trial)"),
    },
    "what the answers mean (for one question, write NAME=VALUE,VALUE)": {
        "--yes": ("VALUE", "+", "what yes looks like, unless it is a word for yes, or 1 beside 0"),
        "--no": ("VALUE", "+", "what no looks like; any other value is then an answer of its own"),
        "--answers": ("VALUE", "*", "unranked answers; with none listed, all that were given"),
        "--scale": ("VALUE", "+", "a rating scale or slider: its ends, as in 1 7, or its labels"),
        "--cut": ("VALUE", "+", "count a rating as yes from this value up, and as no below it"),
        "--missing": ("VALUE", "+", "values that mean no answer, besides blanks, NA and -99"),
    },
    "who counts": {
        "--weights": ("COLUMN", 1, "the column of survey weights"),
        "--unweighted": ("", 0, "ignore a column of survey weights"),
        "--where": ("COLUMN=VALUE", "+", "read only the rows that have these values"),
        "--exclude": ("COLUMN=VALUE", "+", "leave out the rows that have any of these values"),
        "--keep-orders": ("ORDER", "+", "leave out people with any other order: A,B B,A"),
        "--complete": ("", 0, "leave out people who did not answer every question"),
    },
    "the file": {
        "--sheet": ("NAME", 1, "the worksheet of an xlsx file"),
        "--encoding": ("NAME", 1, "if it is not UTF-8, UTF-16 or Windows-1252"),
    },
}
_LONG = {"respondent", "question", "answer", "position"}
_NOT_LONG = {"order", "positions", "form", "layout", "count"}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the argument `survey`, and every option that says how to read it."""
    kinds = "a CSV, TSV, xlsx, SPSS, Stata or JSON file"
    parser.add_argument("survey", help=f"{kinds}, or one of {', '.join(PUBLISHED)}")
    for title, flags in _GROUPS.items():
        add = parser.add_argument_group(title).add_argument
        for flag, (metavar, many, text) in flags.items():
            if isinstance(many, str):
                add(flag, metavar=metavar, nargs=many, action="extend", help=text)
            elif many:
                add(flag, metavar=metavar, help=text)
            else:
                add(flag, action="store_const", const=True, help=text)


def read_tasks(args: argparse.Namespace) -> CountedTasks:
    """The file or built-in table that the parsed arguments name."""
    names = [flag[2:].replace("-", "_") for flags in _GROUPS.values() for flag in flags]
    options = {name: x for name in names if (x := getattr(args, name)) is not None}
    if not Path(args.survey).exists():
        if args.survey.lower().replace("_", "-") not in PUBLISHED:
            raise FileNotFoundError(
                f"{args.survey} is no file, nor a built-in table ({', '.join(PUBLISHED)})"
            )
        if options:
            flag = min(options).replace("_", "-")
            raise ValueError(f"--{flag} is for reading a file, not a built-in table")
        return load(args.survey)
    is_long = bool(options.keys() & _LONG)
    if is_long and (others := options.keys() & _NOT_LONG):
        raise ValueError(f"--{min(others)} is not for a file with a row for each answer")
    for name in options.keys() & {"questions", "positions"}:
        options[name] = _columns(options[name])
    for name in options.keys() & {"yes", "no", "answers", "scale", "cut", "missing"}:
        options[name] = _values(options[name], name)
    for name in options.keys() & {"where", "exclude"}:
        options[name] = _pairs(options[name], name)
    if forms := options.pop("form", None):
        options["forms"] = forms
        if "=" in re.sub("=>", "", "".join(forms)):
            options["forms"] = {value: x[0] for value, x in _pairs(forms, "form").items()}
            if len(options["forms"]) < len(forms):
                raise ValueError(f"--form takes each value once; got {' '.join(forms)}")
    options |= {name: None for name in ("count", "position") if options.get(name) == "none"}
    return (read_long_survey if is_long else read_survey)(args.survey, **options)


def split_names(words: list[str]) -> list[str]:
    """Names given as A,B or as A B. A comma before a space is part of a name."""
    return [name for word in words for name in re.split(r",(?! )", word) if name]


def _columns(words: list[str]) -> Any:
    if not any("=" in word for word in words):
        return split_names(words)
    parts = (word.partition("=") for word in words)
    return {name: split_names([columns]) if sign else name for name, sign, columns in parts}


def _values(words: list[str], option: str) -> Any:
    """Values for all questions, or as NAME=VALUE,VALUE for each. No values at all give True."""
    if words and all("=" in word for word in words):
        return {name: split_names(x) or True for name, x in _pairs(words, option).items()}
    is_codes = option == "missing" and all(re.fullmatch(r"[-\d,]+", word) for word in words)
    return (split_names(words) if option == "scale" or is_codes else words) or True


def _pairs(words: list[str], option: str) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for name, sign, value in (word.partition("=") for word in words):
        if not sign:
            raise ValueError(f"--{option} takes NAME=VALUE; got {' '.join(words)}")
        pairs.setdefault(name, []).append(value)
    return pairs
