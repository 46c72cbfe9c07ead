"""Replaces a folder's results all at once, and touches no file that the lab did not write."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lab.core.errors import InputError

MANIFEST = "run.json"
FORMAT = 1


@contextmanager
def replacing_results(
    folder: Path, record: Mapping[str, Any], keep: Sequence[Path] = ()
) -> Iterator[Path]:
    """Yields an empty draft folder. If the block ends well, its files replace the last run's.

    `record` goes into run.json, with the list of files: that list is how the next run tells
    the lab's files from the user's. `keep` names this run's inputs, which are the user's now.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, so results cannot go in it. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
        draft, retired = Path(scratch, "new"), Path(scratch, "old")
        draft.mkdir()
        retired.mkdir()
        yield draft

        new = [*sorted(_files_under(draft)), MANIFEST]
        manifest = {"format": FORMAT, **record, "files": new}
        text = json.dumps(manifest, indent=1, ensure_ascii=False, default=str)
        (draft / MANIFEST).write_text(text + "\n", encoding="utf-8")
        inputs = [path.resolve() for path in keep]
        old = [name for name in last_results(folder) if (folder / name).resolve() not in inputs]
        for name in new:
            if name not in old and (folder / name).exists():
                raise InputError(
                    f"{folder / name} is your own file, and the results would replace it. "
                    "Move it, or choose another folder with --out."
                )
        _move_all(
            [(folder / name, retired / name) for name in old]
            + [(draft / name, folder / name) for name in new]
        )


def last_results(folder: Path) -> list[str]:
    """The files that the last run wrote here and that still exist."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        listed = set(manifest["files"]) if manifest["format"] else set()
    except (OSError, ValueError, KeyError, TypeError):
        return []
    root = folder.resolve()
    paths = {name: root / name for name in sorted(map(str, listed))}
    # The list is editable, so it is not trusted to stay inside the folder.
    return [
        name
        for name, path in paths.items()
        if path.is_file() and path.parent.resolve().is_relative_to(root)
    ]


def _files_under(folder: Path) -> Iterator[str]:
    return (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make every move or, after an error or Ctrl-C, none."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise
