"""A page as a list of blocks, written out as terminal text, Markdown or LaTeX."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from noe_ref.derivations.phrases import GREEK, TWINS, Phrase, bare, listed, say

WIDTH = 100  # characters in a line of text
_LATEX_ROWS = 32  # a longer table would run off its page, and is cut into several

_IN_MARKDOWN = str.maketrans(
    {twin: f"&#{ord(sign)};" for sign, twin in TWINS.items()}
    | {TWINS["$"]: "<span>&#36;</span>"}  # MathJax pairs no dollars across tags
)
_IN_LATEX = str.maketrans(
    {TWINS[sign]: f"\\{sign}" for sign in "_{}#$%&"}
    | {TWINS[sign]: f"{{{sign}}}" for sign in "`*[]"}
    | {
        TWINS[sign]: rf"\text{name}{{}}"
        for sign, name in zip(
            "\\<>^~|",
            ["backslash", "less", "greater", "asciicircum", "asciitilde", "bar"],
            strict=True,
        )
    }
    | {letter: rf"\ensuremath{{\{name}}}" for letter, name in (GREEK | {"π": "pi"}).items()}
)
# \fit shrinks what is wider than the page.
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,booktabs,graphicx}
\usepackage[margin=2cm]{geometry}
\raggedright
\setlength{\parskip}{1ex}
\newcommand{\fit}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\begin{document}"""


class Heading(NamedTuple):
    title: Phrase
    level: int = 1


class Equations(NamedTuple):
    sides: Sequence[tuple[Phrase, Phrase]]


class Tabular(NamedTuple):
    """The first `keys` columns say what a row is about, and the rest hold its values.

    Where it must be taken a row at a time, each row goes under its keys, or under its caption.
    """

    header: Sequence[Phrase]
    rows: Sequence[Sequence[Phrase]]
    keys: int
    captions: Sequence[Phrase] = ()


Block: TypeAlias = Heading | Phrase | Equations | Tabular


class Page(ABC):
    """A derivation. It prints as text, and a notebook shows it typeset."""

    def markdown(self) -> str:
        """The derivation in Markdown, with formulas between dollars.

        Returns
        -------
        str

        Examples
        --------
        >>> import noe_ref as noe
        >>> noe.explain([noe.pauli("X")]).markdown().splitlines()[0]
        '### The state and the measurements'
        """
        return to_markdown(self._blocks)

    def latex(self) -> str:
        r"""The derivation as a whole LaTeX document, for pdflatex.

        Returns
        -------
        str

        Examples
        --------
        >>> import noe_ref as noe
        >>> print(noe.explain([noe.pauli("X")]).latex())
        \documentclass{article}...\end{document}
        """
        return to_latex(self._blocks)

    def __repr__(self) -> str:
        return to_text(self._blocks)

    def _repr_markdown_(self) -> str:
        return self.markdown()

    @cached_property
    def _blocks(self) -> list[Block]:
        return list(self._narrate())

    @abstractmethod
    def _narrate(self) -> Iterator[Block]: ...


def to_text(blocks: Sequence[Block]) -> str:
    """For a terminal."""

    def write(block: Block) -> str:
        if isinstance(block, Heading):
            return block.title.text + ("\n" + "=" * len(block.title.text)) * (block.level == 1)
        if isinstance(block, Phrase):
            return textwrap.fill(block.text, WIDTH - 12)
        if isinstance(block, Tabular):
            return _table_text(block)
        lines = [_equations_text(line) for line in _lines(block)]
        return ("\n\n" if any("\n" in line for line in lines) else "\n").join(lines)

    return "\n\n".join(map(write, _fitted(blocks)))


def to_markdown(blocks: Sequence[Block]) -> str:
    """With formulas between dollars, as GitHub and Jupyter both read them."""

    def escaped(phrase: Phrase) -> str:
        """Renderers share no escapes within a formula, so there the twins stay."""
        parts = phrase.latex.split("$")
        parts[::2] = [words.translate(_IN_MARKDOWN) for words in parts[::2]]
        return "$".join(parts)

    def write(block: Block) -> str:
        if isinstance(block, Heading):
            return f"{'#' * (block.level + 2)} {escaped(block.title)}"
        if isinstance(block, Phrase):
            return escaped(block)
        if isinstance(block, Equations):
            return "\n\n".join(f"$$\n{_equations_latex(line)}\n$$" for line in _lines(block))
        header, *rows = ([*map(escaped, row)] for row in [block.header, *block.rows])
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, [":-:"] * len(header), *rows])

    return "\n\n".join(map(write, _fitted(blocks)))


def to_latex(blocks: Sequence[Block]) -> str:
    """A whole document for pdflatex."""

    def write(block: Block) -> str:
        if isinstance(block, Heading):
            return rf"\{'sub' * (block.level - 1)}section*{{{block.title.latex}}}"
        if isinstance(block, Phrase):
            return block.latex
        if isinstance(block, Equations):
            lines = map(_equations_latex, _lines(block))
            return "\n".join(rf"\[\fit{{$\displaystyle {line}$}}\]" for line in lines)
        header, *rows = (" & ".join(c.latex for c in row) for row in [block.header, *block.rows])
        parts = (rows[k : k + _LATEX_ROWS] for k in range(0, len(rows), _LATEX_ROWS))
        return "\n".join(_tabular_latex(len(block.header), header, part) for part in parts)

    page = "\n\n".join([_PREAMBLE, *map(write, _fitted(blocks)), r"\end{document}"])
    return page.replace("\n\n\\[", "\n\\[").replace(r" \cr ", r" \\[2pt] ").translate(_IN_LATEX)


def _tabular_latex(n_columns: int, header: str, rows: Sequence[str]) -> str:
    begin = rf"\begin{{center}}\fit{{\begin{{tabular}}{{{'c' * n_columns}}}"
    body = [rf"\toprule {header} \\ \midrule", *(row + r" \\[3pt]" for row in rows)]
    return "\n".join([begin, *body, r"\bottomrule\end{tabular}}\end{center}"])


def _fitted(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks, with each table that is too wide or holds matrices taken a row at a time."""
    for block in blocks:
        if not isinstance(block, Tabular) or _fits(block):
            yield block
            continue
        for k, row in enumerate(block.rows):
            cells = list(zip(block.header, row, strict=True))
            keys = [say("${} = {}$", name, x) for name, x in cells[: block.keys] if x.text]
            if keys:
                yield block.captions[k] if block.captions else say("{}:", listed(keys))
            if values := [(name, x) for name, x in cells[block.keys :] if x.text]:
                yield Equations(values)


def _fits(table: Tabular) -> bool:
    flat = not any("\n" in cell.text for row in table.rows for cell in row)
    return flat and _width(_table_text(table)) <= WIDTH


def _lines(equations: Equations) -> list[list[tuple[Phrase, Phrase]]]:
    """The equations, as many to a line as fit."""
    lines: list[list[tuple[Phrase, Phrase]]] = []
    for sides in equations.sides:
        if lines and _width(_equations_text([*lines[-1], sides])) <= WIDTH:
            lines[-1].append(sides)
        else:
            lines.append([sides])
    return lines


def _equations_text(line: Sequence[tuple[Phrase, Phrase]]) -> str:
    cells = [cell for left, right in line for cell in (f"{left.text} =", right.text, "")]
    return _grid([cells], " ")


def _equations_latex(line: Sequence[tuple[Phrase, Phrase]]) -> str:
    return r" \qquad ".join(f"{bare(left)} = {bare(right)}" for left, right in line)


def _table_text(table: Tabular) -> str:
    rows = [[cell.text for cell in row] for row in [table.header, *table.rows]]
    rule = ["-" * max(map(len, column)) for column in zip(*rows, strict=True)]
    return _grid([rows[0], rule, *rows[1:]], "  ")


def _grid(rows: Sequence[Sequence[str]], gap: str) -> str:
    """Cells of one or more lines, in aligned columns."""
    widths = [max(map(_width, column)) or 2 for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        for k in range(1 + max(cell.count("\n") for cell in row)):
            parts = ["".join(cell.split("\n")[k : k + 1]) for cell in row]
            lines.append("  " + gap.join(map(str.ljust, parts, widths)).rstrip())
    return "\n".join(lines)


def _width(text: str) -> int:
    return max(map(len, text.split("\n")))
