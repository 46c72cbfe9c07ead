from lab.core.arrays import Array
from lab.core.options import Positive
from lab.solvers.descent import descend, descent_rate, error
from lab.solvers.differentiable import automatic_gradient
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates


@iterative(batched=True, memoryless=True, rate=descent_rate)
def autograd_gd(S: Covariance, w: Array, *, step_size: Positive | None = None) -> Iterates:
    """Gradient descent on 1/σ², with the gradient by automatic differentiation.

    It takes the path of `numerical_gd`, but its gradient is exact and costs two products,
    however many variables there are. An exact gradient is zero at every eigenvector, so a start
    on a lesser one stays there.
    """
    return descend(S, w, automatic_gradient(error, S), step_size)
