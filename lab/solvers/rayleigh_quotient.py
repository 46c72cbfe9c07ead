from contextlib import suppress

import numpy as np

from lab.core.arrays import Array
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, dot, norm, normalise, variance_along


def is_near_the_top(S: Covariance, w: Array) -> bool:
    """Whether λ₂ < σ² − 2‖Sw − σ²w‖. Then w is within 27° of PC1, and cannot be drawn away."""
    Sw = S @ w
    variance = dot(w, Sw)
    bar = variance - 2 * norm(Sw - variance * w)
    # A rank-one term can excuse one eigenvalue above the bar, but not two.
    excused = bar * np.eye(len(w)) - S.entries() + 2 * variance * np.outer(w, w)
    try:
        np.linalg.cholesky(excused)  # exists only if the matrix is positive definite
    except np.linalg.LinAlgError:
        return False
    return True


@iterative()
def rayleigh_quotient(S: Covariance, w: Array, *, warm_start: bool = True) -> Iterates:
    """Rayleigh quotient iteration: solve (S − σ²I)w₊ = w.

    The error is cubed each step, but towards whichever eigenvalue is nearest σ². So power
    steps come first, until the top one is sure to win. With `warm_start: false` most random
    starts end on a lesser component.
    """
    w = normalise(w)
    warm_steps = 0
    while warm_start and not is_near_the_top(S, w):
        for _ in range(1 + warm_steps // 4):  # the test is costly, so it grows rarer
            w = normalise(S @ w)
            warm_steps += 1
            yield w
    while True:
        shifted = S.entries() / variance_along(S, w) - np.eye(len(w))
        with suppress(np.linalg.LinAlgError):  # singular: σ² is an eigenvalue already
            solution = np.linalg.solve(shifted, w)
            w = normalise(np.copysign(1, dot(solution, w)) * solution)
        yield w
