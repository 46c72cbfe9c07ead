"""Keeps the steps of a search as they come, and makes a trace of them at the end."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lab.core.arrays import Array
from lab.engine.trace import MARKS, RUNNING, Trace

IsClose = Callable[[Array, Array], Array]  # the judge's test: (runs, iterates) → near the answer?


@dataclass(frozen=True)
class Stretch:
    """Some steps in a row, measured, for the runs that are still in the batch."""

    runs: Array  # (live,): which ones
    steps: Array  # (count,)
    products: Array  # (count,)
    iterates: Array  # (d, count, live)
    variance: Array  # (count, live)
    residual: Array

    def only(self, chosen: Array) -> "Stretch":
        parts = (self.iterates[:, chosen], self.variance[chosen], self.residual[chosen])
        return Stretch(self.runs, self.steps[chosen], self.products[chosen], *parts)


class Log:
    """Records every step up to `dense_until`, and after that only the marks."""

    def __init__(self, start: Array, dense_until: float, is_close: IsClose | None) -> None:
        runs = start.shape[1]
        self.iterate = start.copy()  # each run's latest
        self.status = np.full(runs, RUNNING)
        self.message = np.full(runs, "", dtype=object)
        self._latest = np.zeros((4, runs))  # step, products, variance, residual
        self._last_far = np.full(runs, -1)
        self._dense_until, self._is_close = dense_until, is_close
        self._stretches: list[Stretch] = []

    def add(self, stretch: Stretch, moved: Array, last: Array) -> None:
        """The stretch's columns `moved` took its steps, each up to its index in `last`."""
        steps, runs = stretch.steps, stretch.runs[moved]
        is_mark = MARKS[np.searchsorted(MARKS, steps)] == steps
        self._stretches.append(stretch if steps[-1] <= self._dense_until else stretch.only(is_mark))
        self.iterate[:, runs] = stretch.iterates[:, last, moved]
        measured = stretch.variance[last, moved], stretch.residual[last, moved]
        self._latest[:, runs] = steps[last], stretch.products[last], *measured
        if self._is_close is not None and len(moved):
            self._note_last_far(self._is_close, stretch, moved, last)

    def _note_last_far(
        self, is_close: IsClose, stretch: Stretch, moved: Array, last: Array
    ) -> None:
        """Passing through the answer does not count, so look back only from a close ending."""
        steps, runs = stretch.steps, stretch.runs[moved]
        near = is_close(runs, self.iterate[:, np.newaxis, runs])[0]
        self._last_far[runs[~near]] = steps[last[~near]]
        if near.any():
            far = ~is_close(runs[near], stretch.iterates.take(moved[near], axis=2))
            far &= np.arange(len(steps))[:, np.newaxis] < last[near]
            latest = np.where(far, steps[:, np.newaxis], -1).max(axis=0)
            self._last_far[runs[near]] = np.maximum(self._last_far[runs[near]], latest)

    def trace(self) -> Trace:
        slots = sum(len(stretch.steps) for stretch in self._stretches) + 1
        d, runs = self.iterate.shape
        numbers, iterate = np.full((4, slots, runs), np.nan), np.full((d, slots, runs), np.nan)
        step, products, variance, residual = numbers
        top = 0
        for stretch in self._stretches:
            rows, live = slice(top, top := top + len(stretch.steps)), stretch.runs
            step[rows], products[rows] = stretch.steps[:, None], stretch.products[:, None]
            variance[rows, live], residual[rows, live] = stretch.variance, stretch.residual
            iterate[:, rows, live] = stretch.iterates
        numbers[:, -1], iterate[:, -1] = self._latest, self.iterate
        last_far = self._last_far if self._is_close else np.full(runs, np.nan)
        measured = (iterate, variance, residual, products)
        return Trace(step.astype(int), *measured, self.status, self.message, last_far)
