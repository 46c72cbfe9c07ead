from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import Positive, StepSize
from lab.objectives.common.bound import Objective
from lab.objectives.common.derivatives import Difference
from lab.objectives.inverse_variance import inverse_variance
from lab.solvers.common.theory import Theory
from lab.solvers.registry import iterative


def descend(objective: Objective, w: Array, step_size: float | None) -> Iterates:
    while True:
        alpha = objective.natural_step(w) if step_size is None else step_size
        w = w - alpha * objective.gradient(w)
        yield w


def rate(theory: Theory, *, step_size: float | None, **_: object) -> Any:
    """The largest |1 − 2α(λ₁ − λᵢ)/(λ₁²‖w‖²)|, which is (1 + r)/2 at the default step."""
    alpha = theory.top * theory.length**2 / 4 if step_size is None else step_size
    curvature = 2 * (theory.top - theory.others) / (theory.top * theory.length) ** 2
    return np.abs(1 - alpha * curvature).max()


def pairing(*, h: float | None, difference: Difference, **_: object) -> dict[str, Any]:
    return {"objective": "inverse_variance", "gradient": difference, "h": h}


@iterative(rate=rate, pairing=pairing)
def numerical_gd(
    S: Array,
    w: Array,
    *,
    step_size: StepSize | None = None,
    h: Positive | None = None,
    difference: Difference = "central",
) -> Iterates:
    """Gradient descent on 1/σ², with the gradient by finite differences.

    It settles where the *estimated* gradient is zero: about h from the answer with forward
    differences, and h² with central ones. Too small an h drowns the difference in rounding.
    A fixed step size suits one choice of units only.
    """
    objective = Objective(inverse_variance, S, difference, h, options={})
    yield from descend(objective, w, step_size)
