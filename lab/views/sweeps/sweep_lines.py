"""A sweep against one key: medians with a band, and theory's line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.core.arrays import Array
from lab.report.style import INK, Look, darker, legend_beside, line_style, log_axis, marker, shorten

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    prediction: str | None  # the column of sweep.csv that holds theory's value

    @property
    def is_logarithmic(self) -> bool:
        return self.name != "measured_rate"

    def read(self, table: pd.DataFrame, part: str = "median") -> Array:
        floor = {"angle_error_rad": 1e-16, "measured_rate": 0}.get(self.name, 1)
        return np.asarray(np.maximum(table[f"{self.name}_{part}"], floor))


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


def draw_lines(
    axes: Axes, rows: Mapping[str, pd.DataFrame], key: str, measure: Measure, palette: Sequence[str]
) -> None:
    values = np.concatenate([table[key] for table in rows.values()] or [np.zeros(0)])
    numeric = values.dtype.kind in "fiu"
    names = list(dict.fromkeys(values.tolist()))
    handles, guides = [], {}

    def guide(label: str, **look: Any) -> dict[str, Any]:
        (guides[label],) = axes.plot([], [], color=INK, label=label, **look)
        return look

    for order, (label, table) in enumerate(rows.items()):
        table = table.sort_values(key) if numeric else table
        x = (
            table[key].to_numpy()
            if numeric
            else np.array([names.index(name) for name in table[key]])
        )
        place, median, success = palette.index(label), measure.read(table), table["share_agree"]
        style, colour = line_style(place), line_style(place)["color"]
        dots: Look = {"marker": marker(place), "markersize": 6.5 if len(x) < 40 else 2.5}
        slope = log_slope(x, median) if key == "gap" and measure.is_logarithmic else np.nan
        note = "" if np.isnan(slope) else f": slope {slope:z.2f}".replace("-", "−")
        handles += axes.plot(x, median, label=shorten(label) + note, **style, **dots)
        low, high = measure.read(table, "q1"), measure.read(table, "q3")
        if len(x) > 1:
            axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
        else:
            axes.vlines(x, low, high, color=colour, alpha=0.4, linewidth=10)

        if measure.prediction and np.isfinite(table[measure.prediction]).any():
            bound = table["rate_is_bound"].iloc[0]
            name, dashes = ("theory's bound", (0, (1, 2))) if bound else ("theory", "-")
            look = guide(name, linewidth=1.1, linestyle=dashes, marker="_" if len(x) == 1 else "")
            predicted = np.maximum(table[measure.prediction], measure.is_logarithmic)
            axes.plot(x, predicted, color=darker(colour), zorder=3, **look)
        if measure.name != "angle_error_rad":  # there, the curve itself shows the failures
            if (some := (success < 1) & ~np.isnan(median)).any():
                look = guide("some runs failed", linestyle="", marker="o", mfc="white", ms=7)
                axes.plot(x[some], median[some], color=colour, zorder=4, **look)
            short = (success > 0.5) & np.isnan(median) & measure.is_logarithmic
            absent = {
                "most runs failed": ("x", success <= 0.5),
                "right, but short of tol": ("2", short),
            }
            for name, (sign, chosen) in absent.items():
                if chosen.any():
                    look = guide(name, linestyle="", marker=sign, mew=2, ms=8)
                    top = np.full(chosen.sum(), 0.97 - 0.04 * order)
                    axes.plot(
                        x[chosen], top, color=colour, transform=axes.get_xaxis_transform(), **look
                    )
        for boundary in boundaries(x, table["predicted_rate"].to_numpy()) if numeric else []:
            axes.axvline(boundary, color=colour, **guide("stability boundary", lw=1.3, ls="-."))

    if measure.is_logarithmic and any(np.isfinite(measure.read(t)).any() for t in rows.values()):
        axes.set_ymargin(0.12)
        log_axis(axes, "y")
    if not numeric:
        axes.set_xticks(range(len(names)), [shorten(str(name), 18) for name in names])
        axes.set_xlim(-0.5, len(names) - 0.5)
        axes.tick_params(axis="x", rotation=90 * (len(names) > 4))
    elif spans_decades(values):
        log_axis(axes, "x")
    axes.set(xlabel=shorten(key), ylabel=measure.label)
    axes.grid(True)
    legend_beside(axes, [*handles, *guides.values()])


def boundaries(x: Array, rate: Array) -> Array:
    """Where the predicted rate rises through 1. Past there, it is 2·step/boundary − 1."""
    found = []
    for last_stable in np.flatnonzero((rate[:-1] < 1) & (rate[1:] > 1 + 1e-9)):
        low, high = x[last_stable], x[last_stable + 1]
        found.append(np.clip(2 * high / (1 + rate[last_stable + 1]), low, high))
    return np.array(found)
