"""The child's main loop. It reads one request, and answers each of its steps with a line of JSON.

The parent knows the order of the steps, so if this process dies, it knows which one killed it.
"""

import __future__

import ast
import builtins
import contextlib
import faulthandler
import io
import json
import os
import signal
import sys
import traceback
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lab
from lab.classroom.child.calls import Report, Watcher, call, seeded
from lab.classroom.child.confine import confine
from lab.core.user_code import parse_eagerly

MODULE = "submission"
READY = "ready"


class Refused(BaseException):
    """Not an Exception, so that a student's `except Exception` does not swallow it."""


class Terminal(io.RawIOBase):
    """Counts what is printed and keeps none of it. Nobody sits at its keyboard."""

    def __init__(self, megabytes: float) -> None:
        self.megabytes, self.printed = megabytes, 0

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self.printed += len(content)
        if self.printed > self.megabytes * 1e6:
            raise Refused(f"printed more than the output limit of {self.megabytes:g} MB")
        return len(content)

    def readinto(self, buffer: Any) -> int:
        raise Refused("asked for keyboard input, as input() does, and nobody is there to type")

    def close(self) -> None:
        """Stay open for the next call, whatever this one did."""


class Ignored:
    """Takes the place of what only works in a notebook: it accepts any call, and does nothing."""

    def __call__(self, *arguments: Any, **keywords: Any) -> "Ignored":
        return self

    def __getattr__(self, name: str) -> "Ignored":
        return self


class Runner:
    def __init__(self, request: dict[str, Any], replies: io.TextIOBase) -> None:
        self.replies: Any = replies
        self.terminal: Any = Terminal(request["output_mb"])
        self.statements = parse_eagerly(request["source"]).body
        self.future_flags = 0
        self.folder = str(Path.cwd()) + os.sep
        self.module = sys.modules[MODULE] = types.ModuleType(MODULE)
        self.file = self.module.__file__ = f"{self.folder}{MODULE}.py"
        # The last function seen under each name that is marked or that a function calls, since
        # scratch work such as `cov = cov(X)` must not lose it.
        self.functions: dict[str, Any] = dict.fromkeys(request["functions"])
        if sys.platform != "win32":
            # The signal then kills the process: no `except` and no long C call can delay that.
            faulthandler.register(signal.SIGPROF, self.replies, chain=True)

    def take(self, step: dict[str, Any]) -> None:
        with self.attempt(step) as report:
            if "statement" in step:
                self.load(self.statements[step["statement"]])
            elif "stand_in" in step:
                exec(step["source"], namespace := {"__name__": "worked", "__file__": self.file})
                setattr(self.module, step["stand_in"], namespace[step["stand_in"]])
            else:
                self.try_out(step, report)

    @contextlib.contextmanager
    def attempt(self, step: dict[str, Any]) -> Iterator[Report]:
        """Run the block against the clock, then send what it put in the report, or its error."""
        self.terminal.printed = 0
        screen = io.TextIOWrapper(self.terminal, "utf-8", "replace", write_through=True)
        sys.stdin = sys.stdout = sys.stderr = screen
        if sys.platform == "win32":  # only to show the line, just before the parent ends it
            faulthandler.dump_traceback_later(0.9 * step["clock_seconds"], file=self.replies)
        else:
            signal.setitimer(signal.ITIMER_PROF, step["seconds"])
        report: Report = {}
        try:
            yield report
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.file]
            report |= {"error": type(error).__name__, "message": str(error)[:300]}
            report["line"] = lines[-1] if lines else 0
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(report), file=self.replies, flush=True)

    def load(self, statement: ast.stmt) -> None:
        code = self.compiled(statement)
        self.future_flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, vars(self.module))
        for node in ast.walk(statement) if isinstance(statement, ast.FunctionDef) else ():
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                self.functions.setdefault(node.func.id, getattr(builtins, node.func.id, None))
            if isinstance(node, ast.Import | ast.ImportFrom):
                with contextlib.suppress(Exception):  # now, so that its own time does not pay
                    exec(self.compiled(node), {})
        for name in self.functions:
            if callable(found := vars(self.module).get(name)):
                self.functions[name] = found

    def compiled(self, statement: ast.stmt) -> types.CodeType:
        module = ast.Module([statement], [])
        code: types.CodeType = compile(module, self.file, "exec", self.future_flags)
        return code

    def is_own(self, frame: types.FrameType) -> bool:
        return frame.f_code.co_filename.startswith(self.folder)

    def try_out(self, step: dict[str, Any], report: Report) -> None:
        for name, function in self.functions.items():
            if function is not None and not callable(vars(self.module).get(name)):
                setattr(self.module, name, function)
        function = self.functions[step["function"]]
        if function is None:
            report["absent"] = True
            return
        if step["wrong_version"] is not None:
            function = function.mistakes[step["wrong_version"]].function
        with seeded(step["seed"]), Watcher(step, self.is_own, report).watching():
            call(function, step, report)


def _stand_in_for_a_notebook() -> None:
    vars(builtins).update(get_ipython=Ignored(), display=Ignored())
    vars(lab).update(self_check=Ignored())
    # The worked functions are there. This is a reminder and no fence: the lab's source is public.
    for name in [name for name in sys.modules if name.startswith("lab.classroom")]:
        del sys.modules[name]
    sys.modules["lab.classroom"] = None  # type: ignore[assignment]


def main() -> None:
    request = json.load(sys.stdin)
    replies = os.fdopen(os.dup(1), "w", encoding="ascii")
    confine(request["fence"])
    _stand_in_for_a_notebook()
    sys.path.append(str(Path.cwd()))  # last, so that a student's random.py hides no library
    runner = Runner(request, replies)
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    print(READY, file=replies, flush=True)
    with seeded(0):
        for step in request["steps"]:
            runner.take(step)
    os._exit(0)  # without waiting for any thread that the student's code left running
