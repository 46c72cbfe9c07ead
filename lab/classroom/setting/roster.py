"""The class list, and a safe folder name for each id."""

import hashlib
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from lab.core.errors import InputError, unknown
from lab.data.reader import read_cells

MAX_STUDENTS = 20_000
_EMAIL_HEADING = r"e?mail(add?resse?)?|メールアドレス"
# Headings without case, spaces or punctuation. An earlier kind is a better id than a later one.
_ID_HEADINGS = (
    r"(student|sis|sisuser|matric|matriculation|candidate)(id|no|nr|number)|sid|idnumber"
    r"|学籍番号|学生番号|学生証番号|学生id|学号|matrikel(nummer|nr)?",
    r"ids?|identifier|userid|netid|uid|username|(sis)?login(id)?|出席番号",
    rf"students?|{_EMAIL_HEADING}",
)
_NAME_HEADING = (
    r"(full|student|first|last|given|family|sur|vor|nach)?names?|student|(学生)?氏名|名前|姓|名"
)
_CANVAS_SETTING = re.compile(r"pointspossible|muted|manualposting.*")
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)

type Row = list[str]


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()  # the roster's other ids, such as an email address


def read_roster(
    path: str | Path,
    id_column: str | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
) -> list[Student]:
    """A table with an id column, or a plain list of ids. Ids stay as typed."""
    cells = read_cells(path, sheet=sheet, encoding=encoding)
    if len(cells.rows) > MAX_STUDENTS:
        raise InputError(f"{cells.name} has more rows than the limit of {MAX_STUDENTS:,} students.")
    top, heading, candidates = _heading(cells.rows, cells.name, id_column)
    body = dict(zip(cells.row_numbers[top:], cells.rows[top:], strict=True))
    rows = _students_rows(body, heading, candidates[0])
    if not rows:
        raise InputError(f"{cells.name} lists no students.")
    filled = (at for at in candidates if any(cell_at(row, at) for row in rows.values()))
    column = next(filled, candidates[0])
    _require_distinct_ids(rows, heading, column, cells.name)

    names = [at for at in name_columns(heading) if at != column]
    others = [at for at in id_columns(heading) if at != column]
    return [
        Student(row[column], name_in(row, names), tuple(filter(None, cells_at(row, others))))
        for row in rows.values()
    ]


def _require_distinct_ids(rows: dict[int, Row], heading: Row, column: int, file: str) -> None:
    seen: dict[str, int] = {}
    for number, row in rows.items():
        id_ = cell_at(row, column)
        if not id_:
            full = [at for at in id_columns(heading) if all(cell_at(r, at) for r in rows.values())]
            instead = f', or give --id-column "{heading[full[0]]}"' if full else ""
            raise InputError(f"{file}, row {number}: the id is empty. Fill it in{instead}.")
        if id_ in seen:
            raise InputError(
                f"{file}, rows {seen[id_]} and {number}: the id {id_!r} appears twice. "
                "Remove one, or give each student an id of their own."
            )
        seen[id_] = number


def _heading(rows: list[Row], file: str, id_column: str | None) -> tuple[int, Row, list[int]]:
    """The first student's place among the rows, the headings, and the columns that may be ids."""
    wanted = list(_ID_HEADINGS)
    if id_column:
        is_email = re.fullmatch(_EMAIL_HEADING, plain(id_column))
        wanted = [re.escape(plain(id_column)), *([_EMAIL_HEADING] if is_email else [])]
    for pattern in wanted:
        for place, row in enumerate(rows[:20]):
            if found := _columns(row, pattern):
                return place + 1, row, found if id_column else found + id_columns(row)

    widest = max(rows[:20], key=lambda row: sum(map(bool, row)), default=[])
    if id_column:
        raise unknown("roster column", id_column, widest)
    filled = {at for row in rows for at, cell in enumerate(row) if cell}
    if len(filled) > 1:
        raise InputError(
            f"{file} has no column headed `id`, so the ids could be in any of "
            f"{', '.join(map(repr, widest[:8]))}. Add that heading, or give --id-column."
        )
    top = 1 if rows and name_columns(rows[0]) else 0
    return top, rows[0] if top else [], [min(filled, default=0)]


def _students_rows(body: dict[int, Row], heading: Row, id_column: int) -> dict[int, Row]:
    """Without a repeated heading, a last row of totals, and what Canvas adds to an export."""
    names = [at for at in name_columns(heading) if at != id_column]
    last = max(body, default=0)
    from_canvas = any(map(_is_canvas_setting, body.values())) or "SIS Login ID" in heading

    def is_student(number: int, row: Row) -> bool:
        id_, name = cell_at(row, id_column), plain(name_in(row, names))
        is_total = number == last and plain(id_) in ("total", "合計") and not name
        is_dummy = name in ("studenttest", "teststudent") and (from_canvas or not id_)
        return not (row == heading or is_total or is_dummy or _is_canvas_setting(row))

    return {number: row for number, row in body.items() if is_student(number, row)}


def _is_canvas_setting(row: Row) -> bool:
    return any(_CANVAS_SETTING.fullmatch(plain(cell)) for cell in row)


def id_columns(heading: Row) -> list[int]:
    """The best first. Canvas's `Student` is left out, since it holds names."""
    found = [at for pattern in _ID_HEADINGS for at in _columns(heading, pattern)]
    return [at for at in found if at not in name_columns(heading)]


def name_columns(heading: Row) -> list[int]:
    return _columns(heading, _NAME_HEADING)


def _columns(heading: Row, pattern: str) -> list[int]:
    return [at for at, cell in enumerate(heading) if re.fullmatch(pattern, plain(cell))]


def cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def cells_at(row: Row, columns: list[int]) -> list[str]:
    return [cell_at(row, column) for column in columns]


def name_in(row: Row, columns: list[int]) -> str:
    return " ".join(" ".join(cells_at(row, columns)).split())


def plain(heading: str) -> str:
    """Without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", folded(heading))


def folded(name: str) -> str:
    """The form in which Windows and macOS would take two names for one."""
    return unicodedata.normalize("NFKC", name).casefold()


def folder_name(id_: str, taken: Collection[str]) -> str:
    """The id itself where every system allows that. `taken` holds the `folded` names in use."""
    safe = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", id_)).strip("_-")[:48]
    if safe == id_ and folded(safe) not in taken and not _RESERVED_ON_WINDOWS.fullmatch(safe):
        return safe
    digest = hashlib.sha256(id_.encode(errors="surrogatepass")).hexdigest()
    name = f"{safe or 'student'}-{digest[:8]}"
    return name if folded(name) not in taken else f"{safe or 'student'}-{digest[:32]}"
