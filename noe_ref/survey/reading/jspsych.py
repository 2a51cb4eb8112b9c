"""jsPsych writes a row for each trial, and a page's answers as one JSON object in `response`."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from noe_ref.survey.reading.files import frame_grid, pandas
from noe_ref.survey.reading.sheets import Sheet, Table
from noe_ref.survey.reading.spelling import first_few, key, keys


def response_column(sheet: Sheet) -> int | None:
    """The place of the column `response`, if it holds such objects."""
    places = [*sheet.places.get("response", []), *sheet.places.get("responses", [])]
    objects = (k for k in places for row in sheet.head if row[k : k + 1] and _parsed(row[k], dict))
    return next(objects, None)


def unpacked(sheet: Sheet, place: int, names: Sequence[Any], order: Any) -> tuple[Sheet, Any]:
    """A sheet of the columns and answers in `names`, and the questions if those name none."""
    known = {name: k[0] for name in keys(names) if (k := sheet.places.get(name))}
    frame = sheet.read([place, *known.values()]).astype(object)
    pages = {row: page for row, cell in frame[place].items() if (page := _parsed(cell, dict))}
    wanted, questions = keys(names) - known.keys(), None
    keyed = {q: key(q) for q in set().union(*pages.values())}
    if wanted.isdisjoint(keyed.values()):
        if key(order) not in known:
            return sheet, None
        questions = _numbered(pages, frame[known[key(order)]].to_dict(), sheet.source)
        wanted = keys(questions)
    rows = {}
    for row, page in pages.items():
        answers = {q: answer for q, answer in page.items() if keyed[q] in wanted}
        if answers and (questions is None or len(answers) == len(page) == len(wanted)):
            rows[row] = answers
    columns = frame.loc[list(rows), list(known.values())].rename(columns=sheet.names.__getitem__)
    trials = columns.join(pandas().DataFrame(rows.values(), list(rows), dtype=object))
    return Sheet(frame_grid(trials.reindex(frame.index), sheet.source, frame.index[0])), questions


def sole_answers(table: Table, place: int) -> Table:
    """The table with each object of one answer, as in {"Q0": "Yes"}, replaced by that answer."""

    def sole(cell: str) -> str:
        if not (page := _parsed(cell, dict)):
            return cell
        return str(*page.values()) if len(page) == 1 else ""

    frame = table.frame.copy()
    frame[place] = frame[place].map(sole, na_action="ignore").astype("category")
    return replace(table, frame=frame)


def _numbered(pages: dict[int, Any], orders: Any, source: str) -> list[str]:
    """The questions of the one page that was shuffled, as `question_order` numbers them.

    Some plugins write the answers in that numbering, and others as they were shown.
    """
    seen: dict[frozenset[str], set[tuple[tuple[str, ...], tuple[int, ...]]]] = {}
    for row, page in pages.items():
        order = _parsed(orders[row], list)
        if sorted(map(str, order)) == sorted(map(str, range(len(page)))):
            seen.setdefault(frozenset(page), set()).add((tuple(page), tuple(map(int, order))))
    shuffled = [trials for trials in seen.values() if len({order for _, order in trials}) > 1]
    for trials in shuffled if len(shuffled) == 1 else ():
        as_shown = {tuple(q for _, q in sorted(zip(k, page, strict=True))) for page, k in trials}
        for numbering in ({page for page, _ in trials}, as_shown):
            if len(numbering) == 1:
                return list(numbering.pop())
    names = sorted({name for page in pages.values() for name in page})
    raise ValueError(
        f"{source} has the answers {first_few(names)} in its responses; list those of one page, "
        "as its orders number them, with questions= (--questions)"
    )


def _parsed(cell: Any, kind: type) -> Any:
    """The JSON in a cell if it is of that kind, or else an empty one."""
    with suppress(ValueError, TypeError, RecursionError):
        if isinstance(found := json.loads(cell), kind):
            return found
    return kind()
