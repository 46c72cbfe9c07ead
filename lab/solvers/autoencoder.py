from functools import partial
from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import StepSize
from lab.objectives.common.derivatives import automatic_gradient
from lab.solvers.common.subspaces import principal_axes
from lab.solvers.registry import block


def reconstruction_error(S: Array, W: Array) -> Any:
    """‖X − XWWᵀ‖² / (n − ddof), multiplied out, without its constant term trace(S)."""
    code_covariance = W.T @ (S @ W)
    return (code_covariance * (W.T @ W - 2 * np.eye(W.shape[1]))).sum()


def natural_step(S: Array, W: Array) -> Any:
    """The error curves by up to 8λ₁, so a step past 1/(4λ₁) would overshoot."""
    largest_stretch = np.linalg.norm(S @ W, ord=2)
    return 1 / (6 * largest_stretch)


@block()
def autoencoder(S: Array, W: Array, *, step_size: StepSize | None = None) -> Iterates:
    """A linear autoencoder with tied weights: autograd descent on ‖X − XWWᵀ‖².

    It learns the span of the first k components but not their order, since rotating the code
    changes nothing; a k × k eigenproblem sorts that out. The step is limited by λ₁, so a
    component whose gap is a tiny part of λ₁ is learnt very slowly.
    """
    error = partial(reconstruction_error, S)
    while True:
        alpha = natural_step(S, W) if step_size is None else step_size
        W = W - alpha * automatic_gradient(error, W)
        Q, _ = np.linalg.qr(W)
        yield Q @ principal_axes(Q.T @ (S @ Q))
