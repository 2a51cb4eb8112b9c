"""How a model is evaluated on checked input: in batches, and in pieces that fit in memory."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, anp
from noe_ref.data import padding
from noe_ref.models import chunking, defaults
from noe_ref.models.chunking import ArrayFunction, Group, in_pieces
from noe_ref.models.defaults import Shape
from noe_ref.models.gaps import has_gaps

#: The number of outcomes of every question, or of each.
Levels: TypeAlias = int | Sequence[int]


class Footprint(NamedTuple):
    """About how many numbers an evaluation holds for one trial. It sets the size of the pieces."""

    per_outcome: int = 2  # of a distribution
    per_answer: int = 8
    per_answer_with_gaps: int = 32
    per_order: int = 0  # of a distribution, whatever its length


class Evaluator(ABC):
    """The part of `Model` that works on checked input, and that a subclass overrides for speed.

    `predictor` and `scorer` sort the orders or respondents into groups that are alike, and cut
    those into pieces. Each piece goes to a `prepare_` method. A `batch` is the shape of the
    parameters' leading axes.
    """

    n_questions: int
    levels: Levels = 2

    @property
    def question_levels(self) -> tuple[int, ...]:
        """The number of outcomes of each question."""
        levels = self.levels
        return (levels,) * self.n_questions if isinstance(levels, int) else tuple(levels)

    @property
    def most_levels(self) -> int:
        """The greatest number of outcomes of a question."""
        return self.levels if isinstance(self.levels, int) else max(self.levels)

    def sizes(self, orders: Array) -> Shape:
        """The number of outcomes at each place of the orders given to `prepare_distributions`."""
        levels = self.question_levels
        return tuple(levels[question] for question in orders.flat[: orders.shape[-1]])

    def predictor(self, orders: Array, batch: Shape = ()) -> ArrayFunction:
        """`distributions` of checked orders, as a function of checked parameters, for loops."""
        tables = self._tables(orders, batch)
        return lambda params: tables(self.encode(params))

    def scorer(self, orders: Array, answers: Array, batch: Shape = ()) -> ArrayFunction:
        """`log_probability` of checked rows, as a function of checked parameters, for loops."""
        copies = math.prod(checks.batch_shape(params=batch, orders=orders.shape[:-2]))
        size, gaps, footprint = copies * orders.shape[-1], has_gaps(answers), self.footprint()
        limits.ANSWERS.check(size * len(gaps), "log_probability", "score fewer at a time")

        def prepare(rows: Array) -> ArrayFunction:
            method = self.prepare_with_gaps if gaps[rows[0]] else self.prepare_log_probability
            return method(orders[..., rows, :], answers[..., rows, :], batch)

        groups = [
            Group(np.flatnonzero(~gaps), size * footprint.per_answer, prepare),
            Group(np.flatnonzero(gaps), size * footprint.per_answer_with_gaps, prepare),
        ]
        score = in_pieces(groups, -1, self)
        return lambda params: score(self.encode(params))

    # What a subclass may override for speed. Work that depends only on the orders goes in the body
    # of a `prepare_` method, so that training does it once and not at every step.

    def encode(self, params: Array) -> Array:
        """What the methods below work from, computed once for all orders. By default `params`."""
        return params

    @abstractmethod
    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        """The map from encoded parameters, of trials `batch`, to (..., n_orders, n_outcomes).

        The orders have no padding, and at each place their questions have the same levels.
        """

    def prepare_log_probability(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        """The map from encoded parameters to (..., n_rows). Only a row's end may be unanswered."""
        levels = self.question_levels
        return defaults.summed_from_tables(self._tables, levels, orders, answers, batch)

    def prepare_with_gaps(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        """The same for rows in which any answer may be missing."""
        return Evaluator.prepare_log_probability(self, orders, answers, batch)

    def draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        """Answers (shots, L) from one set of parameters. `orders` has one row, or one a shot."""

        def table(order: Array) -> Array:
            return self._tables(order[None], ())(encoded)[0]

        return defaults.drawn_from_tables(table, self.question_levels, orders, shots, rng)

    def footprint(self) -> Footprint:
        """About how many numbers the functions above hold."""
        return Footprint()

    def order_footprint(self, length: int, width: int) -> int:
        """About how many numbers they hold for a distribution of `width` outcomes."""
        each = self.footprint()
        return width * each.per_outcome + length * each.per_answer + each.per_order

    def _sample(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        """`draw` for any padded orders, and any number of shots."""
        lengths = (orders >= 0).sum(axis=1)
        answers = np.full((shots, orders.shape[1]), padding.UNANSWERED, np.intp)
        size = orders.shape[1] * (self.footprint().per_answer if len(orders) > 1 else 1)
        step = max(chunking.PIECE // (4 * size), 256)
        for length in np.unique(lengths):
            rows = np.flatnonzero(np.broadcast_to(lengths == length, shots))
            for some in (rows[begin : begin + step] for begin in range(0, len(rows), step)):
                asked = (orders[some] if len(orders) > 1 else orders)[:, :length]
                answers[some, :length] = self.draw(encoded, asked, len(some), rng)
        return answers

    def _tables(self, orders: Array, batch: Shape) -> ArrayFunction:
        """The distributions of any padded orders, as a function of encoded parameters."""
        (n_orders, length), alike = orders.shape[-2:], padding.alike(orders, self.question_levels)
        copies = math.prod(checks.batch_shape(params=batch, orders=orders.shape[:-2]))
        width = max(math.prod(sizes) for _, sizes in alike)
        what = f"{copies * n_orders} distribution(s) of {length} answers"
        fix = "use sample or log_probability, which never list the outcomes"
        limits.PROBABILITIES.check(copies * n_orders * width, what, fix)
        size = copies * self.order_footprint(length, width)
        limits.WORK.check(n_orders * size, what, fix)

        def prepare(sizes: Shape, rows: Array) -> ArrayFunction:
            tables = self.prepare_distributions(
                orders.take(rows, axis=-2)[..., : len(sizes)], batch
            )
            return tables if math.prod(sizes) == width else lambda x: _widened(tables(x), width)

        groups = [Group(rows, size, partial(prepare, sizes)) for rows, sizes in alike]
        return in_pieces(groups, -2, self)


def _widened(table: Array, width: int) -> Array:
    zeros = np.zeros((*table.shape[:-1], width - table.shape[-1]))
    return anp.concatenate([table, zeros], axis=-1)
