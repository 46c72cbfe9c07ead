from typing import Literal

import numpy as np

from lab.core.arrays import Array
from lab.core.options import Positive
from lab.solvers.descent import descend, descent_rate, error
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, norm, unit_vectors

Difference = Literal["forward", "central"]


def numerical_gradient(S: Covariance, w: Array, h: float | None, difference: Difference) -> Array:
    """∇E from nudging each coordinate of w in turn by h."""
    if h is None:
        # Truncation and rounding balance at the cube root (central) or square root of 2e-16.
        h = (6e-6 if difference == "central" else 1.5e-8) * norm(w)
    here = w[:, np.newaxis]
    nudges = h * unit_vectors(w.shape)  # a column for each coordinate
    if difference == "forward":
        errors = error(S, np.concatenate([here, here + nudges], axis=1))
        return np.asarray((errors[1:] - errors[0]) / h)
    return np.asarray((error(S, here + nudges) - error(S, here - nudges)) / (2 * h))


@iterative(batched=True, memoryless=True, finite_differences=True, rate=descent_rate)
def numerical_gd(
    S: Covariance,
    w: Array,
    *,
    step_size: Positive | None = None,
    h: Positive | None = None,
    difference: Difference = "central",
) -> Iterates:
    """Gradient descent on 1/σ², with the gradient by finite differences.

    It settles where the *estimated* gradient is zero: about h from the answer with forward
    differences, and h² with central ones. Too small an h drowns the difference in rounding.
    A fixed step size suits one choice of units only.
    """
    return descend(S, w, lambda w: numerical_gradient(S, w, h, difference), step_size)
