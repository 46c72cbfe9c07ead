"""What one student handed in. No link is followed: it could lead to the key or a classmate."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from lab.classroom import assignment
from lab.classroom.downloads import answers
from lab.classroom.marking.findings import Finding
from lab.classroom.marking.source import Source, prepare
from lab.classroom.marking.task import all_tasks
from lab.classroom.setting.handout import DATA, EXPERIMENT, SOLUTION
from lab.classroom.setting.key import is_key
from lab.core.errors import InputError
from lab.report.manifest import MANIFEST

MAX_BYTES = 1_000_000
MAX_FILES = 200
_CLUTTER = re.compile(r"\..*|__pycache__|__MACOSX|results|venv")
_NEEDS_UNPACKING = (".zip", ".ipynb")
# Some editors add .txt to a name.
_SCRIPT = re.compile(r"\.py(\.txt)?$", re.IGNORECASE)
_YAML = re.compile(r"\.ya?ml(\.txt)?$", re.IGNORECASE)
ENDING = re.compile(r"\.\w+?(\.txt)?$", re.IGNORECASE)
_UNWRITTEN = b"raise NotImplementedError"
# Choosing and matching consult each sheet several times.
_parsed = lru_cache(maxsize=1024)(answers.read_answers)


@dataclass(frozen=True)
class Submission:
    label: str  # the name of its file or folder
    code: Path | None = None
    answers: Path | None = None
    companions: list[Path] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # archives, notebooks and links
    remark: str = ""  # which files were marked, where that was in doubt

    @property
    def has_work(self) -> bool:
        return bool(self.code or self.answers or self.unread)

    def stated_id(self) -> str:
        return _stated_id(self.answers) if self.answers else ""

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
        return _read_sheet(self.answers)


def _read_sheet(path: Path) -> Mapping[str, Any] | Finding:
    try:
        return _parsed(_text(path))
    except (InputError, OSError) as error:
        return _unreadable(path, error)


def _unreadable(path: Path, error: Exception) -> Finding:
    what = f"{path.name} cannot be read: {getattr(error, 'strerror', error)}."
    return Finding("crash", what, "Hand in a plain text file, saved as UTF-8.")


def of_file(path: Path) -> Submission:
    if path.suffix.lower() in (*_NEEDS_UNPACKING, ".yaml", ".yml", ".csv"):
        raise InputError(f"{path} is not a Python file. Give {SOLUTION}, or the folder it is in.")
    if path.is_symlink():
        raise InputError(f"{path} is a link, and links are not followed. Give the file itself.")
    sheet = path.with_name(answers.FILE)
    return Submission(path.stem, path, sheet if is_plain(sheet) else None, _companions(path))


def of_folder(folder: Path) -> Submission:
    """One student's folder, however deep the work lies in it."""
    return of_files(folder.name, list(walk(folder)), folder)


def of_files(label: str, found: Sequence[Path], top: Path, shared: bool = False) -> Submission:
    """Chooses among one student's files. `shared` says that `top` holds classmates' files too."""
    work = [path for path in found if is_work(path)]
    files = [path for path in work if is_plain(path) and path.suffix not in _NEEDS_UNPACKING]
    scripts = [path for path in files if _SCRIPT.search(path.name)]
    sheets = {path: _filled(path) for path in files if _is_sheet(path)}
    answered = {path.parent for path, filled in sheets.items() if filled}
    code = max(
        scripts, key=lambda path: (*_promise(path, label), path.parent in answered), default=None
    )
    home = code.parent if code else top
    # A sheet beside other code belongs to that code, which may be another student's.
    taken = {path.parent for path in scripts if tasks_written(path)} - {home}
    sheet = max(
        (path for path in sheets if path.parent not in taken),
        key=lambda path: (
            sheets[path] > 0,
            path.parent == home,
            sheets[path],
            path.name in (answers.FILE, f"{label}.yaml"),
        ),
        default=None,
    )
    companions = _companions(code) if code and not (shared and home == top) else []

    chosen = [path for path in (code, sheet) if path]
    ignored = [
        path
        for path in files
        if path not in (*chosen, *companions)
        and not any(_adds_nothing(path, each) for each in chosen)
    ]
    apart = code and sheet and not home.is_relative_to(sheet.parent)
    remark = _listed("Marked", chosen, top) + _listed("Ignored", ignored, top)
    unread = [path.name for path in work if path not in files]
    return Submission(
        label, code, sheet, companions, unread, remark.strip() if ignored or apart else ""
    )


def _listed(verb: str, paths: Sequence[Path], top: Path) -> str:
    names = ", ".join(path.relative_to(top).as_posix() for path in paths)
    return f"{verb}: {names}. " if paths else ""


def is_work(path: Path) -> bool:
    """Code, YAML other than the handout's settings, or what could hide either."""
    if path.is_symlink() or path.suffix in _NEEDS_UNPACKING or _SCRIPT.search(path.name):
        return True
    return bool(_YAML.search(path.name)) and not (
        path.name.endswith((EXPERIMENT, assignment.FILE)) and not _stated_id(path)
    )


def _is_sheet(path: Path) -> bool:
    if not _YAML.search(path.name):
        return False
    given = _read_sheet(path)
    known = isinstance(given, Finding) or given.keys() & {"student", *answers.KINDS}
    return bool(known) or "answer" in path.name.lower()


def _stated_id(sheet: Path) -> str:
    given = _read_sheet(sheet)
    return str(given.get("student") or "") if isinstance(given, Mapping) else ""


def _filled(sheet: Path) -> int:
    """How many answers it gives. One that cannot be read is not the untouched one."""
    given = _read_sheet(sheet)
    if isinstance(given, Finding):
        return 1
    values = [given.get(name) for name in answers.KINDS]
    parts = [value.values() if isinstance(value, Mapping) else [value] for value in values]
    return sum(any(part is not None for part in each) for each in parts)


def _adds_nothing(path: Path, chosen: Path) -> bool:
    """Whether it is a copy of the chosen file, or the same file as it was handed out."""
    try:
        content = _read(path)
        if content == _read(chosen):
            return True
    except (InputError, OSError):
        return False
    if _is_sheet(path) and _is_sheet(chosen):
        return not _filled(path) and _stated_id(path) == _stated_id(chosen)
    return _UNWRITTEN in content and tasks_written(path) == 0 < tasks_written(chosen)


def entries(folder: Path) -> list[Path]:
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


def walk(folder: Path) -> Iterator[Path]:
    count = 0
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
        yield from (Path(root, name) for name in sorted(files)[:MAX_FILES] if name[0] != ".")
        if (count := count + len(files) + 1) > MAX_FILES:
            return


def is_plain(path: Path) -> bool:
    return os.path.isfile(path) and not path.is_symlink()  # noqa: PTH113 (it never raises)


def _promise(script: Path, label: str) -> tuple[bool, int, bool]:
    """Ranks solution.py first, unless it is the untouched starter and the work is in a copy."""
    written, well_named = tasks_written(script), script.name in (SOLUTION, f"{label}.py")
    return well_named and written > 0, written, well_named


def tasks_written(script: Path) -> int:
    try:
        text = _read(script)
    except (InputError, OSError):
        return 0
    defined = sum(f"def {name}".encode() in text for name in all_tasks())
    return max(defined - text.count(_UNWRITTEN), 0)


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
        if is_plain(path) and path.stat().st_size <= MAX_BYTES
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
