"""Arrays and DataFrames as tables, under the same rules as a file."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.inputs import as_matrix, variable_names
from lab.data.columns import Column, Sheet, names_a_label, to_table
from lab.data.numbers import Stored, to_numbers
from lab.data.table import Table


def is_frame(data: Any) -> bool:
    """Asks without importing pandas: if nobody has, this cannot be a DataFrame."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame)


def plain_table(data: Any, names: Sequence[str] | None = None) -> Table | None:
    """The data as it stands, with no copy and no look at its cells. None if it has labels."""
    if is_frame(data):
        if not _only_variables(data):
            return None
        names = [str(name).strip() for name in data.columns]
    values = as_matrix(data)
    names = _array_names(names, values.shape[1])
    return Table(values, names) if len(set(names)) == len(names) else None


def sheet_of(data: Any, names: Sequence[str] | None = None) -> Sheet:
    if is_frame(data):
        return _frame_sheet(data)
    values = as_matrix(data)
    names = _array_names(names, values.shape[1])
    columns = [Column(name, column) for name, column in zip(names, values.T, strict=True)]
    return Sheet("The data", columns, lambda row: f"row {row + 1}", from_file=False)


def columns_by_name(frame: Any, wanted: Sequence[str], *, or_by_place: bool) -> Array:
    """These columns, read as `lab.pca` reads them. `or_by_place` takes all, if none is named so."""
    names = {str(name).strip() for name in frame.columns}
    absent = [name for name in wanted if name not in names]
    if len(absent) == len(wanted) and or_by_place:
        return np.asarray(frame.astype("Float64").to_numpy(float, na_value=np.nan))
    if absent and frame.columns.is_unique:  # a repeated name gains its suffix only in the table
        raise InputError(f"The DataFrame has no column {absent[0]!r}, which the PCA used.")
    return to_table(sheet_of(frame), wanted, every_row=True)[0].values


def _array_names(names: Sequence[str] | None, d: int) -> list[str]:
    """Every column of an array is a variable, so none may be left without a name."""
    return [name or f"column {place}" for place, name in enumerate(variable_names(names, d), 1)]


def _only_variables(frame: Any) -> bool:
    numbers = all(isinstance(each, np.dtype) and each.kind in "fiu" for each in set(frame.dtypes))
    named = all(
        str(name).strip() and not names_a_label(str(name).strip()) for name in frame.columns
    )
    return numbers and named and frame.index.dtype.kind in "fiu"


def _frame_sheet(frame: Any) -> Sheet:
    columns = [_column(str(name).strip(), series) for name, series in frame.items()]
    if frame.index.dtype.kind not in "fiu":
        cells = list(map(str, frame.index))
        columns.insert(0, _text(str(frame.index.name or "index"), cells))
    return Sheet(
        "The DataFrame",
        columns,
        lambda row: f"the row with index {frame.index[row]}",
        from_file=False,
    )


def _column(name: str, series: Any) -> Column:
    if series.dtype.kind in "fiuc":
        plain = isinstance(series.dtype, np.dtype)
        values = series.to_numpy() if plain else series.to_numpy(float, na_value=np.nan)
        return Column(name, as_matrix(values[:, None])[:, 0])
    cells = [
        "" if missing else Stored(cell) if type(cell) in (int, float) else str(cell).strip()
        for cell, missing in zip(series.tolist(), series.isna().tolist(), strict=True)
    ]
    if series.dtype.name == "category":
        return _text(name, cells)
    values, not_numbers = to_numbers(cells, ".")
    # A DataFrame has no decimal mark to go by, so text such as "1,234" is not taken for a number.
    commas = [row for row, cell in enumerate(cells) if "," in cell]
    return Column(name, values, cells, sorted({*not_numbers, *commas}))


def _text(name: str, cells: list[str]) -> Column:
    return Column(name, np.full(len(cells), np.nan), cells, range(len(cells)))
