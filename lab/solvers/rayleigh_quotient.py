from contextlib import suppress

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.reason import Evidence, Reason
from lab.objectives.common.rayleigh import variance
from lab.solvers.registry import iterative


def is_near_the_top(S: Array, w: Array) -> bool:
    """Whether λ₂ < σ² − 2‖Sw − σ²w‖. Then w is within 27° of PC1, and cannot be drawn away.

    Call that level t. The matrix tI − S has a negative eigenvalue for each λ above t, and adding
    a multiple of wwᵀ can lift only one of them. So if the sum is positive definite, λ₂ < t.
    """
    Sw = S @ w
    sigma2 = w @ Sw
    level = sigma2 - 2 * np.linalg.norm(Sw - sigma2 * w)
    lifted = level * np.eye(len(w)) - S + 2 * sigma2 * np.outer(w, w)
    try:
        np.linalg.cholesky(lifted)  # exists only if the matrix is positive definite
    except np.linalg.LinAlgError:
        return False
    return True


def diagnose(run: Evidence, *, warm_start: bool) -> Reason | None:
    if warm_start or not run.rival:
        return None
    cause = (
        f"It found another eigenvector, PC{run.rival}: without its warm start it goes to "
        "whichever eigenvalue is near."
    )
    return Reason(cause, {"warm_start": True})


@iterative(diagnose=diagnose)
def rayleigh_quotient(S: Array, w: Array, *, warm_start: bool = True) -> Iterates:
    """Rayleigh quotient iteration: solve (S − σ²I)w₊ = w.

    The error is cubed each step, but towards whichever eigenvalue is nearest σ². So power
    steps come first, until the top one is sure to win. With `warm_start: false` most random
    starts end on a lesser component.
    """
    w = w / np.linalg.norm(w)
    warm_steps = 0
    while warm_start and not is_near_the_top(S, w):
        for _ in range(1 + warm_steps // 4):  # the test is costly, so it grows rarer
            w = S @ w
            w = w / np.linalg.norm(w)
            warm_steps += 1
            yield w
    while True:
        # σ² meets λ to the last bit well before w is done, and S − λI has no inverse.
        shift = variance(S, w) * (1 + 1e-14)
        shifted = S / shift - np.eye(len(w))  # dividing by the shift cancels the units
        with suppress(np.linalg.LinAlgError):
            solution = np.linalg.solve(shifted, w)
            same_side = np.copysign(1, solution @ w)
            w = same_side * solution / np.linalg.norm(solution)
        yield w
