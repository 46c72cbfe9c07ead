"""The way back to Canvas or Moodle: totals in their own export, and feedback under their names."""

import codecs
import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.classroom.assignment import Assignment
from lab.classroom.downloads.entries import Entry
from lab.classroom.downloads.names import stamp_on
from lab.classroom.downloads.points import Total
from lab.classroom.downloads.roll import Roll, Sign, agreed
from lab.classroom.downloads.standing import Standing
from lab.classroom.setting import roster
from lab.classroom.setting.key import Record
from lab.classroom.setting.roster import Row, folded, plain
from lab.core.errors import InputError, listed
from lab.data.reader.cells import read_bytes
from lab.report.folder import Draft

RETURNED, FILLED = "feedback.zip", "filled-"
MAX_BYTES = 50_000_000
_AS_IT_CAME = "Give the CSV file as Canvas or Moodle exports it, without saving it again."
_NOT_TO_BE_MARKED = ("EX", "N/A")  # in Canvas: excused, and not assigned
# Canvas writes `Title (123)`, and Moodle's gradebook `Assignment: Title (Real)`.
_ASSIGNMENT_HEADING = re.compile(r"^(?:\w+: (?=.*\(real\)))?(.*)\((?:\d+|real)\)\s*$")


def returned_name(entry: Entry) -> str:
    """Both systems hand a file back to the student whose stamp it bears."""
    return f"{entry.stamp}_feedback.html" if entry.stamp else Path(entry.page).name


@dataclass(frozen=True)
class Export:
    """A file of grades from the course page. Every cell but the totals goes back as it came."""

    path: Path
    rows: list[Row]
    column: int  # for the totals
    maximum: str  # of that column, as the file writes it. It is empty if the file does not say
    separator: str
    encoding: str

    def fill(self, standing: Standing, records: Sequence[Record], draft: Draft) -> list[str]:
        """Writes the filled copy, and says what was done."""
        totals = self._totals_by_row(standing, records)
        if not totals:
            raise InputError(f"No row of {self.path} bears the id or name of a student here.")
        maximum = _number(self.maximum) or standing.students[0].max_score
        found = {total.entry.student for total in totals.values()}
        lost = [each.entry.student for each in standing.marked if each.entry.student not in found]
        cases = {f"Not in {self.path}": lost} | self._enter(totals, maximum, standing)

        name = f"{FILLED}{self.path.stem}.csv"
        with (draft.path / name).open("w", encoding=self.encoding, newline="") as file:
            csv.writer(file, delimiter=self.separator).writerows(self.rows)
        return [
            f"To import: {draft.folder / name}. The totals are under "
            f"{self.rows[0][self.column]!r}, out of {maximum:g}.",
            *(f"{case}: {listed(students, 50)}." for case, students in cases.items() if students),
        ]

    def _enter(
        self, totals: Mapping[int, Total], maximum: float, standing: Standing
    ) -> dict[str, list[str]]:
        """Put the totals in their rows. Returns the students whose cases call for a remark."""
        _, *body = self.rows
        ours = standing.students[0].max_score
        # Moodle skips a row that is above the maximum, without a word.
        ceiling = maximum if _worksheets_maximum(self.rows, self.column) else math.inf
        cases = defaultdict[str, list[str]](list)
        for place, total in totals.items():
            row, student = body[place], total.entry.student
            grade, score = row[self.column].strip(" -"), round(total.score / ours * maximum, 2)
            is_marked = total.entry.has_work or total.given.numbers
            if grade in _NOT_TO_BE_MARKED or (grade and not is_marked):
                continue
            if not is_marked and (total.entry.submission or standing.nobodys):
                cases["Left empty, since they may have handed in work"].append(student)
                continue
            if score > ceiling:
                score = ceiling
                cases["Given the maximum, since Moodle takes no more"].append(student)
            if grade and _number(grade) != score:
                cases["Given another grade than the export had"].append(student)
            row[self.column] = f"{score:.2f}".replace(".", "," if "," in self.maximum else ".")
        return cases

    def _totals_by_row(self, standing: Standing, records: Sequence[Record]) -> dict[int, Total]:
        """Each student gets the row that fits them best, unless another fits them as well."""
        heading, *body = self.rows
        totals = {total.entry.student: total for total in standing.students}
        roll = Roll(records or [Record(id_, "", id_, [], [], {}) for id_ in totals])
        stamps = {id_: stamp_on(f"{total.entry.stamp}_") for id_, total in totals.items()}
        stamped = {each.participant or each.user: {id_} for id_, each in stamps.items() if each}
        claims = defaultdict[str, list[tuple[int, int]]](list)
        for place, row in enumerate(body):
            signs = _signs_of_student(heading, row, roll, stamped)
            if student := agreed(signs):
                claims[student].append((len(signs), place))
        rows = {}
        for student, fits in claims.items():
            (best, place), *others = sorted(fits, reverse=True)
            if not others or others[0][0] < best:
                rows[place] = totals[student]
        return rows


def _signs_of_student(
    heading: Row, row: Row, roll: Roll, stamped: Mapping[str, Sign]
) -> list[Sign]:
    """Those who fit each of a row's ids, as the key or the download knows them, and its name."""
    names = roster.name_columns(heading)
    by_id = [roll.with_id(row[at]) for at in roster.id_columns(heading)]
    # The number in a stamp is Canvas's `ID`, or ends Moodle's `Participant 4711`.
    numbers = [row[at] for at, cell in enumerate(heading) if plain(cell) in ("id", "identifier")]
    by_id += [stamped.get(re.sub(r"^\D+", "", number), set()) for number in numbers if number]
    by_id = list(filter(None, by_id))
    if not (named := roll.called(roster.name_in(row, names))):
        return by_id
    # Canvas's own number for one student may be the roster's id of another.
    return [named, *([each for each in by_id if each & named] or by_id)]


def _number(text: str) -> float:
    return float(text.replace(",", ".")) if re.fullmatch(r"\s*\d+([.,]\d+)?\s*", text) else 0


def read_export(path: Path, assignment: Assignment, column: str | None) -> Export:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES:,} bytes.")
    content = read_bytes(path)
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    try:
        text = content.decode(encoding)
        separator = max(",;\t", key=text.partition("\n")[0].count)
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    except (UnicodeError, csv.Error):
        raise InputError(f"{path} is not CSV text in UTF-8. {_AS_IT_CAME}") from None
    if not rows or not (roster.id_columns(rows[0]) or roster.name_columns(rows[0])):
        raise InputError(
            f"The first row of {path} has no heading for an id or a name. {_AS_IT_CAME}"
        )

    width = len(rows[0])
    rows = [row + [""] * (width - len(row)) for row in rows if row]
    possible = next((row for row in rows[1:4] if "pointspossible" in map(plain, row)), None)
    place = _column_for(rows[0], [column] if column else ["Grade", assignment.title])
    if place is None and possible and not column:
        # Canvas asks, on import, which assignment a new column is.
        place = width
        for row in rows:
            row.insert(place, "")
        rows[0][place], possible[place] = assignment.title, f"{assignment.total:.2f}"
    if place is None:
        raise InputError(
            f"{path} has no column {column or assignment.title!r} for the totals. "
            f"With --fill-column, choose one of {listed(map(repr, rows[0]), 50)}."
        )
    maximum = possible[place] if possible else _worksheets_maximum(rows, place)
    return Export(path, rows, place, maximum, separator, encoding)


def _column_for(heading: Row, titles: Sequence[str]) -> int | None:
    """The column that bears the first of these titles that any does."""
    names = [(plain(cell), plain(_ASSIGNMENT_HEADING.sub(r"\1", folded(cell)))) for cell in heading]
    for title in titles:
        fitting = [at for at, each in enumerate(names) if plain(title) in each]
        if len(fitting) > 1:
            choices = listed(repr(heading[at]) for at in fitting)
            raise InputError(f"The totals could go under {choices}. Choose with --fill-column.")
        if fitting:
            return fitting[0]
    return None


def _worksheets_maximum(rows: list[Row], column: int) -> str:
    """Moodle repeats it on every row. In any language, it stands next to the grade."""
    heading, *body = rows
    labelled = _column_for(heading, ["Maximum Grade"])
    stated = {roster.cell_at(row, labelled or column + 1).strip() for row in body} - {""}
    maximum = stated.pop() if len(stated) == 1 and _number(min(stated)) else ""
    if labelled and not maximum:
        raise InputError(f"The export's rows give no one number as the maximum. {_AS_IT_CAME}")
    has_participants = any(re.fullmatch(r"\D{3,}\d+", row[0]) for row in body)
    return maximum if labelled or has_participants else ""
