"""A file as rows of text, exactly as typed: no cell is a number or a header yet."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.core.errors import InputError, unknown
from lab.data.reader.numbers import as_cell, is_number
from lab.data.reader.question import Choice, Question

MAX_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252"]
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_BLANK = re.compile(r"\s*+(?:(?::?-{2,}+:?|```\w*+)\s*+)*+")  # or one of Markdown's rules

type Row = tuple[int, list[str]]  # its number, as a spreadsheet counts, and its cells


@dataclass(frozen=True)
class Source:
    name: str
    rows: Iterator[Row]  # those that hold something; once, in turn, since a file may be large
    notes: list[str]
    separator: str = ""  # none in a workbook
    lines: Sequence[str] = ()  # of a text file


def read_bytes(path: str | Path) -> bytes:
    file = Path(path).expanduser()
    try:
        _check_size(file.name, file.stat().st_size, MAX_BYTES, "bytes")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def open_table(content: bytes, name: str, sheet: str | None, encoding: str | None) -> Source:
    _check_size(name, len(content), MAX_BYTES, "bytes")
    if content.startswith(_WORKBOOK_MARKS):
        return _workbook(content, name, sheet)
    if sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheet {sheet!r}.")
    used = encoding or find_encoding(content)
    text = _decode(content, name, used)
    note = f"The text was read as {used}. If names look wrong, give --encoding."
    notes = [] if encoding or used.startswith("utf") else [note]
    lines = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")
    if declared := _SEPARATOR_LINE.fullmatch(lines[0]):
        lines[0] = ""
    separator = declared[1] if declared else _find_separator(lines)
    if len(text) > MAX_CELLS:
        _check_size(name, text.count(separator) + len(lines), MAX_CELLS, "cells")
    return Source(name, _rows(lines, separator, name), notes, separator, lines)


def _check_size(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        advice = "Load it yourself, and give the array to lab.pca."
        raise InputError(f"{name} holds {size:,} {unit}, past the limit of {limit:,}. {advice}")


def find_encoding(content: bytes) -> str:
    """Lines of plain digits would drown the evidence, so the detector sees only the others."""
    if content.isascii() and b"\0" not in content:
        return "utf-8"
    import chardet

    lines = content.splitlines(keepends=True)
    evidence = b"".join(line for line in lines if not line.isascii() or b"\0" in line)
    found = chardet.detect(evidence, include_encodings=ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _decode(content: bytes, name: str, encoding: str) -> str:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} is not a workbook, and cannot be read as text in {encoding}: {error}. "
            "Save it as CSV in UTF-8, or name its encoding with --encoding."
        ) from None
    if "\0" in text:
        raise InputError(f"{name} is neither a workbook nor text. Save it as CSV in UTF-8.")
    return text


def _parse(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    """The cells of each row. The separator " " stands for any run of spaces and tabs."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(lines: list[str], separator: str, name: str) -> Iterator[Row]:
    edge = f"[{re.escape(separator)}\n]"
    swallowed_number = re.compile(rf"{edge} ?-?\d[\d.,]*{edge}")  # as between two ditto marks
    number = 0
    try:
        for number, cells in enumerate(_parse(lines, separator, strict=True), 1):
            text = " ".join(cells)
            if "\n" in text and any("\n" in c and swallowed_number.search(c) for c in cells):
                raise InputError(
                    f"{name}, row {number}: a quotation mark opens here and closes on a later "
                    "line, so that rows of numbers fall inside one cell. Remove the marks."
                )
            if not _BLANK.fullmatch(text):
                yield number, cells
    except csv.Error as error:
        fault = f"a quotation mark is unmatched, or this is not a table ({error})"
        raise InputError(f"{name}, row {number + 1}: {fault}.") from None


def _find_separator(lines: list[str]) -> str:
    """The separator that gives the most rows of one width. A comma loses ties: see 1,5;2,5."""

    def rows_alike(separator: str) -> int:
        head = [line[:2000] for line in lines[:60]]
        rows = [row[:20] for row in _parse(head, separator, strict=False) if len(row) > 1]
        if separator == " ":  # spaces also stand between words, so only numbers count
            rows = [row for row in rows if sum(map(is_number, row)) > 1]
        if separator == "\t":  # a tab may be only one of the gaps between numbers
            rows = [row for row in rows if not any(map(_is_several_numbers, row))]
        return max(Counter(map(len, rows)).values(), default=0)

    best = max("\t;,| ", key=rows_alike)
    return best if rows_alike(best) else ","


def _is_several_numbers(cell: str) -> bool:
    parts = cell.split()
    return len(parts) > 1 and all(map(is_number, parts)) and not is_number(cell.strip())


def _workbook(content: bytes, name: str, sheet: str | None) -> Source:
    sheets = {title: rows for title, rows in _sheets(content, name, sheet) if rows}
    tables = [
        title
        for title, rows in sheets.items()
        if sum(any(map(is_number, cells)) for _, cells in rows[:100]) > 1
    ] or list(sheets)
    if len(tables) > 1:
        choices = (Choice(f"Read {title!r}", {"sheet": title}) for title in tables)
        raise Question(f"{name} has several sheets. Which holds the table?", *choices)
    notes = [f"Read the sheet {tables[0]!r}, the only one with numbers."] if len(sheets) > 1 else []
    return Source(name, iter(sheets[tables[0]] if tables else []), notes)


def _sheets(content: bytes, name: str, sheet: str | None) -> Iterator[tuple[str, list[Row]]]:
    """The title and the rows of this sheet, or else of each one that is not hidden."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            _check_size(name, sum(part.file_size for part in parts), MAX_BYTES, "unpacked bytes")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for title in visible if sheet is None else [sheet]:
            page = book.get_sheet_by_name(title, load_merged_cells=False)
            _check_size(name, page.total_height * page.total_width, MAX_CELLS, "cells")
            grid = (list(map(as_cell, row)) for row in page.to_python(skip_empty_area=False))
            yield title, [row for row in enumerate(grid, 1) if any(row[1])]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} cannot be opened as a workbook: {error}.") from None
