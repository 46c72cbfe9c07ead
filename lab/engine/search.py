"""The loop that every iterative solver shares: step, measure, record, stop.

Iterates are taken a stretch at a time and measured together, which costs far less than one by
one. A run still ends at the very step that met the rule; later ones are thrown away.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lab.core.arrays import Array
from lab.engine.stepper import Stepper
from lab.engine.stopping import Progress
from lab.engine.trace import CONVERGED, DIVERGED, MARKS, MAX_STEPS, RUNNING, Trace
from lab.solvers.registry import Solver
from lab.solvers.toolkit import norm

MAX_RECORDED_CELLS = 20_000_000  # past this, only the marks are recorded
NOISY_STEPS = 1000  # until then, noise can carry a sublinear solver over any eigenvector
Measure = Callable[[Array], tuple[Array, Array]]  # unit iterates → variances and residuals


@dataclass(frozen=True)
class Search:
    """One component's search, in each column of `start`."""

    solver: Solver
    start: Array  # (d, columns)
    begin: Callable[[Array, Array, float], tuple[Stepper, Measure]]  # columns, from, products
    needless: Array  # columns with nothing to search for
    tol: float
    max_steps: int
    every_step: bool
    is_close: Callable[[Array, Array], Array] | None  # the judge's test, for `Trace.settled`

    def run(self) -> Trace:
        log = _Log(self.start)
        progress = Progress(len(self.needless), self.solver.stochastic)
        live = self._padded(np.arange(len(self.needless)))
        stepper, measure = self.begin(live, self.start.take(live, axis=1), 0)
        iterates, products, step = self.start.take(live, axis=1)[:, np.newaxis], np.zeros(1), 0

        while True:
            if len(products):
                steps = np.arange(step + 1 - len(products), step + 1)
                self._absorb(log, progress, live, steps, iterates, products, measure)
            running = log.status == RUNNING
            if stepper.status != RUNNING or step == self.max_steps or not running.any():
                log.status[running] = MAX_STEPS if stepper.status == RUNNING else stepper.status
                log.message[running] = stepper.message
                return log.trace()
            if self.solver.batched and max(running.sum(), 32) <= len(live) * self._worth_keeping:
                live = self._padded(np.flatnonzero(running))
                stepper, measure = self._resume(live, log, step, products[-1])
            iterates, products = stepper.take(min(max(step // 6, 4), 64, self.max_steps - step))
            step += len(products)

    @property
    def _worth_keeping(self) -> float:
        """A generator cannot drop finished runs, so it is begun afresh at this share of them."""
        return 0.75 if self.solver.memoryless else 0.25

    def _resume(self, live: Array, log: "_Log", step: int, used: float) -> tuple[Stepper, Measure]:
        if self.solver.memoryless:
            return self.begin(live, log.iterate.take(live, axis=1), used)
        stepper, measure = self.begin(live, self.start.take(live, axis=1), 0)
        for done in range(0, step, 64):
            stepper.take(min(64, step - done))
        return stepper, measure

    def _padded(self, columns: Array) -> Array:
        # NumPy sums a lone column in another order, so a run alone would round differently.
        return np.repeat(columns, 2) if self.solver.batched and len(columns) == 1 else columns

    def _absorb(
        self,
        log: "_Log",
        progress: Progress,
        live: Array,
        steps: Array,
        iterates: Array,
        products: Array,
        measure: Measure,
    ) -> None:
        """Record one stretch of iterates, and end the runs that it finishes."""
        length = norm(iterates)
        unit = iterates / length
        variance, residual = measure(unit)
        broken = ~((length > 0) & (length < np.inf))
        converged = residual <= (self.tol or -1)
        if self.solver.sublinear and steps[0] < NOISY_STEPS:
            converged &= residual <= 1e-12
        if steps[0] == 0:
            converged |= self.needless[live]
        status = progress.check(live, steps[-1], unit, variance, residual)
        if self.tol == 0:
            status[status != DIVERGED] = RUNNING
        if self.solver.kind == "block":  # its components end together, or are not orthogonal
            converged[:] = converged.all(axis=1, keepdims=True)
            broken[:] = broken.any(axis=1, keepdims=True)
            status[:] = (
                status.max() if (status[residual[-1] > self.tol] != RUNNING).all() else RUNNING
            )

        stops = converged | broken
        last = np.full(len(live), len(steps) - 1)
        stopped = np.flatnonzero(stops.any(axis=0))
        first = stops[:, stopped].argmax(axis=0)
        blew_up = broken[first, stopped]
        last[stopped] = first - blew_up  # the last finite iterate is kept as the answer
        status[stopped] = np.where(blew_up, DIVERGED, CONVERGED)

        running = log.status[live] == RUNNING
        log.status[live[running]] = status[running]
        log.message[live[stopped[blew_up & running[stopped]]]] = "not finite"
        moved = np.flatnonzero(running & (last >= 0))
        dense = self.every_step and steps[-1] * self.start.size < MAX_RECORDED_CELLS
        slots = slice(None) if dense else MARKS[np.searchsorted(MARKS, steps)] == steps
        log.add(live, steps, slots, moved, last[moved], iterates, variance, residual, products)
        if self.is_close is not None:
            log.track_settling(self.is_close, live, steps, moved, last[moved], unit)


class _Log:
    """The recorded steps, and the latest state of each run."""

    def __init__(self, start: Array) -> None:
        self.iterate = start.copy()
        runs = start.shape[1]
        self.status = np.full(runs, RUNNING)
        self.message = np.full(runs, "", dtype=object)
        self._latest = np.zeros((4, runs))  # step, products, variance, residual
        self._last_far = np.full(runs, -1)
        self._watched = False
        self._stretches: list[tuple[Array, ...]] = []

    def add(
        self,
        live: Array,
        steps: Array,
        slots: Array | slice,
        moved: Array,
        last: Array,
        iterates: Array,
        variance: Array,
        residual: Array,
        products: Array,
    ) -> None:
        kept = (steps[slots], products[slots], iterates[:, slots], variance[slots], residual[slots])
        self._stretches.append((live, *kept))
        runs = live[moved]
        self.iterate[:, runs] = iterates[:, last, moved]
        self._latest[:, runs] = (
            steps[last],
            products[last],
            variance[last, moved],
            residual[last, moved],
        )

    def track_settling(
        self,
        is_close: Callable[[Array, Array], Array],
        live: Array,
        steps: Array,
        moved: Array,
        last: Array,
        unit: Array,
    ) -> None:
        """Note each run's last step far from the answer. Passing through it does not count."""
        self._watched = True
        near = is_close(live[moved], unit[:, last, moved][:, np.newaxis])[0]
        self._last_far[live[moved[~near]]] = steps[last[~near]]
        if near.any():
            runs = live[moved[near]]
            far = ~is_close(runs, unit.take(moved[near], axis=2))
            far &= np.arange(len(steps))[:, np.newaxis] < last[near]
            latest = np.where(far, steps[:, np.newaxis], -1).max(axis=0)
            self._last_far[runs] = np.maximum(self._last_far[runs], latest)

    def trace(self) -> Trace:
        slots = sum(len(stretch[1]) for stretch in self._stretches) + 1
        d, runs = self.iterate.shape
        numbers, iterate = np.full((4, slots, runs), np.nan), np.full((d, slots, runs), np.nan)
        top = 0
        for live, steps, products, iterates, variance, residual in self._stretches:
            rows = slice(top, top := top + len(steps))
            numbers[0, rows], numbers[1, rows] = steps[:, np.newaxis], products[:, np.newaxis]
            numbers[2][rows, live], numbers[3][rows, live] = variance, residual
            iterate[:, rows, live] = iterates
        numbers[:, -1], iterate[:, -1] = self._latest, self.iterate
        step, products, variance, residual = numbers
        stayed = self._watched & (self._last_far < step[-1])
        settled = np.where(stayed, self._last_far + 1, np.nan)
        return Trace(
            step.astype(int),
            iterate,
            variance,
            residual,
            products,
            self.status,
            self.message,
            settled,
        )
