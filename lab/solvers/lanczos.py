from typing import Annotated

import numpy as np
from pydantic import Field

from lab.core.arrays import Array
from lab.core.options import Count
from lab.solvers.registry import iterative
from lab.solvers.subspaces import krylov_rate, new_direction, principal_axes
from lab.solvers.toolkit import Covariance, Iterates, normalise


@iterative(rate=krylov_rate, rate_is_bound=True)
def lanczos(S: Covariance, w: Array, *, basis_size: Annotated[Count, Field(ge=2)] = 64) -> Iterates:
    """The best vector in the Krylov space of w, Sw, S²w, …, kept as an orthonormal basis Q.

    Power iteration keeps only the last of those vectors. Using them all bounds the rate by
    (1 − √ξ)/(1 + √ξ), and ends within d steps. Q drifts from orthogonal unless each new vector
    is cleaned against all of it. When Q is full, the method restarts from its best vector.
    """
    size = min(basis_size, len(w))
    while True:
        Q = np.zeros((len(w), size), order="F")
        T = np.zeros((size, size))  # QᵀSQ, which comes out tridiagonal
        q: Array | None = normalise(w)
        m = 0
        while q is not None and m < size:
            Q[:, m] = q
            m += 1
            Sq = S @ q
            T[m - 1, :m] = T[:m, m - 1] = Sq @ Q[:, :m]
            w = Q[:, :m] @ principal_axes(T[:m, :m])[:, 0]
            q = new_direction(Sq, Q[:, :m])
            if m > 1 or q is None:  # a basis of one vector holds nothing better than the start
                yield w
