"""Pieces for the solvers that search a whole subspace at once."""

from typing import Any

import numpy as np

from lab.core.arrays import Array


def principal_axes(small: Array) -> Any:
    """Eigenvectors of QᵀSQ as columns, largest first: Q times them is the best in Q's span."""
    axes = np.linalg.eigh(small).eigenvectors[:, ::-1]
    # A steady sign keeps a drawn path from jumping between w and −w.
    return axes * np.copysign(1, np.diagonal(axes))


def new_direction(vector: Array, Q: Array) -> Array | None:
    """The unit part of a vector at right angles to Q's columns, or None if there is none."""
    once = vector - Q @ (Q.T @ vector)
    twice: Array = once - Q @ (Q.T @ once)  # one pass leaves rounding errors along Q
    length = np.linalg.norm(twice)
    return twice / length if length > np.linalg.norm(once) / 2 else None
