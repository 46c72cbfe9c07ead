"""Runs the plans of an experiment, and gathers each one's tasks into a study."""

from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np
import pandas as pd

from lab.core.arrays import Columns
from lab.core.second_core import meanwhile
from lab.engine.study import Study
from lab.experiment.plan import Plan
from lab.experiment.tasks import Finished, split
from lab.experiment.workers import run_tasks

Progress = Callable[[int, int], None]


def run_plans(
    plans: Sequence[Plan],
    jobs: int,
    scheduler: str | None,
    progress: Progress | None,
    errand: Callable[[], None] | None = None,
) -> tuple[dict[str, Study], bool]:
    """The study of each case, and whether Ctrl-C cut a sweep short.

    `errand` is something that will be needed afterwards, to be done while the solvers run.
    """
    sizes = [plan.sweep.trials * len(plan.contenders) for plan in plans]
    finished: list[Finished] = []
    done, partial = 0, False
    results = run_tasks(
        lambda workers: [t for case, plan in enumerate(plans) for t in split(plan, case, workers)],
        jobs,
        scheduler,
    )
    if errand and jobs == 1 and scheduler is None and all(map(_is_light, plans)):
        with meanwhile(lambda: list(results)) as wait:
            errand()
            results = (result for result in wait())
    try:
        with closing(results):
            for result in results:
                finished.append(result)
                done += result.trials
                if progress:
                    progress(done, sum(sizes))
    except KeyboardInterrupt:
        if not finished or all(plan.sweep.trials == 1 for plan in plans):
            raise
        partial = True

    # Iterative solvers draw the most lines, so they get the first and clearest colours.
    entries = {each.label: each.source.load() for plan in plans for each in plan.contenders}
    palette = sorted(entries, key=lambda label: entries[label].kind == "direct")
    studies = {}
    for case, plan in enumerate(plans):
        if own := [result for result in finished if result.case == case]:
            studies[plan.case] = _study(plan, own, palette, first_run=1 + sum(sizes[:case]))
    return studies, partial


def _is_light(plan: Plan) -> bool:
    """No progress to show, little to send back, and no user's code that might want a debugger."""
    built_in = all(isinstance(each.source.given, str) for each in plan.contenders)
    return built_in and plan.sweep.trials == 1 and plan.problem.X.size <= 200_000


def _study(plan: Plan, results: list[Finished], palette: list[str], first_run: int) -> Study:
    labels = np.array([contender.label for contender in plan.contenders], dtype=object)
    results = sorted(results, key=lambda result: (result.summary["run"][0], result.solver))

    def gather(tables: list[Columns]) -> pd.DataFrame:
        """One table in the order of the runs. Its index is each row's place before sorting."""
        table = pd.concat(map(pd.DataFrame, tables), ignore_index=True)
        lengths = [len(each["run"]) for each in tables]
        solvers = np.repeat([result.solver for result in results], lengths)
        table["run"] = first_run + table["run"] * len(labels) + solvers
        table.insert(1, "solver", labels[solvers])
        return table.sort_values("run", kind="stable")

    summary = gather([result.summary for result in results])
    order, summary = summary.index.to_numpy(), summary.reset_index(drop=True)
    trials = (summary["run"].to_numpy() - first_run) // len(labels)
    context = plan.sweep.columns(trials) | {"trial": trials + 1}
    summary = summary.assign(**context)
    if plan.sweep.trials > 1 or plan.sweep.axes:
        summary = summary[list(dict.fromkeys(["run", "solver", *context, *summary]))]

    blocks = [block for result in results for block in result.components]
    widest = max(block.shape[1] for block in blocks)  # a sweep may vary d
    components = np.vstack([np.pad(b, ((0, 0), (0, widest - b.shape[1]))) for b in blocks])
    seconds = np.bincount([r.solver for r in results], [r.seconds for r in results], len(labels))
    return Study(
        problem=plan.problem,
        k=plan.experiment.k,
        seed=plan.experiment.seed,
        solvers={contender.label: contender.settings({}) for contender in plan.contenders},
        palette=palette,
        swept=list(plan.sweep.axes),
        trials=plan.sweep.trials,
        summary=summary,
        trajectories=gather([result.trajectories for result in results]).reset_index(drop=True),
        components=components[order],
        seconds=dict(zip(labels, seconds.tolist(), strict=True)),
        row_labels=plan.table.labels,
        population=plan.table.population,
    )
