"""Keeps a result true to the data at the call, though much of it is computed later."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError

COPIED_CELLS = 1_000_000


class Snapshot:
    """An array as it is now. A small one is copied.

    A copy of a large one would double the memory, so it is hashed in place, and reading it after
    any bit has changed is an error.
    """

    def __init__(self, rows: Array) -> None:
        small = rows.size <= COPIED_CELLS
        self._rows = rows.copy(order="K") if small else rows.view()
        self._fingerprint = None if small else _fingerprint(rows)
        self._in_the_call = False

    def read(self) -> Array:
        may_have_changed = self._fingerprint is not None and not self._in_the_call
        if may_have_changed and _fingerprint(self._rows) != self._fingerprint:
            raise InputError(
                "The data was changed after this result was made, and was too large for the lab "
                "to keep a copy. Make the call again, with X.copy() if X will go on changing."
            )
        return self._rows

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Spare the checks in a block that follows the snapshot, or a read, within one call."""
        before, self._in_the_call = self._in_the_call, True
        try:
            yield
        finally:
            self._in_the_call = before


def _fingerprint(rows: Array) -> list[bytes]:
    """One core cannot read memory as fast as two, so each half has its own thread."""
    from concurrent.futures import ThreadPoolExecutor

    in_memory_order = rows.T if rows.flags.f_contiguous else rows
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(_hash, np.array_split(in_memory_order, 2)))


def _hash(rows: Array) -> bytes:
    from xxhash import xxh3_128

    state = xxh3_128()
    pieces = 1 if rows.flags.c_contiguous else 1 + rows.size // 100_000
    for piece in np.array_split(rows, pieces):
        state.update(np.ascontiguousarray(piece).data)
    return state.digest()
