"""The judge comes afterwards. It alone knows the right answer, which it takes from the SVD.

It asks three things of a run: how far off it ended, whether that is near enough, and how fast
it got there. The answers are arrays with an entry for each run. After `solve` there is one run.
"""

from functools import cached_property

import numpy as np

from lab.core.arrays import Array
from lab.engine.claims import gives_wrong_variance, repeats_an_earlier_component
from lab.engine.rates.convergence import Convergence
from lab.engine.reference import Target
from lab.engine.solution import Solution
from lab.engine.status import CONVERGED, DIVERGED, ERROR, SKIPPED

VERDICTS = AGREES, INACCURATE, WRONG_COMPONENT = "agrees", "inaccurate", "wrong_component"


def judge(solution: Solution) -> list["Judgement"]:
    """A judgement for each component, first to last. A solution is what the solver found."""
    judgements: list[Judgement] = []
    for _ in range(solution.runs[0].k):
        judgements.append(Judgement(solution, earlier=judgements.copy()))
    return judgements


class Judgement:
    """One component, beside the SVD's. `earlier` holds the judgements of those before it."""

    def __init__(self, solution: Solution, earlier: list["Judgement"]) -> None:
        self.solution = solution
        self.earlier = earlier
        self.component = component = len(earlier)  # 0 for PC1
        self.settings = solution.runs[0].settings
        self.status = solution.status[:, component]
        self.found = solution.components[:, component]  # a unit vector w for each run
        self.record = solution.records[component] if solution.records else None

        # The target is the SVD's direction v, or a whole eigenspace where eigenvalues tie.
        self.target = Target([run.problem for run in solution.runs], component)
        # The error is the angle θ to it, from tan θ = ‖w − (v·w)v‖ / |v·w|.
        self.error = self.target.angle_to(self.found)
        self.is_close = self.error <= self.settings.agree_within_rad

        has_failed = np.isin(self.status, (DIVERGED, ERROR, SKIPPED))
        has_wrong_variance = gives_wrong_variance(solution, component, self.target)
        self.is_repeat = repeats_an_earlier_component(solution, component, self.target)
        self.agrees = self.is_close & ~has_failed & ~has_wrong_variance & ~self.is_repeat

    @property
    def is_troubled(self) -> Array:
        return np.asarray(~self.agrees | (self.status != CONVERGED))

    @cached_property
    def verdict(self) -> Array:
        verdict = np.where(self.agrees, AGREES, INACCURATE).astype(object)
        verdict[self.rival > 0] = WRONG_COMPONENT
        verdict[self.status == SKIPPED] = ""
        return verdict

    @cached_property
    def rival(self) -> Array:
        """The number of the eigenvector that a run has found in place of this one, or 0."""
        return self.target.rival_at(self.found, self.error)

    @cached_property
    def steps_to_agree(self) -> Array:
        """Steps until the error is within the tolerance *and stays there*. NaN if it never is."""
        if self.record is None:  # a direct solver takes no steps
            return np.where(self.is_close, 0, np.nan)

        largest_tangent = np.tan(min(self.settings.agree_within_rad, np.pi / 2))

        def is_far(iterates: Array, runs: Array) -> Array:
            return np.asarray(self.target.tangents(iterates, runs) > largest_tangent)

        steps = self.record.step_after_the_last(is_far)
        return np.asarray(np.where(self.is_close, steps, np.nan))

    @cached_property
    def convergence(self) -> Convergence:
        """The rate at which the error fell, as measured and as theory has it."""
        return Convergence(self.solution, self.component, self.target)
