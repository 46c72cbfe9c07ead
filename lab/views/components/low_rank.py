from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.variances import tail_sums
from lab.engine.study import Study
from lab.report.style import BLUE, GREEN, VERMILION, ink, legend_beside
from lab.views.geometry.plane import need_two_variables
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MAX_RANK = 64


@view("The error of a rank-k copy")
def low_rank(study: Study) -> Drawing:
    """Eckart and Young's theorem: the measured error, the discarded eigenvalues, and two rivals."""
    problem, reference = study.problem, study.reference
    need_two_variables(study, "low_rank")
    count = min(len(reference.axes), MAX_RANK)
    random = np.linalg.qr(np.random.default_rng(study.seed).standard_normal((problem.d, count))).Q
    measured, by_chance = (
        errors_by_rank(problem.centred, axes) / problem.divisor
        for axes in (reference.axes[:count], random.T)
    )
    discarded = tail_sums(reference.eigenvalues)[: count + 1]
    by_variables = tail_sums(np.sort(problem.variances)[::-1])[: count + 1]
    errors = {
        "error": measured,
        "discarded_eigenvalues": discarded,
        "difference": measured - discarded,
        "best_variables": by_variables,
        "random_directions": by_chance,
        "margin": np.minimum(by_variables, by_chance) - measured,
    }
    table = {"k": np.arange(count + 1)}
    table |= {name: problem.in_data_units(values) for name, values in errors.items()}

    def draw(panel: FigureBase) -> None:
        axes, k = panel.subplots(), table["k"]
        axes.plot(k, table["random_directions"], "-.", color=GREEN, label="k random directions")
        axes.plot(k, table["best_variables"], "--", color=VERMILION, label="the k widest variables")
        axes.plot(k, table["error"], "o", color=BLUE, ms=5, clip_on=False, label="k components")
        axes.plot(k, table["discarded_eigenvalues"], c=ink(), lw=1, label="discarded eigenvalues")
        axes.set(xlabel="k", ylabel="mean squared error of a row", ylim=(0, None), xlim=(0, count))
        axes.locator_params(axis="x", integer=True)
        axes.grid(True)
        legend_beside(axes)

    return Drawing(
        table,
        draw,
        "Each dot is measured: rebuild every row from k components, and add up the squared "
        "differences. The thin line only adds up the eigenvalues after the k-th. No other k "
        "directions do better.",
        f"The two differ by at most {np.abs(table['difference']).max():.1e}, of a total variance "
        f"of {table['error'][0]:.6g}.",
    )


def errors_by_rank(rows: Array, axes: Array, target: Array | None = None) -> Array:
    """For k = 0, 1, …: the sum of squares by which the rows' copy on k axes misses the target."""
    residual = np.array(rows if target is None else target)
    errors = [np.vdot(residual, residual)]
    for axis in axes:
        residual -= np.outer(rows @ axis, axis)
        errors.append(np.vdot(residual, residual))
    return np.array(errors)
