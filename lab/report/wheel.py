"""The running lab as a wheel, for a notebook or an autograder that has nowhere to fetch it from."""

import base64
import hashlib
import io
import lzma
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, requires
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from lab.core.errors import InputError
from lab.core.version import VERSION

WHEEL = f"pca_lab-{VERSION}-py3-none-any.whl"
COLAB_PYTHON = "3.13"
_PACKAGE = Path(__file__).parents[1]

_INSTALL = """\
# @title Run this cell first. It installs pca-lab, unless that is installed already.
import base64, importlib.util, lzma, pathlib, subprocess, sys, tempfile

if not getattr(importlib.util.find_spec("lab"), "origin", None):  # a bare folder has none
    with tempfile.TemporaryDirectory() as folder:
        requirement = {requirement}
        pip = [sys.executable, "-m", "pip", "install", "--quiet", str(requirement)]
        done = subprocess.run(pip, capture_output=True, text=True)
    print(done.stderr if done.returncode else "pca-lab is installed.")
    importlib.invalidate_caches()"""


def install_cell(requirement: str | None = None) -> str:
    """Notebook code that installs the lab: from this address or path, or else from itself."""
    if requirement:
        return _INSTALL.format(requirement=repr(requirement))
    return _INSTALL.format(
        requirement=f"pathlib.Path(folder, {WHEEL!r})\n"
        f"        packed = {_packed()!r}\n"
        "        requirement.write_bytes(lzma.decompress(base64.b64decode(packed)))"
    )


@cache
def _packed() -> str:
    # Compressed as a whole, the wheel is a third smaller than it is file by file.
    return base64.b64encode(lzma.compress(lab_wheel(), preset=4)).decode()


@cache
def lab_wheel() -> bytes:
    """The lab with its lessons and default assignment, and without the explorer."""
    info = f"pca_lab-{VERSION}.dist-info"
    metadata = ["Metadata-Version: 2.1", "Name: pca-lab", f"Version: {VERSION}"]
    metadata += [f"Requires-Python: >={COLAB_PYTHON}"]
    metadata += [f"Requires-Dist: {each}" for each in _requirements()]
    wheel = ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"]
    files = dict(_package_files()) | {
        f"{info}/METADATA": _lines(metadata),
        f"{info}/WHEEL": _lines(wheel),
        f"{info}/entry_points.txt": _lines(["[console_scripts]", "pca-lab = lab.__main__:main"]),
    }
    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    files[f"{info}/RECORD"] = _lines([*record, f"{info}/RECORD,,"])
    return zipped(files, compress=False)


def _requirements() -> Iterator[str]:
    """The lab's own, but content with the releases that Colab has."""
    try:
        ours = [each for each in requires("pca-lab") or [] if "extra ==" not in each]
    except PackageNotFoundError:
        raise InputError(
            "The lab can pack itself only once it is installed. Run `pip install .` in its folder."
        ) from None
    on_colab = dict(line.split("==") for line in _listed_in("colab.txt"))
    for requirement in ours:
        name = requirement.partition(">=")[0]
        yield f"{name}>={on_colab[name]}" if name in on_colab else requirement


def _package_files() -> Iterator[tuple[str, bytes]]:
    for path in sorted(_PACKAGE.rglob("*")):
        inside = path.relative_to(_PACKAGE)
        is_spare = inside.parts[0] in ("web", "experiments") or "__pycache__" in inside.parts
        if path.is_file() and not is_spare:
            yield f"lab/{inside.as_posix()}", path.read_bytes()
    home = _PACKAGE if (_PACKAGE / "experiments").is_dir() else _PACKAGE.parent  # in a checkout
    for name in _listed_in("lessons.txt"):
        if (path := home / "experiments" / name).is_file():
            yield f"lab/experiments/{name}", path.read_bytes()


def _listed_in(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def zipped(files: Mapping[str, bytes], compress: bool = True) -> bytes:
    """A zip with no dates in it, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = ZipInfo(name)
            member.create_system = 3  # Unix, so that a script stays executable
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, ZIP_DEFLATED if compress else ZIP_STORED)
    return buffer.getvalue()
