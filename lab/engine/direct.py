"""Runs a solver that takes no start, and gives its answer at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import complete_basis, fix_signs
from lab.core.errors import InputError
from lab.core.problem import Problem
from lab.engine.answers import Answer, Nonsense, read_answer
from lab.engine.deflation import Subspace
from lab.engine.run import Run
from lab.engine.solution import Solution
from lab.engine.status import CONVERGED, ERROR, SKIPPED
from lab.engine.stepper import describe_failure


def solve_directly(runs: Sequence[Run]) -> Solution:
    solver, shape = runs[0].settings.solver, (len(runs), runs[0].k)
    components = np.full((*shape, runs[0].problem.d), np.nan)
    variances, is_claimed = np.full(shape, np.nan), np.zeros(shape, dtype=bool)
    status, message = np.full(shape, CONVERGED), np.full(shape, "", dtype=object)
    for place, run in enumerate(runs):
        if obstacle := solver.obstacle(run.problem):
            status[place], message[place] = SKIPPED, obstacle
            continue
        try:
            rows, values = _answer(run)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            status[place], message[place] = ERROR, describe_failure(error, run.settings)
            continue
        components[place] = complete_basis(rows, run.k)
        if values is None:
            variances[place] = _variances_along(run.problem, components[place])
        else:
            variances[place, : len(values)] = values[: run.k]
            variances[place, len(values) :] = _variances_along(
                run.problem, components[place, len(values) :]
            )
            is_claimed[place, : len(values)] = True
    return Solution(runs, fix_signs(components), variances, is_claimed, status, message)


def _answer(run: Run) -> Answer:
    problem, form = run.problem, run.settings.solver.form
    if form.first == "problem":
        variances, components = _call(run, problem)
        return components, variances

    components, variances = _ask(run)
    needed = min(run.k, problem.n - 1)  # n rows leave the later components without variance
    if len(components) < needed and form.count:
        raise Nonsense(f"returned {len(components)} of the {run.k} components that were asked for.")
    if len(components) < needed:
        return _by_deflation(run, (components, variances), needed)
    usable = np.isfinite(components).all(axis=1).cumprod().sum()
    if usable < needed:
        raise Nonsense(f"returned zeros, NaN or infinity as component {usable + 1}.")
    return components[:usable], None if variances is None else variances[:usable]


def _by_deflation(run: Run, first: Answer, needed: int) -> Answer:
    """A function with no parameter k gives what it gives. Ask again, in what is left."""
    components, variances = first
    space = Subspace(run.problem, run.problem.covariance)
    removed = 0
    while len(components) < needed:
        for component in components[removed:]:
            direction = space.restrict(component)
            space = space.without(direction / np.linalg.norm(direction))
        removed = len(components)
        if space.leaves_no_choice:
            break
        more, values = _ask(run, space)
        components = np.vstack([components, space.lift(more.T).T])
        variances = None if variances is None or values is None else np.append(variances, values)
    return components, variances


@np.errstate(all="ignore")
def _ask(run: Run, space: Subspace | None = None) -> Answer:
    """Call a user's function on copies, and read its answer in working units."""
    problem, wants_rows = run.problem, run.settings.solver.form.first == "X"
    if space is not None:
        S = space.matrix
        given = space.rows if wants_rows else S
        return read_answer(_call(run, given.copy()), len(S), lambda rows: rows @ S)

    def times_S(rows: Array) -> Array:
        return np.asarray(rows @ problem.centred.T @ problem.centred)

    if not wants_rows:
        return read_answer(_call(run, problem.covariance.copy()), problem.d, times_S)
    # Centring is the function's job, but standardising was asked of the lab.
    rows = problem.X / problem.scales if problem.scale else problem.X.copy()
    components, variances = read_answer(_call(run, rows), problem.d, times_S)
    return components, None if variances is None else variances / problem.unit / problem.unit


def _call(run: Run, first: Any) -> Any:
    solver = run.settings.solver
    count = {solver.form.count: run.k} if solver.form.count else {}
    random = {"rng": run.new_rng()} if solver.options.takes_rng else {}
    return solver.function(first, **count, **run.settings.options, **random)


def _variances_along(problem: Problem, components: Array) -> Array:
    if not len(components):
        return np.zeros(0)
    scores = problem.centred @ components.T
    return np.asarray(np.sum(scores * scores, axis=0) / problem.divisor)
