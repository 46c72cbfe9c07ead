"""The right answers as the lecturer reads them: one table, and each student's working."""

from typing import Any

import numpy as np

from lab.classroom.assignment import Assignment
from lab.classroom.marking.findings import written
from lab.classroom.setting import handout
from lab.classroom.setting.key import Record


def worked_sheet(assignment: Assignment, record: Record) -> str:
    """The student's answers.yaml filled in, under the steps that lead to it."""
    first, second, *_ = record.answers["eigenvalues"]
    steps = {
        "mean": record.mean,
        "S": record.covariance,
        "PC1": record.answers["component"],
        "λ₂/λ₁": second / first,
    }
    working = "\n".join(written(name, np.array(value)) for name, value in steps.items())
    comments = "".join(f"#{line}\n" for line in working.split("\n"))
    return f"{comments}\n{handout.answer_sheet(assignment, record.id, record.answers)}"


def answers_row(assignment: Assignment, record: Record) -> dict[str, Any]:
    row: dict[str, Any] = {"student": record.id, "name": record.name, "folder": record.folder}
    for name in assignment.asked:
        value = record.answers[name]
        if isinstance(value, list):
            value = dict(enumerate(value, 1))
        parts = value.items() if isinstance(value, dict) else [("", value)]
        row |= {f"{name}_{part}" if part else name: number for part, number in parts}
    return row
