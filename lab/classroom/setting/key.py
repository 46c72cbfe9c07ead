"""The lecturer's key: who has which folder, and what each should answer."""

import hmac
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lab.classroom.assignment import FILE, Assignment, load_assignment
from lab.core.errors import InputError

KEY_FOLDER, HANDOUTS_FOLDER, RECORDS = "key", "handouts", "key.json"
SECRET = "course.secret"
FIRST_SET = "first-set.sha256"  # of the assignment before any rerun changed it


@dataclass(frozen=True)
class Record:
    id: str
    name: str
    folder: str
    mean: list[float]
    covariance: list[list[float]]
    answers: dict[str, Any]
    aliases: tuple[str, ...] = ()  # the roster's other ids, such as an email address
    rows: int | None = None  # of the student's data. Left out, it is the assignment's `n`


@dataclass(frozen=True)
class Key:
    assignment: Assignment
    records: list[Record]  # in the roster's order
    folder: Path

    @property
    def fingerprint(self) -> str:
        """Tells apart two keys for assignments of one name. It is empty without the secret."""
        secret, first_set = (read_line(self.folder / name) for name in (SECRET, FIRST_SET))
        return secret and hmac.digest(secret.encode(), first_set.encode(), "sha256").hex()[:16]


def read_line(path: Path) -> str:
    """An empty file, which a failed write can leave, counts as no file."""
    return path.read_text("utf-8-sig", errors="replace").strip() if path.exists() else ""


def is_key(folder: Path) -> bool:
    return (folder / RECORDS).is_file()


def read_key(given: Path) -> Key:
    """From the key's folder, a file in it, or the folder that `assign` wrote."""
    places = [given.parent] if given.is_file() else [given, given / KEY_FOLDER]
    folder = next(filter(is_key, places), None)
    if folder is None:
        raise InputError(f"{given} holds no {RECORDS}. Give the key folder that `assign` wrote.")
    try:
        records = TypeAdapter(list[Record]).validate_json((folder / RECORDS).read_bytes())
    except ValidationError:
        raise InputError(
            f"{folder / RECORDS} is damaged. Delete it and run `assign` again with the same "
            "roster: the secret gives the same answers."
        ) from None
    return Key(load_assignment(folder / FILE), records, folder)


def records_as_json(records: list[Record]) -> str:
    return TypeAdapter(list[Record]).dump_json(records, indent=1).decode()
