from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.directions import angle_between, heading_degrees
from lab.core.errors import InputError
from lab.engine.plane import Plane
from lab.engine.study import Study
from lab.report.style import GREEN, VERMILION, ink, legend_beside, paper
from lab.views.geometry.plane import Cloud, draw_line, draw_points, frame
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase


@view("With and without centring")
def centring(study: Study) -> Drawing:
    """PC1 beside the direction that the SVD finds if the mean is left in."""
    plane = Plane(study.problem, study.reference.components)
    if study.problem.scale:
        raise InputError("Standardised data is centred already. Use centring with scale: false.")
    seen, origin = Cloud.of(study), np.zeros(2)
    uncentred = np.linalg.svd(plane.points, full_matrices=False).Vh[0]
    found = np.array([plane.components[0], uncentred])
    to_mean = np.degrees(angle_between(found, plane.mean)) if plane.mean.any() else [np.nan] * 2

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        frame(axes, np.vstack([seen.points, origin]), seen.names)
        draw_points(axes, seen.points)
        draw_line(axes, plane.mean, found[0], color=VERMILION, label="PC1")
        draw_line(axes, origin, uncentred, color=GREEN, linestyle="--", label="not centred")
        axes.plot(*plane.mean, "P", color=ink(), markersize=11, label="mean", zorder=4)
        axes.plot(*origin, "o", color=ink(), markerfacecolor=paper(), markersize=9, label="origin")
        legend_beside(axes)

    finding = f"Leaving the mean in turns the line by {np.degrees(angle_between(*found)):.1f}°."
    if plane.mean.any():
        finding += f" It then passes {to_mean[1]:.2f}° from the mean, as seen from the origin."
    table = {"line": ["PC1", "not centred"], "angle_deg": heading_degrees(found)}
    return Drawing(
        table | {"degrees_from_mean": to_mean},
        draw,
        "Without centring, the best line must pass through the origin. For a distant cloud it "
        "says where the cloud is, and nothing about its shape.",
        finding,
        size=(7.2, 5.4),
    )
