from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.solvers.common.subspaces import new_direction, principal_axes
from lab.solvers.registry import iterative


def plane_of_last_step(best: Array) -> Any:
    """Two orthonormal columns, in Q's coordinates: the new w, and what the old w adds to it."""
    old = np.eye(len(best))[0]
    plane, triangle = np.linalg.qr(np.column_stack([best, old]))
    return plane * np.sign(triangle[0, 0])


@iterative()
def lobpcg(S: Array, w: Array) -> Iterates:
    """The best vector in the span of w, its residual and the last step (Knyazev's LOBPCG).

    It keeps three vectors where Lanczos keeps many. It is often nearly as fast, but no formula
    gives its rate. The three grow parallel as it converges, so they are kept orthonormal, in Q.
    """
    Q = w[:, np.newaxis] / np.linalg.norm(w)
    SQ = S @ Q
    while True:
        w, Sw = Q[:, 0], SQ[:, 0]
        residual = Sw - (w @ Sw) * w
        q = new_direction(residual, Q)  # Q holds w and the last step already
        if q is not None:
            Q = np.column_stack([Q, q])
            SQ = np.column_stack([SQ, S @ q])
        best = principal_axes(Q.T @ SQ)[:, 0]
        yield Q @ best

        plane = plane_of_last_step(best)
        Q = Q @ plane
        SQ = SQ @ plane  # S·Q follows along, with no further product
