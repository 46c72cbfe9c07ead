"""What a programming task is, and the pieces that the tasks share."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from lab.classroom.marking.findings import Finding, written
from lab.classroom.marking.isolation import Probe, Reply
from lab.core.arrays import Array
from lab.core.directions import orthonormalise
from lab.core.discovery import declared_in
from lab.core.variances import to_correlations

SMALL, LARGE = 1e-3, 1e3  # the data in other units; S changes by the square
INPUT_DIGITS = 10  # enough for a pasted example to behave as the probe did


@dataclass(frozen=True)
class Trial:
    """A probe, with the numbers that the student's function made of it."""

    probe: Probe
    reply: Reply

    def __getitem__(self, name: str) -> Array:
        return self.probe.inputs[name]

    @property
    def got(self) -> Array:
        """The result. A row or a column counts as a plain vector."""
        return np.squeeze(np.nan if self.reply.value is None else self.reply.value)

    def example(self, expected: Array | None = None) -> str:
        lines = [f"On {self.probe.label}:"]
        lines += [written(name, values, INPUT_DIGITS) for name, values in self.probe.inputs.items()]
        if expected is not None:
            lines += ["you gave", written("yours", self.got)]
            lines += ["and it should be", written("right", expected)]
        return "\n".join(lines)


@dataclass(frozen=True)
class Task:
    solution: Callable[..., Any]  # its name and parameters are the task's
    order: int
    requirements: Sequence[str]  # {divisor} stands for the assignment's
    probes: Callable[[np.random.Generator], list[Probe]]  # the easiest to read comes first
    diagnose: Callable[[list[Trial], int], list[Finding]]  # from the trials and ddof
    # From the trials that raised an error, where their pattern points to a cause.
    explain_crash: Callable[[list[Trial]], list[Finding]] | None = None

    @property
    def name(self) -> str:
        return self.solution.__name__

    @property
    def signature(self) -> str:
        parameters = inspect.signature(self.solution).parameters.values()
        required = [each.name for each in parameters if each.default is each.empty]
        return f"{self.name}({', '.join(required)})"

    def requirements_for(self, ddof: int) -> list[str]:
        return [line.format(divisor=divisor_name(ddof)) for line in self.requirements]

    def worked_solution(self, ddof: int) -> str:
        """The solution as a student would write it: plain NumPy, with the divisor filled in."""
        body = inspect.getsource(self.solution).split("\n", 1)[1]
        body = re.sub(r"\bddof\b", str(ddof), body).replace("(len(X) - 0)", "len(X)")
        body = re.sub(r"return np\.asarray\((.*)\)", r"return \1", body)
        return f"def {self.signature}:\n{body}"


@cache
def all_tasks() -> dict[str, Task]:
    tasks = declared_in("lab.classroom.tasks", Task).values()
    return {task.name: task for task in sorted(tasks, key=lambda task: task.order)}


def divisor_name(ddof: int) -> str:
    return f"n − {ddof}" if ddof else "n"


def matches(got: Array, expected: Array, within: float = 1e-5) -> bool:
    """Equal, relative to the size of the whole array, so that units do not matter."""
    expected = np.asarray(expected)
    if got.shape != expected.shape:
        return False
    return bool(np.abs(got - expected).max() <= within * np.abs(expected).max() < np.inf)


def multiple(got: Array, pattern: Array) -> float | None:
    """The number c, other than zero, for which got = c × pattern."""
    if got.shape != pattern.shape:
        return None
    factor = float(np.sum(got * pattern) / np.sum(pattern * pattern))
    return factor if factor and matches(got, factor * pattern) else None


def unexplained(wrong: Sequence[Trial], total: int, expected: Array, hint: str) -> Finding:
    """The finding for a wrong answer that fits no known mistake: it states only the facts."""
    got = wrong[0].got
    if got.shape != expected.shape:
        what = f"Your result has shape {got.shape}, and should have shape {expected.shape}."
    elif not np.isfinite(got).all():
        what = "Your result holds NaN or infinity."
    elif ignores_input(wrong):
        what = "Your result is the same for different inputs."
    else:
        what = f"Your result is wrong on {len(wrong)} of {total} inputs, for no cause I know."
    return Finding("unknown", what, hint, wrong[0].example(expected), extent(len(wrong), total))


def against_formula(
    solution: Callable[..., Array],
    within: float,
    hint: str,
    explain: Callable[[list[Trial]], Finding],
) -> Callable[[list[Trial], int], list[Finding]]:
    """The diagnosis of a task with one right result. `explain` gets the trials that missed it."""

    def diagnose(trials: list[Trial], ddof: int) -> list[Finding]:
        pairs = [(trial, solution(**trial.probe.inputs)) for trial in trials]
        wrong = [trial for trial, expected in pairs if not matches(trial.got, expected, within)]
        if not wrong:
            return []
        expected = solution(**wrong[0].probe.inputs)
        if ignores_input(wrong):
            return [unexplained(wrong, len(trials), expected, hint)]
        return [replace(explain(wrong), example=wrong[0].example(expected))]

    return diagnose


def extent(failed: int, total: int) -> float:
    """Code that works on some inputs keeps up to half of the points."""
    return 0.5 + 0.5 * failed / total


def ignores_input(trials: Sequence[Trial]) -> bool:
    return len(trials) > 2 and len({trial.got.ravel()[:1].tobytes() for trial in trials}) == 1


def rotation(rng: np.random.Generator, d: int) -> Array:
    """An orthogonal matrix, every direction equally likely."""
    return orthonormalise(rng.standard_normal((d, d)))


def with_spectrum(axes: Array, eigenvalues: Sequence[float] | Array) -> Array:
    S = (axes * eigenvalues) @ axes.T
    return np.asarray((S + S.T) / 2)


def readable_covariance(rng: np.random.Generator) -> Array:
    """A 3 × 3 covariance matrix of small whole numbers, with nothing special about it."""
    while True:
        factor = rng.integers(-2, 3, (4, 3)).astype(float)
        S = factor.T @ factor
        values, vectors = np.linalg.eigh(S)
        distinct = np.diff(np.sort(np.abs(vectors), axis=None), prepend=0).min() > 0.01
        if distinct and values[0] > 0.5 and (values[:-1] < 0.6 * values[1:]).all():
            return np.asarray(S)


def covariance_probes(rng: np.random.Generator) -> list[tuple[str, Array]]:
    """Matrices in several sizes and units. In two variables too many mistakes would pass."""
    small = readable_covariance(rng)
    larger = [
        with_spectrum(rotation(rng, d), rng.uniform(2, 9) * rng.uniform(0.4, 0.6) ** np.arange(d))
        for d in (4, 5, 6)
    ]
    return [
        ("this 3 × 3 matrix", small),
        *((f"this {len(S)} × {len(S)} matrix", S) for S in larger),
        (f"the matrix of data × {SMALL:g}", small * SMALL**2),
        (f"the matrix of data × {LARGE:g}", small * LARGE**2),
    ]


def correlation_axis(S: Array) -> Array:
    """The first component that standardised data would have."""
    return np.asarray(np.linalg.eigh(to_correlations(S))[1][:, -1])
