"""Whether a result of the opposite sign is as right, as it is for an eigenvector."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lab.classroom.child.values import as_numbers
from lab.classroom.marking.isolation import Reply
from lab.classroom.tasks.comparing import Comparison, matches, parts_of
from lab.classroom.tasks.task import Case


def has_free_sign(cases: Sequence[Case], flipped: Reply) -> bool:
    """`flipped` is the first case again, with every library eigenvector given the other sign."""
    first = cases[0]
    if not flipped.used:
        return all(map(_gives_eigenvectors, cases))
    is_same = Comparison().agree(flipped, first.right, first.probe)
    return not is_same and Comparison(either_sign=True).agree(flipped, first.right, first.probe)


def _gives_eigenvectors(case: Case) -> bool:
    """Whether all the vectors in the result are eigenvectors, as rows or as columns."""
    inputs = case.probe.inputs
    data = as_numbers(inputs.get("S", inputs.get("X")))
    if case.right.iterated or data is None or data.ndim != 2:
        return False
    S = data if "S" in inputs else np.atleast_2d(np.cov(data.T))

    def are_unit_eigenvectors(rows: Any) -> bool:
        if not rows.size or (rows.shape[1],) * 2 != S.shape:
            return False
        images = rows @ S
        residuals = images - np.sum(images * rows, axis=1, keepdims=True) * rows
        is_unit = matches(np.linalg.norm(rows, axis=1), np.ones(len(rows)))
        return is_unit and bool(np.abs(residuals).max() < 1e-6 * np.abs(S).max())

    parts = map(as_numbers, parts_of(case.right.value) or [case.right.value])
    arrays = [np.atleast_2d(part) for part in parts if part is not None and part.ndim <= 2]
    return any(are_unit_eigenvectors(rows) for each in arrays for rows in (each, each.T))
