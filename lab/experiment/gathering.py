"""Gathers the finished pieces of each case into a study, with its runs numbered and in order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lab.core.arrays import Array, Columns
from lab.engine.run import Run
from lab.engine.study import Study
from lab.experiment.plan import Plan
from lab.experiment.running import Finished, time_alone


def gather(plans: Sequence[Plan], finished: Sequence[Finished]) -> dict[str, Study]:
    """The study of each case that has results. The pieces' tables are emptied, to save memory."""
    # Iterative solvers draw the most lines, so they get the first and clearest colours.
    solvers = {each.label: each.solver for plan in plans for each in plan.contenders}
    palette = sorted(solvers, key=lambda label: solvers[label].kind == "direct")
    studies, first_run = {}, 1
    for case, plan in enumerate(plans):
        if own := [each for each in finished if each.piece.case == case]:
            studies[plan.case.label] = _study(plan, own, palette, first_run)
        first_run += plan.size.runs
    return studies


def _study(plan: Plan, finished: list[Finished], palette: list[str], first_run: int) -> Study:
    finished.sort(key=lambda each: (each.piece.trials.start, each.piece.solver))
    labels = np.array([contender.label for contender in plan.contenders], dtype=object)

    def stack(tables: list[Columns]) -> tuple[Columns, Array]:
        """One table in the order of the runs, and the place that each of its rows had before."""
        runs = np.concatenate(
            [
                (each.piece.trials.start + table["run"]) * len(labels) + each.piece.solver
                for each, table in zip(finished, tables, strict=True)
            ]
        )
        order = np.argsort(runs, kind="stable")
        head = {"run": runs[order] + first_run, "solver": labels[runs[order] % len(labels)]}
        names = dict.fromkeys(name for table in tables for name in table if name != "run")
        return head | {name: _take_column(tables, name)[order] for name in names}, order

    trajectories, _ = stack([each.results.trajectories for each in finished])
    summary, order = stack([each.results.summary for each in finished])
    trials, solvers = np.divmod(summary["run"] - first_run, len(labels))
    context = plan.sweep.columns(trials) | {"trial": trials + 1}
    if plan.sweep.trials > 1 or plan.sweep.axes:  # there, the context comes first
        summary = {"run": summary["run"], "solver": summary["solver"]} | context | summary

    seconds = dict.fromkeys(labels, 0.0)
    for each in finished:
        seconds[labels[each.piece.solver]] += each.results.seconds
    timed = [each.seconds for each in finished if each.seconds is not None]

    def run_of(row: int) -> Run:
        return plan.runs(int(solvers[row]), [int(trials[row])])[0]

    def time_runs() -> Array:
        if timed:
            pooled: Array = np.concatenate(timed)
            return pooled.take(order)
        _, rows, of_row = np.unique(summary["run"], return_index=True, return_inverse=True)
        return np.take([time_alone(run_of(row)) for row in rows.tolist()], of_row)

    return Study(
        problem=plan.problems.first,
        k=plan.size.k,
        seed=plan.values("seed")[0],
        solvers={each.label: plan.first_settings(each) for each in plan.contenders},
        palette=palette,
        swept=list(plan.sweep.axes),
        trials=plan.sweep.trials,
        summary=pd.DataFrame(summary | context, copy=False),
        trajectories=pd.DataFrame(trajectories, copy=False),
        components=_components(finished, order),
        seconds=seconds,
        row_labels=plan.problems.table.labels,
        population=plan.problems.table.population,
        run_of=run_of,
        time_runs=time_runs,
    )


def _take_column(tables: list[Columns], name: str) -> Array:
    return np.concatenate(
        [each.pop(name) if name in each else np.full(len(each["run"]), np.nan) for each in tables]
    )


def _components(finished: list[Finished], order: Array) -> Array:
    """A row for each row of the summary. A sweep may vary d, so the short ones end in zeros."""
    parts = [each.results.components for each in finished]
    components = np.zeros((len(order), max(part.shape[1] for part in parts)))
    places = np.split(np.argsort(order), np.cumsum([len(part) for part in parts[:-1]], dtype=int))
    for rows, part in zip(places, parts, strict=True):
        components[rows, : part.shape[1]] = part
    return components
