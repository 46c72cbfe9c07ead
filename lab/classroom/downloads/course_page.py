"""The way back to Canvas or Moodle: totals in their own export, and feedback under their names."""

import codecs
import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.classroom.assignment import Assignment
from lab.classroom.downloads.entries import Entry
from lab.classroom.downloads.points import Total
from lab.classroom.downloads.roll import Roll, agreed, stamp_on
from lab.classroom.downloads.standing import Standing
from lab.classroom.setting import roster
from lab.classroom.setting.key import Record
from lab.classroom.setting.roster import Row, cell_at, plain
from lab.core.errors import InputError, listed, unknown
from lab.report.folder import Draft

RETURNED, FILLED = "feedback.zip", "filled-"
MAX_BYTES = 50_000_000
_MOODLES_MAXIMUM = "maximumgrade"
_NOT_TO_BE_MARKED = ("EX", "N/A")  # in Canvas: excused, and not assigned
# Canvas writes `Title (123)`, and Moodle's gradebook `Assignment: Title (Real)`.
_ASSIGNMENT_HEADING = re.compile(r"(?:\w+: )?(.*) \((?:\d+|Real)\)")


def returned_name(entry: Entry) -> str:
    """Both systems hand a file back to the student whose stamp it bears."""
    return f"{entry.stamp}_feedback.html" if entry.stamp else Path(entry.page).name


@dataclass(frozen=True)
class Export:
    """A file of grades from the course page. Every cell but the totals goes back as it came."""

    path: Path
    rows: list[Row]
    column: int  # for the totals
    is_new_column: bool
    separator: str
    encoding: str

    def fill(self, standing: Standing, records: Sequence[Record], draft: Draft) -> list[str]:
        """Writes the filled copy, and says what was done."""
        heading, *body = self.rows
        totals = self._totals_by_row(standing, records)
        if not totals:
            raise InputError(f"No row of {self.path} bears the id or name of a student here.")
        scaled_to, notes = set(), []
        for place, total in totals.items():
            row = body[place]
            # An absent student's zero must not cover a grade, or work that may be theirs.
            is_absent = not (total.entry.has_work or total.given.numbers)
            is_in_doubt = row[self.column].strip(" -") or standing.nobodys
            if row[self.column] in _NOT_TO_BE_MARKED or (is_absent and is_in_doubt):
                continue
            stated = self._stated_maximum(row, total)
            maximum = _number(stated) or total.max_score
            scaled_to |= {maximum} - {total.max_score}
            share = total.score / total.max_score
            if share > 1 and self._is_worksheet:  # Moodle skips such a row without a word
                share = 1
                notes.append(f"{total.entry.student} is given the maximum: Moodle takes no more.")
            score = f"{share * maximum:.2f}"
            row[self.column] = score.replace(".", ",") if "," in stated else score

        name = f"{FILLED}{self.path.stem}.csv"
        with (draft.path / name).open("w", encoding=self.encoding, newline="") as file:
            csv.writer(file, delimiter=self.separator).writerows(self.rows)
        where = f"{'a new' if self.is_new_column else 'the'} column {heading[self.column]!r}"
        notes.append(f"To import: {draft.folder / name}, with the totals in {where}.")
        if scaled_to:
            notes.append(f"They are scaled to that column's maximum, {max(scaled_to):g}.")
        found = {total.entry.student for total in totals.values()}
        if missing := [
            each.entry.student for each in standing.marked if each.entry.student not in found
        ]:
            notes.append(f"{self.path} has no row for these students: {listed(missing, 50)}.")
        return notes

    @property
    def _is_worksheet(self) -> bool:
        return _MOODLES_MAXIMUM in map(plain, self.rows[0])

    def _stated_maximum(self, row: Row, total: Total) -> str:
        """Moodle gives it on each row, and Canvas on one. A new Canvas column gets ours."""
        if self._is_worksheet:
            return row[[*map(plain, self.rows[0])].index(_MOODLES_MAXIMUM)]
        for setting in self.rows[1:4]:
            if plain(setting[0]) == "pointspossible":
                if self.is_new_column:
                    setting[self.column] = f"{total.max_score:.2f}"
                return setting[self.column]
        return ""

    def _totals_by_row(self, standing: Standing, records: Sequence[Record]) -> dict[int, Total]:
        """Each student gets the row that fits them best, unless another fits them as well."""
        heading, *body = self.rows
        totals = {total.entry.student: total for total in standing.students}
        roll = Roll(records or [Record(id_, "", id_, [], [], {}) for id_ in totals])
        stamped = {_id_in(total.entry.stamp): id_ for id_, total in totals.items()}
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
    heading: Row, row: Row, roll: Roll, stamped: Mapping[tuple[str, str], str]
) -> list[set[str]]:
    """Those who fit each of a row's ids, as the key or the download knows them, and its name."""
    names = roster.name_columns(heading)
    columns = [at for at in roster.id_columns(heading) if at not in names and row[at].strip()]
    ids = [(heading[at].strip(), row[at].strip()) for at in columns]
    by_id = list(filter(None, (roll.with_id(id_) for _, id_ in ids)))
    by_id += [{stamped[each]} for each in ids if each in stamped]
    if not (named := roll.called(roster.name_in(row, names))):
        return by_id
    # Canvas's own number for one student may be the roster's id of another.
    return [named, *([each for each in by_id if each & named] or by_id)]


def _id_in(text: str) -> tuple[str, str]:
    """The heading and the cell that go with a file's stamp in that system's export."""
    stamp = stamp_on(f"{text}_")
    if stamp and stamp.participant:
        return "Identifier", f"Participant {stamp.participant}"
    return "ID", stamp.user if stamp else ""


def _number(text: str) -> float:
    return float(text.replace(",", ".")) if re.fullmatch(r"\s*\d+([.,]\d+)?\s*", text) else 0


def read_export(path: Path, assignment: Assignment, column: str | None) -> Export:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES:,} bytes.")
    content = path.read_bytes()
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    advice = "Give the CSV file as Canvas or Moodle exports it, without saving it again."
    try:
        text = content.decode(encoding)
        separator = max(",;\t", key=text.partition("\n")[0].count)
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    except (UnicodeError, csv.Error):
        raise InputError(f"{path} is not CSV text in UTF-8. {advice}") from None
    if not rows or not (roster.id_columns(rows[0]) or roster.name_columns(rows[0])):
        raise InputError(f"The first row of {path} has no heading for an id or a name. {advice}")

    place = _column_for(assignment, rows, column)
    is_new_column = place == len(rows[0])
    if is_new_column:
        rows[0].append(assignment.title)
    rows = [row + [""] * (len(rows[0]) - len(row)) for row in rows if row]
    return Export(path, rows, place, is_new_column, separator, encoding)


def _column_for(assignment: Assignment, rows: list[Row], chosen: str | None) -> int:
    """The assignment's column. Where it has none, this is the place for a new one."""
    heading = rows[0]
    matches = [_ASSIGNMENT_HEADING.fullmatch(cell) for cell in heading]
    titles = [
        plain(match[1] if match else cell) for match, cell in zip(matches, heading, strict=True)
    ]
    for title in [chosen] if chosen else ["Grade", assignment.title, assignment.name]:
        fitting = [
            at for at, cell in enumerate(heading) if plain(title) in (titles[at], plain(cell))
        ]
        if len(fitting) > 1:
            names = listed(repr(heading[at]) for at in fitting)
            raise InputError(f"The totals could go under {names}. Choose with --fill-column.")
        if fitting:
            return fitting[0]
    if chosen:
        raise unknown("column", chosen, heading)

    students = [row for row in rows[1:] if not roster.is_canvas_setting(row)]
    columns = [at for at, match in enumerate(matches) if match and "Course total" not in match[0]]
    if len(columns) == 1 and not any(cell_at(row, columns[0]).strip(" -") for row in students):
        return columns[0]
    return len(heading)
