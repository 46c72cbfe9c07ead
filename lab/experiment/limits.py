"""How large a job may be. It either fits in 1 GB beyond its data, or is refused before any work."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.engine.record import MARKS
from lab.engine.tables import MAX_LISTED_VARIABLES

MAX_RUNS = 500_000  # a run of k components counts k times
MEGABYTE = 1e6
# The rest of the gigabyte is for Python and its libraries, the runs in hand, and the figures.
JOB_BYTES, TRAJECTORY_BYTES = 600 * MEGABYTE, 200 * MEGABYTE
# Measured by benchmarks/scaling.py. They include the copies that are made on the way to a file.
RESULT_BYTES, PAIR_BYTES, STEP_BYTES, ENTRY_BYTES = 700, 200, 200, 20
HELD_CELLS = 4_000_000  # of data, where the trials have their own
EVERY_STEP_RUNS, EVERY_MARK_RUNS = 64, 1000


@dataclass(frozen=True)
class Size:
    """One case, at its largest."""

    trials: int
    solvers: int
    k: int
    n: int
    d: int
    max_steps: int

    @property
    def runs(self) -> int:
        return self.trials * self.solvers

    @property
    def results(self) -> int:
        """The rows of its summary."""
        return self.runs * self.k

    @property
    def problems_at_once(self) -> int:
        return max(1, HELD_CELLS // (self.n * self.d + 500))  # with a problem's Python objects

    @property
    def step_bytes(self) -> int:
        return STEP_BYTES + ENTRY_BYTES * self.d * (self.d <= MAX_LISTED_VARIABLES)

    @property
    def table_bytes(self) -> int:
        """Its summary, components and agreement, and each run's last step."""
        pairs = self.results * (self.solvers - 1) // 2
        each = RESULT_BYTES + ENTRY_BYTES * self.d + self.step_bytes
        return self.results * each + pairs * PAIR_BYTES

    @property
    def data_bytes(self) -> int:
        """Its data, the centred copy, S and the SVD's axes, which the figures will need."""
        return 8 * (2 * self.n + 2 * min(self.n, self.d)) * self.d


def check_runs(runs: int, key: str) -> None:
    if runs > MAX_RUNS:
        raise InputError(
            f"That makes at least {runs:,} runs (settings × repeats × solvers × k), and the limit "
            f"is {MAX_RUNS:,}. Use fewer values or repeats.",
            (key,),
        )


def check_job(sizes: Sequence[Size], key: str) -> None:
    """Refuse a job that is too large, and point at this key of the file."""
    results = sum(size.results for size in sizes)
    check_runs(results, key)
    tables, data = _bytes_needed(sizes)
    if tables + data <= JOB_BYTES:
        return
    if data > tables:
        cause = f"{len(sizes)} cases would each hold their own copies of the data"
        remedy = "Run them as separate experiments, or use a sweep, which holds few at a time."
    else:
        d, solvers = max(size.d for size in sizes), max(size.solvers for size in sizes)
        cause = f"The tables would hold {results:,} components of {d:,} variables"
        cause += f", and compare each pair of {solvers} solvers" if solvers > 2 else ""
        remedy = f"Cut the runs to {int(results * JOB_BYTES / (tables + data)):,} or fewer."
    raise InputError(
        f"{cause}. That needs about {(tables + data) / MEGABYTE:,.0f} MB of memory, and the limit "
        f"is {JOB_BYTES / MEGABYTE:,.0f} MB. {remedy}",
        (key,),
    )


def _bytes_needed(sizes: Sequence[Size]) -> tuple[int, int]:
    """For the tables, and for the data of all cases but the largest."""
    data = sorted(size.data_bytes for size in sizes)
    return sum(size.table_bytes for size in sizes), sum(data[:-1])


def recorded_steps(sizes: Sequence[Size], log_only: bool) -> Array | None:
    """The steps that trajectories hold, beside each run's last. None is every step."""
    runs = sum(size.runs for size in sizes)
    last = max(size.max_steps for size in sizes)
    room = min(TRAJECTORY_BYTES, JOB_BYTES - sum(_bytes_needed(sizes)))
    rows = int(room / sum(size.results * size.step_bytes for size in sizes))  # for each result

    marks = MARKS[: np.searchsorted(MARKS, last, side="right")]
    if runs <= EVERY_STEP_RUNS and not log_only and rows > len(marks):
        return None if rows > last else _every_step_then_marks(rows, marks)
    if runs <= EVERY_MARK_RUNS and rows >= len(marks):
        return marks
    doublings = 2 ** np.arange(max(last, 1).bit_length())
    stride = -(-len(doublings) // (rows - 1)) if rows > 1 else None
    return np.append(0, doublings[::stride] if stride else doublings[:0])


def _every_step_then_marks(rows: int, marks: Array) -> Array:
    early = np.arange(rows - len(marks))
    return np.append(early, marks[marks > early[-1]])
