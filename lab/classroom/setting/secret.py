"""The course secret, from which every student's data follows."""

import secrets
from pathlib import Path

from lab.classroom.setting.key import HANDOUTS_FOLDER, KEY_FOLDER, SECRET, is_key, read_line
from lab.core.errors import InputError

MIN_SECRET_LENGTH = 16


def course_secret(out: Path, given: Path | None) -> str:
    """The key's secret, or the given file's, or a new one. A missing `given` file is made."""
    saved = out / KEY_FOLDER / SECRET
    keep_out_of_handouts(given or saved, out)
    secret = read_line(saved) or (read_line(given) if given else "")
    if not secret and any((out / HANDOUTS_FOLDER).glob("*")):
        raise InputError(
            f"{out} has handouts, but {saved} is gone, and a new secret would not fit them. "
            "Restore it, or choose a new folder with --out."
        )
    if secret and len(secret) < MIN_SECRET_LENGTH:
        raise InputError(
            f"The secret in {given or saved} needs {MIN_SECRET_LENGTH} characters or more."
        )
    proposed = secret or secrets.token_hex(32)
    if given is None:
        return proposed
    shared = read_line(given) or _saved_once(given, proposed)
    if secret and shared != secret:
        raise InputError(f"{out} was set with another secret than {given}. Leave out --secret.")
    return shared


def _saved_once(path: Path, secret: str) -> str:
    """What the file holds afterwards: another `assign` may have got there first."""
    from filelock import FileLock

    draft = path.with_name(f".{path.name}.draft")
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not read_line(path):
            draft.touch(mode=0o600)
            draft.write_text(secret + "\n", encoding="utf-8")
            draft.replace(path)
    return read_line(path)


def keep_out_of_handouts(path: Path, out: Path) -> None:
    for parent in path.resolve().parents:
        ours = parent == (out / HANDOUTS_FOLDER).resolve()
        if ours or (parent.name == HANDOUTS_FOLDER and is_key(parent.parent / KEY_FOLDER)):
            raise InputError(f"{path} would be inside {parent}, which students get. Move it out.")
