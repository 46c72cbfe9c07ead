"""Where work is done: here, in several processes, or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any
from warnings import catch_warnings, filterwarnings

from lab.core.errors import InputError

CONNECT_SECONDS = 10

# Calls each function, and yields the results in any order. A lost worker is an InterruptedError.
type Workers = Callable[[Sequence[Callable[[], Any]]], Generator[Any]]


@contextmanager
def hire_workers(jobs: int, scheduler: str | None) -> Iterator[tuple[Workers, int]]:
    """Yields the workers, and how many calls they make at once."""
    if not isinstance(jobs, int) or (jobs < 1 and jobs != -1):
        raise InputError(f"--jobs takes a number from 1 up, or -1 for every core, not {jobs!r}.")
    if scheduler is not None:
        with _connect(scheduler) as client:
            yield partial(_on_cluster, client), max(sum(client.nthreads().values()), 1)
    elif jobs == 1:
        yield (lambda calls: (call() for call in calls)), 1
    else:
        from joblib import cpu_count

        count = cpu_count() if jobs == -1 else min(jobs, 4 * cpu_count())
        yield partial(_in_processes, count), count


def _in_processes(count: int, calls: Sequence[Callable[[], Any]]) -> Generator[Any]:
    from joblib import Parallel, delayed

    parallel = Parallel(count, return_as="generator_unordered", batch_size=1)
    try:
        with catch_warnings():
            filterwarnings("ignore", r"\d+ tasks", UserWarning)  # left undone, after Ctrl-C
            yield from parallel(delayed(call)() for call in calls)
    except BrokenExecutor as error:
        raise InterruptedError(
            "A worker process was killed, as happens when memory runs out or a solver crashes "
            "Python."
        ) from error


def _connect(address: str) -> Any:
    if find_spec("distributed") is None:
        raise InputError(
            '--scheduler needs the extra "cluster". In the lab\'s folder: pip install ".[cluster]"'
        )
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None


def _on_cluster(client: Any, calls: Sequence[Callable[[], Any]]) -> Generator[Any]:
    from distributed import KilledWorker, as_completed
    from distributed.comm.core import CommClosedError

    try:
        futures = (client.submit(call, pure=False) for call in calls)
        for future in as_completed(list(futures), loop=client.loop):
            yield future.result()
    except (KilledWorker, CancelledError, CommClosedError) as error:
        raise InterruptedError(
            "The cluster lost a piece of the work, because a worker or the scheduler died."
        ) from error
