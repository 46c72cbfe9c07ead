import sys

import pytest

from lab.classroom.marking.source import from_script

MISHAPS = {
    "endless loop": ("while True: pass", "timeout", "line 3: while True"),
    "loop that swallows errors": (
        "while True:\n        try: sum(range(10**9))\n        except BaseException: pass",
        "timeout",
        "time limit",
    ),
    "sleep": ("import time; time.sleep(60)", "timeout", "time limit"),
    "input": ("input('n? ')", "crash", "keyboard"),
    "exit": ("import sys; sys.exit(0)", "crash", "exit()"),
    "hard exit": ("import os; os._exit(3)", "crash", "status 3"),
    "flood": ("while True: print('x' * 10000)", "crash", "output limit"),
    "recursion": ("return covariance(X)", "crash", "RecursionError"),
    "text": ("return 'done'", "hard_coded", "the same"),
    "not a number": ("return np.cov(X.T) * np.nan", "unknown", "NaN"),
    "the lab's solution": ("from lab.classroom.tasks import library", "crash", "lab.classroom"),
}


@pytest.mark.parametrize(("body", "tag", "words"), MISHAPS.values(), ids=MISHAPS)
@pytest.mark.slow
def test_a_mishap_costs_only_its_own_task(mark, body, tag, words):
    marks = mark(f"def covariance(X):\n    {body}\n", seconds=0.3)
    spoilt = marks.pop("covariance")
    assert (spoilt.score, spoilt.tags) == (0, [tag])
    assert words in spoilt.text
    assert [each.score for each in marks.values()] == [20] * 4


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_is_limited(mark):
    marks = mark("def deflate(S, w):\n    return np.empty(2**27)\n", memory_mb=800)
    assert "memory limit" in marks["deflate"].text


@pytest.mark.parametrize(
    ("line", "tag"),
    [
        ("while True: pass", "timeout"),
        ("input()", "crash"),
        ("exit()", "crash"),
        ("x = (", "crash"),
    ],
)
def test_a_file_that_cannot_be_imported_loses_a_tenth(mark, line, tag):
    marks = mark(line + "\n", seconds=0.3).values()
    assert [(each.score, each.tags) for each in marks] == [(18, [tag])] * 5
    assert all(f"line 2: {line}" in each.text for each in marks)


def test_the_environment_is_bare(mark, monkeypatch):
    monkeypatch.setenv("COURSE_NOTE", "for the lecturer")
    marks = mark("import os\ndef covariance(X):\n    raise KeyError(os.getenv('COURSE_NOTE'))\n")
    assert "KeyError: None" in marks["covariance"].text


@pytest.mark.parametrize(
    "broken",
    [
        "def b():\n    return (1\n",
        "def b():\nreturn 1\n",
        "def b():\n\tx = 1\n    y = 2\n",
        "def b(:\n",
    ],
)
def test_a_syntax_error_takes_only_its_own_function(broken):
    source = from_script("s.py", f"def a():\n    return 1\n{broken}def c():\n    return 3\n")
    assert [fault.functions for fault in source.faults] == [["b"]]
    assert "def a" in source.runnable
    assert "def c" in source.runnable
