"""A table's columns, each as numbers and as typed, before any is chosen."""

import unicodedata
from collections.abc import Iterator, Sequence, Set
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

BATCH_CELLS = 30_000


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


def to_sheet(source: Source, options: ReadingOptions) -> Sheet:
    layout = Layout(source, options)
    missing = MISSING | set(options.missing or ())
    columns: list[Column] = []
    marks, undecided = set(), []
    for cells in _by_column(layout, pack=bool(source.separator)):
        text = "\0".join(cells)
        mark, doubtful = (options.decimal, None) if options.decimal else _clues(cells, text)
        if doubtful:
            undecided.append((len(columns), doubtful))
        marks.add(mark)
        columns.append(_column(cells, text, mark or ".", missing))
    if not columns:
        raise InputError(f"{source.name} has a header but no rows.")
    # A doubled tab is a slip only in a table that has no empty cells.
    if layout.with_doubled_tabs and any("" in column.cells() for column in columns):
        raise layout.too_long(*layout.with_doubled_tabs[0])

    marks.discard(None)
    for place, cell in undecided:  # a column of cells such as 1,234 follows the others
        if marks == {","}:
            columns[place] = _column(columns[place].cells(), columns[place].text, ",", missing)
        elif len(marks) != 1 and (marks or source.separator == ";" or "," in plain(cell)):
            columns[place].doubt = _which_mark(cell)
    for column, name in zip(columns, _names(layout.names, columns), strict=True):
        column.name = name

    notes = layout.notes
    if options.decimal is None and "," in marks:
        notes.append("Commas in numbers were read as decimal marks.")
    if measured := [f"{column.name!r} in {column.unit}" for column in columns if column.unit]:
        notes.append(f"Read without the unit in each cell: {listed(measured)}.")
    return Sheet(source.name, columns, layout.row_numbers, notes, layout.names is not None)


def _by_column(layout: Layout, pack: bool) -> Iterator[Sequence[str]]:
    """A text file may hold millions of cells, so they wait their turn packed into strings."""
    if not pack:
        yield from zip(*layout.body, strict=True)
        return
    height = max(32, BATCH_CELLS // layout.width)
    batches = []
    while rows := list(islice(layout.body, height)):
        batches.append(list(map("\0".join, zip(*rows, strict=True))))
    for pieces in zip(*batches, strict=True):
        yield "\0".join(pieces).split("\0")


def _clues(cells: Sequence[str], text: str) -> tuple[str | None, str | None]:
    if text.isascii() and "." not in text and "," not in text:
        return None, None
    mark, doubtful = decimal_clues(cells)
    if mark or doubtful:
        return mark, doubtful
    return decimal_clues(without_units(trimmed(cells), MISSING)[0])


def _column(cells: Sequence[str], text: str | None, mark: str, missing: Set[str]) -> Column:
    if text is not None and (values := plain_numbers(cells, text, mark)) is not None:
        return Column("", values, text)
    cells, units = without_units(trimmed(cells), missing)
    values, not_numbers = to_numbers(cells, mark, missing)
    column = Column("", values, text, not_numbers, units[0] if len(units) == 1 else "")
    if len(units) > 1:
        column.doubt = InputError(f"it mixes {listed(units)}. Use one unit.")
    elif mixed := mixed_scales(cells, values):
        column.doubt = InputError(
            f"{mixed[0]!r} and {mixed[1]!r} are not on one scale. Write every cell alike."
        )
    return column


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
