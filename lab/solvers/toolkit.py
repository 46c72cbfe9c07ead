"""The vocabulary that solvers are written in.

A vector runs down axis 0. In a sweep it has a further axis of runs, and these functions keep the
runs apart, where `np.linalg.norm(w)` would silently mix them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from lab.core.arrays import Array

Iterates = Iterator[Array]


class Covariance(Protocol):
    """The matrix S as a solver sees it. It counts the work done with it."""

    def __matmul__(self, w: Array) -> Array: ...

    def entries(self) -> Array:
        """The matrix itself, for a factorisation, at the price of one: d/3 products."""

    def mini_batches(self, rng: np.random.Generator, count: int) -> list["Covariance"]:
        """One pass over the shuffled rows, as `count` rough matrices whose mean is S."""


@dataclass(frozen=True)
class Theory:
    """What a predicted rate may use, and an update may not: the true spectrum."""

    eigenvalues: Array  # of what deflation has left, largest first
    length: Array  # ‖w‖ at the last iterate
    wanted: int  # how many of these components were asked for

    @property
    def top(self) -> Any:
        return self.eigenvalues[0]

    @property
    def others(self) -> Array:
        return self.eigenvalues[1:]

    @property
    def ratio(self) -> Any:
        """r = λ₂/λ₁."""
        return self.eigenvalues[1] / self.top


def dot(a: Array, b: Array) -> Any:
    if type(a) is type(b) is np.ndarray and a.ndim == b.ndim == 1:
        return a @ b  # the same sum, by BLAS
    return (a * b).sum(axis=0)


def norm(w: Array) -> Any:
    return dot(w, w) ** 0.5


def normalise(w: Array) -> Any:
    return w / norm(w)


@lru_cache(maxsize=4)
def unit_vectors(shape: tuple[int, ...]) -> Array:
    """The identity matrix for vectors of this shape, with room for their axis of runs."""
    d, *runs = shape
    return np.eye(d).reshape(d, d, *(1 for _ in runs))


def variance_along(S: Covariance, w: Array) -> Any:
    """σ²(w) = wᵀSw / wᵀw, the Rayleigh quotient."""
    return dot(w, S @ w) / dot(w, w)
