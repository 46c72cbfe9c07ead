"""The lab's test inputs: several sizes and units, and the structure that defeats each shortcut."""

from collections.abc import Sequence

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import orthonormalise

SMALL, LARGE = 1e-3, 1e3  # the data in other units; S changes by the square
PLAIN, RESCALED, MOVED = "this 4 × 3 input", f"data × {LARGE:g}", "this cloud far from the origin"

# PC1 is (0, 1, −1), at right angles to every start that comes to mind: all ones, the first axis,
# the diagonal, the row sums and the longest column. An iteration from those finds PC2.
MISLEADING = np.array([[6.0, 0, 0], [0, 5, -3], [0, -3, 5]])
OPPOSED = np.array([[2.0, -1], [-1, 2]])  # all ones is PC2 exactly, so rounding cannot rescue it
PLANAR = {"this 2 × 2 matrix": np.array([[7.0, -2], [-2, 4]])}  # shows code that fits no other size


def rotation(rng: np.random.Generator, d: int) -> Array:
    """An orthogonal matrix, every direction equally likely."""
    return orthonormalise(rng.standard_normal((d, d)))


def with_spectrum(axes: Array, eigenvalues: Sequence[float] | Array) -> Array:
    S = (axes * eigenvalues) @ axes.T
    return np.asarray((S + S.T) / 2)


def readable_covariance(rng: np.random.Generator) -> Array:
    """A 3 × 3 covariance matrix of small whole numbers, with nothing special about it."""
    while True:
        factor = rng.integers(-2, 3, (4, 3)).astype(float)
        S = factor.T @ factor
        values, vectors = np.linalg.eigh(S)
        distinct = np.diff(np.sort(np.abs(vectors), axis=None), prepend=0).min() > 0.01
        if distinct and values[0] > 0.5 and (values[:-1] < 0.6 * values[1:]).all():
            return np.asarray(S)


def matrices(rng: np.random.Generator) -> dict[str, Array]:
    """Covariance matrices by label. In two variables too many mistakes would pass."""
    small = readable_covariance(rng)
    larger = [
        with_spectrum(rotation(rng, d), rng.uniform(2, 9) * rng.uniform(0.4, 0.6) ** np.arange(d))
        for d in (4, 5, 6)
    ]
    return {
        "this 3 × 3 matrix": small,
        **{f"this {len(S)} × {len(S)} matrix": S for S in larger},
        f"the matrix of data × {SMALL:g}": small * SMALL**2,
        f"the matrix of data × {LARGE:g}": small * LARGE**2,
    }


def cloud(rng: np.random.Generator, n: int, d: int) -> Array:
    mixed = rng.standard_normal((n, d)) @ rng.standard_normal((d, d))
    return np.asarray(np.round(mixed * rng.uniform(1, 3, d) + rng.uniform(3, 12, d), 2))


def clouds(rng: np.random.Generator) -> dict[str, Array]:
    """Raw data by label, with more rows than columns."""
    small = np.column_stack([rng.choice(7, 4, replace=False) + 2.0 * j + 1 for j in range(3)])
    return {
        PLAIN: small,
        "this 7 × 4 input": cloud(rng, 7, 4),
        "this tall input": cloud(rng, 23, 5),
        "this input with negative entries": np.round(cloud(rng, 9, 3) - 10, 2),
        f"data × {SMALL:g}": small * SMALL,
        RESCALED: small * LARGE,
        MOVED: small + 100,
    }
