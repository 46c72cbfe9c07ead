import numpy as np

from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.solvers.registry import direct


@direct(obstacle=Problem.why_covariance_cannot_fit)
def eigh(problem: Problem, k: int) -> tuple[Array, Array]:
    """The full eigendecomposition S = VΛVᵀ.

    It fails on small components: S holds squares, so an eigenvalue below about 1e-16 of the
    largest is lost to rounding before the decomposition begins.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(problem.covariance)  # smallest first, as columns
    return eigenvalues[::-1], eigenvectors.T[::-1]
