"""Differences between two groups of weighted people: in a share, a mean or a correlation."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core.autodiff import Array

LEVEL = 0.05
Z95 = 1.959963984540054
_FEW = 10  # an expected count below this calls for the exact p-value
# The effective size below which a group's own spread may be far too low. With weights it rests on
# the few heaviest people, and so needs more.
_SMALL_GROUP, _SMALL_WEIGHTED_GROUP = 30, 150
_MOST_SKEW = 2  # of a difference in means; the correction for it fails beyond this


class Mass(NamedTuple):
    """For each of some entries: its people, the sum of their weights, and that of the squares."""

    people: Array
    weight: Array
    square: Array

    @staticmethod
    def of(people: Array) -> "Mass":
        """People with no weights."""
        return Mass(people, people, people)

    def at(self, index: Any) -> "Mass":
        return Mass(*(x[index] for x in self))

    def by(self, group: Array, n_groups: int) -> "Mass":
        """The sums for each group number."""
        return Mass(*(np.bincount(group, x, n_groups) for x in self))

    def total(self, axis: int | None = None) -> "Mass":
        return Mass(*(x.sum(axis=axis) for x in self))

    def times(self, factor: Array) -> "Mass":
        """With each person's weight multiplied. Those whose factor is 0 no longer count."""
        return Mass(self.people * (factor > 0), self.weight * factor, self.square * factor**2)

    @property
    def size(self) -> Array:
        """Kish's effective number of people, (Σ w)² / Σ w²."""
        return self.weight**2 / self.square

    @property
    def df(self) -> Array:
        """The degrees of freedom of their variance: n / d² - 1 for the design effect d = n / size.

        A variance rests on the squares of the weights, which are more uneven than the weights.
        """
        return np.maximum(self.size**2 / self.people - 1, 1)

    @property
    def inflation(self) -> Array:
        """A factor on a variance for having only `df`, and not n - 1 (Korn and Graubard, 1998)."""
        from scipy.special import stdtrit

        df, full = self.df, np.maximum(self.people - 1, 1)
        factor, fewer = np.ones(np.shape(df)), df < full * (1 - 1e-9)
        factor[fewer] = (stdtrit(df[fewer], LEVEL / 2) / stdtrit(full[fewer], LEVEL / 2)) ** 2
        return factor

    @property
    def is_small(self) -> Array:
        """Whether these are too few people to tell their own variance."""
        is_weighted = self.size < 0.9 * self.people
        return self.size < np.where(is_weighted, _SMALL_WEIGHTED_GROUP, _SMALL_GROUP)


class Difference(NamedTuple):
    """The second group's value less the first's, with its 95% interval and its test."""

    values: Array  # (2, ...)
    low: Array
    high: Array
    z: Array
    pvalue: Array
    exact: Array | bool = False  # whether the p-value comes from every shuffle, and not from z


def is_significant(pvalue: float) -> bool:
    """Whether a p-value is 0.05 or less. One from shuffles can be exactly that."""
    return bool(pvalue <= LEVEL)


def holm(pvalues: ArrayLike) -> Array:
    """Holm's adjusted p-values: rejecting those below α risks any false alarm with at most α.

    >>> holm([0.04, 0.01]).tolist()
    [0.04, 0.02]
    """
    p = np.asarray(pvalues, float)
    ranking, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[ranking] = np.maximum.accumulate(p[ranking] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def share_and_size(hits: Mass, everyone: Mass) -> tuple[Array, Array]:
    """A weighted share p, and the number of unweighted people who would give it as precisely.

    That is p (1 - p) / variance, or Kish's number if too few hit, or miss, to tell the variance.
    In a small group it is no more than Kish's.
    """
    p = np.clip(hits.weight / everyone.weight, 0, 1)
    variance = (hits.square * (1 - 2 * p) + everyone.square * p**2) / everyone.weight**2
    enough = np.minimum(hits.people, everyone.people - hits.people) >= _FEW
    size = np.where(enough, p * (1 - p) / np.where(enough, variance, 1), everyone.size)
    return p, np.where(everyone.is_small, np.minimum(size, everyone.size), size)


def wilson(share: Array, n: Array) -> tuple[Array, Array]:
    """The ends of Wilson's 95% interval for a share of n people."""
    centre, total = share * n + Z95**2 / 2, n + Z95**2
    half = Z95 * np.sqrt(n * share * (1 - share) + Z95**2 / 4)
    return np.maximum((centre - half) / total, 0), np.minimum((centre + half) / total, 1)


def share_difference(hits: Mass, everyone: Mass) -> Difference:
    """For masses of shape (2, n): Newcombe's (1998) interval, and the pooled z test."""
    from scipy.special import ndtr

    shares, n = share_and_size(hits, everyone)
    change, pooled = shares[1] - shares[0], np.average(shares, axis=0, weights=n)
    spread = np.sqrt(np.maximum(pooled * (1 - pooled), 0) * (1 / n).sum(axis=0))
    z = change / np.where(spread > 0, spread, 1)
    p, exact = 2 * ndtr(-abs(z)), n.min(axis=0) * np.minimum(pooled, 1 - pooled) < _FEW
    tables = np.rint(np.vstack([shares * np.rint(n), n])[:, exact]).astype(np.int64)
    p[exact] = list(map(cache(_exact_pvalue), *tables.tolist()))
    ends = _joined(shares, *wilson(shares, n / everyone.inflation))
    return Difference(shares, *ends, z, p, exact)


def mean_difference(values: Array, groups: Mass) -> Difference | None:
    """`welch`, or Student's test corrected for skew, whichever is the more cautious.

    A group that lacks the rare answers of a skewed question looks both different and precise.
    Student's test takes the spread and the skew from both groups, and so is not misled.
    """
    from scipy.special import stdtr, stdtrit

    if (own := welch(values, groups)) is None:
        return None
    everyone, gaps = groups.total(axis=1), values - own.values[:, None]
    sizes, df = everyone.size, everyone.df.sum()
    people = groups.square * (sizes**2 / everyone.weight**2)[:, None]  # a row sums to its size
    error = np.sqrt(
        (people * gaps**2).sum() / (sizes - sizes / everyone.people).sum() * sum(1 / sizes)
    )
    skew = (people * gaps**3).sum() / sizes.sum() * np.diff(sizes**-2.0)[0] / error**3
    if abs(g := np.clip(skew, -_MOST_SKEW, _MOST_SKEW) / 6) < 1e-6:
        g = 1e-6
    # Wilson and Hilferty's cube root makes a skewed statistic symmetric.
    change = own.values[1] - own.values[0]
    t = (np.cbrt(1 + 3 * g * change / error) - 1) / g + g
    ends = ((1 + g * (stdtrit(df, [1 - LEVEL / 2, LEVEL / 2]) - g)) ** 3 - 1) / (3 * g)
    low, high = change - error * ends
    pvalue = max(own.pvalue, 2 * stdtr(df, -abs(t)))
    return own._replace(low=min(own.low, low), high=max(own.high, high), pvalue=pvalue)


def welch(values: Array, groups: Mass) -> Difference | None:
    """Welch's t test, for masses of shape (2, n_values). None if a group has under two people."""
    from scipy.special import stdtr, stdtrit

    people, total, _ = everyone = groups.total(axis=1)
    if people.min() < 2:
        return None
    means, sizes = groups.weight @ values / total, everyone.size
    squares = (values - means[:, None]) ** 2
    variances = np.vecdot(groups.square, squares) / total**2 * people / (people - 1)
    pooled = (groups.weight * squares).sum() / total.sum()
    variances = np.maximum(variances, pooled / sizes * everyone.is_small)
    if variances.sum() <= 1e-24 * (values**2).max():  # nobody differs from their group
        return None
    df = variances.sum() ** 2 / (variances**2 / everyone.df).sum()
    change, error = means[1] - means[0], np.sqrt(variances.sum())
    t, half = change / error, stdtrit(df, 1 - LEVEL / 2) * error
    return Difference(means, change - half, change + half, t, 2 * stdtr(df, -abs(t)))


def correlation(x: Array, y: Array, mass: Mass) -> tuple[float, float, float] | None:
    """Pearson's r, the variance of atanh(r), and what that would be if x and y were normal.

    None if there are under ten people, or r is undefined or ±1.
    """
    if mass.people.sum() < _FEW or (size := mass.total().size) < 4 or not np.ptp(x) * np.ptp(y):
        return None
    share = mass.weight / mass.weight.sum()
    x, y = (v - share @ v for v in (x, y))
    x, y = (v / math.sqrt(share @ v**2) for v in (x, y))
    if abs(r := float(share @ (x * y))) > 1 - 1e-9:
        return None
    influence = (x * y - r * (x**2 + y**2) / 2) / (1 - r**2)
    variance = mass.square @ influence**2 / mass.weight.sum() ** 2 * size / (size - 3)
    return r, float(variance * mass.total().inflation), float(1 / (size - 3))


def correlation_difference(r: Array, variances: Array) -> Difference:
    """The z test of atanh(r), with Zou's (2007) interval from the two groups' own intervals."""
    from scipy.special import ndtr

    centre, half = np.arctanh(r), Z95 * np.sqrt(variances)
    z = (centre[1] - centre[0]) / np.sqrt(variances.sum())
    ends = _joined(r, np.tanh(centre - half), np.tanh(centre + half))
    return Difference(r, *ends, z, 2 * ndtr(-abs(z)))


def _joined(values: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The interval of the second value less the first, from the interval of each."""
    change, below, above = values[1] - values[0], values - low, high - values
    return change - np.hypot(below[1], above[0]), change + np.hypot(above[1], below[0])


def _exact_pvalue(hits_1: int, hits_2: int, n_1: int, n_2: int) -> float:
    """The share of all shuffles between two groups whose shares differ as much as these."""
    from scipy.special import betaln

    def log_ways(n: int, k: Array) -> Array:
        return -math.log(n + 1) - betaln(n - k + 1, k + 1)

    hits, total = hits_1 + hits_2, n_1 + n_2
    first = np.arange(max(hits - n_2, 0), min(hits, n_1) + 1)
    ways = log_ways(n_1, first) + log_ways(n_2, hits - first)
    chance, distance = np.exp(ways - ways.max()), abs(first - hits * n_1 / total)
    return float(chance[distance >= distance[hits_1 - first[0]] - 1e-9].sum() / chance.sum())
