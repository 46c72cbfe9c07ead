from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.objectives.common.rayleigh import stretch
from lab.objectives.registry import objective


def gradient(S: Array, w: Array) -> Any:
    Sw = S @ w
    return 2 * (w @ w - 2) * Sw + 2 * (w @ Sw) * w


def hessian(S: Array, w: Array) -> Any:
    Sw = S @ w
    cross = np.outer(w, Sw)
    return 2 * (w @ w - 2) * S + 2 * (w @ Sw) * np.eye(len(w)) + 4 * (cross + cross.T)


def natural_step(S: Array, w: Array) -> Any:
    """At the minimum this is 1/8λ₁: one over the curvature along w."""
    return 1 / (4 * stretch(S, w) * (1 + w @ w))


def curvatures(top: Array, other: Array, squared_length: Array) -> tuple[Any, Any]:
    """At PC1, with λ₁ = top: the curvature towards another eigenvector, and that along w."""
    return 2 * (top - other), 8 * top


@objective(
    gradient=gradient,
    hessian=hessian,
    natural_step=natural_step,
    curvatures=curvatures,
    squared_length=lambda variance: 1,
    constant=lambda totals: totals.trace,
)
def reconstruction(S: Array, w: Array) -> Any:
    """tr S − 2wᵀSw + (wᵀw)(wᵀSw): the mean squared distance from a row x to wwᵀx.

    Nothing asks for a unit vector, but only then is wwᵀx a projection, so the minimum has length 1.
    The constant tr S is declared above.
    """
    return (w @ w - 2) * (w @ (S @ w))
