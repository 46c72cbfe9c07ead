"""Marks one upload inside Gradescope. `run_autograder` runs this with the folder /autograder."""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from lab.classroom.downloads.checking import Job, check
from lab.classroom.downloads.files import list_files
from lab.classroom.downloads.roll import Roll, agreed
from lab.classroom.downloads.submission import choose
from lab.classroom.marking.feedback import gradescope
from lab.classroom.marking.fence import Fence
from lab.classroom.setting.key import read_key
from lab.core.errors import InputError


def mark_upload(root: Path) -> dict[str, Any]:
    """The upload is its sender's, whatever id its answer sheet bears."""
    key = read_key(root / "source")
    roll = Roll(key.records)
    senders = json.loads((root / "submission_metadata.json").read_bytes())["users"]
    ids = [str(user[field]) for user in senders for field in ("email", "sid") if user.get(field)]
    student = next(filter(None, (agreed([roll.with_id(id_)]) for id_ in ids)), "")

    fence = _fence(private=(key.folder, root / "results"))
    with tempfile.TemporaryDirectory() as scratch:
        files = list_files(root / "submission", Path(scratch))
        submission = choose("submission", files, key.assignment)
        job = Job(submission, key.assignment, roll.by_id.get(student), has_key=True, fence=fence)
        checked = check(job)
    if not student:
        note = (
            f"{ids[0] if ids else 'The sender'} is not on this assignment's roster, so only the "
            "code is marked. Ask your lecturer to add you."
        )
        checked = replace(checked, notes=[note, *checked.notes])
    return gradescope(checked)


def _fence(private: tuple[Path, ...]) -> Fence:
    """The kernel's fence or, where there is none, an account that cannot open the key."""
    fence = Fence(private=private)
    try:
        fence.require()
    except InputError:
        fence = Fence(user="nobody", private=private)
        fence.require()
    return fence


def main(root: Path) -> None:
    try:
        results = mark_upload(root)
    except (InputError, OSError) as error:
        output = f"The autograder stopped, so this is not your mark. Tell your lecturer: {error}"
        results = {"score": 0, "output": output}
    draft = root / "results" / "draft.json"
    draft.write_text(json.dumps(results, indent=1), encoding="utf-8")
    draft.replace(draft.with_name("results.json"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
