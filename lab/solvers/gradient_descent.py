from typing import Any

from lab.core.arrays import Array, Iterates
from lab.core.options import StepSize
from lab.objectives.common.bound import Objective
from lab.solvers.common.polynomials import Polynomial
from lab.solvers.registry import iterative


def coefficients(alpha_h: Any, **_: object) -> tuple[Any, Any]:
    """At curvature h, the error shrinks by a root of z − (1 − αh)."""
    return -(1 - alpha_h), 0


DESCENT = Polynomial(coefficients)


@iterative(**DESCENT.facts())
def gradient_descent(
    objective: Objective, w: Array, *, step_size: StepSize | None = None
) -> Iterates:
    """Step against the gradient: w ← w − α∇f(w).

    Where the curvature is h, a step multiplies the error by 1 − αh. So the steepest direction
    limits α to 2/h, and the flattest one sets the rate.
    """
    if step_size is None:
        w = objective.rescaled(w)  # to the length where f is least, so the units do not matter
    while True:
        alpha = objective.natural_step(w) if step_size is None else step_size
        w = w - alpha * objective.gradient(w)
        yield w
