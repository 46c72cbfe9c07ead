"""points.csv, which is the lecturer's: points for written answers, overrides and comments."""

import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from lab.classroom.assignment import Assignment
from lab.classroom.downloads.entries import Entry
from lab.classroom.setting.roster import plain
from lab.core.errors import InputError, listed
from lab.data.reader import read_cells

POINTS = "points.csv"
ADJUSTMENT, SCORE, COMMENT = "adjustment", "score", "comment"


@dataclass(frozen=True)
class Given:
    """One student's row."""

    numbers: dict[str, float] = field(default_factory=dict)  # by column
    comment: str = ""


@dataclass(frozen=True)
class Total:
    """A student's final mark: the checker's entry, with what the lecturer gave."""

    entry: Entry
    given: Given
    points: dict[str, float]  # of each task, answer and question

    @property
    def scores(self) -> dict[str, float]:
        """Of the parts that have one. A question has none until the lecturer has read it."""
        scores = self.entry.scores | self.given.numbers
        return {name: scores[name] for name in self.points if name in scores}

    @property
    def score(self) -> float:
        if SCORE in self.given.numbers:
            return self.given.numbers[SCORE]
        change = sum(self.scores.values()) - sum(self.entry.scores.values())
        return max(round(self.entry.score + change + self.given.numbers.get(ADJUSTMENT, 0), 6), 0)

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()), 6)


def question_points(assignment: Assignment) -> dict[str, float]:
    numbered = enumerate(assignment.questions, 1)
    return {f"question_{number}": each.points for number, each in numbered if each.points}


def blank_points(assignment: Assignment, entries: Sequence[Entry]) -> pd.DataFrame:
    parts = entries[0].points if entries else {}
    columns = [*question_points(assignment), ADJUSTMENT, COMMENT, *parts, SCORE]
    who = {"student": [each.student for each in entries], "name": [each.name for each in entries]}
    return pd.DataFrame(who | dict.fromkeys(columns, ""))


def read_points(
    path: Path, names: Mapping[str, str], points: Mapping[str, float], notes: list[str]
) -> dict[str, Given]:
    """What the lecturer gave, by student. `names` holds every student's name, by id."""
    if not path.exists():
        return {}
    limits = {**points, ADJUSTMENT: math.inf, SCORE: math.inf}
    given: dict[str, Given] = {}
    for where, row in _filled_rows(path, [*limits, COMMENT], notes):
        student = _student(row, names, where)
        if student in given:
            raise InputError(f"{where}: student {student} has two rows. Keep one.")
        typed = [name for name in limits if name in row]
        numbers = {name: _number(row[name], name, limits[name], where) for name in typed}
        given[student] = Given(numbers, row.get(COMMENT, ""))
    return given


def _filled_rows(
    path: Path, columns: Sequence[str], notes: list[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with something in these columns: where it is, and its cells that are not empty."""
    cells = read_cells(path)
    known = {plain(name): name for name in (*columns, "student", "name")}
    rows = [[known.get(plain(cell), cell) for cell in row] for row in cells.rows[:20]]
    top = next((place for place, row in enumerate(rows) if "student" in row), None)
    if top is None:
        raise InputError(f"{path} has no column headed `student`. Restore it, or delete the file.")
    heading = rows[top]
    if unused := [name for name in heading if name and name not in known.values()]:
        notes.append(f"These columns of {path} count for nothing: {listed(unused)}.")

    for number, row in zip(cells.row_numbers[top + 1 :], cells.rows[top + 1 :], strict=True):
        where = f"{path}, row {number}"
        if any(row[len(heading) :]):
            raise InputError(f"{where} has more cells than the heading. Put 7,5 or text in quotes.")
        filled = {name: cell for name, cell in zip(heading, row, strict=False) if cell}
        if row != cells.rows[top] and not filled.keys().isdisjoint(columns):
            yield where, filled


def _student(row: Mapping[str, str], names: Mapping[str, str], where: str) -> str:
    """By the id, even after a spreadsheet has made 7 of 007, or 2.02E+11 of a long one."""
    typed = row.get("student", "")
    for id_ in (typed, typed.removeprefix("'")):
        if id_ in names:
            return id_
    by_digits = [id_ for id_ in names if typed and id_.lstrip("0") == typed.lstrip("0")]
    by_name = [id_ for id_, name in names.items() if name and name == row.get("name")]
    for fitting in (by_digits, by_name):
        if len(fitting) == 1:
            return fitting[0]
    raise InputError(f"{where}: there is no student {typed!r}. Give the id as the gradebook does.")


def _number(text: str, column: str, limit: float, where: str) -> float:
    try:
        number = float(unicodedata.normalize("NFKC", text).replace("−", "-").replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{where}: {column} should be a number, but is {text!r}.")
    if number > limit or (number < 0 and column != ADJUSTMENT):
        allowed = f"from 0 to {limit:g}" if math.isfinite(limit) else "0 or more"
        raise InputError(
            f"{where}: {column} should be {allowed}, but is {text}. "
            f"A bonus or a penalty goes under `{ADJUSTMENT}`."
        )
    return number
