"""A sweep against one key: medians with a band, and theory's line."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.report.cells import cell_text
from lab.report.style import (
    Look,
    bolder,
    legend_beside,
    line_style,
    log_axis,
    marker,
    note,
    paper,
    short_names,
    shorten,
    shorten_all,
)
from lab.views.sweeps.landmarks import best_steps, boundaries
from lab.views.sweeps.measures import Measure
from lab.views.symbols import Symbol, legend_entries, sentences

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_CROSS: Look = {"linestyle": "", "marker": "x", "markeredgewidth": 2, "markersize": 9, "zorder": 4}
NAMES = {
    "data.d": "number of variables",
    "data.n": "number of rows",
    "data.ratio": "λ₂/λ₁",
    "start.off_rad": "angle from the eigenvector",
}
THEORY = Symbol(
    "theory",
    "Thin lines are theory. Where it is exact, they lie on the measured ones.",
    {"linewidth": 1.1, "zorder": 3},
)
BOUND = Symbol(
    "theory's bound",
    "A dotted line is theory's bound.",
    {"linewidth": 1.2, "linestyle": (0, (1, 2)), "zorder": 3},
)
BOUNDARY = Symbol(
    "stability boundary",
    "An upright line is where theory says that the method turns unstable.",
    {"linewidth": 1.3, "linestyle": "-."},
)
BEST = Symbol(
    "best step, in theory",
    "A pale stripe is the step that theory says is fastest near the answer.",
    {"linewidth": 5, "alpha": 0.2, "zorder": 1},
)
FAILED = Symbol("failed", "A cross is a run that does not agree with the SVD.", _CROSS)
MOST_FAILED = Symbol(
    "most runs failed", "A cross is a setting where half the runs or more failed.", _CROSS
)
SOME_FAILED = Symbol(
    "some runs failed",
    "At a hollow mark, some of the runs failed.",
    {"linestyle": "", "marker": "o", "markersize": 7, "zorder": 4},
)
SHORT = Symbol(
    "right, but short of tol",
    "A three-pointed mark is a setting whose runs agree with the SVD without reaching tol.",
    _CROSS | {"marker": "2"},
)


@dataclass(frozen=True)
class Series:
    """One solver's rows of the sweep, in the order of the horizontal axis."""

    label: str
    short_label: str
    place: int  # in the palette
    x: Array
    table: pd.DataFrame


class Lines:
    """Decides at once what there is to draw, so that the caption can say just that."""

    def __init__(
        self,
        rows: Mapping[str, pd.DataFrame],
        key: str,
        measure: Measure,
        palette: Sequence[str],
        log_y: bool | None,
    ) -> None:
        self.key, self.measure = key, measure
        self.values = np.concatenate([table[key] for table in rows.values()] or [np.zeros(0)])
        self.is_numeric = self.values.dtype.kind in "fiu"
        self.names = list(dict.fromkeys(self.values.tolist()))
        self.series = [self._series(label, palette, table) for label, table in rows.items()]
        self.medians = np.hstack([np.nan, *map(measure.read, rows.values())])
        self.medians = self.medians[np.isfinite(self.medians)]
        self.log_y = self._wants_log(log_y)
        self.symbols = [symbol for each in self.series for symbol, _, _ in self._extras(each)]

    @property
    def marks(self) -> list[str]:
        tables = [each.table for each in self.series]
        found = []
        if len(self.medians) and any((table["runs"] > 1).any() for table in tables):
            found.append("Each mark is the median of one setting's runs.")
        if any(self._has_band(table) for table in tables):
            found.append("A band holds the middle half of the runs.")
        if self.log_y and (self.medians <= 0).any():
            found.append(f"Zero is drawn at {self.measure.floor:g}.")
        found += sentences(self.symbols)
        if self._has_marks_along_top:
            found.append("A mark along the top edge has no value.")
        return found

    @property
    def _has_marks_along_top(self) -> bool:
        extras = (extra for each in self.series for extra in self._extras(each))
        crosses = (y for symbol, _, y in extras if symbol in (FAILED, MOST_FAILED, SHORT))
        return any(np.isnan(y).any() for y in crosses)

    def draw(self, axes: Axes, notes: Sequence[str]) -> None:
        handles = [self._draw_series(axes, each, order) for order, each in enumerate(self.series)]
        axes.set_ymargin(0.12)
        if self.log_y:
            log_axis(axes, "y")
        elif self.measure.floor == 1:  # a count
            axes.set_ylim(bottom=0)
        self._label_x(axes)
        axes.set_ylabel(self.measure.label)
        axes.grid(True)
        handles += [note(axes, text) for text in notes]
        legend_beside(axes, [*handles, *legend_entries(axes, self.symbols)])

    def _label_x(self, axes: Axes) -> None:
        meaning = f": {NAMES[self.key]}" if self.key in NAMES else ""
        axes.set_xlabel(shorten(self.key) + meaning)
        if not self.is_numeric:
            labels = shorten_all([cell_text(name) for name in self.names], 18)
            slant: Look = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
            axes.set_xticks(
                range(len(labels)), labels, **slant if len("".join(labels)) > 36 else {}
            )
            axes.set_xlim(-0.5, len(labels) - 0.5)
        elif spans_decades(self.values):
            log_axis(axes, "x")
        elif self.values.dtype.kind != "f":
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)

    def _series(self, label: str, palette: Sequence[str], table: pd.DataFrame) -> Series:
        x = np.array([v if self.is_numeric else self.names.index(v) for v in table[self.key]])
        order = np.argsort(x, kind="stable")
        short_label, place = short_names(palette)[label], palette.index(label)
        return Series(label, short_label, place, x[order], table.iloc[order])

    def _wants_log(self, asked: bool | None) -> bool:
        if self.measure.floor is None or not len(self.medians):
            return False
        if asked is not None:
            return asked
        heights = self.measure.on_log_scale(self.medians)
        follows_a_power = self.key == "gap" or self.measure.name in ("seconds", "angle_error_rad")
        return bool(follows_a_power or heights.max() > 10 * heights.min())

    def _heights(self, values: Array) -> Array:
        return self.measure.on_log_scale(values) if self.log_y else values

    def _has_band(self, table: pd.DataFrame) -> bool:
        return bool((self.measure.read(table, "q3") > self.measure.read(table, "q1")).any())

    def _extras(self, series: Series) -> Iterator[tuple[Symbol, Array, Array]]:
        """What goes with a solver's line, and where. A mark of NaN height lies along the top."""
        table, x = series.table, series.x
        median = self._heights(self.measure.read(table))
        predicted = self._heights(self.measure.predicted(table))
        if np.isfinite(predicted).any():
            yield BOUND if table["rate_is_bound"].iloc[0] else THEORY, x, predicted
        success, has_value = table["share_agree"].to_numpy(), np.isfinite(median)
        counts_work = self.measure.needs_arrival and self.measure.floor is not None
        chosen = {
            MOST_FAILED if table["runs"].max() > 1 else FAILED: success <= 0.5,
            SOME_FAILED: (success > 0.5) & (success < 1) & has_value,
            SHORT: (success > 0.5) & ~has_value & counts_work,
        }
        for symbol, rows in chosen.items():
            if rows.any():
                yield symbol, x[rows], median[rows]
        if self.is_numeric:
            for symbol, find in ((BOUNDARY, boundaries), (BEST, best_steps)):
                if len(places := find(table, self.key)):
                    yield symbol, places, places

    def _draw_series(self, axes: Axes, series: Series, order: int) -> Artist:
        style, x = line_style(series.place), series.x
        colour = style["color"]
        low, median, high = (
            self._heights(self.measure.read(series.table, part)) for part in ("q1", "median", "q3")
        )
        slope = log_slope(x, median) if self.key == "gap" and self.log_y else np.nan
        label = series.short_label
        if np.isfinite(slope):
            label += f": slope {slope:z.2f}".replace("-", "−")
        dots: Look = {"marker": marker(series.place), "markersize": 6.5 if len(x) < 40 else 2.5}
        (line,) = axes.plot(x, median, label=label, **style, **dots)
        if self._has_band(series.table) and len(x) > 1:
            axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
        elif self._has_band(series.table):
            axes.vlines(x, low, high, color=colour, alpha=0.4, linewidth=10)

        for symbol, at, y in self._extras(series):
            if symbol in (BOUNDARY, BEST):
                for limit in at:
                    axes.axvline(limit, color=colour, **symbol.look)
            elif symbol in (THEORY, BOUND):
                lone = "_" if np.isfinite(y).sum() == 1 else ""
                axes.plot(at, y, color=bolder(colour), marker=lone, ms=16, **symbol.look)
            elif symbol is SOME_FAILED:
                axes.plot(at, y, color=colour, markerfacecolor=paper(), **symbol.look)
            else:
                axes.plot(at, y, color=bolder(colour), **symbol.look)
                above = at[np.isnan(y)]
                top = np.full(len(above), 0.97 - 0.04 * order)
                along_top = axes.get_xaxis_transform()
                axes.plot(above, top, color=colour, transform=along_top, **symbol.look)
        return line


def spans_decades(values: Array) -> bool:
    """Whether numbers are spaced more evenly on a log scale than on a linear one."""
    distinct = np.unique(values)
    if len(distinct) < 3 or distinct[0] <= 0 or distinct[-1] < 8 * distinct[0]:
        return False
    linear, log = np.diff(distinct), np.diff(np.log(distinct))
    return bool(log.max() / log.sum() < linear.max() / linear.sum())


def log_slope(x: Array, y: Array) -> float:
    """The p in y ∝ xᵖ, by least squares on log-log axes. NaN if x hardly varies."""
    known = (x > 0) & (y > 0) & np.isfinite(y)
    if not known.any() or x[known].max() < 1.5 * x[known].min():
        return np.nan
    return float(np.polyfit(np.log(x[known]), np.log(y[known]), 1)[0])
