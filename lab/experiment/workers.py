"""Where tasks run: here, in several processes, or on a Dask cluster. Results come in any order."""

from collections.abc import Callable, Generator, Sequence
from importlib.util import find_spec

from lab.core.errors import InputError
from lab.experiment.tasks import Finished, Task, perform

CONNECT_SECONDS = 10
Splitter = Callable[[int], Sequence[Task]]  # the tasks for this many workers


def run_tasks(split: Splitter, jobs: int, scheduler: str | None) -> Generator[Finished, None, None]:
    if not isinstance(jobs, int) or (jobs < 1 and jobs != -1):
        raise InputError(f"--jobs takes a number from 1 up, or -1 for every core, not {jobs!r}.")
    if scheduler is not None:
        return _on_cluster(split, scheduler)
    if jobs == 1:
        return (perform(task) for task in split(1))
    return _in_processes(split, jobs)


def _in_processes(split: Splitter, jobs: int) -> Generator[Finished, None, None]:
    from joblib import Parallel, cpu_count, delayed

    workers = cpu_count() if jobs == -1 else jobs
    tasks = split(workers)
    parallel = Parallel(min(workers, len(tasks), 4 * cpu_count()), return_as="generator_unordered")
    yield from parallel(delayed(perform)(task) for task in tasks)


def _on_cluster(split: Splitter, address: str) -> Generator[Finished, None, None]:
    if find_spec("distributed") is None:
        raise InputError(
            '--scheduler needs the extra "cluster". In the lab\'s folder: pip install ".[cluster]"'
        )
    from distributed import Client, as_completed

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        tasks = split(max(sum(client.nthreads().values()), 1))
        for future in as_completed(client.map(perform, tasks, pure=False), loop=client.loop):
            yield future.result()
