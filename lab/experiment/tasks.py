"""A task is one solver on some trials: the piece of work that a process or a cluster is sent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lab.core.arrays import Array, Columns, concatenate, row_count
from lab.core.problem import Problem
from lab.engine.driver import takes_batches
from lab.engine.judge import run_and_judge
from lab.engine.settings import Settings
from lab.engine.solution import Batch
from lab.engine.trace import MARKS
from lab.experiment.plan import Contender, Plan

BATCH_RUNS = 4096
HELD_CELLS = 10_000_000  # of data, in a batch and in the cache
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
    with plan.blaming_case():
        for trials, batch in _batches(task, every_step):
            judgement = run_and_judge(batch)
            seconds += judgement.seconds
            summary, history = judgement.summary, judgement.history(recorded)
            summaries.append(summary | {"run": trials[summary["run"]]})
            histories.append(history | {"run": trials[history["run"]]})
            components.append(judgement.solution.components.reshape(row_count(summary), -1))
    tables = concatenate(summaries), concatenate(histories)
    return Finished(task.case, task.solver, len(task.trials), *tables, components, seconds)


def _batches(task: Task, every_step: bool) -> Iterator[tuple[Array, Batch]]:
    plan, experiment = task.plan, task.plan.experiment
    contender, trials = plan.contenders[task.solver], np.array(task.trials)
    places, repeats = plan.sweep.locate(trials)
    solver = contender.source.load()
    start = None if experiment.start is None else np.array(experiment.start)

    # Runs may share a batch if they differ only in their data and in real-valued options.
    values = {key: _checked_values(plan, contender, key, places[key]) for key in contender.swept}
    vectorised = [
        key
        for key, name in contender.swept.items()
        if solver.batched and name != "tol" and all(type(v) is float for v in values[key])
    ]
    fixed = [key for key in values if key not in vectorised]
    groups: dict[tuple[int, ...], list[tuple[int, Problem]]] = {}

    def release() -> Iterator[tuple[Array, Batch]]:
        for members in groups.values():
            together = takes_batches(solver, members[0][1].d)
            for runs in [members] if together else [[member] for member in members]:
                rows, problems = [row for row, _ in runs], [problem for _, problem in runs]
                settings = contender.settings(
                    {n: values[k][rows[0]] for k, n in contender.swept.items()}
                )
                if together:
                    arrays = {contender.swept[k]: np.array(values[k])[rows] for k in vectorised}
                    settings = replace(settings, options={**settings.options, **arrays})
                details = (experiment.k, start, experiment.seed, every_step)
                yield trials[rows], Batch(settings, problems, repeats[rows].tolist(), *details)
        groups.clear()

    held, cache = set(), _caches.setdefault(plan, _ProblemCache())
    cells = 0
    keys = np.column_stack([repeats, *(places[key] for key in [*plan.data_keys, *fixed])]).tolist()
    for row, (repeat, *key) in enumerate(keys):
        problem = cache.get(plan, tuple(key[: len(plan.data_keys)]), repeat)
        shape = problem.X.shape if problem.d > 16 else (problem.d,)
        groups.setdefault((*shape, *key[len(plan.data_keys) :]), []).append((row, problem))
        cells += min(problem.d, problem.n) * problem.d + (problem not in held) * problem.X.size
        held.add(problem)
        if cells > HELD_CELLS:
            yield from release()
            held, cells = set(), 0
    yield from release()


def _checked_values(plan: Plan, contender: Contender, key: str, places: Array) -> list[Any]:
    """Each trial's value of one swept option, as the solver's signature converts it."""
    name = contender.swept[key]

    def checked(settings: Settings) -> Any:
        return settings.options[name] if name in settings.options else getattr(settings, name)

    axis, wanted = plan.sweep.axes[key], places.tolist()
    known = {place: checked(contender.settings({name: axis[place]})) for place in set(wanted)}
    return [known[place] for place in wanted]


class _ProblemCache:
    """Solvers and swept options share data, and with it S and the reference."""

    def __init__(self) -> None:
        self._problems: dict[tuple[tuple[int, ...], int], Problem] = {}
        self._cells = 0

    def get(self, plan: Plan, places: tuple[int, ...], repeat: int) -> Problem:
        key = (places, repeat if plan.source(places).is_random else 0)
        if key not in self._problems:
            if self._cells > HELD_CELLS:
                self._problems, self._cells = {}, 0
            is_first = not any(places) and key[1] == 0
            self._problems[key] = plan.problem if is_first else plan.load(*key)[1]
            self._cells += self._problems[key].X.size + 500  # with its Python objects
        return self._problems[key]


_caches: WeakKeyDictionary[Plan, _ProblemCache] = WeakKeyDictionary()
