"""Numbers as people type them: 1,5 and 1.234,5 and −３ and 12% and $1,200."""

import re
import unicodedata
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress

import numpy as np
from pydantic_core import SchemaValidator, core_schema

from lab.core.arrays import Array

_MISSING_WORDS = ["NA", "N/A", "N.A.", "NaN", "NULL", "None", "<NA>", "#N/A"]
_FORMULA_ERRORS = ["#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
MISSING = frozenset(
    ["", "-", "--", "–", "—", "−", ".", "..", "?", *_FORMULA_ERRORS]
    + [form for word in _MISSING_WORDS for form in (word, word.lower(), word.upper())]
)
_JSON_NUMBERS = SchemaValidator(
    core_schema.list_schema(core_schema.float_schema(strict=True), fail_fast=True)
)
_PLAIN_MARKS = str.maketrans("−–‐’", "---'", "$€£¥\u200b\u200e\ufeff")
_OWED = re.compile(r"[$€£¥] ?\((.+)\)|\(([$€£¥].+|.+[$€£¥])\)")  # an accountant's minus sign
_DATE_OR_RANGE = re.compile(r"\d[\d.,]*(( ?- ?\d[\d.,]*)+|\+)|\d\d?\.\d\d?\.\d{2,4}")
_WITH_UNIT = re.compile(
    r"(.*\d) ?([kcmnμ]?m[23]?|[kmμ]?g|[mcd]?[lL]|lbs?|oz|ft|km/h|mph|m?s|sec|min|°[CF]?|k?cal"
    r"|k?W|USD|EUR|GBP|CHF|JPY|kr|[千万億]?円|人|歳|点|個|回|秒)"
)


def _grammar(point: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)? ?%?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


class Stored(str):
    """The text of a cell that a workbook holds as a number. No decimal mark applies to it."""

    def strip(self, chars: str | None = None) -> str:
        return self


def plain(cell: str) -> str:
    """The cell without full-width forms, typographic signs and currency symbols."""
    if cell.isascii() and "$" not in cell:
        return cell
    # NFKC would turn 10² into 102 and ① into 1.
    if any(character.isdigit() and not character.isdecimal() for character in cell):
        return cell
    text = unicodedata.normalize("NFKC", cell)
    if owed := _OWED.fullmatch(text):
        text = f"-{owed[1] or owed[2]}"
    return text.translate(_PLAIN_MARKS).strip()


def unit_of(cell: str) -> tuple[str, str] | None:
    """The number and the unit of a cell such as "170 cm"."""
    match = _WITH_UNIT.fullmatch(unicodedata.normalize("NFKC", cell))
    if match and is_number(number := cell[: match.end(1)]):
        return number, match[2]
    return None


def without_units(cells: Sequence[str], missing: Set[str]) -> tuple[Sequence[str], list[str]]:
    """A column in which every cell has a unit, as bare numbers, and its units."""
    bare, units = [], set()
    for cell in cells:
        if cell in missing:
            bare.append(cell)
        elif measure := unit_of(cell):
            bare.append(measure[0])
            units.add(measure[1])
        else:
            return cells, []
    return bare, sorted(units)


def mixed_scales(cells: Sequence[str], values: Array) -> list[str]:
    """Cells that cannot share a column: $5 and €5, or 25% and 30, which may mean 30%."""
    text = unicodedata.normalize("NFKC", "".join(cells))
    if "%" not in text and sum(sign in text for sign in "$€£¥") < 2:
        return []
    examples: dict[str, str] = {}
    for cell, value in zip(cells, values, strict=True):
        sign = re.search("[%$€£¥]", unicodedata.normalize("NFKC", cell))
        if abs(value) > 1 or (sign and value == value):
            examples.setdefault(sign[0] if sign else "", cell)
    return list(examples.values()) if len(examples) > 1 else []


def to_number(cell: str, decimal: str) -> float | None:
    """The cell's value, NaN if it is missing, and None if it is not a number."""
    if cell in MISSING:
        return np.nan
    if isinstance(cell, Stored):
        return float(cell)
    if cell[0].isalpha():
        return np.inf if cell.lower() in ("inf", "infinity") else None
    text = plain(cell)
    if not _GRAMMARS[decimal].fullmatch(text):
        return None
    digits = re.sub(r"[, '%]" if decimal == "." else r"[. '%]", "", text).replace(",", ".")
    return float(digits) / 100 if text.endswith("%") else float(digits)


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which the cell is a number: ".", ",", both or neither."""
    text = plain(cell)
    return "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(text))


def is_number(cell: str) -> bool:
    return bool(marks_that_fit(cell))


def is_date_or_range(cell: str) -> bool:
    return bool(_DATE_OR_RANGE.fullmatch(cell))


def is_word(cell: str) -> bool:
    """Text, as opposed to a number, a mistyped number such as 12..5, or a missing value."""
    if cell in MISSING or is_number(cell):
        return False
    return not re.fullmatch(r"[-+\d., ]+", cell) or is_date_or_range(cell)


def decimal_clues(cells: Iterable[str]) -> tuple[str | None, str | None]:
    """The mark of the first clear cell or, failing that, a doubtful cell such as 1,234."""
    doubtful = None
    for cell in cells:
        if not (cell[:1].isalpha() or cell.isdecimal() or isinstance(cell, Stored)):
            marks = marks_that_fit(cell.strip())
            if len(marks) == 1:
                return marks, None
            if marks and doubtful is None and re.search("[.,]", plain(cell)):
                doubtful = cell.strip()
    return None, doubtful


def plain_numbers(text: str, decimal: str) -> Array | None:
    """The values of cells joined by NUL, if a library can read them all as they stand."""
    if "_" in text or ("." if decimal == "," else ",") in text:  # 2020_01 would be 202001
        return None
    if decimal == ",":
        text = text.replace(",", ".")
    with suppress(ValueError):  # most numbers are valid JSON, which is read far faster
        values = _JSON_NUMBERS.validate_json("[" + text.replace("\0", ",") + "]")
        if values:
            return np.fromiter(values, float, len(values))
    with suppress(ValueError):
        return np.array([np.nan if cell in MISSING else float(cell) for cell in text.split("\0")])
    return None


def to_numbers(
    cells: Sequence[str], decimal: str, missing: Set[str] = MISSING
) -> tuple[Array, list[int]]:
    """The values, NaN where there is none, and the rows of the cells that are not numbers."""
    values = [np.nan if cell in missing else to_number(cell, decimal) for cell in cells]
    return np.array(values, float), [row for row, value in enumerate(values) if value is None]
