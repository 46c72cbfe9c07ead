from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.objectives.common.rayleigh import variance, variance_and_gradient, variance_hessian
from lab.objectives.registry import objective


def gradient(S: Array, w: Array) -> Any:
    sigma2, d_sigma2 = variance_and_gradient(S, w)
    return -d_sigma2 / sigma2


def hessian(S: Array, w: Array) -> Any:
    sigma2, d_sigma2 = variance_and_gradient(S, w)
    return (
        np.outer(d_sigma2, d_sigma2) / sigma2 - variance_hessian(S, w, sigma2, d_sigma2)
    ) / sigma2


def natural_step(S: Array, w: Array) -> Any:
    """‖w‖²/4, which moves w halfway to Sw/σ²."""
    return w @ w / 4


def curvatures(top: Array, other: Array, squared_length: Array) -> tuple[Any, Any]:
    """At PC1, with λ₁ = top: the curvature towards another eigenvector, and that along w."""
    return 2 * (top - other) / (top * squared_length), 0


@objective(gradient=gradient, hessian=hessian, natural_step=natural_step, curvatures=curvatures)
def log_variance(S: Array, w: Array) -> Any:
    """−log σ²: a change of units only adds a constant, so one step size suits all units.

    It ignores the length of w.
    """
    return -np.log(variance(S, w))
