"""What is kept of the search for one component: one run's path, and a record of many."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.tally import Tally
from lab.engine.status import RUNNING

# Every early step, then six to each doubling. Rates are fitted on these, so that they do not
# depend on how much else was kept.
MARKS = np.array([*range(16), *(round(2 ** (sixth / 6)) for sixth in range(24, 180))])
_MARKS = frozenset(MARKS.tolist())
MOST_STEPS, MOST_NUMBERS = 200_000, 10_000_000  # that one run keeps in full
MEASURED = ("iterates", "variance", "residual", "work")


def steps_kept_in_full(d: int, k: int) -> int:
    """Past this step only the marks are kept, and the last step."""
    return min(MOST_STEPS, MOST_NUMBERS // (d * k))


class Path:
    """One run's steps, as the loop records them."""

    def __init__(self, in_full_until: int) -> None:
        self._in_full_until = in_full_until
        self.rows: list[tuple[Any, ...]] = []  # step, iterate, variance, residual, work
        self.last: tuple[Any, ...] = ()
        self.status, self.message = RUNNING, ""

    def record(self, step: int, w: Array, variance: float, residual: float, tally: Tally) -> None:
        self.last = (step, w, variance, residual, tally.read())
        if step <= self._in_full_until or step in _MARKS:
            self.rows.append(self.last)

    @property
    def iterates(self) -> list[Array]:
        return [row[1] for row in self.rows]

    def end(self, status: int, message: str = "") -> None:
        self.status, self.message = status, message


@dataclass(frozen=True)
class Stretch:
    """Some steps of some runs. In every array the steps come first and the runs last."""

    runs: Array  # their places in the record
    steps: Array  # (steps,), or (steps, runs) where they differ between the runs
    iterates: Array  # (steps, d, runs), as the solver yielded them
    variance: Array  # in working units
    residual: Array
    work: Array  # (steps, 3, runs): what `Tally.read` gave

    @classmethod
    def empty(cls, runs: Array, steps: Array, d: int, names: Sequence[str] = MEASURED) -> "Stretch":
        """All NaN. Only the named arrays can be written to, and only they take up memory."""
        arrays = {}
        for name, inner in zip(MEASURED, [(d,), (), (), (3,)], strict=True):
            shape = (len(steps), *inner, len(runs))
            arrays[name] = (
                np.full(shape, np.nan) if name in names else np.broadcast_to(np.nan, shape)
            )
        return cls(runs, steps, **arrays)

    @property
    def writable(self) -> list[str]:
        return [name for name in MEASURED if getattr(self, name).flags.writeable]

    @classmethod
    def of_rows(cls, runs: Array, rows: Sequence[Sequence[tuple[Any, ...]]]) -> "Stretch":
        """From each run's rows in a `Path`. Shorter paths are filled up with NaN."""
        longest = max(rows, key=len)
        stretch = cls.empty(runs, np.array([row[0] for row in longest]), longest[0][1].size)
        for column, own in enumerate(rows):
            _, iterates, *numbers = zip(*own, strict=True)
            values = np.array(iterates).reshape(len(own), -1), *numbers
            for name, part in zip(MEASURED, values, strict=True):
                getattr(stretch, name)[: len(own), ..., column] = part
        return stretch

    def of_steps(self, chosen: Array | slice) -> "Stretch":
        return Stretch(self.runs, self.steps[chosen], *(getattr(self, n)[chosen] for n in MEASURED))

    def of_runs(self, chosen: Array) -> "Stretch":
        if chosen.all():
            return self
        arrays = (getattr(self, name).compress(chosen, axis=-1) for name in MEASURED)
        return Stretch(self.runs[chosen], self.steps, *arrays)

    def copy_from(self, other: "Stretch", rows: Any, columns: Array, to_rows: Any) -> None:
        """Copy these cells of another stretch into one that has a column for every run."""
        for name in self.writable:
            cells = getattr(other, name)[rows, ..., columns]
            getattr(self, name)[to_rows, ..., other.runs[columns]] = cells


class Record:
    """The searches of several runs for one component. A stretch may go on past a run's end."""

    def __init__(self, runs: int, d: int, in_full_until: int) -> None:
        self.in_full_until = in_full_until
        self.stretches: list[Stretch] = []
        self.last = Stretch.empty(np.arange(runs), np.zeros((1, runs), dtype=int), d)
        self.status = np.full(runs, RUNNING)
        self.message = np.full(runs, "", dtype=object)
        self.claimed_variance = np.full(runs, None)  # by a function that returned its answer

    @property
    def ends(self) -> Array:
        """The last step of each run."""
        return np.asarray(self.last.steps[0])

    def add_paths(self, runs: Array, paths: Sequence[Path]) -> None:
        self.stretches.append(Stretch.of_rows(runs, [path.rows for path in paths]))
        last = Stretch.of_rows(runs, [[path.last] for path in paths])
        self.last.copy_from(last, 0, np.arange(len(runs)), 0)
        self.ends[runs] = [path.last[0] for path in paths]
        self.status[runs] = [path.status for path in paths]
        self.message[runs] = [path.message for path in paths]

    def converted(self, change: Callable[[Stretch], Stretch]) -> "Record":
        """A record in which `change(stretch)` has replaced each stretch."""
        record = copy(self)
        record.stretches = [change(stretch) for stretch in self.stretches]
        record.last = change(self.last)
        return record

    def step_after_the_last(self, test: Callable[[Array, Array], Array]) -> Array:
        """For each run, the step from which `test(iterates, runs)` is never true again."""
        last = np.full(len(self.ends), -1)
        for stretch in self.stretches:
            steps, runs = stretch.steps[:, np.newaxis], stretch.runs
            holds = test(stretch.iterates, runs) & (steps <= self.ends[runs])
            last[runs] = np.maximum(last[runs], np.where(holds, steps, -1).max(axis=0))
        next_mark = MARKS[np.searchsorted(MARKS, last + 1)]  # very late, only the marks are kept
        following = np.where(last < self.in_full_until, last + 1, next_mark)
        return np.asarray(np.minimum(following, self.ends))

    def at_early_step(self, step: int) -> Stretch:
        """Every run at a step so early that it is in the run's first stretch."""
        found = Stretch.empty(self.last.runs, np.array([step]), self.last.iterates.shape[1])
        for stretch in self.stretches:
            if stretch.steps[0] == 0 and len(stretch.steps) > step:
                found.copy_from(stretch, step, np.arange(len(stretch.runs)), 0)
        return found

    def sample(
        self, steps: Array | None, tail: int = 1, names: Sequence[str] = MEASURED
    ) -> tuple[Stretch, Array]:
        """Every run at these steps (None for all) and at its last `tail`, and which cells exist."""
        ends, runs = self.ends, self.last.runs
        if steps is None:
            steps = np.unique(np.concatenate([MARKS[:1], *(s.steps for s in self.stretches)]))
        steps = steps[steps <= ends.max() - tail]
        closing = ends - np.arange(tail)[::-1, np.newaxis]
        grid = np.vstack([np.broadcast_to(steps[:, np.newaxis], (len(steps), len(runs))), closing])
        sample = Stretch.empty(runs, grid, self.last.iterates.shape[1], names)

        for stretch in self.stretches:
            slots = np.searchsorted(steps, stretch.steps)
            rows = np.flatnonzero(np.append(steps, -1)[slots] == stretch.steps)
            slots = slots[rows]
            for name in names if len(rows) else ():
                cells = getattr(sample, name)[slots]
                cells[..., stretch.runs] = getattr(stretch, name)[rows]
                getattr(sample, name)[slots] = cells
            if tail > 1:
                ending = np.flatnonzero(closing[0, stretch.runs] <= stretch.steps[-1])
                wanted = closing[:-1, stretch.runs[ending]]
                rows = np.searchsorted(stretch.steps[:-1], wanted)
                slots, found = np.nonzero(stretch.steps[rows] == wanted)
                sample.copy_from(stretch, rows[slots, found], ending[found], len(steps) + slots)
        sample.copy_from(self.last, 0, runs, -1)

        exists = ~np.isnan(sample.iterates[:, 0])
        exists[: len(steps)] &= grid[: len(steps)] <= ends - tail
        return sample, exists
