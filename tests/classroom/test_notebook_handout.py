"""A handout as one notebook: it works alone, and `check` reads everything back from it."""

import io
import json
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest

from lab import assign, check
from lab.classroom.setting.key import read_key
from lab.experiment.bundled import bundled_experiments
from lab.report import wheel

QUIZ = r"""
about: The variance is $w^T S w$, and **not** its root.
data: {n: 6}
tasks: {deflate: 10}
answers: {eigenvalues: {points: 5}}
questions: [{text: 'Why is $\lambda_1$ first?', points: 5}, And then?]
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    (folder / "quiz.yaml").write_text(QUIZ)
    (folder / "roster.csv").write_text("id,name\n007,<b>Ann</b>\n")
    files = [str(folder / name) for name in ("quiz.yaml", "roster.csv")]
    assert assign.main([*files, "--out", str(folder / "course"), "--notebook"]) == 0
    (folder / "roster.csv").write_text("id\n008\n")
    assert assign.main([*files, "--out", str(folder / "course")]) == 0
    return folder / "course"


def solved(course):
    notebook = nbformat.read(course / "handouts/007/solution.ipynb", as_version=4)
    nbformat.validate(notebook)
    eigenvalues = read_key(course).records[0].answers["eigenvalues"]
    words = iter(["It is the *largest*.\n\n2. Or so.", "Deflate."])
    for cell in notebook.cells:
        if cell.source.startswith("def deflate"):
            cell.source = (course / "key/solution.py").read_text("utf-8")
        elif cell.source.startswith("answers ="):
            cell.source = cell.source.replace("eigenvalues: ", f"eigenvalues: {eigenvalues}")
        elif "write your answer" in cell.source:
            cell.source = next(words)
    return notebook


def as_jupyter_script(cell):
    if cell.cell_type == "code":
        return f"# In[ ]:\n\n\n{cell.source}\n"
    return "".join(f"# {line}\n" for line in cell.source.split("\n"))


def as_colab_script(cell):
    return f"{cell.source}\n" if cell.cell_type == "code" else f'r"""{cell.source}"""\n'


@pytest.mark.parametrize("export", [None, as_jupyter_script, as_colab_script])
@pytest.mark.slow
def test_the_notebook_alone_is_credited_and_marked(course, tmp_path, export):
    (tmp_path / "in").mkdir()
    notebook = solved(course)
    if export:
        (tmp_path / "in/Untitled.py").write_text("\n".join(map(export, notebook.cells)), "utf-8")
    else:
        nbformat.write(notebook, tmp_path / "in/Copy of solution.ipynb")
    check.main([str(tmp_path / "in"), "--key", str(course), "--out", str(tmp_path), "--trust"])
    entry = json.loads((tmp_path / "run.json").read_bytes())["marks"][0]
    assert (entry["student"], entry["score"], entry["remark"]) == ("007", 15, "")
    assert entry["written"] == ["It is the *largest*.\n\n2. Or so.", "Deflate."]


def test_the_notebook_is_marked_in_place_of_the_untouched_files(course, tmp_path, capsys):
    folder = shutil.copytree(course / "handouts/007", tmp_path / "007", copy_function=shutil.copy)
    nbformat.write(solved(course), folder / "solution.ipynb")
    assert check.main([str(folder), "--key", str(course), "--json", "--trust"]) == 0
    assert "Not marked" not in capsys.readouterr().out


def test_the_notebook_stops_beside_the_data_of_another(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cell = next(cell.source for cell in solved(course).cells if "handout_files" in cell.source)
    for _ in range(2):
        exec(cell, {})
    assert Path("data.csv").read_bytes() == (course / "handouts/007/data.csv").read_bytes()
    shutil.copy(course / "handouts/008/data.csv", "data.csv")
    with pytest.raises(FileExistsError, match="another data"):
        exec(cell, {})


def test_a_late_student_gets_a_notebook_too_and_no_answer(course):
    text = (course / "handouts/008/solution.ipynb").read_text("utf-8")
    assert repr(read_key(course).records[1].answers["eigenvalues"][0])[:8] not in text
    assert "<b>" not in (course / "handouts/007/solution.ipynb").read_text("utf-8")


def test_the_carried_lab_holds_nothing_that_a_lecturer_keeps_in_the_checkout(tmp_path, monkeypatch):
    ours = ["lab/check.py", "experiments/duality.yaml"]
    private = ["roster.csv", "tasks.py", "exam.yaml", "assignments/exam.yaml", "key/course.secret"]
    for name in (*ours, *(f"experiments/{name}" for name in private)):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(wheel, "_PACKAGE", tmp_path / "lab")
    names = zipfile.ZipFile(io.BytesIO(wheel.lab_wheel.__wrapped__())).namelist()
    carried = [name for name in names if name.startswith("lab/")]
    assert carried == ["lab/check.py", "lab/experiments/duality.yaml"]


def test_the_carried_lab_holds_every_lesson_of_the_manual():
    manual = (Path(__file__).parents[2] / "docs/lessons.md").read_text("utf-8")
    lessons = {name for name in bundled_experiments() if f"`{name}`" in manual}
    names = map(Path, zipfile.ZipFile(io.BytesIO(wheel.lab_wheel())).namelist())
    assert {name.stem for name in names if name.parent == Path("lab/experiments")} == lessons


def test_the_task_sheet_sets_markdown_and_mathematics(course):
    sheet = (course / "handouts/007/task.html").read_text("utf-8")
    assert "<strong>not</strong>" in sheet
    assert sheet.count("<math") >= 2
    assert "Worth 20 points" in sheet


@pytest.mark.slow
def test_the_notebook_runs_in_an_empty_folder(course, tmp_path):
    from nbclient import NotebookClient

    notebook = NotebookClient(solved(course), resources={"metadata": {"path": tmp_path}}).execute()
    outputs = json.dumps([cell.get("outputs") for cell in notebook.cells])
    assert "10 of 10 points" in outputs
    assert "steps_to_agree" in outputs


@pytest.mark.slow
def test_the_notebook_installs_the_lab_that_it_carries(course, tmp_path):
    venv.create(tmp_path / "bare", with_pip=True)
    python = tmp_path / "bare" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    code = [cell.source for cell in solved(course).cells if cell.cell_type == "code"]
    script = "\n".join([*code, "print(lab.self_check().score, lab.__file__)"])
    Path(tmp_path, "cells.py").write_text(script, "utf-8")
    done = subprocess.run([python, "cells.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.splitlines()[-1].startswith(f"10.0 {tmp_path}")
