"""The leading eigenpairs of a positive semi-definite matrix, by the cheapest sure method.

SciPy is imported only for a large matrix, so that small problems run in a browser.
"""

from collections.abc import Callable

import numpy as np

from lab.core.arrays import Array

Eigenpairs = tuple[Array, Array]  # falling eigenvalues, and a vector in each row
Product = Callable[[Array], Array]  # w ↦ S @ w


def leading_eigenpairs(S: Array, k: int) -> Eigenpairs:
    """k vectors and, where S has them, k + 1 values: the last shows the gap below the k-th."""
    size = len(S)
    if size >= max(500, 30 * k):
        from scipy.linalg.blas import dsymv  # reads half of S, and memory sets the pace

        if found := by_lanczos(lambda w: dsymv(1.0, S.T, w), size, k, max_products=size // 2):
            return found
    if size >= max(1200, 6 * k):  # below this, waking a second BLAS costs more than it saves
        from scipy.linalg import eigh

        values, vectors = eigh(S, subset_by_index=(size - k - 1, size - 1), check_finite=False)
        if len(values) > k:  # LAPACK may return too few from a cluster of equal eigenvalues
            return values[::-1], vectors.T[::-1][:k]
    values, vectors = np.linalg.eigh(S)
    return values[::-1][: k + 1], vectors.T[::-1][:k]


def by_lanczos(times_S: Product, size: int, k: int, max_products: int) -> Eigenpairs | None:
    """ARPACK's Lanczos. None if it is too slow to converge, or has missed an eigenvalue.

    From one start, Lanczos sees only one vector of a repeated eigenvalue. So a second run, from
    another start, finds the largest eigenvalue that is left, which must not exceed the k-th.
    """
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    starts = np.random.default_rng(0).standard_normal((2, size))
    # ARPACK's test is absolute for tiny eigenvalues, so bring the largest to 1 or above.
    unit = np.abs(times_S(starts[0])).max() / np.linalg.norm(starts[0])
    if not unit > 0:
        return None

    def largest(product: Product, count: int, start: Array, tol: float) -> Eigenpairs:
        operator = LinearOperator((size, size), lambda w: product(w) / unit, dtype=float)
        restarts = max(2, max_products // max(count, 10))
        values, vectors = eigsh(operator, count, which="LA", v0=start, tol=tol, maxiter=restarts)
        return values[::-1] * unit, vectors.T[::-1]

    def deflated(w: Array) -> Array:
        return np.asarray(times_S(w) - (values * (vectors @ w)) @ vectors)

    try:
        values, vectors = largest(times_S, k, starts[0], tol=1e-14)
        next_value, _ = largest(deflated, 1, starts[1], tol=1e-4)
    except ArpackError:
        return None
    if next_value[0] > values[-1] * (1 - 2e-4):  # a near tie is beyond this test, too
        return None
    return np.append(values, next_value), vectors
