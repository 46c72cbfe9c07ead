"""Stage 3, run: the plans are cut into pieces of work, whose results are gathered into studies.

A batch can differ from a lone run in the last digits. So the pieces depend on the experiment
alone, and never on how many workers there are.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from lab.core.arrays import Array, Columns
from lab.core.problem import Problem
from lab.engine.batch import Results, run_all
from lab.engine.driver import takes_batches
from lab.engine.run import Run
from lab.engine.study import Study
from lab.experiment.limits import recorded_steps
from lab.experiment.plan import Plan
from lab.experiment.workers import Workers, hire_workers
from lab.report.terminal import Progress

BATCH_RUNS = 4096
FEW_RUNS = 8


@dataclass(frozen=True)
class Piece:
    """One solver on some trials of one case."""

    case: int
    solver: int  # its place under `solvers`
    trials: range
    only_as_a_batch: bool


@dataclass(frozen=True)
class Finished:
    piece: Piece
    results: Results | None  # None if its runs would not go as a batch
    seconds: Array | None = None  # of each run alone, if the plan is timed


def run_plans(
    plans: Sequence[Plan],
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    announce: Callable[[str], None] | None = None,
) -> tuple[dict[str, Study], str]:
    """The study of each case, and why they are incomplete if a sweep was cut short."""
    finished: list[Finished] = []
    interruption = ""
    done, total = 0, sum(map(_count_runs, plans))
    with hire_workers(jobs, scheduler) as (workers, at_once):
        work = _Work(plans, announce)
        try:
            with closing(work.carry_out(workers, at_once)) as results:
                for result in results:
                    finished.append(result)
                    done += len(result.piece.trials)
                    if progress:
                        progress(done, total)
        except (KeyboardInterrupt, InterruptedError) as stop:
            interruption = work.explain(stop)
            if not finished or all(plan.sweep.trials == 1 for plan in plans):
                stop.add_note(interruption)
                raise

    # Iterative solvers draw the most lines, so they get the first and clearest colours.
    solvers = {each.label: each.solver for plan in plans for each in plan.contenders}
    palette = sorted(solvers, key=lambda label: solvers[label].kind == "direct")
    studies, first_run = {}, 1
    for case, plan in enumerate(plans):
        plan.problems.forget()
        if own := [result for result in finished if result.piece.case == case]:
            studies[plan.case.label] = _study(plan, own, palette, first_run)
        first_run += _count_runs(plan)
    return studies, interruption


def _count_runs(plan: Plan) -> int:
    return plan.sweep.trials * len(plan.contenders)


class _Work:
    """Hands out the pieces, and knows which of the user's solvers are running."""

    def __init__(self, plans: Sequence[Plan], announce: Callable[[str], None] | None) -> None:
        self._plans, self._announce = plans, announce
        self._running = ""

    def carry_out(self, workers: Workers, at_once: int) -> Generator[Finished, None, None]:
        plans = self._plans
        pieces = [piece for case, plan in enumerate(plans) for piece in _pieces(plan, case)]
        sizes = [plan.size for plan in plans]
        steps = [recorded_steps(sizes, plan.experiment.record == "log") for plan in plans]
        while pieces:
            waiting, slow = dict.fromkeys(pieces), []
            calls = [partial(perform, plans[each.case], each, steps[each.case]) for each in pieces]
            self._name(islice(waiting, at_once))
            with closing(workers(calls)) as results:
                for result in results:
                    del waiting[result.piece]
                    self._move_on(result.piece.case, next(iter(waiting), None))
                    if result.results is None:
                        slow += _cut_small(result.piece)
                    else:
                        yield result
                    self._name(islice(waiting, at_once))
            pieces = sorted(slow, key=lambda each: (each.case, each.trials.start, each.solver))

    def explain(self, stop: BaseException) -> str:
        if isinstance(stop, InterruptedError):
            return f"{stop} {self._running} was running." if self._running else str(stop)
        if not self._running:
            return "Interrupted."
        return (
            f"Interrupted while {self._running} was running. If it seemed to hang, check that "
            "every turn of its loop reaches a `yield`, or that the loop ends."
        )

    def _name(self, pieces: Iterator[Piece]) -> None:
        contenders = (self._plans[each.case].contenders[each.solver] for each in pieces)
        labels = dict.fromkeys(each.label for each in contenders if each.runs_users_code)
        self._running = " or ".join(labels)
        if self._announce:
            self._announce(self._running)

    def _move_on(self, case: int, coming: Piece | None) -> None:
        if coming is None or coming.case != case:
            self._plans[case].problems.forget()


def _pieces(plan: Plan, case: int) -> Iterator[Piece]:
    """Pieces as large as batching rewards. The solvers take turns, and so share the problems."""
    trials = range(plan.sweep.trials)
    size = min(max(16 * BATCH_RUNS // plan.size.d**2, FEW_RUNS), BATCH_RUNS)
    if not plan.problems.is_one_problem:
        size = min(size, plan.size.problems_at_once)
    for first in trials[::size]:
        block = trials[first : first + size]
        for solver in range(len(plan.contenders)):
            yield Piece(case, solver, block, only_as_a_batch=len(block) > FEW_RUNS)


def _cut_small(piece: Piece) -> list[Piece]:
    """Runs that go one at a time are slow, so they are shared out and reported a few at a time."""
    size = max(len(piece.trials) // 64, FEW_RUNS)
    parts = (piece.trials[first : first + size] for first in range(0, len(piece.trials), size))
    return [replace(piece, trials=part, only_as_a_batch=False) for part in parts]


def perform(plan: Plan, piece: Piece, steps: Array | None) -> Finished:
    runs = plan.runs(piece.solver, piece.trials)
    if piece.only_as_a_batch and not takes_batches(runs[0].settings.solver, plan.size.d):
        return Finished(piece, None)
    results = run_all(runs, steps)
    seconds = np.array([time_alone(run) for run in runs]) if plan.is_timed else None
    return Finished(piece, results, seconds)


def time_alone(run: Run) -> float:
    """A run's seconds, outside any batch and on a fresh problem: it pays for its own S."""
    used = run.problem
    fresh = Problem(used.X, scale=used.scale, ddof=used.ddof)
    return run_all([replace(run, problem=fresh)], steps=np.zeros(1, dtype=int)).seconds


def _study(plan: Plan, finished: list[Finished], palette: list[str], first_run: int) -> Study:
    labels = np.array([contender.label for contender in plan.contenders], dtype=object)
    finished.sort(key=lambda each: (each.piece.trials.start, each.piece.solver))
    pieces = [each.piece for each in finished]
    results = [each.results for each in finished if each.results]

    def numbered(tables: list[Columns]) -> Array:
        """Each row's run, counting from 0: trial by trial, and solver by solver within that."""
        return np.concatenate(
            [
                (piece.trials.start + table["run"]) * len(labels) + piece.solver
                for piece, table in zip(pieces, tables, strict=True)
            ]
        )

    def gather(tables: list[Columns]) -> tuple[Columns, Array]:
        runs = numbered(tables)
        order = np.argsort(runs, kind="stable")
        head = {"run": runs[order] + first_run, "solver": labels[runs[order] % len(labels)]}
        names = dict.fromkeys(name for table in tables for name in table if name != "run")
        return head | {name: _take_column(tables, name)[order] for name in names}, order

    timed = [
        each.seconds[result.summary["run"]]
        for each, result in zip(finished, results, strict=True)
        if each.seconds is not None
    ]
    summary, order = gather([result.summary for result in results])
    trials, solvers = np.divmod(summary["run"] - first_run, len(labels))
    context = plan.sweep.columns(trials) | {"trial": trials + 1}
    if plan.sweep.trials > 1 or plan.sweep.axes:
        summary = {"run": summary["run"], "solver": summary["solver"]} | context | summary
    seconds = np.bincount([p.solver for p in pieces], [r.seconds for r in results], len(labels))

    def run_of(row: int) -> Run:
        return plan.runs(int(solvers[row]), [int(trials[row])])[0]

    def time_runs() -> Array:
        if timed:
            return np.concatenate(timed)[order]
        _, rows, of_row = np.unique(summary["run"], return_index=True, return_inverse=True)
        return np.array([time_alone(run_of(row)) for row in rows])[of_row]

    return Study(
        problem=plan.problems.first,
        k=plan.size.k,
        seed=plan.values("seed")[0],
        solvers={each.label: plan.first_settings(each) for each in plan.contenders},
        palette=palette,
        swept=list(plan.sweep.axes),
        trials=plan.sweep.trials,
        summary=pd.DataFrame(summary | context, copy=False),
        trajectories=pd.DataFrame(gather([each.trajectories for each in results])[0], copy=False),
        components=_take_components(results, order),
        seconds=dict(zip(labels, seconds.tolist(), strict=True)),
        row_labels=plan.problems.table.labels,
        population=plan.problems.table.population,
        run_of=run_of,
        time_runs=time_runs,
    )


def _take_column(tables: list[Columns], name: str) -> Array:
    """One column of all the tables. It leaves them, so that the job never holds it twice."""
    return np.concatenate(
        [each.pop(name) if name in each else np.full(len(each["run"]), np.nan) for each in tables]
    )


def _take_components(results: list[Results], order: Array) -> Array:
    """A row for each row of the summary. A sweep may vary d, so short ones end in zeros."""
    vectors = [vector for result in results for vector in result.components]
    components = np.zeros((len(vectors), max(map(len, vectors))))
    for row, place in enumerate(order.tolist()):
        components[row, : len(vectors[place])] = vectors[place]
    return components
