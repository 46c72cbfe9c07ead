"""Whether two results are the same, for all that a task asks."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lab.classroom.child.values import Other, as_numbers
from lab.classroom.marking.isolation import Probe, Reply
from lab.classroom.tasks.task import WITHIN, Task
from lab.core.arrays import Array

ENDED = Other("no more steps")


class Parting(NamedTuple):
    """Where two results first differ. A generator that has no such step gives ENDED."""

    step: int  # from 0
    yours: Any
    right: Any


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
        return got.iterated == expected.iterated and self.parting(got, expected, probe) is None

    def parting(self, got: Reply, expected: Reply, probe: Probe) -> Parting | None:
        if not (got.iterated and expected.iterated):
            is_same = self.same(got.value, expected.value)
            return None if is_same else Parting(0, got.value, expected.value)
        pairings = []
        if self.may_yield_start and _begins_with_an_input(got, probe):
            pairings.append((replace(got, value=got.value[1:]), expected))
        if self.may_yield_start and _begins_with_an_input(expected, probe):
            pairings.append((got, replace(expected, value=expected.value[1:])))
        partings = [self._step_by_step(*pair) for pair in (*pairings, (got, expected))]
        if None in partings:
            return None
        return max(filter(None, partings), key=lambda parting: parting.step)

    def _step_by_step(self, got: Reply, expected: Reply) -> Parting | None:
        """A generator that has ended stands still, so the two need not end at the same step."""
        both = list(got.value), list(expected.value)
        lengths = [len(steps) for steps in both]
        unended = [len(reply.value) for reply in (got, expected) if not reply.ended]
        for step in range(min(unended, default=max(lengths)) or max(lengths)):
            positions = [steps[min(step, len(steps) - 1)] if steps else ENDED for steps in both]
            if not self.same(*positions):
                yours, right = (steps[step] if step < len(steps) else ENDED for steps in both)
                return Parting(step, yours, right)
        return None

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


def _begins_with_an_input(reply: Reply, probe: Probe) -> bool:
    """As a generator does that yields its start, whether alone or beside other numbers."""
    if len(reply.value) < 2:
        return False
    first = numbers_in(reply.value[0])
    return any(
        0 < given.size <= first.size
        and all(np.isclose(number, first, rtol=1e-12, atol=0).any() for number in given)
        for given in map(numbers_in, probe.inputs.values())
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
