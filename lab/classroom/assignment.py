"""An assignment file: tasks and points, the data's shape, the solvers to compare, questions."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from lab.classroom.marking.isolation import Limits
from lab.classroom.marking.task import all_tasks
from lab.core.errors import InputError, inside, unknown
from lab.core.options import Count, NonNegative, Positive, Strict, Whole, validate
from lab.engine.settings import configure
from lab.experiment.bundled import bundled_folder
from lab.experiment.document import read_document
from lab.solvers.registry import find_solver

DEFAULT = "write_a_solver"
FILE = "assignment.yaml"  # its name in a key or a handout

Moderate = Annotated[Positive, Field(ge=1e-9, le=1e9)]


class Cloud(Strict):
    """Each student's cloud has this spectrum, times the square of a scale of their own."""

    n: Annotated[Count, Field(le=100_000)] = 60
    eigenvalues: Annotated[list[Moderate], Field(min_length=2, max_length=100)] = Field(
        default=[1, 0.8]
    )
    scale: tuple[Moderate, Moderate] = (0.5, 20)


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
    data: Cloud = Cloud()
    tasks: dict[str, Positive] = Field(default_factory=dict)
    solvers: Annotated[list[Any], Field(min_length=1, max_length=8)] = Field(
        default=["power", "gradient_ascent"]
    )
    answers: Answers = Answers()
    questions: list[str] = Field(default_factory=list)
    limits: Limits = Limits()

    @property
    def asked(self) -> dict[str, Asked]:
        return {name: asked for name, asked in self.answers if asked}

    @property
    def rivals(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """The built-in solvers to compare: the name and options of each, by label."""
        return {label: (name, options) for label, name, options in map(_parts, self.solvers)}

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
        _check(assignment)
    return assignment.model_copy(update={"name": assignment.name or path.stem})


def _parts(entry: Any) -> tuple[str, str, dict[str, Any]]:
    options = dict(entry) if isinstance(entry, dict) else {"name": entry}
    name = str(options.pop("name", ""))
    return str(options.pop("label", name)), name, options


def _check(assignment: Assignment) -> None:
    if not assignment.tasks and not assignment.asked:
        raise InputError("The assignment has nothing to mark. Give it `tasks` or `answers`.")
    for name in assignment.tasks:
        if name not in all_tasks():
            raise unknown("task", name, all_tasks(), ("tasks", name))

    labels = set()
    for place, (label, name, options) in enumerate(map(_parts, assignment.solvers)):
        with inside("solvers", place):
            solver = find_solver(name)
            configure(solver, options)
            if solver.kind == "direct":
                raise InputError(f"{name} takes no steps. Choose iterative solvers to compare.")
            if label in labels:
                raise InputError(f"Two solvers are called {label!r}. Give one a `label`.")
        labels.add(label)

    cloud, d = assignment.data, len(assignment.data.eigenvalues)
    second, first = sorted(cloud.eigenvalues)[-2:]
    if second > 0.999 * first:
        message = "The two largest eigenvalues must differ by 0.1%, or PC1 has no clear direction."
        raise InputError(message, ("data", "eigenvalues"))
    if cloud.n <= d:
        raise InputError(f"{d} variables need more than {d} rows. Raise n.", ("data", "n"))
    if cloud.scale[0] > cloud.scale[1]:
        raise InputError("scale is [lowest, highest]. Swap the two.", ("data", "scale"))
    if assignment.answers.angle_deg and d != 2:
        message = f"One angle cannot give a direction among {d} variables. Ask for `component`."
        raise InputError(message, ("answers", "angle_deg"))
