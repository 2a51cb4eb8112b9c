"""A file or a DataFrame as columns of text: finding the header, and keeping what was asked for."""

import csv
import difflib
import io
import itertools
import re
import unicodedata
import zipfile
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.core.limits import Limit
from noe_ref.extras import require

FILE_SIZE = Limit(2**29, "bytes")
CELLS = Limit(2**25, "cells in the columns that are read")

_HEAD = 200  # rows in which the header is looked for
_CHUNK = 512  # rows at a time: few enough that they die young, unseen by the garbage collector

Rows: TypeAlias = Callable[[], Iterator[Sequence[str]]]


def text(cell: object) -> str:
    """A cell as one printable line, with no stray spaces."""
    line = " ".join(("" if cell is None else str(cell)).split())
    return line if line.isprintable() else "".join(filter(str.isprintable, line)).strip()


def key(cell: object) -> str:
    """What a cell is matched by: case, spacing and a whole number's ".0" do not count.

    >>> key("  NÃO "), key(2.0), key("2.000")
    ('não', '2', '2.000')
    """
    plain = unicodedata.normalize("NFKC", text(cell)).casefold()
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", plain)


def whole_number(cell: str) -> int:
    """The value of a key such as "1234", "1 234" or R's "1e+05"; or -1, also for "1.000"."""
    if re.fullmatch(r"\d{1,12}(\.0{4,})?|\d{1,3}([ '’]\d{3}){1,3}|\d(\.\d+)?e\+0\d", cell):
        number = float(re.sub("[ '’]", "", cell))
        return int(number) if number.is_integer() else -1
    return -1


def quoted(cell: object) -> str:
    """A cell for a message."""
    line = text(cell)
    return repr(line if len(line) <= 60 else line[:57] + "...")


def some(items: Any, spell: Callable[[Any], str] = quoted) -> str:
    """The first few items, for a message."""
    return ", ".join(map(spell, items[:4])) + f" and {len(items) - 4:,} more" * (len(items) > 4)


class Column(NamedTuple):
    """Row i holds `values[codes[i]]`, so work on a cell is done once for all that equal it."""

    name: str
    values: list[str]
    codes: Array

    def map(self, function: Callable[[str], Any], dtype: Any) -> Array:
        """`function` of each row's `key`."""
        return np.array([function(key(value)) for value in self.values], dtype)[self.codes]


@dataclass(frozen=True)
class Table:
    """Some columns of a sheet by their place in it, and the number of each row in the source."""

    source: str
    numbers: Array
    columns: dict[int, Column]

    def __len__(self) -> int:
        return len(self.numbers)

    def select(self, rows: Any) -> "Table":
        columns = {k: c._replace(codes=c.codes[rows]) for k, c in self.columns.items()}
        return Table(self.source, self.numbers[rows], columns)

    def filled(self, places: Iterable[int]) -> Array:
        """Which rows have something in any of these columns."""
        each = [self.columns[place].map(bool, bool) for place in places]
        return np.any([np.zeros(len(self), bool), *each], axis=0)

    def refuse(self, wrong: Array, place: int, problem: str) -> None:
        """Raise for the first row that is `wrong`, naming the file, row, column and cell."""
        if wrong.any():
            row, (name, values, codes) = wrong.argmax(), self.columns[place]
            cell = values[codes[row]]
            raise ValueError(
                f"{self.source}, row {self.numbers[row]}, column {quoted(name)}: "
                f"{quoted(cell) if text(cell) else 'a blank'} {problem}"
            )


class Sheet(ABC):
    """A header, and the rows below it. Only `read` goes through all of them."""

    def __init__(
        self, source: str, header: Sequence[object], head: Sequence[Sequence[str]]
    ) -> None:
        self.source, self.head = source, head
        self.names = [text(name) for name in header]
        self.places: dict[str, list[int]] = {}
        for place, name in enumerate(header):
            if key(name):
                self.places.setdefault(key(name), []).append(place)

    def place(self, name: object, hint: str) -> int:
        """Where the one column of that name stands. If there is none, say `hint`."""
        found = self.places.get(key(name), [])
        exact = [place for place in found if self.names[place] == text(name)]
        if len(found) == 1 or len(exact) == 1:
            return (exact or found)[0]
        if found:
            raise ValueError(f"{self.source} has {len(found)} columns {quoted(name)}; rename one")
        raise ValueError(_lacks(self.source, name, self.names, hint))

    @abstractmethod
    def read(self, places: Iterable[int]) -> Table:
        """The columns at these places."""


class _FrameSheet(Sheet):
    def __init__(self, frame: Any) -> None:
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        self._frame = frame
        head = [[text(cell) for cell in row] for row in frame.head(_HEAD).to_numpy(object)]
        super().__init__("the DataFrame", list(frame.columns), head)

    def read(self, places: Iterable[int]) -> Table:
        columns, places = {}, set(places)
        CELLS.check(len(self._frame) * len(places), self.source, "read fewer rows or questions")
        for place in sorted(places):
            series = self._frame.iloc[:, place]
            if series.dtype == object:  # lists cannot be hashed, and True would merge with 1
                series = series.map(str, na_action="ignore")
            codes, values = series.factorize()
            columns[place] = Column(self.names[place], ["", *map(str, values.tolist())], codes + 1)
        return Table(self.source, np.arange(len(self._frame)), columns)


class _FileSheet(Sheet):
    def __init__(self, source: str, rows: Rows, head: list[Sequence[str]], header: int) -> None:
        below = head[header + 1 :]
        # Qualtrics puts the questions' wording below their names, and then their identifiers.
        marks = [any(cell.startswith('{"ImportId"') for cell in row) for row in below[:4]]
        skipped = marks.index(True) + 1 if any(marks) else 0
        self._rows, self._first = rows, header + 1 + skipped
        super().__init__(source, head[header], below[skipped:])

    def read(self, places: Iterable[int]) -> Table:
        width = len(self.names)
        seen: dict[int, dict[str, int]] = {
            place: defaultdict(itertools.count().__next__) for place in sorted(set(places))
        }
        parts = {place: [np.zeros(0, np.int32)] for place in seen}
        filled, first, total = [np.zeros(0, np.intp)], self._first + 1, 0
        rows = itertools.islice(self._rows(), self._first, None)
        while chunk := list(itertools.islice(rows, _CHUNK)):
            numbers, first = np.arange(first, first + len(chunk)), first + len(chunk)
            if set(map(len, chunk)) != {width} or not all(map(any, chunk)):
                numbers, chunk = self._evened(numbers, chunk)
            total += len(chunk) * len(seen)
            CELLS.check(total, self.source, "read fewer rows or questions")
            filled.append(numbers)
            cells = list(zip(*chunk, strict=False)) or [()] * width
            for place, codes in seen.items():
                found = map(codes.__getitem__, cells[place])
                parts[place].append(np.fromiter(found, np.int32, len(chunk)))
        columns = {k: Column(self.names[k], list(seen[k]), np.concatenate(parts[k])) for k in seen}
        return Table(self.source, np.concatenate(filled), columns)

    def _evened(self, numbers: Array, chunk: list[Any]) -> tuple[Array, list[Any]]:
        """The rows that are not blank, each at least as wide as the header."""
        width = len(self.names)
        for number, row in zip(numbers, chunk, strict=True):
            if "".join(row[width:]).strip():
                raise ValueError(
                    f"{self.source}, row {number}, column {width + 1}: a cell lies beyond the "
                    "header; put quotes around a cell that holds the separator"
                )
        kept = [k for k, row in enumerate(chunk) if "".join(row).strip()]
        return numbers[kept], [[*chunk[k], *[""] * (width - len(chunk[k]))] for k in kept]


def open_sheet(
    source: Any, anchors: Sequence[object], hint: str, sheet: str | None, encoding: str | None
) -> Sheet:
    """The sheet whose header is the row that names most of `anchors`. If none does, say `hint`."""
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        frame = _FrameSheet(source)
        if not any(key(anchor) in frame.places for anchor in anchors):
            raise ValueError(_lacks(frame.source, anchors[0], frame.names, hint))
        return frame
    if not isinstance(source, str) and not hasattr(source, "__fspath__"):
        raise TypeError(f"source must be a path or a DataFrame, got {type(source).__name__}")
    path = Path(source)
    FILE_SIZE.check(path.stat().st_size, f"reading {path}", "export fewer columns")
    if not path.is_file():
        raise ValueError(f"{path} must be a file, not a folder or a pipe")
    data = path.read_bytes()
    is_workbook = data.startswith(b"PK\x03\x04")
    if sheet is not None and not is_workbook:
        raise ValueError(f"sheet= (--sheet) is for xlsx files, and {path} is not one")
    readings = _workbook(path, data, sheet) if is_workbook else _delimited(path, data, encoding)
    wanted, found, cells = set(map(key, anchors)), [], set[str]()
    for name, rows in readings:
        head: list[Sequence[str]] = []
        with suppress(ValueError):  # the wrong separator; under the right one, `read` reports it
            head.extend(itertools.islice(rows(), _HEAD))
        # A title or a key to the columns may hold a name too, but fewer, or in a narrower row.
        keys = [[key(cell) for cell in row if cell.strip()] for row in head]
        scores = [(len(wanted & set(row)) * (len(row) > 1), len(row)) for row in keys]
        if (best := max(scores, default=(0, 0)))[0]:
            found.append((best, _FileSheet(name, rows, head, scores.index(best))))
        cells.update(cell for row in head[:10] for cell in row)
    if not found:
        raise ValueError(_lacks(str(path), anchors[0], cells, hint))
    if is_workbook and len(found) > 1:
        both = " and ".join(each.source for _, each in found[:2])
        raise ValueError(f"{both} could each be the survey; choose with sheet= (--sheet)")
    return max(found, key=itemgetter(0))[1]


def _lacks(source: str, name: object, cells: Iterable[str], hint: str) -> str:
    """Only a near match is shown: the rest of the file was not asked for."""
    spelling = {key(cell): cell for cell in cells if len(cell) < 100}
    near = difflib.get_close_matches(key(name), spelling, 1, 0.75)
    near = near or [each for each in sorted(spelling) if key(name) in each.split("_")]
    guess = f" (is it {quoted(spelling[near[0]])}?)" if near else ""
    return f"{source} has no column {quoted(name)}{guess}; {hint}"


def _delimited(path: Path, data: bytes, encoding: str | None) -> list[tuple[str, Rows]]:
    """The file under each separator."""
    if not data.strip():
        raise ValueError(f"{path} is empty")
    charsets = require("charset_normalizer", "survey", "reading a survey")
    allowed = ["utf_8", "utf_16", "utf_32", "cp1252"] if encoding is None else [encoding]
    match = charsets.from_bytes(data, cp_isolation=allowed, threshold=np.inf).best()
    if match is None:
        raise ValueError(
            f"{path} is not text in {', '.join(allowed)}, nor an xlsx file; export it as CSV, "
            "or name its encoding with encoding= (--encoding)"
        )
    codec = "utf_8_sig" if match.encoding == "utf_8" else match.encoding

    def rows(separator: str) -> Iterator[list[str]]:
        with path.open(encoding=codec, newline="") as lines:
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                yield from reader
            except csv.Error as error:
                where = f"{path}, line {reader.line_num}"
                raise ValueError(f"{where}: {error}; check its quotes") from None

    return [(str(path), partial(rows, separator)) for separator in ",;\t|"]


def _workbook(path: Path, data: bytes, sheet: str | None) -> list[tuple[str, Rows]]:
    """Each worksheet, or the one that is named."""
    openpyxl = require("openpyxl", "survey", "reading an xlsx file")
    damaged = (zipfile.BadZipFile, KeyError, OSError, SyntaxError)
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        FILE_SIZE.check(unpacked, f"unpacking {path}", "export it as CSV")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except damaged:
        raise ValueError(
            f"{path} is not a whole xlsx file; unpack it, or export it as CSV"
        ) from None

    def rows(page: Any) -> Iterator[list[str]]:
        page.reset_dimensions()  # some programs state them wrongly
        try:
            for row in page.iter_rows(values_only=True):
                yield ["" if cell is None else str(cell).strip() for cell in row]
        except damaged as error:
            raise ValueError(f"{path} is damaged: {error}") from None

    pages = [page for page in book.worksheets if sheet is None or key(page.title) == key(sheet)]
    if not pages:
        raise ValueError(f"{path} has no sheet {quoted(sheet)}; it has {book.sheetnames}")
    return [(f"{path}, sheet {quoted(page.title)}", partial(rows, page)) for page in pages]
