"""Finds a table in its file: the title above it, its header, its units, and its first row."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, zip_longest

from lab.core.errors import InputError
from lab.data.cells import Cells
from lab.data.columns import names_a_label
from lab.data.numbers import MISSING, is_number, is_word
from lab.data.numeric_header import names_the_columns

SAMPLE_ROWS, SAMPLE_COLUMNS = 200, 60
_UNIT = re.compile(r"[(\[（].*[)\]）]|%|[kcmµμ]?[mgl]|°[CF]|units?", re.IGNORECASE)
_BELOW_DETECTION = re.compile(r"[<≤] ?[\d.,]+")


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    first: int  # the place of the first row of data in `Cells.rows`
    notes: list[str]


def find_layout(cells: Cells, has_header: bool | None = None) -> Layout:
    """Read the layout off the top of the file. `has_header` settles a first row of numbers."""
    rows = cells.rows[:SAMPLE_ROWS]
    if not rows:
        raise InputError(f"{cells.name} is empty.")
    numeric = _numeric_columns(rows)
    if not numeric:
        what = "a header but no rows" if len(rows) == 1 else "no column of numbers"
        raise InputError(f"{cells.name} has {what}. It begins {_quote(rows[0])}.")

    # Cells by the columns of numbers, where a word can only be a name, a unit or a mistake.
    over = [[row[column] for column in numeric if column < len(row)] for row in rows]
    wordy = [
        place
        for place, row in enumerate(rows)
        if not any(map(is_number, over[place]))
        and 2 * (sum(map(is_word, over[place])) + 1) > len(numeric)
        and any(map(is_word, over[place]))
        and (sum(map(bool, row)) > 1 or len(numeric) == 1)
    ]
    first = 0
    for place in wordy:
        if _only_settings_above(cells, place, wordy[0], numeric):
            first = place
    while first < len(rows) - 1 and not any(map(is_number, over[first])):
        first += 1

    above = [place for place in wordy if place < first]
    if len(above) > 1 and all(map(_BELOW_DETECTION.fullmatch, over[above[-1]])):
        above.pop()  # a row of <0.5 is data, not units
    notes = []
    if above and has_header is not False:
        header = _best_header(cells, above)
        first = above[-1] + 1
        if first < len(rows) and set(rows[first]) <= {"", "-"}:
            first += 1  # a row of units, for columns that have none
        header, last = _header_span(rows, header, above, numeric)
        if last > header:
            numbers = cells.row_numbers
            notes.append(f"Rows {numbers[header]} and {numbers[last]} were joined as the names.")
        notes += [
            f"Row {cells.row_numbers[place]} was left out as units: {_quote(rows[place])}."
            for place in range(last + 1, first)
        ]
        names = _joined(rows[header], rows[last]) if last > header else rows[header]
    elif _names_columns(cells, first, numeric) if has_header is None else has_header:
        header, names, first = first, cells.rows[first], first + 1
        notes.append(f"Row {cells.row_numbers[header]} was read as the names of the columns.")
    else:
        while first and len(rows[first - 1]) > 1 and not _is_title(rows[first - 1], numeric):
            first -= 1  # a row of data whose numbers are all missing
        return Layout(None, first, [*_title_note(cells, first), "The table has no header row."])
    return Layout(names, first, [*_title_note(cells, header), *notes])


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold mostly numbers, judged on the rows that hold any."""
    data = [row for row in rows if any(map(is_number, row))][-20:]
    places = (
        place
        for place, column in enumerate(zip_longest(*data, fillvalue=""))
        if sum(map(is_number, column)) >= max(1, sum(map(is_word, column)))
    )
    return list(islice(places, SAMPLE_COLUMNS))


def _only_settings_above(cells: Cells, place: int, first_wordy: int, numeric: list[int]) -> bool:
    """Whether the numbers above this row are in lines such as "Samples,50", not in data."""
    lines = [row for row in cells.rows[:place] if any(map(is_number, row))]
    for row in lines:
        if not is_word(row[0]) or (sum(map(bool, row)) > 2 and not row[0].startswith("#")):
            return False
    if len(lines) == 0 or place == len(cells.rows) - 1:
        return False
    # In a table of names and one number, every row of data looks like a setting.
    set_off = place == first_wordy and cells.row_numbers[place] > place + 1
    wider = sum(map(bool, cells.rows[place])) > 2
    return numeric[0] == 0 or wider or set_off or all(row[0].endswith(":") for row in lines)


def _is_title(row: list[str], numeric: list[int]) -> bool:
    return not any(row[1:]) or any(is_word(row[place]) for place in numeric if place < len(row))


def _best_header(cells: Cells, candidates: list[int]) -> int:
    """Group names and units have gaps and repeats; a title is often set off by a blank row."""

    def merit(place: int) -> tuple[int, ...]:
        filled = [cell for cell in cells.rows[place] if cell]
        lettered = all(any(map(str.isalpha, cell)) for cell in filled)  # unlike "Period, 2020-01"
        last = candidates[-1]
        adjoins = cells.row_numbers[last] - cells.row_numbers[place] == last - place
        units, setting = _is_units(filled), filled[0].endswith(":")
        return not units, len(set(filled)), lettered, adjoins, not setting

    # Only a row above can make "m, g" a row of units, and only one that is as full.
    fullest = max(sum(map(bool, cells.rows[place])) for place in candidates)
    full = [place for place in candidates if 3 * sum(map(bool, cells.rows[place])) >= 2 * fullest]
    return max(full, key=merit)


def _is_units(row: list[str]) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in row) > sum(map(bool, row))


def _header_span(
    rows: list[list[str]], header: int, candidates: list[int], numeric: list[int]
) -> tuple[int, int]:
    """The header's first and last row. Merged cells leave gaps or repeats in a single one."""

    def named(place: int) -> set[int]:
        return {column for column in numeric if any(rows[place][column : column + 1])} - {0}

    for other in (header + 1, header - 1):
        if other in candidates and named(other) - named(header) and not _is_units(rows[other]):
            return min(header, other), max(header, other)
    repeats = len({rows[header][column] for column in named(header)}) < len(named(header))
    if repeats and header - 1 in candidates:
        return header - 1, header
    return header, header


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A merged cell holds its text in the first of its columns, and heads them all."""
    names, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        if below:
            group = above or group
            names.append(below if names_a_label(below) else f"{group} {below}")
        else:
            group = ""
            names.append(above)
    return names


def _names_columns(cells: Cells, place: int, numeric: list[int]) -> bool:
    row, *below = cells.rows[place : place + 20]
    verdict = names_the_columns(row, below, numeric)
    if verdict is None:
        raise InputError(
            f"{cells.name}, row {cells.row_numbers[place]}: {_quote(row)} could be the names of "
            "the columns or a row of data. Say which with --header or --no-header, or put a row "
            "of words above the data."
        )
    return verdict


def table_width(cells: Cells, layout: Layout) -> tuple[list[str] | None, int]:
    """The header and the number of columns. A row with more cells than that is an error."""
    body, header = cells.rows[layout.first :], layout.header
    lengths = Counter(map(len, body))
    if not body:
        raise InputError(f"{cells.name} has a header but no rows.")
    if header is None:
        triangle = len(lengths) == len(body) >= max(lengths) - 1
        width = max(lengths) if triangle else lengths.most_common(1)[0][0]
    else:
        if set(lengths) == {len(header) + 1} and _starts_with_row_names(body, cells.separator):
            header = ["", *header]  # R's write.table gives the row names no heading
        elif set(lengths) == {len(header) - 1} and header[0] == "#":
            header = header[1:]  # np.savetxt writes its header as a comment
        width = len(header)
    for row, number in zip(body, cells.row_numbers[layout.first :], strict=True):
        if any(row[width:]):
            raise InputError(
                f"{cells.name}, row {number}: there are {len(row)} cells, but the table has "
                f"{width} columns. If a cell holds a {cells.separator!r}, put it in quotes."
            )
    return header, width


def _starts_with_row_names(body: list[list[str]], separator: str) -> bool:
    names = [row[0] for row in body]
    if not any(row[-1] for row in body) or len(set(names)) < len(names) or MISSING & set(names):
        return False
    counted = names == [str(number + 1) for number in range(len(names))]
    return counted or all(map(is_word, names)) or (separator != "," and "".join(names).isdecimal())


def _title_note(cells: Cells, count: int) -> list[str]:
    if not count:
        return []
    what = "1 row" if count == 1 else f"{count} rows"
    return [f"Left out {what} above the table, beginning {_quote(cells.rows[0])}."]


def _quote(row: list[str]) -> str:
    text = ", ".join(filter(None, row))
    return repr(text if len(text) <= 60 else text[:59] + "…")
