from typing import Annotated

from pydantic import Field

from lab.core.arrays import Array, Iterates
from lab.core.options import Positive, StepSize
from lab.core.reason import Evidence, Reason
from lab.objectives.common.bound import Objective
from lab.solvers.common.line_searches import backtrack
from lab.solvers.registry import iterative

Share = Annotated[Positive, Field(le=0.99)]

BOLDNESS = 64  # the first trial by default, in natural steps


def diagnose(run: Evidence, **_: object) -> Reason | None:
    if run.status == "converged" or run.is_falling or run.residual > 3e-7:
        return None
    cause = (
        "That is the line search's floor: it compares values of the objective, and here they "
        "differ by little more than rounding."
    )
    return Reason(cause, {} if run.agrees else {"solver": "conjugate_gradient"})


@iterative(diagnose=diagnose)
def line_search(
    objective: Objective,
    w: Array,
    *,
    step_size: StepSize | None = None,
    shrink: Share = 0.5,
    sufficient: Share = 0.25,
) -> Iterates:
    """Gradient descent that tries a long step, and shortens it until f falls enough (Armijo).

    `step_size` is the first trial, so it cannot be too large. Near the minimum f changes by only
    the square of the error, so rounding hides any progress past about √ε = 1e-8 rad.
    """
    if step_size is None:
        w = objective.rescaled(w)  # to the length where f is least, so the units do not matter
    while True:
        gradient = objective.gradient(w)
        slope = -(gradient @ gradient)
        trial = BOLDNESS * objective.natural_step(w) if step_size is None else step_size
        alpha = backtrack(objective, w, -gradient, slope, trial, shrink, sufficient)
        w = w - alpha * gradient
        yield w
