"""Which of a file's first rows names the columns, and where its data begins."""

import re
from itertools import islice, takewhile, zip_longest

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.data.reader.cells import Row
from lab.data.reader.names import LABELS, means
from lab.data.reader.numbers import is_number, is_word, split_unit, to_number
from lab.data.reader.question import Choice, Question

SAMPLE_COLUMNS = 60


class Line:
    """One of the first rows. Only its cells in the columns of numbers tell what it is."""

    def __init__(self, row: Row, units: dict[int, str]) -> None:
        self.number, self.cells = row
        self.filled = {at: self.cells[at] for at in units if any(self.cells[at : at + 1])}
        self.words = [  # 100m is a name, except in a column of 90m and 95m
            cell
            for at, cell in self.filled.items()
            if is_word(cell) or (is_number(cell) and split_unit(cell)[1] and not units[at])
        ]
        # 17O,6S may be mistyped numbers, but names such as 400nm,410nm share their ending.
        starts = [re.fullmatch(r"\d[\d.]*([^\W\d].*)", cell) for cell in self.filled.values()]
        mistyped = all(starts) and len({start[1] for start in starts if start}) > 1
        numbers = [cell for cell in self.filled.values() if cell not in self.words]
        self.has_numbers = mistyped or any(map(is_number, numbers))
        self.is_remark = self.cells[0].endswith(":") or self.cells[0].startswith("# ")

    def __str__(self) -> str:
        text = ", ".join(filter(None, self.cells[:SAMPLE_COLUMNS]))
        return repr(text if len(text) <= 60 else text[:59] + "…")


def find_header(
    name: str, sample: list[Row], told: bool | None, notes: list[str]
) -> tuple[list[str] | None, int]:
    """The names, if there are any, and the number of the first row that may be data."""
    lines = _lines(name, sample)
    width = max(sum(map(bool, line.cells)) for line in lines[-5:])
    names: list[str] | None
    top = takewhile(lambda line: _is_title(line, width) or not line.has_numbers, lines)
    if worded := [line for line in top if _may_be_names(line, lines[-1], width)]:
        first, names, start = _among_words(worded, width, notes)
    else:
        rows = [line for line in lines if len(line.filled) > len(line.words) or line.has_numbers]
        first = next((line for line in rows if not line.is_remark), rows[0])
        below = [line for line in rows if line.number > first.number and line.cells != first.cells]
        is_names = _numbers_are_names(name, first, below[:20]) if told is None else told
        names, start = (first.cells, first.number + 1) if is_names else (None, first.number)
    if titles := lines.index(first):
        count = "1 row" if titles == 1 else f"{titles} rows"
        notes.append(f"Left out {count} above the table, beginning {lines[0]}.")
    return names, start


def _lines(name: str, sample: list[Row]) -> list[Line]:
    if not sample:
        raise InputError(f"{name} is empty.")
    for separator in ",;\t":  # a lone column of 1,5 is told from these by its header
        if all(len(cells) == 1 and separator in cells[0] for _, cells in sample):
            advice = "Remove them, or split the column with a spreadsheet's Text to Columns."
            raise InputError(f"{name}: each whole row is inside quotes. {advice}")
    data = [cells for _, cells in sample if any(map(is_number, cells))][-20:]
    columns = enumerate(zip_longest(*data, fillvalue=""))
    numeric = (
        (at, split_unit(numbers[-1])[1])
        for at, cells in columns
        if (numbers := list(filter(is_number, cells))) and len(numbers) >= sum(map(is_word, cells))
    )
    units = dict(islice(numeric, SAMPLE_COLUMNS))
    lines = [Line(row, units) for row in sample]
    if not units:
        what = "a header but no rows" if len(lines) == 1 else "no column of numbers"
        raise InputError(f"{name} has {what}. It begins {lines[0]}.")
    return lines


def _is_title(line: Line, width: int) -> bool:
    """Whether it is a title, or a line such as "Samples,50" from a program's export."""
    count = sum(map(bool, line.cells))
    is_setting = count == 2 and is_word(line.cells[0]) and (width > 2 or 0 in line.filled)
    return line.is_remark or is_setting or count == 1 < width


def _may_be_names(line: Line, data: Line, width: int) -> bool:
    """Whether it has words, and no numbers, over half the columns of numbers or so."""
    spans = 2 * (len(line.words) + 1) > len(data.filled) and (any(line.cells[1:]) or width == 1)
    return bool(line.words) and spans and not line.has_numbers and not line.cells[0].endswith(":")


def _among_words(lines: list[Line], width: int, notes: list[str]) -> tuple[Line, list[str], int]:
    """The header's first line, its names, and where the data starts.

    A row of words that is neither names nor units is data, so its first word gets a question.
    """
    first = last = lines[0]
    names, start = first.cells, first.number + 1
    for line in lines[1:]:
        fills_gaps = bool(line.filled.keys() - last.filled.keys())
        units = sum(means(word, "unit") for word in line.words)
        if 2 * units > len(line.words) and not fills_gaps:
            notes.append(f"Row {line.number} was left out as units: {line}.")
        elif fills_gaps and line.number == start and not _is_title(last, width):
            notes.append(f"Rows {last.number} and {line.number} were joined as the names.")
            names, last = _joined(names, line.cells), line
        elif fills_gaps or _replaces(last, line, after_a_blank=line.number > start):
            names, first, last = line.cells, line, line
        else:
            break
        start = line.number + 1
    return first, names, start


def _replaces(upper: Line, lower: Line, after_a_blank: bool) -> bool:
    """Distinct words do so under a title and a blank row, and Japanese ones under codes."""
    is_japanese = all(re.search("[ぁ-鿿ｦ-ﾟ]", word) for word in lower.words)
    translates = is_japanese and "".join(upper.words).isascii()
    return len(set(lower.words)) == len(lower.words) and (after_a_blank or translates)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A merged cell holds its text in the first of its columns, and heads them all."""
    names, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = (above or group) if below and not means(below, *LABELS) else ""
        names.append(f"{group} {below or above}".strip())
    return names


@np.errstate(all="ignore")  # an infinite cell gets its own message later
def _numbers_are_names(name: str, line: Line, below: list[Line]) -> bool:
    """They are when the row's words and its numbers both say so. When only one does, ask."""
    places = [at for at, cell in line.filled.items() if is_number(cell)]
    cells = [[row.filled.get(at, "").replace(",", ".") for at in places] for row in [line, *below]]
    table = np.array([[to_number(cell, ".") for cell in row] for row in cells], dtype=float)
    years = _are_years(table[0]) and not any(map(_are_years, table[1:]))
    corner = line.cells[0]
    has_corner = 0 not in line.filled and all(corner != row.cells[0] for row in below)
    words_say = bool(line.words or (has_corner and (years or means(corner, *LABELS, "heading"))))
    if words_say != (years or _are_an_axis(table[0], table[1:])):
        raise Question(
            f"{name}, row {line.number}: {line} could be the names of the columns or a row of "
            "data. Which is it?",
            Choice("The names of the columns", {"header": True}),
            Choice("A row of data", {"header": False}),
            Choice("Neither, so leave it out", {"skip_rows": [line.number]}),
        )
    return bool(words_say)


def _are_years(values: Array) -> bool:
    steps = np.abs(np.diff(values))
    is_year = np.isin(values, range(1800, 2101))
    return bool(len(steps) and is_year.all() and np.isin(steps, range(1, 21)).all())


def _are_an_axis(values: Array, body: Array) -> bool:
    """Whether they count, or run as doses or wavelengths do, unlike the rows below."""
    steps = np.diff(values)
    if len(values) < 3 or len(body) < 2:
        return np.array_equal(values, [0, 1])
    if (steps == 1).all() and values[0] in (0, 1):  # but 1, 2, 3 above 4, 5, 6 is an example
        return bool(values[0] == 0 or (np.diff(body[0]) != 1).any())
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    apart = len(body) > 2 and ((values < 2 * low - high) | (values > 2 * high - low)).all()
    whole_above_decimals = (values % 1 == 0).all() and (body % 1 > 0).mean() > 0.7
    rises, falls = (steps > 0).all(), (steps < 0).all()
    return bool((rises and whole_above_decimals) or ((rises or falls) and apart))
