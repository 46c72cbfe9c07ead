"""The judge comes afterwards. It alone knows the right answer, which it takes from the SVD.

It asks three things of a run: how far off it ended, whether that is near enough, and how fast
it got there. Every array here has an entry for each run, so that a sweep is judged in one go.
"""

from functools import cached_property

import numpy as np

from lab.core.arrays import EPS, Array
from lab.engine.rates.convergence import Convergence
from lab.engine.record import MARKS
from lab.engine.reference import Target
from lab.engine.solution import Solution
from lab.engine.status import CONVERGED, DIVERGED, SKIPPED

VERDICTS = AGREES, INACCURATE, WRONG_COMPONENT = "agrees", "inaccurate", "wrong_component"
ON_ANOTHER = 0.01  # rad: this near another eigenvector, a run has found that one


def judge(solution: Solution) -> list["Judgement"]:
    """A judgement for each component, first to last."""
    judgements: list[Judgement] = []
    for component in range(solution.runs[0].k):
        judgements.append(Judgement(solution, component, judgements[-1] if judgements else None))
    return judgements


class Judgement:
    """One component of each run, beside the SVD's. `component` counts from 0."""

    @np.errstate(all="ignore")
    def __init__(self, solution: Solution, component: int, earlier: "Judgement | None") -> None:
        self.solution, self.component = solution, component
        self.settings = solution.runs[0].settings
        self.status = solution.status[:, component]
        self.found = solution.components[:, component]
        self.record = solution.records[component] if solution.records else None

        # Where eigenvalues tie, the target is their whole eigenspace.
        self.target = Target([run.problem for run in solution.runs], component)
        self.error = self.target.angles(self.found.T[np.newaxis])[0]
        self.inherited_error: Array = np.zeros(len(self.error))
        if earlier:
            self.inherited_error = np.fmax(earlier.inherited_error, earlier.error)

        is_close = self.error <= self.settings.agree_within_rad
        has_answer = self.status < DIVERGED
        self.agrees = has_answer & is_close & ~self.has_wrong_variance & ~self.repeats_another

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
    def has_wrong_variance(self) -> Array:
        """Whether the solver gave a variance of its own, which is not the eigenvalue."""
        eigenvalue = self.target.spectrum[0]
        claimed = self.solution.variances[:, self.component]
        # Dividing by n in place of n − 1 is off by 1/n, and must not pass.
        share = min(self.settings.agree_within_rad, 0.5 / self.solution.runs[0].problem.n)
        largest = np.array([each.eigenvalues[0] for each in self.target.references])
        tolerance = share * eigenvalue + 100 * EPS * largest[self.target.which]
        is_right = np.abs(claimed - eigenvalue) <= tolerance
        return np.asarray(self.solution.is_claimed[:, self.component] & ~is_right)

    @cached_property
    def repeats_another(self) -> Array:
        """In an eigenspace any direction is right, but not the same one twice."""
        if self.target.unique.all():
            return ~self.target.unique
        earlier = self.solution.components[:, : self.component]
        overlaps = np.abs(np.einsum("rkd,rd->rk", earlier, self.found)).max(axis=1, initial=0)
        return np.asarray(~self.target.unique & (overlaps > 2 * self.settings.agree_within_rad))

    @cached_property
    def nearest(self) -> Array:
        """The number of the eigenvector that each run ended nearest to. NaN if it has no answer."""
        nearest = np.where(np.isnan(self.error), np.nan, self.component + 1)
        for reference, runs in self.target.by_reference(np.flatnonzero(self.error >= np.pi / 4)):
            nearest[runs] = np.abs(self.found[runs] @ reference.axes.T).argmax(axis=1) + 1
        return nearest

    @cached_property
    def rival(self) -> Array:
        """The number of the eigenvector that a run has found in place of this one, or 0."""
        rival = np.zeros(len(self.error), dtype=int)
        far = self.error > np.pi / 2 - ON_ANOTHER
        for number in np.unique(self.nearest[far]).astype(int).tolist():
            runs = np.flatnonzero(far & (self.nearest == number))
            other = Target([self.solution.runs[run].problem for run in runs.tolist()], number - 1)
            angles = other.angles(self.found[runs].T[np.newaxis])[0]
            rival[runs[angles < ON_ANOTHER]] = number
        return rival

    @cached_property
    @np.errstate(all="ignore")
    def steps_to_agree(self) -> Array:
        """Steps until the error is within the tolerance *and stays there*. NaN if it never is."""
        ends_close = self.error <= self.settings.agree_within_rad
        if self.record is None:
            return np.where(ends_close, 0, np.nan)

        largest_tangent = np.tan(min(self.settings.agree_within_rad, np.pi / 2))
        last_far = np.full(len(self.error), -1)
        for stretch in self.record.stretches:
            steps, runs = stretch.steps[:, np.newaxis], stretch.runs
            far = self.target.tangents(stretch.iterates, runs) > largest_tangent
            far &= steps <= self.record.ends[runs]
            last_far[runs] = np.maximum(last_far[runs], np.where(far, steps, -1).max(axis=0))

        # Very late in a long run, only the marks were kept.
        next_mark = MARKS[np.searchsorted(MARKS, last_far + 1)]
        following = np.where(last_far < self.record.in_full_until, last_far + 1, next_mark)
        return np.where(ends_close, np.minimum(following, self.record.ends), np.nan)

    @cached_property
    def convergence(self) -> Convergence:
        """The rate at which the error fell, as measured and as theory has it."""
        return Convergence(self.solution, self.component, self.target)
