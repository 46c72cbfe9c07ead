from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.options import Positive
from lab.solvers.differentiable import automatic_gradient
from lab.solvers.registry import block
from lab.solvers.subspaces import principal_axes
from lab.solvers.toolkit import Covariance, Iterates


def reconstruction_error(S: Covariance, W: Array) -> Any:
    """‖X − XWWᵀ‖² / (n − ddof), multiplied out, without its constant term trace(S)."""
    code_covariance = W.T @ (S @ W)
    return (code_covariance * (W.T @ W - 2 * np.eye(W.shape[1]))).sum()


@block()
def autoencoder(S: Covariance, W: Array, *, step_size: Positive | None = None) -> Iterates:
    """A linear autoencoder with tied weights: autograd descent on ‖X − XWWᵀ‖².

    It learns the span of the first k components but not their order, since rotating the code
    changes nothing; a k × k eigenproblem sorts that out. The step is limited by λ₁, so a
    component whose gap is a tiny part of λ₁ is learnt very slowly.
    """
    gradient = automatic_gradient(reconstruction_error, S)
    while True:
        # The error curves by up to 8λ₁, so a step past 1/(4λ₁) would overshoot.
        alpha = 1 / (6 * np.linalg.norm(S @ W, ord=2)) if step_size is None else step_size
        W = W - alpha * gradient(W)
        Q, _ = np.linalg.qr(W)
        yield Q @ principal_axes(Q.T @ (S @ Q))
