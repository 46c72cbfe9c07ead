"""The mistakes that the checker can name, what each one costs, and the marks that result."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from lab.classroom.child.values import Other
from lab.core.arrays import Array

# A tag's meaning, and the share of a task's points that it takes away.
MISTAKES = {
    "no_centring": ("The mean is not subtracted", 0.6),
    "wrong_axis": ("Rows and columns of the data are confused", 0.6),
    "wrong_divisor": ("The sum of products has the wrong divisor", 0.25),
    "standardised": ("The variables are rescaled, as in a correlation matrix", 0.5),
    "rows_left_out": ("Some observations are left out of a sum", 0.5),
    "incomplete_matrix": ("Some entries of the matrix are never filled in", 0.5),
    "elementwise_product": ("Entries are multiplied one by one, and not as matrices", 0.6),
    "signs_lost": ("Some entries have the wrong sign", 0.5),
    "smallest_component": ("A lesser component is taken for the first", 0.6),
    "row_for_column": ("A row of the eigenvector matrix is taken for a column", 0.6),
    "swapped_results": ("Two results are taken in the wrong order", 0.6),
    "wrong_matrix": ("The covariance matrix is treated as data", 0.6),
    "not_normalised": ("A vector is not kept at unit length", 0.3),
    "descends": ("The iteration lowers the variance", 0.7),
    "unit_dependent_step": ("The step works only in some units", 0.4),
    "unstable_step": ("The step is too long, so the iteration never settles", 0.6),
    "stops_early": ("The iteration stops before it has converged", 0.4),
    "fixed_start": ("The iteration has a start of its own, which can miss PC1", 0.4),
    "wrong_resting_point": ("The iteration comes to rest on no component", 0.7),
    "wrong_gradient": ("The gradient is not the slope of the variance", 0.7),
    "wrong_deflation": ("Deflation does not remove exactly one component", 0.7),
    "wrong_factor": ("The result is a fixed multiple of the right one", 0.5),
    "imprecise": ("The result is near the right one, but not near enough", 0.3),
    "wrong_form": ("The result has another type or shape than is asked for", 1.0),
    "fixed_size": ("The code works for only one number of variables", 0.6),
    "mutates_input": ("The caller's array is changed", 0.2),
    "wrong_unit": ("An angle is in radians, where degrees are asked for", 1.0),
    "forbidden": ("A library routine does what the student should do", 1.0),
    "hard_coded": ("The result does not follow from the input", 1.0),
    "no_result": ("The function gives None", 1.0),
    "missing": ("Nothing was handed in for the task", 1.0),
    "crash": ("The code fails to run", 1.0),
    "timeout": ("The code runs past the time limit", 1.0),
    "unknown": ("The answer is wrong, for no cause that the checker knows", 1.0),
}
EVERYTHING = math.inf  # the extent of a mistake that leaves nothing to give credit for
ALREADY_COUNTED = 0.0  # the extent of a finding that only follows from another


@dataclass(frozen=True)
class Finding:
    tag: str
    what: str  # the mistake, in a sentence
    hint: str
    example: str = ""  # an input that shows it
    extent: float = 1.0  # the part of the tag's share that applies
    share: float | None = None  # in place of the tag's usual one

    @property
    def cost(self) -> float:
        return min((self.share or MISTAKES[self.tag][1]) * self.extent, 1)

    @property
    def text(self) -> str:
        return "\n".join(
            filter(None, [self.what, self.example, self.hint and f"Hint: {self.hint}"])
        )


def credit(findings: Iterable[Finding]) -> float:
    """The share of the points that is left. Each mistake takes its share of the remainder."""
    costs: dict[str, float] = {}
    for finding in findings:
        costs[finding.tag] = max(finding.cost, costs.get(finding.tag, 0))
    return math.prod(1 - cost for cost in costs.values())


def extent(failed: int, total: int) -> float:
    """Code that works on some inputs keeps up to half of the points."""
    return 0.5 + 0.5 * failed / total


@dataclass(frozen=True)
class Mark:
    name: str
    points: float
    findings: Sequence[Finding] = ()
    note: str = ""
    from_key: bool = False

    @property
    def score(self) -> float:
        # Rounded down, so that a mistake can never round back up to full marks.
        earned = self.points * credit(self.findings)
        return math.floor(earned * 100 + 1e-6) / 100 if self.findings else self.points

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(finding.tag for finding in self.findings))

    @property
    def text(self) -> str:
        parts = [finding.text for finding in self.findings] or ["Correct."]
        return "\n\n".join(filter(None, [*parts, self.note]))


@dataclass(frozen=True)
class Checked:
    student: str
    marks: list[Mark]
    notes: list[str] = field(default_factory=list)
    errors: Array | None = None  # of the student's iteration in the race, by step

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks), 6)

    @property
    def points(self) -> float:
        return round(sum(mark.points for mark in self.marks), 6)

    @property
    def perfect(self) -> bool:
        return not any(mark.findings for mark in self.marks)

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(tag for mark in self.marks for tag in mark.tags))


def written(name: str, value: Any, digits: int = 6) -> str:
    """A value as a line of Python that a student can paste."""
    prefix = f"  {name} = "
    return prefix + _as_python(value, digits, len(prefix))


def _as_python(value: Any, digits: int, indent: int) -> str:
    if isinstance(value, Other):
        return f"...  # {value.description}"
    if isinstance(value, dict):
        parts = [f"{key!r}: {_as_python(part, digits, indent)}" for key, part in value.items()]
        return "{" + _joined(parts) + "}"
    if isinstance(value, list | tuple):
        inner = _joined([_as_python(part, digits, indent + 1) for part in value])
        return f"[{inner}]" if isinstance(value, list) else f"({inner}{',' * (len(value) == 1)})"
    if not isinstance(value, np.ndarray):
        return _literal(digits, value) if isinstance(value, float) else repr(value)
    text = np.array2string(
        value,
        separator=", ",
        prefix=" " * indent + "np.array(",
        formatter={"float_kind": partial(_literal, digits)},
        max_line_width=110,
        threshold=64,
    )
    return f"np.array({text})" if value.ndim else text


def _joined(parts: list[str], limit: int = 12) -> str:
    return ", ".join(parts[:limit] + ["..."] * (len(parts) > limit))


def _literal(digits: int, number: object) -> str:
    # Always with a point: an array of integers would behave differently in the student's code.
    return repr(float(f"{number:.{digits}g}") + 0.0)
