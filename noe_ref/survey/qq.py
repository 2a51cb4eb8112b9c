"""Could any projective model explain the answers? The QQ equality, at every adjacent swap."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.tasks import CountedTasks
from noe_ref.survey.significance import counted, holm

_Z95 = 1.959963984540054
_FEW = 10  # an expected count below this calls for the exact p-value


@dataclass(frozen=True)
class QQTest:
    """q = P(answers differ | prefix, A, B) - P(answers differ | prefix, B, A)."""

    prefix: tuple[int, ...]  # the questions asked before the pair
    pair: tuple[int, int]  # A and B
    respondents: tuple[int, int]  # who were asked A first, and B first
    q: float
    interval: tuple[float, float]  # 95%, for this q alone
    z: float
    pvalue: float
    adjusted_pvalue: float  # by Holm's method, for all the swaps
    exact: bool  # whether the p-value comes from every possible shuffle, and not from z


def qq_tests(tasks: Any) -> list[QQTest]:
    """One test for each pair of questions that is asked both ways round after the same prefix.

    Projective measurements give q = 0 in any dimension and state. With p the pooled rate,
    z = q / sqrt(p (1 - p) (1/n_1 + 1/n_2)). Later questions cannot matter, so they are pooled.
    The interval is Newcombe's (1998), from the two Wilson intervals.

    >>> import noe_ref as noe
    >>> (test,) = qq_tests(noe.load("rose-jackson"))
    >>> round(test.q, 4), round(test.z, 3), [round(end, 3) for end in test.interval]
    (0.1514, 5.303, [0.096, 0.205])
    """
    return Swaps(counted(tasks)).strongest(math.inf)


class Swaps:
    """The same tests, held as arrays: a million people in ten questions make 600,000 of them."""

    def __init__(self, tasks: CountedTasks) -> None:
        from scipy.special import ndtr

        examples, places, differ, asked = _tally(tasks)
        shares, total = differ / asked, asked.sum(axis=0)
        q, pooled = shares[0] - shares[1], differ.sum(axis=0) / total
        spread = np.sqrt(pooled * (1 - pooled) * (1 / asked).sum(axis=0))
        z = q / np.where(spread > 0, spread, 1)
        p = 2 * ndtr(-abs(z))
        exact = asked.min(axis=0) * np.minimum(pooled, 1 - pooled) < _FEW
        exact_pvalue = cache(_exact_pvalue)
        p[exact] = list(map(exact_pvalue, *differ[:, exact].tolist(), *asked[:, exact].tolist()))
        low, high = wilson(differ, asked)
        below, above = shares - low, high - shares
        ends = q - np.hypot(below[0], above[1]), q + np.hypot(above[0], below[1])
        self.pvalues, self.adjusted, self.intervals = p, holm(p), np.transpose(ends)
        self._orders = tasks.orders
        self._columns = (examples, places, asked.T, q, self.intervals, z, p, self.adjusted, exact)

    def __len__(self) -> int:
        return len(self.pvalues)

    def strongest(self, most: float) -> list[QQTest]:
        """All the tests, or if there are more than `most`, those with the least p-values."""
        kept = np.argsort(self.pvalues)[: int(most)] if len(self) > most else slice(None)
        examples, *columns = (column[kept] for column in self._columns)
        rows = zip(*(x.tolist() for x in (self._orders[examples], *columns)), strict=True)
        return [
            QQTest(tuple(order[:k]), (order[k], order[k + 1]), tuple(n), q, tuple(ends), *rest)
            for order, k, n, q, ends, *rest in rows
        ]


def wilson(successes: Array, trials: Array) -> tuple[Array, Array]:
    """The ends of Wilson's 95% interval for a share."""
    centre, total = successes + _Z95**2 / 2, trials + _Z95**2
    half = _Z95 * np.sqrt(successes * (1 - successes / trials) + _Z95**2 / 4)
    return (centre - half) / total, (centre + half) / total


def _tally(tasks: CountedTasks) -> tuple[Array, ...]:
    """For each swap: an order with A first, the place of A, and two rows (A first, B first) each
    of how many people's answers differ and of how many were asked."""
    order, answers, counts = tasks.responses
    n, rows = tasks.n_questions, np.arange(len(tasks))
    prefix, found = np.zeros(len(tasks), np.intp), [np.zeros((6, 0), np.int64)]
    for k in range(tasks.orders.shape[1] - 1):
        a, b = tasks.orders[rows, k], tasks.orders[rows, k + 1]
        pairs = (prefix * n + np.minimum(a, b)) * n + np.maximum(a, b)
        distinct, swap = np.unique(pairs, return_inverse=True)
        changed = np.bincount(order, counts * (answers[:, k] != answers[:, k + 1]))[rows]
        differ, asked = (
            np.bincount(swap + len(distinct) * (a > b), x, 2 * len(distinct)).reshape(2, -1)
            for x in (changed, tasks.totals[rows])
        )
        example = np.zeros(len(distinct))
        example[swap[a < b]] = rows[a < b]
        table = np.vstack([example, np.full(len(distinct), k), differ, asked])
        found.append(table[:, asked.all(axis=0)].astype(np.int64))
        _, prefix, sharing = np.unique(prefix * n + a, return_inverse=True, return_counts=True)
        rows, prefix = rows[sharing[prefix] > 1], prefix[sharing[prefix] > 1]
    table = np.hstack(found)
    return table[0], table[1], table[2:4], table[4:]


def _exact_pvalue(differ_1: int, differ_2: int, n_1: int, n_2: int) -> float:
    """The share of all shuffles between the two orders whose |q| is as large as that observed."""
    from scipy.special import betaln

    def log_ways(n: int, k: Array) -> Array:
        return -math.log(n + 1) - betaln(n - k + 1, k + 1)

    differ, total = differ_1 + differ_2, n_1 + n_2
    first = np.arange(max(differ - n_2, 0), min(differ, n_1) + 1)
    ways = log_ways(n_1, first) + log_ways(n_2, differ - first)
    chance, distance = np.exp(ways - ways.max()), abs(first - differ * n_1 / total)
    return float(chance[distance >= distance[differ_1 - first[0]] - 1e-9].sum() / chance.sum())
