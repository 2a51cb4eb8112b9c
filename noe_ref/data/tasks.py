"""Tasks: some orders of yes/no questions, and how the answers are distributed under each."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core import checks, limits, outcomes
from noe_ref.core.autodiff import Array, Rng, take, traced, value
from noe_ref.core.orders import as_orders, distinct_rows


class Responses(NamedTuple):
    """The cells of a count table that are not empty. Nothing here is 2^L wide."""

    order: Array  # (n_cells,): the row of `Tasks.orders`
    answers: Array  # (n_cells, L): bits, as asked
    counts: Array  # (n_cells,): how many respondents


class Tasks:
    """Orders (..., n_orders, L) and their exact distributions (..., n_orders, 2^L), as asked.

    Leading axes are a batch of trials. Data from respondents comes through `from_counts` or
    `from_answers`. `questions` names the questions, by default "Q0", "Q1" and so on.

    >>> Tasks([[0, 1], [1, 0]], [[0.5, 0.5, 0, 0], [0.25] * 4])
    <Tasks: 2 questions, 2 orders, exact>
    """

    def __init__(
        self, orders: Any, distributions: Any, questions: Sequence[str] | None = None
    ) -> None:
        self._set_orders(orders, questions)
        table = self._table(distributions, "distributions")
        error = abs(value(table).sum(axis=-1) - 1).max()
        if error > 1e-3:  # published proportions are rounded
            raise ValueError(
                f"each row of distributions must sum to 1, but one is off by {error:.3g}; "
                "for counts use Tasks.from_counts"
            )
        self._distributions = _frozen(table)

    @staticmethod
    def from_counts(
        orders: Any, counts: Any, layout: str, questions: Sequence[str] | None = None
    ) -> "CountedTasks":
        """Tasks from a table of counts (..., n_orders, 2^L), with "no" before "yes" in each digit.

        `layout` says which answer is the most significant digit: "asked" for the first one given,
        "question" for question 0's. Both circulate, and a mix-up looks like an order effect.

        >>> Tasks.from_counts([[1, 0]], [[1, 2, 3, 4]], layout="question").counts.tolist()
        [[1, 3, 2, 4]]
        """
        return CountedTasks(orders, counts, layout, questions)

    @staticmethod
    def from_answers(
        orders: Any, answers: Any, questions: Sequence[str] | None = None, counts: Any = None
    ) -> "CountedTasks":
        """Tasks from a row for each respondent: their order, and their answers as asked (1 = yes).

        `orders` may be one order that all share, and `counts` says how many respondents each row
        stands for. Nothing 2^L wide is built unless `counts` or `distributions` is read.

        >>> Tasks.from_answers([[0, 1], [0, 1], [1, 0]], [[0, 1], [0, 1], [1, 1]]).counts.tolist()
        [[0, 2, 0, 0], [0, 0, 0, 1]]
        """
        return AnsweredTasks(orders, answers, questions, counts)

    @property
    def distributions(self) -> Array:
        """The share of each sequence of answers, as asked: shape (..., n_orders, 2^L)."""
        return self._distributions

    @property
    def counts(self) -> Array | None:
        """Respondents in each cell, as asked; None when the distributions are exact."""
        return None

    @property
    def n_questions(self) -> int:
        return len(self.questions)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return self.distributions.shape[:-2]

    def __len__(self) -> int:
        return self.orders.shape[-2]

    def by_question(self) -> Array:
        """`distributions` with question 0 most significant, in which layout orders compare."""
        inverse = np.argsort(outcomes.question_index(self.orders), axis=-1)
        table = self.distributions
        rows = np.arange(0, table.size, table.shape[-1]).reshape(*table.shape[:-1], 1)
        return take(table.ravel(), rows + inverse)

    def select(self, rows: Any) -> "Tasks":
        """The tasks of the orders at the given row numbers."""
        rows = self._rows(rows)
        return Tasks(self.orders[..., rows, :], self.distributions[..., rows, :], self.questions)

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
        return CountedTasks(self.orders, counts, "asked", self.questions)

    def __repr__(self) -> str:
        batch = f", batch {self.batch_shape}" if self.batch_shape else ""
        return f"<Tasks: {self.n_questions} questions, {len(self)} orders, {self._source()}{batch}>"

    def _source(self) -> str:
        return "exact"

    def _set_orders(self, orders: Any, questions: Sequence[str] | None) -> None:
        self.orders = _frozen(as_orders(orders, None if questions is None else len(questions)))
        if questions is None:
            limits.ORDERS.check(self.orders.max(), "orders", "number the questions from 0")
            questions = [f"Q{k}" for k in range(self.orders.max() + 1)]
        self.questions = tuple(map(str, questions))
        if len(set(self.questions)) < len(self.questions):
            raise ValueError(f"questions must have distinct names, got {self.questions}")

    def _table(self, table: Any, name: str) -> Array:
        table = checks.reals(table, name)
        n_orders, length = self.orders.shape[-2:]
        if table.shape[-2:] != (n_orders, 2**length):
            raise ValueError(
                f"{name} must have a row for each of the {n_orders} orders and 2^{length} columns, "
                f"got shape {table.shape}"
            )
        if value(table).min() < 0:
            raise ValueError(f"{name} must not be negative, got {value(table).min():g}")
        batch = checks.batch_shape(orders=self.orders.shape[:-2], **{name: table.shape[:-2]})
        return table if batch == table.shape[:-2] else table * np.ones((*batch, 1, 1))

    def _rows(self, rows: Any) -> Array:
        rows = checks.integers(rows, "rows", len(self))
        if rows.ndim != 1 or not rows.size or len(np.unique(rows)) < rows.size:
            raise ValueError(f"rows must list one or more distinct row numbers, got {rows}")
        return rows


class CountedTasks(Tasks):
    """Tasks observed on respondents. Made by `Tasks.from_counts` and `Tasks.from_answers`."""

    def __init__(
        self, orders: Any, counts: Any, layout: str, questions: Sequence[str] | None
    ) -> None:
        if layout not in ("asked", "question"):
            raise ValueError(f"layout must be 'asked' or 'question', got {layout!r}")
        self._set_orders(orders, questions)
        table = _whole(self._table(counts, "counts"))
        if layout == "question":
            index = np.broadcast_to(outcomes.question_index(self.orders), table.shape)
            table = np.take_along_axis(table, index, axis=-1)
        if not table.sum(axis=-1).all():
            raise ValueError("counts has an order that nobody answered; leave that order out")
        self._counts = _frozen(table)

    @property
    def counts(self) -> Array:
        return self._counts

    @cached_property
    def distributions(self) -> Array:
        return _frozen(self.counts / self.totals[..., None])

    @cached_property
    def totals(self) -> Array:
        """The number of respondents of each order: shape (..., n_orders)."""
        return _frozen(self.counts.sum(axis=-1))

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return self.totals.shape[:-1]

    @cached_property
    def responses(self) -> Responses:
        """The cells that are not empty, for likelihoods of any length of order."""
        if self.batch_shape:
            raise ValueError(f"responses needs one table, not a batch {self.batch_shape} of them")
        order, cell = np.nonzero(self.counts)
        answers = outcomes.digits(cell, [2] * self.orders.shape[-1]).astype(np.uint8)
        return Responses(_frozen(order), _frozen(answers), _frozen(self.counts[order, cell]))

    def select(self, rows: Any) -> "CountedTasks":
        rows = self._rows(rows)
        orders, counts = self.orders[..., rows, :], self.counts[..., rows, :]
        return CountedTasks(orders, counts, "asked", self.questions)

    def _source(self) -> str:
        return f"{self.totals.sum():,} respondents"


class AnsweredTasks(CountedTasks):
    """Counted tasks that hold their responses, and build the table only when it is read."""

    def __init__(
        self, orders: Any, answers: Any, questions: Sequence[str] | None, counts: Any
    ) -> None:
        answers, orders = checks.bits(answers, "answers"), checks.integers(orders, "orders")
        if answers.ndim != 2 or orders.shape not in (answers.shape, answers.shape[1:]):
            raise ValueError(
                "orders and answers must each have a row for each respondent, "
                f"got shapes {orders.shape} and {answers.shape}"
            )
        orders = np.broadcast_to(orders, answers.shape)
        weights = np.ones(len(answers)) if counts is None else checks.reals(counts, "counts")
        if weights.shape != (len(answers),) or (weights < 0).any():
            raise ValueError(f"counts must be {len(answers)} numbers, none of them negative")
        kept = _whole(weights) > 0
        if not kept.any() or not answers.size:
            raise ValueError("answers must hold at least one respondent's answer")
        if not kept.all():
            orders, answers, weights = orders[kept], answers[kept], weights[kept]
        distinct, order = distinct_rows(orders)
        self._set_orders(distinct, questions)
        keys = np.column_stack([order.astype(np.uint32)[:, None].view(np.uint8), answers])
        cells, cell = distinct_rows(keys)
        self.responses = Responses(
            _frozen(cells[:, :4].copy().view(np.uint32)[:, 0].astype(np.intp)),
            _frozen(cells[:, 4:]),
            _frozen(_whole(np.bincount(cell, weights))),
        )
        self.totals = _frozen(_whole(np.bincount(order, weights)))

    @cached_property
    def counts(self) -> Array:
        n_orders, length = self.orders.shape
        limits.PROBABILITIES.check(
            n_orders * math.prod([2.0] * length),
            f"a table of {n_orders} orders of {length} answers",
            "use tasks.responses, which lists only the cells that are not empty",
        )
        order, answers, counts = self.responses
        table = np.zeros((n_orders, 2**length), np.int64)
        table[order, outcomes.flat_index(answers, [2] * length)] = counts
        table.flags.writeable = False
        return table

    def select(self, rows: Any) -> CountedTasks:
        place = np.full(len(self), -1)
        place[self._rows(rows)] = np.arange(len(rows))
        order, answers, counts = self.responses
        cells = np.argsort(place[order], kind="stable")[(place[order] < 0).sum() :]
        return AnsweredTasks(
            self.orders[order[cells]], answers[cells], self.questions, counts[cells]
        )


def _whole(counts: Array) -> Array:
    wrong = counts[(counts != counts.round()) | (counts > 2**53)]
    if wrong.size:
        raise ValueError(
            f"counts must be whole numbers of respondents, got {wrong[0]:g}; "
            "proportions go in Tasks(orders, distributions), and weights are not supported"
        )
    return counts.astype(np.int64)


def _frozen(array: Array) -> Array:
    """A read-only copy, so that neither the caller nor the tasks can change the other's data."""
    if traced(array):
        return array
    copy = np.array(array)
    copy.flags.writeable = False
    return copy
