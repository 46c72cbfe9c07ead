from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.engine.plane import Line, Plane
from lab.engine.study import Study
from lab.report.style import BLUE, GREEN, VERMILION, ink, shorten_all
from lab.report.tables import from_rows, stacked
from lab.views.geometry.plane import Cloud, draw_line, draw_points, draw_segments, frame
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

COLOURS = {"vertical": BLUE, "perpendicular": VERMILION, "horizontal": GREEN}


@view("PC1 and the two regression lines")
def regression_lines(study: Study) -> Drawing:
    """Three lines through the mean, each with the residuals that it makes smallest."""
    plane = Plane(study.problem, study.reference.components)
    seen, lines = Cloud.of(study), plane.lines()
    table = from_rows(_errors(plane, line) for line in lines)

    x, y = shorten_all(study.problem.names, 16)
    names = {"vertical": f"{y} on {x}", "perpendicular": "PC1", "horizontal": f"{x} on {y}"}

    def draw(panel: FigureBase) -> None:
        extent = np.vstack([seen.points, *(line.feet[seen.rows] for line in lines)])
        # A regression on a weak predictor puts its feet far away, and the cloud would be a dot.
        low, high = seen.points.min(axis=0), seen.points.max(axis=0)
        extent = np.clip(extent, low - (high - low) / 2, high + (high - low) / 2)
        for axes, own in zip(panel.subplots(1, len(lines), squeeze=False)[0], lines, strict=True):
            frame(axes, extent, seen.names, flattest=0.8)
            for line in lines:
                look = {"linewidth": 2.2} if line is own else {"linewidth": 0.8, "alpha": 0.6}
                draw_line(axes, plane.mean, line.direction, color=COLOURS[line.residuals], **look)
            colour, width = COLOURS[own.residuals], 1.6 if len(seen.rows) < 200 else 0.3
            draw_segments(axes, seen.points, own.feet[seen.rows], color=colour, linewidth=width)
            draw_points(axes, seen.points, color=ink(), markersize=5 if len(seen.rows) < 200 else 2)
            slope = f"{own.slope:z.4g}".replace("-", "−")
            title = f"{names[own.residuals]}: slope {slope}\n{own.residuals} residuals"
            axes.set_title(title, color=colour)

    feet = [
        (
            {"line": line.name, "row": seen.rows + 1}
            | dict(zip(("x", "y"), seen.points.T, strict=True))
            | dict(zip(("foot_x", "foot_y"), line.feet[seen.rows].T, strict=True))
        )
        for line in lines
    ]
    slopes = ", ".join(f"{line.slope:.6g} for {line.name}" for line in lines)
    return Drawing(
        table,
        draw,
        "Each panel shows one line in bold, with its residuals, and the others faintly. The table "
        "gives every line's mean squared residual, measured in all three ways. Each line wins its "
        "own column.",
        f"The slopes are {slopes}. {seen.sampling}".strip(),
        size=(12.0, 4.5),
        shown=table,
        extra_tables={"feet": stacked(feet)},
    )


@np.errstate(divide="ignore", invalid="ignore")
def _errors(plane: Plane, line: Line) -> dict[str, object]:
    """A vertical residual is the perpendicular one over cos θ, and a horizontal one over sin θ."""
    across, (cos, sin) = plane.along(line.direction).error, line.direction
    errors = {"vertical": across / cos**2, "perpendicular": across, "horizontal": across / sin**2}
    return {"line": line.name, "slope": line.slope, **errors}
