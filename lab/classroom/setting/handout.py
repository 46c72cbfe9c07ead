"""The files that one student gets. Nothing here sees the secret or a right answer."""

import json
import re
import textwrap
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from lab.classroom.assignment import Assignment
from lab.classroom.downloads import answers, written
from lab.classroom.setting.data import Sample
from lab.classroom.setting.personal import Personal
from lab.classroom.setting.roster import Student
from lab.classroom.tasks.files import handout_files, starters
from lab.core.arrays import as_columns
from lab.core.errors import InputError
from lab.core.user_code import names_a_file
from lab.experiment.document import dump_yaml
from lab.report.markdown import render_markdown
from lab.report.page import Section, render_page

SOLUTION, DATA, EXPERIMENT, TASK_SHEET = "solution.py", "data.csv", "experiment.yaml", "task.html"

type Files = dict[str, str | bytes]  # their contents, by name


def shared_files(assignment: Assignment) -> Files:
    """The files that are the same for everyone."""
    files = handout_files(assignment) | own_solvers(assignment)
    if assignment.questions:
        files[written.FILE] = written.blank_form(assignment.questions)
    return files


def solver_files(assignment: Assignment) -> list[str]:
    names = (name for name, _ in assignment.rivals.values() if names_a_file(name))
    return list(dict.fromkeys(name.rpartition(":")[0] for name in names))


def own_solvers(assignment: Assignment) -> Files:
    """The lecturer's solvers. Students run them, so they get the files whole."""
    files: Files = {}
    for name in solver_files(assignment):
        path = PureWindowsPath(name)  # which knows both kinds of slash
        if path.anchor or ".." in path.parts or path.name == SOLUTION:
            raise InputError(
                f"The solver file {name} is copied into every handout. Put it in the assignment's "
                f"folder, under another name than {SOLUTION}."
            )
        files[name] = code = (assignment.folder / name).read_bytes()
        for task in assignment.tasks:
            if re.search(rf"^def {task}\(".encode(), code, flags=re.MULTILINE):
                raise InputError(
                    f"The solver file {name} is copied into every handout, and it would give away "
                    f"the task `{task}`. Move the solver to a file of its own."
                )
    return files


def personal_files(
    assignment: Assignment, student: Student, personal: Personal, blanks: Mapping[str, Any]
) -> Files:
    yours = [{"name": f"{SOLUTION}:iterate", "label": "yours"}] * ("iterate" in assignment.tasks)
    files: Files = {
        EXPERIMENT: experiment(assignment, personal, *yours),
        TASK_SHEET: task_sheet(assignment, student, personal),
    }
    if assignment.asked:
        files[answers.FILE] = answer_sheet(assignment, student.id, blanks)
    return files


def experiment(assignment: Assignment, personal: Personal, *more_solvers: Any) -> str:
    data: dict[str, Any] = {"file": DATA}
    if isinstance(assignment.data, Sample):  # else a column such as `year` could pass for a label
        data |= {"header": True, "columns": list(personal.problem.names)}
    # Each solver is to bear the label that the answer sheet gives it.
    rivals = [
        name if (label, options) == (name, {}) else {"name": name, "label": label, **options}
        for label, (name, options) in assignment.rivals.items()
    ]
    return dump_yaml(
        {
            "title": assignment.title,
            "data": data,
            "ddof": assignment.ddof,
            "start": personal.start.tolist(),
            "solvers": ["svd", *rivals, *more_solvers],
        }
    )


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


def addressed(assignment: Assignment, student: Student) -> str:
    whom = f"{student.name} ({student.id})" if student.name else student.id
    return f"For {whom}. Worth {assignment.total:g} points."


def about_data(personal: Personal) -> str:
    n, d = personal.problem.n, personal.problem.d
    return f"{DATA} holds your data: {n} observations of {d} variables. {personal.credit}".strip()


def task_sheet(assignment: Assignment, student: Student, personal: Personal) -> str:
    work = {
        SOLUTION: assignment.tasks,
        answers.FILE: assignment.asked,
        written.FILE: assignment.questions,
    }
    to_hand_in = ", ".join(file for file, wanted in work.items() if wanted)
    verdict = (
        f"{addressed(assignment, student)} Hand in this folder, with your work in {to_hand_in}."
    )
    sections = [_problem_section(assignment, personal)]
    sections += [
        Section(f"Write {task.signature}: {task.points:g} points", [render_markdown(task.text)])
        for task in starters(assignment)
    ]
    if assignment.asked:
        sections.append(_answers_section(assignment))
    if assignment.questions:
        sections.append(_questions_section(assignment))
    return render_page(assignment.title, verdict, sections)


def _problem_section(assignment: Assignment, personal: Personal) -> Section:
    text = [render_markdown(assignment.about)] if assignment.about else []
    how = f"{EXPERIMENT} runs {', '.join(assignment.rivals)} on it. Work in this folder, with:"
    commands = [f"python -m lab.check {SOLUTION}"] if assignment.tasks else []
    return Section(
        "Your problem",
        [*text, about_data(personal), how],
        code="\n".join([*commands, f"python -m lab.run {EXPERIMENT}"]),
        files=[DATA, EXPERIMENT],
    )


def _answers_section(assignment: Assignment) -> Section:
    table = {
        "answer": list(assignment.asked),
        "points": [asked.points for asked in assignment.asked.values()],
        "what to give": [answers.prompt(assignment, name) for name in assignment.asked],
    }
    text = ["Only your lecturer can mark these, so your own check leaves their points out."]
    return Section(f"Fill in {answers.FILE}", text, table=as_columns(table))


def _questions_section(assignment: Assignment) -> Section:
    questions = [
        render_markdown(f"**{written.heading(number, question)}**\n\n{question.text}")
        for number, question in enumerate(assignment.questions, 1)
    ]
    text = "Write each answer under its question. Your lecturer reads these."
    return Section(f"Answer in {written.FILE}", [text, *questions])
