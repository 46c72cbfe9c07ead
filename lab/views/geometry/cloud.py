from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.engine.study import Study
from lab.report.style import GREY, VERMILION, ink, legend_beside, paper
from lab.views.geometry.plane import (
    Cloud,
    draw_line,
    draw_points,
    draw_segments,
    frame,
    need_two_variables,
)
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase


@view("The cloud and its first component")
def cloud(study: Study) -> Drawing:
    need_two_variables(study, "cloud")
    seen = Cloud.of(study)
    feet = seen.mean + np.outer(seen.scores[:, 0], seen.directions[0])
    share = study.reference.eigenvalues[0] / study.reference.eigenvalues.sum()

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        frame(axes, np.vstack([seen.points, feet]), seen.names, flattest=1)
        few = len(feet) <= 200
        draw_points(axes, seen.points)
        draw_line(axes, seen.mean, seen.directions[0], color=VERMILION, label="PC1")
        axes.set_title(f"PC1 holds {share:.1%} of the variance", fontsize=12)
        thin = {"linewidth": 1.2 if few else 0.3, "zorder": 1}
        draw_segments(axes, seen.points, feet, color=GREY, label="perpendiculars", **thin)
        hollow = {"markerfacecolor": paper(), "markeredgewidth": 1.2, "markersize": 5 if few else 2}
        draw_points(axes, feet, color=VERMILION, label="feet", **hollow)
        axes.plot(*seen.mean, "P", color=ink(), markersize=11, label="mean", zorder=4)
        legend_beside(axes)

    table = {"row": seen.rows + 1, "x": seen.points[:, 0], "y": seen.points[:, 1]}
    return Drawing(
        table | {"foot_x": feet[:, 0], "foot_y": feet[:, 1]},
        draw,
        "PC1 passes through the mean. Each point drops to its foot at a right angle, and no other "
        "line spreads the feet more widely, or has shorter perpendiculars.",
        f"PC1 holds {share:.2%} of the variance. {seen.sampling}".strip(),
        size=(6.9, 5.4),
        marks=["The cloud is seen in the plane of PC1 and PC2."] if study.problem.d > 2 else [],
    )
