"""How a sheet records each respondent's order. A new layout is one more function here.

Each gives a `Layout`: for every row, the answer columns in the order in which they were asked.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.survey.reading.order_cells import (
    Questions,
    by_name,
    by_number,
    columns_asked,
    is_index,
    separator_of,
    split,
    split_all,
)
from noe_ref.survey.reading.sheets import Sheet, Table
from noe_ref.survey.reading.spelling import (
    MISSING,
    bare,
    key,
    listed,
    quoted,
    some,
    text,
    whole_number,
)

#: Problems to report once headings and totals are gone: the rows, the column, and what is wrong.
Faults: TypeAlias = list[tuple[Array, int, str]]


class Layout(NamedTuple):
    table: Table
    questions: Questions
    asked: Array  # (rows, longest order): places of answer columns, and then -1
    faults: Faults
    notes: Sequence[tuple[Array | bool, str]] = ()  # each is given if one of its rows is counted


def as_questions(sheet: Sheet, questions: Any) -> Questions:
    """From a list of columns, or a mapping of each question's name to its column or columns."""
    pairs = questions.items() if isinstance(questions, Mapping) else ((q, q) for q in questions)
    found: Questions = {}
    for name, columns in pairs:
        places = [k for k in sheet.places.get(key(name), []) if sheet.names[k] == name]
        if name != columns or len(places) < 2:  # else it was asked twice, under one heading
            places = [
                sheet.place(each, "check questions= (--questions)") for each in listed(columns)
            ]
        name = sheet.names[places[0]] if name == columns else text(name)
        taken = [place for others in found.values() for place in others] + places
        if name in found or not places or len(set(taken)) < len(taken):
            raise ValueError(f"questions must give {quoted(name)} once, with columns of its own")
        found[name] = places
    return found


def by_positions(sheet: Sheet, questions: Questions, positions: Any, extra: list[int]) -> Layout:
    """A column for each answer column says where it stood. Only the ranking counts."""
    answers = [place for places in questions.values() for place in places]
    if isinstance(positions, Mapping):
        given = {key(name): listed(columns) for name, columns in positions.items()}
        positions = [column for name in questions for column in given.get(key(name), [])]
    places = [sheet.place(name, "check positions= (--positions)") for name in listed(positions)]
    if len(places) != len(answers):
        raise ValueError(
            f"positions must name one column for each of the {len(answers)} answer columns, "
            f"in the same order; got {len(places)}"
        )
    table = sheet.read(answers + places + extra)
    ranks = np.stack([table.columns[place].map(_rank, np.float32) for place in places], axis=1)
    ranking = np.argsort(ranks, axis=1)
    ranked, tied = np.take_along_axis(ranks, ranking, axis=1), np.zeros(ranks.shape, bool)
    equal = (ranked[:, 1:] == ranked[:, :-1]) & np.isfinite(ranked[:, 1:])
    np.put_along_axis(tied, ranking[:, 1:], equal, axis=1)
    faults: Faults = []
    asked = np.where(np.isfinite(ranked), np.array(answers, np.int32)[ranking], -1)
    for k, (answer, place) in enumerate(zip(answers, places, strict=True)):
        faults.append((np.isnan(ranks[:, k]), place, "is not a position; expected 1, 2 and so on"))
        faults.append((tied[:, k], place, "is another question's position too; check positions="))
        asked[np.isinf(ranks[:, k]) & table.holds([answer])] = -1  # its place is unknown
    gaps = ((ranked[:, 1:] > ranked[:, :-1] + 1) & np.isfinite(ranked[:, 1:])).any(axis=1)
    note = "the positions have gaps, and the questions are treated as asked back to back"
    return Layout(table, questions, asked, faults, [(gaps, note)])


def _rank(cell: str) -> float:
    if cell in MISSING or cell == "-99":
        return np.inf
    return number if 0 <= (number := whole_number(cell)) < 2**24 else np.nan


def by_order_column(
    sheet: Sheet, questions: Questions | None, place: int, extra: list[int]
) -> Layout:
    """One column lists the questions by name, as in "B>A", or by number, as in "[1,0]"."""
    sample = [row[place] for row in sheet.head if len(row) > place and row[place].strip()]
    others = [k for places in sheet.places.values() for k in places if k not in (place, *extra)]
    named = questions or {sheet.names[k]: sheet.places[key(sheet.names[k])] for k in others}
    names = by_name(sheet, named)
    listing = key(" ".join(sample))
    likely = [k for q in named for k in named[q] if questions or key(q) in listing]
    table = sheet.read([place, *extra, *likely])
    cells = table.columns[place]
    items, lengths, words = split_all(cells.values, separator_of(cells.values[:200], names))
    if not names.keys() & words and any(map(is_index, words)) and lengths.max() > 1:
        names = by_number(sheet, named, questions is not None, words, lengths.max())
    if questions is None:
        used = {names[word][0] for word in words if word in names}
        named = {name: places for name, places in named.items() if name in used}
    named, sequences, ignored = columns_asked(sheet, named, names, items, lengths, words)
    answers = [k for places in named.values() for k in places]
    if not table.columns.keys() >= set(answers):
        table = sheet.read([place, *extra, *answers])
    unknown = sequences[:, 0] < 0
    unknown[unknown] = [key(x) not in MISSING for x in itertools.compress(cells.values, unknown)]
    problem = (
        "names no question; expected columns such as 'A>B', or for a split ballot say what each "
        "value means with forms= (--form)"
    )
    faults = [(unknown[cells.codes], place, problem)]
    note = f"items of the orders that are not questions: {some(ignored)}"
    return Layout(table, named, sequences[cells.codes], faults, [(bool(ignored), note)])


def by_forms(
    sheet: Sheet, questions: Questions | None, forms: Any, place: int | None, extra: list[int]
) -> Layout:
    """A split ballot. The column at `place` names the form, or else the filled columns show it."""
    orders = list(forms.values() if isinstance(forms, Mapping) else forms)
    named = questions or {sheet.names[places[0]]: places for places in sheet.places.values()}
    names = by_name(sheet, named)
    orders = [split(o, separator_of([o], names)) if isinstance(o, str) else o for o in orders]
    words = [bare(item) for order in orders for item in listed(order)]
    for word in words:
        if word not in names:
            raise ValueError(f"forms lists {word!r}, which is no question or column of the survey")
    lengths = np.array([len(listed(order)) for order in orders] + [0])  # the last is "no form"
    asks = [{names[bare(item)][0] for item in listed(order)} for order in orders]
    if not any(a & b for a, b in itertools.combinations(asks, 2)):
        raise ValueError(
            "forms must be two or more orders that share questions; if each has its own columns, "
            "pair them with questions={'A': ['A1', 'A2'], ...} (--questions A=A1,A2 ...)"
        )
    named = {name: places for name, places in named.items() if any(name in a for a in asks)}
    named, sequences, _ = columns_asked(sheet, named, names, np.arange(len(words)), lengths, words)
    answers = [k for places in named.values() for k in places]
    if place is not None:
        table = sheet.read([place, *extra, *answers])
        rows = dict.fromkeys(MISSING, -1) | {key(value): k for k, value in enumerate(forms)}
        form = table.columns[place].map(lambda cell: rows.get(cell, -2), int)
        faults = [(form == -2, place, "is none of the forms; add it to forms= (--form)")]
        return Layout(table, named, sequences[np.maximum(form, -1)], faults)
    table = sheet.read([*extra, *answers])
    form, columns = np.full(len(table), -1), [set(row) - {-1} for row in sequences.tolist()]
    for k, own in enumerate(columns[:-1]):
        own = own.difference(*columns[:k], *columns[k + 1 :])
        if not own:
            raise ValueError(
                f"form {k + 1} has no column of its own to be told by; name the column that holds "
                "the form with order=, and give forms={value: order} (--form VALUE=ORDER)"
            )
        form[table.holds(own) & (form < 0)] = k
    return Layout(table, named, sequences[form], [])
