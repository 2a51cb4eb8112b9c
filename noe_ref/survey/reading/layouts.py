"""How a sheet records each person's order. A new layout is one more function here.

Each takes a `Table`, and gives the tidy form: a DataFrame with a row for each question put to
somebody. It has the `respondent`, `position`, `question` and `answer`, and the `row` and `column`
where that answer stands. Somebody whose order is unknown has a row with no question.
"""

import itertools
import shlex
from collections.abc import Mapping
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.survey.reading import designs, gaps, rows
from noe_ref.survey.reading.designs import Design, Questions, columns_of
from noe_ref.survey.reading.files import pandas
from noe_ref.survey.reading.order_cells import (
    Written,
    is_index,
    items_of,
    separator_of,
    split_all,
    unclear_words,
    with_arrows,
)
from noe_ref.survey.reading.sheets import LayoutError, Table
from noe_ref.survey.reading.spelling import (
    LABEL,
    as_list,
    bare,
    first_few,
    is_dash,
    is_filled,
    key,
    text,
)


def by_order_column(table: Table, questions: Questions | None, place: int, as_asked: bool) -> Any:
    """One column lists the questions by name, as in "B>A", or by number, as in "[1,0]".

    If `as_asked`, the first answer column holds the first answer given, and so on.
    """
    sheet, column = table.sheet, table.frame[place].cat.remove_unused_categories()
    cells = [cell.rpartition(LABEL)[2] for cell in column.cat.categories.tolist()]
    possible = questions or designs.every_column(sheet, but=[place, table.count])
    meanings = designs.by_name(sheet, possible)
    orders = _written(table, cells, meanings)
    words, design = set(map(bare, orders.words)), None
    if words.isdisjoint(meanings) and orders.longest > 1 and any(map(is_index, words)):
        meanings = designs.by_number(sheet, possible, questions is not None, orders)
    elif words.isdisjoint(meanings) and questions and as_asked:
        orders = split_all(cells, separator_of(cells, None))
        design = designs.design_by_position(orders, questions) if orders.longest > 1 else None
    if design is None:
        asked = questions or designs.named_in(orders, possible, meanings)
        design = designs.design_of(sheet, orders, asked, meanings, as_asked)
        is_read = np.repeat(design.question[:-1, 0] >= 0, orders.lengths)
        words = {bare(orders.words[k]) for k in np.flatnonzero(np.bincount(orders.items[is_read]))}
        _note_other_items(table, design, sorted(words - {"", *meanings}))
    table = rows.respondents(table, design.answer_columns, [place])
    design = design.at(column.loc[table.frame.index].cat.codes.to_numpy())
    problem = (
        "names no question; expected columns such as 'A>B', or for a split ballot say what each "
        "value means with forms= (--form)"
    )
    return _tidy(*_readable(table, design, place, problem))


def _written(table: Table, cells: list[str], meanings: designs.Meanings) -> Written:
    """The orders in these cells, unless a word in them leaves open which way they run."""
    cells = with_arrows(cells, meanings)
    separator = separator_of(cells, meanings)
    orders = split_all(cells, separator)
    if unclear := unclear_words(orders, separator, {*meanings, *table.sheet.places}):
        raise ValueError(
            f"{table.sheet.source}: the orders hold {first_few(unclear)}, so which question came "
            "first is unclear; write them as 'A>B', or say what each means with forms= "
            "(--form VALUE=A,B ...)"
        )
    return orders


def _note_other_items(table: Table, design: Design, items: list[str]) -> None:
    """Note the items that are no questions. If the orders differ in nothing else, they matter."""
    if items:
        table.notes.append(f"items of the orders that are not questions: {first_few(items)}")
        orders = design.question[design.question[:, 0] >= 0]
        if len(orders) > 1 and (orders == orders[0]).all():
            flags = shlex.join([*(f"{item}=" for item in items[:4]), *design.names[:4]])
            table.notes.append(f"if those are lead-ins, name them, as in --questions {flags}")


def by_forms(
    table: Table, questions: Questions | None, forms: Any, place: int | None, as_asked: bool
) -> Any:
    """Orders that the user lists. The column at `place` names each, or else filled columns do."""
    design = _design_of_forms(table, questions, forms, as_asked)
    asks = [set(order) - {-1} for order in design.question[:-1].tolist()]
    if len(asks) != 1 and not any(a & b for a, b in itertools.combinations(asks, 2)):
        raise ValueError(
            "forms must be orders that share questions; if each has its own columns, "
            "pair them with questions={'A': ['A1', 'A2'], ...} (--questions A=A1,A2 ...)"
        )
    table = rows.respondents(table, design.answer_columns, as_list(place))
    if place is None:
        return _tidy(table, design.at(_form_filled(table, design)))
    form = np.full(len(table), -1)
    for k, value in enumerate(forms):
        form[rows.matching(table, place, value)] = k
    problem = "is none of the forms; add it to forms= (--form)"
    return _tidy(*_readable(table, design.at(form), place, problem))


def _design_of_forms(
    table: Table, questions: Questions | None, forms: Any, as_asked: bool
) -> Design:
    given = forms.values() if isinstance(forms, Mapping) else forms
    possible = questions or designs.every_column(table.sheet)
    meanings = designs.by_name(table.sheet, possible)

    def split(names: designs.Meanings | None) -> Any:
        return split_all(["\n".join(map(text, items_of(x, names))) for x in given], "\n")

    orders = split(meanings)
    strangers = [word for word in map(bare, orders.words) if word not in meanings]
    if questions and as_asked and len(strangers) == len(orders.words):
        return designs.design_by_position(split(None), questions)
    if strangers:
        raise ValueError(
            f"forms lists {strangers[0]!r}, which is no question or column of the survey; "
            "check it, and questions= (--questions)"
        )
    asked = designs.named_in(orders, possible, meanings)
    return designs.design_of(table.sheet, orders, asked, meanings, as_asked)


def _form_filled(table: Table, design: Design) -> Array:
    """The form in whose own columns each row has an answer, or failing that anything; or -1."""
    forms = [set(columns) - {-1} for columns in design.column[:-1].tolist()]
    own = [columns.difference(*forms[:k], *forms[k + 1 :]) for k, columns in enumerate(forms)]
    if not all(own):  # a blank lead-in may have been skipped, so it cannot tell a form
        raise ValueError(
            f"form {own.index(set()) + 1} has no column of its own to be told by; name the column "
            "that holds the form with order=, and give forms={value: order} (--form VALUE=ORDER)"
        )
    form = np.full(len(table), -1 if len(forms) > 1 else 0)
    for test, (k, columns) in itertools.product((table.is_answer, is_filled), enumerate(own)):
        form[table.holds(columns, test) & (form < 0)] = k
    dashes = np.array([table.holds(columns, is_dash) for columns in own])  # they may be answers
    return np.where((form < 0) & (dashes.sum(axis=0) == 1), dashes.argmax(axis=0), form)


def by_positions(table: Table, questions: Questions, positions: Any) -> Any:
    """For each answer column, one of some other columns says where it stood."""
    answers, sources = columns_of(questions), _position_columns(table, questions, positions)
    table = rows.respondents(table, answers, [k for places in sources.values() for k in places])
    ranks = np.full((len(table), len(answers)), np.inf)
    unplaced = np.zeros(len(table), bool)  # who gave an answer that has no position
    for k, answer in enumerate(answers):
        for place in sources[answer]:
            rank = rows.positions(table, place)
            twice = np.isfinite(rank) & np.isfinite(ranks[:, k]) & (rank != ranks[:, k])
            table.refuse(twice, place, "is a second position for one answer; check positions=")
            tied = np.isfinite(rank) & (ranks[:, :k] == rank[:, None]).any(axis=1)
            table.refuse(tied, place, "is another question's position too; check positions=")
            ranks[:, k] = np.fmin(ranks[:, k], rank)
        unplaced |= np.isinf(ranks[:, k]) & table.map(answer, table.is_answer)
    ranks[unplaced] = np.inf
    ranks = gaps.filled(ranks, table.notes)
    ranking = np.argsort(ranks, axis=1)
    ranks.sort(axis=1)
    if ((ranks[:, 1:] > ranks[:, :-1] + 1) & np.isfinite(ranks[:, 1:])).any():
        table.notes.append(
            "the positions have gaps, and the questions are treated as asked back to back"
        )
    ranking[np.isinf(ranks)] = -1
    owners = [k for k, places in enumerate(questions.values()) for _ in places]
    question, column = (np.array([*x, -1], np.int32)[ranking] for x in (owners, answers))
    return _tidy(table, Design(list(questions), answers, question, column))


def _position_columns(table: Table, questions: Questions, positions: Any) -> dict[int, list[int]]:
    """For each answer column, the columns that may hold its position."""
    answers, found = columns_of(questions), dict[int, list[int]]()
    groups = [(answers, as_list(positions))]
    if isinstance(positions, Mapping):
        given = {key(name): as_list(columns) for name, columns in positions.items()}
        groups = [(places, given.get(key(name), [])) for name, places in questions.items()]
    for places, names in groups:
        if not names or len(names) % len(places):
            raise ValueError(
                f"positions must name one column for each of the {len(answers)} answer columns, "
                f"in the same order, or several such sets; got {len(names)} for {len(places)}"
            )
        columns = [table.sheet.place(name, "positions") for name in names]
        found |= {place: columns[k :: len(places)] for k, place in enumerate(places)}
    return found


def _readable(table: Table, design: Design, place: int, problem: str) -> tuple[Table, Design]:
    """Refuse an order that cannot be read. In a row with no answers, it is a footnote."""
    unknown = design.question[:, 0] < 0
    if not unknown.any():
        return table, design
    if table.count is not None:
        blank = "is no order; write it in every row of a table of counts, with no merged cells"
        table.refuse(~table.holds([place]), place, f"{blank}, or NA if it is unknown")
    values, codes = table.cells(place)
    unknown[unknown] = [is_filled(values[code]) for code in codes[unknown]]
    table.refuse(unknown, place, problem, LayoutError)
    return rows.without_remarks(table, unknown), design.at(~unknown)


def _tidy(table: Table, design: Design) -> Any:
    """The tidy form, from a design that has a row for each row of the table."""
    pd, asked = pandas(), design.question >= 0
    answer, cells = np.zeros(asked.shape, np.int32), {"": 0}
    for place in design.answer_columns:
        here, (values, codes) = design.column == place, table.cells(place)
        is_asked = here.any(axis=1)
        problem = "is an answer to a question that this row's order does not ask; check both"
        table.refuse(table.map(place, table.is_answer) & ~is_asked & asked[:, 0], place, problem)
        numbers = np.array([cells.setdefault(cell, len(cells)) for cell in values])
        answer[here] = numbers[codes[is_asked]]
    asked[:, 0] = True  # so that somebody with no order has a row
    row = np.repeat(table.frame.index.to_numpy(np.int32), asked.sum(axis=1))
    columns = {
        "respondent": row,
        "position": np.broadcast_to(np.arange(asked.shape[1], dtype=np.int32), asked.shape)[asked],
        "question": pd.Categorical.from_codes(design.question[asked], design.names),
        "answer": pd.Categorical.from_codes(answer[asked], list(cells)),
        "row": row,
        "column": design.column[asked],
    }
    return pd.DataFrame(columns, copy=False)
