"""Calls a student's functions in the notebook's own kernel, against the clock."""

import contextlib
import inspect
import io
import sys
import textwrap
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

import numpy as np

from lab.classroom.child.calls import Report, Watcher, call, seeded
from lab.classroom.child.runner import Terminal
from lab.classroom.marking.isolation import TIMEOUT, Limits, Probe, Reply, Target, Transcript
from lab.classroom.marking.source import Source, from_cells

type Function = Callable[..., Any]


class _Late(BaseException):
    """Not an Exception, so that a student's `except Exception` does not swallow it."""


@dataclass
class Kernel:
    """Runs the functions where they are, since they may rely on anything that the kernel holds."""

    functions: Mapping[str, Function]
    limits: Limits

    def __post_init__(self) -> None:
        scopes = (getattr(inspect.unwrap(f), "__globals__", {}) for f in self.functions.values())
        self.homes = [scope for scope in scopes if scope]
        self.lines: dict[tuple[str, int], int] = {}  # from a file's line to one of `source`
        self.source = self._gather_source()

    def _gather_source(self) -> Source:
        """The notebook's functions, a cell for each, so that feedback can quote a line."""
        members = [member for home in self.homes for member in list(home.values())]
        own = filter(self._is_own_function, [*members, *self.functions.values()])
        cells, places = {}, list[str]()
        for function in dict.fromkeys(own):
            with contextlib.suppress(OSError):  # typed at a prompt that keeps no source
                text, first = inspect.getsourcelines(function)
                for offset in range(len(text)):
                    places.append(f"{function.__name__}, line {offset + 1}")
                    self.lines[function.__code__.co_filename, first + offset] = len(places)
                cells[len(places)] = textwrap.dedent("".join(text)).removesuffix("\n")
        return replace(from_cells("this notebook", cells), places=places, faults=[])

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
        step = self.limits.timed(probe.packed())
        report: Report = {}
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
        except _Late as error:
            limit = f"{self.limits.seconds:g} s"
            report |= {"error": TIMEOUT, "message": limit, "line": self._line_of(error)}
        except BaseException as error:
            name = type(error).__name__
            report |= {"error": name, "message": error, "line": self._line_of(error)}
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
            return trace if event != "call" or self._is_own(frame) else None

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
