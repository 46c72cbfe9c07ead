from contextlib import suppress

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


@iterative(diagnose=diagnose)
def newton(objective: Objective, w: Array, *, safeguard: bool = True) -> Iterates:
    """Jump to where the local quadratic model is flat: w ← w − H⁻¹∇f.

    Each step at least squares the error. But a saddle or a maximum is flat too, so with
    `safeguard: false` the start decides which eigenvector is found. The safeguard adds τI to H
    until the model is a bowl, which makes the step downhill, and shortens the step until f falls.
    """
    ignores_length = objective.ignores_length(w)
    if safeguard:
        w = objective.rescaled(w)
    while True:
        gradient, H = objective.gradient(w), objective.hessian(w)
        if ignores_length:
            H = across_only(H, w)
        with suppress(np.linalg.LinAlgError):  # H is singular, so there is no step to take
            if safeguard:
                # At this shift, the step along a flat direction is as long as w.
                least_shift = float(np.linalg.norm(gradient) / np.linalg.norm(w))
                H = made_positive(H, least_shift)
            move = -np.linalg.solve(H, gradient)
            if safeguard and not is_short(move, w):
                move = move * backtrack(objective, w, move, gradient @ move, 1, sufficient=0.1)
            w = w + move
        yield w
