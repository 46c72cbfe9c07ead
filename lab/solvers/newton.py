import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.reason import Evidence, Reason
from lab.objectives.common.bound import Objective
from lab.solvers.common.line_searches import backtrack, is_short
from lab.solvers.registry import iterative


def curvatures_and_axes(hessian: Array, w: Array, only_across: bool) -> tuple[Array, Array]:
    """The Hessian's eigenvalues and eigenvectors, or those of its part at right angles to w."""
    if not only_across:
        return np.linalg.eigh(hessian)
    across = np.linalg.qr(w[:, np.newaxis], mode="complete").Q[:, 1:]
    curvatures, axes = np.linalg.eigh(across.T @ hessian @ across)
    return curvatures, across @ axes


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
    `safeguard: false` the start decides which eigenvector is found. The safeguard takes each
    curvature by its size, which makes the step downhill, and shortens it until f falls.
    """
    # If f ignores the length, then Hw = −∇f, and the plain step would only double w.
    only_across = objective.ignores_length(w)
    if safeguard:
        w = objective.rescaled(w)
    while True:
        gradient = objective.gradient(w)
        curvatures, axes = curvatures_and_axes(objective.hessian(w), w, only_across)
        if safeguard:
            # The floor keeps the move along an almost flat axis from being longer than w.
            floor = np.linalg.norm(gradient) / np.linalg.norm(w)
            curvatures = np.maximum(np.abs(curvatures), floor)
        slopes = gradient @ axes
        move = -axes @ (slopes / np.where(slopes == 0, 1, curvatures))  # a tie has 0/0
        if safeguard and not is_short(move, w):
            move = move * backtrack(objective, w, move, gradient @ move, step=1, sufficient=0.1)
        w = w + move
        yield w
