import numpy as np

from lab.core.arrays import Array, Iterates
from lab.objectives.common.bound import Objective
from lab.solvers.common.line_searches import wolfe_search
from lab.solvers.registry import iterative


def updated(H: Array, s: Array, y: Array) -> Array:
    """H − ρ(s·(Hy)ᵀ + Hy·sᵀ) + ρ(1 + ρ·yᵀHy)·ssᵀ with ρ = 1/sᵀy. It maps y to s."""
    rho, Hy = 1 / (s @ y), H @ y
    cross = np.outer(rho * s, Hy)
    weight = rho * (1 + rho * (y @ Hy))
    corrected: Array = H - (cross + cross.T) + weight * np.outer(s, s)
    return corrected


@iterative()
def bfgs(objective: Objective, w: Array) -> Iterates:
    """Newton's method with a matrix H that learns the inverse Hessian from the gradients.

    After a move s that changed the gradient by y, H is corrected so that Hy = s. It needs no
    second derivatives and converges faster than any fixed rate, but it stores d × d numbers.
    """
    w = objective.rescaled(w)  # to the length where f is least, so the units do not matter
    gradient = objective.gradient(w)
    H = None
    while True:
        if H is None or gradient @ H @ gradient <= 0:  # rounding can spoil H, so start afresh
            H = objective.natural_step(w) * np.eye(len(w))
        direction = -(H @ gradient)
        slope = gradient @ direction
        step, new_gradient = wolfe_search(objective, w, direction, slope, 1, flatter=0.5)
        s, y = step * direction, new_gradient - gradient
        w, gradient = w + s, new_gradient
        yield w

        if s @ y > 0:  # otherwise H would no longer be positive definite
            H = updated(H, s, y)
