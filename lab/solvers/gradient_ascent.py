from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import StepSize
from lab.solvers.common.theory import Theory
from lab.solvers.registry import iterative


def rate(theory: Theory, *, step_size: float | None) -> Any:
    """The factor by which each step shrinks the angle to PC1. The update never sees this."""
    lambda1, lambda2 = theory.eigenvalues[:2]
    eta = 1 / lambda1 if step_size is None else step_size
    return (1 + 2 * eta * lambda2) / (1 + 2 * eta * lambda1)


def natural_step(w: Array, Sw: Array) -> Any:
    """1/σ², which turns w by the same angle whatever the data's units."""
    variance = w @ Sw / (w @ w)
    return 1 / variance


@iterative(rate=rate)
def gradient_ascent(S: Array, w: Array, *, step_size: StepSize | None = None) -> Iterates:
    """Climb the variance wᵀSw, then return to the unit sphere: w ← normalise(w + 2ηSw).

    This is power iteration on I + 2ηS, with rate (1 + 2ηλ₂)/(1 + 2ηλ₁). So it is stable for
    every η > 0, never beats `power`, and crawls when ηλ₁ is small.
    """
    while True:
        Sw = S @ w
        gradient = 2 * Sw
        eta = natural_step(w, Sw) if step_size is None else step_size
        w = w + eta * gradient
        w = w / np.linalg.norm(w)
        yield w
