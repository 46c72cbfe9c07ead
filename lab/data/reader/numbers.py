"""Numbers as people type them: 1,5 and 1.234,5 and −３ and 12% and $1,200 and 170 cm."""

import re
import unicodedata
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
UNITS = (
    r"[kcmnμµ]?m[23²³]?|[kmμµ]?g|[mcd]?[lL]|lbs?|oz|ft|km/h|mph|m?s|sec|min|°[CF]?|k?cal|k?W"
    r"|USD|EUR|GBP|CHF|JPY|kr|[千万億]?円|[人歳点個回秒%$€£¥]"
)
_DATE_OR_RANGE = re.compile(r"\d[\d.,]*(( ?- ?\d[\d.,]*)+|\+)|\d\d?\.\d\d?\.\d{2,4}")
_SIGNS = str.maketrans("−–‐’", "---'", "\u200b\u200e\ufeff")
_WITH_UNIT = re.compile(rf"(.*\d) ?({UNITS})")
_JSON = SchemaValidator(
    core_schema.list_schema(core_schema.float_schema(strict=True), fail_fast=True)
)


def _grammar(point: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def as_cell(value: object) -> str:
    """A stored value as text. 1.234 is written 1.2340, which no reader takes for thousands."""
    text = str(value).replace("\0", "").strip()
    if type(value) is not float:
        return text
    return text + "0" if re.fullmatch(r"-?\d+\.\d{3}", text) else text.removesuffix(".0")


def split_unit(cell: str) -> tuple[str, str]:
    """The digits in plain characters, and the unit, currency or % that stands beside them."""
    if not re.search(r"\d[²³¹⁰-⁹]|[①-⑳]", cell):  # NFKC would turn 10² into 102 and ① into 1
        cell = unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip()
    if currency := re.search("[$€£¥]", cell):
        amount = cell.replace(currency[0], "", 1).strip()
        is_owed = amount.startswith("(") and amount.endswith(")")  # an accountant's minus sign
        return f"-{amount[1:-1].strip()}" if is_owed else amount, currency[0]
    measure = _WITH_UNIT.fullmatch(cell)
    return (measure[1], measure[2]) if measure else (cell, "")


def to_number(cell: str, decimal: str) -> float | None:
    """The cell's value, NaN if it is missing, and None if it is not a number."""
    if cell in MISSING:
        return np.nan
    digits, unit = (cell, "") if cell[0].isalpha() else split_unit(cell)
    if not _GRAMMARS[decimal].fullmatch(digits):
        return None
    value = float(re.sub("[, ']" if decimal == "." else "[. ']", "", digits).replace(",", "."))
    return value / 100 if unit == "%" else value


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which the cell is a number: ".", ",", both or neither."""
    digits = "" if cell[:1].isalpha() else split_unit(cell)[0]
    return "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(digits))


def is_number(cell: str) -> bool:
    return bool(marks_that_fit(cell))


def is_word(cell: str) -> bool:
    """Text, as opposed to a number, a mistyped number such as 12..5, or a missing value."""
    if cell in MISSING or is_number(cell):
        return False
    return not re.fullmatch(r"[-+\d., ]+", cell) or bool(_DATE_OR_RANGE.fullmatch(cell))


def json_numbers(text: str) -> Array:
    """Most numbers are valid JSON, which is read far faster. Raises ValueError for any other."""
    try:
        values = _JSON.validate_json(f"[{text}]")
    except ValueError:
        cells = ["NaN" if cell in MISSING else cell for cell in text.split(",")]
        values = _JSON.validate_json(f"[{','.join(cells)}]")
    return np.fromiter(values, float, len(values))


def plain_numbers(text: str, decimal: str) -> Array | None:
    """The values of cells joined by NUL, if a library can read them all as they stand."""
    if "_" in text or ("." if decimal == "," else ",") in text:  # 2020_01 would be 202001
        return None
    text = text.replace(",", ".")
    with suppress(ValueError):
        if len(values := json_numbers(text.replace("\0", ","))):
            return values
    with suppress(ValueError):
        return np.array([np.nan if cell in MISSING else float(cell) for cell in text.split("\0")])
    return None
