"""The mistakes that the checker can name, and what each one costs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from lab.core.arrays import Array

# A tag's meaning, and the share of a task's points that it takes away.
MISTAKES = {
    "no_centring": ("The mean is not subtracted", 0.6),
    "wrong_axis": ("Rows and columns of the data are confused", 0.6),
    "wrong_divisor": ("The sum of products has the wrong divisor", 0.25),
    "standardised": ("The variables are rescaled, as in a correlation matrix", 0.5),
    "smallest_component": ("A lesser component is taken for the first", 0.6),
    "row_for_column": ("A row of the eigenvector matrix is taken for a column", 0.6),
    "wrong_matrix": ("The covariance matrix is treated as data", 0.6),
    "not_normalised": ("A vector is not kept at unit length", 0.3),
    "descends": ("The iteration lowers the variance", 0.7),
    "unit_dependent_step": ("The step works only in some units", 0.4),
    "stops_early": ("The iteration stops before it has converged", 0.4),
    "wrong_gradient": ("The gradient is not the slope of the variance", 0.7),
    "wrong_deflation": ("Deflation does not remove exactly one component", 0.7),
    "mutates_input": ("The caller's array is changed", 0.2),
    "wrong_unit": ("An angle is in radians, where degrees are asked for", 1.0),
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
    extent: float = 1.0  # the part of the tag's cost that applies

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.what, self.example, f"Hint: {self.hint}"]))


def credit(findings: Iterable[Finding]) -> float:
    """The share of the points that is left. Each mistake takes its share of the remainder."""
    costs: dict[str, float] = {}
    for finding in findings:
        cost = min(MISTAKES[finding.tag][1] * finding.extent, 1)
        costs[finding.tag] = max(cost, costs.get(finding.tag, 0))
    return math.prod(1 - cost for cost in costs.values())


def written(name: str, values: Array, digits: int = 6) -> str:
    """An array as a line of Python that a student can paste."""
    prefix = f"  {name} = "
    text = np.array2string(
        np.asarray(values),
        separator=", ",
        prefix=prefix + "np.array(",
        formatter={"float_kind": partial(_literal, digits)},
        max_line_width=110,
        threshold=64,
    )
    return prefix + (f"np.array({text})" if np.ndim(values) else text)


def _literal(digits: int, number: object) -> str:
    # Always with a point: an array of integers would behave differently in the student's code.
    return repr(float(f"{number:.{digits}g}") + 0.0)
