import contextlib
import sys

import nbformat
import numpy as np
import pytest

import lab


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def variance_gradient(S, w):
    print("a slope")
    return -2 * S @ w


def iterate(S, w):
    while True:
        w = w + variance_gradient(S, w) / (4 * np.trace(S))
        yield (w := w / np.linalg.norm(w))


def test_with_no_argument_it_checks_all_that_is_defined(capsys):
    own, tracer = variance_gradient, sys.gettrace()
    result = lab.self_check()
    assert [(mark.name, mark.score) for mark in result.marks] == [
        ("variance_gradient", 4.5),
        ("iterate", 35),
    ]
    assert "points downhill" in repr(result)
    assert "not checked: covariance, leading_eigenvector, deflate" in repr(result)
    assert (variance_gradient, sys.gettrace(), capsys.readouterr().out) == (own, tracer, "")


def test_a_closure_of_another_name_is_checked_as_it_lives():
    ddof = 0
    result = lab.self_check(covariance=lambda X: np.cov(X.T, ddof=ddof))
    assert (result.tags, result.score, result.points) == (["wrong_divisor"], 15, 20)


def test_an_endless_loop_is_stopped_and_its_line_quoted(tmp_path):
    def deflate(S, w):
        while True:
            with contextlib.suppress(Exception):
                S = S + 0

    (tmp_path / "assignment.yaml").write_text("tasks: {deflate: 3}\nlimits: {seconds: 0.1}")
    (mark,) = lab.self_check(deflate).marks
    assert (mark.tags, mark.points, "deflate, line " in mark.text) == (["timeout"], 3, True)


def test_a_loop_of_one_line_is_stopped_too(tmp_path):
    (tmp_path / "assignment.yaml").write_text("tasks: {deflate: 3}\nlimits: {seconds: 0.1}")
    exec("def deflate(S, w):\n    while True: pass", cell := {})
    assert lab.self_check(cell["deflate"]).tags == ["timeout"]


def test_random_numbers_are_seeded_and_the_notebooks_own_are_left_alone():
    def covariance(X):
        return np.cov(X.T) * np.random.rand() * np.random.default_rng().random()

    before = np.random.get_state()[1].tolist(), np.random.default_rng
    assert repr(lab.self_check(covariance)) == repr(lab.self_check(covariance))
    assert (np.random.get_state()[1].tolist(), np.random.default_rng) == before


def test_a_library_solver_is_seen():
    def iterate(S, w):
        yield np.linalg.eigh(S)[1][:, -1]

    assert lab.self_check(iterate).tags == ["forbidden"]


@pytest.mark.parametrize(
    ("given", "words"), [(lambda S: S, "another name"), (np.eye(2), "uncalled")]
)
def test_what_is_no_task_is_refused(given, words):
    with pytest.raises(lab.InputError, match=words):
        lab.self_check(given)


@pytest.mark.slow
def test_in_a_kernel_it_shows_the_feedback_page():
    from nbclient import NotebookClient

    cells = [
        "import numpy as np, lab\ndef covariance(X):\n    return X.T @ Y",
        "def iterate(S, w):\n    while True:\n        yield (w := S @ w / np.linalg.norm(S @ w))",
        "lab.self_check()",
    ]
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    (shown,) = NotebookClient(book).execute().cells[-1].outputs
    assert "35 of 55 points" in shown.data["text/plain"]
    assert "covariance, line 2: return X.T @ Y" in shown.data["text/html"]
    assert "<img" in shown.data["text/html"]
