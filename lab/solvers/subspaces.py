"""Pieces for the solvers that search a whole subspace at once."""

import numpy as np

from lab.core.arrays import Array
from lab.solvers.toolkit import Theory, norm


def principal_axes(small: Array) -> Array:
    """Eigenvectors of QᵀSQ as columns, largest first: Q times them is the best in Q's span."""
    axes = np.linalg.eigh(small).eigenvectors[:, ::-1]
    # A steady sign keeps a drawn path from jumping between w and −w.
    return np.asarray(axes * np.copysign(1, axes.diagonal()))


def new_direction(vector: Array, Q: Array) -> Array | None:
    """The unit part of a vector at right angles to Q's columns, or None if there is none."""
    once = vector - Q @ (Q.T @ vector)
    twice: Array = once - Q @ (Q.T @ once)  # one pass leaves rounding errors along Q
    length = norm(twice)
    return twice / length if length > norm(once) / 2 else None


def krylov_rate(theory: Theory, **_: object) -> Array:
    """(1 − √ξ)/(1 + √ξ), from the Chebyshev polynomials, with ξ = (λ₁ − λ₂)/(λ₁ − λ_d)."""
    root = np.sqrt((theory.top - theory.others[0]) / (theory.top - theory.others[-1]))
    return np.asarray((1 - root) / (1 + root))
