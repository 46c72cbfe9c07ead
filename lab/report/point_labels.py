"""Names beside points, kept clear of each other. Imports matplotlib."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Annotation, Text

from lab.core.arrays import Array
from lab.report.style import GREY, paper

# Where a name may go: a distance in points and a turn from straight outwards, nearest first.
_TURNS = np.radians([0, *(sign * turn for turn in range(20, 181, 20) for sign in (1, -1))])
_SPOTS = np.array(list(product((4, 12, 22, 34, 48, 64, 84, 110, 140, 180), _TURNS)))


class PointLabels(Artist):
    """Places the names as the figure is drawn: only then is the size of the axes known."""

    zorder = 0  # before the names themselves are drawn

    def __init__(self, axes: Axes, lines_to: Array, dots: Array) -> None:
        """Names should cover neither `dots` nor the lines from the origin to `lines_to`."""
        super().__init__()
        self._plot, self._lines_to = axes, lines_to
        self._dots = dots if len(dots) <= 300 else dots[:0]  # a dense cloud has no gaps to find
        self._names: list[Annotation] = []
        self.set_in_layout(False)
        axes.add_artist(self)

    def add(self, names: Sequence[str], points: Array, **style: Any) -> None:
        for name, point in zip(names, points, strict=True):
            leader = {
                "arrowstyle": "-",
                "color": GREY,
                "linewidth": 0.6,
                "shrinkA": 0,
                "shrinkB": 2,
            }
            note = self._plot.annotate(
                name,
                (point[0], point[1]),
                (0, 0),
                textcoords="offset points",
                ha="center",
                va="center",
                arrowprops=leader,
                bbox={"facecolor": paper(), "edgecolor": "none", "alpha": 0.75, "pad": 0.8},
                zorder=6,
                **style,
            )
            note.set_in_layout(False)
            self._names.append(note)

    def draw(self, renderer: RendererBase) -> None:
        to_pixels, frame = self._plot.transData.transform, self._plot.bbox
        point = self._plot.figure.dpi / 72
        origin = to_pixels((0, 0))
        along = np.linspace(0.2, 1, 25)[:, None, None] * self._lines_to
        anchors = [note.xy for note in self._names]
        lines = to_pixels(np.vstack([along.reshape(-1, 2), *anchors]))
        dots = to_pixels(self._dots)
        taken: list[tuple[Array, Array]] = []
        for note in self._names:
            anchor = to_pixels(note.xy)
            half = np.array(Text.get_window_extent(note, renderer).size) / 2 + 1.5 * point
            angles = np.arctan2(*(anchor - origin)[::-1]) + _SPOTS[:, 1]
            outwards = np.column_stack([np.cos(angles), np.sin(angles)])
            to_edge = (half / np.maximum(np.abs(outwards), 1e-9)).min(axis=1)
            centres = anchor + outwards * (to_edge + _SPOTS[:, 0] * point)[:, None]

            cost = _SPOTS[:, 0] + 8 * np.abs(_SPOTS[:, 1])
            cost += 150 * (np.abs(centres[:, None] - lines) < half).all(axis=2).any(axis=1)
            cost += 20 * (np.abs(centres[:, None] - dots) < half + 2 * point).all(2).any(axis=1)
            cost += 1e3 * ((centres - half < frame.min) | (centres + half > frame.max)).any(axis=1)
            for centre, other_half in taken:
                cost += 1e4 * (np.abs(centres - centre) < half + other_half).all(axis=1)
            best = centres[np.argmin(cost)]
            note.xyann = tuple((best - anchor) / point)
            taken.append((best, half))
