"""Runs one solver on a batch of problems: k components each, deflated, signed and recorded."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import complete_basis, orthonormalise, unit
from lab.core.errors import InputError
from lab.engine.deflation import Subspace
from lab.engine.log import Log
from lab.engine.operators import MAX_BATCHED_SIDE, Matrix, Stack
from lab.engine.search import Search
from lab.engine.settings import check_fits
from lab.engine.solution import Batch, Solution
from lab.engine.starts import SOLVER_STREAM, draw_starts, random_stream
from lab.engine.stepper import Stepper, describe_failure
from lab.engine.trace import CONVERGED, ERROR, SKIPPED, Trace
from lab.solvers.registry import Solver

MAX_RECORDED_CELLS = 20_000_000

# The judge's test: (component, runs, iterates) → whether each is near enough to the answer.
IsClose = Callable[[int, Array, Array], Array]


def takes_batches(solver: Solver, d: int) -> bool:
    """Whether a batch for this solver may hold more than one run."""
    vectorised = solver.batched and solver.kind == "iterative" and d <= MAX_BATCHED_SIDE
    return solver.kind == "direct" or vectorised


def run_batch(batch: Batch, is_close: IsClose | None = None) -> Solution:
    solver = batch.settings.solver
    check_fits(batch.settings, max(batch.problems, key=lambda problem: problem.unit != 1))
    if solver.kind == "direct" or solver.obstacle(batch.problems[0]):
        return _run_direct(batch)
    # A failing run divides by zero or overflows; its status reports that, not a warning.
    with np.errstate(all="ignore"):
        return Solution.of_traces(batch, _run_iterative(batch, is_close))


def _run_direct(batch: Batch) -> Solution:
    solver, k, runs = batch.settings.solver, batch.k, len(batch.problems)
    rows, variances = np.empty((runs, k, batch.problems[0].d)), np.zeros((runs, k))
    status, message = np.array([CONVERGED] * runs), np.array([""] * runs, dtype=object)
    for run, problem in enumerate(batch.problems):
        try:
            if obstacle := solver.obstacle(problem):
                status[run], message[run] = SKIPPED, obstacle
            else:
                values, found = solver.function(problem, k, **_options(batch, run))
                variances[run, : len(values)], rows[run] = values[:k], complete_basis(found, k)
        except InputError:
            raise
        except Exception as error:
            status[run], message[run] = ERROR, describe_failure(error, solver)
        if status[run] != CONVERGED:
            rows[run] = variances[run] = np.nan
    return Solution.of_direct(batch, rows, variances, status, message)


def _options(batch: Batch, run: int) -> dict[str, Any]:
    options = dict(batch.settings.options)
    if batch.settings.solver.options.takes_rng:
        options["rng"] = random_stream(batch.seed, batch.repeats[run], SOLVER_STREAM)
    return options


def _run_iterative(batch: Batch, is_close: IsClose | None) -> list[Trace]:
    settings, d = batch.settings, batch.problems[0].d
    solver = replace(settings.solver, batched=takes_batches(settings.solver, d))
    drawn = {i: draw_starts(d, batch.k, batch.start, batch.seed, i) for i in set(batch.repeats)}
    starts = np.stack([drawn[repeat] for repeat in batch.repeats], axis=-1)
    space = Subspace.of(batch.problems, starts)
    options = _options(batch, 0)

    def search(space: Subspace, start: Array, test: Callable[[Array, Array], Array]) -> Trace:
        def begin(live: Array, w: Array, products: float) -> Stepper:
            if not solver.batched:
                rows = space.rows(batch.problems[0]) if solver.stochastic else None
                return Stepper(solver, Matrix(space.matrices[0], rows), w, options)
            own = {n: v[live] if isinstance(v, np.ndarray) else v for n, v in options.items()}
            return Stepper(solver, Stack(space.matrices[live]), w, own, products)

        needless = np.broadcast_to(space.exhausted, start.shape[1])
        # A run on its own is always recorded in full, as far as memory allows.
        dense = batch.every_step or not solver.batched
        dense_until = dense * MAX_RECORDED_CELLS / (d * batch.k * len(batch.problems))
        log = Log(start, dense_until, test if is_close else None)
        return Search(solver, start, begin, needless, settings.tol, settings.max_steps, log).run()

    def close(j: int, space: Subspace, runs: Array, w: Array) -> Array:
        assert is_close is not None
        return is_close(j, runs, space.lift(w, runs))

    if solver.kind == "block":
        lone = np.zeros(1, dtype=int)

        def all_close(components: Array, w: Array) -> Array:
            return np.hstack([close(j, space, lone, w[..., [i]]) for i, j in enumerate(components)])

        whole = search(space, orthonormalise(space.restrict(starts)[..., 0]), all_close)
        return [space.lift_trace(whole.of_run(j)) for j in range(batch.k)]

    traces = []
    for j in range(batch.k):
        trace = search(space, space.restrict(starts[:, j]), partial(close, j, space))
        traces.append(space.lift_trace(trace))
        if j + 1 < batch.k:
            space = space.without(unit(trace.iterate[:, -1].T.copy()))
    return traces
