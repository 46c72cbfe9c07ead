"""Rows that sum up a table rather than belong to it. One would be an outlier that decides PC1.

Such a row is left out when its name and its numbers both say so. When only one of them does, the
reader asks.
"""

from collections import Counter
from collections.abc import Collection

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import listed
from lab.data.reader.names import names_a_statistic, names_a_total
from lab.data.reader.question import Choice, Question
from lab.data.reader.sheet import Sheet

FOOTER_ROWS = 12


def find_totals(sheet: Sheet, values: Array, kept: Collection[int], notes: list[str]) -> list[int]:
    """The places of the rows of sums or means. The row numbers in `kept` are observations."""
    named = _named_as_summaries(sheet, values)
    named = {row: name for row, name in named.items() if sheet.row_numbers[row] not in kept}
    found = _borne_out(values, list(named))
    for row in [row for row in found if not named[row] and found[row] != "sums"]:
        if not (values[row] % 1 > 0).any():  # whole numbers match a mean by chance
            del found[row]
    doubts = {
        row: f"is called {name!r}, but does not hold the column sums or means"
        for row, name in named.items()
        if name and row not in found and not np.isnan(values[row]).all()
    }
    for row in {0, len(values) - 1} - set(named):
        if _is_sum_of_the_rest(values, row) and sheet.row_numbers[row] not in kept:
            doubts[row] = "holds the sums of all the other rows"
    if doubts:
        raise _summary_or_observation(sheet, doubts)

    for what in dict.fromkeys(found.values()):
        rows = [sheet.row_name(row) for row in found if found[row] == what]
        verb = "holds" if len(rows) == 1 else "hold"
        notes.append(f"Left out {listed(rows)}, which {verb} the column {what}.")
    return list(found)


def _named_as_summaries(sheet: Sheet, values: Array) -> dict[int, str]:
    """Totals may stand anywhere. Other statistics count only at the foot: SD is also a state."""
    named: dict[int, str] = {}
    n = len(values)
    for column in (column for column in sheet.columns if column.not_numbers):
        cells = column.cells()
        uses = Counter(cells)
        totals = set(filter(names_a_total, uses))
        named |= {row: cell for row, cell in enumerate(cells if totals else ()) if cell in totals}
        foot = range(max(2, n - FOOTER_ROWS), n)
        statistics = [r for r in foot if uses[cells[r]] == 1 and _is_statistic(cells[r], values, r)]
        if uses[""] == 1 and not cells[-1]:  # a sum under a table often has no name at all
            named.setdefault(n - 1, "")
        for row in statistics:
            is_last = all(below in statistics or below in named for below in range(row + 1, n))
            if is_last or _what_it_holds(values[row], values[:row]):
                named |= {below: cells[below] for below in range(row, n)}
    return dict(sorted(named.items()))


def _is_statistic(name: str, values: Array, row: int) -> bool:
    if name.lower() == "max" and (values[:row] > values[row]).any():  # it is somebody's name
        return False
    return names_a_statistic(name)


def _borne_out(values: Array, rows: list[int]) -> dict[int, str]:
    """Those that sum up the whole table, or the rows since the last such row, and with what."""
    if not rows:
        return {}
    table = _sums_and_means(np.delete(values, rows, axis=0))
    found = {}
    for before, row in zip([-1, *rows], rows, strict=False):
        group = values[before + 1 : row]
        if what := _matched(values[row], table) or _what_it_holds(values[row], group):
            found[row] = what
    return found


def _what_it_holds(row: Array, others: Array) -> str | None:
    return _matched(row, _sums_and_means(others))


def _sums_and_means(rows: Array) -> dict[str, Array]:
    if not len(rows):
        return {}
    with np.errstate(all="ignore"):
        sums = np.nansum(rows, axis=0, dtype=float)
        return {"sums": sums, "means": sums / np.count_nonzero(~np.isnan(rows), axis=0)}


def _matched(typed: Array, statistics: dict[str, Array]) -> str | None:
    """Which statistic the typed numbers are, allowing for their rounding."""
    present = ~np.isnan(typed)
    matches = {}
    for what, exact in statistics.items():
        with np.errstate(all="ignore"):
            close = np.isclose(typed, exact, rtol=5e-3, atol=1e-12)
            for digits in range(4):
                close |= (typed == np.round(exact, digits)) & (typed != 0)
        matches[what] = close[present]
    if not matches or not present.any():
        return None
    matches["sums and means"] = matches["sums"] | matches["means"]
    return next((what for what, close in matches.items() if close.all()), None)


def _is_sum_of_the_rest(values: Array, row: int) -> bool:
    """As AutoSum leaves it. Small whole numbers match a sum by chance, so they do not count."""
    typed = values[row].astype(float)
    if len(values) < 5 or len(typed) < 2 or not (np.abs(typed) > 10).any():
        return False
    with np.errstate(all="ignore"):
        for column in (slice(1), slice(None)):  # the first alone settles it for most tables
            others = np.nansum(values[:, column], axis=0, dtype=float) - typed[column]
            if not np.allclose(typed[column], others, rtol=1e-9, atol=0):
                return False
    return True


def _summary_or_observation(sheet: Sheet, doubts: dict[int, str]) -> Question:
    first, *others = sorted(doubts)
    numbers = [sheet.row_numbers[row] for row in (first, *others)]
    text = f"{sheet.name}, {sheet.row_name(first)} {doubts[first]}. Is it an observation?"
    if others:
        text += f" The same is in doubt for {listed(map(sheet.row_name, others))}."
    them = "them" if others else "it"
    return Question(
        text,
        Choice(f"No, leave {them} out", {"skip_rows": numbers}),
        Choice(f"Yes, analyse {them}", {"keep_rows": numbers}),
    )
