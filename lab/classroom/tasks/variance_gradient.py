"""The gradient of the variance wᵀSw."""

from collections.abc import Callable

import numpy as np

from lab.classroom.marking.findings import EVERYTHING, Finding
from lab.classroom.marking.isolation import Probe
from lab.classroom.marking.task import (
    Task,
    Trial,
    against_formula,
    covariance_probes,
    multiple,
)
from lab.core.arrays import Array

WITHIN = 2e-3  # finite differences are a right answer too
HINT = "Nudge one entry of w by 1e-6, see how far w @ S @ w moves, and compare with your entry."
PARALLEL = "points the right way, but its length is wrong"

# Each is matched up to a factor.
LOOKALIKES: dict[str, Callable[[Array, Array], Array]] = {
    PARALLEL: lambda S, w: S @ w,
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


def explain(wrong: list[Trial]) -> Finding:
    for fault, formula in LOOKALIKES.items():
        factors = [multiple(trial.got, formula(trial["S"], trial["w"])) for trial in wrong]
        if all(factors):
            if fault == PARALLEL and (factors[0] or 0) < 0:
                fault = "points downhill, where a gradient points the way the function rises"
            return Finding("wrong_gradient", f"Your gradient {fault}.", HINT)
    what = "Your gradient is not the slope of wᵀSw."
    return Finding("wrong_gradient", what, HINT, extent=EVERYTHING)


VARIANCE_GRADIENT = Task(
    variance_gradient,
    order=3,
    requirements=[
        "Return the gradient of f(w) = wᵀSw with respect to w: a vector of d slopes.",
        "w may have any length. Do not normalise it, or the result.",
        "Leave S and w unchanged.",
    ],
    probes=probes,
    diagnose=against_formula(variance_gradient, WITHIN, HINT, explain),
)
