"""The gradient of the variance wᵀSw."""

from collections.abc import Callable

import numpy as np

from lab.classroom.findings import Finding
from lab.classroom.isolation import Probe
from lab.classroom.task import (
    Task,
    Trial,
    covariance_probes,
    ignores_input,
    matches,
    multiple,
    unexplained,
)
from lab.core.arrays import Array

WITHIN = 2e-3  # finite differences are a right answer too
HINT = "Nudge one entry of w by 1e-6, see how far w @ S @ w moves, and compare with your entry."

# Each is matched up to a factor.
LOOKALIKES: dict[str, Callable[[Array, Array], Array]] = {
    "points the right way, but its length is wrong": lambda S, w: S @ w,
    "keeps only the part at right angles to w, as for the ratio wᵀSw / wᵀw": lambda S, w: (
        S @ w - (w @ S @ w) / (w @ w) * w
    ),
    "has a term along w, as if w were held to unit length": lambda S, w: S @ w - (w @ S @ w) * w,
    "is a matrix: * multiplies entry by entry, and is not the matrix product": lambda S, w: S * w,
    "is one number, where there should be a slope for each entry of w": lambda S, w: w @ S @ w,
    "uses only the diagonal of S": lambda S, w: np.diag(S) * w,
    "applies S twice": lambda S, w: S @ S @ w,
    "lies along w, whatever S is": lambda S, w: w,
}


def variance_gradient(S: Array, w: Array) -> Array:
    return np.asarray(2 * (S @ w))


def probes(rng: np.random.Generator) -> list[Probe]:
    def point(d: int) -> Array:
        return np.asarray(rng.permutation(np.arange(1.0, d + 1)) * rng.choice([-1, 1], d))

    return [Probe(label, {"S": S, "w": point(len(S))}) for label, S in covariance_probes(rng)]


def diagnose(trials: list[Trial], ddof: int) -> list[Finding]:
    wrong = [trial for trial in trials if not matches(trial.got, _expected(trial), WITHIN)]
    if not wrong:
        return []
    if ignores_input(wrong):
        return [unexplained(wrong, len(trials), _expected(wrong[0]), HINT)]
    what = f"Your gradient {_fault(wrong)}."
    return [Finding("wrong_gradient", what, HINT, wrong[0].example(_expected(wrong[0])))]


def _expected(trial: Trial) -> Array:
    return variance_gradient(trial["S"], trial["w"])


def _fault(wrong: list[Trial]) -> str:
    if all((multiple(trial.got, _expected(trial)) or 0) < 0 for trial in wrong):
        return "points downhill, where a gradient points the way the function rises"
    for fault, formula in LOOKALIKES.items():
        if all(multiple(trial.got, formula(trial["S"], trial["w"])) for trial in wrong):
            return fault
    return "is not the slope of wᵀSw"


VARIANCE_GRADIENT = Task(
    variance_gradient,
    order=3,
    requirements=[
        "Return the gradient of f(w) = wᵀSw with respect to w: a vector of d slopes.",
        "w may have any length. Do not normalise it, or the result.",
        "Leave S and w unchanged.",
    ],
    probes=probes,
    diagnose=diagnose,
)
