"""The look that all figures share. Figures are plain objects: pyplot's global state is not used."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

#: Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "font.size": 8.5,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "pdf.fonttype": 42,
    "svg.hashsalt": "noe_ref",
    "text.parse_math": False,  # users' text stays text; pass parse_math=True for our own formulas
    "text.usetex": False,
}
_UNDATED: Any = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@contextmanager
def styled_figure(width: float, height: float, layout: Any = "constrained") -> Iterator[Figure]:
    """A new figure, in inches. Draw on it inside the block."""
    with mpl.rc_context(_STYLE):
        yield Figure(figsize=(width, height), layout=layout)


def render(figure: Figure, file_type: str, dpi: int = 200) -> bytes:
    """The figure as "png", "pdf" or "svg". The same figure always gives the same bytes."""
    buffer = io.BytesIO()
    with mpl.rc_context(_STYLE):
        figure.savefig(buffer, format=file_type, dpi=dpi, metadata=_UNDATED.get(file_type))
    return buffer.getvalue()
