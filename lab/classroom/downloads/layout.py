"""Divides a class's folder among its students, however the download is laid out."""

import re
from collections import defaultdict
from pathlib import Path

from lab.classroom.downloads import answers
from lab.classroom.downloads.matching import Roll
from lab.classroom.downloads.submission import (
    ENDING,
    Submission,
    entries,
    is_plain,
    is_work,
    of_files,
    tasks_written,
    walk,
)
from lab.classroom.setting.handout import SOLUTION
from lab.core.errors import InputError

MAX_WRAPPERS = 3
# What Moodle and Canvas put before a file's own name. Canvas numbers each file anew.
_MOODLE = re.compile(r"(.+_\d+)_assignsubmission_")
_CANVAS = re.compile(r"([^_]+(?:_late)?_\d+)_\d{4,}_", re.IGNORECASE)
_ROLE_OR_COPY = re.compile(r"(?<![a-z])(solution|answer)s?(?![a-z])|\(\d+\)$", re.IGNORECASE)


def is_one_students(folder: Path) -> bool:
    if any(is_plain(each / SOLUTION) for each in entries(folder)):
        return False
    others = [path for path in folder.glob("*.py") if _owner(path, Roll()) and is_plain(path)]
    own = (folder / answers.FILE).is_file() or (
        (folder / SOLUTION).is_file() and not any(map(tasks_written, others))
    )
    return own and not _wrapped(folder, Roll(), MAX_WRAPPERS, alone=False)


def of_class(folder: Path, roll: Roll) -> list[Submission]:
    submissions = _divide(folder, roll, MAX_WRAPPERS, alone=True)
    if not submissions:
        raise InputError(f"{folder} holds no submissions: no .py file, and no student's folder.")
    return submissions


def _divide(folder: Path, roll: Roll, depth: int, alone: bool) -> list[Submission]:
    found = [path for path in entries(folder) if path.is_dir() or is_work(path)]
    submissions, owned = [], defaultdict[str, list[Path]](list)
    for path in found:
        if path.is_symlink() or not path.is_dir():
            owned[_owner(path, roll)].append(path)
        elif inside := _wrapped(path, roll, depth - 1, alone and len(found) == 1):
            submissions += inside
        else:
            owned[path.name] += walk(path)
    return submissions + [
        of_files(owner or folder.name, paths, folder, shared=True) for owner, paths in owned.items()
    ]


def _wrapped(folder: Path, roll: Roll, depth: int, alone: bool) -> list[Submission]:
    """The students in a folder that holds several, or else nothing."""
    if depth < 0 or roll.named(folder.name) or _MOODLE.match(folder.name):
        return []
    try:
        inside = _divide(folder, roll, depth, alone)
    except OSError:
        return []
    # Where all the work is in one folder with none of its own, unlike names are proof enough.
    by_name = alone and not any(is_plain(folder / name) for name in (SOLUTION, answers.FILE))
    students = set()
    for each in inside:
        if record := roll.named(each.label):
            students.add(record.id)
        elif each.label != folder.name and (
            each.answers or (each.code and tasks_written(each.code))
        ):
            students.add(each.stated_id() or (each.label if by_name else ""))
    return inside if len(students - {""}) > 1 else []


def _owner(file: Path, roll: Roll) -> str:
    """The part of a file's name that says whose it is, which `solution (1).py` lacks."""
    stem = ENDING.sub("", file.name)
    bare = _ROLE_OR_COPY.sub("", stem).strip(" _-.")
    for name in (stem, bare):
        if roll.named(name):
            return name
    prefix = _MOODLE.match(stem) or _CANVAS.match(stem)
    return re.sub("(?i)_late(?=_)", "", prefix[1]) if prefix else bare
