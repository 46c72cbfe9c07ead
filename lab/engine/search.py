"""The loop that every iterative solver shares: step, measure, stop, record.

Iterates are taken a stretch at a time and measured together, which costs far less than one by
one. A run still ends at the very step that met the rule; later ones are thrown away.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lab.core.arrays import Array
from lab.engine.log import Log, Stretch
from lab.engine.operators import MAX_BATCHED_SIDE
from lab.engine.stepper import Stepper
from lab.engine.stopping import Progress
from lab.engine.trace import CONVERGED, DIVERGED, MAX_STEPS, RUNNING, Trace
from lab.solvers.registry import Solver
from lab.solvers.toolkit import dot, norm

LONGEST_STRETCH = 64
SHORTEST = 1e-130  # below this, the squares of an iterate's small parts underflow
NOISY_STEPS = 1000  # until then, noise can carry a sublinear solver over any eigenvector


@dataclass(frozen=True)
class Search:
    """One component's search, in each column of `start`."""

    solver: Solver
    start: Array  # (d, columns)
    begin: Callable[[Array, Array, float], Stepper]  # columns, from, products
    needless: Array  # columns with nothing to search for
    tol: float
    max_steps: int
    log: Log

    def run(self) -> Trace:
        log, progress = self.log, Progress(len(self.needless), self.solver.stochastic)
        live = self._padded(np.arange(len(self.needless)))
        stepper = self.begin(live, self.start.take(live, axis=1), 0)
        iterates, step = self.start.take(live, axis=1)[:, np.newaxis], 0
        products = np.array([np.nan if self.solver.plain else 0.0])
        # A generator cannot drop finished runs, so it is begun afresh when only this share is left.
        worth_restarting = 0.75 if self.solver.memoryless else 0.25

        while True:
            if len(products):
                steps = np.arange(step + 1 - len(products), step + 1)
                unit, variance, residual = self._measure(iterates, stepper.S.uncounted(iterates))
                stretch = Stretch(live, steps, products, iterates, variance, residual)
                self._absorb(stretch, unit, progress)
            running = log.status == RUNNING
            if stepper.status != RUNNING or step == self.max_steps or not running.any():
                log.status[running] = MAX_STEPS if stepper.status == RUNNING else stepper.status
                log.message[running] = stepper.message
                return log.trace()
            if self.solver.batched and max(running.sum(), 32) <= worth_restarting * len(live):
                live = self._padded(np.flatnonzero(running))
                stepper = self._resume(live, step, products[-1])
            count = min(self._stretch_length(step, products[-1]), self.max_steps - step)
            iterates, products = stepper.take(count)
            step += len(products)

    def _measure(self, iterates: Array, images: Array) -> tuple[Array, Array, Array]:
        """Each iterate at unit length, its variance σ², and its residual ‖Sw − σ²w‖/σ²."""
        length = norm(iterates)
        length[length < SHORTEST] = np.nan
        w, Sw = iterates / length, images / length
        variance = dot(w, Sw)
        # A block is not deflated, so its small components carry the rounding of its largest.
        floor = 3e-6 * variance.max(axis=1, keepdims=True) if self.solver.kind == "block" else 0
        return w, variance, norm(Sw - variance * w) / np.maximum(variance, floor)

    def _stretch_length(self, step: int, products: float) -> int:
        """Long enough to share the cost of measuring, short enough to waste few steps."""
        # Measuring a stretch reads all of a large S, which alone costs about five products.
        cheap_steps = len(self.start) > MAX_BATCHED_SIDE and 0 < products < 2 * step
        return min(max(step // 6, 20 if cheap_steps else 4), LONGEST_STRETCH)

    def _resume(self, live: Array, step: int, used: float) -> Stepper:
        if self.solver.memoryless:
            return self.begin(live, self.log.iterate.take(live, axis=1), used)
        stepper = self.begin(live, self.start.take(live, axis=1), 0)
        for done in range(0, step, LONGEST_STRETCH):
            stepper.take(min(LONGEST_STRETCH, step - done))
        return stepper

    def _padded(self, columns: Array) -> Array:
        # NumPy sums a lone column in another order, so a run alone would round differently.
        return np.repeat(columns, 2) if self.solver.batched and len(columns) == 1 else columns

    def _absorb(self, stretch: Stretch, unit: Array, progress: Progress) -> None:
        """End the runs that this stretch finishes, and record it."""
        converged, broken, status = self._apply_rules(stretch, unit, progress)
        stops = converged | broken
        stopped = np.flatnonzero(stops.any(axis=0))
        first = stops[:, stopped].argmax(axis=0)
        blew_up = broken[first, stopped]
        status[stopped] = np.where(blew_up, DIVERGED, CONVERGED)
        last = np.full(len(status), len(stretch.steps) - 1)
        last[stopped] = first - blew_up  # the last finite iterate is kept as the answer

        log, live = self.log, stretch.runs
        running = log.status[live] == RUNNING
        log.status[live[running]] = status[running]
        log.message[live[stopped[blew_up & running[stopped]]]] = "not finite"
        moved = np.flatnonzero(running & (last >= 0))
        log.add(stretch, moved, last[moved])

    def _apply_rules(self, stretch: Stretch, unit: Array, progress: Progress) -> tuple[Array, ...]:
        """Which iterates have converged, which are not finite, and which runs are stuck."""
        steps, residual = stretch.steps, stretch.residual
        broken = ~np.isfinite(stretch.variance) | ~unit.any(axis=0)  # too long a w becomes zeros
        converged = residual <= (self.tol or -1)
        if self.solver.sublinear and steps[0] < NOISY_STEPS:
            converged &= residual <= 1e-12
        if steps[0] == 0:
            converged |= self.needless[stretch.runs]
        status = progress.check(stretch.runs, steps[-1], unit, stretch.variance, residual)
        if self.tol == 0:
            status[status != DIVERGED] = RUNNING
        if self.solver.kind == "block":  # its components end together, or are not orthogonal
            converged[:] = converged.all(axis=1, keepdims=True)
            broken[:] = broken.any(axis=1, keepdims=True)
            all_stuck = (status[residual[-1] > self.tol] != RUNNING).all()
            status[:] = status.max() if all_stuck else RUNNING
        return converged, broken, status
