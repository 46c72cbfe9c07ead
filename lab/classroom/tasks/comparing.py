"""Whether two results are the same, for all that a task asks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.classroom.child.values import as_numbers
from lab.classroom.marking.isolation import Probe, Reply
from lab.classroom.tasks.task import WITHIN, Task
from lab.core.arrays import Array


def matches(got: Array, expected: Array, within: float = WITHIN) -> bool:
    """Equal, relative to the size of the whole array, so that units do not matter."""
    if got.shape != np.shape(expected):
        return False
    error = np.abs(got - expected).max(initial=0)
    return bool(error <= within * np.abs(expected).max(initial=0) < np.inf)


def multiple(got: Array, pattern: Array, within: float = WITHIN) -> float | None:
    """The number c, other than zero, for which got = c × pattern."""
    if got.shape != pattern.shape:
        return None
    factor = float(np.sum(got * pattern) / np.sum(pattern * pattern))
    return factor if factor and matches(got, factor * pattern, within) else None


def parts_of(value: Any) -> list[Any]:
    """The items of a result that has several, each with a scale of its own."""
    if isinstance(value, dict):
        return [value[key] for key in sorted(value)]
    is_mixed = isinstance(value, list) and as_numbers(value) is None
    return list(value) if isinstance(value, tuple) or is_mixed else []


def numbers_in(value: Any) -> Array:
    """Every number of a result, in one row."""
    if parts := parts_of(value):
        return np.concatenate([numbers_in(part) for part in parts])
    numbers = as_numbers(value)
    return np.empty(0) if numbers is None else np.asarray(numbers.ravel())


@dataclass(frozen=True)
class Comparison:
    within: float = WITHIN
    either_sign: bool = False
    may_yield_start: bool = False
    any_size: bool = False

    @classmethod
    def strict(cls, task: Task) -> "Comparison":
        return cls(task.within, bool(task.either_sign))

    @classmethod
    def lenient(cls, task: Task) -> "Comparison":
        """Allows what is a matter of habit. A named mistake is looked for strictly first."""
        either_sign = task.has_free_sign if task.either_sign is None else task.either_sign
        return cls(task.within, either_sign, may_yield_start=True)

    def agree(self, got: Reply, expected: Reply, probe: Probe) -> bool:
        if got.error or expected.error:
            return got.error == expected.error
        if got.iterated and expected.iterated:
            return self.first_difference(got, expected, probe) is None
        return got.iterated == expected.iterated and self.same(got.value, expected.value)

    def first_difference(self, got: Reply, expected: Reply, probe: Probe) -> int | None:
        """The step, from 0, at which two generators part. One that has ended stands still."""
        ours, theirs = self.steps_of(got, probe), self.steps_of(expected, probe)
        if not ours or not theirs:
            return None if len(ours) == len(theirs) else 0
        going_on = [
            len(steps) for steps, reply in ((ours, got), (theirs, expected)) if not reply.ended
        ]
        for step in range(min(going_on, default=max(len(ours), len(theirs)))):
            if not self.same(ours[min(step, len(ours) - 1)], theirs[min(step, len(theirs) - 1)]):
                return step
        return None

    def steps_of(self, reply: Reply, probe: Probe) -> list[Any]:
        steps = list(reply.value)
        if self.may_yield_start and len(steps) > 1:
            first, inputs = numbers_in(steps[0]), list(probe.inputs.values())
            # The start is one input, such as w, or a run of them, such as a and b.
            runs = [
                inputs[place : place + count]
                for count in (1, len(first))
                for place in range(len(inputs))
            ]
            if any(matches(first, numbers_in(tuple(run)), 1e-15) for run in runs):
                return steps[1:]
        return steps

    def same(self, got: Any, expected: Any) -> bool:
        if isinstance(expected, dict) and not (
            isinstance(got, dict) and got.keys() == expected.keys()
        ):
            return False
        if parts := parts_of(expected):
            theirs = parts_of(got) or _rows(got)
            return len(theirs) == len(parts) and all(map(self.same, theirs, parts))
        ours, right = as_numbers(got), as_numbers(expected)
        if ours is None or right is None:
            return type(got) is type(expected) and right is None is ours and bool(got == expected)
        return self._same_numbers(np.squeeze(ours), np.squeeze(right))

    def _same_numbers(self, got: Array, expected: Array) -> bool:
        if got.shape != expected.shape:
            return False
        if not np.isfinite(expected).all():  # a wrong version may overflow, and so may the student
            return not np.isfinite(got).all()
        if not expected.any():  # a zero has no size to be relative to
            return bool(np.abs(got).max(initial=0) < 1e-12)
        if self.any_size:
            factor = multiple(got, expected, self.within) or 0
            return factor > 0 or (factor < 0 and self.either_sign)
        if matches(got, expected, self.within):
            return True
        # Each vector has a sign of its own, whether they are the rows or the columns.
        return self.either_sign and any(
            matches(
                got * np.sign(np.sum(got * expected, axis, keepdims=True)), expected, self.within
            )
            for axis in range(got.ndim)
        )


def _rows(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) and not isinstance(value, str) else []


@np.errstate(all="ignore")
def asks_the_same(task: Task, issued: Task) -> bool:
    """Whether work that passes the self-check of `issued` can still pass `task`."""
    if task.signature != issued.signature or not set(task.forbid) <= set(issued.forbid):
        return False
    rights = {str(case.probe.packed()["inputs"]): case.right for case in issued.cases}
    return all(
        Comparison.lenient(task).agree(then, case.right, case.probe)
        for case in task.cases
        if (then := rights.get(str(case.probe.packed()["inputs"])))
    )
