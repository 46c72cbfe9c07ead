"""Calls a solver in the form that it was written in, and survives whatever it does."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lab.core.arrays import Array, Iterates
from lab.core.signatures import signature_of
from lab.core.tally import Tally
from lab.engine.answers import Nonsense, as_real, brief, read_answer
from lab.engine.blocks import with_steady_signs
from lab.engine.run import Search
from lab.engine.settings import Settings, own_options
from lab.engine.status import ANSWERED, CONVERGED, ENDED, ERROR, STALLED


def call(
    settings: Settings, data: Any, start: Any, options: Mapping[str, Any], rng: Callable[[], Any]
) -> Any:
    """Call an iterative solver. `data` is S or the rows, and an optimiser gets its objective."""
    solver, objective = settings.solver, settings.objective
    if objective and solver.form.first == "objective":
        data = objective.bind(data, **{name: options[name] for name in objective.options})
    random = {"rng": rng()} if solver.options.takes_rng else {}
    return solver.function(data, start.copy(), **own_options(solver, options), **random)


class Stepper:
    """One search's iterates. When they run out, `status` and `message` say why."""

    def __init__(self, search: Search, data: Any, tally: Tally) -> None:
        self._search, self._data = search, data
        self.tally = tally
        self.status, self.message = STALLED, ENDED
        self.raised = False
        self.claimed_variance: float | None = None

    def iterates(self) -> Iterates:
        """The start, and then a checked copy of each iterate."""
        run, start = self._search.run, self._search.start
        yield start
        try:
            returned = call(run.settings, self._data, start, run.settings.options, run.new_rng)
            if not isinstance(returned, Iterator):
                yield self._answer(returned)
            elif run.settings.solver.kind == "block":
                yield from with_steady_signs(self._checked(returned), start)
            else:
                yield from self._checked(returned)
        except (Exception, SystemExit) as error:
            self.status, self.message = ERROR, describe_failure(error, run.settings)
            self.raised = not isinstance(error, Nonsense)

    def _checked(self, iterates: Iterator[Any]) -> Iterates:
        shape, has_yielded = self._search.start.shape, False
        while True:
            try:
                iterate = next(iterates)
            except StopIteration as end:
                self.message = ending(end.value)
                break
            has_yielded = True
            yield _as_iterate(iterate, shape, iterates)
        if not has_yielded and self.message == ENDED:
            raise Nonsense("ended without yielding anything. Use `yield w` inside its loop.")

    def _answer(self, returned: Any) -> Array:
        """A function f(S, w) that returns its answer has taken one step, as far as we can see."""
        S = self._search.space.matrix
        components, variances = read_answer(returned, len(S), lambda rows: rows @ S)
        self.status, self.message = CONVERGED, ANSWERED
        self.claimed_variance = None if variances is None else variances[0]
        return np.asarray(components[0])


def ending(returned: Any) -> str:
    """The message for a generator that has ended, with its own words if it returned any."""
    return f"{ENDED} {returned}" if isinstance(returned, str) else ENDED


def _as_iterate(iterate: Any, shape: tuple[int, ...], source: Iterator[Any]) -> Array:
    is_usual = type(iterate) is np.ndarray and iterate.dtype == np.float64
    vector = iterate.copy() if is_usual else as_real(iterate)
    if vector is None or (vector.shape != shape and vector.shape not in ((*shape, 1), (1, *shape))):
        size = " × ".join(map(str, shape))
        frame = getattr(source, "gi_frame", None)
        place = f" at line {frame.f_lineno}" if frame else ""
        raise Nonsense(f"yielded {brief(iterate)}{place}, where {size} real numbers were expected.")
    if not np.count_nonzero(vector):
        raise Nonsense(
            "yielded a vector of zeros, which has no direction. That can come of dividing by a "
            "length that has overflowed, after a huge step."
        )
    return vector if vector.shape == shape else vector.reshape(shape)


def describe_failure(error: BaseException, settings: Settings) -> str:
    solver = settings.solver
    if isinstance(error, Nonsense):
        return f"The solver {error}"
    home = getattr(getattr(solver.function, "__code__", None), "co_filename", None)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == home and solver.source is solver.function]
    place = f" in {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
    seen = f"The solver raised {type(error).__name__}{place}: {str(error)[:300].rstrip('.')}."
    return " ".join([seen, *_what_it_was_given(error, settings)])


def _what_it_was_given(error: BaseException, settings: Settings) -> Iterator[str]:
    """Facts about the call that the author of a function may not have expected."""
    solver = settings.solver
    first = next(iter(signature_of(solver.function).parameters))
    if isinstance(error, AttributeError) and solver.form.first == "S" != first:
        yield f"Its parameter {first} got the covariance matrix. One named X gets the rows."
    for name, parameter in solver.options.parameters.items():
        value = settings.options[name]
        if isinstance(error, TypeError) and type(parameter.default) is int and type(value) is float:
            yield f"Its option {name} got {value}. If it must be whole, declare `{name}: int`."
