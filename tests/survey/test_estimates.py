"""Shares, means and correlations of weighted people, against sums over the people one by one."""

import numpy as np
import pytest
from scipy import stats

from noe_ref.survey import estimates
from noe_ref.survey.estimates import Mass
from tests.support import assert_close

Z = stats.norm.isf(0.025)


def people(n, spread, seed=0):
    """Two correlated answers each, and weights that depend on the first."""
    rng = np.random.default_rng(seed)
    x, noise, other = rng.normal(size=(3, n))
    return x, x + noise, np.exp(spread * (x + other))


def mass(w):
    return Mass(np.ones(len(w)), w, w**2)


def kish(w):
    return w.sum() ** 2 / (w**2).sum()


def inflation(w):
    return (stats.t.isf(0.025, kish(w) ** 2 / len(w) - 1) / stats.t.isf(0.025, len(w) - 1)) ** 2


def linearised(values, w):
    return ((w * (values - np.average(values, weights=w))) ** 2).sum() / w.sum() ** 2


def test_five_percent_is_significant():
    assert [estimates.is_significant(p) for p in (0.05, 0.0501)] == [True, False]


@pytest.mark.parametrize(
    ("n", "n_hits", "rule"),
    [(400, 10, "own"), (400, 390, "own"), (400, 9, "Kish"), (400, 391, "Kish"), (150, 40, "Kish")],
)
def test_the_size_of_a_share(n, n_hits, rule):
    x, _, w = people(n, 0.4)
    hit = x.argsort().argsort() < n_hits
    p = np.average(hit, weights=w)
    size = p * (1 - p) / linearised(hit, w) if rule == "own" else kish(w)
    found = estimates.share_and_size(mass(w[hit]).total(), mass(w).total())
    assert_close(found, [p, size], 1e-9)


@pytest.mark.parametrize(
    ("n", "spread", "is_small"), [(29, 0, True), (30, 0, False), (99, 0.4, True), (400, 0.4, False)]
)
def test_welchs_test_with_weights(n, spread, is_small):
    (x, _, v), (y, _, w) = people(n, spread), people(500, spread, seed=1)
    x, zeros = x / 3, np.zeros((3, 500 + n))
    groups = np.stack([zeros, zeros], axis=1)
    groups[:, 0, :n], groups[:, 1, n:] = mass(v), mass(w)
    found = estimates.welch(np.append(x, y), Mass(*groups))
    means = np.average(x, weights=v), np.average(y, weights=w)
    variances = np.array([linearised(x, v) * n / (n - 1), linearised(y, w) * 500 / 499])
    if is_small:
        within = np.append(x - means[0], y - means[1]) ** 2
        variances[0] = np.average(within, weights=np.append(v, w)) / kish(v)
    df = variances.sum() ** 2 / (variances**2 / [kish(u) ** 2 / len(u) - 1 for u in (v, w)]).sum()
    t = stats.t(df, means[1] - means[0], np.sqrt(variances.sum()))
    assert_close([found.low, found.high], t.interval(0.95), 1e-12)
    assert_close(
        [found.z, found.pvalue], [t.median() / t.args[2], 2 * min(t.cdf(0), t.sf(0))], 1e-12
    )


@pytest.mark.parametrize(
    ("counts", "is_measured"),
    [([[1, 1], [1, 1]], True), ([[1, 0], [1, 1]], False), ([[2, 0], [0, 2]], False)],
)
def test_a_mean_needs_two_people_a_group_and_some_spread(counts, is_measured):
    found = estimates.mean_difference(np.array([1.0, 2]), Mass.of(np.array(counts)))
    assert (found is not None) == is_measured


def test_a_small_group_with_little_spread_gets_students_test():
    values, counts = np.arange(5.0), np.array([[0, 0, 10, 20, 10], [60] * 5])
    found = estimates.mean_difference(values, Mass.of(counts))
    student = stats.ttest_ind(*(values.repeat(x) for x in counts[::-1]))
    assert_close([found.low, found.high], student.confidence_interval(), 1e-5)
    assert_close(found.pvalue / student.pvalue, 1, 1e-3)


@pytest.mark.parametrize("n", [30, 50, 100])
def test_skewed_ratings_in_unequal_groups_hold_the_level_over_all_shuffles(n):
    """A tenth of the people are in the first group."""
    values, everyone = np.array([1.0, 4, 5]), np.array([5, 15, 80]) * n // 10
    first = np.array([(a, b, n - a - b) for a in range(16) for b in range(min(n - a, 35))])
    first = first[(chance := stats.multivariate_hypergeom(everyone, n).pmf(first)) > 1e-7]
    found = [estimates.mean_difference(values, Mass.of(np.array([x, everyone - x]))) for x in first]
    for level in 0.05, 0.01, 0.001:
        assert chance[chance > 1e-7] @ [x.pvalue <= level for x in found] <= level
    assert all((x.low <= 0 <= x.high) == (x.pvalue > 0.05) for x in found)


def test_the_variance_of_a_weighted_correlation_is_that_of_each_persons_pull():
    def fisher(w):
        c = np.cov(x, y, aweights=w)
        return np.arctanh(c[0, 1] / np.sqrt(c[0, 0] * c[1, 1]))

    x, y, w = people(40, 0.4)
    pulls = [(fisher(w * (1 + d)) - fisher(w * (1 - d))) / 2e-5 for d in 1e-5 * np.eye(40)]
    variance = np.square(pulls).sum() * kish(w) / (kish(w) - 3) * inflation(w)
    expected = [np.tanh(fisher(w)), variance, 1 / (kish(w) - 3)]
    assert_close(estimates.correlation(x, y, mass(w)), expected, 1e-9)


def test_a_correlation_needs_ten_people_who_vary_apart():
    x, y, w = people(10, 0)
    assert estimates.correlation(x / 100, y, mass(w))
    heavy = np.append(9, w[1:])  # worth 3.6 people
    for a, b, v in (x[1:], y[1:], w[1:]), (x, w, w), (w, y, w), (x, -2 * x, w), (x, y, heavy):
        assert estimates.correlation(a, b, mass(v)) is None


def test_zous_interval():
    r, variances = np.array([0.2, 0.7]), np.array([0.01, 0.04])
    (l1, l2), (u1, u2) = (np.tanh(np.arctanh(r) + z * np.sqrt(variances)) for z in (-Z, Z))
    found, z = estimates.correlation_difference(r, variances), np.diff(np.arctanh(r))[0] / 0.05**0.5
    assert_close(found.low, 0.5 - np.hypot(0.7 - l2, u1 - 0.2), 1e-12)
    assert_close(found.high, 0.5 + np.hypot(u2 - 0.7, 0.2 - l1), 1e-12)
    assert_close([found.z, found.pvalue], [z, 2 * stats.norm.sf(z)], 1e-12)


@pytest.mark.parametrize(
    ("hits", "n", "is_exact"),
    [
        ((4, 15), (40, 40), True),
        ((5, 15), (40, 40), False),
        ((36, 25), (40, 40), True),
        ((5, 9), (7, 30), True),
        ((0, 3), (1, 4), True),
    ],
)
def test_a_share_that_few_have_is_tested_by_every_shuffle(hits, n, is_exact):
    found = estimates.share_difference(*(Mass.of(np.c_[[*x]]) for x in (hits, n)))
    k, law = np.arange(41), stats.hypergeom(sum(n), sum(hits), n[0])
    exact = law.pmf(k)[abs(k - law.mean()) >= abs(hits[0] - law.mean()) - 1e-9].sum()
    pearson = stats.chi2_contingency([hits, np.subtract(n, hits)], correction=False).pvalue
    assert found.exact == is_exact
    assert_close(found.pvalue, [exact if is_exact else pearson], 1e-12)
