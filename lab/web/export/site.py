"""Puts the page, Pyodide and the lab's own Python together in one folder."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from importlib.util import decode_source
from pathlib import Path
from zipfile import ZipFile

from lab.core.errors import listed
from lab.core.version import VERSION
from lab.report.folder import Destination, writing
from lab.web import jobs
from lab.web.entrants import Own
from lab.web.export.runtime import PYODIDE, WHEELS, fetch_runtime, node_tool, run_tool
from lab.web.geometry import Answer
from lab.web.in_browser import BUILT_IN
from lab.web.page_files import page_files

LAB = Path(__file__).parents[2]
# The rest is not published. The classroom, above all, holds worked solutions.
LAB_PARTS = ("core", "objectives", "solvers", "engine", "data", "report", "web")
NOT_NEEDED = (".pyi", ".pxd", ".h", ".c", ".a")  # of the wheels' files
NOTICE = f"""This site was written by pca-lab {VERSION} (MIT licence). It includes:

- plotly.js (MIT licence), whose notice is at the top of plotly.min.js.
- {PYODIDE} (Mozilla Public License 2.0), whose source is at https://github.com/pyodide/pyodide.
  It holds CPython (Python Software Foundation License).
- {", ".join(WHEELS)}.
  Their licences are in python/packages.zip.
"""


def export_site(folder: Path, table: Answer | None, own: Own, say: Callable[[str], None]) -> None:
    destination = Destination(folder, "explore", option="--export")
    destination.check()
    opening = jobs.opening(table, own, exported=True)
    runtime = fetch_runtime(say)
    with tempfile.TemporaryDirectory() as scratch:
        python = Path(scratch)
        _gather_python(runtime, own, python)
        rehearsal = [node_tool("node"), str(Path(__file__).with_name("rehearse.mjs"))]
        run_tool(rehearsal, python, "The site does not start in the browser's Python")
        # Many file hosts do not know that .mjs is JavaScript.
        parts = {f"python/{path.name.replace('.mjs', '.js')}": path for path in python.iterdir()}
        with writing(destination) as draft:
            _write_site(draft.path, page_files() | parts, opening)

    for note in draft.notes:
        say(note)
    say(f"The site is in {folder}. Copy that folder to any file host or course page.")
    say(f'To try it here, run: python -m http.server --bind 127.0.0.1 --directory "{folder}"')
    if table:
        say(f"Publishing the folder publishes {table['title']}: {_what_is_in(table)}.")
    for name in dict.fromkeys(code.path.name for code in own):
        say(f"Publishing the folder publishes the whole of {name}.")


def _what_is_in(table: Answer) -> str:
    columns = f"every visitor can read the columns {listed(map(repr, table['names']))}"
    if table["row_names"] is None:
        return columns
    return (
        f"{columns}, and row names such as {table['row_names'][0]!r}. "
        "To leave the row names out, choose the columns with --columns"
    )


def _write_site(site: Path, files: dict[str, Path], opening: bytes) -> None:
    for name, path in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, site / name)
    (site / "explorer").mkdir()
    (site / "explorer" / "opening.json").write_bytes(opening)
    (site / "NOTICE.txt").write_text(NOTICE, encoding="utf-8")


def _gather_python(runtime: Path, own: Own, python: Path) -> None:
    for path in runtime.iterdir():
        if path.suffix != ".whl":
            shutil.copyfile(path, python / path.name)
    solvers = [[code.name, code.path.name, decode_source(code.code)] for code in own]
    with ZipFile(python / "packages.zip", "w") as packages:
        for name, content in (*_wheel_files(runtime), *_lab_files()):
            packages.writestr(name, content)
        packages.writestr(f"lab/web/{BUILT_IN.name}", json.dumps(solvers))


def _wheel_files(runtime: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(runtime.glob("*.whl")):
        with ZipFile(path) as wheel:
            for name in wheel.namelist():
                if "/tests/" not in name and not name.endswith((*NOT_NEEDED, "/")):
                    yield name, wheel.read(name)


def _lab_files() -> Iterator[tuple[str, bytes]]:
    inside = (path for part in LAB_PARTS for path in sorted((LAB / part).rglob("*.py")))
    for path in (LAB / "__init__.py", *inside):
        yield path.relative_to(LAB.parent).as_posix(), path.read_bytes()
