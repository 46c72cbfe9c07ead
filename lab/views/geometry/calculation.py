from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.engine.plane import Plane, Step
from lab.engine.study import Study
from lab.report.style import GREY, pale
from lab.report.tables import from_rows
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MAX_LISTED_POINTS = 20
ROOM = 54  # characters that fit in the column of results, at full size


@view("PCA by hand")
def calculation(study: Study) -> Drawing:
    """Each step of a two-variable PCA, with its formula and its numbers."""
    plane = Plane(study.problem, study.reference.components)
    steps = plane.steps()
    rows = [(step.title, step.formula, *item) for step in steps for item in step.values.items()]
    names = ("step", "formula", "quantity", "value")

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        axes.set(xlim=(0, 1), ylim=(len(steps) - 0.5, -0.5))
        axes.set_axis_off()
        size = min(12, 12 * ROOM / max(len(_written(step)) for step in steps))
        for row, step in enumerate(steps):
            if row % 2 == 0:
                axes.axhspan(row - 0.5, row + 0.5, color=pale(0.06), linewidth=0)
            axes.text(0.01, row, step.title, va="center", weight="bold", in_layout=False)
            axes.text(0.2, row, step.formula, va="center", color=GREY, in_layout=False)
            axes.text(0.47, row, _written(step), va="center", size=size, in_layout=False)

    scores = {"row": np.arange(1, study.problem.n + 1)}
    for prefix, columns in (("", study.problem.X), ("centred_", plane.centred)):
        scores |= {f"{prefix}x": columns[:, 0], f"{prefix}y": columns[:, 1]}
    scores |= {"pc1": plane.scores[:, 0], "pc2": plane.scores[:, 1]}
    few = study.problem.n <= MAX_LISTED_POINTS
    written = {
        "step": [f"{step.title}: {step.formula}" for step in steps],
        "result": [_written(step).replace(" = ", "\xa0=\xa0") for step in steps],
    }
    return Drawing(
        from_rows(dict(zip(names, row, strict=True)) for row in rows),
        draw,
        "Each line needs only the lines above it and a pocket calculator. x is the first variable "
        "and y the second. A score is a point's coordinate along a direction.",
        plane.verdict,
        size=(10.4, 0.7 + 0.42 * len(steps)),
        extra_tables={"scores": scores},
        matrices={"The calculation": written} | ({"The points": scores} if few else {}),
        is_text=True,
    )


def _written(step: Step) -> str:
    style = "z.2%" if step.percentages else "z.6g"
    texts = (f"{name} = {value:{style}}" for name, value in step.values.items())
    return ",   ".join(texts).replace("-", "−")
