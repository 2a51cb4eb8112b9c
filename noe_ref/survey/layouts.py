"""How a sheet records each respondent's order. A new layout is one more function here.

Each gives a `Layout`: for every row, the answer columns in the order in which they were asked.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.survey.sheets import CELLS, Sheet, Table, key, quoted, text, whole_number

#: Each question's name, and the places of the columns that hold its answers.
Questions: TypeAlias = dict[str, list[int]]
#: Problems to report once headings and totals are gone: the rows, the column, and what is wrong.
Faults: TypeAlias = list[tuple[Array, int, str]]

_SEPARATORS = ("->", "=>", "→", ">", "|", ";", ",", " then ", "/", "-", "_", " ", "")


class Layout(NamedTuple):
    table: Table
    questions: Questions
    asked: Array  # (rows, longest order): places of answer columns, and then -1
    faults: Faults
    ignored: Sequence[str] = ()  # items of the orders that are not among the questions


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


def listed(items: Any) -> list[Any]:
    """One name or value, or several, as a list."""
    return [items] if isinstance(items, str) or not np.iterable(items) else list(items)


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
        asked[np.isinf(ranks[:, k]) & table.filled([answer])] = -1  # its place is unknown
    return Layout(table, questions, asked, faults)


def _rank(cell: str) -> float:
    if cell in ("", "na", "n/a", "nan", "-99"):
        return np.inf
    return number if 0 <= (number := whole_number(cell)) < 2**24 else np.nan


def by_order_column(
    sheet: Sheet, questions: Questions | None, place: int, extra: list[int]
) -> Layout:
    """One column lists the questions by name, as in "B>A", or by number, as in "[1,0]"."""
    sample = [row[place] for row in sheet.head if len(row) > place and row[place].strip()]
    others = [k for places in sheet.places.values() for k in places if k not in (place, *extra)]
    named = questions or {sheet.names[k]: sheet.places[key(sheet.names[k])] for k in others}
    names = _lookup(sheet, named)
    listing = key(" ".join(sample))
    likely = [k for q in named for k in named[q] if questions or key(q) in listing]
    table = sheet.read([place, *extra, *likely])
    cells = table.columns[place]
    items, lengths, words = _split(cells.values, separator_of(cells.values[:200], names))
    if not names.keys() & words and any(map(_is_index, words)) and lengths.max() > 1:
        names = _numbered(sheet, named, questions is not None, words, lengths.max())
    if questions is None:
        used = {names[word][0] for word in words if word in names}
        named = {name: places for name, places in named.items() if name in used}
    named, sequences, ignored = _sequences(sheet, named, names, items, lengths, words)
    answers = [k for places in named.values() for k in places]
    if not table.columns.keys() >= set(answers):
        table = sheet.read([place, *extra, *answers])
    unknown = sequences[:, 0] < 0
    unknown[unknown] = [bool(text(cell)) for cell in itertools.compress(cells.values, unknown)]
    problem = (
        "names no question; expected columns such as 'A>B', or for a split ballot say what each "
        "value means with forms= (--form)"
    )
    faults = [(unknown[cells.codes], place, problem)]
    return Layout(table, named, sequences[cells.codes], faults, ignored)


def by_forms(
    sheet: Sheet, questions: Questions | None, forms: Any, place: int | None, extra: list[int]
) -> Layout:
    """A split ballot. The column at `place` names the form, or else the filled columns show it."""
    orders = list(forms.values() if isinstance(forms, Mapping) else forms)
    named = questions or {sheet.names[places[0]]: places for places in sheet.places.values()}
    names = _lookup(sheet, named)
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
    named, sequences, _ = _sequences(sheet, named, names, np.arange(len(words)), lengths, words)
    answers = [k for places in named.values() for k in places]
    if place is not None:
        table = sheet.read([place, *extra, *answers])
        rows = {"": -1} | {key(value): k for k, value in enumerate(forms)}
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
        form[table.filled(own) & (form < 0)] = k
    return Layout(table, named, sequences[form], [])


def bare(item: object) -> str:
    """An item of an order, without the brackets and quotes of a printed list."""
    return key(key(item).strip("[](){}\"' "))


def split(cell: str, separator: str) -> list[str]:
    return cell.split(separator) if separator else list(cell)


def separator_of(cells: Sequence[str], names: Mapping[str, Any] | None) -> str:
    """The separator under which the cells name most questions, or failing that most numbers.

    With no `names` to go by, it is the first that occurs.
    """

    def score(separator: str) -> tuple[float, ...]:
        if names is None:
            return (any(separator in cell.strip() for cell in cells),)
        rows = [[bare(item) for item in split(cell, separator)] for cell in cells]
        if not separator:  # "BA" and "213", but not any text that happens to hold an A
            rows = [row for row in rows if all(w in names or _is_index(w) for w in row)]
        words = [word for row in rows for word in row]
        return sum(word in names for word in words), sum(map(_is_index, words))

    cells = [cell[:2000] for cell in cells]
    return max((s for s in _SEPARATORS if s == ">" or any(s in c for c in cells)), key=score)


def _is_index(word: str) -> bool:
    return re.fullmatch(r"\d{1,6}", word) is not None


def _split(cells: Sequence[str], separator: str) -> tuple[Array, Array, list[str]]:
    """Every cell's items in one run, as places in a list of words; and how many each cell has."""
    counts = map(str.count, cells, itertools.repeat(separator))
    lengths = np.fromiter(counts, np.intp, len(cells)) + (1 if separator else -1)
    CELLS.check(lengths.sum(), "the items of the orders", "read fewer rows")
    words: dict[str, int] = defaultdict(itertools.count().__next__)
    items = itertools.chain.from_iterable(
        map(str.split, cells, itertools.repeat(separator)) if separator else cells
    )
    return np.fromiter(map(words.__getitem__, items), np.int32), lengths, list(map(bare, words))


def _lookup(sheet: Sheet, questions: Questions) -> dict[str, tuple[str, int]]:
    """What a word stands for: a question, and one of its columns or -1 for the next in turn."""
    names = {bare(sheet.names[k]): (name, k) for name, places in questions.items() for k in places}
    names |= {bare(name): (name, -1) for name in questions}
    names.pop("", None)
    return names


def _numbered(
    sheet: Sheet, questions: Questions, given: bool, words: list[str], length: int
) -> dict[str, tuple[str, int]]:
    """Numbers count through the questions, from 0 or from 1, and must reach each of them."""
    numbers = {word: int(word) for word in words if _is_index(word)}
    low, high = min(numbers.values()), max(numbers.values())
    if low > 1 or high - low + 1 != len(questions) or not (given or length == len(questions)):
        raise ValueError(
            f"{sheet.source}: the orders number the questions from {low} to {high}; list the "
            "column of each, in that order, with questions= (--questions), or if the numbers "
            "stand for whole forms, say what they mean with forms= (--form)"
        )
    names = list(questions)
    return {word: (names[number - low], -1) for word, number in numbers.items()}


def _sequences(
    sheet: Sheet,
    questions: Questions,
    names: Mapping[str, tuple[str, int]],
    items: Array,
    lengths: Array,
    words: list[str],
) -> tuple[Questions, Array, list[str]]:
    """The questions with all their columns, each order's columns, and the words left over."""
    index = {name: k for k, name in enumerate(questions)}
    meaning = [(index[names[w][0]], names[w][1]) if w in names else (-1, -1) for w in words]
    question, column = np.array(meaning, np.int32).reshape(-1, 2).T
    known, cell = question[items] >= 0, np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    lengths = np.bincount(cell[known], minlength=len(lengths))
    ignored = {words[k] for k in np.unique(items[~known][lengths[cell[~known]] > 0])} - {""}
    width = max(lengths.max(initial=0), 1)
    CELLS.check(len(lengths) * max(width, len(index)), "the orders", "read fewer rows")
    padded = np.full((len(lengths), width), -1, np.int32)
    padded[np.arange(width) < lengths[:, None]] = items[known]
    questions = {name: list(places) for name, places in questions.items()}
    times = np.zeros((len(lengths), len(index)), np.int32)
    for word in padded.T:
        rows = np.flatnonzero(word >= 0)
        asked, fixed = question[word[rows]], column[word[rows]]
        time = times[rows, asked]
        times[rows, asked] = time + 1
        turns = np.zeros((len(index), time.max(initial=0) + 1), np.int32)
        turns[:, 0] = [places[0] for places in questions.values()]
        for q, t in set(zip(asked[time > 0].tolist(), time[time > 0].tolist(), strict=True)):
            turns[q, t] = _again(sheet, questions, list(questions)[q], t)
        word[rows] = np.where(fixed >= 0, fixed, turns[asked, time])
    return questions, padded, sorted(ignored)


def _again(sheet: Sheet, questions: Questions, name: str, time: int) -> int:
    """The column of a repeated question: the next of its own, or else "A_2" or pandas' "A.1"."""
    places = questions[name]
    if time == len(places):
        taken = {k for each in questions.values() for k in each}
        spellings = [key(f"{name}_{time + 1}"), key(f"{name}.{time}")]
        spare = [k for each in spellings for k in sheet.places.get(each, []) if k not in taken]
        if len(spare) != 1:
            raise ValueError(
                f"{sheet.source}: an order asks {quoted(name)} {time + 1} times, but it has {time} "
                "answer column(s); list them with questions={'A': ['A', 'A again'], ...} "
                "(--questions A=A,A_again ...)"
            )
        places.append(spare[0])
    return places[time]
