from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array, Columns
from lab.engine.plane import Plane, directions_at
from lab.engine.study import Study
from lab.report.style import BLUE, GREEN, GREY, VERMILION, ink, legend_beside, pale
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase


@view("Every direction, from 0° to 180°")
def directions(study: Study) -> Drawing:
    """The variance along each direction of the plane, the error across it, and the slope."""
    plane = Plane(study.problem, study.reference.components)
    table = _measure(plane, np.linspace(0, 180, 181))
    level = _measure(plane, _stationary_angles(plane))
    level = {"component": np.arange(1, len(level["angle_deg"]) + 1)} | level

    def draw(panel: FigureBase) -> None:
        top, bottom = panel.subplots(2, height_ratios=[3, 2])
        angles = table["angle_deg"]
        top.plot(angles, table["variance"], color=BLUE, label="projected variance")
        top.plot(angles, table["error"], "--", color=VERMILION, label="reconstruction error")
        top.plot(angles, table["total"], color=ink(), linewidth=1.2, label="their sum: the trace")
        top.set(ylabel="variance", ylim=(0, 1.08 * plane.trace))
        bottom.axhline(0, color=pale(), linewidth=1)
        bottom.plot(angles, table["slope"], color=GREEN, label="slope of the variance")
        if not plane.tied:
            bottom.plot(level["angle_deg"], level["slope"], "o", color=ink(), label="Sw = λw")
        bottom.set(xlabel="direction of w", ylabel="slope, per radian")
        if plane.tied:  # or rounding would fill the panel
            bottom.set_ylim(-plane.trace / 2, plane.trace / 2)
        for axes in (top, bottom):
            axes.set_xticks(range(0, 181, 30), [f"{tick}°" for tick in range(0, 181, 30)])
            axes.set_xlim(0, 180)
        for number, angle in enumerate(level["angle_deg"], 1):
            label = f"PC{number}: {angle:.1f}°"
            top.text(angle, 1.01, label, ha="center", transform=top.get_xaxis_transform())
            for axes in (top, bottom):
                axes.axvline(angle, color=GREY, linewidth=1, linestyle=":")
        legend_beside(top)
        legend_beside(bottom)

    finding = "Every direction has the same variance, so every direction is an eigenvector."
    if not plane.tied:
        best, worst = level["angle_deg"]
        finding = (
            f"At {best:.2f}° the variance is greatest ({level['variance'][0]:.4g}) and the error "
            f"least ({level['error'][0]:.4g}). At every angle they sum to {plane.trace:.4g}. The "
            f"slope's only other zero is at {worst:.2f}°."
        )
    return Drawing(
        table,
        draw,
        "Project the points on a line through the mean. What the line keeps is the projected "
        "variance, and what it misses is the reconstruction error. Below, the variance is level "
        "only where S stretches w without turning it.",
        finding,
        size=(9.5, 6.0),
        extra_tables={"stationary": level},
    )


def _measure(plane: Plane, degrees: Array) -> Columns:
    table, w = plane.sweep(degrees), directions_at(degrees)
    turned = w @ plane.covariance - table["variance"][:, np.newaxis] * w
    return table | {"total": table["variance"] + table["error"], "residual": np.hypot(*turned.T)}


def _stationary_angles(plane: Plane) -> Array:
    """The highest and lowest points, by bisecting the slope: no eigenvector is consulted."""
    if plane.tied:
        return np.zeros(0)
    coarse = plane.sweep(np.arange(0.0, 180, 10))
    angles = coarse["angle_deg"][[coarse["variance"].argmax(), coarse["variance"].argmin()]]
    for reach in 10 * 0.5 ** np.arange(52):
        angles = angles + reach * np.sign(plane.sweep(angles)["slope"]) * [1, -1]
    return np.asarray(angles.round(12) % 180)
