"""Evaluating many orders or respondents a piece at a time, so that memory stays bounded."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, take, traced, without_tape

#: A differentiable function of one array, such as the parameters.
ArrayFunction: TypeAlias = Callable[[Array], Array]

#: About how many numbers a piece may hold.
PIECE = 64 * limits.BLOCK
#: The index arrays of a job with more numbers than this are made anew for each piece, not kept.
_MOST_KEPT = 32 * PIECE


class Group(NamedTuple):
    """Rows that are evaluated in the same way."""

    rows: Array  # their numbers, ascending
    row_size: int  # about how many numbers one of them needs
    prepare: Callable[[Array], ArrayFunction]  # from some of the rows to their function


def in_pieces(groups: Sequence[Group], axis: int, model: object) -> ArrayFunction:
    """One function for all the groups' rows, whose results stand in order along `axis`.

    A job too large for Autograd's tape is run again, piece by piece, in the backward pass. `model`
    is named in errors.

    >>> odd = Group(np.array([1]), 1, lambda rows: lambda x: -x[rows])
    >>> even = Group(np.array([0, 2]), 1, lambda rows: lambda x: x[rows])
    >>> in_pieces([odd, even], axis=-1, model="signs")(np.array([1, 2, 3])).tolist()
    [1, -2, 3]
    """
    total = sum(len(rows) * row_size for rows, row_size, _ in groups)
    pieces: list[ArrayFunction] = []
    largest = 0
    for rows, row_size, prepare in groups:
        step = max(PIECE // row_size, 1)
        for begin in range(0, len(rows), step):
            some, largest = rows[begin : begin + step], max(largest, row_size)
            pieces.append(partial(_afresh, prepare, some) if total > _MOST_KEPT else prepare(some))
    if len(pieces) == 1 and total <= limits.TRACED.most:
        return pieces[0]
    places = np.argsort(np.concatenate([group.rows for group in groups]), kind="stable")

    def evaluate(x: Array) -> Array:
        if traced(x):
            limits.TRACED.check(largest, f"one order of {model}", "use a smaller model or batch")
        is_large = total > limits.TRACED.most
        results = [without_tape(x, piece) if is_large else piece(x) for piece in pieces]
        joined = results[0] if len(results) == 1 else anp.concatenate(results, axis=axis)
        if len(groups) == 1:
            return joined
        return take(joined.swapaxes(0, axis), places).swapaxes(0, axis)

    return evaluate


def _afresh(prepare: Callable[[Array], ArrayFunction], rows: Array, x: Array) -> Array:
    return prepare(rows)(x)
