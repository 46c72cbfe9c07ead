from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.analysis.advice import SHARE
from lab.analysis.result import Analysis
from lab.analysis.tables import by_component
from lab.core.arrays import Array
from lab.report.style import BLUE, GREY, VERMILION, is_one_axes, legend_below
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

DRAWN = 30


@view("Scree plot", of="analysis")
def scree(analysis: Analysis) -> Drawing:
    """The eigenvalues against Kaiser's line and noise, and the cumulative share of variance."""
    whole, judged = analysis.complete, analysis.correlation_spectrum
    noise = np.array(analysis.parallel_analysis["thresholds"])
    kaiser, parallel = analysis.kaiser["n_components"], analysis.parallel_analysis["n_components"]
    count = max(DRAWN, parallel + 5)

    def draw_eigenvalues(axes: Axes) -> None:
        _series(axes, whole.eigenvalues[:count], "Covariance matrix", "eigenvalue")

    def draw_rules(axes: Axes) -> None:
        _series(axes, judged[:count], "Correlation matrix", "eigenvalue")
        axes.axhline(1, color=GREY, linestyle=":", label=f"Kaiser: keeps {kaiser}")
        label, thresholds = f"parallel analysis: keeps {parallel}", noise[:count]
        axes.plot(_numbers(thresholds), thresholds, "--", color=VERMILION, label=label, zorder=4)
        axes.set_ylim(0, 1.08 * max(judged[0], noise[0]))

    def draw_shares(axes: Axes) -> None:
        from matplotlib.ticker import PercentFormatter

        _series(axes, whole.cumulative_ratio[:count], "Cumulative share", "of the variance")
        axes.axhline(SHARE, color=GREY, linewidth=1, linestyle="-.", label=f"{SHARE:.0%}")
        axes.set_ylim(0, 1.04)
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    def draw(panel: FigureBase) -> None:
        plots = [draw_rules, draw_shares]
        if not analysis.scale:
            plots.insert(0, draw_eigenvalues)
        if is_one_axes(panel):
            del plots[1:]
        handles = []
        for axes, plot in zip(panel.subplots(1, len(plots), squeeze=False)[0], plots, strict=True):
            plot(axes)
            handles += axes.get_legend_handles_labels()[0]
        legend_below(panel, handles)

    def padded(values: Array) -> Array:
        return np.append(values, np.full(whole.k, np.nan))[: whole.k]

    finding = (
        f"PC1 holds {whole.explained_ratio[0]:.1%} of the variance. Kaiser's rule keeps {kaiser} "
        f"and parallel analysis keeps {parallel}."
    )
    if whole.k > count:
        finding += f" The first {count} of {whole.k:,} components are drawn."
    return Drawing(
        by_component(whole)
        | {"correlation_eigenvalue": padded(judged), "parallel_threshold": padded(noise)},
        draw,
        "An eigenvalue is the variance along a component. Kaiser's line is the variance of one "
        "standardised variable. Noise stays under the dashed line 95 times in 100, so parallel "
        "analysis keeps components until the first that falls below it.",
        finding,
        size=(10.0 if analysis.scale else 12.5, 4.5),
    )


def _numbers(values: Array) -> Array:
    return np.arange(1, len(values) + 1)


def _series(axes: Axes, values: Array, title: str, quantity: str) -> None:
    from matplotlib.ticker import MaxNLocator

    axes.plot(_numbers(values), values, "o-", color=BLUE, markersize=5, clip_on=False, zorder=3)
    axes.set(title=title, xlabel="component", ylabel=quantity, xlim=(0.5, len(values) + 0.5))
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
