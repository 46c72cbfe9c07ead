"""How one component's error fell: the rate that was measured, beside the one that was predicted."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import angle_between
from lab.engine.rates import fitting
from lab.engine.rates.jacobian import is_memoryless
from lab.engine.rates.swings import two_term_rates
from lab.engine.rates.theory import Prediction
from lab.engine.record import MARKS, Record
from lab.engine.reference import Target, lengths
from lab.engine.run import Run
from lab.engine.solution import Solution
from lab.objectives.common.derivatives import BEST_H

CLOSING_STEPS = 4  # an order above 1 shows only in a run's last steps


class Convergence:
    """Each array has an entry for each run. A direct solver takes no steps, and has NaN."""

    @np.errstate(all="ignore")
    def __init__(self, solution: Solution, component: int, target: Target) -> None:
        self.runs, self.component, self.target = solution.runs, component, target
        self.settings = self.runs[0].settings
        self.record = solution.records[component] if solution.records else _no_steps(self.runs)
        self.marks, self.exists = self.record.sample(MARKS, CLOSING_STEPS, ["iterates"])
        errors = target.angles(self.marks.iterates)
        # From here on, each run's own steps stand at the top of its column.
        self.steps, self.errors = fitting.closed_up(self.exists, self.marks.steps, errors)

        self.start = self.record.at_early_step(0)
        self.length = lengths(self.record.last.iterates)[0]
        self.growth = self.length / lengths(self.start.iterates)[0]
        self.gap = 1 - target.spectrum[1:].max(axis=0, initial=0) / target.spectrum[0]
        self.prediction = Prediction(solution, component, target, self.length)

    @cached_property
    @np.errstate(all="ignore")
    def fit(self) -> fitting.Measured:
        # Rounding in S turns a component by about 1e-16 over its gap, as a share of λ₁.
        floor = fitting.ROUNDING_FLOOR / np.fmin(self.gap * self.target.share_of_top * 3, 1)
        if self.settings.by_differences:
            floor = np.fmax(floor, fitting.DIFFERENCE_FLOOR)
        if self.settings.solver.sublinear:  # it can look straight for a while, but has no rate
            floor[:] = np.inf
        return fitting.fit_rates(self.steps, self.errors, floor)

    @cached_property
    @np.errstate(all="ignore")
    def measured_rate(self) -> Array:
        """Optimisers with a theory, and updates without memory, are measured part by part."""
        fit = self.fit
        if self._may_swing:
            seen = self.steps, self.errors, self._noise
            rate = two_term_rates(self.record, self.target, self.component, *seen)
            return np.where(np.isnan(rate), fit.rate, rate)
        fitted = np.flatnonzero(~np.isnan(fit.rate))
        has_parts = len(self.target.spectrum) > 2 and len(fitted)
        if not has_parts or not is_memoryless(self.runs[int(fitted[0])]):
            return fit.rate
        early, late = (self._iterates_at(steps) for steps in fit.span)
        rate = fit.rate.copy()
        for reference, runs in self.target.by_reference(fitted):
            splits = (reference.split(w[:, runs], self.component) for w in (early, late))
            before, after = (across / along for along, across in splits)
            steps = np.ptp(fit.span[:, runs], axis=0)
            rate[runs] = fitting.slowest_part(before, after, steps, fit.floor[runs] / 3)
        return np.where(rate < 1, rate, fit.rate)

    @property
    def _may_swing(self) -> bool:
        solver = self.settings.solver
        return solver.form.first == "objective" and solver.rate is not None

    @property
    def _noise(self) -> Array:
        """How far rounding can move the error in one step, in radians."""
        noise = np.asarray(1e-15 / self.target.share_of_top)
        if not self.settings.by_differences:
            return noise
        options = self.settings.options
        given = np.array([run.settings.options["h"] for run in self.runs], dtype=float)
        h = np.where(np.isnan(given), BEST_H[options["gradient"]], given / self.length)
        # A steady bias is mostly harmless, but the error must still be falling where it is read.
        bias = h if options["gradient"] == "forward" else h**2
        return np.asarray(np.maximum(noise / 4 / h, bias / 1e3))

    @np.errstate(all="ignore")
    def predicted_steps_to(self, angle: Array | float) -> Array:
        """Theory's steps from the start until the error is this small."""
        rate = self.prediction.rate
        start = np.tan(self.errors[0]) * (2 if self.settings.solver.rate_is_bound else 1)
        steps = np.ceil(np.log(angle / start) / np.log(rate))
        reachable = (rate < 1 - 1e-14) & (np.asarray(angle) > 0) & (start < 1e12)
        if self._starting_parts is not None:
            steps = fitting.steps_of_parts(*self._starting_parts, angle, most=steps)
        needed: Array = np.maximum(steps, start > angle)
        return np.where(reachable, needed, np.nan)

    @cached_property
    @np.errstate(all="ignore")
    def _starting_parts(self) -> tuple[Array, Array] | None:
        """The start's part along each lesser eigenvector, and the rate at which that part shrinks.

        Without memory, each part has a rate of its own, and the predicted rate is the slowest.
        """
        rate, spectrum = self.prediction.rate, self.target.spectrum
        solver = self.settings.solver
        if len(spectrum) <= 2 or not solver.rate or solver.rate_is_bound or not (rate < 1).any():
            return None
        if not is_memoryless(self.runs[int(np.argmax(rate < 1))]):
            return None
        parts = np.zeros_like(spectrum[1:])
        for reference, runs in self.target.by_reference(np.arange(len(self.runs))):
            along, across = reference.split(self.start.iterates[0][:, runs], self.component)
            parts[len(parts) - len(across) :, runs] = across / along
        # A part's factor is 1 − slope × its distance below the top eigenvalue. The slowest is the
        # next eigenvector's, unless the step is so long that the last one's overshoots more.
        distances = spectrum[0] - spectrum[1:]
        creeps = np.isclose(self.prediction.rate_towards_next, rate, rtol=1e-9)
        slope = np.where(creeps, (1 - rate) / distances[0], (1 + rate) / distances[-1])
        factors = np.minimum(np.abs(1 - slope * distances), rate)
        return np.where(self.target.unique, parts, np.inf), factors

    @cached_property
    @np.errstate(all="ignore")
    def predicted_steps(self) -> Array:
        """Until the residual reaches tol. Near the answer it is the angle times the gap."""
        return self.predicted_steps_to(self.settings.tol / self.gap)

    @np.errstate(all="ignore")
    def predicted_error(self, runs: Array, steps: Array) -> Array:
        """Theory gives a slope. Its line is pinned to the fitted stretch, or else to the start."""
        is_bound, rate = self.settings.solver.rate_is_bound, self.prediction.rate[runs]
        pinned = ~np.isnan(self.fit.anchor_step) & (not is_bound)
        anchor_step = np.where(pinned, self.fit.anchor_step, 0)
        anchor = np.where(pinned, self.fit.anchor_error, np.tan(self.errors[0]) * (1 + is_bound))
        predicted: Array = np.arctan(anchor[runs] * rate ** (steps - anchor_step[runs]))
        return np.where(np.isnan(rate) | self.has_unstable_length[runs], np.nan, predicted)

    @cached_property
    def has_unstable_length(self) -> Array:
        """Whether the length swings. Theory then says nothing of the angle, which may converge."""
        return np.asarray(self.prediction.length_matters & (self.prediction.rate > 1))

    @cached_property
    @np.errstate(all="ignore")
    def rises_and_falls(self) -> Array:
        """How often the error rose from one mark to the next, and fell, in the last 3 quarters."""
        is_late = self.steps[:-1] >= self.record.ends // 4
        rose = self.errors[1:] > self.errors[:-1] * (1 + 1e-9)
        fell = self.errors[1:] < self.errors[:-1] * (1 - 1e-9)
        return np.asarray(np.count_nonzero(np.stack([rose, fell]) & is_late, axis=1))

    @cached_property
    @np.errstate(all="ignore")
    def late_fall(self) -> Array:
        """The largest error in the last quarter, over the largest in the two quarters before."""
        share = self.steps / self.record.ends
        middle = np.where((share >= 0.25) & (share < 0.75), self.errors, np.nan)
        middle = np.fmax.reduce(middle, axis=0)
        last = np.fmax.reduce(np.where(share >= 0.75, self.errors, np.nan), axis=0)
        return np.asarray(last / np.where(np.isnan(middle), self.errors[0], middle))

    @cached_property
    @np.errstate(all="ignore")
    def last_turn(self) -> Array:
        """The largest angle between two of the closing iterates in a row."""
        closing = np.moveaxis(self.marks.iterates[-CLOSING_STEPS:], 1, -1)
        return np.asarray(np.fmax.reduce(angle_between(closing[1:], closing[:-1]), axis=0))

    @cached_property
    def is_counted(self) -> Array:
        """Whether all of a run's work with S was seen."""
        total = self.record.last.work[0, 0]
        # A solver that goes on improving without a product has copied S to somewhere unseen.
        is_unseen = (total == self.record.at_early_step(1).work[0, 0]) & (self.record.ends > 4)
        if is_unseen.any():
            is_unseen &= self.late_fall < 0.999
        return np.asarray(~is_unseen & ~np.isnan(total))

    def _iterates_at(self, steps: Array) -> Array:
        """Each run's iterate at its own one of the marks, as columns."""
        slots = ((self.marks.steps == steps) & self.exists).argmax(axis=0)
        return np.asarray(self.marks.iterates[slots, :, self.marks.runs].T)


def _no_steps(runs: Sequence[Run]) -> Record:
    return Record(len(runs), runs[0].problem.d, in_full_until=0)
