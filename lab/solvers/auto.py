import numpy as np

from lab.core.arrays import Array
from lab.core.eigenpairs import Eigenpairs, block_lanczos, leading_eigenpairs
from lab.core.problem import Problem
from lab.solvers.registry import direct
from lab.solvers.svd import eigenpairs_of_rows


@direct()
def auto(problem: Problem, k: int) -> Eigenpairs:
    """The fastest accurate route for the shape of the data and for k.

    Tall data goes through S, built in centred blocks, and wide data through the smaller Gram
    matrix XXᵀ. Lanczos finds a few components of a large matrix. All three square the data,
    so where the eigenvalues asked for would not survive that, the SVD takes over.
    """
    k = min(k, problem.n - 1)
    if min(problem.n, problem.d) > 600 * (k + 3):  # even forming the smaller matrix is dear
        found = block_lanczos(lambda rows: _times_covariance(problem, rows), problem.d, k)
        if found and _survive_squaring(found[0], k):
            return found[0][:k], found[1]

    if problem.n > problem.d:
        values, components = leading_eigenpairs(problem.covariance, k)
        if not _survive_squaring(values, k):
            values, components = eigenpairs_of_rows(_square_root(problem), problem.divisor)
        return values[:k], components[:k]

    values, scores = leading_eigenpairs(problem.gram, k)
    if not _survive_squaring(values, k):
        values, components = eigenpairs_of_rows(problem.centred, problem.divisor)
        return values[:k], components[:k]
    components = problem.weigh_rows(scores)
    return values[:k], components / np.linalg.norm(components, axis=1, keepdims=True)


def _survive_squaring(values: Array, k: int) -> bool:
    """Rounding in S moves an eigenvalue by ε·λ₁, and turns its vector by that over its gap."""
    if values[k - 1] > 1e-4 * values[0]:
        return True
    gaps = -np.diff(values)
    separated = gaps > 1e-3 * values[:-1]
    return bool(values[k - 1] > 1e-6 * values[0] and (gaps[separated] > 1e-7 * values[0]).all())


def _times_covariance(problem: Problem, rows: Array) -> Array:
    return np.asarray(sum(rows @ block.T @ block for block in problem.blocks()) / problem.divisor)


def _square_root(problem: Problem) -> Array:
    """A d × d matrix with the SVD of the tall data, found without a copy of the data.

    Whitened by S's rough eigenpairs the data is nearly round, and squaring that loses nothing.
    """
    rough, axes = np.linalg.eigh(problem.covariance)
    spreads = np.sqrt(np.maximum(rough, 1e-14 * rough[-1]))
    whitening = axes / spreads
    weak = max(1, int(np.sum(rough < 1e-3 * rough[-1])))
    # S already has the strong directions right, so only the weak ones are measured again.
    among, across = np.zeros((weak, weak)), np.zeros((weak, problem.d))
    for block in problem.blocks():
        scores = block @ whitening[:, :weak]
        among += scores.T @ scores
        across += scores.T @ block
    squared = problem.divisor * np.eye(problem.d)
    squared[:weak] = np.hstack([among, across @ whitening[:, weak:]])
    values, vectors = np.linalg.eigh(squared, UPLO="U")
    return np.asarray((vectors * np.sqrt(np.maximum(values, 0))).T @ (axes * spreads).T)
