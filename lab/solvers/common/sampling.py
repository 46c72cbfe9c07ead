"""Pieces for the solvers that look at a few rows at a time."""

from typing import Any

import numpy as np

from lab.core.arrays import Array


def mini_batches(X: Array, count: int, rng: np.random.Generator) -> list[Array]:
    """One pass over the shuffled rows, in `count` nearly equal parts."""
    shuffled = X[rng.permutation(len(X))]
    return np.array_split(shuffled, min(count, len(X)))


def estimate_product(rows: Array, w: Array, usual_count: float) -> Any:
    """Sw as these rows alone would have it, where a mini-batch has `usual_count` rows on average.

    Dividing every mini-batch by the same count gives every row the same weight.
    """
    return rows.T @ (rows @ w) / usual_count
