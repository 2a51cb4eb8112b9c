"""A program's text: reading it from a file, and cutting it into statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from noe_ref.core import limits

CHARACTERS = limits.Limit(2**25, "characters")
BLOCKS = limits.Limit(40, "levels of braces")
BRACKETS = limits.Limit(100, "levels of brackets")

_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_COMMENT = rf"(?P<string>{_STRING})|//[^\n]*|/\*(?s:.*?)\*/|(?P<unclosed>/\*)"
_DIRECTIVE = r"|(?P<pragma>(?:#|\b)pragma\b[^\n]*)|(?:^|(?<=[;{}]))[ \t]*@(?!noe_)[^\W\d][^\n]*"
_IGNORED = {2: re.compile(_COMMENT), 3: re.compile(_COMMENT + _DIRECTIVE, re.MULTILINE)}
_MAY_IGNORE = re.compile(r"/[/*]|pragma|@[^\W\d]")  # far quicker to search for
_SHORT = r"""(?<=[;{])[^;{}"']{0,99}+(?=;)"""  # a whole statement, too short to nest too deeply
_WORDS = r"""[^;{}()\[\]"']++"""
_FLAT = rf"{_WORDS}|\[(?:{_WORDS})?\]"
#: The text up to the next mark, group 1. Brackets as flat as `(c[0] == 1)` are passed over.
_PUNCTUATION = re.compile(rf"(?:{_SHORT}|(?:{_FLAT}|\((?:{_FLAT})*\))*)(?:{_STRING}|(.)|$)")
_LITERAL = re.compile(r"(?:\bin|=)\s*\{")
_HEADER = re.compile(r"\s*OPENQASM\s+([\w.]+)\s*;")
_ANNOTATION = re.compile(r"@noe_(hidden|name)\b([^\n]*)\s*")
_SPACE = re.compile(r"\s*(?=(else\b)?)")

#: Where a statement starts and ends, and the same of those directly inside its braces. The inner
#: ones count from the start of the top-level statement.
Extent: TypeAlias = tuple[int, int, list["Extent"]]


class QasmError(ValueError):
    """A program is invalid, or has no exact meaning. The message has the file, line and cause."""


@dataclass(slots=True)
class Place:
    """A line of a file. Text that came from no file has the empty name."""

    file: str
    line: int

    def below(self, lines: int) -> "Place":
        """A later line."""
        return Place(self.file, self.line + lines)

    def error(self, cause: object) -> QasmError:
        """The error to raise about this line."""
        return QasmError(f"{self.file}{', ' * bool(self.file)}line {self.line}: {cause}")


@dataclass(slots=True)
class Piece:
    """One top-level statement, with the `@noe_` annotations before it."""

    text: str
    place: Place
    annotations: dict[str, str]
    parts: list[Extent]  # the statements in its braces, or none if it is to be parsed whole

    def place_of(self, pattern: str) -> Place:
        """The first line on which a word begins that matches the pattern."""
        found = re.search(rf"\b{pattern}", self.text)
        return self.place.below(self.text.count("\n", 0, found.start() if found else 0))


def text_of(path: Path) -> str:
    """A file's text. Bytes that are not UTF-8 do no harm in a comment."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(CHARACTERS.most + 1)


def included_path(name: str, program: Path | None) -> Path:
    """The file that an `include` names, which must be in the folder of the program."""
    if program is None:
        raise ValueError(
            f"{name!r:.80} is not a standard library, and text can include no file; "
            "save the program beside it, and use noe.read_qasm"
        )
    folder = program.parent.resolve()
    plain = not Path(name).is_absolute() and ".." not in Path(name).parts
    if not plain or not (folder / name).resolve().is_relative_to(folder):
        raise ValueError(f"{name!r:.80} leads out of the program's own folder; copy the file there")
    if not (folder / name).is_file():
        raise ValueError(f"there is no file {name!r:.80} in the program's folder")
    return program.parent / name


def version_of(text: str, file: str) -> int:
    """2 or 3. Without a header it is 3, unless the program includes a library of version 2."""
    code = _code(text, file, 2)
    if not (header := _HEADER.match(code)):
        return 2 if re.search(r'\binclude\s*"(qelib1|hqslib1)', code) else 3
    if not re.fullmatch(r"2(\.0)?|3(\.[01])?", header[1]):
        place = Place(file, code.count("\n", 0, header.end()) + 1)
        raise place.error(f"the version must be 2.0, 3.0 or 3.1, but is {header[1]:.20}")
    return int(header[1][0])


def pieces(text: str, file: str, version: int) -> Iterator[Piece]:
    """The statements after the header, without comments, pragmas or others' annotations."""
    code = _code(text, file, version)
    start = header.end() if (header := _HEADER.match(code)) else 0
    line, counted = 1, 0
    for begin, end, parts in _extents(code, start, file, version):
        annotations = {}
        while code.startswith("@", begin) and (found := _ANNOTATION.match(code, begin, end)):
            begin, annotations[found[1]] = found.end(), found[2].strip()
            parts = []  # which counted from the annotation
        line, counted = line + code.count("\n", counted, begin), begin
        if begin < end:
            yield Piece(code[begin:end], Place(file, line), annotations, parts)


def _code(text: str, file: str, version: int) -> str:
    """The text with the same lines, less what has no meaning."""
    if len(text) > CHARACTERS.most:
        raise Place(file, 1).error(f"the limit is {CHARACTERS.most:,} characters; use loops")
    if "\0" in text:
        raise Place(file, 1).error("this is not UTF-8 text; save it as UTF-8")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def blank(found: re.Match[str]) -> str:
        if found.lastgroup == "string":
            return found[0]
        if found.lastgroup == "unclosed":
            cause = "this comment has no closing */"
        elif found.lastgroup == "pragma" and re.search(r"braket\s+(noise|unitary)", found[0]):
            cause = "this pragma would change the result, and is not part of the language"
        else:
            return " " + "\n" * found[0].count("\n")
        raise Place(file, text.count("\n", 0, found.start()) + 1).error(cause)

    return _IGNORED[version].sub(blank, text) if _MAY_IGNORE.search(text) else text


def _extents(code: str, start: int, file: str, version: int) -> Iterator[Extent]:
    """The top-level statements. The parser finds fault with what is left unclosed."""
    opened: list[str] = []
    around: list[tuple[int, list[Extent]]] = []  # the statements whose blocks are open
    parts: list[Extent] = []
    space: Any = _SPACE.match
    begin = space(code, start).end()
    for found in _PUNCTUATION.finditer(code, start):
        mark, end = found[1] or " ", found.end()
        if mark in "([{":
            is_set = mark == "{" and version == 3 and _LITERAL.search(found[0])
            opened.append("set" if is_set else mark)
            try:
                if len(opened) > BLOCKS.most:
                    BLOCKS.check(opened.count("{"), "this statement", "nest fewer")
                    BRACKETS.check(len(opened), "this statement", "nest fewer")
            except ValueError as error:
                raise Place(file, code.count("\n", 0, end) + 1).error(error) from None
            if opened[-1] == "{" and len(opened) == len(around) + 1:
                around.append((begin, parts))
                begin, parts = space(code, end).end(), []
            continue
        closed = opened.pop() if mark in ")]}" and opened else ""
        if len(opened) < len(around):
            begin, parts = around.pop()
        if len(opened) == len(around) and (mark == ";" or closed == "{"):
            if (after := space(code, end))[1]:  # an else
                continue
            if around:
                top = around[0][0]
                around[-1][1].append((begin - top, end - top, parts))
            else:
                yield begin, end, parts
            begin, parts = after.end(), []
    begin, parts = around[0] if around else (begin, parts)
    yield begin, len(code), parts
