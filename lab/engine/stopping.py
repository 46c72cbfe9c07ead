"""When to stop: a run has converged, is stuck, or has used all its steps."""

from collections import deque
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.engine.settings import Settings
from lab.engine.status import CONVERGED, DIVERGED, MAX_STEPS, RUNNING, STALLED

NOISY_STEPS = 1000  # until then, noise can carry a sublinear solver over any eigenvector
REVIEW_EVERY = 64  # steps between two looks at whether a run is stuck
FROZEN = 1e-15  # rad: no more than rounding
JUMPING = 1e-3  # rad a step: smaller jitter is a noise floor, not instability


class StoppingRule:
    """One run's rule. It remembers the best values so far, and when they last improved."""

    def __init__(self, settings: Settings, start: Array) -> None:
        self.settings = settings
        self.previous = self.last_reviewed = start
        self.last_drift: Any = np.inf
        self.recent: deque[tuple[float, float]] = deque(maxlen=REVIEW_EVERY // 2)
        self.best_residual: Any = np.inf
        self.best_peak: Any = np.inf
        self.best_variance: Any = 0.0
        self.improved_at: Any = 0

    def check(self, step: int, w: Array, variance: float, residual: float) -> int:
        """The status of the run after this step."""
        if residual <= self.tolerance(step):
            return CONVERGED
        self.recent.append((variance, residual))
        status = RUNNING
        if is_review(step):
            variances, residuals = np.array(self.recent)[-(step // 2) :].T
            status = int(self.review(step, w, self.previous, variances, residuals))
        self.previous = w
        if status == RUNNING and step == self.settings.max_steps:
            return MAX_STEPS
        return status

    def tolerance(self, step: int) -> float:
        """The residual that counts as converged at this step. A negative one is never reached."""
        tol = self.settings.tol
        if tol == 0:
            return -np.inf
        if self.settings.solver.sublinear and step < NOISY_STEPS:
            return min(tol, 1e-12)
        return tol

    def review(
        self, step: int, w: Array, previous: Array, variances: Array, residuals: Array
    ) -> Any:
        """STALLED, DIVERGED or RUNNING. There is no `if` on w, so a whole batch can share it."""
        improved = self._has_improved(variances, residuals)
        self.improved_at = np.where(improved, step, self.improved_at)

        jump = sine_between(w, previous)
        drift = sine_between(w, self.last_reviewed)
        # A run on its way somewhere drifts about as far as its jumps add up to, or ever faster.
        wandering = (drift <= jump * REVIEW_EVERY / 4) & (drift <= 2 * self.last_drift + jump)
        self.last_reviewed, self.last_drift = w, drift

        frozen = (jump <= FROZEN) & (drift <= FROZEN) & ~improved
        # The longer it took to make its last improvement, the longer we wait for the next.
        hopeless = step >= self.improved_at + np.maximum(self.improved_at, 2 * REVIEW_EVERY)
        stuck = wandering & hopeless & (not self.settings.may_be_noisy)
        # Among tied eigenvalues w may jump freely, with no residual.
        unstable = stuck & (jump > JUMPING) & (residuals[-1] > 1e-6)
        stalled = (stuck | frozen) & (self.settings.tol > 0)
        return np.where(unstable, DIVERGED, np.where(stalled, STALLED, RUNNING))

    def _has_improved(self, variances: Array, residuals: Array) -> Any:
        highest, lowest, peak = variances.max(), residuals.min(), residuals.max()
        has_climbed = highest > self.best_variance * (1 + 1e-12)
        has_fallen = lowest < self.best_residual * (1 - 1e-6)
        # With momentum w swings through the answer, and one lucky step is hard to beat.
        swings_less = peak < 0.8 * self.best_peak
        self.best_variance = np.fmax(self.best_variance, highest)
        self.best_residual = np.fmin(self.best_residual, lowest)
        self.best_peak = np.where(swings_less, peak, self.best_peak)
        return has_climbed | has_fallen | swings_less


def is_review(step: int) -> bool:
    return step == REVIEW_EVERY // 2 or (step > 0 and step % REVIEW_EVERY == 0)


def sine_between(a: Array, b: Array) -> Any:
    a = a / np.linalg.norm(a)
    b = b / np.linalg.norm(b)
    return np.linalg.norm(a - (a * b).sum() * b)
