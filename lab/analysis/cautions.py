"""What can distort a PCA: one variable's units, or one row, deciding the first component."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lab.core.directions import angle_between
from lab.core.errors import InputError
from lab.core.problem import Problem
from lab.engine.fit import solve
from lab.solvers.tuning.blocks import variances

if TYPE_CHECKING:
    from lab.analysis.result import Analysis


class Caution(NamedTuple):
    headline: str
    evidence: str

    @property
    def text(self) -> str:
        return f"{self.headline} {self.evidence}"


def find_cautions(analysis: Analysis) -> list[Caution]:
    return [caution for caution in (_one_variable(analysis), _one_row(analysis)) if caution]


def _one_variable(analysis: Analysis) -> Caution | None:
    weights = analysis.components[0] ** 2
    leader = int(np.argmax(weights))
    if analysis.scale or len(weights) < 2 or weights[leader] < 0.9:
        return None
    share = variances(analysis.problem)[leader] / variances(analysis.problem).sum()
    if share < 0.6:
        return None
    return Caution(
        f"The units of {analysis.variables[leader]!r} decide PC1.",
        f"It has {share:.1%} of all the variance and makes up {weights[leader]:.1%} of PC1. "
        "Unless the variables share one unit, standardise them.",
    )


def _one_row(analysis: Analysis) -> Caution | None:
    problem = analysis.problem
    if not analysis.has_rows or problem.n < 6 or problem.d < 2:
        return None
    shares = np.asarray(analysis.first(1).row_contributions)[:, 0]
    row = int(np.argmax(shares))
    if shares[row] < max(0.25, 4 / problem.n):
        return None
    headline = "One row decides PC1."
    claim = f"The row {_row_name(analysis, row)} gives it {shares[row]:.0%} of its variance"
    try:
        others = Problem(np.delete(problem.X, row, axis=0), scale=problem.scale, ddof=problem.ddof)
    except InputError:
        return Caution(headline, f"{claim}, and all the other rows are identical.")
    fit = solve(others, "auto")
    turn = float(np.degrees(angle_between(fit.components[0], analysis.components[0])))
    share = fit.variances[0] / others.in_data_units(others.variances).sum()
    if turn < 15 and abs(share - analysis.explained_ratio[0]) < 0.15:
        return None
    return Caution(
        headline,
        f"{claim}. Without it, PC1 turns by {turn:.0f}° and holds {share:.1%} of the variance, "
        f"not {analysis.explained_ratio[0]:.1%}. Check that row for a mistake.",
    )


def naming_column(analysis: Analysis) -> str | None:
    """The first label column that tells the rows apart."""
    for name, cells in analysis.labels.items():
        if cells.dtype.kind in "OU" and len(set(cells)) > 0.9 * len(cells):
            return name
    return None


def _row_name(analysis: Analysis, row: int) -> str:
    if column := naming_column(analysis):
        return repr(str(analysis.labels[column][row]))
    if analysis.index is not None:
        return f"with index {analysis.index[row]}"
    cells = ", ".join(f"{value:g}" for value in analysis.problem.X[row, :4])
    return f"number {row + 1:,} of those used ({cells}{', …' if analysis.problem.d > 4 else ''})"
