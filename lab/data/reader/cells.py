"""A file as rows of text, exactly as typed: no cell is a number or a header yet."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, unknown
from lab.data.reader.numbers import Stored, is_number
from lab.data.reader.question import Choice, Question

MAX_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252"]
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_FIRST_LINES = re.compile(r"(?:[^\r\n]*[\r\n]+){0,60}[^\r\n]*")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_BLANK = re.compile(r"\s*+(?:(?::?-{2,}+:?|```\w*+)\s*+)*+")  # or one of Markdown's rules

Row = tuple[int, list[str]]  # its number, as a spreadsheet counts, and its cells


@dataclass(frozen=True)
class Source:
    """The rows that hold something. They come once, in turn, since a file may be large."""

    name: str
    rows: Iterator[Row]
    separator: str  # none in a workbook
    notes: list[str]


@dataclass(frozen=True)
class Cells:
    """All the rows that hold something. Cells are trimmed, and rows may differ in length."""

    name: str
    rows: list[list[str]]
    row_numbers: list[int]
    separator: str = ""
    notes: list[str] = field(default_factory=list)


def read_cells(path: str | Path, *, sheet: str | None = None, encoding: str | None = None) -> Cells:
    """The cells of a CSV, TSV or workbook as text, so that an id such as 007 stays as typed."""
    source = open_table(read_bytes(path), Path(path).name, sheet=sheet, encoding=encoding)
    rows = {number: trimmed(cells) for number, cells in source.rows}
    return Cells(source.name, list(rows.values()), list(rows), source.separator, source.notes)


def trimmed(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def read_bytes(path: str | Path) -> bytes:
    file = Path(path).expanduser()
    try:
        _check_size(file.name, file.stat().st_size, MAX_BYTES, "bytes")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def open_table(
    content: bytes, name: str, *, sheet: str | None = None, encoding: str | None = None
) -> Source:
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
    return Source(name, _split(text, separator, name), separator, notes)


def _check_size(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} holds {size:,} {unit}, past the limit of {limit:,}. "
            "Load it yourself, and give the array to lab.pca."
        )


def _decode(content: bytes, name: str, encoding: str | None) -> tuple[str, list[str]]:
    used = encoding or _find_encoding(content)
    try:
        text = content.decode(used).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} is not a workbook, and cannot be read as text in {used}: {error}. "
            "Save it as CSV in UTF-8, or name its encoding with --encoding."
        ) from None
    if "\0" in text:
        raise InputError(f"{name} is neither a workbook nor text. Save it as CSV in UTF-8.")
    if encoding or used.startswith("utf"):
        return text, []
    return text, [f"The text was read as {used}. If names look wrong, give --encoding."]


def _find_encoding(content: bytes) -> str:
    """Lines of plain digits would drown the evidence, so the detector sees only the others."""
    if content.isascii() and b"\0" not in content:
        return "utf-8"
    import chardet

    lines = content.splitlines(keepends=True)
    evidence = b"".join(line for line in lines if not line.isascii() or b"\0" in line)
    found = chardet.detect(evidence, include_encodings=ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _parse(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each row. The separator " " stands for any run of spaces and tabs."""
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    elif '"' not in text:  # with no quotes there is nothing to parse, and this takes half the time
        return (line.rstrip("\n").split(separator) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _split(text: str, separator: str, name: str) -> Iterator[Row]:
    has_quotes = '"' in text
    number = 0
    try:
        for number, cells in enumerate(_parse(text, separator, strict=True), 1):
            if has_quotes and "\n" in "".join(cells) and _swallows_rows(cells, separator):
                raise InputError(
                    f"{name}, row {number}: a quotation mark opens here and closes on a later "
                    "line, so that rows of numbers fall inside one cell. Remove the marks."
                )
            if not _is_blank(cells):
                yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: a quotation mark is unmatched, or this is not a table "
            f"({error})."
        ) from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines, unquoted, would make rows with numbers in like places."""
    lines = separator.join(cells).splitlines()
    first, last = (
        [is_number(cell.strip()) for cell in line.split(separator)]
        for line in (lines[0], lines[-1])
    )
    return len(first) == len(cells) and first == last and any(first)


def _is_blank(cells: list[str]) -> bool:
    ends_in_a_digit = cells and cells[-1][-1:].isdigit()  # as most rows do, which is quick to see
    return not ends_in_a_digit and bool(_BLANK.fullmatch(" ".join(cells)))


def _find_separator(text: str) -> str:
    """The separator that gives the most rows of one width. A comma loses ties: see 1,5;2,5."""
    head = match[0] if (match := _FIRST_LINES.match(text, 0, 1_000_000)) else ""

    def rows_alike(separator: str) -> int:
        try:
            rows = [row for row in _parse(head, separator) if len(row) > 1]
        except csv.Error:  # the wrong separator makes one huge cell of a wide row
            return 0
        if separator == " ":  # spaces also stand between words, so only numbers count
            rows = [row for row in rows if sum(map(is_number, row[:20])) > 1]
        if separator == "\t":  # a tab may be only one of the gaps between numbers
            rows = [row for row in rows if not any(map(_is_several_numbers, row[:20]))]
        return max(Counter(map(len, rows)).values(), default=0)

    scores = {separator: rows_alike(separator) for separator in "\t;,| "}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _is_several_numbers(cell: str) -> bool:
    parts = cell.split()
    return len(parts) > 1 and all(map(is_number, parts)) and not is_number(cell.strip())


def _workbook(content: bytes, name: str, sheet: str | None) -> Source:
    grids = {title: grid for title, grid in _grids(content, name, sheet) if grid}
    tables = [title for title, grid in grids.items() if _holds_numbers(grid)] or list(grids)
    if len(tables) > 1:
        choices = (Choice(f"Read {title!r}", {"sheet": title}) for title in tables)
        raise Question(f"{name} has several sheets. Which holds the table?", *choices)
    records = (list(map(_as_text, row)) for title in tables for row in grids[title])
    notes = [f"Read the sheet {tables[0]!r}, the only one with numbers."] if len(grids) > 1 else []
    return Source(name, (row for row in enumerate(records, 1) if not _is_blank(row[1])), "", notes)


def _grids(content: bytes, name: str, sheet: str | None) -> Iterator[tuple[str, list[list[Any]]]]:
    """The title and the cells of this sheet, or else of each one that is not hidden."""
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
        for title in visible if sheet is None else [sheet]:
            page = book.get_sheet_by_name(title, load_merged_cells=False)
            _check_size(name, page.total_height * page.total_width, MAX_CELLS, "cells")
            yield title, page.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} cannot be opened as a workbook: {error}.") from None


def _holds_numbers(grid: list[list[Any]]) -> bool:
    return sum(any(type(cell) in (int, float) for cell in row) for row in grid[:100]) > 1


def _as_text(cell: Any) -> str:
    if type(cell) in (int, float):
        return Stored(repr(cell).removesuffix(".0"))
    return str(cell).strip()
