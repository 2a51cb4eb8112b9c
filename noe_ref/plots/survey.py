"""The figures of a survey's analysis, and the HTML report that holds them."""

import re
import textwrap
import warnings
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noe_ref.core.autodiff import Array
from noe_ref.plots.style import COLOURS, render, styled_figure
from noe_ref.survey.analysis import Analysis
from noe_ref.survey.effects import Effect
from noe_ref.survey.estimates import is_significant
from noe_ref.survey.qq import QQTest
from noe_ref.survey.report import ROWS_IN_HTML, as_html
from noe_ref.survey.sections import strongest
from noe_ref.survey.wording import order_name

_WIDTH = 8.0
_GREY = COLOURS[-1]
_MOST_ROWS = 24
_LINE, _LINE_HEIGHT = 56, 0.15  # of a label: in characters, and in inches
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_UNITS = {
    "share": (100, "change in the share, in percentage points"),
    "mean": (1, "change in the mean"),
    "correlation": (1, "change in the correlation"),
}


def html_report(analysis: Analysis, title: str = "Question-order effects") -> str:
    """One self-contained page with the conclusion, the tables and their figures.

    Parameters
    ----------
    analysis
        From `noe.analyse`.
    title
        The page's heading.

    >>> import noe_ref as noe
    >>> html_report(noe.analyse(noe.load("clinton-gore"), [])).count("<img")
    2
    """
    figures = {}
    if analysis.effects:
        figures["Effect sizes"] = effects(analysis.effects)
    if analysis.correlations:
        figures["Change in correlation"] = effects(analysis.correlations)
    if analysis.qq:
        figures["QQ equality"] = swaps(analysis)
    if analysis.comparison.scores:
        figures["Models"] = models(analysis)
    if len(analysis.fitted_counts(ROWS_IN_HTML)) > 1:
        figures["Observed and fitted"] = residuals(analysis)
    # Text stays text, so that the browser draws the scripts that matplotlib's font lacks.
    with mpl.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return as_html(analysis, title, {k: render(figure, "svg") for k, figure in figures.items()})


def effects(sizes: Sequence[Effect]) -> Figure:
    """Each difference with its 95% interval and its n: at most the 24 strongest.

    Parameters
    ----------
    sizes
        From `noe.effect_sizes` or `noe.correlation_changes`. Shares and means get a panel each.

    >>> import noe_ref as noe
    >>> effects(noe.effect_sizes(noe.load("clinton-gore"))).axes[0].get_xlabel()
    'change in the share, in percentage points'
    """
    if not sizes:
        raise ValueError("sizes is empty, as no question was asked in two contexts")
    shown = strongest(list(sizes), _MOST_ROWS)
    kinds: dict[str, list[Effect]] = {}
    for effect in shown:
        kinds.setdefault(effect.measure.split()[0], []).append(effect)
    names = {unit: [_effect_label(x) for x in rows] for unit, rows in kinds.items()}
    heights = [_heights(labels).sum() for labels in names.values()]
    with styled_figure(_WIDTH, 0.3 + 0.6 * len(kinds) + sum(heights)) as figure:
        panels = figure.subplots(len(kinds), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (unit, rows) in zip(panels, kinds.items(), strict=True):
            factor, label = _UNITS[unit]
            numbers = factor * np.array([[x.difference, *x.interval] for x in rows])
            _intervals(axes, names[unit], numbers, [x.adjusted_pvalue for x in rows])
            axes.set_xlabel(label)
        figure.supxlabel(
            "bars: 95% intervals; orange: p ≤ 0.05 after correction", fontsize="small", color="0.3"
        )
    return figure


def swaps(analysis: Analysis) -> Figure:
    """q and its interval for the 20 strongest swaps. Projective models need 0."""
    tests = analysis.qq.strongest(20)
    names = [_swap_label(test, analysis.tasks.questions) for test in tests]
    with styled_figure(_WIDTH, 0.8 + _heights(names).sum()) as figure:
        axes = figure.subplots()
        numbers = np.array([[test.q, *test.interval] for test in tests])
        _intervals(axes, names, numbers, [test.adjusted_pvalue for test in tests])
        axes.set_xlabel("q, with 95% interval (orange: not 0 after correction)")
    return figure


def models(analysis: Analysis) -> Figure:
    """How far each model is behind the best, by each criterion."""
    scores = analysis.comparison.distinct
    criteria = {"AIC": "aic", "BIC": "bic", "held-out loss": "held_out"}
    colours = [COLOURS[0] if s.fit.model.is_quantum else _GREY for s in scores.values()]
    with styled_figure(_WIDTH, 1.0 + 0.24 * len(scores)) as figure:
        panels = figure.subplots(1, 3, sharey=True)
        for axes, (label, field) in zip(panels, criteria.items(), strict=True):
            values = np.array([getattr(score, field) for score in scores.values()], float)
            if np.isnan(values).all():
                axes.remove()
                continue
            behind, style = values - np.nanmin(values), ".4f" if field == "held_out" else ",.1f"
            bars = axes.barh(list(scores), np.nan_to_num(behind), color=colours)
            axes.bar_label(bars, ["" if np.isnan(x) else f"{x:{style}}" for x in behind], padding=2)
            axes.set(title=label, xticks=[], xlim=(0, 1.3 * np.nanmax(behind) or 1))
            axes.spines.bottom.set_visible(False)
        panels[0].invert_yaxis()
        figure.supxlabel(
            "distance behind the best (blue: quantum; grey: classical)", fontsize="medium"
        )
    return figure


def residuals(analysis: Analysis) -> Figure:
    """(observed - fitted) / sqrt(design effect × fitted) in each cell. Chance gives about ±2."""
    tables, repeats = analysis.fitted_counts(4096), analysis.comparison.same_as
    (_, observed), *fitted = ((name, x) for name, x in tables.items() if name not in repeats)
    scale = analysis.comparison.design_effect
    root = "√(design effect × fitted)" if analysis.tasks.is_weighted else "√fitted"
    with styled_figure(_WIDTH, 0.8 + 0.3 * len(fitted)) as figure:
        axes = figure.subplots()
        axes.axvspan(-2, 2, color=_GREY, alpha=0.2, linewidth=0)
        for k, (_, table) in enumerate(fitted):
            misses = ((observed - table) / np.sqrt(np.maximum(scale * table, 1e-12))).ravel()
            axes.plot(
                misses, np.full(misses.size, k), "o", color=COLOURS[0], alpha=0.5, markersize=4
            )
        axes.set_yticks(range(len(fitted)), [name for name, _ in fitted])
        axes.set_ylim(len(fitted) - 0.5, -0.5)
        axes.set_xlabel(f"(observed − fitted) / {root}, a dot for each cell (grey: within chance)")
    return figure


def _intervals(axes: Axes, names: list[str], numbers: Array, pvalues: list[float]) -> None:
    """A row for each name, from `numbers`: its value, and the ends of its interval."""
    heights, colours = _heights(names), [COLOURS[is_significant(p)] for p in pvalues]
    places = heights.cumsum() - heights / 2
    axes.axvline(0, color=_GREY, linewidth=0.8)
    axes.hlines(places, numbers[:, 1], numbers[:, 2], colours)
    axes.scatter(numbers[:, 0], places, 16, colours)
    axes.set_yticks(places, names)
    axes.set_ylim(heights.sum(), 0)


def _heights(labels: list[str]) -> Array:
    """The inches that each label's row needs."""
    return _LINE_HEIGHT * np.array([label.count("\n") + 1.5 for label in labels])


def _effect_label(effect: Effect) -> str:
    sizes = "n = {:,} and {:,}".format(*effect.n)
    return f"{_wrapped(effect.question, effect.measure)}\n{_wrapped(effect.contrast, sizes)}"


def _swap_label(test: QQTest, questions: Sequence[str]) -> str:
    """The pair in full. The questions before it are numbered from 1 if their names are long."""
    pair, before = _wrapped(*(questions[k] for k in test.pair)), order_name(test.prefix, questions)
    if len(before) > _LINE:
        before = "question " + " > ".join(str(k + 1) for k in test.prefix)
    return f"{pair}\n{_wrapped(f'after {before}')}" if before else pair


def _wrapped(*phrases: str) -> str:
    """Phrases on one line; or if that is too long, each on lines of its own. Nothing is cut."""
    parts = [_NOT_IN_XML.sub(" ", phrase) for phrase in phrases]
    line = ", ".join(parts)
    is_wide = any(x.isalpha() and x >= "\u0900" for x in line)  # Asian scripts, from Devanagari on
    width = _LINE // 2 if is_wide else _LINE
    return line if len(line) <= width else ",\n".join(textwrap.fill(x, width) for x in parts)
