"""Writes a table as CSV: numbers in full, and text that a spreadsheet will not run."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from lab.core.arrays import Array, Columns, row_count

ROWS_AT_ONCE = 50_000
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_csv(path: Path, table: Columns) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(_text, table)) + "\n")
        for top in range(0, row_count(table), ROWS_AT_ONCE):
            cells = [_cells(values[top : top + ROWS_AT_ONCE]) for values in table.values()]
            file.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")


def _cells(values: Array) -> list[str]:
    if values.dtype.kind not in "fiu":
        return [_cell(value) for value in values.tolist()]
    # The same shortest exact digits as repr gives, many times faster.
    cells = to_json(values.tolist()).decode()[1:-1].split(",")
    odd = np.flatnonzero(~np.isfinite(values))
    for row, value in zip(odd.tolist(), values[odd].tolist(), strict=True):
        cells[row] = repr(value) if value == value else ""
    return cells


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, int | float | np.number):
        return str(value) if value == value else ""
    return "" if value is None else _text(str(value))


@lru_cache(maxsize=1024)
def _text(text: str) -> str:
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
