import math

import numpy as np

from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.solvers.registry import direct


def obstacle(problem: Problem) -> str | None:
    if problem.d == 2:
        return None
    return f"The closed form needs exactly two variables, and this data has {problem.d}."


@direct(obstacle=obstacle)
def closed_form(problem: Problem, k: int) -> tuple[Array, Array]:
    """The quadratic formula, for two variables.

    λ² − trace·λ + det = 0 gives the eigenvalues, and a row of (S − λ₁I)w = 0 the direction.
    As usually printed, both cancel: trace² − 4·det can round below zero, and (λ₁ − S_yy, S_xy)
    is (0, 0) for an upright cloud. The forms below only ever add numbers of one sign.
    """
    (s_xx, s_xy), (_, s_yy) = problem.covariance
    half_difference = (s_xx - s_yy) / 2
    half_gap = math.hypot(half_difference, s_xy)  # √(trace²/4 − det)
    first = (s_xx + s_yy) / 2 + half_gap
    second = (s_xx * s_yy - s_xy**2) / first  # λ₁λ₂ = det

    if half_gap == 0:
        a, b = 1.0, 0.0  # a round cloud: every direction is as good
    elif half_difference >= 0:
        a, b = half_gap + half_difference, s_xy  # (λ₁ − S_yy, S_xy)
    else:
        a, b = s_xy, half_gap - half_difference  # (S_xy, λ₁ − S_xx)
    return np.array([first, second]), np.array([[a, b], [-b, a]]) / math.hypot(a, b)
