"""Cells that hold no measurement: mistakes, gaps, and codes such as 999 that stand for gaps."""

from collections.abc import Collection, Sequence

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError, listed
from lab.data.reader.numbers import is_word, to_number
from lab.data.reader.question import Choice, Question
from lab.data.reader.sheet import Column, Sheet

_NINES = [99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
USUAL_CODES = np.array([*_NINES, *(-code for code in _NINES)])


def without_codes(values: Array, missing: Sequence[str]) -> Array:
    """The values, with NaN for each number that the user has said stands for a missing cell."""
    codes = [code for cell in missing if (code := to_number(cell, ".")) is not None]
    if not codes:
        return values
    kind = values.dtype if values.dtype.kind == "f" else float
    is_code = np.isin(values, np.array(codes, dtype=kind))
    return np.where(is_code, np.nan, values) if is_code.any() else values


def check_cells(sheet: Sheet, name: str, column: Column, used: Array) -> None:
    """Stop at the first cell of a variable that cannot be trusted, in the rows that are used."""
    place = f"{sheet.name}, column {name!r}"
    if isinstance(column.doubt, Question):
        raise Question(f"{place}: {column.doubt.text}", *column.doubt.choices)
    if column.doubt:
        raise InputError(f"{place}: {column.doubt}")
    for row in column.not_numbers:
        if used[row]:
            raise _bad_cell(sheet, name, row, column.cells()[row], "is not a number")


def check_extremes(
    sheet: Sheet, named: dict[str, Column], values: Array, used: Array, trusted: Collection[str]
) -> None:
    """Stop at an infinite cell, and ask about a 999 that lies far beyond the rest of its column."""
    rows = values if used.all() else values[used]
    if not len(rows):
        return
    ends = np.array([np.fmin.reduce(rows), np.fmax.reduce(rows)])
    codes = USUAL_CODES.astype(ends.dtype if ends.dtype.kind == "f" else float)
    names = list(named)
    for place, end in np.argwhere((np.isinf(ends) | np.isin(ends, codes)).T):
        name, value = names[place], ends[end, place]
        row = int(np.argmax((values[:, place] == value) & used))
        if np.isinf(value):
            raise _bad_cell(sheet, name, row, named[name].cells()[row], "is infinite")
        rest = rows[:, place][np.isfinite(rows[:, place]) & ~np.isin(rows[:, place], codes)]
        if name not in trusted and len(rest) > 1 and _is_far_beyond(float(value), rest):
            code = int(value) if value % 1 == 0 else round(float(value), 2)
            raise Question(
                f"{sheet.name}, {sheet.row_name(row)}, column {name!r}: {code} lies far from the "
                f"other values, which run from {rest.min():g} to {rest.max():g}. Does it stand "
                "for a missing value?",
                Choice("Yes, leave its rows out", {"missing": [code]}),
                Choice("No, it is a measurement", {"include": [name]}),
            )


def _is_far_beyond(code: float, rest: Array) -> bool:
    low, high = float(rest.min()), float(rest.max())
    return abs(code) > 3 * max(-low, high) or code < 0 <= low


def _bad_cell(sheet: Sheet, name: str, row: int, cell: str, fault: str) -> Question:
    choices = [
        Choice("Leave the row out", {"skip_rows": [sheet.row_numbers[row]]}),
        Choice(f"Keep {name!r} as a label", {"exclude": [name]}),
    ]
    if is_word(cell) and not any(map(str.isdigit, cell)) and "\n" not in cell and len(cell) < 60:
        choices.insert(0, Choice(f"Read every {cell!r} as missing", {"missing": [cell]}))
    return Question(
        f"{sheet.name}, {sheet.row_name(row)}, column {name!r}: {cell[:60]!r} {fault}. "
        "Correct the cell, or choose:",
        *choices,
    )


def complete_rows(
    sheet: Sheet,
    names: list[str],
    gaps: Array,
    used: Array,
    trusted: Collection[str],
    notes: list[str],
) -> Array:
    """Which rows have no gap. A note counts the others, but if they are over half, ask."""
    gaps, total = gaps & used[:, np.newaxis], int(used.sum())
    complete = np.asarray(~gaps.any(axis=1))
    rows = np.flatnonzero(~complete)
    if not len(rows):
        return complete
    counts = gaps.sum(axis=0)
    worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    where = listed(f"{counts[column]:,} in {names[column]!r}" for column in worst)
    loss = f"{len(rows):,} of {total:,} rows for missing cells ({where})"
    too_few = total - len(rows) < 2
    if too_few or (2 * len(rows) > total and names[worst[0]] not in trusted):
        # From the fullest column up, find those that take the loss past a half.
        lost = np.logical_or.accumulate(gaps[:, worst[::-1]], axis=1).sum(axis=0)
        costly = [names[column] for column in worst[: np.count_nonzero(2 * lost > total) or 1]]
        shown = listed(map(repr, costly))
        choices = []
        if len(costly) < len(names):
            choices.append(Choice(f"Do without {shown}", {"exclude": costly}))
        if not too_few:
            choices.append(Choice("Do without those rows", {"include": costly}))
        result = "fewer than two complete rows" if too_few else "less than half the table"
        raise Question(f"{sheet.name} would lose {loss}, which leaves {result}.", *choices)
    notes.append(f"Left out {loss}, beginning with {sheet.row_name(rows[0])}.")
    return complete
