"""A handout as one notebook, which needs no other file and can be handed in as it is."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from lab.classroom.assignment import Assignment
from lab.classroom.downloads import written
from lab.classroom.setting import handout
from lab.classroom.setting.personal import Personal
from lab.classroom.setting.roster import Student
from lab.classroom.tasks.files import preamble, starters

NOTEBOOK = "solution.ipynb"
COMPARISON = "comparison.yaml"  # experiment.yaml without solution.py, which a notebook lacks
SET_UP_TAG = "pca-lab-setup"  # marking skips the cell that bears it
SHEET_OPENING = re.compile(r'^answers *= *[rf]?"""', re.MULTILINE)

_WRITE_FILES = """\
# @title Run this cell next. It writes your data and settings beside the notebook.
from pathlib import Path

handout_files = {{
{files}
}}
for name, content in handout_files.items():
    if not Path(name).exists():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    elif name == "data.csv" and Path(name).read_bytes().split() != content.split():
        raise FileExistsError("This folder has another data.csv. Move the notebook to a new one.")
"""

type Cell = dict[str, Any]


def notebook(
    assignment: Assignment,
    student: Student,
    personal: Personal,
    blanks: Mapping[str, Any],
    files: Mapping[str, bytes],
    install: str,
) -> str:
    """It writes `files` beside itself, and `install` is the code of its first cell."""
    files = {**files, COMPARISON: handout.experiment(assignment, personal).encode()}
    listing = "\n".join(f"    {name!r}: {content!r}," for name, content in files.items())
    addressed = _as_typed(handout.addressed(assignment, student))
    cells = [
        _text(f"# {assignment.title}\n\n{addressed}\n\n{assignment.about}"),
        _code(install, hidden=True, tags=[SET_UP_TAG]),
        _code(_WRITE_FILES.format(files=listing), hidden=True),
        _text(f"## Your data\n\n{_as_typed(handout.about_data(personal))} Each is a row of `X`."),
        _code(
            "import numpy as np\n\n"
            f'X = np.loadtxt("{handout.DATA}", delimiter=",", skiprows=1, encoding="utf-8")\nX[:5]'
        ),
        *_task_cells(assignment),
        *_answer_cells(assignment, student, blanks),
        *_question_cells(assignment),
        _text(
            f"{written.LAST_HEADING}\n\nSave this notebook, and hand in the .ipynb file. "
            "In Colab, choose File, Download, Download .ipynb."
        ),
    ]
    content = {
        "cells": [{"id": f"cell-{place}", **cell} for place, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def _task_cells(assignment: Assignment) -> Iterator[Cell]:
    if not assignment.tasks:
        return
    yield _text("## Functions\n\nKeep the name and the parameters of each one.")
    if preamble(assignment).strip() != "import numpy as np":
        yield _code(preamble(assignment))
    for task in starters(assignment):
        yield _text(f"### `{task.signature}`: {task.points:g} points\n\n{task.text}")
        yield _code(task.code.replace(f" in {handout.SOLUTION}", ""))
    yield _text("### Check your functions\n\nRun this as often as you like.")
    yield _code("import lab\n\nlab.self_check()")


def _answer_cells(
    assignment: Assignment, student: Student, blanks: Mapping[str, Any]
) -> Iterator[Cell]:
    if assignment.asked:
        yield _text(
            f"## Answers\n\nThis runs {_as_typed(', '.join(assignment.rivals))} on your data. "
            "The table is the experiment's summary."
        )
        yield _code(
            f'import lab\n\noutcome = lab.run_experiment("{COMPARISON}")\n'
            'outcome.summary[["solver", "verdict", "steps_to_agree", "measured_rate"]]'
        )
        yield _text(
            "Type your numbers into the next cell. It is read as text, so a variable's name will "
            "not do. Only your lecturer can mark these."
        )
        sheet = handout.answer_sheet(assignment, student.id, blanks)
    else:
        yield _text("## Your id\n\nThe next cell says whose work this is. Leave it as it is.")
        sheet = handout.answer_sheet(assignment, student.id, blanks).partition("\n")[2]
    yield _code(f'answers = r"""\n{sheet}"""')


def _question_cells(assignment: Assignment) -> Iterator[Cell]:
    for number, question in enumerate(assignment.questions, 1):
        yield _text(f"## {written.heading(number, question)}\n\n{question.text}")
        yield _text(written.PLACEHOLDER)


def _as_typed(text: str) -> str:
    """A name from the roster is text, and not Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>$&]", lambda match: f"&#{ord(match[0])};", text)


def _text(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source.strip().splitlines(True)}


def _code(source: str, hidden: bool = False, **metadata: Any) -> Cell:
    if hidden:
        metadata |= {"cellView": "form", "jupyter": {"source_hidden": True}}
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": metadata,
        "outputs": [],
        "source": source.strip().splitlines(True),
    }
