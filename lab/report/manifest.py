"""run.json: which job wrote a folder's files, and the checksum that each had then."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MANIFEST = "run.json"
FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    command: str = ""  # empty if the lab has written nothing here
    subject: str = ""
    source: str | None = None
    checksums: dict[str, str | None] = field(default_factory=dict)  # None: none was recorded
    content: dict[str, Any] = field(default_factory=dict)

    def is_untouched(self, folder: Path, name: str) -> bool:
        path = folder / name
        if path.is_symlink() or not path.is_file():
            return False
        if name == MANIFEST:
            return self.content.get("own_sha256") == _own_checksum(self.content)
        return self.checksums.get(name) == checksum(path)

    def as_json(self) -> str:
        content = {
            "format": FORMAT,
            **self.content,
            "job": {"command": self.command, "subject": self.subject, "source": self.source},
            "files": [*sorted(self.checksums), MANIFEST],
            "sha256": dict(sorted(self.checksums.items())),
        }
        content = json.loads(json.dumps(content, default=str))  # as it will be read back
        content["own_sha256"] = _own_checksum(content)
        return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def read_manifest(folder: Path) -> Manifest:
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        if content["format"] and "sha256" not in content:
            return _without_checksums(folder, content)
        checksums = _inside(folder, content["sha256"])
        return Manifest(**content["job"], checksums=checksums, content=content)
    except (FileNotFoundError, NotADirectoryError):
        return _without_manifest(folder)
    except (IsADirectoryError, ValueError, KeyError, TypeError, AttributeError):
        return Manifest()  # somebody else's run.json


def _without_checksums(folder: Path, content: dict[str, Any]) -> Manifest:
    """The first release listed the files, but gave no checksums and did not name the job."""
    command = content.get("command", "check" if "assignment" in content else "run")
    checksums = _inside(folder, dict.fromkeys(content["files"]))
    return Manifest(command, content.get("assignment", ""), None, checksums, content)


def _without_manifest(folder: Path) -> Manifest:
    """The first release's `assign` wrote no run.json, so its folders are known by their key."""
    if not any((folder / "key" / name).is_file() for name in ("course.secret", "assignment.yaml")):
        return Manifest()
    names = [f"{part}/{name}" for part in ("key", "handouts") for name in files_in(folder / part)]
    return Manifest("assign", checksums=_inside(folder, dict.fromkeys(names)))


def _inside(folder: Path, checksums: Mapping[str, str | None]) -> dict[str, str | None]:
    """The list can be edited, so it is not trusted to stay inside the folder."""
    root = folder.resolve()
    return {
        name: value
        for name, value in checksums.items()
        if name != MANIFEST and (root / name).parent.resolve().is_relative_to(root)
    }


def files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _own_checksum(content: Mapping[str, Any]) -> str:
    rest = {key: value for key, value in content.items() if key != "own_sha256"}
    return hashlib.sha256(json.dumps(rest).encode()).hexdigest()
