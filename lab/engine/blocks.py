"""Block solvers, whose iterate is a matrix W with a column for each component."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.engine.record import Record, Stretch


def with_steady_signs(iterates: Iterates, start: Array) -> Iterates:
    """A factorisation leaves each column's sign to chance, which would make its path leap."""
    last = start
    for W in iterates:
        last = W * np.copysign(1, (W * last).sum(axis=0))
        yield last


def measure_columns(S: Array, W: Array) -> tuple[Any, Any]:
    """The variance and the residual of each column. There may be further axes in front."""
    W = W / np.linalg.norm(W, axis=-2, keepdims=True)
    images = S @ W
    variances = (W * images).sum(axis=-2, keepdims=True)
    across = np.linalg.norm(images - variances * W, axis=-2, keepdims=True)
    # A block is not deflated, so its small components carry the rounding of its largest.
    floor = 3e-6 * variances.max(axis=-1, keepdims=True)
    return variances[..., 0, :], (across / np.maximum(variances, floor))[..., 0, :]


def measure_block(S: Array, W: Array) -> tuple[Any, Any]:
    """The total variance and the worst residual: the components of a block end together."""
    variances, residuals = measure_columns(S, W)
    return variances.sum(), residuals.max()


def split_block(record: Record, matrices: Array, k: int) -> list[Record]:
    """A record for each component, from one whose iterates are whole blocks laid flat."""
    measured = {}
    for stretch in [*record.stretches, record.last]:
        steps, _, runs = stretch.iterates.shape
        blocks = np.moveaxis(stretch.iterates.reshape(steps, -1, k, runs), -1, 1)
        measured[id(stretch)] = measure_columns(matrices[stretch.runs], blocks)

    def column(component: int, stretch: Stretch) -> Stretch:
        variance, residual = (values[..., component] for values in measured[id(stretch)])
        iterates = stretch.iterates[:, component::k]
        return replace(stretch, iterates=iterates, variance=variance, residual=residual)

    return [record.converted(partial(column, component)) for component in range(k)]
