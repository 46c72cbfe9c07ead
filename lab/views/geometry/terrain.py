"""One objective with the paths that cross it: flat for a plane, or a globe for three variables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array, Columns
from lab.engine.study import Study
from lab.engine.surface import Landscape, surface_plane
from lab.objectives.common.choice import ObjectiveChoice
from lab.report.style import ink, shorten_all
from lab.views.convergence.curves import Curve
from lab.views.geometry.globe import Globe
from lab.views.geometry.shading import Shading

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

SIDE = 60  # grid points. An even number misses the origin, which has no direction


class Terrain(ABC):
    x: Array  # the grid, as it is drawn
    y: Array
    steps: list[Array]  # for each run, where its iterates are drawn
    paths: list[Array]  # and the line that joins them
    shading: Shading
    table: Columns

    def __init__(self, study: Study, objective: ObjectiveChoice, runs: list[Curve]) -> None:
        self.study, self.runs = study, runs
        self.landscape = Landscape(study.problem, objective)

    @property
    @abstractmethod
    def marks(self) -> list[str]:
        """The caption's sentences on what `draw_landmarks` draws."""

    @abstractmethod
    def draw_landmarks(self, axes: Axes) -> list[Artist]:
        """Returns what belongs in the legend."""

    @property
    def leavers(self) -> list[str]:
        """The runs whose paths leave the picture."""
        edge = np.abs(self.x).max() * (1 + 1e-9)
        return [
            r.label for r, s in zip(self.runs, self.steps, strict=True) if (abs(s) > edge).any()
        ]

    @property
    def finishers(self) -> list[Curve]:
        """The runs whose ends are in the picture."""
        edge = np.abs(self.x).max() * (1 + 1e-9)
        ends = (np.abs(steps[-1]).max() for steps in self.steps)
        return [run for run, end in zip(self.runs, ends, strict=True) if end <= edge]

    def _survey(self, basis: Array, points: Array, extremes: list[float]) -> None:
        variance, values = self.landscape.sample(basis, points)
        self.shading = Shading(values, extremes)
        self.table = dict(zip("abc", points.T, strict=False))
        self.table["variance"] = self.study.problem.in_data_units(variance)
        with np.errstate(divide="ignore", over="ignore"):
            self.table["error"] = 1 / self.table["variance"]


class Flat(Terrain):
    def __init__(self, study: Study, objective: ObjectiveChoice, runs: list[Curve]) -> None:
        super().__init__(study, objective, runs)
        landscape = self.landscape
        self.steps = self.paths = [path_of(study, run.history) for run in runs]
        self.reach = _reach(self.steps, landscape.best_length)
        self.length_matters = landscape.length_matters
        normalised = any(run.objective is None and _has_length_one(run) for run in runs)
        self.has_circle = (self.length_matters or normalised) and 1 < 1.3 * self.reach < 40
        self.x, self.y = np.meshgrid(*[np.linspace(-self.reach, self.reach, SIDE)] * 2)
        extremes = [landscape.at_eigenvector(place, landscape.best_length) for place in (0, 1)]
        points = np.column_stack([self.x.ravel(), self.y.ravel()])
        self._survey(surface_plane(study.problem), points, extremes)

    @property
    def marks(self) -> list[str]:
        found = ["Each point (a, b) is a vector w, and the thin line is PC1."]
        if self.study.problem.d > 2:
            found.append(
                "This is the plane of PC1 and PC2, and a path is its shadow on that plane."
            )
        if not self.length_matters and not self.shading.is_flat:
            found.append("Where only the direction of w matters, the contours are rays.")
        if self.has_circle:
            found.append("The dashed circle is ‖w‖ = 1.")
        return found

    def draw_landmarks(self, axes: Axes) -> list[Artist]:
        problem, limits = self.study.problem, (-self.reach, self.reach)
        direction = surface_plane(problem) @ self.study.reference.components[0]
        valley = np.outer(limits, 2 * direction)
        handles: list[Artist] = [*axes.plot(*valley.T, color=ink(), lw=1, label="PC1, by the SVD")]
        if self.has_circle:
            turn = np.linspace(0, 2 * np.pi, 121)
            circle = np.cos(turn), np.sin(turn)
            handles += axes.plot(*circle, "--", color=ink(), linewidth=1, label="unit circle")
        first, second = shorten_all(problem.names) if problem.d == 2 else ("PC1", "PC2")
        axes.set(xlabel=f"a: weight on {first}", ylabel=f"b: weight on {second}")
        axes.set(xlim=limits, ylim=limits, aspect=1)
        axes.locator_params(nbins=5)
        return handles


class Round(Terrain):
    def __init__(self, study: Study, objective: ObjectiveChoice, runs: list[Curve]) -> None:
        super().__init__(study, objective, runs)
        iterates = [run.history[["w1", "w2", "w3"]].to_numpy() for run in runs]
        iterates = [w[np.isfinite(w).all(axis=1) & w.any(axis=1)] for w in iterates]
        self.globe = Globe(study, facing=iterates[0][0] if iterates else None)
        self.steps = [self.globe.project(each) for each in iterates]
        self.paths = [self.globe.trace(each) for each in iterates]
        self.x, self.y, points = self.globe.mesh()
        extremes = [self.landscape.at_eigenvector(place, 1) for place in (0, 2)]
        self._survey(self.globe.components, points, extremes)

    @property
    def marks(self) -> list[str]:
        found = [
            "This is the sphere of unit vectors. Since w and −w are one direction, the near half "
            "holds them all. Thin arcs join the components."
        ]
        if self._has_saddle:
            found.append(
                "PC2 is a saddle: the surface falls towards PC1 and rises towards PC3, and the "
                "dotted contour crosses itself there."
            )
        if self.runs and self.landscape.length_matters:
            found.append("A path shows the direction of w, and not its length.")
        if any(np.isnan(path).any() for path in self.paths):
            found.append("A path that goes over the rim comes back on the opposite side.")
        return found

    def draw_landmarks(self, axes: Axes) -> list[Artist]:
        kinds = (": minimum", ": saddle", ": maximum") if self._has_saddle else ("",) * 3
        self.globe.draw(axes, [f"PC{number}{kind}" for number, kind in enumerate(kinds, 1)])
        if self._has_saddle:
            heights = np.ma.masked_invalid(self.shading.values).reshape(self.x.shape)
            level = [self.landscape.at_eigenvector(1, 1)]
            axes.contour(self.x, self.y, heights, level, colors=ink(), linewidths=1, linestyles=":")
        return []

    @property
    def _has_saddle(self) -> bool:
        """On the unit sphere every built-in objective falls as σ² rises. A user's may not."""
        eigenvalues = self.landscape.eigenvalues
        distinct = (-np.diff(eigenvalues) > 1e-9 * eigenvalues[0]).all()
        return bool(self.landscape.objective.is_built_in and len(eigenvalues) == 3 and distinct)


def path_of(study: Study, history: pd.DataFrame) -> Array:
    names = ["w1", "w2"] if study.problem.d == 2 else ["a", "b"]
    return np.asarray(history[names])


def _has_length_one(run: Curve) -> bool:
    return bool(abs(run.result["length"] - 1) < 1e-6)


def _reach(paths: list[Array], minimiser: float) -> float:
    """Room for every path, unless one is thrown so far that the others would be a dot."""
    start = max([minimiser, *(np.abs(path[0]).max() for path in paths)])
    reaches = [np.abs(path).max() for path in paths]
    return 1.2 * float(max([start, *(reach for reach in reaches if reach < 8 * start)]))
