"""From the words of the orders to the questions that they ask, and the columns of the answers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.padding import earlier_askings
from noe_ref.survey.reading.files import CELLS
from noe_ref.survey.reading.order_cells import Written, is_index
from noe_ref.survey.reading.sheets import LayoutError, Sheet
from noe_ref.survey.reading.spelling import BRACKETS, as_list, bare, is_filled, key, quoted, text

#: Each question's name, and the places of the columns that hold its answers.
Questions: TypeAlias = dict[str, list[int]]
#: What each word of an order stands for: a question, and its column, or -1 for its next in turn.
Meanings: TypeAlias = dict[str, tuple[str, int]]


class Design(NamedTuple):
    """Some orders, with a row for each in the arrays. A short row ends in -1."""

    names: list[str]  # of the questions
    answer_columns: list[int]
    question: Array  # which one is asked at each position
    column: Array  # where its answer stands

    def at(self, rows: Array) -> "Design":
        return self._replace(question=self.question[rows], column=self.column[rows])


def as_questions(sheet: Sheet, questions: Any) -> Questions:
    """From a list of columns, or a mapping of each question's name to its column or columns."""
    pairs = questions.items() if isinstance(questions, Mapping) else ((q, q) for q in questions)
    found: Questions = {}
    for name, columns in pairs:
        places = [k for k in sheet.places.get(key(name), []) if sheet.names[k] == name]
        if name != columns or len(places) < 2:  # else it was asked twice, under one heading
            places = [sheet.place(each, "questions") for each in as_list(columns)]
        places = places or [sheet.add_blank(text(name))]  # a lead-in with no recorded answer
        name = sheet.names[places[0]] if name == columns else text(name)
        taken = columns_of(found) + places
        if name in found or len(set(taken)) < len(taken):
            raise ValueError(f"questions must give {quoted(name)} once, with columns of its own")
        found[name] = places
    return found


def every_column(sheet: Sheet, but: Sequence[int | None] = ()) -> Questions:
    """Each column as a question, for the orders to choose from."""
    return {sheet.names[k[0]]: k for k in sheet.places.values() if k[0] not in but}


def columns_of(questions: Questions) -> list[int]:
    return [place for places in questions.values() for place in places]


def by_name(sheet: Sheet, questions: Questions) -> Meanings:
    """A word may be the name of a question, or of one of its columns."""
    words = {bare(sheet.names[k]): (name, k) for name, places in questions.items() for k in places}
    words |= {bare(name): (name, -1) for name in questions}
    words.pop("", None)
    return words


def by_number(sheet: Sheet, questions: Questions, were_listed: bool, orders: Written) -> Meanings:
    """Numbers count through the questions, from 0 or from 1, and must reach each of them."""
    numbers = {word: int(word) for word in map(bare, orders.words) if is_index(word)}
    names, low, high = list(questions), min(numbers.values()), max(numbers.values())
    if low > 1 or high - low + 1 != len(names) or not (were_listed or orders.longest == len(names)):
        raise LayoutError(
            f"{sheet.source}: the orders number the questions from {low} to {high}; list the "
            "column of each, in that order, with questions= (--questions), or if the numbers "
            "stand for whole forms, say what they mean with forms= (--form)"
        )
    return {word: (names[number - low], -1) for word, number in numbers.items()}


def named_in(orders: Written, questions: Questions, meanings: Meanings) -> Questions:
    """The questions that some order asks."""
    asked = {meanings[word][0] for word in map(bare, orders.words) if word in meanings}
    return {name: places for name, places in questions.items() if name in asked}


def design_of(
    sheet: Sheet, orders: Written, questions: Questions, meanings: Meanings, as_asked: bool
) -> Design:
    """The design of these orders, and last an empty one. Words with no meaning are passed over.

    If `as_asked`, the first answer column holds the first answer given, and so on.
    """
    question, named = _looked_up(orders, list(questions), meanings)
    turn = earlier_askings(question)
    most = np.zeros(len(questions) + 1, int)  # the last entry is for padding
    np.maximum.at(most, question[turn > 0], turn[turn > 0])
    questions = {name: list(places) for name, places in questions.items()}
    columns = np.full((len(most), most.max() + 1), -1, np.int32)
    for k, (name, places) in enumerate(questions.items()):
        while len(places) <= most[k]:
            places.append(_column_of_repeat(sheet, questions, name))
        columns[k, : most[k] + 1] = places[: most[k] + 1]
    if as_asked:
        return _by_position(list(questions), questions, question)
    column = np.where(named >= 0, named, columns[question, turn])
    return Design(list(questions), columns_of(questions), question, column)


def design_by_position(orders: Written, columns: Questions) -> Design:
    """`design_of`, if the columns are for positions and only the orders name the questions."""
    names = {bare(word): text(word).strip(BRACKETS) for word in orders.words if is_filled(word)}
    question, _ = _looked_up(orders, [*names.values()], {w: (q, -1) for w, q in names.items()})
    return _by_position([*names.values()], columns, question)


def _by_position(names: list[str], columns: Questions, question: Array) -> Design:
    """The columns count as they were listed or, if a question has several, as they stand."""
    places = columns_of(columns)
    places = places if len(places) == len(columns) else sorted(places)
    if (question[:, len(places) :] >= 0).any():
        raise ValueError("layout='asked' needs a column for each position; check questions=")
    in_turn = np.resize(np.array(places, np.int32), question.shape[1])
    return Design(names, places, question, np.where(question >= 0, in_turn, -1))


def _looked_up(orders: Written, names: list[str], meanings: Meanings) -> tuple[Array, Array]:
    """For each order and position: the question, and its column if the word names one."""
    number = {name: k for k, name in enumerate(names)}
    meant = [meanings.get(bare(word), ("", -1)) for word in orders.words]
    question = np.array([number.get(name, -1) for name, _ in meant] + [-1], np.int32)
    column = np.array([place for _, place in meant] + [-1], np.int32)
    known = question[orders.items] >= 0
    cell = np.repeat(np.arange(len(orders.lengths), dtype=np.int32), orders.lengths)
    lengths = np.bincount(cell[known], minlength=len(orders.lengths) + 1)
    width = max(lengths.max(), 1)
    CELLS.check(len(lengths) * width, "the orders", "read fewer rows")
    words = np.full((len(lengths), width), -1, np.int32)
    words[np.arange(width) < lengths[:, None]] = orders.items[known]
    return question[words], column[words]


def _column_of_repeat(sheet: Sheet, questions: Questions, name: str) -> int:
    """One more column for a question that is asked again: "A_2", or pandas' "A.1"."""
    n, taken = len(questions[name]), columns_of(questions)
    spellings = [key(f"{name}_{n + 1}"), key(f"{name}.{n}")]
    spare = [k for each in spellings for k in sheet.places.get(each, []) if k not in taken]
    if len(spare) != 1:
        raise ValueError(
            f"{sheet.source}: an order asks {quoted(name)} {n + 1} times, but it has {n} answer "
            "column(s); list them with questions={'A': ['A', 'A again'], ...} "
            "(--questions A=A,A_again ...)"
        )
    return spare[0]
