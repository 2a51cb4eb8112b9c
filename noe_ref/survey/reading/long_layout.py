"""The layout with a row for each answer. It gives the tidy form that `layouts` describes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.survey.reading import gaps, rows
from noe_ref.survey.reading.files import pandas
from noe_ref.survey.reading.jspsych import sole_answers
from noe_ref.survey.reading.sheets import Table
from noe_ref.survey.reading.spelling import (
    as_list,
    first_few,
    is_filled,
    key,
    keys,
    label,
    spellings,
    text,
)

_PLACE = ["respondent", "position"]


def by_rows(
    table: Table,
    questions: Any,
    respondent: int,
    question: int,
    answer: int,
    position: int | None = None,
) -> Any:
    """With no column of positions, each person's rows stand as asked."""
    pd, table = pandas(), rows.respondents(table, [answer], [question, *as_list(position)])
    table = sole_answers(table, answer)
    table.refuse(~table.holds([respondent]), respondent, "is no respondent; write it in every row")
    table = table.select(table.holds([respondent]))
    names, asked = _questions(table, question, questions)
    ids, codes = table.cells(respondent)
    who = pd.factorize(pd.Series(map(str.strip, ids)))[0][codes]
    ranks = np.arange(len(table)) if position is None else rows.positions(table, position)
    columns = {"respondent": who, "position": ranks, "question": asked, "row": table.frame.index}
    tidy = pd.DataFrame(columns).assign(answer=table.frame[answer].array, column=answer)
    tidy["answered"] = table.holds([answer], is_filled)
    if position is not None:
        tidy = _with_skipped(tidy, table.cells(question)[1], len(names), table.notes)
    placed = np.isfinite(tidy.position) & (tidy.question >= 0)
    kept = placed | (tidy.pop("answered") & (tidy.question >= 0))
    # Somebody with no such row keeps their first, and so is counted as having no order.
    kept |= ~kept.groupby(tidy.respondent).transform("any") & ~tidy.respondent.duplicated()
    tidy, placed = tidy[kept], placed[kept]
    twice = placed & tidy.duplicated(_PLACE)
    if n := tidy.respondent[twice].nunique():
        problem = "have two rows at one position; check that --respondent tells people apart"
        if n == tidy.respondent.nunique():
            raise ValueError(f"{table.sheet.source}: all respondents {problem}")
        table.notes.append(f"{n:,} of the respondents {problem}")
    known = tidy.question.where(placed & ~twice, -1)
    tidy = tidy.assign(question=pd.Categorical.from_codes(known, names))
    tidy = tidy.sort_values(_PLACE)
    return tidy.assign(position=np.arange(len(tidy)))  # now that none is tied or infinite


def _questions(table: Table, place: int, questions: Any) -> tuple[list[str], Array]:
    """The questions' names, and the number of each row's question, or -1."""
    cells = table.frame[place].value_counts().loc[lambda n: n > 0].index  # commonest first
    if not isinstance(questions, Mapping):
        questions = _with_slips(questions, cells, table.notes)
    numbers = {word: k for k, values in enumerate(questions.values()) for word in keys(values)}
    asked = table.map(place, lambda c: max(numbers.get(w, -1) for w in spellings(c)), np.int32)
    names, n_rows = list(map(text, questions)), np.bincount(asked + 1, None, len(questions) + 1)[1:]
    if absent := [names[k] for k in np.flatnonzero(n_rows == 0)]:
        raise ValueError(f"{table.sheet.source} has no row for the question {first_few(absent)}")
    if ignored := sorted(c or "(blank)" for c in cells if not numbers.keys() & spellings(c)):
        table.notes.append(f"rows that are not among the questions: {first_few(ignored)}")
    few = min(gaps.RARE, n_rows.max(initial=0) / 20)
    if rare := [names[k] for k in np.flatnonzero(n_rows < few)]:
        table.notes.append(f"hardly anybody was asked {first_few(rare)}; check the spelling")
    return names, asked


def _with_slips(questions: Any, cells: Iterable[str], notes: list[str]) -> dict[str, list[str]]:
    """The questions, by default all in the cells, each with the spellings that stand for it."""
    alike: dict[str, list[str]] = {}
    for name in map(label, filter(is_filled, cells)):
        alike.setdefault(_stem(name), []).append(name)
    names = as_list(questions) or sorted(each[0] for each in alike.values())
    if len(set(map(_stem, names))) < len(names):  # the user lists both "A" and "A."
        return {name: [name] for name in names}
    found = {name: [name, *alike.get(_stem(name), [])] for name in names}
    if strays := [x for name, each in found.items() for x in each if key(x) != key(name)]:
        notes.append(f"stray punctuation was passed over in {first_few(strays)}")
    return found


def _stem(name: object) -> str:
    """A question's name without the punctuation that a slip may add, as in "Parks."."""
    return key(name).strip(".,;:?\"' ") or key(name)


def _with_skipped(tidy: Any, cells: Array, n_questions: int, notes: list[str]) -> Any:
    """With a blank answer for each skipped question that has no row.

    The questions may be shuffled among themselves, or with items that are not read.
    """
    who, ranks, asked = (tidy[name].to_numpy() for name in (*_PLACE, "question"))
    items = asked.copy()
    items[asked < 0] = n_questions + np.unique(cells[asked < 0], return_inverse=True)[1]
    for each in (asked, items):
        person, item, position = gaps.skipped(who, each, ranks, notes)
        if len(person):
            added = tidy.drop_duplicates("respondent").set_index("respondent").loc[person]
            added["position"], added["question"] = position, np.where(item < n_questions, item, -1)
            added.loc[:, "answer"], added["column"] = None, -1
            return pandas().concat([tidy, added.reset_index()], ignore_index=True)
    return tidy
