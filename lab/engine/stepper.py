"""Takes iterates from a solver's generator, and survives whatever the solver does."""

import reprlib
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.engine.operators import Matrix, Stack
from lab.engine.trace import ERROR, RUNNING, STALLED
from lab.solvers.registry import Solver
from lab.solvers.toolkit import dot


class Nonsense(Exception):
    """The solver gave something that is not an iterate."""


class Stepper:
    """Gives every kind of solver one face: iterates of shape (d, columns).

    A column is a run of a batch, or a component of a block solver.
    """

    def __init__(
        self,
        solver: Solver,
        S: Matrix | Stack,
        start: Array,
        options: Mapping[str, Any],
        products: float = 0.0,
    ) -> None:
        self.status, self.message = RUNNING, ""
        self._solver, self.S, self._columns = solver, S, start.shape[1]
        self._start = start if isinstance(S, Stack) or solver.kind == "block" else start[:, 0]
        self._iterates = self._run(options)
        S.tally.products = products

    def take(self, count: int) -> tuple[Array, Array]:
        """Up to `count` iterates, as (d, steps, columns), and the products used by each."""
        # NumPy is quickest along the axis that is contiguous: the runs, or a lone run's variables.
        shape = (len(self._start), count, self._columns)
        iterates = np.empty(shape, order="F" if self._columns == 1 else "C")
        products = np.empty(count)
        taken = 0
        try:
            for taken, iterate in zip(range(1, count + 1), self._iterates, strict=False):
                iterates[:, taken - 1] = iterate.reshape(len(iterate), -1)
                products[taken - 1] = self.S.tally.products
        except (Exception, SystemExit) as error:
            self.status, self.message = ERROR, describe_failure(error, self._solver)
        if taken < count and self.status == RUNNING:
            self.status, self.message = STALLED, "ended"
        return iterates[:, :taken], products[:taken] * (np.nan if self._solver.plain else 1)

    def _run(self, options: Mapping[str, Any]) -> Iterator[Array]:
        solver, S = self._solver, self.S
        given = S.entries() if solver.plain and isinstance(S, Matrix) else S
        iterates = solver.function(given, self._start.copy(), **options)
        if not isinstance(iterates, Iterator):
            raise Nonsense(
                f"returned {_brief(iterates)} rather than a generator. "
                "Use `yield w` inside its loop."
            )
        last = self._start
        for iterate in iterates:
            iterate = iterate if isinstance(S, Stack) else self._checked(iterate)
            if solver.kind == "block":  # factorising leaves each column's sign to chance
                iterate = iterate * np.copysign(1, dot(iterate, last))
            yield (last := iterate)
        if last is self._start:
            raise Nonsense("ended without yielding anything. Use `yield w` inside its loop.")

    def _checked(self, iterate: Any) -> Array:
        shape = self._start.shape
        try:
            vector = np.asarray(iterate)
        except ValueError:  # ragged
            vector = np.empty(0)
        if vector.dtype.kind not in "fiu" or vector.shape not in (shape, (*shape, 1), (1, *shape)):
            size = " × ".join(map(str, shape))
            raise Nonsense(f"yielded {_brief(iterate)}, where {size} real numbers were expected.")
        if not np.count_nonzero(vector):
            raise Nonsense("yielded a vector of zeros, which has no direction.")
        return vector.reshape(shape)


def describe_failure(error: BaseException, solver: Solver) -> str:
    if isinstance(error, Nonsense):
        return f"The solver {error}"
    home = getattr(getattr(solver.function, "__code__", None), "co_filename", None)
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == home
    ]
    place = f" in {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
    return f"The solver raised {type(error).__name__}{place}: {str(error)[:300].rstrip('.')}."


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"a {value.dtype} array of shape {value.shape}"
    return reprlib.repr(value)
