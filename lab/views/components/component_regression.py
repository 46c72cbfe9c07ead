from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from lab.core.arrays import Array
from lab.core.errors import InputError, unknown
from lab.core.options import Count
from lab.engine.study import Study
from lab.report.style import BLUE, VERMILION, legend_below, pale, shorten, shorten_all
from lab.report.tables import stacked
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MAX_PREDICTORS, MAX_WORK = 40, 100_000_000


@view("Regression on principal components")
def component_regression(
    study: Study,
    *,
    response: str | None = None,
    keep: Count = 1,
    resamples: Annotated[Count, Field(ge=20, le=10_000)] = 200,
) -> Drawing:
    """One variable, by default the last, regressed on the first components of the others."""
    problem = study.problem
    response = problem.names[-1] if response is None else response
    if response not in problem.names:
        raise unknown("column", response, problem.names, ("response",))
    place, p = problem.names.index(response), problem.d - 1
    if not 2 <= p <= MAX_PREDICTORS or problem.n < 2 * p + 4:
        raise InputError(
            f"The view component_regression needs 2 to {MAX_PREDICTORS} predictors and over twice "
            f"as many rows, but the data has {p} and {problem.n:,}."
        )
    if keep >= p:
        raise InputError(f"keep must be below the {p} predictors, but it is {keep}.", ("keep",))
    if problem.X.size * resamples > MAX_WORK:
        raise InputError(f"The limit for cells × resamples is {MAX_WORK:,}.", ("resamples",))
    names = [name for j, name in enumerate(problem.names) if j != place]
    X, y = np.delete(problem.centred, place, axis=1), problem.centred[:, place]
    draws, errors = _bootstrap(X, y, resamples, np.random.default_rng(study.seed))
    fitted, (low, high) = coefficients_by_rank(X, y), np.quantile(draws, [0.05, 0.95], axis=0)
    counts, spread = np.arange(1, p + 1), np.sqrt(draws.var(axis=0, ddof=1).mean(axis=1))
    errors = errors * problem.unit

    def draw(panel: FigureBase) -> None:
        left, middle, right = panel.subplots(1, 3, width_ratios=[2, 1.1, 1.1])
        left.axhline(0, color=pale(), linewidth=1)
        fits = (
            (p, VERMILION, "s", "least squares"),
            (keep, BLUE, "o", f"{keep} of {p} components"),
        )
        for shift, (k, colour, mark, label) in zip((-0.13, 0.13), fits, strict=True):
            left.vlines(counts + shift, low[k - 1], high[k - 1], color=colour, linewidth=2)
            left.plot(counts + shift, fitted[k - 1], mark, color=colour, markersize=5, label=label)
        labels = shorten_all(names, 14)
        left.set_xticks(counts, labels, rotation=90 * (sum(map(len, labels)) > 30))
        left.set(title="Coefficients", ylabel=f"effect on {shorten(response)}")
        titles = ("Spread of a coefficient", "Error on unseen rows")
        for axes, values, title in zip((middle, right), (spread, errors), titles, strict=True):
            axes.bar(
                counts, values, color=[{keep: BLUE, p: VERMILION}.get(k, pale()) for k in counts]
            )
            axes.set(title=title, xlabel="components kept")
            axes.set_xticks(counts[:: 1 + p // 9])
        legend_below(panel, left.get_legend_handles_labels()[0])

    coefficients = [
        (
            {"components": k, "variable": names, "coefficient": fitted[k - 1]}
            | {"low": low[k - 1], "high": high[k - 1]}
        )
        for k in counts
    ]
    return Drawing(
        {"components": counts, "coefficient_spread": spread, "prediction_error": errors},
        draw,
        f"Everything is refitted on {resamples:,} resamples of the rows. An upright line holds the "
        "middle 90% of a coefficient's values. The error is the root mean square on the rows that "
        "a resample left out. Keeping every component is ordinary least squares.",
        f"Keeping {keep} changes the coefficients' spread from {spread[-1]:.3g} to "
        f"{spread[keep - 1]:.3g}, and the error from {errors[-1]:.3g} to {errors[keep - 1]:.3g}.",
        size=(11.5, 4.8),
        extra_tables={"coefficients": stacked(coefficients)},
    )


def coefficients_by_rank(X: Array, y: Array) -> Array:
    """Row k − 1 holds the coefficients from k components. Each adds v·(uᵀy)/s, by the SVD."""
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    weights = np.divide(U.T @ (y - y.mean()), s, out=np.zeros_like(s), where=s > 1e-12 * s[0])
    terms: Array = weights[:, np.newaxis] * Vt
    return np.cumsum(terms, axis=0)


def _bootstrap(X: Array, y: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Each resample's coefficients, and for each k the error on the rows left out."""
    draws, squares, unseen = [], np.zeros(X.shape[1]), 0
    for _ in range(count):
        rows = rng.integers(len(X), size=len(X))
        out = np.bincount(rows, minlength=len(X)) == 0
        draws.append(coefficients_by_rank(X[rows], y[rows]))
        predicted = draws[-1] @ (X[out] - X[rows].mean(axis=0)).T + y[rows].mean()
        squares += ((predicted - y[out]) ** 2).sum(axis=1)
        unseen += int(out.sum())
    return np.array(draws), np.sqrt(squares / unseen)
