from lab.core.arrays import Array, Iterates
from lab.core.options import StepSize
from lab.objectives.common.bound import Objective
from lab.objectives.inverse_variance import inverse_variance
from lab.solvers.gradient_descent import DESCENT, gradient_descent
from lab.solvers.registry import iterative


def pairing(**_: object) -> dict[str, str]:
    return {"objective": "inverse_variance", "gradient": "autograd"}


@iterative(pairing=pairing, **DESCENT.facts())
def autograd_gd(S: Array, w: Array, *, step_size: StepSize | None = None) -> Iterates:
    """Gradient descent on 1/σ², with the gradient by automatic differentiation.

    It takes the path of `numerical_gd`, but its gradient is exact and costs two products,
    however many variables there are. An exact gradient is zero at every eigenvector, so a start
    on a lesser one stays there.
    """
    objective = Objective(inverse_variance, S, "autograd", h=None, options={})
    yield from gradient_descent(objective, w, step_size=step_size)
