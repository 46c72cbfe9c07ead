"""The `plot` methods of fits and analyses end here."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.engine.fit import Fit, solve
from lab.engine.study import Study
from lab.views.exhibit import Exhibit
from lab.views.registry import find_view

if TYPE_CHECKING:
    from lab.analysis.result import Analysis


def plot(
    view: str, subjects: Mapping[str, Any], ax: Any = None, title: str = "", **options: Any
) -> Any:
    """Draw a view of each case's result, as `Exhibit.plot` does. A lone result's case is ""."""
    found = find_view(view)
    return Exhibit(view, title or found.title, found.panels(subjects, options)).plot(ax)


def plot_fit(fit: Fit, view: str, ax: Any, **options: Any) -> Any:
    if find_view(view).of == "analysis":
        raise InputError(f"{view} draws the PCA of a table. Use lab.pca(X).plot({view!r}).")
    return plot(view, {"": _study_of(fit, row_labels={})}, ax, **options)


def plot_analysis(analysis: Analysis, view: str, ax: Any, **options: Any) -> Any:
    subject: Analysis | Study = analysis
    if find_view(view).of == "study":
        if not analysis.has_rows:
            raise InputError(f"{view} needs the table's rows, and this PCA is of a matrix.")
        subject = _study_of(solve(analysis.problem, "svd", analysis.k), analysis.labels)
    return plot(view, {"": subject}, ax, **options)


def _study_of(fit: Fit, row_labels: dict[str, Array]) -> Study:
    """An experiment of one run, which is what the views of solvers draw."""
    import pandas as pd

    run, label = fit.run, fit.solver.name
    whose = {"run": 1, "solver": label}
    return Study(
        problem=fit.problem,
        k=run.k,
        seed=run.seed,
        solvers={label: run.settings},
        palette=[label],
        swept=[],
        trials=1,
        summary=pd.DataFrame({**whose, **fit.summary, "trial": 1, "repeat": 1}),
        trajectories=pd.DataFrame({**whose, **fit.history}),
        components=fit.components,
        seconds={label: math.nan},
        row_labels=row_labels,
        population=None,
        run_of=lambda row: run,
    )
