"""The variance along w, σ² = wᵀSw / wᵀw, with its derivatives."""

from typing import Any

import numpy as np

from lab.core.arrays import Array


def variance(S: Array, w: Array) -> Any:
    return w @ (S @ w) / (w @ w)


def variance_and_gradient(S: Array, w: Array) -> tuple[Any, Array]:
    """σ² and ∇σ² = 2(Sw − σ²w) / wᵀw, from one product."""
    Sw, squared_length = S @ w, w @ w
    sigma2 = w @ Sw / squared_length
    return sigma2, 2 / squared_length * (Sw - sigma2 * w)


def variance_hessian(S: Array, w: Array, sigma2: Any, d_sigma2: Array) -> Array:
    """∇²σ², given σ² and its gradient."""
    cross = np.outer(w, d_sigma2)
    hessian: Array = 2 / (w @ w) * (S - sigma2 * np.eye(len(w)) - cross - cross.T)
    return hessian


def stretch(S: Array, w: Array) -> Any:
    """‖Sw‖ / ‖w‖. It lies between σ² and λ₁, so it is the safer guess at λ₁."""
    Sw = S @ w
    return np.sqrt(Sw @ Sw / (w @ w))
