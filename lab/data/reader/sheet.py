"""A table's columns, each as numbers and as typed, before any is chosen."""

import unicodedata
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError, listed
from lab.core.inputs import variable_names
from lab.data.reader.cells import Source, trimmed
from lab.data.reader.layout import Layout
from lab.data.reader.numbers import (
    MISSING,
    decimal_clues,
    mixed_scales,
    plain,
    plain_numbers,
    to_numbers,
    without_units,
)
from lab.data.reader.question import Choice, Question
from lab.data.table import ReadingOptions

BATCH_CELLS = 5_000  # few enough to stay in the processor's cache


@dataclass
class Column:
    name: str  # empty if the header gives it none
    values: Array  # NaN where a cell is missing or is not a number
    text: str | None = None  # the cells joined by NUL, which takes a fifth of the room of a list
    not_numbers: Sequence[int] = ()  # rows
    unit: str = ""
    doubt: InputError | None = None  # why `values` cannot be trusted, should they be analysed

    def cells(self) -> list[str]:
        """As typed. A column that came as numbers is written out."""
        if self.text is None:
            return list(map(str, self.values))
        return list(map(str.strip, self.text.split("\0")))


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: list[Column]
    row_numbers: Sequence[int]  # as messages and `skip_rows` count them
    notes: list[str] = field(default_factory=list)
    has_names: bool = True
    values: Array | None = None  # all the columns, where they came as one array
    kept: Array | None = None  # the places of the rows, where `skip_rows` has left some out

    def places(self, rows: Array) -> Array:
        """Where these rows stand in an array or a DataFrame, or among a file's rows of data."""
        return rows if self.kept is None else self.kept[rows]

    def row_name(self, row: int) -> str:
        return f"row {self.row_numbers[row]}"


class Typed:
    """A column's cells. A text file may hold millions, so they are split only if need be."""

    def __init__(self, text: str, cells: Sequence[str] | None = None) -> None:
        self.text = text  # joined by NUL
        self._cells = cells  # a workbook's, which know whether they are numbers

    def cells(self) -> list[str]:
        return trimmed(self._cells or self.text.split("\0"))

    def decimal_clues(self) -> tuple[str | None, str | None]:
        """The column's decimal mark or, failing that, a cell that leaves it in doubt."""
        if self.text.isascii() and "." not in self.text and "," not in self.text:
            return None, None
        first_few = self._cells or self.text[:200].split("\0")[:-1]
        if mark := decimal_clues(first_few)[0]:
            return mark, None
        return decimal_clues(without_units(self.cells(), MISSING)[0])

    def to_column(self, mark: str, missing: Set[str]) -> Column:
        if (values := plain_numbers(self.text, mark)) is not None:
            return Column("", values, self.text)
        cells, units = without_units(self.cells(), missing)
        values, not_numbers = to_numbers(cells, mark, missing)
        column = Column("", values, self.text, not_numbers, units[0] if len(units) == 1 else "")
        if len(units) > 1:
            column.doubt = InputError(f"it mixes {listed(units)}. Use one unit.")
        elif mixed := mixed_scales(cells, values):
            column.doubt = InputError(
                f"{mixed[0]!r} and {mixed[1]!r} are not on one scale. Write every cell alike."
            )
        return column


def to_sheet(source: Source, options: ReadingOptions) -> Sheet:
    layout = Layout(source, options)
    typed = _by_column(layout, is_workbook=not source.separator)
    if not typed:
        raise InputError(f"{source.name} has a header but no rows.")
    # A doubled tab is a slip only in a table that has no empty cells.
    if layout.with_doubled_tabs and any("" in column.cells() for column in typed):
        raise layout.too_long(*layout.with_doubled_tabs[0])

    notes = layout.notes
    columns = _as_numbers(typed, source.separator, options, notes)
    for column, name in zip(columns, _names(layout.names, columns), strict=True):
        column.name = name
    if measured := [f"{column.name!r} in {column.unit}" for column in columns if column.unit]:
        notes.append(f"Read without the unit in each cell: {listed(measured)}.")
    return Sheet(source.name, columns, layout.row_numbers, notes, layout.names is not None)


def _by_column(layout: Layout, is_workbook: bool) -> list[Typed]:
    if is_workbook:
        return [Typed("\0".join(cells), cells) for cells in zip(*layout.body, strict=True)]
    height = max(16, BATCH_CELLS // layout.width)
    batches = []
    while rows := list(islice(layout.body, height)):
        batches.append(list(map("\0".join, zip(*rows, strict=True))))
    return [Typed("\0".join(pieces)) for pieces in zip(*batches, strict=True)]


def _as_numbers(
    typed: list[Typed], separator: str, options: ReadingOptions, notes: list[str]
) -> list[Column]:
    """Each column shows its own decimal mark. One of cells such as 1,234 follows the others."""
    missing = MISSING | set(options.missing or ())
    if options.decimal:
        return [column.to_column(options.decimal, missing) for column in typed]
    clues = [column.decimal_clues() for column in typed]
    seen = {mark for mark, _ in clues if mark}
    if "," in seen:
        notes.append("Commas in numbers were read as decimal marks.")
    columns = []
    for column, (mark, doubtful) in zip(typed, clues, strict=True):
        columns.append(column.to_column(mark or ("," if seen == {","} else "."), missing))
        if doubtful and len(seen) != 1 and (seen or separator == ";" or "," in plain(doubtful)):
            columns[-1].doubt = _which_mark(doubtful)
    return columns


def _which_mark(cell: str) -> Question:
    return Question(
        f"the mark in {cell!r} could stand before decimals or between thousands. Which is the "
        "decimal mark?",
        Choice("The point", {"decimal": "."}),
        Choice("The comma", {"decimal": ","}),
    )


def _names(header: list[str] | None, columns: list[Column]) -> list[str]:
    if header is not None:
        return [" ".join(unicodedata.normalize("NFC", name).split()) for name in header]
    filled = [bool(column.not_numbers) or not np.isnan(column.values).all() for column in columns]
    names = iter(variable_names(None, sum(filled)))
    return [next(names) if has_cells else "" for has_cells in filled]
