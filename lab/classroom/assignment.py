"""An assignment file: tasks and points, the data's shape, the solvers to compare, questions."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, model_validator

from lab.classroom.marking.isolation import Limits
from lab.classroom.marking.task import all_tasks
from lab.classroom.setting.data import Data, Spectrum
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
    tasks: dict[str, Positive] = Field(default_factory=dict)
    solvers: Annotated[list[Any], Field(min_length=1, max_length=8)] = Field(
        default=["power", "gradient_ascent"]
    )
    answers: Answers = Answers()
    questions: list[Question] = Field(default_factory=list)
    limits: Limits = Limits()
    _folder: Path = Path()

    @property
    def folder(self) -> Path:
        """That of the assignment's file. The paths in the file start here."""
        return self._folder

    @property
    def points(self) -> dict[str, float]:
        return self.tasks

    @property
    def asked(self) -> dict[str, Asked]:
        return {name: asked for name, asked in self.answers if asked}

    @property
    def rivals(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """The solvers to compare: the name and options of each, by label."""
        return {label: (name, options) for label, name, options in map(_parts, self.solvers)}

    def solver(self, name: str) -> Solver:
        """A built-in solver, or the lecturer's own as `mine.py:f`."""
        return find_solver(UserCode.read(name, self.folder).load() if names_a_file(name) else name)

    def require_variables(self, d: int) -> None:
        if self.answers.angle_deg and d != 2:
            message = f"One angle cannot give a direction among {d} variables. Ask for `component`."
            raise InputError(message, ("answers", "angle_deg"))

    def beyond(self, issued: "Assignment") -> str:
        """The tasks and answers that the handouts of `issued` never ask for."""
        known = issued.tasks.keys() | issued.asked.keys()
        return ", ".join(f"`{name}`" for name in (*self.tasks, *self.asked) if name not in known)


def load_assignment(given: str | Path) -> Assignment:
    """From a path, or from the name of a bundled assignment."""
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
        _check(assignment)
    return assignment.model_copy(update={"name": assignment.name or path.stem})


def _parts(entry: Any) -> tuple[str, str, dict[str, Any]]:
    options = dict(entry) if isinstance(entry, dict) else {"name": entry}
    name = str(options.pop("name", ""))
    return str(options.pop("label", name.rpartition(":")[2])), name, options


def _check(assignment: Assignment) -> None:
    if not assignment.tasks and not assignment.asked:
        raise InputError("The assignment has nothing to mark. Give it `tasks` or `answers`.")
    for name in assignment.tasks:
        if name not in all_tasks():
            raise unknown("task", name, all_tasks(), ("tasks", name))

    labels = set()
    for place, (label, name, options) in enumerate(map(_parts, assignment.solvers)):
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
