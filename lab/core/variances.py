"""Arithmetic on variances that the analysis, the views and the checker share."""

import numpy as np

from lab.core.arrays import Array


def tail_sums(values: Array) -> Array:
    """Along the last axis, the sum of all but the first k, for k = 0, 1, … up to the length.

    Summed from the small end: the total minus the first k would lose a small tail to rounding.
    """
    tails = np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]
    return np.concatenate([tails, np.zeros((*values.shape[:-1], 1))], axis=-1)


def to_correlations(S: Array) -> Array:
    """The correlation matrix of a covariance matrix. A constant variable keeps its zeros."""
    spreads = np.sqrt(np.where(np.diag(S) > 0, np.diag(S), 1))
    return np.asarray(S / np.outer(spreads, spreads))
