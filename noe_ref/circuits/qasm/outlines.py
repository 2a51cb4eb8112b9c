"""A statement with blocks, as an outline with holes and the statements that fill them.

No two blocks are alike, but their parts are. The outline of `if (c) { h q; x q; }` has one hole,
for a *stretch* of two statements that can each be parsed alone. One that is valid only in some
places, such as `break`, stays in the outline, so the reference parser still judges where it stands.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from openqasm3 import ast

from noe_ref.circuits.qasm.library import KEYWORDS
from noe_ref.circuits.qasm.source import Extent

HOLE = "\0"  # which no program has; the parser takes it for a name
_HOLE_NAME = ast.Identifier(HOLE)
WITH_BLOCKS = {ast.BranchingStatement, ast.SwitchStatement, ast.ForInLoop, ast.WhileLoop, ast.Box}
WITH_BLOCKS |= {ast.CompoundStatement, ast.SubroutineDefinition, ast.QuantumGateDefinition}


def _reserved_but(words: str) -> str:
    return rf"\b(?:{'|'.join(KEYWORDS[3].difference(words.split()))}|opaque)\b"


_UNITARY = "ctrl negctrl inv pow gphase barrier"
_CLASSICAL = "if else for in while int uint bit bool float true false"
#: What keeps a statement in its outline; and what does in the body of a gate.
_TIE = re.compile(_reserved_but(f"{_UNITARY} {_CLASSICAL} measure reset"))
_TIE_IN_GATE = re.compile(_reserved_but(_UNITARY) + "|[=>{]")
_OPENING = re.compile(r"(?!else\b)[^\W\d]")
_IF_WITHOUT_BRACES = re.compile(r"if *\([^()\n]*\) *(?=(?!if\b)[^;{}]*;$)")
_INDENT = re.compile(r"\n[ \t]+")

#: Statements that follow one another, each with the line on which it begins.
Stretch = list[tuple[Extent, int]]


def outline(code: str, extent: Extent, line: int) -> tuple[str, Sequence[int], list[Stretch]]:
    """The outline of a statement that begins on `line`, its lines' true numbers, and stretches."""
    start, end, parts = extent
    if not parts:
        if not (head := _IF_WITHOUT_BRACES.match(code, start, end)):
            return code[start:end], range(line, line + end - start), []
        parts = [(head.end(), end, [])]
    kept: list[str] = []
    lines: list[int] = []
    stretches: list[Stretch] = []
    for part in _untied(code, parts, _TIE_IN_GATE if code.startswith("gate", start) else _TIE):
        gap, first = code[start : part[0]], line
        line += gap.count("\n")
        if gap.strip():
            kept.append(gap)
            lines += range(first, line + 1)
            stretches.append([])
        stretches[-1].append((part, line))
        start, line = part[1], line + code.count("\n", part[0], part[1])
    kept.append(code[start:end])
    lines += range(line, line + kept[-1].count("\n") + 1)
    return _INDENT.sub("\n", f"{HOLE}\n;".join(kept)), lines, stretches


def _untied(code: str, parts: list[Extent], tie: re.Pattern[str]) -> Iterator[Extent]:
    for part in parts:
        if _OPENING.match(code, part[0]) and not tie.search(code, part[0], part[1]):
            yield part
        else:
            yield from _untied(code, part[2], tie)


def filled(node: Any, lines: Sequence[int], stretches: Iterator[list[ast.Statement]]) -> Any:
    """An outline's tree with true lines, and the stretches in its holes. Expressions are shared."""
    if type(node) is list:
        items: list[Any] = []
        for item in node:
            is_hole = type(item) is ast.ExpressionStatement and item.expression == _HOLE_NAME
            items += next(stretches) if is_hole else [filled(item, lines, stretches)]
        return items
    if not isinstance(node, ast.Statement):
        return node
    twin: Any = object.__new__(type(node))
    twin.__dict__ = fields = vars(node).copy()
    twin.line = lines[twin.line - 1]
    for name, part in fields.items() if type(node) in WITH_BLOCKS else ():
        if part and isinstance(part, (list, ast.Statement)):
            fields[name] = filled(part, lines, stretches)
    return twin
