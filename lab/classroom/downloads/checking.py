"""Checks one submission: its functions, then its answers against the key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lab.classroom.assignment import DEFAULT, FILE, Assignment, load_assignment
from lab.classroom.downloads import answers
from lab.classroom.downloads.layout import is_one_students, of_class
from lab.classroom.downloads.matching import Match, Roll, match, uncredited
from lab.classroom.downloads.submission import Submission, of_file, of_folder
from lab.classroom.marking.findings import Finding
from lab.classroom.marking.marks import CodeMarks, Mark, mark_code
from lab.classroom.marking.race import race_errors, race_probe
from lab.classroom.setting.key import HANDOUTS_FOLDER, KEY_FOLDER, Key, Record, is_key, read_key
from lab.core.arrays import Array
from lab.core.errors import InputError, unknown


@dataclass(frozen=True)
class Job:
    """All that marking one student takes: their own record, and never the whole key."""

    submission: Submission
    assignment: Assignment
    record: Record | None = None
    has_key: bool = False
    seed: int | None = None
    remark: str = ""  # on whose work it is

    @property
    def remarks(self) -> str:
        """For the lecturer."""
        return f"{self.remark} {self.submission.remark}".strip()


@dataclass(frozen=True)
class Checked:
    student: str
    marks: list[Mark]
    notes: list[str] = field(default_factory=list)
    errors: Array | None = None  # of the student's iteration in the race, by step

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks), 6)

    @property
    def points(self) -> float:
        return round(sum(mark.points for mark in self.marks), 6)

    @property
    def perfect(self) -> bool:
        return not any(mark.findings for mark in self.marks)

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(tag for mark in self.marks for tag in mark.tags))


def plan(
    path: Path,
    assignment_file: str | None = None,
    key_folder: Path | None = None,
    student: str | None = None,
    seed: int | None = None,
    one: bool = False,
) -> tuple[list[Job], bool]:
    """The jobs for a file or a folder, and whether they are a class."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a Python file, or a folder of submissions.")
    if path.is_dir():
        path = path.resolve()
        if is_key(path / KEY_FOLDER) and (path / HANDOUTS_FOLDER).is_dir():
            path /= HANDOUTS_FOLDER
    whole_class = path.is_dir() and not (one or student or is_one_students(path))
    key = _find_key(path, whole_class, assignment_file, key_folder)

    # A student's copy of the assignment is theirs to edit, so it serves only a self-check.
    beside = (path if path.is_dir() else path.parent) / FILE
    fallback = beside if beside.is_file() and not whole_class else DEFAULT
    assignment = key.assignment if key else load_assignment(assignment_file or fallback)
    if key and assignment_file:
        assignment = load_assignment(assignment_file)
        if (assignment.data, assignment.ddof) != (key.assignment.data, key.assignment.ddof):
            raise InputError(f"The key was made for other data than {assignment_file} describes.")
        if added := assignment.beyond(key.assignment):
            raise InputError(f"{assignment_file} marks {added}, which no handout asks for.")
    if not assignment.tasks and not key:
        raise InputError("This assignment has only answers to mark, and they need --key.")

    roll = Roll(key.records if key else ())
    if whole_class:
        submissions = of_class(path, roll)
    else:
        submissions = [of_folder(path) if path.is_dir() else of_file(path)]
    if not key:
        if student:
            raise InputError("--student chooses a student in the key, so it needs --key.")
        return [Job(each, assignment, seed=seed) for each in submissions], whole_class

    if student is None:
        matches = match(submissions, roll)
    elif student in roll.by_id:
        matches = [Match(submissions[0], roll.by_id[student])]
    else:
        raise unknown("student", student, roll.by_id)
    if whole_class:
        matches += uncredited(matches, roll)
    jobs = [
        Job(each.submission, assignment, each.record, True, seed, each.remark) for each in matches
    ]
    return jobs, whole_class


def _find_key(
    path: Path, whole_class: bool, assignment: str | None, given: Path | None
) -> Key | None:
    """Only in places that the lecturer controls: never inside a submission."""
    if given:
        return read_key(given)
    places = [Path(assignment).parent] if assignment and Path(assignment).is_file() else []
    if whole_class:
        places.append(path.parent / KEY_FOLDER)
    elif path.is_dir() and path.parent.name == HANDOUTS_FOLDER:
        places.append(path.parents[1] / KEY_FOLDER)
    return next((read_key(place) for place in places if is_key(place)), None)


def check(job: Job) -> Checked:
    assignment, submission = job.assignment, job.submission
    code = _check_code(job) if assignment.tasks else CodeMarks([])
    marks, notes = list(code.marks), [*code.notes, *filter(None, [submission.remark])]
    if job.has_key:
        marks += answers.mark_answers(assignment, job.record, submission.filled_in())
        if job.record and submission.answers and job.record.folder != submission.label:
            notes.append(f"This work is marked as that of student {job.record.id}.")
    elif submission.answers:
        notes.append(f"{answers.FILE} is not in this score: marking it takes the lecturer's key.")
        given = submission.filled_in()
        entries = given.values() if isinstance(given, Mapping) else [given]
        notes += [f"{each.what} {each.hint}" for each in entries if isinstance(each, Finding)]
    student = job.record.id if job.record else submission.label
    return Checked(student, marks, notes, race_errors(code.race) if code.race else None)


def _check_code(job: Job) -> CodeMarks:
    assignment, source = job.assignment, job.submission.source()
    if isinstance(source, Finding):
        return CodeMarks(
            [Mark(name, points, [source]) for name, points in assignment.tasks.items()]
        )
    return mark_code(
        source, assignment.tasks, assignment.ddof, assignment.limits, job.seed, race_probe()
    )
