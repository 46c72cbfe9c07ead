"""The rules for how many components to keep."""

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.problem import Problem
from lab.engine.fit import solve

ROUNDING = 1e-10  # an eigenvalue that is exactly on a threshold must not be decided by its last bit
FOLDS, MIN_ROWS, MAX_ROWS, MAX_TRIED = 5, 10, 10_000, 40


def count_above(eigenvalues: Array, thresholds: Array | float) -> int:
    """Stops at the first that falls short: later ones exceed their thresholds by chance."""
    return int(np.cumprod(eigenvalues > thresholds * (1 + ROUNDING)).sum())


def count_for_share(eigenvalues: Array, share: float) -> int:
    """The fewest components that hold at least this share of the variance."""
    if share == 1:
        return len(eigenvalues)
    reached = np.cumsum(eigenvalues / eigenvalues.sum()) >= share - ROUNDING
    return int(np.argmax(reached)) + 1


def count_before_elbow(eigenvalues: Array) -> int | None:
    """The elbow is the point farthest below the line from the first eigenvalue to the last."""
    sag = np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues)) - eigenvalues
    return int(np.argmax(sag)) if sag.max() > ROUNDING * eigenvalues[0] else None


def prediction_errors(problem: Problem) -> Array | None:
    """For k = 0, 1, …: the error in predicting each cell of an unseen row from its other cells.

    It is relative to the error at k = 0. A cell that took part in its own projection would
    make every added component look like a gain. None if the table is too small to split.
    """
    if problem.n < MIN_ROWS or problem.d < 2:
        return None
    sample = np.random.default_rng(0).permutation(problem.n)[:MAX_ROWS]
    rows = problem.centre(problem.X[sample])
    folds = np.array_split(np.arange(len(rows)), FOLDS)
    k = min(problem.d - 1, len(rows) - len(folds[0]) - 1, MAX_TRIED)
    errors = np.zeros(k + 1)
    for fold in folds:
        try:
            training = Problem(np.delete(rows, fold, axis=0))
        except InputError:  # all the variance lies in this fold
            return None
        with training.snapshot.unchanged():
            components = solve(training, "auto", k=k).components
        errors += _cell_errors(rows[fold] - training.mean, components)
    return np.asarray(errors / errors[0])


def _cell_errors(rows: Array, components: Array) -> Array:
    """As in regression, leaving a cell out divides its residual by 1 − its leverage."""
    scores = rows @ components.T
    overlaps = scores.T @ scores
    # Each column's sum of squared residuals, expanded so that no residual need be formed.
    earlier = np.tril(overlaps, -1) @ components
    gains = components * (2 * (scores.T @ rows - earlier) - np.diag(overlaps)[:, None] * components)
    squares = np.einsum("ij,ij->j", rows, rows)
    residuals = np.maximum(squares - np.cumsum(gains, axis=0), 1e-15 * squares)
    unexplained = np.maximum(1 - np.cumsum(components**2, axis=0), 1e-12)
    return np.append(squares.sum(), (residuals / unexplained**2).sum(axis=1))


def count_by_prediction(errors: Array) -> int:
    return int(np.argmax(errors <= errors.min() + ROUNDING))
