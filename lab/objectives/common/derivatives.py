"""Three ways to differentiate a function of w without working out its gradient by hand."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from lab.core.arrays import Array

Difference = Literal["forward", "central"]
type OfVector = Callable[[Array], Any]

# As shares of ‖w‖. Truncation and rounding balance at the square root and cube root of 2e-16.
BEST_H = {"forward": 1.5e-8, "central": 6e-6}


def finite_differences(
    f: OfVector, w: Array, difference: Difference = "central", h: float | None = None
) -> Array:
    """The derivative of f, from nudging each coordinate of w in turn by h."""
    nudge = BEST_H[difference] * np.linalg.norm(w) if h is None else h
    axes = np.eye(len(w))
    if difference == "forward":
        here = f(w)
        return np.stack([(f(w + nudge * e) - here) / nudge for e in axes])
    return np.stack([(f(w + nudge * e) - f(w - nudge * e)) / (2 * nudge) for e in axes])


def automatic_gradient(f: OfVector, w: Array) -> Any:
    from autograd import grad  # it loads SciPy, which the other ways need not wait for

    return grad(f)(w)


def automatic_hessian(f: OfVector, w: Array) -> Any:
    from autograd import hessian

    return hessian(f)(w)
