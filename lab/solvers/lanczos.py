from itertools import repeat
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lab.core.arrays import Array, Iterates
from lab.core.options import Count
from lab.solvers.common.subspaces import new_direction, principal_axes
from lab.solvers.common.theory import Theory
from lab.solvers.registry import iterative


def chebyshev_bound(theory: Theory, **_: object) -> Any:
    """(1 − √ξ)/(1 + √ξ), with ξ = (λ₁ − λ₂)/(λ₁ − λ_d). It holds until the first restart."""
    root = np.sqrt((theory.top - theory.others[0]) / (theory.top - theory.others[-1]))
    return (1 - root) / (1 + root)


def thick_restart(Q: Array, T: Array, axes: Array) -> tuple[Array, Array]:
    """Shrink the basis to the best third of its Ritz vectors, and T to match."""
    best = axes[:, : max(len(T) // 3, 1)]
    ritz_vectors = Q @ best
    return ritz_vectors, best.T @ T @ best


def bordered(T: Array, column: Array) -> Array:
    """The symmetric T with one more column, and so one more row."""
    return np.vstack([np.column_stack([T, column[:-1]]), column])


@iterative(rate=chebyshev_bound, rate_is_bound=True)
def lanczos(S: Array, w: Array, *, basis_size: Annotated[Count, Field(ge=2)] = 24) -> Iterates:
    """The best vector in the Krylov space of w, Sw, S²w, …, kept as an orthonormal basis Q.

    Power iteration keeps only the last of those vectors. With room for them all, Lanczos ends
    within d steps. When Q is full it restarts, which saves memory and costs further steps.

    In exact arithmetic, Sq needs cleaning against only the last two vectors, with the α and β of
    the three-term recurrence. With rounding Q then drifts from orthogonal, so `new_direction`
    does Gram–Schmidt against all of Q. The α and β are the diagonals of T.
    """
    w = w / np.linalg.norm(w)
    Sq = S @ w
    Q = w[:, np.newaxis]
    T = Q.T @ Sq[:, np.newaxis]  # QᵀSQ: tridiagonal, until the first restart
    q = new_direction(Sq, Q)
    while q is not None:
        Sq = S @ q
        Q = np.column_stack([Q, q])
        T = bordered(T, Q.T @ Sq)
        axes = principal_axes(T)
        w = Q @ axes[:, 0]
        yield w

        q = new_direction(Sq, Q) if len(T) < len(w) else None
        if len(T) == basis_size:
            Q, T = thick_restart(Q, T, axes)
    yield from repeat(w)  # S leads nowhere new, so w is an eigenvector
