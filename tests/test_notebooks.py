"""`pca-lab notebooks`, and the lab in a real kernel."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import lab
from lab.__main__ import main
from lab.experiment.bundled import bundled_experiments
from lab.experiment.document import read_document

# On Windows, the kernel's client says that it needs a thread of its own.
pytestmark = pytest.mark.filterwarnings("ignore:Proactor event loop:RuntimeWarning")

OWN = """\
title: Mine
# Three points.
data: {file: tables/points.csv}    # in metres
solvers: [{name: "code/mine.py:climb", expect: {status: converged}}]
show: [cloud]
questions:
  - Run `pca-lab run mine --set data.multiply=10 --set "expect={}"`, not `pca-lab run units`.
"""
CLIMB = "def climb(S, w):\n    while True:\n        w = S @ w / (w @ S @ w)\n        yield w\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    assert main(["notebooks", str(folder)]) == 0
    return folder


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(path):
    return [cell for cell in read(path).cells if cell.cell_type == "code"]


def execute(cells, folder):
    """Runs the cells in a fresh kernel. None may fail, or write to stderr."""
    notebook = new_notebook(cells=cells)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}}).execute()
    for cell in notebook.cells:
        failures = [o for o in cell.outputs if o.get("name") == "stderr" or "traceback" in o]
        assert failures == []
    return notebook.cells


def shown(cell, kind):
    return [output.data[kind] for output in cell.outputs if kind in output.get("data", {})]


@pytest.mark.slow
def test_each_lesson_is_a_notebook_with_its_text_and_its_experiment(course):
    assert {path.stem for path in course.glob("*.ipynb")} == {"tour", *bundled_experiments()}
    for name, path in bundled_experiments().items():
        lesson, notebook = read_document(path).content, read(course / f"{name}.ipynb")
        nbformat.validate(notebook)
        text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        assert lesson["about"].strip() in text and "pca-lab run" not in text
        assert all(f"</summary>\n\n{each['answer']}" in text for each in lesson["questions"])
        (cell,) = (cell for cell in notebook.cells if "experiment = " in cell.source)
        names = {}
        exec(cell.source.partition("outcome = ")[0], names)
        assert names["experiment"]["data"] == lesson["data"]
        assert names["experiment"].get("show") == lesson.get("show")


def test_a_changed_notebook_and_a_users_own_file_are_never_replaced(tmp_path, capsys):
    (tmp_path / "limits.ipynb").write_text("mine")
    command = ["notebooks", str(tmp_path), "duality", "units", "limits", "whitening"]
    assert main(command) == 0
    fresh = (tmp_path / "units.ipynb").read_bytes()
    (tmp_path / "duality.ipynb").write_text("my answers")
    (tmp_path / "units.ipynb").unlink()
    for _ in range(2):
        capsys.readouterr()
        assert main(command) == 0
        assert "your own work: duality.ipynb, limits.ipynb." in capsys.readouterr().out
        assert (tmp_path / "duality.ipynb").read_text() == "my answers"
        assert (tmp_path / "limits.ipynb").read_text() == "mine"
        assert (tmp_path / "units.ipynb").read_bytes() == fresh


def test_a_lecturers_experiment_brings_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "mine.yaml": OWN,
        "tables/points.csv": "x,y\n1,1.5\n4,2\n2.5,7\n",
        "code/mine.py": CLIMB,
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    assert main(["notebooks", "out", "mine.yaml"]) == 0
    variance = lab.run_experiment("mine.yaml").summary.variance[0]

    monkeypatch.chdir("out")
    *_, first, changed, _ = code_cells("mine.ipynb")
    assert '# Three points.\n    # in metres\n    "data"' in first.source
    names = {}
    exec(first.source, names)
    assert names["outcome"].summary.variance[0] == variance and not names["outcome"].findings
    exec(changed.source.replace("lab.run", "changed = lab.run"), names)
    assert names["changed"].summary.variance[0] == pytest.approx(100 * variance)


def test_a_mistake_in_an_experiment_is_pointed_at_and_nothing_is_written(tmp_path, capsys):
    (tmp_path / "e.yaml").write_text("data: iris\nabuot: x\n")
    assert main(["notebooks", str(tmp_path / "out"), str(tmp_path / "e.yaml")]) == 2
    assert "line 2" in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_lesson_and_plots_in_a_kernel(course):
    sources = [
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nbefore = dict(plt.rcParams)",
        "lab.run_experiment('duality')",
        "fit = lab.solve(lab.load('six_points'), 'power')\nfit.plot()",
        "outcome.plot('cloud')\nlab.pca(lab.load('iris')).plot('biplot')\nprint('done')",
        "_, axes = plt.subplots(1, 2)\nfit.plot('variance', ax=axes[0])\n"
        "assert outcome.plot('cloud', ax=axes[1]) is axes[1]\nplt.show()",
        "assert dict(plt.rcParams) == before",
    ]
    lesson = code_cells(course / "worked_example.ipynb")
    cells = execute([*lesson, *map(new_code_cell, sources)], course)
    *_, first, changed, _, _, whole, one, two, mine, _ = cells

    assert "5.55341" in shown(first, "text/html")[0] and "4.62784" in shown(changed, "text/html")[0]
    (page,) = shown(whole, "text/html")
    outcome = lab.run_experiment("duality")
    for part in ("By Pythagoras", "<math", "data:image/png", outcome.verdict, "right angle apart"):
        assert part in page
    assert [len(shown(cell, "image/png")) for cell in (one, two, mine)] == [1, 2, 1]


@pytest.mark.slow
def test_the_tour_runs(course):
    cells = execute(code_cells(course / "tour.ipynb"), course)
    printed = "".join(output.get("text", "") for cell in cells for output in cell.outputs)
    assert "° from the SVD" in printed and "three components, in any units" in printed
    for cell in cells:
        assert len(shown(cell, "image/png")) == cell.source.count("plt.show()")


@pytest.mark.slow
def test_every_lessons_notebook_runs(course):
    cells = [
        cell for name in bundled_experiments() for cell in code_cells(course / f"{name}.ipynb")
    ]
    for cell in execute([new_code_cell(cell.source) for cell in cells], course):
        if "run_experiment" in cell.source:
            assert "data:image/png" in shown(cell, "text/html")[0]
