"""The sphere of directions for three variables, seen from one side.

w and −w are one direction, so the near half holds them all.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import complete_basis, unit
from lab.engine.study import Study
from lab.report.style import ink, pale, paper

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TOWARDS_EYE = unit(np.array([1.0, 1.0, 0.75]))  # in parts along PC1, PC2 and PC3
RIGHT = unit(np.array([-1.0, 1.0, 0.0]))
UP = np.cross(TOWARDS_EYE, RIGHT)


class Globe:
    def __init__(self, study: Study, facing: Array | None = None) -> None:
        """The components' signs are chosen so that the vector `facing` is seen amid all three."""
        components = complete_basis(study.reference.components, 3)
        if facing is not None:
            components = components * np.copysign(1, components @ facing)[:, np.newaxis]
        self.components = components
        self.frame = np.array([RIGHT, UP, TOWARDS_EYE]) @ components

    @np.errstate(invalid="ignore")
    def project(self, vectors: Array) -> Array:
        """Where each row's direction is seen."""
        seen = vectors @ self.frame.T / np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(seen[:, :2] * np.copysign(1, seen[:, 2:]))

    def trace(self, vectors: Array) -> Array:
        """A path along the sphere. Where it goes over the rim, it comes back on the other side."""
        directions = unit(vectors)
        turned = np.sum(directions[1:] * directions[:-1], axis=1) < 0
        directions[1:] *= np.cumprod(np.where(turned, -1, 1))[:, np.newaxis]
        share = np.linspace(0, 1, 12, endpoint=False)[:, np.newaxis]
        arcs = directions[:-1, np.newaxis] * (1 - share) + directions[1:, np.newaxis] * share
        points = np.vstack([arcs.reshape(-1, 3), directions[-1:]])
        crossings = np.flatnonzero(np.diff(points @ self.frame[2] < 0)) + 1
        return np.insert(self.project(points), crossings, np.nan, axis=0)

    def mesh(self) -> tuple[Array, Array, Array]:
        """A grid over the near half: x and y as seen, and each point's parts along the PCs."""
        tilt, turn = np.meshgrid(np.linspace(0, np.pi / 2, 40), np.linspace(0, 2 * np.pi, 91))
        x, y = np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn)
        seen = np.column_stack([x.ravel(), y.ravel(), np.cos(tilt).ravel()])
        return x, y, seen @ np.array([RIGHT, UP, TOWARDS_EYE])

    def draw(self, axes: Axes, names: list[str]) -> None:
        """The rim, the circles that join the components, and the components with their names."""
        turn = np.linspace(0, 2 * np.pi, 121)
        circle = np.column_stack([np.cos(turn), np.sin(turn)])
        axes.plot(*circle.T, color=pale(0.7), linewidth=1)
        for pair in ([0, 1], [0, 2], [1, 2]):
            arc = self.trace(circle[:61] @ self.components[pair])
            axes.plot(*arc.T, color=pale(0.6), linewidth=0.7)
        box = {"facecolor": paper(), "edgecolor": "none", "alpha": 0.8, "pad": 1.5}
        for name, (x, y) in zip(names, self.project(self.components), strict=True):
            axes.plot(x, y, "P", color=ink(), markersize=9, markeredgecolor=paper(), zorder=2.5)
            offset = (-8 * x, 17 * np.sign(y))
            look = {"ha": "center", "va": "center", "size": 11, "bbox": box, "zorder": 6}
            axes.annotate(name, (x, y), offset, textcoords="offset points", **look)  # type: ignore[arg-type]
        axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.16), aspect=1)
        axes.set_axis_off()
