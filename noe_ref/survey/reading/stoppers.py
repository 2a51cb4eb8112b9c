"""Who was left out for stopping partway, and how unlike the others they had answered."""

import math
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.responses import Doubts
from noe_ref.survey.reading.files import pandas
from noe_ref.survey.reading.people import People
from noe_ref.survey.reading.sheets import Table
from noe_ref.survey.reading.spelling import number, spellings

_LOPSIDED = 3  # times as many missing answers as usual show that people were picked for them
_MOST_VALUES, _RANGES = 11, 3  # a question with more values is a slider, and is cut into ranges


def doubts_of(people: People, have_short_order: Array) -> Doubts:
    """The `dropouts` and their `sway`. The answers of those left out are compared as text."""
    if not people.gone:
        return Doubts()
    places = people.tidy.column[(people.tidy.removed == 0) & (people.tidy.column >= 0)].unique()
    table = people.table.including(places)
    stopped = _stopped(people, table, places, have_short_order)
    if not (dropouts := int(people.counts @ stopped)):
        return Doubts()
    answers = pandas().concat(_answers(people, table, place, stopped) for place in places)
    if answers.lost[answers.question < 0].any():
        return Doubts(dropouts)
    by_question = [each for _, each in answers[answers.question >= 0].groupby("question")]
    unlikeness = max(sum(each.lost.sum() * _unlikeness(each) for each in by_question), 0)
    share = dropouts / (people.counts @ people.kept)
    return Doubts(
        dropouts, sway=math.sqrt(share * unlikeness * len(by_question) / answers.lost.sum())
    )


def _stopped(people: People, table: Table, places: Array, have_short_order: Array) -> Array:
    """Who was left out for having stopped partway, whatever the reason is called.

    A reason counts if its people lack far more of their answers than those who are kept.
    Somebody whose order is short or unknown should have given the usual number.
    """
    in_row = np.sum([table.map(k, table.is_answer) for k in places], axis=0)
    given = np.bincount(people.owner, in_row[people.rows])
    usual = np.quantile(given[people.kept], 0.8, method="higher")
    due = np.where(people.known & ~have_short_order, people.due.sum(axis=1), usual)
    lacking, stopped = (due - given).clip(0), np.zeros(len(given), bool)
    tallies = np.array([lacking, given]) * people.counts * (given > 0)
    usually_lacking, usually_given = tallies @ people.kept
    for gone in people.gone:
        n_lacking, n_given = tallies @ gone
        if n_lacking * usually_given > _LOPSIDED * usually_lacking * n_given:
            stopped |= gone
    return stopped & (given > 0) & (lacking > 0)


def _answers(people: People, table: Table, place: int, stopped: Array) -> Any:
    """For each question and answer in one column, how many who gave it are `kept`, and `lost`.

    The question is -1 where the column serves several, and the row's order does not say which.
    """
    asked = people.tidy[(people.tidy.column == place) & (people.tidy.question >= 0)]
    if asked.question.nunique() == 1:
        question = asked.question.iloc[0]
    else:
        by_row = asked.drop_duplicates("row").set_index("row").question
        question = by_row.reindex(table.frame.index[people.rows], fill_value=-1).to_numpy()
    values, codes = table.cells(place)
    counts = people.counts[people.owner] * table.map(place, table.is_answer)[people.rows]
    rows = {
        "question": question,
        "answer": codes[people.rows],
        "kept": counts * people.kept[people.owner],
        "lost": counts * stopped[people.owner],
    }
    sums = pandas().DataFrame(rows)[counts > 0].groupby(["question", "answer"]).sum().reset_index()
    return sums.assign(answer=[spellings(values[code])[0] for code in sums.answer])


def _unlikeness(answers: Any) -> float:
    """Pearson's X² of the lost answers to one question against the kept, less that of chance."""
    counts = answers.groupby("answer")[["kept", "lost"]].sum()
    counts = counts[counts.any(axis=1)]
    if len(counts) > _MOST_VALUES:
        counts = counts.iloc[np.argsort(list(map(number, counts.index)))]
        below = counts.kept.cumsum() - counts.kept
        counts = counts.groupby((below * _RANGES // (counts.kept.sum() + 1)).to_numpy()).sum()
    kept, lost = counts.kept.to_numpy() + 0.5, counts.lost.to_numpy()  # so that no share is 0
    if not lost.any():
        return 0.0
    expected = kept * lost.sum() / kept.sum()
    return float(((lost - expected) ** 2 / expected).sum()) - (len(kept) - 1)
