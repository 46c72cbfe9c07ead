from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.objectives.common.rayleigh import stretch
from lab.objectives.registry import objective


def gradient(S: Array, w: Array) -> Any:
    return (w @ w) * w - S @ w


def hessian(S: Array, w: Array) -> Any:
    return (w @ w) * np.eye(len(w)) + 2 * np.outer(w, w) - S


def natural_step(S: Array, w: Array) -> Any:
    """At the minimum this is 1/2λ₁: one over the curvature along w."""
    return 1 / (stretch(S, w) + w @ w)


def curvatures(top: Array, other: Array, squared_length: Array) -> tuple[Any, Any]:
    """At PC1, with λ₁ = top: the curvature towards another eigenvector, and that along w."""
    return top - other, 2 * top


@objective(
    gradient=gradient,
    hessian=hessian,
    natural_step=natural_step,
    curvatures=curvatures,
    squared_length=lambda variance: variance,
    constant=lambda totals: totals.squares / 4,
)
def low_rank(S: Array, w: Array) -> Any:
    """¼‖S − wwᵀ‖²: how far S is from a matrix of rank one.

    The minimum has length √λ₁, so w is in the data's units. Multiplied out, the function needs
    only one product. The constant ¼‖S‖² is declared above.
    """
    return (w @ w) ** 2 / 4 - w @ (S @ w) / 2
