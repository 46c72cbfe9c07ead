"""A published covariance or correlation matrix: checked, completed, and given stand-in rows."""

import re
from dataclasses import replace

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.errors import InputError, listed
from lab.data.reader.cells import Source
from lab.data.reader.choose import to_table
from lab.data.reader.frames import sheet_of
from lab.data.reader.sheet import Sheet
from lab.data.table import ReadingOptions, Table

_STARS = re.compile(r"(?<=\d) ?[*†‡]+$")
_DASHES = {"-", "--", "–", "—", "−"}
_DESCRIPTIVE = re.compile(r"m|mean|s\.?d\.?|n|α|alpha", re.IGNORECASE)


def without_marks(source: Source) -> Source:
    """A journal's table as plain numbers: no significance stars, and 1 for a diagonal of dashes."""
    typed = {number: [cell.strip() for cell in cells] for number, cells in source.rows}
    rows = [[_STARS.sub("", c) if _STARS.search(c) else c for c in row] for row in typed.values()]
    notes = list(source.notes)
    if rows != list(typed.values()):
        notes.append("Significance stars were ignored.")
    dashes = [(i, j) for i, row in enumerate(rows) for j, c in enumerate(row) if c in _DASHES]
    if len(dashes) > 1 and (np.diff(dashes, axis=0) == 1).all():
        for i, j in dashes:
            rows[i][j] = "1"
        notes.append("The dashes on the diagonal were read as 1.")
    return replace(source, rows=zip(typed, rows, strict=True), notes=notes, lines=())


def refuse_a_matrix(table: Table) -> None:
    """Stop if a table given as observations is more likely their covariances or correlations."""
    C = table.values
    if C.shape[0] != C.shape[1] or not (np.diag(C) > 0).all():
        return
    if any(list(labels) == table.names for labels in table.labels.values()):
        sign = "its rows named as its columns"
    elif len(C) > 2 and np.allclose(np.diag(C), 1) and ((abs(C) > 0) & (abs(C) < 0.99)).any():
        sign = "1 all along its diagonal"
    else:
        return
    if np.allclose(C, C.T, rtol=0.02, atol=0):
        raise InputError(
            f"The table is symmetric, with {sign}. For a covariance or correlation matrix, give "
            "--cov and --n, or lab.pca(cov=…, n=…). If the rows are observations, reorder them."
        )


def stand_in_rows(sheet: Sheet, options: ReadingOptions, ddof: int) -> Table:
    """Rows whose covariance is the matrix. Every solver can then work as it does on data."""
    notes = list(sheet.notes)
    whole = _square(sheet, notes)
    C = _complete(whole, notes)
    choice = ReadingOptions(columns=options.columns, exclude=options.exclude)
    names = to_table(sheet_of(C, choice, whole.names), choice, as_it_is=True).names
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


def _square(sheet: Sheet, notes: list[str]) -> Table:
    """The matrix alone, with a name for each variable and its rows in the columns' order."""
    table = to_table(sheet, ReadingOptions(), keep_gaps=True, as_it_is=True)
    C, names = table.values.astype(float), table.names
    extra = [name for name in names if _DESCRIPTIVE.fullmatch(name)]
    if extra and len(names) - len(extra) == len(C):
        C, names = C[:, ~np.isin(names, extra)], [name for name in names if name not in extra]
        notes.append(f"Left out as no part of the matrix: {listed(map(repr, extra))}.")
    if len(C) != len(names):
        raise InputError(
            f"A covariance or correlation matrix is square, but this has {len(C):,} rows and "
            f"{len(names):,} columns of numbers. A table of observations needs no --cov."
        )
    numbered = [name.strip("().") for name in names] == [str(j + 1) for j in range(len(C))]
    for labels in map(list, table.labels.values()):
        if set(labels) == set(names):
            return Table(C[[labels.index(name) for name in names]], names)
        if numbered and len(set(labels)) == len(names):
            return Table(C, [re.sub(r"^\(?\d+[.)] +", "", str(label)) for label in labels])
        for label, name in zip(labels, names, strict=True):
            if label != name and label in names:
                raise InputError(
                    f"The matrix's rows and columns name different variables: {label!r} is the "
                    f"row for the column {name!r}. Give each variable a row and a column."
                )
    return Table(C, names)


def _complete(matrix: Table, notes: list[str]) -> Array:
    C, names = matrix.values, matrix.names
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
