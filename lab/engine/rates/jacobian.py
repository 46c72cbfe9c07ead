"""The rate of an update that declares none, from what one step does near the true component."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.engine.driver import first_steps, starts_and_spaces
from lab.engine.lockstep.functions import for_each_run
from lab.engine.lockstep.runner import FEWEST_RUNS, MOST_VARIABLES
from lab.engine.rates.bowls import exact_search
from lab.engine.run import Run, Search, option_columns
from lab.engine.stepper import call
from lab.objectives.common.bound import generic_direction

TILT = 1e-6  # rad
LINEAR_WITHIN = 1e-3  # of the tilt: a worse fit than this is not a linear map
SUPERLINEAR = 1e-4  # a smaller factor is what is left of a higher order
MOST_COLUMNS = 200  # of a Jacobian that is not diagonal


def is_memoryless(run: Run) -> bool:
    """Whether the solver, begun again from one of its iterates, goes on exactly as before."""
    if run.settings.solver.kind != "iterative":
        return False
    (starts,), (space,) = starts_and_spaces([run])
    search = Search(run, space, space.restrict(starts[:, 0]))
    whole = first_steps(search, 4).iterates
    if len(whole) < 5:
        return False
    resumed = first_steps(replace(search, start=whole[2]), 2).iterates
    return bool(np.abs(resumed[-1] - whole[-1]).max() <= 1e-9 * np.abs(whole[-1]).max())


@np.errstate(all="ignore")
def ends_as_it_began(run: Run, closing: Array) -> bool:
    """Whether a fresh start repeats each of these last steps of the search for PC1.

    A warm-up, or a schedule of step sizes, looks memoryless at first.
    """
    (_,), (space,) = starts_and_spaces([run])
    for before, after in pairwise(space.restrict(closing.T).T):
        _, *again = first_steps(Search(run, space, before), 1).iterates  # none if it has converged
        allowed = LINEAR_WITHIN * np.linalg.norm(after - before) + 1e-13 * np.linalg.norm(after)
        if again and np.linalg.norm(again[0] - after) > allowed:
            return False
    return True


@np.errstate(all="ignore")
def jacobian_rates(runs: Sequence[Run], component: int, lengths: Array) -> Array:
    """The spectral radius of each run's Jacobian. NaN where one step is not a linear map."""
    wants_rows = runs[0].settings.solver.form.first == "X"
    known: dict[Any, tuple[Array, Array]] = {}
    for run in runs:
        if run.problem not in known:
            space, axes = exact_search(run, component)
            known[run.problem] = space.rows if wants_rows else space.matrix, axes
    options = option_columns(runs)

    if len(runs) < FEWEST_RUNS or runs[0].problem.d > MOST_VARIABLES:
        rates = (
            _rate(run, *known[run.problem], size) for run, size in zip(runs, lengths, strict=True)
        )
        return np.fromiter(rates, float)
    places = {problem: place for place, problem in enumerate(known)}
    which = [places[run.problem] for run in runs]
    data, axes = (
        np.stack(each, axis=-1).take(which, -1) for each in zip(*known.values(), strict=True)
    )
    rate = partial(_rate, runs[0])
    return for_each_run(rate, len(runs), _data=data, _axes=axes, _length=lengths, **options)


def _rate(run: Run, /, _data: Array, _axes: Array, _length: Any, **varying: Any) -> Any:
    options = {**run.settings.options, **varying}

    def step(w: Array) -> Any:
        return np.reshape(next(call(run.settings, _data.copy(), w, options, run.new_rng)), -1)

    try:
        return _radius(step, _axes, _length)
    except (Exception, SystemExit):  # the user's code need not work at a point that no run visited
        return np.nan


def _radius(step: Callable[[Array], Any], axes: Array, length: Any) -> Any:
    top, rivals = axes[:, 0], axes[:, 1:]
    size = len(axes) - 1

    def next_tilt(tilt: Array, length: Any) -> Any:
        following = step(length * (top + TILT * (rivals @ tilt)))
        return following @ rivals / (TILT * (following @ top))

    def column(tilt: Array) -> Any:
        return (next_tilt(tilt, length) - next_tilt(-tilt, length)) / 2

    # A linear map must also predict another tilt, at the length that the step leads to.
    other = generic_direction(size) * 3
    next_length = np.linalg.norm(step(length * (top + TILT * (rivals @ other))))
    seen = next_tilt(other, next_length)

    def fits(predicted: Any) -> bool:
        return bool(np.linalg.norm(seen - predicted) <= LINEAR_WITHIN * np.linalg.norm(seen))

    # If the update does not depend on the axes, the Jacobian is diagonal, and one tilt shows it.
    factors = column(np.ones(size))
    if fits(factors * other):
        radius = np.abs(factors).max()
    elif size <= MOST_COLUMNS:
        jacobian = np.column_stack([column(axis) for axis in np.eye(size)])
        if not fits(jacobian @ other):
            return np.nan
        radius = np.abs(np.linalg.eigvals(jacobian)).max()
    else:
        return np.nan
    return np.where(radius > SUPERLINEAR, radius, np.nan)
