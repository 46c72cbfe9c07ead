"""A published covariance or correlation matrix: checked, completed, and given stand-in rows."""

from collections.abc import Sequence

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.errors import InputError
from lab.data.columns import Sheet, to_table
from lab.data.frames import sheet_of
from lab.data.table import Table


def stand_in_rows(
    sheet: Sheet, columns: Sequence[str] | None, exclude: Sequence[str] | None, ddof: int
) -> Table:
    """Rows whose covariance is the matrix. Every solver can then work as it does on data."""
    whole = to_table(sheet, keep_gaps=True, any_name=True)[0]
    notes = list(sheet.notes)
    C = _complete(whole, notes)
    names = to_table(sheet_of(C, whole.names), columns, exclude, any_name=True)[0].names
    places = [whole.names.index(name) for name in names]
    C = C[np.ix_(places, places)]
    for place in np.flatnonzero(np.diag(C) < 0):
        raise InputError(
            f"The matrix is not positive semi-definite: the variance of {names[place]!r} "
            f"is {C[place, place]:g}."
        )
    spread = np.sqrt(np.diag(C))
    if not spread.any():
        raise InputError("The matrix has only zeros on its diagonal, so it holds no variance.")
    # As correlations, a variable in small units counts as much as any other.
    size = np.outer(*[np.where(spread > 0, spread, EPS * spread.max())] * 2)
    R, slack = C / size, np.clip(_rounding(C) / size, 1e-7, 0.005)

    for row, column in np.argwhere(np.abs(R - R.T) > 2.001 * slack):
        raise InputError(
            f"The matrix is not symmetric: row {names[row]!r}, column {names[column]!r} holds "
            f"{C[row, column]:g}, but its mirror image holds {C[column, row]:g}."
        )
    if np.abs(R - R.T).max() > 1e-12:
        notes.append("The two triangles differ in their last digit, so they were averaged.")
    values, vectors = np.linalg.eigh((R + R.T) / 2)
    # Independent rounding errors move an eigenvalue by little more than their length along a row.
    if values[0] < -2 * np.linalg.norm(slack, axis=1).max():
        involved = np.argsort(-np.abs(vectors[:, 0]), kind="stable")[:3]
        raise InputError(
            f"The matrix is not positive semi-definite: as correlations it has the eigenvalue "
            f"{values[0]:.3g}, which rounding cannot explain. No data has such a matrix. Check "
            f"the entries among {', '.join(repr(names[place]) for place in involved)}."
        )
    noise = len(C) * EPS * values[-1]
    if values[0] < -10 * noise:
        notes.append(
            f"The matrix has an eigenvalue of {values[0]:.2g}, which its rounding explains. "
            "Negative eigenvalues were set to zero."
        )
    root = (vectors * np.sqrt(np.where(values > noise, values, 0))).T * spread
    rows = np.vstack([root, -root]) * np.sqrt((2 * len(C) - ddof) / 2)
    return Table(rows, names, notes=notes)


def _complete(matrix: Table, notes: list[str]) -> Array:
    C, names = matrix.values.astype(float), matrix.names
    if C.shape[0] != C.shape[1]:
        raise InputError(
            f"A covariance or correlation matrix is square, but this has {C.shape[0]:,} rows and "
            f"{C.shape[1]:,} columns of numbers. A table of observations needs no --cov."
        )
    for labels in matrix.labels.values():
        if set(labels) == set(names):
            C = C[[list(labels).index(name) for name in names]]  # rows in the columns' order
            break
    if np.isnan(C).any():
        C = np.where(np.isnan(C), C.T, C)
        notes.append("Blank cells were filled from the other triangle.")
    for row, column in np.argwhere(~np.isfinite(C)):
        advice = " A correlation matrix has 1 there." if row == column else ""
        raise InputError(
            f"The matrix has no finite number in row {names[row]!r}, column {names[column]!r}, "
            f"nor in its mirror image.{advice}"
        )
    return C


def _rounding(C: Array) -> float:
    """Half a unit of the last decimal place in use; zero for a matrix at full precision."""
    for digits in range(8):
        if np.allclose(C, np.round(C, digits), rtol=1e-12, atol=0):
            return 0.5 * 10.0**-digits
    return 0.0
