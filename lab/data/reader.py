"""Reads a table as people save it: CSV, TSV or a workbook, from a path or from bytes."""

from collections.abc import Sequence
from pathlib import Path

from lab.data.cells import Cells, open_table, read_bytes, read_cells
from lab.data.columns import Sheet, to_table
from lab.data.sheet import to_sheet
from lab.data.table import Table

__all__ = ["Cells", "read_cells", "read_sheet", "read_table", "table_from_bytes"]


def read_table(
    path: str | Path,
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Table:
    """The file's complete rows. Whatever was left out or assumed is in the table's `notes`.

    `columns` and `exclude` choose the variables, and every other column becomes a label.
    `sheet`, `encoding`, `decimal` and `header` settle what a file leaves in doubt.
    """
    whole = read_sheet(path, sheet=sheet, encoding=encoding, decimal=decimal, header=header)
    return to_table(whole, columns, exclude)[0]


def read_sheet(
    path: str | Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Sheet:
    """Every column of the file, before any is chosen or any row is left out."""
    source = open_table(read_bytes(path), Path(path).name, sheet=sheet, encoding=encoding)
    return to_sheet(source, decimal, header)


def table_from_bytes(
    content: bytes,
    name: str,
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Table:
    """`read_table` for a pasted or uploaded table. `name` is what messages call it."""
    source = open_table(content, name, sheet=sheet, encoding=encoding)
    return to_table(to_sheet(source, decimal, header), columns, exclude)[0]
