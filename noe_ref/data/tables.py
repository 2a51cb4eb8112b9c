"""Dense tables (..., n_orders, n_outcomes), and the way between them and lists of cells."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, value
from noe_ref.data.padding import (
    alike,
    step_sizes,
    table_answers,
    table_columns,
    table_width,
    unmasked,
)
from noe_ref.data.responses import Responses


def checked(numbers: ArrayLike, name: str, orders: Array, levels: Sequence[int]) -> Array:
    """A table for these orders, with no negative entry, broadcast to their trials."""
    array, width = checks.reals(unmasked(numbers, name), name), table_width(orders, levels)
    if array.shape[-2:] != (orders.shape[-2], width):
        raise ValueError(
            f"{name} must have a row for each of the {orders.shape[-2]} orders and a column for "
            f"each of the {width} sequences of answers, got shape {array.shape}"
        )
    if value(array).min() < 0:
        raise ValueError(f"{name} must not be negative, got {value(array).min():g}")
    batch = checks.batch_shape(orders=orders.shape[:-2], **{name: array.shape[:-2]})
    for rows, sizes in alike(orders, levels):
        if value(array)[..., rows, math.prod(sizes) :].any():
            raise ValueError(
                f"{name} must hold zeros past column {math.prod(sizes) - 1} for an order whose "
                f"questions have {sizes} levels"
            )
    return array if batch == array.shape[:-2] else array * np.ones((*batch, 1, 1))


def filled_cells(numbers: Array, orders: Array, levels: Sequence[int]) -> Responses:
    """The cells of a table that some trial fills."""
    order, column = np.nonzero(numbers.reshape(-1, *numbers.shape[-2:]).any(axis=0))
    answers = table_answers(_first_trial(orders)[order], levels, column)
    return Responses(order, answers, numbers[..., order, column])


def is_complete(orders: Array, cells: Responses) -> bool:
    """Whether every question that was asked has an answer."""
    return bool(((cells.answers >= 0) == (_first_trial(orders) >= 0)[cells.order]).all())


def table(orders: Array, levels: Sequence[int], cells: Responses) -> Array:
    """The inverse of `filled_cells`."""
    fix = "use tasks.responses, which lists only the cells that are not empty"
    if not is_complete(orders, cells):
        raise ValueError(f"some questions went unanswered, so these tasks form no table; {fix}")
    (n_orders, length), (order, answers, numbers) = orders.shape[-2:], cells
    shape = (*numbers.shape[:-1], n_orders, table_width(orders, levels))
    what = f"a table of {n_orders} orders of {length} answers"
    limits.PROBABILITIES.check(math.prod(shape), what, fix)
    result, sizes = np.zeros(shape, numbers.dtype), step_sizes(_first_trial(orders), levels)
    result[..., order, table_columns(sizes[order], answers)] = numbers
    return result


def shares(orders: Array, levels: Sequence[int], cells: Responses) -> Array:
    """`table`, with each row scaled to sum to 1."""
    weights = table(orders, levels, cells)
    return weights / weights.sum(axis=-1, keepdims=True)


def question_columns(orders: Array, levels: Sequence[int]) -> Array:
    """Where each as-asked outcome stands by question: shape (..., n_orders, n_outcomes).

    >>> question_columns(np.array([[1, 0]]), (2, 3)).tolist()
    [[0, 3, 1, 4, 2, 5]]
    """
    width = table_width(orders, levels)
    columns = np.tile(np.arange(width), (*orders.shape[:-1], 1))
    for rows, sizes in alike(orders, levels):
        ranking = np.argsort(orders[..., rows, : len(sizes)], kind="stable")
        ranked = np.array(sizes)[ranking]
        place_values = np.take_along_axis(
            math.prod(sizes) // ranked.cumprod(axis=-1), np.argsort(ranking), axis=-1
        )
        index = np.zeros((*ranking.shape[:-1], 1), np.intp)
        for k in reversed(range(len(sizes))):
            steps = [index + x * place_values[..., k, None] for x in range(sizes[k])]
            index = np.concatenate(steps, axis=-1)
        columns[..., rows, : math.prod(sizes)] = index
    return columns


def _first_trial(orders: Array) -> Array:
    """All trials' orders have the same lengths and levels, so one shows the table's layout."""
    return orders.reshape(-1, *orders.shape[-2:])[0]
