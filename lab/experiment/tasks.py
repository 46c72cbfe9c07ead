"""A task is one solver on some trials: the piece of work that a process or a cluster is sent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lab.core.arrays import Array, Columns, concatenate, row_count
from lab.engine.driver import takes_batches
from lab.engine.judge import run_and_judge
from lab.engine.trace import MARKS
from lab.experiment.batching import batches
from lab.experiment.plan import Plan, blaming_case

BATCH_RUNS = 4096
EVERY_STEP_RUNS, EVERY_MARK_RUNS = 64, 1000
DOUBLINGS = np.append(0, 2 ** np.arange(24))


@dataclass(frozen=True)
class Task:
    plan: Plan
    case: int
    solver: int  # its place under `solvers`
    trials: range


@dataclass(frozen=True)
class Finished:
    """In these tables `run` holds the trial's number."""

    case: int
    solver: int
    trials: int
    summary: Columns
    trajectories: Columns
    components: list[Array]  # for each batch, a row for each row of its summary
    seconds: float


def split(plan: Plan, case: int, workers: int) -> Iterator[Task]:
    """Tasks as large as batching rewards, yet small enough to share out and to show progress."""
    trials, d = plan.sweep.trials, plan.problem.d
    for top in range(0, trials, BATCH_RUNS):  # solvers take turns, and so share cached data
        block = range(top, min(top + BATCH_RUNS, trials))
        for place, contender in enumerate(plan.contenders):
            batched = takes_batches(contender.source.load(), d)
            size = max(16 * BATCH_RUNS // d**2, 8) if batched else 8
            size = min(size, -(-trials // workers))
            for first in range(0, len(block), size):
                yield Task(plan, case, place, block[first : first + size])


def perform(task: Task) -> Finished:
    plan = task.plan
    runs = plan.sweep.trials * len(plan.contenders)
    every_step = runs <= EVERY_STEP_RUNS and plan.experiment.record == "auto"
    recorded = None if every_step else MARKS if runs <= EVERY_MARK_RUNS else DOUBLINGS
    summaries, histories, components, seconds = [], [], [], 0.0
    with blaming_case(plan.changed):
        for trials, batch in batches(plan, plan.contenders[task.solver], np.array(task.trials)):
            judgement = run_and_judge(replace(batch, every_step=every_step))
            seconds += judgement.seconds
            summary, history = judgement.summary, judgement.history(recorded)
            summaries.append(summary | {"run": trials[summary["run"]]})
            histories.append(history | {"run": trials[history["run"]]})
            components.append(judgement.solution.components.reshape(row_count(summary), -1))
    tables = concatenate(summaries), concatenate(histories)
    return Finished(task.case, task.solver, len(task.trials), *tables, components, seconds)
