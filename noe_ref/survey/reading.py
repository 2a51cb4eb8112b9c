"""`read_survey`: an export in, `Tasks` out, with an account of everyone who was left out."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.tasks import AnsweredTasks
from noe_ref.survey import cells, layouts, wide
from noe_ref.survey.layouts import Layout, listed
from noe_ref.survey.sheets import Column, Sheet, Table, key, open_sheet, quoted, some

_WEIGHT = re.compile(r"(weights?|wgh?t|wt)\d*$|(^|[\W_])(weights?|wgh?t|wt|peso|gewicht|poids)\b")
_COUNT = {"counts", "n", "freq", "frequency", "respondents", "people"}
_ORDER_HINT = (
    "name the column that holds the order with order= (--order), or use positions= (--positions) "
    "or forms= (--form)"
)


class _Rows(NamedTuple):
    orders: Array
    answers: Array
    questions: Sequence[str]
    counts: Array
    left_out: dict[str, int]
    notes: list[str]


class Survey(AnsweredTasks):
    """Tasks that were read from a file.

    `left_out` maps each reason to a number of people, and `notes` says what else was passed over.
    """

    def __init__(self, rows: _Rows) -> None:
        super().__init__(rows.orders, rows.answers, rows.questions, rows.counts)
        self.left_out, self.notes = rows.left_out, rows.notes


def read_survey(
    source: Any,
    questions: Any = None,
    order: str = "order",
    positions: Any = None,
    yes: Any = None,
    no: Any = None,
    *,
    forms: Any = None,
    count: str | None = "count",
    layout: str | None = None,
    where: Mapping[str, Any] | None = None,
    unweighted: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Survey:
    """Yes/no answers and their orders, from a CSV, TSV or xlsx file or a DataFrame.

    - `questions`: the answer columns; by default those that the orders name. A question with
      several columns, or another name in the orders, takes a mapping: {"A": ["A1", "A2"]}.
    - `order`: a column of orders such as "B>A", "Q3|Q1|Q2" or "[2,0,1]" (the question at each
      position). Or `positions`: for each answer column, the column that says where it stood.
    - `forms`: a split ballot. {1: "A>B", 2: "B>A"} if the column `order` holds the form, or a list
      of orders of columns if each form fills its own.
    - `yes`, `no`: the value or values of each, unless they are words such as "Yes", or 1 and 0.
    - `count`: the column of how many people a row stands for. With none, each row is one person.
    - `layout`: "asked" or "question", for a table with columns such as "yy" and "yn".
    - `where`: read only the rows that have these values, as in {"Finished": 1}.
    - `unweighted`: survey weights are not supported, so a column of them is refused without this.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"order": ["A>B", "B>A", "B>A"], "A": [1, 1, 9], "B": [2, 2, 1]})
    >>> survey = read_survey(frame, yes=1, no=2)
    >>> survey.counts.tolist(), survey.left_out
    ([[0, 0, 1, 0], [0, 1, 0, 0]], {"neither yes nor no to A ('9')": 1})
    """
    if questions is not None and not isinstance(questions, Mapping):
        questions = listed(questions)
    if positions is not None and forms is not None:
        raise ValueError("give positions or forms, not both")
    if questions is None and isinstance(positions, Mapping):
        questions = list(positions)
    if not questions and (questions is not None or positions is not None):
        raise ValueError("questions= (--questions) must list the answer columns")
    has_column = positions is None and (forms is None or isinstance(forms, Mapping))
    anchors = [order] * has_column + _columns_in(questions) + _columns_in(positions)
    hint = _ORDER_HINT if has_column else "check questions= (--questions)"
    if not anchors:
        raise ValueError("a list of forms needs questions={'A': ['A1', 'A2'], ...} (--questions)")
    page = open_sheet(source, [*anchors, wide.PAIRS[0]], hint, sheet, encoding)
    filters = {page.place(name, "check where= (--where)"): x for name, x in (where or {}).items()}
    if places := wide.count_columns(page):
        return Survey(_from_wide(page, places, questions, order, layout, filters))

    counted = count is not None and (count != "count" or "count" in page.places)
    count_place = page.place(count, "check count= (--count)") if counted else None
    extra = [place for place in (*filters, count_place) if place is not None]
    named = None if questions is None else layouts.as_questions(page, questions)
    place = page.place(order, _ORDER_HINT) if has_column else None
    if forms is not None:
        found = layouts.by_forms(page, named, forms, place, extra)
    elif place is not None:
        found = layouts.by_order_column(page, named, place, extra)
    else:
        found = layouts.by_positions(page, named or {}, positions, extra)
    used = {k for places in found.questions.values() for k in places} | {place, *extra}
    used |= set() if positions is None else found.table.columns.keys()
    spare = [name for k, name in enumerate(page.names) if k not in used]
    weights = [name for name in spare if _WEIGHT.search(key(name).replace("_", " "))]
    if weights and not unweighted:
        raise ValueError(
            f"{page.source} has the column {quoted(weights[0])}, and survey weights are not "
            "supported: the tests would be wrong. To count each respondent once, pass "
            "unweighted=True (--unweighted)"
        )
    rows = _from_rows(found, count_place, filters, yes, no)
    del found  # a million orders as text take more memory than all that follows
    survey = Survey(rows)
    if count is not None and not counted:
        _refuse_unnamed_counts(page, spare, survey)
    survey.notes += [f"the weights in {quoted(name)} were not used" for name in weights]
    return survey


def _columns_in(option: Any) -> list[Any]:
    groups = option.values() if isinstance(option, Mapping) else [[] if option is None else option]
    return [name for group in groups for name in listed(group)]


def _matching(table: Table, filters: Mapping[int, Any], notes: list[str]) -> Array:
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


def _from_wide(
    page: Sheet,
    places: list[int],
    questions: Any,
    order: str,
    layout: str | None,
    filters: Mapping[int, Any],
) -> _Rows:
    by_order = [] if key(wide.PAIRS[0]) in page.places else [page.place(order, _ORDER_HINT)]
    table, notes = page.read([*places, *by_order, *filters]), list[str]()
    table = table.select(_matching(table, filters, notes) & table.filled(places))
    if not len(table):
        raise ValueError(f"{page.source} has no rows below its header")
    if by_order:
        tasks = wide.order_rows(table, places, by_order[0], questions, layout)
    else:
        tasks = wide.one_study(table, places, questions)
    rows, answers, counts = tasks.responses
    return _Rows(tasks.orders[rows], answers, tasks.questions, counts, {}, notes)


def _from_rows(
    found: Layout, count: int | None, filters: Mapping[int, Any], yes: Any, no: Any
) -> _Rows:
    table, questions, asked, faults, ignored = found
    places = [place for each in questions.values() for place in each]
    notes = [f"items of the orders that are not questions: {some(ignored)}"] * bool(ignored)
    kept = _matching(table, filters, notes) & ~_headings(table, places, [yes, no], notes)
    # A total or a footnote: text that is no order, in a row with no answers.
    remark = np.any([np.full(len(table), count is not None), *(f[0] for f in faults)], axis=0)
    remark &= kept & (asked[:, 0] < 0) & ~table.filled(places) & bool(places)
    if remark.any():
        notes.append(f"rows with no order and no answers: {some(table.numbers[remark], str)}")
    kept &= ~remark
    if not kept.any():
        raise ValueError(f"{table.source} has no rows below its header")
    for wrong, place, problem in faults:
        table.refuse(wrong & kept, place, problem)
    if not kept.all():
        table, asked = table.select(kept), asked[kept]
    people = np.ones(len(table), np.int64) if count is None else cells.people(table, count)
    left_out: dict[str, int] = {}
    stay, has_order = people > 0, asked[:, 0] >= 0

    def leave_out(rows: Array, reason: str) -> None:
        if (rows := rows & stay).any():
            left_out[reason] = left_out.get(reason, 0) + int(people[rows].sum())
            stay[rows] = False

    leave_out(~has_order, "no order recorded")
    meaning = cells.meanings(table, places, yes, no)
    slot_of = np.full(max(places, default=0) + 2, len(places), np.min_scalar_type(len(places)))
    slot_of[places] = np.arange(len(places))  # and the padding, -1, gets a spare slot
    slots, shown = slot_of[asked], np.zeros((len(table), len(places) + 1), bool, order="F")
    np.put_along_axis(shown, slots, True, axis=1)
    names = [name for name, columns in questions.items() for _ in columns]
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
    return _Rows(numbers[slots], answers, list(questions), people[stay], left_out, notes)


def _headings(table: Table, places: list[int], given: list[Any], notes: list[str]) -> Array:
    """The header again, as in joined files; and a first row that gives the questions' wording."""
    rows = np.full(len(table), bool(places))
    columns = [table.columns[place] for place in places]
    for column in columns:
        rows &= column.map(key(column.name).__eq__, bool)
    answers = {*cells.USUAL, *(key(value) for values in given for value in listed(values))}

    def is_wording(column: Column) -> bool:
        word, once = key(column.values[column.codes[0]]), column.codes[0] not in column.codes[1:]
        return once and word not in answers and any(map(str.isalpha, word))

    if places and len(table) > 1 and all(map(is_wording, table.columns.values())):
        rows[0] = True
        notes.append(f"row {table.numbers[0]} was taken for the wording of the questions")
    return rows


def _refuse_unnamed_counts(page: Sheet, spare: list[str], survey: Survey) -> None:
    """A count table whose counts went unnoticed would be read as one person in each cell."""
    counts = survey.responses.counts
    each_once = counts.max() == 1 and len(counts) == len(survey) * 2 ** survey.orders.shape[1]
    likely = [name for name in spare if key(name) in _COUNT]
    if likely or (each_once and any(spare)):
        raise ValueError(
            f"{page.source} looks like a table of counts; name their column with count= (--count"
            f"{' ' + likely[0] if likely else ''}), or pass count=None (--count none) if each row "
            "is one person"
        )
