"""Means over trials, with their spread. Samples have the trials on their first axis."""

from string import ascii_lowercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from noe_ref.core.autodiff import Array
from noe_ref.experiments.verdicts import margin
from noe_ref.plots.style import COLOURS

WIDTH = 7.0  # inches: a journal's two columns
_POINTS: dict[str, Any] = {"marker": "o", "markersize": 3.2, "elinewidth": 0.7, "capsize": 1.5}

CONTROLS: dict[str, dict[str, Any]] = {
    "uniform": {"label": "uniform", "color": COLOURS[7], "linestyle": ":"},
    "mean_as_asked": {"label": "training mean, as asked", "color": COLOURS[6], "linestyle": "--"},
    "mean_by_question": {
        "label": "training mean, by question",
        "color": COLOURS[2],
        "linestyle": "-.",
    },
}


def curve(ax: Axes, samples: Array, alpha: float = 0.15, **style: Any) -> None:
    """The mean by epoch, ± one standard deviation but not past the most extreme trial."""
    mean, spread = samples.mean(axis=0), samples.std(axis=0, ddof=len(samples) > 1)
    band = np.clip([mean - spread, mean + spread], samples.min(axis=0), samples.max(axis=0))
    epochs = np.arange(len(mean))
    (line,) = ax.plot(epochs, mean, **style)
    ax.fill_between(epochs, *band, color=line.get_color(), alpha=alpha, linewidth=0)
    ax.set_xlim(0, epochs[-1])


def points(ax: Axes, x: Any, samples: Array, **style: Any) -> None:
    """The mean at each x, with its 95% interval."""
    ax.errorbar(x, samples.mean(axis=0), bars(samples), **_POINTS | style)


def known_points(ax: Axes, x: Any, samples: Array, **style: Any) -> None:
    """`points`, each from the trials that are not NaN there."""
    columns = [column[~np.isnan(column)] for column in samples.T]
    means = [column.mean() if len(column) else np.nan for column in columns]
    errors = [float(margin(column)) if len(column) > 1 else np.nan for column in columns]
    ax.errorbar(x, means, errors, **_POINTS | style)


def bars(samples: Array) -> Array | None:
    return margin(samples) if len(samples) > 1 else None


def logarithmic(axis: Axis) -> None:
    """Plain numbers on a logarithmic axis: 10⁻², 10⁻¹, 1, 10."""
    raised = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
    axis.set_major_formatter(
        lambda x, _: f"{x:g}" if x >= 1 else "10" + f"{np.log10(x):.0f}".translate(raised)
    )
    axis.set_minor_locator(NullLocator())


def titles(axes: Any, texts: list[str]) -> None:
    """Letter the panels, and name them."""
    for ax, letter, text in zip(np.ravel(axes), ascii_lowercase, texts, strict=False):
        ax.set_title(f"({letter}) {text}", loc="left", y=1)  # a fixed y is faster to draw


def legend_below(figure: Figure, axes: list[Axes], columns: int) -> None:
    """One legend for what the given panels show."""
    entries = {
        label: handle
        for ax in axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
