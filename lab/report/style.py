"""How figures look. Importing this loads no matplotlib, so views can be listed and checked fast."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal
from unicodedata import east_asian_width

import numpy as np

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours without the yellow, then three of Paul Tol's: safe for colour-blind eyes.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
INK, GREY, PALE = "#222222", "#777777", "#CCCCCC"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, "#332288", "#999933", "#882255")
DASHES = ("-", (0, (5, 1.5)), (0, (6, 1.5, 1.5, 1.5)), (0, (2.5, 1.2)))
MARKERS = "osD^vph<>d*"  # none looks like the cross that marks a failure

Look = dict[str, Any]  # keyword arguments for matplotlib

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def line_style(index: int) -> Look:
    """The colour and dashes of the index-th series. No pair repeats among the first 36."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def darker(colour: str) -> str:
    """A shade that shows on top of the colour, and still belongs to it."""
    return "#" + bytes(int(0.6 * part) for part in bytes.fromhex(colour[1:])).hex()


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def shorten(label: str, limit: int = 28) -> str:
    """A user's label on one line, cut so that it cannot squeeze the plot away."""
    label = "".join(character if character.isprintable() else " " for character in label)
    widths = [2 if east_asian_width(character) in "WF" else 1 for character in label]
    if sum(widths) <= limit:
        return label
    # Labels often differ only at the end, so the middle goes.
    head = int(np.searchsorted(np.cumsum(widths), limit * 0.6, side="right"))
    tail = int(np.searchsorted(np.cumsum(widths[::-1]), limit * 0.4 - 1, side="right"))
    return f"{label[:head]}…{label[len(label) - tail :]}"


def power_of_ten(value: float, _position: float | None = None) -> str:
    """A tick label for a log axis, in plain text: math text is off, and slow to start."""
    if 1e-2 <= value <= 1e4 or value <= 0:
        return f"{value:,g}"
    digits, exponent = f"{value:.1e}".split("e")
    factor = "" if digits == "1.0" else f"{float(digits):g}×"
    return f"{factor}10{str(int(exponent)).translate(_RAISED)}"


def log_axis(axes: Axes, which: Literal["x", "y"]) -> None:
    """Make an axis logarithmic. Call it once the data is drawn; it looks at the range."""
    from matplotlib.ticker import LogLocator, NullLocator

    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = sorted(axes.get_xlim() if which == "x" else axes.get_ylim())
    steps = (1, 2, 5) if np.log10(high / low) < 2.2 else (1,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=9))
    axis.set_major_formatter(power_of_ten)
    axis.set_minor_locator(NullLocator())


def legend_beside(axes: Axes, handles: Sequence[Artist] | None = None) -> None:
    """A legend to the right of the plot, where it cannot hide data."""
    if handles is None:
        handles = axes.get_legend_handles_labels()[0]
    labels = [shorten(str(handle.get_label()), 48) for handle in handles]
    size = "small" if len(handles) > 12 else None
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), fontsize=size)


def share_legend(figure: Figure, panels: int, width: float) -> bool:
    """Swap the panels' legends for one below them, if no label or look would mean two things."""
    from matplotlib.lines import Line2D

    legends = [legend for axes in figure.axes if (legend := axes.get_legend())]
    if len(legends) != panels or any(legend.get_title().get_text() for legend in legends):
        return False
    handles: dict[str, Any] = {}
    meanings = set()
    for legend in legends:
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
            look = text.get_text()
            if isinstance(handle, Line2D):
                look = repr((handle.get_color(), handle.get_linestyle(), handle.get_marker()))
            handles[text.get_text()] = handle
            meanings.add((text.get_text(), look))
    if not len(handles) == len(meanings) == len({look for _, look in meanings}):
        return False
    for legend in legends:
        legend.remove()
    columns = max(int(width / (0.8 + 0.06 * max(map(len, handles), default=0))), 1)
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=columns)
    return True
