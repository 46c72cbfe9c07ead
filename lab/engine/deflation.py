"""Later components: the same problem, restricted to what is at right angles to those found.

Subtracting λvvᵀ from S instead lets errors in v leak into later components, and gives 1/σ² a pole.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.problem import Problem
from lab.engine.operators import MAX_BATCHED_SIDE, Stack
from lab.engine.trace import Trace

WIDE = 256  # variables from which wide data is worth restricting to the span of its rows


@dataclass(frozen=True)
class Subspace:
    """Where the search goes on, for each run of a batch. Vectors are (d, …, runs)."""

    matrices: Array  # (runs, e, e): QᵀSQ
    bases: Array | None  # (runs, d, e): Q, or None for the whole space
    rounding: Array  # (runs,): the variance that is only rounding error in S

    @classmethod
    def of(cls, problems: Sequence[Problem], starts: Array) -> "Subspace":
        first = problems[0]
        bases = None
        if first.d > max(WIDE, 2 * (first.n + starts.shape[1])):
            # No iterate leaves the span of the rows and the starts, so a d × d matrix is waste.
            spanning = [np.hstack([p.centred.T, starts[..., i]]) for i, p in enumerate(problems)]
            bases = np.linalg.qr(np.stack(spanning)).Q
            rows = np.stack([p.centred for p in problems]) @ bases
            matrices = rows.mT @ rows / first.divisor
        elif len(problems) == 1:
            matrices = first.covariance[np.newaxis]
        else:
            matrices = np.array([problem.covariance for problem in problems])
        return cls(matrices, bases, 4 * EPS * np.trace(matrices, axis1=1, axis2=2))

    @property
    def exhausted(self) -> Array:
        """Runs with nothing left to search for: one direction remains, or no variance."""
        remaining = np.trace(self.matrices, axis1=1, axis2=2)
        return np.asarray((remaining <= self.rounding) | (self.matrices.shape[1] == 1))

    def restrict(self, vectors: Array) -> Array:
        return vectors if self.bases is None else Stack(self.bases.mT) @ vectors

    def lift(self, vectors: Array, runs: Array | slice = slice(None)) -> Array:
        """Back to the data's own variables."""
        if self.bases is None:
            return vectors
        return Stack(self.bases if len(self.bases) == 1 else self.bases[runs]) @ vectors

    def lift_trace(self, trace: Trace) -> Trace:
        if self.bases is None or len(self.bases[0]) > MAX_BATCHED_SIDE:
            return replace(trace, iterate=self.lift(trace.iterate))
        # Term by term: BLAS would round according to how long the batch's other runs were.
        pairs = zip(self.bases.T[:, :, np.newaxis], trace.iterate, strict=True)
        return replace(trace, iterate=np.ascontiguousarray(sum(q * weight for q, weight in pairs)))

    def rows(self, problem: Problem) -> Array:
        """A lone run's data in this subspace, scaled so that rowsᵀ·rows is its matrix."""
        rows = problem.centred if self.bases is None else problem.centred @ self.bases[0]
        return np.asarray(rows / np.sqrt(problem.divisor))

    def without(self, directions: Array) -> "Subspace":
        """Remove one unit direction, given as (runs, e), from each run's subspace."""
        # A Householder mirror takes the direction to the first axis, which is then dropped.
        normals = directions.copy()
        normals[:, 0] += np.copysign(1, directions[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)

        def reflect(A: Array) -> Array:
            return np.asarray(A - 2 * (A @ normals[:, :, None]) * normals[:, None, :])[..., 1:]

        matrices = reflect(np.ascontiguousarray(reflect(self.matrices).mT))
        bases = reflect(np.eye(normals.shape[1]) if self.bases is None else self.bases)
        return Subspace((matrices + matrices.mT) / 2, bases.copy(), self.rounding)
