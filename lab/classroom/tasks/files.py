"""What an assignment's tasks put into a handout and into the key."""

import importlib
import inspect
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from lab.classroom.assignment import FILE, Assignment
from lab.classroom.marking.marks import mark_code
from lab.classroom.marking.source import from_script
from lab.classroom.tasks.task import Task
from lab.core.errors import InputError, unknown
from lab.experiment.document import MAX_BYTES, dump_yaml

SOLUTION = "solution.py"
_NUMPY = "import numpy as np"
# Where a name under `forbid` is looked for, so that a misspelt one does not forbid nothing.
_LIBRARIES = (
    *("numpy", "numpy.linalg", "builtins", "scipy.linalg", "scipy.sparse.linalg"),
    *("scipy.optimize", "scipy.stats", "autograd", "statistics", "math", "sklearn.decomposition"),
    "lab",
)


@dataclass(frozen=True)
class Starter:
    name: str
    signature: str
    points: float
    text: str  # Markdown
    code: str


def starters(assignment: Assignment) -> list[Starter]:
    return [_starter(task, assignment.points[task.name]) for task in assignment.task_list]


def preamble(assignment: Assignment) -> str:
    """The imports, and whatever the lecturer gives to students."""
    return _as_file(text for task in assignment.task_list for text in task.given)


def handout_files(assignment: Assignment) -> dict[str, str | bytes]:
    """Enough for a self-check. The data's spectrum stays out, since it would give rates away."""
    if not assignment.tasks:
        return {}
    opening = (
        '"""Write the functions below, keeping their names and parameters.\n\n'
        f'Check your work at any time with:  python -m lab.check {SOLUTION}\n"""\n\n'
    )
    parts = [opening + preamble(assignment), *(each.code for each in starters(assignment))]
    public = {"name", "title", "ddof", "tasks", "solvers", "limits"}
    tasks = [task.for_students() for task in assignment.task_list]
    return {FILE: _as_yaml(assignment, tasks, public), SOLUTION: "\n\n".join(parts)}


def key_files(assignment: Assignment) -> dict[str, str | bytes]:
    """All that marking needs, so that the lecturer's own files may move or change."""
    tasks = assignment.task_list
    return {
        **_companions(tasks),
        FILE: _as_yaml(assignment, tasks),
        SOLUTION: _solution(tasks),
    }


def verify(assignment: Assignment) -> None:
    """Refuse an assignment whose own key would not get full marks."""
    tasks = assignment.task_list
    for task in tasks:
        for routine in task.forbid:
            _require_watchable(routine, task.name)
    if len(_as_yaml(assignment, tasks).encode()) > MAX_BYTES:
        raise InputError(
            f"The tasks' inputs and results are past the limit of {MAX_BYTES:,} bytes. "
            "Use smaller inputs, or fewer `steps`."
        )
    if all(task.is_built_in and not task.forbid for task in tasks):
        return
    marked = mark_code(from_script(SOLUTION, _solution(tasks), _companions(tasks)), assignment)
    for mark in marked.marks:
        if mark.findings:
            raise InputError(
                f"The worked {mark.name} would not get full marks. This would be its feedback:\n"
                f"{mark.text}"
            )


def _starter(task: Task, points: float) -> Starter:
    text = "\n\n".join([task.description, *_rules(task)])
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    body = f'"""{escaped}\n"""\nraise NotImplementedError("write {task.name} in {SOLUTION}")\n'
    if task.is_generator:
        body += "yield\n"
    code = f"def {task.signature}:\n{textwrap.indent(body, '    ')}"
    return Starter(task.name, task.signature, points, text, code)


def _rules(task: Task) -> Iterator[str]:
    """What costs marks, though the lecturer's docstring need not say so."""
    changed = {name for case in task.cases for name in case.right.changed}
    inputs = task.cases[0].probe.inputs.items()
    mutable = [name for name, value in inputs if isinstance(value, np.ndarray | list | dict)]
    if not task.is_built_in and (kept := [f"`{name}`" for name in mutable if name not in changed]):
        yield f"Leave {' and '.join(kept)} unchanged."
    if task.forbid:
        yield f"Do not use {', '.join(f'`{name}`' for name in task.forbid)}."


def _solution(tasks: list[Task]) -> str:
    return _as_file(text for task in tasks for text in task.worked)


def _companions(tasks: list[Task]) -> dict[str, bytes]:
    return {name: content for task in tasks for name, content in task.companions.items()}


def _as_file(statements: Iterable[str]) -> str:
    """Each statement once, with the imports on top and blank lines round each definition."""
    texts = list(dict.fromkeys([_NUMPY, *statements]))
    imports = [text for text in texts if text.startswith(("import ", "from ", "lazy "))]
    imports.sort(key=lambda text: "__future__" not in text)
    blocks = ["\n".join(imports), *(text for text in texts if text not in imports)]
    return "\n\n\n".join(blocks) + "\n"


def _as_yaml(assignment: Assignment, tasks: list[Task], fields: set[str] | None = None) -> str:
    content = assignment.model_dump(
        mode="json", include=fields, exclude={"recorded"}, exclude_none=True
    )
    content["tasks"] = {name: entry.as_issued() for name, entry in assignment.tasks.items()}
    records = [f"  {task.name!r}: {task.recorded()}\n" for task in tasks if not task.is_built_in]
    heading = "\n# The test inputs and their results, as `assign` recorded them.\nrecorded:\n"
    return dump_yaml(content) + (heading + "".join(records) if records else "")


def _require_watchable(routine: str, task: str) -> None:
    known: list[str] = []
    for library in _LIBRARIES:
        try:
            module = importlib.import_module(library)
        except ImportError:
            continue
        if (found := getattr(module, routine, None)) is None:
            known += dir(module)
            continue
        # The watcher sees functions and methods. It cannot see a ufunc, such as np.sqrt.
        code = found.__init__ if inspect.isclass(found) else inspect.unwrap(found)
        if inspect.isfunction(code) or inspect.isbuiltin(code):
            return
        raise InputError(f"{task} forbids `{routine}`, whose use the checker cannot see.")
    raise unknown(f"routine for {task} to forbid:", routine, known)
