"""How figures look. Importing this loads no matplotlib, so views can be listed and checked fast."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal
from unicodedata import east_asian_width

import numpy as np

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, FigureBase

# Okabe and Ito's colours without the yellow, safe for colour-blind eyes; then three more. All
# show on white and on black.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
GREY = "#777777"
INK = "#222222"  # on a light background; `ink()` suits the one that is being drawn on
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, "#7755CC", "#999933", "#BB3355")
DASHES = ("-", (0, (5, 1.5)), (0, (6, 1.5, 1.5, 1.5)), (0, (2.5, 1.2)))
MARKERS = "osD^vph<>d*"  # none looks like the cross that marks a failure
MAX_LEGEND_LABEL = 60

type Look = dict[str, Any]  # keyword arguments for matplotlib

_UNSEEN = ("None", "None")  # the dashes and the marker of a note
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def line_style(index: int) -> Look:
    """The colour and dashes of the index-th series. No pair repeats among the first 36."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def ink() -> str:
    """The colour of text and thin lines. Like those below, it is known only while drawing."""
    from matplotlib import colors, rcParams

    return colors.to_hex(rcParams["text.color"])


def paper() -> str:
    from matplotlib import colors, rcParams

    return colors.to_hex(rcParams["axes.facecolor"])


def pale(share: float = 0.25) -> str:
    """The background, with a share of ink in it."""
    return mixed(paper(), ink(), share)


def bolder(colour: str) -> str:
    """A shade that shows on top of the colour, and still belongs to it."""
    return mixed(colour, ink(), 0.45)


def mixed(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + share * (theirs - own)) for own, theirs in pairs).hex()


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def shorten(label: str, limit: int = 28) -> str:
    """A user's label on one line, cut so that it cannot squeeze the plot away."""
    label = "".join(character if character.isprintable() else " " for character in label)
    widths = _widths(label)
    if sum(widths) <= limit:
        return label
    # Labels often differ only at the end, so the middle goes.
    head = int(np.searchsorted(np.cumsum(widths), limit * 0.6, side="right"))
    tail = int(np.searchsorted(np.cumsum(widths[::-1]), limit * 0.4 - 1, side="right"))
    return f"{label[:head]}…{label[len(label) - tail :]}"


def _shared_beginning(labels: Iterable[str]) -> str:
    agreeing = takewhile(lambda letters: len(set(letters)) == 1, zip(*labels, strict=False))
    return "".join(letters[0] for letters in agreeing)


def short_names(labels: Iterable[str], limit: int = 28) -> dict[str, str]:
    """Each label's short form. Those that would look alike keep the part where they differ."""
    alike: dict[str, list[str]] = {}
    for label in dict.fromkeys(labels):
        alike.setdefault(shorten(label, limit), []).append(label)
    names: dict[str, str] = {}
    for short, group in alike.items():
        shared = _shared_beginning(group)
        start = max(shared.rfind(" ") + 1, len(shared) - limit // 4)
        forms = [shorten(f"…{label[start:]}", limit) for label in group]
        if len(set(forms)) < len(group):
            forms = [f"{short} ({number})" for number in range(1, len(group) + 1)]
        names |= dict(zip(group, forms if len(group) > 1 else [short], strict=True))
    return names


def shorten_all(labels: Sequence[str], limit: int = 28) -> list[str]:
    names = short_names(labels, limit)
    return [names[label] for label in labels]


def _widths(label: str) -> list[int]:
    return [2 if east_asian_width(character) in "WF" else 1 for character in label]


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
    decades = np.log10(high / low)
    steps = (1, 2, 5) if decades < 2.2 else (1, 3) if decades < 3.2 else (1,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=7))
    axis.set_major_formatter(power_of_ten)
    axis.set_minor_locator(NullLocator())


def grid_shape(plots: int) -> tuple[int, int]:
    """How many plots lie across and down."""
    across = 2 if plots == 4 else min(max(plots, 1), 3)
    return across, max(math.ceil(plots / across), 1)


def is_one_axes(panel: FigureBase) -> bool:
    """Whether a user gave a single axes to draw in, and so expects a single plot."""
    return bool(getattr(panel, "has_one_axes", False))


def note(axes: Axes, text: str) -> Artist:
    """A legend entry that is words alone, for what could not be drawn."""
    return axes.plot([], [], linestyle="", label=text)[0]


def legend_beside(axes: Axes, handles: Sequence[Artist] | None = None) -> None:
    """A legend to the right of the plot, where it cannot hide data."""
    if handles is None:
        handles = axes.get_legend_handles_labels()[0]
    if handles:
        labels = [shorten(str(handle.get_label()), MAX_LEGEND_LABEL) for handle in handles]
        axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1))


def legend_below(panel: FigureBase, handles: Sequence[Artist]) -> None:
    """One legend under all of a panel's plots, in as many columns as fit."""
    if not handles:
        return
    entries = {shorten(str(handle.get_label()), MAX_LEGEND_LABEL): handle for handle in handles}
    room = panel.get_window_extent().width / panel.figure.dpi
    rows = math.ceil(len(entries) / max(int(room / legend_size(list(entries))[0]), 1))
    columns = math.ceil(len(entries) / rows)
    panel.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)


def legend_size(labels: Sequence[str]) -> tuple[float, float]:
    """Roughly the width and height, in inches, of a legend in one column."""
    longest = max((sum(_widths(label)) for label in labels), default=0)
    return 0.75 + 0.088 * longest, 0.1 + 0.235 * len(labels)


def shared_legend(figure: Figure, panels: int) -> list[Artist]:
    """The entries of the panels' legends as one list; none, if a label or look means two things."""
    from matplotlib.colors import to_hex
    from matplotlib.lines import Line2D

    legends = [legend for axes in figure.axes if (legend := axes.get_legend())]
    if len(legends) != panels or any(legend.get_title().get_text() for legend in legends):
        return []
    handles: dict[str, Any] = {}
    meanings = set()
    for legend in legends:
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
            look = text.get_text()
            if (
                isinstance(handle, Line2D)
                and (handle.get_linestyle(), handle.get_marker()) != _UNSEEN
            ):
                look = repr((handle.get_color(), handle.get_linestyle(), handle.get_marker()))
            handles[text.get_text()] = handle
            meanings.add((text.get_text(), look))
    if not len(handles) == len(meanings) == len({look for _, look in meanings}):
        return []
    for label, handle in handles.items():
        handle.set_label(label)
    # Marks in ink, such as theory's, belong to no one series, and come last.
    return sorted(
        handles.values(),
        key=lambda handle: isinstance(handle, Line2D) and to_hex(handle.get_color()) == ink(),
    )
