"""The loop that every iterative solver shares: take an iterate, measure it, record it, stop.

A solver states only its update. Nothing here knows the right answer either. The loop can tell
that w is *an* eigenvector of S, and the judge says afterwards whether it is the right one.
"""

from math import inf, isfinite, nan, sqrt

import numpy as np

from lab.core.arrays import Array
from lab.engine.blocks import measure_block
from lab.engine.record import Path
from lab.engine.status import DIVERGED, NOT_FINITE, RUNNING
from lab.engine.stepper import Stepper
from lab.engine.stopping import StoppingRule

SHORTEST = 1e-120  # below this length, the squares of an iterate's small parts underflow


def measure(S: Array, w: Array) -> tuple[float, float]:
    """The variance σ² along w, and the residual ‖Sw/σ² − w‖ / ‖w‖.

    The residual is zero exactly when Sw = σ²w, which is when w is an eigenvector.
    """
    squared_length = w.dot(w)
    if not SHORTEST**2 < squared_length < inf:
        return nan, nan
    Sw = S @ w
    variance = w.dot(Sw) / squared_length
    miss = Sw / variance - w
    return variance, sqrt(miss.dot(miss) / squared_length)


@np.errstate(all="ignore")  # a failing run overflows, and its status reports that
def follow(S: Array, solver: Stepper, rule: StoppingRule, path: Path) -> None:
    """Follow one solver, and write each of its steps into `path`.

    The stepper wraps the solver's generator. It gives the start as step 0, then each iterate.
    """
    for step, w in enumerate(solver.iterates()):
        variance, residual = measure(S, w) if w.ndim == 1 else measure_block(S, w)
        if not isfinite(variance):
            path.end(DIVERGED, NOT_FINITE)
            return

        path.record(step, w, variance, residual, solver.tally)  # the tally counts products

        # Converged if residual ≤ tol. The rule also ends a run that is stuck or out of steps.
        status = rule.check(step, w, variance, residual)
        if status != RUNNING:
            path.end(status)
            return

    # The solver has no more iterates to give: it ended, or it raised an error.
    path.end(solver.status, solver.message)
