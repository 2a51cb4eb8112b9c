"""`read_survey` and `read_long_survey`: an export in, `Tasks` out."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack

import numpy as np

from noe_ref.data.tasks import CountedTasks
from noe_ref.survey.reading import count_tables, jspsych, layouts
from noe_ref.survey.reading.advice import advice
from noe_ref.survey.reading.coding import Coding
from noe_ref.survey.reading.designs import as_questions
from noe_ref.survey.reading.long_layout import by_rows
from noe_ref.survey.reading.options import ByQuestion, Names, Options, Values
from noe_ref.survey.reading.order_cells import items_of
from noe_ref.survey.reading.sheets import LayoutError, Sheet, open_sheet
from noe_ref.survey.reading.spelling import as_list, key
from noe_ref.survey.reading.stages import USUAL_COUNT, Layout, tasks_of

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | PathLike[str] | DataFrame"


def read_survey(
    source: Source,
    questions: Names | Mapping[str, Names] | None = None,
    order: str = "order",
    positions: Names | Mapping[str, Names] | None = None,
    yes: ByQuestion = None,
    no: ByQuestion = None,
    *,
    forms: Sequence[Names] | Mapping[Any, Names] | None = None,
    count: str | None = USUAL_COUNT,
    layout: Literal["asked", "question"] | None = None,
    **options: Unpack[Options],
) -> CountedTasks:
    """Answers and their orders, from a table with a row for each person or a table of counts.

    Parameters
    ----------
    source
        A CSV, TSV, xlsx, SPSS, Stata or JSON file, or a DataFrame.
    questions
        The answer columns; by default those that the orders name. A question with several
        columns, or another name in the orders, takes a mapping: {"A": ["A1", "A2"]}.
    order
        The column of orders such as "B>A" or "[2,0,1]" (the question at each position), or forms.
    positions
        For each answer column, the column or columns that say where it stood.
    yes, no
        The values of each, unless they are words such as "Yes", or 1 and 0. With both given, any
        other value is an answer of its own. Like the next four, each may be a mapping by question.
    answers
        The answers, if they are unranked categories; or True for whatever each question got.
    scale
        The ends of a rating scale or slider, as in (1, 7), or its labels from lowest to highest.
    cut
        Count a rating as yes from this value or label up, and as no below it.
    missing
        Values that mean no answer, besides blanks, "NA" and -99.
    forms
        {1: "A>B", 2: "B>A"} if the column `order` holds the form. Or a list of orders of columns,
        if each form fills columns of its own, or there is only one.
    count
        The column of how many people a row stands for. With none, each row is one person.
        If the rows look like single people, a column "count" must be named, or else waived.
    layout
        "asked" if the answer columns hold the first answer given, the second and so on.
    weights, unweighted
        The column of survey weights. One that looks like it must be named, or else waived.
    where, exclude
        Read only the rows that have these values, as in {"Finished": 1}; or only the others.
    keep_orders, complete
        Leave out people with another order than these; or who did not answer every question.
    sheet, encoding
        The worksheet, if several fit. The encoding, if it is not Unicode or Windows-1252.

    Returns
    -------
    CountedTasks
        With `.left_out`, `.notes`, and in `.coding` the options that were used.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"order": ["A>B", "B>A", "B>A"], "A": [1, 1, 9], "B": [2, 2, 1]})
    >>> [scale.labels for scale in read_survey(frame, yes=1, no=2).scales]
    [('no', 'yes', '9'), ('no', 'yes')]
    """
    if layout not in (None, "asked", "question"):
        raise ValueError(f"layout must be 'asked' or 'question', got {layout!r}")
    if positions is not None and (forms is not None or layout == "asked"):
        raise ValueError("positions cannot go with forms, or with layout='asked'")
    if questions is None and isinstance(positions, Mapping):
        questions = list(positions)
    if questions is not None and not isinstance(questions, Mapping):
        questions = as_list(questions)
    if not questions and (questions is not None or positions is not None):
        raise ValueError("questions= (--questions) must list the answer columns")
    forms = forms if forms is None or isinstance(forms, Mapping) else as_list(forms)
    has_column = positions is None and not isinstance(forms, list)
    column = order if has_column else None
    design = {"questions": questions, "order": column, "positions": positions}
    names = [name for option in design.values() for name in _leaves(option)]
    names += [item for form in _leaves(forms) for item in (form, *items_of(form, None))]
    given = {**design, "forms": forms, "layout": layout, "yes": yes, "no": no, **options}
    sheet = _open(source, [*names, count_tables.PAIRS[0]], options)
    if (place := jspsych.response_column(sheet)) is not None:
        sheet, found = jspsych.unpacked(sheet, place, [*names, *_named(options)], order)
        questions = found or questions
    try:
        printed = count_tables.count_columns(sheet)
        has_column &= not (printed and key(count_tables.PAIRS[0]) in sheet.places)
        place = sheet.place(order, "order") if has_column else None
        if printed:
            tasks = count_tables.from_count_table(sheet, printed, place, questions, layout, options)
            return _recorded(tasks, given)
        named = None if questions is None else as_questions(sheet, questions)
        shared: dict[str, Any] = {"questions": named, "place": place, "as_asked": layout == "asked"}
        if positions is not None:
            tidy = partial(layouts.by_positions, questions=named or {}, positions=positions)
        elif forms is not None:
            tidy = partial(layouts.by_forms, forms=forms, **shared)
        else:
            tidy = partial(layouts.by_order_column, **shared)
        chosen = Layout(tidy, names, forms is not None, positions is not None, count)
        tasks = tasks_of(sheet, chosen, Coding(yes, no, options), options)
    except LayoutError as error:
        path = str(source) if isinstance(source, str | PathLike) else "FILE"
        raise ValueError(f"{error}. {advice(sheet, path)}") from None
    return _recorded(tasks, given | {"count": count if key(count) in sheet.places else None})


def read_long_survey(
    source: Source,
    respondent: str = "id",
    question: str = "item",
    answer: str = "value",
    position: str | None = "trial",
    *,
    questions: Names | Mapping[str, Values] | None = None,
    yes: ByQuestion = None,
    no: ByQuestion = None,
    **options: Unpack[Options],
) -> CountedTasks:
    """Answers and their orders, from a table with a row for each answer.

    Parameters
    ----------
    source, yes, no, **options
        As in `read_survey`. `where` and `exclude` choose rows, not people.
    respondent, question, answer
        The columns that say who answered, which question it was, and what they said.
    position
        A column of numbers that put each person's rows in the order asked. With None, the rows
        must stand in that order. Somebody with a position twice, or none, is left out.
    questions
        The questions to read, by default all; or a mapping from each name to its values.

    Returns
    -------
    CountedTasks

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"id": [7, 7, 8, 8], "item": list("ABBA"), "value": [1, 0, 1, 1]})
    >>> read_long_survey(frame, position=None).counts.tolist()
    [[0, 0, 1, 0], [0, 0, 0, 1]]
    """
    roles = {"respondent": respondent, "question": question, "answer": answer, "position": position}
    names = {role: name for role, name in roles.items() if name is not None}
    sheet = _open(source, [*names.values()], options)
    places: dict[str, Any] = {role: sheet.place(name, role) for role, name in names.items()}
    layout = Layout(
        partial(by_rows, questions=questions, **places), [*names.values()], ends_at_stop=True
    )
    tasks = tasks_of(sheet, layout, Coding(yes, no, options), options)
    return _recorded(tasks, {**names, "questions": questions, "yes": yes, "no": no, **options})


def _open(source: Source, names: list[Any], options: Options) -> Sheet:
    if strangers := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"{min(strangers)}= is no option; see help(noe_ref.read_survey)")
    if not isinstance(options.get("weights"), str | int | None):
        raise TypeError("weights must be the name of a column; add the numbers to the table first")
    anchors = [*names, *_named(options)]
    return open_sheet(source, anchors, options.get("sheet"), options.get("encoding"))


def _leaves(option: Any) -> list[Any]:
    """The names in an option that is a name, a list or a mapping, whose entries may be lists."""
    groups = option.values() if isinstance(option, Mapping) else as_list(option)
    return [name for group in groups for name in as_list(group)]


def _named(options: Options) -> list[Any]:
    """The columns that the shared options name."""
    return [name for x in ("where", "exclude", "weights") for name in as_list(options.get(x))]


def _recorded(tasks: CountedTasks, given: Mapping[str, Any]) -> CountedTasks:
    """The tasks, with the options that were used as their `coding`."""
    tasks.coding = _plain({k: x for k, x in given.items() if x is not None and x is not False})
    return tasks


def _plain(option: Any) -> Any:
    """An option as JSON can hold it."""
    if isinstance(option, Mapping):
        return {str(name): _plain(x) for name, x in option.items()}
    if isinstance(option, str) or not np.iterable(option):
        return option.item() if isinstance(option, np.generic) else option
    return list(map(_plain, option))
