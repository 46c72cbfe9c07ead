from lab.core.arrays import Array
from lab.core.problem import Problem
from lab.solvers.registry import direct
from lab.solvers.tuning.thin_svd import svd_without_u


@direct()
def svd(problem: Problem, k: int) -> tuple[Array, Array]:
    """The singular value decomposition of the centred data, X = U·diag(s)·Vᵀ.

    Then S = V·diag(s²)·Vᵀ / (n − ddof). S is never formed, so small components keep their
    digits, and that makes this the reference for every other solver.
    """
    singular_values, components = svd_without_u(problem.centred)  # np.linalg.svd's s and Vᵀ
    variances = singular_values**2 / problem.divisor
    return variances, components
