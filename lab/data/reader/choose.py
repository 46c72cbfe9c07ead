"""From a sheet to a `Table`: the variables, the labels, and the rows that can be analysed."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError, listed, unknown
from lab.data.reader.roles import as_label, find_labels, holds_numbers
from lab.data.reader.rows import check_cells, find_totals, note_gaps, without_codes
from lab.data.reader.sheet import Column, Sheet
from lab.data.table import ReadingOptions, Table


def to_table(
    sheet: Sheet,
    options: ReadingOptions,
    *,
    label: str | None = None,
    keep_gaps: bool = False,
    as_it_is: bool = False,
) -> Table:
    """The table. Columns that are not analysed become its labels, and so does `label`.

    `as_it_is` takes every named column of numbers for a variable, and every row for an observation.
    """
    notes, missing = list(sheet.notes), options.missing or []
    named = by_distinct_name(sheet.columns, notes)
    wanted = look_up([] if label is None else [label], named)
    names = _variables(sheet, named, options, wanted, as_it_is, notes)
    variables = {name: named[name] for name in names}
    values = without_codes(_side_by_side(sheet, list(variables.values())), missing)

    skipped = options.skip_rows or []
    used = ~np.isin(sheet.row_numbers, skipped) if skipped else np.ones(len(values), dtype=bool)
    settled = {*skipped, *(options.keep_rows or ())}
    if not as_it_is and (totals := find_totals(sheet, values, settled)):
        rows = listed(f"row {sheet.row_numbers[row]}" for row in totals)
        notes.append(f"Left out as the column sums or means: {rows}.")
        used[totals] = False
    trusted = set(named if as_it_is else look_up(options.include, named))
    check_cells(sheet, variables, values, used, trusted)
    lost = np.zeros_like(used)
    if not keep_gaps and np.isnan(values.min()) and (gaps := np.isnan(values))[used].any():
        lost = gaps.any(axis=1) & used
        note = note_gaps(sheet, names, gaps[used], names if "drop" in missing else trusted)
        notes.append(f"{note}, beginning with row {sheet.row_numbers[int(lost.argmax())]}.")
    places = np.flatnonzero(used & ~lost)

    others = named.keys() - names | set(wanted)
    labels = {name: as_label(named[name])[places] for name in named if name in others}
    values = values if len(places) == len(values) else values[places]
    return Table(values, names, labels, notes, int(lost.sum()), rows=places)


def _variables(
    sheet: Sheet,
    named: dict[str, Column],
    options: ReadingOptions,
    wanted: list[str],
    as_it_is: bool,
    notes: list[str],
) -> list[str]:
    left_out, included = set(look_up(options.exclude, named)), look_up(options.include, named)
    if options.columns is not None:
        chosen = look_up([*options.columns, *included], named)
    else:
        numeric = {name: column for name, column in named.items() if holds_numbers(column)}
        if as_it_is:
            codes = [name for name in list(numeric)[:1] if not named[name].name]
        else:
            settled = {*left_out, *included, *wanted}
            codes = find_labels(sheet, numeric, settled) if len(named) > 2 else []
        variables = numeric.keys() - {*codes, *wanted} | set(included)
        chosen = [name for name in named if name in variables]
        if others := [name for name in named if name not in variables and name not in left_out]:
            notes.append(f"Kept as labels, and not analysed: {listed(map(repr, others))}.")
    if not (chosen := [name for name in chosen if name not in left_out]):
        raise InputError(f"{sheet.name} has no column of numbers to analyse. {' '.join(notes)}")
    return chosen


def _side_by_side(sheet: Sheet, columns: list[Column]) -> Array:
    """These columns as a matrix, with no copy where they are the whole of one already."""
    if sheet.block is not None and list(map(id, columns)) == list(map(id, sheet.block[0])):
        return sheet.block[1]
    return np.array([column.values for column in columns]).T


def by_distinct_name(columns: list[Column], notes: list[str]) -> dict[str, Column]:
    taken = {column.name for column in columns}
    named: dict[str, Column] = {}
    copies: Counter[str] = Counter()
    renamed = []
    for place, column in enumerate(columns, 1):
        name = stem = column.name or f"column {place}"
        while name in named or (name != column.name and name in taken):
            copies[stem] += 1
            name = f"{stem}_{copies[stem] + 1}"
        named[name] = column
        renamed += [f"{stem!r} to {name!r}"] if name != stem else []
    if renamed:
        notes.append(f"Repeated column names were made distinct: {listed(renamed)}.")
    return named


def look_up(wanted: Iterable[str] | None, named: dict[str, Column]) -> list[str]:
    # A file's names are composed as it is read, but a DataFrame's stay as they are.
    typed = (name.strip() for name in wanted or ())
    names = [name if name in named else unicodedata.normalize("NFC", name) for name in typed]
    for name in (name for name in names if name not in named):
        raise unknown("column", name, named)
    return list(dict.fromkeys(names))
