"""The leading eigenpairs of a positive semi-definite matrix, by the cheapest sure method.

SciPy's `eigsh` could stand in for the Lanczos below. But SciPy brings a BLAS of its own, whose
threads then compete with NumPy's, and `auto` takes up to 2.4 times as long.
"""

from collections.abc import Callable

import numpy as np

from lab.core.arrays import EPS, Array

type Eigenpairs = tuple[Array, Array]  # falling eigenvalues, and a vector in each row
ANGLE_RAD = 1e-10


def leading_eigenpairs(S: Array, k: int) -> Eigenpairs:
    """k vectors and, where S has them, k + 1 values: the last shows the gap below the k-th."""
    size = len(S)
    if size >= max(400, 60 * k) and (found := block_lanczos(lambda rows: rows @ S, size, k)):
        return found
    if size >= max(1200, 6 * k):  # below this, waking a second BLAS costs more than it saves
        from scipy.linalg import eigh

        values, vectors = eigh(S, subset_by_index=(size - k - 1, size - 1), check_finite=False)
        if len(values) > k:  # LAPACK may return too few from a cluster of equal eigenvalues
            return values[::-1], vectors.T[::-1][:k]
    values, vectors = np.linalg.eigh(S)
    return values[::-1][: k + 1], vectors.T[::-1][:k]


def block_lanczos(times_S: Callable[[Array], Array], size: int, k: int) -> Eigenpairs | None:
    """Lanczos on k + 1 vectors at once, as one vector would miss a repeated eigenvalue.

    Gives up, with None, when a flat spectrum would make it dearer than a direct method.
    """
    width = k + 1
    room = min(size // 3, 60 * width)
    basis, images = np.empty((room, size)), np.empty((room, size))
    projected = np.zeros((room, room))
    block = np.random.default_rng(0).standard_normal((width, size))
    last_to_go = np.inf
    for step, end in enumerate(range(width, room + 1, width), 1):
        new = slice(end - width, end)
        if (fresh := _orthonormal(block, basis[: new.start])) is None:
            return None
        basis[new] = fresh
        block = images[new] = times_S(fresh)
        projected[new, :end] = block @ basis[:end].T
        if step % 3:
            continue
        values, mixes = np.linalg.eigh(projected[:end, :end])  # reads the lower triangle only
        values, mixes = values[::-1][:width], mixes.T[::-1][:k]
        vectors = mixes @ basis[:end]
        residuals = np.linalg.norm(mixes @ images[:end] - values[:k, None] * vectors, axis=1)
        below = -np.diff(values)
        gaps = np.minimum(below, np.append(np.inf, below[:-1]))
        # A vector's angle to the truth is at most its residual over its gap.
        excess = (residuals / np.maximum(ANGLE_RAD * gaps, 20 * EPS * values[0])).max()
        if excess <= 1:
            return values, vectors
        to_go = np.log(excess)
        pace, last_to_go = (last_to_go - to_go) / 3, to_go
        if step >= 12 and to_go > 1.5 * pace * (room - end) / width:
            return None
    return None


def _orthonormal(block: Array, basis: Array) -> Array | None:
    """Orthonormal rows for what the block adds to the basis. None if it adds too little."""
    for attempt in range(5):
        block = block - block @ basis.T @ basis
        squares, mixes = np.linalg.eigh(block @ block.T)
        if not squares[-1] > 0:
            break
        block = (mixes / np.sqrt(np.maximum(squares, EPS * squares[-1]))).T @ block
        if attempt and squares[0] > 0.5:  # a pass that changed little has left only rounding
            return np.asarray(block)
    return None
