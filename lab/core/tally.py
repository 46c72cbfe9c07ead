"""The work that a run has done so far."""

from dataclasses import dataclass


@dataclass(slots=True)
class Tally:
    products: float = 0.0  # of S with a vector; NaN once the solver does work that is not seen
    evaluations: int = 0  # of the objective
    gradient_evaluations: int = 0

    def read(self) -> tuple[float, int, int]:
        return self.products, self.evaluations, self.gradient_evaluations
