"""A sweep against two keys: a heat map for each solver, with theory's contours."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.report.cells import cell_text
from lab.report.style import (
    INK,
    VERMILION,
    Look,
    grid_shape,
    ink,
    pale,
    power_of_ten,
    short_names,
    shorten,
    shorten_all,
)
from lab.report.tables import Tabular
from lab.views.sweeps.measures import Measure

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize
    from matplotlib.figure import FigureBase

MAX_TICKS, MAX_ANNOTATED_SIDE = 6, 6
CONTOURS = (10, 30, 100, 300, 1000, 3000, 10_000)


class HeatMap:
    """One solver's rows of the sweep on a grid: the first key across, and the second up."""

    def __init__(self, table: pd.DataFrame, keys: Sequence[str], measure: Measure) -> None:
        self.keys, self.measure = keys, measure
        (self.xs, column), (self.ys, row) = (np.unique(table[k], return_inverse=True) for k in keys)

        def on_grid(values: Array) -> Array:
            grid = np.full((len(self.ys), len(self.xs)), np.nan)
            grid[row, column] = values
            return grid

        self.median, self.predicted = (
            on_grid(measure.read(table)),
            on_grid(measure.predicted(table)),
        )
        success = on_grid(table["share_agree"])
        self.failed, self.some_failed = success <= 0.5, (success > 0.5) & (success < 1)
        self.unstable = on_grid(table["predicted_rate"]) > 1 + 1e-9
        self.is_bound = bool(table["rate_is_bound"].iloc[0])
        self.is_repeated = bool((table["runs"] > 1).any())
        self.is_roomy = max(self.median.shape) <= MAX_ANNOTATED_SIDE
        self.calm, self.levels = self._contours()

    @property
    def marks(self) -> list[str]:
        has_boundary = self.unstable.any() and not self.unstable.all()
        drawn = {
            "Each cell is the median of one setting's runs.": self.is_repeated,
            "A cross is a setting where half the runs or more failed.": self.failed.any(),
            "At a dot, some of the runs failed.": self.some_failed.any(),
            "Theory's value is in brackets.": self.is_roomy and np.isfinite(self.predicted).any(),
            "Thin contours are theory's values.": len(self.levels),
            "Beyond a red line, theory says that the method is unstable.": has_boundary,
        }
        return [sentence for sentence, is_there in drawn.items() if is_there]

    def as_text(self) -> Tabular:
        across, up = self.keys
        columns = {
            f"{across} {_tick(value)}": [" ".join(self._lines(y, x)) for y in range(len(self.ys))]
            for x, value in enumerate(self.xs)
        }
        return {up: [_tick(value) for value in self.ys], **columns}

    def draw(self, axes: Axes, scale: Normalize) -> ScalarMappable:
        heights = self.measure.on_log_scale(self.median)
        edges = (np.arange(len(values) + 1) - 0.5 for values in (self.xs, self.ys))
        cells = axes.pcolormesh(*edges, heights, cmap="viridis_r", norm=scale, rasterized=True)
        axes.set_facecolor(pale(0.08))

        size = min(9, 110 / max(heights.shape))
        lift = 0.32 if self.is_roomy else 0
        for sign, chosen in (("x", self.failed), (".", self.some_failed)):
            y, x = np.nonzero(chosen)
            axes.plot(x + lift, y + lift, sign, color=VERMILION, markersize=size, mew=size / 5)
        for row, column in np.ndindex(heights.shape if self.is_roomy else (0, 0)):
            height = heights[row, column]
            colour = ink() if np.isnan(height) else "white" if scale(height) > 0.45 else INK
            look: Look = {"color": colour, "size": 12 if len(self.xs) < 5 else 9}
            text = "\n".join(self._lines(row, column))
            axes.text(column, row, text, ha="center", va="center", in_layout=False, **look)
        if len(self.levels):
            contours = axes.contour(self.calm, self.levels, colors="white", linewidths=1)
            axes.clabel(contours, fmt="%g", fontsize=10)

        # The boundary runs along the cell edges that part stable settings from unstable ones.
        y, x = np.nonzero(self.unstable[1:] != self.unstable[:-1])
        axes.hlines(y + 0.5, x - 0.5, x + 0.5, color=VERMILION, linewidth=2.5)
        y, x = np.nonzero(self.unstable[:, 1:] != self.unstable[:, :-1])
        axes.vlines(x + 0.5, y - 0.5, y + 0.5, color=VERMILION, linewidth=2.5)
        self._label(axes)
        return cells

    def _label(self, axes: Axes) -> None:
        sides = zip((axes.xaxis, axes.yaxis), (self.xs, self.ys), self.keys, strict=True)
        for axis, values, key in sides:
            places = range(0, len(values), math.ceil(len(values) / MAX_TICKS))
            texts = shorten_all([_tick(value) for value in values[places]], 18)
            slant: Look = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
            is_crowded = axis is axes.xaxis and len("".join(texts)) > 28
            axis.set_ticks(places, texts, **slant if is_crowded else {})
            axis.set_label_text(shorten(key))
        axes.set(xlim=(-0.5, len(self.xs) - 0.5), ylim=(-0.5, len(self.ys) - 0.5))

    def _lines(self, y: int, x: int) -> list[str]:
        lines = [_number(self.median[y, x]) or ("failed" if self.failed[y, x] else "")]
        if np.isfinite(self.predicted[y, x]):
            lines.append(f"({'≤ ' if self.is_bound else ''}{_number(self.predicted[y, x])})")
        return lines

    def _contours(self) -> tuple[Array, list[float]]:
        """The predictions away from the failures, and the levels at which to trace them."""
        failing = np.pad(np.isnan(self.predicted), ((0, 1), (0, 1)))
        calm = np.where(failing[1:, :-1] | failing[:-1, 1:], np.nan, self.predicted)
        if self.is_roomy or min(calm.shape) < 2 or np.isnan(calm).all():
            return calm, []
        # Near the best step the prediction plunges and climbs, and contours there would tangle.
        low, high = np.nanquantile(calm, [0.35, 1])
        nearest = [float(f"{value:.2g}") for value in np.linspace(low, high, 5)[1:-1]]
        levels = [float(n) for n in CONTOURS if low < n < high]
        return calm, levels or sorted({n for n in nearest if low < n < high})


def draw_maps(
    panel: FigureBase, maps: Mapping[str, HeatMap], measure: Measure, notes: Sequence[str]
) -> None:
    from matplotlib.colors import LogNorm, Normalize
    from matplotlib.ticker import LogLocator

    heights = measure.on_log_scale(np.hstack([each.median.ravel() for each in maps.values()]))
    known = heights[np.isfinite(heights)] if np.isfinite(heights).any() else np.ones(1)
    is_log = measure.floor is not None and known.max() > 3 * known.min()
    scale = (LogNorm if is_log else Normalize)(known.min(), known.max() * 1.001)
    across, down = grid_shape(len(maps) + len(notes))
    grid = panel.add_gridspec(down, across)
    plots = [panel.add_subplot(grid[place]) for place in range(len(maps) + len(notes))]
    for axes, (label, heat_map) in zip(plots, maps.items(), strict=False):
        cells = heat_map.draw(axes, scale)
        axes.set_title(short_names(maps)[label])
    for axes, text in zip(plots[len(maps) :], notes, strict=True):
        axes.set(title=text, xticks=[], yticks=[], facecolor=pale(0.08))
    bar = panel.colorbar(cells, ax=plots, label=measure.label)
    if is_log:
        steps = (1,) if known.max() > 300 * known.min() else (1, 2, 5)
        bar.ax.yaxis.set_major_locator(LogLocator(subs=steps, numticks=8))
        bar.ax.yaxis.set_major_formatter(power_of_ten)
        bar.minorticks_off()


def _tick(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else cell_text(value)


def _number(value: float) -> str:
    return "" if np.isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
