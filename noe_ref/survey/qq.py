"""Could a projective model explain the answers? The QQ equality, and grand reciprocity."""

import math
from dataclasses import dataclass

import numpy as np

from noe_ref.core.autodiff import Array, Rng
from noe_ref.core.orders import distinct_integers
from noe_ref.data.padding import members
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.survey.contingency import CrossTable, GTest, homogeneity_test
from noe_ref.survey.estimates import Mass, holm, share_difference
from noe_ref.survey.significance import counted
from noe_ref.survey.weighting import Weighting, cautious, survey_mass, weightings


@dataclass(frozen=True)
class QQTest:
    """q = P(answers differ | prefix, A, B) - P(answers differ | prefix, B, A).

    Attributes
    ----------
    prefix, pair
        The numbers of the questions asked before the pair, and of A and B.
    respondents
        How many answered both with A first, and with B first.
    q, interval
        The estimate and its 95% interval, for this q alone.
    z, pvalue, adjusted_pvalue
        The test of q = 0. The last is corrected for all the swaps by Holm's method.
    exact
        Whether the p-value comes from every possible shuffle, and not from z.

    >>> import noe_ref as noe
    >>> qq_tests(noe.load("clinton-gore"))[0].respondents
    (447, 432)
    """

    prefix: tuple[int, ...]
    pair: tuple[int, int]
    respondents: tuple[int, int]
    q: float
    interval: tuple[float, float]
    z: float
    pvalue: float
    adjusted_pvalue: float
    exact: bool


def qq_tests(tasks: Tasks) -> list[QQTest]:
    """One test for each pair of questions that is asked both ways round after the same prefix.

    Projective measurements give q = 0 in any dimension and state. With p the pooled rate,
    z = q / sqrt(p (1 - p) (1/n_1 + 1/n_2)). Later questions cannot matter, so they are pooled.
    The interval is Newcombe's (1998), from the two Wilson intervals.

    Parameters
    ----------
    tasks
        Respondents. Their survey weights are used, and missing answers are made up for.

    Returns
    -------
    list of QQTest
        Only for questions that truly have two answers. The equality does not bind a rating, nor
        two answers that were made by cutting a scale or by dropping a third.

    >>> import noe_ref as noe
    >>> (test,) = qq_tests(noe.load("rose-jackson"))
    >>> round(test.q, 4), round(test.z, 3), [round(end, 3) for end in test.interval]
    (0.1514, 5.303, [0.096, 0.205])
    """
    return all_swaps(weightings(counted(tasks))).strongest(math.inf)


def reciprocity_test(tasks: Tasks, *, resamples: int | None = None, rng: Rng = 0) -> GTest:
    """The grand reciprocity test, of projective models in which each answer is a single ray.

    In such a model the chance that the second answer equals the first is one number, whichever
    question came first and whatever its answer was:

        P(B yes | A yes) = P(B no | A no) = P(A yes | B yes) = P(A no | B no).

    The test is G² on that table of four rows, summed over the pairs of questions that open the
    survey both ways round. Projectors of higher rank need not pass it.

    Parameters
    ----------
    tasks, resamples, rng
        As in `order_effect_test`. As in `qq_tests`, a question must truly have two answers.

    Returns
    -------
    GTest
        With 3 df for each pair, and the method "none" if there is no pair.

    >>> import noe_ref as noe
    >>> test = reciprocity_test(noe.load("clinton-gore"))
    >>> test.df, test.pvalue < 1e-9
    (3, True)
    """
    tasks = counted(tasks)
    if tasks.orders.shape[1] < 2:
        return homogeneity_test([], resamples, rng)
    order, answers, _ = tasks.responses
    opening, n = tasks.orders[order, :2], tasks.n_questions
    # Each row has one first answer, so stopping after it biases nothing and needs no weights.
    (cells,) = np.nonzero((is_two_valued(tasks)[opening] & (answers[:, :2] >= 0)).all(axis=1))
    (a, b), (first, second) = opening[cells].T, answers[cells, :2].T
    row, same, mass = 2 * (a > b) + first, 1 * (first == second), survey_mass(tasks).at(cells)
    _, pair = np.unique(np.minimum(a, b) * n + np.maximum(a, b), return_inverse=True)
    both_ways = (k for k in members(pair) if (a[k] != a[k[:1]]).any())
    tables = [CrossTable.of(row[k], same[k], mass.at(k)) for k in both_ways]
    return homogeneity_test(tables, resamples, rng, shuffles=(199, 999))


def is_two_valued(tasks: CountedTasks) -> Array:
    """For each question, and last for padding: whether it truly has just two answers."""
    return np.array([*(len(x.labels) == 2 and not x.merged for x in tasks.scales), False])


class Swaps:
    """The QQ tests, held as arrays: a million people in ten questions make 600,000 of them."""

    def __init__(self, way: Weighting) -> None:
        self._examples, self._places, differ, everyone = _tally(way)
        self._orders, self._found = way.tasks.orders, share_difference(differ, everyone)
        shares, low, high, _, self.pvalues, _ = self._found
        self.q, self.intervals = shares[1] - shares[0], np.transpose([low, high])
        self.adjusted, self.people = holm(self.pvalues), everyone.people[::-1].T.astype(np.int64)
        self.pairs = self._orders[self._examples[:, None], self._places[:, None] + [0, 1]]

    def __len__(self) -> int:
        return len(self.pvalues)

    @property
    def pvalue(self) -> float:
        """The least of the corrected p-values."""
        return float(self.adjusted.min(initial=1))

    def strongest(self, most: float) -> list[QQTest]:
        """All the tests, or if there are more than `most`, those with the least p-values."""
        kept = np.argsort(self.pvalues)[: int(most)] if len(self) > most else slice(None)
        orders, z, exact = self._orders[self._examples[kept]], self._found.z, self._found.exact
        columns = self._places, self.people, self.q, self.intervals, z, self.pvalues, self.adjusted
        rows = zip(*(np.asarray(x)[kept].tolist() for x in (*columns, exact)), strict=True)
        return [
            QQTest(tuple(order[:k]), (order[k], order[k + 1]), tuple(n), q, tuple(ends), *rest)
            for order, (k, n, q, ends, *rest) in zip(orders.tolist(), rows, strict=True)
        ]


def all_swaps(ways: list[Weighting]) -> Swaps:
    """The QQ tests under the weighting that `cautious` picks."""
    return cautious([Swaps(way) for way in ways])


def _tally(way: Weighting) -> tuple[Array, Array, Mass, Mass]:
    """For each swap: an order with A first, and the place of A. Then the masses of those whose
    answers differ and of all who answered, each in two rows: B first, and A first."""
    tasks = way.tasks
    (order, answers, _), n, is_binary = tasks.responses, tasks.n_questions + 1, is_two_valued(tasks)
    # The orders whose questions so far are those of some other order, and a number for that prefix.
    rows, prefix = np.arange(len(tasks)), np.zeros(len(tasks), np.intp)
    swaps, masses = [np.zeros((2, 0), np.intp)], [np.zeros((3, 2, 2, 0))]
    for k in range(tasks.orders.shape[1] - 1):
        if not len(rows):
            break
        a, b = tasks.orders[rows, k] + 1, tasks.orders[rows, k + 1] + 1
        either_way = (prefix * n + np.minimum(a, b)) * n + np.maximum(a, b)
        distinct, swap = np.unique(either_way, return_inverse=True)
        size, side = len(distinct), np.full(len(tasks), -1)
        side[rows] = np.where(is_binary[a - 1] & is_binary[b - 1], swap + size * (a < b), -1)
        cells = np.flatnonzero(side[order] >= 0)
        slot = side[order[cells]] + 2 * size * (answers[cells, k] != answers[cells, k + 1])
        sums = np.reshape(way.mass(cells, k, k + 1).by(slot, 4 * size), (3, 2, 2, size))
        example, tested = np.zeros(size, np.intp), sums[0].any(axis=0).all(axis=0)
        example[swap[a < b]] = rows[a < b]
        swaps.append(np.stack([example, np.full(size, k)])[:, tested])
        masses.append(sums[..., tested])
        prefix = distinct_integers(prefix * n + a, (prefix.max() + 1) * n)[1]
        is_shared = np.bincount(prefix)[prefix] > 1
        rows, prefix = rows[is_shared], prefix[is_shared]
    (examples, places), sums = np.hstack(swaps), np.concatenate(masses, axis=-1)
    return examples, places, Mass(*sums[:, 1]), Mass(*sums.sum(axis=1))
