"""Any runs of one solver: sorted into batches, carried out in lockstep if they can be, judged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter

import numpy as np

from lab.core.arrays import Array, Columns
from lab.engine.driver import find_components
from lab.engine.judge import judge
from lab.engine.lockstep.runner import FEWEST_RUNS, MOST_NUMBERS, Crowded, Scattered, in_lockstep
from lab.engine.record import MARKS, steps_kept_in_full
from lab.engine.run import Run
from lab.engine.solution import Solution
from lab.engine.tables import by_run, summary_table, trajectory_table

FEW_ALONE = 32  # runs that may go one at a time in `run_together`, or else one in sixteen


@dataclass(frozen=True)
class Results:
    """In both tables, `run` is the run's place in the list that was given. Rows are in order."""

    summary: Columns
    trajectories: Columns
    components: Array  # for each row of the summary, its unit vector. Shorter ones end in zeros
    seconds: float  # that the solver took, without the judge


def run_all(runs: Sequence[Run], steps: Array | None = None) -> Results:
    """Trajectories hold these steps and each run's last, or else every step."""
    return _run(runs, _batches(runs), steps, most_alone=np.inf)


def run_one_at_a_time(runs: Sequence[Run], steps: Array | None = None) -> Results:
    """The same, for runs that are known not to go together."""
    return _run(runs, _batches(runs), steps, most_alone=None)


def run_together(runs: Sequence[Run], steps: Array | None = None) -> Results | None:
    """`run_all`, but it gives up quickly, with None, if many runs would go one at a time."""
    solver, batches = runs[0].settings.solver, _batches(runs)
    most_alone = min(max(FEW_ALONE, len(runs) // 16), len(runs) // 2)
    if solver.kind == "direct":
        alone = 0 if solver.form.first == "problem" else len(runs)  # a user's may be slow
    else:
        alone = sum(len(batch) for batch in batches if len(batch) < FEWEST_RUNS)
    try:
        return _run(runs, batches, steps, most_alone) if alone <= most_alone else None
    except Scattered:
        return None


def _batches(runs: Sequence[Run]) -> list[list[int]]:
    """The places of runs that differ only in their numbers: data, start, real-valued options."""
    batches = defaultdict(list)
    for place, run in enumerate(runs):
        problem = run.problem
        applies = not run.settings.solver.obstacle(problem)
        batches[run.settings.batch_key, problem.n, problem.d, run.k, applies].append(place)
    return list(batches.values())


def _run(
    runs: Sequence[Run], batches: list[list[int]], steps: Array | None, most_alone: float | None
) -> Results:
    every_step = steps is None or not np.isin(steps, MARKS).all()
    summaries, histories, seconds = [], [], 0.0
    ks = np.array([run.k for run in runs])
    components = np.zeros((len(runs), ks.max(), max(runs[batch[0]].problem.d for batch in batches)))
    began = perf_counter()
    for batch in batches:
        for places, solution in _solutions(runs, np.array(batch), every_step, most_alone):
            seconds += perf_counter() - began
            judgements = judge(solution)
            summary, history = summary_table(judgements), trajectory_table(judgements, steps)
            summaries.append(summary | {"run": places[summary["run"]]})
            histories.append(history | {"run": places[history["run"]]})
            _, k, d = solution.components.shape
            components[places, :k, :d] = solution.components
            del solution, judgements  # the next batch needs their memory
            began = perf_counter()
    rows = components[np.arange(ks.max()) < ks[:, np.newaxis]]
    return Results(by_run(summaries), by_run(histories), rows, seconds)


def _solutions(
    runs: Sequence[Run], places: Array, every_step: bool, most_alone: float | None
) -> Iterator[tuple[Array, Solution]]:
    """Most runs stop early, so try them all at once. Failing that, take as many as surely fit."""
    room = _room(runs[places[0]])
    shortcut = None
    if most_alone is not None:
        shortcut = partial(in_lockstep, every_step=every_step, room=room, most_alone=most_alone)

    def solve(part: Array) -> tuple[Array, Solution]:
        return part, find_components([runs[place] for place in part], shortcut)

    if shortcut and len(places) <= _most_at_once(runs[places[0]]):
        try:
            yield solve(places)
            return
        except Crowded:
            pass  # out of this block, its memory is free again
    yield from (solve(places[first : first + room]) for first in range(0, len(places), room))


def _room(run: Run) -> int:
    """How many such runs fit in memory, even if each takes every step that it is allowed."""
    d, k = run.problem.d, run.k
    stepping = run.settings.solver.kind != "direct"
    steps = min(run.settings.max_steps, steps_kept_in_full(d, k)) if stepping else 0
    return max(min(MOST_NUMBERS // (k * (steps + len(MARKS)) * (d + 5)), _most_at_once(run)), 1)


def _most_at_once(run: Run) -> int:
    """How many fit with their matrices, their rows if they need them, and their marks."""
    n, d, k = run.problem.n, run.problem.d, run.k
    rows = n * d if run.settings.solver.form.first == "X" else 0
    numbers = 6 * d * min(d, n + k) + 3 * rows + 2 * k * len(MARKS) * (d + 5)
    return int(MOST_NUMBERS // numbers)
