from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.engine.study import Study
from lab.report.style import INK, paper, shorten_all
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MAX_ANNOTATED = 20
MAX_AS_TEXT = 8  # with more solvers, a page needs the colours to show the pattern
ALONE = "Fewer than two solvers gave an answer."


@view("Angle between each pair of solvers (rad)")
def agreement(study: Study) -> Drawing:
    pairs = study.agreement
    present = {*pairs["solver_a"], *pairs["solver_b"]}
    labels = [label for label in study.solvers if label in present] or list(study.solvers)
    place = {label: index for index, label in enumerate(labels)}
    angles = np.full((len(labels), len(labels)), np.nan)
    a, b = (
        np.array([place[label] for label in pairs[side]], int) for side in ("solver_a", "solver_b")
    )
    np.fmax.at(angles, (b, a), pairs["angle_rad"])
    angles = np.fmax(angles, angles.T)

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        exponents = np.log10(np.maximum(angles, 1e-16))
        edges = np.arange(len(labels) + 1) - 0.5
        axes.pcolormesh(edges, edges, exponents, cmap="Blues", vmin=-17, vmax=0, ec=paper())
        names = shorten_all(labels, 22)
        axes.set_xticks(range(len(labels)), names, rotation=30, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(labels)), names)
        axes.invert_yaxis()
        if np.isnan(angles).all():
            axes.set_title(ALONE)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        size = 12 if len(labels) <= 8 else 9
        for row, column in np.argwhere(~np.isnan(angles) & (len(labels) <= MAX_ANNOTATED)).tolist():
            angle = angles[row, column]
            colour = "white" if angle > 3e-7 else INK
            axes.text(
                column,
                row,
                _text(angle),
                ha="center",
                va="center",
                color=colour,
                size=size,
                in_layout=False,
            )

    side = min(max(4.8, 0.42 * len(labels) + 1.8), 14)
    if np.isnan(angles).all():
        return Drawing(None, draw, "", ALONE, size=(1.45 * side, side))
    columns = {label: list(map(_text, own)) for label, own in zip(labels, angles, strict=True)}
    return Drawing(
        None,
        draw,
        "Each cell is the angle between two solvers' answers, ignoring sign: the largest over "
        "all components and trials. About 1e-16 is rounding error, and 0.017 is one degree.",
        size=(1.45 * side, side),
        matrices={"Angles (rad)": {"": labels, **columns}},
        is_text=len(labels) <= MAX_AS_TEXT,
    )


def _text(angle: float) -> str:
    if np.isnan(angle):
        return ""
    return f"{angle:.2f}" if angle >= 0.01 else f"{angle:.0e}" if angle else "0"
