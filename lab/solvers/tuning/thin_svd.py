"""The singular values and right singular vectors of a matrix, by the quickest route."""

import numpy as np

from lab.core.arrays import Array


def svd_without_u(X: Array) -> tuple[Array, Array]:
    """The s and Vᵀ of `np.linalg.svd(X, full_matrices=False)`."""
    n, d = X.shape
    if n > 10 * d > 100:
        return _through_qr(X)
    if d >= n:
        return _through_transpose(X)
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    return s, Vt


def _through_qr(tall: Array) -> tuple[Array, Array]:
    """In X = QR, the small R has the same s and V, which spares computing a tall U."""
    return svd_without_u(np.asarray(np.linalg.qr(tall, mode="r")))


def _through_transpose(wide: Array) -> tuple[Array, Array]:
    """LAPACK is much faster on the transpose, where U and V change places."""
    V, s, _ = np.linalg.svd(wide.T, full_matrices=False)
    return s, V.T
