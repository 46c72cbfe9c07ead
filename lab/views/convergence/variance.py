from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.options import Count
from lab.engine.study import Study
from lab.report.style import ink, legend_beside
from lab.views.convergence.curves import cross_mark, curve_table, curves, step_axis
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

SHORTFALL = (
    "A run's shortfall goes as the square of its angle error, so it looks finished here long "
    "before its direction is."
)


@view("Variance captured at each step")
def variance(study: Study, *, component: Count = 1, log_x: bool | None = None) -> Drawing:
    runs = [run for run in curves(study, component, first_trial=True) if len(run.history)]
    eigenvalues = study.problem.in_data_units(study.reference.eigenvalues)
    best = eigenvalues[min(component, len(eigenvalues)) - 1]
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
        step_axis(axes, [run.history["step"].iloc[-1] for run in runs], "steps", log_x)
        axes.set(ylabel=name, ylim=(0, None))
        axes.grid(True)
        legend_beside(axes, handles)

    return Drawing(
        curve_table(runs, ["variance"]),
        draw,
        "The thin level line is the eigenvalue: the most variance that a direction can capture.",
        marks=[SHORTFALL, *cross_mark(runs)] if runs else [],
    )
