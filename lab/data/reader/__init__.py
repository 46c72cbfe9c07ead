"""Reads a table as people save it, and asks where a wrong guess would change the numbers.

A file passes through `cells` (rows of text), `layout` (the header and the body), `sheet` (columns
of numbers), `roles` (variables and labels) and `rows` (totals and gaps). `choose` makes the table.
"""

from pathlib import Path
from typing import Any

from lab.core.options import validate
from lab.data.reader.cells import Cells, open_table, read_bytes, read_cells
from lab.data.reader.choose import to_table
from lab.data.reader.question import Choice, Question, Spelling, asking
from lab.data.reader.sheet import to_sheet
from lab.data.table import ReadingOptions, Table

__all__ = ["Cells", "Choice", "Question", "read_cells", "read_table", "table_from_bytes"]


def read_table(path: str | Path, **options: Any) -> Table:
    """`table_from_bytes` for a file."""
    return table_from_bytes(read_bytes(path), Path(path).name, **options)


def table_from_bytes(
    content: bytes,
    name: str,
    *,
    keep_gaps: bool = False,
    spelling: Spelling | None = None,
    **given: Any,
) -> Table:
    """The table in a CSV, TSV or workbook. Its `notes` say what was left out.

    `name` is what messages call the table, and the other keywords are those of `ReadingOptions`.
    A row with a missing cell is left out, unless `keep_gaps` keeps it with NaN in that cell.
    `spelling` is how a question writes its choices; left out, it gives Python and flags.
    """
    options = validate(ReadingOptions, given, "option")
    with asking(options, spelling):
        source = open_table(content, name, sheet=options.sheet, encoding=options.encoding)
        return to_table(to_sheet(source, options), options, keep_gaps=keep_gaps)
