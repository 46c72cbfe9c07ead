"""Which columns are variables, and which are labels.

A column of whole numbers is a label when its name and its values both say so. When only one of
them does, the reader asks. A column with decimals is always a variable.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import listed
from lab.data.reader.names import meaning_of
from lab.data.reader.question import Choice, Question
from lab.data.reader.sheet import Column, Sheet

FEW_CODES = 12
MIN_ROWS = 4  # in fewer, any pattern may be chance
_NEARLY_A_NUMBER = re.compile(r"[<>≤≥~(+−-]?\s*\.?\d")
_PADDED = re.compile(r"(?:^|\0) *0\d+ *(?:$|\0)")


def find_variables(
    sheet: Sheet, named: dict[str, Column], settled: Collection[str], notes: list[str], ask: bool
) -> list[str]:
    """The variables among the columns that the user has not `settled`. Notes name the others.

    Without `ask`, every column of numbers that has a name is a variable.
    """
    reasons = {name: _why_not_numbers(column) for name, column in named.items()}
    numeric = {name: column for name, column in named.items() if not reasons[name]}
    if not ask:
        labels = [name for name in list(named)[:1] if name in numeric and not named[name].name]
    else:
        labels = _numeric_labels(sheet, list(named), numeric, settled) if len(named) > 2 else []
    reasons |= dict.fromkeys(labels, "Kept as labels, going by their names and their values")

    by_reason = defaultdict(list)
    for name in named:
        if name not in settled:
            by_reason[reasons[name]].append(name)
    variables = by_reason.pop("", [])
    notes += [f"{reason}: {listed(map(repr, names))}." for reason, names in by_reason.items()]
    return variables


def _numeric_labels(
    sheet: Sheet, names: list[str], numeric: dict[str, Column], settled: Collection[str]
) -> list[str]:
    whole = {
        name: WholeNumbers(numeric[name]) for name in numeric if _is_whole(numeric[name].values)
    }
    is_questionnaire = sum(numbers.are_ratings for numbers in whole.values()) == len(numeric)
    edges = [] if is_questionnaire else [next(iter(numeric)), next(reversed(numeric))]
    labels, doubts = [], {}
    for name, numbers in whole.items():
        if name in settled:
            continue
        meaning = meaning_of(numeric[name].name) if sheet.has_names else None
        if numbers.bear_out(meaning, is_first=name == names[0]):
            labels.append(name)
        elif meaning:
            doubts[name] = "is named like a label" if numeric[name].name else "has no name"
        elif len(numeric) > 2 or not sheet.has_names:
            doubts[name] = numbers.sign_of_a_label(name in edges, sheet.has_names)
    if doubts := {name: sign for name, sign in doubts.items() if sign}:
        raise _label_or_variable(sheet, doubts, names)
    return labels


def as_label(column: Column) -> Array:
    """The text as typed, so that 007 stays 007; but a measurement stays a number."""
    if column.text is None:
        return column.values
    is_code = meaning_of(column.name) in ("identifier", "group") or _PADDED.search(column.text)
    if column.not_numbers or column.doubt or is_code or (np.abs(column.values) > 1e15).any():
        return np.array(column.cells(), dtype=object)
    return column.values


class WholeNumbers:
    """What the values of a column without decimals say about it."""

    def __init__(self, column: Column) -> None:
        self._column = column
        self._values = column.values[np.isfinite(column.values)]
        self._low, self._high = float(self._values.min()), float(self._values.max())
        self.are_ratings = self._low >= 0 and self._high <= 10

    def bear_out(self, meaning: str | None, is_first: bool) -> bool:
        """Whether the values are what a label of this name would hold."""
        count = len(self._values)
        if meaning not in ("identifier", "group") or self._low < 0:
            return False
        if not self._column.name:  # pandas and R save the row names so
            return is_first and self._distinct == count
        if self._are_padded or self._are_dates:
            return True
        if meaning == "group":
            return self._distinct <= FEW_CODES and self._high < 100
        steps = np.diff(self._values.astype(float))
        in_order = (steps >= 0).all() or (steps <= 0).all()
        one_length = self._low >= 100 and len(f"{self._low:.0f}") == len(f"{self._high:.0f}")
        like_serials = self._high - self._low < count or one_length or self._high > 1e5
        is_distinct = self._distinct > 0.9 * count
        return bool(in_order or (is_distinct and like_serials))

    def sign_of_a_label(self, at_edge: bool, has_name: bool) -> str:
        """What marks the column as a label, whatever its name; empty if nothing does.

        `at_edge` says that it is the first or the last column, beside measurements.
        """
        values, count = self._values, len(self._values)
        if self._are_padded:
            return "holds codes with leading zeros"
        if self._are_dates:
            return f"holds what look like dates, such as {values[0]:.0f}"
        if count < MIN_ROWS or self._low < 0 or self._low == self._high:
            return ""
        if self._high - self._low == count - 1 and (np.abs(np.diff(values * 1.0)) == 1).all():
            return f"counts {values[0]:.0f}, {values[1]:.0f}, {values[2]:.0f}, …"
        if self._low >= 1900 and self._high <= 2040:
            return "holds what look like years"
        return self._sign_at_an_edge(has_name) if at_edge else ""

    def _sign_at_an_edge(self, has_name: bool) -> str:
        count = len(self._values)
        if self._low >= 1000 and self._distinct > 0.9 * count:
            # Under a name, incomes and populations are long and distinct too, but vary more.
            like_serials = self._high < 1.05 * self._low if has_name else self._high >= 1e4
            return "holds distinct long whole numbers" if like_serials else ""
        if self._high < 100 and self._distinct <= min(FEW_CODES, count / 2):
            if np.count_nonzero(np.diff(self._values)) < self._distinct:
                return "holds a few codes in runs"
            if not has_name and self._distinct <= count / 10:
                return "holds only a few codes"
        return ""

    @cached_property
    def _distinct(self) -> int:
        return len(np.unique(self._values))

    @property
    def _are_padded(self) -> bool:
        return bool(_PADDED.search((self._column.text or "")[:10_000]))

    @property
    def _are_dates(self) -> bool:
        if self._low < 1900_00_00 or self._high > 2100_00_00:
            return False
        month, day = np.divmod(self._values % 1_00_00, 100)
        return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


def _is_whole(values: Array) -> bool:
    if values.dtype.kind in "iu":
        return True
    if not float(values[0]).is_integer() and np.isfinite(values[0]):  # as most measurements show
        return False
    finite = values[np.isfinite(values)]
    return len(finite) > 0 and bool((finite == np.floor(finite)).all())


def _why_not_numbers(column: Column) -> str:
    if not column.not_numbers:
        is_empty = np.isnan(column.values[0]) and np.isnan(column.values).all()
        return "Left out as empty" if is_empty else ""
    numbers = np.count_nonzero(~np.isnan(column.values))
    if not numbers:
        return "Text, kept as labels"
    # Cells such as "<0.5" or "12 kg" are numbers gone wrong, so they do not count as text.
    cells = column.cells()
    nearly = sum(bool(_NEARLY_A_NUMBER.match(cells[row])) for row in column.not_numbers)
    is_text = len(column.not_numbers) - nearly > numbers + nearly
    # Ids such as 12a and A7 may stand among plain numbers.
    is_id = meaning_of(column.name) in ("identifier", "group") and _is_whole(column.values)
    return (
        "Mostly text, kept as labels" if is_text or (is_id and len(column.not_numbers) > 1) else ""
    )


def _label_or_variable(sheet: Sheet, doubts: dict[str, str], names: list[str]) -> Question:
    name, sign = next(iter(doubts.items()))
    which = repr(name) if sheet.has_names else f"{name!r} (number {names.index(name) + 1})"
    choices = [
        Choice(f"Keep {name!r} as a label", {"exclude": [name]}),
        Choice(f"Analyse {name!r}", {"include": [name]}),
    ]
    text = f"{sheet.name}: the column {which} {sign}. Is it a label or a variable?"
    if len(doubts) > 1:
        text += f" The same is in doubt for {listed(map(repr, list(doubts)[1:]))}."
        choices += [
            Choice(f"Keep all {len(doubts)} as labels", {"exclude": list(doubts)}),
            Choice(f"Analyse all {len(doubts)}", {"include": list(doubts)}),
        ]
    return Question(text, *choices)
