"""Pictures of what `noe.explain` returns: its tree, its projections, and its orders compared."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noe_ref.core import checks, outcomes
from noe_ref.core.autodiff import Array
from noe_ref.core.limits import Limit
from noe_ref.derivations import Explanation
from noe_ref.derivations.case import LETTERS, Case, order_name
from noe_ref.derivations.working import Working
from noe_ref.plots.style import COLOURS, styled_figure

LABEL = Limit(60, "characters")

_GREY = COLOURS[-1]
_ON_WHITE = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none"}
_LETTER = 0.075  # inches
_WIDE = 5.5  # inches; two wider trees go one above the other


def branch_tree(explanation: Explanation) -> Figure:
    """Every branch of each order. An edge has a conditional probability, and a leaf their product.

    >>> import noe_ref as noe
    >>> figure = branch_tree(noe.explain([noe.pauli("X"), noe.pauli("Z")]))
    """
    case, workings = _parts(explanation, "branch_tree", symbols=True)
    branches = [branch for working in workings for step in working.steps for branch in step]
    edge = max(len(_text(case, b.conditional)) for b in branches if b.conditional is not None)
    leaf = max(len(_text(case, b.probability)) for b in branches)
    LABEL.check(max(edge, leaf), "a formula in this tree", "print the steps, or use decimals")
    step, margin = 1.0 + _LETTER * edge, 0.5 + _LETTER * leaf
    width, leaves = step * len(workings[0].order) + margin + 0.3, len(workings[0].distribution)
    rows, columns = (len(workings), 1) if width > _WIDE else (1, len(workings))
    with styled_figure(width * columns, (0.5 + 0.4 * leaves) * rows, layout=None) as figure:
        for axes, working in zip(panels(figure, columns, rows), workings, strict=True):
            _draw_tree(axes, case, working, step)
            axes.set(xlim=(-0.2, width - 0.2), ylim=(1, 0))
            axes.set_title(order_name(working.order), y=1)
    return figure


def _draw_tree(axes: Axes, case: Case, working: Working, step: float) -> None:
    axes.text(0, 0.5, "ρ" if case.mixed else "ψ", ha="center", va="center", bbox=_ON_WHITE)
    for k, (q, branches) in enumerate(zip(working.order, working.steps, strict=True)):
        labels, n = case.labels(q), len(branches)
        for b, branch in enumerate(branches):
            ends = np.array([(b // len(labels) + 0.5) * len(labels), b + 0.5]) / n
            p, possible = branch.probability, branch.state is not None
            colour = COLOURS[q % 6] if possible else _GREY
            weight = 1.2 if case.arithmetic.symbols else 0.7 + 4 * float(p)
            line = "-" if possible else ":"
            axes.plot(step * np.array([k, k + 1]), ends, line, color=colour, linewidth=weight)
            centred: Any = {"ha": "center", "va": "center", "color": "k" if possible else _GREY}
            if branch.conditional is not None:
                chance = _text(case, branch.conditional)
                axes.text(step * (k + 0.5), ends.mean(), chance, bbox=_ON_WHITE, **centred)
            name = f"{LETTERS[q]} = {labels[branch.outcomes[-1]].text}"
            box = _ON_WHITE | {"edgecolor": colour, "boxstyle": "round,pad=0.3"}
            node = axes.text(step * (k + 1), ends[1], name, bbox=box, **centred)
            if k == len(working.order) - 1:
                beside: Any = centred | {"ha": "left", "textcoords": "offset points"}
                axes.annotate(_text(case, p), (1, 0.5), (8, 0), node, weight="bold", **beside)


def two_orders(explanation: Explanation) -> Figure:
    """The distributions of two orders side by side, by question.

    >>> import noe_ref as noe
    >>> figure = two_orders(noe.explain([noe.pauli("X"), noe.pauli("Z")], [(0, 1), (1, 0)]))
    """
    case, workings = _parts(explanation, "two_orders")
    if len(workings) != 2:
        raise ValueError("this picture needs two orders, such as [(0, 1), (1, 0)] or --both")
    questions, table = sorted(workings[0].order), explanation.by_question.astype(float)
    labels = [case.labels(q) for q in questions]
    ticks = [
        "\n".join(f"{LETTERS[questions[k]]} = {labels[k][x].text}" for k, x in enumerate(row))
        for row in outcomes.all_answers(case.sizes(questions))
    ]
    places = np.arange(len(ticks))
    with styled_figure(1.6 + 0.85 * len(ticks), 2.8) as figure:
        axes = figure.subplots()
        for k, (working, p) in enumerate(zip(workings, table, strict=True)):
            bars = axes.bar(places + 0.4 * k - 0.2, p, 0.4, label=order_name(working.order))
            axes.bar_label(bars, [f"{round(round(x, 12), 4):g}" for x in p], fontsize=6.5)
        axes.set_xticks(places, ticks)
        axes.set(ylabel="probability", ylim=(0, 1.12 * table.max()))
        figure.legend(loc="outside upper center", ncols=2)
    return figure


def projection_diagram(explanation: Explanation, answers: Any = (0, 0)) -> Figure:
    """A state in the real plane, projected onto one answer to each of two questions in turn.

    `answers` are outcome indices by question, and (0, 0) is +1 to both. The squared length of the
    last projection is their probability.

    >>> import noe_ref as noe
    >>> figure = projection_diagram(noe.explain([noe.pauli("X"), noe.pauli("Z")]))
    """
    case, workings = _parts(explanation, "projection_diagram")
    operators = [case.measurements[q].operators.astype(complex) for q in case.asked]
    state = case.state.astype(complex)
    if (
        state.shape != (2,)
        or len(workings[0].order) != 2
        or [k.shape[0] for k in operators] != [2, 2]
        or not all(map(case.is_projective, case.asked))
        or max(abs(x.imag).max() for x in (state, *operators)) > checks.DOUBLE.tolerance
        or max(abs(k[0, 0].trace() - 1) for k in operators) > 0.5
    ):
        raise ValueError(
            "the projection diagram needs two yes/no questions, each asked once, in a real plane: "
            "a real ket and real 2 × 2 observables other than ±I; draw the branch tree instead"
        )
    chosen = checks.integers(answers, "answers", 2)
    if chosen.shape != (2,):
        raise ValueError(f"answers must be an outcome index for each question, got {answers}")
    by_question = dict(zip(case.asked, chosen.tolist(), strict=True))
    with styled_figure(3.5 * len(workings), 3.5, layout=None) as figure:
        for axes, working in zip(panels(figure, len(workings), top=0.5), workings, strict=True):
            _draw_axes(axes, case, operators, state.real)
            _draw_path(axes, case, working, by_question)
    return figure


def _draw_axes(axes: Axes, case: Case, operators: list[Array], state: Array) -> None:
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 100))
    axes.plot(circle.real, circle.imag, color="0.88", linewidth=0.8)
    taken = [state]
    for q, projectors in zip(case.asked, operators, strict=True):
        for label, projector in zip(case.labels(q), projectors[:, 0].real, strict=True):
            u = np.linalg.eigh(projector)[1][:, 1]
            u = u * (-1 if u @ state < 0 else 1)
            # Name the end on the state's side, unless another name is in the way.
            u = u * (-1 if any(u @ other > 0.97 for other in taken[1:]) else 1)
            taken.append(u)
            axes.plot(*np.outer(u, [-1.08, 1.08]), color=COLOURS[q % 6], linewidth=0.7)
            x, y = u * (1.17 + 0.15 * abs(u[0]))
            axes.text(
                x, y, f"{LETTERS[q]} = {label.text}", color=COLOURS[q % 6], ha="center", va="center"
            )
    arrow(axes, state, "k")
    x, y = state * (0.55 if any(u @ state > 0.97 for u in taken[1:]) else 1.1)
    axes.text(x, y, "ψ", ha="center", va="center", bbox=_ON_WHITE, zorder=4)
    axes.set(xlim=(-1.55, 1.55), ylim=(-1.35, 1.35), aspect="equal")


def _draw_path(axes: Axes, case: Case, working: Working, answers: dict[int, int]) -> None:
    before, path, lines = case.state.astype(complex).real, [], []
    for q, branches in zip(working.order, working.steps, strict=True):
        path.append(answers[q])
        branch = next(branch for branch in branches if branch.outcomes == tuple(path))
        after = branch.amplitude.astype(complex).real
        axes.plot(*np.transpose([before, after]), "k--", linewidth=0.8)
        arrow(axes, after, COLOURS[q % 6])
        before = after
        lines.append(f"{LETTERS[q]} = {case.labels(q)[answers[q]].text}")
    axes.set_title(f"{' then '.join(lines)}\nsquared length {float(branch.probability):.4g}", y=1)


def arrow(axes: Axes, tip: Array, colour: str) -> None:
    """An arrow from the origin."""
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    if np.linalg.norm(tip) > 0.02:
        axes.annotate("", (tip[0], tip[1]), (0, 0), arrowprops=style)
    else:
        axes.plot(*tip, "o", color=colour, markersize=4)


def panels(
    figure: Figure, columns: int, rows: int = 1, top: float = 0.35, bottom: float = 0.1
) -> list[Axes]:
    """A grid of blank axes, each with margins above and below it in inches."""
    height = figure.get_figheight()
    inner = height / rows - top - bottom
    margins = {"left": 0, "right": 1, "bottom": bottom / height, "top": 1 - top / height}
    grid = figure.add_gridspec(rows, columns, wspace=0, hspace=(top + bottom) / inner, **margins)
    cells = [figure.add_subplot(grid[k]) for k in range(rows * columns)]
    for axes in cells:
        axes.set_axis_off()
    return cells


def _parts(
    explanation: Explanation, picture: str, symbols: bool = False
) -> tuple[Case, list[Working]]:
    if not isinstance(explanation, Explanation):
        raise TypeError(f"{picture} draws what noe.explain gives, got {type(explanation).__name__}")
    if explanation.case.arithmetic.symbols and not symbols:
        raise ValueError("only the branch tree can show symbols; give each symbol a value")
    return explanation.case, explanation.workings


def _text(case: Case, x: Any) -> str:
    return case.arithmetic.spell(x).text
