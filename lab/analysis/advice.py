"""What a statistician would say about a PCA: how many components to keep, and what distorts it."""

from dataclasses import dataclass

import numpy as np

from lab.analysis import retention
from lab.analysis.result import Analysis
from lab.core.arrays import Columns, as_columns
from lab.core.directions import angle_between
from lab.core.errors import InputError
from lab.core.problem import Problem
from lab.engine.fit import solve

SHARE = 0.9


@dataclass(frozen=True)
class Recommendation:
    k: int  # 0 if nothing stands out from noise
    reason: str


def recommend(analysis: Analysis) -> Recommendation:
    shares = analysis.complete.cumulative_ratio
    if len(shares) == 1:
        return Recommendation(1, "Keep 1 component: the data has no other.")
    if not analysis.scale:
        k = retention.count_for_share(analysis.spectrum, SHARE)
        return Recommendation(
            k,
            f"Keep {_components(k)}, with {shares[k - 1]:.1%} of the variance: the fewest that "
            f"reach {SHARE:.0%}. Kaiser's rule and parallel analysis judge standardised "
            "variables, and these are not.",
        )
    k = analysis.parallel_analysis["n_components"]
    if k == 0:
        return Recommendation(
            0,
            f"No component stands out: with {analysis.rows_used:,} rows, uncorrelated variables "
            "could give a first eigenvalue as large as this one (parallel analysis).",
        )
    return Recommendation(
        k,
        f"Keep {_components(k)}, with {shares[k - 1]:.1%} of the variance. Parallel analysis "
        f"finds that {'it holds' if k == 1 else 'each holds'} more than noise would in a table "
        "of this size, which a fixed threshold such as Kaiser's does not allow for.",
    )


def rules(analysis: Analysis) -> Columns:
    """What each rule would keep, side by side. A rule that cannot be applied keeps None."""
    errors, spectrum = analysis.prediction_errors, analysis.spectrum
    predicted = None if errors is None else retention.count_by_prediction(errors)
    test = "the least error in predicting a held-out cell from the rest of its row"
    if errors is None:
        test = f"needs the rows themselves, at least {retention.MIN_ROWS}, in two columns"
    elif len(errors) < len(spectrum):
        test += f", of k up to {len(errors) - 1}"
    elbow = retention.count_before_elbow(spectrum)
    rows = [
        ("Kaiser", analysis.kaiser["n_components"], "correlation eigenvalues above 1"),
        (
            "parallel analysis",
            analysis.parallel_analysis["n_components"],
            "correlation eigenvalues above the 95th percentile for noise",
        ),
        (
            "cumulative share",
            retention.count_for_share(spectrum, SHARE),
            f"the fewest that hold {SHARE:.0%} of the variance",
        ),
        (
            "elbow",
            elbow,
            "those before the scree plot's bend" if elbow else "the scree plot has no bend",
        ),
        ("cross-validation", predicted, test),
    ]
    names, counts, tests = zip(*rows, strict=True)
    return as_columns({"rule": names, "keeps": np.array(counts, dtype=object), "test": tests})


def cautions(analysis: Analysis) -> list[str]:
    """Sentences on a variable's units, or a row, that decide the first component."""
    return [text for text in (_one_variable(analysis), _one_row(analysis)) if text]


def _one_variable(analysis: Analysis) -> str | None:
    weights = analysis.contributions[:, 0]
    leader = int(np.argmax(weights))
    share = analysis.problem.variances[leader] / analysis.problem.variances.sum()
    if analysis.scale or len(weights) < 2 or weights[leader] < 0.9 or share < 0.6:
        return None
    return (
        f"The units of {analysis.variables[leader]!r} decide PC1: it has {share:.1%} of all the "
        f"variance and makes up {weights[leader]:.1%} of PC1. Unless the variables share one "
        "unit, standardise them."
    )


def _one_row(analysis: Analysis) -> str | None:
    problem = analysis.problem
    if not analysis.has_rows or problem.n < 6 or problem.d < 2:
        return None
    shares = np.asarray(analysis.first(1).row_contributions)[:, 0]
    row = int(np.argmax(shares))
    if shares[row] < max(0.25, 4 / problem.n):
        return None
    claim = (
        f"One row decides PC1: {row_name(analysis, row)} gives it {shares[row]:.0%} of its variance"
    )
    try:
        others = Problem(np.delete(problem.X, row, axis=0), scale=problem.scale, ddof=problem.ddof)
    except InputError:
        return f"{claim}, and all the other rows are identical."
    fit = solve(others, "auto")
    turn = float(np.degrees(angle_between(fit.components[0], analysis.components[0])))
    share = fit.variances[0] / others.in_data_units(others.variances).sum()
    if turn < 15 and abs(share - analysis.explained_ratio[0]) < 0.15:
        return None
    return (
        f"{claim}. Without it, PC1 turns by {turn:.0f}° and holds {share:.1%} of the variance, "
        f"not {analysis.explained_ratio[0]:.1%}. Check that row for a mistake."
    )


def naming_column(analysis: Analysis) -> str | None:
    """The first label column that tells the rows apart."""
    for name, cells in analysis.labels.items():
        if cells.dtype.kind in "OU" and len(set(cells)) > 0.9 * len(cells):
            return name
    return None


def row_name(analysis: Analysis, row: int) -> str:
    if column := naming_column(analysis):
        return repr(str(analysis.labels[column][row]))
    if analysis.index is not None:
        return f"index {analysis.index[row]}"
    cells = ", ".join(f"{value:g}" for value in analysis.problem.X[row, :4])
    return f"number {row + 1:,} of those used ({cells}{', …' if analysis.problem.d > 4 else ''})"


def _components(k: int) -> str:
    return "1 component" if k == 1 else f"{k} components"
