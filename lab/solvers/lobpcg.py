import numpy as np

from lab.core.arrays import Array
from lab.solvers.registry import iterative
from lab.solvers.subspaces import krylov_rate, new_direction, principal_axes
from lab.solvers.toolkit import Covariance, Iterates, dot, normalise


@iterative(rate=krylov_rate, rate_is_bound=True)
def lobpcg(S: Covariance, w: Array) -> Iterates:
    """The best vector in the span of w, its residual and the last step (Knyazev's LOBPCG).

    It keeps three vectors where Lanczos keeps them all, yet runs near the same bound, without
    a guarantee. The three grow parallel as it converges, so they are kept orthonormal, in Q.
    """
    Q = normalise(w)[:, np.newaxis]
    SQ = S @ Q
    while True:
        w, Sw = Q[:, 0], SQ[:, 0]
        residual = new_direction(Sw - dot(w, Sw) * w, Q)
        if residual is not None:
            Q, SQ = np.column_stack([Q, residual]), np.column_stack([SQ, S @ residual])
        best = principal_axes(Q.T @ SQ)[:, 0]
        yield Q @ best

        # Keep the plane of the new w and the old. S·Q follows along, with no further product.
        plane, triangle = np.linalg.qr(np.column_stack([best, np.eye(len(best))[0]]))
        plane *= np.sign(triangle[0, 0])
        Q, SQ = Q @ plane, SQ @ plane
