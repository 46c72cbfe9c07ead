"""The error surface 1/σ² over directions (a, b) in a plane."""

import numpy as np

from lab.core.arrays import Array, Columns
from lab.core.problem import Problem
from lab.engine.reference import reference_for


def surface_plane(problem: Problem) -> Array:
    """Two orthonormal rows: the two variables themselves, or else PC1 and PC2."""
    return np.eye(2) if problem.d == 2 else reference_for(problem).components[:2]


def error_surface(problem: Problem, reach: float, side: int = 60) -> Columns:
    """A side × side grid out to ±reach, b varying slowest. An even side misses the origin."""
    scores = problem.centred @ surface_plane(problem).T
    axis = np.linspace(-reach, reach, side)
    a, b = (values.ravel() for values in np.meshgrid(axis, axis))
    # With R from a QR of the scores, σ² is a sum of squares, and cannot round below zero.
    projected = np.asarray(np.linalg.qr(scores, mode="r")) @ [a, b]
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        working = (projected**2).sum(axis=0) / (problem.divisor * (a * a + b * b))
        variance = problem.in_data_units(working)
        return {"a": a, "b": b, "variance": variance, "error": 1 / variance}
