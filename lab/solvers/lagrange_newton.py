from contextlib import suppress

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.reason import Evidence, Reason
from lab.solvers.registry import iterative


def diagnose(run: Evidence) -> Reason | None:
    if not run.rival:
        return None
    cause = (
        f"It found PC{run.rival}. This method may end on any eigenvector, because each of them "
        "meets the Lagrange conditions."
    )
    return Reason(cause, {"solver": "newton"})


@iterative(diagnose=diagnose, finds_any_eigenvector=True)
def lagrange_newton(S: Array, w: Array) -> Iterates:
    """Newton's method on the Lagrange conditions Sw = λw and wᵀw = 1, for w and λ together.

    Every eigenvector meets those conditions, with its eigenvalue as the multiplier λ. So the
    start decides which one is found, and it is often not PC1.
    """
    S = S / np.trace(S)  # the same steps, but with both conditions free of units
    w = w / np.linalg.norm(w)
    multiplier = w @ (S @ w)
    d = len(w)
    while True:
        conditions = np.hstack([S @ w - multiplier * w, (1 - w @ w) / 2])
        column = w[:, np.newaxis]
        jacobian = np.block([[S - multiplier * np.eye(d), -column], [-column.T, np.zeros((1, 1))]])
        with suppress(np.linalg.LinAlgError):  # singular: w is an eigenvector, and its λ is tied
            change = np.linalg.solve(jacobian, -conditions)
            w, multiplier = w + change[:d], multiplier + change[d]
        yield w
