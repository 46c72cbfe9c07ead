from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import Whole
from lab.solvers.common.subspaces import principal_axes
from lab.solvers.common.theory import Theory
from lab.solvers.registry import block


def rate(theory: Theory, *, oversampling: int) -> Any:
    """The first eigenvalue that the sketch has no room for, over the one sought."""
    beyond = theory.eigenvalues[theory.wanted + oversampling :]
    return beyond[0] / theory.top if len(beyond) else 0.0


@block(rate=rate)
def randomized_svd(
    S: Array, W: Array, *, rng: np.random.Generator, oversampling: Whole = 10
) -> Iterates:
    """A random sketch of k + p directions, sharpened by power steps (Halko, Martinsson, Tropp).

    The p spare directions push the rate from λ_{k+1}/λ_k down to λ_{k+p+1}/λ_k. Libraries stop
    after a fixed few steps, which is silently rough on a flat spectrum; here the residual decides.
    """
    d, k = W.shape
    spare = rng.standard_normal((d, min(oversampling, d - k)))
    sketch = np.hstack([W, spare])
    while True:
        Q, _ = np.linalg.qr(sketch)
        SQ = S @ Q
        axes = principal_axes(Q.T @ SQ)
        yield Q @ axes[:, :k]
        sketch = SQ @ axes
