"""From a sheet to a `Table`: the variables, the labels, and the rows that can be analysed."""

import unicodedata
from collections.abc import Iterable

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError, listed, unknown
from lab.data.reader.gaps import check_cells, check_extremes, complete_rows, without_codes
from lab.data.reader.roles import as_label, find_variables
from lab.data.reader.sheet import Column, Sheet
from lab.data.reader.totals import find_totals
from lab.data.table import ReadingOptions, Table


def to_table(
    sheet: Sheet,
    options: ReadingOptions,
    *,
    label: str | None = None,
    keep_gaps: bool = False,
    as_it_is: bool = False,
) -> Table:
    """The table. Columns that are not analysed become its labels.

    `label` is a column that is wanted as a label: it is analysed only if the options name it.
    `as_it_is` takes every column of numbers for a variable and every row for an observation.
    """
    notes = list(sheet.notes)
    named = by_distinct_name(sheet.columns, notes)
    trusted = set(named if as_it_is else look_up(options.include, named))
    wanted = look_up([label] if label is not None else None, named)
    names = _variables(sheet, named, options, wanted, as_it_is, notes)
    variables = {name: named[name] for name in names}
    values = without_codes(_side_by_side(sheet, list(variables.values())), options.missing or ())

    used = np.ones(len(values), dtype=bool)
    if not as_it_is:
        used[find_totals(sheet, values, set(options.keep_rows or ()), notes)] = False
    for name, column in variables.items():
        check_cells(sheet, name, column, used)
    check_extremes(sheet, variables, values, used, trusted)
    total = np.count_nonzero(used)
    if not keep_gaps and np.isnan(values.min()):
        accepted = names if "drop" in (options.missing or ()) else trusted
        used &= complete_rows(sheet, names, np.isnan(values), used, accepted, notes)

    labels = {
        name: as_label(column)[used]
        for name, column in named.items()
        if name not in variables or name in wanted
    }
    values = values if used.all() else values[used]
    return Table(
        values,
        names,
        labels,
        notes,
        int(total - np.count_nonzero(used)),
        rows=sheet.places(np.flatnonzero(used)),
    )


def _variables(
    sheet: Sheet,
    named: dict[str, Column],
    options: ReadingOptions,
    wanted: list[str],
    as_it_is: bool,
    notes: list[str],
) -> list[str]:
    left_out = set(look_up(options.exclude, named))
    included = look_up(options.include, named)
    if options.columns is not None:
        chosen = look_up([*options.columns, *included], named)
    else:
        for name in set(wanted) - left_out - set(included):
            left_out.add(name)
            notes.append(f"Kept as a label, as asked, and not analysed: {name!r}.")
        settled = left_out | set(included)
        found = {*find_variables(sheet, named, settled, notes, ask=not as_it_is), *included}
        chosen = [name for name in named if name in found]
    if not (chosen := [name for name in chosen if name not in left_out]):
        raise InputError(f"{sheet.name} has no column of numbers to analyse. {' '.join(notes)}")
    return chosen


def _side_by_side(sheet: Sheet, columns: list[Column]) -> Array:
    """These columns as a matrix, with no copy where they are the whole of one already."""
    if sheet.values is not None and len(columns) == sheet.values.shape[1]:
        pairs = zip(columns, sheet.columns[-len(columns) :], strict=True)  # after a frame's index
        if all(ours.values is theirs.values for ours, theirs in pairs):
            return sheet.values
    return np.array([column.values for column in columns]).T  # copies whole columns at a time


def by_distinct_name(columns: list[Column], notes: list[str]) -> dict[str, Column]:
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


def look_up(wanted: Iterable[str] | None, named: dict[str, Column]) -> list[str]:
    # A file's names are composed as it is read, but a DataFrame's stay as they are.
    typed = (name.strip() for name in wanted or ())
    names = [name if name in named else unicodedata.normalize("NFC", name) for name in typed]
    for name in names:
        if name not in named:
            raise unknown("column", name, named)
    return list(dict.fromkeys(names))
