"""Parallel analysis (Horn 1965): how large eigenvalues come out when there is only noise."""

from functools import lru_cache

import numpy as np

from lab.core.arrays import Array

PERCENTILE, SEED = 95, 0


def draws_for(n: int, d: int) -> int:
    """Fewer for a large matrix, whose eigenvalues hardly vary from one draw to the next."""
    rank = min(n - 1, d)
    return 1000 if rank <= 30 else 200 if rank <= 300 else 40


@lru_cache(maxsize=32)
def noise_thresholds(n: int, d: int) -> tuple[float, ...]:
    """The 95th percentile of each eigenvalue of the correlation matrix of n × d normal noise."""
    rng, rank = np.random.default_rng(SEED), min(n - 1, d)
    if rank == 1:
        return (float(d),)
    draw = bartlett_eigenvalues if rank * d <= 10_000 else tridiagonal_eigenvalues
    return tuple(np.percentile(draw(n, d, draws_for(n, d), rng), PERCENTILE, axis=0).tolist())


def bartlett_eigenvalues(n: int, d: int, draws: int, rng: np.random.Generator) -> Array:
    """Exact draws, at a cost that does not grow with n.

    By Bartlett's decomposition the noise's XᵀX is distributed as LLᵀ, where L is normal below
    its diagonal and χ on it. Rows of unit length turn LLᵀ into the correlation matrix.
    """
    rank = min(n - 1, d)
    below, diagonal = np.tri(d, rank, -1, dtype=bool), np.arange(rank)
    L = np.zeros((draws, d, rank))
    L[:, below] = rng.standard_normal((draws, int(below.sum())))
    L[:, diagonal, diagonal] = np.sqrt(rng.chisquare(n - 1 - diagonal, (draws, rank)))
    L /= np.sqrt(np.einsum("...ij,...ij->...i", L, L))[..., None]
    return np.asarray(np.linalg.eigvalsh(L.mT @ L)[:, ::-1])


def tridiagonal_eigenvalues(n: int, d: int, draws: int, rng: np.random.Generator) -> Array:
    """Draws for a large table, within about 1% of exact ones and far cheaper.

    The noise's XᵀX has the eigenvalues of BBᵀ for a bidiagonal B of χ variables (Dumitriu and
    Edelman 2002). They are then given the sum and the scatter of a correlation matrix's.
    """
    from scipy.linalg import eigvalsh_tridiagonal

    rank, length = sorted((n - 1, d))
    on = rng.chisquare(length - np.arange(rank), (draws, rank))
    off = rng.chisquare(np.arange(rank - 1, 0, -1), (draws, rank - 1))
    values = np.array(
        [
            eigvalsh_tridiagonal(a + np.append(0, b), np.sqrt(a[:-1] * b), lapack_driver="sterf")
            for a, b in zip(on, off, strict=True)
        ]
    )[:, ::-1]
    scatter = values / values.mean(axis=1, keepdims=True) - 1
    # Each squared correlation averages 1/(n − 1), which fixes the mean sum of squared eigenvalues.
    wanted = d + d * (d - 1) / (n - 1) - d * d / rank
    return np.asarray(d / rank + scatter * np.sqrt(wanted / (scatter**2).sum(axis=1).mean()))
