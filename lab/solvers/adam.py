from itertools import count
from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import BelowOne, StepSize
from lab.objectives.common.bound import Objective
from lab.solvers.registry import iterative


def stride(w: Array) -> Any:
    """The default α, at which an early step moves w by a tenth of its length."""
    return 0.1 * np.sqrt(w @ w / len(w))


def stable_epsilon(objective: Objective, w: Array, alpha: Any, beta1: float) -> Any:
    """The default ε. As v fades, it leaves a heavy ball that takes the natural step."""
    return alpha * (1 - beta1) / objective.natural_step(w)


@iterative()
def adam(
    objective: Objective,
    w: Array,
    *,
    step_size: StepSize | None = None,
    beta1: BelowOne = 0.9,
    beta2: BelowOne | None = None,
    epsilon: StepSize | None = None,
) -> Iterates:
    """Momentum, with each coordinate's step divided by the typical size of its gradient.

    With a `step_size`, the other defaults are Kingma and Ba's (arXiv 1412.6980). That Adam can
    converge and then leave: as v fades, α/√v grows past the stability boundary. Its path depends
    on the axes, and its ε on the units.

    Without one, α follows the length of w, and ε is large enough to keep the step stable. v also
    forgets sooner, since a start near a pole would otherwise slow thousands of steps.
    """
    if step_size is None:
        w = objective.rescaled(w)  # to the length where f is least, so the units do not matter
        beta2 = 0.99 if beta2 is None else beta2
    else:
        beta2 = 0.999 if beta2 is None else beta2
        epsilon = 1e-8 if epsilon is None else epsilon

    m, v = np.zeros_like(w), np.zeros_like(w)
    for t in count(1):
        alpha = stride(w) if step_size is None else step_size
        eps = stable_epsilon(objective, w, alpha, beta1) if epsilon is None else epsilon
        gradient = objective.gradient(w)
        m = beta1 * m + (1 - beta1) * gradient
        v = beta2 * v + (1 - beta2) * gradient**2
        m_hat = m / (1 - beta1**t)  # both means began at zero, and these undo that bias
        v_hat = v / (1 - beta2**t)
        w = w - alpha * m_hat / (np.sqrt(v_hat) + eps)
        yield w
