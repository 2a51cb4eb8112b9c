"""An order as it is written in a cell, such as "B>A", "Q3|Q1|Q2" or "[2,0,1]"."""

import itertools
import re
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.survey.reading.files import CELLS, HEAD
from noe_ref.survey.reading.spelling import as_list, bare

_SEPARATORS = ("->", "=>", "→", ">", "|", ";", ",", " then ", "/", "-", "_", " ", "")
_IN_WORDS = re.compile(r"(?i)[ _-](?:(after)|before|then)[ _-]")
_BACKWARD = {"after", "follows", "following", "preceded", "reverse", "reversed", "<", "<-", "←"}
_FORWARD = {"", "then", "before", "and", "first", "followed", "to", "&", "+"}


class Written(NamedTuple):
    """Some orders, split into words. A million of them share a few words, which are kept once."""

    words: list[str]
    items: Array  # those of all the orders in one run, as places in `words`
    lengths: Array  # how many items each order has

    @property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))


def split_all(cells: Sequence[str], separator: str) -> Written:
    """The orders in these cells."""
    counts = map(str.count, cells, itertools.repeat(separator))
    lengths = np.fromiter(counts, np.intp, len(cells)) + (1 if separator else -1)
    CELLS.check(lengths.sum(), "the items of the orders", "read fewer rows")
    orders = map(str.split, cells, itertools.repeat(separator)) if separator else cells
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    items = np.fromiter(map(numbers.__getitem__, itertools.chain.from_iterable(orders)), np.int32)
    return Written(list(numbers), items, lengths)


def items_of(order: Any, names: Container[str] | None) -> list[str]:
    """One order, given as text or as a list."""
    return _split(order, separator_of([order], names)) if isinstance(order, str) else as_list(order)


def separator_of(cells: Sequence[str], names: Container[str] | None) -> str:
    """The separator under which the cells hold most `names`, or failing that most numbers.

    With no names to go by, it is the first of the usual ones that occurs.
    """
    cells = [cell[:2000] for cell in cells[:HEAD]]
    if names is None:
        return next((s for s in _SEPARATORS if s and any(s in c.strip() for c in cells)), ">")

    def score(separator: str) -> tuple[int, int]:
        rows = [[bare(item) for item in _split(cell, separator)] for cell in cells]
        if not separator:  # "BA" and "213", but not any text that happens to hold an A
            rows = [row for row in rows if all(w in names or is_index(w) for w in row)]
        words = [word for row in rows for word in row]
        return sum(word in names for word in words), sum(map(is_index, words))

    return max((s for s in _SEPARATORS if s == ">" or any(s in c for c in cells)), key=score)


def with_arrows(cells: list[str], names: Container[str]) -> list[str]:
    """The cells, with "B after A" and "A before B" as "A>B", if some are written with "after"."""

    def rewritten(cell: str) -> str:
        parts = _IN_WORDS.split(cell)
        items, is_after = parts[::2], set(map(bool, parts[1::2]))
        if len(is_after) != 1 or not all(bare(item) in names for item in items):
            return cell
        return ">".join(items[::-1] if True in is_after else items)

    has_after = any("after" in cell.lower() for cell in cells[:HEAD])
    return list(map(rewritten, cells)) if has_after else cells


def unclear_words(orders: Written, separator: str, names: Container[str]) -> list[str]:
    """Words that may say which way the orders run, and so cannot be passed over as other items.

    In a phrase, that is any word between a name and something else, unless it opens an order too.
    """
    if separator not in (" ", "_", "-"):
        return []
    words, ends = list(map(bare, orders.words)), orders.lengths.cumsum()
    is_name = np.array([word in names for word in words])[orders.items]
    has_two = (np.add.reduceat(is_name, ends - orders.lengths) > 1).repeat(orders.lengths)
    found = _BACKWARD.intersection(words[k] for k in np.unique(orders.items[has_two]))
    if separator == " ":
        between = np.roll(is_name, 1) & has_two
        between[ends - 1] = False
        inner = np.setdiff1d(orders.items[between], orders.items[ends - orders.lengths])
        found |= {words[k] for k in inner if words[k].strip(",.;:") not in _FORWARD}
    return sorted(word for word in found if word not in names)


def is_index(word: str) -> bool:
    return re.fullmatch(r"\d{1,6}", word) is not None


def _split(cell: str, separator: str) -> list[str]:
    return cell.split(separator) if separator else list(cell)
