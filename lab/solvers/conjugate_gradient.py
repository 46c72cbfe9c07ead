from lab.core.arrays import Array, Iterates
from lab.objectives.common.bound import Objective
from lab.solvers.common.line_searches import wolfe_search
from lab.solvers.registry import iterative


@iterative()
def conjugate_gradient(objective: Objective, w: Array) -> Iterates:
    """Line searches along p ← −∇f + βp, with Polak and Ribière's β.

    On a quadratic, that β keeps each search from undoing the earlier ones. It is momentum that
    tunes itself, so the steps grow as 1/√gap.
    """
    w = objective.rescaled(w)  # to the length where f is least, so the units do not matter
    gradient = objective.gradient(w)
    direction = -gradient
    while True:
        if gradient @ direction >= 0:  # not downhill, so start afresh
            direction = -gradient
        slope, trial = gradient @ direction, objective.natural_step(w)
        step, new_gradient = wolfe_search(objective, w, direction, slope, trial, flatter=0.1)
        w = w + step * direction
        yield w

        change = new_gradient @ (new_gradient - gradient)
        beta = change / (gradient @ gradient) if change > 0 and gradient.any() else 0
        direction = beta * direction - new_gradient
        gradient = new_gradient
