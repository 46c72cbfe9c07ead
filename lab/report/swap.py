"""Swaps a finished draft's files into their folder: all of them, or none.

A draft is finished once it holds its run.json, which is the last file to move. So the folder's own
run.json describes the old files until the end, and the swap of a killed job can be taken up again.
"""

import filecmp
import shutil
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from lab.core.errors import listed
from lab.report.manifest import MANIFEST, Manifest, files_in, read_manifest

NEW, RETIRED, KEPT = "new", "retired", "kept"
_RETIRED_UNCHECKED = "old"  # where the first release put the files that it was replacing

type Move = tuple[Path, Path, str]  # from a folder, to a folder, the file of this name


def swap_in(draft: Path, earlier: Manifest) -> list[str]:
    """Returns a sentence on the files that were kept, if any were."""
    folder, new = draft.parent, draft / NEW
    arriving = [name for name in files_in(new) if name != MANIFEST]
    dropped = earlier.checksums.keys() - read_manifest(new).checksums.keys()
    leaving = [name for name in (*arriving, *sorted(dropped)) if (folder / name).is_file()]
    changed = [
        name
        for name in leaving
        if not earlier.is_untouched(folder, name) and not _same(folder / name, new / name)
    ]
    spent = sorted(set(leaving) - set(changed))
    kept = _place_to_keep(folder)
    moves = [
        *((folder, kept, name) for name in changed),
        *((folder, draft / RETIRED, name) for name in spent),
        *((new, folder, name) for name in (*arriving, MANIFEST)),
    ]
    if (folder / MANIFEST).is_file() and not earlier.is_untouched(folder, MANIFEST):
        # Copied and not moved, so that the folder is never without one.
        (new / KEPT).mkdir(exist_ok=True)
        shutil.copyfile(folder / MANIFEST, new / KEPT / MANIFEST)
        moves.insert(0, (new / KEPT, kept, MANIFEST))
        changed.append(MANIFEST)
    _move_all(moves)
    for name in dropped:
        remove_if_empty((folder / name).parent, up_to=folder)
    return [_kept_sentence(changed, earlier, kept)] if changed else []


def clear_drafts(folder: Path) -> list[str]:
    """Finish the swap that a killed job had begun, and remove the drafts that it left."""
    notes = []
    for draft in sorted(folder.glob(".draft-*")):
        parts = {path.name for path in draft.iterdir()} if draft.is_dir() else None
        if parts is None or draft.is_symlink() or parts - {NEW, RETIRED, _RETIRED_UNCHECKED}:
            continue  # only its name is like ours
        if names := files_in(draft / _RETIRED_UNCHECKED):
            kept = _place_to_keep(folder)
            _move_all([(draft / _RETIRED_UNCHECKED, kept, name) for name in names])
            notes.append(_kept_sentence(names, Manifest(), kept))
        if read_manifest(draft / NEW).content:
            if files_in(folder / KEPT):  # the killed job could not say what it had put there
                notes.append(f"A job was killed here. What it set aside is in {folder / KEPT}.")
            notes += swap_in(draft, read_manifest(folder))
        discard(draft)
    return notes


def discard(draft: Path) -> None:
    (draft / NEW / MANIFEST).unlink(missing_ok=True)  # first, or half a draft might look finished
    shutil.rmtree(draft, ignore_errors=True)


def remove_if_empty(folder: Path, up_to: Path) -> None:
    with suppress(OSError):
        while folder != up_to:
            folder.rmdir()
            folder = folder.parent


def _same(old: Path, new: Path) -> bool:
    return new.is_file() and not old.is_symlink() and filecmp.cmp(old, new, shallow=False)


def _place_to_keep(folder: Path) -> Path:
    now = time.strftime("%Y-%m-%d-%H%M%S")
    places = (folder / KEPT / (f"{now}-{n}" if n > 1 else now) for n in count(1))
    return next(place for place in places if not place.exists())


def _kept_sentence(names: list[str], earlier: Manifest, kept: Path) -> str:
    if "sha256" in earlier.content and all(earlier.checksums.get(name, "?") for name in names):
        cause = "changed after the lab wrote"
    else:
        cause = "may have changed after an earlier version of the lab wrote"
    if len(names) == 1:
        return f"{names[0]} {cause} it, so that copy is kept as {kept / names[0]}."
    return f"{listed(names)} {cause} them, so those copies are kept in {kept}."


def _move_all(moves: list[Move]) -> None:
    """Make every move or, after an error or Ctrl-C, none."""
    begun = []
    try:
        for origin, target, name in moves:
            begun.append((origin, target, name))
            _move(origin, target, name)
    except BaseException:
        origin, _, name = moves[-1]
        if (origin / name).exists():  # otherwise the last move was made, and the swap stands
            for origin, target, name in reversed(begun):
                if not (origin / name).exists():
                    _move(target, origin, name)
                remove_if_empty((target / name).parent, up_to=target.parent.parent)
        raise


def _move(origin: Path, target: Path, name: str) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for part in reversed(Path(name).parents[:-1]):
        if not (target / part).is_dir():  # a private folder, such as a key, stays private
            (target / part).mkdir(mode=(origin / part).stat().st_mode & 0o777)
    (origin / name).replace(target / name)
