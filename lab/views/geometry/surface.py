from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array, Columns
from lab.engine.study import Study
from lab.engine.surface import error_surface, surface_plane
from lab.report.style import Look, ink, legend_beside, paper, power_of_ten, shorten
from lab.views.convergence.curves import Curve, curves
from lab.views.geometry.plane import need_two_variables
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.contour import QuadContourSet
    from matplotlib.figure import FigureBase


@view("The error surface, and each solver's path")
def surface(study: Study) -> Drawing:
    need_two_variables(study, "surface")
    runs = [run for run in curves(study, first_trial=True) if len(run.history)]
    paths = [path_of(study, run) for run in runs]
    grid = error_surface(study.problem, reach_of(paths))
    reach = grid["a"].max()

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        contours, handles = draw_surface(axes, study, grid)
        for run, path in zip(runs, paths, strict=True):
            handles.append(run.draw(axes, *path.T))
            axes.plot(*path[1:12].T, ".", color=run.style["color"], markersize=8)
        if paths:
            look: Look = {"color": ink(), "markerfacecolor": paper(), "markersize": 15, "zorder": 5}
            handles += axes.plot(
                *np.array([path[0] for path in paths]).T, "*", label="start", **look
            )
        legend_beside(axes, handles)
        bar = axes.inset_axes((1.07, 0, 0.04, 0.38 if len(handles) < 10 else 0.2))
        ticks = contours.levels[:: len(contours.levels) - 1]  # type: ignore[index, arg-type]
        panel.colorbar(
            contours, cax=bar, ticks=ticks, format=lambda v, _: power_of_ten(float(f"{v:.2g}"))
        )
        bar.minorticks_off()
        bar.text(1.6, 0.5, "error 1/σ²", transform=bar.transAxes, va="center", fontsize=11)

    gone = [run.label for run, path in zip(runs, paths, strict=True) if np.abs(path).max() > reach]
    return Drawing(
        grid,
        draw,
        "Each point (a, b) is a direction w, shaded by its error 1/σ²: pale is low. Only the "
        "direction matters, so the contours are rays, and the valley floor is the line of PC1. "
        "Each path runs from the star to its end mark, with a dot on its first steps.",
        f"Leaves the picture: {', '.join(gone)}." if gone else "",
        size=(8.6, 5.8),
    )


def path_of(study: Study, run: Curve) -> Array:
    names = ("w1", "w2") if study.problem.d == 2 else ("a", "b")
    return np.column_stack([run.history[name] for name in names])


def reach_of(paths: list[Array]) -> float:
    """Room for every path, unless one is thrown so far that the others would be a dot."""
    start = max([1.0, *(np.abs(path[0]).max() for path in paths)])
    reaches = [np.abs(path).max() for path in paths]
    return 1.2 * float(max([start, *(reach for reach in reaches if reach < 8 * start)]))


def draw_surface(axes: Axes, study: Study, grid: Columns) -> tuple[QuadContourSet, list[Artist]]:
    from matplotlib import colormaps

    side, reach = round(len(grid["a"]) ** 0.5), grid["a"].max()
    low = grid["error"].min()
    high = np.clip(grid["error"].max(), 1.05 * low, 30 * low)  # the ridge may be infinitely high
    a, b, error = (grid[name].reshape(side, side) for name in ("a", "b", "error"))
    # Levels crowd towards the valley, where the surface is flat.
    levels = low * (high / low) ** (np.linspace(0, 1, 10) ** 2)
    shades = colormaps["Greys"](np.linspace(0.02, 0.5, len(levels) - 1))
    contours = axes.contourf(a, b, np.minimum(error, levels[-1]), levels, colors=shades)

    direction = surface_plane(study.problem) @ study.reference.components[0]
    valley = np.outer([-2 * reach, 2 * reach], direction)
    handles: list[Artist] = [
        *axes.plot(*valley.T, color=ink(), linewidth=1, label="PC1, by the SVD")
    ]
    names = map(shorten, study.problem.names) if study.problem.d == 2 else ("PC1", "PC2")
    xlabel, ylabel = (
        f"{letter}: weight on {name}" for letter, name in zip("ab", names, strict=True)
    )
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), xlabel=xlabel, ylabel=ylabel, aspect=1)
    axes.locator_params(nbins=5)
    return contours, handles
