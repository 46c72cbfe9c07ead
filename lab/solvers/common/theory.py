"""What a predicted rate may use, and an update may not: the true spectrum."""

from dataclasses import dataclass
from typing import Any

from lab.core.arrays import Array


@dataclass(frozen=True)
class Theory:
    eigenvalues: Array  # of what deflation has left, largest first
    length: Any  # ‖w‖ at the last iterate
    wanted: int  # how many of these components were asked for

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
