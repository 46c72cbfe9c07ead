import numpy as np

from lab.core.arrays import Array
from lab.core.options import Positive
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, Theory, dot, normalise

# The default is η = BOLDNESS/σ². At 1/2 the method is power iteration, and past 1 it can cycle.
BOLDNESS = 0.75


def rate(theory: Theory, *, step_size: float | None) -> Array:
    eta = BOLDNESS / theory.top if step_size is None else step_size
    return np.asarray(np.abs(1 - 2 * eta * (theory.top - theory.others)).max(axis=0))


@iterative(batched=True, memoryless=True, rate=rate)
def tangent_ascent(S: Covariance, w: Array, *, step_size: Positive | None = None) -> Iterates:
    """Climb along the sphere's tangent: w ← normalise(w + 2η(Sw − σ²w)).

    The rate is the largest |1 − 2η(λ₁ − λᵢ)|. Past η = 1/(λ₁ − λ_d) each step overshoots by
    more than it corrects, and w settles into a cycle around the answer.
    """
    while True:
        Sw = S @ w
        variance = dot(w, Sw) / dot(w, w)
        eta = BOLDNESS / variance if step_size is None else step_size
        w = normalise(w + 2 * eta * (Sw - variance * w))
        yield w
