"""A page as a list of blocks, written out as terminal text, Markdown or LaTeX."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

WIDTH = 100

_COMMANDS = {
    "Π": r"\Pi ",
    "δ": r"\delta ",
    "ρ": r"\rho ",
    "ψ": r"\psi ",
    "†": r"^\dagger ",
    "²": "^2",
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
    "|": r"\vert ",
    "Re": r"\operatorname{Re}",
}
# \fit shrinks what is wider than the page.
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,booktabs,graphicx}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\newcommand{\fit}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\begin{document}"""


class Phrase(NamedTuple):
    """Words or a formula: as plain text, which may take several lines, and as LaTeX in dollars."""

    text: str
    latex: str


class Heading(NamedTuple):
    title: str
    level: int = 1


class Equations(NamedTuple):
    sides: Sequence[tuple[Phrase, Phrase]]


class Table(NamedTuple):
    """The first `keys` columns say what a row is about, and the rest hold its values."""

    header: Sequence[Phrase]
    rows: Sequence[Sequence[Phrase]]
    keys: int


Block: TypeAlias = Heading | Phrase | Equations | Table


def say(words: str, *items: Phrase) -> Phrase:
    """Our own words, with formulas between dollars as they read in a terminal, and {} for an item.

    >>> say("so $|{}|²$", say("$ψ$"))
    Phrase(text='so |ψ|²', latex='so $\\\\vert \\\\psi\\\\vert ^2$')
    """
    signs, parts, left = "|".join(map(re.escape, _COMMANDS)), words.split("$"), iter(items)
    for k, part in enumerate(parts):
        if k % 2:
            formula = re.sub(signs, lambda m: _COMMANDS[m[0]], part).strip()
            parts[k] = re.sub("{}", lambda _: _bare(next(left)), formula)
        else:
            parts[k] = re.sub("{}", lambda _: next(left).latex, part)
    return Phrase(words.replace("$", "").format(*(item.text for item in items)), "$".join(parts))


def listed(items: Sequence[Phrase]) -> Phrase:
    """The items, with commas between them."""
    return say(", ".join(["{}"] * len(items)), *items)


def vector(entries: Sequence[Phrase]) -> Phrase:
    """A vector: on one line, or as a column if that would be too long."""
    if sum(len(entry.text) + 2 for entry in entries) > WIDTH - 20:
        return matrix([[entry] for entry in entries])
    latex = r",\ ".join(map(_bare, entries))
    return Phrase(f"({', '.join(entry.text for entry in entries)})", rf"$\left({latex}\right)$")


def matrix(rows: Sequence[Sequence[Phrase]]) -> Phrase:
    r"""A matrix. Its rows end in \cr, as Markdown would take one of the backslashes of \\."""
    widths = [max(len(entry.text) for entry in column) for column in zip(*rows, strict=True)]
    lines = ["  ".join(e.text.rjust(w) for e, w in zip(row, widths, strict=True)) for row in rows]
    latex = r" \cr ".join(" & ".join(map(_bare, row)) for row in rows)
    text = "\n".join(f"[{line}]" for line in lines)
    return Phrase(text, rf"$\begin{{pmatrix}} {latex} \end{{pmatrix}}$")


def to_text(blocks: Sequence[Block]) -> str:
    """For a terminal."""

    def write(block: Block) -> str:
        if isinstance(block, Heading):
            return block.title + ("\n" + "=" * len(block.title)) * (block.level == 1)
        if isinstance(block, Phrase):
            return textwrap.fill(block.text, WIDTH - 12)
        if isinstance(block, Table):
            return _table_text(block)
        lines = [_equations_text(line) for line in _lines(block)]
        return ("\n\n" if any("\n" in line for line in lines) else "\n").join(lines)

    return "\n\n".join(map(write, _fitted(blocks)))


def to_markdown(blocks: Sequence[Block]) -> str:
    """With formulas between dollars, as GitHub and Jupyter both read them."""

    def write(block: Block) -> str:
        if isinstance(block, Heading):
            return f"{'#' * (block.level + 2)} {block.title}"
        if isinstance(block, Phrase):
            return block.latex
        if isinstance(block, Equations):
            return "\n\n".join(f"$$\n{_equations_latex(line)}\n$$" for line in _lines(block))
        header, *rows = ([cell.latex for cell in row] for row in [block.header, *block.rows])
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, [":-:"] * len(header), *rows])

    return "\n\n".join(map(write, _fitted(blocks)))


def to_latex(blocks: Sequence[Block]) -> str:
    """A whole document for pdflatex."""

    def write(block: Block) -> str:
        if isinstance(block, Heading):
            return rf"\{'sub' * (block.level - 1)}section*{{{block.title}}}"
        if isinstance(block, Phrase):
            return block.latex
        if isinstance(block, Equations):
            lines = map(_equations_latex, _lines(block))
            return "\n".join(rf"\[\fit{{$\displaystyle {line}$}}\]" for line in lines)
        header, *rows = (" & ".join(c.latex for c in row) for row in [block.header, *block.rows])
        body = [rf"\toprule {header} \\ \midrule", *(row + r" \\[3pt]" for row in rows)]
        begin = rf"\begin{{center}}\fit{{\begin{{tabular}}{{{'c' * len(block.header)}}}"
        return "\n".join([begin, *body, r"\bottomrule\end{tabular}}\end{center}"])

    page = "\n\n".join([_PREAMBLE, *map(write, _fitted(blocks)), r"\end{document}"])
    return page.replace("\n\n\\[", "\n\\[").replace(r" \cr ", r" \\[2pt] ")


def _fitted(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks, with each table that is too wide or holds matrices taken a row at a time."""
    for block in blocks:
        if not isinstance(block, Table) or _fits(block):
            yield block
            continue
        for row in block.rows:
            cells = list(zip(block.header, row, strict=True))
            yield say("{}:", listed([say("${} = {}$", *cell) for cell in cells[: block.keys]]))
            yield Equations([(name, x) for name, x in cells[block.keys :] if x.text])


def _fits(table: Table) -> bool:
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
    return r" \qquad ".join(f"{_bare(left)} = {_bare(right)}" for left, right in line)


def _table_text(table: Table) -> str:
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


def _bare(item: Phrase) -> str:
    """A phrase as part of a formula."""
    parts = item.latex.split("$")
    parts[::2] = [words and rf"\text{{{words}}}" for words in parts[::2]]
    return "".join(parts)
