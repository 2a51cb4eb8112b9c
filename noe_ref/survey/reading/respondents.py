"""From rows to the people who count, with an account of everyone who was left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.core.orders import distinct_rows
from noe_ref.survey.reading import cells
from noe_ref.survey.reading.layouts import Layout
from noe_ref.survey.reading.order_cells import Questions
from noe_ref.survey.reading.sheets import Column, Table
from noe_ref.survey.reading.spelling import key, listed, quoted, some, whole_number


class Respondents(NamedTuple):
    """Rows of orders and answers as asked, with how many people each stands for."""

    orders: Array
    answers: Array
    questions: Sequence[str]
    counts: Array
    left_out: dict[str, int]
    notes: list[str]


def from_rows(
    found: Layout,
    order: int | None,
    count: int | None,
    channel: int | None,
    filters: Mapping[int, Any],
    yes: Any,
    no: Any,
) -> Respondents:
    """`order`, `count` and Qualtrics' `channel` are the places of those columns, if it has them."""
    table, asked, notes = found.table, found.asked, list[str]()
    places = [place for each in found.questions.values() for place in each]
    given = {key(value) for values in (yes, no) if values is not None for value in listed(values)}
    kept = matching(table, filters, notes) & ~_headings(table, places, given, notes)
    left_out = Counter[str]()
    if channel is not None:
        previews = kept & table.holds([channel], "preview".__eq__)
        left_out += Counter({"a preview of the survey": int(previews.sum())})
        kept &= ~previews
    kept = without(table, kept, _remarks(found, places, given, count, kept), notes)
    for wrong, place, problem in found.faults:
        table.refuse(wrong & kept, place, problem)
    if count is not None and order is not None:
        problem = (
            "is no order; write it in every row of a table of counts, with no merged cells, "
            "or NA if it is unknown"
        )
        table.refuse(kept & ~table.holds([order]), order, problem)
    notes += [note for rows, note in found.notes if (rows & kept).any()]
    if not kept.all():
        table, asked = table.select(kept), asked[kept]
    people = np.ones(len(table), np.int64) if count is None else cells.people(table, count)
    meaning = cells.meanings(table, places, yes, no)
    return _complete(table, found.questions, asked, people, meaning, left_out, notes)


def matching(table: Table, filters: Mapping[int, Any], notes: list[str]) -> Array:
    """Which rows have the values that `where` asks for."""
    kept = np.ones(len(table), bool)
    for place, values in filters.items():
        column, wanted = table.columns[place], set(map(key, listed(values)))
        matches = column.map(wanted.__contains__, bool)
        spelled = " or ".join(map(quoted, sorted(wanted)))
        if not (kept := kept & matches).any():
            raise ValueError(f"{table.source} has no row in which {column.name} is {spelled}")
        notes.append(f"only the rows in which {column.name} is {spelled} were read")
    return kept


def without(table: Table, kept: Array, remarks: Array, notes: list[str]) -> Array:
    """The rows of `kept` that are not totals or remarks. There must be some."""
    if numbers := table.numbers[kept & remarks].tolist():
        rows = "rows" if len(numbers) > 1 else "row"
        notes.append(f"passed over as totals or remarks: {rows} {some(numbers, str)}")
    if not (kept := kept & ~remarks).any():
        raise ValueError(f"{table.source} has no rows below its header")
    return kept


def _headings(table: Table, places: list[int], given: set[str], notes: list[str]) -> Array:
    """The header again, as in joined files; and a first row that gives the questions' wording."""
    rows = np.full(len(table), bool(places))
    columns = [table.columns[place] for place in places]
    for column in columns:
        rows &= column.map(key(column.name).__eq__, bool)
    answers = given | cells.USUAL.keys()

    def is_wording(column: Column) -> bool:
        word, once = key(column.values[column.codes[0]]), column.codes[0] not in column.codes[1:]
        return once and word not in answers and any(map(str.isalpha, word))

    if places and len(table) > 1 and all(map(is_wording, table.columns.values())):
        rows[0] = True
        notes.append(f"row {table.numbers[0]} was taken for the wording of the questions")
    return rows


def _remarks(
    found: Layout, places: list[int], given: set[str], count: int | None, kept: Array
) -> Array:
    """The rows that stand for nobody: totals, subtotals and footnotes."""
    table, has_order = found.table, found.asked[:, 0] >= 0
    if not places:
        return np.zeros(len(table), bool)
    answers = given | {word for word, meaning in cells.USUAL.items() if meaning <= cells.YES}
    remarks = table.says_total() & ~(has_order & table.holds(places, answers.__contains__))
    blank = ~table.holds(places)
    if count is None:  # a row with nothing in it may be somebody who gave up
        unreadable = np.any([wrong for wrong, *_ in found.faults], axis=0)
        return remarks | (blank & ~has_order & unreadable)
    if (blank & has_order).any():  # a subtotal is the sum of its order's other rows
        order = distinct_rows(found.asked + 1)[1]
        people = table.columns[count].map(whole_number, np.int64)
        terms, sums = (np.bincount(order, x * (kept & ~blank))[order] for x in (1, people))
        remarks |= blank & (terms > 1) & (people == sums)
    return remarks | (blank & ~has_order)


def _complete(
    table: Table,
    questions: Questions,
    asked: Array,
    people: Array,
    meaning: Mapping[int, Array],
    left_out: Counter[str],
    notes: list[str],
) -> Respondents:
    """Those who have an order of the usual length, and said yes or no to all of it."""
    stay, has_order = people > 0, asked[:, 0] >= 0

    def leave_out(rows: Array, reason: str) -> None:
        if (rows := rows & stay).any():
            left_out[reason] += int(people[rows].sum())
            stay[rows] = False

    leave_out(~has_order, "no order recorded")
    names, places = [name for name, each in questions.items() for _ in each], list(meaning)
    # Slots number the answer columns from 0. The padding of `asked`, -1, gets a spare one.
    slot_of = np.full(max(places, default=0) + 2, len(places), np.min_scalar_type(len(places)))
    slot_of[places] = np.arange(len(places))
    slots, shown = slot_of[asked], np.zeros((len(table), len(places) + 1), bool, order="F")
    np.put_along_axis(shown, slots, True, axis=1)
    for name, place, here in zip(names, places, shown.T, strict=False):
        said, (_, values, codes) = meaning[place], table.columns[place]
        problem = "is an answer to a question that this row's order does not ask; check both"
        table.refuse((said <= cells.YES) & ~here & has_order, place, problem)
        leave_out(here & (said == cells.BLANK), f"no answer to {name}")
        other = here & stay & (said == cells.NEITHER)
        spelled = sorted({key(values[k]) for k in np.unique(codes[other])})
        leave_out(other, f"neither yes nor no to {name} ({some(spelled)})")
    lengths = (asked >= 0).sum(axis=1)
    votes = np.bincount(lengths, people * stay)
    length = len(votes) - 1 - votes[::-1].argmax()
    leave_out(lengths != length, f"not asked {length} questions, as the rest were")
    if not stay.any():
        reasons = "; ".join(f"{n:,} for {reason}" for reason, n in left_out.items())
        raise ValueError(
            f"{table.source}: nobody is left to count ({reasons or 'every count is 0'})"
        )
    slots, said = slots[stay, :length], np.stack([meaning[k][stay] for k in places], axis=1)
    numbers = np.array([list(questions).index(name) for name in names], slots.dtype)
    answers = np.take_along_axis(said, slots, axis=1)
    return Respondents(
        numbers[slots], answers, list(questions), people[stay], dict(left_out), notes
    )
