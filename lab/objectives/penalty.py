from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.options import Weight
from lab.objectives.common.rayleigh import stretch
from lab.objectives.registry import objective


def gradient(S: Array, w: Array, mu: float) -> Any:
    return 4 * mu * (w @ w - 1) * w - 2 * (S @ w)


def hessian(S: Array, w: Array, mu: float) -> Any:
    return 4 * mu * (w @ w - 1) * np.eye(len(w)) + 8 * mu * np.outer(w, w) - 2 * S


def natural_step(S: Array, w: Array, mu: float) -> Any:
    """At the minimum this is 1/(8μ + 4λ₁): one over the curvature along w."""
    return 1 / (2 * stretch(S, w) + 4 * mu * (1 + w @ w))


def curvatures(top: Array, other: Array, squared_length: Array, mu: float) -> tuple[Any, Any]:
    """At PC1, with λ₁ = top: the curvature towards another eigenvector, and that along w."""
    return 2 * (top - other), 8 * mu + 4 * top


@objective(
    gradient=gradient,
    hessian=hessian,
    natural_step=natural_step,
    curvatures=curvatures,
    squared_length=lambda variance, mu: 1 + variance / (2 * mu),
    # A mean of the eigenvalues that favours the large ones, so it follows the units.
    defaults=lambda totals: {"mu": totals.squares / totals.trace},
)
def penalty(S: Array, w: Array, *, mu: Weight | None = None) -> Any:
    """−wᵀSw + μ(wᵀw − 1)²: the constraint ‖w‖ = 1, turned into a cost.

    The direction of the minimum is exact for any μ, but ‖w‖² there is 1 + λ₁/2μ. A larger μ meets
    the constraint better and makes the valley narrower, so descent takes more steps.
    """
    return -(w @ (S @ w)) + mu * (w @ w - 1) ** 2
