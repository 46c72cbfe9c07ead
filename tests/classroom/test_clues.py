"""What the feedback says where a result fits no named mistake."""

import textwrap

import pytest

from lab.classroom.assignment import load_assignment
from lab.classroom.marking.clues import clues
from lab.classroom.marking.marks import mark_code
from lab.classroom.marking.source import from_script
from lab.classroom.tasks.files import key_files
from lab.classroom.tasks.library import BUILT_IN, built_in

SLIPS = {
    "never use the argument `w`": "return S",
    "work out `u`, and never use it": "u = w / 2\nreturn S @ w",
    "is not kept": "w / 2\nreturn S @ w",
    "ends it on its first pass": "for i in w:\n    return S[i]",
    "repeats one list": "return [[0.0] * len(w)] * len(S)",
    "writing into `u` changes both": "u = w\nu[0] += 1\nreturn S @ u",
    "writing into `w` changes both": "old = w\nw += S @ w\nreturn w - old",
    "`t` is not reset": "t = 0\nfor i in w:\n    for j in w:\n        t += j\n    S[i] = t",
    "`w` is not reset": "for i in S:\n    w[i] += 1\n    yield w @ w",
    "only once, from `w`": "g = S @ w\nwhile True:\n    w = w + g\n    yield w",
    "gets the new `S`": "S = S / hypot(S, w)\nw = w / hypot(S, w)\nreturn S, w",
}
INNOCENT = [
    "I = eye(len(w)) * w.size\nwhile True:\n    w = (S + I) @ w\n    yield w",
    "for i in w:\n    t = 0\n    for j in w:\n        t += j\n    S[i] = t",
    "for i in S:\n    w[i] += 1\n    yield w @ w\n    w[i] -= 1",
    "for i in w:\n    if i:\n        continue\n    return S",
    "u = w.copy()\nu[0] += 1\nreturn [[0] * 2 for _ in S], u",
]


def clues_in(body):
    return clues("f", from_script("s.py", "def f(S, w):\n" + textwrap.indent(body, "    ")))


@pytest.mark.parametrize("words", SLIPS)
def test_each_slip_is_pointed_at(words):
    (clue,) = clues_in(SLIPS[words])
    assert words in clue and "\nline " in clue


@pytest.mark.parametrize("body", INNOCENT)
def test_its_right_twin_is_not(body):
    assert clues_in(body) == []


@pytest.mark.parametrize("name", BUILT_IN)
def test_nor_is_a_worked_function(name):
    assert clues(name, from_script("s.py", "\n".join(built_in(name, 1).worked))) == []


def test_a_clue_explains_a_wrong_result_and_costs_a_right_one_nothing(mark):
    code = (
        "def variance_gradient(S, w):\n    g = np.zeros(len(w))\n    spare = 1\n"
        "    for i in range(len(w)):\n        g[i] = 2 * S[i] @ w\n{}    return g\n"
    )
    wrong, right = (
        mark(code.format(indent), tasks=["variance_gradient"])["variance_gradient"]
        for indent in ("    ", "")
    )
    assert "ends it on its first pass" in wrong.text and ": return g" in wrong.text
    assert right.text == "Correct."


@pytest.mark.parametrize(
    ("task", "code", "words"),
    [
        (
            "covariance",
            "def covariance(X):\n    m = X.mean(0)\n"
            "    return X.T @ X / (len(X) - 1) - np.outer(m, m)",
            "product of the means",
        ),
        (
            "leading_eigenvector",
            "def leading_eigenvector(S):\n    return np.linalg.svd(S)[2][:, 0]",
            "confuse the rows and the columns",
        ),
        (
            "leading_eigenvector",
            "def leading_eigenvector(S):\n    v = np.linalg.eigh(S)[1][:, -1]\n"
            "    return v / v.sum()",
            "does not have length 1",
        ),
        (
            "leading_eigenvector",
            "def leading_eigenvector(S):\n    return np.flip(np.linalg.eigh(S)[1])[:, 0]",
            "entries of an eigenvector, but in another order",
        ),
        (
            "covariance",
            "def covariance(X):\n    return np.cov(X.T).astype(int)",
            "cut to whole numbers",
        ),
        (
            "variance_gradient",
            "def variance_gradient(S, w):\n    return 2 * S @ (w / np.linalg.norm(w))",
            "at w / ‖w‖",
        ),
    ],
)
def test_the_sentence_is_true_of_the_code(mark, task, code, words):
    assert words in mark(code, tasks=[task])[task].text


def marked_with(assignment, old, new):
    assignment = load_assignment(assignment)
    worked = key_files(assignment)["solution.py"]
    assert old in worked
    marks = mark_code(from_script("s.py", worked.replace(old, new)), assignment).marks
    return {each.name: each.text for each in marks}


@pytest.mark.slow
def test_a_factor_that_comes_from_an_input_is_named():
    texts = marked_with("write_optimisers", "* w) / (w @ w)", "* w)")
    assert texts["gradient"].startswith("Your result is ‖w‖² times the right one.")


@pytest.mark.slow
def test_a_lecturers_task_gets_clues_too():
    texts = marked_with("textbook_descent", "- learning_rate * slope", "- h * slope")
    assert "You never use the argument `learning_rate`." in texts["descend"]
