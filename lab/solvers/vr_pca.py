from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import Count, StepSize
from lab.solvers.common.sampling import estimate_product, mini_batches
from lab.solvers.registry import iterative


def natural_step(S_anchor: Array, batches: int) -> Any:
    """The noise of an epoch grows as √batches, and ‖Sw‖ cancels the units."""
    return 1 / (np.sqrt(batches) * np.linalg.norm(S_anchor))


@iterative(stochastic=True, max_steps=5_000)
def vr_pca(
    X: Array,
    w: Array,
    *,
    rng: np.random.Generator,
    step_size: StepSize | None = None,
    batches: Count = 16,
) -> Iterates:
    """Oja's rule with the noise taken out (Shamir, arXiv 1409.2848). A step is one epoch.

    Each epoch takes one full product at an anchor, and mini-batches estimate only the change
    since: Sw ≈ S·anchor + S_b(w − anchor). That noise fades as w settles, so η can stay fixed
    and the error falls linearly. Too large an η lets the noise win.
    """
    w = w / np.linalg.norm(w)
    while True:
        anchor = w
        S_anchor = estimate_product(X, anchor, len(X))
        epoch = mini_batches(X, batches, rng)
        eta = natural_step(S_anchor, len(epoch)) if step_size is None else step_size
        for rows in epoch:
            change = estimate_product(rows, w - anchor, len(X) / len(epoch))
            w = w + eta * (S_anchor + change)
            w = w / np.linalg.norm(w)
        yield w
