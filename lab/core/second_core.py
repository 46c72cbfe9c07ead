"""Lends a piece of work to another core, in a fork that shares all that is already loaded."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

Result = TypeVar("Result")


@contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start `work`, which must change nothing, and yield a function that waits for its result.

    A fork is safe only on Linux and with no other thread, so not in a notebook. Elsewhere, and
    if the fork fails, the work is done here, where its error can be seen.
    """
    import multiprocessing

    safe = sys.platform == "linux" and threading.active_count() == 1
    if not safe or multiprocessing.current_process().daemon or len(os.sched_getaffinity(0)) < 2:
        yield work
        return
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def send() -> None:
        with suppress(BaseException):
            sender.send(work())

    def wait() -> Result:
        try:
            result: Result = receiver.recv()
        except EOFError:
            return work()
        return result

    twin = context.Process(target=send)
    twin.start()
    sender.close()
    try:
        yield wait
    finally:
        twin.kill()
        twin.join()
        receiver.close()
