"""The table behind an analysis, as far as the results need it: its labels, rows and columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.inputs import as_matrix
from lab.data.reader.choose import to_table
from lab.data.reader.frames import is_frame, sheet_of
from lab.data.reader.rows import without_codes
from lab.data.table import ReadingOptions, Table


@dataclass(frozen=True)
class Origin:
    """It shares no memory with the user's data, which may change after the call."""

    names: list[str]  # with any constant columns that standardising left out
    first_row: Array  # holds the values of those
    labels: dict[str, Array]
    rows: Array | None  # None: every row was used
    rows_dropped: int
    index: Any = None  # a DataFrame's, for the rows used
    array_columns: Sequence[str] = ()  # all of an array's, though only some were chosen
    reading: ReadingOptions = field(default_factory=ReadingOptions)

    @classmethod
    def of(cls, table: Table, **details: Any) -> Self:
        first_row = np.array(table.values[:1], dtype=float)
        return cls(table.names, first_row, table.labels, table.rows, table.rows_dropped, **details)

    def new_rows(self, X: Any, variables: list[str]) -> Array:
        """These variables of new data: by name from a DataFrame, and by place from an array."""
        if is_frame(X):
            X = self._of_frame(X, variables)
        rows = without_codes(as_matrix(X), self.reading.missing or ())
        layouts = {len(names): names for names in (self.array_columns, self.names, variables)}
        if rows.shape[1] not in layouts:
            raise InputError(
                f"The PCA has {len(variables)} variables, but these rows have {rows.shape[1]}."
            )
        if rows.shape[1] == len(variables):
            return rows
        return rows[:, np.isin(layouts[rows.shape[1]], variables)]

    def _of_frame(self, frame: Any, variables: list[str]) -> Array:
        """After a PCA of an array or a file, a DataFrame with other names is matched by place."""
        names = {str(name).strip() for name in frame.columns}
        if self.index is None and names.isdisjoint(variables):
            return np.asarray(frame.astype("Float64").to_numpy(float, na_value=np.nan))
        if not len(frame):
            return np.empty((0, len(variables)))
        missing, decimal = self.reading.missing, self.reading.decimal
        options = ReadingOptions(columns=variables, missing=missing, decimal=decimal)
        return to_table(sheet_of(frame, options), options, keep_gaps=True, as_it_is=True).values

    def with_constants(self, rows: Array, variables: list[str]) -> Array:
        whole = np.tile(self.first_row, (len(rows), 1))
        whole[:, np.isin(self.names, variables)] = rows
        return whole


def is_one_row(given: Any) -> bool:
    if isinstance(given, list | tuple):
        return bool(given) and all(map(np.isscalar, given))
    return getattr(given, "ndim", None) == 1


def for_one_row(of_rows: Callable[[Any], Any], row: Any) -> Any:
    if hasattr(row, "to_frame"):  # a Series
        return of_rows(row.to_frame().T.infer_objects()).iloc[0]
    return of_rows([row])[0]
