from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import StepSize
from lab.solvers.common.theory import Theory
from lab.solvers.registry import iterative


def natural_step(variance: Any) -> Any:
    """At 0.5/σ² the method is power iteration, and past 1/σ² it can cycle. This lies between."""
    return 0.75 / variance


def rate(theory: Theory, *, step_size: float | None) -> Any:
    eta = natural_step(theory.top) if step_size is None else step_size
    return np.abs(1 - 2 * eta * (theory.top - theory.others)).max()


def stable_below(theory: Theory, **_: object) -> Any:
    return 1 / (theory.top - theory.others[-1])


def best_step(theory: Theory, **_: object) -> Any:
    """The factors towards PC2 and towards the last component are then equal and opposite."""
    return 1 / (2 * theory.top - theory.others[0] - theory.others[-1])


@iterative(rate=rate, stable_below=stable_below, best_step=best_step)
def tangent_ascent(S: Array, w: Array, *, step_size: StepSize | None = None) -> Iterates:
    """Climb along the sphere's tangent: w ← normalise(w + 2η(Sw − σ²w)).

    The rate is the largest |1 − 2η(λ₁ − λᵢ)|. Past η = 1/(λ₁ − λ_d) each step overshoots by
    more than it corrects, and w settles into a cycle around the answer.
    """
    while True:
        Sw = S @ w
        variance = w @ Sw / (w @ w)
        tangent = Sw - variance * w
        eta = natural_step(variance) if step_size is None else step_size
        w = w + 2 * eta * tangent
        w = w / np.linalg.norm(w)
        yield w
