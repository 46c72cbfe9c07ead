"""Which columns are variables, and which are labels.

A column of whole numbers is a label when its name and its values both say so. When only one of
them does, the reader asks. A column with decimals is always a variable.
"""

import re
from collections.abc import Collection

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import listed
from lab.data.reader.names import LABELS, means
from lab.data.reader.question import Choice, Question
from lab.data.reader.sheet import Column, Sheet

FEW_CODES = 12
_NEARLY_A_NUMBER = re.compile(r"[<>≤≥~(+−-]?\s*\.?\d")
_PADDED = re.compile(r"(?:^|\0) *0\d+ *(?:$|\0)")


def holds_numbers(column: Column) -> bool:
    """Whether most cells do. Those such as <0.5 are numbers gone wrong, except among ids."""
    if not column.not_numbers:
        return column.values[0] < np.inf or not np.isnan(column.values).all()
    cells, numbers = column.cells(), np.count_nonzero(~np.isnan(column.values))
    words = sum(not _NEARLY_A_NUMBER.match(cells[row]) for row in column.not_numbers)
    is_id = means(column.name, "id", "counter", "group") and len(column.not_numbers) > 1
    is_mostly_words = 2 * words > numbers + len(column.not_numbers)
    return bool(numbers) and not is_mostly_words and not (is_id and _is_whole(column.values))


def find_labels(sheet: Sheet, numeric: dict[str, Column], settled: Collection[str]) -> list[str]:
    """The labels among the columns of numbers that the user has not `settled`."""
    whole = _whole_numbers(numeric)
    called = {name for name in whole if sheet.has_names and means(numeric[name].name, *LABELS)}
    others = [name for name in numeric if name not in called]
    has_measurements = len(whole) < len(numeric) or not all(map(_are_ratings, whole.values()))
    labels: list[str] = []
    doubts: dict[str, str] = {}
    for name in (name for name in whole if name not in settled):
        column, values = numeric[name], whole[name]
        sign = _sign_of_codes(column, values)
        if not sign and name in (*others[:1], *others[-1:]):
            sign = _sign_at_an_edge(values, sheet.has_names)
        if name not in called:
            if sign and has_measurements:
                doubts[name] = sign
        elif not means(column.name, "either") and (sign or _bears_out(column.name, values)):
            labels.append(name)
        else:
            doubts[name] = "is named like a label" if column.name else "has no name"
    if doubts:
        raise _label_or_variable(sheet, doubts)
    return labels


def as_label(column: Column) -> Array:
    """The text as typed, so that 007 stays 007; but a measurement stays a number."""
    if column.text is None:
        return column.values
    is_code = means(column.name, "id", "counter", "group") or _PADDED.search(column.text)
    if is_code or column.not_numbers or (np.abs(column.values) > 1e15).any():
        return np.array(column.cells(), dtype=object)
    return column.values.copy()


def _whole_numbers(numeric: dict[str, Column]) -> dict[str, Array]:
    """The columns that hold no decimals, without their gaps."""
    whole = {name: column.values for name, column in numeric.items() if _is_whole(column.values)}
    return {name: values[np.isfinite(values)].astype(float) for name, values in whole.items()}


def _is_whole(values: Array) -> bool:
    if 0 < float(values[0]) % 1 < 1:  # as most measurements show at once
        return False
    finite = values[np.isfinite(values)]
    return len(finite) > 0 and bool((finite == np.floor(finite)).all())


def _are_ratings(values: Array) -> bool:
    """In a table of these, or of a textbook's small numbers, any pattern may be chance."""
    return bool(values.min() >= 0 and values.max() <= 10)


def _bears_out(name: str, values: Array) -> bool:
    """Whether the values are what a label of this name would hold."""
    distinct = len(np.unique(values))
    if means(name, "group"):
        return bool(values.min() >= 0 and distinct <= FEW_CODES and values.max() < 100)
    is_sorted = bool(name) and (np.diff(values) >= 0).all()
    return bool(
        values.min() >= 0 and (is_sorted or (means(name, "id") and distinct == len(values)))
    )


def _sign_of_codes(column: Column, values: Array) -> str:
    """What marks the column as a label wherever it stands; empty if nothing does."""
    n, low, high, steps = len(values), values.min(), values.max(), np.diff(values)
    if _PADDED.search((column.text or "")[:10_000]):
        return "holds codes with leading zeros"
    if 1900_01_01 <= low <= high <= 2099_12_31 and (values % 1_00_00 <= 12_31).all():
        return f"holds what look like dates, such as {values[0]:.0f}"
    if n < 4 or low < 0 or low == high:  # in so few rows, any pattern may be chance
        return ""
    if (
        abs(np.sign(steps).sum()) == n - 1 and high - low < 1.25 * n
    ):  # some rows may have been deleted
        return f"counts {values[0]:.0f}, {values[1]:.0f}, {values[2]:.0f}, …"
    return "holds what look like years" if 1900 <= low <= high <= 2040 else ""


def _sign_at_an_edge(values: Array, has_name: bool) -> str:
    """What marks the first or the last column as a label."""
    n, low, high, distinct = len(values), values.min(), values.max(), len(np.unique(values))
    if n < 4 or low < 0 or low == high:
        return ""
    # Under a name, incomes and populations are long and distinct too, but they vary more.
    if high >= 10_000 and distinct > 0.9 * n and (high < 1.05 * low or not has_name):
        return "holds distinct long whole numbers"
    are_few = low <= 1 and high <= FEW_CODES and distinct <= n / 2
    if are_few and np.count_nonzero(np.diff(values)) < distinct:
        return "holds a few codes in runs"
    return "holds only a few codes" if are_few and not has_name and distinct <= n / 10 else ""


def _label_or_variable(sheet: Sheet, doubts: dict[str, str]) -> Question:
    name, *others = doubts
    text = f"{sheet.name}: the column {name!r} {doubts[name]}. Is it a label or a variable?"
    choices = [
        Choice(f"Keep {name!r} as a label", {"exclude": [name]}),
        Choice(f"Analyse {name!r}", {"include": [name]}),
    ]
    if others:
        text += f" The same is in doubt for {listed(map(repr, others))}."
        choices.append(Choice(f"Keep all {len(doubts)} as labels", {"exclude": list(doubts)}))
        choices.append(Choice(f"Analyse all {len(doubts)}", {"include": list(doubts)}))
    return Question(text, *choices)
