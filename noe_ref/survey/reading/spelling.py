"""How cells and names are matched, and how they are shown in a message."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

#: The keys of cells that hold no value, as spreadsheets, R, SPSS and pandas write them.
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "-")
#: The keys of cells that label a sum of other rows.
TOTALS = ("total", "totals", "total:", "grand total", "subtotal", "sum", "summe", "gesamt")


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


def listed(items: Any) -> list[Any]:
    """One name or value, or several, as a list."""
    return [items] if isinstance(items, str) or not np.iterable(items) else list(items)


def bare(item: object) -> str:
    """An item of an order, without the brackets and quotes of a printed list."""
    return key(key(item).strip("[](){}\"' "))
