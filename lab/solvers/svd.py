import numpy as np

from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.solvers.registry import direct


@direct()
def svd(problem: Problem, k: int) -> tuple[Array, Array]:
    """The singular value decomposition of the centred data, X = U·diag(s)·Vᵀ.

    Then S = V·diag(s²)·Vᵀ / (n − ddof). S is never formed, so small components keep their
    digits, and that makes this the reference for every other solver.
    """
    X = problem.centred
    if problem.n > 10 * problem.d > 100:
        # In X = QR, the small R has the same s and V, which spares computing a tall U.
        X = np.asarray(np.linalg.qr(X, mode="r"))
    return eigenpairs_of_rows(X, problem.divisor)


def eigenpairs_of_rows(X: Array, divisor: int) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of XᵀX / divisor, without forming it."""
    if X.shape[1] >= len(X):  # LAPACK is much faster on the transpose, where U and V swap
        columns, singular_values, _ = np.linalg.svd(X.T, full_matrices=False)
        components = columns.T
    else:
        _, singular_values, components = np.linalg.svd(X, full_matrices=False)
    return singular_values**2 / divisor, components
