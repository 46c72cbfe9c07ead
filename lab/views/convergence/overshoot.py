from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.options import Count
from lab.engine.study import Study
from lab.engine.surface import surface_plane
from lab.report.style import grid_shape, ink
from lab.report.tables import as_frame, stacked
from lab.views.convergence.curves import Curve, curves, every_step
from lab.views.geometry.plane import need_two_variables
from lab.views.geometry.terrain import path_of
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import FigureBase


@view("Which side of the answer each step lands on")
def overshoot(study: Study, *, steps: Count = 25) -> Drawing:
    """The signed angle from PC1 over the first steps, with a panel for each run."""
    need_two_variables(study, "overshoot")
    runs = [run for run in curves(study) if len(run.history)]
    if not runs or study.data_keys:
        raise InputError("The view overshoot needs an iterative solver, and one data set.")
    tables = [_signed_angles(study, run, steps) for run in runs]
    crossings = [_crossings(table["signed_angle_deg"]) for table in tables]
    angles = stacked(tables)
    corners = angles[["step", "signed_angle_deg"]].agg(["min", "max"]).to_numpy()
    across, down = grid_shape(len(runs))

    def draw(panel: FigureBase) -> None:
        grid = panel.add_gridspec(down, across)
        for place, (run, table) in enumerate(zip(runs, tables, strict=True)):
            axes = panel.add_subplot(grid[place])
            axes.axhline(0, color=ink(), linewidth=1)
            axes.plot(table["step"], table["signed_angle_deg"], "o-", c=run.style["color"], ms=5)
            axes.set(title=run.name, xlabel="step", ylabel="angle from PC1 (°)")
            axes.update_datalim(corners)  # the same scales in every plot
            axes.autoscale_view()
            axes.locator_params(axis="x", integer=True, nbins=6)

    counts = as_frame({"solver": [run.label for run in runs], "crossings": crossings})
    steps_given = [run.step_size for run in runs]
    return Drawing(
        angles,
        draw,
        "A short step creeps up on the answer from one side. A long one crosses it, and still "
        "converges if it lands nearer than it set out.",
        size=(4.6 * across + 0.6, 2.9 * down + 0.7),
        shown=counts.assign(**{"step size": steps_given}) if any(steps_given) else counts,
        extra_tables={"crossings": counts},
    )


def _signed_angles(study: Study, run: Curve, steps: int) -> pd.DataFrame:
    early = every_step(study, run)
    early = early[early["step"] <= steps]
    x, y = surface_plane(study.problem) @ study.reference.components[0]
    along, across = np.array([[x, y], [-y, x]]) @ path_of(study, early).T
    degrees = np.degrees(np.arctan2(across * np.copysign(1, along), np.abs(along)))
    table = {"solver": run.label, "step": early["step"]}
    return as_frame(table | {"signed_angle_deg": degrees})


def _crossings(degrees: Array) -> int:
    sides = np.sign(degrees[np.abs(degrees) > 1e-10])  # nearer than that, rounding picks the side
    return int(np.count_nonzero(np.diff(sides)))
