from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.analysis.result import Analysis
from lab.core.errors import InputError
from lab.core.options import Count
from lab.report.style import BLUE, paper
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase


@view("How the scores are spread", of="analysis")
def score_histogram(analysis: Analysis, *, component: Count = 1) -> Drawing:
    """What a share of variance cannot tell: whether the scores are even, clumped or one outlier."""
    if component > analysis.k or analysis.is_null[component - 1]:
        raise InputError(f"The data has no variance along PC{component}.", ("component",))
    scores = np.sort(np.asarray(analysis.scores)[:, component - 1])
    share = analysis.explained_ratio[component - 1]
    gap = np.diff(scores).max() / np.ptp(scores)
    top_row = np.asarray(analysis.row_contributions)[:, component - 1].max()
    counts, edges = np.histogram(scores, bins=int(np.clip(2 * len(scores) ** 0.5, 5, 50)))

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        axes.bar(edges[:-1], counts, np.diff(edges), align="edge", color=BLUE, edgecolor=paper())
        axes.set(xlabel=f"PC{component} score ({share:.1%} of the variance)", ylabel="rows")
        axes.locator_params(axis="y", integer=True, nbins=5)

    return Drawing(
        {"share": [share], "widest_gap": [gap], "largest_row_share": [top_row]},
        draw,
        "Points along a line fill the range of scores. Clusters leave a gap, and an outlier "
        "supplies most of the variance alone.",
        f"PC{component} holds {share:.1%} of the variance. The widest gap is {gap:.0%} of its "
        f"range, and the farthest row supplies {top_row:.0%} of its variance.",
        size=(4.8, 3.6),
        extra_tables={"bins": {"from": edges[:-1], "to": edges[1:], "rows": counts}},
    )
