"""Two rules for how far to go along a downhill direction."""

import numpy as np

from lab.core.arrays import EPS, Array
from lab.objectives.common.bound import Objective

# As a share of ‖w‖. Over a shorter move f is all but quadratic, and its change is mostly rounding.
SHORT_MOVE = 1e-5
MAX_TRIALS = 60


def backtrack(
    objective: Objective,
    w: Array,
    direction: Array,
    slope: float,
    step: float,
    shrink: float = 0.5,
    sufficient: float = 1e-4,
) -> float:
    """Armijo's rule: shrink the step until f falls by a share of what its slope promised."""
    value = objective.varying_part(w)
    shortest = EPS * np.linalg.norm(w)
    while step * np.linalg.norm(direction) > shortest:
        if objective.varying_part(w + step * direction) <= value + sufficient * step * slope:
            break
        step *= shrink
    return step


def wolfe_search(
    objective: Objective, w: Array, direction: Array, slope: float, step: float, flatter: float
) -> tuple[float, Array]:
    """A step after which f is lower and at most `flatter` times as steep, and the gradient there.

    These are the strong Wolfe conditions. Slopes can be compared long after values are lost in
    rounding, so this search has no floor near √ε.
    """
    value = objective.varying_part(w)
    short_step, short_slope, long_step = 0.0, slope, np.inf  # the minimum lies between the two
    for _ in range(MAX_TRIALS):
        move = step * direction
        gradient = objective.gradient(w + move)
        new_slope = gradient @ direction
        is_lower = is_short(move, w) or (
            objective.varying_part(w + move) <= value + 1e-4 * step * slope
        )
        if (is_lower and abs(new_slope) <= flatter * -slope) or is_short(move, w, 4 * EPS):
            break

        # Where the slope would be zero, if it changed at a steady rate.
        bend = (new_slope - short_slope) / (step - short_step)
        guess = step - new_slope / bend if bend > 0 else np.inf
        if is_lower and new_slope < 0:
            short_step, short_slope = step, new_slope
        else:
            long_step = step
        if np.isinf(long_step):
            following = np.clip(guess, 1.1 * step, 10 * step)
        elif short_step < guess < long_step:
            margin = (long_step - short_step) / 10
            following = np.clip(guess, short_step + margin, long_step - margin)
        else:
            following = (short_step + long_step) / 2
        if is_short((following - step) * direction, w, EPS):
            break
        step = following
    return step, gradient


def is_short(move: Array, w: Array, share: float = SHORT_MOVE) -> bool:
    return bool(move @ move <= share**2 * (w @ w))
