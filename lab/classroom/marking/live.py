"""`lab.self_check`: the checker, on functions that are alive in a notebook."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lab.classroom.assignment import DEFAULT, FILE, Assignment, load_assignment
from lab.classroom.marking import feedback
from lab.classroom.marking.findings import Checked
from lab.classroom.marking.kernel import Function, Kernel
from lab.classroom.marking.marks import mark_with
from lab.core.errors import InputError, listed, unknown


class SelfCheck(Checked):
    """The marks, which show as the feedback page in a notebook and as text elsewhere."""

    def __init__(self, checked: Checked, assignment: Assignment) -> None:
        super().__init__(**vars(checked))
        self._assignment = assignment

    def __repr__(self) -> str:
        paragraphs = feedback.paragraphs(self)
        return "\n\n".join([*paragraphs, feedback.verdict(self)])

    def _repr_html_(self) -> str:
        return feedback.feedback_page(self, self._assignment, in_notebook=True)


def self_check(
    *functions: Function, assignment: str | Path | None = None, **by_task: Function
) -> SelfCheck:
    """Check these functions or, with none given, all of the assignment's that you have defined.

    `self_check(iterate=my_solver)` checks a function of another name. The assignment is by
    default the current folder's assignment.yaml, or else `write_a_solver`.
    """
    scope = sys._getframe(1).f_globals | sys._getframe(1).f_locals
    chosen = load_assignment(assignment or (FILE if Path(FILE).is_file() else DEFAULT))
    found = _by_task(functions, by_task, scope, list(chosen.tasks))
    only = chosen.model_copy(update={"tasks": {name: chosen.tasks[name] for name in found}})
    kernel = Kernel(found, chosen.limits)
    marked = mark_with(kernel, kernel.source, only)
    notes = list(marked.notes)
    if not (functions or by_task) and (undefined := [n for n in chosen.tasks if n not in found]):
        notes.append(f"Not defined yet, and so not checked: {listed(undefined)}.")
    return SelfCheck(Checked("self-check", marked.marks, notes, marked.errors), only)


def _by_task(
    functions: Sequence[Function],
    by_task: Mapping[str, Function],
    scope: Mapping[str, Any],
    tasks: list[str],
) -> dict[str, Function]:
    found = dict(by_task)
    for function in functions:
        names = (name for name in tasks if scope.get(name) is function)
        found[next(names, getattr(function, "__name__", ""))] = function
    for name, function in found.items():
        if not callable(function):
            raise InputError("Give the function itself, uncalled, as in lab.self_check(iterate).")
        if name not in tasks:
            advice = f"For a function of another name, write lab.self_check({tasks[0]}={name})."
            raise InputError(f"{unknown('task', name, tasks)} {advice}")
    found = found or {name: scope[name] for name in tasks if callable(scope.get(name))}
    if not found:
        raise InputError(f"None of {listed(tasks)} is defined yet. Run the cells that define them.")
    return {name: found[name] for name in tasks if name in found}
