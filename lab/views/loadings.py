from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.analysis.result import Analysis
from lab.analysis.tables import by_variable, weightiest
from lab.report.style import INK, shorten, shorten_all
from lab.views.components.matrices import as_text
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MAX_VARIABLES, MAX_COMPONENTS, MAX_ANNOTATED = 30, 8, 120


@view("Loadings", of="analysis")
def loadings(analysis: Analysis) -> Drawing:
    """A heat map of each variable's loading on each component."""
    drawn = analysis.first(min(analysis.k, MAX_COMPONENTS))
    variables = weightiest(drawn, MAX_VARIABLES)
    values = drawn.loadings[variables]
    names = [drawn.variables[j] for j in variables]
    limit = 1.0 if analysis.scale else float(np.abs(values).max())
    faintest = 0.3 * limit if values.size > MAX_ANNOTATED else 0  # a wall of numbers hides the few
    style = "z.2f" if 0.5 < limit < 100 else "z,.0f" if 100 <= limit < 1e5 else "z.2g"

    def draw(figure: FigureBase) -> None:
        axes = figure.subplots()
        image = axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
        shares = zip(drawn.component_names, drawn.explained_ratio, strict=True)
        axes.set_xticks(range(drawn.k), [f"{name}\n{share:.1%}" for name, share in shares])
        axes.set_yticks(range(len(values)), shorten_all(names))
        axes.tick_params(length=0, labelsize=11)
        axes.spines[:].set_visible(False)
        for (row, column), value in np.ndenumerate(values):
            if abs(value) < faintest:
                continue
            text = format(value, style).replace("-", "−")
            colour = "white" if abs(value) > 0.6 * limit else INK
            cell = axes.text(column, row, text, ha="center", va="center", color=colour, size=10)
            cell.set_in_layout(False)
        figure.colorbar(image, ax=axes, label="loading", aspect=max(12, len(values)))

    leaders = np.argsort(-np.abs(drawn.loadings[:, 0]), kind="stable")[:3]
    named = ", ".join(f"{drawn.variables[j]} ({drawn.loadings[j, 0]:.3g})" for j in leaders)
    finding = f"PC1 loads most on {named}."
    if len(variables) < len(drawn.variables):
        finding += (
            f" The {len(variables)} weightiest of {len(drawn.variables):,} variables are drawn."
        )
    if drawn.k < analysis.k:
        finding += f" The first {drawn.k} of {analysis.k:,} components are drawn."
    if faintest:
        finding += f" Those below {faintest:.2g} in size are shaded only."
    meaning = (
        "With standardised variables it is the variable's correlation with the component."
        if analysis.scale
        else "It is in the variable's own units."
    )
    longest = max(len(shorten(name)) for name in names)
    return Drawing(
        by_variable(analysis, analysis.loadings),
        draw,
        "A loading is an entry of the eigenvector times the root of the eigenvalue.",
        finding,
        marks=[meaning],
        matrices={"Loadings": as_text(values, names, drawn.component_names, limit / 1000)},
        size=(max(6.5, 2.2 + 0.1 * longest + 0.75 * drawn.k), max(3.4, 1.7 + 0.27 * len(values))),
    )
