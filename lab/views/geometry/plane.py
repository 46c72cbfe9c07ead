"""A cloud in a plane: shared by the views that draw points."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.problem import Problem
from lab.engine.study import Study
from lab.report.style import BLUE, Look, shorten_all

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

MAX_DRAWN_POINTS = 2000


def need_two_variables(study: Study, view: str) -> None:
    if study.problem.d < 2:
        raise InputError(f"The view {view} needs at least two variables.")


def axis_titles(problem: Problem) -> list[str]:
    return [
        name + (", standardised" if problem.scale else "") for name in shorten_all(problem.names)
    ]


@dataclass(frozen=True)
class Cloud:
    """The data as it is for two variables, and else seen in the plane of PC1 and PC2."""

    rows: Array  # which of the data's rows are drawn
    points: Array  # (rows, 2)
    scores: Array  # (rows, 2): on PC1 and PC2
    mean: Array
    directions: Array  # PC1 and PC2 in this plane, as rows
    names: tuple[str, str]

    @classmethod
    def of(cls, study: Study) -> Cloud:
        problem, components = study.problem, study.reference.components[:2]
        rows = np.arange(problem.n)
        if problem.n > MAX_DRAWN_POINTS:
            rows = np.sort(np.random.default_rng(0).choice(rows, MAX_DRAWN_POINTS, replace=False))
        centred = problem.centre(problem.X[rows]) * problem.unit
        scores = centred @ components.T
        if problem.d > 2:
            return cls(rows, scores, scores, np.zeros(2), np.eye(2), ("PC1 score", "PC2 score"))
        x, y = axis_titles(problem)
        mean = np.zeros(2) if problem.scale else problem.mean
        return cls(rows, centred + mean, scores, mean, components, (x, y))

    @property
    def sampling(self) -> str:
        return (
            f"A random {len(self.rows):,} of the rows are drawn."
            if self.rows[-1] >= len(self.rows)
            else ""
        )


def draw_points(axes: Axes, points: Array, **look: Any) -> Artist:
    size = np.clip(45 / len(points) ** 0.4, 2.5, 7.5)
    defaults: Look = {"color": BLUE, "markersize": size, "markeredgewidth": 0, "zorder": 3}
    look.setdefault("label", "points")
    return axes.plot(*points.T, "o", **defaults | look)[0]


def draw_segments(axes: Axes, starts: Array, ends: Array, **look: Any) -> Artist:
    """Many separate segments as one line, broken by NaN."""
    pieces = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)
    return axes.plot(*pieces.T, **look)[0]


def draw_line(axes: Axes, through: Array, direction: Array, **look: Any) -> Artist:
    """A line across the whole frame, which `frame` must have set."""
    length = 2 * max(np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim()))
    return axes.plot(*(through + np.outer([-length, length], direction)).T, **look)[0]


def frame(axes: Axes, points: Array, names: tuple[str, str], flattest: float = 0.6) -> None:
    """Equal scales on both axes, so that right angles look right, in a box that is not a sliver."""
    low, high = points.min(axis=0), points.max(axis=0)
    half = 0.57 * np.maximum(high - low, flattest * (high - low).max())
    xlim, ylim = (low + high)[:, np.newaxis] / 2 + np.outer(half, [-1, 1])
    axes.set(xlim=xlim, ylim=ylim, xlabel=names[0], ylabel=names[1], aspect=1)
    axes.locator_params(nbins=5)
