from __future__ import annotations

from decimal import Decimal, localcontext
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.errors import InputError
from lab.core.problem import Problem
from lab.engine.study import Study
from lab.report.style import (
    Look,
    ink,
    legend_beside,
    line_style,
    log_axis,
    marker,
    pale,
    short_names,
)
from lab.report.tables import as_frame
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MAX_PRODUCTS = 10_000_000


@view("How many digits of each eigenvalue survive")
def eigenvalue_error(study: Study) -> Drawing:
    """Each solver's eigenvalues against ones worked out to 60 digits."""
    problem, reference, summary = study.problem, study.reference, study.summary
    count = int(np.sum(np.sqrt(reference.eigenvalues[: study.k]) > reference.rounding))
    if problem.X.size * count > MAX_PRODUCTS:
        raise InputError(
            "The view eigenvalue_error works in 60-digit arithmetic, and its limit for rows × "
            f"variables × k is {MAX_PRODUCTS:,}. Lower k, or use fewer rows."
        )
    exact = problem.in_data_units(precise_variances(problem, reference.axes[:count]))
    rows = (summary["trial"] == 1) & (summary["component"] <= count)
    found = summary[rows & summary["angle_error_rad"].notna()]
    truth = exact[found["component"] - 1]
    table = as_frame(
        {name: found[name] for name in ("solver", "component", "variance")}
        | {"exact": truth, "condition": np.sqrt(exact[:1] / truth)}
        | {"relative_error": np.abs(found["variance"] - truth) / truth}
    )
    if not len(truth):
        raise InputError("The view eigenvalue_error needs a solver that gave an answer.")
    by_solver = dict(list(table.groupby("solver", sort=False)))

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        for label, own in by_solver.items():
            place, errors = study.palette.index(label), np.maximum(own["relative_error"], 1e-16)
            look: Look = line_style(place) | {"marker": marker(place), "markersize": 7}
            axes.plot(own["condition"], errors, label=short_names(study.palette)[label], **look)
        span = np.array([1, max(table["condition"].max(), 10)])
        axes.plot(span, EPS * span**2, color=ink(), linewidth=1, label="theory, through S: εκ²")
        axes.plot(span, EPS * span, ":", color=ink(), linewidth=1, label="theory, by SVD: εκ")
        log_axis(axes, "x")
        log_axis(axes, "y")
        if (top := axes.get_ylim()[1]) > 1:
            axes.axhspan(1, top, color=pale(0.09), zorder=0, label="no digit is right")
            axes.set_ylim(top=top)
        axes.set(xlabel="κ = √(λ₁/λ), for each eigenvalue λ", ylabel="relative error of λ")
        axes.grid(True)
        legend_beside(axes)

    lasts = ", ".join(f"{label} {own['variance'].iloc[-1]:.6g}" for label, own in by_solver.items())
    return Drawing(
        table,
        draw,
        "Each mark is one eigenvalue; smaller ones lie to the right. Rounding, ε = 2e-16, is "
        "relative to the largest number in play. The data holds spreads, and S holds their "
        "squares, so forming S doubles the digits that a small component loses.",
        f"Eigenvalue {count} is {exact[-1]:.6g}. The solvers give: {lasts}.",
    )


def precise_variances(problem: Problem, axes: Array) -> Array:
    """The variance along each row of `axes`, in working units, with no rounding to speak of.

    A variance is stationary at an eigenvector, so the axes' own error enters only squared.
    """
    exactly = np.frompyfunc(Decimal, 1, 1)
    with localcontext(prec=60):
        scores = exactly(problem.X.astype(float)) @ exactly((axes / problem.scales).T)
        centred = scores - scores.sum(axis=0) / problem.n
        return np.asarray((centred * centred).sum(axis=0) / problem.divisor, dtype=float)
