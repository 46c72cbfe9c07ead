"""Arrays and DataFrames as sheets, so that a DataFrame comes under the same rules as a file."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.inputs import as_matrix, variable_names
from lab.data.reader.choose import by_distinct_name, look_up, to_table
from lab.data.reader.layout import note_skipped
from lab.data.reader.numbers import as_cell, to_number
from lab.data.reader.sheet import Column, Sheet, as_numbers
from lab.data.table import ReadingOptions, Table


def is_frame(data: Any) -> bool:
    """Asks without importing pandas: if nobody has, this cannot be a DataFrame."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame)


def array_names(names: Sequence[str] | None, d: int) -> list[str]:
    """Every column of an array is a variable, so none may be left without a name."""
    return [name or f"column {place}" for place, name in enumerate(variable_names(names, d), 1)]


def array_table(
    X: Array, names: Sequence[str] | None, options: ReadingOptions, label: str | None = None
) -> Table:
    """An array is taken as it is: nothing is asked, and gaps stay unless `missing` is given."""
    all_names = array_names(names, X.shape[1])
    for code in options.missing or ():
        if code != "drop" and to_number(code, ".") is None:
            raise InputError(f'For an array, missing is "drop" or a list of codes, not {code!r}.')
    is_whole = label is None and not any(value is not None for value in vars(options).values())
    if is_whole and len(set(all_names)) == len(all_names):
        return Table(X, all_names)
    sheet = sheet_of(X, options, names)
    named = by_distinct_name(sheet.columns, [])
    # An array's columns have no names to go by later, so they keep their order.
    chosen = (
        set(named) - {label} if options.columns is None else set(look_up(options.columns, named))
    )
    in_order = options.model_copy(update={"columns": [name for name in named if name in chosen]})
    return to_table(sheet, in_order, label=label, keep_gaps=not options.missing, as_it_is=True)


def sheet_of(data: Any, options: ReadingOptions, names: Sequence[str] | None = None) -> Sheet:
    """An array or a DataFrame. Its rows are numbered by their place, from 1."""
    table: Any = data if is_frame(data) else as_matrix(data)
    numbers = range(1, len(table) + 1)
    notes = note_skipped(set(options.skip_rows or ()), numbers)
    if not len(table):
        raise InputError("PCA needs at least two rows, and the data has 0.")
    if not is_frame(table):
        columns = list(map(Column, array_names(names, table.shape[1]), table.T))
        return Sheet("The data", columns, numbers, notes, True, (columns, table))

    names = [str(name).strip() for name in table.columns]
    block = None
    if all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in set(table.dtypes)):
        values = as_matrix(table)
        columns = list(map(Column, names, values.T))
        block = list(columns), values
    else:
        read = [_column(series) for _, series in table.items()]
        typed = [column for column in read if isinstance(column, str)]
        parsed = iter(as_numbers(typed, options, "The DataFrame", notes))
        columns = [next(parsed) if isinstance(column, str) else column for column in read]
        columns = [replace(column, name=name) for column, name in zip(columns, names, strict=True)]
    if table.index.dtype.kind not in "fiu":
        columns.insert(0, _text(str(table.index.name or "index"), list(map(as_cell, table.index))))
    has_names = names != [str(place) for place in range(len(names))]
    return Sheet("The DataFrame", columns, numbers, notes, has_names, block)


def _column(series: Any) -> Column | str:
    """A column whose type says what it holds, or else its cells, to be read as a file's are."""
    if series.dtype.kind in "fiuc":
        plain = isinstance(series.dtype, np.dtype)
        values = series.to_numpy() if plain else series.to_numpy(float, na_value=np.nan)
        return Column("", as_matrix(values[:, None])[:, 0])
    pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
    cells = ["" if is_missing else as_cell(cell) for cell, is_missing in pairs]
    return _text("", cells) if series.dtype.name == "category" else "\0".join(cells)


def _text(name: str, cells: list[str]) -> Column:
    return Column(name, np.full(len(cells), np.nan), "\0".join(cells), range(len(cells)))
