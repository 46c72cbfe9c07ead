from itertools import count
from typing import Any

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.options import NonNegative
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, Theory, dot, norm, normalise


def rate(theory: Theory, *, beta: float | None) -> Array:
    """Along eigenvector i, w grows by the larger root μ of μ² − λᵢμ + β = 0."""
    weight = theory.others[0] ** 2 / 4 if beta is None else beta
    growth = np.abs(theory.eigenvalues + np.sqrt(theory.eigenvalues**2 - 4 * weight + 0j))
    return np.asarray(growth[1] / growth[0])


@iterative(batched=True, rate=rate)
def momentum(S: Covariance, w: Array, *, beta: NonNegative | None = None) -> Iterates:
    """Power iteration with momentum: w₊ = Sw − βw₋, both rescaled together.

    The best β is λ₂²/4, with rate r/(1 + √(1 − r²)): steps grow as 1/√gap, not 1/gap. From
    β = λ₁²/4 on, w turns for ever. By default r is estimated from how fast the residual falls
    (Austin, Pollock and Zhu, arXiv 2403.09618).
    """
    w = normalise(w)
    previous = np.zeros_like(w)
    r: Any = 0.0
    last_residual = np.inf
    for step in count():
        Sw = S @ w
        variance = dot(w, Sw)
        residual = norm(Sw - variance * w) + EPS * variance  # never zero: it is divided by
        fall = np.minimum(residual / last_residual, 1)
        if step >= 2:
            # After plain steps the fall is r itself; after momentum, solve the rate for r.
            r = fall if step == 2 else 2 * fall / (1 + fall**2)
        weight = (r * variance) ** 2 / 4 if beta is None else beta

        following = Sw - weight * previous
        length = norm(following)
        previous, w, last_residual = w / length, following / length, residual
        yield w
