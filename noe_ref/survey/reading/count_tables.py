"""Count tables with a column for each sequence of answers, as papers print them."""

import itertools
from typing import Any

import numpy as np

from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.survey.reading import rows
from noe_ref.survey.reading.options import Options
from noe_ref.survey.reading.order_cells import items_of
from noe_ref.survey.reading.sheets import Sheet, Table
from noe_ref.survey.reading.spelling import as_list, bare, key, text

#: Wang and Busemeyer's notation, as asked: "ByAn" is yes to B and then no to A.
PAIRS = [f"{p}{x}{q}{y}" for p, q in ("AB", "BA") for x in "ny" for y in "ny"]


def count_columns(sheet: Sheet) -> list[int]:
    """The places of `PAIRS`, or of "nn", "ny", "yn", "yy" and their like. Otherwise empty."""
    lengths = [len(name) for name in sheet.places if len(name) > 1 and set(name) == {"y"}]
    patterns = [list(map("".join, itertools.product("ny", repeat=n))) for n in lengths if n < 12]
    for names in (PAIRS, *patterns):
        if all(key(name) in sheet.places for name in names):
            return [sheet.place(name, "layout") for name in names]
    return []


def from_count_table(
    sheet: Sheet,
    places: list[int],
    order: int | None,
    questions: Any,
    layout: str | None,
    options: Options,
) -> CountedTasks:
    """`places` are the `count_columns`. With no column of orders, they are `PAIRS`."""
    source = sheet.source
    for name in ("answers", "scale", "cut", "missing", "weights", "keep_orders"):
        if options.get(name) is not None:
            raise ValueError(f"{source} is a table of yes/no counts, which takes no {name}=")
    table = Table(sheet, sheet.read(places), notes=sheet.notes)
    table, _ = rows.filtered(table, rows.filters(sheet, options))
    table = rows.respondents(table, places, as_list(order))
    table = rows.without_remarks(table, rows.totals(table))
    if not len(table := table.select(table.holds(places))):
        raise ValueError(f"{source} has no row of counts")
    people = np.stack([rows.counts(table, place) for place in places], axis=1)
    if order is None:
        if len(table) != 1:
            raise ValueError(
                f"{source} holds {len(table)} studies, a row each; "
                "choose one with where={'study': 1} (--where study=1)"
            )
        names, layout, people = as_list(questions or ["A", "B"]), "asked", people.reshape(2, 4)
        orders = [[0, 1], [1, 0]]
    elif layout is None:
        raise ValueError(
            f"{source}: does 'yn' mean yes to the question asked first, or to the question "
            "that the top row lists first? Say layout='asked' or layout='question' (--layout)"
        )
    else:
        values, codes = table.cells(order)
        cells = [items_of(text(values[k]), None) for k in codes]
        names = as_list(questions or cells[0])
        index = {bare(name): k for k, name in enumerate(names)}
        orders = [[index.get(bare(item), -1) for item in row] for row in cells]
        wrong = np.array([2 ** len(row) != len(places) or -1 in row for row in orders], bool)
        length = len(places).bit_length() - 1
        table.refuse(wrong, order, f"must list {length} of the questions, as in 'A>B'")
    tasks = Tasks.from_counts(orders, people, layout, list(map(text, names)))
    tasks.notes = table.notes
    return tasks
