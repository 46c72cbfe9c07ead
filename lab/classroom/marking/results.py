"""Judges what a function gave against what the task's versions gave, and names the difference."""

from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from lab.classroom.child.values import as_numbers, describe
from lab.classroom.marking.findings import EVERYTHING, Finding, extent, written
from lab.classroom.tasks.comparing import Comparison, multiple, numbers_in, parts_of
from lab.classroom.tasks.task import Task, Trial, smallest

NEAR = 0.02  # of the result's size: what rounding or a small constant does
MOST = 0.75  # of the wrong results must be a mistake's own. A wild one rounds in its own way

Cause = tuple[str, str, float] | None  # the tag, a sentence and the extent


def missed(task: Task, trials: list[Trial], comparison: Comparison | None = None) -> list[Trial]:
    comparison = comparison or Comparison.lenient(task)
    return [t for t in trials if not comparison.agree(t.reply, t.case.right, t.probe)]


def named_mistake(task: Task, trials: list[Trial]) -> Finding | None:
    """The mistake whose wrong version gives these results, if one does."""
    if not all(trial.case.wrong for trial in trials):
        return None
    for comparison in (Comparison.strict(task), Comparison.lenient(task)):
        wrong = missed(task, trials, comparison)
        if not wrong:
            return None
        alike = [
            _alike(task, place, comparison, trials, wrong) for place in range(len(task.mistakes))
        ]
        best = max(range(len(alike)), key=lambda place: len(alike[place]))
        if len(alike[best]) >= MOST * len(wrong):
            mistake, shown = task.mistakes[best], smallest(alike[best])
            hint = mistake.hint or (task.hint if task.is_built_in else "")
            example = _example(task, shown, comparison)
            return Finding(mistake.tag, mistake.what, hint, example, share=mistake.share)
    return None


def _alike(
    task: Task, place: int, comparison: Comparison, trials: list[Trial], wrong: list[Trial]
) -> list[Trial]:
    """The wrong trials that a mistake explains. None, if it would have spoilt a right one."""
    comparison = replace(comparison, any_size=task.mistakes[place].any_size)
    same = {id(t) for t in trials if comparison.agree(t.reply, t.case.wrong[place], t.probe)}
    right = {id(trial) for trial in trials} - {id(trial) for trial in wrong}
    return [trial for trial in wrong if id(trial) in same] if right <= same else []


def explain(task: Task, trials: list[Trial]) -> list[Finding]:
    """For results that fit no named mistake. These trials all ran to their end."""
    wrong = missed(task, trials)
    if not wrong:
        return []
    is_numeric = all(as_numbers(trial.reply.value) is not None for trial in trials)
    if task.diagnose and is_numeric and (findings := task.diagnose(trials)):
        return findings
    finding = _Differences(task, trials, wrong).finding()
    if task.catch_all and finding.tag not in ("no_result", "hard_coded"):
        cost = EVERYTHING if finding.tag == "unknown" else finding.cost
        finding = replace(finding, tag=task.catch_all, share=1, extent=cost)
    return [finding]


def _example(task: Task, trial: Trial, comparison: Comparison) -> str:
    got, right = trial.reply, trial.case.right
    if got.error:
        return f"{trial.inputs_shown()}\nyour function fails with {got.error}."
    if not right.iterated:
        return trial.example()
    if not got.iterated:
        return trial.inputs_shown()
    step = comparison.first_difference(got, right, trial.probe) or 0
    lines = [trial.inputs_shown()]
    for name, reply, opening, ending in (
        ("yours", got, f"at step {step + 1} you yield", f"you end before step {step + 1}"),
        ("right", right, "and it should be", "and it should have ended"),
    ):
        steps = comparison.steps_of(reply, trial.probe)
        lines += [opening, written(name, steps[step])] if step < len(steps) else [ending]
    return "\n".join(lines)


class _Differences:
    """Causes that any task can have, with a method for each."""

    def __init__(self, task: Task, trials: list[Trial], wrong: list[Trial]) -> None:
        self.task, self.trials, self.wrong = task, trials, wrong
        self.comparison = Comparison.lenient(task)
        self.pairs = [self._parting(trial) for trial in wrong]  # yours, and the right one
        self.spread = extent(len(wrong), len(trials))
        self.verb = "yields" if task.is_generator else "returns"

    def finding(self) -> Finding:
        causes = (
            *(self._no_steps, self._ends, self._nothing, self._extra, self._swapped),
            *(self._constant, self._shape, self._near, self._factor, self._unknown),
        )
        tag, what, share = next(filter(None, (cause() for cause in causes)))
        example = _example(self.task, smallest(self.wrong), self.comparison)
        return Finding(tag, what, _HINTS.get(tag, self.task.hint), example, share)

    def _parting(self, trial: Trial) -> tuple[Any, Any]:
        got, right = trial.reply, trial.case.right
        if not (got.iterated and right.iterated):
            return got.value, right.value
        step = self.comparison.first_difference(got, right, trial.probe) or 0
        ours, theirs = (self.comparison.steps_of(reply, trial.probe) for reply in (got, right))
        return [*ours[step:], _ENDED][0], [*theirs[step:], _ENDED][0]

    def _no_steps(self) -> Cause:
        reply = self.wrong[0].reply
        if not self.task.is_generator or reply.iterated or reply.value is None:
            return None
        return "wrong_form", "Your function returns one result, where it should yield each step.", 1

    def _ends(self) -> Cause:
        if all(yours is _ENDED for yours, _ in self.pairs):
            share = 1 if all(len(trial.reply.value) for trial in self.wrong) else EVERYTHING
            return "stops_early", "Your generator ends while there are steps left to take.", share
        return None

    def _nothing(self) -> Cause:
        if all(yours is None for yours, _ in self.pairs):
            return "no_result", f"Your function {self.verb} None.", self.spread
        return None

    def _extra(self) -> Cause:
        same = self.comparison.same
        if all(any(same(part, right) for part in parts_of(yours)) for yours, right in self.pairs):
            what = (
                f"Your function {self.verb} the right result inside {describe(self.pairs[0][0])}."
            )
            return "wrong_form", what, 0.5
        return None

    def _swapped(self) -> Cause:
        def is_reordered(yours: Any, right: Any) -> bool:
            orders = permutations(right) if isinstance(right, tuple) and len(right) < 6 else ()
            return any(self.comparison.same(yours, order) for order in orders)

        if all(is_reordered(*pair) for pair in self.pairs):
            return "swapped_results", "Your results are right, but in another order.", 1
        return None

    def _constant(self) -> Cause:
        yours = {repr(trial.reply.value) for trial in self.trials}
        if len(yours) == 1 and len(self.wrong) > 2:
            return "hard_coded", "Your result is the same for different inputs.", 1
        return None

    def _shape(self) -> Cause:
        odd = [(a, b) for a, b in self.pairs if _form(a) != _form(b) and b is not _ENDED]
        if not odd or any(yours is _ENDED for yours, _ in odd):
            return None
        forms = {_form(trial.reply.value) for trial in self.trials}
        yours, right = odd[0]
        what = f"Your function {self.verb} {describe(yours)}, where {describe(right)} is due."
        if len(forms) == 1 and len(odd) == len(self.wrong) < len(self.trials):
            return "fixed_size", f"{what} Its result has one size, whatever the input.", 1
        if all(self.comparison.same(np.transpose(as_numbers(a)), b) for a, b in self.pairs):
            return "wrong_form", "Your result is the transpose of the right one.", 0.3
        return "wrong_form", what, self.spread

    def _near(self) -> Cause:
        """A fixed error, as from rounding, swamps a tiny result: so measure by a usual one too."""
        sizes = [np.abs(numbers_in(t.case.right.value)).max(initial=0) for t in self.trials]
        usual = float(np.median(sizes))
        for yours, right in self.pairs:
            ours, theirs = numbers_in(yours), numbers_in(right)
            if self.task.is_generator or ours.shape != theirs.shape or not ours.size:
                return None
            size = max(np.abs(theirs).max(), usual)
            is_whole = (
                np.array_equal(ours, np.round(ours)) and np.abs(ours - theirs).max() < 1 < size
            )
            if not (is_whole or self._nearly(ours, theirs, NEAR * size)):
                return None
        what = (
            f"Your result is near the right one, but not within {self.task.within:g} of its size."
        )
        return "imprecise", what, 1

    def _nearly(self, ours: Any, theirs: Any, distance: float) -> bool:
        signs = (1, -1) if self.comparison.either_sign else (1,)
        return any(np.abs(sign * ours - theirs).max() <= distance for sign in signs)

    def _factor(self) -> Cause:
        factors = [multiple(numbers_in(a), numbers_in(b)) or np.nan for a, b in self.pairs]
        if len(self.wrong) < 3 or not np.allclose(factors, factors[0], rtol=1e-4, atol=0):
            return None
        if np.isclose(factors[0], -1):
            return "wrong_factor", "Your result has the wrong sign.", 1
        return "wrong_factor", f"Your result is {factors[0]:.4g} times the right one.", 1

    def _unknown(self) -> Cause:
        what = f"Your result is wrong on {len(self.wrong)} of {len(self.trials)} inputs"
        if all(not np.isfinite(numbers_in(yours)).all() for yours, _ in self.pairs):
            return "unknown", f"{what}: it holds NaN or infinity.", self.spread
        return "unknown", f"{what}, for no cause that I know. This is the smallest.", self.spread


_ENDED = object()  # in place of the step of a generator that has none left
_HINTS = {
    "no_result": "Every path through the function must hand back its result.",
    "wrong_form": "Hand back what the task asks for, and nothing else.",
    "swapped_results": "The task says which comes first.",
    "hard_coded": "Work it out from the arguments, and not from variables outside the function.",
    "fixed_size": "Take the number of variables from the input's shape.",
    "imprecise": "Look for rounding, a small constant that you add, or too coarse a step.",
    "stops_early": "Keep yielding for as long as the task says.",
}


def _form(value: Any) -> Any:
    """The shape, where a list, a tuple and an array of the same numbers count alike."""
    if (numbers := as_numbers(value)) is not None:
        return np.squeeze(numbers).shape
    return tuple(map(_form, parts_of(value))) or type(value).__name__
