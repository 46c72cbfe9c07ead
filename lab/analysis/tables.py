"""An analysis as tables of named columns, for files, pages and the terminal."""

from collections.abc import Mapping

import numpy as np

from lab.analysis.result import Analysis
from lab.core.arrays import Array, Columns, as_columns


def by_component(analysis: Analysis) -> Columns:
    return as_columns(
        {
            "component": np.arange(1, analysis.k + 1),
            "eigenvalue": analysis.eigenvalues,
            "standard_deviation": np.sqrt(analysis.eigenvalues),
            "explained_ratio": analysis.explained_ratio,
            "cumulative_ratio": analysis.cumulative_ratio,
        }
    )


def cross_validation(analysis: Analysis) -> Columns:
    """The prediction error for each k. It has no columns where the rule cannot be applied."""
    errors = analysis.prediction_errors
    return {} if errors is None else {"k": np.arange(len(errors)), "relative_error": errors}


def by_variable(analysis: Analysis, values: Array) -> Columns:
    """A (d, k) array, such as the loadings, with the variables' names."""
    return as_columns({"variable": analysis.variables}) | _named(analysis, values)


def by_row(analysis: Analysis, values: Array) -> Columns:
    """An (n, k) array, such as the scores, with the rows' labels."""
    return beside(analysis.labels, _named(analysis, np.asarray(values)))


def beside(theirs: Mapping[str, Array], ours: Columns, *, first: bool = True) -> Columns:
    """The user's columns beside ours. One of theirs that is also called PC1 gains a suffix."""
    renamed: Columns = {}
    for name, values in theirs.items():
        while name in ours or name in renamed:
            name += "_"
        renamed[name] = values
    return renamed | ours if first else ours | renamed


def weightiest(analysis: Analysis, limit: int) -> Array:
    """The places of the variables that weigh most in the first components, in the table's order."""
    # Over all components, standardised variables weigh the same.
    leading = slice(max(1, min(analysis.k, len(analysis.variables) // 4, 8)))
    weights = analysis.components[leading].T ** 2 @ analysis.explained_ratio[leading]
    return np.sort(np.argsort(-weights, kind="stable")[:limit])


def _named(analysis: Analysis, values: Array) -> Columns:
    return dict(zip(analysis.component_names, values.T, strict=True))
