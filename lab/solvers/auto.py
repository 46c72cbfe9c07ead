from lab.core.problem import Problem
from lab.solvers.registry import direct
from lab.solvers.tuning.blocks import Blocks
from lab.solvers.tuning.eigenpairs import Eigenpairs, block_lanczos, leading_eigenpairs
from lab.solvers.tuning.squaring import orthonormal, square_root, survive_squaring
from lab.solvers.tuning.thin_svd import svd_without_u


@direct()
def auto(problem: Problem, k: int) -> Eigenpairs:
    """The fastest accurate route for the shape of the data and for k.

    Tall data goes through S, built in centred blocks, and wide data through the smaller Gram
    matrix XXᵀ. Lanczos finds a few components of a large matrix. All three square the data,
    so where the eigenvalues asked for would not survive that, the SVD takes over.
    """
    k = min(k, problem.n - 1)
    blocks = Blocks(problem)
    shorter_side = min(problem.n, problem.d)
    if shorter_side > 600 * (k + 3):  # even forming the smaller matrix is dear
        found = block_lanczos(blocks.times_covariance, problem.d, k)
        if found and survive_squaring(found[0], k):
            return found[0][:k], found[1]

    if problem.n > problem.d:
        variances, components = leading_eigenpairs(blocks.covariance(), k)
        if survive_squaring(variances, k):
            return variances[:k], components
        singular_values, components = svd_without_u(square_root(blocks, problem.divisor))
    else:
        variances, scores = leading_eigenpairs(blocks.gram(), k)
        if survive_squaring(variances, k):
            return variances[:k], orthonormal(blocks.weigh_rows(scores), variances[:k])
        singular_values, components = svd_without_u(problem.centred)
    return singular_values[:k] ** 2 / problem.divisor, components[:k]
