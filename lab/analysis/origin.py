"""The table behind an analysis, as far as the results need it: its labels, rows and columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.inputs import as_matrix
from lab.data.reader.frames import columns_by_name, is_frame
from lab.data.reader.rows import without_codes
from lab.data.table import Table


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
    missing: Sequence[str] | None = None

    @classmethod
    def of(cls, table: Table, **details: Any) -> Self:
        first_row = np.array(table.values[:1], dtype=float)
        return cls(table.names, first_row, table.labels, table.rows, table.rows_dropped, **details)

    def new_rows(self, X: Any, variables: list[str]) -> Array:
        """These variables of new data: by name from a DataFrame, and by place from an array."""
        missing = self.missing or ()
        if is_frame(X):
            X = columns_by_name(X, variables, missing, or_by_place=self.index is None)
        rows = without_codes(as_matrix(X), missing)
        layouts = {len(names): names for names in (self.array_columns, self.names, variables)}
        if rows.shape[1] not in layouts:
            raise InputError(
                f"The PCA has {len(variables)} variables, but these rows have {rows.shape[1]}."
            )
        if rows.shape[1] == len(variables):
            return rows
        return rows[:, np.isin(layouts[rows.shape[1]], variables)]

    def with_constants(self, rows: Array, variables: list[str]) -> Array:
        whole = np.tile(self.first_row, (len(rows), 1))
        whole[:, np.isin(self.names, variables)] = rows
        return whole
