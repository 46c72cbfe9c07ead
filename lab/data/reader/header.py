"""Which of a file's first rows names the columns."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest
from typing import Literal

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.data.reader.cells import Row
from lab.data.reader.names import heads_a_column, meaning_of
from lab.data.reader.numbers import is_date_or_range, is_number, is_word, to_number, unit_of
from lab.data.reader.question import Choice, Question

SAMPLE_COLUMNS = 60
_UNIT = re.compile(
    r"[(\[（].*[)\]）]|[-%]|°[CF]?|[kcmnµμ]?[mgls][23²³]?|(\w{1,4}|%)/\w{1,4}|units?|years?|days?"
    r"|(centi|milli|kilo)?(met(re|er)s|grams)|seconds|percent|単位|points?|sec|min|lbs?|ft|in|ppm|k?cal|k?Pa|mmHg|Hz|USD|EUR|[$€£¥円人歳点秒]",
    re.IGNORECASE,
)
_STARTS_AS_A_NUMBER = re.compile(r"[<>≤≥~−-]? ?\d")


@dataclass(frozen=True)
class Header:
    names: list[str] | None
    first: int  # the place in the sample of the first row of data
    notes: list[str]
    as_typed: list[str] | None = None  # a row of words, which paging or pasting may repeat


class Top:
    """The first rows of a file, and which of its columns hold numbers."""

    def __init__(self, name: str, sample: list[Row]) -> None:
        if not sample:
            raise InputError(f"{name} is empty.")
        self.name = name
        self.numbers = [number for number, _ in sample]
        self.rows = [cells for _, cells in sample]
        data = [row for row in self.rows if any(map(_is_quantity, row[:SAMPLE_COLUMNS]))][-20:]
        lengths = Counter(map(len, data))
        usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
        columns = list(islice(zip_longest(*data, fillvalue=""), min(usual, SAMPLE_COLUMNS)))
        self.numeric = [place for place, cells in enumerate(columns) if _is_numeric(cells)]
        self._with_units = {place for place in self.numeric if unit_of(columns[place][-1])}
        self.filled = max((sum(map(bool, row)) for row in data[-5:]), default=0)
        if not self.numeric:
            what = "a header but no rows" if len(sample) == 1 else "no column of numbers"
            raise InputError(f"{name} has {what}. It begins {quote(self.rows[0])}.")

    def over_numbers(self, place: int) -> dict[int, str]:
        """This row's filled cells in the columns of numbers."""
        row = self.rows[place]
        return {column: row[column] for column in self.numeric if any(row[column : column + 1])}

    def holds_numbers(self, place: int) -> bool:
        return any(
            _is_quantity(cell) if column in self._with_units else is_number(cell)
            for column, cell in self.over_numbers(place).items()
        )

    def is_setting(self, place: int) -> bool:
        """Whether the row may be a line such as "Samples:,50" from a program's export."""
        key, *rest = self.rows[place]
        if self.filled > 1 and not any(rest):
            return True
        if not is_word(key) or (sum(map(bool, rest)) > 1 and not key.startswith("#")):
            return False
        return self.is_remark(place) or self.filled > 2 or 0 in self.numeric

    def is_remark(self, place: int) -> bool:
        key, *rest = self.rows[place]
        return key.endswith(":") or key.startswith("# ") or (key == "#" and any(map(is_word, rest)))

    def is_words(self, place: int) -> bool:
        """Whether the row has words, and no numbers, over half the columns of numbers or so."""
        row = self.rows[place]
        words = sum(map(is_word, self.over_numbers(place).values()))
        spans = 2 * (words + 1) > len(self.numeric) and (any(row[1:]) or self.filled == 1)
        return words > 0 and spans and not self.holds_numbers(place) and not row[0].endswith(":")

    def is_units(self, place: int) -> bool:
        cells = self.over_numbers(place).values()
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
        is_dashes = set(cells) == {"-"} and is_word(self.rows[place][0])  # Ann has no marks
        return 2 * units >= len(cells) > 0 and not is_dashes and not self.holds_numbers(place)


def find_header(top: Top, told: bool | None) -> Header:
    """The header is the last row of names above the numbers. `told` settles a doubtful one."""
    places = range(len(top.rows))
    above = list(takewhile(lambda at: top.is_setting(at) or not top.holds_numbers(at), places))
    candidates = [place for place in above if top.is_words(place)]
    if not candidates or (told is False and not _may_be_mistyped(top, candidates[0])):
        return _among_numbers(top, told)

    place, upper, units = candidates[0], None, set(filter(top.is_units, above))
    for lower in candidates[1:]:
        if (kind := _second_row(top, lower, place)) == "names":
            place, upper = lower, place
        elif kind == "units":
            units.add(lower)
    if upper is None and _may_be_mistyped(top, place) and not told:
        if told is None:
            raise _header_or_data(top, place)
        return _headerless(top, place)

    names, start, notes = top.rows[place], place, []
    if upper == place - 1 and _needs_joining(top, place - 1, place):
        names, start = _joined(top.rows[place - 1], names), place - 1
        notes.append(
            f"Rows {top.numbers[start]} and {top.numbers[place]} were joined as the names."
        )
    first = place + 1
    while first in units:
        notes.append(f"Row {top.numbers[first]} was left out as units: {quote(top.rows[first])}.")
        first += 1
    return Header(names, first, [*_title_note(top, start), *notes], top.rows[place])


def _second_row(top: Top, lower: int, upper: int) -> Literal["names", "units", "data"]:
    """What a row of words holds, under another. As data, its words get a question."""
    over, under = top.over_numbers(upper), top.over_numbers(lower)
    corner = "" if 0 in top.numeric else top.rows[lower][0]
    if all(map(_is_nearly_a_number, under.values())):
        return "data"
    if under.keys() - over.keys():  # under a title, or under merged cells
        return "names"
    if top.is_units(lower):
        return "units"
    if _has_repeats(over.values()):
        return "names"
    if _has_repeats(under.values()):  # absent, absent
        return "data"
    is_set_off = top.numbers[lower] - top.numbers[upper] > lower - upper
    is_translation = "".join(over.values()).isascii() and all(map(_is_japanese, under.values()))
    if is_set_off or is_translation or (corner and heads_a_column(corner)):
        return "names"
    if corner and heads_a_column(top.rows[upper][0]):  # Ann, under name
        return "data"
    if all(re.search(r"\d", cell) for cell in over.values()):  # under codes such as Q1, Q2
        return "names"
    return "data" if corner else "units"


def _has_repeats(cells: Collection[str]) -> bool:
    return len(set(cells)) < len(cells)


def _is_japanese(cell: str) -> bool:
    return bool(re.search("[ぁ-鿿ｦ-ﾟ]", cell))


def _needs_joining(top: Top, upper: int, lower: int) -> bool:
    """Merged cells leave gaps or repeats in the lower row."""
    pairs = zip_longest(top.rows[upper], top.rows[lower], fillvalue="")
    has_gaps = any(above and not below for above, below in pairs)
    return has_gaps or _has_repeats(top.over_numbers(lower).values())


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A merged cell holds its text in the first of its columns, and heads them all."""
    names, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = (above or group) if below else ""
        names.append(below if below and meaning_of(below) else f"{group} {below or above}".strip())
    return names


def _may_be_mistyped(top: Top, place: int) -> bool:
    """As 17O,6S may be. Names such as 400nm,410nm share their ending."""
    cells = top.over_numbers(place).values()
    endings = {cell.lstrip("0123456789.,") for cell in cells}
    nearly_numbers = all(map(_is_nearly_a_number, cells)) and len(endings) > 1
    return nearly_numbers and not heads_a_column(top.rows[place][0])


def _among_numbers(top: Top, told: bool | None) -> Header:
    """With no row of words, the first row with numbers is either the names or data."""
    places = [at for at in range(len(top.rows)) if top.holds_numbers(at)]
    place = next((at for at in places if not top.is_remark(at)), places[0])
    if _numbers_are_names(top, place) if told is None else told:
        note = f"Row {top.numbers[place]} was read as the names of the columns."
        return Header(top.rows[place], place + 1, [*_title_note(top, place), note])
    while place and len(top.rows[place - 1]) > 1 and _is_all_missing(top, place - 1):
        place -= 1
    return _headerless(top, place)


def _is_all_missing(top: Top, place: int) -> bool:
    cells = top.over_numbers(place).values()
    return any(top.rows[place][1:]) and not any(map(is_word, cells)) and not top.is_setting(place)


@np.errstate(all="ignore")  # an infinite cell gets its own message later
def _numbers_are_names(top: Top, place: int) -> bool:
    """They are when the row's words and its numbers both say so. When only one does, ask."""
    cells = top.over_numbers(place)
    columns = [column for column, cell in cells.items() if is_number(cell)]
    below = [top.over_numbers(at) for at in range(place + 1, min(place + 20, len(top.rows)))]
    if not below or not columns:
        return False
    first, *others = (
        [_value(row.get(column, "")) for column in columns] for row in (cells, *below)
    )
    values, body = np.array(first), np.array(others)

    corner, under_corner = top.rows[place][0], {row[0] for row in top.rows[place + 1 :]}
    is_labelled = 0 not in top.numeric
    words_say = len(columns) < len(cells) and any(map(is_word, cells.values()))
    words_say |= (
        heads_a_column(corner) and corner not in under_corner and (is_labelled or not corner)
    )
    if _are_years(values) and not any(map(_are_years, body)):
        words_say, numbers_say = words_say or is_labelled, True
    else:
        numbers_say = _are_an_axis(values, body)
    if words_say != numbers_say:
        raise _header_or_data(top, place)
    return words_say


def _are_years(values: Array) -> bool:
    steps = np.abs(np.diff(values))
    plausible = np.isin(values, range(1800, 2101)).all() and ((steps > 0) & (steps <= 20)).all()
    return bool(plausible and len(values) > 1)


def _are_an_axis(values: Array, body: Array) -> bool:
    """Whether they look like item numbers, doses or wavelengths, unlike the rows below."""
    steps = np.diff(values)
    if np.array_equal(values, range(len(values))) and len(values) > 1:
        return True
    if len(values) < 3 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    if np.array_equal(values - 1, range(len(values))):
        return not np.array_equal(np.diff(body[0]), steps)  # 1, 2, 3 above 4, 5, 6 is an example
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    apart = ((values < 2 * low - high) | (values > 2 * high - low)).all()
    whole_above_decimals = (values % 1 == 0).all() and steps[0] > 0 and (body % 1 > 0).mean() > 0.7
    return bool(len(body) > 1 and (whole_above_decimals or (apart and len(body) > 2)))


def _header_or_data(top: Top, place: int) -> Question:
    number = top.numbers[place]
    return Question(
        f"{top.name}, row {number}: {quote(top.rows[place])} could be the names of the columns "
        "or a row of data. Which is it?",
        Choice("The names of the columns", {"header": True}),
        Choice("A row of data", {"header": False}),
        Choice("Neither, so leave it out", {"skip_rows": [number]}),
    )


def _headerless(top: Top, first: int) -> Header:
    return Header(None, first, [*_title_note(top, first), "The table has no header row."])


def _is_quantity(cell: str) -> bool:
    return is_number(cell) or unit_of(cell) is not None


def _is_numeric(cells: tuple[str, ...]) -> bool:
    quantities = sum(map(_is_quantity, cells))
    return quantities >= max(1, sum(is_word(cell) and not _is_quantity(cell) for cell in cells))


def _is_nearly_a_number(cell: str) -> bool:
    return bool(_STARTS_AS_A_NUMBER.match(cell)) and not is_date_or_range(cell)


def _value(cell: str) -> float:
    readings = (to_number(cell, mark) for mark in ".,")
    return next((value for value in readings if value is not None), np.nan)


def _title_note(top: Top, count: int) -> list[str]:
    what = "1 row" if count == 1 else f"{count} rows"
    return [f"Left out {what} above the table, beginning {quote(top.rows[0])}."] if count else []


def quote(row: list[str]) -> str:
    text = ", ".join(filter(None, row))
    return repr(text if len(text) <= 60 else text[:59] + "…")
