"""Angles and signs of directions. Vectors lie along the last axis, unless called columns."""

import numpy as np

from lab.core.arrays import Array

# Wider than a solver's error, or rounding would pick the sign wherever two entries tie,
# as they do in every 2 × 2 correlation matrix.
SIGN_TIE = 1e-5


def unit(vectors: Array) -> Array:
    # Dividing by the largest entry first keeps the squares from overflowing.
    scaled = vectors / np.abs(vectors).max(axis=-1, keepdims=True)
    return np.asarray(scaled / np.linalg.norm(scaled, axis=-1, keepdims=True))


def fix_signs(components: Array, tie: float | Array = SIGN_TIE) -> Array:
    """Make each component's largest entry positive. A tie goes to the first variable."""
    size = np.abs(components)
    leader = (size >= size.max(axis=-1, keepdims=True) - tie).argmax(axis=-1)
    rows = components.reshape(leader.size, components.shape[-1])
    signs = np.copysign(1, rows[np.arange(leader.size), leader.ravel()])
    return np.asarray(components * signs.reshape(*leader.shape, 1) + 0.0)  # + 0 clears -0.0


def angle_between(a: Array, b: Array) -> Array:
    """The angle between two lines, in [0, π/2]. arccos could not resolve less than 1.5e-8."""
    a, b = unit(a), unit(b)
    along = np.sum(a * b, axis=-1, keepdims=True)
    return np.asarray(np.arctan2(np.linalg.norm(a - along * b, axis=-1), np.abs(along[..., 0])))


def heading_degrees(vectors: Array) -> Array:
    """The angle of a line in the plane, from the first axis, in [0, 180)."""
    degrees: Array = np.degrees(np.arctan2(vectors[..., 1], vectors[..., 0])) % 180
    return np.where(degrees == 180, 0.0, degrees)  # a tiny negative angle rounds up to 180


def orthonormalise(columns: Array) -> Array:
    """Gram–Schmidt's result, by QR: LAPACK's own choice of signs would turn some columns round."""
    Q, R = np.linalg.qr(columns)
    return np.asarray(Q * np.copysign(1, np.diagonal(R)))


def complete_basis(components: Array, k: int) -> Array:
    """Extend orthonormal rows to k of them, with arbitrary directions at right angles."""
    found, d = components.shape
    if found >= k:
        return components[:k]
    # Householder QR returns orthonormal columns even for the columns of zeros.
    basis, _ = np.linalg.qr(np.hstack([components.T, np.zeros((d, k - found))]))
    return np.vstack([components, basis.T[found:]])
