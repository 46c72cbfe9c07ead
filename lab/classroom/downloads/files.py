"""Lists the files of a folder or a zip alike. No link is followed: it could lead to the key."""

import os
import re
import shutil
import stat
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from lab.classroom.marking.fence import MachineError
from lab.classroom.setting.key import RECORDS, SECRET
from lab.core.errors import InputError
from lab.report.manifest import MANIFEST

MAX_FILES, MAX_UNPACKED_BYTES = 50_000, 4_000_000_000  # in a whole download
MAX_STUDENTS_FILES, MAX_STUDENTS_BYTES = 5_000, 200_000_000  # in a zip that lies inside it
MAX_FILE_BYTES = 30_000_000
MAX_NESTING = 2  # the download, and a student's zip in it

_CLUTTER = re.compile(r"\.[^.].*|__pycache__|__MACOSX|venv|site-packages|Thumbs\.db|desktop\.ini")
_WORTH_UNPACKING = re.compile(r"\.(py|ipynb|json|ya?ml|txt|md|csv|zip)$", re.IGNORECASE)
_BAD_ARCHIVE = (BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)


@dataclass(frozen=True, eq=False)  # what was found in one must not hold for a later listing
class File:
    path: PurePosixPath  # within the download
    location: Path | None = None  # where it can be read, if it can
    obstacle: str = ""  # why it cannot

    @property
    def name(self) -> str:
        return self.path.name

    def read(self) -> bytes:
        return self.location.read_bytes() if self.location else b""


def is_zip(path: Path | PurePosixPath) -> bool:
    return path.suffix.lower() == ".zip"


def list_files(download: Path, scratch: Path) -> list[File]:
    """Every file that was handed in. Archives are unpacked into `scratch`."""
    unpacker = _Unpacker(download, scratch)
    if download.is_dir():
        files = []
        for file in _walk(download):
            unpacker.count(1, 0)
            files += unpacker.opened(file, depth=1)
    else:
        try:
            files = unpacker.members(download, PurePosixPath(), depth=1)
        except _BAD_ARCHIVE as error:
            raise InputError(
                f"{download} cannot be unpacked: {error}. Download it again."
            ) from None
    return sorted(_without_our_output(files), key=lambda file: file.path)


def on_disk(location: Path, path: PurePosixPath) -> File:
    status = location.lstat()
    if not stat.S_ISREG(status.st_mode):
        return File(path, obstacle="a link, or no plain file")
    return _too_large(path, status.st_size) or File(path, location)


def _too_large(path: PurePosixPath, size: int) -> File | None:
    limit = MAX_STUDENTS_BYTES if is_zip(path) else MAX_FILE_BYTES
    return File(path, obstacle=f"past the limit of {limit:,} bytes") if size > limit else None


def _walk(top: Path) -> Iterator[File]:
    def stop(error: OSError) -> None:
        raise error  # a folder that we cannot open must not pass for one with no work in it

    for root, folders, names in os.walk(top, onerror=stop):
        folders[:] = [name for name in folders if not _CLUTTER.fullmatch(name)]
        links = [name for name in folders if Path(root, name).is_symlink()]
        for name in (*names, *links):
            if not _CLUTTER.fullmatch(name):
                location = Path(root, name)
                yield on_disk(location, PurePosixPath(location.relative_to(top).as_posix()))


def _without_our_output(files: list[File]) -> list[File]:
    """The key's solution and the lab's own results are nobody's work."""
    names = defaultdict[PurePosixPath, set[str]](set)
    for file in files:
        names[file.path.parent].add(file.name)

    def is_ours(held: set[str]) -> bool:
        has_work = any(name.endswith((".py", ".ipynb", "answers.yaml")) for name in held)
        return {RECORDS, SECRET} <= held or (MANIFEST in held and not has_work)

    ours = {folder for folder, held in names.items() if folder.parts and is_ours(held)}
    return [file for file in files if ours.isdisjoint(file.path.parents)]


class _Unpacker:
    """Each member is stored under a number, so no name in an archive can lead anywhere."""

    def __init__(self, download: Path, scratch: Path) -> None:
        self._download, self._scratch = download, scratch
        self._files = self._bytes = self._stored = 0

    def count(self, files: int, size: int) -> None:
        self._files += files
        self._bytes += size
        if self._files > MAX_FILES or self._bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self._download} is past the limit of {MAX_FILES:,} files, or of "
                f"{MAX_UNPACKED_BYTES:,} bytes once unpacked. Check it in parts, with one --out."
            )

    def opened(self, file: File, depth: int) -> list[File]:
        """The file itself or, for a student's zip, the files in it."""
        if not (is_zip(file.path) and file.location and depth <= MAX_NESTING):
            return [file]
        try:
            return self.members(file.location, file.path, depth) or [file]
        except _BAD_ARCHIVE as error:
            return [File(file.path, obstacle=f"it cannot be unpacked: {str(error)[:80]}")]

    def members(self, location: Path, prefix: PurePosixPath, depth: int) -> list[File]:
        with _archive(location) as archive:
            members = [each for each in archive.infolist() if _is_handed_in(each)]
            size = sum(member.file_size for member in members)
            if prefix.parts and (len(members) > MAX_STUDENTS_FILES or size > MAX_STUDENTS_BYTES):
                limit = f"{MAX_STUDENTS_FILES:,} files or {MAX_STUDENTS_BYTES:,} bytes"
                return [File(prefix, obstacle=f"past the limit of {limit}")]
            self.count(len(members), size)
            files = [self._unpacked(archive, member, prefix) for member in members]
        return [inner for file in files for inner in self.opened(file, depth + 1)]

    def _unpacked(self, archive: ZipFile, member: ZipInfo, prefix: PurePosixPath) -> File:
        parts = _parts(member)
        path = prefix.joinpath(*parts)
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:", member.filename):
            return File(path, obstacle="its path leaves the archive")
        if stat.S_ISLNK(member.external_attr >> 16):
            return File(path, obstacle="a link, or no plain file")
        if refused := _too_large(path, member.file_size):
            return refused
        if not _WORTH_UNPACKING.search(path.name):
            return File(path)
        self._stored += 1
        location = self._scratch / str(self._stored)
        with archive.open(member) as source:
            try:
                with location.open("wb") as target:
                    shutil.copyfileobj(source, target)  # zipfile stops at the declared size
            except OSError as error:
                raise MachineError(
                    f"{path} cannot be unpacked into the temporary folder: {error}. "
                    "Free some disk space, or set TMPDIR to another folder."
                ) from None
        return File(path, location)


def _archive(location: Path) -> ZipFile:
    try:
        return ZipFile(location, metadata_encoding="utf-8")  # macOS writes it without saying so
    except UnicodeDecodeError:
        return ZipFile(location)


def _parts(member: ZipInfo) -> list[str]:
    return [part for part in re.split(r"[/\\]", member.filename) if part not in ("", ".")]


def _is_handed_in(member: ZipInfo) -> bool:
    parts = _parts(member)
    is_folder = member.filename.endswith(("/", "\\"))
    return bool(parts) and not is_folder and not any(map(_CLUTTER.fullmatch, parts))
