"""What forming XᵀX costs the small eigenvalues, and how to win it back."""

import numpy as np

from lab.core.arrays import Array
from lab.solvers.tuning.blocks import Blocks


def survive_squaring(values: Array, k: int) -> bool:
    """Rounding in S moves an eigenvalue by ε·λ₁, and turns its vector by that over its gap."""
    if values[k - 1] > 1e-4 * values[0]:
        return True
    gaps = -np.diff(values)
    separated = gaps > 1e-3 * values[:-1]
    return bool(values[k - 1] > 1e-6 * values[0] and (gaps[separated] > 1e-7 * values[0]).all())


def orthonormal(components: Array, variances: Array) -> Array:
    """Components made from XXᵀ lean towards each other by up to ε·λ₁/λₖ. This rights them."""
    components /= np.sqrt(np.vecdot(components, components))[:, np.newaxis]
    if variances[-1] > 1e-3 * variances[0]:
        return components
    gram_schmidt = np.linalg.inv(np.linalg.cholesky(components @ components.T))
    return np.asarray(gram_schmidt @ components)


def square_root(blocks: Blocks, divisor: int) -> Array:
    """A d × d matrix with the SVD of the tall data, found without a copy of the data.

    Whitened by S's rough eigenpairs the data is nearly round, and squaring that loses nothing.
    """
    rough, axes = np.linalg.eigh(blocks.covariance())
    d = len(rough)
    spreads = np.sqrt(np.maximum(rough, 1e-14 * rough[-1]))
    whitening = axes / spreads
    weak = max(1, int(np.sum(rough < 1e-3 * rough[-1])))
    # S already has the strong directions right, so only the weak ones are measured again.
    among, across = np.zeros((weak, weak)), np.zeros((weak, d))
    for block in blocks.of_rows():
        scores = block @ whitening[:, :weak]
        among += scores.T @ scores
        across += scores.T @ block
    squared = divisor * np.eye(d)
    squared[:weak] = np.hstack([among, across @ whitening[:, weak:]])
    values, vectors = np.linalg.eigh(squared, UPLO="U")
    return np.asarray((vectors * np.sqrt(np.maximum(values, 0))).T @ (axes * spreads).T)
