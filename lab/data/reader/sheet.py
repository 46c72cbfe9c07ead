"""A table's columns, each as numbers and as typed, before any is chosen."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lab.core.arrays import Array
from lab.core.inputs import variable_names
from lab.data.reader.bulk import BATCH_CELLS, read_in_bulk
from lab.data.reader.cells import Source
from lab.data.reader.layout import Layout
from lab.data.reader.numbers import MISSING, marks_that_fit, plain_numbers, split_unit, to_number
from lab.data.reader.question import Choice, Question
from lab.data.table import ReadingOptions


@dataclass
class Column:
    name: str  # empty if the header gives it none
    values: Array  # NaN where a cell is missing or is not a number
    text: str | None = None  # the cells joined by NUL; empty if the values show them as typed
    not_numbers: Sequence[int] = ()  # rows

    def cells(self) -> list[str]:
        if not self.text:
            return [str(value).removesuffix(".0").replace("nan", "") for value in self.values]
        return [cell.strip() for cell in self.text.split("\0")]


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: list[Column]
    row_numbers: Sequence[int]  # as messages and `skip_rows` count them
    notes: list[str]
    has_names: bool = True
    block: tuple[list[Column], Array] | None = None  # columns that came as one array


def to_sheet(source: Source, options: ReadingOptions) -> Sheet:
    layout = Layout(source, options)
    bulk = read_in_bulk(layout, options)
    typed = bulk[0] if bulk else _by_column(layout)
    columns = as_numbers(typed, options, source.name, layout.notes, source.separator)
    block = None
    if bulk:
        _, start, values = bulk
        block = [Column("", column, "") for column in values.T], values
        columns[start:start] = block[0]
    for column, name in zip(columns, layout.names or (), strict=False):
        column.name = " ".join(unicodedata.normalize("NFC", name).split())
    # A trailing separator leaves a column with no name and no cells.
    columns = [c for c in columns if c.name or not re.fullmatch("\0+", c.text or "")]
    if not layout.names:
        layout.notes.append("The table has no header row.")
        for column, name in zip(columns, variable_names(None, len(columns)), strict=True):
            column.name = name
    return Sheet(source.name, columns, layout.row_numbers, layout.notes, bool(layout.names), block)


def _by_column(layout: Layout) -> list[str]:
    """Each column's cells, joined by NUL, which takes a fifth of the room of a list."""
    body, batches = layout.body(), []
    while rows := list(islice(body, max(16, BATCH_CELLS // layout.width))):
        batches.append(list(map("\0".join, zip(*rows, strict=True))))
    return list(map("\0".join, zip(*batches, strict=True)))


def as_numbers(
    typed: list[str], options: ReadingOptions, name: str, notes: list[str], separator: str = ""
) -> list[Column]:
    """Each column shows its own decimal mark. One of cells such as 1,234 follows the others."""
    clues = [(options.decimal, "") if options.decimal else _decimal_mark(text) for text in typed]
    seen = {mark for mark, _ in clues if mark}
    if "," in seen and not options.decimal:
        notes.append("Commas in numbers were read as decimal marks.")
    columns = []
    for text, (mark, unclear) in zip(typed, clues, strict=True):
        column = _to_column(text, mark or ("," if seen == {","} else "."), options)
        is_open = len(seen) != 1 and (seen or separator == ";" or "," in unclear)
        if unclear and is_open and not column.not_numbers:
            raise Question(
                f"{name}: the mark in {unclear!r} could stand before decimals or "
                "between thousands. Which is the decimal mark?",
                Choice("The point", {"decimal": "."}),
                Choice("The comma", {"decimal": ","}),
            )
        columns.append(column)
    return columns


def _decimal_mark(text: str) -> tuple[str, str]:
    """The mark of the column's first clear cell or, failing that, an unclear one such as 1,234."""
    unclear = ""
    for cell in re.finditer(r"(?<![^\0])[^\0.,．，]*+[.,．，][^\0]*", text):
        if len(marks := marks_that_fit(cell[0].strip())) == 1:
            return marks, ""
        unclear = unclear or (split_unit(cell[0].strip())[0] if marks else "")
    return "", unclear


def _to_column(text: str, decimal: str, options: ReadingOptions) -> Column:
    """A cell with another unit than most, as 25% is beside 30, counts as no number."""
    if (plain := plain_numbers(text, decimal)) is not None:
        return Column("", plain, text)
    cells = [cell.strip() for cell in text.split("\0")]
    missing = MISSING.union(options.missing or ())
    values = [np.nan if cell in missing else to_number(cell, decimal) for cell in cells]
    units = {row: split_unit(cells[row])[1] for row, v in enumerate(values) if v and v == v}
    counts = Counter(units.values())
    if set(counts) <= {"", *"$€£¥"}:  # people leave a currency's sign off most cells
        del counts[""]
        units = {row: unit for row, unit in units.items() if unit}
    usual = max(counts, key=counts.__getitem__, default="")
    bad = [row for row, v in enumerate(values) if v is None or units.get(row, usual) != usual]
    return Column("", np.array(values, float), text, bad)
