from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import BelowOne, StepSize
from lab.objectives.common.bound import Objective
from lab.solvers.common.polynomials import Polynomial
from lab.solvers.registry import iterative


def coefficients(alpha_h: Any, beta: Any) -> tuple[Any, Any]:
    """At curvature h, the error shrinks by a root of z² − (1 + β − αh)z + β."""
    return -(1 + beta - alpha_h), beta


@iterative(**Polynomial(coefficients).facts())
def heavy_ball(
    objective: Objective, w: Array, *, step_size: StepSize | None = None, beta: BelowOne = 0.9
) -> Iterates:
    """Polyak's momentum: v ← βv − α∇f(w), then w ← w + v.

    Speed builds up along a flat valley, while the swings across it cancel. It is stable while
    αh < 2(1 + β). With too much momentum the error swings, and shrinks by only √β each step.
    """
    if step_size is None:
        w = objective.rescaled(w)  # to the length where f is least, so the units do not matter
    velocity = np.zeros_like(w)
    while True:
        alpha = objective.natural_step(w) if step_size is None else step_size
        velocity = beta * velocity - alpha * objective.gradient(w)
        w = w + velocity
        yield w
