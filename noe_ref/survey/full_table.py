"""The saturated table that G² is measured against: its size, and whether χ² applies to it."""

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.padding import distinct_padded, step_sizes
from noe_ref.data.tasks import CountedTasks
from noe_ref.models.gaps import is_gap


def is_answered(tasks: CountedTasks) -> Array:
    """For each question, and last for padding, whether anybody answered it. A lead-in is not."""
    order, answers, _ = tasks.responses
    return np.bincount(tasks.orders[order][answers >= 0], minlength=tasks.n_questions + 1) > 0


def has_skips(tasks: CountedTasks) -> bool:
    """Whether anybody left out a question and went on.

    The saturated table then gives those people answers of their own, which no model does.
    """
    order, answers, _ = tasks.responses
    return bool((is_gap(answers) & is_answered(tasks)[tasks.orders[order]]).any())


def free_numbers(tasks: CountedTasks) -> int:
    """How many parameters `tasks.saturated_log_probability` has.

    That is one less than its cells for each order. If some people skipped a question and went on,
    or if their orders are not known in full, it is K - 1 for each question after each history.

    >>> import noe_ref as noe
    >>> free_numbers(noe.load("clinton-gore"))
    6
    """
    (order, answers, _), is_cut = tasks.responses, tasks.cut_short.any()
    orders = tasks.orders[order]
    if not is_cut and not has_skips(tasks):
        return int((_sizes(tasks).astype(object).prod(axis=1) - 1).sum())
    total, history = 0, order * (not is_cut)
    for question, answer in zip(orders.T, answers.T, strict=True):
        nodes, node = distinct_padded(np.column_stack([history, question]))
        total += int((np.array(tasks.levels)[nodes[np.unique(node[answer >= 0]), 1]] - 1).sum())
        history = distinct_padded(np.column_stack([node, answer]))[1]
    return total


def is_dense(tasks: CountedTasks) -> bool:
    """Whether the cells hold ten people on average in every order, and few hold under five.

    Only people who answered every question count.
    """
    (order, answers, counts), assigned = tasks.responses, ~tasks.cut_short
    finished = (is_answered(tasks)[tasks.orders[order]] == (answers >= 0)).all(axis=1)
    counts = counts * finished * assigned[order]
    widths = _sizes(tasks).prod(axis=1, dtype=float) * assigned
    has_enough = (np.bincount(order, counts) >= 10 * widths).all()
    return bool(has_enough and 5 * (counts >= 5).sum() >= 4 * widths.sum() > 0)


def effective_size(tasks: CountedTasks) -> float:
    """Kish's (Σw)² / Σw²: about how many unweighted respondents would tell as much."""
    return float(tasks.weights.sum() ** 2 / tasks.squared_weights.sum())


def design_effect(tasks: CountedTasks) -> float:
    """About how many times the weights inflate a variance, and so G²."""
    return int(tasks.totals.sum()) / effective_size(tasks)


def weights_of(counts: Array, tasks: CountedTasks) -> Array:
    """The total weight of so many people from each cell, who each have its mean weight."""
    return counts / tasks.responses.counts * tasks.weights


def _sizes(tasks: CountedTasks) -> Array:
    """The number of answers that can be seen at each place of each order."""
    return np.where(is_answered(tasks)[tasks.orders], step_sizes(tasks.orders, tasks.levels), 1)
