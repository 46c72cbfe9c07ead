"""Two ways for an answer to be wrong although it points the right way."""

import numpy as np

from lab.core.arrays import EPS, Array
from lab.engine.reference import Target
from lab.engine.solution import Solution


@np.errstate(all="ignore")
def gives_wrong_variance(solution: Solution, component: int, target: Target) -> Array:
    """Whether the solver gave a variance of its own, which is not the eigenvalue."""
    run = solution.runs[0]
    eigenvalue = target.spectrum[0]
    claimed = solution.variances[:, component]
    # Dividing by n in place of n − 1 is off by 1/n, and must not pass.
    share = min(run.settings.agree_within_rad, 0.5 / run.problem.n)
    largest = np.array([each.eigenvalues[0] for each in target.references])
    tolerance = share * eigenvalue + 100 * EPS * largest[target.which]
    is_right = np.abs(claimed - eigenvalue) <= tolerance
    return np.asarray(solution.is_claimed[:, component] & ~is_right)


@np.errstate(all="ignore")
def repeats_an_earlier_component(solution: Solution, component: int, target: Target) -> Array:
    """In an eigenspace any direction is right, but not the same one twice."""
    if target.unique.all():
        return ~target.unique
    earlier, found = solution.components[:, :component], solution.components[:, component]
    overlaps = np.abs(np.einsum("rkd,rd->rk", earlier, found)).max(axis=1, initial=0)
    allowed = 2 * solution.runs[0].settings.agree_within_rad
    return np.asarray(~target.unique & (overlaps > allowed))
