"""Writes a table as CSV: numbers in full, and text that a spreadsheet reads and will not run.

pandas' `to_csv` takes several times as long over numbers, which are nearly all that is written.
"""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic_core import to_json

from lab.core.arrays import Array
from lab.report.tables import Tabular, as_frame

ROWS_AT_ONCE = 10_000
# A spreadsheet may be set to begin a new cell at a semicolon or a tab, too.
_BEFORE_A_FORMULA = re.compile(r"(?<![^;\t])(?= *[=+\-@])|^(?=\s+[=+\-@]|[\t\r])")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NEEDS_CARE = re.compile(r'[",;\t\r\n=+\-@]')


def write_csv(path: Path, table: Tabular) -> None:
    frame = as_frame(table)
    header = ",".join(_text(str(name)) for name in frame.columns)
    columns = [column.to_numpy() for _, column in frame.items()]
    # Without a byte-order mark, Excel reads José in the computer's own code page.
    encoding = "utf-8" if header.isascii() and all(map(_is_ascii, columns)) else "utf-8-sig"
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(header + "\n")
        for top in range(0, len(frame), ROWS_AT_ONCE):
            cells = [_cells(values[top : top + ROWS_AT_ONCE]) for values in columns]
            file.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")


def _is_ascii(values: Array) -> bool:
    return values.dtype.kind in "fiub" or all(map(str.isascii, map(str, values)))


def _cells(values: Array) -> list[str]:
    if values.dtype.kind not in "fiu":
        cells = values.tolist()
        is_plain = set(map(type, cells)) == {str} and not _NEEDS_CARE.search(" ".join(cells))
        return cells if is_plain else list(map(_cell, cells))
    # The same shortest exact digits as repr gives, many times faster.
    cells = to_json(values.tolist()).decode()[1:-1].split(",")
    odd = np.flatnonzero(~np.isfinite(values))
    for row, value in zip(odd.tolist(), values[odd].tolist(), strict=True):
        cells[row] = _cell(value)
    return cells


def _cell(value: object) -> str:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, int | float | np.number):
        return str(value) if value == value else ""
    return "" if value is None else _text(str(value))


@lru_cache(maxsize=1024)
def _text(text: str) -> str:
    text = _BEFORE_A_FORMULA.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
