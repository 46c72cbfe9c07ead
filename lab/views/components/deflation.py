from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.engine.study import Study
from lab.report.tables import stacked
from lab.views.components.matrices import check_side, draw_matrix, entries, found_by, written
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

MAX_STAGES = 4


@view("S, taken apart one component at a time")
def deflation(study: Study, *, solver: str | None = None) -> Drawing:
    """The sum of λvvᵀ over the components found so far, and what is left of S."""
    problem = study.problem
    check_side(problem.d, "deflation")
    label, variances, components = found_by(study, solver)
    S = problem.in_data_units(problem.covariance)
    limit = float(np.abs(S).max())
    rebuilt = np.cumsum(np.einsum("k,ki,kj->kij", variances, components, components), axis=0)
    left = S - rebuilt
    stages = np.unique(np.append(np.arange(min(study.k, MAX_STAGES - 1)), study.k - 1))
    table = {
        "components": np.arange(1, study.k + 1),
        "eigenvalue": variances,
        "trace_left": np.trace(left, axis1=1, axis2=2),
        "top_eigenvalue_left": np.linalg.eigvalsh(left)[:, -1],
        "relative_error": np.linalg.norm(left / limit, axis=(1, 2)) / np.linalg.norm(S / limit),
    }

    def draw(panel: FigureBase) -> None:
        grid = panel.subplots(2, len(stages) + 1)
        for column, stage in zip(grid.T, [-1, *stages], strict=True):
            so_far = rebuilt[stage] if stage >= 0 else 0 * S
            titles = (f"VΛVᵀ with {stage + 1}", f"left after {stage + 1}" if stage >= 0 else "S")
            for axes, matrix, title in zip(column, (so_far, S - so_far), titles, strict=True):
                image = draw_matrix(axes, matrix, problem.names, limit, title)
                axes.label_outer()
        panel.colorbar(image, ax=grid, shrink=0.6, aspect=25)

    shown = {name.replace("_", " "): table[name] for name in table}
    for name in list(shown)[1:]:
        shown[name] = [f"{value:.4g}" for value in shown[name]]
    stripped = {"S": S} | {f"Left after {stage + 1}": left[stage] for stage in stages}
    stripped[f"VΛVᵀ with {study.k}"] = rebuilt[-1]
    cells = [
        {"components": stage + 1}
        | entries(problem.names, S=S, rebuilt=rebuilt[stage], left=left[stage])
        for stage in stages
    ]
    return Drawing(
        table,
        draw,
        "Each component adds λvvᵀ to the upper matrix and takes it from the one below. The top "
        "eigenvalue of what is left is the next eigenvalue of S, so the same solver finds it.",
        f"With the {study.k} from {label}, VΛVᵀ misses S by {table['relative_error'][-1]:.2g} of "
        "its size.",
        size=(2.3 * len(stages) + 4.2, 6.0),
        shown=shown if study.k <= 12 else None,
        matrices=written(problem.names, stripped, limit),
        extra_tables={"entries": stacked(cells)},
    )
