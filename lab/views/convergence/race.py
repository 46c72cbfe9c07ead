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
    every_step,
    first_trial_mark,
    is_counted,
    why_uncounted,
)
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import FigureBase

LINEAR_RANGE = 30  # bars that differ by more than this factor need a log scale
UNFINISHED = "A grey bar stopped short of the finish line."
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
        _finish(run, every_step(study, run), within_rad, against) for run in stepping.values()
    )
    ranked, unranked = table[table[against].notna()], table[table[against].isna()]
    ranked = ranked.sort_values(["finished", against], ascending=[False, True])
    table = table.loc[[*ranked.index, *unranked.index]].reset_index(drop=True)
    table.insert(0, "place", np.array([*range(1, len(ranked) + 1), *[None] * len(unranked)]))

    # Every solver has a row. One whose work is unknown has words in place of a bar.
    rows = [(stepping[row["solver"]].name, _text(row, against)) for row in table.to_dict("records")]
    rows += [(run.name, _no_steps(run)) for run in runs if not len(run.history)]
    work, finished = ranked[against].to_numpy(), ranked["finished"].to_numpy()
    is_log = work.max(initial=0) > LINEAR_RANGE * max(work.min(initial=np.inf), 1)
    origin = 0.8 if is_log else 0
    lengths = np.maximum(work, origin)

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        axes.barh(range(len(ranked)), lengths, color=[BLUE if f else pale(0.3) for f in finished])
        for row, (_, text) in enumerate(rows):
            end = lengths[row] if row < len(ranked) else origin
            axes.annotate(text, (end, row), (4, 0), textcoords="offset points", va="center")
        axes.set_yticks(range(len(rows)), [name for name, _ in rows])
        room = np.where(finished, 1.2, 1.75)  # for the words beyond each bar
        reach = np.max(lengths**room if is_log else lengths * room, initial=10)
        axes.set(xlim=(origin, reach), ylim=(len(rows) - 0.4, -0.6))
        name = f"{COST_NAMES[against]}, to stay within {within_rad:g} rad"
        axes.set_xlabel(f"{name} (log scale)" if is_log else name)
        if is_log:
            log_axis(axes, "x")
        axes.tick_params(axis="y", length=0)

    findings = [why_uncounted(unranked["solver"], against)]
    if finished.any():
        winners = ranked["solver"][finished & (work == work[0])]
        verb = "wins" if len(winners) == 1 else "tie"
        findings.insert(0, f"{' and '.join(winners)} {verb}, with {work[0]:,.0f} {against}.")
    elif not table["finished"].any():
        findings.insert(0, "No solver finishes.")
    return Drawing(
        table,
        draw,
        READINGS[against],
        " ".join(filter(None, findings)),
        size=(9.0, 1.7 + 0.34 * len(rows)),
        marks=[*([] if finished.all() else [UNFINISHED]), *first_trial_mark(study)],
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
        work = f"{cost} not counted; step {row['step']:,}"
    return work if row["finished"] else f"{work}, unfinished at {row['angle_error_rad']:.2g} rad"


def _no_steps(run: Curve) -> str:
    return "stopped with an error" if run.result["status"] == "error" else "direct: not counted"
