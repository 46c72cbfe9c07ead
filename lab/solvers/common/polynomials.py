"""Theory for any optimiser on any objective.

Near the minimum, the error along a direction of curvature h follows a linear recurrence. Each step
multiplies it by a root of the optimiser's polynomial z² + bz + c, where b and c depend on αh.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.solvers.common.theory import Theory

GOLDEN = (5**0.5 - 1) / 2
SECTIONS = 30  # enough for six digits


def largest_root(b: Any, c: Any) -> Any:
    """The size of the larger root of z² + bz + c. Complex roots both have the size √c."""
    discriminant = b * b - 4 * c
    real_root = (np.abs(b) + np.sqrt(np.abs(discriminant))) / 2
    return np.where(discriminant < 0, np.sqrt(np.abs(c)), real_root)


@dataclass(frozen=True)
class Polynomial:
    coefficients: Callable[..., tuple[Any, Any]]  # b and c, from αh and the optimiser's options

    def facts(self) -> dict[str, Any]:
        """What the optimiser's decorator should declare."""
        return {"rate": self.rate, "stable_below": self.stable_below, "best_step": self.best_step}

    def rate(self, theory: Theory, *, step_size: Any, **options: Any) -> Any:
        """The angle's rate. If the length is unstable, the angle has none, and this is above 1."""
        bowl = theory.bowl
        alpha = bowl.natural_step if step_size is None else step_size
        flattest, steepest, along = (
            largest_root(*self.coefficients(alpha * h, **options))
            for h in (bowl.flattest, bowl.steepest, bowl.along)
        )
        across = np.maximum(flattest, steepest)
        return np.where((bowl.along > 0) & (along > 1), np.maximum(across, along), across)

    def stable_below(self, theory: Theory, *, step_size: Any, **options: Any) -> Any:
        """The step at which a root reaches −1 in the direction of greatest curvature."""
        return self._limit(**options) / np.maximum(theory.bowl.steepest, theory.bowl.along)

    def best_step(self, theory: Theory, *, step_size: Any, **options: Any) -> Any:
        """The step that makes the largest root least, counting the length where it matters."""
        bowl = theory.bowl
        greatest = np.maximum(bowl.steepest, bowl.along)
        least = np.where(bowl.along > 0, np.minimum(bowl.flattest, bowl.along), bowl.flattest)
        shares = np.stack([least, greatest]) / greatest

        def slowness(alpha_h: Any) -> Any:
            # Complex roots have one size over a range of steps. This term picks out its middle.
            b, c = self.coefficients(alpha_h * shares, **options)
            return np.max(largest_root(b, c) + 1e-7 * abs(b), axis=0)

        limit = self._limit(**options) * np.ones_like(greatest)
        return golden_section(slowness, 0 * limit, limit) / greatest

    def _limit(self, **options: Any) -> Any:
        """The αh at which 1 − b + c, the value at z = −1, is zero. It is linear in αh."""
        (b0, c0), (b1, c1) = self.coefficients(0, **options), self.coefficients(1, **options)
        at_zero, at_one = 1 - b0 + c0, 1 - b1 + c1
        return at_zero / (at_zero - at_one)


def golden_section(f: Callable[[Any], Any], far: Any, near: Any) -> Any:
    """Where a function with one dip is least between two ends, for each run at once."""
    best = far + GOLDEN * (near - far)
    lowest = f(best)
    for _ in range(SECTIONS):
        trial = far + GOLDEN * (best - far)
        value = f(trial)
        is_better = value < lowest
        far, near = np.where(is_better, far, near), np.where(is_better, best, trial)
        best, lowest = np.where(is_better, trial, best), np.minimum(value, lowest)
    return best
