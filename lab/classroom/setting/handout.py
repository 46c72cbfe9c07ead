"""The files that one student gets. Nothing here sees the secret or a right answer."""

import inspect
import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from lab.classroom.assignment import FILE, Assignment
from lab.classroom.downloads import answers
from lab.classroom.marking.task import all_tasks
from lab.classroom.page import with_code
from lab.classroom.setting.personal import Personal
from lab.classroom.setting.roster import Student
from lab.core.arrays import as_columns
from lab.experiment.document import dump_yaml
from lab.report.page import Section, render_page

SOLUTION, DATA, EXPERIMENT, QUESTIONS = (
    "solution.py",
    "data.csv",
    "experiment.yaml",
    "questions.txt",
)


def shared_files(assignment: Assignment) -> dict[str, str]:
    """The files that are the same for everyone."""
    files = {}
    if assignment.tasks:
        # Enough for a self-check. The spectrum stays out, since it would give the rates away.
        public = {"name", "title", "ddof", "tasks", "solvers", "limits"}
        files[FILE] = dump_yaml(assignment.model_dump(mode="json", include=public))
        files[SOLUTION] = starter(assignment)
    if assignment.questions:
        numbered = enumerate(assignment.questions, 1)
        files[QUESTIONS] = "".join(f"{number}. {each.text}\n\n\n" for number, each in numbered)
    return files


def personal_files(
    assignment: Assignment, student: Student, personal: Personal, blanks: Mapping[str, Any]
) -> dict[str, str]:
    solvers = ["svd", *assignment.solvers]
    if "iterate" in assignment.tasks:
        solvers.append({"name": f"{SOLUTION}:iterate", "label": "yours"})
    experiment = {
        "title": assignment.title,
        "data": {"file": DATA},
        "ddof": assignment.ddof,
        "start": personal.start.tolist(),
        "solvers": solvers,
    }
    files = {EXPERIMENT: dump_yaml(experiment), "task.html": task_sheet(assignment, student)}
    if assignment.asked:
        files[answers.FILE] = answer_sheet(assignment, student.id, blanks)
    return files


def starter(assignment: Assignment) -> str:
    parts = [
        '"""Write the functions below, keeping their names and parameters.\n\n'
        f'Check your work at any time with:  python -m lab.check {SOLUTION}\n"""\n\n'
        "import numpy as np\n"
    ]
    for name, task in all_tasks().items():
        if name in assignment.tasks:
            first, *rest = task.requirements_for(assignment.ddof)
            details = "".join(f"    {line}\n" for line in rest)
            ending = "    yield w\n" if inspect.isgeneratorfunction(task.solution) else ""
            parts.append(
                f'def {task.signature}:\n    """{first}\n\n{details}    """\n'
                f'    raise NotImplementedError("write {name} in {SOLUTION}")\n{ending}'
            )
    return "\n\n".join(parts)


def answer_sheet(assignment: Assignment, student_id: str, values: Mapping[str, Any]) -> str:
    """answers.yaml with these values in it, where None leaves a blank."""
    lines = ["# Put each answer after its colon and a space. Leave the next line as it is."]
    lines.append(f"student: {_quoted(student_id)}")
    for name in assignment.asked:
        question = answers.prompt(assignment, name)
        lines += ["", *textwrap.wrap(question, 90, initial_indent="# ", subsequent_indent="# ")]
        if isinstance(value := values[name], Mapping):
            lines.append(f"{name}:")
            lines += [f"  {_key(label)}: {_cell(each)}" for label, each in value.items()]
        else:
            lines.append(f"{name}: {_cell(value)}")
    return "\n".join(lines) + "\n"


def _key(label: str) -> str:
    return label if re.fullmatch(r"[a-z]\w*", label) else _quoted(label)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _cell(value: Any) -> str:
    return "" if value is None else json.dumps(value)


def task_sheet(assignment: Assignment, student: Student) -> str:
    n, d = assignment.data.n, len(assignment.data.eigenvalues)
    points = assignment.tasks | {name: asked.points for name, asked in assignment.asked.items()}
    commands = [f"python -m lab.check {SOLUTION}"] if assignment.tasks else []
    sections = [
        Section(
            "Your problem",
            [
                *filter(None, [assignment.about]),
                f"{DATA} holds {n} observations of {d} variables. Every student's cloud is "
                f"different. {EXPERIMENT} runs {', '.join(assignment.rivals)} on yours. "
                "Work in this folder, with these commands:",
            ],
            code="\n".join([*commands, f"python -m lab.run {EXPERIMENT}"]),
            files=[DATA, EXPERIMENT],
        )
    ]
    for name, task in all_tasks().items():
        if name in assignment.tasks:
            title = f"Write {task.signature}: {points[name]:g} points"
            sections.append(Section(title, bullets=task.requirements_for(assignment.ddof)))
    if assignment.asked:
        table = {
            "answer": list(assignment.asked),
            "points": [asked.points for asked in assignment.asked.values()],
            "what to give": [answers.prompt(assignment, name) for name in assignment.asked],
        }
        text = ["Only your lecturer can mark these, so your own check leaves their points out."]
        sections.append(Section(f"Fill in {answers.FILE}", text, table=as_columns(table)))
    if assignment.questions:
        text = ["Your lecturer reads these. The checker gives them no points."]
        sections.append(
            Section(f"Answer in {QUESTIONS}", text, bullets=[q.text for q in assignment.questions])
        )
    work = {
        SOLUTION: assignment.tasks,
        answers.FILE: assignment.asked,
        QUESTIONS: assignment.questions,
    }
    whom = f"{student.name} ({student.id})" if student.name else student.id
    verdict = (
        f"For {whom}. Worth {sum(points.values()):g} points. "
        "Hand in this folder, with your work in "
        f"{', '.join(file for file, wanted in work.items() if wanted)}."
    )
    return render_page(assignment.title, verdict, with_code(sections))
