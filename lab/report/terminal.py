"""The terminal: tables, sentences, progress and the exit status. Users' text stays text."""

from __future__ import annotations

import atexit
import gc
import io
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lab.core.errors import InputError

if TYPE_CHECKING:
    from lab.report.tables import Tabular

DONE, NOT_AS_EXPECTED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def exit_status(command: Callable[[], int]) -> int:
    """Run a command. Bad input becomes one message and status 2, with no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows pipe cannot encode every symbol
    gc.set_threshold(100_000)  # loading libraries makes many objects and no garbage
    atexit.register(gc.freeze)  # nor is a last collection worth waiting for
    try:
        return command()
    except (InputError, OSError) as error:
        print(f"error: {harmless(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted. Earlier results are as they were.", file=sys.stderr)
        return INTERRUPTED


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


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `report(done, total)`. The bar goes to standard error, and only to a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task(label)
    began = time.monotonic()

    def report(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if done == total:
            bar.stop()
        elif time.monotonic() > began + 0.5:  # quick work is better without one
            bar.start()

    try:
        yield report
    finally:
        bar.stop()
