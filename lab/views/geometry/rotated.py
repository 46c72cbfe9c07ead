from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.engine.study import Study
from lab.report.style import GREEN, VERMILION
from lab.views.geometry.plane import Cloud, draw_points, frame, need_two_variables
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase


@view("The cloud, rotated to its principal axes")
def rotated(study: Study) -> Drawing:
    need_two_variables(study, "rotated")
    seen, eigenvalues = Cloud.of(study), study.reference.eigenvalues
    first, second = eigenvalues[:2] / eigenvalues.sum()
    along, across = np.sqrt(eigenvalues[:2]) * study.problem.unit

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        names = (f"PC1 score ({first:.1%} of the variance)", f"PC2 score ({second:.1%})")
        frame(axes, seen.scores, names, flattest=0.45)
        axes.axhline(0, color=VERMILION)
        axes.axvline(0, color=GREEN, linestyle="--", linewidth=1.5)
        draw_points(axes, seen.scores)

    return Drawing(
        {"row": seen.rows + 1, "pc1": seen.scores[:, 0], "pc2": seen.scores[:, 1]},
        draw,
        "The points are centred and turned, so that PC1 is the solid line and PC2 the dashed one. "
        "The new coordinates are the scores: they are uncorrelated, and their variances are the "
        "eigenvalues.",
        f"The spread (standard deviation) is {along:.4g} along PC1 and {across:.4g} along PC2.",
        size=(6.9, 4.2),
    )
