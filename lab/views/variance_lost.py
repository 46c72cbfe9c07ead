from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.analysis.advice import recommend
from lab.analysis.result import Analysis
from lab.analysis.tables import beside
from lab.core.arrays import Array, Columns
from lab.core.variances import tail_sums
from lab.report.style import BLUE, VERMILION, legend_beside
from lab.report.tables import as_frame
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

DRAWN, SHOWN_ROWS, SHOWN_VARIABLES, SAVED_VARIABLES = 30, 10, 4, 200


@view("What is lost", of="analysis")
def variance_lost(analysis: Analysis) -> Drawing:
    """For each k, the share of variance that is lost, and the spread in the data's units."""
    whole = analysis.complete
    k = analysis.k if analysis.k < whole.k else max(1, recommend(analysis).k)
    kept = np.arange(1, whole.k + 1)
    share = tail_sums(whole.explained_ratio)[1:]

    def draw(figure: FigureBase) -> None:
        from matplotlib.ticker import MaxNLocator, PercentFormatter

        axes = figure.subplots()
        for values, line, colour, label in (
            (np.sqrt(share), "s--", VERMILION, "spread lost"),
            (share, "o-", BLUE, "variance lost"),
        ):
            axes.plot(kept[:DRAWN], values[:DRAWN], line, color=colour, label=label, clip_on=False)
        axes.set(xlabel="components kept", ylabel="share of the whole", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        legend_beside(axes)

    def spreads(limit: int, prefix: str) -> Columns:
        places = np.sort(_worst_rebuilt(whole, k)[:limit])
        return {prefix + whole.variables[j]: whole.lost_spread[j] for j in places}

    table = {
        "k": kept,
        "reconstruction_error": whole.reconstruction_error,
        "share_of_variance_lost": share,
        "share_of_spread_lost": np.sqrt(share),
    }
    shown = {
        "k": kept,
        "variance lost": np.array([f"{value:.1%}" for value in share]),
        "spread lost": np.array([f"{value:.1%}" for value in np.sqrt(share)]),
    } | {
        name: np.array([float(f"{value:.3g}") for value in values])
        for name, values in spreads(SHOWN_VARIABLES, "± ").items()
    }
    selection = ""
    if len(whole.variables) > SHOWN_VARIABLES:
        selection = f" The table shows the {SHOWN_VARIABLES} variables that lose most at k = {k}."
    return Drawing(
        beside(spreads(SAVED_VARIABLES, "lost spread of "), table, first=False),
        draw,
        "Variance is a square, so a small share of it is a larger share of the spread: 1% of the "
        "variance is 10% of the spread. A variable's lost spread (±) is the typical error of its "
        "rebuilt values, in its own units.",
        describe_loss(whole, k) + selection,
        size=(9.0, 4.0),
        shown=as_frame(shown).head(max(SHOWN_ROWS, k)),
    )


def describe_loss(analysis: Analysis, k: int) -> str:
    whole = analysis.complete
    share = float(whole.explained_ratio[k:].sum())
    if share < 1e-20:
        return f"Keeping {k} loses nothing."
    worst = _worst_rebuilt(whole, k)[:SHOWN_VARIABLES]
    errors = ", ".join(f"{whole.lost_spread[j, k - 1]:.3g} in {whole.variables[j]}" for j in worst)
    if len(worst) < len(whole.variables):
        errors += ", the variables that lose most"
    text = (
        f"Keeping {k} loses {share:.2%} of the variance, which is {share**0.5:.1%} of the spread."
    )
    if not whole.scale:
        distance = np.sqrt(whole.reconstruction_error[k - 1])
        text += f" A rebuilt row typically lies {distance:.3g} from the real one."
    source = "data" if whole.has_rows else "matrix"
    return f"{text} In the {source}'s units, the typical error is {errors}."


def _worst_rebuilt(whole: Analysis, k: int) -> Array:
    """The variables' places, by the spread that each loses in the units that were analysed."""
    return np.argsort(-whole.lost_spread[:, k - 1] / whole.problem.scales, kind="stable")
