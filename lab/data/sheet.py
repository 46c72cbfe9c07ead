"""Turns a file's cells into columns of numbers, at pandas' speed where the file is large."""

import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from lab.core.errors import InputError, listed
from lab.core.inputs import variable_names
from lab.data.cells import Cells, Delimited
from lab.data.columns import Column, Sheet, names_a_label
from lab.data.layout import SAMPLE_ROWS, Layout, find_layout, table_width
from lab.data.numbers import (
    MISSING,
    decimal_clues,
    is_word,
    mixed_scales,
    plain,
    to_numbers,
    without_units,
)

BULK_CHARACTERS = 4_000_000  # below this, importing pandas costs more than it saves
_FOOTNOTE = re.compile(r"# |※|(sources?|notes?|quelle|出典|出所|注) ?[:：.]", re.IGNORECASE)


def to_sheet(source: Cells | Delimited, decimal: str | None, has_header: bool | None) -> Sheet:
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if isinstance(source, Cells):
        return _cell_by_cell(source, decimal, has_header)
    large = len(source.text) > BULK_CHARACTERS and source.text.count("\n") > 2 * SAMPLE_ROWS
    bulk = _in_bulk(source, decimal, has_header) if large else None
    return bulk or _cell_by_cell(source.cells(), decimal, has_header)


def _cell_by_cell(cells: Cells, decimal: str | None, has_header: bool | None) -> Sheet:
    layout = find_layout(cells, has_header)
    notes = [*cells.notes, *layout.notes]
    cells = _without_asides(cells, layout, notes)
    header, width = table_width(cells, layout)
    texts = list(zip_longest(*cells.rows[layout.first :], fillvalue=""))[:width]
    texts += [("",) * len(texts[0])] * (width - len(texts))
    bare, units = zip(*map(without_units, texts), strict=True)
    readings = _decimal_marks(bare, cells.separator, decimal)
    if decimal is None and any(mark == "," for mark, _ in readings):
        notes.append("Commas in numbers were read as decimal marks.")
    columns, measured = [], []
    for place, name in enumerate(_names(header, texts)):
        column = _column(name, bare[place], *readings[place])
        if len(units[place]) > 1:
            column = replace(column, doubt=f"it mixes {listed(units[place])}. Use one unit.")
        elif units[place]:
            measured.append(f"{name!r} in {units[place][0]}")
        columns.append(replace(column, cells=texts[place]))
    if measured:
        notes.append(f"Read without the unit in each cell: {listed(measured)}.")
    numbers = cells.row_numbers[layout.first :]
    return Sheet(cells.name, columns, lambda row: f"row {numbers[row]}", notes)


def _column(name: str, cells: Sequence[str], mark: str, doubt: str = "") -> Column:
    values, not_numbers = to_numbers(cells, mark)
    if mixed := mixed_scales(cells, values):
        doubt = f"{mixed[0]!r} and {mixed[1]!r} are not on one scale. Write every cell alike."
    return Column(name, values, cells, not_numbers, doubt)


def _without_asides(cells: Cells, layout: Layout, notes: list[str]) -> Cells:
    """Leave out the footnotes, and the header where pasting or paging has repeated it."""
    rows, end = cells.rows, len(cells.rows)
    while end > layout.first + 1 and _is_footnote(rows[end - 1], rows[layout.first]):
        end -= 1
    if end < len(rows):
        notes.append(f"Left out the text under the table, from row {cells.row_numbers[end]}.")
    kept = list(range(end))
    if layout.header and any(map(is_word, layout.header)):
        kept = [place for place in kept if place < layout.first or rows[place] != layout.header]
    if len(kept) < end:
        notes.append("Left out the header where it is repeated among the rows.")
    numbers = [cells.row_numbers[place] for place in kept]
    return replace(cells, rows=[rows[place] for place in kept], row_numbers=numbers)


def _is_footnote(row: list[str], first_row: list[str]) -> bool:
    if _FOOTNOTE.match(row[0]) and (
        row[0][0] == "#" or not all(row[1:]) or len(row) != len(first_row)
    ):
        return True
    alone = is_word(row[0]) and not any(row[1:]) and any(first_row[1:])
    return alone and (len(row) == 1 or not is_word(first_row[0]))


def _names(header: list[str] | None, texts: Sequence[Sequence[str]]) -> list[str]:
    if header is not None:
        header = [header[0].removeprefix("# "), *header[1:]]  # as np.savetxt writes it
        return [" ".join(unicodedata.normalize("NFC", name).split()) for name in header]
    filled = [any(cells) for cells in texts]
    names = iter(variable_names(None, sum(filled)))
    return [next(names) if has_cells else "" for has_cells in filled]


def _decimal_marks(
    texts: Sequence[Sequence[str]], separator: str, given: str | None
) -> list[tuple[str, str]]:
    """Each column's mark, and any doubt. A column that leaves it open follows the others."""
    if given:
        return [(given, "")] * len(texts)
    clues = [decimal_clues(cells) for cells in texts]
    seen = {mark for mark, _ in clues if mark}
    readings = []
    for mark, cell in clues:
        doubt = ""
        if cell and len(seen) != 1 and (seen or separator == ";" or "," in plain(cell)):
            doubt = (
                f"the mark in {cell!r} could stand before decimals or between thousands. "
                "Name the decimal mark with --decimal . or --decimal ,"
            )
        readings.append((mark or ("," if seen == {","} else "."), doubt))
    return readings


def _in_bulk(source: Delimited, decimal: str | None, has_header: bool | None) -> Sheet | None:
    """Let pandas read a file whose rows are all like its first. None if it turns out otherwise."""
    import pandas as pd

    top = source.cells(SAMPLE_ROWS)
    try:
        layout = find_layout(top, has_header)
        sample = _cell_by_cell(top, decimal, has_header)
    except InputError:
        return None
    texts = [column.cells or () for column in sample.columns]
    marks = {decimal} if decimal else {decimal_clues(cells)[0] for cells in texts} - {None}
    mark = "," if marks == {","} else "."
    worded = [
        place
        for place, column in enumerate(sample.columns)
        if column.not_numbers or not column.name or names_a_label(column.name)
    ]
    if len(marks) > 1 or len(top.rows[layout.first]) != len(texts) or "\0" in source.text:
        return None
    numeric = set(range(len(texts))) - set(worded)
    start = top.row_numbers[layout.first]
    content = source.text.rstrip("\r\n").encode()
    # Before 3.1 pandas reads only 17 digits, leading zeros included, so 1e-18 written out is 0.
    drops_digits = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    try:
        frame = pd.read_csv(
            io.BytesIO(content),
            sep=r"\s+" if source.separator == " " else source.separator,
            decimal=mark,
            header=None,
            skiprows=start - 1,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=dict.fromkeys(numeric, MISSING),
            dtype=dict.fromkeys(numeric, float),
            converters=dict.fromkeys(worded, str.strip),
            **({"float_precision": "round_trip"} if drops_digits else {}),
        )
    except ValueError:
        return None
    if frame.shape != (content.count(b"\n") + 2 - start, len(texts)):  # such as a cell of two lines
        return None
    numbers = frame.drop(columns=worded)
    # With no decimal mark in the sample, only whole numbers are beyond doubt.
    if numbers.isna().all(axis=1).any() or (not marks and (numbers % 1 > 0).any(axis=None)):
        return None
    columns = [
        _column(column.name, frame[place].fillna("").tolist(), mark)
        if place in worded
        else Column(column.name, frame[place].to_numpy())
        for place, column in enumerate(sample.columns)
    ]
    return Sheet(source.name, columns, lambda row: f"row {start + row}", sample.notes)
