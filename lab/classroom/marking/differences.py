"""How a wrong result differs from the right one, in the ways that any task can show."""

from itertools import permutations
from typing import Any

import numpy as np

from lab.classroom.child.values import as_numbers, describe
from lab.classroom.marking.findings import EVERYTHING, Finding, extent, written
from lab.classroom.tasks.comparing import (
    ENDED,
    Comparison,
    Parting,
    matches,
    multiple,
    numbers_in,
    parts_of,
)
from lab.classroom.tasks.task import Task, Trial, smallest
from lab.core.arrays import Array

NEAR = 0.02  # of the result's size: what rounding or a small constant does
POWERS = {1: "{}", 2: "{}²", -1: "1/{}", -2: "1/{}²"}
HINTS = {
    "no_result": "Every path through the function must hand back its result.",
    "wrong_form": "Hand back just what the task asks for. Print the shape at each stage.",
    "swapped_results": "The task says which comes first.",
    "hard_coded": "Work it out from the arguments, and not from variables outside the function.",
    "fixed_size": "Take the number of variables from the input's shape.",
    "imprecise": "Look for rounding, a small constant or threshold, or too coarse a step.",
    "signs_lost": "Look at each `abs` and minus. A vector's sign changes as a whole or not at all.",
    "stops_early": "Keep yielding for as long as the task says.",
}

type Cause = tuple[str, str, float] | None  # the tag, a sentence and the extent


def example(trial: Trial, comparison: Comparison) -> str:
    """The input, with what came and what was due."""
    got, right = trial.reply, trial.case.right
    if got.error:
        return f"{trial.inputs_shown()}\nyour function fails with {got.error}."
    if not right.iterated:
        return trial.example()
    if not got.iterated:
        return trial.inputs_shown()
    step, yours, due = _parting(trial, comparison)
    came = f"at step {step + 1} you yield\n{written('yours', yours)}"
    expected = f"and that step should be\n{written('right', due)}"
    return "\n".join(
        [
            trial.inputs_shown(),
            f"you end before step {step + 1}," if yours is ENDED else came,
            "and it should have ended." if due is ENDED else expected,
        ]
    )


def _parting(trial: Trial, comparison: Comparison) -> Parting:
    got, right = trial.reply, trial.case.right
    return comparison.parting(got, right, trial.probe) or Parting(0, got.value, right.value)


class Differences:
    """A method for each cause. The first that fits every wrong result is the finding."""

    def __init__(self, task: Task, trials: list[Trial], wrong: list[Trial]) -> None:
        self.task, self.trials, self.wrong = task, trials, wrong
        self.comparison = Comparison.lenient(task)
        partings = [_parting(trial, self.comparison) for trial in wrong]
        self.pairs = [(parting.yours, parting.right) for parting in partings]
        self.shown = smallest(wrong)
        self.spread = extent(len(wrong), len(trials))
        self.verb = "yields" if task.is_generator else "returns"

    def finding(self) -> Finding:
        of_form = (self._no_steps, self._ends, self._nothing, self._extra, self._swapped)
        of_value = (self._constant, self._shape, self._near)
        of_size = (self._factor, self._factor_of_an_input, self._signs)
        causes = (cause() for cause in (*of_form, *of_value, *of_size, self._unknown))
        tag, what, share = next(filter(None, causes))
        shown = example(self.shown, self.comparison)
        return Finding(tag, what, HINTS.get(tag, self.task.hint), shown, share)

    def _no_steps(self) -> Cause:
        reply = self.wrong[0].reply
        if not self.task.is_generator or reply.iterated or reply.value is None:
            return None
        return "wrong_form", "Your function returns one result, where it should yield each step.", 1

    def _ends(self) -> Cause:
        if all(yours is ENDED for yours, _ in self.pairs):
            share = 1 if all(len(trial.reply.value) for trial in self.wrong) else EVERYTHING
            return "stops_early", "Your generator ends while there are steps left to take.", share
        if all(right is ENDED for _, right in self.pairs):
            return "wrong_form", "Your generator goes on where it should end.", 0.3
        return None

    def _nothing(self) -> Cause:
        if all(yours is None for yours, _ in self.pairs):
            return "no_result", f"Your function {self.verb} None.", self.spread
        return None

    def _extra(self) -> Cause:
        same = self.comparison.same
        if all(any(same(part, right) for part in parts_of(yours)) for yours, right in self.pairs):
            whole = describe(self.pairs[0][0])
            return "wrong_form", f"Your function {self.verb} the right result inside {whole}.", 0.5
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
        odd = [
            (trial, yours, right)
            for trial, (yours, right) in zip(self.wrong, self.pairs, strict=True)
            if _form(yours) != _form(right) and right is not ENDED
        ]
        if not odd or any(yours is ENDED for _, yours, _ in odd):
            return None
        forms = {_form(trial.reply.value) for trial in self.trials}
        self.shown, yours, right = min(odd, key=lambda each: each[0].size)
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
        signs = (1, -1) if self.comparison.either_sign else (1,)
        for yours, right in self.pairs:
            ours, theirs = numbers_in(yours), numbers_in(right)
            if self.task.is_generator or ours.shape != theirs.shape or not ours.size:
                return None
            size = max(np.abs(theirs).max(), usual)
            error = min(np.abs(sign * ours - theirs).max() for sign in signs)
            is_cut_to_integers = _are_whole(ours) and error < 1 < size
            if not (is_cut_to_integers or error <= NEAR * size):
                return None
        given = np.concatenate([numbers_in(yours) for yours, _ in self.pairs])
        if given.any() and _are_whole(given):
            what = "Your result is cut to whole numbers, as by rounding or an array of integers."
            return "imprecise", what, 1
        within = f"{self.task.within:g} of its size"
        return "imprecise", f"Your result is near the right one, but not within {within}.", 1

    def _factor(self) -> Cause:
        items = [item for pair in self.pairs for item in _items(*pair)]
        off = [item for item in items if not self.comparison.same(*item)]
        factors = [multiple(numbers_in(a), numbers_in(b)) or np.nan for a, b in off]
        if len(self.wrong) < 3 or not off or not np.allclose(factors, factors[0], 1e-4, atol=0):
            return None
        if np.isclose(factors[0], 1, rtol=1e-3):  # any small error looks like such a factor
            return None
        subject = "Your result" if len(off) == len(items) else "A part of your result"
        if np.isclose(factors[0], -1):
            return "wrong_factor", f"{subject} has the wrong sign.", 1
        return "wrong_factor", f"{subject} is {factors[0]:.4g} times the right one.", 1

    def _factor_of_an_input(self) -> Cause:
        """As when a division by h, or by the length of w, is left out or made twice."""
        factors = [multiple(numbers_in(a), numbers_in(b)) or np.nan for a, b in self.pairs]
        for name, example in self.wrong[0].probe.inputs.items():
            inputs = [numbers_in(trial.probe.inputs.get(name)) for trial in self.wrong]
            is_number = np.ndim(as_numbers(example)) == 0
            sizes = np.array([x.sum() if is_number else np.linalg.norm(x) for x in inputs])
            if len(sizes) < 4 or np.allclose(sizes, sizes[0], rtol=0.1, atol=0):
                continue
            for power, written_as in POWERS.items():
                if np.allclose(factors, sizes**power, rtol=1e-4, atol=0):
                    factor = written_as.format(name if is_number else f"‖{name}‖")
                    return "wrong_factor", f"Your result is {factor} times the right one.", 1
        return None

    def _signs(self) -> Cause:
        numbers = [(numbers_in(yours), numbers_in(right)) for yours, right in self.pairs]
        if all(b.size and matches(np.abs(a), np.abs(b)) for a, b in numbers):
            return "signs_lost", "Your numbers have the right sizes, but some the wrong sign.", 1
        if all(b.size and matches(a, np.maximum(b, 0)) for a, b in numbers):
            return "signs_lost", "You put zero in place of every negative number.", 1
        return None

    def _unknown(self) -> Cause:
        what = f"Your result is wrong on {len(self.wrong)} of {len(self.trials)} inputs"
        if all(not np.isfinite(numbers_in(yours)).all() for yours, _ in self.pairs):
            return "unknown", f"{what}: it holds NaN or infinity.", self.spread
        return "unknown", f"{what}, and the checker cannot tell why.", self.spread


def _are_whole(numbers: Array) -> bool:
    return np.array_equal(numbers, np.round(numbers))


def _items(yours: Any, right: Any) -> list[tuple[Any, Any]]:
    """Item beside item, where both results have as many, or else whole beside whole."""
    ours, theirs = parts_of(yours), parts_of(right)
    return (
        list(zip(ours, theirs, strict=True)) if 0 < len(ours) == len(theirs) else [(yours, right)]
    )


def _form(value: Any) -> Any:
    """The shape, where a list, a tuple and an array of the same numbers count alike."""
    if (numbers := as_numbers(value)) is not None:
        return np.squeeze(numbers).shape
    return tuple(map(_form, parts_of(value))) or type(value).__name__
