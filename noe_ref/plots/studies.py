"""The figures of the studies. Bars are 95% intervals of a mean, except in `_by_model`."""

from collections.abc import Callable

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noe_ref.core.autodiff import Array
from noe_ref.experiments import Result
from noe_ref.experiments.running import Values
from noe_ref.experiments.studies import ancilla as ancilla_study
from noe_ref.experiments.studies import cause as cause_study
from noe_ref.experiments.studies import data as data_study
from noe_ref.experiments.studies import models as models_study
from noe_ref.experiments.studies import noise as noise_study
from noe_ref.experiments.studies import scale as scale_study
from noe_ref.experiments.studies import shots as shots_study
from noe_ref.experiments.studies import small as small_study
from noe_ref.experiments.studies.robustness import EFFECTS
from noe_ref.plots.style import COLOURS, styled_figure
from noe_ref.plots.trials import (
    CONTROLS,
    WIDTH,
    bars,
    known_points,
    legend_below,
    logarithmic,
    points,
    titles,
)

_TEST = "test loss per order"
_LEAST = 1e-6  # a smaller loss is drawn here, on a logarithmic axis
_KINDS = {
    "paper": COLOURS[1],
    "reversed": COLOURS[5],
    "no reset": COLOURS[0],
    "ancilla": COLOURS[3],
    "layered": COLOURS[4],
    "projective": COLOURS[0],
    "instrument": COLOURS[3],
    "uniform": COLOURS[7],
}


def scale(result: Result) -> Figure:
    """The loss against N on whole distributions, and the likelihood gain against the orders."""
    exact, hidden, sampled = result.levels("data")
    with styled_figure(WIDTH, 2.9) as figure:
        left, middle, right = axes = figure.subplots(1, 3, width_ratios=[1.35, 1.1, 0.75])
        sizes = np.array(result.levels("n_questions", data=exact))
        for name, column, style in (
            ("test_loss", 0, {"color": COLOURS[4], "label": "model, 1 order"}),
            ("test_loss", -1, {"color": COLOURS[1], "label": "model, most orders"}),
            ("mean_by_question", -1, CONTROLS["mean_by_question"]),
        ):
            logs = [scale_study.log_share(result, name, n)[:, column] for n in sizes]
            points(left, sizes, np.transpose(logs), **style)
        left.axhline(0, **CONTROLS["uniform"])
        left.set_yticks(np.log([0.25, 0.5, 1, 2, 4]), ["1/4", "1/2", "1", "2", "4"])
        left.set(xlabel="questions, N", ylabel="test loss / uniform's", xticks=sizes)
        large = result.levels("n_questions", data=hidden)
        colours = mpl.colormaps["Blues"](np.linspace(0.45, 1, len(large)))
        for n, colour, marker in zip(large, colours, "os^", strict=True):
            counts = result.levels("n_train", data=hidden, n_questions=n)
            style = {"color": colour, "marker": marker}
            points(
                middle, counts, scale_study.gain_share(result, hidden, n), label=f"N = {n}", **style
            )
            points(right, [str(n)], scale_study.gain_share(result, sampled, n), **style)
        middle.set_xscale("log")
        logarithmic(middle.xaxis)
        middle.set(xticks=[*counts[:-1:2], counts[-1]], xlabel="training orders")
        middle.set_ylabel("share of the true gain")
        right.sharey(middle)
        right.set(xlabel="questions, N", xlim=(-0.5, len(large) - 0.5))
        for ax in (middle, right):
            ax.axhline(0, **CONTROLS["uniform"])
            ax.axhline(1, color=COLOURS[6], linewidth=0.6, label="true model")
        titles(axes, ["D1, whole distributions", "hidden paper model", "D1, sampled"])
        legend_below(figure, [left, middle], 4)
    return figure


def _by_model(ax: Axes, losses: dict[str, Array]) -> None:
    """A row for each model: its trials as faint dots, and their mean ± its standard error.

    Unlike a 95% interval, that bar never reaches below 0, which the axis cannot show.
    """
    for row, (name, loss) in enumerate(losses.items()):
        colour = _KINDS.get(name.split(",")[0], COLOURS[2])
        shown, across = np.maximum(loss, _LEAST), np.linspace(-0.25, 0.25, len(loss))
        ax.plot(shown, row + across, ".", color=colour, alpha=0.45, markersize=4, markeredgewidth=0)
        error = shown.std(ddof=len(loss) > 1) / np.sqrt(len(loss))
        marker = "<" if loss.mean() < _LEAST else "o"
        ax.errorbar(shown.mean(), row, xerr=error, color=colour, marker=marker, markersize=4)
    ax.set(xscale="log", xlabel=_TEST, xlim=(_LEAST / 2, 0.5), ylim=(len(losses) - 0.4, -0.6))
    ax.set_yticks(range(len(losses)), list(losses))
    ax.grid(axis="y", linewidth=0.3, alpha=0.5)
    logarithmic(ax.xaxis)


def models(result: Result) -> Figure:
    """Every model's test loss, beside the loss that the QQ equality forces."""
    with styled_figure(WIDTH, 4.2) as figure:
        axes = figure.subplots(1, 2, sharey=True)
        for ax, count in zip(axes, models_study.TRAINING_ORDERS, strict=True):
            losses = models_study.rows(result, "test_loss", count)
            _by_model(ax, losses | {"uniform": result.get("uniform", model=None, n_train=count)})
            floor = result.get("qq_floor", model=None, n_train=count).mean()
            ax.axvline(
                floor,
                color=COLOURS[0],
                linestyle=":",
                linewidth=1,
                label="forced on projective models by QQ",
            )
        titles(axes, [f"{count} training orders" for count in models_study.TRAINING_ORDERS])
        legend_below(figure, axes, 2)
    return figure


def small(result: Result) -> Figure:
    """The least ζ that fits, and ζ after the paper's training, against the strength."""
    with styled_figure(WIDTH, 2.8) as figure:
        axes = figure.subplots(1, 2, sharey=True)
        for ax, name in zip(axes, result.levels("data"), strict=True):
            strength, trained = (
                result.sweep(x, "shift", data=name)[:, 1:] for x in ("strength", "trained_zeta")
            )
            least = small_study.least_zeta(result, name)[:, 1:]
            points(
                ax,
                strength[0],
                trained,
                color=COLOURS[1],
                marker="s",
                label="after Adam from a random start",
            )
            known_points(ax, strength[0], least, color=COLOURS[0], label="least found that fits")
            bound = small_study.bound(np.array(result.levels("shift")[1:]))
            ax.plot(strength[0], bound, ":", color=COLOURS[6], label="lower bound for an exact fit")
            ax.set(xscale="log", yscale="log", xlabel="order-effect strength", ylim=(0.01, 12))
            for axis in (ax.xaxis, ax.yaxis):
                logarithmic(axis)
        axes[0].set_ylabel("ζ")
        titles(axes, result.levels("data"))
        legend_below(figure, axes, 3)
    return figure


def cause(result: Result) -> Figure:
    """The test loss against scaled ζ, as a rising penalty takes ζ away."""
    names = {x: name for x, name in cause_study.NAMES.items() if x in result.levels("model")}
    size = cause_study.n_parameters
    with styled_figure(WIDTH, 2.9) as figure:
        axes = figure.subplots(1, len(names), sharex=True)
        for ax, model in zip(axes, names, strict=True):
            for name, colour, marker in zip(result.levels("data"), COLOURS, "os", strict=False):
                zeta, loss = (
                    result.get(x, data=name, model=model) for x in ("scaled_zeta", "test_loss")
                )
                label = f"{name} data"
                points(
                    ax,
                    zeta.mean(axis=0),
                    loss,
                    xerr=bars(zeta),
                    color=colour,
                    marker=marker,
                    label=label,
                )
                level = result.get("test_loss", data=name, model="commuting").mean()
                ax.axhline(
                    level,
                    color=colour,
                    linestyle="--",
                    linewidth=0.9,
                    label=f"commuting model ({size('commuting')} parameters), {name} data",
                )
            ax.set_xlabel("scaled ζ")
        axes[0].set_ylabel(_TEST)
        titles(axes, [f"{name}\n{size(model):,} parameters" for model, name in names.items()])
        legend_below(figure, axes, 2)
    return figure


def data(result: Result) -> Figure:
    """Every model's test loss on each kind of data."""
    return _by_data(result, data_study.rows, height=2.5)


def ancilla(result: Result) -> Figure:
    """The test loss of the ancilla circuit and its rivals, on D1 and D2."""
    return _by_data(result, ancilla_study.rows, height=3.4)


def _by_data(
    result: Result, rows: Callable[[Result, str], dict[str, Array]], height: float
) -> Figure:
    names = result.levels("data")
    with styled_figure(WIDTH, height) as figure:
        axes = figure.subplots(1, len(names), sharey=True)
        for ax, name in zip(axes, names, strict=True):
            _by_model(ax, rows(result, name))
        titles(axes, names)
    return figure


def _by_device(left: Axes, right: Axes, devices: dict[str, Values], label: str) -> None:
    """The paper's two results on each of these devices: ζ on the left, and the test loss."""
    names = list(devices)
    zeta, untrained, trained, uniform = (
        np.stack([values[x] for values in devices.values()], axis=1)
        for x in ("zeta", "untrained_loss", "test_loss", "uniform")
    )
    colours = mpl.colormaps["Blues"](np.linspace(0.45, 1, len(EFFECTS)))
    for k, effect in enumerate(EFFECTS):
        points(left, names, zeta[..., k], color=colours[k], marker="os^"[k], label=effect)
    points(right, names, untrained, color=COLOURS[4], marker="s", label="untrained")
    points(right, names, trained, color=COLOURS[1], label="trained")
    right.axhline(uniform.mean(), **CONTROLS["uniform"])
    left.set(xlabel=label, ylabel="final ζ", ylim=(-0.4, 8.4))
    right.set(xlabel=label, ylabel=_TEST, ylim=(0, None))


def shots(result: Result) -> Figure:
    """ζ and the test loss against the number of shots."""
    devices = {str(k or "exact"): values for k, values in shots_study.devices(result).items()}
    with styled_figure(WIDTH, 2.8) as figure:
        left, right = axes = figure.subplots(1, 2)
        _by_device(left, right, devices, "shots of each circuit")
        titles(axes, ["ζ, N = 2", "unseen orders, N = 4"])
        legend_below(figure, axes, 6)
    return figure


def noise(result: Result) -> Figure:
    """ζ and the test loss against the rate of each kind of noise."""
    kinds, ideal = noise_study.KINDS, noise_study.devices(result, None)
    with styled_figure(WIDTH, 4.8) as figure:
        axes = figure.subplots(len(kinds), 2)
        for (left, right), kind in zip(axes, kinds, strict=True):
            devices = ideal | noise_study.devices(result, kind)
            _by_device(left, right, {f"{rate:g}": x for rate, x in devices.items()}, "rate")
        panels = "ζ, N = 2", "unseen orders, N = 4"
        titles(axes, [f"{kind}: {panel}" for kind in kinds for panel in panels])
        legend_below(figure, axes[0], 6)
    return figure
