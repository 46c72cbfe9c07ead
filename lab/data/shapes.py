"""Five small two-variable clouds. A high share for PC1 does not make a cloud a line."""

import numpy as np

from lab.core.arrays import Array
from lab.data.sets import Rows, data_set
from lab.data.table import Table


def _cloud(along: Array, across: Array, degrees: float) -> Table:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    points = np.column_stack([along, across]) @ [[cos, sin], [-sin, cos]] + [5, 5]
    return Table(points.round(2), ["x", "y"])


@data_set
def correlated(*, rng: np.random.Generator, n: Rows = 30) -> Table:
    """Points close to a rising line."""
    return _cloud(np.linspace(-4, 4, n) + rng.normal(0, 0.3, n), rng.normal(0, 0.5, n), 35)


@data_set
def negative_slope(*, rng: np.random.Generator, n: Rows = 30) -> Table:
    """Points close to a falling line."""
    return _cloud(np.linspace(-4, 4, n) + rng.normal(0, 0.3, n), rng.normal(0, 0.6, n), -40)


@data_set
def two_clusters(*, rng: np.random.Generator, n: Rows = 30) -> Table:
    """Two round groups, far apart."""
    centres = np.where(np.arange(n) < n / 2, -3, 3)
    return _cloud(centres + rng.normal(0, 0.5, n), rng.normal(0, 0.5, n), 30)


@data_set
def evenly_spread(*, rng: np.random.Generator, n: Rows = 30) -> Table:
    """A round cloud, with no direction of its own."""
    # A sunflower's spiral fills a disc evenly, which a small random sample does not.
    radius = 3.5 * np.sqrt((np.arange(n) + 0.5) / n)
    turn = np.arange(n) * np.pi * (3 - np.sqrt(5)) + rng.normal(0, 0.08, n)
    return _cloud(radius * np.cos(turn), radius * np.sin(turn), 0)


@data_set
def one_outlier(*, rng: np.random.Generator, n: Rows = 30) -> Table:
    """A small round cloud, and one point far from it."""
    along = np.append(rng.normal(-3.5, 0.4, n - 1), 5.5)
    return _cloud(along, np.append(rng.normal(0, 0.4, n - 1), 0), 40)
