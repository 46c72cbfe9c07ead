from typing import Any

from lab.core.arrays import Array, Iterates
from lab.core.options import Positive, StepSize
from lab.objectives.common.bound import Objective
from lab.objectives.common.derivatives import Difference
from lab.objectives.inverse_variance import inverse_variance
from lab.solvers.gradient_descent import DESCENT, gradient_descent
from lab.solvers.registry import iterative


def pairing(*, h: float | None, difference: Difference, **_: object) -> dict[str, Any]:
    return {"objective": "inverse_variance", "gradient": difference, "h": h}


@iterative(pairing=pairing, **DESCENT.facts())
def numerical_gd(
    S: Array,
    w: Array,
    *,
    step_size: StepSize | None = None,
    h: Positive | None = None,
    difference: Difference = "central",
) -> Iterates:
    """Gradient descent on 1/σ², with the gradient by finite differences.

    This is `gradient_descent` with its objective chosen. Each entry of the gradient is estimated as
    (f(w + he) − f(w))/h, or from both sides: see lab/objectives/common/derivatives.py.

    It settles where the *estimated* gradient is zero: about h from the answer with forward
    differences, and h² with central ones. Too small an h drowns the difference in rounding.
    A fixed step size suits one choice of units only.
    """
    objective = Objective(inverse_variance, S, difference, h, options={})
    yield from gradient_descent(objective, w, step_size=step_size)
