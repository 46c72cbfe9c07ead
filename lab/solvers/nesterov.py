from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import BelowOne, StepSize
from lab.objectives.common.bound import Objective
from lab.solvers.common.polynomials import Polynomial
from lab.solvers.registry import iterative


def coefficients(alpha_h: Any, beta: Any) -> tuple[Any, Any]:
    """At curvature h, the error shrinks by a root of z² − (1 + β)(1 − αh)z + β(1 − αh)."""
    return -(1 + beta) * (1 - alpha_h), beta * (1 - alpha_h)


@iterative(**Polynomial(coefficients).facts())
def nesterov(
    objective: Objective, w: Array, *, step_size: StepSize | None = None, beta: BelowOne = 0.9
) -> Iterates:
    """Momentum that looks ahead: v ← βv − α∇f(w + βv), then w ← w + v.

    The gradient is taken where the momentum is about to carry w, which damps the swings. The
    price is a narrower range of stable steps: αh < 2(1 + β)/(1 + 2β).
    """
    if step_size is None:
        w = objective.rescaled(w)  # to the length where f is least, so the units do not matter
    velocity = np.zeros_like(w)
    while True:
        ahead = w + beta * velocity
        alpha = objective.natural_step(ahead) if step_size is None else step_size
        velocity = beta * velocity - alpha * objective.gradient(ahead)
        w = w + velocity
        yield w
