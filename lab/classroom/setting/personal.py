"""One student's problem, and its right answers."""

import hmac
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.classroom.assignment import Assignment
from lab.classroom.setting.data import Dealer, require_clear_first
from lab.core.arrays import Array
from lab.core.directions import heading_degrees, unit
from lab.core.errors import InputError
from lab.core.problem import Problem
from lab.engine.fit import solve

START_DEGREES = (30, 70)  # from PC1: never lucky or unlucky, and too loose to give PC1 away


@dataclass(frozen=True)
class Personal:
    problem: Problem
    start: Array
    credit: str  # for the data
    notes: list[str]  # what the reader of the lecturer's file left out or assumed


def personal_problem(
    assignment: Assignment, deal: Dealer, secret: str, student_id: str
) -> Personal:
    message = json.dumps([assignment.name, student_id]).encode()
    rng = np.random.default_rng(int.from_bytes(hmac.digest(secret.encode(), message, "sha256")))
    table = deal(rng)
    problem = Problem(table.values, names=table.names, ddof=assignment.ddof)
    n, d = table.values.shape
    if n <= d:
        raise InputError(f"{d} variables need more than {d} rows, and each student gets {n}.")
    assignment.require_variables(d)
    exact = solve(problem, "svd", k=d)
    require_clear_first(exact.variances.tolist())

    first, second, *rest = exact.components
    # The start holds as much of PC2 for everyone, since that part is the slowest to fade.
    others = rng.choice([-1, 1], d - 1) @ np.array([second, *rest])
    angle = np.radians(rng.uniform(*START_DEGREES))
    start = np.round(np.cos(angle) * first + np.sin(angle) * unit(others), 3)
    return Personal(problem, start, table.credit, table.notes)


def right_answers(assignment: Assignment, personal: Personal) -> dict[str, Any]:
    """Everything that an assignment could ask about this problem."""
    exact = solve(personal.problem, "svd", k=personal.problem.d)
    summaries = {
        label: solve(
            personal.problem, assignment.solver(name), start=personal.start, **options
        ).summary
        for label, (name, options) in assignment.rivals.items()
    }

    def by_solver(column: str) -> dict[str, float]:
        """A solver that never arrives has no steps, and some have no rate: those are not asked."""
        values = {label: float(summary[column][0]) for label, summary in summaries.items()}
        return {label: value for label, value in values.items() if np.isfinite(value)}

    answers = {
        "angle_deg": float(heading_degrees(exact.components[0])),
        "component": exact.components[0].tolist(),
        "eigenvalues": exact.variances.tolist(),
        "steps": {label: int(steps) for label, steps in by_solver("steps_to_agree").items()},
        "predicted_rate": by_solver("predicted_rate"),
    }
    for name in assignment.asked:
        if answers[name] == {}:
            raise InputError(f"The assignment asks for {name}, but none of its solvers has any.")
    return answers
