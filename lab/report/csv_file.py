"""Writes a table as CSV: numbers in full, and text that a spreadsheet reads and will not run."""

from __future__ import annotations

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from lab.core.arrays import Array
from lab.report.tables import Tabular, as_frame

ROWS_AT_ONCE = 50_000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# A spreadsheet may begin a new cell at these, though the csv module sees no need to quote them.
_HIDDEN_CELL = re.compile(r"\r|[;\t]\s*[=+\-@]")


def write_csv(path: Path, table: Tabular) -> None:
    import pandas as pd

    frame = as_frame(table)
    header = [_defused(str(name)) for name in frame.columns]
    columns, texts = [], [*header]
    for _, column in frame.items():
        values = column.to_numpy()
        if values.dtype.kind == "O":
            distinct = [cell for cell in column.unique() if isinstance(cell, str)]
            texts += distinct
            if any(map(_FORMULA.match, distinct)):
                values = np.array([_defused(cell) for cell in values], dtype=object)
        columns.append(values)

    # Without a byte-order mark, Excel reads José in the computer's own code page.
    encoding = "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"
    quoting = csv.QUOTE_ALL if any(map(_HIDDEN_CELL.search, texts)) else csv.QUOTE_MINIMAL
    with path.open("w", encoding=encoding, newline="") as file:
        for top in range(0, max(len(frame), 1), ROWS_AT_ONCE):
            cells = np.array([_cells(values[top : top + ROWS_AT_ONCE]) for values in columns])
            pd.DataFrame(cells.T, dtype=object).to_csv(
                file, header=top == 0 and header, index=False, quoting=quoting, lineterminator="\n"
            )


def _cells(values: Array) -> Array:
    if values.dtype.kind != "f" or not len(values):
        return values.astype(object)
    # The same shortest exact digits as pandas would write, several times faster.
    digits = np.array(to_json(values.tolist()).decode()[1:-1].split(","), dtype=object)
    return np.where(np.isfinite(values), digits, values)


def _defused(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
