"""Sorts one solver's trials into batches: runs that differ only in data and real-valued options."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.engine.driver import takes_batches
from lab.engine.solution import Batch
from lab.experiment.contenders import Contender
from lab.experiment.plan import Plan

HELD_CELLS = 10_000_000  # of data, in a batch and in the cache


def batches(plan: Plan, contender: Contender, trials: Array) -> Iterator[tuple[Array, Batch]]:
    """Each batch, with the trials that it holds."""
    experiment, solver = plan.experiment, contender.source.load()
    start = None if experiment.start is None else np.array(experiment.start)
    places, repeats = plan.sweep.locate(trials)
    values = {
        name: _checked(contender, name, plan.sweep.axes[key], places[key])
        for key, name in contender.swept.items()
    }
    real = [name for name in values if name != "tol" and {*map(type, values[name])} == {float}]
    fixed = [key for key, name in contender.swept.items() if not (solver.batched and name in real)]
    setting = np.column_stack([0 * trials, *(places[key] for key in fixed)]).tolist()

    for loaded in _problems(plan, trials):
        groups = defaultdict(list)
        for row, problem in loaded.items():
            alone = None if takes_batches(solver, problem.d) else row
            groups[problem.X.shape, alone, *setting[row]].append(row)
        for rows in groups.values():
            problems = [loaded[row] for row in rows]
            settings = contender.settings({name: own[rows[0]] for name, own in values.items()})
            if solver.batched and takes_batches(solver, problems[0].d):
                arrays = {name: np.array(values[name])[rows] for name in real}
                settings = replace(settings, options={**settings.options, **arrays})
            details = (repeats[rows].tolist(), experiment.k, start, experiment.seed)
            yield trials[rows], Batch(settings, problems, *details)


def _checked(contender: Contender, name: str, axis: list[Any], places: Array) -> list[Any]:
    """Each trial's value of one swept option, as the solver's signature converts it."""
    known = {}
    for place in set(places.tolist()):
        settings = contender.settings({name: axis[place]})
        known[place] = settings.options.get(name, axis[place])
    return [known[place] for place in places.tolist()]


def _problems(plan: Plan, trials: Array) -> Iterator[dict[int, Problem]]:
    """The trials' problems by their place in `trials`, as many at a time as memory allows."""
    places, repeats = plan.sweep.locate(trials)
    cache = _caches.setdefault(plan, _Cache())
    keys = np.column_stack([repeats, *(places[key] for key in plan.data_keys)]).tolist()
    loaded, held, cells = {}, set(), 0
    for row, (repeat, *data) in enumerate(keys):
        problem = loaded[row] = cache.get(plan, tuple(data), repeat)
        cells += min(problem.d, problem.n) * problem.d + (problem not in held) * problem.X.size
        held.add(problem)
        if cells > HELD_CELLS or row == len(keys) - 1:
            yield loaded
            loaded, held, cells = {}, set(), 0


class _Cache:
    """Solvers and swept options share data, and with it S and the reference."""

    def __init__(self) -> None:
        self._problems: dict[tuple[tuple[int, ...], int], Problem] = {}
        self._cells = 0

    def get(self, plan: Plan, places: tuple[int, ...], repeat: int) -> Problem:
        key = (places, repeat if plan.source(places).is_random else 0)
        if (problem := self._problems.get(key)) is None:
            if self._cells > HELD_CELLS:
                self._problems, self._cells = {}, 0
            is_first = not any(places) and key[1] == 0
            problem = self._problems[key] = plan.problem if is_first else plan.load(*key)[1]
            self._cells += problem.X.size + 500  # with its Python objects
        return problem


# Kept beside the plans, not in them, so that a plan is light to send to a worker.
_caches: WeakKeyDictionary[Plan, _Cache] = WeakKeyDictionary()
