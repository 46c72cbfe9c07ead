"""Names the slip behind a wrong answer from a user's own PCA, by working out what each gives."""

from collections.abc import Iterator

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import angle_between
from lab.core.signatures import signature_of
from lab.core.variances import to_correlations
from lab.engine.reference import reference_for
from lab.engine.run import Run

SAME = 1e-5  # rad, or a share of a variance
MOST_VARIABLES = 500


def slip_in_direction(run: Run, component: int, found: Array) -> str | None:
    """A sentence on the slip that would give this very vector, if one is known."""
    if run.problem.d > MOST_VARIABLES:
        return None
    axes = reference_for(run.problem).axes
    if len(axes) == run.problem.d:
        for V in (axes.T, axes[::-1].T):  # sorted or not, and each column with either sign
            if (
                np.abs(np.abs(V) - np.abs(found)).max(axis=1).min()
                < SAME
                < 1 - np.abs(axes @ found).max()
            ):
                return (
                    "It has rows for columns: that is a row of the matrix whose columns are the "
                    "eigenvectors."
                )
    for sentence, matrix in _other_matrices(run):
        vector = np.linalg.eigh(matrix).eigenvectors[:, -1 - component]
        if angle_between(found, vector) < SAME:
            return sentence
    return None


def slip_in_variance(run: Run, component: int, claimed: float, eigenvalue: float) -> str | None:
    n, divisor = run.problem.n, run.problem.divisor
    squares = eigenvalue * divisor

    def named(count: int) -> str:
        return f"n − {n - count}" if count < n else "n"

    slips = [
        *(
            (
                f"It has the wrong divisor: {named(other)} in place of {named(divisor)}.",
                squares / other,
            )
            for other in (n, n - 1)
        ),
        (f"It has no divisor: that is the sum of squares, not yet over {named(divisor)}.", squares),
        (f"That is the singular value s, and the variance is s²/({named(divisor)}).", squares**0.5),
        ("That is the standard deviation, which is the variance's square root.", eigenvalue**0.5),
    ]
    if run.problem.d <= MOST_VARIABLES:
        share = eigenvalue / run.problem.variances.sum()
        slips.append(("That is its share of the total variance.", share))
        others = _other_matrices(run)
        slips += [(text, np.linalg.eigvalsh(matrix)[-1 - component]) for text, matrix in others]
    tolerance = min(SAME, 0.1 / n) * abs(claimed)
    return next((text for text, value in slips if abs(claimed - value) <= tolerance), None)


def _other_matrices(run: Run) -> Iterator[tuple[str, Array]]:
    """What a solver may have taken apart in place of S."""
    problem, solver = run.problem, run.settings.solver
    S = problem.covariance
    if solver.form.first == "X":
        mean = problem.mean / problem.scales
        for offset, sentence in (
            (mean, "The data is not centred: subtract each column's mean first."),
            (mean - mean.mean(), "The data is not centred by column: take the mean with axis=0."),
        ):
            yield sentence, S + np.outer(offset, offset) * problem.n / problem.divisor
    elif solver.form.first == "S" and problem.d > 1:
        name = next(iter(signature_of(solver.function).parameters))
        sentence = (
            f"It takes its argument for rows of data, but a first parameter named {name} gets the "
            "covariance matrix. A parameter named X gets the rows."
        )
        yield sentence, np.cov(S.T)
    yield "It standardises the variables, which was not asked for.", to_correlations(S)
