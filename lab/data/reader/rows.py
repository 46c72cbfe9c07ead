"""Rows that are no observations: totals, and those with a mistake, a gap or a code such as 999."""

from collections.abc import Collection, Sequence

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import listed
from lab.data.reader.names import means
from lab.data.reader.numbers import is_number, to_number
from lab.data.reader.question import Choice, Question
from lab.data.reader.sheet import Column, Sheet

_NINES = [99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
USUAL_CODES = np.array([*_NINES, *(-code for code in _NINES)])


@np.errstate(all="ignore")
def find_totals(sheet: Sheet, values: Array, settled: Collection[int]) -> list[int]:
    """The rows whose names and numbers both say that they sum up the rest. If one does, ask."""
    signs = _named_rows(sheet, values)
    rest = np.delete(values, list(signs), axis=0) if signs else values
    totals = [row for row in signs if _sums_up(values[row], rest)]
    signs = dict.fromkeys(_bare_sums(values), "holds the sums of the other rows") | signs
    doubts = {sheet.row_numbers[row]: sign for row, sign in signs.items() if row not in totals}
    if rows := [number for number in doubts if number not in settled]:
        raise Question(
            f"{sheet.name}: {listed(f'row {number} {doubts[number]}' for number in rows)}. "
            "Does such a row sum up the table, or is it an observation?",
            Choice("A summary, so leave it out", {"skip_rows": rows}),
            Choice("An observation", {"keep_rows": rows}),
        )
    return [row for row in totals if sheet.row_numbers[row] not in settled]


def _named_rows(sheet: Sheet, values: Array) -> dict[int, str]:
    """A total may stand anywhere. Other statistics count only at the foot: SD is also a state."""
    named: dict[int, str] = {}
    n = len(values)
    for cells in (column.cells() for column in sheet.columns if column.not_numbers):
        totals = {cell for cell in set(cells) if means(cell, "total")}
        named |= {row: cell for row, cell in enumerate(cells) if cell in totals}
        for row in reversed(range(max(2, n - 12), n)):
            below = [place in named for place in range(row + 1, n)]
            is_statistic = means(cells[row], "statistic") and cells.count(cells[row]) == 1
            may_begin_the_foot = is_statistic or (cells[row] in totals and not any(below))
            if may_begin_the_foot and (all(below) or _sums_up(values[row], values[:row])):
                named |= dict(enumerate(cells[row:], row))
    return {row: f"is called {named[row]!r}" for row in sorted(named)}


def _bare_sums(values: Array) -> list[int]:
    """Two columns are evidence enough, unless the numbers are so few or small that it is chance."""
    halves = np.nansum(values[:, :2], axis=0, dtype=float) / 2
    if len(values) < 4 or len(halves) < 2 or np.abs(halves).min() <= 10:
        return []
    return np.flatnonzero(np.isclose(values[:, :2], halves, rtol=1e-9).all(axis=1)).tolist()


def _sums_up(row: Array, others: Array) -> bool:
    """Whether each cell is its column's sum or mean, to three figures or so."""
    sums = np.nansum(others, axis=0, dtype=float)
    exact = [sums, sums / np.count_nonzero(~np.isnan(others), axis=0)]
    return bool((np.isclose(row, exact, rtol=5e-3).any(axis=0) | np.isnan(row)).all())


def without_codes(values: Array, missing: Sequence[str]) -> Array:
    """The values, with NaN for each number that the user has said stands for a missing cell."""
    codes = [code for cell in missing if (code := to_number(cell, ".")) is not None]
    kind = values.dtype if values.dtype.kind == "f" else float
    return np.where(np.isin(values, np.array(codes, kind)), np.nan, values) if codes else values


def check_cells(
    sheet: Sheet, variables: dict[str, Column], values: Array, used: Array, trusted: Collection[str]
) -> None:
    """Ask about a cell that is no finite number, or a 999 far beyond the rest of its column."""
    for name, column in variables.items():
        for row in (row for row in column.not_numbers if used[row]):
            raise _bad_cell(sheet, name, row, column.cells()[row])
    names = list(variables)
    rows = values if used.all() else values[used]
    ends = np.array([np.fmin.reduce(rows), np.fmax.reduce(rows)]) if len(rows) else rows
    codes = USUAL_CODES.astype(ends.dtype if ends.dtype.kind == "f" else float)
    for place, end in np.argwhere((np.isinf(ends) | np.isin(ends, codes)).T):
        name, value = names[place], float(ends[end, place])
        row = int(np.argmax((values[:, place] == value) & used))
        if np.isinf(value):
            raise _bad_cell(sheet, name, row, str(value))
        rest = rows[:, place][np.isfinite(rows[:, place]) & ~np.isin(rows[:, place], codes)] * 1.0
        if name in trusted or len(rest) < 2:
            continue
        if abs(value) > 3 * np.abs(rest).max() or value < 0 <= rest.min():
            code = int(value) if value % 1 == 0 else round(value, 2)
            raise Question(
                f"{sheet.name}, row {sheet.row_numbers[row]}, column {name!r}: {code} lies far "
                f"from the other values, which run from {rest.min():g} to {rest.max():g}. Does it "
                "stand for a missing value?",
                Choice("Yes, leave its rows out", {"missing": [code]}),
                Choice("No, it is a measurement", {"include": [name]}),
            )


def _bad_cell(sheet: Sheet, name: str, row: int, cell: str) -> Question:
    number = sheet.row_numbers[row]
    fault = "is written unlike the other numbers" if is_number(cell) else "is not a number"
    fault = "is infinite" if cell in ("inf", "-inf") else fault
    choices = [
        Choice("Leave the row out", {"skip_rows": [number]}),
        Choice(f"Keep {name!r} as a label", {"exclude": [name]}),
    ]
    if cell.replace(" ", "").isalpha() and len(cell) < 60 and fault == "is not a number":
        choices.insert(0, Choice(f"Read every {cell!r} as missing", {"missing": [cell]}))
    place = f"{sheet.name}, row {number}, column {name!r}"
    return Question(f"{place}: {cell[:60]!r} {fault}. Correct the cell, or choose:", *choices)


def note_gaps(sheet: Sheet, names: list[str], gaps: Array, trusted: Collection[str]) -> str:
    """A note that counts the rows with gaps; but if they are over half, ask."""
    lost, total, counts = np.count_nonzero(gaps.any(axis=1)), len(gaps), gaps.sum(axis=0)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    where = listed(f"{counts[column]:,} in {names[column]!r}" for column in order)
    loss = f"{lost:,} of {total:,} rows for missing cells ({where})"
    worst, too_few = names[order[0]], total - lost < 2
    if not too_few and (2 * lost <= total or worst in trusted):
        return f"Left out {loss}"
    choices = [Choice(f"Do without {worst!r}", {"exclude": [worst]})] if len(names) > 1 else []
    if not too_few:
        choices.append(Choice("Do without those rows", {"include": [worst]}))
    result = "fewer than two complete rows" if too_few else "less than half the table"
    raise Question(f"{sheet.name} would lose {loss}, which leaves {result}.", *choices)
