"""Whatever a user gives as data, checked and turned into a matrix with named columns."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError

MAX_CELLS_FROM_SPARSE = 50_000_000


def as_matrix(X: Any) -> Array:
    """The data as a two-dimensional array of real numbers, copied only if it must be."""
    matrix = X if type(X) is np.ndarray else _as_array(X)
    if matrix.dtype.kind not in "fiucmM" or (matrix.dtype.kind == "f" and matrix.itemsize > 8):
        matrix = _as_floats(matrix)
    if matrix.dtype.kind not in "fiu":
        raise InputError(f"The data must be real numbers, not {matrix.dtype}.")
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise InputError(
            "The data must be a table with a row for each observation and a column for each "
            f"variable, but its shape is {matrix.shape}."
        )
    return matrix


def variable_names(names: Sequence[Any] | None, d: int) -> list[str]:
    if names is None:
        return ["x", "y", "z"][:d] if d <= 3 else [f"x{column + 1}" for column in range(d)]
    if len(names) != d:
        raise InputError(f"There are {len(names)} names for {d} variables.")
    return [str(name) for name in names]


def _as_array(X: Any) -> Array:
    if isinstance(X, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(X), np.nan, X.data) if np.ma.is_masked(X) else X.data
    if hasattr(X, "toarray"):  # one of SciPy's sparse matrices
        if np.prod(X.shape, dtype=float) > MAX_CELLS_FROM_SPARSE:
            raise InputError(
                f"Centring fills in a sparse matrix, and the shape {X.shape} is past the limit of "
                f"{MAX_CELLS_FROM_SPARSE:,} cells. If it fits in memory, give X.toarray()."
            )
        return np.asarray(X.toarray())
    try:
        return np.asarray(X)
    except ValueError:
        raise InputError(f"The data must have rows of equal length, but {_uneven(X)}.") from None


def _uneven(rows: Sequence[Any]) -> str:
    lengths = [len(row) if isinstance(row, Sized) else 1 for row in rows]
    for number, length in enumerate(lengths, 1):
        if length != lengths[0]:
            return f"row 1 has {lengths[0]} and row {number} has {length}"
    return "one of its cells is itself a list"


def _as_floats(cells: Array) -> Array:
    try:
        return cells.astype(np.float64)
    except (ValueError, TypeError, OverflowError):
        pass
    for place, cell in np.ndenumerate(cells.astype(object)):
        try:
            float(np.nan if cell is None else cell)
        except (ValueError, TypeError, OverflowError):
            where = f"row {place[0] + 1}, column {place[1] + 1}" if len(place) == 2 else "it"
            raise InputError(f"The data must be numbers, but {where} holds {cell!r:.60}.") from None
    raise InputError("The data must be numbers.")
