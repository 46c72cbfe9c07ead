import numpy as np

from lab.core.arrays import Array
from lab.core.options import Count, Positive
from lab.solvers.registry import iterative
from lab.solvers.toolkit import Covariance, Iterates, norm, normalise


@iterative(stochastic=True, max_steps=5_000)
def vr_pca(
    S: Covariance,
    w: Array,
    *,
    rng: np.random.Generator,
    step_size: Positive | None = None,
    batches: Count = 16,
) -> Iterates:
    """Oja's rule with the noise taken out (Shamir, arXiv 1409.2848). A step is one epoch.

    Each epoch takes one full product at an anchor, and mini-batches estimate only the change
    since: Sw ≈ S·anchor + S_b(w − anchor). That noise fades as w settles, so η can stay fixed
    and the error falls linearly. Too large an η lets the noise win.
    """
    w = normalise(w)
    while True:
        anchor, S_anchor = w, S @ w
        epoch = S.mini_batches(rng, batches)
        eta = 1 / (np.sqrt(len(epoch)) * norm(S_anchor)) if step_size is None else step_size
        for S_b in epoch:
            w = normalise(w + eta * (S_anchor + S_b @ (w - anchor)))
        yield w
