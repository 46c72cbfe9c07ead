from itertools import repeat
from typing import Annotated

import numpy as np
from pydantic import Field

from lab.core.arrays import Array
from lab.core.options import Count
from lab.solvers.registry import iterative
from lab.solvers.subspaces import krylov_rate, new_direction, principal_axes
from lab.solvers.toolkit import Covariance, Iterates, normalise


@iterative(rate=krylov_rate, rate_is_bound=True)
def lanczos(S: Covariance, w: Array, *, basis_size: Annotated[Count, Field(ge=2)] = 24) -> Iterates:
    """The best vector in the Krylov space of w, Sw, S²w, …, kept as an orthonormal basis Q.

    Power iteration keeps only the last of those vectors. Using them all bounds the rate by
    (1 − √ξ)/(1 + √ξ), and ends within d steps. Q drifts from orthogonal unless each new vector
    is cleaned against all of it. When Q is full, it shrinks to its best third (a thick restart).
    """
    size = min(basis_size, len(w))
    Q = np.zeros((len(w), size), order="F")
    T = np.zeros((size, size))  # QᵀSQ: tridiagonal, until the first restart
    q: Array | None = normalise(w)
    m = 0
    while q is not None:
        Q[:, m] = q
        m += 1
        Sq = S @ q
        T[m - 1, :m] = T[:m, m - 1] = Sq @ Q[:, :m]
        axes = principal_axes(T[:m, :m])
        w = Q[:, :m] @ axes[:, 0]
        if m > 1:  # a basis of one vector holds nothing better than the start
            yield w
        q = new_direction(Sq, Q[:, :m])
        if m == size:
            m = max(size // 3, 1)
            Q[:, :m], T[:m, :m] = Q @ axes[:, :m], axes[:, :m].T @ T @ axes[:, :m]
    yield from repeat(w)  # S leads nowhere new, so w is an eigenvector
