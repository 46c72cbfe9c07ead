"""Two repairs that a Hessian may need before Newton's method can use it."""

from typing import Any

import numpy as np

from lab.core.arrays import Array


def across_only(H: Array, w: Array) -> Any:
    """H at right angles to w, and an ordinary curvature along w, so that no step goes that way.

    If f ignores the length of w, then Hw = −∇f, and a plain Newton step would only double w.
    """
    u = w / np.linalg.norm(w)
    Hu = H @ u
    ordinary = np.linalg.norm(H) / np.sqrt(len(w))
    # (I − uuᵀ)H(I − uuᵀ) + ordinary·uuᵀ, multiplied out.
    half = np.outer(u, (u @ Hu + ordinary) / 2 * u - Hu)
    return H + half + half.T


def made_positive(H: Array, least_shift: float) -> Any:
    """H + τI, with the first τ that makes it positive definite: 0, `least_shift`, and upwards."""
    shift = 0.0
    while True:
        shifted = H + shift * np.eye(len(H))
        try:
            np.linalg.cholesky(shifted)  # exists only if the matrix is positive definite
        except np.linalg.LinAlgError:
            shift = max(4 * shift, least_shift)
            if not 0 < shift < np.inf:
                raise
        else:
            return shifted
