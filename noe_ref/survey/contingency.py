"""Are the rows of a two-way table alike? By χ², by shuffling, or by Rao and Scott's test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Rng
from noe_ref.core.orders import distinct_integers
from noe_ref.survey.estimates import Mass

SHUFFLED = limits.Limit(2**32, "cells resampled")
SHUFFLED_PEOPLE = limits.Limit(10**9 - 1, "people in a sparse table")
FEWEST_POOLED = 20  # people, or their worth in weights: five for each cell of the least table
_USUAL_EFFORT = 2 * 10**7  # cells resampled by default
_EXPECTED = 5  # people that a cell must expect for χ² to hold


@dataclass(frozen=True)
class GTest:
    """A test that the rows of a table have one distribution.

    Attributes
    ----------
    statistic, df
        G² = 2 Σ n log(n / expected), and its degrees of freedom. With weights, n is a row's
        number of people times the cell's weighted share of that row.
    pvalue
        1 if there is nothing to compare.
    resamples
        The number of shuffles behind the p-value, or 0.
    method
        Where the p-value comes from. "none" means that no test could be made.

    >>> GTest(0.0, 0, 1.0, 0, "none")
    GTest(statistic=0.0, df=0, pvalue=1.0, resamples=0, method='none')
    """

    statistic: float
    df: int
    pvalue: float
    resamples: int
    method: Literal["chi-squared", "shuffles", "Rao-Scott", "none"]


class CrossTable(NamedTuple):
    """A two-way table, as the row, column and mass of each cell that is not empty."""

    row: Array
    column: Array
    mass: Mass
    rows: Array  # the margins, in people
    columns: Array

    @staticmethod
    def of(row: Array, column: Array, mass: Mass) -> "CrossTable":
        """The table of entries that may share a cell. Entries with no weight are passed over."""
        if not mass.weight.all():
            kept = mass.weight > 0
            row, column, mass = row[kept], column[kept], mass.at(kept)
        (rows, row), (columns, column) = (
            distinct_integers(x, int(x.max(initial=0)) + 1) for x in (row, column)
        )
        width = max(len(columns), 1)
        cells, cell = distinct_integers(row * width + column, len(rows) * width)
        margins = (np.bincount(x, mass.people).astype(np.int64) for x in (row, column))
        return CrossTable(cells // width, cells % width, mass.by(cell, len(cells)), *margins)

    @property
    def df(self) -> int:
        return max(len(self.rows) - 1, 0) * (len(self.columns) - 1)

    @property
    def is_weighted(self) -> bool:
        """Whether some row holds people of different weights."""
        return bool((self.mass.by(self.row, len(self.rows)).size < self.rows * (1 - 1e-9)).any())

    def deviance(self) -> float:
        row, column, (_, weight, _), rows, _ = self
        counts = weight * (rows / np.bincount(row, weight))[row]
        share = np.bincount(column, counts)[column] / rows.sum()
        return max(2 * float(counts @ np.log(counts / (rows[row] * share))), 0.0)


def homogeneity_test(
    tables: Sequence[CrossTable],
    resamples: int | None,
    rng: Rng,
    shuffles: tuple[int, int] = (999, 9999),
) -> GTest:
    """One test of several independent tables, with G² summed over them.

    Unless `resamples` is given, a sparse table gets the first number of `shuffles`, and then up to
    the second if it may be significant.
    """
    from scipy.special import chdtrc

    if resamples is not None:
        resamples = checks.count(resamples, "resamples", least=0)
    tables = [table for table in tables if table.df]
    if not tables:
        return GTest(0.0, 0, 1.0, 0, "none")
    statistic, df = sum(table.deviance() for table in tables), sum(table.df for table in tables)
    if any(table.is_weighted for table in tables):
        if (pvalue := pooled_pvalue(tables)) is None:
            return GTest(statistic, df, 1.0, 0, "none")
        return GTest(statistic, df, pvalue, 0, "Rao-Scott")
    if resamples == 0 or (resamples is None and _is_dense(tables)):
        return GTest(statistic, df, float(chdtrc(df, statistic)), 0, "chi-squared")
    return GTest(statistic, df, *_shuffle_test(tables, resamples, rng, *shuffles), "shuffles")


def pooled_pvalue(tables: Sequence[CrossTable]) -> float | None:
    """By Rao and Scott's test, after rare rows and columns are merged.

    None if there are too few people, or a handful of them carry nearly all the weight.
    """
    usable = (x for x in tables if x.df and x.mass.total().size >= FEWEST_POOLED)
    return _rao_scott(pooled) if (pooled := [x for x in map(_pooled, usable) if x.df]) else None


def _is_dense(tables: list[CrossTable]) -> bool:
    """Each cell expects five or more, and G²'s bias (Williams, 1976) is small beside its spread."""
    bias = 0.0
    for *_, rows, columns in tables:
        n = float(rows.sum())
        if float(rows.min()) * columns.min() < _EXPECTED * n:
            return False
        bias += (n * (1 / rows).sum() - 1) * (n * (1 / columns).sum() - 1) / (6 * n)
    return bias < 0.03 * math.sqrt(2 * sum(table.df for table in tables))


def _rao_scott(tables: list[CrossTable]) -> float:
    """The p-value of Pearson's X² on weighted tables, with Rao and Scott's second-order correction.

    X² is a sum of χ² variables times the eigenvalues of P D P. D holds each cell's design effect,
    and P = (I - √r √r') ⊗ (I - √c √c') removes the margins r and c. Two traces fix an F law.
    A design effect is taken relative to the cell's expected share, so that one heavy respondent
    raises it as much as they raise X².
    """
    from scipy.special import fdtrc

    pearson = trace = trace_of_square = people = 0.0
    for row, column, (_, weight, square), rows, columns in tables:
        n, total, shape = rows.sum(), weight.sum(), (len(rows), len(columns))
        share, effect = np.zeros((2, *shape))
        share[row, column], effect[row, column] = weight / total, square / total**2
        r, c = share.sum(axis=1, keepdims=True), share.sum(axis=0, keepdims=True)
        effect *= n**2 / (n - 1) / (r * c)
        pearson += n * ((share - r * c) ** 2 / (r * c)).sum()
        trace += (effect * (1 - r) * (1 - c)).sum()
        mixed = (1 - 2 * r) * effect + r * (r.T @ effect)
        trace_of_square += (effect * ((1 - 2 * c) * mixed + (mixed @ c.T) * c)).sum()
        people += n - 1
    df = trace**2 / trace_of_square
    return float(fdtrc(df, df * people, pearson / trace))


def _pooled(table: CrossTable) -> CrossTable:
    """The table with its small rows, and its small columns, merged until each cell expects five."""
    row, column, mass, rows, columns = table
    need = _EXPECTED * rows.sum() * math.sqrt(rows.sum() / float(mass.total().size))
    least_row = max(rows.min(), min(math.sqrt(need), need / columns.min()))
    row = _merged(rows, least_row)[row]
    least_column = need / np.bincount(row, mass.people).min()
    return CrossTable.of(row, _merged(columns, least_column)[column], mass)


def _merged(sizes: Array, least: float) -> Array:
    """A group for each size, such that each group holds about `least` or more."""
    group, small = np.arange(len(sizes)), sizes < least
    total = sizes[small].sum()
    if parts := int(total // least):
        middle = sizes[small].cumsum() - sizes[small] / 2
        group[small] = len(sizes) + middle * parts // total
    else:
        group[small] = np.where(small, np.inf, sizes).argmin()
    return np.unique(group, return_inverse=True)[1]


def _shuffle_test(
    tables: list[CrossTable], resamples: int | None, rng: Rng, first: int, most: int
) -> tuple[float, int]:
    """The p-value, and how many shuffles it took."""
    effort = sum(min(_efforts(table)) for table in tables)
    most = resamples or min(max(_USUAL_EFFORT // effort, 199), most)
    SHUFFLED.check(most * (effort + 100), f"{most:,} resamples", "ask for fewer")
    # With the margins fixed, G² rises and falls with Σ n log n.
    observed = sum(_n_log_n(table.mass.people).sum() for table in tables)
    done, as_large, rng = 0, 0, np.random.default_rng(rng)
    for goal in sorted({resamples or min(most, first), most}):
        drawn = sum(_shuffled(table, goal - done, rng) for table in tables)
        done, as_large = goal, as_large + int(np.sum(drawn >= observed - 1e-12 * observed))
        if as_large > 0.15 * done:  # far from significant: more digits would change nothing
            break
    return (1 + as_large) / (1 + done), done


def _efforts(table: CrossTable) -> tuple[int, int]:
    """The work of one resample: by drawing each cell, and by shuffling respondents."""
    return 4 * len(table.rows) * len(table.columns), int(table.rows[table.rows > 1].sum()) + 1


def _shuffled(table: CrossTable, resamples: int, rng: np.random.Generator) -> Array:
    """Σ n log n of random tables with the same margins."""
    by_cell, by_person = _efforts(table)
    if by_cell < by_person:
        return _cell_by_cell(table, resamples, rng)
    step = max(16 * limits.BLOCK // by_person, 1)
    sizes = (min(step, resamples - done) for done in range(0, resamples, step))
    return np.concatenate([_person_by_person(table, size, rng) for size in sizes])


def _cell_by_cell(table: CrossTable, resamples: int, rng: np.random.Generator) -> Array:
    """Each row in turn draws its people from those who are left, a column at a time."""
    SHUFFLED_PEOPLE.check(table.rows.sum(), "shuffling", "pass resamples=0 for χ²")
    columns, rows = sorted((table.rows, table.columns), key=len)  # G² is the same either way
    left, total = np.repeat(columns[:, None], resamples, axis=1), np.zeros(resamples)
    for size in rows[:-1]:
        wanted, further = np.full(resamples, size), left.sum(axis=0)
        for column in left:
            further -= column
            drawn = rng.hypergeometric(column, further, wanted)
            column -= drawn
            wanted -= drawn
            total += _n_log_n(drawn)
    return total + _n_log_n(left).sum(axis=0)


def _person_by_person(table: CrossTable, resamples: int, rng: np.random.Generator) -> Array:
    """Everybody keeps their row, and gets the column of somebody else."""
    shared = table.rows[table.rows > 1]  # somebody alone in their row adds 1 log 1 = 0
    row = np.repeat(np.arange(len(shared)) * len(table.columns), shared)
    column = np.repeat(np.arange(len(table.columns), dtype=np.int32), table.columns)
    if 2 * len(row) < len(column):
        drawn = np.array([rng.choice(column, len(row), replace=False) for _ in range(resamples)])
    else:
        drawn = rng.permuted(np.tile(column, (resamples, 1)), axis=1)[:, : len(row)]
    cells = np.sort(row + drawn, axis=1)
    starts = np.flatnonzero(np.diff(cells, axis=1, prepend=-1))
    runs = np.diff(starts, append=cells.size)
    return np.bincount(starts[runs > 1] // max(len(row), 1), _n_log_n(runs[runs > 1]), resamples)


def _n_log_n(counts: Array) -> Array:
    return counts * np.log(np.maximum(counts, 1))
