import numpy as np

from lab.core.arrays import Array
from lab.core.options import Whole
from lab.solvers.registry import block
from lab.solvers.subspaces import principal_axes
from lab.solvers.toolkit import Covariance, Iterates, Theory


def rate(theory: Theory, *, oversampling: int) -> Array:
    """The first eigenvalue that the sketch has no room for, over the one sought."""
    beyond = theory.eigenvalues[theory.wanted + oversampling :]
    return np.asarray(beyond.max(axis=0, initial=0) / theory.top)


@block(rate=rate)
def randomized_svd(
    S: Covariance, W: Array, *, rng: np.random.Generator, oversampling: Whole = 10
) -> Iterates:
    """A random sketch of k + p directions, sharpened by power steps (Halko, Martinsson, Tropp).

    The p spare directions push the rate from λ_{k+1}/λ_k down to λ_{k+p+1}/λ_k. Libraries stop
    after a fixed few steps, which is silently rough on a flat spectrum; here the residual decides.
    """
    d, k = W.shape
    sketch = np.hstack([W, rng.standard_normal((d, min(oversampling, d - k)))])
    while True:
        Q, _ = np.linalg.qr(sketch)
        SQ = S @ Q
        axes = principal_axes(Q.T @ SQ)
        yield Q @ axes[:, :k]
        sketch = SQ @ axes
