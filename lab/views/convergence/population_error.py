from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import angle_between
from lab.core.errors import InputError
from lab.core.variances import to_correlations
from lab.engine.study import Study
from lab.engine.tables import MAX_LISTED_VARIABLES
from lab.report.style import ink, legend_beside, log_axis, note, shorten
from lab.report.tables import as_frame, from_rows, stacked
from lab.views.convergence.curves import (
    Curve,
    cross_mark,
    curves,
    every_step,
    first_trial_mark,
    is_counted,
    step_axis,
    why_uncounted,
)
from lab.views.convergence.race import settling_place
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import FigureBase


@view("Two errors: to the sample's PC1 and to the population's")
def population_error(study: Study) -> Drawing:
    """Where further steps polish the sample's answer without getting nearer the truth."""
    truth = _population_component(study)
    floor = float(angle_between(study.reference.components[0], truth))
    stepping = [run for run in curves(study, first_trial=True) if len(run.history)]
    runs = [run for run in stepping if is_counted(run.history, "products")]
    uncounted = [run.label for run in stepping if not is_counted(run.history, "products")]
    if not runs or study.problem.d > MAX_LISTED_VARIABLES:
        raise InputError(
            "The view population_error needs an iterative solver whose products are counted, and "
            f"at most {MAX_LISTED_VARIABLES} variables, so that its iterates are recorded."
        )
    tables = [_errors(run, truth) for run in runs]
    ends = from_rows(
        [_end(study, run, table, floor) for run, table in zip(runs, tables, strict=True)]
    )

    def draw(panel: FigureBase) -> None:
        pair = panel.subplots(1, 2)
        for axes, whose in zip(pair, ("sample", "population"), strict=True):
            for run, table in zip(runs, tables, strict=True):
                errors = np.maximum(table[f"to_{whose}_rad"], 1e-16)
                run.draw(axes, table["products"], errors, linewidth=1.8)
            axes.axhline(max(floor, 1e-16), color=ink(), linewidth=1, label="sampling error")
            log_axis(axes, "y")
            step_axis(axes, list(ends["passes"]), "passes over the data", log=False)
            axes.set(title=f"To the {whose}'s PC1", ylabel="angle (rad)")
            axes.grid(True)
        for label in uncounted:
            note(pair[1], f"{shorten(label)} (passes not counted)")
        legend_beside(pair[1])

    return Drawing(
        stacked(tables),
        draw,
        "A solver can only chase the sample's component, which itself misses the population's by "
        "the sampling error. Once a run is that close to the sample's, it gets no nearer to the "
        "population's. The table gives the passes that this takes, and the errors at the end.",
        f"With {study.problem.n:,} rows, the sampling error is {floor:.3g} rad. "
        f"{why_uncounted(uncounted, 'products')}".strip(),
        marks=[*cross_mark(runs), *first_trial_mark(study)],
        size=(11.5, 4.8),
        shown={
            "solver": ends["solver"],
            "passes that were enough": ends["enough_passes"],
            "passes taken": ends["passes"],
            "to the sample's (rad)": ends["to_sample_rad"].map("{:.2g}".format),
            "to the population's (rad)": ends["to_population_rad"].map("{:.2g}".format),
        },
        extra_tables={"ends": ends},
    )


def population_matrix(study: Study) -> Array | None:
    """What S estimates: the population's covariance matrix, or its correlation matrix."""
    matrix = study.population
    if matrix is None or not study.problem.scale:
        return matrix
    return to_correlations(matrix)


def _population_component(study: Study) -> Array:
    if (matrix := population_matrix(study)) is None:
        raise InputError(
            "The view population_error needs data from a known population, such as "
            "{name: spectrum, exact: false}."
        )
    values, vectors = np.linalg.eigh(matrix)
    if len(values) < 2 or values[-2] > (1 - 1e-9) * values[-1]:
        raise InputError("The population's top eigenvalue needs a second one, and a gap to it.")
    return np.asarray(vectors[:, -1])


def _errors(run: Curve, truth: Array) -> pd.DataFrame:
    history = run.history
    iterates = np.column_stack([history[f"w{place + 1}"] for place in range(len(truth))])
    return as_frame(
        {"solver": run.label, "step": history["step"], "products": history["products"]}
        | {"to_sample_rad": history["angle_error_rad"]}
        | {"to_population_rad": angle_between(iterates, truth)}
    )


def _end(study: Study, run: Curve, table: pd.DataFrame, floor: float) -> dict[str, object]:
    history = every_step(study, run)  # the curve is thinned, and might miss a lapse
    place = settling_place(history["angle_error_rad"], floor)
    enough = history["products"].iloc[place] if place < len(history) else np.nan
    last = {name: table[name].iloc[-1] for name in ("to_sample_rad", "to_population_rad")}
    passes = {"enough_passes": enough, "passes": table["products"].iloc[-1]}
    return {"solver": run.label, **passes, **last, "sampling_error_rad": floor}
