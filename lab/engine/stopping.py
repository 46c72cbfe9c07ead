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
        self.previous = start
        self.reviewed = deque([start] * 3, maxlen=3)  # the iterates at the last three reviews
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
            if not self.review(step, w, variances, residuals):
                status = int(self.status_without_progress(step, self.previous, residual))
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

    # These two have no `if` on w, so that a whole batch can share them.

    def review(self, step: int, w: Array, variances: Array, residuals: Array) -> Any:
        """Whether the recent steps were better than any before."""
        highest, lowest, peak = variances.max(), residuals.min(), residuals.max()
        has_climbed = highest > self.best_variance * (1 + 1e-12)
        has_fallen = lowest < self.best_residual * (1 - 1e-6)
        # With momentum w swings through the answer, and one lucky step is hard to beat.
        swings_less = peak < 0.8 * self.best_peak
        improved = has_climbed | has_fallen | swings_less

        self.best_variance = np.fmax(self.best_variance, highest)
        self.best_residual = np.fmin(self.best_residual, lowest)
        self.best_peak = np.where(swings_less, peak, self.best_peak)
        self.improved_at = np.where(improved, step, self.improved_at)
        self.reviewed.append(w)
        return improved

    def status_without_progress(self, step: int, previous: Array, residual: Any) -> Any:
        """STALLED, DIVERGED or RUNNING, straight after a review."""
        older, old, w = self.reviewed
        jump, drift = sine_between(w, previous), sine_between(w, old)
        frozen = (jump <= FROZEN) & (drift <= FROZEN) & (self.improved_at < step)
        # A run on its way somewhere drifts about as far as its jumps add up to, or ever faster.
        is_speeding_up = drift > 2 * sine_between(old, older) + jump
        wandering = (drift <= jump * REVIEW_EVERY / 4) & ~is_speeding_up
        # The longer it took to make its last improvement, the longer we wait for the next.
        hopeless = step >= self.improved_at + np.maximum(self.improved_at, 2 * REVIEW_EVERY)
        stuck = wandering & hopeless & (not self.settings.may_be_noisy)

        # Among tied eigenvalues w may jump freely, with no residual.
        unstable = stuck & (jump > JUMPING) & (residual > 1e-6)
        stalled = (stuck | frozen) & (self.settings.tol > 0)
        return np.where(unstable, DIVERGED, np.where(stalled, STALLED, RUNNING))


def is_review(step: int) -> bool:
    return step == REVIEW_EVERY // 2 or (step > 0 and step % REVIEW_EVERY == 0)


def sine_between(a: Array, b: Array) -> Any:
    a = a / np.linalg.norm(a)
    b = b / np.linalg.norm(b)
    return np.linalg.norm(a - (a * b).sum() * b)
