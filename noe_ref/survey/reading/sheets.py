"""A file or a DataFrame as columns of text: finding the header, and keeping what was asked for."""

import difflib
import itertools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.core.limits import Limit
from noe_ref.survey.reading.files import QuoteError, Rows, readings
from noe_ref.survey.reading.spelling import TOTALS, key, quoted, text

CELLS = Limit(2**25, "cells in the columns that are read")
VALUES = Limit(2**22, "different values in the columns that are read")

_TOTALS = {case(word) for word in TOTALS for case in (str, str.upper, str.title, str.capitalize)}
_HEAD = 200  # rows in which the header is looked for
_CHUNK = 512  # rows at a time: few enough that they die young, unseen by the garbage collector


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
    headed_total: Array  # which rows begin with a word such as "Total", in a column read or not

    def __len__(self) -> int:
        return len(self.numbers)

    def select(self, rows: Any) -> "Table":
        columns = {k: c._replace(codes=c.codes[rows]) for k, c in self.columns.items()}
        return Table(self.source, self.numbers[rows], columns, self.headed_total[rows])

    def holds(self, places: Iterable[int], test: Callable[[str], bool] = bool) -> Array:
        """Which rows pass `test` in any of these columns: by default, are not blank."""
        found = np.zeros(len(self), bool)
        for place in places:
            found |= self.columns[place].map(test, bool)
        return found

    def says_total(self) -> Array:
        """Which rows have a word such as "Total" at their start, or in a column that was read."""
        return self.headed_total | self.holds(self.columns, TOTALS.__contains__)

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
        totals = self._frame.iloc[:, 0].isin(_TOTALS).to_numpy(bool)
        return Table(self.source, np.arange(len(self._frame)), columns, totals)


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
        leading = {0, *next(iter(self.places.values()))}  # a table need not start in column A
        seen: dict[int, dict[str, int]] = {
            place: defaultdict(itertools.count().__next__) for place in sorted(set(places))
        }
        parts = {place: [np.zeros(0, np.int32)] for place in seen}
        filled, totals, first = [np.zeros(0, np.intp)], [np.zeros(0, bool)], self._first + 1
        rows, n_cells = itertools.islice(self._rows(), self._first, None), 0
        while chunk := list(itertools.islice(rows, _CHUNK)):
            numbers, first = np.arange(first, first + len(chunk)), first + len(chunk)
            if set(map(len, chunk)) != {width} or not all(map(any, chunk)):
                numbers, chunk = self._evened(numbers, chunk)
            n_cells += len(chunk) * len(seen)
            CELLS.check(n_cells, self.source, "read fewer rows or questions")
            VALUES.check(sum(map(len, seen.values())), self.source, "check the columns' names")
            filled.append(numbers)
            cells = list(zip(*chunk, strict=False)) or [()] * width
            said = [np.fromiter(map(_TOTALS.__contains__, cells[k]), bool) for k in leading]
            totals.append(np.any(said, axis=0))
            for place, codes in seen.items():
                found = map(codes.__getitem__, cells[place])
                parts[place].append(np.fromiter(found, np.int32, len(chunk)))
        columns = {k: Column(self.names[k], list(seen[k]), np.concatenate(parts[k])) for k in seen}
        return Table(self.source, np.concatenate(filled), columns, np.concatenate(totals))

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
    wanted, found, cells = set(map(key, anchors)), [], set[str]()
    for name, rows in readings(Path(source), sheet, encoding):
        head: list[Sequence[str]] = []
        with suppress(QuoteError):  # the wrong separator; under the right one, `read` reports it
            head.extend(itertools.islice(rows(), _HEAD))
        # A title or a key to the columns may hold a name too, but fewer, or in a narrower row.
        keys = [[key(cell) for cell in row if cell.strip()] for row in head]
        scores = [(len(wanted & set(row)) * (len(row) > 1), len(row)) for row in keys]
        if (best := max(scores, default=(0, 0)))[0]:
            found.append((best, _FileSheet(name, rows, head, scores.index(best))))
        cells.update(cell for row in head[:10] if len(row) > 1 for cell in row)
    if not found:
        raise ValueError(_lacks(str(Path(source)), anchors[0], cells, hint))
    if len(worksheets := sorted({each.source for _, each in found})) > 1:
        both = " and ".join(worksheets[:2])
        raise ValueError(f"{both} could each be the survey; choose with sheet= (--sheet)")
    return max(found, key=itemgetter(0))[1]


def _lacks(source: str, name: object, cells: Iterable[str], hint: str) -> str:
    """Only a near match is shown: the rest of the file was not asked for."""
    spelling = {key(cell): cell for cell in cells if len(cell) < 100}
    near = difflib.get_close_matches(key(name), spelling, 1, 0.75)
    near = near or [each for each in sorted(spelling) if key(name) in each.split("_")]
    guess = f" (is it {quoted(spelling[near[0]])}?)" if near else ""
    return f"{source} has no column {quoted(name)}{guess}; {hint}"
