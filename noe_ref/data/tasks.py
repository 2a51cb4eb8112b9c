"""Tasks: some orders of questions, and how the answers are distributed under each.

`Tasks` holds exact tables. `CountedTasks` holds people's answers, and builds a table on demand.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, Rng, value
from noe_ref.data import padding, respondents, tables
from noe_ref.data.padding import Rows
from noe_ref.data.responses import (
    Doubts,
    LeftOut,
    Responses,
    log_shares,
    stepwise_log_shares,
    sums,
    totals_by_reason,
    whole,
)
from noe_ref.data.scales import Scale
from noe_ref.data.task_table import TaskTable, design, frozen
from noe_ref.data.tidy import TidyRows


class Tasks(TaskTable):
    """Some orders, and the exact distribution of the answers to each, as asked.

    Data from respondents comes through `from_counts`, `from_answers` or `from_tidy`.

    Parameters
    ----------
    orders
        Shape (..., n_orders, L), where leading axes are a batch of trials. Or a list of orders of
        unequal length, which `.orders` pads on the right with `NOT_ASKED`.
    distributions
        Shape (..., n_orders, n_outcomes), with 2^L outcomes for yes/no questions. An order with
        fewer outcomes than the widest ends in zeros. Or a function that gives this when needed.
    questions
        Their names, by default "Q0", "Q1" and so on.
    scales
        The levels of each question, by default no and yes.

    >>> Tasks([[0, 1], [1, 0]], [[0.5, 0.5, 0, 0], [0.25] * 4])
    <Tasks: 2 questions, 2 orders, exact>
    """

    @staticmethod
    def from_counts(
        orders: Rows,
        counts: ArrayLike,
        layout: str,
        questions: Sequence[str] | None = None,
        *,
        scales: Sequence[Scale] | None = None,
    ) -> "CountedTasks":
        """Tasks from a table of counts. The other parameters are those of `Tasks`.

        Parameters
        ----------
        counts
            Shape (..., n_orders, n_outcomes), with level 0 ("no") first in each digit.
        layout
            Which answer is the most significant digit: "asked" for the first one given, "question"
            for question 0's. Both circulate, and a mix-up looks like an order effect.

        >>> Tasks.from_counts([[1, 0]], [[1, 2, 3, 4]], layout="question").counts.tolist()
        [[1, 3, 2, 4]]
        """
        if layout not in ("asked", "question"):
            raise ValueError(f"layout must be 'asked' or 'question', got {layout!r}")
        orders, questions, scales = design(orders, questions, scales)
        levels = [scale.n_levels for scale in scales]
        table = whole(tables.checked(counts, "counts", orders, levels))
        if layout == "question":
            index = np.broadcast_to(tables.question_columns(orders, levels), table.shape)
            table = np.take_along_axis(table, index, axis=-1)
        return CountedTasks(orders, tables.filled_cells(table, orders, levels), questions, scales)

    @staticmethod
    def from_answers(
        orders: Rows,
        answers: Rows,
        questions: Sequence[str] | None = None,
        counts: ArrayLike | None = None,
        *,
        scales: Sequence[Scale] | None = None,
        weights: ArrayLike | None = None,
        cut_short: ArrayLike | None = None,
        left_out: Iterable[LeftOut] = (),
        notes: Iterable[str] = (),
        coding: Mapping[str, object] | None = None,
    ) -> "CountedTasks":
        """Tasks from a row for each respondent. `questions` and `scales` are as in `Tasks`.

        People with no answer at all, or with a weight of 0, are added to those left out.

        Parameters
        ----------
        orders
            Each respondent's order, or one that all share. They may differ in length.
        answers
            Levels as asked (1 is yes), and None, NaN, NA, a mask or `UNANSWERED` for no answer.
            Somebody who stopped has their whole order, and no answers at its end.
        counts
            How many people each row stands for.
        weights
            The survey weight of each of those people.
        cut_short
            Whether the respondent stopped and the rest of their order is not known.
        left_out, notes, coding
            For the report: who is not among the rows, remarks, and how the file was read.

        >>> Tasks.from_answers([[0, 1], [0, 1], [1, 0]], [[0, 1], [0, 1], [1, 1]]).counts.tolist()
        [[0, 2, 0, 0], [0, 0, 0, 1]]
        """
        asked, given = respondents.as_rows(orders, answers)
        asked, questions, scales = design(asked, questions, scales)
        given = padding.padded_answers(given, asked, [len(scale.labels) for scale in scales])
        asked, responses, weight_sums, is_cut, dropped = respondents.as_cells(
            asked, given, counts, weights, cut_short
        )
        left_out = [*left_out, *dropped]
        return CountedTasks(
            asked, responses, questions, scales, weight_sums, is_cut, left_out, notes, coding
        )

    @staticmethod
    def from_tidy(
        respondent: ArrayLike,
        position: ArrayLike,
        question: ArrayLike,
        answer: ArrayLike,
        *,
        questions: Sequence[str],
        scales: Sequence[Scale] | None = None,
        weight: ArrayLike | None = None,
        count: ArrayLike | None = None,
        cut_short: ArrayLike | None = None,
        left_out: Iterable[LeftOut] = (),
        notes: Iterable[str] = (),
        coding: Mapping[str, object] | None = None,
    ) -> "CountedTasks":
        """Tasks from columns with a row for each question that somebody was asked, in any order.

        Parameters
        ----------
        respondent
            Whose row it is.
        position
            Numbers that put a respondent's rows in the order asked.
        question
            An index into `questions`.
        answer
            A level's number. None, NaN, NA, a mask or any negative number means no answer.
        weight, count, cut_short
            As in `from_answers`, like the rest. Each is the same in all of a respondent's rows.

        >>> Tasks.from_tidy([5, 5, 8], [2, 1, 1], [0, 1, 0], [1, 0, 1], questions=["A", "B"]).orders
        array([[ 1,  0],
               [ 0, -1]])
        """
        rows = TidyRows(respondent, position)
        orders, answers = rows.orders(question, len(questions)), rows.answers(answer)
        count, weight = rows.shared(count, "count"), rows.shared(weight, "weight")
        cut_short = rows.shared(cut_short, "cut_short")
        del rows  # as large as the input
        return Tasks.from_answers(
            orders,
            answers,
            questions,
            count,
            scales=scales,
            weights=weight,
            cut_short=cut_short,
            left_out=left_out,
            notes=notes,
            coding=coding,
        )

    def select(self, rows: ArrayLike) -> "Tasks":
        """The tasks of the orders at the given row numbers."""
        rows = self._rows(rows)
        orders = self.orders[..., rows, :]
        table = self.distributions[..., rows, : padding.table_width(orders, self.levels)]
        return Tasks(orders, table, self.questions, scales=self.scales)

    def split(
        self, n_train: int, n_test: int | None = None, rng: Rng = None
    ) -> "tuple[Tasks, Tasks]":
        """Random training orders, and test orders held out from them (by default, all the rest)."""
        n_train = checks.count(n_train, "n_train")
        n_test = max(len(self) - n_train, 1) if n_test is None else checks.count(n_test, "n_test")
        if n_train + n_test > len(self):
            raise ValueError(
                f"cannot take {n_train} training and {n_test} test orders from {len(self)} orders"
            )
        rows = np.random.default_rng(rng).permutation(len(self))
        return self.select(rows[:n_train]), self.select(rows[n_train : n_train + n_test])

    def draw(self, shots: int, rng: Rng = None) -> "CountedTasks":
        """The counts of `shots` simulated respondents for each order."""
        p = value(self.distributions)
        counts = np.random.default_rng(rng).multinomial(
            checks.count(shots, "shots"), p / p.sum(axis=-1, keepdims=True)
        )
        return Tasks.from_counts(self.orders, counts, "asked", self.questions, scales=self.scales)


class CountedTasks(Tasks):
    """People's answers, from `Tasks.from_counts`, `from_answers` or `from_tidy`, which check them.

    Attributes
    ----------
    responses
        The cells that are not empty: each one's order, answers and number of people.
    weights, squared_weights
        For each cell, the sum of its people's survey weights and of their squares. Unless
        `is_weighted`, both are the number of people. `distributions` uses the weights.
    totals
        The number of respondents of each order.
    cut_short
        For each order, whether it is only the start of what its respondents were assigned.
    left_out, left_out_by_order
        The number of people left out for each reason, and the same by order.
    notes, coding
        Remarks, and the options with which the file was read.
    doubts
        What the reader saw of dropout that these answers no longer show. `analyse` allows for it.

    >>> tasks = Tasks.from_answers([0], [[0], [1], [1], [None]], weights=[4, 1, 3, 1])
    >>> tasks.distributions.tolist(), tasks.squared_weights.tolist(), tasks.left_out
    ([[0.5, 0.5]], [16.0, 10.0], {'no answers': 1})
    """

    #: If the reader merged answers: the tasks before that, and after it cell for cell.
    unmerged: "tuple[CountedTasks, CountedTasks] | None" = None

    def __init__(
        self,
        orders: Array,
        responses: Responses,
        questions: Sequence[str],
        scales: Sequence[Scale],
        weight_sums: tuple[Array, Array] | None = None,
        cut_short: Array | None = None,
        left_out: Iterable[LeftOut] = (),
        notes: Iterable[str] = (),
        coding: Mapping[str, object] | None = None,
    ) -> None:
        length = (orders >= 0).sum(axis=-1).max()
        orders, (order, answers, counts) = frozen(orders[..., :length]), responses
        self.responses = Responses(*map(frozen, (order, answers[:, :length], counts)))
        self.is_weighted = weight_sums is not None
        self.weights, self.squared_weights = map(frozen, weight_sums or (counts * 1.0,) * 2)
        levels = [scale.n_levels for scale in scales]
        shares = partial(
            tables.shares, orders, levels, self.responses._replace(counts=self.weights)
        )
        super().__init__(orders, shares, questions, scales=scales)
        self.totals = frozen(whole(sums(counts, order, len(self))))
        if not self.totals.all():
            raise ValueError("counts has an order that nobody answered; leave that order out")
        self.cut_short = frozen(np.zeros(len(self), bool) if cut_short is None else cut_short)
        self.left_out_by_order, self.notes = tuple(LeftOut(*x) for x in left_out), list(notes)
        self.coding, self.doubts = dict(coding or {}), Doubts()

    @cached_property
    def counts(self) -> Array:
        """Respondents in each cell, as asked and unweighted: shape (..., n_orders, n_outcomes)."""
        return frozen(tables.table(self.orders, self.levels, self.responses))

    @cached_property
    def is_complete(self) -> bool:
        return tables.is_complete(self.orders, self.responses)

    @property
    def left_out(self) -> dict[str, int]:
        """The number of people left out for each reason."""
        return totals_by_reason(self.left_out_by_order)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return self.totals.shape[:-1]

    @cached_property
    def saturated_log_probability(self) -> Array:
        """log P of each cell if nothing constrains P: the log of its weighted share of its order.

        Where answers are missing, P is a product over the answers given. Each factor is the share
        of that answer among those who had the same history and answered. If some orders were cut
        short, a history holds only the questions so far, and otherwise the whole order.
        """
        order, answers, _ = self.responses
        if self.is_complete and not self.cut_short.any():
            return frozen(log_shares(self.weights, order))
        group = np.zeros_like(order) if self.cut_short.any() else order
        return frozen(stepwise_log_shares(group, self.orders[order], answers, self.weights))

    def cells(self) -> tuple[Array, Array, Array]:
        return self.responses.order, self.responses.answers, self.weights

    def select(self, rows: ArrayLike) -> "CountedTasks":
        return self._part(self._rows(rows), self.responses.counts)

    def recounted(self, counts: ArrayLike) -> "CountedTasks":
        """The same cells with other numbers of people: a resample, or a fold.

        Parameters
        ----------
        counts
            Shape (..., n_cells). Each person gets the mean weight of their cell. Cells and orders
            that have nobody are dropped.

        >>> Tasks.from_answers([[0], [1]], [[0], [1]]).recounted([0, 5]).counts.tolist()
        [[0, 5]]
        """
        counts = whole(checks.reals(padding.unmasked(counts, "counts"), "counts"))
        if counts.shape[-1:] != (order := self.responses.order).shape or not counts.any():
            raise ValueError(f"counts must put people in {len(order)} cells, got {counts.shape}")
        return self._part(np.unique(order[counts.reshape(-1, len(order)).any(axis=0)]), counts)

    def _part(self, rows: Array, counts: Array) -> "CountedTasks":
        (order, answers, before), place = self.responses, np.full(len(self), -1)
        place[rows] = np.arange(len(rows))
        kept = (place[order] >= 0) & counts.reshape(-1, len(order)).any(axis=0)
        responses = Responses(place[order[kept]], answers[kept], counts[..., kept])
        ratio = (counts / np.maximum(before, 1))[..., kept]
        weights = self.weights[..., kept] * ratio, self.squared_weights[..., kept] * ratio
        part = CountedTasks(
            self.orders[..., rows, :],
            responses,
            self.questions,
            self.scales,
            weights if self.is_weighted else None,
            self.cut_short[rows],
            notes=self.notes,
            coding=self.coding,
        )
        part.doubts = self.doubts
        return part

    def _source(self) -> str:
        return f"{self.totals.sum():,} respondents" + ", weighted" * self.is_weighted
