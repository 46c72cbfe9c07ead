from contextlib import suppress
from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.reason import Evidence, Reason
from lab.objectives.common.bound import Objective
from lab.solvers.common.hessians import across_only, made_positive
from lab.solvers.common.line_searches import backtrack, is_short
from lab.solvers.registry import iterative


def diagnose(run: Evidence, *, safeguard: bool) -> Reason | None:
    if safeguard or run.agrees or (run.status in ("converged", "max_steps") and run.error < 0.1):
        return None
    found = f"It found PC{run.rival}. " if run.rival else ""
    cause = "Without its safeguard, Newton's method seeks any flat point, and need not go downhill."
    return Reason(found + cause, {"safeguard": True})


def safeguarded_move(objective: Objective, w: Array, gradient: Array, H: Array) -> Any:
    """Add τI to H until the model is a bowl, so the move is downhill. Shorten it until f falls."""
    # At this τ, the move along a flat direction is as long as w.
    least_shift = float(np.linalg.norm(gradient) / np.linalg.norm(w))
    move = -np.linalg.solve(made_positive(H, least_shift), gradient)
    if is_short(move, w):  # the fall in f would be lost in rounding
        return move
    slope: Any = gradient @ move
    return move * backtrack(objective, w, move, slope, 1, sufficient=0.1)


@iterative(diagnose=diagnose)
def newton(objective: Objective, w: Array, *, safeguard: bool = True) -> Iterates:
    """Jump to where the local quadratic model is flat: w ← w − H⁻¹∇f.

    Each step at least squares the error. But a saddle or a maximum is flat too, so with
    `safeguard: false` the start decides which eigenvector is found.
    """
    ignores_length = objective.ignores_length(w)
    if safeguard:
        w = objective.rescaled(w)  # to the length where f is least, so the units do not matter
    while True:
        gradient, H = objective.gradient(w), objective.hessian(w)
        if ignores_length:  # then only a move across w can help
            H = across_only(H, w)
        with suppress(np.linalg.LinAlgError):  # H is singular, so there is no step to take
            if safeguard:
                w = w + safeguarded_move(objective, w, gradient, H)
            else:
                w = w - np.linalg.solve(H, gradient)
        yield w
