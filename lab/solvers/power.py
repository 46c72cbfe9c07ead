import numpy as np

from lab.core.arrays import Array, Iterates
from lab.solvers.registry import iterative


@iterative(rate=lambda theory: theory.ratio)
def power(S: Array, w: Array) -> Iterates:
    """Power iteration: w ← normalise(Sw).

    Each product stretches the part of w along eigenvector i by λᵢ, so the error shrinks by
    r = λ₂/λ₁. It is slow when the gap is small, and never finds a direction that the start lacks.
    """
    while True:
        w = S @ w
        w = w / np.linalg.norm(w)
        yield w
