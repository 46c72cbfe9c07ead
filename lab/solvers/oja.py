from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import Count, StepSize
from lab.core.reason import Evidence, Reason
from lab.solvers.common.sampling import estimate_product, mini_batches
from lab.solvers.registry import iterative

HALVING_STEPS = 150  # fewer leaves less noise at the end, but cannot cross a small gap


def falling_step(t: int, sum_of_squares: Any) -> Any:
    """One over the typical length of the t gradients so far, and smaller as t grows."""
    # So far, every row drawn may have been at right angles to w.
    typical_length = np.where(sum_of_squares > 0, np.sqrt(sum_of_squares / t), 1)
    return 1 / (typical_length * (1 + t / HALVING_STEPS))


def diagnose(run: Evidence, *, step_size: float | None, batches: int) -> Reason | None:
    is_noisy = batches > 1 and run.is_erratic and run.status == "max_steps"
    if step_size is None and is_noisy:
        return Reason("Noise from the mini-batches holds it back.", {"batches": 1})
    return None


@iterative(stochastic=True, sublinear=True, tol=2e-4, agree_within_rad=5e-2, diagnose=diagnose)
def oja(
    X: Array,
    w: Array,
    *,
    rng: np.random.Generator,
    step_size: StepSize | None = None,
    batches: Count = 16,
) -> Iterates:
    """Oja's rule: w ← normalise(w + ηS_b·w), where S_b comes from one mini-batch of rows.

    A step costs 1/`batches` of a pass over the data. The noise in S_b never fades, so by default
    η does, and the error falls like a power of t, ever more slowly. A given `step_size` stays
    fixed, and w then jitters about the answer for ever.
    """
    w = w / np.linalg.norm(w)
    t, sum_of_squares = 0, 0.0
    while True:
        epoch = mini_batches(X, batches, rng)
        for rows in epoch:
            gradient = estimate_product(rows, w, len(X) / len(epoch))
            t += 1
            sum_of_squares += gradient @ gradient
            eta = falling_step(t, sum_of_squares) if step_size is None else step_size
            w = w + eta * gradient
            w = w / np.linalg.norm(w)
            yield w
