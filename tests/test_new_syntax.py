"""Users' code may be written with all that Python 3.15 allows."""

import runpy
import sys

import numpy as np
import pytest

import lab
from lab import assign, check
from lab.classroom.assignment import Assignment
from lab.classroom.marking.marks import mark_code
from lab.classroom.marking.source import from_cells, from_script

pytestmark = pytest.mark.skipif(sys.version_info < (3, 15), reason="Colab lacks this syntax")

SOLVERS = """\
lazy import numpy as np
lazy from lab.solvers.power import power

type Repeats = int

def climb[T](S: Matrix, w: T, inner: Repeats = 1, hint: list[Vector] | None = None) -> Steps:
    while True:
        for _ in range(inner):
            w = S @ w / np.linalg.norm(S @ w)
        yield w

def loss(S: Matrix, w: Vector) -> Number:
    return -(w @ S @ w) / (w @ w)
"""
SUBMISSION = """\
lazy import numpy as np
lazy from scipy.linalg import eigh

type Rows = np.ndarray
SETTINGS = frozendict(ddof=1)

def covariance(X: Rows) -> Matrix:
    rows = np.array([*part for part in (X[:1], X[1:])])
    return np.cov(rows.T, **SETTINGS)

def iterate(S: Matrix, w: Vector):
    while True:
        yield eigh(S)[1][:, -1]
"""
TASK = '''\
lazy from helpers import root

def spread(S: Matrix, w: Vector, times: Number) -> Number:
    """Return this many times the spread along w."""
    return times * root(w @ S @ w / (w @ w))

def spread_inputs(rng: Generator):
    return {"times": rng.uniform(1, 2)}
'''


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SOLVERS)


def test_solvers_and_an_objective_run_from_a_file(six_points):
    descent = {"name": "line_search", "objective": "mine.py:loss"}
    outcome = lab.compare(six_points, ["mine.py:climb", "mine.py:power", descent])
    assert list(outcome.table("summary")["verdict"]) == ["agrees"] * 3


def test_an_alias_of_int_makes_an_option_whole(six_points):
    sweep = {"inner": {"from": 1, "to": 4, "count": 3}}
    experiment = {"data": {"points": six_points}, "solvers": ["mine.py:climb"], "sweep": sweep}
    assert list(lab.run_experiment(experiment).table("summary")["inner"]) == [1, 2, 4]


def test_an_option_whose_type_is_undefined_takes_any_value(six_points):
    fit = lab.solve(six_points, runpy.run_path("mine.py")["climb"], hint=[1])
    expected = np.linalg.eigvalsh(np.cov(six_points.T))[-1]
    assert fit.variances[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "source",
    [lambda: from_script("s.py", SUBMISSION), lambda: from_cells("s.ipynb", {1: SUBMISSION})],
    ids=["script", "notebook"],
)
def test_a_submission_is_marked_by_what_it_does(source):
    right, shortcut = mark_code(source(), Assignment(tasks={"covariance": 1, "iterate": 1})).marks
    assert right.score == 1, right.text
    assert shortcut.score == 0 and "eigh" in shortcut.text


def test_a_self_check_reads_it_too(tmp_path):
    (tmp_path / "work.py").write_text(SUBMISSION + "\nimport lab\nchecked = lab.self_check()")
    marks = {mark.name: mark for mark in runpy.run_path("work.py")["checked"].marks}
    assert marks["covariance"].score == marks["covariance"].points
    assert marks["iterate"].score == 0 and "eigh" in marks["iterate"].text


def test_a_lecturers_task_is_set_and_marked(tmp_path, capsys):
    (tmp_path / "tasks.py").write_text(TASK)
    (tmp_path / "helpers.py").write_text("def root(x):\n    return x ** 0.5\n")
    (tmp_path / "quiz.yaml").write_text("tasks: {spread: {from: tasks.py, points: 7}}")
    (tmp_path / "roster.csv").write_text("id\n007\n")
    assert assign.main(["quiz.yaml", "roster.csv", "--out", "course"]) == 0
    assert check.main(["course/key/solution.py"]) == 0
    assert "7 of 7" in capsys.readouterr().out
