"""Turns what was handed in into jobs, and checks one: its functions, then its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from lab.classroom.assignment import DEFAULT, FILE, Assignment, load_assignment
from lab.classroom.downloads import answers, layout, written
from lab.classroom.downloads.contents import is_code
from lab.classroom.downloads.credit import (
    Bundle,
    called_by,
    course_pages_stamp,
    credit_class,
    credited,
)
from lab.classroom.downloads.files import File, is_zip, list_files, on_disk
from lab.classroom.downloads.roll import Roll, agreed
from lab.classroom.downloads.submission import Submission, choose
from lab.classroom.marking.fence import TRUSTED, Fence
from lab.classroom.marking.findings import Checked, Finding
from lab.classroom.marking.marks import mark_code
from lab.classroom.setting.handout import DATA, SOLUTION
from lab.classroom.setting.key import HANDOUTS_FOLDER, KEY_FOLDER, Key, Record, is_key, read_key
from lab.core.errors import InputError, unknown


@dataclass(frozen=True)
class Request:
    """What `check` was asked to mark."""

    path: Path
    assignment: str | None = None
    key: Path | None = None
    student: str | None = None
    one: bool = False


@dataclass(frozen=True)
class Job:
    """All that marking one student takes: their own record, and never the whole key."""

    submission: Submission
    assignment: Assignment
    record: Record | None = None
    has_key: bool = False
    remark: str = ""  # on whose work it is
    might_be: tuple[str, ...] = ()  # whose it could be, if it is credited to nobody
    stamp: str = ""  # what the course page put before its name
    seed: int | None = None
    fence: Fence = TRUSTED

    @property
    def student(self) -> str:
        return self.record.id if self.record else self.submission.label

    @property
    def remarks(self) -> str:
        """For the lecturer."""
        return f"{self.remark} {self.submission.remark}".strip()


@dataclass(frozen=True)
class Plan:
    assignment: Assignment
    key: Key | None
    jobs: list[Job]
    whole_class: bool

    def under(self, fence: Fence, seed: int | None) -> "Plan":
        return replace(self, jobs=[replace(job, fence=fence, seed=seed) for job in self.jobs])


def plan_marking(request: Request, scratch: Path) -> Plan:
    """A job for each submission. Archives are unpacked into `scratch`, which the jobs then read."""
    path = _download(request.path)
    is_single_file = not (path.is_dir() or is_zip(path))
    files = _with_neighbours(path) if is_single_file else list_files(path, scratch)
    key = read_key(request.key) if request.key else None
    is_one = is_single_file or request.one or bool(request.student)
    whole_class = not (is_one or layout.is_one_students(files, Roll(key.records if key else ())))
    key = key or _key_nearby(path, whole_class, request.assignment)
    assignment = _assignment(request, path, key, whole_class)

    roll = Roll(key.records if key else ())
    if whole_class:
        bundles = _class_bundles(files, path, roll)
    else:
        bundles = [_one_bundle(files, path, roll, request.student)]
    jobs = []
    for bundle in bundles:
        named = files[0] if is_single_file else None
        submission = choose(bundle.label or path.stem, bundle.files, assignment, named)
        if whole_class and not (submission.has_work or submission.unmarked):
            continue  # only what is left of a handout
        record = roll.by_id.get(bundle.student or "")
        stamp = course_pages_stamp(bundle.name, roll)
        whose = bundle.remark, bundle.might_be, stamp.text if stamp else ""
        jobs.append(Job(submission, assignment, record, bool(key), *whose))
    return Plan(assignment, key, jobs, whole_class)


def _download(path: Path) -> Path:
    if not path.exists():
        raise InputError(
            f"{path} does not exist. Give a Python file, a notebook, a folder or a zip."
        )
    if not path.is_dir():
        return path
    path = path.resolve()
    is_course = is_key(path / KEY_FOLDER) and (path / HANDOUTS_FOLDER).is_dir()
    return path / HANDOUTS_FOLDER if is_course else path


def _with_neighbours(path: Path) -> list[File]:
    """A file of code, and then those beside it that may belong to it."""
    code = on_disk(path, PurePosixPath(path.name))
    if code.obstacle:
        raise InputError(f"{path} is not read: it is {code.obstacle}.")
    if path.suffix.lower() in (".yaml", ".yml", ".csv"):
        raise InputError(f"{path} is not a Python file. Give {SOLUTION}, or the folder it is in.")
    if path.suffix.lower() in (".rar", ".7z", ".tar", ".gz", ".tgz"):
        raise InputError(f"{path} is not a zip. Unpack it, and give the folder.")
    beside = [path.with_name(name) for name in (answers.FILE, written.FILE, DATA)]
    beside += sorted(set(path.parent.glob("*.py")) - {path})
    return [code, *(on_disk(each, PurePosixPath(each.name)) for each in beside if each.exists())]


def _class_bundles(files: Sequence[File], path: Path, roll: Roll) -> list[Bundle]:
    if not files and not (roll.by_id and path.is_dir() and any(path.iterdir())):
        raise InputError(f"{path} holds no submissions: no code, and no student's folder.")
    bundles = layout.divide(files, roll)
    return credit_class(bundles, roll) if roll.by_id else bundles


def _one_bundle(files: list[File], path: Path, roll: Roll, student: str | None) -> Bundle:
    bundle = Bundle(path.name if path.is_dir() else path.stem, path.name, files)
    if student is not None:
        if not roll.by_id:
            raise InputError("--student chooses a student in the key, so it needs --key.")
        if not (id_ := agreed([roll.with_id(student)])):
            raise unknown("student", student, roll.by_id)
        return replace(bundle, student=id_)
    if not roll.by_id:
        return bundle
    if path.is_dir() or is_zip(path):
        return credited(bundle, roll)
    home = path.resolve().parent.name
    name = home if any(called_by(home, roll)) else path.name
    own = [file for file in files if file is files[0] or not is_code(file)]  # not its neighbours
    return replace(credited(Bundle(path.stem, name, own), roll), files=files)


def _key_nearby(path: Path, whole_class: bool, assignment: str | None) -> Key | None:
    """Only in places that the lecturer controls: never inside a submission."""
    places = [Path(assignment).parent] if assignment and Path(assignment).is_file() else []
    if whole_class:
        places.append(path.parent / KEY_FOLDER)
    elif path.is_dir() and path.parent.name == HANDOUTS_FOLDER:
        places.append(path.parents[1] / KEY_FOLDER)
    return next((read_key(place) for place in places if is_key(place)), None)


def _assignment(request: Request, path: Path, key: Key | None, whole_class: bool) -> Assignment:
    given = request.assignment
    if key is None:
        # A student's copy of the assignment is theirs to edit, so it serves only a self-check.
        beside = (path if path.is_dir() else path.parent) / FILE
        is_self_check = beside.is_file() and not whole_class
        assignment = load_assignment(given or (beside if is_self_check else DEFAULT), bool(given))
        if not assignment.tasks:
            raise InputError("This assignment has only answers to mark, and they need --key.")
        return assignment
    if not given:
        return key.assignment
    assignment = load_assignment(given)
    if (assignment.data, assignment.ddof) != (key.assignment.data, key.assignment.ddof):
        raise InputError(f"The key was made for other data than {given} describes.")
    if added := assignment.beyond(key.assignment):
        raise InputError(f"{given} marks {added}, which no handout asks for.")
    return assignment


def check(job: Job) -> Checked:
    assignment, submission = job.assignment, job.submission
    checked = Checked(job.student, [])
    if assignment.tasks:
        code = mark_code(submission.source(), assignment, job.seed, job.fence)
        checked = Checked(job.student, list(code.marks), list(code.notes), code.errors)
    if submission.remark:
        checked.notes.append(submission.remark)
    if job.has_key:
        checked.marks.extend(answers.mark_answers(assignment, job.record, submission.filled_in()))
        if job.record and submission.answers and job.record.folder != submission.label:
            checked.notes.append(f"This work is marked as that of student {job.record.id}.")
    elif submission.answers:
        checked.notes.extend(_notes_on_unmarked_sheet(submission))
    return checked


def _notes_on_unmarked_sheet(submission: Submission) -> list[str]:
    given = submission.filled_in()
    entries = given.values() if isinstance(given, Mapping) else [given]
    return [
        "The answers are not in this score: marking them takes the lecturer's key.",
        *(f"{each.what} {each.hint}" for each in entries if isinstance(each, Finding)),
    ]
