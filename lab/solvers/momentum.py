from itertools import count
from typing import Annotated, Any

import numpy as np

from lab.core.arrays import EPS, Array, Iterates
from lab.core.options import InDataUnits, NonNegative
from lab.core.reason import Evidence, Reason
from lab.solvers.common.theory import Theory
from lab.solvers.registry import iterative

Beta = Annotated[NonNegative, InDataUnits]


def best_beta(second_eigenvalue: Any) -> Any:
    return second_eigenvalue**2 / 4


def estimate_ratio(step: int, residual: Any, last_residual: Any) -> Any:
    """r = λ₂/λ₁, from how fast the residual falls (Austin, Pollock and Zhu, arXiv 2403.09618)."""
    if step < 2:
        return 0.0
    fall = np.minimum(residual / last_residual, 1)
    if step == 2:  # the steps so far had no momentum, so their rate was r itself
        return fall
    return 2 * fall / (1 + fall**2)  # the rate at the best β, solved for r


def rate(theory: Theory, *, beta: float | None) -> Any:
    """Along eigenvector i, w grows by the larger root μ of μ² − λᵢμ + β = 0."""
    weight = best_beta(theory.others[0]) if beta is None else beta
    growth = np.abs(theory.eigenvalues + np.sqrt(theory.eigenvalues**2 - 4 * weight + 0j))
    return growth[1] / growth[0]


def diagnose(run: Evidence, *, beta: float | None) -> Reason | None:
    limit = run.eigenvalue**2 / 4
    if beta is None or beta < limit or run.status == "converged":
        return None
    cause = f"The beta {beta:g} is too large: from λ²/4 = {limit:.3g} on, w turns for ever."
    return Reason(cause, {"beta": None})


@iterative(rate=rate, diagnose=diagnose)
def momentum(S: Array, w: Array, *, beta: Beta | None = None) -> Iterates:
    """Power iteration with momentum: w₊ = Sw − βw₋, both rescaled together.

    The best β is λ₂²/4, with rate r/(1 + √(1 − r²)): steps grow as 1/√gap, not 1/gap.
    By default λ₂ is estimated as the run goes.
    """
    w = w / np.linalg.norm(w)
    previous = np.zeros_like(w)
    last_residual = np.inf
    for step in count():
        Sw = S @ w
        weight = beta
        if beta is None:
            variance = w @ Sw
            residual = np.linalg.norm(Sw - variance * w) + EPS * variance  # never zero
            weight = best_beta(estimate_ratio(step, residual, last_residual) * variance)
            last_residual = residual

        following = Sw - weight * previous
        length = np.linalg.norm(following)
        previous = w / length
        w = following / length
        yield w
