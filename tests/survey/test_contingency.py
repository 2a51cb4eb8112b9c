"""The tests of a two-way table, each against its textbook form."""

import numpy as np
import pytest
from scipy import special, stats

from noe_ref.survey import contingency
from noe_ref.survey.contingency import CrossTable, GTest, homogeneity_test, pooled_pvalue
from noe_ref.survey.estimates import Mass
from tests.support import assert_close


def crossed(counts, weights=1.0):
    """The table of these counts. Everybody in a cell has its weight."""
    counts, (row, column) = np.array(counts), np.indices(np.shape(counts))
    mass = Mass(*((counts * np.power(weights, k)).ravel() for k in range(3)))
    return CrossTable.of(row.ravel(), column.ravel(), mass)


def dense(table):
    counts = np.zeros((len(table.rows), len(table.columns)), int)
    counts[table.row, table.column] = table.mass.people
    return counts.tolist()


def test_only_what_is_empty_is_passed_over():
    table = crossed([[1, 0, 2], [0, 0, 0], [3, 0, 0]], 0.5)
    assert (dense(table), table.df) == ([[1, 2], [3, 0]], 1)
    assert homogeneity_test([crossed([[1, 2]])], None, 0) == GTest(0, 0, 1, 0, "none")


@pytest.mark.parametrize("route", [contingency._cell_by_cell, contingency._person_by_person])
@pytest.mark.parametrize(
    "counts", [[[9, 2, 0], [1, 3, 4], [1, 0, 1], [0, 1, 0]], [[2, 1], *[[1, 0], [0, 1]] * 4]]
)
def test_shuffled_cells_are_hypergeometric(route, counts):
    table, k = crossed(counts), np.arange(20)[:, None, None]
    chances = stats.hypergeom.pmf(k, table.rows.sum(), table.rows[:, None], table.columns)
    drawn = route(table, 2000, np.random.default_rng(0))
    assert_close(drawn.mean(), (chances * special.xlogy(k, k)).sum(), 3 * drawn.std() / 2000**0.5)


@pytest.mark.parametrize(
    ("counts", "resamples", "done"),
    [
        ([[3, 2], [2, 3]], None, 9),
        ([[4, 1], [0, 5]], None, 399),
        ([[3, 2], [2, 3]], 50, 50),
    ],
)
def test_more_shuffles_are_made_only_for_a_small_p(counts, resamples, done):
    assert homogeneity_test([crossed(counts)], resamples, 0, (9, 399)).resamples == done


def test_the_observed_table_counts_as_one_of_the_shuffles():
    assert homogeneity_test([crossed([[30, 0], [0, 30]])], 19, 0).pvalue == 0.05
    assert homogeneity_test([crossed([[2, 2], [2, 2]])], 19, 0).pvalue == 1


@pytest.mark.parametrize(
    ("counts", "method"),
    [
        ([[5, 995], [5, 995]], "shuffles"),  # Williams' bias is 0.05, and 0.03 √2 is 0.042
        ([[6, 994], [6, 994]], "chi-squared"),  # 0.0416
        ([[8, 9], [9, 9]], "shuffles"),  # 0.043
        ([[9, 9], [9, 9]], "chi-squared"),  # 0.0417
        ([[5, 5], [5000, 5000]], "shuffles"),
        ([[5, 5], *[[500, 500]] * 30], "chi-squared"),  # each cell expects five
        ([[4, 5], *[[500, 500]] * 30], "shuffles"),
    ],
)
def test_chi_squared_needs_five_in_a_cell_and_a_small_bias(counts, method):
    assert homogeneity_test([crossed(counts)], None, 0, (9, 9)).method == method


def test_rao_and_scott_by_the_eigenvalues():
    rng, pearson, eigenvalues, tables = np.random.default_rng(0), 0, [], []
    for shape in (2, 3), (3, 4):
        counts, weights = rng.integers(20, 60, shape), rng.uniform(0.5, 2, shape)
        n, total = counts.sum(), (counts * weights).sum()
        share = counts * weights / total
        pearson += stats.chi2_contingency(n * share, correction=False).statistic
        r, c = share.sum(axis=1), share.sum(axis=0)
        p = np.kron(*(np.eye(len(x)) - np.sqrt(np.outer(x, x)) for x in (r, c)))
        effects = counts * weights**2 / total**2 * n**2 / (n - 1) / np.outer(r, c)
        eigenvalues += [*np.linalg.eigvalsh(p @ np.diag(effects.ravel()) @ p)]
        tables.append(crossed(counts, weights))
    df, people = (
        sum(eigenvalues) ** 2 / np.square(eigenvalues).sum(),
        sum(x.rows.sum() - 1 for x in tables),
    )
    test = homogeneity_test(tables, None, 0)
    assert (test.method, test.df, test.resamples) == ("Rao-Scott", 8, 0)
    assert_close(
        np.log(test.pvalue), stats.f.logsf(pearson / sum(eigenvalues), df, df * people), 1e-9
    )


@pytest.mark.parametrize(
    ("counts", "pooled"),
    [
        ([[20, 5, 25], [20, 5, 25]], [[20, 5, 25], [20, 5, 25]]),
        ([[20, 4, 26], [20, 5, 25]], [[24, 26], [25, 25]]),  # into the least of the others
        ([[38, 3, 3, 3, 3], [38, 3, 3, 3, 3]], [[38, 6, 6], [38, 6, 6]]),
        ([[39, 4, 1, 4, 2], [39, 4, 2, 3, 2]], [[39, 5, 6], [39, 6, 5]]),
        ([[50, 50], [30, 30], [2, 3]], [[50, 50], [32, 33]]),
    ],
)
def test_rare_rows_and_columns_are_merged_until_they_expect_five(counts, pooled):
    assert dense(contingency._pooled(crossed(counts))) == pooled


def test_a_weighted_table_needs_the_worth_of_twenty_people():
    assert pooled_pvalue([crossed([[5, 5], [5, 5]])]) == 1
    test = homogeneity_test([crossed([[5, 5], [5, 5]], [1.0, 1.1])], None, 0)
    assert (test.method, test.df, test.pvalue, test.resamples) == ("none", 1, 1, 0)
