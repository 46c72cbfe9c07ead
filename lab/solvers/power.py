from lab.core.arrays import Array
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, normalise


@iterative(batched=True, memoryless=True, rate=lambda theory: theory.ratio)
def power(S: Covariance, w: Array) -> Iterates:
    """Power iteration: w ← normalise(Sw).

    Each product stretches the part of w along eigenvector i by λᵢ, so the error shrinks by
    r = λ₂/λ₁. It is slow when the gap is small, and never finds a direction that the start lacks.
    """
    while True:
        w = normalise(S @ w)
        yield w
