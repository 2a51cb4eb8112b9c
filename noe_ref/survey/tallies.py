"""What a report counts besides the effects: who gave no answer, and who changed theirs."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from noe_ref.core.autodiff import Rng
from noe_ref.data.padding import distinct_padded
from noe_ref.data.tasks import Tasks
from noe_ref.survey.contexts import there_and_back
from noe_ref.survey.contingency import CrossTable, GTest, homogeneity_test
from noe_ref.survey.estimates import Mass, share_and_size, wilson
from noe_ref.survey.significance import counted
from noe_ref.survey.weighting import Weighting, blanks, stopped_early

_MOST_ORDERS = 24  # with more, too few people share one


@dataclass(frozen=True)
class NonResponse:
    """Who is missing, by order.

    Attributes
    ----------
    orders
        The groups compared: whole orders, or first questions if orders are many or not all known.
    complete, partial, left_out
        For each group, the people who answered everything, who answered some questions, and who
        are not among the respondents.
    shorter
        Those among `partial` who left nothing blank. Their order is shorter than the usual one,
        because they stopped or by design.
    test
        Whether the shares of complete, partial and left out are the same in every group.

    >>> import noe_ref as noe
    >>> nonresponse(noe.load("clinton-gore")).complete
    (447, 432)
    """

    orders: tuple[tuple[int, ...], ...]
    complete: tuple[int, ...]
    partial: tuple[int, ...]
    left_out: tuple[int, ...]
    shorter: tuple[int, ...]
    test: GTest


@dataclass(frozen=True)
class Flips:
    """In `runs` of A, B, A, the two answers to A differed `flips` times: a weighted `rate`."""

    flips: int
    runs: int
    rate: float | None
    interval: tuple[float, float] | None  # 95%


def nonresponse(tasks: Tasks, *, rng: Rng = 0) -> NonResponse:
    """Whether the order changes who skips a question, stops, or is left out. It is unweighted.

    Parameters
    ----------
    tasks
        Respondents. Of those left out, the ones count whose order some respondent also had.
    rng
        A seed or generator, for the shuffles of a sparse table.

    Returns
    -------
    NonResponse

    >>> import noe_ref as noe
    >>> orders, answers = [[0, 1], [1, 0], [1, 0]], [[1, 1], [1, 1], [1, None]]
    >>> found = nonresponse(noe.Tasks.from_answers(orders, answers, counts=[50, 30, 20]))
    >>> found.partial, found.test.pvalue < 0.001
    ((0, 20), True)
    """
    tasks = counted(tasks)
    order, _, counts = tasks.responses
    length = 1 if tasks.cut_short.any() or len(tasks) > _MOST_ORDERS else tasks.orders.shape[1]
    starts, group = distinct_padded(tasks.orders[:, :length])
    groups = tuple(tuple(q for q in row if q >= 0) for row in starts.tolist())
    has_blank = blanks(tasks).any(axis=1)
    is_partial = has_blank | stopped_early(tasks)[order]
    kept = np.bincount(group[order] + len(groups) * is_partial, counts, 2 * len(groups))
    absent = Counter[tuple[int, ...]]()
    for _, theirs, people in tasks.left_out_by_order:
        absent[tuple(theirs or ())[:length]] += people
    table = np.append(kept, [absent[row] for row in groups])
    column, row = np.divmod(np.arange(len(table)), len(groups))
    test = homogeneity_test([CrossTable.of(row, column, Mass.of(table))], None, rng)
    complete, partial, left_out = map(tuple, table.astype(np.int64).reshape(3, -1).tolist())
    shorter = np.bincount(group[order], counts * (is_partial & ~has_blank), len(groups))
    return NonResponse(groups, complete, partial, left_out, tuple(map(int, shorter)), test)


def flips(way: Weighting) -> Flips:
    """How often people who were asked A, B, A gave A two different answers."""
    (order, answers, _), orders = way.tasks.responses, way.tasks.orders
    cells, place = there_and_back(orders[order], answers)
    runs = way.mass(cells, place, place + 2)
    if not runs.people.any():
        return Flips(0, 0, None, None)
    flipped = runs.at(answers[cells, place] != answers[cells, place + 2]).total()
    rate, size = share_and_size(flipped, runs.total())
    # One person's runs are not independent, so they count as no more than one.
    low, high = wilson(rate, size / runs.total().inflation * len(np.unique(cells)) / len(cells))
    interval = float(low), float(high)
    return Flips(int(flipped.people), int(runs.people.sum()), float(rate), interval)
