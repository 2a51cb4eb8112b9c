"""What the classical models share."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from noe_ref.core.autodiff import Array, anp, value
from noe_ref.data.padding import distinct_padded, step_sizes
from noe_ref.data.tasks import CountedTasks
from noe_ref.models.adjoints import WithPullBack, by_hand
from noe_ref.models.base import Model


class TableModel(Model):
    """A classical model whose parameters are a joint table, which grows as 2^N."""

    has_local_optima: ClassVar[bool] = False

    def reason_to_skip(self, tasks: CountedTasks) -> str:
        n = int(tasks.totals.sum())
        if (self.n_identifiable(distinct_padded(tasks.orders)[0]) or 0) <= max(n, 64):
            return ""
        return f"it has more parameters than the {n:,} respondents can pin down"


def shares_and_back(amplitudes: Array, axis: int | tuple[int, ...] = -1) -> WithPullBack:
    """θ² / Σθ² along an axis, and its pull-back."""
    squares = amplitudes * amplitudes
    total = squares.sum(axis=axis, keepdims=True)
    if not value(total).all():
        raise ValueError("params must not be all zero for a table; model.init(rng) makes a set")
    p = squares / total
    return p, lambda g: 2 * amplitudes / total * (g - (g * p).sum(axis=axis, keepdims=True))


shares = by_hand(shares_and_back)


def rate_of(angles: Array) -> Array:
    """sin²(t/2): a probability that can reach 0 and 1 at a finite t."""
    return anp.sin(angles / 2) ** 2


def previous(rows: Array) -> Array:
    """The entry before each one along the last axis, with -1 before the first."""
    return np.concatenate([np.full_like(rows[..., :1], -1), rows[..., :-1]], axis=-1)


def may_repeat(orders: Array, levels: Sequence[int]) -> Array:
    """Where a question follows one with as many levels, whose answer can therefore be repeated."""
    sizes = step_sizes(orders, levels)
    return sizes == previous(sizes)


def repeat_cases(answers: Array, can_repeat: Array) -> Array:
    """0 where the last answer cannot be repeated, 1 where this one differs from it, and else 2."""
    return can_repeat * (1 + (answers == previous(answers)))


def with_repeats(answers: Array, chance: Array, rng: np.random.Generator) -> Array:
    """Rows of sincere answers, each replaced by the answer before it with the given chance."""
    is_sincere = rng.random(answers.shape) >= chance
    source = np.maximum.accumulate(np.arange(answers.shape[-1]) * is_sincere, axis=1)
    return np.take_along_axis(answers, source, axis=1)


def neighbours(orders: Array, n_questions: int) -> tuple[Array, Array]:
    """The distinct pairs of a question asked and the one before it (or -1): (before, asked)."""
    pairs = np.unique(((previous(orders) + 1) * n_questions + orders)[orders >= 0])
    return pairs // n_questions - 1, pairs % n_questions
