"""Words and formulas, each kept both as plain text and as LaTeX. Users' text stays text."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

#: LaTeX's name for each small Greek letter.
GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθκλμνρστφχψω"
}
#: The signs that Markdown or LaTeX would act on, each with its full-width twin, which neither does.
#: Users' text holds the twins until `markup` knows which escape the place calls for.
TWINS = {sign: chr(ord(sign) + 0xFEE0) for sign in "\\`*_{}[]<>#$%&^~|"}

_COMMANDS = {
    "Π": r"\Pi ",
    "δ": r"\delta ",
    "π": r"\pi ",
    "ρ": r"\rho ",
    "ψ": r"\psi ",
    "†": r"^\dagger ",
    "²": "^2",
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
    "|": r"\vert ",
    "·": r"\cdot ",
    "±": r"\pm ",
    "√2": r"\sqrt 2",
    "Re": r"\operatorname{Re}",
}
_SIGNS = re.compile("|".join(map(re.escape, _COMMANDS)))


class Phrase(NamedTuple):
    """Words or a formula: as plain text, which may take several lines, and as LaTeX in dollars."""

    text: str
    latex: str


def say(words: str, *items: Phrase) -> Phrase:
    """Our own words, with formulas between dollars as they read in a terminal, and {} for an item.

    >>> say("so $|{}|²$", say("$ψ$"))
    Phrase(text='so |ψ|²', latex='so $\\\\vert \\\\psi\\\\vert ^2$')
    """
    parts, left = words.split("$"), iter(items)
    for k, part in enumerate(parts):
        if k % 2:
            formula = _SIGNS.sub(lambda m: _COMMANDS[m[0]], part).strip()
            formula = formula.replace(" _", "_").replace("_{}", "_{{}}")  # " _" opens italics
            parts[k] = re.sub("{}", lambda _: bare(next(left)), formula)
        else:
            parts[k] = re.sub("{}", lambda _: next(left).latex, part)
    return Phrase(words.replace("$", "").format(*(item.text for item in items)), "$".join(parts))


def listed(items: Sequence[Phrase], between: str = ", ") -> Phrase:
    """The items, with our own words between them."""
    return say(between.join(["{}"] * len(items)), *items)


def verbatim(text: str) -> Phrase:
    """Users' text, which no format may read as markup."""
    return Phrase(text, text.translate(str.maketrans(TWINS)))


def named(text: str) -> Phrase:
    """A user's name for something. One that reads as mathematics is set so, and others as text.

    >>> [named(text).latex for text in ("Sz", "Q12", "-1/2", "bank teller")]
    ['$S_{z}$', '$Q_{12}$', '$-1/2$', 'bank teller']
    """
    if match := re.fullmatch(r"([SJL])([xyz])|([A-Za-z])(?:([0-9]+)|\[([0-9]+)\])", text):
        return Phrase(text, "${}_{{{}}}$".format(*filter(None, match.groups())))
    is_formula = re.fullmatch(r"[A-Za-z+-]|[+-]?[0-9]+([./][0-9]+)?", text)
    return Phrase(text, f"${text}$") if is_formula else verbatim(text)


def matrix(rows: Sequence[Sequence[Phrase]]) -> Phrase:
    r"""A matrix. Its rows end in \cr, as Markdown would take one of the backslashes of \\."""
    widths = [max(len(entry.text) for entry in column) for column in zip(*rows, strict=True)]
    lines = ["  ".join(e.text.rjust(w) for e, w in zip(row, widths, strict=True)) for row in rows]
    latex = r" \cr ".join(" & ".join(map(bare, row)) for row in rows)
    text = "\n".join(f"[{line}]" for line in lines)
    return Phrase(text, rf"$\begin{{pmatrix}} {latex} \end{{pmatrix}}$")


def bare(item: Phrase) -> str:
    """A phrase as part of a formula."""
    parts = item.latex.split("$")
    parts[::2] = [words and rf"\text{{{words}}}" for words in parts[::2]]
    return "".join(parts)
