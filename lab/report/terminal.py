"""The terminal: tables, sentences, progress and the exit status. Users' text stays text."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Any

from lab.core.errors import InputError
from lab.core.printing import SPELL_OUT

if TYPE_CHECKING:
    from lab.report.tables import Tabular

DONE, NOT_AS_EXPECTED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
QUICK_SECONDS, PATIENCE_SECONDS = 0.5, 5.0

type Progress = Callable[[int, int], None]  # told how much is done, and of how much


class Parser(argparse.ArgumentParser):
    """Every command's parser: its help can be redirected to a file in any encoding."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        _tolerate_any_encoding()
        super().__init__(*arguments, **options)


def _tolerate_any_encoding() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)


def exit_status(command: Callable[[], int]) -> int:
    """Run a command. Bad input becomes one message and status 2, with no traceback."""
    _tolerate_any_encoding()
    gc.set_threshold(300_000)  # loading libraries makes many objects and no garbage
    atexit.register(gc.freeze)  # nor is a last collection worth waiting for
    try:
        return command()
    except (KeyboardInterrupt, InterruptedError) as stop:
        cause = getattr(stop, "__notes__", [str(stop) or "Interrupted."])
        print(harmless(" ".join([*cause, "Earlier results are as they were."])), file=sys.stderr)
        return INTERRUPTED
    except MemoryError:
        print("error: The machine ran out of memory. Try a smaller job.", file=sys.stderr)
        return BAD_INPUT
    except (InputError, OSError) as error:
        print(f"error: {harmless(str(error))}", file=sys.stderr)
        return BAD_INPUT


def harmless(text: str) -> str:
    """Show control characters, rather than let the terminal obey them."""
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], text)


def say(text: str = "") -> None:
    print(harmless(text))


def print_table(table: Tabular, title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from lab.report.cells import cell_text, reads_as_numbers

    if title:
        say(title)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, values in table.items():
        side = "right" if reads_as_numbers(values) else "left"
        grid.add_column(Text(harmless(name)), justify=side, overflow="fold")  # type: ignore[arg-type]
    for row in zip(*(table[name] for name in table), strict=True):
        grid.add_row(*(Text(harmless(cell_text(value))) for value in row))
    Console(width=None if sys.stdout.isatty() else 200).print(grid)


class ProgressLine:
    """A `Progress` on standard error. It draws a bar only on a terminal, and for slow work."""

    def __init__(self, label: str) -> None:
        self._label, self._began = label, time.monotonic()
        self._watchdog: threading.Timer | None = None
        self._named: set[str] = set()
        self._bar = None
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            name = progress.TextColumn("{task.description}", markup=False)
            columns = (name, *progress.Progress.get_default_columns()[1:])
            columns += (progress.MofNCompleteColumn(),)
            self._bar = progress.Progress(*columns, console=Console(stderr=True), transient=True)
            self._line = self._bar.add_task(label, total=None)

    def __call__(self, done: int, total: int) -> None:
        if self._bar:
            self._bar.update(self._line, completed=done, total=total)
        if done == total:
            self.close()
        elif self._bar and time.monotonic() > self._began + QUICK_SECONDS:
            self._bar.start()

    def announce(self, running: str) -> None:
        """Name the user's code that is about to run, in case it never returns. "" is none."""
        self._stop_watching()
        if self._bar:
            self._bar.update(self._line, description=harmless(running) or self._label)
        if running and running not in self._named:
            wait = QUICK_SECONDS if self._bar else PATIENCE_SECONDS
            self._watchdog = threading.Timer(wait, self._show, [running])
            self._watchdog.start()

    def _show(self, running: str) -> None:
        if self._bar:
            self._bar.start()
        else:
            self._named.add(running)
            print(harmless(f"Still running {running}."), file=sys.stderr, flush=True)

    def _stop_watching(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
            self._watchdog.join()

    def close(self) -> None:
        self._stop_watching()
        if self._bar:
            self._bar.stop()


def progress_bar(label: str) -> closing[ProgressLine]:
    return closing(ProgressLine(label))
