"""Gradient descent on E(w) = 1/σ²(w), whichever way the gradient is found."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.solvers.toolkit import Covariance, Iterates, Theory, dot, variance_along


def error(S: Covariance, w: Array) -> Any:
    """E(w) = 1/σ²(w): the error is small where the variance is large."""
    return 1 / variance_along(S, w)


def descend(
    S: Covariance, w: Array, gradient: Callable[[Array], Array], step_size: float | None
) -> Iterates:
    """w ← w − α∇E. E ignores the length of w, so w is never normalised."""
    while True:
        # ∇E scales as 1/(σ²‖w‖), so this default turns w by the same angle in any units.
        alpha = variance_along(S, w) * dot(w, w) / 4 if step_size is None else step_size
        w = w - alpha * gradient(w)
        yield w


def descent_rate(theory: Theory, *, step_size: float | None, **_: object) -> Array:
    """The largest |1 − 2α(λ₁ − λᵢ)/(λ₁²‖w‖²)|, which is (1 + r)/2 at the default step."""
    alpha = theory.top * theory.length**2 / 4 if step_size is None else step_size
    curvature = 2 * (theory.top - theory.others) / (theory.top * theory.length) ** 2
    return np.asarray(np.abs(1 - alpha * curvature).max(axis=0))
