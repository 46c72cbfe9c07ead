"""An assignment file: tasks and points, the data's shape, the solvers to compare, questions."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, model_validator

from lab.classroom.marking.isolation import Limits
from lab.classroom.setting.data import Data, Spectrum
from lab.classroom.tasks.comparing import asks_the_same
from lab.classroom.tasks.entry import TaskEntry
from lab.classroom.tasks.library import BUILT_IN
from lab.classroom.tasks.recording import Request, record
from lab.classroom.tasks.task import WITHIN, Task
from lab.core.errors import InputError, inside, unknown
from lab.core.options import NonNegative, Positive, Strict, Whole, validate
from lab.core.user_code import UserCode, names_a_file
from lab.engine.settings import configure
from lab.experiment.bundled import bundled_folder
from lab.experiment.document import read_document
from lab.solvers.registry import Solver, find_solver

DEFAULT = "write_a_solver"
FILE = "assignment.yaml"  # its name in a key or a handout


class Question(Strict):
    """Answered in words, and marked by the lecturer."""

    text: str
    points: NonNegative = 0

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"text": given}


class Asked(Strict):
    points: Positive
    within: NonNegative | None = None


class Answers(Strict):
    angle_deg: Asked | None = None
    component: Asked | None = None
    eigenvalues: Asked | None = None
    steps: Asked | None = None
    predicted_rate: Asked | None = None


class Assignment(Strict):
    name: str = ""  # part of every student's seed; left out, it is the file's
    title: str = "Assignment"
    about: str = ""
    ddof: Annotated[Whole, Field(le=1)] = 1
    data: Data = Spectrum()
    tasks: dict[str, TaskEntry] = Field(default_factory=dict)
    solvers: Annotated[list[Any], Field(min_length=1, max_length=8)] = Field(
        default=["power", "gradient_ascent"]
    )
    answers: Answers = Answers()
    questions: list[Question] = Field(default_factory=list)
    limits: Limits = Limits()
    recorded: dict[str, str] = Field(default_factory=dict)  # the lecturer's own tasks, by name
    _folder: Path = Path()
    _may_run_files: bool = True

    @property
    def folder(self) -> Path:
        """That of the assignment's file. The paths in the file start here."""
        return self._folder

    @property
    def points(self) -> dict[str, float]:
        return {name: entry.points for name, entry in self.tasks.items()}

    @property
    def total(self) -> float:
        """The points of all tasks, answers and questions."""
        answers = sum(asked.points for asked in self.asked.values())
        return sum(self.points.values()) + answers + sum(each.points for each in self.questions)

    @property
    def task_list(self) -> list[Task]:
        entries = self.tasks.items()
        return [entry.task(name, self.ddof, self.recorded.get(name)) for name, entry in entries]

    @property
    def asked(self) -> dict[str, Asked]:
        return {name: asked for name, asked in self.answers if asked}

    @property
    def rivals(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """The solvers to compare: the name and options of each, by label."""
        return {
            label: (name, options)
            for label, name, options in map(_parts, self.solvers)
            if self._may_run_files or not names_a_file(name)
        }

    def solver(self, name: str) -> Solver:
        """A built-in solver, or the lecturer's own as `mine.py:f`."""
        return find_solver(UserCode.read(name, self.folder).load() if names_a_file(name) else name)

    def require_variables(self, d: int) -> None:
        if self.answers.angle_deg and d != 2:
            message = f"One angle cannot give a direction among {d} variables. Ask for `component`."
            raise InputError(message, ("answers", "angle_deg"))

    def beyond(self, issued: "Assignment") -> str:
        """The tasks and answers that the handouts of `issued` never ask for."""
        handed_out = {task.name: task for task in issued.task_list}
        unasked = [f"`{name}`" for name in self.asked if name not in issued.asked]
        for task in self.task_list:
            if task.name not in handed_out:
                unasked.append(f"`{task.name}`")
            elif not asks_the_same(task, handed_out[task.name]):
                unasked.append(f"`{task.name}` as it is now")
        return ", ".join(unasked)


def load_assignment(given: str | Path, may_run_files: bool = True) -> Assignment:
    """From a path, or from the name of a bundled assignment.

    The Python files that it names run outside the fence, so a student's copy may run none.
    """
    bundled = {
        path.stem: path for path in sorted((bundled_folder() / "assignments").glob("*.yaml"))
    }
    path = Path(given).expanduser()
    if not path.is_file():
        if path.stem not in bundled or path.parent != Path():
            raise InputError(f"{given} is not a file. {unknown('assignment', path.stem, bundled)}")
        path = bundled[path.stem]
    document = read_document(path)
    with document.locating():
        assignment = validate(Assignment, document.content)
        assignment._folder = path.resolve().parent
        assignment._may_run_files = may_run_files
        _check(assignment)
        for name in assignment.tasks:
            with inside("tasks", name):
                _prepare_task(assignment, name)
    return assignment.model_copy(update={"name": assignment.name or path.stem})


def _parts(entry: Any) -> tuple[str, str, dict[str, Any]]:
    options = dict(entry) if isinstance(entry, dict) else {"name": entry}
    name = str(options.pop("name", ""))
    return str(options.pop("label", name.rpartition(":")[2])), name, options


def _check(assignment: Assignment) -> None:
    if not assignment.tasks and not assignment.asked:
        raise InputError("The assignment has nothing to mark. Give it `tasks` or `answers`.")

    labels = set()
    for place, (label, name, options) in enumerate(map(_parts, assignment.solvers)):
        if label not in assignment.rivals:
            continue
        with inside("solvers", place):
            solver = assignment.solver(name)
            configure(solver, options)
            if solver.kind == "direct":
                raise InputError(f"{name} takes no steps. Choose iterative solvers to compare.")
            if label in labels:
                raise InputError(f"Two solvers are called {label!r}. Give one a `label`.")
        labels.add(label)

    with inside("data"):
        assignment.data.check()
    if isinstance(assignment.data, Spectrum):
        assignment.require_variables(len(assignment.data.eigenvalues))


def _prepare_task(assignment: Assignment, name: str) -> None:
    entry = assignment.tasks[name]
    if entry.file and not assignment._may_run_files:
        raise InputError(
            f"This names {entry.file}, which no handout's copy does. If the assignment is your "
            "own, give it with --assignment."
        )
    if entry.file:
        file = (assignment.folder / entry.file).resolve()
        within = entry.within or WITHIN
        request = Request(name, file, entry.steps, within, entry.either_sign, entry.given)
        task = record(request, assignment.tasks, assignment.ddof, assignment.limits)
        assignment.recorded[name] = task.recorded()
        return
    if name not in assignment.recorded and name not in BUILT_IN:
        own = "For a task of your own, write {from: tasks.py, points: 10} after its name."
        raise InputError(f"{unknown('task', name, BUILT_IN)} {own}")
    if misplaced := sorted(entry.model_fields_set & {"steps", "given"}):
        raise InputError(f"`{misplaced[0]}` is only for a task with `from`.", (misplaced[0],))
    try:
        entry.task(name, assignment.ddof, assignment.recorded.get(name))
    except ValueError:
        raise InputError(f"The record of {name} is damaged. Get this file again.") from None
