"""An objective's values over the vectors of a plane or a space, for drawing it."""

import numpy as np

from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.engine.reference import reference_for
from lab.objectives.common.choice import ObjectiveChoice
from lab.objectives.registry import Totals


def surface_plane(problem: Problem) -> Array:
    """Two orthonormal rows: the two variables themselves, or else PC1 and PC2."""
    return np.eye(2) if problem.d == 2 else reference_for(problem).components[:2]


class Landscape:
    """An objective on one problem, in the problem's working units."""

    def __init__(self, problem: Problem, objective: ObjectiveChoice, component: int = 1) -> None:
        """Past the first component, the objective sees only the eigenvalues that are left."""
        self.problem, self.objective = problem, objective
        reference = reference_for(problem)
        is_null = np.sqrt(reference.eigenvalues) <= reference.rounding
        self.eigenvalues = np.where(is_null, 0, reference.eigenvalues)[component - 1 :]
        self._totals = Totals(self.eigenvalues.sum(), np.sum(self.eigenvalues**2))

    @property
    def length_matters(self) -> bool:
        if self.objective.is_built_in:
            return self.objective.formula.squared_length is not None
        top = reference_for(self.problem).components[0]
        return not self.objective.bind(self.problem.covariance).ignores_length(top)

    @property
    def best_length(self) -> float:
        """The length of the minimiser; 1 if any length will do, or if it is not known."""
        squared_length = self.objective.formula.squared_length
        if squared_length is None:
            return 1.0
        options = self.objective.own_options(self._totals)
        return float(np.sqrt(squared_length(self.eigenvalues[0], **options)))

    @np.errstate(all="ignore")
    def at_eigenvector(self, place: int, length: float) -> float:
        """A built-in objective's exact value there. NaN for a user's own."""
        if not self.objective.is_built_in or place >= len(self.eigenvalues):
            return np.nan
        variance, lengths = self.eigenvalues[[place]], np.array([length])
        return float(self.objective.values_from(variance, lengths, self._totals)[0])

    @np.errstate(all="ignore")
    def sample(self, basis: Array, points: Array) -> tuple[Array, Array]:
        """σ² and the objective at each row of `points`: coordinates along the rows of `basis`."""
        # With R from a QR of the scores, σ² is a sum of squares, and cannot round below zero.
        R = np.asarray(np.linalg.qr(self.problem.centred @ basis.T, mode="r"))
        lengths = np.linalg.norm(points, axis=1)
        variance = np.sum((points @ R.T) ** 2, axis=1) / (self.problem.divisor * lengths**2)
        if self.objective.is_built_in:
            return variance, self.objective.values_from(variance, lengths, self._totals)
        return variance, self.objective.values(self.problem.covariance, points @ basis)
