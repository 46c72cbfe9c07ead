"""Lets a view, which expects a figure of its own, draw into a user's axes. Imports matplotlib."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.gridspec import GridSpec, GridSpecFromSubplotSpec, SubplotSpec
from matplotlib.legend import Legend
from matplotlib.text import Text

from lab.core.errors import InputError
from lab.report.canvas import FONTS, Theme, as_guest
from lab.report.style import pale


class GuestPanel:
    """The part of a figure's interface that views use.

    Given one axes, a view with several plots divides its place, and the first plot is that axes.
    """

    def __init__(self, given: Sequence[Axes]) -> None:
        self._given = list(given)
        self._figure: Any = given[0].figure
        self._place = given[0].get_subplotspec()
        self.axes: list[Axes] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._figure, name)

    @property
    def has_one_axes(self) -> bool:
        return len(self._given) == 1

    def subplots(self, nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **grid: Any) -> Any:
        if nrows * ncols == 1:
            made = [self.add_subplot()]
        else:
            ratios = {name: value for name, value in grid.items() if name.endswith("_ratios")}
            places = self.add_gridspec(nrows, ncols, **ratios)
            made = [self.add_subplot(places[place]) for place in range(nrows * ncols)]
        table = np.array(made, dtype=object).reshape(nrows, ncols)
        return (table.squeeze() if table.size > 1 else made[0]) if squeeze else table

    def add_gridspec(self, nrows: int = 1, ncols: int = 1, **grid: Any) -> GridSpecFromSubplotSpec:
        first, place = self._given[0], self._place
        if place is None:  # it was placed by hand
            left, bottom, right, top = first.get_position().extents
            place = self._place = GridSpec(1, 1, self._figure, left, bottom, right, top)[0]
        if first.figure.figure.get_layout_engine() is None:
            grid = {"wspace": 0.45, "hspace": 0.55} | grid  # room for the labels
        return place.subgridspec(nrows, ncols, **grid)

    def add_subplot(self, *where: Any) -> Axes:
        """`where` is a place in a grid, or rows, columns and a number as in matplotlib."""
        place = where[0] if where else None
        if place is not None and not isinstance(place, SubplotSpec):
            rows, columns, number = where if len(where) == 3 else map(int, str(place))
            place = self.add_gridspec(rows, columns)[number - 1]
        if len(self.axes) < len(self._given):
            axes = self._given[len(self.axes)]
            if place is not None and self.has_one_axes:
                axes.set_subplotspec(place)
        elif self.has_one_axes:
            axes = self._figure.add_subplot(place)
        else:
            raise InputError(
                f"This view has more plots than the {len(self._given)} axes given. Give more, or "
                "give one, which is then divided."
            )
        self.axes.append(axes)
        return axes

    def legend(self, *entries: Any, **_placing: Any) -> Legend:
        return self.axes[0].legend(*entries)

    def suptitle(self, title: str, **_look: Any) -> None:
        self._given[0].set_title(title)


def draw_as_guest(draw: Callable[[Any], None], given: Sequence[Axes]) -> None:
    """Add a drawing to the axes. What they already hold stays in view, and in the legend."""
    used = {axes: (axes.get_xlim(), axes.get_ylim()) for axes in given if axes.has_data()}
    earlier = {axes: _entries(axes) for axes in given}
    panel = GuestPanel(given)
    with as_guest(Theme.behind(given[0])):
        draw(panel)
        for axes in panel.axes:
            if axes in used:
                axes.set_xlim(_spanning(axes.get_xlim(), used[axes][0], axes.get_xscale()))
                axes.set_ylim(_spanning(axes.get_ylim(), used[axes][1], axes.get_yscale()))
            if legend := axes.get_legend():
                # Beside the plot, it would lie on top of the next one or outside the figure.
                entries = earlier.get(axes, {}) | _entries(axes)
                title = legend.get_title().get_text() or None
                axes.legend(list(entries.values()), list(entries), title=title, loc="best")
            axes.tick_params(grid_color=pale(0.2))
            _keep_literal(axes)


def _entries(axes: Axes) -> dict[str, Any]:
    legend = axes.get_legend()
    if legend is None:
        handles, labels = axes.get_legend_handles_labels()
        return dict(zip(labels, handles, strict=True))
    labels = [text.get_text() for text in legend.get_texts()]
    return dict(zip(labels, legend.legend_handles, strict=True))


def _spanning(new: tuple[float, float], old: tuple[float, float], scale: str) -> Any:
    ends = [*new, *(end for end in old if end > 0 or scale != "log")]
    return (min(ends), max(ends)) if new[0] <= new[1] else (max(ends), min(ends))


def _keep_literal(axes: Axes) -> None:
    """These texts were made with the user's settings, but now hold names from the data."""
    for text in axes.findobj(Text):
        if "$" in text.get_text() and not text.get_text().startswith("$\\mathdefault"):
            text.set_parse_math(False)
        if not text.get_text().isascii():
            text.set_fontfamily(FONTS)
