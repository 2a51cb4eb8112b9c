"""People's answers as a list of cells: the distinct pairs of an order and its answers."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, sum_by_index
from noe_ref.core.orders import distinct_rows
from noe_ref.data.padding import distinct_padded, unmasked

#: Pairs of a question's name and the label of one of its levels.
Codes: TypeAlias = tuple[tuple[str, str], ...]


class Responses(NamedTuple):
    """The cells of a count table that are not empty. Nothing here grows as 2^L.

    >>> import noe_ref as noe
    >>> order, answers, counts = noe.Tasks.from_answers([1, 0], [[0, 1], [0, 1]]).responses
    >>> order.tolist(), answers.tolist(), counts.tolist()
    ([0], [[0, 1]], [2])
    """

    order: Array  # (n_cells,): the row of `Tasks.orders`
    answers: Array  # (n_cells, L): levels as asked, or UNANSWERED
    counts: Array  # (..., n_cells): how many respondents


class LeftOut(NamedTuple):
    """People who are not among the respondents: why, their order if it is known, and how many.

    >>> LeftOut("a preview", None, 3).people
    3
    """

    reason: str
    order: tuple[int, ...] | None
    people: int


class Doubts(NamedTuple):
    """What a reader saw that could make the orders differ with no order effect.

    Attributes
    ----------
    dropouts
        How many people stopped partway and are left out, so that no weights can make up for them.
    codes
        Levels that may be codes for a break-off, such as 99, since no option explains them.
    sway
        About the most standard errors by which leaving out the dropouts can move a test, to judge
        by how unlike the respondents they had answered. None if their answers are not known.

    >>> Doubts(codes=(("Trust", "99"),)).dropouts
    0
    """

    dropouts: int = 0
    codes: Codes = ()
    sway: float | None = None


def totals_by_reason(left_out: Iterable[LeftOut]) -> dict[str, int]:
    total = Counter[str]()
    for reason, _, people in left_out:
        total[reason] += people
    return dict(total)


def distinct_orders(orders: Array, cut_short: Array) -> tuple[Array, Array, Array]:
    """The distinct orders, whether each was cut short, and each respondent's place among them."""
    distinct, place = distinct_padded(orders)
    pairs, place = distinct_rows(np.column_stack([place, cut_short]))
    return distinct[pairs[:, 0]], pairs[:, 1] > 0, place


def distinct_cells(order: Array, answers: Array) -> tuple[Array, Array, Array]:
    """The order and the answers of each distinct cell, and each respondent's cell."""
    patterns, pattern = distinct_padded(answers)
    cells, cell = distinct_rows(np.column_stack([order, pattern]))
    return cells[:, 0], patterns[cells[:, 1]], cell


def left_out_by_order(reason: str, orders: Array, counts: Array) -> list[LeftOut]:
    """A record for each distinct one of these people's orders."""
    if not len(orders):
        return []
    distinct, place = distinct_padded(orders)
    return [
        LeftOut(reason, tuple(q for q in order if q >= 0), int(people))
        for order, people in zip(distinct.tolist(), np.bincount(place, counts), strict=True)
    ]


def sums(numbers: Array, group: Array, n_groups: int) -> Array:
    """The total of each group, along the last axis of `numbers`."""
    by_cell = np.moveaxis(numbers, -1, 0).astype(float)
    return np.moveaxis(sum_by_index(by_cell, group, n_groups), 0, -1)


def log_shares(weights: Array, group: Array) -> Array:
    """The logarithm of each cell's share of its group's weight, or 0 for an empty cell."""
    totals = sums(weights, group, group.max() + 1)[..., group]
    return np.log(np.divide(weights, totals, out=np.ones(totals.shape), where=weights > 0))


def stepwise_log_shares(group: Array, orders: Array, answers: Array, weights: Array) -> Array:
    """Σ_k log P(answer k | the questions and answers before it) for each cell, by counting.

    Each P is a share among those in the cell's group who had the same history and answered. No
    model gives the answers a greater likelihood, and with none missing this is `log_shares`.
    """
    total, history = np.zeros(weights.shape), group
    for question, answer in zip(orders.T, answers.T, strict=True):
        asked = distinct_padded(np.column_stack([history, question]))[1]
        nodes, history = distinct_padded(np.column_stack([asked, answer]))
        answered = sums(weights * (answer >= 0), history, len(nodes))
        total += log_shares(answered, nodes[:, 0])[..., history]
    return total


def per_row(numbers: ArrayLike | None, name: str, n_rows: int) -> Array:
    """A number for each row, none negative. None gives ones."""
    array = np.ones(n_rows) if numbers is None else checks.reals(unmasked(numbers, name), name)
    if array.shape != (n_rows,) or (array < 0).any():
        raise ValueError(
            f"{name} must be {n_rows} numbers, none of them negative; "
            f"got shape {array.shape} with a least value of {array.min(initial=np.inf):g}"
        )
    return array


def whole(counts: Array) -> Array:
    """`counts` as integers."""
    wrong = counts[(counts != counts.round()) | (counts > 2**53) | (counts < 0)]
    if wrong.size:
        raise ValueError(
            f"counts must be whole numbers of respondents, got {wrong[0]:g}; proportions go in "
            "Tasks(orders, distributions), and survey weights in Tasks.from_answers(weights=)"
        )
    return counts.astype(np.int64)
