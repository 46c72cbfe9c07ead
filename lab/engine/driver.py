"""Finds k components for each of some runs: one search after another, each in what is left."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import orthonormalise, unit
from lab.core.problem import Problem
from lab.core.tally import Tally
from lab.engine.blocks import split_block
from lab.engine.counting import counted
from lab.engine.deflation import Subspace
from lab.engine.direct import solve_directly
from lab.engine.loop import follow, measure
from lab.engine.record import Path, Record, Stretch, steps_kept_in_full
from lab.engine.run import Run, Search
from lab.engine.solution import Solution
from lab.engine.starts import draw_starts
from lab.engine.status import ANSWERED, CONVERGED, DIVERGED, ERROR, RUNNING
from lab.engine.stepper import Stepper
from lab.engine.stopping import StoppingRule

# Does what it can of the searches at the given places, and leaves the others RUNNING.
type Shortcut = Callable[[Sequence[Search], Array, Record], None]


@np.errstate(all="ignore")
def find_components(runs: Sequence[Run], shortcut: Shortcut | None = None) -> Solution:
    """The runs share a solver, a shape and k. Without a shortcut they go one at a time."""
    solver, k = runs[0].settings.solver, runs[0].k
    if solver.kind == "direct" or solver.obstacle(runs[0].problem):
        return solve_directly(runs)
    starts, spaces = starts_and_spaces(runs)

    if solver.kind == "block":
        blocks = [orthonormalise(s.restrict(own)) for s, own in zip(spaces, starts, strict=True)]
        whole = carry_out([*map(Search, runs, spaces, blocks)], shortcut)
        columns = split_block(whole, np.array([space.matrix for space in spaces]), k)
        return Solution.of_records(runs, [_lifted(record, spaces) for record in columns])

    records = []
    for component in range(k):
        vectors = [s.restrict(own[:, component]) for s, own in zip(spaces, starts, strict=True)]
        record = carry_out([*map(Search, runs, spaces, vectors)], shortcut)
        records.append(_lifted(record, spaces))
        if component + 1 < k:
            found = unit(record.last.iterates[0].T.copy())
            spaces = [space.without(w) for space, w in zip(spaces, found, strict=True)]
    return Solution.of_records(runs, records)


def starts_and_spaces(runs: Sequence[Run]) -> tuple[list[Array], list[Subspace]]:
    """Each run's starts, as columns, and its whole space. Runs share them where they can."""
    drawn: dict[tuple[int, int, int], Array] = {}
    known: dict[tuple[Problem, int], Subspace] = {}
    starts, spaces = [], []
    for run in runs:
        source = run.seed, run.repeat, id(run.start)
        if source not in drawn:
            drawn[source] = draw_starts(run.problem.d, run.k, run.start, run.seed, run.repeat)
        starts.append(drawn[source])
        place = run.problem, id(drawn[source])
        if place not in known:
            known[place] = Subspace.whole(run.problem, drawn[source])
        spaces.append(known[place])
    return starts, spaces


def carry_out(searches: Sequence[Search], shortcut: Shortcut | None = None) -> Record:
    first = searches[0]
    in_full_until = steps_kept_in_full(first.run.problem.d, first.run.k)
    record = Record(len(searches), first.start.size, in_full_until)
    if shortcut:
        needed = np.flatnonzero([not search.space.leaves_no_choice for search in searches])
        shortcut(searches, needed, record)
    remaining = np.flatnonzero(record.status == RUNNING)
    if len(remaining):
        paths, claims = zip(
            *(search_alone(searches[place]) for place in remaining.tolist()), strict=True
        )
        record.add_paths(remaining, paths)
        record.claimed_variance[remaining] = claims
    return record


@np.errstate(all="ignore")
def search_alone(search: Search) -> tuple[Path, float | None]:
    """One search's path, and the variance that the solver claimed, if it returned one."""
    S, start = search.space.matrix, search.start
    tally = Tally()
    if search.space.leaves_no_choice:
        path = Path(in_full_until=0)
        path.record(0, start, *measure(S, start), tally)
        path.end(CONVERGED)
        return path, None

    data, S = counted(search.data, S, tally)
    path, solver = _follow(search, S, Stepper(search, data, tally))
    if solver.raised:
        # What counts the products is not quite an array. If that was the cause, do without it.
        plain = Stepper(search, search.data.copy(), Tally(np.nan))
        path, solver = _follow(search, search.space.matrix, plain)
    if path.status == CONVERGED and len(path.rows) == 1:
        # A start that happens to be an eigenvector says nothing about the solver. Try one step.
        trial, claim = search_alone(_with_settings(search, tol=0, max_steps=1))
        if trial.status in (ERROR, DIVERGED) or trial.message == ANSWERED:
            return trial, claim
    if solver.message == ANSWERED:
        path.end(CONVERGED, ANSWERED)
    return path, solver.claimed_variance


def first_steps(search: Search, count: int) -> Path:
    """The path of this search alone, as far as that step at most."""
    max_steps = min(count, search.run.settings.max_steps)
    return search_alone(_with_settings(search, max_steps=max_steps))[0]


def _with_settings(search: Search, **changes: Any) -> Search:
    settings = replace(search.run.settings, **changes)
    return replace(search, run=replace(search.run, settings=settings))


def _follow(search: Search, S: Array, solver: Stepper) -> tuple[Path, Stepper]:
    run = search.run
    path = Path(steps_kept_in_full(run.problem.d, run.k))
    rule = StoppingRule(run.settings, search.start)
    follow(S, solver, rule, path)
    return path, solver


def _lifted(record: Record, spaces: Sequence[Subspace]) -> Record:
    """The record in the data's own variables."""
    if spaces[0].basis is None:
        return record
    bases = np.array([space.basis for space in spaces])

    def lift(stretch: Stretch) -> Stretch:
        own = bases if len(stretch.runs) == len(bases) else bases[stretch.runs]
        return replace(stretch, iterates=np.ascontiguousarray((own @ stretch.iterates.T).T))

    return record.converted(lift)
