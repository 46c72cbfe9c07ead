"""What a predicted rate may use, and an update may not: the true spectrum."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from lab.core.arrays import Array


class Bowl(NamedTuple):
    """The shape of an objective at PC1: the Hessian's eigenvalues, and the default step there."""

    flattest: Any  # the least curvature across w
    steepest: Any  # the greatest
    along: Any  # along w; zero if the objective ignores the length
    natural_step: Any


@dataclass(frozen=True)
class Theory:
    eigenvalues: Array  # of what deflation has left, largest first
    length: Any  # ‖w‖ at the last iterate
    wanted: int  # how many of these components were asked for
    bowl: Bowl  # all NaN unless the solver minimises an objective that is least at PC1

    @property
    def top(self) -> Any:
        return self.eigenvalues[0]

    @property
    def others(self) -> Array:
        return self.eigenvalues[1:]

    @property
    def ratio(self) -> Any:
        """r = λ₂/λ₁."""
        return self.eigenvalues[1] / self.top
