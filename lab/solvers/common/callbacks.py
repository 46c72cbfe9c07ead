"""Turns a function that reports to a callback into a generator."""

from collections.abc import Callable, Generator
from contextvars import copy_context
from queue import SimpleQueue
from threading import Thread
from typing import Any


class _Abandoned(BaseException):
    """Unwinds the function once nobody wants another value from it."""


def reported_by(function: Callable[[Callable[[Any], None]], Any]) -> Generator[Any, None, Any]:
    """Yield each value that `function(report)` reports, and return its result.

    The function runs in a thread, but only while the caller waits for it. So it does no work
    ahead of the caller, and the cost of each step can be counted.
    """
    messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
    go_on: SimpleQueue[bool] = SimpleQueue()

    def report(value: Any) -> None:
        messages.put(("reported", value))
        if not go_on.get():
            raise _Abandoned

    def work() -> None:
        try:
            messages.put(("returned", function(report)))
        except BaseException as error:
            messages.put(("raised", error))

    # The copied context carries NumPy's settings for floating-point errors.
    Thread(target=copy_context().run, args=(work,), daemon=True).start()
    try:
        while True:
            kind, value = messages.get()
            if kind == "raised":
                raise value
            if kind == "returned":
                return value
            yield value
            go_on.put(True)
    finally:
        go_on.put(False)
