import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from lab import assign
from lab.classroom.assignment import Assignment
from lab.classroom.marking.marks import mark_code
from lab.classroom.marking.source import from_script
from lab.classroom.tasks.library import BUILT_IN

SUBMISSIONS = Path(__file__).parent / "submissions"


@dataclass
class Entry:
    name: str
    code: str
    mistakes: dict  # the tags by task


def read_entries(path):
    for block in re.split(r"^### ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        heading, code = block.split("\n", 1)
        name, *tasks = heading.split(" | ")
        pairs = (task.split(": ") for task in tasks)
        yield Entry(name, code, {task: set(tags.split()) for task, tags in pairs})


PLAIN = next(read_entries(SUBMISSIONS / "first.txt")).code


def completed(code):
    """The code, with a right version of each function that it leaves out."""
    header, *functions = re.split(r"^(?=def )", PLAIN, flags=re.MULTILINE)
    defined = re.findall(r"^(?:def )?(\w+)(?:\(| =)", code, flags=re.MULTILINE)
    others = [text for text in functions if text[4:].split("(")[0] not in defined]
    return "".join([header, code, "\n", *others])


LONG_SETS = [pytest.param(name, marks=pytest.mark.slow) for name in ("first", "second", "fourth")]


@pytest.fixture(params=["third", *LONG_SETS])
def entries(request):
    return list(read_entries(SUBMISSIONS / f"{request.param}.txt"))


@pytest.fixture
def complete():
    return completed


@pytest.fixture
def mark():
    def run(code, seed=None, ddof=1, tasks=BUILT_IN, **limits):
        assignment = Assignment(tasks=dict.fromkeys(tasks, 20), ddof=ddof, limits=limits)
        marked = mark_code(from_script("solution.py", completed(code)), assignment, seed)
        return {each.name: each for each in marked.marks}

    return run


@pytest.fixture
def course(tmp_path, monkeypatch, capsys):
    """The bundled assignment, set for four students, in the current folder."""
    monkeypatch.chdir(tmp_path)
    roster = "id,name\n007,Bond\n../x,<script>\n山田,山田 太郎\n=1+1,Sum\n"
    Path("roster.csv").write_text(roster, encoding="utf-8")
    Path("term.secret").write_text("a secret for the tests")
    command = ["write_a_solver", "roster.csv", "--out", "course", "--secret", "term.secret"]
    assert assign.main(command) == 0
    capsys.readouterr()
    return tmp_path / "course"
