import numpy as np

from lab.core.arrays import Array
from lab.core.options import Count, Positive
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, dot, normalise


@iterative(stochastic=True, sublinear=True, tol=2e-4, agree_within_rad=2e-2)
def oja(
    S: Covariance,
    w: Array,
    *,
    rng: np.random.Generator,
    step_size: Positive | None = None,
    batches: Count = 16,
) -> Iterates:
    """Oja's rule: w ← normalise(w + ηS_b·w), where S_b comes from one mini-batch of rows.

    A step costs 1/`batches` of a pass over the data. The noise in S_b never fades, so η must,
    as `step_size`/√t, and the error falls like a power of t: fast at first, then very slowly.
    By default η is 2 over the length of all the gradients so far, which follows the units.
    """
    w = normalise(w)
    full_gradient = S @ w
    squares = dot(full_gradient, full_gradient)  # so that a lucky first batch cannot make η huge
    t = 0
    while True:
        for S_b in S.mini_batches(rng, batches):
            gradient = S_b @ w
            t, squares = t + 1, squares + dot(gradient, gradient)
            eta = 2 / np.sqrt(squares) if step_size is None else step_size / np.sqrt(t)
            w = normalise(w + eta * gradient)
            yield w
