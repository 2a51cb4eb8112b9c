"""A CSV, TSV or xlsx file as rows of text."""

import csv
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from noe_ref.core.limits import Limit
from noe_ref.extras import require
from noe_ref.survey.reading.spelling import key, quoted

FILE_SIZE = Limit(2**28, "bytes")
LINE = Limit(2**21, "bytes")
COLUMNS = Limit(2**14, "columns")
_FEWER = "export fewer columns"

#: Each call goes through the rows afresh.
Rows: TypeAlias = Callable[[], Iterator[Sequence[str]]]


class QuoteError(ValueError):
    """Quotes that make no sense, which may only mean that the separator is another."""


def readings(path: Path, sheet: str | None, encoding: str | None) -> list[tuple[str, Rows]]:
    """Each way to read the file, with its name for messages: a worksheet, or a separator."""
    FILE_SIZE.check(path.stat().st_size, f"reading {path}", _FEWER)
    if not path.is_file():
        raise ValueError(f"{path} must be a file, not a folder or a pipe")
    data = path.read_bytes()
    if data.startswith(b"PK\x03\x04"):
        return _workbook(path, data, sheet)
    if sheet is not None:
        raise ValueError(f"sheet= (--sheet) is for xlsx files, and {path} is not one")
    return _delimited(path, data, encoding)


def _delimited(path: Path, data: bytes, encoding: str | None) -> list[tuple[str, Rows]]:
    """The file under each separator."""
    if not data or data.isspace():
        raise ValueError(f"{path} is empty")
    LINE.check(max(map(len, io.BytesIO(data.replace(b"\r", b"\n")))), f"a line of {path}", _FEWER)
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
                for row in reader:
                    if len(row) > COLUMNS.most:
                        COLUMNS.check(len(row), f"reading {path}", _FEWER)
                    yield row
            except csv.Error as error:
                where = f"{path}, line {reader.line_num}"
                raise QuoteError(f"{where}: {error}; check its quotes") from None

    return [(str(path), partial(rows, separator)) for separator in ",;\t|"]


def _workbook(path: Path, data: bytes, sheet: str | None) -> list[tuple[str, Rows]]:
    """Each worksheet, or the one that is named."""
    openpyxl = require("openpyxl", "survey", "reading an xlsx file")
    damaged = (zipfile.BadZipFile, zlib.error, LookupError, OSError, SyntaxError)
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
