"""Times the lab and a peer turn by turn, so that a busy moment hurts both alike."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Result:
    work: str
    ours: float  # seconds
    peer: str  # what it is compared with; a time limit counts as a peer
    theirs: float
    must: float | None = None  # the ratio theirs / ours that is required
    aim: float | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def side_by_side(*jobs: Callable[[], object], rounds: int = 5, warm_up: bool = True) -> list[float]:
    """The median seconds of each job."""
    times = [[seconds(job) for job in jobs] for _ in range(rounds + warm_up)]
    return [median(column) for column in zip(*times[warm_up:], strict=True)]


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def process(*arguments: object, status: int = 0) -> Callable[[], None]:
    """A job that runs Python as a whole process, and checks its exit status."""

    def run() -> None:
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
        if done.returncode != status:
            raise RuntimeError(done.stderr.decode())

    return run


def without_a_fork(*arguments: object) -> Callable[[], None]:
    """A job that runs `pca-lab` as Windows and macOS do. A second thread rules out a fork."""
    code = (
        "import sys, threading; from lab.__main__ import main; "
        "threading.Thread(target=threading.Event().wait, daemon=True).start(); sys.exit(main())"
    )
    return process("-c", code, *arguments)
