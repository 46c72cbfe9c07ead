from typing import Any

from lab.core.arrays import Array
from lab.objectives.common.rayleigh import variance, variance_and_gradient, variance_hessian
from lab.objectives.registry import objective


def gradient(S: Array, w: Array) -> Any:
    _, d_sigma2 = variance_and_gradient(S, w)
    return -d_sigma2


def hessian(S: Array, w: Array) -> Any:
    return -variance_hessian(S, w, *variance_and_gradient(S, w))


def natural_step(S: Array, w: Array) -> Any:
    """‖w‖²/4σ², which moves w halfway to Sw/σ²."""
    return w @ w / (4 * variance(S, w))


def curvatures(top: Array, other: Array, squared_length: Array) -> tuple[Any, Any]:
    """At PC1, with λ₁ = top: the curvature towards another eigenvector, and that along w."""
    return 2 * (top - other) / squared_length, 0


@objective(gradient=gradient, hessian=hessian, natural_step=natural_step, curvatures=curvatures)
def negative_variance(S: Array, w: Array) -> Any:
    """−σ²: the Rayleigh quotient, turned upside down.

    It ignores the length of w. Its gradient grows steeper as the data's units grow larger.
    """
    return -variance(S, w)
