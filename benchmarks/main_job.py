"""The main job as a whole process, and the answers that should come at once."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result, process, side_by_side, without_a_fork

PROMPT_SECONDS = 0.5


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        job = "grad_vs_svd", "--out", Path(scratch, "lab")
        ours, unforked, theirs = side_by_side(
            process("-m", "lab.run", *job),
            without_a_fork("run", *job),
            process(Path(__file__).with_name("plain_script.py"), scratch),
            rounds=9,
        )
        yield Result("The main job, whole process", ours, "a plain script", theirs, 1.25, 2)
        yield Result("The same, without a fork", unforked, "a plain script", theirs)

        mistake = Path(scratch, "mistake.yaml")
        mistake.write_text("data: iris\nsolvers: [{name: numerical_gd, stepsize: 1}]\n")
        prompts = {
            "`run --help`": process("-m", "lab.run", "--help"),
            "`list`": process("-m", "lab", "list"),
            "A mistake in a file": process("-m", "lab.run", mistake, status=2),
        }
        for work, seconds in zip(prompts, side_by_side(*prompts.values()), strict=True):
            yield Result(work, seconds, "the time limit", PROMPT_SECONDS, must=1)
