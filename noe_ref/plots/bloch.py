"""The axes of questions on the Bloch sphere."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noe_ref.core import checks
from noe_ref.core.autodiff import Array
from noe_ref.core.limits import Limit
from noe_ref.derivations.case import LETTERS
from noe_ref.plots.derivations import arrow, panels
from noe_ref.plots.style import COLOURS, styled_figure

SPHERES = Limit(6, "spheres")

# The rows point right, up and at the viewer, who looks from 25° east of x and 18° above it.
_EAST, _UP = np.radians([25, 18])
_RIGHT = np.array([-np.sin(_EAST), np.cos(_EAST), 0])
_NEAR = np.array([np.cos(_EAST) * np.cos(_UP), np.sin(_EAST) * np.cos(_UP), np.sin(_UP)])
_VIEW = np.array([_RIGHT, np.cross(_NEAR, _RIGHT), _NEAR])


def bloch_spheres(axes: Any) -> Figure:
    """A sphere for each question, with the axis m along which it measures m·(X, Y, Z).

    `axes` has shape (N, 2, 3) for the two axes m(+1) and m(-1) that `PaperModel.axes` gives, or
    (N, 1, 3) for questions on one qubit.

    >>> import noe_ref as noe
    >>> model = noe.PaperModel(2)
    >>> figure = bloch_spheres(model.axes(model.init(rng=0)))
    """
    m = checks.reals(axes, "axes")
    if m.shape[1:] not in ((1, 3), (2, 3)) or not m.size:
        raise ValueError(f"axes must have shape (N, 2, 3) or (N, 1, 3), got {m.shape}")
    SPHERES.check(len(m), "this picture", "draw a few questions at a time")
    if abs(np.linalg.norm(m, axis=-1) - 1).max() > checks.SINGLE.tolerance:
        raise ValueError("axes must be unit vectors, which those of the observables ±I are not")
    names = ["m"] if m.shape[1] == 1 else ["m(+1)", "m(−1)"]
    with styled_figure(2.9 * len(m), 3.4, layout=None) as figure:
        for k, panel in enumerate(panels(figure, len(m), bottom=0.35)):
            _draw_sphere(panel)
            for name, vector, colour in zip(names, m[k], COLOURS, strict=False):
                entries = ", ".join(f"{round(x, 2) + 0.0:g}" for x in vector)
                _draw_axis(panel, vector, colour, f"{name} = ({entries})")
            panel.legend(loc="upper center", bbox_to_anchor=(0.5, 0.04))
            panel.set_title(f"Question {LETTERS[k]}", y=1)
    return figure


def _draw_sphere(panel: Axes) -> None:
    t = np.linspace(0, 2 * np.pi, 121)
    cos, sin, zero = np.cos(t), np.sin(t), 0 * t
    panel.fill(cos, sin, facecolor="0.97", edgecolor="0.6", linewidth=0.8)
    for circle in ([cos, sin, zero], [zero, cos, sin]):
        x, y, depth = _VIEW @ circle
        panel.plot(x, np.where(depth >= 0, y, np.nan), color="0.6", linewidth=0.6)
        panel.plot(x, np.where(depth <= 0.02, y, np.nan), ":", color="0.6", linewidth=0.6)
    for name, tip in zip("xyz", _VIEW[:2].T, strict=True):
        panel.plot(*np.outer(tip, [-1, 1]), color="0.6", linewidth=0.6)
        x, y = tip * (1 + 0.16 / np.linalg.norm(tip))
        panel.text(x, y, name, ha="center", va="center")
    panel.set(xlim=(-1.2, 1.2), ylim=(-1.15, 1.25), aspect="equal")


def _draw_axis(panel: Axes, vector: Array, colour: str, label: str) -> None:
    """The arrow, and for depth, a dashed path to its tip by way of the equator's plane."""
    path = _VIEW[:2] @ np.transpose([0 * vector, vector * [1, 1, 0], vector])
    panel.plot(*path, "--", color=colour, linewidth=0.7)
    panel.plot([], [], color=colour, linewidth=2, label=label)
    arrow(panel, path[:, -1], colour)
