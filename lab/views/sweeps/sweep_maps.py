"""A sweep against two keys: a heat map for each solver, with theory's contours."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.core.arrays import Array
from lab.report.style import INK, VERMILION, Look, power_of_ten, shorten
from lab.views.sweeps.sweep_lines import Measure

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize
    from matplotlib.figure import FigureBase

MAX_TICKS, MAX_ANNOTATED_SIDE = 6, 6


def map_grid(count: int) -> tuple[int, int]:
    across = 2 if count == 4 else min(max(count, 1), 3)
    return across, max(math.ceil(count / across), 1)


def draw_maps(
    panel: FigureBase, rows: Mapping[str, pd.DataFrame], keys: Sequence[str], measure: Measure
) -> None:
    from matplotlib.colors import LogNorm, Normalize
    from matplotlib.ticker import LogLocator

    medians = np.concatenate([measure.read(table) for table in rows.values()])
    known = medians[np.isfinite(medians)] if np.isfinite(medians).any() else np.ones(1)
    scale = (LogNorm if measure.is_logarithmic else Normalize)(known.min(), known.max() * 1.001)
    across, down = map_grid(len(rows))
    grid = panel.add_gridspec(down, across)
    all_axes = [panel.add_subplot(grid[place]) for place in range(len(rows))]
    for axes, (label, table) in zip(all_axes, rows.items(), strict=True):
        cells = _draw_map(axes, table, keys, measure, scale)
        axes.set_title(shorten(label))
    bar = panel.colorbar(cells, ax=all_axes, label=f"{measure.label}, median")
    if measure.is_logarithmic:
        steps = (1,) if known.max() > 300 * known.min() else (1, 2, 5)
        bar.ax.yaxis.set_major_locator(LogLocator(subs=steps, numticks=8))
        bar.ax.yaxis.set_major_formatter(power_of_ten)
        bar.minorticks_off()


def _draw_map(
    axes: Axes, table: pd.DataFrame, keys: Sequence[str], measure: Measure, scale: Normalize
) -> ScalarMappable:
    (xs, column), (ys, row) = (np.unique(table[key], return_inverse=True) for key in keys)

    def on_grid(values: Array) -> Array:
        grid = np.full((len(ys), len(xs)), np.nan)
        grid[row, column] = values
        return grid

    median, success = on_grid(measure.read(table)), on_grid(table["share_agree"])
    edges = (np.arange(len(values) + 1) - 0.5 for values in (xs, ys))
    cells = axes.pcolormesh(*edges, median, cmap="viridis_r", norm=scale, rasterized=True)
    axes.set_facecolor("#EEEEEE")
    predicted = on_grid(table[measure.prediction]) if measure.prediction else median * np.nan

    roomy = max(median.shape) <= MAX_ANNOTATED_SIDE
    size = min(9, 110 / max(median.shape))
    lift = 0.32 if roomy else 0
    for sign, chosen in (("x", success <= 0.5), (".", (success > 0.5) & (success < 1))):
        y, x = np.nonzero(chosen)
        axes.plot(x + lift, y + lift, sign, color=VERMILION, markersize=size, mew=size / 5)
    if roomy:
        for y, x in np.ndindex(median.shape):
            lines = [_number(median[y, x]) or "failed" * bool(success[y, x] <= 0.5)]
            if np.isfinite(predicted[y, x]):
                lines.append(
                    f"({'≤ ' * bool(table['rate_is_bound'].iloc[0])}{_number(predicted[y, x])})"
                )
            dark = np.isfinite(median[y, x]) and scale(median[y, x]) > 0.45
            look: Look = {"color": "white" if dark else INK, "size": 12 if len(xs) < 5 else 9}
            axes.text(x, y, "\n".join(lines), ha="center", va="center", in_layout=False, **look)
    elif min(median.shape) > 1 and np.isfinite(predicted).any():
        # Near the best step the prediction plunges and climbs, and contours there would tangle.
        low, high = np.nanquantile(predicted, [0.35, 1])
        levels = [n for n in (10, 30, 100, 300, 1000, 3000, 10_000) if low < n < high]
        failing = np.pad(np.isnan(predicted), ((0, 1), (0, 1)))
        calm = np.ma.masked_array(predicted, failing[1:, :-1] | failing[:-1, 1:])
        contours = axes.contour(calm, levels or 3, colors="white", linewidths=1)
        axes.clabel(contours, fmt="%g", fontsize=10)

    # The boundary runs along the cell edges that part stable settings from unstable ones.
    rate = on_grid(table["predicted_rate"])
    unstable = rate > 1 + 1e-9
    y, x = np.nonzero(unstable[1:] != unstable[:-1])
    axes.hlines(y + 0.5, x - 0.5, x + 0.5, color=VERMILION, linewidth=2.5)
    y, x = np.nonzero(unstable[:, 1:] != unstable[:, :-1])
    axes.vlines(x + 0.5, y - 0.5, y + 0.5, color=VERMILION, linewidth=2.5)

    for axis, values, key in ((axes.xaxis, xs, keys[0]), (axes.yaxis, ys, keys[1])):
        places = range(0, len(values), math.ceil(len(values) / MAX_TICKS))
        texts = [
            f"{v:.3g}" if isinstance(v, float) else shorten(str(v), 12) for v in values[places]
        ]
        axis.set_ticks(places, texts)
        axis.set_label_text(shorten(key))
    axes.set(xlim=(-0.5, len(xs) - 0.5), ylim=(-0.5, len(ys) - 0.5))
    return cells


def _number(value: Any) -> str:
    return "" if np.isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
