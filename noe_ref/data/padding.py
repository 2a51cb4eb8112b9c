"""Orders of unequal length, unanswered questions and unequal levels, in rectangular arrays.

A short order is padded on the right with `NOT_ASKED`. An answer that is missing, or that stands
under padding, is `UNANSWERED`. A table of distributions is as wide as its widest order, and the
rows of narrower orders end in zeros.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, Nested
from noe_ref.core.orders import as_orders, distinct_rows

NOT_ASKED = -1
#: Not -1, so that answers coded as the eigenvalues ±1 are refused, and not taken as missing.
UNANSWERED = -9

#: An array, or rows that may differ in length and may hold None.
Rows: TypeAlias = Nested | Sequence[Sequence[int | None]] | Sequence[int | None]


def padded_orders(orders: Rows, n_questions: int | None, name: str = "orders") -> Array:
    """Orders as a checked array (..., n_orders, L).

    >>> padded_orders([[0, 1], [1]], 2).tolist()
    [[0, 1], [1, -1]]
    """
    array = rectangular(orders, NOT_ASKED, name)
    if array.dtype.kind != "i" or array.ndim < 2 or not array.size or array.min() != NOT_ASKED:
        return as_orders(array, n_questions, name)
    padding = array == NOT_ASKED
    if padding[..., 0].any() or (padding[..., :-1] > padding[..., 1:]).any():
        raise ValueError(
            f"{name} holds the negative index -1 before a question or in place of one; "
            "it may only pad the end of a short order"
        )
    checks.integers(array.max(), name, n_questions)
    return array.astype(np.intp, copy=False)


def padded_answers(answers: Rows, orders: Array, levels: Sequence[int]) -> Array:
    """Checked answers to `orders`, of the same shape, in a narrow signed type.

    `levels[q]` is the number of answers that can be recorded for question q.

    >>> padded_answers([[1, None], [2]], np.array([[0, 1], [1, -1]]), (2, 3)).tolist()
    [[1, -9], [2, -9]]
    """
    array = rectangular(answers, UNANSWERED, "answers")
    if array.dtype.kind not in "biu":
        array = checks.reals(array, "answers")
    array, sizes = np.broadcast_arrays(array, np.array([*levels, 0], answer_type(levels))[orders])
    wrong = ((array < 0) | (array >= sizes)) & (array != UNANSWERED)
    if array.dtype.kind == "f":
        wrong |= array != array.round()
    if wrong.any():
        size, found = sizes[wrong][0], array[wrong][0]
        allowed = {0: "None for a lead-in or a question not asked", 2: "0 for no and 1 for yes"}
        raise ValueError(
            f"answers must be {allowed.get(size, f'levels from 0 to {size - 1}')}, got {found:g}; "
            "None marks a missing answer, and scales= or levels= allows more than two"
        )
    return array.astype(sizes.dtype)


def answer_type(levels: Sequence[int]) -> np.dtype[Any]:
    """The narrowest signed integer type that holds every answer and every number of levels."""
    return np.min_scalar_type(-max(levels) - 1)


def rectangular(rows: Any, fill: int, name: str) -> Array:
    """`rows` as an array, with `fill` in each gap and at the end of each short row.

    A gap is None, NaN, pandas' NA or a masked entry.
    """
    problem = f"{name} must be rectangular, or a list of flat rows"
    if _is_masked(rows):
        rows = _filled(rows, fill)
    try:
        array = np.asarray(rows)
    except ValueError:
        try:
            length = max(map(len, rows))
            array = np.array([[*row, *[fill] * (length - len(row))] for row in rows])
        except (TypeError, ValueError):
            raise ValueError(problem) from None
    if array.dtype == object:
        if array.ndim == 1 and array.size and np.ndim(array[0]):  # a row in each cell
            return rectangular(list(array), fill, name)
        entries = [fill if x is None or type(x).__name__ == "NAType" else x for x in array.flat]
        try:
            array = np.array(entries).reshape(array.shape)
        except ValueError:
            raise ValueError(problem) from None
    return np.where(np.isnan(array), fill, array) if array.dtype.kind == "f" else array


def unmasked(numbers: Any, name: str) -> Any:
    """`numbers`, in which a gap has no meaning. NumPy would read the values under a mask."""
    if _is_masked(numbers):
        raise ValueError(f"{name} has masked entries; fill them in, or leave out their rows")
    return numbers


def _is_masked(x: Any) -> bool:
    if isinstance(x, list | tuple):
        return not {int, float}.issuperset(map(type, x)) and any(map(_is_masked, x))
    return isinstance(x, np.ma.MaskedArray) and bool(np.ma.getmask(x).any())


def _filled(x: Any, fill: int) -> Any:
    """Arrays or nested lists, with `fill` for each masked entry."""
    if isinstance(x, list | tuple):
        return [_filled(part, fill) for part in x]
    if x is np.ma.masked:
        return fill
    return np.where(x.mask, np.int8(fill), x.data) if _is_masked(x) else x


def step_sizes(orders: Array, levels: Sequence[int]) -> Array:
    """The number of outcomes at each place of each order, which is 1 under padding."""
    return np.array([*levels, 1])[orders]


def table_width(orders: Array, levels: Sequence[int]) -> int:
    """The number of outcomes of the widest order.

    >>> table_width(np.array([[0, 1], [1, -1]]), (2, 3))
    6
    """
    sizes = step_sizes(orders, levels).reshape(-1, orders.shape[-1])
    return math.prod(sizes[np.log(sizes).sum(axis=1).argmax()].tolist())


def table_columns(sizes: Array, answers: Array) -> Array:
    """Where complete rows of answers stand in their distributions, given their `step_sizes`."""
    column = np.zeros((), np.intp)
    for k in range(answers.shape[-1]):
        column = column * sizes[..., k] + np.maximum(answers[..., k], 0)
    return column


def table_answers(orders: Array, levels: Sequence[int], columns: Array) -> Array:
    """The answers at one column of each order's distribution: the inverse of `table_columns`."""
    sizes, answers = step_sizes(orders, levels), np.empty(orders.shape, answer_type(levels))
    for k in reversed(range(orders.shape[-1])):
        columns, answers[..., k] = np.divmod(columns, sizes[..., k])
    answers[orders == NOT_ASKED] = UNANSWERED
    return answers


def alike(orders: Array, levels: Sequence[int]) -> list[tuple[Array, tuple[int, ...]]]:
    """Groups of orders with the same outcomes at each step: their row numbers, and those sizes.

    >>> [(rows.tolist(), sizes) for rows, sizes in alike(np.array([[0, 1], [1, -1]]), (2, 3))]
    [([0], (2, 3)), ([1], (3,))]
    """
    if len(set(levels)) == 1 and NOT_ASKED not in orders[..., -1]:
        return [(np.arange(orders.shape[-2]), (levels[0],) * orders.shape[-1])]
    sizes = np.array([*levels, 0])[orders].reshape(-1, *orders.shape[-2:])
    if (sizes != sizes[0]).any():
        raise ValueError(
            "in a batch of orders, each row must have the same length and levels in every trial; "
            "pass the trials one at a time"
        )
    distinct, group = distinct_rows(sizes[0])
    shapes = (tuple(filter(None, row)) for row in distinct.tolist())
    return list(zip(members(group), shapes, strict=True))


def earlier_askings(orders: Array) -> Array:
    """For each place of each order, how often its question has been asked already; 0 for padding.

    >>> earlier_askings(np.array([[0, 1, 0, -1, -1]])).tolist()
    [[0, 0, 1, 0, 0]]
    """
    times = np.zeros_like(orders)
    if asks_twice(orders):
        ranking, place = np.argsort(orders, axis=1, kind="stable"), np.arange(orders.shape[1])
        is_new = np.diff(np.take_along_axis(orders, ranking, axis=1), axis=1, prepend=-2) != 0
        run_start = np.maximum.accumulate(place * is_new, axis=1)
        np.put_along_axis(times, ranking, place - run_start, axis=1)
    return times * (orders >= 0)


def asks_twice(orders: Array) -> bool:
    """Whether some order asks a question more than once."""
    ranked = np.sort(orders)
    return bool(((ranked[..., 1:] == ranked[..., :-1]) & (ranked[..., 1:] >= 0)).any())


def members(group: Array) -> list[Array]:
    """For each group number from 0 up, the rows that have it."""
    return np.split(np.argsort(group, kind="stable"), np.bincount(group).cumsum()[:-1])


def distinct_padded(rows: Array) -> tuple[Array, Array]:
    """`distinct_rows` for padded orders or answers."""
    distinct, place = distinct_rows(np.maximum(rows, -1) + 1)
    example = np.empty(len(distinct), np.intp)
    example[place] = np.arange(len(rows))
    return rows[example], place
