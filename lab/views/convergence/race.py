from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.options import Count, Positive
from lab.engine.study import Study
from lab.report.style import BLUE, log_axis, pale
from lab.report.tables import from_rows
from lab.views.convergence.curves import (
    COST_NAMES,
    Cost,
    Curve,
    cost_of,
    curves,
    is_counted,
    why_uncounted,
)
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import FigureBase

READINGS = {
    "products": "A product of S with a vector costs about one pass over the data, so products "
    "compare methods whose steps differ in price.",
    "evaluations": "Each value of the objective f counts once, and so does each gradient. A "
    "Hessian, which Newton's method also needs, is not counted.",
    "steps": "Steps are counted alike, though one method's may cost far more than another's.",
}


@view("The work to reach one finish line")
def race(
    study: Study, *, within_rad: Positive = 1e-5, against: Cost = "products", component: Count = 1
) -> Drawing:
    """Solvers ranked by the work that they take to get within an angle, and stay there."""
    runs = curves(study, component, first_trial=True)
    stepping = {run.label: run for run in runs if len(run.history)}
    if not stepping:
        raise InputError("The view race needs an iterative solver, such as power.")
    table = from_rows(
        _finish(run, study.history(run.number, component), within_rad, against)
        for run in stepping.values()
    )
    ranked, unranked = table[table[against].notna()], table[table[against].isna()]
    ranked = ranked.sort_values(["finished", against], ascending=[False, True])
    table = table.loc[[*ranked.index, *unranked.index]].reset_index(drop=True)
    table.insert(0, "place", np.array([*range(1, len(ranked) + 1), *[None] * len(unranked)]))

    # Every solver has a row. One whose work is unknown has words in place of a bar.
    rows = [(stepping[row["solver"]].name, _text(row, against)) for row in table.to_dict("records")]
    rows += [(run.name, _no_steps(run)) for run in runs if not len(run.history)]
    lengths, finished = np.maximum(ranked[against].to_numpy(), 1), ranked["finished"].to_numpy()

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        axes.barh(range(len(ranked)), lengths, color=[BLUE if f else pale(0.3) for f in finished])
        for row, (_, text) in enumerate(rows):
            end = lengths[row] if row < len(ranked) else 0.8
            axes.annotate(text, (end, row), (4, 0), textcoords="offset points", va="center")
        axes.set_yticks(range(len(rows)), [name for name, _ in rows])
        reach = np.max(np.maximum(lengths, 3) ** np.where(finished, 1.2, 1.75), initial=10)
        axes.set(xlim=(0.8, reach), ylim=(len(rows) - 0.4, -0.6))
        log_axis(axes, "x")
        axes.set_xlabel(f"{COST_NAMES[against]}, to stay within {within_rad:g} rad (log scale)")
        axes.tick_params(axis="y", length=0)

    findings = [why_uncounted(unranked["solver"], against)]
    if finished.any():
        winner = ranked.iloc[0]
        findings.insert(0, f"{winner['solver']} wins, with {winner[against]:,.0f} {against}.")
    elif not table["finished"].any():
        findings.insert(0, "No solver finishes.")
    return Drawing(
        table,
        draw,
        READINGS[against],
        " ".join(filter(None, findings)),
        size=(9.0, 1.7 + 0.34 * len(rows)),
        marks=[] if finished.all() else ["A grey bar stopped short of the finish line."],
    )


def settling_place(errors: Array, level: float) -> int:
    """Where the errors come under the level for good; their length if they never do."""
    return int(np.flatnonzero(~(errors <= level)).max(initial=-1)) + 1


def _finish(run: Curve, history: pd.DataFrame, within: float, cost: Cost) -> dict[str, Any]:
    place = settling_place(history["angle_error_rad"].to_numpy(), within)
    at = min(place, len(history) - 1)
    return {
        "solver": run.label,
        "finished": place < len(history),
        cost: cost_of(history, cost)[at] if is_counted(history, cost) else np.nan,
        "step": history["step"].iloc[at],
        "angle_error_rad": history["angle_error_rad"].iloc[at],
    }


def _text(row: dict[str, Any], cost: Cost) -> str:
    work = f"{row[cost]:,.0f}"
    if np.isnan(row[cost]):
        work = f"{cost} not counted; {row['step']:,} steps"
    return work if row["finished"] else f"{work}, unfinished at {row['angle_error_rad']:.0e} rad"


def _no_steps(run: Curve) -> str:
    return "stopped with an error" if run.result["status"] == "error" else "direct: not counted"
