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
# Headings without case, spaces or punctuation. An earlier kind is a better id than a later one.
_ID_HEADINGS = (
    r"(student|sis|sisuser|matric|matriculation|candidate)(id|no|nr|number)|sid|idnumber"
    r"|学籍番号|学生番号|学生証番号|学生id|学号|matrikel(nummer|nr)?",
    r"ids?|identifier|userid|netid|uid|username|login(id)?|出席番号",
    r"students?|e?mail(address)?|メールアドレス",
)
_NAME_HEADING = (
    r"(full|student|first|last|given|family|sur|vor|nach)?names?|student|(学生)?氏名|名前|姓|名"
)
# The rows of a Canvas export that are nobody.
_NOT_STUDENTS = {"pointspossible", "manualposting", "studenttest", "teststudent"}
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""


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
    top, column, name_columns = _layout(cells.rows, cells.name, id_column)
    students: dict[str, Student] = {}
    seen: dict[str, int] = {}
    for row, number in zip(cells.rows[top:], cells.row_numbers[top:], strict=True):
        if top and row == cells.rows[top - 1]:
            continue  # the heading again, where two lists were joined
        id_, *names = (row[at] if at < len(row) else "" for at in (column, *name_columns))
        if number == cells.row_numbers[-1] and _plain(id_) in ("total", "合計") and not any(names):
            continue
        if not id_ and _NOT_STUDENTS.intersection(map(_plain, row)):
            continue
        if not id_:
            raise InputError(f"{cells.name}, row {number}: the id is empty. Fill it in.")
        if id_ in seen:
            raise InputError(
                f"{cells.name}, rows {seen[id_]} and {number}: the id {id_!r} appears twice. "
                "Remove one, or give each student an id of their own."
            )
        seen[id_], students[id_] = number, Student(id_, " ".join(" ".join(names).split()))
    if not students:
        raise InputError(f"{cells.name} lists no students.")
    return list(students.values())


def _layout(rows: list[list[str]], file: str, id_column: str | None) -> tuple[int, int, list[int]]:
    """The first student's row, the column of ids, and the columns of names."""
    head = [[_plain(cell) for cell in row] for row in rows[:20]]
    wanted = [re.escape(_plain(id_column))] if id_column else _ID_HEADINGS
    for pattern in wanted:
        for place, row in enumerate(head):
            if ids := [at for at, cell in enumerate(row) if re.fullmatch(pattern, cell)]:
                names = [at for at, cell in enumerate(row) if re.fullmatch(_NAME_HEADING, cell)]
                return place + 1, ids[0], [at for at in names if at != ids[0]]
    widest = max(rows[:20], key=lambda row: sum(map(bool, row)), default=[])
    if id_column:
        raise unknown("roster column", id_column, widest)
    filled = {at for row in rows for at, cell in enumerate(row) if cell}
    if len(filled) > 1:
        raise InputError(
            f"{file} has no column headed `id`, so the ids could be in any of "
            f"{', '.join(map(repr, widest[:8]))}. Add that heading, or give --id-column."
        )
    column = min(filled, default=0)
    return int(bool(head and re.fullmatch(_NAME_HEADING, head[0][column]))), column, []


def _plain(heading: str) -> str:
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
