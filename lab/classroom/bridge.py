"""What setting and downloads ask of marking."""

import inspect
from dataclasses import dataclass, field
from pathlib import Path

from lab.classroom.assignment import FILE, Assignment
from lab.classroom.marking import marks
from lab.classroom.marking.findings import MISTAKES, Finding
from lab.classroom.marking.marks import Mark
from lab.classroom.marking.race import race_errors, race_probe
from lab.classroom.marking.source import Source, prepare
from lab.classroom.marking.task import all_tasks
from lab.core.arrays import Array
from lab.experiment.document import dump_yaml


@dataclass(frozen=True)
class Fence:
    trust: bool = False
    user: str | None = None
    private: tuple[Path, ...] = ()

    def require(self) -> None:
        pass


@dataclass(frozen=True)
class Checked:
    student: str
    marks: list[Mark]
    notes: list[str] = field(default_factory=list)
    errors: Array | None = None  # of the student's iteration in the race, by step

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks), 6)

    @property
    def points(self) -> float:
        return round(sum(mark.points for mark in self.marks), 6)

    @property
    def perfect(self) -> bool:
        return not any(mark.findings for mark in self.marks)


@dataclass(frozen=True)
class Starter:
    name: str
    signature: str
    points: float
    text: str
    code: str


def read_source(name: str, content: bytes, companions: dict[str, bytes]) -> Source:
    text = content.decode("utf-8-sig", errors="replace")
    if name.endswith(".ipynb"):
        import json

        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        sources = ("".join(cell["source"]) for cell in cells)
        text = "\n\n".join(each for each in sources if each.startswith(("def ", "import numpy")))
    return prepare(name, text, companions)


def mark_code(
    source: Source | Finding, assignment: Assignment, seed: int | None, fence: Fence
) -> Checked:
    if isinstance(source, Finding):
        return Checked("", [Mark(n, points, [source]) for n, points in assignment.points.items()])
    code = marks.mark_code(
        source, assignment.tasks, assignment.ddof, assignment.limits, seed, race_probe()
    )
    return Checked("", code.marks, code.notes, race_errors(code.race) if code.race else None)


def meaning(tag: str, assignment: Assignment) -> str:
    return MISTAKES[tag][0]


def verify(assignment: Assignment) -> None:
    pass


def preamble(assignment: Assignment) -> str:
    return "import numpy as np\n"


def starters(assignment: Assignment) -> list[Starter]:
    found = []
    for name, task in all_tasks().items():
        if name in assignment.tasks:
            lines = task.requirements_for(assignment.ddof)
            details = "".join(f"    {line}\n" for line in lines[1:])
            ending = "    yield w\n" if inspect.isgeneratorfunction(task.solution) else ""
            code = (
                f'def {task.signature}:\n    """{lines[0]}\n\n{details}    """\n'
                f'    raise NotImplementedError("write {name}")\n{ending}'
            )
            text = "\n".join(f"- {line}" for line in lines)
            found.append(Starter(name, task.signature, assignment.tasks[name], text, code))
    return found


def handout_files(assignment: Assignment) -> dict[str, str | bytes]:
    if not assignment.tasks:
        return {}
    public = {"name", "title", "ddof", "tasks", "solvers", "limits"}
    top = (
        '"""Write the functions below, keeping their names and parameters.\n\n'
        'Check your work at any time with:  python -m lab.check solution.py\n"""\n\n'
    )
    code = [top + preamble(assignment), *(each.code for each in starters(assignment))]
    return {
        FILE: dump_yaml(assignment.model_dump(mode="json", include=public)),
        "solution.py": "\n\n".join(code),
    }


def key_files(assignment: Assignment) -> dict[str, str | bytes]:
    tasks = [task for name, task in all_tasks().items() if name in assignment.tasks]
    code = [preamble(assignment), *(task.worked_solution(assignment.ddof) for task in tasks)]
    return {
        FILE: dump_yaml(assignment.model_dump(mode="json", exclude_none=True)),
        "solution.py": "\n\n".join(code),
    }
