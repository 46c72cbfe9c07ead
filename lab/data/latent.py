"""Tables driven by something unseen: a common factor, or a class."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.options import Count, NonNegative, Number
from lab.data.sets import MAX_GENERATED_CELLS, Rows, data_set
from lab.data.table import Table

Loading = Annotated[Number, Field(ge=-1, le=1)]
LOADINGS = (0.8, 0.75, 0.7, 0.6, 0.5, 0.45, 0.4, 0.3)
MAX_VARIABLES = 1000


@data_set
def one_factor(
    *,
    rng: np.random.Generator,
    n: Rows = 2000,
    loadings: Annotated[
        tuple[Loading, ...], Field(min_length=1, max_length=MAX_VARIABLES)
    ] = LOADINGS,
) -> Table:
    """Variables that share one factor: x = loading × factor + √(1 − loading²) × noise."""
    values, population = _share_a_factor(rng, n, np.array(loadings))
    return Table(values, _numbered(len(loadings)), population=population)


@data_set
def collinear(
    *,
    rng: np.random.Generator,
    n: Rows = 60,
    predictors: Annotated[Count, Field(le=MAX_VARIABLES)] = 5,
    correlation: Annotated[NonNegative, Field(le=1)] = 0.98,
    noise: NonNegative = 2.0,
) -> Table:
    """Predictors that nearly repeat each other, and y, which is their sum plus noise."""
    X, among = _share_a_factor(rng, n, np.full(predictors, np.sqrt(correlation)))
    y = X.sum(axis=1) + noise * rng.standard_normal(n)
    with_sum = np.vstack([np.eye(predictors), np.ones(predictors)])
    population = with_sum @ among @ with_sum.T
    population[-1, -1] += noise * noise
    return Table(np.column_stack([X, y]), [*_numbered(predictors), "y"], population=population)


@data_set
def rings(*, rng: np.random.Generator, n: Rows = 300, noise: NonNegative = 0.15) -> Table:
    """One ring inside another, labelled by `class`."""
    outer = np.arange(n) >= n / 2
    radius = np.where(outer, 3.0, 1.2) + noise * rng.standard_normal(n)
    turn = rng.uniform(0, 2 * np.pi, n)
    points = np.column_stack([radius * np.cos(turn), radius * np.sin(turn)])
    return Table(points, ["x", "y"], {"class": np.where(outer, "outer", "inner").astype(object)})


@data_set
def two_classes(*, rng: np.random.Generator, n: Rows = 300, distance: NonNegative = 2.0) -> Table:
    """Two long clouds side by side, labelled by `class`."""
    second = np.arange(n) >= n / 2
    along = rng.normal(0, 2.5, n)
    across = rng.normal(0, 0.3, n) + distance * (second - 0.5)
    points = np.column_stack([along, across]) @ [[0.8, 0.6], [-0.6, 0.8]]
    return Table(points, ["x", "y"], {"class": np.where(second, "B", "A").astype(object)})


def _share_a_factor(rng: np.random.Generator, n: int, loadings: Array) -> tuple[Array, Array]:
    """Rows, and the correlation matrix that they are drawn from."""
    d, own = len(loadings), 1 - loadings**2
    if n * d > MAX_GENERATED_CELLS:
        raise InputError(f"{n:,} × {d:,} is past the limit of {MAX_GENERATED_CELLS:,} cells.")
    values = np.outer(rng.standard_normal(n), loadings) + np.sqrt(own) * rng.standard_normal((n, d))
    return values, np.outer(loadings, loadings) + np.diag(own)


def _numbered(count: int) -> list[str]:
    return [f"x{place + 1}" for place in range(count)]
