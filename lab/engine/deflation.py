"""Later components: the same problem, restricted to what is at right angles to those found.

Subtracting λvvᵀ from S instead lets errors in v leak into later components, and gives 1/σ² a pole.
"""

from dataclasses import dataclass

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.problem import Problem

WIDE = 256  # variables from which wide data is worth restricting to the span of its rows


@dataclass(frozen=True, eq=False)
class Subspace:
    """Where a search goes on. A solver sees only the coordinates along the basis Q."""

    problem: Problem
    matrix: Array  # QᵀSQ
    basis: Array | None = None  # Q, or None for the whole space
    rounding: float = 0.0  # the variance that is only rounding error in S

    @classmethod
    def whole(cls, problem: Problem, starts: Array) -> "Subspace":
        if problem.d <= max(WIDE, 2 * (problem.n + starts.shape[1])):
            return cls(problem, problem.covariance)
        # No iterate leaves the span of the rows and the starts, so a d × d matrix is waste.
        basis = np.linalg.qr(np.hstack([problem.centred.T, starts])).Q
        rows = problem.centred @ basis
        return cls(problem, rows.T @ rows / problem.divisor, basis)

    @property
    def rows(self) -> Array:
        """The centred data, in these coordinates."""
        centred = self.problem.centred
        return centred if self.basis is None else centred @ self.basis

    @property
    def leaves_no_choice(self) -> bool:
        """Whether deflation has left only one direction, or no variance."""
        is_deflated = self.rounding > 0
        return is_deflated and (len(self.matrix) == 1 or bool(self.matrix.trace() <= self.rounding))

    def restrict(self, vectors: Array) -> Array:
        return vectors if self.basis is None else self.basis.T @ vectors

    def lift(self, vectors: Array) -> Array:
        """Back to the data's own variables."""
        return vectors if self.basis is None else self.basis @ vectors

    def without(self, direction: Array) -> "Subspace":
        """What is at right angles to this unit vector."""
        # A Householder mirror takes the direction to the first axis, which is then dropped.
        normal = direction.copy()
        normal[0] += np.copysign(1, direction[0])
        normal /= np.linalg.norm(normal)

        def reflect(A: Array) -> Array:
            return np.asarray(A - 2 * np.outer(A @ normal, normal))[:, 1:]

        matrix = reflect(reflect(self.matrix).T)
        basis = reflect(np.eye(len(normal)) if self.basis is None else self.basis)
        rounding = self.rounding or 4 * EPS * float(self.matrix.trace())
        return Subspace(self.problem, (matrix + matrix.T) / 2, basis, rounding)
