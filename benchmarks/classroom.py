"""One student's self-check, a class of 200 notebooks, and 30 of them against nbgrader.

nbgrader brings JupyterLab, so it may live in an environment of its own, with NumPy and
matplotlib: set NBGRADER to its command.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.harness import Result, process, seconds, side_by_side

STUDENTS, COMPARED = 200, 30
# Edits to the worked solution, dealt round the class.
SLIPS = [
    ("", ""),
    ("X - X.mean(axis=0)", "X"),
    ("(len(X) - 1)", "len(X)"),
    ("vectors[:, np.argmax(values)]", "vectors[-1]"),
    ("1 / np.trace(S)", "0.1"),
    ("w + step_size", "w - 0.2 * step_size"),
    ("while True", "for _ in range(20)"),
    ("variance * np.outer", "np.outer"),
    ("def deflate(S, w):", "def deflate(S, w)"),
    ("        yield w", "        print(w[0])\n        yield w"),
]
ENDLESS = ("        yield w", "    yield w")  # for one student in fifty, so none that nbgrader gets
SCRATCH = "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2, 4])"
# nbgrader's tests try one input each, which is far less than the lab does.
GIVEN = "X = np.random.default_rng(0).normal(size=(20, 3)) * [3, 2, 1]\nS = np.cov(X.T)\n"
GIVEN += "v = np.linalg.eigh(S)[1][:, -1]\nw = np.ones(3) / 3**0.5\n"
TESTS = {
    "covariance": "assert np.allclose(covariance(X), S)",
    "leading_eigenvector": "assert np.isclose(abs(leading_eigenvector(S) @ v), 1)",
    "variance_gradient": "assert np.allclose(variance_gradient(S, w), 2 * S @ w)",
    "iterate": "*_, (_, u) = zip(range(500), iterate(S, w))\nassert np.isclose(abs(u @ v), 1)",
    "deflate": "assert np.allclose(deflate(S, v) @ v, 0)",
}


def functions_of(number: int, worked: str) -> dict[str, str]:
    right, wrong = ENDLESS if number % 50 == 49 else SLIPS[number % len(SLIPS)]
    assert right in worked
    # A step of their own, so that no two students' curves are the same.
    code = worked.replace(right, wrong).replace("1 / np.trace", f"{1 + number / 100} / np.trace")
    return dict(zip(TESTS, code.split("\n\n\n")[1:], strict=True))


def hand_in(course: Path, download: Path, count: int) -> None:
    """Each student's own notebook, with their functions and a cell of scratch work."""
    worked = (course / "key" / "solution.py").read_text(encoding="utf-8")
    download.mkdir()
    for number, folder in enumerate(sorted((course / "handouts").iterdir())[:count]):
        notebook = nbformat.read(folder / "solution.ipynb", 4)
        for name, code in functions_of(number, worked).items():
            (cell,) = [each for each in notebook.cells if each.source.startswith(f"def {name}(")]
            cell.source = code
        notebook.cells.append(new_code_cell(SCRATCH))
        nbformat.write(notebook, download / f"{folder.name}.ipynb")


def nbgrader_course(folder: Path, command: str, worked: str) -> None:
    def notebook(functions: dict[str, str]) -> nbformat.NotebookNode:
        cells = [new_code_cell(f"import numpy as np\n{GIVEN}")]
        for name, test in TESTS.items():
            for code, is_test in ((functions[name], False), (test, True)):
                role = {"grade": is_test, "locked": is_test, "solution": not is_test}
                role |= {"schema_version": 3, "grade_id": f"{name}_{is_test}"}
                role |= {"points": 20} if is_test else {}
                cells.append(new_code_cell(code, metadata={"nbgrader": role}))
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        return new_notebook(cells=cells, metadata={"kernelspec": kernel})

    places = {"source": 0} | {f"submitted/s{number:03}": number for number in range(COMPARED)}
    for place, number in places.items():
        (folder / place / "week").mkdir(parents=True)
        nbformat.write(notebook(functions_of(number, worked)), folder / place / "week/work.ipynb")
    nbgrader(command, "generate_assignment", folder)


def nbgrader(command: str, action: str, folder: Path) -> None:
    """It finds its kernel and its other tools on the PATH."""
    path = {"PATH": f"{Path(command).parent}{os.pathsep}{os.environ['PATH']}"}
    run = [command, action, "week"]
    subprocess.run(run, cwd=folder, env=os.environ | path, check=True, capture_output=True)


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        roster, course = scratch / "roster.csv", scratch / "course"
        roster.write_text("id\n" + "".join(f"s{number:03}\n" for number in range(STUDENTS)))
        process("-m", "lab.assign", "write_a_solver", roster, "--out", course, "--notebook")()
        worked = course / "key" / "solution.py"
        (one,) = side_by_side(process("-m", "lab.check", worked, "--out", scratch / "one"))
        yield Result("Check one file, with its feedback page", one, "the limit", 2.0, must=1)

        def marking(count: int) -> float:
            download, out = scratch / f"download-{count}", scratch / f"marks-{count}"
            hand_in(course, download, count)
            options = ("--key", course, "--out", out, "--jobs", 2)
            taken = seconds(process("-m", "lab.check", download, *options, status=1))
            with (out / "gradebook.csv").open(encoding="utf-8-sig") as gradebook:
                scores = [float(row["score"]) for row in csv.DictReader(gradebook)][:count]
            assert scores[0] == 100 and min(scores) > 50, "the notebooks were not all marked"
            return taken

        work = f"Check {STUDENTS} notebooks, confined, on two cores"
        yield Result(work, marking(STUDENTS), "the limit", 60.0, must=1)

        command = os.environ.get("NBGRADER") or shutil.which(
            "nbgrader", path=Path(sys.executable).parent
        )
        if not command:
            raise SystemExit("Install the extra `bench`, or set NBGRADER to nbgrader's command.")
        peer = scratch / "nbgrader"
        nbgrader_course(peer, command, worked.read_text(encoding="utf-8"))
        theirs = seconds(lambda: nbgrader(command, "autograde", peer))
        assert len(list(peer.glob("autograded/*/week/work.ipynb"))) == COMPARED
        work = f"Check {COMPARED} notebooks, with feedback pages"
        yield Result(work, marking(COMPARED), "`nbgrader autograde`", theirs, must=2, aim=10)
