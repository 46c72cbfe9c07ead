"""Lends a piece of work to another core, in a fork that shares all that is already loaded."""

import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def meanwhile[Result](work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start `work`, which must change nothing, and yield a function that waits for its result.

    That function raises whatever the work raised. Where a fork is not safe, it does the work.
    """
    import multiprocessing

    if not _can_fork() or multiprocessing.current_process().daemon:
        yield work
        return
    # Pickled straight into a pipe, a large array is not copied on the way, as a Connection's is.
    reading_end, writing_end = os.pipe()
    receiver, sender = os.fdopen(reading_end, "rb"), os.fdopen(writing_end, "wb")

    def send() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent, which ends this
        receiver.close()
        with sender:
            pickle.dump(_attempt(work), sender, protocol=5)

    def wait() -> Result:
        result: Result
        try:
            result, error = pickle.load(receiver)
        except (EOFError, pickle.UnpicklingError):
            receiver.close()
            twin.join()
            ending = f"The process on the second core ended early, with status {twin.exitcode}."
            raise ChildProcessError(ending) from None
        if error is not None:
            raise error
        return result

    twin = multiprocessing.get_context("fork").Process(target=send)
    with receiver:
        with sender:
            twin.start()
        try:
            yield wait
        finally:
            twin.kill()
            twin.join()


def _attempt[Result](work: Callable[[], Result]) -> tuple[Result | None, Exception | None]:
    try:
        return work(), None
    except Exception as error:
        error.add_note(f"On the second core:\n{traceback.format_exc()}")
        return None, error


def _can_fork() -> bool:
    """A fork is safe only on Linux and with no other thread, so not in a notebook."""
    alone = threading.active_count() == 1
    return sys.platform == "linux" and alone and (os.process_cpu_count() or 1) > 1
