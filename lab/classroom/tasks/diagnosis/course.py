"""The course that a student's iteration took on one problem, measured against the true answer."""

from functools import cached_property

import numpy as np

from lab.classroom.tasks.task import Trial
from lab.core.arrays import Array
from lab.core.directions import angle_between, unit

CLOSE_ENOUGH = 1e-3  # rad
ARRIVED = 1e-7  # the lab's driver would stop about here, so what comes later does not count
PATIENCE = 1e8  # steps: a slow but steady iteration is right, however long it would take


class Course:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.S = trial, trial["S"]
        self.axes = np.linalg.eigh(self.S)[1][:, ::-1].T  # rows, the first component first
        vectors = np.vstack([trial["w"], trial.got.reshape(-1, len(self.S))])
        errors = angle_between(vectors, self.axes[0])  # NaN for a vector with no direction
        stops = np.flatnonzero(~(errors > ARRIVED))
        self.broke = bool(stops.size and np.isnan(errors[stops[0]]))
        self.vectors = vectors[: stops[0] + 1] if stops.size else vectors  # step 0 is the start
        self.path = unit(self.vectors[: -1 if self.broke else None])
        self.errors = errors[: len(self.path)]
        self.steps = len(self.path) - 1
        self.ended = trial.reply.ended and not self.broke

    @cached_property
    def lengths(self) -> Array:
        return np.asarray(np.linalg.norm(self.vectors, axis=1))

    @cached_property
    def variances(self) -> Array:
        return np.asarray(np.sum(self.path @ self.S * self.path, axis=1))

    @cached_property
    def moves(self) -> Array:
        return angle_between(self.path[1:], self.path[:-1])

    @cached_property
    def converged(self) -> bool:
        if self.errors[-1] <= ARRIVED:
            return True
        # An endless iteration must stay close, and not merely pass by at the last step.
        tail = 1 if self.ended or self.broke else 1 + min(self.steps // 10, 20)
        return bool(self.errors[-tail:].max() < CLOSE_ENOUGH)

    @cached_property
    def steps_needed(self) -> float:
        """To come close enough: counted, or else projected if the progress is steady."""
        if self.converged:
            return float(np.argmax(self.errors < CLOSE_ENOUGH))
        quarter = self.steps // 4
        if not quarter or self.errors[-1] >= self.errors[0]:
            return np.inf
        # Each unwanted component shrinks at a rate of its own, so each is projected separately.
        parts = np.abs(self.path[[-1 - 2 * quarter, -1 - quarter, -1]] @ self.axes.T)
        sizes = np.log(parts[:, 1:] / parts[:, :1] / CLOSE_ENOUGH)
        sizes = sizes[:, ~(sizes[-1] < -2)]
        earlier, later = -np.diff(sizes, axis=0)
        if not ((later > 0) & (later > 0.6 * earlier)).all():
            return np.inf
        return float(self.steps + quarter * (sizes[-1] / later).max(initial=0))

    @property
    def succeeds(self) -> bool:
        on_its_way = not self.ended and not self.broke and self.steps_needed < PATIENCE
        return self.converged or on_its_way

    @property
    def halts_at(self) -> float | None:
        """The angle that it will never get below, where its pace falls by a steady factor.

        A pull towards a wrong vector shows in the slope, and a step that dies away in its log.
        A step size that falls as a power of the count slows less and less, and does arrive.
        """
        quarter = self.steps // 4
        if self.converged or quarter < 10:
            return None
        slopes = np.tan(self.errors[quarter::quarter][:4])
        limit = np.arctan(np.fmax(_limit(slopes), np.exp(_limit(np.log(slopes)))))
        return float(limit) if limit > CLOSE_ENOUGH else None

    @property
    def is_at_rest(self) -> bool:
        """Whether it has all but stopped, compared with the way that is left."""
        recent = self.moves[-max(self.steps // 10, 1) :]
        return self.steps > 1 and bool(recent.max() < 0.9 * self.moves.max()) and not self.jumps

    @property
    def jumps(self) -> bool:
        """Whether its last steps go to and fro, and add up to far less than their lengths."""
        count = min(self.steps, 40)
        travelled = self.moves[self.steps - count :].sum()
        headway = angle_between(self.path[-1], self.path[-1 - count])
        return bool(travelled > 1e-3 and headway < 0.3 * travelled)

    @property
    def was_closing_in(self) -> bool:
        """Whether more steps of the same kind would have helped."""
        if self.steps < 8:
            return bool(self.variances[-1] >= self.variances[0] * (1 - 1e-12))
        quarter = self.steps // 4
        earlier, later = self.errors[-2 * quarter : -quarter], self.errors[-quarter:]
        return self.steps_needed < PATIENCE or bool(later.max() < 0.8 * earlier.max())

    @property
    def settled_on(self) -> int | None:
        """The component that it ended on, counting from 1."""
        angles = angle_between(self.path[-1], self.axes)
        return int(angles.argmin()) + 1 if angles.min() < CLOSE_ENOUGH else None

    @property
    def descends(self) -> bool:
        changes = np.diff(self.variances) / self.variances[0]
        falls = (changes < -1e-12).sum()
        if falls > 2 and (changes.max() < 1e-8 or self.settled_on == len(self.S)):
            return self.settled_on in (None, len(self.S)) or bool(self.steps_downhill)
        return bool(self.steps_downhill)

    @cached_property
    def steps_downhill(self) -> bool | None:
        """Whether the first move is against the gradient. None if it is not along it at all."""
        moved = np.flatnonzero(self.moves > 1e-12)
        size = self._step_size(0, int(moved[0]) + 1) if moved.size else None
        return None if size is None else size < 0

    @property
    def steps_uphill(self) -> bool:
        """Whether the first move goes the way that the variance rises, however far."""
        start, then = self.path[:2]
        return bool((self.S @ start - self.variances[0] * start) @ then * (start @ then) > 0)

    @property
    def freezes(self) -> bool:
        """Whether it climbs for a while and then stands still, at once and not by fading out."""
        moving = np.flatnonzero(self.moves > 1e-14)
        if moving.size < 2 or moving[-1] == self.steps - 1:
            return False
        return bool(self.moves[moving[-1]] > 1e-8 and self.errors[-1] < self.errors[0])

    @property
    def fades(self) -> bool:
        """Whether its gradient steps shrink to nothing. A wrong resting point has other moves."""
        moved = np.flatnonzero(self.moves > 1e-10)
        if not moved.size:
            return False
        first, last = (self._step_size(step, step + 1) for step in moved[[0, -1]])
        return bool(first and last and 0 < last < 1e-3 * first)

    def _step_size(self, before: int, after: int) -> float | None:
        """The move as a multiple of the way uphill, if it is one."""
        start, then = self.path[before], self.path[after]
        uphill = self.S @ start - self.variances[before] * start
        move = then - (then @ start) * start
        if abs(then @ start) < 0.05 or angle_between(move, uphill) > 1e-2:
            return None
        return float((move @ uphill) / (uphill @ uphill) / (then @ start))

    def pace(self, steps: int) -> float:
        """How far the first steps take it from the start."""
        return float(angle_between(self.path[: steps + 1], self.path[0]).max())

    def example(self) -> str:
        picks = sorted({0, *(min(step, self.steps) for step in (1, 2, 10, 100)), self.steps})
        best = self.axes[0] @ self.S @ self.axes[0]
        lines = [self.trial.inputs_shown(), "your vectors went like this:"]
        lines.append(f"  {'step':>6} {'length':>11} {'variance':>11} {'rad from PC1':>13}")
        lines += [
            f"  {step:6d} {self.lengths[step]:11.5g} {self.variances[step]:11.5g} "
            f"{self.errors[step]:13.3g}"
            for step in picks
        ]
        return "\n".join([*lines, f"They should keep length 1 and reach a variance of {best:.5g}."])


def _limit(values: Array) -> float:
    """Where four values lead, if each fall is the same share of the last (Aitken), or else NaN."""
    falls = -np.diff(values)
    earlier_loss, later_loss = 1 - falls[1:] / falls[:-1]
    if not ((falls > 0).all() and later_loss > 0.98 * earlier_loss > 0):
        return np.nan
    return float(values[-1] - falls[-1] * (1 - later_loss) / later_loss)
