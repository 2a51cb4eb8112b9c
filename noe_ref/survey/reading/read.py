"""`read_survey`: an export in, `Tasks` out."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from noe_ref.data.tasks import AnsweredTasks
from noe_ref.survey.reading import layouts, wide
from noe_ref.survey.reading.respondents import Respondents, from_rows
from noe_ref.survey.reading.sheets import Sheet, open_sheet
from noe_ref.survey.reading.spelling import key, listed, quoted

_WEIGHT = re.compile(
    r"(weights?|wgh?t|wt)\d*$|\b(weights?|wgh?t|wt|wtss\w*|peso|gewicht|poids|pond[eé]ra\w*)\b"
)
_COUNT = re.compile(r"counts|count of .*|n|freq|frequency|respondents|people|anzahl")
_ORDER_HINT = (
    "name the column that holds the order with order= (--order), or use positions= (--positions) "
    "or forms= (--form)"
)


class Survey(AnsweredTasks):
    """Tasks that were read from a file.

    `left_out` maps each reason to a number of people, and `notes` says what else was passed over.
    """

    def __init__(self, rows: Respondents) -> None:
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
        place = None if key(wide.PAIRS[0]) in page.places else page.place(order, _ORDER_HINT)
        return Survey(wide.from_wide(page, places, questions, place, layout, filters))

    counted = count is not None and (count != "count" or "count" in page.places)
    count_place = page.place(count, "check count= (--count)") if counted else None
    channels = [] if counted else page.places.get("distributionchannel", [])
    channel = next((place for place in channels if place not in filters), None)
    extra = [place for place in (*filters, count_place, channel) if place is not None]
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
    rows = from_rows(found, place, count_place, channel, filters, yes, no)
    del found  # a million orders as text take more memory than all that follows
    survey = Survey(rows)
    if count is not None and not counted:
        _refuse_unnamed_counts(page, spare, survey)
    survey.notes += [f"the weights in {quoted(name)} were not used" for name in weights]
    return survey


def _columns_in(option: Any) -> list[Any]:
    groups = option.values() if isinstance(option, Mapping) else [[] if option is None else option]
    return [name for group in groups for name in listed(group)]


def _refuse_unnamed_counts(page: Sheet, spare: list[str], survey: Survey) -> None:
    """A count table whose counts went unnoticed would be read as one person in each cell."""
    counts, n_cells = survey.responses.counts, len(survey) * 2 ** survey.orders.shape[1]
    each_once = counts.max() == 1 and 2 * len(counts) > n_cells  # empty cells may have no row
    likely = [name for name in spare if _COUNT.fullmatch(key(name))]
    if likely or (each_once and any(spare)):
        option = f"--count {shlex.quote(likely[0])}" if likely else "--count"
        raise ValueError(
            f"{page.source} looks like a table of counts; name their column with count= "
            f"({option}), or pass count=None (--count none) if each row is one person"
        )
