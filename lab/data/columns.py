"""From columns to a `Table`: which are variables, which are labels, and which rows are whole."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError, listed, unknown
from lab.data.table import Table
from lab.data.totals import ends_in_bare_sums, summary_rows

# "NO" is nitric oxide and "price index" a measurement, so neither is here.
_LABEL_NAME = re.compile(
    r"(?i:(.*[\s_.-])?id|id[\s_.-].*|index|row[\s_.]?(names?|number)?|unnamed: \d+|#|№|nr\.?"
    r"|name|date|timestamp|label|class|group|cluster|category|species|sample|subject|participant"
    r"|case|observation|respondent|s[lr]?(\. ?| )no\.?"
    r"|(student|sample|subject|participant|patient|respondent|record|case|roll|serial)"
    r"[\s_.]?(id|no\.?|number)"
    r"|zip([\s_]?code)?|post(al)?[\s_]?code)"
    r"|[Nn]o\.?|NO\.|Obs|.*[a-z]I[Dd]|.*[^\x00-\x7f]ID|.*番号|日付"
)
_NEARLY_A_NUMBER = re.compile(r"[<>≤≥~(+−-]?\s*\.?\d")


@dataclass(frozen=True)
class Column:
    name: str  # empty if the header gives it none
    values: Array  # NaN where a cell is missing or is not a number
    cells: Sequence[str] | None = None  # as typed; None for a column that came as numbers
    not_numbers: Sequence[int] = ()  # rows
    doubt: str = ""  # why `values` cannot be trusted, should the column be analysed

    def as_label(self) -> Array:
        """The text as typed, so that 007 stays 007; but a measurement stays a number."""
        measured = self.name and not self.not_numbers and not names_a_label(self.name)
        if self.cells is None or (measured and not self.doubt and not _padded(self.cells)):
            return self.values
        return np.array(list(map(str, self.cells)), dtype=object)


@dataclass(frozen=True)
class Sheet:
    """Columns of equal length, before any is chosen."""

    name: str
    columns: list[Column]
    row_name: Callable[[int], str]  # for messages, such as "row 12"
    notes: list[str] = field(default_factory=list)
    from_file: bool = True


def _padded(cells: Sequence[str]) -> bool:
    """Whether these are codes that a float would change: 007, or more digits than it holds."""
    return any(
        cell.isdecimal() and (len(cell) > 15 or (cell[0] == "0" and cell != "0")) for cell in cells
    )


def names_a_label(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(unicodedata.normalize("NFKC", name)))


def to_table(
    sheet: Sheet,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    *,
    label: str | None = None,
    every_row: bool = False,
    any_name: bool = False,
) -> tuple[Table, Array]:
    """The table, and which rows of the sheet it keeps. Columns that are not analysed are labels.

    `label` is a column that is wanted as a label: it is analysed only if `columns` lists it.
    `every_row` keeps totals and rows with gaps. With `any_name`, a column called id is a variable.
    """
    notes = list(sheet.notes)
    named = _by_distinct_name(sheet.columns, notes)
    left_out = set(_look_up(() if exclude is None else exclude, named))
    wanted = _look_up(() if label is None else [label], named)
    if columns is None:
        for name in set(wanted) - left_out:
            left_out.add(name)
            notes.append(f"Kept as a label, as asked, and not analysed: {name!r}.")
        chosen = _variables({n: c for n, c in named.items() if n not in left_out}, notes, any_name)
    else:
        chosen = [name for name in _look_up(columns, named) if name not in left_out]
    if not chosen:
        raise InputError(f"{sheet.name} has no column of numbers to analyse. {' '.join(notes)}")

    # Stacked by column and turned, since that copies whole columns at a time.
    values = np.array([named[name].values for name in chosen]).T
    keep = np.ones(len(values), dtype=bool)
    words = [column.cells for column in named.values() if column.cells and column.not_numbers]
    summaries = {} if every_row else summary_rows(values, words, sheet.name, sheet.row_name)
    if sheet.from_file and not (words or every_row) and ends_in_bare_sums(values):
        summaries[len(values) - 1] = "the column sums"
    keep[list(summaries)] = False
    for what in dict.fromkeys(summaries.values()):
        rows = [sheet.row_name(row) for row in summaries if summaries[row] == what]
        notes.append(f"Left out {listed(rows)}, which hold{'s' * (len(rows) == 1)} {what}.")
    for name in chosen:
        _check_cells(sheet, name, named[name], keep)

    gaps = np.isnan(values) & keep[:, None]
    incomplete = np.flatnonzero(gaps.any(axis=1) & (not every_row))
    if len(incomplete):
        notes.append(_gap_note(sheet, chosen, gaps, incomplete, int(keep.sum())))
        keep[incomplete] = False
        if keep.sum() < 2:
            raise InputError(
                f"{sheet.name} has fewer than two complete rows. {notes[-1]} "
                "Fill the gaps, or leave a column out with --exclude."
            )
    analysed = set(chosen) - set(wanted)
    labels = {
        name: column.as_label()[keep] for name, column in named.items() if name not in analysed
    }
    values = values if keep.all() else values[keep]
    return Table(values, chosen, labels, notes, len(incomplete)), keep


def _by_distinct_name(columns: list[Column], notes: list[str]) -> dict[str, Column]:
    taken = {column.name for column in columns}
    named: dict[str, Column] = {}
    copies: dict[str, int] = {}
    renamed = []
    for place, column in enumerate(columns, 1):
        if not column.name and not column.not_numbers and np.isnan(column.values).all():
            continue  # what a trailing separator leaves
        name = stem = column.name or f"column {place}"
        while name in named or (name != column.name and name in taken):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        if name != stem:
            renamed.append(f"{stem!r} to {name!r}")
        named[name] = column
    if renamed:
        notes.append(f"Repeated column names were made distinct: {listed(renamed)}.")
    return named


def _look_up(wanted: Sequence[str], named: dict[str, Column]) -> list[str]:
    if isinstance(wanted, str):
        wanted = [wanted]
    # A file's names are composed as it is read, but a DataFrame's stay as they are.
    typed = (str(name).strip() for name in wanted)
    names = [name if name in named else unicodedata.normalize("NFC", name) for name in typed]
    for name in names:
        if name not in named:
            raise unknown("column", name, named)
    return list(dict.fromkeys(names))


def _variables(named: dict[str, Column], notes: list[str], any_name: bool) -> list[str]:
    """The columns to analyse. The others go into the notes, each with its reason."""
    chosen = []
    others: dict[str, list[str]] = {}
    for name, column in named.items():
        numbers = int(np.count_nonzero(column.values == column.values))
        if not numbers:
            reason = "Text, kept as labels" if column.not_numbers else "Left out as empty"
        elif not column.name or (names_a_label(column.name) and not any_name):
            reason = "Kept as labels, going by the name or its absence (--columns overrides this)"
        elif column.not_numbers and _is_mostly_text(column, numbers):
            reason = "Mostly text, kept as labels"
        else:
            chosen.append(name)
            continue
        others.setdefault(reason, []).append(repr(name))
    notes += [f"{reason}: {listed(names)}." for reason, names in others.items()]
    return chosen


def _is_mostly_text(column: Column, numbers: int) -> bool:
    """Cells such as "<0.5" or "12 kg" are numbers gone wrong, so they do not count as text."""
    cells = column.cells or ()
    nearly = sum(bool(_NEARLY_A_NUMBER.match(cells[row])) for row in column.not_numbers)
    return len(column.not_numbers) - nearly > numbers + nearly


def _check_cells(sheet: Sheet, name: str, column: Column, keep: Array) -> None:
    if column.doubt:
        raise InputError(f"{sheet.name}, column {name!r}: {column.doubt}")
    for row in (*column.not_numbers, *np.flatnonzero(np.isinf(column.values))):
        if keep[row]:
            cell = column.cells[row] if column.cells else str(column.values[row])
            fault = "is infinite" if np.isinf(column.values[row]) else "is not a number"
            raise InputError(
                f"{sheet.name}, {sheet.row_name(row)}, column {name!r}: {cell[:60]!r} {fault}. "
                "Correct the cell, empty it, or leave the column out with --exclude."
            )


def _gap_note(sheet: Sheet, names: list[str], gaps: Array, rows: Array, total: int) -> str:
    counts = gaps.sum(axis=0)
    worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    columns = listed(f"{counts[column]:,} in {names[column]!r}" for column in worst)
    return (
        f"Left out {len(rows):,} of {total:,} rows for missing cells ({columns}), "
        f"beginning with {sheet.row_name(rows[0])}."
    )
