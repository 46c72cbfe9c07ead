"""The lecturer's key: who has which folder, and what each should answer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lab.classroom.assignment import FILE, Assignment, load_assignment
from lab.core.errors import InputError

KEY_FOLDER, HANDOUTS_FOLDER, RECORDS = "key", "handouts", "key.json"


@dataclass(frozen=True)
class Record:
    id: str
    name: str
    folder: str
    mean: list[float]
    covariance: list[list[float]]
    answers: dict[str, Any]


@dataclass(frozen=True)
class Key:
    assignment: Assignment
    records: list[Record]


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
    return Key(load_assignment(folder / FILE), records)


def records_as_json(records: list[Record]) -> str:
    return TypeAdapter(list[Record]).dump_json(records, indent=1).decode()
