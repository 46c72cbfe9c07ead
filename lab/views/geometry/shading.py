"""Shades an objective's values, with a colour bar that spans all of them."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.report.style import pale

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.contour import QuadContourSet
    from matplotlib.figure import FigureBase

BANDS = 9


class Shading:
    def __init__(self, values: Array, extremes: list[float]) -> None:
        """`extremes` are values that the surface reaches, though they may fall between samples."""
        self.values = values
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        self.low, self.high = (
            np.nanmin([*extremes, finite.min()]),
            np.nanmax([*extremes, finite.max()]),
        )
        # Bands by area, and narrow ones in the valley, suit a gentle dip and a steep wall alike.
        levels = np.quantile(finite, np.linspace(0, 1, BANDS + 1) ** 1.4)
        self.is_flat = bool(np.ptp(levels) <= 1e-9 * np.abs(levels).max())
        spread = np.array([-1, 1]) * (1e-6 * abs(levels[0]) or 1)
        self.levels = levels[0] + spread if self.is_flat else np.unique(levels)

    def draw(self, axes: Axes, x: Array, y: Array) -> QuadContourSet:
        heights = np.clip(self.values, self.levels[0], self.levels[-1]).reshape(x.shape)
        shades = [pale(share) for share in np.linspace(0.02, 0.5, len(self.levels) - 1)]
        return axes.contourf(x, y, heights, self.levels, colors=shades)

    def draw_bar(self, panel: FigureBase, axes: Axes, contours: QuadContourSet, name: str) -> None:
        bar = panel.colorbar(contours, ax=axes, label=name, shrink=0.85, aspect=24)
        places = np.unique(np.linspace(0, len(self.levels) - 1, 4).round().astype(int))
        numbers = [self.low, *self.levels[places[1:-1]], self.high]
        rounding = 1e-12 * np.abs(self.levels).max()
        numbers = [
            0 if abs(number) < rounding < np.ptp(self.levels) else number for number in numbers
        ]
        bar.set_ticks(list(self.levels[places]), labels=_distinct_texts(numbers))


def _distinct_texts(numbers: list[float]) -> list[str]:
    """With as few digits as tell them apart, from three to six."""
    for digits in count(3):
        rounded = (float(f"{number:.{digits}g}") for number in numbers)
        texts = [f"{number:z,g}" for number in rounded]
        if len(set(texts)) == len(texts) or digits == 6:
            break
    return [text.replace("inf", "∞").replace("-", "−") for text in texts]
