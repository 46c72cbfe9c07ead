"""Where a search begins, and the random numbers of a run."""

from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError

DATA_STREAM, START_STREAM, SOLVER_STREAM = range(3)


def check_start(start: Any, d: int) -> Array | None:
    if start is None:
        return None
    try:
        vector = np.array(start, dtype=float).ravel()
    except (ValueError, TypeError):
        raise InputError(f"start must be a list of {d} numbers.", ("start",)) from None
    if len(vector) != d:
        message = f"start has {len(vector)} numbers, but the data has {d} variables."
        raise InputError(message, ("start",))
    if not 1e-50 < np.abs(vector).max() < 1e50:
        message = "start needs a direction: finite numbers of ordinary size, not all zero."
        raise InputError(message, ("start",))
    return vector


def random_stream(seed: int, repeat: int, purpose: int) -> np.random.Generator:
    """Data, starts and solvers draw from separate streams, so none disturbs another."""
    return np.random.default_rng([seed, repeat, purpose])


def draw_starts(d: int, k: int, start: Array | None, seed: int, repeat: int) -> Array:
    """A start for each component, as columns. A given start is for the first."""
    starts = random_stream(seed, repeat, START_STREAM).standard_normal((k, d))
    starts /= np.linalg.norm(starts, axis=1, keepdims=True)
    if start is not None:
        starts[0] = start
    return starts.T
