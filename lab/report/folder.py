"""The one rule by which every command writes its folder.

A file is replaced only if the same kind of job wrote it and nobody has changed it since. Anything
else is kept, and the user is told where.
"""

import errno
import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from lab.core.errors import InputError
from lab.report.manifest import MANIFEST, Manifest, checksum, files_in, read_manifest
from lab.report.swap import NEW, RETIRED, clear_drafts, discard, remove_if_empty, swap_in
from lab.report.terminal import harmless

LOCK = ".pca-lab.lock"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Destination:
    """Where a job's files should go, and what job it is."""

    folder: Path
    command: str
    subject: str = ""  # such as the assignment being marked. A colon may add detail to the name
    source: Path | str = ""  # the input, which tells apart jobs that have one default folder
    is_default: bool = False
    option: str = "--out"  # by which the user chooses another folder

    def check(self) -> Path:
        """The folder that would be used now. Call it before long work, to be refused early."""
        if self.is_default:
            names = (f"{self.folder.name}-{n}" if n > 1 else self.folder.name for n in count(1))
            return next(filter(self._is_free, (self.folder.parent / name for name in names)))
        for path in (self.folder, *self.folder.parents):
            if path.is_file():
                raise InputError(
                    f"{path} is a file, so results cannot go in it. Choose another {self.option}."
                )
        earlier = read_manifest(self.folder)
        if not self._is_same_kind(earlier):
            held = f"the results of `pca-lab {earlier.command}`"
            if earlier.command == self.command:
                held = f"the marks of another assignment ({earlier.subject})"
            raise InputError(
                f"{self.folder} holds {held}. Choose another folder with {self.option}."
            )
        return self.folder

    def _is_same_kind(self, earlier: Manifest) -> bool:
        subjects = (self.subject, self.subject.partition(":")[0], "")
        return earlier.command in (self.command, "") and earlier.subject in subjects

    def _is_free(self, folder: Path) -> bool:
        earlier = read_manifest(folder)
        same_source = earlier.source in (None, self.source_as_seen_from(folder))
        return not folder.is_file() and self._is_same_kind(earlier) and same_source

    def source_as_seen_from(self, folder: Path) -> str:
        """A fingerprint that survives moving the whole project, and gives no path away."""
        source = self.source
        if isinstance(source, Path):
            source = source.expanduser().resolve()
            if source.drive == folder.resolve().drive:
                source = Path(os.path.relpath(source, folder.resolve())).as_posix()
        return hashlib.sha256(os.fsencode(source)).hexdigest()[:16]


@dataclass
class Draft:
    folder: Path  # where the files will go
    path: Path  # where to write them meanwhile
    _earlier: Manifest
    notes: list[str]  # for the user, complete once the block has ended
    record: dict[str, Any] = field(default_factory=dict)  # for run.json

    @property
    def earlier(self) -> dict[str, Any]:
        """The folder's run.json, or nothing if it has none."""
        return self._earlier.content

    def is_untouched(self, name: str) -> bool:
        """Whether the lab wrote this file of the folder, and it is provably as it was then."""
        return self._earlier.is_untouched(self.folder, name)


@contextmanager
def writing(
    destination: Destination, *, adding: bool = False, inputs: Sequence[Path] = ()
) -> Iterator[Draft]:
    """Yields an empty draft. If the block ends well, the draft's files enter the folder at once.

    Earlier files that are not written again are removed, unless the job is `adding` to them.
    `inputs` are the files that the job read: whoever wrote them, they are the user's now.
    """
    with _explaining_failures(destination), _sole_writer(destination) as (folder, notes):
        # Not a temporary folder, whose owner-only rights Windows would pass on to the files.
        scratch = folder / f".draft-{os.urandom(4).hex()}"
        earlier = read_manifest(folder)
        draft = Draft(folder, scratch / NEW, earlier, notes)
        try:
            draft.path.mkdir(parents=True)
            yield draft

            for name in _names_of(inputs, folder, earlier):
                del earlier.checksums[name]
            names = files_in(draft.path)
            _refuse_if_in_the_way(names, folder, earlier, destination.option)
            checksums = dict(earlier.checksums) if adding else {}
            checksums = {name: old for name, old in checksums.items() if (folder / name).exists()}
            checksums |= {name: checksum(draft.path / name) for name in names}
            job = destination.command, destination.subject, destination.source_as_seen_from(folder)
            text = Manifest(*job, checksums, draft.record).as_json()
            (draft.path / MANIFEST).write_text(text, encoding="utf-8", errors="backslashreplace")
            draft.notes += swap_in(scratch, earlier)
        except BaseException:
            if not files_in(scratch / RETIRED):  # else undoing failed too: the next job finishes
                discard(scratch)
            raise
        discard(scratch)


@contextmanager
def _sole_writer(destination: Destination) -> Iterator[tuple[Path, list[str]]]:
    """Yields the folder, locked and with no killed job's work left in it, and notes on that."""
    while True:
        folder = destination.check()
        with _locked(folder):
            notes = clear_drafts(folder)
            if destination.check() == folder:  # another job may have taken it while we waited
                yield folder, notes
                return


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    existing = next(path for path in (folder, *folder.parents) if path.exists())
    lock = FileLock(folder / LOCK)  # which makes the folder
    try:
        lock.acquire(timeout=1)
    except Timeout:
        print(harmless(f"Waiting for another job that is writing to {folder}."), file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses while it is held, and removes it on release
            (folder / LOCK).unlink()
        lock.release()
        remove_if_empty(folder, up_to=existing)


def _names_of(inputs: Sequence[Path], folder: Path, earlier: Manifest) -> list[str]:
    paths = {path.expanduser().resolve() for path in inputs}
    return [name for name in earlier.checksums if paths and (folder / name).resolve() in paths]


def _refuse_if_in_the_way(names: list[str], folder: Path, earlier: Manifest, option: str) -> None:
    ours = {*earlier.checksums, *([MANIFEST] if earlier.content else [])}
    for name in (*names, MANIFEST):
        path = folder / name
        if os.path.lexists(path) and (name not in ours or not path.is_file()):
            raise InputError(
                f"{path} is your own file, or else the {MANIFEST} that listed it is lost or "
                f"damaged. The results would replace it. Move it, or choose another folder with "
                f"{option}."
            )


@contextmanager
def _explaining_failures(destination: Destination) -> Iterator[None]:
    folder, option = destination.folder, destination.option
    try:
        folder = destination.check()
        yield
    except PermissionError as error:
        raise InputError(
            f"The system refused access to {_users_file(error) or folder}. If it is open in Excel "
            "or another program, close it and run this again. If it is read-only, choose another "
            f"folder with {option}. Earlier results are as they were."
        ) from error
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise InputError(
            f"There is no room to write the results for {folder} ({error.strerror}). Free some "
            f"disk space, or choose another folder with {option}. "
            "Earlier results are as they were."
        ) from error


def _users_file(error: OSError) -> str | None:
    """Of the two ends of a failed move, the one that is not in the draft."""
    ends = (str(end) for end in (error.filename, error.filename2) if end)
    return next((end.removesuffix(LOCK) for end in ends if ".draft-" not in end), None)
