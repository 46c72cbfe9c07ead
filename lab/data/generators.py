"""Random clouds for testing solvers."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lab.core.directions import orthonormalise
from lab.core.errors import InputError
from lab.core.inputs import variable_names
from lab.core.options import Count, NonNegative, Number
from lab.data.sets import MAX_GENERATED_CELLS, Rows, data_set
from lab.data.table import Table


@data_set
def noisy_line(
    *,
    rng: np.random.Generator,
    n: Rows = 10,
    slope: Number = 2.0,
    intercept: Number = 2.0,
    noise: NonNegative = 1.0,
) -> Table:
    """Evenly spaced x on [−2, 2], and y = 2x + 2 with normal noise."""
    x = np.linspace(-2, 2, n)
    y = slope * x + intercept + noise * rng.standard_normal(n)
    line = np.array([1, slope])
    population = np.var(x, ddof=1) * np.outer(line, line) + np.diag([0, noise * noise])
    return Table(np.column_stack([x, y]), ["x", "y"], population=population)


@data_set
def spectrum(
    *,
    rng: np.random.Generator,
    n: Rows | None = None,
    d: Count | None = None,
    ratio: Annotated[NonNegative, Field(le=1)] | None = None,
    eigenvalues: Annotated[list[NonNegative], Field(min_length=1)] | None = None,
    exact: bool = True,
) -> Table:
    """A randomly rotated cloud with the eigenvalues that you choose.

    With `ratio`, λ₁ = 1 and the rest fall evenly from λ₂ = ratio towards zero. They are exactly
    the sample's (divisor n − 1); with `exact: false` they are the population's.
    """
    if eigenvalues is not None and (ratio is not None or d not in (None, len(eigenvalues))):
        raise InputError(
            "eigenvalues already fixes d and ratio. Leave those out.", ("eigenvalues",)
        )
    d = len(eigenvalues) if eigenvalues else d or 2
    n = n or max(200, 2 * d)
    if n * d > MAX_GENERATED_CELLS:
        raise InputError(f"{n:,} × {d:,} is past the limit of {MAX_GENERATED_CELLS:,} cells.")
    rank = min(n - 1, d) if exact else d
    if eigenvalues is None:
        below = (0.9 if ratio is None else ratio) * np.arange(rank - 1, 0, -1) / max(rank - 1, 1)
        variances = np.append(1.0, below)
    elif np.count_nonzero(eigenvalues) > rank:
        message = f"{n} rows span only {rank} dimensions. Raise n above the number of eigenvalues."
        raise InputError(message, ("n",))
    else:
        variances = np.sort(eigenvalues)[::-1][:rank]

    stretch = (orthonormalise(rng.standard_normal((d, rank))) * np.sqrt(variances)).T
    scores = rng.standard_normal((n, rank))
    if exact:
        scores = np.linalg.qr(scores - scores.mean(axis=0)).Q * np.sqrt(n - 1)
    population = None if exact else stretch.T @ stretch
    return Table(scores @ stretch, variable_names(None, d), population=population)
