from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.objectives.common.rayleigh import variance, variance_and_gradient, variance_hessian
from lab.objectives.registry import objective


def gradient(S: Array, w: Array) -> Any:
    sigma2, d_sigma2 = variance_and_gradient(S, w)
    return -d_sigma2 / sigma2**2


def hessian(S: Array, w: Array) -> Any:
    sigma2, d_sigma2 = variance_and_gradient(S, w)
    return (
        2 * np.outer(d_sigma2, d_sigma2) / sigma2 - variance_hessian(S, w, sigma2, d_sigma2)
    ) / sigma2**2


def natural_step(S: Array, w: Array) -> Any:
    """σ²‖w‖²/4, which moves w halfway to Sw/σ²."""
    return w @ (S @ w) / 4


def curvatures(top: Array, other: Array, squared_length: Array) -> tuple[Any, Any]:
    """At PC1, with λ₁ = top: the curvature towards another eigenvector, and that along w."""
    return 2 * (top - other) / (top**2 * squared_length), 0


@objective(gradient=gradient, hessian=hessian, natural_step=natural_step, curvatures=curvatures)
def inverse_variance(S: Array, w: Array) -> Any:
    """1/σ²: small where the variance is large.

    It ignores the length of w. It has a pole in any direction without variance, and its gradient
    grows fainter as the data's units grow larger.
    """
    return 1 / variance(S, w)
