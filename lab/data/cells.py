"""A file as rows of text, exactly as typed: no cell is a number or a header yet."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, unknown
from lab.data.numbers import Stored, is_number

MAX_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252"]
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_FIRST_LINES = re.compile(r"(?:[^\r\n]*[\r\n]+){0,60}[^\r\n]*")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_RULE = re.compile(r":?-{3,}:?|```\w*")  # what Markdown puts in and around a table


@dataclass(frozen=True)
class Cells:
    """The rows that hold something. Cells are trimmed, and rows may differ in length."""

    name: str
    rows: list[list[str]]
    row_numbers: list[int]  # as a spreadsheet counts them, from 1 and with the blank rows
    separator: str = ""  # none in a workbook
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Delimited:
    """Text that is not yet split, so that a large file can be sampled first."""

    name: str
    text: str
    separator: str
    notes: list[str]

    def cells(self, limit: int | None = None) -> Cells:
        reader = _records(self.text, self.separator, strict=True)
        records: list[list[str]] = []
        try:
            records.extend(islice(reader, limit))
        except csv.Error as error:
            raise InputError(
                f"{self.name}, row {len(records) + 1}: a quotation mark is unmatched, or this is "
                f"not a table ({error})."
            ) from None
        for number, record in enumerate(records if reader.line_num > len(records) else (), 1):
            if _swallows_rows(record, self.separator):
                raise InputError(
                    f"{self.name}, row {number}: a quotation mark opens here and closes on a "
                    "later line, so that rows of numbers fall inside one cell. Remove the marks."
                )
        return _without_blanks(self.name, records, self.separator, self.notes)


def read_cells(path: str | Path, *, sheet: str | None = None, encoding: str | None = None) -> Cells:
    """The cells of a CSV, TSV or workbook as text, so that an id such as 007 stays as typed."""
    source = open_table(read_bytes(path), Path(path).name, sheet=sheet, encoding=encoding)
    return source.cells() if isinstance(source, Delimited) else source


def read_bytes(path: str | Path) -> bytes:
    file = Path(path).expanduser()
    try:
        _check_size(file.name, file.stat().st_size, MAX_BYTES, "bytes")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def open_table(
    content: bytes, name: str, *, sheet: str | None = None, encoding: str | None = None
) -> Cells | Delimited:
    _check_size(name, len(content), MAX_BYTES, "bytes")
    if content.startswith(_WORKBOOK_MARKS):
        return _workbook(content, name, sheet)
    if sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheet {sheet!r}.")
    text, notes = _decode(content, name, encoding)
    if declared := _SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text)
    if len(text) > MAX_CELLS:
        _check_size(name, text.count(separator) + text.count("\n"), MAX_CELLS, "cells")
    return Delimited(name, text, separator, notes)


def _check_size(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} holds {size:,} {unit}, past the limit of {limit:,}. "
            "Load it yourself, and give the array to lab.pca."
        )


def _decode(content: bytes, name: str, encoding: str | None) -> tuple[str, list[str]]:
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), []
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{name} cannot be read as {encoding}: {error}.") from None
    from charset_normalizer import from_bytes

    # A table of symbols such as ΔH looks messy to a detector, but valid Unicode is no accident.
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=lambda each: not each.encoding.startswith("utf"), default=None)
    if match is None:
        raise InputError(
            f"{name} is not a workbook, nor text in UTF-8, UTF-16, cp932 or cp1252. "
            "Save it as CSV in UTF-8, or name its encoding with --encoding."
        )
    note = f"The text was read as {match.encoding}. If names look wrong, give --encoding."
    return str(match), [] if match.encoding.startswith("utf") else [note]


def _records(text: str, separator: str, *, strict: bool = False) -> Any:
    lines = (line.group() for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _swallows_rows(record: list[str], separator: str) -> bool:
    """Whether a cell of several lines, unquoted, would make rows with numbers in like places."""
    for place, cell in enumerate(record):
        if len(lines := re.split(r"\r\n?|\n", cell)) > 1:
            first = [*record[:place], *lines[0].split(separator)]
            last = [*lines[-1].split(separator), *record[place + 1 :]]
            numbers = [[is_number(each.strip()) for each in row] for row in (first, last)]
            if len(first) == len(record) and numbers[0] == numbers[1] and any(numbers[0]):
                return True
    return False


def _find_separator(text: str) -> str:
    """The separator that gives the most rows of one width. A comma loses ties: see 1,5;2,5."""
    head = match[0] if (match := _FIRST_LINES.match(text, 0, 1_000_000)) else ""

    def rows_alike(separator: str) -> int:
        try:
            rows = [row for row in _records(head, separator) if len(row) > 1]
        except csv.Error:  # the wrong separator makes one huge cell of a wide row
            return 0
        if separator == " ":  # spaces also stand between words, so only numbers count
            rows = [row for row in rows if sum(map(is_number, row[:20])) > 1]
        return max(Counter(map(len, rows)).values(), default=0)

    scores = {separator: rows_alike(separator) for separator in "\t;,| "}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _without_blanks(name: str, records: list[list[str]], separator: str, notes: list[str]) -> Cells:
    rows, numbers = [], []
    for number, record in enumerate(records, 1):
        row = list(map(str.strip, record)) if separator else record
        if not all(map(_RULE.fullmatch, filter(None, row))):
            rows.append(row)
            numbers.append(number)
    return Cells(name, rows, numbers, separator, notes)


def _workbook(content: bytes, name: str, sheet: str | None) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            _check_size(name, sum(part.file_size for part in parts), MAX_BYTES, "unpacked bytes")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        visible = [
            each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible
        ]
        grids = {}
        for title in visible if sheet is None else [sheet]:
            page = book.get_sheet_by_name(title, load_merged_cells=False)
            _check_size(name, page.total_height * page.total_width, MAX_CELLS, "cells")
            grids[title] = page.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} cannot be opened as a workbook: {error}.") from None

    filled = [title for title, grid in grids.items() if grid]
    tables = [title for title in filled if _holds_numbers(grids[title])] or filled
    if len(tables) > 1:
        raise InputError(
            f"{name} has several sheets: {', '.join(map(repr, tables))}. Choose one with --sheet."
        )
    records = [list(map(_as_text, row)) for title in tables for row in grids[title]]
    notes = [f"Read the sheet {tables[0]!r}, the only one with numbers."] if len(filled) > 1 else []
    return _without_blanks(name, records, "", notes)


def _holds_numbers(grid: list[list[Any]]) -> bool:
    return sum(any(type(cell) in (int, float) for cell in row) for row in grid[:100]) > 1


def _as_text(cell: Any) -> str:
    if type(cell) in (int, float):
        return Stored(repr(cell).removesuffix(".0"))
    return str(cell).strip()
