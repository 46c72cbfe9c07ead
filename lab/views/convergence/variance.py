from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.options import Count
from lab.engine.study import Study
from lab.report.style import ink, legend_beside
from lab.views.convergence.curves import (
    cross_mark,
    curve_table,
    curves,
    first_trial_mark,
    step_axis,
)
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

SHORTFALL = (
    "The shortfall goes as the square of the angle error, so a run reaches the top long before "
    "its direction is exact."
)
PLATEAU = "The dotted line is the next eigenvalue, near whose eigenvector the gradient fades too."
LINGERING_STEPS = 5


@view("Variance captured at each step")
def variance(study: Study, *, component: Count = 1, log_x: bool | None = None) -> Drawing:
    runs = [run for run in curves(study, component, first_trial=True) if len(run.history)]
    eigenvalues = study.problem.in_data_units(study.reference.eigenvalues)
    best = eigenvalues[min(component, len(eigenvalues)) - 1]
    rival = eigenvalues[min(component + 1, len(eigenvalues)) - 1]
    has_plateau = any(_lingers(run.history["variance"].to_numpy(), rival, best) for run in runs)
    # matplotlib draws numbers near the ends of the float range as zero.
    size = 1.0 if study.problem.unit == 1 else 10.0 ** round(np.log10(eigenvalues[0]))
    name = "variance along w" + (f" / {size:.0e}" if size != 1 else "")

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        handles = [
            run.draw(axes, run.history["step"], run.history["variance"] / size) for run in runs
        ]
        label = f"eigenvalue {component}: {best:.4g}"
        handles.append(axes.axhline(best / size, color=ink(), linewidth=1, label=label, zorder=1))
        if has_plateau:
            label = f"eigenvalue {component + 1}: {rival:.4g}"
            handles.append(axes.axhline(rival / size, color=ink(), ls=":", lw=1.3, label=label))
        step_axis(axes, [run.history["step"].iloc[-1] for run in runs], "steps", log_x)
        axes.set(ylabel=name, ylim=(0, 1.05 * max(best / size, axes.dataLim.ymax) or 1))
        axes.locator_params(axis="y", nbins=5)
        axes.grid(True)
        legend_beside(axes, handles)

    marks = [PLATEAU] if has_plateau else []
    marks += [] if all(run.failed for run in runs) else [SHORTFALL]
    return Drawing(
        curve_table(runs, ["variance"]),
        draw,
        "The thin level line is the eigenvalue: the most variance that a direction can capture.",
        marks=[*marks, *cross_mark(runs), *first_trial_mark(study)],
        shares_scales=True,
    )


def _lingers(variances: Array, rival: float, best: float) -> bool:
    on_the_rival = np.abs(variances - rival) < 1e-3 * (best - rival)
    return bool(on_the_rival.sum() > LINGERING_STEPS)
