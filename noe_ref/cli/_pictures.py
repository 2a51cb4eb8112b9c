"""Picture files, whose type is told by their ending."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENDINGS = (".png", ".pdf", ".svg")


def check_ending(path: Path, option: str) -> None:
    """Refuses a type of file that cannot be drawn, before any work is done."""
    if path.suffix.lower() not in ENDINGS:
        raise ValueError(f"{option} must end in .png, .pdf or .svg; got {path}")


def content(figure: "Figure", path: Path) -> bytes:
    """The bytes of the figure's file."""
    from noe_ref.plots.style import render

    return render(figure, path.suffix[1:].lower())
