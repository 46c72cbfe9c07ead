from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from lab.core.errors import unknown
from lab.core.options import Count
from lab.engine.study import Study
from lab.report.style import INK, Look, legend_beside, log_axis, shorten
from lab.views.convergence.curves import curve_table, curves, setting_text, step_axis
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

FLOOR = 1e-16  # an error of exactly zero has no place on a log scale


@view("Angle error as the solvers run")
def convergence(
    study: Study,
    *,
    against: Literal["steps", "products"] = "steps",
    component: Count = 1,
    log_x: bool | None = None,
    theory: bool = True,
    solvers: list[str] | None = None,
) -> Drawing:
    for label in solvers or []:
        if label not in study.palette:
            raise unknown("solver", label, study.palette, ("solvers",))
    cost = "step" if against == "steps" else "products"
    runs = [
        run for run in curves(study, component) if not solvers or run.result["solver"] in solvers
    ]
    direct = [run for run in runs if not len(run.history) and run.result["status"] != "error"]
    stepping = [run for run in runs if len(run.history)]
    uncounted = [run.label for run in stepping if np.isnan(run.history[cost]).all()]
    stepping = [run for run in stepping if run.label not in uncounted]

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        handles, predictions = [], {}
        for run in stepping:
            x, error = run.history[cost], np.maximum(run.history["angle_error_rad"], FLOOR)
            handles.append(run.draw(axes, x, error))
            predicted = run.history["predicted_error_rad"]
            shown = predicted >= error.min() / 30
            if theory and shown.sum() > 1 and run.result["predicted_rate"] < 1:
                bound = run.result["rate_is_bound"]
                label = "theory's bound" if bound else "theory's rate"
                look: Look = {
                    "linewidth": 1,
                    "linestyle": (0, (1, 2)) if bound else "-",
                    "zorder": 3,
                }
                colour = run.style["color"] if bound else INK
                axes.plot(x[shown], predicted[shown], color=colour, **look)
                (predictions[label],) = axes.plot([], [], color=INK, label=label, **look)
        for order, run in enumerate(direct):
            level = np.fmax(run.result["angle_error_rad"], FLOOR)
            # Direct solvers often coincide, so their dashes take turns.
            dashes = (4 * order, (4, 4 * len(direct) - 3))
            axes.axhline(level, color=run.style["color"], linestyle=dashes)
            label = f"{shorten(run.label, 26)} (direct)"
            handles += axes.plot([], [], "--", color=run.style["color"], label=label)

        errors = [run.history["angle_error_rad"].min() for run in stepping]
        errors += [run.result["angle_error_rad"] for run in direct]
        axes.set_ylim(max(np.nanmin([1e-2, *errors]), FLOOR) / 5, 4)
        log_axis(axes, "y")
        log = step_axis(axes, [run.history[cost].iloc[-1] for run in stepping], log_x)
        name = "step" if against == "steps" else "matrix-vector products, or data passes"
        axes.set_xlabel(name + (" (log scale)" if log else ""))
        axes.set_ylabel(f"angle to the SVD's PC{component} (rad)")
        if study.swept and stepping:
            first = stepping[0].result
            one_setting = len({run.result["trial"] for run in stepping}) == 1
            axes.set_title(setting_text(study, first) if one_setting else shorten(first["solver"]))
        axes.grid(True)
        legend_beside(axes, [*handles, *predictions.values()])

    return Drawing(
        curve_table(stepping, ["products", "angle_error_rad", "predicted_error_rad"]),
        draw,
        "Lower is closer to the answer. A steady fall is linear convergence, and a curve that "
        "levels off has met a floor. Thin lines are theory: a rate, pinned to the stretch that "
        "was fitted, or a bound from the start. Level dashes are the direct solvers; an error of "
        "zero is drawn at 1e-16.",
        f"Not drawn, since plain NumPy products cannot be counted: {', '.join(uncounted)}."
        if uncounted
        else "",
    )
