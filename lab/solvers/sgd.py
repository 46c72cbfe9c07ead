from typing import Any, Literal

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import Count, StepSize
from lab.core.reason import Evidence, Reason
from lab.solvers.common.sampling import estimate_product, mini_batches
from lab.solvers.registry import iterative

HALVING_STEPS = 150  # fewer leaves less noise at the end, but cannot cross a small gap


def diagnose(
    run: Evidence, *, step_size: float | None, batches: int, schedule: str
) -> Reason | None:
    is_noisy = batches > 1 and run.is_erratic and run.status == "max_steps"
    if is_noisy and schedule == "fixed" and not run.is_quiet:
        cause = "At a fixed step, noise from the mini-batches keeps w jittering."
        return Reason(cause, {"schedule": "falling"} | ({"step_size": None} if step_size else {}))
    if is_noisy and step_size is None:
        return Reason("Noise from the mini-batches holds it back.", {"batches": 1})
    return None


def natural_step(squares: Any, t: int) -> Any:
    """1 over twice the typical length of S_b·w, from the sum of its t squares so far."""
    # So far, every row drawn may have been at right angles to w.
    typical = np.sqrt(np.where(squares > 0, squares, 1) / t)
    return 1 / (2 * typical)


@iterative(stochastic=True, sublinear=True, tol=2e-4, agree_within_rad=5e-2, diagnose=diagnose)
def sgd(
    X: Array,
    w: Array,
    *,
    rng: np.random.Generator,
    step_size: StepSize | None = None,
    batches: Count = 16,
    schedule: Literal["falling", "fixed"] = "falling",
) -> Iterates:
    """Stochastic gradient descent on the reconstruction error of one mini-batch of rows.

    A mini-batch's gradient is not zero even at the answer. So a `fixed` step ends in a jitter
    whose size grows with the step, and a `falling` one, α/(1 + t/150), closes in ever more slowly.
    """
    w = w / np.linalg.norm(w)
    t, squares = 0, 0.0
    while True:
        epoch = mini_batches(X, batches, rng)
        for rows in epoch:
            Sw = estimate_product(rows, w, len(X) / len(epoch))
            gradient = -2 * (Sw - (w @ Sw) * w)  # of the mean of ‖x − wwᵀx‖², where ‖w‖ = 1

            t, squares = t + 1, squares + Sw @ Sw
            alpha = natural_step(squares, t) if step_size is None else step_size
            if schedule == "falling":
                alpha = alpha / (1 + t / HALVING_STEPS)
            w = w - alpha * gradient
            w = w / np.linalg.norm(w)
            yield w
