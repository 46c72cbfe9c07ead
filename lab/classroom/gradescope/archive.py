"""Packs the key, the lab and Gradescope's two scripts into the archive that it is given."""

from collections.abc import Mapping
from pathlib import Path

from lab.classroom.setting.key import KEY_FOLDER
from lab.report.wheel import WHEEL, lab_wheel, zipped

ARCHIVE = "autograder.zip"
SCRIPTS = ("setup.sh", "run_autograder")


def autograder(key: Mapping[str, bytes]) -> bytes:
    """`key` holds the files that marking reads. The course secret is not one of them."""
    # Read as text, so that a checkout with Windows line ends still gives scripts that run.
    files = {name: Path(__file__).with_name(name).read_text("utf-8").encode() for name in SCRIPTS}
    files |= {f"{KEY_FOLDER}/{name}": content for name, content in key.items()}
    return zipped({**files, WHEEL: lab_wheel()})
