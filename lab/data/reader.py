"""Reads a table as people save it: CSV, TSV or a workbook, from a path or from bytes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lab.data.cells import Cells, open_table, read_bytes, read_cells
from lab.data.columns import to_table
from lab.data.sheet import to_sheet
from lab.data.table import Table

__all__ = ["Cells", "read_cells", "read_table", "table_from_bytes"]


def read_table(path: str | Path, **options: Any) -> Table:
    """`table_from_bytes` for a file."""
    return table_from_bytes(read_bytes(path), Path(path).name, **options)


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
    """The complete rows. Whatever was left out or assumed is in the table's `notes`.

    `name` is what messages call the table. `columns` and `exclude` choose the variables, and
    every other column becomes a label. The other options settle what a file leaves in doubt.
    """
    source = open_table(content, name, sheet=sheet, encoding=encoding)
    return to_table(to_sheet(source, decimal, header), columns, exclude)[0]
