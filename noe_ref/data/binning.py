"""Sliders have too many levels for a table or a model, so they are cut into a few ranges."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.padding import members
from noe_ref.data.responses import Responses, distinct_cells, whole
from noe_ref.data.scales import Scale
from noe_ref.data.tasks import CountedTasks

_RANGES = 3
#: For some questions, by number: the new scale, and the new level of each old one.
Merges: TypeAlias = dict[int, tuple[Scale, Array]]


def binned(tasks: CountedTasks) -> CountedTasks:
    """The same people, with each slider cut into three ranges that about as many of them chose.

    The cuts take no notice of the order. A level off the scale, such as "don't know", stays.

    Parameters
    ----------
    tasks
        One table of respondents.

    Returns
    -------
    CountedTasks
        A slider becomes a merged rating whose labels name the ranges. With no slider, `tasks`.

    >>> import noe_ref as noe
    >>> slider = Scale.slider([0, 10, 35, 50, 80, 100])
    >>> binned(noe.Tasks.from_answers([0], np.c_[:6], scales=[slider])).scales[0].labels
    ('0 to 10', '35 to 50', '80 to 100')
    """
    return tasks if (coarse := binned_cells(tasks)) is tasks else _joined(coarse)


def binned_cells(tasks: CountedTasks) -> CountedTasks:
    """`binned`, but cell for cell: those that become alike are not joined."""
    merges: Merges = {}
    for question, scale in enumerate(tasks.scales):
        if scale.kind == "slider":
            order, answers, counts = tasks.responses
            cells, places = np.nonzero((tasks.orders == question)[order] & (answers >= 0))
            people = np.bincount(answers[cells, places], counts[cells], scale.n_levels)
            new_level = range_levels(np.array(scale.values, float), people, _RANGES)
            merges[question] = _ranges(scale, new_level), new_level
    return _merged_cells(tasks, merges) if merges else tasks


def merged(tasks: CountedTasks, merges: Merges) -> CountedTasks:
    """The same people with some answers counted as one, and the `unmerged` ones on record."""
    if not merges:
        return tasks
    coarse = _joined(cells := _merged_cells(tasks, merges))
    coarse.unmerged = tasks, cells
    return coarse


def range_levels(values: Array, people: Array, n_ranges: int) -> Array:
    """For each value, its range among some that about as many people chose. NaNs stay apart."""
    off_scale = np.flatnonzero(np.isnan(values))
    ranked, level = np.argsort(values)[: len(values) - len(off_scale)], np.empty(len(values), int)
    middle = (people[ranked].cumsum() - people[ranked] / 2) / max(people[ranked].sum(), 1)
    level[ranked] = np.minimum(middle * n_ranges, n_ranges - 1)
    level[off_scale] = n_ranges + np.arange(len(off_scale))
    return np.unique(level, return_inverse=True)[1]


def _ranges(scale: Scale, new_level: Array) -> Scale:
    """The scale of ranges."""
    values = np.array(scale.values, float)
    ends = [group[np.argsort(values[group])[[0, -1]]] for group in members(new_level)]
    labels = [" to ".join(dict.fromkeys(scale.labels[end] for end in pair)) for pair in ends]
    centres = Scale.rating([values[pair].mean() for pair in ends], labels).values
    return Scale("rating", tuple(labels), centres, merged=True)


def _merged_cells(tasks: CountedTasks, merges: Merges) -> CountedTasks:
    order, answers, counts = tasks.responses
    answers, scales = answers.copy(), list(tasks.scales)
    for question, (scale, new_level) in merges.items():
        given = (tasks.orders == question)[order] & (answers >= 0)
        scales[question], answers[given] = scale, new_level[answers[given]]
    cells = Responses(order, answers, counts)
    return _with_cells(tasks, cells, scales, tasks.weights, tasks.squared_weights)


def _joined(tasks: CountedTasks) -> CountedTasks:
    """With one cell for those that are alike."""
    order, answers, cell = distinct_cells(*tasks.responses[:2])
    cells = Responses(order, answers, whole(np.bincount(cell, tasks.responses.counts)))
    weight_sums = np.bincount(cell, tasks.weights), np.bincount(cell, tasks.squared_weights)
    return _with_cells(tasks, cells, tasks.scales, *weight_sums)


def _with_cells(
    tasks: CountedTasks, cells: Responses, scales: Sequence[Scale], weights: Array, squares: Array
) -> CountedTasks:
    return CountedTasks(
        tasks.orders,
        cells,
        tasks.questions,
        scales,
        (weights, squares) if tasks.is_weighted else None,
        tasks.cut_short,
        tasks.left_out_by_order,
        tasks.notes,
        tasks.coding,
    )
