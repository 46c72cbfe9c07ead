"""Each lesson shown in a warm notebook kernel, beside the same lesson on the command line."""

import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from jupyter_client.manager import run_kernel

import lab
from benchmarks.harness import Result, process, side_by_side
from lab.experiment.bundled import bundled_experiments

SLOWER_AT_MOST = 1.25
LIMIT_SECONDS = 10


def measure(rounds: int = 3) -> Iterator[Result]:
    in_kernel, on_command_line = {}, {}
    with tempfile.TemporaryDirectory() as scratch, run_kernel() as kernel:
        for lesson in bundled_experiments():
            in_kernel[lesson], on_command_line[lesson] = side_by_side(
                partial(show, kernel, f"import lab; lab.run_experiment({lesson!r})"),
                process("-m", "lab.run", lesson, "--out", f"{scratch}/{lesson}"),
                rounds=rounds,
            )

    worst = max(in_kernel, key=lambda lesson: in_kernel[lesson] / on_command_line[lesson])
    for work, lessons in (("All lessons", in_kernel), (f"`{worst}`, the worst,", [worst])):
        ours = sum(in_kernel[lesson] for lesson in lessons)
        theirs = sum(on_command_line[lesson] for lesson in lessons)
        yield Result(f"{work} in a warm kernel", ours, "the command", theirs, 1 / SLOWER_AT_MOST)
    slowest, seconds = max(on_command_line.items(), key=lambda item: item[1])
    yield Result(f"`{slowest}`, the slowest lesson", seconds, "the time limit", LIMIT_SECONDS, 1)

    timings = lab.run_experiment("when_to_iterate").table("timings")
    largest = timings[timings["data.d"] == timings["data.d"].max()]
    times = largest.groupby("solver")["seconds"].median()
    work = "`lanczos` on the largest table of `when_to_iterate`"
    yield Result(work, times["lanczos"], "`svd`", times["svd"], must=1)


def show(kernel: Any, code: str) -> None:
    """Run a cell, and wait until its page has reached the notebook."""
    messages: list[dict[str, Any]] = []
    kernel.execute_interactive(code, output_hook=messages.append)
    if not any("text/html" in message["content"].get("data", {}) for message in messages):
        raise RuntimeError(f"{code} showed no page.")
