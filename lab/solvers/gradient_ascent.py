import numpy as np

from lab.core.arrays import Array
from lab.core.options import Positive
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, Theory, dot, normalise


def rate(theory: Theory, *, step_size: float | None) -> Array:
    eta = 1 / theory.top if step_size is None else step_size
    return np.asarray((1 + 2 * eta * theory.others[0]) / (1 + 2 * eta * theory.top))


@iterative(batched=True, memoryless=True, rate=rate)
def gradient_ascent(S: Covariance, w: Array, *, step_size: Positive | None = None) -> Iterates:
    """Climb the variance wᵀSw, then return to the unit sphere: w ← normalise(w + 2ηSw).

    This is power iteration on I + 2ηS, with rate (1 + 2ηλ₂)/(1 + 2ηλ₁). So it is stable for
    every η > 0, never beats `power`, and crawls when ηλ₁ is small. The default is η = 1/σ²(w).
    """
    while True:
        gradient = 2 * (S @ w)
        eta = 2 * dot(w, w) / dot(w, gradient) if step_size is None else step_size
        w = normalise(w + eta * gradient)
        yield w
