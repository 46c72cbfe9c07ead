"""The shape of each run's objective at the true component, from which its theory follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import complete_basis
from lab.engine.deflation import Subspace
from lab.engine.driver import starts_and_spaces
from lab.engine.reference import Target, reference_for
from lab.engine.run import Run, option_columns
from lab.objectives.common.bound import Objective
from lab.objectives.common.choice import ObjectiveChoice, one_variable
from lab.objectives.registry import Totals
from lab.solvers.common.theory import Bowl

NO_BOWL = Bowl(np.nan, np.nan, np.nan, np.nan)
FLAT = 1e-6  # of the greatest curvature: anything smaller may be rounding


@np.errstate(all="ignore")
def bowls(runs: Sequence[Run], component: int, target: Target, length: Array) -> Array:
    """The fields of a `Bowl` as rows, with a column for each run."""
    choice = runs[0].settings.objective
    if choice is None:
        return np.full((len(NO_BOWL), len(runs)), np.nan)
    if choice.is_built_in:
        varying = option_columns(runs)
        options = choice.own_options(totals_left(target, component), **varying)
        return np.array(np.broadcast_arrays(*_by_hand(choice, target.spectrum, length, options)))

    # Autograd is slow, and the runs of a sweep mostly share their problems.
    known: dict[Any, Landscape] = {}
    found = []
    for run, last_length, is_unique in zip(runs, length, target.unique, strict=True):
        key = run.problem, *(repr(run.settings.options[name]) for name in choice.options)
        if key not in known:
            known[key] = Landscape.of(run, component)
        found.append(known[key].bowl(last_length) if is_unique else NO_BOWL)
    return np.array(found).T


def totals_left(target: Target, component: int) -> Totals:
    """Of what deflation has left of each run's S."""
    left = np.array([reference.eigenvalues[component:] for reference in target.references])
    return Totals(left.sum(axis=1)[target.which], (left**2).sum(axis=1)[target.which])


def _by_hand(choice: ObjectiveChoice, spectrum: Array, length: Array, options: Any) -> Bowl:
    formula, top = choice.formula, spectrum[0]
    assert formula.curvatures and formula.natural_step, "a built-in objective declares both"
    if formula.squared_length:
        length = np.sqrt(formula.squared_length(top, **options) * np.ones_like(top))
    flattest, along = formula.curvatures(top, spectrum[1], length**2, **options)
    steepest, _ = formula.curvatures(top, spectrum[-1], length**2, **options)
    step = formula.natural_step(*one_variable(top, length), **options)
    return Bowl(flattest, steepest, along, np.asarray(step))


def exact_search(run: Run, component: int) -> tuple[Subspace, Array]:
    """The space in which this component is sought, and its eigenvectors as columns, best first."""
    _, (space,) = starts_and_spaces([run])
    axes = reference_for(run.problem).axes
    for axis in axes[:component]:
        space = space.without(space.restrict(axis))
    return space, complete_basis(space.restrict(axes[component:].T).T, len(space.matrix)).T


@dataclass
class Landscape:
    """A user's objective around the true component, as autograd finds it."""

    objective: Objective
    space: Subspace
    axes: Array

    @classmethod
    def of(cls, run: Run, component: int) -> "Landscape":
        choice = run.settings.objective
        assert choice is not None
        if choice.by_differences:  # theory wants the best derivatives that can be had
            choice = replace(choice, gradient="central")
        space, axes = exact_search(run, component)
        return cls(choice.bind(space.matrix, h=None), space, axes)

    @cached_property
    def ignores_length(self) -> bool:
        return self.objective.ignores_length(self.axes.sum(axis=1))

    @cached_property
    def point(self) -> Array:
        """The component, at the length where the objective is least along it."""
        w: Array = self.axes[:, 0]
        if self.ignores_length:
            return w
        rescaled: Array = self.objective.rescaled(w)
        if np.array_equal(rescaled, w):  # no length is best
            return w
        w = rescaled
        for _ in range(3):  # Newton's method along w
            here, further = (self.objective.gradient(c * w) @ w for c in (1, 1 + 1e-4))
            w = w * (1 - 1e-4 * here / (further - here))
        return w

    @cached_property
    def derivatives(self) -> tuple[Array, Array]:
        """The gradient over ‖w‖, and the Hessian, with the eigenvectors of S as the axes."""
        w, axes = self.point, self.axes
        slope = self.objective.gradient(w) @ axes / np.linalg.norm(w)
        return slope, axes.T @ self.objective.hessian(w) @ axes

    @cached_property
    def curvatures(self) -> Array:
        """Across w, from least to greatest."""
        return np.linalg.eigvalsh(self.derivatives[1][1:, 1:])

    @cached_property
    @np.errstate(all="ignore")
    def flaw(self) -> str | None:
        """What keeps the component from being a minimum: empty if nothing, None if unknown."""
        try:
            slope, hessian = self.derivatives
        except Exception:  # the user's code need not work at a point that no run visited
            return None
        if not (np.isfinite(slope).all() and np.isfinite(hessian).all()) or len(slope) < 2:
            return None
        tiny = FLAT * np.abs(hessian).max()
        if np.abs(slope[1:]).max() > tiny:
            return "it still slopes there"
        if not self.ignores_length and (abs(slope[0]) > tiny or hessian[0, 0] < -tiny):
            trend = "shrinks to nothing" if slope[0] > 0 else "grows longer"
            return f"it has no minimum in that direction, but keeps falling as w {trend}"
        if self.curvatures[0] < -tiny:
            return f"it has a {'maximum' if self.curvatures[-1] < 0 else 'saddle'} there"
        return ""

    def bowl(self, last_length: float) -> Bowl:
        if self.flaw != "":
            return NO_BOWL
        # If f ignores the length, then its curvatures fall as 1/‖w‖².
        scale = 1 / last_length**2 if self.ignores_length else 1
        flattest, steepest = self.curvatures[[0, -1]] * scale
        along = 0 if self.ignores_length else self.derivatives[1][0, 0]
        return Bowl(flattest, steepest, along, 1 / (2 * max(steepest, along)))
