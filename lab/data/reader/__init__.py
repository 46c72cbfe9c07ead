"""Reads a table as people save it, and asks where a wrong guess would change the numbers.

A file passes through `cells` (rows of text), `header` (the names), `sheet` (columns of numbers)
and `choose`, which makes the table by the rules in `roles` (labels) and `rows` (totals and gaps).
"""

from pathlib import Path
from typing import Any, NamedTuple

from lab.core.options import validate
from lab.data.reader.cells import open_table, read_bytes
from lab.data.reader.choose import to_table
from lab.data.reader.question import Choice, Question, Spelling, asking
from lab.data.reader.sheet import to_sheet
from lab.data.table import ReadingOptions, Table

__all__ = ["Cells", "Choice", "Question", "read_cells", "read_table", "table_from_bytes"]


class Cells(NamedTuple):
    name: str
    rows: list[list[str]]  # those that hold something; they may differ in length
    row_numbers: list[int]
    separator: str
    notes: list[str]


def read_cells(path: str | Path, *, sheet: str | None = None, encoding: str | None = None) -> Cells:
    """The cells of a CSV, TSV or workbook as text, so that an id such as 007 stays as typed."""
    source = open_table(read_bytes(path), Path(path).name, sheet, encoding)
    rows = {number: [cell.strip() for cell in cells] for number, cells in source.rows}
    return Cells(source.name, list(rows.values()), list(rows), source.separator, source.notes)


def read_table(path: str | Path, **options: Any) -> Table:
    return table_from_bytes(read_bytes(path), Path(path).name, **options)


def table_from_bytes(
    content: bytes, name: str, keep_gaps: bool = False, spelling: Spelling = None, **given: Any
) -> Table:
    """The table in a CSV, TSV or workbook, read with the `ReadingOptions` that are given.

    A row with a missing cell is left out, unless `keep_gaps` keeps it with NaN in that cell.
    """
    options = validate(ReadingOptions, given, "option")
    with asking(options, spelling):
        source = open_table(content, name, options.sheet, options.encoding)
        return to_table(to_sheet(source, options), options, keep_gaps=keep_gaps)
