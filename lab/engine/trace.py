"""What the driver records of one component, for each run of a batch."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from lab.core.arrays import Array

# From best to worst: a fit of several components reports the worst.
STATUSES = ("converged", "max_steps", "stalled", "diverged", "error", "skipped")
CONVERGED, MAX_STEPS, STALLED, DIVERGED, ERROR, SKIPPED = range(len(STATUSES))
RUNNING = -1

# Every early step, then six to each doubling. A batch's rates are fitted on these, so that they
# do not depend on how much else was recorded.
MARKS = np.array([*range(16), *(round(2 ** (sixth / 6)) for sixth in range(24, 180))])


@dataclass
class Trace:
    """A slot for each recorded step, and a last one for where each run ended.

    The runs are the last axis. Slots past a run's end are not `filled`.
    """

    step: Array  # (slots, runs)
    iterate: Array  # (d, slots, runs), as the solver yielded it
    variance: Array  # (slots, runs), in working units
    residual: Array
    products: Array
    status: Array  # (runs,): an index into STATUSES
    message: Array  # (runs,): what the driver saw, if a run ended oddly
    last_far: Array  # (runs,): the last step that was far from the answer; NaN if nobody watched

    @property
    def filled(self) -> Array:
        filled: Array = self.step < self.step[-1]
        filled[-1] = True
        return filled

    def of_run(self, run: int) -> "Trace":
        return Trace(*(getattr(self, part.name)[..., run : run + 1] for part in fields(self)))

    @classmethod
    def at_once(cls, vectors: Array, variance: Array, status: Any, message: Any) -> "Trace":
        """The trace of runs that take no steps."""
        runs = len(variance)
        nothing = np.full((1, runs), np.nan)
        return cls(
            step=np.zeros((1, runs), dtype=int),
            iterate=vectors[:, np.newaxis],
            variance=variance[np.newaxis],
            residual=nothing,
            products=nothing,
            status=np.full(runs, status),
            message=np.full(runs, message, dtype=object),
            last_far=nothing[0],
        )
