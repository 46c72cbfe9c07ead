"""Finds what was handed in. No link is followed: it could lead to the key or a classmate."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.classroom import answers
from lab.classroom.findings import Finding
from lab.classroom.handout import DATA, SOLUTION
from lab.classroom.key import is_key
from lab.classroom.source import Source, prepare
from lab.classroom.task import all_tasks
from lab.core.errors import InputError
from lab.report.folder import MANIFEST

MAX_BYTES = 1_000_000
MAX_FILES = 200
_CLUTTER = re.compile(r"\..*|__pycache__|__MACOSX|results|venv")
_NEEDS_UNPACKING = (".zip", ".ipynb")


@dataclass(frozen=True)
class Submission:
    label: str  # the name of its file or folder
    code: Path | None = None
    answers: Path | None = None
    companions: list[Path] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # archives, notebooks and links

    def source(self) -> Source | Finding:
        if self.code is None:
            instead = f" Not read: {', '.join(self.unread[:3])}." if self.unread else ""
            hint = f"Hand in {SOLUTION} as a plain file, not a notebook, an archive or a link."
            return Finding("missing", f"No Python file was handed in.{instead}", hint)
        try:
            companions = {path.name: _read(path) for path in self.companions}
            return prepare(self.code.name, _text(self.code), companions)
        except (InputError, OSError) as error:
            return _unreadable(self.code, error)

    def filled_in(self) -> Mapping[str, Any] | Finding:
        if self.answers is None:
            hint = "It is in your handout."
            return Finding("missing", f"{answers.FILE} was not handed in.", hint)
        try:
            return answers.read_answers(_text(self.answers))
        except (InputError, OSError) as error:
            return _unreadable(self.answers, error)


def _unreadable(path: Path, error: Exception) -> Finding:
    what = f"{path.name} cannot be read: {getattr(error, 'strerror', error)}."
    return Finding("crash", what, "Hand in a plain text file, saved as UTF-8.")


def of_file(path: Path) -> Submission:
    if path.suffix.lower() in (*_NEEDS_UNPACKING, ".yaml", ".yml", ".csv"):
        raise InputError(f"{path} is not a Python file. Give {SOLUTION}, or the folder it is in.")
    if path.is_symlink():
        raise InputError(f"{path} is a link, and links are not followed. Give the file itself.")
    sheet = path.with_name(answers.FILE)
    return Submission(path.stem, path, sheet if _is_plain(sheet) else None, _companions(path))


def of_folder(folder: Path) -> Submission:
    """One student's folder, however deep the work lies in it."""
    found = list(_walk(folder))
    files = [path for path in found if _is_plain(path)]
    scripts = [path for path in files if path.suffix.lower() == ".py"]
    code = max(scripts, key=_promise, default=None)
    sheets = [
        path for path in files if re.fullmatch(r"answers.*\.ya?ml(\.txt)?", path.name.lower())
    ]
    sheet = min(sheets, key=lambda path: path.name != answers.FILE, default=None)
    unread = [path.name for path in found if path.is_symlink() or path.suffix in _NEEDS_UNPACKING]
    return Submission(folder.name, code, sheet, _companions(code) if code else [], unread)


def is_one_students(folder: Path) -> bool:
    if any(_is_plain(each / SOLUTION) for each in _entries(folder)):
        return False
    if (folder / answers.FILE).is_file():
        return True
    others = [path for path in folder.glob("*.py") if path.name != SOLUTION and _is_plain(path)]
    return (folder / SOLUTION).is_file() and not any(map(_tasks_written, others))


def of_class(folder: Path) -> list[Submission]:
    """A folder for each student, or a file ID.py with perhaps ID.yaml beside it."""
    submissions, entries = [], _entries(folder)
    stems = {path.stem for path in entries if path.suffix.lower() == ".py" or path.is_dir()}
    for path in entries:
        sheet = path.with_name(f"{path.stem}.yaml")
        if path.is_symlink() or path.suffix in _NEEDS_UNPACKING:
            if path.stem not in stems or path.is_symlink():
                submissions.append(Submission(path.stem, unread=[path.name]))
        elif path.is_dir():
            submissions.append(of_folder(path))
        elif path.suffix.lower() == ".py" and path.is_file():
            submissions.append(Submission(path.stem, path, sheet if _is_plain(sheet) else None))
    if not submissions:
        raise InputError(f"{folder} holds no submissions: no .py file, and no student's folder.")
    return submissions


def _entries(folder: Path) -> list[Path]:
    """Without the lab's own output, and without the key, whose solution is nobody's work."""
    return [
        path
        for path in sorted(folder.iterdir())
        if not _CLUTTER.fullmatch(path.name) and (path.is_symlink() or not _is_ours(path))
    ]


def _is_ours(folder: Path) -> bool:
    try:
        return is_key(folder) or ((folder / MANIFEST).is_file() and not any(folder.glob("*.py")))
    except OSError:
        return False


def _walk(folder: Path) -> Iterator[Path]:
    count = 0
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
        yield from (Path(root, name) for name in sorted(files)[:MAX_FILES] if name[0] != ".")
        if (count := count + len(files) + 1) > MAX_FILES:
            return


def _is_plain(path: Path) -> bool:
    return os.path.isfile(path) and not path.is_symlink()  # noqa: PTH113 (it never raises)


def _promise(script: Path) -> tuple[bool, int, bool]:
    """Ranks solution.py first, unless it is the untouched starter and the work is in a copy."""
    written, well_named = _tasks_written(script), script.name == SOLUTION
    return well_named and written > 0, written, well_named


def _tasks_written(script: Path) -> int:
    try:
        text = _read(script)
    except (InputError, OSError):
        return 0
    defined = sum(f"def {name}".encode() in text for name in all_tasks())
    return max(defined - text.count(b"raise NotImplementedError"), 0)


def _companions(code: Path) -> list[Path]:
    """The student's data, and the modules beside the file that it names."""
    try:
        words = set(re.findall(r"\w+", _read(code).decode("latin-1")))
    except (InputError, OSError):
        return []
    modules = [path for path in code.parent.glob("*.py") if path.stem in words and path != code]
    return [
        path
        for path in (code.with_name(DATA), *modules[:20])
        if _is_plain(path) and path.stat().st_size <= MAX_BYTES
    ]


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    return path.read_bytes()


def _text(path: Path) -> str:
    """Python and YAML are UTF-8. A comment in another encoding is garbled, and costs nothing."""
    text = _read(path).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("it is not UTF-8 text")
    return text
