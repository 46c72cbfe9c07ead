"""When a run has got stuck. Nothing here knows the answer."""

import numpy as np

from lab.core.arrays import Array
from lab.engine.trace import DIVERGED, RUNNING, STALLED
from lab.solvers.toolkit import dot, norm

FROZEN = 1e-15  # rad: no more than rounding
JUMPING = 1e-3  # rad a step: smaller jitter is a noise floor, not instability
PATIENCE = 64  # steps without progress; it grows with the length of the run


class Progress:
    """Remembers each run's best residual and variance, and when either last improved."""

    def __init__(self, runs: int, stochastic: bool) -> None:
        self._stochastic = stochastic
        self._residual = np.full(runs, np.inf)
        self._variance = np.zeros(runs)
        self._improved = np.zeros(runs, dtype=int)

    def check(self, runs: Array, step: int, unit: Array, variance: Array, residual: Array) -> Array:
        """STALLED, DIVERGED or RUNNING for each run, given its latest stretch of steps."""
        lowest, highest = residual.min(axis=0), variance.max(axis=0)
        better = (lowest < self._residual[runs] * (1 - 1e-6)) | (
            highest > self._variance[runs] * (1 + 1e-12)
        )
        self._residual[runs] = np.fmin(self._residual[runs], lowest)
        self._variance[runs] = np.fmax(self._variance[runs], highest)
        self._improved[runs[better]] = step
        if step < 16 or better.all() or len(residual) < 2:
            return np.full(len(runs), RUNNING)

        jump, drift = _apart(unit[:, -1], unit[:, -2]), _apart(unit[:, -1], unit[:, 0])
        frozen = np.maximum(jump, drift) <= FROZEN
        # A run on its way somewhere, however slowly, drifts about as far as its jumps add up to.
        wandering = drift < jump * len(residual) / 4
        hopeless = step >= self._improved[runs] + np.maximum(PATIENCE, self._improved[runs])
        stuck = wandering & hopeless & (not self._stochastic)
        # Among tied eigenvalues w may jump freely, with no residual.
        unstable = (jump > JUMPING) & (residual[-1] > 1e-6)
        return np.select(
            [stuck & unstable, (stuck | frozen) & ~better], [DIVERGED, STALLED], RUNNING
        )


def _apart(a: Array, b: Array) -> Array:
    """The sine of the angle between unit vectors."""
    return np.asarray(norm(a - dot(a, b) * b))
