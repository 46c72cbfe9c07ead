"""`lab.self_check`: the checker, on functions that are alive in a notebook."""

import contextlib
import inspect
import io
import sys
import textwrap
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from lab.classroom.assignment import DEFAULT, FILE, Assignment, load_assignment
from lab.classroom.child.calls import Report, Watcher, call, seeded
from lab.classroom.child.runner import Terminal
from lab.classroom.marking import feedback
from lab.classroom.marking.findings import Checked
from lab.classroom.marking.isolation import TIMEOUT, Limits, Probe, Reply, Target, Transcript
from lab.classroom.marking.marks import mark_with
from lab.classroom.marking.source import Source, from_cells
from lab.core.errors import InputError, listed, unknown

Function = Callable[..., Any]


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
    live = _Live(found, chosen.limits)
    marked = mark_with(live, live.source, only)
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


class _Late(BaseException):
    """Not an Exception, so that a student's `except Exception` does not swallow it."""


@dataclass
class _Live:
    """Runs the functions where they are, since they may rely on anything that the kernel holds."""

    functions: Mapping[str, Function]
    limits: Limits

    def __post_init__(self) -> None:
        homes = [
            getattr(inspect.unwrap(each), "__globals__", {}) for each in self.functions.values()
        ]
        self.homes = [home for home in homes if home]
        self.lines: dict[tuple[str, int], int] = {}  # from a file's line to one of `source`
        members = [member for home in self.homes for member in list(home.values())]
        cells, places = {}, list[str]()
        for function in dict.fromkeys(
            filter(self._is_own_function, [*members, *self.functions.values()])
        ):
            with contextlib.suppress(OSError):  # typed at a prompt that keeps no source
                text, first = inspect.getsourcelines(function)
                for offset in range(len(text)):
                    places.append(f"{function.__name__}, line {offset + 1}")
                    self.lines[function.__code__.co_filename, first + offset] = len(places)
                cells[len(places)] = textwrap.dedent("".join(text)).removesuffix("\n")
        self.source = replace(from_cells("this notebook", cells), places=places, faults=[])

    def run(
        self,
        source: Source,
        probes: Mapping[Target, Sequence[Probe]],
        stand_ins: Mapping[str, str] | None = None,
    ) -> Transcript:
        transcript = Transcript()
        with self._swapped(stand_ins or {}):
            for target, each in probes.items():
                replies = transcript.replies[target] = []
                for probe in each:
                    replies.append(self._call(self.functions[target.function], probe))
                    if replies[-1].error == TIMEOUT:
                        break
        return transcript

    def _call(self, function: Function, probe: Probe) -> Reply:
        step, report = self.limits.timed(probe.packed()), Report()
        screen = io.TextIOWrapper(Terminal(self.limits.output_mb), "utf-8", "replace")  # type: ignore[type-var]
        try:
            with (
                contextlib.redirect_stdout(screen),
                contextlib.redirect_stderr(screen),
                np.errstate(all="ignore"),
                seeded(probe.seed),
                Watcher(step, self._is_own, report).watching(),
                self._against_the_clock(step["seconds"]),
            ):
                call(function, step, report)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            report |= {
                "error": type(error).__name__,
                "message": error,
                "line": self._line_of(error),
            }
            if isinstance(error, _Late):
                report |= {"error": TIMEOUT, "message": f"{self.limits.seconds:g} s"}
        return Reply.unpacked({"line": 0, **report})

    @contextlib.contextmanager
    def _against_the_clock(self, seconds: float) -> Iterator[None]:
        """By tracing, which needs neither signals nor a second process."""
        deadline, earlier = time.thread_time() + seconds, sys.gettrace()
        next_look = 0.0

        def trace(frame: FrameType, event: str, detail: Any) -> Any:
            nonlocal next_look
            if (now := time.monotonic()) > next_look:  # the processor's clock is slow to read
                next_look = now + 0.05
                if time.thread_time() > deadline:
                    raise _Late
            return trace if self._is_own(frame) else None

        sys.settrace(trace)
        try:
            yield
        finally:
            sys.settrace(earlier)

    @contextlib.contextmanager
    def _swapped(self, stand_ins: Mapping[str, str]) -> Iterator[None]:
        saved = [
            (home, name, home[name]) for home in self.homes for name in stand_ins.keys() & home
        ]
        try:
            for home, name, _ in saved:
                exec(stand_ins[name], namespace := {"__name__": "worked"})
                home[name] = namespace[name]
            yield
        finally:
            for home, name, own in saved:
                home[name] = own

    def _is_own(self, frame: FrameType) -> bool:
        return any(frame.f_globals is home for home in self.homes)

    def _is_own_function(self, member: Any) -> bool:
        return inspect.isfunction(member) and any(member.__globals__ is home for home in self.homes)

    def _line_of(self, error: BaseException) -> int:
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        return next((self.lines[place] for place in reversed(places) if place in self.lines), 0)
