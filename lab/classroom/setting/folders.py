"""Sets an assignment: a handout for each student, and the key in a folder apart."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lab.classroom.assignment import FILE, Assignment
from lab.classroom.downloads.roll import Roll, agreed
from lab.classroom.gradescope.archive import ARCHIVE, autograder
from lab.classroom.setting import handout
from lab.classroom.setting.key import (
    FIRST_SET,
    HANDOUTS_FOLDER,
    KEY_FOLDER,
    RECORDS,
    SECRET,
    Record,
    is_key,
    read_key,
    records_as_json,
)
from lab.classroom.setting.notebook import NOTEBOOK, notebook
from lab.classroom.setting.personal import Personal, personal_problem, right_answers
from lab.classroom.setting.roster import Student, folded, folder_name
from lab.classroom.setting.secret import course_secret, keep_out_of_handouts
from lab.classroom.setting.worked import answers_row, worked_sheet
from lab.classroom.tasks.files import key_files, verify
from lab.core.errors import InputError
from lab.report.csv_file import write_csv
from lab.report.folder import Destination, Draft, writing
from lab.report.terminal import Progress
from lab.report.wheel import install_cell

_FIXED_ONCE_SET = ("name", "ddof", "data", "solvers")


@dataclass(frozen=True)
class Extras:
    """Once asked for, these hold for every rerun, so that a late student gets the same."""

    notebook: bool = False
    gradescope: bool = False
    lab_from: str | None = None  # where a notebook installs the lab from, if not from itself


@dataclass(frozen=True)
class Issued:
    ids: list[str]  # of this roster, as the key has them
    kept: list[str]  # those who had a handout already
    unlisted: list[str]  # in the key, but not on this roster
    extras: Extras
    notes: list[str]


def set_assignment(
    assignment: Assignment,
    students: Sequence[Student],
    out: Path,
    secret_file: Path | None,
    extras: Extras,
    progress: Progress,
) -> Issued:
    """Safe to run again: a file that is already in a handout is never touched."""
    keep_out_of_handouts(out / KEY_FOLDER, out)
    verify(assignment)
    deal = assignment.data.dealer(assignment.folder)
    shared = _as_bytes(handout.shared_files(assignment))
    with writing(Destination(out, "assign"), adding=True) as draft:
        earlier = {record.id: record for record in _earlier_records(assignment, out)}
        students = _under_known_ids(students, Roll(list(earlier.values())))
        secret = course_secret(out, secret_file)
        asked_for = {name: value for name, value in vars(extras).items() if value}
        draft.record["extras"] = draft.earlier.get("extras", {}) | asked_for
        extras = Extras(**draft.record["extras"])

        records, kept = {}, []
        folders = _folder_names(students, earlier)
        for student in students:
            personal = personal_problem(assignment, deal, secret, student.id)
            if known := earlier.get(student.id):
                record = _updated(known, student, personal, out)
            else:
                record = _new_record(assignment, student, personal, folders[student.id])
            if (out / HANDOUTS_FOLDER / record.folder).exists():
                kept.append(student.id)
            _write_handout(draft, assignment, student, record, personal, shared, extras)
            records[student.id] = record
            progress(len(records), len(students))
        draft.notes += personal.notes

        unlisted = {id_: record for id_, record in earlier.items() if id_ not in records}
        # A short list of latecomers adds to the class. A whole new roster sets its order.
        in_order = earlier | records if len(unlisted) >= len(kept) else records | unlisted
        _write_key(draft, assignment, list(in_order.values()), secret, extras)
    return Issued(list(records), kept, list(unlisted), extras, draft.notes)


def _earlier_records(assignment: Assignment, out: Path) -> list[Record]:
    if not is_key(out / KEY_FOLDER):
        return []
    earlier = read_key(out / KEY_FOLDER)
    changed = [
        f"`{field}`"
        for field in _FIXED_ONCE_SET
        if getattr(earlier.assignment, field) != getattr(assignment, field)
    ]
    if not changed and handout.own_solvers(earlier.assignment) != handout.own_solvers(assignment):
        changed = handout.solver_files(assignment)
    if changed:
        raise InputError(
            f"{out} was set with another {changed[0]}, so the key would no longer fit the "
            "handouts. Undo that change, or choose a new folder with --out."
        )
    if added := assignment.beyond(earlier.assignment):
        raise InputError(
            f"{out} was set without {added}, so students would be marked on what their handouts "
            "never ask for. Undo that change, or choose a new folder with --out."
        )
    return earlier.records


def _under_known_ids(students: Sequence[Student], known: Roll) -> list[Student]:
    """A new export may lead with another of a student's ids, and is still the same class."""
    listed_already = {student.id for student in students}

    def recognised(student: Student) -> Student:
        ids = (student.id, *student.aliases)
        sharing_an_id = set[str]().union(*map(known.with_id, ids)) - listed_already
        id_ = agreed([sharing_an_id & known.called(student.name)])
        if id_ is None or student.id in known.by_id:
            return student
        return Student(id_, student.name, tuple(each for each in ids if each != id_))

    return list(map(recognised, students))


def _folder_names(students: Sequence[Student], earlier: Mapping[str, Record]) -> dict[str, str]:
    """For the new students. They do not depend on the roster's order."""
    taken = {folded(record.folder) for record in earlier.values()}
    names = {}
    for id_ in sorted({student.id for student in students} - earlier.keys()):
        names[id_] = folder_name(id_, taken)
        taken.add(folded(names[id_]))
    return names


def _new_record(
    assignment: Assignment, student: Student, personal: Personal, folder: str
) -> Record:
    problem = personal.problem
    return Record(
        student.id,
        student.name,
        folder,
        problem.mean.tolist(),
        problem.covariance.tolist(),
        right_answers(assignment, personal),
        student.aliases,
        problem.n,
    )


def _updated(known: Record, student: Student, personal: Personal, out: Path) -> Record:
    """A known student keeps their answers, and the roster may add to what they are called."""
    problem = personal.problem
    for then, now in ((known.mean, problem.mean), (known.covariance, problem.covariance)):
        if np.shape(then) != now.shape or np.abs(then - now).max() > 1e-6 * np.abs(now).max():
            raise InputError(
                f"This would not give {student.id!r} the data that they were handed. Restore the "
                f"{SECRET} and any data file that made {out}, or choose a new folder with --out."
            )
    aliases = tuple(dict.fromkeys([*known.aliases, *student.aliases]))
    return replace(known, name=student.name or known.name, aliases=aliases)


def _write_handout(
    draft: Draft,
    assignment: Assignment,
    student: Student,
    record: Record,
    personal: Personal,
    shared: Mapping[str, bytes],
    extras: Extras,
) -> None:
    blanks = _blanked(record.answers)
    files = {**shared, **_as_bytes(handout.personal_files(assignment, student, personal, blanks))}
    files[handout.DATA] = _as_csv(
        draft, pd.DataFrame(personal.problem.X, columns=personal.problem.names)
    )
    if extras.notebook:
        needed = (handout.DATA, FILE, *handout.solver_files(assignment))
        carried = {name: files[name] for name in needed if name in files}
        install = install_cell(extras.lab_from)
        files[NOTEBOOK] = notebook(assignment, student, personal, blanks, carried, install).encode()
    for name, content in files.items():
        name = f"{HANDOUTS_FOLDER}/{record.folder}/{name}"
        if not (draft.folder / name).exists():
            _put(draft, name, content)


def _blanked(answers: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: dict.fromkeys(value) if isinstance(value, dict) else None
        for name, value in answers.items()
    }


def _write_key(
    draft: Draft, assignment: Assignment, records: list[Record], secret: str, extras: Extras
) -> None:
    for_marking = _as_bytes(key_files(assignment) | handout.own_solvers(assignment))
    for_marking[RECORDS] = records_as_json(records).encode()
    answers = pd.DataFrame([answers_row(assignment, record) for record in records])
    files = for_marking | {"answers.csv": _as_csv(draft, answers)}
    if not (draft.folder / KEY_FOLDER / FILE).exists():
        files[FIRST_SET] = f"{hashlib.sha256(files[FILE]).hexdigest()}\n".encode()
    for record in records:
        files[f"worked/{record.folder}.yaml"] = worked_sheet(assignment, record).encode()

    (draft.path / KEY_FOLDER).mkdir(mode=0o700)
    _put(draft, f"{KEY_FOLDER}/{SECRET}", f"{secret}\n".encode(), mode=0o600)
    for name, content in files.items():
        if _only_the_lecturer_changed(draft, f"{KEY_FOLDER}/{name}", content):
            path = draft.folder / KEY_FOLDER / name
            files[name] = path.read_bytes()
            draft.notes.append(f"{path} has your changes in it, and is left as it is.")
        else:
            _put(draft, f"{KEY_FOLDER}/{name}", content)
    if extras.gradescope:
        _put(draft, ARCHIVE, autograder({name: files[name] for name in for_marking}), mode=0o600)


def _only_the_lecturer_changed(draft: Draft, name: str, content: bytes) -> bool:
    """Whether the file was edited, while we would only write it again as it first was."""
    as_before = draft.earlier.get("sha256", {}).get(name) == hashlib.sha256(content).hexdigest()
    return as_before and (draft.folder / name).is_file() and not draft.is_untouched(name)


def _put(draft: Draft, name: str, content: bytes, mode: int = 0o666) -> None:
    path = draft.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=mode)
    path.write_bytes(content)


def _as_bytes(files: handout.Files) -> dict[str, bytes]:
    return {name: each.encode() if isinstance(each, str) else each for name, each in files.items()}


def _as_csv(draft: Draft, table: pd.DataFrame) -> bytes:
    path = draft.path / "table.csv"
    write_csv(path, table)
    content = path.read_bytes()
    path.unlink()
    return content
