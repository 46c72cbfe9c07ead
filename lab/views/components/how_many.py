from __future__ import annotations

from typing import TYPE_CHECKING

from lab.analysis.advice import recommend, rules
from lab.analysis.result import Analysis
from lab.analysis.tables import cross_validation
from lab.report.style import BLUE, VERMILION
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

CURVE = "For the curve, cross-validation hides a cell and predicts it from the rest of its row."


@view("How many components each rule keeps", of="analysis")
def how_many(analysis: Analysis) -> Drawing:
    """The five rules side by side, and the curve that cross-validation decides by."""
    table, errors = rules(analysis), analysis.prediction_errors

    def draw(panel: FigureBase) -> None:
        left, *right = panel.subplots(1, 1 if errors is None else 2, squeeze=False)[0]
        counts = [count or 0 for count in table["keeps"]]
        bars = left.barh(table["rule"], counts, color=BLUE, height=0.6)
        left.bar_label(bars, ["no answer" if k is None else k for k in table["keeps"]], padding=4)
        left.set(xlabel="components kept", xlim=(0, 1.15 * max(*counts, 1)))
        left.invert_yaxis()
        left.tick_params(axis="y", length=0)
        if errors is not None:
            right[0].plot(errors, "o-", color=VERMILION, markersize=5, clip_on=errors.max() > 1.5)
            right[0].set(title="Cross-validation", xlabel="components kept")
            right[0].set(ylabel="error, relative to keeping none")
            right[0].set_ylim(0, min(1.05 * errors.max(), 1.5))
        for axes in (left, *right):
            axes.locator_params(axis="x", integer=True)

    return Drawing(
        table,
        draw,
        "The rules ask different questions, so they need not agree.",
        recommend(analysis).reason,
        size=(10.0, 4.2),
        shown=table,
        marks=[] if errors is None else [CURVE],
        extra_tables={"cross_validation": cross_validation(analysis)},
    )
