import numpy as np

from lab.core.arrays import Array
from lab.core.options import Count, Positive
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, dot, normalise

HALVING_STEPS = 150  # fewer leaves less noise at the end, but cannot cross a small gap


@iterative(stochastic=True, sublinear=True, tol=2e-4, agree_within_rad=5e-2)
def oja(
    S: Covariance,
    w: Array,
    *,
    rng: np.random.Generator,
    step_size: Positive | None = None,
    batches: Count = 16,
) -> Iterates:
    """Oja's rule: w ← normalise(w + ηS_b·w), where S_b comes from one mini-batch of rows.

    A step costs 1/`batches` of a pass over the data. The noise in S_b never fades, so η must:
    it is `step_size`/(1 + t/150), and the error falls like a power of t, ever more slowly.
    By default `step_size` is 1 over the typical length of S_b·w, which follows the units.
    """
    w = normalise(w)
    t, squares = 0, 0.0
    while True:
        for S_b in S.mini_batches(rng, batches):
            gradient = S_b @ w
            t, squares = t + 1, squares + dot(gradient, gradient)
            if squares > 0:  # so far, every row drawn may have been at right angles to w
                eta = np.sqrt(t / squares) if step_size is None else step_size
                w = normalise(w + eta / (1 + t / HALVING_STEPS) * gradient)
            yield w
