"""One call of a function: what it gave, what it changed, and which routines it used."""

import contextlib
import itertools
import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import FrameType
from typing import Any

import numpy as np

from lab.classroom.child.values import as_numbers, pack, unpack

type Report = dict[str, Any]
EIGENSOLVERS = ("eig", "eigh", "eigs", "eigsh", "lobpcg", "svd", "svds", "schur")
_default_rng = np.random.default_rng


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """So that code which draws random numbers gets the same mark every time."""
    earlier = np.random.get_state(), random.getstate(), np.random.default_rng
    np.random.seed(seed)
    random.seed(seed)
    np.random.default_rng = _repeatable_rng
    try:
        yield
    finally:
        np.random.set_state(earlier[0])
        random.setstate(earlier[1])
        np.random.default_rng = earlier[2]


def _repeatable_rng(seed: Any = None) -> np.random.Generator:
    return _default_rng(random.getrandbits(64) if seed is None else seed)


def call(function: Callable[..., Any], probe: Mapping[str, Any], report: Report) -> None:
    """Fills in the report as it goes, so that it keeps the steps made before an error."""
    arguments = {name: unpack(value) for name, value in probe["inputs"].items()}
    before = {name: pack(value) for name, value in arguments.items()}
    # By position where possible, since a student may have renamed a parameter.
    by_name = {name: arguments[name] for name in probe["by_name"]}
    by_position = [value for name, value in arguments.items() if name not in by_name]
    result = function(*by_position, **by_name)
    if probe["steps"] and _holds_steps(result):
        _follow(result, probe, report)
    else:
        report["value"] = pack(result)
    after = {name: pack(value) for name, value in arguments.items()}
    report["changed"] = {
        name: after[name] for name in after if str(after[name]) != str(before[name])
    }


def _holds_steps(result: Any) -> bool:
    """An iterator does, and so does a list of vectors. One vector does not."""
    if isinstance(result, list | np.ndarray):
        numbers = as_numbers(result[:3] if np.iterable(result) else result)
        return numbers is None or numbers.squeeze().ndim > 1
    return isinstance(result, Iterable) and not hasattr(result, "__len__")


def _follow(iterates: Iterable[Any], probe: Mapping[str, Any], report: Report) -> None:
    steps = itertools.islice(iterates, probe["steps"])
    report |= {"iterated": True, "ended": False}
    if probe["until_at_rest"]:
        _follow_to_an_eigenvector(steps, probe, report)
        return
    report["value"] = []
    for value in steps:
        report["value"].append(pack(value))
    report["ended"] = len(report["value"]) < probe["steps"]


def _follow_to_an_eigenvector(
    steps: Iterator[Any], probe: Mapping[str, Any], report: Report
) -> None:
    """Collect vectors until, as in the lab's own loop, the residual is small."""
    S, path = unpack(probe["inputs"]["S"]), []
    # A slow iteration is not cut off as a timeout: it is judged on the steps that it made.
    processor_deadline = time.process_time() + probe["seconds"] / 2
    clock_deadline = time.perf_counter() + probe["clock_seconds"] / 2
    try:
        for step, value in enumerate(steps):
            w = as_numbers(value)
            if w is None or w.size != len(S):
                report["stray"] = [pack(value)]
                return
            path.append(w.ravel())
            # These tests cost more than most steps do.
            if step < 200 or step % 20 == 0:
                is_late = (
                    time.process_time() > processor_deadline or time.perf_counter() > clock_deadline
                )
                if is_late or not _residual(S, path[-1]) > 1e-10:
                    return
        report["ended"] = len(path) < probe["steps"]
    finally:
        report["value"] = pack(np.reshape(path, (-1, len(S))))


@np.errstate(all="ignore")
def _residual(S: Any, w: Any) -> Any:
    w = w / np.abs(w).max()
    Sw = S @ w
    return np.abs(Sw - (w @ Sw) / (w @ w) * w).max() / S.trace()


class Watcher:
    """Notes each call of a watched library routine, under whatever name it was imported.

    With `spoil` set to a size, it also fills with NaN the matrices that such a routine makes from
    a square matrix of that size. Code that then fails has relied on them. With `flip`, it
    gives every matrix that they make the opposite sign, which is as right an answer.
    """

    def __init__(
        self, probe: Mapping[str, Any], is_own: Callable[[FrameType], bool], report: Report
    ) -> None:
        self.names, self.spoil = frozenset(probe["watch"]), probe["spoil"]
        self.flip = probe["flip"]
        self.is_own, self.report = is_own, report
        self.spoiling: FrameType | None = None

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        earlier = sys.getprofile()
        sys.setprofile(self._notice if self.names else earlier)
        try:
            yield
        finally:
            sys.setprofile(earlier)

    def _notice(self, frame: FrameType, event: str, detail: Any) -> None:
        if event == "call":
            code = frame.f_code
            name = code.co_qualname.partition(".")[0]  # for a method, its class
            if name in self.names and not self.is_own(frame) and self._note(name, frame.f_back):
                self._aim(frame)
        elif event == "c_call" and detail.__name__ in self.names and self.is_own(frame):
            self._note(detail.__name__, frame)
        elif event == "return" and frame is self.spoiling:
            self.spoiling = None
            for part in detail if isinstance(detail, tuple) else [detail]:
                if isinstance(part, np.ndarray) and part.ndim == 2:
                    part[:] = -part if self.flip else np.nan

    def _note(self, name: str, caller: FrameType | None) -> bool:
        # norm(S, 2) and pinv call svd inside NumPy, which is not the student's choice.
        module = caller.f_globals.get("__name__", "") if caller else ""
        if module.startswith(("numpy.linalg", "lab.classroom.child")):
            return False
        while caller and not self.is_own(caller):
            caller = caller.f_back
        self.report.setdefault("used", [name, caller.f_lineno if caller else 0])
        return True

    def _aim(self, frame: FrameType) -> None:
        shapes = [getattr(value, "shape", None) for value in frame.f_locals.values()]
        if self.spoiling is None and (self.flip or (self.spoil, self.spoil) in shapes):
            self.spoiling = frame
