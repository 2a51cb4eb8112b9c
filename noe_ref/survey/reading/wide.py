"""Count tables with a column for each sequence of answers, as papers print them."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.survey.reading.cells import people
from noe_ref.survey.reading.order_cells import separator_of, split
from noe_ref.survey.reading.respondents import Respondents, matching, without
from noe_ref.survey.reading.sheets import Sheet, Table
from noe_ref.survey.reading.spelling import TOTALS, bare, key, listed, text

#: Wang and Busemeyer's notation, as asked: "ByAn" is yes to B and then no to A.
PAIRS = [f"{p}{x}{q}{y}" for p, q in ("AB", "BA") for x in "ny" for y in "ny"]


def count_columns(sheet: Sheet) -> list[int]:
    """The places of `PAIRS`, or of "nn", "ny", "yn", "yy" and their like. Otherwise empty."""
    lengths = [len(name) for name in sheet.places if len(name) > 1 and set(name) == {"y"}]
    patterns = [list(map("".join, itertools.product("ny", repeat=n))) for n in lengths if n < 12]
    for names in (PAIRS, *patterns):
        if all(key(name) in sheet.places for name in names):
            return [sheet.place(name, "the header") for name in names]
    return []


def from_wide(
    sheet: Sheet,
    places: list[int],
    questions: Any,
    order: int | None,
    layout: str | None,
    filters: Mapping[int, Any],
) -> Respondents:
    """`places` are the `count_columns`. With no column of orders, they are `PAIRS`."""
    table, notes = sheet.read([*places, *filters] + ([] if order is None else [order])), list[str]()
    kept = matching(table, filters, notes) & table.holds(places)
    if order is None:
        tasks = _one_study(table.select(without(table, kept, ~kept, notes)), places, questions)
    else:
        totals = table.holds([order], TOTALS.__contains__)
        table = table.select(without(table, kept, totals, notes))
        tasks = _order_rows(table, places, order, questions, layout)
    rows, answers, counts = tasks.responses
    return Respondents(tasks.orders[rows], answers, tasks.questions, counts, {}, notes)


def _one_study(table: Table, places: list[int], questions: Any) -> CountedTasks:
    """A row that holds both orders of two questions."""
    if len(table) != 1:
        raise ValueError(
            f"{table.source} holds {len(table)} studies, a row each; "
            "choose one with where={'study': 1} (--where study=1)"
        )
    counts = np.reshape([people(table, place) for place in places], (2, 4))
    return Tasks.from_counts([[0, 1], [1, 0]], counts, "asked", listed(questions or ["A", "B"]))


def _order_rows(
    table: Table, places: list[int], order: int, questions: Any, layout: str | None
) -> CountedTasks:
    """A row for each order."""
    if layout is None:
        raise ValueError(
            f"{table.source}: does 'yn' mean yes to the question asked first, or to the question "
            "that the top row lists first? Say layout='asked' or layout='question' (--layout)"
        )
    _, values, codes = table.columns[order]
    cells = [values[code] for code in codes]
    rows = [split(text(cell), separator_of(cells[:1], None)) for cell in cells]
    names = {bare(name): text(name) for name in listed(questions or rows[0])}
    index, length = {name: k for k, name in enumerate(names)}, len(places).bit_length() - 1
    orders = [[index.get(bare(item), -1) for item in row] for row in rows]
    wrong = np.array([len(row) != length or -1 in row for row in orders])
    table.refuse(wrong, order, f"must list {length} of the questions, as in 'A>B'")
    counts = np.stack([people(table, place) for place in places], axis=1)
    return Tasks.from_counts(orders, counts, layout, list(names.values()))
