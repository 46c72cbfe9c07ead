from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.directions import angle_between
from lab.core.errors import InputError
from lab.engine.study import Study
from lab.report.style import legend_beside, line_style, pale, short_names, shorten
from lab.views.geometry.plane import draw_segments, frame, need_two_variables
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase


@view("Where each run ends")
def answers(study: Study) -> Drawing:
    """Every run's first component, seen in the plane of the first two variables."""
    need_two_variables(study, "answers")
    summary = study.summary
    rows = (summary["component"] == 1) & np.isfinite(study.components).all(axis=1)
    if not rows.any():
        raise InputError("The view answers needs a solver that gave an answer.")
    ends, solvers = study.components[rows], summary["solver"][rows].to_numpy()
    apart = np.degrees(angle_between(ends, ends[0]))

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        x, y = (f"weight on {shorten(name)}" for name in study.problem.names[:2])
        frame(axes, np.array([[-1, -1], [1, 1]]), (x, y))
        turn = np.linspace(0, 2 * np.pi, 97)
        axes.plot(np.cos(turn), np.sin(turn), color=pale(), linewidth=1)
        for label in dict.fromkeys(solvers):
            own, style = ends[solvers == label, :2], line_style(study.palette.index(label))
            draw_segments(
                axes, -own, own, label=short_names(study.palette)[label], linewidth=1.6, **style
            )
        legend_beside(axes)

    table = {"run": summary["run"][rows], "solver": solvers, "w1": ends[:, 0], "w2": ends[:, 1]}
    return Drawing(
        table | {"degrees_from_first_run": apart},
        draw,
        "Each line is one run's answer. With a gap below the top eigenvalue they coincide. Where "
        "it ties with the next, any direction in their plane is right, and the start decides.",
        f"The {len(ends):,} answers lie up to {apart.max():.3g}° from the first.",
        size=(6.6, 5.0),
    )
