"""Stage 3, run: the plans are cut into pieces of work, and the pieces are carried out.

A batch can differ from a lone run in the last digits. So the pieces depend on the experiment
alone, and never on how many workers there are.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from time import perf_counter

import numpy as np

from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.engine.batch import Results, run_all, run_one_at_a_time, run_together
from lab.engine.driver import find_components
from lab.engine.run import Run
from lab.experiment.limits import recorded_steps
from lab.experiment.plan import Plan
from lab.experiment.workers import Workers, hire_workers
from lab.report.terminal import Progress

BATCH_RUNS = 4096
FEW_RUNS = 8
SMALL_SWEEP = 500  # trials, up to which the size of a batch hardly shows in the time


@dataclass(frozen=True)
class Piece:
    """One solver on some trials of one case."""

    case: int
    solver: int  # its place under `solvers`
    trials: range
    way: Callable[[Sequence[Run], Array | None], Results | None]  # of carrying out its runs


@dataclass(frozen=True)
class Finished:
    piece: Piece
    results: Results
    seconds: Array | None  # if the plan is timed: for each row of the summary, of its run alone


def run_plans(
    plans: Sequence[Plan],
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    announce: Callable[[str], None] | None = None,
) -> tuple[list[Finished], str]:
    """The finished pieces, and why some are missing if a sweep was cut short."""
    finished: list[Finished] = []
    interruption = ""
    done, total = 0, sum(plan.size.runs for plan in plans)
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
    return finished, interruption


class _Work:
    """Hands out the pieces, and knows which of the user's solvers are running."""

    def __init__(self, plans: Sequence[Plan], announce: Callable[[str], None] | None) -> None:
        self._plans, self._announce = plans, announce
        self._running = ""

    def carry_out(self, workers: Workers, at_once: int) -> Generator[Finished]:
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
                    piece = result if isinstance(result, Piece) else result.piece
                    del waiting[piece]
                    self._move_on(piece.case, next(iter(waiting), None))
                    if isinstance(result, Piece):
                        slow += _cut_small(piece)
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
    size = min(max(64 * BATCH_RUNS // plan.size.d**2, FEW_RUNS), BATCH_RUNS)
    if not plan.problems.is_one_problem:
        size = min(size, plan.size.problems_at_once)
    for first in trials[::size]:
        block = trials[first : first + size]
        for solver, contender in enumerate(plan.contenders):
            # New code may hang or crash on one value, and should not take a whole sweep with it.
            is_on_trial = contender.runs_users_code and len(trials) <= SMALL_SWEEP
            for part in _parts(block, 8 if is_on_trial else 1):
                yield Piece(case, solver, part, run_together if len(part) > FEW_RUNS else run_all)


def _cut_small(piece: Piece) -> list[Piece]:
    """Runs that go one at a time are slow, so they are shared out and reported a few at a time."""
    return [replace(piece, trials=part, way=run_one_at_a_time) for part in _parts(piece.trials, 16)]


def _parts(trials: range, most: int) -> list[range]:
    size = max(math.ceil(len(trials) / most), FEW_RUNS)
    return [trials[first : first + size] for first in range(0, len(trials), size)]


def perform(plan: Plan, piece: Piece, steps: Array | None) -> Finished | Piece:
    """The piece comes back undone if it was meant as a batch, and its runs cannot go together."""
    runs = plan.runs(piece.solver, piece.trials)
    results = piece.way(runs, steps)
    if results is None:
        return piece
    if not plan.is_timed:
        return Finished(piece, results, None)
    seconds = np.array([time_alone(run) for run in runs])
    return Finished(piece, results, seconds[results.summary["run"]])


def time_alone(run: Run) -> float:
    """A run's seconds, outside any batch and on a fresh problem: it pays for its own S."""
    used = run.problem
    fresh = Problem(used.X, scale=used.scale, ddof=used.ddof)
    began = perf_counter()
    find_components([replace(run, problem=fresh)])
    return perf_counter() - began
