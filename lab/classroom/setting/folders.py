"""Sets an assignment: a handout for each student, and the key in a folder apart."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lab.classroom.assignment import FILE, Assignment
from lab.classroom.marking.findings import written
from lab.classroom.marking.task import all_tasks
from lab.classroom.setting import handout
from lab.classroom.setting.key import (
    HANDOUTS_FOLDER,
    KEY_FOLDER,
    RECORDS,
    Record,
    is_key,
    read_key,
    records_as_json,
)
from lab.classroom.setting.personal import Personal, personal_problem, right_answers
from lab.classroom.setting.roster import Student, folded, folder_name
from lab.core.arrays import as_columns, concatenate
from lab.core.errors import InputError
from lab.experiment.document import dump_yaml
from lab.report.csv_file import write_csv

SECRET = "course.secret"
MIN_SECRET_LENGTH = 16
_FIXED_ONCE_SET = ("name", "ddof", "data", "solvers")


@dataclass(frozen=True)
class Issued:
    handouts: Path
    key: Path
    new: list[str]  # ids
    kept: list[str]  # those who had a handout already
    unlisted: list[str]  # in the key, but not on this roster


def set_assignment(
    assignment: Assignment,
    students: Sequence[Student],
    out: Path,
    secret_file: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Issued:
    """Safe to run again: a file that is already in a handout is never touched."""
    key, handouts = out / KEY_FOLDER, out / HANDOUTS_FOLDER
    records = {record.id: record for record in _earlier_records(assignment, out)}
    secret, unsaved = _course_secret(out, secret_file)
    taken = {folded(record.folder) for record in records.values()}

    # Work everything out first, so that a refusal leaves the folder as it was.
    problems, deal = {}, assignment.data.dealer(assignment.folder)
    for student in sorted(students, key=lambda student: student.id):
        problems[student] = personal = personal_problem(assignment, deal, secret, student.id)
        problem, known = personal.problem, records.get(student.id)
        if known and not np.allclose(known.mean, problem.mean, rtol=1e-6, atol=0):
            raise InputError(
                f"This secret does not give the data that {student.id!r} was handed. Restore the "
                f"{SECRET} that made {out}, or choose a new folder with --out."
            )
        folder = known.folder if known else folder_name(student.id, taken)
        taken.add(folded(folder))
        facts = problem.mean.tolist(), problem.covariance.tolist()
        answers = right_answers(assignment, personal)
        records[student.id] = Record(student.id, student.name, folder, *facts, answers)
        progress(len(problems), len(students))

    out.mkdir(parents=True, exist_ok=True)
    key.mkdir(mode=0o700, exist_ok=True)
    for path in unsaved:
        path.touch(mode=0o600)
        path.write_text(secret + "\n", encoding="utf-8")
    _write_key(key, assignment, list(records.values()))

    listed = {student.id for student in students}
    kept = [each.id for each in students if (handouts / records[each.id].folder).exists()]
    shared = handout.shared_files(assignment)
    for student, personal in problems.items():
        record = records[student.id]
        own = handout.personal_files(assignment, student, personal, _blanked(record.answers))
        _write_handout(handouts / record.folder, shared | own, personal)
    return Issued(handouts, key, sorted(listed - set(kept)), kept, sorted(records.keys() - listed))


def _earlier_records(assignment: Assignment, out: Path) -> list[Record]:
    key = out / KEY_FOLDER
    if out.is_file():
        raise InputError(f"{out} is a file, so handouts cannot go in it. Choose another --out.")
    _keep_out_of_handouts(key, out)
    if not is_key(key):
        if key.exists() and any(key.iterdir()) and not (key / SECRET).exists():
            raise InputError(f"{key} holds files that the key could replace. Choose another --out.")
        return []
    earlier = read_key(key)
    for field in _FIXED_ONCE_SET:
        if getattr(earlier.assignment, field) != getattr(assignment, field):
            raise InputError(
                f"{out} was set with another `{field}`, so the key would no longer fit the "
                "handouts. Undo that change, or choose a new folder with --out."
            )
    if added := assignment.beyond(earlier.assignment):
        raise InputError(
            f"{out} was set without {added}, so students would be marked on what their handouts "
            "never ask for. Undo that change, or choose a new folder with --out."
        )
    return earlier.records


def _keep_out_of_handouts(path: Path, out: Path) -> None:
    for parent in path.resolve().parents:
        ours = parent == (out / HANDOUTS_FOLDER).resolve()
        if ours or (parent.name == HANDOUTS_FOLDER and is_key(parent.parent / KEY_FOLDER)):
            raise InputError(f"{path} would be inside {parent}, which students get. Move it out.")


def _course_secret(out: Path, given: Path | None) -> tuple[str, list[Path]]:
    """The secret, and the files that should hold it but do not exist yet."""
    places = [*filter(None, [given]), out / KEY_FOLDER / SECRET]
    _keep_out_of_handouts(places[0], out)
    unsaved = [path for path in places if not path.exists()]
    found = {
        path.read_text(encoding="utf-8-sig", errors="replace").strip()
        for path in places
        if path not in unsaved
    }
    if len(found) > 1:
        raise InputError(f"{out} was set with another secret than {given}. Leave out --secret.")
    if not found and any((out / HANDOUTS_FOLDER).glob("*")):
        raise InputError(
            f"{out} has handouts, but {places[-1]} is gone, and a new secret would not fit them. "
            "Restore it, or choose a new folder with --out."
        )
    secret = found.pop() if found else secrets.token_hex(32)
    if len(secret) < MIN_SECRET_LENGTH:
        raise InputError(f"The secret in {places[0]} needs {MIN_SECRET_LENGTH} characters or more.")
    return secret, unsaved


def _blanked(answers: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: dict.fromkeys(value) if isinstance(value, dict) else None
        for name, value in answers.items()
    }


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
    """Yields a draft to write, so that an interrupted run leaves no half of a file."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_handout(folder: Path, files: Mapping[str, str], personal: Personal) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in (*files, handout.DATA):
        if (folder / name).exists():
            continue
        with _whole(folder / name) as draft:
            if name in files:
                draft.write_text(files[name], encoding="utf-8")
            else:
                problem = personal.problem
                write_csv(draft, dict(zip(problem.names, problem.X.T, strict=True)))


def _write_key(folder: Path, assignment: Assignment, records: list[Record]) -> None:
    solutions = [
        task.worked_solution(assignment.ddof)
        for name, task in all_tasks().items()
        if name in assignment.tasks
    ]
    files = {
        FILE: dump_yaml(assignment.model_dump(mode="json", exclude_none=True)),
        RECORDS: records_as_json(records),
        handout.SOLUTION: "\n\n".join(["import numpy as np\n", *solutions]),
        **{f"worked/{record.folder}.yaml": _worked(assignment, record) for record in records},
    }
    (folder / "worked").mkdir(exist_ok=True)
    for name, text in files.items():
        with _whole(folder / name) as draft:
            draft.write_text(text, encoding="utf-8")
    with _whole(folder / "answers.csv") as draft:
        write_csv(draft, concatenate([as_columns(_row(assignment, each)) for each in records]))


def _worked(assignment: Assignment, record: Record) -> str:
    """The student's answers.yaml filled in, under the steps that lead to it."""
    first, second, *_ = record.answers["eigenvalues"]
    steps = {
        "mean": record.mean,
        "S": record.covariance,
        "PC1": record.answers["component"],
        "λ₂/λ₁": second / first,
    }
    working = "\n".join(written(name, np.array(value)) for name, value in steps.items())
    comments = "".join(f"#{line}\n" for line in working.split("\n"))
    return f"{comments}\n{handout.answer_sheet(assignment, record.id, record.answers)}"


def _row(assignment: Assignment, record: Record) -> dict[str, Any]:
    row: dict[str, Any] = {"student": record.id, "name": record.name, "folder": record.folder}
    for name in assignment.asked:
        value = record.answers[name]
        if isinstance(value, list):
            value = dict(enumerate(value, 1))
        parts = value.items() if isinstance(value, dict) else [("", value)]
        row |= {f"{name}_{part}" if part else name: number for part, number in parts}
    return row
