"""From the tidy form to a row for each person, with an account of everyone who is left out."""

from dataclasses import replace
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.padding import NOT_ASKED, distinct_padded
from noe_ref.data.responses import LeftOut, left_out_by_order
from noe_ref.data.scales import Scale
from noe_ref.data.tidy import TidyRows
from noe_ref.survey.reading import rows
from noe_ref.survey.reading.order_cells import items_of
from noe_ref.survey.reading.sheets import Table
from noe_ref.survey.reading.spelling import as_list, bare, first_few, is_filled, number, quoted


class People:
    """Everybody in a tidy form whose questions and answers are numbered.

    Attributes
    ----------
    orders, answers
        Padded. Somebody whose order is not `known` has no questions.
    due
        For each of those places, whether it holds a question that takes an answer.
    counts
        How many people each stands for.
    removed
        The number, from 1, of the filter that took each one's rows; or else 0.
    kept, left_out, gone
        Who still counts; why the others do not; and for each of those reasons, who went for it.
    rows, owner
        The rows of the `table` that belong to these people: where each stands, and whose it is.
    """

    def __init__(self, tidy: Any, table: Table, scales: dict[str, Scale]) -> None:
        self.tidy, self.scales = tidy, scales
        by_person = TidyRows(tidy.respondent, tidy.position)
        self.known = ~by_person.spread(tidy.question < 0, False).any(axis=1)
        self.orders = by_person.spread(tidy.question, NOT_ASKED)
        self.orders[~self.known] = NOT_ASKED
        self.answers = by_person.answers(tidy.answer)
        self.due = np.array([bool(x.labels) for x in scales.values()] + [False])[self.orders]
        own = tidy.drop_duplicates("row")
        self.rows = table.frame.index.get_indexer(own.row)
        _, first, self.owner = np.unique(own.respondent, return_index=True, return_inverse=True)
        self._first_row, self.removed = self.rows[first], own.removed.to_numpy()[first]
        self.table = replace(table, checked=table.frame.index.isin(own.row[own.removed == 0]))
        self.counts = np.ones(len(first), np.int64)
        if table.count is not None:
            self.counts = rows.counts(self.table, table.count)[self._first_row].clip(0)
        self.kept, self.left_out, self.gone = self.counts > 0, list[LeftOut](), list[Array]()

    def leave_out(self, reason: str, which: Array) -> None:
        """Leave out these people, unless they have been already."""
        if (which := which & self.kept).any():
            known, unknown = which & self.known, int(self.counts[which & ~self.known].sum())
            self.left_out += left_out_by_order(reason, self.orders[known], self.counts[known])
            self.left_out += [LeftOut(reason, None, unknown)] if unknown else []
            self.kept &= ~which
            self.gone.append(which)

    def weights(self, place: int) -> Array:
        """Each one's survey weight. A blank is 0."""
        table = self.table
        weights = table.map(place, lambda cell: number(cell) if is_filled(cell) else 0, float)
        table.refuse(~(weights >= 0), place, "is not a weight; expected a number such as 0.85")
        differs = np.zeros(len(table), bool)
        differs[self.rows] = weights[self.rows] != weights[self._first_row][self.owner]
        table.refuse(differs, place, "is not the weight in this person's other rows")
        return weights[self._first_row]

    def have_short_order(self, rare: int) -> Array:
        """Whose order is the start of a kept person's, or is short and had by under `rare`."""
        lengths, people = (self.orders >= 0).sum(axis=1), self.counts * self.kept
        short, longest = np.zeros(len(lengths), bool), lengths[self.kept].max(initial=0)
        for length in np.unique(lengths[self.known & (lengths < longest)]):
            start, here = distinct_padded(self.orders[:, :length])[1], lengths == length
            went_on = np.bincount(start, people * (lengths > length))[start]
            ended = np.bincount(start, people * here)[start]
            short |= here & ((went_on > 0) | (ended < rare))
        return short

    def have_order(self, wanted: Any) -> Array:
        """Who has one of the orders that the user lists."""
        numbers = {bare(name): k for k, name in enumerate(self.scales)}
        found, length = np.zeros(len(self.orders), bool), self.orders.shape[1]
        for order in as_list(wanted):
            row = [numbers.get(bare(item), len(numbers)) for item in items_of(order, numbers)]
            row += [NOT_ASKED] * (length - len(row))
            if len(row) > length or not (same := (self.orders == row).all(axis=1)).any():
                raise ValueError(
                    f"keep_orders lists {quoted(order)}, which nobody had; "
                    f"the questions are {first_few(list(self.scales))}"
                )
            found |= same
        return found
