from itertools import count

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.options import BelowOne, StepSize
from lab.objectives.common.bound import Objective
from lab.solvers.registry import iterative

STRIDE = 0.1  # by default, the share of its length by which w moves in an early step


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
        w = objective.rescaled(w)
    if beta2 is None:
        beta2 = 0.99 if step_size is None else 0.999
    m, v = np.zeros_like(w), np.zeros_like(w)
    for t in count(1):
        if step_size is None:
            alpha = STRIDE * np.sqrt(w @ w / len(w))
            # As v fades, this leaves a heavy ball that takes the natural step.
            floor = alpha * (1 - beta1) / objective.natural_step(w) if epsilon is None else epsilon
        else:
            alpha, floor = step_size, 1e-8 if epsilon is None else epsilon

        gradient = objective.gradient(w)
        m = beta1 * m + (1 - beta1) * gradient
        v = beta2 * v + (1 - beta2) * gradient**2
        m_hat = m / (1 - beta1**t)  # both means began at zero, and these undo that bias
        v_hat = v / (1 - beta2**t)
        w = w - alpha * m_hat / (np.sqrt(v_hat) + floor)
        yield w
