"""A circuit as wires and boxes, read from left to right."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.operations import Assign, Block, Channel, Gate, Operation, walk
from noe_ref.core.autodiff import value
from noe_ref.core.limits import Limit
from noe_ref.plots.circuit_labels import footnote, headings, labels, numbers
from noe_ref.plots.style import COLOURS, styled_figure

OPERATIONS = Limit(250, "operations")
WIRES = Limit(400, "wires, counting each line of the picture")

_COLUMNS = 20  # in one line of the picture
_INCHES = 0.5  # from one wire or column to the next
_POINTS = 7  # the size of a label
_HEADING = 0.36  # the height of a block's heading, in wires
_EVERY_WIRE = 12  # qubits: in a wider circuit, those that nothing touches are left out
# A dial, and after a gap its needle, as points x + iy about the middle of a box.
_METER = np.array(
    [*(0.02j + 0.19 * np.exp(1j * np.linspace(0, np.pi, 20))), np.nan, 0.02j, 0.17 + 0.25j]
)
_MARKERS: dict[str, Any] = {
    "control": {"marker": "o", "markersize": 5},
    "open control": {"marker": "o", "markersize": 5.5, "markerfacecolor": "w"},
    "target": {"marker": "o", "markersize": 13, "markerfacecolor": "w"},
    "swap": {"marker": "x", "markersize": 8, "markeredgewidth": 1.5},
}


def circuit_diagram(circuit: Circuit, from_zero: bool = True) -> Figure:
    """The circuit, with qubit 0 at the top and angles in radians.

    A measurement is a meter, or the Pauli matrix that it measures, above the bit that it writes.
    Conditions stand under their operations, an `if` or a loop is a frame, noise is dashed, and
    assignments have a row of their own. c[0:2] is the number c[0] + 2 c[1] + 4 c[2], and {a, b} is
    a + 2 b.

    Parameters
    ----------
    circuit
        One circuit of up to 250 operations as written, and not a batch.
    from_zero
        Whether each wire is marked as starting in |0⟩.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = circuit_diagram(Circuit(2).h(0).cx(0, 1).measure(0).x(1, when=(0, 1)))
    """
    if not isinstance(circuit, Circuit):
        raise TypeError(f"circuit must be a Circuit, got {type(circuit).__name__}")
    written = list(walk(circuit.operations))
    OPERATIONS.check(len(written), "drawing this circuit", "draw a part")
    if any(np.ndim(value(x)) for op in written for x in numbers(op)):
        raise ValueError("circuit has a batch of angles; draw one circuit at a time")
    layout = _Layout(circuit)
    n, total = len(layout.rows), max(layout.end, 1)
    lines, width = -(-total // _COLUMNS), min(total, _COLUMNS)
    WIRES.check(lines * n, "drawing this circuit", "draw a part")
    above = _HEADING * layout.depth
    pitch = n + 1 + above
    height = lines * pitch - 0.6 + 0.08 * layout.depth
    with styled_figure(_INCHES * (width + 1.8), _INCHES * height, layout=None) as figure:
        limits: Any = {"xlim": (-2.1, width - 0.3), "ylim": (height - 0.7 - above, -0.7 - above)}
        axes = figure.add_axes((0, 0, 1, 1), **limits)
        axes.set_axis_off()
        for line in range(lines):
            end = min(total - line * _COLUMNS, _COLUMNS) - 0.4
            for q, row in layout.rows.items():
                y, name = line * pitch + row, f"q{q}{' …' if line else ' |0⟩' * from_zero}"
                style = ":" if q is None else "-"
                axes.plot([-0.65, end], [y, y], style, color="0.35", linewidth=0.8, zorder=0)
                axes.text(-0.75, y, "bits" if q is None else name, ha="right", va="center")
        for op, column, span in layout.operations:
            line, left = divmod(column, _COLUMNS)
            ys = [line * pitch + row for row in layout.rows_of(op)]
            _draw(axes, op, left + (span - 1) / 2, ys)
        for frame in layout.frames:
            _draw_frame(axes, frame, layout.depth, n, pitch)
    return figure


class _Frame(NamedTuple):
    heading: str
    start: int
    end: int
    depth: int


class _Layout:
    """Each operation as far left as its qubits and bits allow. A block has its own columns."""

    def __init__(self, circuit: Circuit) -> None:
        used = {q for op in circuit.operations for q in op.qubits} or {0}
        qubits = sorted(used) if circuit.n_qubits > _EVERY_WIRE else range(circuit.n_qubits)
        assigns = any(isinstance(op, Assign) for op in walk(circuit.operations))
        #: The row of each qubit, and under None that of the assignments.
        self.rows = {q: row for row, q in enumerate([*qubits, *[None] * assigns])}
        self.operations: list[tuple[Operation, int, int]] = []  # with its column and width
        self.frames: list[_Frame] = []
        self.end = self._place(circuit.operations, 0, 0)
        self.depth = max((frame.depth + 1 for frame in self.frames), default=0)

    def rows_of(self, op: Operation) -> list[int]:
        return (
            [self.rows[None]]
            if isinstance(op, Assign)
            else [self.rows[q] for q in op.qubits] or [0]
        )

    def _place(self, block: Block, start: int, depth: int) -> int:
        """Places the operations from the column `start`, and gives the column after them."""
        free: dict[int | str, int] = defaultdict(int)  # by row, and by the bit last written there
        read: dict[str, int] = defaultdict(int)
        end = start
        for op in block:
            if op.blocks:
                for heading, inner in zip(headings(op), op.blocks, strict=False):
                    least = math.ceil(_width(heading) + 0.25 + 0.07 * depth)
                    first = _in_one_line(end, least)
                    start = end = max(self._place(inner, first, depth + 1), first + least)
                    self.frames.append(_Frame(heading, first, end, depth))
                continue
            rows, reads = self.rows_of(op), [name for x in op.expressions() for name in x.bits]
            taken: list[int | str] = [*range(min(rows), max(rows) + 1), *op.writes]
            boxes = [label for label in labels(op) if label not in _MARKERS]
            span = math.ceil(max(map(_width, [*boxes, footnote(op)])) + 0.14 + 0.1 * (depth > 0))
            waits = [*(free[wire] for wire in (*taken, *reads)), *(read[x] for x in op.writes)]
            column = _in_one_line(max(start, *waits), span)
            self.operations.append((op, column, span))
            free.update(dict.fromkeys(taken, column + span))
            read.update({name: max(read[name], column + span) for name in reads})
            end = max(end, column + span)
        return end


def _in_one_line(column: int, span: int) -> int:
    """`column`, or the start of the next line if `span` columns do not fit in this one."""
    return column if column % _COLUMNS + span <= _COLUMNS else column + -column % _COLUMNS


def _width(text: str) -> float:
    """In columns."""
    font = FontProperties(size=_POINTS)
    sizes = [
        text_to_path.get_text_width_height_descent(x, font, False) for x in text.split("\n") if x
    ]
    return 1.05 * max((size[0] for size in sizes), default=0) / 72 / _INCHES  # hinting widens it


def _draw(axes: Axes, op: Operation, x: float, ys: list[float]) -> None:
    colour, fill, dashes = COLOURS[1], "#FBE9DC", "-"
    if isinstance(op, Gate | Assign):
        colour, fill = COLOURS[0] if isinstance(op, Gate) else "0.35", "w"
    elif isinstance(op, Channel):
        colour, fill, dashes = COLOURS[3], "#F9EEF4", "--"
    if len(ys) > 1:
        axes.plot([x, x], [min(ys), max(ys)], color=colour, zorder=1)
    centred: Any = {"ha": "center", "va": "center", "linespacing": 1.1}
    for y, label in zip(ys, labels(op), strict=True):
        if label in _MARKERS:
            axes.plot(x, y, color=colour, **_MARKERS[label])
            if label == "target":
                axes.plot(x, y, "+", color=colour, markersize=13)
            continue
        width = max(_width(label) + 0.12, 0.72)
        style: Any = {"fc": fill, "ec": colour, "linestyle": dashes, "zorder": 2}
        axes.add_artist(Rectangle((x - width / 2, y - 0.33), width, 0.66, **style))
        axes.text(x, y, label, fontsize=_POINTS, **centred)
    if op.name == "measure":
        axes.plot(x + _METER.real, ys[0] - _METER.imag, color="k", linewidth=0.7, zorder=3)
    if note := footnote(op):
        axes.text(x, max(ys) + 0.5, note, fontsize=_POINTS - 0.5, color=COLOURS[1], **centred)


def _draw_frame(axes: Axes, frame: _Frame, levels: int, n_rows: int, pitch: float) -> None:
    """A rectangle in each line that the block reaches. Inner ones lie inside outer ones."""
    inset, outside = 0.03 + 0.04 * min(frame.depth, 3), levels - frame.depth
    for line in range(frame.start // _COLUMNS, (frame.end - 1) // _COLUMNS + 1):
        start, end = frame.start - line * _COLUMNS, frame.end - line * _COLUMNS
        left, right = max(start, 0) - 0.5 + inset, min(end, _COLUMNS) - 0.5 - inset
        top = line * pitch - 0.42 - _HEADING * outside
        height = line * pitch + n_rows - 0.38 + 0.08 * outside - top
        style: Any = {"fc": (COLOURS[2], 0.06), "ec": COLOURS[2], "linewidth": 0.8, "zorder": -1}
        axes.add_artist(Rectangle((left, top), right - left, height, **style))
        heading = frame.heading if start >= 0 else "…"
        axes.text(left + 0.08, top + 0.2, heading, va="center", fontsize=_POINTS, color="#00694C")
